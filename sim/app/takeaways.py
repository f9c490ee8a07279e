"""What can be taken away from the page: the study's file, the numbers, and the post."""

import io
import re
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import tomlkit
from markdown_it import MarkdownIt

from sim.montecarlo import Simulator
from sim.questions import RunPlan
from sim.questions.command import Question
from sim.render.formats import encoded
from sim.render.wording import capital
from sim.reports import outline_of, page, played
from sim.study.paths import Table

from .answers import ShownPlan, beside_before, drawing, is_against_the_book
from .desk import Desk, playable
from .words import html

_UNTITLED = "Who dies, and how long are the rest out of play?"
_IN_FULL = ("set", "match", "sweep", "vary")
"""Tables whose keys are paths, and whose values replace what is there only if they are written inline."""


def _stem(desk: Desk) -> str:
    return "-".join(re.findall("[a-z0-9]+", str(desk.study.get("title", "")).casefold())[:8])[:60] or "study"


def _file(name: str, data: bytes) -> Table:
    return {"file": {"name": name, "data": b64encode(data).decode()}}


def _as_toml(table: Table, is_inline: bool = False) -> Any:
    written: Any = tomlkit.inline_table() if is_inline else {}
    for name, value in table.items():
        if isinstance(value, dict) and name in _IN_FULL:
            written[name] = _as_toml(value, is_inline=True) if name != "sweep" else value
        elif isinstance(value, dict):
            written[name] = _as_toml(value, is_inline)
        elif name == "variants":
            written[name] = [_as_toml(each) for each in value]
        else:
            written[name] = value
    return written


def study_text(desk: Desk) -> bytes:
    RunPlan(desk.loaded())  # a file that could not be run is not given out
    tables = playable(desk.study) | {"called": desk.called}
    written = {name: each for name, each in tables.items() if each != {} or name in desk.system.harms}
    return tomlkit.dumps(_as_toml(written)).encode()


def study_file(desk: Desk, simulator: Simulator) -> Iterator[Table]:
    yield _file(f"{_stem(desk)}.toml", study_text(desk))


def numbers(desk: Desk, simulator: Simulator) -> Iterator[Table]:
    """Every figure of the answer as a spreadsheet, with its before if it has one."""
    comparison, _ = beside_before(desk, study := desk.loaded())
    text = (comparison or Question(study)).ask(simulator).text("csv")
    yield _file("woundlab-numbers.csv", encoded(text, "csv"))


def _report(desk: Desk, simulator: Simulator, format: str) -> dict[str, bytes]:
    """A pinned “before” that lacks only the house rules is told as the book."""
    plan = ShownPlan(desk)
    comparison, changes = beside_before(desk, plan.study)
    is_an_earlier_study = comparison and desk.before and not is_against_the_book(desk, comparison)
    before = comparison.study if comparison and is_an_earlier_study else None
    study, title = replace(plan.study, name=f"{_stem(desk)}.toml"), desk.study.get("title") or _UNTITLED
    outline = outline_of([study], None, {}, quick=False, title=title, before=before)
    told = [capital(plan.told(each)) for each in changes if before]
    report = played(replace(outline, since_baseline=told), simulator)
    with drawing():
        return page.files_of(report, format, Path("post"), [], {}, quick=False)


def post(desk: Desk, simulator: Simulator) -> Iterator[Table]:
    """A preview, the text to copy, and an archive of the text with its pictures and the study."""
    files = _report(desk, simulator, "markdown") | {f"{_stem(desk)}.toml": study_text(desk)}
    archive = io.BytesIO()
    with ZipFile(archive, "w", ZIP_DEFLATED) as zipped:
        for name, data in files.items():
            zipped.writestr(name, data)
    text = files[page.PAGES["markdown"]].decode()
    preview = MarkdownIt("commonmark", {"html": False}).enable("table").render(text)
    for name in (each for each in files if each.endswith(".png")):
        preview = preview.replace(f'src="{name}"', f'src="data:image/png;base64,{b64encode(files[name]).decode()}"')
    yield {"html": html("post", text=text, preview=preview, **_file(f"{_stem(desk)}.zip", archive.getvalue()))}


def web_page(desk: Desk, simulator: Simulator) -> Iterator[Table]:
    yield _file(f"{_stem(desk)}.html", _report(desk, simulator, "html")[page.PAGES["html"]])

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

from sim.montecarlo import Simulator
from sim.questions import RunPlan
from sim.render.formats import encoded
from sim.render.wording import capital
from sim.reports import Baseline, outline_of, page, played
from sim.study.paths import Table

from .answers import ShownPlan, beside_before, changes_since, drawing, pinned
from .desk import Desk, loaded
from .words import html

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
    RunPlan(loaded(desk.study))  # a file that could not be run is not given out
    written = {name: value for name, value in desk.study.items() if value != {} or name in desk.system.harms}
    return tomlkit.dumps(_as_toml(written)).encode()


def study_file(desk: Desk, simulator: Simulator) -> Iterator[Table]:
    yield _file(f"{_stem(desk)}.toml", study_text(desk))


def numbers(desk: Desk, simulator: Simulator) -> Iterator[Table]:
    """Every figure of the answer as a spreadsheet, with its before if it has one."""
    text = beside_before(desk, ShownPlan(desk)).play(simulator).text("csv")
    yield _file("woundlab-numbers.csv", encoded(text, "csv"))


def _baseline(desk: Desk, plan: ShownPlan) -> Baseline | None:
    """The pinned “before”, if it can be set beside the study. One that only lacks its house rules is the book."""
    before, beside = pinned(desk), beside_before(desk, plan)
    if beside is plan or (not before.get("rules") and before | {"rules": {}} == desk.study | {"rules": {}}):
        return None
    return Baseline(beside.study, [capital(plan.told(each)) for each in changes_since(before, desk.study, plan)])


def _report(desk: Desk, simulator: Simulator, format: str) -> dict[str, bytes]:
    plan = ShownPlan(desk)
    study = replace(plan.study, name=f"{_stem(desk)}.toml", fighters=plan.names)
    report = played(outline_of([study], None, {}, quick=False, baseline=_baseline(desk, plan)), simulator)
    with drawing():
        return page.files_of(report, format, Path("post"), [], {}, quick=False)


def post(desk: Desk, simulator: Simulator) -> Iterator[Table]:
    """The text to copy, and an archive of it with its pictures and the study."""
    files = _report(desk, simulator, "markdown") | {f"{_stem(desk)}.toml": study_text(desk)}
    archive = io.BytesIO()
    with ZipFile(archive, "w", ZIP_DEFLATED) as zipped:
        for name, data in files.items():
            zipped.writestr(name, data)
    pictures = {name: b64encode(data).decode() for name, data in files.items() if name.endswith(".png")}
    yield {"html": html("post", text=files[page.PAGES["markdown"]].decode(), pictures=pictures, stem=_stem(desk))}
    yield _file(f"{_stem(desk)}.zip", archive.getvalue())


def web_page(desk: Desk, simulator: Simulator) -> Iterator[Table]:
    yield _file(f"{_stem(desk)}.html", _report(desk, simulator, "html")[page.PAGES["html"]])

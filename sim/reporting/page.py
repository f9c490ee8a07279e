"""The report's page: one HTML file that needs nothing else."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sim.analysis import Comparison, Trace
from sim.analysis.changes import TOO_CLOSE
from sim.analysis.findings import versions
from sim.engine.estimates import FAILS, HOLDS
from sim.systems import System
from sim.systems.settings import Setting, settings_of

from .audit import Judged
from .figures import PHONE_WIDTH, Played, file_names
from .outlines import Outline
from .questions import Question
from .text import printable
from .views import Grid, brief


def page(outline: Outline, played: Mapping[str, Played], audit: Mapping[str, Sequence[Judged]], **facts: Any) -> bytes:
    """`facts` are how it was made: `trials`, `quick`, `pins`, `folder` and the `flags` that every command needs."""
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.tests["trace"] = lambda findings: isinstance(findings, Trace)
    templates.filters["verb"] = _verb
    templates.filters["breakable"] = lambda text: Markup("<wbr>").join(re.split(r"(?<=[._])(?=[a-z])", text))
    templates.filters["slug"] = lambda text: "-".join(re.findall("[a-z]+", text))
    html = templates.get_template("report.html").render(
        outline=outline,
        played=played,
        audit=audit,
        findings=list(_findings(played, audit)),
        assumptions=list(_assumptions(outline.rests_on)),
        seeds=sorted({cell.seed for each in played.values() for cell in each.findings.cells}),
        versions=versions(),
        file_names=file_names,
        phone_width=PHONE_WIDTH,
        **facts,
    )
    return html.encode()


def _findings(played: Mapping[str, Played], audit: Mapping[str, Sequence[Judged]]) -> Iterator[tuple[str, str]]:
    """The sentences that the report opens with, and where each leads."""
    key = [each for each in played.values() if each.exhibit.key]
    for each in key:
        if not each.is_blank:
            yield each.title, f"figure-{each.exhibit.name}"
    if same := [each for each in key if each.is_blank and isinstance(each.findings, Comparison)]:
        subjects = dict.fromkeys(each.exhibit.subject for each in same)
        yield (
            f"{'; '.join(subjects)}: no change in any trial, in what is measured there",
            f"figure-{same[0].exhibit.name}",
        )
    if len(audit) == 2:
        pairs = [(old, new) for old, new in zip(*audit.values(), strict=True) if old.as_read != new.as_read]
        for old, new in pairs:
            change = f"now {_verb(new.as_read)}; without the change it {_verb(old.as_read)}"
            yield f"The claim “{new.claim.says}” {change}", "claims"
    for judged in list(audit.values())[-1:]:
        held = sum(each.as_read == HOLDS for each in judged)
        told = [f"As we read the rules, {held} of the {len(judged)} claims tested {'holds' if held == 1 else 'hold'}"]
        for verdict, lead in ((FAILS, "What fails"), (TOO_CLOSE, "Too close to call")):
            if claims := [f"“{each.claim.says}”" for each in judged if each.as_read == verdict]:
                told.append(f"{lead}: {'; '.join(claims)}")
        if turning := sum(bool(each.turned_by) for each in judged):
            told.append(f"Another reading of a ruling would turn {turning} of the verdicts")
        yield ". ".join(told), "claims"


def _verb(verdict: str) -> str:
    return f"is {verdict}" if verdict == TOO_CLOSE else verdict


def _assumptions(questions: Sequence[Question]) -> Iterator[tuple[str, Grid, type[System]]]:
    """For each ruleset played: the settings that are a reading of ours, with every value that they took."""
    seen: dict[tuple[str, type[System]], dict[str, list[Setting]]] = {}
    for question in questions:
        for name, setup in dict.fromkeys((cell.ruleset, cell.setup) for cell in question.cells):
            settings = seen.setdefault((name, type(setup.rules)), {})
            for each in settings_of(setup.rules):
                if each.basis == "assumed" and not each.why_unread(setup.rules, fights=True):
                    settings.setdefault(each.path, []).append(each)
    last = None
    for (name, system), settings in seen.items():
        rows = []
        for path, found in settings.items():
            values = dict.fromkeys(brief(each.value).removesuffix(".0") for each in found)
            others = [text for text in map(brief, found[0].readings) if text not in values]
            rows.append([path, ", ".join(values), ", ".join(others), found[0].about])
        yield name, Grid(["setting", "as played", "other readings", "meaning"], [] if rows == last else rows), system
        last = rows

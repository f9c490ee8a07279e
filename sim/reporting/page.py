"""The report's page: one HTML file that needs nothing else."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sim.analysis import Comparison, Trace
from sim.analysis.findings import label, versions
from sim.systems import System
from sim.systems.settings import Setting, settings_of

from .audit import Judged
from .figures import PHONE_WIDTH, Played, file_names
from .outlines import Outline
from .questions import Question
from .text import printable
from .views import Grid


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
    templates.filters["slug"] = lambda text: "-".join(re.findall("[a-z]+", text))
    html = templates.get_template("report.html").render(
        outline=outline,
        played=played,
        audit=audit,
        findings=list(_findings(played, audit)),
        assumptions=list(_assumptions(outline.rests_on)),
        seeds=sorted({cell.setup.seed for each in played.values() for cell in each.findings.cells}),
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
        subjects = dict.fromkeys(each.title.rpartition(": no change")[0] for each in same)
        yield f"Unchanged in every trial: {'; '.join(subjects)}", f"figure-{same[0].exhibit.name}"
    if len(audit) == 2:
        pairs = [(old, new) for old, new in zip(*audit.values(), strict=True) if old.as_read != new.as_read]
        for old, new in pairs:
            yield f"The claim “{new.claim.says}” goes from {old.as_read} to {new.as_read}", "claims"
    for judged in list(audit.values())[-1:]:
        counts = Counter(each.verdict for each in judged).most_common()
        told = ", ".join(f"{count} {_plural(verdict, count)}" for verdict, count in counts)
        yield f"Of {len(judged)} claims that the rules' authors make for them, {told}", "claims"


def _plural(verdict: str, count: int) -> str:
    if verdict.startswith("too"):
        return f"{'is' if count == 1 else 'are'} {verdict}"
    return verdict if count == 1 else re.sub(r"s\b", "", verdict, count=1)


def _assumptions(questions: Sequence[Question]) -> Iterator[tuple[str, Grid, type[System]]]:
    """For each ruleset played: the settings that are a reading of ours, with every value that they took."""
    seen: dict[tuple[str, type[System]], dict[str, list[Setting]]] = {}
    for question in questions:
        for name, setup in dict.fromkeys((cell.ruleset, cell.setup) for cell in question.cells):
            settings = seen.setdefault((name, type(setup.rules)), {})
            for each in settings_of(setup.rules):
                if each.basis == "assumed" and not each.why_unread(setup.rules, fights=True):
                    settings.setdefault(each.path, []).append(each)
    for (name, system), settings in seen.items():
        rows = []
        for path, found in settings.items():
            values = dict.fromkeys(label(each.value).removesuffix(".0") for each in found)
            others = [text for text in map(label, found[0].readings) if text not in values]
            rows.append([path, ", ".join(values), ", ".join(others), found[0].about])
        yield name, Grid(["setting", "as played", "other readings", "meaning"], rows), system

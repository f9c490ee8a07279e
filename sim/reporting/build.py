"""Write a report: outline it, check all of it, play it, and only then touch its folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sim.analysis import Findings
from sim.analysis.findings import place
from sim.analysis.picking import days_asked
from sim.engine import Engine
from sim.study import Study
from sim.study.layout import SIZES
from sim.study.paths import split

from .audit import judge
from .figures import Played, file_names
from .formats import as_csv, encoded
from .outlines import Outline, house_outline, own_outline, standard_outline
from .page import page
from .pinning import pinned, quickened
from .publishing import publish, refuse_foreign

PAGE, CLAIMS = "index.html", "claims.csv"


def write_report(
    out: Path,
    engine: Engine,
    studies: Sequence[Study],
    ruleset: str | None,
    pins: Mapping[str, Any],
    quick: bool,
    plugins: Sequence[str] = (),
) -> Path:
    """Write the page and its tables into the folder `out`, and give the page's path."""
    outline = _outline(studies, ruleset, pins, quick)
    for question in outline.questions:
        _ = question.plan  # all are checked before any is played
    names = [name for exhibit in outline.exhibits for name in file_names(exhibit).values()]
    refuse_foreign(out, [PAGE, *names, *[CLAIMS] * bool(outline.claims)])

    played = _play(outline, engine)
    audit = {name: [judge(claim, engine) for claim in claims] for name, claims in outline.claims.items()}
    files = {name: data for each in played.values() for name, data in each.files().items()}
    if audit:
        rows = [
            ({"ruleset": name} if name else {}) | row for name in audit for each in audit[name] for row in each.rows()
        ]
        files[CLAIMS] = encoded(as_csv(rows), "csv")
    flags = [word for plugin in plugins for word in ("--plugin", plugin)]
    files[PAGE] = page(
        outline, played, audit, trials=engine.trials, quick=quick, pins=place(pins), folder=out, flags=flags
    )
    publish(out, files)
    return out / PAGE


def _outline(studies: Sequence[Study], ruleset: str | None, pins: Mapping[str, Any], quick: bool) -> Outline:
    if studies:
        outline = own_outline([study.pinned(pins) for study in studies], ruleset)
    else:
        outline = pinned(standard_outline(quick) if ruleset is None else house_outline(ruleset, quick), pins)
    sized = any(split(name) in SIZES for name in pins)
    return outline.with_questions(quickened) if quick and not sized else outline


def _play(outline: Outline, engine: Engine) -> dict[str, Played]:
    """Figures that differ only in what they plot share one run."""
    asked: dict[str, Findings] = {}
    played = {}
    for exhibit in outline.exhibits:
        question = exhibit.question
        metrics = days_asked(question.metrics) if question.verb in ("run", "compare") else question.metrics
        same = repr((question.verb, question.study.name, question.study.resolved(), question.change, metrics))
        if same not in asked:
            asked[same] = question.ask(engine)
        played[exhibit.name] = Played.of(exhibit, asked[same])
    return played

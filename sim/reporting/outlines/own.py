"""A report on a designer's own studies, with plots to fit the shape of each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from sim.analysis.findings import place
from sim.reporting.questions import Question
from sim.reporting.verdicts import check_summary
from sim.reporting.views import telling_metrics, view
from sim.study import Study
from sim.study.paths import leaves

from .outline import Exhibit, Outline, Section
from .titles import extremes, largest_change

_WATCHED = ("dead", "downtime_mean", "a.dead", "b.dead", "a.any_dead", "deaths")
_MOST_CURVES = 12


def own_outline(studies: Sequence[Study], ruleset: str | None) -> Outline:
    """With a ruleset, each study is also played under that, and compared."""
    sections = []
    for number, study in enumerate(studies, 1):
        stem = "-".join([str(number), *re.findall("[a-z0-9]+", Path(study.name).stem.casefold()[:40])])
        sections.append(Section(study.title, _described(study), list(_exhibits(stem, study, ruleset))))
    title = studies[0].title if len(studies) == 1 else f"A balance report on {len(studies)} studies"
    return Outline(title, "", sections, [Question(study) for study in studies])


def _described(study: Study) -> str:
    """What the study holds fixed, as it wrote it."""
    fixed = {".".join(path): value for path, value in leaves(study.written, ()) if path not in (("trials",), ("seed",))}
    return f"As written: {place(fixed)}." if fixed else ""


def _exhibits(stem: str, study: Study, ruleset: str | None) -> Iterator[Exhibit]:
    whole = Question(study)
    known = whole.plan.metrics
    if ruleset:
        change = Question(study, (), "compare", study.with_files_found({"ruleset": ruleset}))
        subject = f"Under {ruleset}"
        yield Exhibit(f"{stem}-change", change, largest_change(subject), key=True, table=view, subject=subject)
    if study.frame.targets:
        yield Exhibit(f"{stem}-targets", replace(whole, verb="check"), check_summary, key=True, table=view)
    yield Exhibit(stem, whole, lambda run: extremes(telling_metrics(run)[0])(run), key=True, table=view)
    if sum(len(axis.labels) > 1 for axis in study.axes) > 2:  # so many panels leave room for one metric a figure
        for name in filter(known.__contains__, _WATCHED):
            yield Exhibit(f"{stem}-{name.replace('.', '-')}", Question(study, [name]), extremes(name))
    months = [each for each in known.values() if each.what == "ready_by" and each.measure.which == 30]
    if months and len(whole.cells) <= _MOST_CURVES:
        hurt = next(each for each in known.values() if each.what == "hurt" and each.who == months[0].who)
        yield Exhibit(f"{stem}-ready-by", Question(study, ["ready_by"]), extremes(months[0].name), key=True)
        yield Exhibit(f"{stem}-states", Question(study, ["state"]), extremes(hurt.name))

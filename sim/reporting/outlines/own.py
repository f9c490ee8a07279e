"""A report on a designer's own studies, with plots to fit the shape of each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from sim.analysis.findings import metrics_of, place
from sim.reporting.questions import Question
from sim.reporting.views import telling_metrics, view
from sim.study import Study
from sim.study.paths import leaves

from .outline import Exhibit, Outline, Section
from .titles import extremes, largest_change, targets_met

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
    return f"As written: {place(fixed)}." * bool(fixed)


def _exhibits(stem: str, study: Study, ruleset: str | None) -> Iterator[Exhibit]:
    whole = Question(study)
    known = metrics_of(whole.cells)
    if ruleset:
        change = Question(study, (), "compare", study.with_files_found({"ruleset": ruleset}))
        yield Exhibit(f"{stem}-change", change, largest_change(f"Under {ruleset}"), key=True, table=view)
    if study.frame.targets:
        yield Exhibit(f"{stem}-targets", replace(whole, verb="check"), targets_met, key=True, table=view)
    yield Exhibit(stem, whole, lambda run: extremes(telling_metrics(run)[0])(run), key=True, table=view)
    if sum(len(axis.labels) > 1 for axis in study.axes) > 2:  # so many panels leave room for one metric a figure
        for name in filter(known.__contains__, _WATCHED):
            yield Exhibit(f"{stem}-{name.replace('.', '-')}", Question(study, [name]), extremes(name))
    days = [name for name in known if name.endswith("ready_by.30")]
    if days and len(whole.cells) <= _MOST_CURVES:
        yield Exhibit(f"{stem}-ready-by", Question(study, ["ready_by"]), extremes(days[0]), key=True)
        yield Exhibit(f"{stem}-states", Question(study, ["state"]), extremes(days[0].replace("ready_by.30", "hurt")))

"""Which rulings matter: how far each other reading moves a metric."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from sim.engine import Engine, estimate
from sim.engine.intervals import ALPHA
from sim.errors import InputError
from sim.scenarios import Metric, Setup
from sim.study import Cells, Study
from sim.study.paths import put, split
from sim.systems.settings import Setting, settings_of

from .compare import shift
from .findings import Findings, Row, in_every_cell
from .run import cautions


@dataclass(frozen=True)
class Sensitivity(Findings):
    metric: Metric

    def question(self) -> Row:
        return {"metric": self.metric.name}


class Reading(NamedTuple):
    setting: Setting
    value: Any
    setup: Setup


def sensitivity(study: Study, engine: Engine, metric: str | None = None) -> Sensitivity:
    builder = Cells(study)
    cells = builder.build()
    notes = builder.notes()
    readings = cache(lambda setup: list(other_readings(setup)))
    with study.blamed():
        if not (name := metric or study.saved.get("metric")):
            raise InputError(
                f"say which metric to watch, such as --metric {cells[0].setup.scenario.headline(cells[0].setup)[2]}"
            )
        watched = in_every_cell(name, cells)
        if not (comparisons := sum(len(readings(cell.setup)) for cell in cells)):
            raise InputError("these rules have no ruling with another reading")

    cases = [[cell, *(replace(cell, setup=reading.setup) for reading in readings(cell.setup))] for cell in cells]
    results = engine.simulate(cases, {watched.measure.name, "stalled"})
    rows: list[Row] = []
    for cell, (before, *others) in zip(cells, results, strict=True):
        own = cell.setup.metrics[watched.name]
        for (setting, value, _), after in zip(readings(cell.setup), others, strict=True):
            found, verdict = shift(own, before, after, ALPHA / comparisons)
            rows.append(
                {**cell.labels, "setting": f"rules.{setting.path}", "reading": value, **found._asdict()}
                | {
                    "base": estimate(own, before.own[own.measure.name]).value,
                    "verdict": verdict,
                    "basis": setting.basis,
                }
            )
    rows.sort(key=lambda row: -abs(row["value"] or 0))
    notes += cautions(cells, [before for before, *_ in results])
    return Sensitivity(study, cells, rows, notes, builder.remarks.rosters, watched)


def other_readings(setup: Setup) -> Iterator[Reading]:
    """Each other reading of each ruling that these rules read. Where the study left the default, that is one."""
    rules = setup.rules
    for setting, default in zip(settings_of(rules), settings_of(type(rules)()), strict=True):
        if setting.readings and not setting.why_unread(rules, setup.scenario.fights):
            for value in (default.value, *(each for each in setting.readings if each != default.value)):
                if value != setting.value:
                    reread = rules.model_validate(put(rules.model_dump(), split(setting.path), value))
                    yield Reading(setting, value, replace(setup, rules=reread))

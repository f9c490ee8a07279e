"""What a change did: the study and the changed study on the same dice, trial by trial."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import asin, log1p, sqrt
from typing import Any

from sim.engine import Engine, Estimate, Tallies, difference, estimate
from sim.engine.intervals import ALPHA
from sim.errors import InputError
from sim.scenarios import Cell, Metric
from sim.study import Cells, Study

from .findings import Findings, Row, chosen, metrics_of
from .run import cautions

UP, DOWN, TOO_CLOSE, SAME, UNKNOWN = "up", "down", "too close to call", "no change", "nothing to compare"
_DETAIL = re.compile(r"(^|\.)(state\.\w+|ready_by\.1)$")
"""Metrics that mostly repeat what `hurt` and `down` say."""


@dataclass(frozen=True)
class Comparison(Findings):
    change: Mapping[str, Any]
    picked: Sequence[str]

    def question(self) -> Row:
        return {"change": self.change} | ({"metrics": self.picked} if self.picked else {})

    def answer(self) -> Row:
        return {"headlines": self.headlines()}

    def largest(self) -> list[Row]:
        """The rows that show a real change, largest first. Of those that tell one story, only the largest."""
        metrics = metrics_of(self.cells)
        stories: dict[str, Row] = {}
        real = [row for row in self.rows if row["verdict"] in (UP, DOWN)]
        for row in sorted(real, key=lambda row: -_size(metrics[row["metric"]], row)):
            name = row["metric"]
            if self.picked or not (_DETAIL.search(name) or metrics[name].quantile):
                stories.setdefault(name.rpartition(".")[0] if "ready_by" in name else name, row)
        if "a.win" in stories:
            stories.pop("b.win", None)
        return [row for name, row in stories.items() if not (name in ("a.down", "b.down") and "a.win" in stories)]

    @property
    def is_unchanged(self) -> bool:
        """Whether every trial came out the same."""
        return all(row["verdict"] in (SAME, UNKNOWN) and row["base"] == row["changed"] for row in self.rows)

    def headlines(self, most: int = 5) -> list[str]:
        """The largest real changes, in a designer's words."""
        if self.is_unchanged:
            return ["No change: every trial came out the same."]
        return [self.sentence(row) for row in self.largest()[:most]] or [
            "Too close to call: no main result moved by more than chance allows. More trials may tell."
        ]

    def sentence(self, row: Row) -> str:
        metric = metrics_of(self.cells)[row["metric"]]
        where = f" where {self.place_of(row)}" if self.place_of(row) else ""
        caution = " (deaths changed too, so the survivors are different people)" if row["deaths_moved"] else ""
        now = metric.says(metric.shown(row["changed"]))
        return f"{now}, {row['verdict']} from {metric.shown(row['base'])}{where}{caution}"


def compare(study: Study, engine: Engine, change: Mapping[str, Any], metrics: Sequence[str] = ()) -> Comparison:
    with study.blamed():
        change = study.with_files_found(change or study.saved.get("change", {}))
    builder = Cells(study)
    cells, changed = builder.build(), builder.build(change)
    notes = builder.notes()
    with study.blamed():
        if any(one.trials != other.trials for one, other in zip(cells, changed, strict=True)):
            raise InputError("both sides of a comparison play the same trials, so that cannot be the change")
        afterwards = metrics_of(changed)
        shared = [name for name in metrics_of(cells) if name in afterwards]
        if not shared:
            raise InputError("the study and the changed study have no metric in common")
        picked = chosen(metrics or study.saved.get("metrics", ()), shared)
    results = engine.simulate(list(zip(cells, changed, strict=True)))
    rows = [
        row
        for cell, other, (before, after) in zip(cells, changed, results, strict=True)
        for row in _rows(cell, other, before, after)
        if not picked or row["metric"] in picked
    ]
    as_written = list(cautions(cells, [before for before, _ in results]))
    notes += as_written
    notes += [
        f"With the change: {note}" for note in cautions(changed, [r[1] for r in results]) if note not in as_written
    ]
    return Comparison(study, cells, rows, notes, builder.remarks.rosters, change, picked)


def shift(metric: Metric, before: Tallies, after: Tallies, alpha: float = ALPHA) -> tuple[Estimate, str]:
    """The paired change in a metric, and the verdict on it."""
    name = metric.measure.name
    found = difference(metric, before.own[name], after.own[name], after.paired[name], alpha)
    if found.value is None:
        return found, UNKNOWN
    if not after.paired[name].differing or found.low == found.high == 0:
        return found, SAME
    if found.low is not None and found.high is not None and (found.low > 0 or found.high < 0):
        return found, UP if found.value > 0 else DOWN
    return found, TOO_CLOSE


def _rows(cell: Cell, changed: Cell, before: Tallies, after: Tallies) -> list[Row]:
    rows: dict[str, Row] = {}
    for name, metric in cell.setup.metrics.items():
        if other := changed.setup.metrics.get(name):
            old = estimate(metric, before.own[metric.measure.name]).value
            new = estimate(other, after.own[metric.measure.name]).value
            found, verdict = shift(metric, before, after)
            who, is_downtime, _ = name.rpartition("downtime_")
            rows[name] = {
                **cell.labels,
                "metric": name,
                "base": old,
                "changed": new,
                "ratio": new / old if old and new is not None else None,
                **found._asdict(),
                "verdict": verdict,
                "deaths_moved": bool(is_downtime) and rows.get(f"{who}dead", {}).get("verdict") in (UP, DOWN),
            }
    return list(rows.values())


def _size(metric: Metric, row: Row) -> float:
    """Puts shares and means on one scale: Cohen's h, or a log ratio."""
    if metric.share:
        return 2 * abs(asin(sqrt(row["changed"])) - asin(sqrt(row["base"])))
    return abs(log1p(row["changed"]) - log1p(row["base"]))

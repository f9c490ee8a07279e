"""Balance targets as tests."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from sim.errors import InputError
from sim.montecarlo import Estimate, Simulator, Tallies, level_of
from sim.montecarlo.estimates import FAILS, HOLDS, UNDECIDED
from sim.play import Cell, Metric
from sim.render.answer import Answer, Grid
from sim.render.chart import ONE, Chart, Point, Quantity, Wishes, shape_of
from sim.render.estimates import RANGE, range_text, unsettled_by, value_text
from sim.render.output import Row
from sim.render.wording import percent
from sim.study import Study
from sim.study.goals import Target

from .charting import BY_VERDICT, add_metrics, dimensions_of, finished, quantity_of, value_point
from .metric_selection import chosen, in_every_cell, refuse_beyond_a_share
from .plan import Plan
from .result import Result
from .result_notes import cautions


class Checked(NamedTuple):
    """One target in one cell."""

    cell: Cell
    metric: Metric
    target: Target
    found: Estimate

    @property
    def verdict(self) -> str:
        return self.found.within(self.target.min, self.target.max)

    @property
    def bounds(self) -> str:
        ends = (("at least", self.target.min), ("at most", self.target.max))
        return ", ".join(f"{words} {self.metric.shown(end)}" for words, end in ends if end is not None)

    def row(self) -> Row:
        wanted = {"min": self.target.min, "max": self.target.max, "verdict": self.verdict, "dead": self.found.dead}
        return {**self.cell.labels, "metric": self.metric.name, **self.found.columns(), **wanted}


def worst_of(verdicts: Iterable[str]) -> str:
    return min(verdicts, key=[FAILS, UNDECIDED, HOLDS].index, default=HOLDS)


class Targets:
    """A study's `[[targets]]`, once their metrics are found in every cell."""

    def __init__(self, study: Study, cells: Sequence[Cell]) -> None:
        self._targets = study.options.targets
        metrics = [in_every_cell(target.metric, cells) for target in self._targets]
        for target, metric in zip(self._targets, metrics, strict=True):
            refuse_beyond_a_share(metric, target.min, target.max)
        self.names = [metric.name for metric in metrics]

    def checked(self, cells: Sequence[Cell], tallies: Sequence[Tallies]) -> list[Checked]:
        return [
            Checked(cell, metric, target, level_of(metric, cell.setup, each))
            for cell, each in zip(cells, tallies, strict=True)
            for target, metric in zip(self._targets, map(cell.setup.metrics.__getitem__, self.names), strict=True)
        ]


class CheckPlan(Plan):
    def __init__(self, study: Study) -> None:
        super().__init__(study, [target.metric for target in study.options.targets])
        with study.blamed():
            if not study.options.targets:
                raise InputError("there is nothing to check; add [[targets]] with a metric and a min or a max")
            self.targets = Targets(study, self.cells)

    def play(self, simulator: Simulator) -> "CheckResult":
        tallies = simulator.tally(self.cells)
        notes = cautions(self.study, ("", list(zip(self.cells, tallies, strict=True))))
        return CheckResult(self, notes, self.targets.checked(self.cells, tallies))


@dataclass(repr=False, eq=False)
class CheckResult(Result):
    checked: Sequence[Checked]

    def tidied(self) -> Iterator[Row]:
        return (each.row() for each in self.checked)

    @property
    def verdict(self) -> str:
        """`holds`, `fails` or `undecided`: the worst of any target in any cell."""
        return worst_of(each.verdict for each in self.checked)

    @property
    def exit_code(self) -> int:
        return {HOLDS: 0, FAILS: 1, UNDECIDED: 3}[self.verdict]

    def conclusions(self) -> Row:
        return {"verdict": self.verdict}

    def __bool__(self) -> bool:
        """So that `assert sim.check(study)` is a test."""
        return self.verdict == HOLDS

    @property
    def tally(self) -> str:
        """How many targets have the worst verdict."""
        count = f"{sum(each.verdict == self.verdict for each in self.checked)} of {len(self.checked)}"
        if self.verdict == HOLDS:
            return f"Every target holds ({count})."
        return f"Targets that {'fail' if self.verdict == FAILS else 'are undecided'}: {count}."

    def opening(self) -> str:
        if self.verdict != UNDECIDED:
            return self.tally
        remedy = unsettled_by(each.found for each in self.checked if each.verdict == UNDECIDED)
        return f"{self.tally} To settle them, {remedy}."

    def own_answer(self) -> Answer:
        return Answer(self.study.title, [self.opening()], [targets_grid(self, self.checked)], [self.size()])

    def chart(self, wishes: Wishes) -> Chart:
        chart = Chart(size=self.size())
        asked = chosen(wishes.metrics, {each.metric.name: each.metric for each in self.checked})
        targets = len(self.study.options.targets)

        def point_of(target: int, metric: Metric, cell: int, _: int) -> Point:
            checked = self.checked[cell * targets + target]
            point = value_point(metric, checked.found)
            return point._replace(text=f"{point.text} {checked.verdict}", colour=BY_VERDICT[checked.verdict])

        def bounded(least: float | None, most: float | None, metric: Metric, words: str) -> Quantity:
            return replace(quantity_of(metric, words), target=(least, most))

        if not wishes.kind and shape_of([*dimensions_of(self), ONE], wishes)[0] == "heat":
            wishes = wishes._replace(kind="bars")
        for number, (_, metric, target, _) in enumerate(self.checked[:targets]):
            if not asked or metric.name in asked:
                quantity = partial(bounded, target.min, target.max)
                add_metrics(chart, self, [metric], wishes, partial(point_of, number), ONE, quantity)
        chart.notes.append("The green band is the target.")
        return finished(chart)


def targets_grid(result: Result, checked: Sequence[Checked], caption: str = "") -> Grid:
    """A value among the living has the dead beside it."""
    dead = ["dead, not counted"] if any(each.found.dead is not None for each in checked) else []
    rows = []
    for each in checked:
        cell, metric, _, found = each
        row = [result.labels.heading(metric), each.bounds, value_text(metric, found), range_text(found, metric.shown)]
        share_dead = "" if found.dead is None else percent(found.dead)
        rows.append((cell, [*row, each.verdict, share_dead] if dead else [*row, each.verdict]))
    return result.grid(["what", "target", "result", RANGE, "verdict", *dead], rows, ["result", RANGE, *dead], caption)

"""What a change did: the study and the changed study on the same dice, trial by trial."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from math import log2
from typing import Any

from sim.errors import InputError
from sim.metric_catalogue import MAIMED
from sim.montecarlo import Simulator, Tallies
from sim.play import Cell, Metric
from sim.render.answer import Answer
from sim.render.chart import MOST_PANELS, ONE, Chart, Point, Quantity, Wishes, shape_of
from sim.render.estimates import RANGE, MarkNote, survivors_note, too_few, value_text, with_limits
from sim.render.output import Row
from sim.render.wording import brief, listed, sentence
from sim.study import Study
from sim.study.cells import refuse_too_many
from sim.systems.house.rules import UNLIMITED

from .changes import MOVED, SAME, TOO_CLOSE, Change, changes_between, is_marked, shared, under_a_day
from .charting import (
    BEFORE_AND_AFTER,
    add_metrics,
    change_point,
    default_metrics,
    dimensions_of,
    finished,
    quantity_of,
    value_point,
)
from .headlines import Headlines
from .metric_selection import chosen, family_of, metrics_of, with_companions
from .party import is_ours, party_of
from .plan import Plan
from .result import Replayable
from .result_notes import WITH_THE_CHANGE, cautions
from .run import RunResult, estimates_of


class ComparePlan(Plan):
    """With `after`, the changed study is that one, which need not be a change that could be laid over the first."""

    def __init__(
        self, study: Study, change: Mapping[str, Any], metrics: Sequence[str] = (), after: Study | None = None
    ) -> None:
        self.after = after and Plan(after, metrics)
        with study.blamed():
            self.change = study.with_files_found(change or study.saved.get("change", {}))
        asked = metrics or study.saved.get("metrics", ())
        super().__init__(study, asked, [self.change])
        self.pairs = list(zip(self.cells, self.changed[0], strict=True))
        with study.blamed():
            if any(one.trials != other.trials for one, other in self.pairs):
                raise InputError("both sides of a comparison play the same trials, so that cannot be the change")
            self.metrics = shared(self.metrics, metrics_of(self.changed[0]))
            if not self.metrics:
                raise InputError("the study and the changed study have no metric in common")
            self.picked = chosen(asked, self.metrics)
            refuse_too_many(2 * sum(cell.trials for cell in self.cells))

    def version(self, *changes: Mapping[str, Any]) -> list[Cell]:
        return self.after.cells if changes and self.after else super().version(*changes)

    def play(self, simulator: Simulator) -> "CompareResult":
        results = simulator.simulate(self.pairs)
        base = [(cell, before) for (cell, _), (before, _) in zip(self.pairs, results, strict=True)]
        changed = [(cell, after) for (_, cell), (_, after) in zip(self.pairs, results, strict=True)]
        changes = [change for pair in zip(base, changed, strict=True) for change in changes_between(*pair)]
        changes = [each._replace(exact_ratio=self.study.options.exact_ratios) for each in changes]
        notes = cautions(self.study, ("", base), (WITH_THE_CHANGE, changed))
        tallies = [each for _, each in (*base, *changed)]
        return CompareResult(self, notes, self.change, changes, self.picked, tallies)


@dataclass(repr=False, eq=False)
class CompareResult(Replayable):
    change: Mapping[str, Any]
    every_change: Sequence[Change]
    picked: Sequence[str]
    tallies: Sequence[Tallies]
    """Of every cell before the change, and then of every cell after it."""

    @cached_property
    def both_runs(self) -> RunResult:
        """The two versions as one run, whose cells are in the order of `tallies`."""
        plan = copy(self.plan)
        plan.cells = [*self.cells, *self.plan.changed[0]]
        return RunResult(plan, (), estimates_of(plan.cells, self.tallies), self.tallies, self.picked)

    @cached_property
    def changes(self) -> list[Change]:
        """Those in the metrics that were asked for."""
        picked = set(self.picked)
        return [each for each in self.every_change if not picked or each.metric.name in picked]

    def tidied(self) -> Iterator[Row]:
        return (each.row() for each in self.changes)

    def asked(self) -> Row:
        return {"change": self.change} | ({"metrics": self.picked} if self.picked else {})

    def conclusions(self) -> Row:
        return {"headlines": self.headlines}

    @property
    def cases(self) -> Sequence[Sequence[Cell]]:
        return list(zip(self.cells, self.plan.changed[0], strict=True))

    def played_again(self, metrics: Sequence[str] | None = None) -> "CompareResult":
        plan = self.plan if metrics is None else ComparePlan(self.study, self.change, metrics)
        assert isinstance(plan, ComparePlan)
        return plan.play(Simulator())

    def measured(self) -> dict[tuple[str, str], object]:
        return {(repr(each.cell.labels), each.metric.name): (each.base, each.changed) for each in self.every_change}

    @cached_property
    def ranking(self) -> Headlines:
        return Headlines(self)

    @property
    def headlines(self) -> list[str]:
        """The largest real changes, in a designer's words."""
        return self.ranking.sentences()

    @property
    def is_unchanged(self) -> bool:
        """Whether every trial came out the same, in the metrics that were asked for."""
        return not any(each.differing for each in self.changes)

    def opening(self) -> str:
        return self.headlines[0]

    def change_in_words(self) -> str:
        """Such as `with Mara's armor set to 4`."""
        off = {f"rules.house.{rule.name}.uses": rule.name for rule in self.cells[0].setup.rules.house if rule.uses == 0}
        changes = [
            f"the house rule “{off[path].replace('_', ' ')}”"
            + ("" if value == UNLIMITED else f" (uses a game: {value})")
            if path in off and value
            else f"{self.labels.path(path)} set to {brief(value)}"
            for path, value in self.change.items()
        ]
        return f"with {listed(changes) or 'no change'}"

    def own_answer(self) -> Answer:
        title = f"{self.study.title} ({self.change_in_words()})"
        maimings = (each for each in self.every_change if each.metric.meaning is MAIMED and is_ours(each.metric))
        if not self.picked and (party := party_of(self.plan, with_maimed=any(map(is_marked, maimings)))):
            changes = {(each.cell, each.metric.name): each for each in self.every_change}
            grids = party.grids(lambda cell, metric: _before_and_after(changes.get((cell, metric.name))))
            entries = [entry for grid in grids for row in grid.rows for entry in row[-len(grid.numeric) :]]
            key = [MarkNote("≈ marks a difference small enough to be luck.")] if "≈" in "".join(entries) else []
            return Answer(title, self.headlines, grids, [*party.notes(), *key, *survivors_note(entries), self.size()])

        metrics = [*self.shown_metrics(self.picked), *(each.metric for each in self.ranking.leading())]
        names, rows = {each.name for each in metrics}, []
        for change in (each for each in self.every_change if each.metric.name in names):
            values = (value_text(change.metric, each) for each in (change.base, change.changed))
            rows.append((change.cell, [self.labels.heading(change.metric), *values, *change.columns()]))
        numeric = ["before", "after", "change", RANGE]
        grid = self.grid(["what", *numeric, "verdict"], rows, numeric)
        notes = [*survivors_note(row[-1] for row in grid.rows), self.size()]
        return Answer(title, self.headlines, [grid], notes)

    def chart(self, wishes: Wishes) -> Chart:
        """One cell is drawn before and after, and a sweep as how far each cell moved. A whole spread is overlaid."""
        from .spreads import add_spread  # it needs matplotlib

        chart = Chart(sentence(self.change_in_words()), size=self.size())
        family = family_of(wishes.metrics or self.picked, self.plan.metrics)
        fits_curves = wishes.kind in (None, "lines") and wishes.x is None and len(self.cells) <= MOST_PANELS
        if family and fits_curves and not family[0].meaning.is_a_word:
            add_spread(chart, self.both_runs, family, wishes, BEFORE_AND_AFTER)
            return finished(chart)
        metrics = self._charted(wishes)
        changes = {(each.metric.name, each.cell): each for each in self.every_change}
        if len(self.varied) > 2:
            wishes = wishes._replace(kind=wishes.kind or "heat")
        as_ratios = not party_of(self.plan) and shape_of([*dimensions_of(self), ONE], wishes)[0] == "heat"

        def point_of(metric: Metric, cell: int, is_after: int) -> Point:
            if (change := changes.get((metric.name, self.cells[cell]))) is None:
                return Point()
            if self.varied:
                return _ratio_point(change) if as_ratios and not metric.share else change_point(change)
            point = value_point(metric, change.changed if is_after else change.base)
            return point._replace(text=change.marked(point.text)) if is_after and point.value is not None else point

        def as_change(metric: Metric, words: str) -> Quantity:
            quantity = quantity_of(metric, words, signed=True)
            return replace(quantity, unit="after ÷ before") if as_ratios and not metric.share else quantity

        if self.varied:
            add_metrics(chart, self, metrics, wishes, point_of, ONE, as_change)
            for metric in metrics if as_ratios and not self.study.options.exact_ratios else ():
                own = (each for each in self.every_change if each.metric.name == metric.name)
                chart.notes += under_a_day(metric, (side for each in own for side in (each.base, each.changed)))
        else:
            add_metrics(chart, self, metrics, wishes, point_of, BEFORE_AND_AFTER)
        return finished(chart)

    def _charted(self, wishes: Wishes) -> list[Metric]:
        known = self.plan.metrics
        if asked := chosen(wishes.metrics or self.picked, known):
            return with_companions([known[name] for name in asked], known)
        moved, usual = [each.metric for each in self.ranking.leading()[:3]], self.shown_metrics()
        telling = dict.fromkeys(each.name for each in ([*moved, *usual] if self.varied else [*usual, *moved]))
        found = ((each.metric, side) for each in self.every_change for side in (each.base, each.changed))
        return default_metrics(self, [known[name] for name in telling], wishes, found)


def _before_and_after(change: Change | None) -> str:
    if change is None:
        return ""
    before, after = (value_text(change.metric, each) for each in (change.base, change.changed))
    if change.verdict == SAME or (before == after and change.verdict not in MOVED):
        return after
    is_untold = too_few(change.metric, change.base) or too_few(change.metric, change.changed)
    return change.marked(f"{before} {'≈' if change.verdict == TOO_CLOSE and not is_untold else '→'} {after}")


def _ratio_point(change: Change) -> Point:
    times, sides = change.ratio, [change.base, change.changed]
    if times is None or times <= 0:
        return Point(rests_on=sides)
    text = with_limits(f"×{times:.2g}" if times < 10 else f"×{times:,.0f}", change.changed, "plot", change.base)
    return Point(log2(times), text=change.marked(text), rests_on=sides)

"""Which numbers would meet a goal: search on fixed dice, then confirm on fresh ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf, isfinite, log, sqrt
from typing import Any

from sim.engine import Engine, Estimate
from sim.errors import InputError
from sim.scenarios import Cell, Metric
from sim.study import Cells, Study
from sim.study.axes import by_path, changes_of, values_of
from sim.study.goals import Tune
from sim.study.layout import Layout
from sim.study.paths import split, tidied
from sim.study.rulesets import Ruleset
from sim.systems.contract import merged

from .findings import Findings, Row, in_every_cell, refuse_beyond_a_share
from .run import metric_in
from .search import Misses, Point, descend, survey

_FINE_STEPS = 1000
_FEWEST_TRIALS = 2000
_FINALISTS = 4


@dataclass(frozen=True)
class Tuning(Findings):
    metric: Metric
    best: Mapping[str, Any]
    before: float
    """The miss of the study as written, on fresh dice."""
    after: float
    near_ties: Sequence[Row]
    tried: int

    @property
    def reached(self) -> bool:
        """Whether every cell is at its goal, as near as the trials can tell."""
        return all(row["reached"] for row in self.rows)

    @property
    def worst(self) -> Row:
        return max(self.rows, key=lambda row: inf if row["miss"] is None else abs(row["miss"]))

    def answer(self) -> Row:
        misses = {"before": _finite(self.before), "after": _finite(self.after), "reached": self.reached}
        return {"best": self.best, **misses, "worst": self.worst, "near_ties": self.near_ties, "tried": self.tried}

    def ruleset(self) -> Ruleset:
        """The study's rules with the best settings, to keep as a file."""
        refuse_unsaveable(self.study)
        base, tables = self.study.ruleset(self.cells[0].ruleset), tidied(self.study.written)
        layout = Layout(type(self.cells[0].setup.scenario), base.system)
        for change in (*changes_of(self.study.pins), *changes_of(self.best)):
            tables = layout.changed(tables, change)
        return Ruleset(base.extends, merged(base.settings, tables.get("rules", {})))


def refuse_unsaveable(study: Study) -> None:
    """A ruleset file holds one set of rules, and nothing about figures or care."""
    with study.blamed():
        for name, _ in by_path(_goal(study).vary):
            if split(name)[0] != "rules":
                raise InputError(f"{name} is no setting of the rules, so the result cannot be saved as a ruleset")
        for axis in study.axes:
            sets_rules = any(path[0] in ("rules", "ruleset") for path in axis.paths)
            if sets_rules and (len(axis.labels) > 1 or axis.name == "variant"):
                raise InputError(f"the rules differ by {axis.name}, so the result cannot be saved as one ruleset")


def _goal(study: Study) -> Tune:
    if study.frame.tune is None:
        raise InputError("there is nothing to tune; add [tune] with a metric, a target or match, and [tune.vary]")
    return study.frame.tune


class _Judge:
    """Plays candidates, and scores each against the goal."""

    def __init__(self, builder: Cells, engine: Engine, goal: Tune, metric: Metric) -> None:
        self.builder, self.engine, self.goal, self.metric = builder, engine, goal, metric

    def play(self, candidates: Sequence[Mapping[str, Any]], dice: Mapping[str, int]) -> list[list[Estimate]]:
        """For each candidate, the metric in each cell."""
        return metric_in([self.builder.build(each, dice) for each in candidates], self.metric.name, self.engine)

    def goals(self, cells: Sequence[Cell], dice: Mapping[str, int]) -> list[Estimate]:
        if self.goal.match is None:
            return [Estimate(self.goal.target, self.goal.target, self.goal.target, 0)] * len(cells)
        return self.play([self.goal.match], dice)[0]

    def gap(self, found: Estimate, goal: Estimate) -> float:
        """A difference from a target, or a log ratio to a match. In a ratio, none seen counts as half of one."""
        if found.value is None or goal.value is None:
            return 0 if found.value == goal.value else inf
        if self.goal.match is None or found.value == goal.value:
            return found.value - goal.value
        return log((found.value or 0.5 / found.n) / (goal.value or 0.5 / goal.n))

    def miss(self, found: Sequence[Estimate], goals: Sequence[Estimate]) -> float:
        return sqrt(sum(self.gap(*pair) ** 2 for pair in zip(found, goals, strict=True)) / len(goals))

    def noise(self, found: Sequence[Estimate], goals: Sequence[Estimate]) -> float:
        """About how far chance alone could move the miss."""
        spreads = [self.gap(each._replace(value=each.high), each) for each in (*found, *goals) if each.high and each.n]
        return sqrt(sum(spread**2 for spread in spreads)) / len(goals)


def tune(study: Study, engine: Engine) -> Tuning:
    builder = Cells(study)
    cells = builder.build()
    with study.blamed():
        goal = _goal(study)
        space = {name: values_of(each, ("tune.vary", name), _FINE_STEPS) for name, each in by_path(goal.vary)}
        for name in space.keys() & {axis.name for axis in study.axes}:
            raise InputError(f"{name} is both swept and tuned; take it out of one")
    sizes = [len(values) for values in space.values()]

    def candidate(point: Point) -> dict[str, Any]:
        return {name: values[place] for (name, values), place in zip(space.items(), point, strict=True)}

    # Check every choice, and both ends of a long range, before anything runs.
    checked = [*cells, *builder.build(goal.match or {})]
    for name, values in space.items():
        for value in values if len(values) <= 50 else (*values[:2], values[-1]):
            checked += builder.build(candidate((0,) * len(sizes)) | {name: value})
    notes = builder.notes()
    with study.blamed():
        judge = _Judge(builder, engine, goal, in_every_cell(goal.metric, checked))
        refuse_beyond_a_share(judge.metric, goal.target)
    trials, seed = cells[0].trials, cells[0].seed

    def on_fixed_dice(share: int) -> Misses:
        dice = {"trials": min(trials, max(_FEWEST_TRIALS, trials // share))}
        goals = judge.goals(cells, dice)
        return Misses(
            lambda points: [judge.miss(found, goals) for found in judge.play([*map(candidate, points)], dice)]
        )

    rough, finer, full = map(on_fixed_dice, (50, 8, 1))
    survey(rough, sizes, seed)
    descend(finer, rough.best(2 * _FINALISTS), sizes)
    descend(full, finer.best(_FINALISTS), sizes)

    finalists, fresh = [candidate(point) for point in full.best(_FINALISTS)], {"seed": seed ^ 0x5EED}
    goals = judge.goals(cells, fresh)
    as_written, best, *others = judge.play([{}, *finalists], fresh)
    after = judge.miss(best, goals)
    near_ties = [
        {"values": values, "miss": miss}
        for values, found in zip(finalists[1:], others, strict=True)
        if isfinite(miss := judge.miss(found, goals)) and miss <= 1.05 * after + judge.noise(best, goals)
    ]
    rows = [
        {**cell.labels, "metric": judge.metric.name, "goal": wanted.value, "before": old.value, **new._asdict()}
        | {"miss": _finite(judge.gap(new, wanted)), "reached": _reaches(new, wanted)}
        for cell, wanted, old, new in zip(cells, goals, as_written, best, strict=True)
    ]
    before, tried = judge.miss(as_written, goals), len({*rough, *finer, *full})
    return Tuning(
        study, cells, rows, notes, builder.remarks.rosters, judge.metric, finalists[0], before, after, near_ties, tried
    )


def _reaches(found: Estimate, goal: Estimate) -> bool:
    """Within chance of the goal. The search's dice and the fresh ones each add their error."""
    if found.value is None or goal.value is None:
        return found.value == goal.value
    reach = sum((each.high or 0) - (each.low or 0) for each in (found, goal)) / 2
    return abs(found.value - goal.value) <= 2 * reach


def _finite(miss: float) -> float | None:
    return miss if isfinite(miss) else None

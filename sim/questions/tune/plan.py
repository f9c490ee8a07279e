"""Tune a study: search on fixed dice, then judge the finalists on fresh ones."""

from collections.abc import Iterator, Mapping, Sequence
from math import dist, inf, isfinite
from typing import Any

from sim.errors import InputError
from sim.montecarlo import Estimate, Simulator, Tallies
from sim.montecarlo.estimates import HOLDS
from sim.play import Cell
from sim.questions.changes import change_in, changes_between
from sim.questions.check import Checked, Targets
from sim.questions.metric_selection import in_every_cell, refuse_beyond_a_share
from sim.questions.plan import Plan, levels_of, tallies_of
from sim.questions.result_notes import Tallied, cautions
from sim.render.output import Row
from sim.study import Study
from sim.study.axes import by_path, values_of

from .goal import Fit, Goal, asked_of
from .result import TuneResult
from .search import Lattice, Point, Score, Scores, descend, survey

Values = Mapping[str, Any]

_FINE_STEPS = 1000
_FEWEST_TRIALS = 2000
_FINALISTS = 4
_MOST_CHECKED = 50
_MOST_PROBES = 8
_FAR, _NEAR = 5, 1.05


class TunePlan(Plan):
    def __init__(self, study: Study) -> None:
        with study.blamed():
            asked = asked_of(study)
            choices = {path: values_of(each, ("tune.vary", path), _FINE_STEPS) for path, each in by_path(asked.vary)}
            for path in choices.keys() & {axis.name for axis in study.axes}:
                raise InputError(f"{path} is both swept and tuned; take it out of one")
            self.lattice = lattice = Lattice(choices, asked.rising or ())
        # Check every choice, and both ends of a long range, before anything runs.
        samples = [
            lattice.candidate(lattice.lowest) | {path: value}
            for path, values in choices.items()
            for value in (values if len(values) <= _MOST_CHECKED else (*values[:2], values[-1]))
        ]
        names = [asked.metric, *(target.metric for target in study.options.targets)]
        super().__init__(study, names, [asked.match or {}, *samples])
        matched, *sampled = self.changed
        candidates = [cell for cells in (self.cells, *sampled) for cell in cells]
        with study.blamed():
            self.goal = Goal(in_every_cell(asked.metric, [*matched, *candidates]), asked, study.options.exact_ratios)
            refuse_beyond_a_share(self.goal.metric, asked.target, asked.tolerance)
            self.targets = Targets(study, candidates)

    def play(self, simulator: Simulator) -> TuneResult:
        trials, seed, lattice = self.cells[0].trials, self.cells[0].seed, self.lattice
        # A miss is a mean over the cells, so with more cells a first look needs fewer trials of each.
        few = min(trials, max(max(trials // 100, _FEWEST_TRIALS) // len(self.cells), _FEWEST_TRIALS // 10))
        sketch = _Judge(self, simulator, {"trials": few}, strict=False)
        draft = _Judge(self, simulator, {"trials": max(trials // 10, few)}, strict=False)
        survey(sketch.scores, lattice, seed, self.study.options.thorough_search)
        descend(draft.scores, lattice, sketch.contenders(2 * _FINALISTS), sketch.scores)
        full = draft
        if self.targets.names or not draft.is_far_off():
            full = _Judge(self, simulator, {"trials": trials}, strict=True)
            descend(full.scores, lattice, draft.contenders(_FINALISTS), draft.scores)

        judge = _Judge(self, simulator, {"seed": seed ^ 0x5EED}, strict=True)
        finals = judge.scores
        finals.add(full.contenders(_FINALISTS))
        winner, *runners_up = finals.best(_FINALISTS)
        idle = judge.idle_paths(winner, sketch.idle_paths(winner, lattice.paths))
        dropped = [path for path in idle if lattice.paths.index(path) not in lattice.chained]

        def values(point: Point) -> dict[str, Any]:
            return {path: value for path, value in lattice.candidate(point).items() if path not in dropped}

        best = values(winner)
        as_written, tuned, matched, rematched = judge.paired(best)
        fits = list(self._fits(as_written, tuned, matched, rematched))
        margin = self.goal.noise([fit.change.changed for fit in fits], judge.wanted)
        near_ties: list[Row] = []
        for point in runners_up:
            score, top = finals[point], finals[winner]
            is_near = score[:2] == top[:2] and isfinite(score.miss) and score.miss <= _NEAR * top.miss + margin
            if is_near and values(point) not in (best, *(tie["values"] for tie in near_ties)):
                near_ties.append({"values": values(point), "miss": score.miss})

        notes = cautions(
            self.study, ("With the best values", tuned), ("As written", as_written), ("In the match", matched)
        )
        for path in idle:
            outcome = "it is left as written" if path in dropped else "its value only keeps its list rising"
            notes.append(f"{path} changed no trial's {self.goal.metric.measure.name}, so it has no best: {outcome}.")
        conditions = self.targets.checked([cell for cell, _ in tuned], [tallies for _, tallies in tuned])
        changes = [change for pair in zip(as_written, tuned, strict=True) for change in changes_between(*pair)]
        tried = {*sketch.scores, *draft.scores, *full.scores}
        return TuneResult(self, notes, self.goal, best, fits, conditions, changes, near_ties, len(tried))

    def _fits(self, as_written: Tallied, tuned: Tallied, matched: Tallied, rematched: Tallied) -> Iterator[Fit]:
        name, target = self.goal.metric.name, self.goal.asked.target
        for at, cell in enumerate(self.cells):
            change = change_in(name, as_written[at], tuned[at])
            if target is None:
                against = change_in(name, matched[at], rematched[at])
                wanted, off = against.base, against.shift
            else:
                value, low, high = (None if end is None else end - target for end in change.changed[:3])
                wanted, off = _exactly(target), change.changed._replace(value=value, low=low, high=high)
            gap, tolerance = self.goal.gap(change.changed, wanted), self.goal.tolerance(wanted.value or 0)
            yield Fit(cell, wanted, change, off, gap, tolerance)


class _Judge:
    """Plays candidates on one set of dice. A `strict` one prefers those whose conditions are shown to hold."""

    def __init__(self, plan: TunePlan, simulator: Simulator, dice: Values, strict: bool) -> None:
        self.plan, self.simulator, self.dice, self.strict = plan, simulator, dice, strict
        self.goal = goal = plan.goal
        if goal.asked.target is None:
            cells = plan.version(goal.asked.match or {}, dice)
            self.wanted = levels_of(goal.metric.name, cells, *tallies_of([cells], [goal.metric.name], simulator))
        else:
            self.wanted = [_exactly(goal.asked.target)] * len(plan.cells)
        self.scores, self._found = Scores(self._scores_of), dict[Point, list[Estimate]]()

    def play(self, candidates: Sequence[Values]) -> list[tuple[list[Cell], list[Tallies]]]:
        versions = [self.plan.version(each, self.dice) for each in candidates]
        names = [self.goal.metric.name, *self.plan.targets.names]
        return list(zip(versions, tallies_of(versions, names, self.simulator), strict=True))

    def _scores_of(self, points: Sequence[Point]) -> Iterator[Score]:
        played = self.play([*map(self.plan.lattice.candidate, points)])
        for point, (cells, tallies) in zip(points, played, strict=True):
            conditions = self.plan.targets.checked(cells, tallies)
            unproven = self.strict and any(each.verdict != HOLDS for each in conditions)
            self._found[point] = found = levels_of(self.goal.metric.name, cells, tallies)
            apart = dist(*([each.value or 0 for each in side] for side in (found, self.wanted)))
            yield Score(sum(map(_excess, conditions)), unproven, self.goal.miss(found, self.wanted), apart)

    def _luck(self, point: Point) -> float:
        """Far more than luck could move its miss."""
        return _FAR * self.goal.noise(self._found[point], self.wanted)

    def is_far_off(self) -> bool:
        """Whether the best misses by so much that more trials would hardly change the search."""
        (best,) = self.scores.best(1)
        return self.scores[best].miss > self._luck(best)

    def contenders(self, most: int) -> list[Point]:
        """The best few, less any that could not come near the very best. Under targets, any of them might."""
        best, *others = self.scores.best(most)
        reach = inf if self.plan.targets.names else _NEAR * self.scores[best].miss + self._luck(best)
        return [best, *(each for each in others if self.scores[each].miss <= reach)]

    def idle_paths(self, best: Point, among: Sequence[str]) -> list[str]:
        """Those whose every value, and the study's own, give the same trials when the rest are at their best."""
        lattice, idle = self.plan.lattice, []
        kept = lattice.candidate(best)
        for path, values in zip(lattice.paths, lattice.values, strict=True):
            if len(values) == 1 or path not in among:
                continue
            without = {name: value for name, value in kept.items() if name != path}
            probes = [*values[: -1 : -(-len(values) // _MOST_PROBES)], values[-1]]
            (_, first), *others = self.play([without, *(without | {path: value} for value in probes)])
            if all(all(map(Tallies.same_as, first, tallies)) for _, tallies in others):
                idle.append(path)
                kept = without
        return idle

    def paired(self, best: Values) -> tuple[Tallied, Tallied, Tallied, Tallied]:
        """Every measure of: the study as written, the best paired with it, any match, and the best paired with that."""
        tuned, match = self.plan.version(best, self.dice), self.goal.asked.match
        bases = [self.plan.version(each, self.dice) for each in ([{}] if match is None else [{}, match])]
        cases = [pair for cells in bases for pair in zip(cells, tuned, strict=True)]
        results = self.simulator.simulate(cases)
        before, after = (
            [(case[side], each[side]) for case, each in zip(cases, results, strict=True)] for side in (0, 1)
        )
        count = len(tuned)
        return before[:count], after[:count], before[count:], after[count:]


def _exactly(value: float) -> Estimate:
    return Estimate(value, value, value, 0)


def _excess(condition: Checked) -> float:
    """How far a value lies outside its target, as a share of the bound that it passes."""
    value, least, most = condition.found.value, condition.target.min, condition.target.max
    if value is None:
        return 0
    if least is not None and value < least:
        return (least - value) / (abs(least) or 1)
    if most is not None and value > most:
        return (value - most) / (abs(most) or 1)
    return 0

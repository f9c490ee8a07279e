"""Judge a claim: check each of its tests against its bar, and see whether another reading of a ruling turns that."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import exp, inf, log, sqrt
from statistics import fmean
from typing import Any, NamedTuple

from sim.montecarlo import Estimate, Simulator
from sim.montecarlo.estimates import FAILS, HOLDS, NOTHING, UNDECIDED
from sim.play import Metric, Setup
from sim.questions.changes import TOO_CLOSE, in_a_ratio
from sim.questions.check import worst_of
from sim.questions.command import Question
from sim.questions.metric_selection import the_one
from sim.questions.plan import levels_of, tallies_of
from sim.questions.sensitivity import other_readings
from sim.render.estimates import caveat, range_text
from sim.render.wording import brief

from .declarations import Claim, ClaimTest

_FEWEST_TRIALS = 1000
_AS_WE_READ = ""
"""The rules with every ruling as it stands. Any other reading is named in words: `carry_over is triage`."""


@dataclass(frozen=True, eq=False)
class ClaimPlan:
    """A claim, with the questions that test it under one ruleset."""

    claim: Claim
    ruleset: str
    probes: Sequence[Sequence[Question]]
    """For each test, a question for each of its probes."""
    before: "ClaimPlan | None" = None
    """The same claim under the ruleset that this one extends."""

    @property
    def questions(self) -> list[Question]:
        return [each for test in self.probes for each in test] + (self.before.questions if self.before else [])


class Bounded(NamedTuple):
    """A value, with the least and the most that it may truly be. Any of them may be infinite."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Measurement:
    """What one test of a claim found."""

    test: ClaimTest
    metric: Metric
    probes: Sequence[Sequence[Estimate]]
    """For each probe, its metric in each cell."""

    @cached_property
    def found(self) -> Estimate:
        """The test's one number. Its interval takes every cell at its worst at once, so it errs on the wide side."""
        if any(each.value is None for cells in self.probes for each in cells):
            return NOTHING
        value, low, high = self._combined([[Bounded(each.value or 0, *each.span) for each in at] for at in self.probes])
        if not abs(value) < inf:
            return NOTHING
        return Estimate(value, low if low > -inf else None, high if high < inf else None, 1)

    def _combined(self, probes: Sequence[Sequence[Bounded]]) -> Bounded:
        means = [Bounded(*map(fmean, zip(*cells, strict=True))) for cells in probes]
        match self.test.how:
            case "level":
                return means[0]
            case "less":
                first, second = means
                return Bounded(first.value - second.value, first.low - second.high, first.high - second.low)
            case "ratio":
                return self._ratio(*means)
            case "gap":
                ratios = list(map(self._ratio, *probes))
                nearest = (min(max(1, each.low), each.high) for each in ratios)
                farthest = (each.high if each.low * each.high > 1 else each.low for each in ratios)
                return Bounded(*map(_typical_gap, ((each.value for each in ratios), nearest, farthest)))

    def _ratio(self, over: Bounded, under: Bounded) -> Bounded:
        over, under = (Bounded(*(in_a_ratio(self.metric, end) for end in each)) for each in (over, under))
        pairs = (over.value, under.value), (over.low, under.high), (over.high, under.low)
        return Bounded(*(top / bottom if bottom > 0 else inf for top, bottom in pairs))

    @property
    def result(self) -> str:
        return self._shown(self.found.value)

    @property
    def bar(self) -> str:
        ends = (("at least", self.test.min), ("at most", self.test.max))
        return " and ".join(f"{words} {self._shown(end)}" for words, end in ends if end is not None)

    @property
    def interval(self) -> str:
        return range_text(self.found, lambda end, _: self._shown(end))

    @property
    def detail(self) -> str:
        """What the result was made from, and what its interval allows for besides chance."""
        estimates = [each for cells in self.probes for each in cells]
        return (self._made_from() + caveat(estimates, are_marked=False)).strip()

    def _made_from(self) -> str:
        values = [[each.value for each in cells if each.value is not None] for cells in self.probes]
        if not all(values) or self.test.how == "gap":
            return ""
        if self.test.how == "level":
            low, high = (self.metric.shown(end(values[0])) for end in (min, max))
            return f"cases run from {low} to {high}" if low != high else ""
        return self._with_unit(" against ".join(self.metric.shown(fmean(cells)) for cells in values))

    def _shown(self, value: float | None) -> str:
        text = self.metric.shown(value)
        if value is None:
            return text
        if self.test.how in ("ratio", "gap"):
            return f"{value:.3g}×" if value < 100 else f"{value:,.0f}×"
        return self._with_unit(text.replace("%", " percentage points") if self.test.how == "less" else text)

    def _with_unit(self, text: str) -> str:
        return text if self.metric.share else f"{text} {self.metric.unit}"


def _typical_gap(ratios: Iterable[float]) -> float:
    """How many times too long or too short, typically: the root mean square of the log ratios, as a factor."""
    return exp(sqrt(fmean(log(ratio) ** 2 if ratio else inf for ratio in ratios)))


def _verdict_on(measured: Iterable[Measurement]) -> str:
    worst = worst_of(each.found.within(each.test.min, each.test.max) for each in measured)
    return TOO_CLOSE if worst == UNDECIDED else worst


@dataclass(frozen=True)
class Judgement:
    plan: ClaimPlan
    measured: Sequence[Measurement]
    turned_by: Sequence[str]
    """The other readings that give the opposite verdict, each with its results."""
    before: "Judgement | None"

    @property
    def as_read(self) -> str:
        """The verdict with every ruling as it stands."""
        return _verdict_on(self.measured)

    @property
    def verdict(self) -> str:
        return "depends on a ruling" if self.turned_by else self.as_read

    @property
    def because(self) -> str:
        if not self.turned_by:
            return ""
        other = FAILS if self.as_read == HOLDS else HOLDS
        return f"It {self.as_read} as we read the rules. It {other} if {', or if '.join(self.turned_by)}."

    def rows(self) -> Iterator[dict[str, Any]]:
        if self.before:
            yield from self.before.rows()
        for test, found in ((each.test, each.found) for each in self.measured):
            yield (
                {"ruleset": self.plan.ruleset, "claim": self.plan.claim.says, "test": test.words}
                | {"min": test.min, "max": test.max, "value": found.value, "low": found.low, "high": found.high}
                | {"verdict": self.verdict, "as_read": self.as_read, "turned_by": "; ".join(self.turned_by)}
            )


def judged(plans: Sequence[ClaimPlan], simulator: Simulator) -> dict[ClaimPlan, Judgement]:
    """Judge each claim. A probe that several share is played only once."""
    keys = {probe: repr((probe.study.resolved(), probe.metrics)) for plan in plans for probe in plan.questions}
    distinct = {key: probe for probe, key in keys.items()}
    played = {key: _under_each_reading(probe, simulator) for key, probe in distinct.items()}

    def measured(plan: ClaimPlan, reading: str) -> Iterator[Measurement]:
        for test, probes in zip(plan.claim.tests, plan.probes, strict=True):
            results = (played[keys[probe]] for probe in probes)
            yield Measurement(test, _metric_of(probes[0]), [each.get(reading, each[_AS_WE_READ]) for each in results])

    def judgement(plan: ClaimPlan) -> Judgement:
        readings = dict.fromkeys(each for probes in plan.probes for probe in probes for each in played[keys[probe]])
        under = {reading: list(measured(plan, reading)) for reading in readings}
        turned_by = [
            f"{reading} ({', '.join(each.result for each in other)})"
            for reading, other in under.items()
            if {_verdict_on(under[_AS_WE_READ]), _verdict_on(other)} == {HOLDS, FAILS}
        ]
        return Judgement(plan, under[_AS_WE_READ], turned_by, judgement(plan.before) if plan.before else None)

    return {plan: judgement(plan) for plan in plans}


def _metric_of(probe: Question) -> Metric:
    return the_one(probe.metrics[0], probe.plan.metrics)


def _under_each_reading(probe: Question, simulator: Simulator) -> dict[str, list[Estimate]]:
    """A probe's cells as they stand, and on fewer trials under each other reading of each ruling that is ours."""

    @cache
    def reread(setup: Setup) -> dict[str, Setup]:
        ours = [each for each in other_readings(setup) if each.setting.basis == "assumed"]
        return {f"{each.setting.path} is {brief(each.value)}": each.setup for each in ours}

    name, cells = _metric_of(probe).name, probe.cells
    fewer = min(cells[0].trials, max(cells[0].trials // 4, _FEWEST_TRIALS))
    versions = {_AS_WE_READ: cells}
    for reading in dict.fromkeys(reading for cell in cells for reading in reread(cell.setup)):
        versions[reading] = [replace(c, setup=reread(c.setup).get(reading, c.setup), trials=fewer) for c in cells]
    tallies = tallies_of(list(versions.values()), [name], simulator)
    return {reading: levels_of(name, versions[reading], each) for reading, each in zip(versions, tallies, strict=True)}

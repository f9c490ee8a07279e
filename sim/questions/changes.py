"""How one metric differs between two versions of a cell, played on the same dice."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from math import asin, asinh, sqrt
from typing import NamedTuple

from sim.metric_catalogue import COURSE_OF_FIGHTS, DEAD, DOWN, WIN
from sim.montecarlo import Estimate, Tallies, difference, level_of, shift_of
from sim.montecarlo.estimates import UNDECIDED
from sim.montecarlo.intervals import ALPHA
from sim.play import Cell, Measure, Metric, Setup
from sim.render.estimates import OTHER_SURVIVORS, Style, caveat, range_text, spoken, with_limits
from sim.render.output import Row

RISES, FALLS, TOO_CLOSE, SAME, UNKNOWN = "up", "down", "too close to call", "no change", "nothing to compare"
MOVED = (RISES, FALLS)
_ALIKE = 1.5
"""Two numbers within this factor are about the same."""
_SLIGHT_SHARE, MOST_SLIGHT = 0.15, 0.04
"""A change is slight within this share of what it was, and for a chance within these points too."""
_A_POINT, _TOO_SMALL_TO_SHOW = 0.01, 0.001


class Change(NamedTuple):
    cell: Cell
    metric: Metric
    base: Estimate
    changed: Estimate
    shift: Estimate
    differing: float
    """The share of the trials in which its measure came out otherwise."""
    deaths_moved: bool
    """Whether it is among the living, and they are different people."""
    fights_moved: bool
    """Whether any fight went otherwise, so that those cut off might have ended otherwise too."""
    shift_at: Callable[[float], Estimate]
    """The shift, with an interval that misses with the given chance."""
    exact_ratio: bool = False
    """As the study's `exact_ratios` says."""

    @property
    def ratio(self) -> float | None:
        if self.base.value is None or self.changed.value is None:
            return None
        before, after = (
            in_a_ratio(self.metric, each, self.exact_ratio) for each in (self.base.value, self.changed.value)
        )
        return after / before if before else None

    @property
    def verdict(self) -> str:
        """Undecided where a limit, and not chance alone, stands in the way."""
        shift, (low, high) = self.shift, self.shift.span
        if shift.value is None:
            return UNKNOWN
        is_in_doubt = self.base.in_doubt or self.changed.in_doubt
        if not self.differing or low == high == 0:
            return UNDECIDED if is_in_doubt and self.fights_moved else SAME
        if low > 0 or high < 0:
            return RISES if low > 0 else FALLS
        return UNDECIDED if shift.at_least or is_in_doubt or beyond_chance(shift) else TOO_CLOSE

    def sentence(self, where: str = "") -> str:
        """Such as `b dies in 4.5% of duels, down from 5.9%`, with whatever limits that."""
        metric, verdict = self.metric, self.verdict
        link = f"{verdict} from" if verdict in MOVED else "against"
        before, after = (spoken(metric, each) for each in (self.base, self.changed))
        told = f"{metric.in_words(after)}, {link} {before}{where}"
        if self.deaths_moved:
            told += "; but deaths changed too, and this counts only those who live"
        return told + caveat([self.base, self.changed])

    def marked(self, text: str) -> str:
        """With a mark if it was measured on other survivors than before."""
        return text + OTHER_SURVIVORS if self.deaths_moved else text

    def amount(self, style: Style, unit: str = "") -> str:
        """How far it moved, with any limit on that. A share's change is in percentage points."""
        number = signed(self.metric, self.shift.value) + unit
        if self.shift.value is None or self.verdict == SAME:
            return number
        return with_limits(number, self.changed, style, self.base)

    def columns(self) -> list[str]:
        """For a table: the change, its interval, and the verdict."""
        if self.shift.value is None or self.verdict == SAME:
            return ["", "", self.marked(self.verdict)]
        amount = self.amount("table", " points" if self.metric.share else "")
        return [amount, range_text(self.shift, partial(signed, self.metric)), self.marked(self.verdict)]

    def row(self) -> Row:
        values = {"base": self.base.value, "changed": self.changed.value, "ratio": self.ratio}
        found = {**self.shift.columns(), "verdict": self.verdict, "deaths_moved": self.deaths_moved}
        return {**self.cell.labels, "metric": self.metric.name, **values, **found}


def signed(metric: Metric, value: float | None, figures: int = 3) -> str:
    """How far a metric moved. A share's change is in percentage points."""
    shown = metric.shown(value, figures).removesuffix("%")
    return f"+{shown}" if value is not None and value > 0 else shown


def in_a_ratio(metric: Metric, value: float, exact: bool = False) -> float:
    """A value as a ratio counts it. Three hours out of play cost no less than a day does, so they count as one."""
    return max(value, 1) if metric.meaning.is_days_out and not exact else value


def kind_of_ratio(changed: float, base: float) -> str:
    return "lower" if changed * _ALIKE < base else "higher" if changed > base * _ALIKE else "alike"


def under_a_day(metric: Metric, estimates: Iterable[Estimate]) -> list[str]:
    """The note for ratios of these, if it bears on any."""
    is_raised = any(each.value is not None and in_a_ratio(metric, each.value) > each.value for each in estimates)
    return ["In a ratio, a time under a day counts as a day."] if is_raised else []


def beyond_chance(shift: Estimate) -> bool:
    """Whether the trials as played differ by more than luck, whatever their limits."""
    return shift.low is not None and shift.high is not None and (shift.low > 0 or shift.high < 0)


def distance(change: Change) -> float:
    return abs(change.shift.value or 0)


def is_slight(change: Change) -> bool:
    """A chance is measured from the nearer of none and all. Up to a point of it may be put down to luck."""
    before = change.base.value or 0
    if not change.metric.share:
        return distance(change) <= _SLIGHT_SHARE * before
    allowed = min(_SLIGHT_SHARE * min(before, 1 - before), MOST_SLIGHT)
    return distance(change) <= max(allowed, _TOO_SMALL_TO_SHOW if beyond_chance(change.shift) else _A_POINT)


def is_marked(change: Change) -> bool:
    """Whether a chance has moved enough to earn a table that leaves it out otherwise: clearly, and by over a point."""
    return change.verdict in MOVED and distance(change) > _A_POINT and not is_slight(change)


def change_in(name: str, base: tuple[Cell, Tallies], changed: tuple[Cell, Tallies], alpha: float = ALPHA) -> Change:
    (cell, before), (other, after) = base, changed
    metric, its_twin = cell.setup.metrics[name], other.setup.metrics[name]
    old, new = level_of(metric, cell.setup, before), level_of(its_twin, other.setup, after)
    wider = max(metric, its_twin, key=lambda each: each.measure.most)  # the horizon may be what changed
    shift_at = partial(shift_of, wider, old, new, before, after)
    deaths_moved = False
    if metric.meaning.among_living and (dead := cell.setup.measure_of(DEAD, metric.who)):
        tallies = before.own[dead.name], after.own[dead.name], after.paired[dead.name]
        deaths_moved = beyond_chance(difference(dead.metrics[0], *tallies))
    differing = after.paired[metric.measure.name].differing / cell.trials
    courses = (each.name for each in course_of_fights(cell.setup) if each.name in after.paired)
    fights_moved = any(after.paired[each].differing for each in courses)
    return Change(cell, metric, old, new, shift_at(alpha), differing, deaths_moved, fights_moved, shift_at)


def course_of_fights(setup: Setup) -> list[Measure]:
    """The measures that show whether two versions' fights went the same way."""
    return [each for each in setup.measures if each.meaning in COURSE_OF_FIGHTS]


def changes_between(base: tuple[Cell, Tallies], changed: tuple[Cell, Tallies]) -> Iterator[Change]:
    """One for each metric that both have."""
    return (change_in(name, base, changed) for name in shared(base[0].setup.metrics, changed[0].setup.metrics))


def shared(before: Mapping[str, Metric], after: Mapping[str, Metric]) -> dict[str, Metric]:
    """The metrics that both have. A name may mean a share and a mean, or fights with other foes."""

    def is_alike(one: Metric, other: Metric) -> bool:
        return one.share == other.share and (not one.who.fight or one.who == other.who)

    return {name: each for name, each in before.items() if name in after and is_alike(each, after[name])}


def among_themselves(changes: Sequence[Change]) -> list[Change]:
    """Changes to pick the largest from, widened so that luck gets any of them called only 1 time in 20 (Bonferroni)."""
    alpha = ALPHA / max(1, sum(each.differing > 0 for each in changes))
    return [each._replace(shift=each.shift_at(alpha)) if beyond_chance(each.shift) else each for each in changes]


def largest(changes: Iterable[Change]) -> list[Change]:
    """Largest first. Of those that tell one story, only the largest."""
    stories: dict[tuple[str, str], Change] = {}
    for change in sorted(changes, key=_size, reverse=True):
        metric = change.metric
        story = metric.meaning.name if isinstance(metric.which, int) else metric.name
        stories.setdefault((metric.who.path, story), change)
    told = list(stories.values())
    wins = [each.metric for each in told if each.metric.meaning is WIN and each.metric.who.side == "a"]
    if not wins:
        return told
    return [
        each
        for each in told
        if each.metric is wins[0] or each.metric.meaning not in (WIN, DOWN) or each.metric.who.group
    ]


def _size(change: Change) -> float:
    """Puts shares and means on one scale: Cohen's h, or much like a log ratio."""
    base, changed = change.base.value or 0, change.changed.value or 0
    if change.metric.share:
        return 2 * abs(asin(sqrt(changed)) - asin(sqrt(base)))
    return abs(asinh(changed / 2) - asinh(base / 2))

"""Measures, which read one thing from each trial, and metrics, which are their statistics."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sim.arrays import Array, Bools, Floats, Ints
from sim.grammar import counted, doing, someone_in
from sim.metric_catalogue import ALL_READY_BY, READY_BY, Meaning


class Sample(NamedTuple):
    """A measure over some trials. Its value is all the `amount` over all the `weight`."""

    amount: Array
    weight: Array | int = 1
    """How many things each trial counts: 0 where the measure does not apply to it, and its amount is then 0."""
    each: Floats | None = None
    """For a distribution, a row for each figure: NaN where not counted, infinite where the horizon cut it short."""

    def part(self, trials: slice) -> "Sample":
        return Sample(
            self.amount[trials],
            self.weight if isinstance(self.weight, int) else self.weight[trials],
            None if self.each is None else self.each[:, trials],
        )

    def by_trial(self) -> Array:
        """Each trial's own value, or NaN where it has none."""
        if isinstance(self.weight, int) and self.weight == 1:
            return self.amount
        return self.amount / _nan_for_zero(self.weight)


def over_figures(amount: Array, counted: Bools | None = None) -> Sample:
    """A sample from an array with a row for each figure and a column for each trial."""
    if counted is None:
        return Sample(_added(amount), len(amount))
    return Sample(_added(amount * counted), _added(counted))


def distribution(values: Floats | Ints, counted: Bools, most: float) -> Sample:
    """A sample that keeps every value, for quantiles. Towards the mean, none counts for more than `most`."""
    capped = np.minimum(values, most)
    if counted.all():
        return over_figures(capped)._replace(each=values.astype(float, copy=False))
    return over_figures(capped, counted)._replace(each=values * _nan_for_zero(counted))


@np.errstate(invalid="ignore")
def _nan_for_zero(counts: Array | int) -> Floats:
    """0 / 0 is NaN, and several times quicker than `np.where`."""
    return counts + np.divide(0, counts)


def _added(rows: Array) -> Array:
    return rows[0] if len(rows) == 1 else rows.sum(axis=0, dtype=np.int16 if rows.dtype == bool else None)


class Who(NamedTuple):
    """Whose a measure is: a group's, a side's, or with neither the whole trial's."""

    side: str = ""
    group: str = ""
    """Its name within the side, where sides are named groups."""
    words: str = ""
    """As the subject of a sentence, such as `the target`."""
    pooled: bool = False
    """Whether it is the average over a side of what each of its groups has too."""
    fight: int = 0
    """If it is of one fight in an evening, which one, from 1."""

    @property
    def path(self) -> str:
        """What its metrics' names begin with."""
        return f"fight.{self.fight}" if self.fight else _dotted(self.side, self.group)


NOBODY = Who()


@dataclass(frozen=True, eq=False)
class Measure:
    """One thing read from each trial. Its name is only printed and looked up: its `meaning` says what it is."""

    meaning: Meaning
    reader: Callable[[Any], Sample | Array]
    """Given an `Outcome`. It may give a bare array, with a value for each trial or a row of them for each figure."""
    who: Who = NOBODY
    which: str | int = ""
    """The state, the day of `ready_by`, or the name of a house rule or of a ruleset's own metric."""
    most: float = 1
    """The most that one figure or trial can give, which may be infinite."""
    trials: str = ""
    """What it is a share of, if not the scenario's trials."""
    of_figures: Callable[[Any], Array] | None = None
    """Gives each figure's own value, where `reader` gives only their total."""

    def each_value(self, outcome: Any) -> Array:
        """Every figure's own value if it is a figure's, and otherwise every trial's. NaN stands for none."""
        found = (self.of_figures or self.reader)(outcome)
        return found.by_trial() if isinstance(found, Sample) else found

    def read(self, outcome: Any) -> Sample:
        found = self.reader(outcome)
        return found if isinstance(found, Sample) else over_figures(np.atleast_2d(found))

    def filled(self, text: str) -> str:
        """One of its meaning's texts, about this measure."""
        who, trial = self.who, self.trials.removesuffix("s")
        a_trial = f"an {trial}" if trial.startswith("e") else f"a {trial}"
        owner = {"who": who.words, "someone": someone_in(who.words), "group": who.group}
        told = text.format(**owner, which=self.which, trials=self.trials, a_trial=a_trial)
        if text.startswith("{who} ") and not (who.group or who.pooled or who.fight):
            verb = text.split()[1]
            return doing(who.words, verb) + told.removeprefix(f"{who.words} {verb}")
        return told

    @cached_property
    def name(self) -> str:
        return _dotted(self.who.path, self.meaning.name, str(self.which))

    @cached_property
    def metrics(self) -> list["Metric"]:
        meaning, words = self.meaning, self.filled(self.meaning.words)
        if meaning.kind != "distribution":
            lead = self.filled(meaning.lead) or f"{words} {'in' if meaning.kind == 'share' else 'is'}"
            return [Metric(self.name, self, meaning.kind, words, lead)]
        wordings = {"mean": ("average", None)} | {
            f"p{rank}": ("median" if rank == 50 else f"{rank}th percentile of the", rank / 100)
            for rank in meaning.percentiles
        }
        return [
            Metric(f"{self.name}_{statistic}", self, statistic, f"{how} {words}", f"the {how} {words} is", at)
            for statistic, (how, at) in wordings.items()
        ]


class Metric(NamedTuple):
    """One statistic of a measure: a row of the results table."""

    name: str
    measure: Measure
    statistic: str
    """`share`, `mean`, or a percentile such as `p90`."""
    words: str
    lead: str
    quantile: float | None = None

    @property
    def who(self) -> Who:
        return self.measure.who

    @property
    def meaning(self) -> Meaning:
        return self.measure.meaning

    @property
    def which(self) -> str | int:
        return self.measure.which

    @property
    def unit(self) -> str:
        return self.measure.filled(self.meaning.unit)

    @property
    def is_detail(self) -> bool:
        """Whether it mostly repeats what `hurt`, `down`, a mean or a group says, so that it makes no headline."""
        is_first_day = self.which == 1 and self.meaning in (READY_BY, ALL_READY_BY)
        return self.meaning.is_detail or self.who.pooled or is_first_day or self.quantile is not None

    @property
    def share(self) -> bool:
        return self.statistic == "share"

    @property
    def stems(self) -> set[str]:
        """The shorter names that pick it, in lower case: `a.dead`, `dead`, `downtime` or `heroes.ready_by`."""
        own = _dotted(self.meaning.name, str(self.which))
        things = {self.meaning.name or own, own}
        if self.meaning.kind == "distribution":
            things.add(f"{own}_{self.statistic}")
        owners = [self.who.path] if self.who.pooled else ["", self.who.group, self.who.path]
        return {_dotted(owner, thing).casefold() for owner in owners for thing in things}

    def shown(self, value: float | None, figures: int = 3) -> str:
        """A value to so many figures, with a share as a percentage that never rounds to none or all."""
        if value is None:
            return "n/a"
        if not self.share:
            if abs(value) >= 10 ** (figures - 1) - 0.05:
                return f"{value:,.0f}"
            return np.format_float_positional(value, figures, True, False, "-")
        if 0 < abs(value) < 0.001:
            return np.format_float_positional(100 * value, figures - 1, True, False, "-") + "%"
        decimals = figures - 2
        if 0.999 < abs(value) < 1:
            decimals -= int(np.floor(np.log10(100 - 100 * abs(value))))
        return f"{100 * value:.{decimals}f}".rstrip("0").removesuffix(".") + "%"

    def in_words(self, shown: str) -> str:
        """A sentence around a value, such as `b dies in 4.1% of duels`."""
        if self.meaning.odds_per:
            return f"{self.lead} nobody" if shown.startswith("in no ") else f"{self.lead} someone {shown}"
        return f"{self.lead} {counted(shown, self.unit)}"


def _dotted(*parts: str) -> str:
    return ".".join(filter(None, parts))

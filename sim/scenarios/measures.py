"""What is measured of a trial, and the words for it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from sim.arrays import Bools, Floats, Ints, Numbers


class Sample(NamedTuple):
    """A measure over some trials. Its value is all the `amount` over all the `weight`."""

    amount: Numbers
    weight: Numbers | int = 1
    """How many things each trial counts: 0 where the measure does not apply to it."""
    each: Floats | None = None
    """For a distribution, a row for each figure: NaN where not counted, infinite where the horizon cut it short."""

    def part(self, trials: slice) -> "Sample":
        return Sample(
            self.amount[trials],
            self.weight if isinstance(self.weight, int) else self.weight[trials],
            None if self.each is None else self.each[:, trials],
        )

    def by_trial(self) -> Numbers:
        """Each trial's own value, or NaN where it has none."""
        if isinstance(self.weight, int) and self.weight == 1:
            return self.amount
        return np.divide(self.amount, self.weight, out=np.full(len(self.amount), np.nan), where=self.weight > 0)


def over_figures(amount: Numbers, counted: Bools | None = None) -> Sample:
    """A sample from an array with a row for each figure and a column for each trial."""
    if counted is None:
        return Sample(_added(amount), len(amount))
    return Sample(_added(amount * counted), _added(counted))


def distribution(values: Floats | Ints, counted: Bools, most: float) -> Sample:
    """A sample that keeps every value, for quantiles. Towards the mean, none counts for more than `most`."""
    amount, weight, _ = over_figures(np.minimum(values, most), counted)
    return Sample(amount, weight, np.where(counted, values, np.nan))


def _added(rows: Numbers) -> Numbers:
    return rows[0] if len(rows) == 1 else rows.sum(axis=0)


class Metric(NamedTuple):
    """A row of the results table."""

    name: str
    measure: "Measure"
    lead: str
    quantile: float | None = None

    @property
    def share(self) -> bool:
        return self.measure.kind == "share"

    def shown(self, value: float | None) -> str:
        """A value to three figures or so, with a share as a percentage that never rounds to none or all."""
        if value is None:
            return "n/a"
        if not self.share:
            return f"{value:,.0f}" if abs(value) >= 99.95 else np.format_float_positional(value, 3, True, False, "-")
        if 0 < abs(value) < 0.001:
            return np.format_float_positional(100 * value, 2, True, False, "-") + "%"
        if 0.999 < abs(value) < 1:
            return f"{100 * value:.{1 - int(np.floor(np.log10(100 - 100 * abs(value))))}f}".rstrip("0") + "%"
        return f"{100 * value:.1f}".removesuffix(".0") + "%"

    def says(self, value: float | None) -> str:
        """A sentence, such as `b dies in 4.1% of duels`."""
        return f"{self.lead} {self.shown(value)} {self.measure.tail}".strip()


@dataclass(frozen=True)
class Measure:
    """One thing read from each trial. A sentence about it is `lead`, its value, then `tail`."""

    name: str
    read: Callable[[Any], Sample]
    lead: str
    tail: str
    kind: Literal["share", "mean", "distribution"] = "share"
    most: float = 1
    """The largest value that a trial can give."""
    percentiles: tuple[int, ...] = ()

    @cached_property
    def metrics(self) -> list[Metric]:
        if self.kind != "distribution":
            return [Metric(self.name, self, self.lead)]
        leads = {
            p: f"{self.lead} {'at the median' if p == 50 else f'at the {p}th percentile'} is" for p in self.percentiles
        }
        return [
            Metric(f"{self.name}_mean", self, f"{self.lead} on average is"),
            *(Metric(f"{self.name}_p{p}", self, lead, p / 100) for p, lead in leads.items()),
        ]

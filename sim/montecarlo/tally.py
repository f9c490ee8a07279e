"""Summaries that merge, so that memory does not grow with the trials."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sim.arrays import Array, Floats, Ints
from sim.play import Sample


class Histogram(NamedTuple):
    """Each value that occurred, in order, and how often. An infinite value was cut short by the horizon."""

    values: Floats
    counts: Ints

    def merged(self, other: "Histogram") -> "Histogram":
        values, counts = np.concatenate([self.values, other.values]), np.concatenate([self.counts, other.counts])
        order = values.argsort(kind="stable")
        return _runs(values[order], counts[order])

    def at_rank(self, rank: int) -> float:
        """The `rank`-th smallest value, from 1."""
        return float(self.values[self.counts.cumsum().searchsorted(rank)])


def _runs(values: Floats, counts: Ints | None = None) -> Histogram:
    is_edge = np.ones(len(values) + 1, bool)
    is_edge[1:-1] = values[1:] != values[:-1]
    (edges,) = is_edge.nonzero()
    starts = edges[:-1]
    return Histogram(values[starts], edges[1:] - starts if counts is None else np.add.reduceat(counts, starts))


class Tally(NamedTuple):
    """The sums from which a measure's value and its error follow, with the trial as the unit."""

    trials: int
    """Those that the measure applied to."""
    amount: float
    weight: float
    amount_squared: float
    amount_by_weight: float
    weight_squared: float
    least: float
    greatest: float
    """The extremes that were seen."""
    histogram: Histogram | None = None

    @classmethod
    def of(cls, sample: Sample) -> "Tally":
        amount, weight, each = sample
        size = len(amount)
        trials = size if isinstance(weight, int) else int(np.count_nonzero(weight))
        counts_one = weight == 1 if isinstance(weight, int) else weight.dtype == bool
        if amount.dtype == bool and counts_one and trials:
            count = int(np.count_nonzero(amount))
            return _shared(trials, count, trials, count, count, trials, count == trials, count > 0)
        histogram = None
        if each is not None:
            values = np.sort(each, axis=None)
            histogram = _runs(values[: values.searchsorted(np.nan)])
        seen = histogram.values if histogram and trials else sample.by_trial()
        a, aa = _dot(amount, 1, size), _dot(amount, amount, size)
        others = (weight, 1), (amount, weight), (weight, weight)
        w, aw, ww = (trials, a, trials) if counts_one else (_dot(left, right, size) for left, right in others)
        numbers = trials, a, w, aa, aw, ww, float(np.fmin.reduce(seen)), float(np.fmax.reduce(seen))
        return cls(*numbers, histogram) if histogram else _shared(*numbers)

    def merged(self, other: "Tally") -> "Tally":
        histogram = self.histogram and other.histogram and self.histogram.merged(other.histogram)
        sums = (mine + theirs for mine, theirs in zip(self.sums, other.sums, strict=True))
        extremes = float(np.fmin(self.least, other.least)), float(np.fmax(self.greatest, other.greatest))
        return Tally._make([*sums, *extremes, histogram])

    @property
    def sums(self) -> tuple[float, ...]:
        return self[:6]

    @property
    def value(self) -> float:
        return self.amount / self.weight

    @property
    def scatter(self) -> float:
        """The sum of each trial's squared distance from what `value` predicts for it."""
        scatter = self.amount_squared - 2 * self.value * self.amount_by_weight + self.value**2 * self.weight_squared
        return scatter if scatter > 1e-12 * self.amount_squared else 0


_shared = lru_cache(maxsize=4096, typed=True)(Tally)
"""Most of a big sweep's tallies are alike, such as those of what never happens, and so can be kept once."""


class Pairing(NamedTuple):
    """The sums of products between two cells played on the same dice, trial by trial."""

    differing: int
    amounts: float
    amount_by_weight: float
    weight_by_amount: float
    weights: float
    widest: float
    """The largest change in one trial's amount."""

    @classmethod
    def of(cls, base: Sample, changed: Sample) -> "Pairing":
        steps = base.amount != changed.amount
        differing = int(np.count_nonzero(steps | (base.weight != changed.weight)))
        if not base.amount.dtype == changed.amount.dtype == bool:
            steps = abs(np.subtract(changed.amount, base.amount, out=np.zeros(len(steps)), where=steps, dtype=float))
        products = (_dot(left, right, len(base.amount)) for left in base[:2] for right in changed[:2])
        return cls._make([differing, *products, float(steps.max(initial=0))])

    def merged(self, other: "Pairing") -> "Pairing":
        sums = (mine + theirs for mine, theirs in zip(self[:-1], other[:-1], strict=True))
        return Pairing._make([*sums, max(self.widest, other.widest)])

    def scatter(self, base: Tally, changed: Tally) -> float:
        """Like `Tally.scatter`, for the product of the two cells' distances."""
        cross = changed.value * self.amount_by_weight + base.value * self.weight_by_amount
        return self.amounts - cross + base.value * changed.value * self.weights


def _dot(left: Array | int, right: Array | int, size: int) -> float:
    """A sum of products, added in an order that depends only on the trials: BLAS would not promise that."""
    if isinstance(left, int):
        return left * right * size if isinstance(right, int) else _dot(right, left, size)
    if isinstance(right, int):
        if right == 1 or left.dtype != float:  # otherwise a weight must round as an array of it would
            return right * float(np.count_nonzero(left) if left.dtype == bool else left.sum())
    elif left.dtype == right.dtype == bool:
        return float(np.count_nonzero(left & right))
    return float(np.multiply(left, right, dtype=float).sum())

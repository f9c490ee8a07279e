"""Values and their intervals, from tallies. The method page of the docs gives the reasons."""

from math import ceil, inf, isfinite, sqrt
from typing import NamedTuple

from scipy import special

from sim.scenarios import Metric

from .tally import Pairing, Tally

ALPHA = 0.05


class Estimate(NamedTuple):
    value: float | None
    low: float | None
    high: float | None
    n: int
    at_least: bool = False
    """Whether the horizon cut the value short."""


NOTHING = Estimate(None, None, None, 0)


def estimate(metric: Metric, tally: Tally, alpha: float = ALPHA) -> Estimate:
    """A metric's value and interval."""
    if not tally.trials:
        return NOTHING
    if metric.share:
        return Estimate(tally.value, *_clopper_pearson(tally.value, _effective_size(tally), alpha), tally.trials)
    if metric.quantile is None:
        return _mean(tally, metric.measure.most, alpha)
    return _quantile(tally, metric.quantile, metric.measure.most, alpha)


def _effective_size(tally: Tally) -> float:
    """How many independent yes-or-no trials would pin a share as well as these did (Korn and Graubard, 1998)."""
    if tally.weight == tally.trials or not 0 < tally.value < 1:
        return tally.trials
    independent = tally.value * (1 - tally.value) * tally.weight
    # Counting one more trial that went all one way keeps a handful of trials from passing for many.
    allowance = tally.weight_squared / tally.trials * tally.value * (1 - tally.value)
    size = min(tally.weight, tally.weight * independent / (tally.scatter + allowance))
    # A rare outcome shows in few trials, and their scatter has only that many degrees of freedom.
    telling = min(tally.amount, tally.weight - tally.amount) ** 2 / (tally.scatter + allowance)
    doubt = float(special.stdtrit(max(telling, 1), ALPHA / 2) / special.ndtri(ALPHA / 2)) ** 2
    return max(size / doubt, min(size, tally.trials))


def _clopper_pearson(share: float, size: float, alpha: float) -> tuple[float, float]:
    yes, no = share * size, (1 - share) * size
    low = float(special.betaincinv(yes, no + 1, alpha / 2)) if share > 0 else 0.0
    high = float(special.betaincinv(yes + 1, no, 1 - alpha / 2)) if share < 1 else 1.0
    return low, high


def _wilson(share: float, size: float, alpha: float) -> tuple[float, float]:
    z = -float(special.ndtri(alpha / 2))
    centre, half = share + z * z / (2 * size), z * sqrt(share * (1 - share) / size + z * z / (4 * size**2))
    return (centre - half) / (1 + z * z / size), (centre + half) / (1 + z * z / size)


def _margin(scatter: float, trials: int, alpha: float, telling: float = inf) -> float:
    """Student's half-interval, where `scatter` is the squared error as if there were very many trials.

    Where only a few `telling` trials carry the scatter, there are only that many degrees of freedom.
    """
    freedom = min(trials - 1, telling)
    return -float(special.stdtrit(freedom, alpha / 2)) * sqrt(max(scatter, 0) * trials / (trials - 1))


def _mean(tally: Tally, most: float, alpha: float) -> Estimate:
    """A gamma interval (Fay and Feuer, 1997): Student's for many trials, leaning outward when few carry the mean."""
    value, cut = tally.value, bool(tally.histogram and tally.histogram.values[-1] == inf)
    if tally.trials < 2:
        return Estimate(value, 0.0, most if isfinite(most) else None, tally.trials, cut)
    if not value:
        return Estimate(value, 0.0, _clopper_pearson(0, tally.trials, alpha)[1], tally.trials, cut)
    if not tally.scatter:
        return Estimate(value, value, value, tally.trials, cut)
    error = _margin(tally.scatter / tally.weight**2, tally.trials, alpha) / -float(special.ndtri(alpha / 2))
    low, high = _gamma(value, error, alpha)
    if tally.histogram:  # where most values are the least or the greatest seen, the few others carry the error
        least, greatest = (min(float(tally.histogram.values[end]), most) for end in (0, -1))
        if least < value < greatest:
            low = max(greatest - _gamma(greatest - value, error, alpha)[1], 0.0)
            high = least + _gamma(value - least, error, alpha)[1]
    return Estimate(value, min(low, value), max(min(high, most), value), tally.trials, cut)


def _gamma(value: float, error: float, alpha: float) -> tuple[float, float]:
    shape, scale = (value / error) ** 2, error**2 / value
    low, high = special.gammaincinv(shape, alpha / 2), special.gammaincinv(shape + 1, 1 - alpha / 2)
    return float(low) * scale, float(high) * scale


def _quantile(tally: Tally, quantile: float, most: float, alpha: float) -> Estimate:
    """Between two order statistics. Figures of one fight count as one trial, which errs on the wide side."""
    histogram = tally.histogram
    assert histogram
    size = max(1, int(tally.weight**2 / tally.weight_squared + 1e-9))

    def at(share: float) -> float:
        return histogram.at_rank(ceil(share * tally.weight - 1e-9)) if 0 < share <= 1 else float(most * (share > 1))

    value = at(quantile)
    low = at(_binomial_quantile(alpha / 2, size, quantile) / size)
    high = at((_binomial_quantile(1 - alpha / 2, size, quantile) + 1) / size)
    return Estimate(min(value, most), min(low, most), min(high, most), tally.trials, value == inf)


def _binomial_quantile(level: float, size: int, chance: float) -> int:
    """The fewest successes that `size` tries stay within, with probability `level`."""
    return 0 if (1 - chance) ** size >= level else min(size, ceil(special.bdtrik(level, size, chance)))


def difference(metric: Metric, base: Tally, changed: Tally, pairing: Pairing, alpha: float = ALPHA) -> Estimate:
    """The change in a metric between two cells played on the same dice."""
    before, after = estimate(metric, base, alpha), estimate(metric, changed, alpha)
    if before.value is None or after.value is None:
        return NOTHING
    value, trials, cut = after.value - before.value, min(base.trials, changed.trials), before.at_least or after.at_least
    if metric.share:
        down, up = _newcombe(base, changed, pairing, alpha)
    elif not pairing.differing:
        down = up = 0.0
    elif metric.quantile is None and trials > 1:  # the delta method
        shared = pairing.scatter(base, changed) / (base.weight * changed.weight)
        scatter = base.scatter / base.weight**2 + changed.scatter / changed.weight**2 - 2 * shared
        down = up = _margin(scatter, trials, alpha, pairing.differing)
    elif before.low is None or before.high is None or after.low is None or after.high is None:
        return Estimate(value, None, None, trials, cut)
    else:
        return Estimate(value, after.low - before.high, after.high - before.low, trials, cut)
    return Estimate(value, value - down, value + up, trials, cut)


def _newcombe(base: Tally, changed: Tally, pairing: Pairing, alpha: float) -> tuple[float, float]:
    """How far a change in a share may lie below and above what was seen (Newcombe, 1998, method 10)."""
    shared = pairing.scatter(base, changed)
    shared = max(shared - 0.5, 0) if shared > 0 else shared
    correlation = shared / sqrt(base.scatter * changed.scatter) if base.scatter and changed.scatter else 0
    (base_low, base_high), (low, high) = (_wilson(each.value, _effective_size(each), alpha) for each in (base, changed))

    def combined(one: float, other: float) -> float:
        return sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))

    return combined(changed.value - low, base_high - base.value), combined(high - changed.value, base.value - base_low)

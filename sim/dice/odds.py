"""Turn random bits into a result by one look-up in a table of exact odds."""

from collections.abc import Sequence

import numpy as np

from sim.arrays import Bits, Floats, Ints

MOST_DISTRIBUTIONS = 1024
_PRECISION = 53
_GUIDE = 10
_UNSETTLED = -1


class Odds:
    """Some distributions over 0, 1, 2, ..., each given as its chances.

    Higher bits never give a lower result, so a lucky roll stays lucky when a variant changes the dice.
    The top ten bits settle nearly every roll through a guide table; the rest are searched at full precision.
    """

    def __init__(self, distributions: Sequence[Floats]) -> None:
        edges = [
            (np.minimum(np.cumsum(chances[:-1]), 1) * 2.0**_PRECISION).astype(np.uint64)
            + np.uint64(which << _PRECISION)
            for which, chances in enumerate(distributions)
        ]
        self._edges = np.concatenate(edges)
        self._starts = np.cumsum([0, *map(len, edges[:-1])])

        width = np.uint64(1 << (_PRECISION - _GUIDE))
        buckets = np.arange(len(edges) << _GUIDE, dtype=np.uint64) * width
        lowest = self._edges.searchsorted(buckets, "right")
        highest = self._edges.searchsorted(buckets + (width - np.uint64(1)), "right")
        results = lowest - self._starts.repeat(1 << _GUIDE)
        self._guide = np.where(lowest == highest, results, _UNSETTLED).astype(np.int32)

    def look_up(self, bits: Bits, which: Ints | None = None) -> Ints:
        """A result for each row, from distribution `which` (by default the first)."""
        bucket = (bits >> np.uint64(64 - _GUIDE)).view(np.int64)
        if which is not None:
            bucket += np.left_shift(which, _GUIDE, dtype=np.int64)
        results = self._guide.take(bucket)
        (unsettled,) = (results == _UNSETTLED).nonzero()
        if unsettled.size:
            table = bucket.take(unsettled) >> _GUIDE
            exact = (bits.take(unsettled) >> np.uint64(64 - _PRECISION)) + (table << _PRECISION).view(np.uint64)
            results[unsettled] = self._edges.searchsorted(exact, "right") - self._starts.take(table)
        return results

"""Turn random bits into a result by one look-up in a table of exact odds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sim.arrays import Bits, Floats, Ints

MOST_DISTRIBUTIONS = 1024
_PRECISION = 53
_GUIDE = 12
_UNSETTLED = -1


@dataclass(frozen=True, eq=False)
class Odds:
    """One or more distributions over 0, 1, 2, ...

    Higher bits never give a lower result, so a lucky roll stays lucky when a variant changes the dice.
    The top twelve bits settle nearly every roll through a guide table; the rest are searched at full precision.
    """

    guide: Ints
    edges: Bits
    """Where each result ends. Those of the nth distribution have n above their 53 bits."""
    starts: Ints
    """Where each distribution's edges begin."""
    most: int

    @classmethod
    def of(cls, chances: Floats) -> Self:
        edges = (np.minimum(np.cumsum(chances[:-1]), 1) * 2.0**_PRECISION).astype(np.uint64)
        width = np.uint64(1 << (_PRECISION - _GUIDE))
        buckets = np.arange(1 << _GUIDE, dtype=np.uint64) * width
        lowest, highest = (edges.searchsorted(each, "right") for each in (buckets, buckets + (width - np.uint64(1))))
        guide = np.where(lowest == highest, lowest, _UNSETTLED).astype(np.min_scalar_type(-len(chances)))
        return cls(guide, edges, np.zeros(1, int), len(edges))

    @classmethod
    def stacked(cls, several: Sequence[Self]) -> Self:
        """So that each row can roll dice of its own in the same look-up."""
        counts = [len(each.edges) for each in several]
        offsets = (np.arange(len(several), dtype=np.uint64) << np.uint64(_PRECISION)).repeat(counts)
        edges = np.concatenate([each.edges for each in several]) + offsets
        return cls(np.concatenate([each.guide for each in several]), edges, np.cumsum([0, *counts[:-1]]), max(counts))

    def look_up(self, bits: Bits, which: Ints | None = None) -> Ints:
        """A result for each row, from distribution `which` (by default the first)."""
        bucket = (bits >> np.uint64(64 - _GUIDE)).view(np.int64)
        if which is not None:
            bucket += np.left_shift(which, _GUIDE, dtype=np.int64)
        results = self.guide.take(bucket)
        (unsettled,) = (results == _UNSETTLED).nonzero()
        if unsettled.size:
            table = bucket.take(unsettled) >> _GUIDE
            exact = (bits.take(unsettled) >> np.uint64(64 - _PRECISION)) + (table << _PRECISION).view(np.uint64)
            results[unsettled] = self.edges.searchsorted(exact, "right") - self.starts.take(table)
        return results

    def look_up_one(self, bits: int) -> int:
        result = self.guide.item(bits >> (64 - _GUIDE))
        return result if result != _UNSETTLED else self.look_up(np.array([bits], np.uint64)).item()

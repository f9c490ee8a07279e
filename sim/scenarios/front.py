"""The two front lines of one round: who is in them, in what order they act, and whom they attack."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from sim.arrays import Bits, Ints
from sim.dice.keys import below, draw, salt

from .stage import Stage

_SLOT_BITS, _TIE_BITS = 8, 32
NOBODY = -1
"""The row that fills a gap in the turn order."""


class Front(Protocol):
    """Those who fight in one round. A line is one side in one trial, numbered `2 * trial + side`."""

    rows: Ints

    def in_order(self, rank: Ints, keys: Bits, ties: np.uint64) -> Ints:
        """The rows that act first in each trial, then second, and so on."""

    def targets(self, rows: Ints, keys: Bits, purpose: np.uint64) -> Ints:
        """A standing foe for each of these rows."""

    def broken_by(self, fallen: Ints) -> Ints:
        """Take note of the newly fallen, and give the trials in which a whole front line is now down."""


class OneOnOne:
    """With one figure a side there is nothing to sort and nobody to choose."""

    def __init__(self, trials: Ints) -> None:
        self.rows = np.concatenate([2 * trials, 2 * trials + 1])

    def in_order(self, rank: Ints, keys: Bits, ties: np.uint64) -> Ints:
        a, b = rank.reshape(2, -1)
        b_first = b > a
        (tied,) = (a == b).nonzero()
        b_first[tied] = below(draw(keys.take(tied), ties), 2)
        first = self.rows[: len(a)] + b_first
        return np.array([first, first ^ 1])

    def targets(self, rows: Ints, keys: Bits, purpose: np.uint64) -> Ints:
        return rows ^ 1

    def broken_by(self, fallen: Ints) -> Ints:
        return fallen >> 1


class Lines:
    """Each side's first `front` figures who are not down. Picking a target takes no longer in a longer line."""

    def __init__(self, stage: Stage, trials: Ints, line: Ints, sides: Sequence[range], front: int, focus: bool) -> None:
        self._slots, self._trials, self._line, self._focus = stage.slots, trials, line, focus
        self._down = stage.cast.columns["down"]
        rows, self._counts = [], []
        for side in sides:
            everyone = stage.rows(trials, side)
            standing = ~self._down.take(everyone).reshape(len(trials), -1)
            if front < len(side):
                standing &= standing.cumsum(axis=1, dtype=np.int8) <= front
            rows.append(everyone.compress(standing.ravel()))
            self._counts.append(np.einsum("ij->i", standing.view(np.int8)))
        self.rows = np.concatenate(rows)

        lines, sizes = np.concatenate([2 * trials, 2 * trials + 1]), np.concatenate(self._counts)
        self._queue = self.rows.copy()
        self._start, self._stop, self._standing = np.empty((3, 2 * stage.trials), np.intp)
        self._stop[lines] = stop = sizes.cumsum()
        self._start[lines], self._standing[lines] = stop - sizes, sizes

    def in_order(self, rank: Ints, keys: Bits, ties: np.uint64) -> Ints:
        sort_key = (rank.astype(np.int64) << _TIE_BITS) + (draw(keys, ties) >> np.uint64(_TIE_BITS)).view(np.int64)
        sort_key = (sort_key << _SLOT_BITS) + (self.rows - self.rows // self._slots * self._slots)
        gap, sides = np.iinfo(np.int64).min, []
        for counts, own in zip(self._counts, np.split(sort_key, [self._counts[0].sum()]), strict=True):
            side = np.full((len(counts), counts.max()), gap)
            side[np.arange(side.shape[1]) < counts[:, None]] = own
            sides.append(side)
        ordered = np.sort(np.hstack(sides)).T[::-1].copy()
        rows = (ordered & (1 << _SLOT_BITS) - 1) + self._trials * self._slots
        rows[ordered == gap] = NOBODY
        return rows

    def targets(self, rows: Ints, keys: Bits, purpose: np.uint64) -> Ints:
        return self._pick(self._line.take(rows) ^ 1, keys, purpose)

    def _pick(self, lines: Ints, keys: Bits, purpose: np.uint64) -> Ints:
        """A row from each line: its first with `focus`, or else any, evenly."""
        place = start = self._start.take(lines)
        if not self._focus:
            place = start + below(draw(keys, purpose), self._stop.take(lines) - start)
        targets = self._queue.take(place)
        (fallen,) = self._down.take(targets).nonzero()
        if fallen.size:  # strike him off the list, and pick again
            self._queue[place[fallen]] = self._queue[start[fallen]]
            self._start[lines[fallen]] += 1
            targets[fallen] = self._pick(lines[fallen], keys[fallen], salt(purpose))
        return targets

    def broken_by(self, fallen: Ints) -> Ints:
        lines = self._line.take(fallen)
        np.subtract.at(self._standing, lines, 1)
        return lines.compress(self._standing.take(lines) <= 0) >> 1

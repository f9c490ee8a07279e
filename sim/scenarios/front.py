"""The two front lines of one round: who is in them, in what order they act, and whom they attack."""

import numpy as np

from sim.arrays import Bits, Ints
from sim.dice.keys import below, draw, salt

from .stage import Stage

_SLOT_BITS, _TIE_BITS = 8, 32


class FrontLines:
    """The standing figures of each side's front line, in the trials still being fought.

    A line is one side in one trial, numbered `side * trials + trial`. `rows` lists each line's figures together,
    in the study's order.
    """

    def __init__(self, stage: Stage, sides: tuple[range, range], trials: Ints, front: int) -> None:
        self._trials, self._nobody = stage.trials, sides[1].stop
        self._down = stage.cast.columns["down"]
        rows, self._counts = [], []
        for side in sides:
            everyone = trials[:, None] + np.multiply(side, stage.trials)
            standing = ~self._down.take(everyone)
            if front < len(side):
                standing &= standing.cumsum(axis=1) <= front
            rows.append(everyone.compress(standing.ravel()))
            self._counts.append(standing.sum(axis=1))
        self.rows = np.concatenate(rows)
        self.trials = trials
        self.lines = np.concatenate([trials, trials + stage.trials])
        self.sizes = np.concatenate(self._counts)

    def in_order(self, rank: Ints, ties: Bits) -> Ints:
        """The rows that act first in each trial, then second, and so on. A gap holds a row past the last."""
        sort_key = (rank.astype(np.int64) << _TIE_BITS) + (ties >> np.uint64(_TIE_BITS)).view(np.int64)
        sort_key <<= _SLOT_BITS
        sort_key += self.rows // self._trials
        if len(self.rows) == 2 * len(self.trials) and self.sizes.all():
            a, b = sort_key.reshape(2, -1)
            ordered = np.array([np.maximum(a, b), np.minimum(a, b)])
        else:
            sides = []
            for counts, keys in zip(self._counts, np.split(sort_key, [self._counts[0].sum()]), strict=True):
                side = np.full((len(counts), counts.max()), np.iinfo(np.int64).min + self._nobody)
                side[np.arange(side.shape[1]) < counts[:, None]] = keys
                sides.append(side)
            ordered = np.sort(np.hstack(sides)).T[::-1].copy()
        return (ordered & (1 << _SLOT_BITS) - 1) * self._trials + self.trials


class Targets:
    """Picks a standing foe from a front line, in time that does not grow with the line's length."""

    def __init__(self, stage: Stage, front: FrontLines, focus: bool) -> None:
        self._down, self._focus = stage.cast.columns["down"], focus
        self._queue = front.rows.copy()
        self._start, self._stop = np.empty((2, 2 * stage.trials), np.intp)
        self._stop[front.lines] = stop = front.sizes.cumsum()
        self._start[front.lines] = stop - front.sizes

    def pick(self, lines: Ints, keys: Bits, attempt: int = 0) -> Ints:
        """A row from each line: its first with `focus`, or else any, evenly."""
        place = start = self._start.take(lines)
        if not self._focus:
            place = start + below(draw(keys, salt("target", attempt)), self._stop.take(lines) - start)
        targets = self._queue.take(place)
        (fallen,) = self._down.take(targets).nonzero()
        if fallen.size:  # strike him off the list, and pick again
            self._queue[place[fallen]] = self._queue[start[fallen]]
            self._start[lines[fallen]] += 1
            targets[fallen] = self.pick(lines[fallen], keys[fallen], attempt + 1)
        return targets

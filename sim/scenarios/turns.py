"""The order of a round's actions."""

from collections.abc import Iterator

import numpy as np

from sim.arrays import Array, Bits, Bools, Ints
from sim.dice.keys import draw, salt, salts

from . import verbs
from .stage import Stage

_SLOT_BITS, _TIE_BITS, _RANK_BITS = 8, 30, 24
_TURNS_FOR_A_CALL = 100_000
"""Moving so many takes about as long as one more call of the rules."""


class Turns:
    """Initiative in some trials. Arrays have a row for each place in the order, and a column for each trial."""

    def __init__(self, stage: Stage, trials: Ints, front: Bools, rows: Ints) -> None:
        """`front` flags who is in a front line, by slot, and `rows` are theirs."""
        self._stage, self._trials = stage, trials
        rank, actions, first_pass = stage.serve(verbs.order, rows, salt("order"), answers=3)
        passes = first_pass.astype(np.int16), actions.astype(np.int16)
        sort = self._sort_pairs if stage.slots == 2 else self._sort_lines
        self._rows, self._first, self._actions = sort(front, rows, rank, *passes)
        self._is_staggered = passes[0].min() != passes[0].max()

    def _tie_breaks(self, rows: Ints) -> Ints:
        bits = draw(self._stage.keys.take(rows), salt("ties"))
        return (bits >> np.uint64(64 - _TIE_BITS)).view(np.int64)

    def _sort_lines(self, front: Bools, rows: Ints, rank: Array, *passes: Ints) -> list[Ints]:
        """One sort does it, of numbers that hold a rank, a tie-break and a slot. Gaps come last, without actions."""
        taken = np.flatnonzero(front)

        def by_slot(values: Ints, gap: int) -> Ints:
            table = np.full(front.shape, gap, values.dtype)
            table.ravel()[taken] = values
            return table

        keys = by_slot((_from_zero(rank) << _TIE_BITS | self._tie_breaks(rows)) << _SLOT_BITS, -1 << _SLOT_BITS)
        keys |= np.arange(len(front))[:, None]
        by_trial = np.ascontiguousarray(keys.compress(front.any(axis=1), axis=0).T)
        by_trial.sort()
        longest = int(front.sum(axis=0, dtype=np.int16).max())
        slots = by_trial.T[: -longest - 1 : -1].astype(np.uint8, order="C").astype(np.intp)
        places = slots * len(self._trials) + np.arange(len(self._trials))
        return [slots * self._stage.trials + self._trials, *(by_slot(each, 0).take(places) for each in passes)]

    def _sort_pairs(self, front: Bools, rows: Ints, rank: Array, *passes: Ints) -> list[Ints]:
        """The same order for one against one, at a fraction of the cost. It swaps in place."""
        (a, b), count = rank.reshape(2, -1), len(self._trials)
        b_first = b > a
        (tied,) = (a == b).nonzero()
        b_first[tied] = self._tie_breaks(rows.take(tied + count)) >= self._tie_breaks(rows.take(tied))

        def swapped(values: Ints) -> Ints:
            pairs = values.reshape(2, -1)
            gap = pairs[1] - pairs[0]
            gap *= b_first
            pairs[0] += gap
            pairs[1] -= gap
            return pairs

        return [swapped(each) for each in (rows, *passes)]

    def only_for(self, side: slice, where: Bools) -> None:
        """In these trials, the other side loses its actions."""
        count = self._stage.trials
        self._actions[where & ((self._rows < side.start * count) | (self._rows >= side.stop * count))] = 0

    @property
    def idle(self) -> Ints:
        """The trials in which nobody has an action."""
        return self._trials.compress(self._actions.max(axis=0) <= 0)

    def each(self, can_act: Bools) -> Iterator[tuple[Ints, Bits]]:
        """The rows that act next, and the keys to the action's dice. `can_act` may change as it goes.

        A figure's dice follow from which of his own actions this is, and not from anyone else's initiative.
        """
        ends, keys = self._first + self._actions, self._stage.keys.take(self._rows)
        passes = range(int(self._first.min()), int(ends.max()))
        moments = salts(np.arange(len(passes)), "act")
        for this_pass in passes:
            is_due = (self._first <= this_pass) & (ends > this_pass)
            for due, rows, own_keys, firsts in zip(*_closed_up(is_due, self._rows, keys, self._first), strict=True):
                if due.any() and len(places := (due & can_act.take(rows)).nonzero()[0]):
                    first = firsts.take(places) if self._is_staggered else firsts[places[0]]
                    luck = own_keys.take(places)
                    luck *= moments.take(this_pass - first)
                    yield rows.take(places), luck


def _closed_up(due: Bools, *others: Array) -> list[Array]:
    """With each trial's turns that are due moved to the front, if that saves enough calls.

    One who has more actions than the rest then takes the last of them in one call, wherever he stands in the order.
    """
    longest = int(due.sum(axis=0, dtype=np.int16).max())
    if (np.count_nonzero(due.any(axis=1)) - longest) * _TURNS_FOR_A_CALL < due.size:
        return [due, *others]
    order = np.argsort(~due, axis=0, kind="stable")[:longest]
    return [np.take_along_axis(each, order, axis=0) for each in (due, *others)]


def _from_zero(rank: Array) -> Ints:
    """Whole numbers in the same order, that fit their bits."""
    if rank.dtype.kind != "f" and int(rank.max()) - int(rank.min()) < 1 << _RANK_BITS:
        return np.subtract(rank, int(rank.min()), dtype=np.int64)
    return np.unique(rank, return_inverse=True)[1]

"""The order of a round's actions."""

from collections.abc import Iterator

import numpy as np

from sim.arrays import Array, Bits, Bools, Ints
from sim.dice.keys import draw, salt, salts

from . import verbs
from .stage import Stage

_SLOT_BITS, _TIE_BITS, _RANK_BITS = 8, 30, 24
_NEVER = np.iinfo(np.int16).min


class Turns:
    """Initiative in some trials. Arrays have a row for each place in the order, and a column for each trial."""

    def __init__(self, stage: Stage, trials: Ints, front: Bools, rows: Ints, round: object) -> None:
        self._stage, self._trials, self._round = stage, trials, round
        rank, actions, first_pass = stage.serve(verbs.order, rows, salt(round, "order"), answers=3)

        def by_slot(values: Array, otherwise: int, dtype: type) -> Array:
            if len(rows) == front.size:
                return values.astype(dtype, copy=False).reshape(front.shape)
            table: Array = np.full(front.shape, otherwise, dtype)
            table[front] = values
            return table

        ties = draw(stage.keys.take(rows), salt(round, "ties")) >> np.uint64(64 - _TIE_BITS)
        key = by_slot((_from_zero(rank) << _TIE_BITS | ties.view(np.int64)) << _SLOT_BITS, -1 << _SLOT_BITS, np.int64)
        key |= np.arange(stage.slots)[:, None]
        slots = _highest_first(key.compress(front.any(axis=1), axis=0)) & (1 << _SLOT_BITS) - 1

        self._rows = slots * stage.trials + trials
        places = slots * len(trials) + np.arange(len(trials))
        self._first = by_slot(first_pass, 0, np.int16).take(places)
        self._last = by_slot(np.add(first_pass, actions, dtype=np.int16, casting="unsafe") - 1, _NEVER, np.int16).take(
            places
        )
        self._is_staggered = first_pass.min() != first_pass.max()

    def only_for(self, side: slice) -> None:
        """The other side loses its actions."""
        count = self._stage.trials
        self._last[(self._rows < side.start * count) | (self._rows >= side.stop * count)] = _NEVER

    @property
    def idle(self) -> Ints:
        """The trials in which nobody has an action."""
        return self._trials.compress(~(self._last >= self._first).any(axis=0))

    def each(self, stands: Bools, going_on: Bools) -> Iterator[tuple[Ints, Ints, np.uint64 | Bits]]:
        """Those who act next, their trials, and the moment of the action. The two flags may change as it goes.

        The moment counts a figure's own actions, so that his dice do not depend on anyone else's initiative.
        """
        first_of_all, last_of_all = int(self._first.min()), int(self._last.max())
        moments = salts(np.arange(last_of_all - first_of_all + 1), self._round, "act")
        for this_pass in range(first_of_all, last_of_all + 1):
            due = (self._first <= this_pass) & (self._last >= this_pass)
            for turn in np.flatnonzero(due.any(axis=1)):
                (places,) = (due[turn] & going_on.take(self._trials) & stands.take(self._rows[turn])).nonzero()
                if len(places):
                    first = self._first[turn].take(places) if self._is_staggered else self._first[turn, places[0]]
                    yield self._rows[turn].take(places), self._trials.take(places), moments.take(this_pass - first)


def _from_zero(rank: Array) -> Ints:
    """Whole numbers in the same order, that fit their bits."""
    if rank.dtype.kind != "f" and int(rank.max()) - int(rank.min()) < 1 << _RANK_BITS:
        return np.subtract(rank, int(rank.min()), dtype=np.int64)
    return np.unique(rank, return_inverse=True)[1]


def _highest_first(keys: Ints) -> Ints:
    if len(keys) == 2:  # sorting costs more for each trial than for each figure
        return np.stack([np.maximum(*keys), np.minimum(*keys)])
    return np.ascontiguousarray(np.sort(keys.T.copy()).T[::-1])

"""Rows that roll dice together."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from sim.arrays import Bits, Bools, Floats, Ints, Numbers, only

from .expression import Expression
from .keys import below, branch, draw, fraction, salt
from .record import Watcher


class Roller:
    """Some rows, each with its own dice. Every roll gives one result a row.

    A roll is named for what it is, and the same name at the same moment gives the same result.
    To roll again, move to another moment with `at`.
    """

    __slots__ = ("keys", "moment", "rows", "watcher")

    def __init__(self, rows: Ints, keys: Bits, moment: object = "", watcher: Watcher | None = None) -> None:
        self.rows, self.keys, self.moment, self.watcher = rows, keys, moment, watcher

    def _with(self, rows: Ints, keys: Bits, moment: object) -> Self:
        return type(self)(rows, keys, moment, self.watcher)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, mask: Bools) -> Self:
        """Those for whom `mask` holds."""
        return only(mask, self)[0]

    def take(self, index: Ints) -> Self:
        return self._with(self.rows.take(index), self.keys.take(index), self.moment)

    def at(self, name: str, number: Ints | int = 0) -> Self:
        """The same rows with fresh dice, for a later moment: `figures.at("shot", 2)`."""
        if isinstance(number, np.ndarray):
            return self._with(self.rows, branch(self.keys, salt(name), number), self.moment)
        return self._with(self.rows, self.keys, salt(self.moment, name, number))

    def d(self, sides: int, what: str, where: Bools | None = None) -> Ints:
        """One die each. A rule that will read only some of them says `where`, to keep the rest out of the trace."""
        faces = below(self.bits(what), sides) + 1
        if self.watcher is not None and where is not None:
            faces[where] = self[where].d(sides, what)
            return faces
        return self.seen(what, faces, lambda: [f"d{sides}"] * len(self))

    def roll(self, dice: Expression, what: str) -> Ints:
        """The total of a dice expression."""
        return self.seen(what, dice.roll(self.keys, salt(self.moment, what)), lambda: [str(dice)] * len(self))

    def tries(self, chance: Floats, what: str) -> Floats:
        """Which of a run of like tries is the first to come off, from 1; infinite if none ever can.

        The whole run is one draw, however long it is.
        """
        with np.errstate(divide="ignore", over="ignore"):
            misses = np.log(fraction(self.bits(what))) / -np.abs(np.log1p(-chance))
        return self.seen(what, np.floor(misses) + 1, lambda: [f"on which try, at {each:.1%} each" for each in chance])

    def bits(self, what: str) -> Bits:
        """Raw luck, for a kind of roll of your own. Pass its results through `seen`."""
        return draw(self.keys, salt(self.moment, what))

    def seen(self, what: str, results: Numbers, dice: Callable[[], Sequence[str]]) -> Numbers:
        """Show a roll to the trace, if there is one. `dice` says what each row threw."""
        if self.watcher is None:
            return results
        return self.watcher.rolled(self.rows, self.keys + salt(self.moment, what), what, dice(), results)

    def note(self, text: str, where: Bools | None = None, **values: Any) -> None:
        """Tell the trace, if there is one: `target.note("saves with {save}", saved, save=save)`.

        Pass a value that takes work as a lambda, and a run that is not traced will not pay for it.
        """
        if self.watcher is not None:
            self.watcher.noted(self.rows, text, where, values)

"""Figures in play: flat columns with a row for each figure of each trial, and views of some of those rows."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from sim.arrays import Bits, Bools, Ints, Numbers, only
from sim.dice import Expression, Named, Roller, Watcher

from .sheets import Options, Sheets

NEVER_HURT = np.iinfo(np.int32).max


class Column:
    """Something that changes about a figure, declared on a `Figures` class.

    Reading it gives a copy for the rows in view, and assigning to it writes them back:
    `target.boxes += 1` works, and so does `target[hit].boxes = 0`; `target.boxes[hit] = 0` changes only the copy.
    With `parts` it holds that many arrays, such as one for each attribute.
    """

    def __init__(self, dtype: DTypeLike = np.int32, start: float = 0, parts: int = 0) -> None:
        self.dtype, self.start, self.parts = dtype, start, parts

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, figures: "Figures", owner: type | None = None) -> Numbers:
        return figures.cast.columns[self.name].take(figures.rows, -1)

    def __set__(self, figures: "Figures", values: Numbers | float) -> None:
        column = figures.cast.columns[self.name]
        if not self.parts:
            column[figures.rows] = values
            return
        for part, new in zip(column, np.broadcast_to(values, (self.parts, len(figures))), strict=True):
            part[figures.rows] = new


class Cast:
    """Every figure of a block of trials."""

    def __init__(self, view: type["Figures"], states: Sequence[str], sheets: Options, watcher: Watcher | None) -> None:
        self._view, self.states, self.sheets, self.watcher = view, states, sheets, watcher
        self._declared = {
            name: column
            for owner in reversed(view.__mro__)
            for name, column in vars(owner).items()
            if isinstance(column, Column)
        }
        size = len(sheets.kinds)
        self.columns: dict[str, Numbers] = {
            name: np.full((column.parts, size) if column.parts else size, column.start, column.dtype)
            for name, column in self._declared.items()
        }
        self.clock = 0
        """Counts the steps of a fight, to tell who was hurt first."""
        self.fallen: list[Ints] = []
        """Rows that have gone down since the fight last looked."""

    def view(self, rows: Ints, keys: Bits, moment: object = "") -> "Figures":
        figures = self._view(rows, keys, moment, self.watcher)
        figures.cast = self
        return figures

    def clear(self, rows: slice) -> None:
        """Free these rows for new figures."""
        for name, column in self._declared.items():
            self.columns[name][..., rows] = column.start

    def heading(self, text: str) -> None:
        if self.watcher:
            self.watcher.heading(text)


class Figures(Roller):
    """Some figures, with their dice. A system subclasses this to declare its own columns."""

    __slots__ = ("cast",)
    cast: Cast

    state = Column(np.int8)
    """His place in the system's `states`. Set it, and `down`, through `suffer`."""
    down = Column(bool)
    hurt_at = Column(start=NEVER_HURT)

    dead = Column(bool)
    maimed = Column(bool)
    downtime = Column(float)
    """Days from injury until he is well: infinite if he never is. `recover` sets this, `dead` and `maimed`."""

    def _with(self, rows: Ints, keys: Bits, moment: object) -> Self:
        return self.cast.view(rows, keys, moment)  # type: ignore[return-value]

    @property
    def sheet(self) -> Any:
        """What the study wrote about each of them: see `Sheets`."""
        return Sheets(self.cast.sheets, self.rows)

    def roll(self, dice: Expression | Sheets, what: str) -> Ints:
        """The total of a dice expression, or of each row's own: `attacker.roll(weapon.damage, "damage")`."""
        if isinstance(dice, Expression):
            return super().roll(dice, what)
        if len(dice.distinct()) == 1:
            return super().roll(dice.distinct()[0], what)
        totals = np.empty(len(self), np.int64)
        for expression, mask in dice.groups():
            (index,) = mask.nonzero()
            totals[index] = self.take(index).roll(expression, what)
        return totals

    def suffer(self, state: Ints | int, down: Bools | bool) -> None:
        """Record the state that harm has left them in, and which of them it puts out of the fight."""
        self.state = state
        self.note("is {state}", state=lambda: Named(self.cast.states, self.state))
        (hurt,) = only((self.hurt_at == NEVER_HURT) & (state > 0), self.rows)
        self.cast.columns["hurt_at"][hurt] = self.cast.clock
        self[~self.down & down].drop()

    def drop(self) -> None:
        """Put these standing figures out of the fight."""
        if len(self):
            self.down = True
            self.cast.fallen.append(self.rows)
            self.note("is down")

    @property
    def alive(self) -> Bools:
        """Whether the blows have left him living."""
        return self.state != len(self.cast.states) - 1

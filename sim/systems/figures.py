"""Figures in play: flat columns with a row for each figure of each trial, and views of some of those rows."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from sim.arrays import Bits, Bools, Ints, Numbers, filled, only
from sim.dice import Expression, Named, Roller, Watcher
from sim.dice.keys import salt

from .sheets import Options, Sheets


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
        values = figures.cast.columns[self.name].take(figures.rows, 0)
        return values.T.copy() if self.parts else values

    def __set__(self, figures: "Figures", values: Numbers | float) -> None:
        column = figures.cast.columns[self.name]
        if not self.parts:
            column[figures.rows] = values
            return
        whole = np.empty((len(figures), self.parts), self.dtype)
        for part, new in zip(whole.T, np.broadcast_to(values, whole.T.shape), strict=True):
            part[:] = new
        row = np.dtype((np.void, column.strides[0]))  # moved as one item, a row is far quicker to scatter
        column.view(row)[:, 0][figures.rows] = whole.view(row)[:, 0]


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
            name: filled((size, column.parts) if column.parts else size, column.start, column.dtype)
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
            self.columns[name][rows] = column.start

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
    hurt_at = Column()
    """The cast's `clock` when he was first hurt, or 0."""

    dead = Column(bool)
    maimed = Column(bool)
    downtime = Column(float)
    """Days from injury until he is well: infinite if he never is. `recover` sets this, `dead` and `maimed`."""

    def _with(self, rows: Ints, keys: Bits, moment: object) -> Self:
        figures = type(self)(rows, keys, moment, self.watcher)
        figures.cast = self.cast
        return figures

    @property
    def sheet(self) -> Any:
        """What the study wrote about each of them: see `Sheets`."""
        return Sheets(self.cast.sheets, self.rows)

    def roll(self, dice: Expression | Sheets, what: str) -> Ints:
        """The total of a dice expression, or of each row's own: `attacker.roll(weapon.damage, "damage")`."""
        if isinstance(dice, Expression):
            return super().roll(dice, what)
        return self.seen(what, dice.roll(self.keys, salt(self.moment, what)), lambda: list(dice.map(str)))

    def suffer(self, state: Ints | int, down: Bools | bool) -> None:
        """Record the state that harm has left them in, and which of them it puts out of the fight."""
        self.state = state
        self.note("state: {state}", state=lambda: Named(self.cast.states, self.state))
        (hurt,) = only((self.hurt_at == 0) & (state > 0), self.rows)
        self.cast.columns["hurt_at"][hurt] = self.cast.clock
        if np.count_nonzero(down):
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

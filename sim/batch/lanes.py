"""Which trials are in play, and the ways in which a batch can stop short."""

from collections.abc import Sequence
from types import CodeType
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.arrays import Array, Bools, Ints

if TYPE_CHECKING:
    from .batch import Batch, Slow

MOST_TURNS = 1_000_000
FEW, MANY = 32, 500
"""Python itself is quicker for so few lanes. It is left the code that has already batched for so many."""
SPARSE = 0.5
_WORTH_PACKING = 1024


class GiveUp(Exception):
    """The batch cannot go on and be sure of Python's result. What it wrote so far must be thrown away."""

    def __init__(self, reason: str, shared: bool = False) -> None:
        super().__init__(reason)
        self.shared = shared
        """Whether the rule changes something that outlives it, which its callers could then read."""
        self.place: tuple[CodeType, int] | None = None
        """The function and the line."""
        self.lanes: Ints = np.empty(0, np.intp)
        """The lanes that got there."""
        self.callee: Slow | None = None
        """Set if the only trouble is a call of a function that does not batch."""


class RuleFailed(Exception):
    """A rule raised an exception, which is the cause of this one."""

    def __init__(self, is_from_python: bool = True) -> None:
        self.is_from_python = is_from_python
        """Whether Python itself was running the rule, so that the cause's traceback goes on from `places`."""
        self.places: list[tuple[CodeType, int]] = []
        """The function and line of each batched call that led to it, innermost first."""


class EndlessLoop(RuntimeError):
    pass


def endless_loop() -> EndlessLoop:
    return EndlessLoop(f"this loop has gone round {MOST_TURNS:,} times, and may never end")


class Layout:
    """The lanes that an array has entries for: all of a call's, or those of another layout that a mask picks."""

    __slots__ = ("_mask", "_places", "parent", "root", "size")

    def __init__(self, size: int, parent: "Layout | None" = None, mask: Bools | None = None) -> None:
        self.size, self.parent, self._mask = size, parent, mask
        self.root: Layout | None = parent and (parent.root or parent)
        self._places: dict[Layout, Ints] = {}

    def is_in(self, other: "Layout") -> bool:
        """Whether this was cut from that layout, or is it."""
        layout: Layout | None = self
        while layout is not other and layout is not None:
            layout = layout.parent
        return layout is other

    def places_in(self, other: "Layout") -> Ints:
        """Where each lane is in another layout. A lane that it lacks, which is never in play, gets any place."""
        if (places := self._places.get(other)) is not None:
            return places
        if other is self:
            return np.arange(self.size)
        if other is self.parent and self._mask is not None:
            places = self._mask.nonzero()[0]
        elif self.parent and self.parent.is_in(other):
            places = self.parent.places_in(other).take(self.places_in(self.parent))
        else:
            root = self.root or self
            places = other.places_in(root).searchsorted(self.places_in(root)).clip(max=other.size - 1)
        self._places[other] = places
        return places


class Lanes:
    """The trials in play, as a mask over the layout that they are `within`.

    Arithmetic is so much cheaper than gathering that it is done for the whole layout, and the lanes that are out of
    play hold any value within bounds. Once their share is below `sparse`, they are packed into a layout of their own.
    """

    __slots__ = ("_places", "batch", "count", "layout", "live", "mask", "parent", "within")
    layout: Layout
    """The layout to work in."""
    live: Bools | None
    """Which of its lanes are in play; None for all."""

    def __init__(
        self,
        batch: "Batch",
        within: Layout,
        count: int,
        mask: Bools | None = None,
        parent: "Lanes | None" = None,
        sparse: float = SPARSE,
    ) -> None:
        self.batch, self.within, self.count = batch, within, count
        self.mask, self.parent = mask, parent
        self._places: Ints | None = None
        if within.size >= _WORTH_PACKING and count < sparse * within.size:
            self.layout, self.live = Layout(count, within, mask), None
        else:
            self.layout, self.live = within, mask

    @property
    def places(self) -> Ints:
        """Where they are in the layout that they were cut from."""
        if self._places is None:
            self._places = self.layout.places_in(self.within) if self.live is None else self.live.nonzero()[0]
        return self._places

    def places_in(self, layout: Layout) -> Ints:
        if layout is self.within:
            return self.places
        return self.only(self.layout.places_in(layout))

    def only(self, array: Array) -> Array:
        """The entries that are in play."""
        return array if self.live is None else array.take(self.places)

    def spread(self, entries: Array) -> Array:
        """The other way round from `only`."""
        if self.live is None:
            return entries
        array = filled(self.layout.size, entries[0], entries.dtype)
        array[self.places] = entries
        return array

    def any(self, test: Bools) -> bool:
        return bool(np.count_nonzero(test if self.live is None else test & self.live))

    def where(self, test: Bools, sparse: float = SPARSE) -> "Lanes | None":
        mask = test if self.live is None else test & self.live
        count = int(np.count_nonzero(mask))
        if count == self.count:
            return self
        return Lanes(self.batch, self.layout, count, mask, self, sparse) if count else None

    def first(self, count: int) -> "Lanes":
        """So many of these, or all."""
        test = np.zeros(self.layout.size, bool)
        test[slice(count) if self.live is None else self.places[:count]] = True
        return self.where(test) or self

    def split(self, test: Bools, sparse: float = SPARSE) -> tuple["Lanes | None", "Lanes | None"]:
        """Those in which the test holds, and the rest."""
        yes = self.where(test, sparse)
        if yes is self:
            return self, None
        if yes is None:
            return None, self
        mask = ~test if self.live is None else self.live > test
        return yes, Lanes(self.batch, self.layout, self.count - yes.count, mask, self, sparse)

    def joined(self, parts: Sequence["Lanes"]) -> "Lanes":
        """Several parts of these lanes, as one."""
        count = 0
        for part in parts:
            count += part.count
        if count == self.count:
            return self
        mask = np.zeros(self.layout.size, bool)
        for part in parts:
            if part.within is self.layout and part.mask is not None:
                mask |= part.mask
            else:
                mask[part.places_in(self.layout)] = True
        return Lanes(self.batch, self.layout, count, mask, self)

    def is_in(self, other: "Lanes") -> bool:
        """Whether these were split from those, or are they."""
        lanes: Lanes | None = self
        while lanes and lanes.count < other.count:
            lanes = lanes.parent
        return lanes is other


def filled(size: int, value: Any, dtype: Any) -> Array:
    """`np.full`, at a third of its cost for a short array."""
    array = np.empty(size, dtype)
    array.fill(value)
    return array

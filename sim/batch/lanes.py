"""Which trials are in play, and the ways in which a batch can stop short."""

from collections.abc import Sequence
from types import CodeType
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.arrays import Array, Bools, Ints

if TYPE_CHECKING:
    from .batch import Batch

_SPARSE = 0.5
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


class RuleFailed(Exception):
    """A rule raised an exception, which is the cause of this one."""

    def __init__(self, is_from_python: bool = True) -> None:
        self.is_from_python = is_from_python
        """Whether Python itself was running the rule, so that the cause's traceback goes on from `places`."""
        self.places: list[tuple[CodeType, int]] = []
        """The function and line of each batched call that led to it, innermost first."""


class EndlessLoop(RuntimeError):
    pass


class Layout:
    """The lanes that an array has entries for: all of a call's, or some of another layout's."""

    def __init__(self, size: int, parent: "Layout | None" = None, places: Ints | None = None) -> None:
        self.size, self.parent = size, parent
        self.root: Layout | None = parent and (parent.root or parent)
        self._places = {} if parent is None or places is None else {parent: places}

    def is_in(self, other: "Layout") -> bool:
        """Whether this was cut from that layout, or is it."""
        layout: Layout | None = self
        while layout and layout is not other:
            layout = layout.parent
        return layout is other

    def places_in(self, other: "Layout") -> Ints:
        """Where each lane is in another layout. A lane that it lacks, which is never in play, gets any place."""
        if other is self:
            return np.arange(self.size)
        if other not in self._places:
            if self.parent and self.parent.is_in(other):
                self._places[other] = self.parent.places_in(other).take(self._places[self.parent])
            else:
                root = self.root or self
                self._places[other] = other.places_in(root).searchsorted(self.places_in(root)).clip(max=other.size - 1)
        return self._places[other]


class Lanes:
    """The trials in play, as a mask over a layout.

    Arithmetic is so much cheaper than gathering that it is done for the whole layout, and the lanes that are out of
    play hold any value within bounds. Once few are left, they are packed into a layout of their own.
    """

    __slots__ = ("_places", "batch", "count", "layout", "live", "mask", "parent", "sparse", "within")
    layout: Layout
    """The layout to work in."""
    live: Bools | None
    """Which of its lanes are in play; None for all."""

    def __init__(
        self, batch: "Batch", within: Layout, count: int, mask: Bools | None = None, parent: "Lanes | None" = None
    ) -> None:
        self.batch, self.within, self.count, self.mask, self.parent = batch, within, count, mask, parent
        self.sparse = _SPARSE
        """The share of the layout below which they are packed."""
        self._places: Ints | None = None

    def __getattr__(self, name: str) -> Any:
        """`layout` and `live` are settled on first use, so a branch that computes nothing packs nothing."""
        if self.count < self.sparse * self.within.size and self.within.size >= _WORTH_PACKING:
            self.layout, self.live = Layout(self.count, self.within, self.places), None
        else:
            self.layout, self.live = self.within, self.mask
        return object.__getattribute__(self, name)

    @property
    def places(self) -> Ints:
        """Where they are in the layout that they were cut from."""
        if self._places is None:
            self._places = np.arange(self.count) if self.mask is None else self.mask.nonzero()[0]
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
        array = np.full(self.layout.size, entries[0])
        array[self.places] = entries
        return array

    def any(self, test: Bools) -> bool:
        return bool(np.count_nonzero(test if self.live is None else test & self.live))

    def where(self, test: Bools) -> "Lanes | None":
        mask = test if self.live is None else test & self.live
        count = int(np.count_nonzero(mask))
        if count == self.count:
            return self
        return Lanes(self.batch, self.layout, count, mask, self) if count else None

    def split(self, test: Bools) -> tuple["Lanes | None", "Lanes | None"]:
        """Those in which the test holds, and the rest."""
        yes = self.where(test)
        if yes is self:
            return self, None
        if yes is None:
            return None, self
        assert yes.mask is not None
        mask = ~test if self.live is None else self.live ^ yes.mask
        return yes, Lanes(self.batch, self.layout, self.count - yes.count, mask, self)

    def joined(self, parts: Sequence["Lanes"]) -> "Lanes":
        """Several parts of these lanes, as one."""
        count = sum(part.count for part in parts)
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

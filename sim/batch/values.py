"""The values that can differ from lane to lane. Any other object is the same in all of them, and is never changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.arrays import LARGEST, Array

from .lanes import Lanes, Layout

if TYPE_CHECKING:
    from .records import Column, Table

ABSENT = object()
"""In a sequence: this lane has no such item. As a variable: this lane never set it."""

_INT8, _INT16, _INT32, _INT64 = map(np.dtype, (np.int8, np.int16, np.int32, np.int64))
_BOOL, _FLOAT = np.dtype(bool), np.dtype(float)


class Varying:
    __slots__ = ()


class Numbers(Varying):
    """A bool, an int or a float in each lane. Whole numbers carry their bounds, so they can be narrow and exact."""

    __slots__ = ("_near", "_near_layout", "array", "high", "kind", "layout", "low")

    def __init__(self, array: Array, layout: Layout, kind: type, low: int = 0, high: int = 1) -> None:
        self.array = self._near = array
        self.layout = self._near_layout = layout
        self.kind, self.low, self.high = kind, low, high

    def at(self, layout: Layout) -> Array:
        """The entries for another layout. The last that were asked for are kept."""
        if layout is self.layout:
            return self.array
        if layout is not self._near_layout:
            if layout.parent is self._near_layout:
                self._near = self._near.take(layout.places_in(self._near_layout))
            else:
                self._near = self.array.take(layout.places_in(self.layout))
            self._near_layout = layout
        return self._near


class Choice(Varying):
    """One of some options in each lane: words, tables, or values of different types."""

    __slots__ = ("codes", "fixed", "options")

    def __init__(self, options: tuple[Any, ...], codes: Numbers, fixed: bool = True) -> None:
        self.options, self.codes = options, codes
        self.fixed = fixed
        """Whether no option varies itself."""

    @property
    def kind(self) -> type | None:
        """The type of the options, if they have one."""
        kinds = set(map(type, self.options)) if self.fixed else ()
        return next(iter(kinds)) if len(kinds) == 1 else None


class Several(Varying):
    """A tuple or a list. A list is changed in place, for those of its `home` lanes that are in play."""

    __slots__ = ("home", "items", "kind", "ragged")

    def __init__(self, items: list[Any], kind: type, home: Lanes, ragged: bool = False) -> None:
        self.items, self.kind, self.home = items, kind, home
        self.ragged = ragged
        """Whether an item may be `ABSENT`."""


@dataclass(slots=True, eq=False)
class Lookup(Varying):
    """A dict with the same keys in every lane."""

    keys: tuple[Any, ...]
    values: Several


class Rows(Varying):
    """A record of one table in each lane."""

    __slots__ = ("read", "rows", "run", "table")

    def __init__(self, table: "Table", rows: Numbers, run: slice | None = None) -> None:
        self.table, self.rows = table, rows
        self.run = run
        """The rows of their own layout, if those follow one another. Nothing then needs gathering."""
        self.read: dict[object, tuple[int, Layout, Any]] = {}
        """Fields already gathered, each with the version of its column."""


@dataclass(slots=True, eq=False)
class FieldList(Varying):
    """The list in a record's field."""

    owner: Rows
    column: "Column"
    generation: int


@dataclass(slots=True, eq=False)
class Range(Varying):
    start: Any
    stop: Any
    step: int


@dataclass(slots=True, eq=False)
class Bound(Varying):
    """A method with its `self`."""

    function: Any
    owner: Any


@dataclass(slots=True, eq=False)
class Super(Varying):
    after: type
    owner: Any


@dataclass(slots=True, eq=False)
class Closure(Varying):
    """A lambda, or a function defined inside the one being walked."""

    call: Callable[[Lanes, Sequence[Any], dict[str, Any]], Any]


@dataclass(slots=True, eq=False)
class Stream(Varying):
    """A generator. It is given the frame that loops over it, and what to do with each item. It can be used once."""

    drive: Callable[[Any, Callable[[Any], None]], None]
    used: bool = False


_VARYING = frozenset({Numbers, Choice, Several, Lookup, Rows, FieldList, Range, Bound, Super, Closure, Stream})


def is_mixed(value: Any) -> bool:
    """Whether it is of one sort in some lanes and of another in others, so that each must be taken by itself."""
    return type(value) is Choice and not value.fixed


def number_kind(value: Any) -> type | None:
    """bool, int or float, for a value that arrays can hold exactly."""
    kind = type(value)
    if kind is Numbers:
        return value.kind
    if kind is int:
        return int if -LARGEST <= value <= LARGEST else None
    return kind if kind is bool or kind is float else None


def bounds(value: Any) -> tuple[int, int]:
    return (value.low, value.high) if type(value) is Numbers else (int(value), int(value))


def entries(value: Any, layout: Layout) -> Any:
    """A number's array, or the number itself."""
    return value.at(layout) if type(value) is Numbers else value


def dtype_for(kind: type, low: int, high: int) -> np.dtype[Any]:
    """The narrowest that holds such numbers."""
    if kind is not int:
        return _BOOL if kind is bool else _FLOAT
    most = high if high > -low else -low
    return _INT8 if most < 2**7 else _INT16 if most < 2**15 else _INT32 if most < 2**31 else _INT64


def numbers(array: Array, layout: Layout) -> Any:
    """An array as a value, with its bounds measured."""
    if array.dtype.kind != "i":
        return Numbers(array, layout, bool if array.dtype == _BOOL else float)
    low, high = int(array.min()), int(array.max())
    return low if low == high else Numbers(array.astype(dtype_for(int, low, high), copy=False), layout, int, low, high)


def sequence(items: list[Any], kind: type, lanes: Lanes) -> Any:
    """A new tuple, named tuple or list."""
    if kind is list or not _VARYING.isdisjoint(map(type, items)):
        return Several(items, kind, lanes)
    return tuple(items) if kind is tuple else kind(*items)


def identity(value: Any) -> Any:
    """A key that is equal only for objects that no rule could tell apart. Whoever keeps it must keep the object."""
    kind = type(value)
    if kind is str or kind is int or kind is bool:
        return kind, value
    if kind is float:
        return value.hex()
    if kind is tuple and len(value) <= 32:
        return tuple(map(identity, value))
    return id(value)

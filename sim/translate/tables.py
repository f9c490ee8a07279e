"""Tables that a program reads as it runs, and that Python fills as values turn up."""

from collections.abc import Callable, Hashable, Sequence
from math import prod
from typing import Any

import numpy as np

from sim.arrays import Array

from .primitives import Bits

UNFILLED = 0x7FF8_0000_DEAD_BEEF
"""Marks an entry that has not been asked for. As a float it is a NaN that no arithmetic gives."""
GUIDE_BITS = 12
MOST_EDGES = 2**14
_MOST_ENTRIES = 2**18


def identity(value: Any) -> Hashable:
    """Equal for two values only if no rule could tell them apart: 1 is not 1.0, and 0.0 is not -0.0."""
    kind: Any = type(value)
    if kind is float:
        return repr(value), kind
    if kind in (int, str, bool, range, Bits):
        return value, kind
    if isinstance(value, tuple):
        return kind, *map(identity, value)
    return (id(value.__func__), id(value.__self__)) if kind.__name__ == "method" else id(value)


class ObjectCodes:
    """A number, or code, for each word or other object that a program handles."""

    def __init__(self) -> None:
        self.by_code: list[Any] = []
        self._codes: dict[Hashable, int] = {}

    def code_of(self, value: Any) -> int:
        code = self._codes.setdefault(identity(value), len(self.by_code))
        if code == len(self.by_code):
            self.by_code.append(value)
        return code


class LazyTable:
    """The results of a pure function of some numbers, each worked out by Python once.

    Results for whole numbers are also laid out in an array, which grows to hold the keys that have been seen. Its
    outermost entries stay unfilled, so that any key beyond them can be clipped to one.
    """

    def __init__(self, function: Callable[[tuple[Any, ...]], Any], keys: Sequence[type]) -> None:
        self.function, self.keys = function, keys
        self.has_array = all(kind in (int, bool) for kind in keys)
        self.lows, self.sizes = [0] * len(keys), [1] * len(keys)
        self.array = np.full(1, UNFILLED)
        self.header = np.zeros(1 + 2 * len(keys), np.int64)
        """For machine code: the array's address, the lowest keys, and the sizes."""
        self._known: dict[tuple[Any, ...], int | None] = {}
        self._in_array: dict[tuple[Any, ...], int] = {}
        self._publish()

    def answer(self, key: tuple[int, ...]) -> int | None:
        """The result for a key, or None if Python raises. Each number is given as the 64 bits of an int64."""
        if key not in self._known:
            if len(self._known) > _MOST_ENTRIES:
                self._known.clear()
            self._known[key] = found = self._worked_out(key)
            if found is not None and self.has_array:
                self._lay_out(key, found)
        return self._known[key]

    def _worked_out(self, key: tuple[int, ...]) -> int | None:
        try:
            return to_int64(self.function(tuple(map(from_int64, key, self.keys))))
        except Exception:
            return None

    def _lay_out(self, key: tuple[int, ...], result: int) -> None:
        boxes = list(zip(key, self.lows, self.sizes, strict=True))
        if not all(low < each < low + size - 1 for each, low, size in boxes):
            lows, sizes = zip(*(_grown(*box) for box in boxes), strict=True)
            if prod(sizes) > _MOST_ENTRIES:
                return
            self.lows, self.sizes, self.array = list(lows), list(sizes), np.full(prod(sizes), UNFILLED)
            for earlier, its_result in self._in_array.items():
                self.array[self._place(earlier)] = its_result
            self._publish()
        self.array[self._place(key)] = self._in_array[key] = result

    def _place(self, key: tuple[int, ...]) -> int:
        place = 0
        for each, low, size in zip(key, self.lows, self.sizes, strict=True):
            place = place * size + each - low
        return place

    def _publish(self) -> None:
        self.header[:] = [self.array.ctypes.data, *self.lows, *self.sizes]


def _grown(key: int, low: int, size: int) -> tuple[int, int]:
    """A range with this key inside its border, and room to spare on the side where it grew."""
    if size == 1:
        return key - 2, 5
    high = low + size - 1
    low, high = key - size // 2 if key <= low else low, key + size // 2 if key >= high else high
    return low, high - low + 1


def to_int64(number: Any) -> int:
    """The 64 bits that stand for a number of any kind."""
    return int(np.float64(number).view(np.int64)) if type(number) is float else (number + 2**63) % 2**64 - 2**63


def as_int64(array: Array) -> Array:
    """`to_int64`, for a whole array."""
    return array.view(np.int64) if array.itemsize == 8 else array.astype(np.int64)


def from_int64(number: int, kind: type) -> Any:
    if kind is float:
        return np.int64(number).view(np.float64).item()
    return kind(number) if kind in (int, bool) else kind(number % 2**64)


class EdgeLists:
    """The lists of edges that `rank` has been given, end to end. Each is closed by an edge that nothing reaches.

    A list's guide has an entry for each value of the top bits. That is the rank itself where those bits settle it, and
    otherwise -1 less the least rank that they allow.
    """

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}
        self.lists: list[Sequence[int]] = []
        self.guides = np.zeros(1 << GUIDE_BITS, np.int16)
        self.starts, self.edges = np.zeros(1, np.int64), np.full(1, 2**53)
        self._used = 0
        self.header = np.zeros(3, np.int64)
        """For machine code: the addresses of those three."""
        self.number_of(())

    def number_of(self, edges: Sequence[int]) -> int:
        if id(edges) not in self._numbers:
            if len(edges) > MOST_EDGES:
                raise ValueError("too many edges")
            self._add(np.array([*edges, 2**53]), len(self.lists))
            self._numbers[id(edges)] = len(self.lists)
            self.lists.append(edges)  # so that its id stays its own
        return self._numbers[id(edges)]

    def _add(self, edges: Array, number: int) -> None:
        firsts = np.arange((1 << GUIDE_BITS) + 1) << (53 - GUIDE_BITS)
        least, most = edges.searchsorted(firsts[:-1], "right"), edges.searchsorted(firsts[1:] - 1, "right")
        self.guides = _with(self.guides, number << GUIDE_BITS, np.where(least == most, least, -1 - least))
        self.starts = _with(self.starts, number, np.array([self._used]))
        self.edges = _with(self.edges, self._used, edges)
        self._used += len(edges)
        self.header[:] = [each.ctypes.data for each in (self.guides, self.starts, self.edges)]


def _with(array: Array, start: int, more: Array) -> Array:
    """The array with more entries from `start` on, or one twice as long if they do not fit.

    There is always one to spare, as vector code reads a guide's entries two at a time.
    """
    if start + len(more) >= len(array):
        array = np.resize(array, 2 * (start + len(more)))
    array[start : start + len(more)] = more
    return array

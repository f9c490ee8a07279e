"""A pure function of small whole numbers and choices is a table, and then costs one look-up."""

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import product
from math import prod
from typing import Any

import numpy as np

from .arithmetic import calculate
from .lanes import GiveUp, Lanes
from .records import Record
from .values import Choice, Numbers, dtype_for, identity, number_kind

MOST_ENTRIES = 2**16
_MOST_UNASKED = 2**10

Point = tuple[int, ...]
"""The number, or the choice's code, of each argument that varies."""


class Menu:
    """Some Python objects, of which each lane picks one by its place."""

    def __init__(self, objects: Sequence[Any], places: Any = slice(None), size: int | None = None) -> None:
        """With a `size`, the objects stand at these `places`, and nobody will pick another."""
        keys = objects if set(map(type, objects)) in ({int}, {bool}, {str}) else list(map(identity, objects))
        by_key = dict(zip(keys, objects, strict=True))
        codes = {key: code for code, key in enumerate(by_key)}
        own, self.options = list(map(codes.__getitem__, keys)), tuple(by_key.values())
        if any(isinstance(each, Record) for each in self.options):
            raise GiveUp("it finds a figure inside another object")
        kinds = set(map(number_kind, self.options))
        self.kind = kinds.pop() if len(kinds) == 1 else None
        values = list(objects) if self.kind else own
        self.low, self.high = (0, 1) if self.kind is float else (int(min(values)), int(max(values)))
        self.table = np.full(size or len(objects), values[0], dtype_for(self.kind or int, self.low, self.high))
        self.table[places] = values
        self._is_plain = self.kind in (int, None) and np.array_equal(self.table, np.arange(len(self.table)))
        self._odd_one: int | None = None
        if self.kind is bool and min(trues := int(self.table.sum()), len(self.table) - trues) == 1:
            self._odd_one = int(np.argmax(self.table == (trues == 1)))

    def pick(self, place: Any, lanes: Lanes) -> Any:
        if len(self.options) == 1:
            return self.options[0]
        if type(place) is not Numbers:
            entry = self.table.item(int(place))
            return entry if self.kind else self.options[entry]
        if self._is_plain and place.kind is int:
            picked = place
        elif self._odd_one is not None:
            compare = operator.eq if self.table[self._odd_one] else operator.ne
            picked = Numbers(compare(place.at(lanes.layout), self._odd_one), lanes.layout, bool)
        elif len(self.table) == 2 and self.kind in (int, None) and place.kind is int:
            first, second = self.table.tolist()
            picked = _apply(operator.add, _apply(operator.mul, place, second - first, lanes), first, lanes)
        else:
            array = self.table.take(place.at(lanes.layout))
            picked = Numbers(array, lanes.layout, self.kind or int, self.low, self.high)
        return picked if self.kind else Choice(self.options, picked)


class Memo:
    """What a function gives at each point, with its other arguments fixed."""

    def __init__(self, arguments: Sequence[Any]) -> None:
        self._kept = [each.options if type(each) is Choice else each for each in arguments if type(each) is not Numbers]
        """Objects that are known by their ids must not be freed."""
        self._results: dict[Point, Any] = {}
        self._spans: list[range] = []
        self._is_ready = False
        self.may_fill = False
        """Whether it lacks some points, and few enough to be worth `fill`."""
        self._menu: Menu | None = None
        self._known: Any = None
        """Which points have a result; None once all do."""

    def make_room(self, varying: Sequence[Numbers]) -> bool:
        """For these arguments, within their bounds. False if the table would be too large."""
        if self._is_ready:
            for span, each in zip(self._spans, varying, strict=True):
                if each.low < span.start or each.high >= span.stop:
                    break
            else:
                return True
        spans = [range(0 if 0 < each.low < 8 else each.low, each.high + 1) for each in varying]
        if self._spans:
            both = [range(min(a.start, b.start), max(a.stop, b.stop)) for a, b in zip(spans, self._spans, strict=True)]
            spans = both if prod(map(len, both)) <= MOST_ENTRIES else spans
        if prod(map(len, spans)) > MOST_ENTRIES:
            return False
        self._spans, self._is_ready = spans, True
        self._results = {at: each for at, each in self._results.items() if all(map(operator.contains, spans, at))}
        self._rebuild()
        self.may_fill = self._known is not None and 1 < prod(map(len, spans)) <= _MOST_UNASKED
        return True

    def fill(self, work_out: Callable[[list[Point]], list[Any]], one_by_one: bool = False) -> None:
        """Try the points that no lane has had, since a table without gaps is quicker. The function may fail there."""
        self.may_fill = False
        gaps = [point for point in product(*self._spans) if point not in self._results]
        for points in filter(None, [[point] for point in gaps] if one_by_one else [gaps]):
            with suppress(Exception):
                self._results.update(zip(points, work_out(points), strict=True))
        self._rebuild()

    def look_up(self, varying: Sequence[Numbers], lanes: Lanes, work_out: Callable[[list[Point]], list[Any]]) -> Any:
        if self._known is None and self._menu and len(self._menu.options) == 1:
            return self._menu.options[0]
        if not varying:
            self._menu, self._known = Menu(work_out([()])), None
            return self._menu.options[0]
        place: Any = None
        for span, each in zip(self._spans, varying, strict=True):
            own = each if span.start == 0 and each.kind is int else _apply(operator.sub, each, span.start, lanes)
            place = (
                own
                if place is None
                else _apply(operator.add, _apply(operator.mul, place, len(span), lanes), own, lanes)
            )
        if self._known is not None:
            array = place.at(lanes.layout) if type(place) is Numbers else np.full(lanes.layout.size, place)
            array = array.astype(np.intp)
            place = Numbers(array, lanes.layout, int, 0, len(self._known) - 1)
            if missing := lanes.where(~self._known.take(array)):
                is_new = np.zeros(len(self._known), bool)
                is_new[array.take(missing.places_in(lanes.layout))] = True
                new = np.unravel_index(is_new.nonzero()[0], self._shape)
                points = list(
                    zip(*((at + span.start).tolist() for at, span in zip(new, self._spans, strict=True)), strict=True)
                )
                self._results.update(zip(points, work_out(points), strict=True))
                self._rebuild()
        assert self._menu
        return self._menu.pick(place, lanes)

    @property
    def _shape(self) -> tuple[int, ...]:
        return tuple(map(len, self._spans))

    def _rebuild(self) -> None:
        size = prod(self._shape)
        self._known = np.zeros(size, bool)
        if self._results:
            offsets = np.array(list(self._results)) - [span.start for span in self._spans]
            places = np.ravel_multi_index(tuple(offsets.T), self._shape)
            order = places.argsort().tolist()
            results = list(self._results.values())
            self._menu = Menu([results[at] for at in order], places[order], size)
            self._known[places] = True
        if len(self._results) == size:
            self._known = None


def _apply(apply: Callable[[Any, Any], Any], a: Any, b: Any, lanes: Lanes) -> Any:
    return calculate(apply, a, b, lanes) if type(a) is Numbers or type(b) is Numbers else apply(a, b)

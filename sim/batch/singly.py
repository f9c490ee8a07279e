"""One lane at a time: from values to Python objects, and back."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from types import MethodType
from typing import Any

import numpy as np

from sim.arrays import Array

from .lanes import GiveUp, Lanes
from .merging import cases, merged
from .records import Record, current, items_of
from .values import (
    ABSENT,
    Choice,
    FieldList,
    Lookup,
    Numbers,
    Range,
    Rows,
    Several,
    Varying,
    identity,
    number_kind,
    numbers,
)

Reader = Callable[[int], Any]
"""Gives the object in the nth of the lanes in play."""


def reader(value: Any, lanes: Lanes) -> Reader:
    if not isinstance(value, Varying):
        return lambda lane: value
    if type(value) is Numbers:
        return lanes.only(value.at(lanes.layout)).tolist().__getitem__
    if type(value) is Rows:
        row = reader(value.rows, lanes)
        return lambda lane: value.table[row(lane)]
    if type(value) is Choice:
        code = reader(value.codes, lanes)
        if value.fixed:
            return lambda lane: value.options[code(lane)]
        options = [reader(option, lanes) for option in value.options]
        return lambda lane: options[code(lane)](lane)
    if type(value) is Several:
        items, make = [reader(item, lanes) for item in value.items], getattr(value.kind, "_make", value.kind)
        return lambda lane: make([each for item in items if (each := item(lane)) is not ABSENT])
    if type(value) is FieldList:
        owner, name = reader(value.owner, lanes), current(value).field.name
        return lambda lane: getattr(owner(lane), name)
    if type(value) is Lookup:
        values = reader(value.values, lanes)
        return lambda lane: dict(zip(value.keys, values(lane), strict=True))
    if type(value) is Range:
        start, stop = reader(value.start, lanes), reader(value.stop, lanes)
        return lambda lane: range(start(lane), stop(lane), value.step)
    raise GiveUp("it passes a function or a generator to something that does not batch")


def array_of(value: Any, lanes: Lanes) -> Array:
    """The number in each lane that is in play. Numbers of several kinds come as floats, with NaN for None."""
    if type(value) is Numbers:
        return lanes.only(value.at(lanes.layout))
    if type(value) is not Choice:
        return np.broadcast_to(np.nan if value is None else value, lanes.count)
    array = np.empty(lanes.layout.size)
    for part, option in cases(value, lanes):
        if type(option) is Choice:
            array[part.places_in(lanes.layout)] = np.array(option.options, float).take(array_of(option.codes, part))
        else:
            array[part.places_in(lanes.layout)] = array_of(option, part)
    return lanes.only(array)


def stacked(objects: Sequence[Any], lanes: Lanes, is_new: bool = True) -> Any:
    """One value from an object for each lane in play. A list is copied, which is right only if it `is_new`."""
    sorts = [_sort(each) for each in objects]
    if not is_new and list in sorts:
        raise GiveUp("it is handed a list that something else may hold too")
    if len(distinct := list(dict.fromkeys(sorts))) > 1:
        branches, codes = [], lanes.spread(np.array([distinct.index(sort) for sort in sorts]))
        for code, sort in enumerate(distinct):
            part = lanes.where(codes == code)
            assert part
            branches.append(
                (part, stacked([each for each, own in zip(objects, sorts, strict=True) if own is sort], part, is_new))
            )
        return merged(lanes, branches)

    (sort,), layout = distinct, lanes.layout
    if sort is ABSENT:
        return ABSENT
    if sort in (bool, int, float):
        return numbers(lanes.spread(np.array(objects)), layout)
    if isinstance(objects[0], Record):
        rows = lanes.spread(np.array([each._row for each in objects]))
        return Rows(sort, Numbers(rows, layout, int, int(rows.min()), int(rows.max())))
    if sort is not object:
        items = [stacked(each, lanes, is_new=False) for each in zip_longest(*objects, fillvalue=ABSENT)]
        return Several(items, sort, lanes, ragged=len(set(map(len, objects))) > 1)
    places: dict[Any, int] = {}
    codes = np.array([places.setdefault(identity(each), len(places)) for each in objects])
    options = tuple({identity(each): each for each in objects}.values())
    return Choice(options, numbers(lanes.spread(codes), layout)) if options[1:] else options[0]


def _sort(value: Any) -> Any:
    if kind := number_kind(value):
        return kind
    if value is ABSENT:
        return ABSENT
    if isinstance(value, Record):
        return value._table
    if type(value) is list or type(value) is tuple or hasattr(value, "_make"):
        return type(value)
    if not _never_changes(value):
        raise GiveUp(f"it is handed a {type(value).__name__} that it cannot batch")
    return object


def _never_changes(value: Any) -> bool:
    """Python hashes by value only what never changes. A set or a method could hide a record, which is one lane's."""
    hashing: Any = type(value).__hash__
    is_a_value = value is None or hashing not in (None, object.__hash__)
    return is_a_value and not isinstance(value, frozenset | MethodType)


def is_handy(value: Any) -> bool:
    """Whether it can go to Python and come back as it was."""
    if type(value) is Several:
        return value.kind is not list and all(map(is_handy, value.items))
    if type(value) is Choice:
        return all(map(is_handy, value.options))
    if isinstance(value, tuple):
        return all(map(is_handy, value))
    return type(value) is Numbers or type(value) is Rows or _never_changes(value)


def frozen(value: Any, lanes: Lanes) -> Any:
    """A sequence or a dict that is the same in every lane, as Python's own. Anything else as it is."""
    if type(value) is FieldList:
        value = Several(list(items_of(value, lanes)), list, lanes)
    if type(value) is Lookup and type(values := frozen(value.values, lanes)) is list:
        return dict(zip(value.keys, values, strict=True))
    if type(value) is Several and not value.ragged and not any(isinstance(item, Varying) for item in value.items):
        return getattr(value.kind, "_make", value.kind)(value.items)
    return value

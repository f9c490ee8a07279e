"""Split lanes by what a value is in each, and make one value from the values of several lanes."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from sim.arrays import Array, Bools

from .lanes import Lanes, Layout, filled
from .values import (
    ABSENT,
    Choice,
    Numbers,
    Rows,
    Several,
    Varying,
    bounds,
    dtype_for,
    entries,
    identity,
    is_mixed,
    number_kind,
)

Branch = tuple[Lanes, Any]
_FEW_OPTIONS = 8
_FEW_LANES = 16
_SHORT = 256


def cases(value: Any, lanes: Lanes) -> Iterator[Branch]:
    """Each option that a choice has in these lanes, with the lanes that have it. One may be a fixed choice."""
    if type(value) is not Choice:
        yield lanes, value
        return
    codes, left = value.codes.at(lanes.layout), lanes.count
    few = len(value.options) <= _FEW_OPTIONS
    for code in range(len(value.options)) if few else np.bincount(lanes.only(codes)).nonzero()[0].tolist():
        if part := lanes.where(codes == code):
            option = value.options[code]
            yield from cases(option, part) if is_mixed(option) else [(part, option)]
            if not (left := left - part.count):
                return


def by_case(value: Any, lanes: Lanes, work: Callable[[Any, Lanes], Any]) -> Any:
    """Work something out for each option of a choice, in its own lanes."""
    return merged(lanes, [(part, work(option, part)) for part, option in cases(value, lanes)])


def merged(lanes: Lanes, branches: Sequence[Branch]) -> Any:
    """One value for `lanes`, from the values in some parts of them."""
    first = branches[0][1]
    for _, value in branches:
        if value is not first:
            break
    else:
        return first
    kinds = {number_kind(value) for _, value in branches}
    if len(kinds) == 1 and (kind := kinds.pop()):
        return _numbers(lanes.layout, kind, branches)

    by_sort: dict[Any, list[Branch]] = {}
    for part, value in branches:
        for branch in cases(value, part) if is_mixed(value) else [(part, value)]:
            by_sort.setdefault(_sort(branch[1]), []).append(branch)
    options = tuple([_merged_alike(lanes, sort, alike) for sort, alike in by_sort.items()])
    if len(options) == 1:
        return options[0]
    codes = [(part, code) for code, alike in enumerate(by_sort.values()) for part, _ in alike]
    return Choice(options, _numbers(lanes.layout, int, codes), fixed=False)


def overlaid(old: Any, home: Lanes, new: Any, lanes: Lanes) -> Any:
    """`old` with `new` in its place in some of its lanes."""
    if lanes.count == home.count:
        return new
    part = home.joined([lanes])
    assert part.mask is not None
    rest = home.where(~part.mask)
    assert rest
    return merged(home, [(rest, old), (lanes, new)])


def _sort(value: Any) -> Any:
    """Values of one sort can share arrays. Anything else stays an option by itself."""
    if kind := number_kind(value):
        return kind
    if type(value) is Rows:
        return value.table
    if type(value) is Several and value.kind is not list and not value.ragged:
        return value.kind, len(value.items)
    if isinstance(value, tuple) and len(value) <= _FEW_OPTIONS:
        return type(value), len(value)
    stands_alone = value is ABSENT or (isinstance(value, Varying) and type(value) is not Choice)
    return id(value) if stands_alone else object


def _merged_alike(lanes: Lanes, sort: Any, branches: Sequence[Branch]) -> Any:
    first = branches[0][1]
    if all(value is first for _, value in branches):
        return first
    if sort is object:
        return _objects(lanes, branches)
    if isinstance(sort, type):
        return _numbers(lanes.layout, sort, branches)
    if type(first) is Rows:
        return Rows(first.table, _numbers(lanes.layout, int, [(part, value.rows) for part, value in branches], np.intp))
    kind, length = sort
    rows = [(part, value.items if type(value) is Several else value) for part, value in branches]
    return Several([merged(lanes, [(part, items[at]) for part, items in rows]) for at in range(length)], kind, lanes)


def _objects(lanes: Lanes, branches: Sequence[Branch]) -> Any:
    places: dict[Any, int] = {}
    options: list[Any] = []
    codes: list[Branch] = []
    for part, value in branches:
        own = []
        for option in value.options if type(value) is Choice else [value]:
            own.append(places.setdefault(identity(option), len(options)))
            if own[-1] == len(options):
                options.append(option)
        if type(value) is not Choice:
            codes.append((part, own[0]))
        elif own == list(range(len(own))):
            codes.append((part, value.codes))
        else:
            recoded = np.take(own, value.codes.at(part.layout))
            codes.append((part, Numbers(recoded, part.layout, int, min(own), max(own))))
    code = _numbers(lanes.layout, int, codes)
    if type(code) is not Numbers:
        return options[code]
    return Choice(lanes.batch.kept.setdefault(tuple(places), tuple(options)), code)


def _numbers(layout: Layout, kind: type, branches: Sequence[Branch], dtype: Any = None) -> Any:
    low, high = 0, 1
    if kind is not float:
        low, high = bounds(branches[0][1])
        for _, value in branches[1:]:
            least, most = bounds(value)
            low, high = least if least < low else low, most if most > high else high
        if low == high and dtype is None:
            return kind(low)
    dtype = dtype or dtype_for(kind, low, high)

    # A value that has entries for the whole layout can be blended in. The others are scattered.
    whole, scattered = None, []
    for part, value in branches:
        is_wide = type(value) is not Numbers or value.layout is layout or layout.is_in(value.layout)
        if is_wide and whole is None:
            whole = np.asarray(entries(value, layout), dtype)
        elif is_wide and part.within is layout and (part.live is not None or part.count * _FEW_LANES > layout.size):
            assert part.mask is not None and whole is not None
            whole = blend(part.mask, np.asarray(entries(value, layout), dtype), whole)
        else:
            scattered.append((part, value))
    if whole is None or not whole.ndim:
        whole = filled(layout.size, low if whole is None else whole, dtype)
    elif scattered:
        whole = whole.copy()
    for part, value in scattered:
        whole[part.places_in(layout)] = part.only(value.at(part.layout)) if type(value) is Numbers else value
    return Numbers(whole, layout, kind, low, high)


def blend(mask: Bools, new: Array, old: Array) -> Array:
    """`np.where`, which is twenty times slower on a mask that has no pattern."""
    if len(mask) < _SHORT:
        return np.where(mask, new, old)
    if old.dtype.kind == "f":
        return blend(mask, new.view(np.int64), old.view(np.int64)).view(float)
    if old.dtype.kind == "b":
        return blend(mask, new.view(np.int8), old.view(np.int8)).view(bool)
    return old ^ ((old ^ new) * mask.view(np.int8))

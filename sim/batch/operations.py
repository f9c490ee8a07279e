"""Truth, operators, attributes and subscripts, for any value."""

import operator
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from types import FunctionType, MethodDescriptorType
from typing import Any

import numpy as np

from .arithmetic import Operator, calculate
from .lanes import GiveUp, Lanes
from .memo import Menu
from .merging import by_case, cases, merged, overlaid
from .records import Field, Record, Table, current, items_of, read, records_at, write
from .singly import frozen
from .source import is_ours
from .values import (
    ABSENT,
    Bound,
    Choice,
    FieldList,
    Lookup,
    Numbers,
    Range,
    Rows,
    Several,
    Stream,
    Super,
    Varying,
    bounds,
    entries,
    is_mixed,
    number_kind,
    sequence,
)

_MISSING = object()
PLAIN = frozenset({bool, int, float, str, tuple, type(None)})


def truth(value: Any, lanes: Lanes) -> Any:
    """A bool, or `Numbers` of them."""
    if type(value) is Numbers:
        return value if value.kind is bool else calculate(operator.ne, value, 0, lanes)
    if not isinstance(value, Varying):
        return bool(value)
    if is_mixed(value):
        return by_case(value, lanes, truth)
    if type(value) is Several:
        return truth(length(value, lanes), lanes)
    if type(value) is Rows and not hasattr(value.table.kind, "__len__") and not hasattr(value.table.kind, "__bool__"):
        return True
    return lanes.batch.applied(bool, [value], lanes)


def negated(test: Any, lanes: Lanes) -> Any:
    return Numbers(~test.at(lanes.layout), lanes.layout, bool) if type(test) is Numbers else not test


def binary(apply: Operator, a: Any, b: Any, lanes: Lanes) -> Any:
    """An arithmetic operator or a comparison."""
    if (type(a) is Numbers or type(b) is Numbers) and (result := calculate(apply, a, b, lanes)) is not None:
        return result
    if not isinstance(a, Varying) and not isinstance(b, Varying):
        result = apply(a, b)
        return result if type(result) in PLAIN else lanes.batch.adopted(result, lanes, is_new=True)
    if is_mixed(a):
        return by_case(a, lanes, lambda a, part: binary(apply, a, b, part))
    if is_mixed(b):
        return by_case(b, lanes, lambda b, part: binary(apply, a, b, part))
    if apply is operator.eq or apply is operator.ne:
        owners = [each.table.kind for each in (a, b) if type(each) is Rows]
        if owners and all(each.__eq__ is object.__eq__ for each in owners):
            return same(a, b, lanes) if apply is operator.eq else negated(same(a, b, lanes), lanes)
    if apply is operator.add and (kind := type_of(a)) in (tuple, list) and kind is type_of(b):
        parts = [several(each, lanes) for each in (a, b) if type(each) is not Choice]
        if len(parts) == 2:
            return Several(parts[0].items + parts[1].items, kind, lanes, parts[0].ragged or parts[1].ragged)
    return lanes.batch.applied(apply, [a, b], lanes, is_new=True)


def same(a: Any, b: Any, lanes: Lanes) -> Any:
    """Python's `is`."""
    if is_mixed(a):
        if (b is None or b is ABSENT) and Choice not in map(type, a.options):
            matches = (binary(operator.eq, a.codes, code, lanes) for code, each in enumerate(a.options) if each is b)
            return reduce(lambda one, other: binary(operator.or_, one, other, lanes), matches, next(matches, False))
        return by_case(a, lanes, lambda a, part: same(a, b, part))
    if is_mixed(b):
        return same(b, a, lanes)
    if type(a) is Rows and type(b) is Rows:
        return a.table is b.table and calculate(operator.eq, a.rows, b.rows, lanes)
    if not isinstance(a, Varying) and not isinstance(b, Varying):
        return a is b
    types = type_of(a), type_of(b)
    if None not in types and types[0] is not types[1]:
        return False
    if any(isinstance(each, Varying) and type(each) not in (Numbers, Choice) for each in (a, b)):
        if type(a) is Rows or type(b) is Rows or type(None) in types or object in types:
            return False
        raise GiveUp("it asks whether two sequences are the same object")
    return lanes.batch.applied(operator.is_, [a, b], lanes)


def type_of(value: Any) -> Any:
    """Its type, if that is the same in every lane."""
    if not isinstance(value, Varying):
        return type(value)
    if type(value) is Numbers or type(value) is Several or type(value) is Choice:
        return value.kind
    if type(value) is Rows:
        return value.table.kind
    return {FieldList: list, Lookup: dict, Range: range}.get(type(value))


def member(owner: type, name: str, after: type | None = None) -> Any:
    """What a class has under a name, with no descriptor applied."""
    classes = owner.__mro__
    for each in classes if after is None else classes[classes.index(after) + 1 :]:
        if name in each.__dict__:
            return each.__dict__[name]
    return _MISSING


def attribute(owner: Any, name: str, lanes: Lanes) -> Any:
    """The commonest come first: a field, a method, a key of a table that varies, and a key of one that does not."""
    if type(owner) is Rows:
        if (column := owner.table.columns.get(name)) is not None:
            if column.field.length is None:
                return read(owner, column, 0, lanes)
            return FieldList(owner, column, column.generation)
        if type(found := lanes.batch.member(owner.table.kind, name, None)) is FunctionType:
            return Bound(found, owner)
    elif type(owner) is Choice:
        if menu := lanes.batch.kept.get((id(owner.options), name)):
            return menu[0].pick(owner.codes, lanes)
    elif not isinstance(owner, Varying):
        found = lanes.batch.member(type(owner), name, None)
        if found is _MISSING:
            found = getattr(owner, name)
            return found if type(found) in PLAIN else lanes.batch.adopted(found, lanes)
        if type(found) is FunctionType and name not in getattr(owner, "__dict__", ()):
            return Bound(found, owner)
    return _any_attribute(owner, name, lanes)


def _any_attribute(owner: Any, name: str, lanes: Lanes) -> Any:
    after = None
    if type(owner) is Super:
        owner, after = owner.owner, owner.after
    kind = type_of(owner)
    if kind is None:
        if type(owner) is not Choice:
            raise GiveUp(f"it reads .{name} of a function or a generator")
        if not owner.fixed or after or callable(getattr(owner.options[0], name, None)):
            return by_case(
                owner, lanes, lambda each, part: attribute(Super(after, each) if after else each, name, part)
            )
        return lanes.batch.applied(getattr, [owner, name], lanes)

    found = lanes.batch.member(kind, name, after)
    sort = type(found)
    if sort is property and (type(owner) is Rows or after or not is_ours(found.fget)):
        return lanes.batch.call(found.fget, [owner], {}, lanes)
    if type(owner) is Rows:
        if sort is FunctionType:
            return Bound(found, owner)
        if isinstance(found, Field):
            return attribute(owner, name, lanes)
        if name == "_table" or name == "_row":
            return owner.table if name == "_table" else owner.rows
    if (sort is FunctionType or sort is MethodDescriptorType) and (after or not _has_own(owner, name)):
        return Bound(found, owner)
    if not isinstance(owner, Varying):
        return lanes.batch.adopted(getattr(super(after, owner) if after else owner, name), lanes)
    if sort is staticmethod or sort is classmethod:
        return found.__get__(None, kind)
    if type(owner) is Several and name in getattr(kind, "_fields", ()):
        return owner.items[kind._fields.index(name)]
    if found is not _MISSING and not hasattr(found, "__get__") and (after or type(owner) is Rows):
        return found
    if type(owner) is Rows or after:
        raise GiveUp(f"it reads .{name}, which is no field, property or method")
    if type(owner) is Choice:
        with suppress(Exception):  # an option that no lane has may lack it
            menu = Menu([getattr(option, name) for option in owner.options])
            lanes.batch.kept[id(owner.options), name] = menu, owner.options
    return lanes.batch.applied(getattr, [owner, name], lanes)


def _has_own(owner: Any, name: str) -> bool:
    return name in getattr(owner.options[0] if type(owner) is Choice else owner, "__dict__", ())


def set_attribute(owner: Any, name: str, value: Any, lanes: Lanes) -> None:
    if type(owner) is Choice and not owner.fixed:
        for part, each in cases(owner, lanes):
            set_attribute(each, name, value, part)
        return
    if type(owner) is not Rows:
        raise GiveUp(f"it sets .{name} of something that is no figure", shared=True)
    found = lanes.batch.member(owner.table.kind, name, None)
    if owner.table.kind.__setattr__ is not Record.__setattr__ or not isinstance(found, Field | property):
        raise GiveUp(f"it sets .{name}, which is no field")
    if isinstance(found, property):
        lanes.batch.call(found.fset, [owner, value], {}, lanes)
    elif found.length is None:
        write(owner, owner.table.writable(name), 0, value, lanes)
    else:
        column = owner.table.writable(name)
        if type_of(value) not in (list, tuple):
            raise TypeError(name)
        for at, item in enumerate(unpacked(value, found.length, lanes)):
            write(owner, column, at, item, lanes)
        column.generation += 1


def several(value: Any, lanes: Lanes) -> Several:
    """The items of something that is not a choice."""
    if type(value) is Several:
        return value
    if type(value) is FieldList:
        return Several(list(items_of(value, lanes)), list, lanes)
    if type(value) is Stream or type(value) is Range:
        return several(lanes.batch.call(list, [value], {}, lanes), lanes)
    return Several(list(value.keys if type(value) is Lookup else lanes.batch.adopted(value, lanes)), tuple, lanes)


def unpacked(value: Any, count: int | None, lanes: Lanes) -> Sequence[Any]:
    """Its items, which must be as many in every lane."""
    if type(value) is Choice:
        value = by_case(value, lanes, lambda each, part: Several(list(unpacked(each, count, part)), tuple, part))
    if type(value) is Choice or (items := several(value, lanes)).ragged:
        if count is None or lanes.batch.applied(len, [value], lanes) != count:
            raise GiveUp("it unpacks a sequence whose length varies")
        return [subscript(value, at, lanes) for at in range(count)]
    if count is not None and len(items.items) != count:
        raise ValueError(count)
    return list(items.items)


def length(items: Several, lanes: Lanes) -> Any:
    count = len(items.items)
    if items.ragged:
        for item in items.items:
            count = binary(operator.sub, count, same(item, ABSENT, lanes), lanes)
    return count


def append(items: Several, item: Any, lanes: Lanes) -> None:
    home = items.home
    if lanes.count < home.count:
        items.ragged = True
        if isinstance(item, Varying) and not (type(item) is Rows and home.layout.is_in(item.rows.layout)):
            item = overlaid(ABSENT, home, item, lanes)
        else:
            has_it = home.joined([lanes]).mask
            assert has_it is not None
            item = Choice((ABSENT, item), Numbers(has_it.view(np.int8), home.layout, int), fixed=False)
    items.items.append(item)


def subscript(owner: Any, key: Any, lanes: Lanes) -> Any:
    if type(owner) is FieldList and number_kind(key) is int:
        return read(owner.owner, current(owner), _place(key, owner.column.field.length or 0, lanes), lanes)
    if is_mixed(key):
        return by_case(key, lanes, lambda key, part: subscript(owner, key, part))
    if is_mixed(owner):
        return by_case(owner, lanes, lambda owner, part: subscript(owner, key, part))
    if isinstance(owner, Table):
        return records_at(owner, key, lanes)
    if type(owner) is Lookup:
        owner, key = owner.values, lanes.batch.applied(tuple.index, [owner.keys, key], lanes)
    if type(owner) is FieldList and type(key) is not slice:
        return read(owner.owner, current(owner), _place(key, owner.column.field.length or 0, lanes), lanes)
    if type(owner) is FieldList:
        owner = several(owner, lanes)
    if type(owner) is Several and type(key) is not slice:
        key = _index(key, lanes)
        if owner.ragged:
            holders = _holders(owner, key, lanes)
            return merged(lanes, [branch for part, at in holders for branch in cases(owner.items[at], part)])
        if type(key) is not Numbers:
            return owner.items[key]
        if frozen(owner, lanes) is owner:
            place = _place(key, len(owner.items), lanes)
            return merged(lanes, list(cases(Choice(tuple(owner.items), place, fixed=False), lanes)))
    if type(owner) is Several and type(key) is slice and not owner.ragged:
        return sequence(owner.items[key], list if owner.kind is list else tuple, lanes)
    if hasattr(type_of(owner), "__missing__"):
        raise GiveUp("it looks something up in a dict that may grow", shared=True)
    if isinstance(getter := getattr(type_of(owner), "__getitem__", None), FunctionType):
        return lanes.batch.call(getter, [owner, key], {}, lanes)
    if type(key) is Several and key.kind is tuple and not key.ragged:
        return lanes.batch.applied(under_all, [owner, *key.items], lanes)
    return lanes.batch.applied(operator.getitem, [owner, key], lanes, is_new=type(key) is slice)


def under_all(table: Any, *keys: Any) -> Any:
    """With the keys apart, the look-up can be tabulated."""
    return table[keys]


def _index(key: Any, lanes: Lanes) -> Any:
    """As an int, from a bool, a member of an `IntEnum` or a choice."""
    if is_mixed(key):
        return by_case(key, lanes, _index)
    return key if number_kind(key) is int else lanes.batch.applied(operator.index, [key], lanes)


def _holders(items: Several, place: Any, lanes: Lanes) -> list[tuple[Lanes, int]]:
    """Which of the items is at this place, and in which lanes. Each lane counts only the items that it has."""
    size = lanes.layout.size
    to_go = np.broadcast_to(entries(place, lanes.layout), size).astype(np.int64)
    if bounds(place)[0] < 0:
        to_go += (to_go < 0) * entries(length(items, lanes), lanes.layout)
    branches = []
    for at, item in enumerate(items.items):
        has_it = np.logical_not(entries(same(item, ABSENT, lanes), lanes.layout))
        if part := lanes.where(has_it & (to_go == 0)):
            branches.append((part, at))
        to_go -= has_it
    if sum(part.count for part, _ in branches) < lanes.count:
        raise IndexError(place)
    return branches


def _place(key: Any, count: int, lanes: Lanes) -> Any:
    """An index from 0, within bounds even in the lanes that are out of play."""
    if type(key := _index(key, lanes)) is not Numbers:
        return range(count)[key]
    if key.low < 0 or key.high >= count:
        key.low, key.high = int(key.array.min()), int(key.array.max())
    if key.low >= 0 and key.high < count:
        return key
    return lanes.batch.applied(operator.getitem, [tuple(range(count)), key], lanes)


def set_item(owner: Any, key: Any, value: Any, lanes: Lanes) -> None:
    if type(owner) is FieldList and type(key) is not slice:
        column = owner.owner.table.writable(current(owner).field.name)
        write(owner.owner, column, _place(key, column.field.length or 0, lanes), value, lanes)
    elif is_mixed(owner):
        for part, each in cases(owner, lanes):
            set_item(each, key, value, part)
    elif type(owner) is Lookup:
        set_item(owner.values, lanes.batch.applied(tuple.index, [owner.keys, key], lanes), value, lanes)
    elif type(owner) is Several and owner.kind is list and type(key) is not slice:
        for part, at in _holders(owner, _index(key, lanes), lanes):
            owner.items[at] = overlaid(owner.items[at], owner.home, value, part)
    else:
        raise GiveUp("it changes a list or a dict in a way that does not batch", shared=not is_own(owner))


def is_own(container: Any) -> bool:
    """Whether it belongs to this call or to a record, and not to a module or the like."""
    return type(container) in (Several, Lookup, FieldList)

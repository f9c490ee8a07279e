"""Objects whose fields are stored in columns, so that Python and a batch read and write the same ones."""

import sys
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from numbers import Real
from types import CodeType, FrameType
from typing import Any, Self

import numpy as np

from sim.arrays import LARGEST, Array, Bools, Ints
from sim.errors import nearest, quoted

from .arithmetic import rounded
from .lanes import GiveUp, Lanes, Layout, RuleFailed, filled
from .merging import blend, cases
from .values import Choice, FieldList, Numbers, Rows, Varying, bounds, dtype_for, entries, identity


class Field:
    """A field of a record: a bool, an int, a float or any `object`, or a list of `length` such."""

    def __init__(self, name: str, kind: type, length: int | None = None) -> None:
        self.name, self.kind, self.length = name, kind, length

    def accept(self, value: Any) -> Any:
        """The value as this field holds it. A subclass may be stricter about objects, but not about numbers."""
        kind: Any = self.kind
        if kind is object or (type(value) is kind and (kind is not int or -LARGEST <= value <= LARGEST)):
            return value
        is_a_number: bool = issubclass(type(value), Real | np.bool_)
        if not is_a_number or (kind is bool and value not in (0, 1)):
            raise TypeError(f"{self.name} is declared {kind.__name__}, so it cannot hold {quoted(value)}")
        if kind is int and not abs(value) <= LARGEST:
            raise OverflowError(f"{self.name} would pass 2^53, the most that an int field holds")
        if kind is int and value % 1:
            raise TypeError(f"{self.name} is declared int, so it cannot hold {value}; round it, or divide with //")
        return kind(value)

    def __get__(self, record: "Record | None", owner: type | None = None) -> Any:
        if record is None:
            return self
        column = record._table.columns[self.name]
        if self.length is None:
            stored = column.only if column.array is None else column.array.item(record._row)
            return column.options[stored] if self.kind is object else stored
        if self.name not in record._lists:
            record._lists[self.name] = _FieldItems(record, column)
        return record._lists[self.name]

    def __set__(self, record: "Record", value: Any) -> None:
        column = record._table.writable(self.name)
        if self.length is None:
            column.set(record._row, self.accept(value))
        elif value is not record._lists.get(self.name):
            column.set_list(record._row, value)
            column.generation += 1
            record._lists.pop(self.name, None)
            record._table.resized.pop((record._row, self.name), None)


class _Codes:
    """The objects that a column has held. Its copies share them, so that a code means the same in each."""

    def __init__(self) -> None:
        self.options: tuple[Any, ...] = ()
        self.places: dict[Any, int] = {}


class Column:
    """One field of every record of a table. Objects are stored as codes. Until they differ, it needs no array."""

    def __init__(self, field: Field, size: int, first: Any) -> None:
        self.field, self.size = field, size
        self.kind = int if field.kind is object else field.kind
        self._codes = _Codes()
        self.array: Array | None = None
        """Item i of a list in row r is at `i * size + r`."""
        self.only = self.encoded(first)
        self.low: int
        self.high: int
        self.low, self.high = (self.only, self.only) if self.kind is int else (0, 1)
        self.version = self.generation = 0
        """How often it has been written, and how often a whole list has been replaced."""
        self.written: list[Ints] | None = None
        """Set this to a list, and it collects the rows that are written."""

    def encoded(self, value: Any) -> Any:
        if self.field.kind is not object:
            return value
        code = self._codes.places.setdefault(identity(value), len(self.options))
        if code == len(self.options):
            self._codes.options += (value,)
        return code

    @property
    def options(self) -> tuple[Any, ...]:
        return self._codes.options

    def decoded(self, stored: Any) -> Any:
        return self.options[stored] if self.field.kind is object else stored

    def get_list(self, row: int) -> list[Any]:
        stored = [self.only] * (self.field.length or 0) if self.array is None else self.array[row :: self.size].tolist()
        return [self.options[code] for code in stored] if self.field.kind is object else stored

    def set(self, place: int, value: Any) -> None:
        stored = self.encoded(value)
        if (
            self.array is not None
            and self.written is None
            and (self.kind is not int or self.low <= stored <= self.high)
        ):
            self.array[place] = stored
            self.version += 1
        else:
            self.put(place, stored)

    def set_list(self, row: int, items: Any) -> None:
        if not isinstance(items, list | tuple) or len(items) != self.field.length:
            raise self.wrong_length()
        for at, item in enumerate(items):
            self.set(at * self.size + row, self.field.accept(item))

    def reset(self, stored: Any) -> None:
        """Give every row the same value again."""
        self.array, self.only = None, stored
        self.low, self.high = (stored, stored) if self.kind is int else (0, 1)
        self.version += 1

    def wrong_length(self) -> ValueError:
        return ValueError(f"{self.field.name} is a list of {self.field.length}, and its length cannot change")

    def dense(self) -> Array:
        """The array, made if need be. Write through `put`, which may replace it with a wider one."""
        if self.array is None:
            length = self.size * (self.field.length or 1)
            self.array = np.full(length, self.only, dtype_for(self.kind, self.low, self.high))
        return self.array

    def put(self, places: Any, stored: Any, known: tuple[int, int] | None = None) -> None:
        """Write numbers or codes. Bounds that are `known` save measuring them."""
        is_array = isinstance(stored, np.ndarray)
        if self.array is None and not is_array and identity(stored) == identity(self.only):
            return
        array = self.dense()
        if is_array and not stored.size:
            return
        if self.kind is int and not (known and self.low <= known[0] and known[1] <= self.high):
            low, high = (int(stored.min()), int(stored.max())) if is_array else (stored, stored)
            self.low, self.high = min(self.low, low), max(self.high, high)
            array = self.array = array.astype(dtype_for(int, self.low, self.high), copy=False)
        array[places] = stored
        self.version += 1
        if self.written is not None:
            self.written.append(np.atleast_1d(places))

    def at(self, rows: Ints) -> Array:
        """What is stored in some rows: a row of entries for each item of a list."""
        if self.array is None:
            return np.full((self.field.length or 1, len(rows)), self.only)
        return self.array.reshape(-1, self.size).take(rows, axis=1)

    def fill(self, rows: Ints, stored: Array) -> None:
        """The other way round from `at`."""
        for item, own in enumerate(stored):
            self.put(rows + item * self.size, own)

    def load(self, stored: Array, repeats: Ints) -> None:
        """Fill a new column with runs of like entries: along its last axis, `stored` has one for each run."""
        if (stored != self.only).any():
            if self.kind is int:
                self.low, self.high = int(stored.min()), int(stored.max())
            self.array = stored.astype(dtype_for(self.kind, self.low, self.high)).repeat(repeats, axis=-1).ravel()

    def match(self, other: Self, among: Bools) -> None:
        """Make the rows that are flagged as they are in a copy."""
        if self.version or other.version:
            dtype = np.promote_types(self.dense().dtype, other.dense().dtype)
            new, old = (each.dense().astype(dtype, copy=False) for each in (other, self))
            self.put(slice(None), blend(np.tile(among, self.field.length or 1), new, old), (other.low, other.high))

    def copy(self) -> Self:
        twin = copy(self)
        twin.array, twin.written = copy(self.array), None
        return twin


class Table:
    """Many records of one class."""

    def __init__(self, kind: type["Record"], columns: Mapping[str, Column]) -> None:
        self.kind, self.columns = kind, columns
        self._read_only = ""
        """What to say to a rule that writes, if it may not."""
        self.in_hand: dict[int, Record] = {}
        """The records that one lane's call has met, so that each row is one object."""
        self.resized: dict[tuple[int, str], tuple[CodeType, int]] = {}
        """The lists that have the wrong length just now, by row and field, each with the line that made it so."""

    def __getitem__(self, row: int) -> Any:
        if (record := self.in_hand.get(row)) is None:
            record = self.in_hand[row] = object.__new__(self.kind)
            own = record.__dict__
            own["_table"], own["_row"], own["_lists"] = self, row, {}
        return record

    def copy(self, read_only: str = "") -> Self:
        twin = copy(self)
        twin.columns = {name: column.copy() for name, column in self.columns.items()}
        twin.in_hand, twin._read_only = {}, read_only
        return twin

    def match(self, other: Self, rows: Ints) -> None:
        among = np.zeros(next(iter(self.columns.values())).size, bool)
        among[rows] = True
        for name, column in self.columns.items():
            column.match(other.columns[name], among)

    def check_lengths(self) -> None:
        """After a call. Within one, a list may lose an item and then gain another."""
        for (_, name), place in self.resized.items():
            failed = RuleFailed(is_from_python=False)
            failed.places.append(place)
            raise failed from self.columns[name].wrong_length()

    def writable(self, name: str) -> Column:
        if self._read_only:
            raise AttributeError(self._read_only)
        return self.columns[name]


class Record:
    """One row of a table, as Python sees it."""

    _table: Table
    _row: int
    _lists: dict[str, "_FieldItems"]

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._table.columns and not isinstance(member := getattr(type(self), name, None), property):
            known = [each for each in dir(type(self)) if isinstance(getattr(type(self), each), Field | property)]
            meant = nearest(name, [each for each in known if not each.startswith("_")], cutoff=0.75)
            hint = f"did you mean {meant!r}?" if meant else f"declare it in the class, like {name}: int = 0"
            if type(member) in (bool, int, float, str):
                hint = f"give it a type where it is declared, like {name}: {type(member).__name__} = {member!r}"
            raise AttributeError(f"{type(self).__name__} has no field {name!r}; {hint}")
        object.__setattr__(self, name, value)


class _FieldItems(list[Any]):
    """The list in a field. Changes to it go to the column, until the field is given another list."""

    def __init__(self, record: Record, column: Column) -> None:
        super().__init__(column.get_list(record._row))
        self._record, self._name = record, column.field.name

    def _changed(self, rule: FrameType) -> None:
        if self._record._lists.get(self._name) is not self:
            return
        table, row = self._record._table, self._record._row
        column = table.writable(self._name)
        if len(self) == column.field.length:
            table.resized.pop((row, self._name), None)
            column.set_list(row, self)
        else:
            table.resized.setdefault((row, self._name), (rule.f_code, rule.f_lineno))

    def __setitem__(self, place: Any, value: Any) -> None:
        if type(place) is not int or self._record._lists.get(self._name) is not self or self._record._table.resized:
            super().__setitem__(place, value)
            self._changed(sys._getframe(1))
            return
        column = self._record._table.writable(self._name)
        super().__setitem__(place, value := column.field.accept(value))
        column.set(place % len(self) * column.size + self._record._row, value)

    def __reduce__(self) -> Any:
        return list, (list(self),)


def _written_through(name: str) -> Callable[..., Any]:
    def change(self: _FieldItems, *arguments: Any, **named: Any) -> Any:
        result = getattr(list, name)(self, *arguments, **named)
        self._changed(sys._getframe(1))
        return result

    return change


for _name in set(dir(list)) - set(dir(tuple)) - {"copy", "__reversed__", "__setitem__"}:
    setattr(_FieldItems, _name, _written_through(_name))


def records_at(table: Table, rows: Any, lanes: Lanes, run: slice | None = None) -> Rows:
    """`table[rows]`. Rows are kept as wide as numpy's indexes, which it would otherwise convert at each use."""
    layout = lanes.layout
    array = rows.at(layout).astype(np.intp, copy=False) if type(rows) is Numbers else filled(layout.size, rows, np.intp)
    return Rows(table, Numbers(array, layout, int, *bounds(rows)), run)


def read(owner: Rows, column: Column, item: Any, lanes: Lanes) -> Any:
    """A field in each lane, or an item of it. `item` is within bounds in every lane of the layout."""
    array, layout = column.array, lanes.layout
    if array is None:
        return column.decoded(column.only)
    if type(item) is Numbers:
        return _value(column, array.take(_places(owner, column, item, layout)), layout)
    known = owner.read.get((column, item))
    if known and known[0] == column.version and (known[1] is layout or layout.is_in(known[1])):
        return known[2]
    array = array[item * column.size :] if item else array
    is_a_run = owner.run and layout is owner.rows.layout
    value = _value(column, array[owner.run].copy() if is_a_run else array.take(owner.rows.at(layout)), layout)
    owner.read[column, item] = column.version, layout, value
    return value


def _value(column: Column, stored: Array, layout: Layout) -> Any:
    found = Numbers(stored, layout, column.kind, column.low, column.high)
    return Choice(column.options, found) if column.field.kind is object else found


def _places(owner: Rows, column: Column, item: Any, layout: Layout) -> Ints:
    """Where an item is stored. Those of an item that varies are kept, since it is often read and then written."""
    rows = owner.rows.at(layout)
    if type(item) is not Numbers:
        return rows + item * column.size if item else rows
    known = owner.read.get(item)
    if not known or known[0] != column.size or known[1] is not layout:
        places = np.multiply(item.at(layout), column.size, dtype=np.intp)
        places += rows
        known = owner.read[item] = column.size, layout, places
    return known[2]


def write(owner: Rows, column: Column, item: Any, value: Any, lanes: Lanes) -> None:
    stored = value if type(value) is Numbers and value.kind is column.field.kind else _stored(column, value, lanes)
    if stored is None:
        for part, option in cases(value, lanes):
            write(owner, column, item, option, part)
        return
    if type(stored) is not Numbers and column.array is None and identity(stored) == identity(column.only):
        return
    if owner.run and lanes.layout is owner.rows.layout and type(item) is not Numbers and column.written is None:
        _write_run(owner.run, column, item, stored, lanes)
        return
    places = lanes.only(_places(owner, column, item, lanes.layout))
    if type(stored) is Numbers:
        column.put(places, lanes.only(stored.at(lanes.layout)), (stored.low, stored.high))
    else:
        column.put(places, stored)


def _write_run(run: slice, column: Column, item: int, stored: Any, lanes: Lanes) -> None:
    """Lanes that are out of play write back what was there."""
    if type(stored) is not Numbers and lanes.count == column.size and not column.field.length:
        column.reset(stored)
        return
    places = slice(run.start + item * column.size, run.stop + item * column.size)
    new, known = entries(stored, lanes.layout), None if column.kind is float else bounds(stored)
    if lanes.live is not None:
        old = column.dense()[places]
        dtype = np.promote_types(old.dtype, dtype_for(column.kind, *known or (0, 1)))
        new = blend(lanes.live, np.asarray(new, dtype), old.astype(dtype, copy=False))
    column.put(places, new, known)


def _stored(column: Column, value: Any, lanes: Lanes) -> Any:
    """A value as the column holds it; None if that differs by case."""
    field = column.field
    if not isinstance(value, Varying):
        return column.encoded(field.accept(value))
    if type(value) is Choice:
        if not value.fixed:
            return None
        return lanes.batch.applied(_encoded, [column, value], lanes)
    if type(value) is not Numbers:
        raise GiveUp(f"it stores in {field.name} a sequence that varies")
    if (kind := value.kind) is field.kind:
        return value
    if field.kind is float:
        return Numbers(value.at(lanes.layout).astype(float), lanes.layout, float)
    if field.kind is int:
        whole = rounded(np.trunc, value, lanes)
        if kind is bool or not lanes.any(value.at(lanes.layout) % 1 != 0):
            return whole
    elif kind is int:
        return lanes.batch.applied(_encoded, [column, value], lanes)
    raise GiveUp(f"it stores in {field.name} what it cannot hold")


def _encoded(column: Column, value: Any) -> Any:
    return column.encoded(column.field.accept(value))


def items_of(items: FieldList, lanes: Lanes) -> Sequence[Any]:
    return [read(items.owner, current(items), at, lanes) for at in range(items.column.field.length or 0)]


def current(items: FieldList) -> Column:
    """Its column, if the field still has that very list."""
    if items.generation != items.column.generation:
        raise GiveUp("it uses a list that a field no longer has")
    return items.column

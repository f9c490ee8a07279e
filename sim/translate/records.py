"""The objects that hold a trial's state. Python plays on them as they are, and the steps on columns made from them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from numbers import Real
from opcode import opmap
from types import FunctionType
from typing import Any, ClassVar, NamedTuple

import numpy as np

from sim.arrays import LARGEST
from sim.errors import quoted

from .source import codes_inside

_STORE_ATTR = opmap["STORE_ATTR"]


class Record:
    """An object whose attributes may change in a trial. Each keeps the type that it began with, and a list its length.

    Everything else that a trial can reach is taken to stay as it is.
    """

    _lists: ClassVar[tuple[str, ...]] = ()
    """For a record that has twins, the names of its lists."""

    def take_fields(self, twin: Any) -> None:
        """Become as a twin is. Twins are records that began the trial alike."""
        own, lists = vars(self), [getattr(self, name) for name in self._lists]
        own.update(vars(twin))
        for name, items in zip(self._lists, lists, strict=True):
            list.__init__(items, own[name])
            own[name] = items

    def has_fields_of(self, twin: Any) -> bool:
        return vars(self) == vars(twin)


class Scratchpad:
    """For what changes too often to be worth a column: the steps keep its attributes as they do local variables.

    A trial has one of each class. An attribute is a number, or a `defaultdict(int)` of counts. A trial must leave each
    as it found it, since the next begins with the same object.
    """


class Case(NamedTuple):
    """How a trial begins. The function is called with the first record of the first table."""

    tables: Mapping[str, Sequence[Record]]
    """Records of one class, by name. A record's place in its table is its slot."""
    twins: Mapping[str, Sequence[Record]]
    """More tables, which change only by `take_fields`, and are not read before that."""
    overrides: Mapping[str, Any] = {}
    """By a field's name, what it begins as in every record that has it. So many cases can share one set of records."""

    def overridden(self, **fields: Any) -> "Case":
        return Case(self.tables, self.twins, {**self.overrides, **fields})


def attributes_set_by(functions: Iterable[FunctionType]) -> set[str]:
    """A guess at which fields change. The translator would find them itself, at the cost of reading the code again."""
    names, outer = set(), [each.__code__ for each in functions if each.__name__ != "__init__"]
    for code in chain(outer, *map(codes_inside, outer)):
        steps = zip(code.co_code[::2], code.co_code[1::2], strict=True)
        names |= {code.co_names[at] for op, at in steps if op == _STORE_ATTR}
    return names


class Field:
    """Declares, in a record's class, that an attribute converts or refuses what it is given.

    It holds a bool, an int, a float or any `object`, or a list of `length` such.
    """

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

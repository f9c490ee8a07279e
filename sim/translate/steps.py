"""The typed steps that a function is translated into. The engines write them out, and need nothing else.

A program is a tree of `Step`, `If` and `Loop` about one trial. There are no jumps, and each `Var` is given its value
once. Whatever outlives a branch or a turn of a loop is named in its `joins` or `carried`, or is kept in a `Column`.

    op                              inputs                  gives
    add sub mul                     two ints or floats
    div mod                         two ints                as Python's // and %
    divide fmod                     two floats              as C has them
    min max, and or xor, shift      two ints                the three in the middle take bools too; shift is >>
    lt le eq ne                     two of one kind         a bool
    not, abs, floor rint sqrt log one                       the last four take a float and give one
    int, float                      one                     the same number as another kind, cut towards 0
    mix                             two Bits                the low 64 bits of their product
    top                             Bits, n                 an int of all but the low n bits
    select                          test, a, b
    case                                                    which case the trial is of; `detail` says how many
    load, store                     slot, item (, value)    of the column in `detail`
    look_up                         index                   the nearest entry of the array in `detail`
    ask                             keys                    an entry of the `LazyTable` in `detail`
    rank                            which, Bits             see `EdgeLists`; `detail` has them, and the result's range
    sort                            length                  fills the last column of `detail` with the order of the rest
    check                           test                    nothing: if it is false, the trial is left to Python
    within                          int, least, most        that int, with a check that it is in the range
    assume                          int, least, most        that int, which the translator knows to be in the range

Every step is harmless whatever its inputs, so a trial that has failed a check may play on, or stop at once.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from sim.arrays import Array

from .primitives import Bits
from .tables import ObjectCodes

MOST_TURNS = 1_000_000
"""A `while` loop that goes round so often is taken to be endless."""
WIDEST = 2**62 - 1
"""No int in a program is further from 0, so that a sum of two cannot overflow."""
DTYPES: dict[type, type] = {bool: np.bool_, int: np.int64, float: np.float64, Bits: np.uint64}
TOO_LARGE = "a number passes 2^53"

_numbers = count()


class Var:
    """A number that differs from trial to trial. `ranges` works out the `low` and `high` of an int or a bool."""

    __slots__ = ("high", "kind", "low", "number")

    def __init__(self, kind: type, low: int = 1, high: int = 0) -> None:
        self.kind, self.number = kind, next(_numbers)
        self.low, self.high = low, high


Atom = Any
"""A `Var`, a plain number, or None where any value will do."""


def kind_of(atom: Atom) -> type:
    """`bool`, `int`, `float` or `Bits`."""
    return atom.kind if type(atom) is Var else type(atom)


def zero(kind: type) -> Atom:
    return Bits(0) if kind is Bits else kind()


class Reason(NamedTuple):
    """Why a trial may be left to Python, and at which line."""

    code: CodeType
    line: int
    words: str
    is_error: bool = False
    """Whether Python is expected to raise an error there."""


class Column:
    """A number for each slot of a table in each trial, or a list of `items` numbers."""

    def __init__(self, kind: type, slots: int, items: int = 1, initial: Array | None = None) -> None:
        self.kind, self.slots, self.items = kind, slots, items
        self.initial = initial
        """By case, item and slot. Without it, the column is an input, or is written before it is read."""
        self.low, self.high = 1, 0

    @property
    def size(self) -> int:
        """The numbers that it holds for one trial."""
        return self.items * self.slots


@dataclass(slots=True, eq=False)
class Step:
    op: str
    result: Var | None
    inputs: tuple[Atom, ...]
    detail: Any = None
    reason: Reason | None = None
    """Set on a step that can fail. Such a step is kept even if nothing reads its result."""


class Join(NamedTuple):
    result: Var
    if_so: Atom
    if_not: Atom


@dataclass(slots=True, eq=False)
class If:
    test: Atom
    then: "Block"
    otherwise: "Block"
    joins: list[Join]
    where: Reason | None = None
    """Its line, with no words yet, for an engine that cannot play it."""


class Carried(NamedTuple):
    """A value that goes from one turn of a loop to the next, and then out of it."""

    inside: Any
    first: Atom
    next: Atom
    after: Any
    """`after` and `inside` are each a `Var`, or None if nothing reads them."""


@dataclass(slots=True, eq=False)
class Loop:
    turn: Var
    """Counts from 0."""
    count: Atom
    """The most turns that it takes. A `while` loop has None, and a `reason` for when it reaches `MOST_TURNS`."""
    enters: Atom
    body: "Block"
    goes_on: Atom
    carried: list[Carried]
    reason: Reason | None = None


Block = list[Step | If | Loop]
FieldName = tuple[str, str]
"""A table's name and a field's."""


@dataclass(eq=False)
class Program:
    body: Block
    inputs: dict[FieldName, Column]
    outputs: dict[FieldName, Column]
    objects: ObjectCodes
    """What the codes in a column of objects stand for."""
    untranslated: list[Reason]
    too_large: Reason
    """For a number that grows past its limit at no line in particular. That is 2^30 in a first translation."""

    def columns(self) -> list[Column]:
        used = (step.detail for step in steps_in(self.body) if step.op in ("load", "store", "sort"))
        found = [column for each in used for column in (each if isinstance(each, tuple) else [each])]
        return list(dict.fromkeys([*self.inputs.values(), *self.outputs.values(), *found]))


class Visitor(ABC):
    """Goes through a block in order. Its `_if` and `_loop` say whether, and when, to visit the blocks inside."""

    def visit(self, block: Block) -> None:
        for node in block:
            if isinstance(node, Step):
                self._step(node)
            elif isinstance(node, If):
                self._if(node)
            else:
                self._loop(node)

    @abstractmethod
    def _step(self, step: Step) -> None: ...

    @abstractmethod
    def _if(self, node: If) -> None: ...

    @abstractmethod
    def _loop(self, node: Loop) -> None: ...


def steps_in(block: Block) -> Iterator[Step]:
    """All the steps in a block, at any depth."""
    pending = [block]
    while pending:
        for node in pending.pop():
            if isinstance(node, Step):
                yield node
            elif isinstance(node, If):
                pending += node.then, node.otherwise
            else:
                pending.append(node.body)

"""The parts of a house rule's text. `me` is the figure that the moment happens to, and `numbers` are the moment's.

Operators are spelled out in these methods, since a batch would tabulate a helper of two numbers, which is slower.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NoReturn

from sim.errors import InputError

LIMIT = 10**15
"""On the size of any number. Sums of two are then exact in a batch."""

Numbers = dict[str, Any]


def stop(rule: str, problem: str) -> NoReturn:
    raise InputError(f"the house rule {rule} {problem}")


@dataclass(frozen=True)
class Node(ABC):
    kind: Any
    """The type of its value."""

    @abstractmethod
    def value(self, me: Any, numbers: Numbers) -> Any: ...


@dataclass(frozen=True)
class Constant(Node):
    constant: Any

    def value(self, me: Any, numbers: Numbers) -> Any:
        return self.constant


@dataclass(frozen=True)
class Own(Node):
    """A number of the rule's own. It is no constant, so that cells that differ in it can share a block."""

    rule: str
    name: str

    def value(self, me: Any, numbers: Numbers) -> Any:
        return me._rules.house.values[self.rule, self.name]


@dataclass(frozen=True)
class Round(Node):
    def value(self, me: Any, numbers: Numbers) -> Any:
        me._round_read = me._table.round_of(me._row)
        return me._round_read


@dataclass(frozen=True)
class Read(Node):
    """One of the moment's numbers, or a key or field of one of its figures."""

    name: str | None
    """None for `me`."""
    path: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    """Those that it can be or hold, where they are known."""

    def value(self, me: Any, numbers: Numbers) -> Any:
        found = me if self.name is None else numbers[self.name]
        for step in self.path:
            found = getattr(found, step)
        return str(found).lower() if self.kind is str else found


@dataclass(frozen=True)
class Side(Read):
    """A figure's side, as a study names it."""

    def value(self, me: Any, numbers: Numbers) -> Any:
        figure = me if self.name is None else numbers[self.name]
        return "b" if figure._side else "a"


@dataclass(frozen=True)
class Roll(Node):
    dice: Node
    name: str

    def value(self, me: Any, numbers: Numbers) -> Any:
        return me.roll(self.dice.value(me, numbers), self.name)


@dataclass(frozen=True)
class Arithmetic(Node):
    """From left to right."""

    rule: str
    first: Node
    rest: tuple[tuple[str, Node], ...]

    def value(self, me: Any, numbers: Numbers) -> Any:
        total = self.first.value(me, numbers)
        for sign, operand in self.rest:
            number = operand.value(me, numbers)
            if sign == "+":
                total = total + number
            elif sign == "-":
                total = total - number
            elif sign == "*":
                if self.kind is int and abs(float(total) * number) > LIMIT:  # which a batch could not hold
                    stop(self.rule, f"works out a number past the limit of {LIMIT:,}")
                total = total * number
            elif number == 0:
                stop(self.rule, "divides by zero")
            else:
                total = total / number if sign == "/" else total // number
            if not -LIMIT <= total <= LIMIT:
                stop(self.rule, f"works out a number past the limit of {LIMIT:,}")
        return total


@dataclass(frozen=True)
class Comparison(Node):
    first: Node
    rest: tuple[tuple[str, Node], ...]

    def value(self, me: Any, numbers: Numbers) -> Any:
        holds, left = True, self.first.value(me, numbers)
        for sign, operand in self.rest:
            if holds:
                right = operand.value(me, numbers)
                if sign == "==":
                    holds = left == right
                elif sign == "!=":
                    holds = left != right
                elif sign == "<":
                    holds = left < right
                elif sign == "<=":
                    holds = left <= right
                elif sign == ">":
                    holds = left > right
                elif sign == ">=":
                    holds = left >= right
                else:
                    holds = left in right if sign == "in" else left not in right
                left = right
        return holds


@dataclass(frozen=True)
class Logic(Node):
    """`and` or `or`. As in Python, it gives the value at which it stops."""

    is_and: bool
    first: Node
    rest: tuple[Node, ...]

    def value(self, me: Any, numbers: Numbers) -> Any:
        found = self.kind(self.first.value(me, numbers))
        for operand in self.rest:
            if found if self.is_and else not found:
                found = self.kind(operand.value(me, numbers))
        return found


@dataclass(frozen=True)
class Either(Node):
    test: Node
    if_so: Node
    if_not: Node

    def value(self, me: Any, numbers: Numbers) -> Any:
        if self.test.value(me, numbers):
            return self.kind(self.if_so.value(me, numbers))
        return self.kind(self.if_not.value(me, numbers))


@dataclass(frozen=True)
class Call(Node):
    """`min`, `max` or `abs`."""

    function: Any
    arguments: tuple[Node, ...]

    def value(self, me: Any, numbers: Numbers) -> Any:
        if len(self.arguments) == 1:
            return self.function(self.arguments[0].value(me, numbers))
        return self.function([self.kind(each.value(me, numbers)) for each in self.arguments])


@dataclass(frozen=True)
class Assignment:
    rule: str
    name: str
    kind: type
    most: float
    new: Node

    def carry_out(self, me: Any, numbers: Numbers) -> None:
        """A fraction stored in a whole number is rounded down."""
        new = self.new.value(me, numbers)
        if not -self.most <= new <= self.most:
            stop(self.rule, f"takes {self.name} past its limit of {self.most:,}")
        numbers[self.name] = math.floor(new) if self.kind is int else self.kind(new)

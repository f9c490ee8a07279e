"""Arithmetic on numbers that differ by trial, with exactly Python's results."""

import math
import operator
from collections.abc import Callable
from enum import IntEnum
from functools import cached_property, partial, reduce
from typing import Any

from sim.arrays import LARGEST

from . import prelude
from .flow import Flow
from .primitives import Bits
from .steps import TOO_LARGE, WIDEST, Atom, Var, kind_of
from .tabulating import is_listed, possibilities
from .values import LeftToPython, OneOf, Tabulated, is_constant, is_number

Operator = Callable[..., Any]
ORDERINGS = {operator.lt: "lt", operator.le: "le", operator.eq: "eq", operator.ne: "ne"}
MIRRORED = {operator.gt: operator.lt, operator.ge: operator.le}
_EXACT = {operator.add: "add", operator.sub: "sub", operator.mul: "mul"}
_DIVISIONS = {operator.floordiv: "div", operator.mod: "mod"}
_BITWISE = {operator.and_: "and", operator.or_: "or", operator.xor: "xor"}


class Arithmetic(Flow):
    @cached_property
    def _origins(self) -> dict[tuple[str, Atom], tuple[Atom, Atom]]:
        """The two ints that each `divide` or `min` was of."""
        return {}

    def numeric(self, value: Any) -> Any:
        """The same value, with any numbers in it as plain ones."""
        if type(value) is Var:
            return value
        if (is_constant(value) or type(value) is Tabulated) and all(
            isinstance(e, IntEnum) for e in possibilities(value)
        ):
            value = self.tabulate(int, value)
        return self.concrete(value)

    def on_numbers(self, function: Operator, steps: Callable[..., Any], *operands: Any) -> Any:
        """`steps` if every operand is a number, and if that gives None or they are not, a table of `function`."""
        if all(map(is_listed, operands)) and self.go_together(operands):
            return self.tabulate(function, *operands)
        numbers = [self.numeric(each) for each in operands]
        if OneOf in map(type, numbers):
            split = [new if type(new) is OneOf else old for new, old in zip(numbers, operands, strict=True)]
            return self.by_options(lambda *options: self.call(function, options), *split)
        are_plain = all(is_number(each) and (type(each) is not int or abs(each) <= WIDEST) for each in numbers)
        found = steps(*numbers) if are_plain else None
        return self.tabulate(function, *operands) if found is None else found

    def whole(self, number: Atom) -> Atom:
        return self.op("int", number) if kind_of(number) is bool else number

    def fractional(self, number: Atom, is_exact: bool = False) -> Atom:
        """A number as a float. If it `is_exact`, an int that a float would round is left to Python."""
        if kind_of(number) is float:
            return number
        number = self.whole(number)
        return self.op("float", self.within(number, -LARGEST, LARGEST, TOO_LARGE) if is_exact else number)

    def index(self, value: Any) -> Atom:
        """An int, as Python wants for a place in a list."""

        def as_int(option: Any) -> Atom:
            if type(option) is Var and option.kind in (int, bool):
                return self.whole(option)
            return self.concrete(self.tabulate(operator.index, option))

        return self.by_option(self.numeric(value), as_int)

    def arithmetic(self, function: Operator, one: Atom, other: Atom) -> Any:
        """The steps for an operator on two numbers, or None if there are none."""
        kinds = {kind_of(one), kind_of(other)}
        if Bits in kinds:
            is_top = function is operator.rshift and type(other) is int and 3 <= other < 64
            return self.op("top", one, other) if is_top else None
        if function in _BITWISE and kinds == {bool}:
            return self.op(_BITWISE[function], one, other)
        if function is operator.pow and float not in kinds and type(other) is int and 1 <= other <= 4:
            return reduce(partial(self.op, "mul"), [self.whole(one)] * other)
        if function is operator.truediv or function in _DIVISIONS:
            self.check(self.op("ne", other, kind_of(other)(0)))
        if function is operator.truediv:
            quotient = self.op("divide", *(self.fractional(each, float not in kinds) for each in (one, other)))
            if float not in kinds:
                self._origins["divide", quotient] = self.whole(one), self.whole(other)
            return quotient
        if float in kinds:
            one, other = self.fractional(one), self.fractional(other)
            if function in _DIVISIONS:
                return self.call(prelude.float_divmod, [one, other]).items[function is operator.mod]
            return self.op(_EXACT[function], one, other) if function in _EXACT else None
        one, other = self.whole(one), self.whole(other)
        if function is operator.rshift and type(other) is int and 0 <= other < 63:
            return self.op("shift", one, other)
        if function is operator.sub and (both := self._origins.get(("min", other))) and one in both:
            # a - min(a, b) is written as max(a - b, 0), so that it is seen to stay at 0 or more.
            return self.op("max", self.op("sub", one, both[both[0] is one]), 0)
        op = (_EXACT | _DIVISIONS | _BITWISE).get(function)
        return op and self.emit(op, int, one, other, detail=self.reason(TOO_LARGE))

    def ordering(self, function: Operator, one: Atom, other: Atom) -> Atom:
        """A comparison. Python compares an int with a float exactly, however large it is."""
        if function in MIRRORED:
            function, one, other = MIRRORED[function], other, one
        kinds = {kind_of(one), kind_of(other)}
        if Bits in kinds:
            is_equality = kinds == {Bits} and function in (operator.eq, operator.ne)
            return self.op(ORDERINGS[function], one, other) if is_equality else None
        if kinds == {bool} and type(one) is type(other) and function in (operator.eq, operator.ne):
            return self.op("xor", one, other if function is operator.ne else self.op("not", other))
        if float not in kinds:
            return self.op(ORDERINGS[function], self.whole(one), self.whole(other))
        if len(kinds) > 1 and any(type(each) is float and not math.isfinite(each) for each in (one, other)):
            return function(*(0 if type(each) is Var else each for each in (one, other)))
        return self.op(ORDERINGS[function], *(self.fractional(each, is_exact=True) for each in (one, other)))

    def unary(self, function: Operator, number: Atom) -> Any:
        """An operator or a built-in function of one number."""
        kind = kind_of(number)
        if kind is Bits:
            return None
        if function is float:
            return self.fractional(number)
        if function is math.sqrt:
            self.check(self.op("not", self.op("lt", number := self.fractional(number), 0.0)))
            return self.op("sqrt", number)
        number = self.whole(number)
        if function is abs:
            return self.op("abs", number)
        if function is operator.neg:
            return self.op("mul", number, -1.0 if kind is float else -1)
        if function is operator.invert:
            return None if kind is float else self.op("sub", -1, number)
        return self._rounded(function, number) if kind is float and function is not operator.pos else number

    def _rounded(self, function: Operator, number: Atom) -> Atom:
        if ("divide", number) in self._origins and function in (math.floor, math.ceil):
            # Ints of this size have no quotient so near a whole number that a float would round to it.
            (one, other), sign = self._origins["divide", number], -1 if function is math.ceil else 1
            one = self.within(one, -LARGEST // 2, LARGEST // 2, TOO_LARGE)
            return self.op("mul", self.op("div", self.op("mul", one, sign), other), sign)
        self.check(self.op("le", self.op("abs", number), float(LARGEST)), TOO_LARGE)
        if function is math.ceil:
            number = self.op("mul", self.op("floor", self.op("mul", number, -1.0)), -1.0)
        elif function in (math.floor, round):
            number = self.op("rint" if function is round else "floor", number)
        return self.within(self.op("int", number), -LARGEST, LARGEST, TOO_LARGE)

    def extreme(self, function: Operator, one: Atom, other: Atom) -> Any:
        """`min` or `max` of two. Of equals Python gives the first, which matters if they are of different kinds."""
        if kind_of(one) is kind_of(other) is int:
            self._origins[function.__name__, found := self.op(function.__name__, one, other)] = one, other
            return found
        if (is_better := self.ordering(operator.lt if function is min else operator.gt, other, one)) is None:
            raise LeftToPython("it compares random bits")
        return self.branch(is_better, lambda: other, lambda: one)

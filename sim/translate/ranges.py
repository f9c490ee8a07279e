"""Work out the least and the most that each whole number in a program can be.

That settles many tests, shows which checks can never fail, and lets numpy hold most numbers in one byte.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

from sim.arrays import LARGEST

from .steps import MOST_TURNS, WIDEST, Atom, Column, If, Loop, Program, Step, Var, Visitor, kind_of

Range = tuple[int, int]
EMPTY = 1, 0
"""The range of a number that no trial ever works out."""
_EXACT_ROUNDS = 3
MODEST = 2**30 - 1
"""Few rules keep a number that is further from 0. A sum of two such fits in four bytes."""
_LIMITS = (0, 2**7 - 1, 2**15 - 1, MODEST, LARGEST)
"""A range that is still growing after so many rounds jumps to the next of these."""


def range_of(atom: Atom) -> Range:
    if type(atom) is Var:
        return atom.low, atom.high
    return EMPTY if atom is None else (atom, atom)


def is_whole(atom: Atom) -> bool:
    return kind_of(atom) in (int, bool)


def _union(one: Range, other: Range) -> Range:
    if one[0] > one[1] or other[0] > other[1]:
        return other if one[0] > one[1] else one
    return min(one[0], other[0]), max(one[1], other[1])


def _corners(function: Callable[[int, int], int], one: Range, other: tuple[int, ...]) -> Range:
    values = [function(left, right) for left in one for right in other]
    return min(values), max(values)


def _quotient(one: Range, other: Range) -> Range:
    divisors = tuple(each for each in (*other, 1, -1) if each and other[0] <= each <= other[1])
    found = _corners(int.__floordiv__, one, divisors or (1,))
    return _union(_union(found, one), (0, 0)) if other[0] <= 0 <= other[1] else found


def _bitwise(one: Range, other: Range) -> Range:
    most = 2 ** max(int(each).bit_length() for each in (*one, *other)) - 1
    return 0 if min(one[0], other[0]) >= 0 else -most - 1, most


def _and(one: Range, other: Range) -> Range:
    mosts = [high for low, high in (one, other) if low >= 0]
    return (0, min(mosts)) if mosts else _bitwise(one, other)


def _clamped(number: Range, least: Range, most: Range) -> Range:
    return min(max(number[0], least[0]), most[0]), max(min(number[1], most[0]), least[0])


_OF_INTS: dict[str, Callable[..., Range]] = {
    "add": lambda a, b: (a[0] + b[0], a[1] + b[1]),
    "sub": lambda a, b: (a[0] - b[1], a[1] - b[0]),
    "mul": lambda a, b: _corners(int.__mul__, a, b),
    "div": _quotient,
    "mod": lambda a, b: (min(b[0] + 1, 0), max(b[1] - 1, 0)),
    "min": lambda a, b: (min(a[0], b[0]), min(a[1], b[1])),
    "max": lambda a, b: (max(a[0], b[0]), max(a[1], b[1])),
    "abs": lambda a: (max(a[0], -a[1], 0), max(-a[0], a[1])),
    "shift": lambda a, b: (a[0] >> b[0], a[1] >> b[0]),
    "lt": lambda a, b: (a[1] < b[0], a[0] < b[1]),
    "le": lambda a, b: (a[1] <= b[0], a[0] <= b[1]),
    "eq": lambda a, b: (a[0] == a[1] == b[0] == b[1], a[0] <= b[1] and b[0] <= a[1]),
    "ne": lambda a, b: (a[1] < b[0] or b[1] < a[0], not a[0] == a[1] == b[0] == b[1]),
    "and": _and,
    "or": _bitwise,
    "xor": _bitwise,
    "within": _clamped,
    "assume": _clamped,
    "int": lambda a: (int(a[0]), int(a[1])),
}
_OF_BOOLS = _OF_INTS | {
    "and": lambda a, b: (a[0] & b[0], a[1] & b[1]),
    "or": lambda a, b: (a[0] | b[0], a[1] | b[1]),
    "xor": lambda a, b: (0, 1),
    "not": lambda a: (1 - a[1], 1 - a[0]),
}


def true_range(step: Step) -> Range:
    """The range of a step's whole result, even if that could overflow."""
    op, inputs, result = step.op, step.inputs, step.result
    assert result
    rule: Any = (_OF_BOOLS if result.kind is bool else _OF_INTS).get(op)
    if rule and is_whole(inputs[0]):
        ranges = [range_of(each) for each in inputs]
        for low, high in ranges:
            if low > high:
                return EMPTY
        return rule(*ranges)
    if op == "load":
        return step.detail.low, step.detail.high
    if op == "select":
        (no, yes), if_so, if_not = map(range_of, inputs)
        return _union(if_so if yes else EMPTY, EMPTY if no else if_not)
    if op == "look_up":
        low, high = _clamped(range_of(inputs[0]), (0, 0), (len(step.detail) - 1, 0))
        entries = step.detail[low : high + 1].tolist()
        return (min(entries), max(entries)) if entries else EMPTY
    if op == "top":
        return 0, 2 ** (64 - inputs[1]) - 1
    if op in ("case", "rank"):
        return (0, step.detail - 1) if op == "case" else step.detail[1]
    return (0, 1) if result.kind is bool else (-LARGEST, LARGEST) if op == "ask" else (-(2**63), 2**63 - 1)


class _RangeFinder(Visitor):
    """Goes over the steps again and again, as what is stored or carried late bears on what is read early."""

    def __init__(self, largest: int) -> None:
        self._largest = largest
        self.grown: set[Var | Column] = set()
        self.times_grown = Counter[Var | Column]()
        self.counters: set[Var] = set()
        self._made_by: dict[Var, Any] = {}
        self._last_given: dict[Step, list[Range]] = {}

    def _step(self, step: Step) -> None:
        if result := step.result:
            if result.kind in (int, bool) and self._has_news(step):
                self._made_by[result] = step.op, *step.inputs
                low, high = true_range(step)
                is_cut = step.op != "int" and (low < -WIDEST or high > WIDEST)
                result.low, result.high = _clamped((low, high), (-WIDEST, 0), (WIDEST, 0)) if is_cut else (low, high)
        elif step.op == "store" and step.detail.kind in (int, bool):
            self._grow(step.detail, range_of(step.inputs[2]))
        elif step.op == "sort":
            self._grow(step.detail[-1], (0, step.detail[-1].slots - 1))

    def _has_news(self, step: Step) -> bool:
        """Whether any range that a step reads has changed since the last time round."""
        sources = (step.detail,) if step.op == "load" else step.inputs
        given = [(each.low, each.high) for each in sources if isinstance(each, (Var, Column))]
        last, self._last_given[step] = self._last_given.get(step), given
        return given != last

    def _if(self, node: If) -> None:
        always, sometimes = range_of(node.test)
        if sometimes:
            self.visit(node.then)
        if not always:
            self.visit(node.otherwise)
        for result, if_so, if_not in node.joins:
            if result.kind in (int, bool):
                self._made_by[result] = "select", node.test, if_so, if_not
                ranges = range_of(if_so) if sometimes else EMPTY, EMPTY if always else range_of(if_not)
                result.low, result.high = _union(*ranges)

    def _loop(self, node: Loop) -> None:
        always, sometimes = range_of(node.enters)
        whole = [each for each in node.carried if is_whole(each.inside or each.after)]
        if sometimes:
            node.turn.low, node.turn.high = 0, MOST_TURNS if node.count is None else max(range_of(node.count)[1] - 1, 0)
            for each in whole:
                self._grow(each.inside, range_of(each.first))
            self.visit(node.body)
            for each in whole if range_of(node.goes_on)[1] else ():
                self._carry(each.inside, range_of(each.first), each.next, node.turn.high)
        for each in whole:
            if each.after:
                ranges = EMPTY if always else range_of(each.first), range_of(each.next) if sometimes else EMPTY
                each.after.low, each.after.high = _union(*ranges)

    def _carry(self, inside: Var, first: Range, next_: Atom, turns: int) -> None:
        """A counter, to which each turn only adds something, cannot go further than the loop's turns allow."""
        self.counters.discard(inside)
        if inside and first[0] <= first[1] and (rise := self._rise(inside, next_, 12)):
            reach = first[0] + min(rise[0], 0) * turns, first[1] + max(rise[1], 0) * turns
            if reach[0] >= -self._largest and reach[1] <= self._largest:
                self.counters.add(inside)
                return self._grow(inside, reach)
        return self._grow(inside, range_of(next_))

    def _rise(self, start: Var, atom: Atom, depth: int) -> Range | None:
        """How much more than `start` a number can be, if it was made by adding to that."""
        if atom is start:
            return 0, 0
        op, *inputs = self._made_by.get(atom, [None]) if depth and type(atom) is Var else [None]
        if op in ("add", "sub") and (rise := self._rise(start, inputs[0], depth - 1)):
            more = range_of(inputs[1])
            return _OF_INTS[op](rise, more) if more[0] <= more[1] else None
        if op == "select" and (one := self._rise(start, inputs[1], depth - 1)):
            return (other := self._rise(start, inputs[2], depth - 1)) and _union(one, other)
        return None

    def _grow(self, holder: Any, more: Range) -> None:
        if holder is None or more[0] > more[1] or (holder.low <= more[0] and more[1] <= holder.high):
            return
        low, high = _union((holder.low, holder.high), _clamped(more, (-self._largest, 0), (self._largest, 0)))
        if self.times_grown[holder] >= _EXACT_ROUNDS and holder.kind is int:
            low = low if low == holder.low else -next(each for each in _LIMITS if -each <= low)
            high = high if high == holder.high else next(each for each in _LIMITS if each >= high)
        if (low, high) != (holder.low, holder.high):
            holder.low, holder.high = low, high
            self.grown.add(holder)


def find_ranges(program: Program, largest: int) -> set[Var]:
    """Set the `low` and `high` of every number. A later check holds a column or a carried number to `largest`.

    Gives the loops' counters, which need no such check.
    """
    for column in program.columns():
        if column.initial is not None and column.initial.size and column.kind in (int, bool):
            column.low, column.high = int(column.initial.min()), int(column.initial.max())
    finder = _RangeFinder(largest)
    while True:
        finder.visit(program.body)
        if not finder.grown:
            return finder.counters
        finder.times_grown.update(finder.grown)
        finder.grown.clear()

"""Make a program shorter by what its ranges show, and safe where they show too little."""

from typing import Any

import numpy as np

from .builder import FOLDS
from .chains import Chains
from .pruning import flatten, prune
from .ranges import find_ranges, is_whole, range_of, true_range
from .steps import (
    DTYPES,
    WIDEST,
    Atom,
    Block,
    Carried,
    Column,
    If,
    Join,
    Loop,
    Program,
    Step,
    Var,
    kind_of,
    steps_in,
    zero,
)
from .tables import from_int64, identity, to_int64

_OPPOSITES = {"lt": "le", "le": "lt", "eq": "ne", "ne": "eq"}
_NEUTRAL = {("add", 0), ("sub", 0), ("mul", 1), ("div", 1), ("or", 0)}
_SIGNS = {"add": 1, "sub": -1}
_LONG_CHAIN = 5
Loads = dict[Column, dict[tuple[Any, Any], Atom]]


def simplify(program: Program, largest: int) -> None:
    """Rewrite it twice: to add the guards that its ranges call for, and again once short branches are flat."""
    prune(program)
    program.body = _Rewriter(program, find_ranges(program, largest), adds_guards=True).block(program.body)
    prune(program)
    program.body = _Rewriter(program, set(), adds_guards=False).block(flatten(program.body))
    prune(program)
    for column in program.columns():
        if column.low > column.high:
            column.low = column.high = 0


class _Rewriter:
    """Goes once through the steps in order, and writes each again or finds a value that already stands for it."""

    def __init__(self, program: Program, counters: set[Var], adds_guards: bool) -> None:
        self._program, self._counters, self._adds_guards = program, counters, adds_guards
        self._block: Block = []
        self._aliases: dict[Var, Atom] = {}
        self._made_by: dict[Var, Step] = {}
        self._known: dict[Any, Atom] = {}
        """The results of the steps that every trial here has been through."""
        self._loads: Loads = {}
        """What each column is known to hold, by slot and item."""
        self._tests: dict[Atom, bool] = {}
        """How the test of each branch that this is inside came out."""
        self._chains, self._is_cutting = Chains(), False

    def block(self, block: Block, ending: Any = None) -> Block:
        outer, known = self._block, len(self._known)
        self._block = []
        self._extend(block)
        if ending:
            ending()
        while len(self._known) > known:
            self._known.popitem()
        inner, self._block = self._block, outer
        return inner

    def _extend(self, block: Block) -> None:
        for node in block:
            if isinstance(node, Step):
                node.inputs = tuple(map(self._now, node.inputs))
                found = self._step(self._guarded(node) if self._adds_guards else node)
                if node.result and found is not node.result:
                    self._aliases[node.result] = found
            elif isinstance(node, If):
                self._if(node)
            else:
                self._loop(node)

    def _now(self, atom: Atom) -> Atom:
        """What stands for a number of the old program in the new one."""
        if type(atom) is not Var:
            return atom
        if atom in self._aliases:
            found = self._aliases[atom]
            return self._tests.get(found, found)
        if atom in self._tests:
            return self._tests[atom]
        return _constant(atom) if atom.low >= atom.high and atom.kind in (int, bool) else atom

    def _add(self, op: str, kind: type | None, *inputs: Atom, detail: Any = None, reason: Any = None) -> Atom:
        step = Step(op, Var(kind) if kind else None, inputs, detail, reason)
        if step.result and is_whole(step.result):
            step.result.low, step.result.high = true_range(step)
        return self._step(step)

    def _guarded(self, step: Step) -> Step:
        """No index may leave its array, no number its column's range, and no arithmetic 64 bits."""
        op, inputs, detail, result = step.op, step.inputs, step.detail, step.result
        if op in ("load", "store"):
            value = [self._fitted(inputs[2], detail)] if op == "store" else []
            step.inputs = self._clamped(inputs[0], detail.slots), self._clamped(inputs[1], detail.items), *value
        elif op == "sort":
            step.inputs = (self._clamped(inputs[0], detail[0].slots + 1),)
        elif result and result.kind is int and op != "int" and max(map(abs, true_range(step))) > WIDEST:
            reason, exact = detail or self._program.too_large, Var(int, -(2**63), 2**63 - 1)
            if op == "mul":
                size = self._add("abs", float, self._add("mul", float, *(self._add("float", float, e) for e in inputs)))
                self._add("check", None, self._add("lt", bool, size, float(WIDEST)), reason=reason)
            return Step("within", result, (self._step(Step(op, exact, inputs)), -WIDEST, WIDEST), None, reason)
        return step

    def _clamped(self, index: Atom, size: int) -> Atom:
        low, high = range_of(index)
        if 0 <= low <= high < size:
            return index
        return self._add("min", int, self._add("max", int, index or 0, 0), max(size - 1, 0))

    def _fitted(self, number: Atom, holder: Any) -> Atom:
        """The same number, with a check that it is in the range of the column or the carried `Var` that takes it."""
        has_range = holder and holder.kind is int and holder.low <= holder.high
        if number is None or not (self._adds_guards and has_range) or holder in self._counters:
            return number
        return self._add("within", int, number, holder.low, holder.high, reason=self._program.too_large)

    def _step(self, step: Step) -> Atom:
        """Add a step unless it is needless, and give its result."""
        op, inputs, result = step.op, step.inputs, step.result
        if op in ("load", "store", "sort"):
            return self._in_a_column(step)
        if op == "check" and inputs[0] is True:
            return None
        if result and not step.reason and result.low >= result.high and result.kind in (int, bool):
            return _constant(result)
        if result and (found := self._simpler(step)) is not None:
            return found
        detail = step.detail.tobytes() if op == "look_up" else id(step.detail) if op == "ask" else None
        key = op, result and result.kind, detail, *[each if type(each) is Var else identity(each) for each in inputs]
        if key not in self._known:
            self._block.append(step)
            self._made_by[result] = step  # type: ignore[index]
            self._known[key] = self._cut_short(step)
        return self._known[key]

    def _cut_short(self, step: Step) -> Atom:
        """A step's result, or a look-up for it if it ends a long chain."""
        if self._is_cutting or not (chain := self._chains.follow(step)):
            return step.result
        if step.op in ("and", "or") and len(set(chain.values)) == 1:
            return kind_of(step.result)(chain.values[0])
        if len(chain.links) < _LONG_CHAIN:
            return step.result
        (low, values), kind, self._is_cutting = chain.table(), kind_of(step.result), True
        index = self._add("sub", int, chain.key, low)
        found = self._add("look_up", kind, index, detail=np.array(values, DTYPES[kind]))
        self._is_cutting = False
        if type(found) is Var and found is not chain.key:
            self._chains.setdefault(found, chain)
        return found

    def _in_a_column(self, step: Step) -> Atom:
        """A load, a store or a sort. A load of what the column is known to hold is left out."""
        place, result = step.inputs[:2], step.result
        if result:
            known = self._loads.get(step.detail, {})
            if place in known or (result.low >= result.high and is_whole(result)):
                return known[place] if place in known else _constant(result)
            self._loads[step.detail] = known | {place: result}
        elif step.op == "sort":
            self._loads.pop(step.detail[-1], None)
        elif step.inputs[2] is None or self._loads.get(step.detail, {}).get(place) is step.inputs[2]:
            return None
        else:
            others = self._loads.get(step.detail, {}).items()
            kept = {at: each for at, each in others if any(map(_differ, at, place))}
            self._loads[step.detail] = kept | {place: step.inputs[2]}
        self._block.append(step)
        return result

    def _simpler(self, step: Step) -> Atom:
        """A value that is already at hand, or a cheaper way to get it; or None."""
        op, inputs, kind = step.op, step.inputs, kind_of(step.result)
        if op == "select":
            return self._select(kind, *inputs)
        if op == "look_up":
            return self._look_up(kind, inputs[0], step.detail)
        if op in ("within", "assume"):
            (number, least, most), chain = inputs, self._chains.get(inputs[0])
            bounds = [range_of(number), *([(min(chain.values), max(chain.values))] if chain else [])]
            return number if any(least <= low and high <= most for low, high in bounds) else None
        if Var not in map(type, inputs):
            answer = step.detail.answer(tuple(map(to_int64, inputs))) if op == "ask" else None
            return FOLDS[op](*inputs) if op in FOLDS else answer if answer is None else from_int64(answer, kind)
        if op in _OPPOSITES and (found := self._of_a_choice(op, *inputs)) is not None:
            return found
        made: Any = self._made_by.get(inputs[0])
        if op == "not" and made:
            if made.op in _OPPOSITES and is_whole(made.inputs[0]):
                return self._add(_OPPOSITES[made.op], bool, *made.inputs[::-1])
            return made.inputs[0] if made.op == "not" else None
        if op == "mix":
            return next((one for one, other in (inputs, inputs[::-1]) if other == 1), None)
        return self._of_two(op, *inputs) if len(inputs) == 2 and kind in (int, bool) and is_whole(inputs[0]) else None

    def _of_a_choice(self, op: str, one: Atom, other: Atom) -> Atom:
        """A comparison of a constant with a choice between two constants is the test that made the choice."""
        choice, constant = (one, other) if type(one) is Var else (other, one)
        made = self._made_by.get(choice)
        if not made or made.op not in ("int", "select") or type(constant) is Var:
            return None
        test, *values = (made.inputs[0], 1, 0) if made.op == "int" else made.inputs
        if kind_of(test) is not bool or not all(type(each) is int for each in values):
            return None
        results = [FOLDS[op](each, other) if choice is one else FOLDS[op](one, each) for each in values]
        return self._select(bool, test, *results)

    def _of_two(self, op: str, one: Atom, other: Atom) -> Atom:
        if op in ("min", "max"):
            for smaller, larger in ((one, other), (other, one)):
                if range_of(smaller)[1] <= range_of(larger)[0]:
                    return smaller if op == "min" else larger
        if one is other:
            return op in ("le", "eq") if op in _OPPOSITES else one if op in ("and", "or") else None
        if type(one) is not Var and op in ("add", "mul", "and", "or"):
            one, other = other, one
        if type(other) is Var:
            return None
        if (op, other) in _NEUTRAL or (op == "and" and other is True):
            return one
        made = self._made_by.get(one)
        if op in _SIGNS and made and made.op in _SIGNS and (earlier := _constant_term(made)):
            return self._add("add", int, earlier[0], earlier[1] + _SIGNS[op] * other)
        if op == "div" and other > 1 and other.bit_count() == 1:
            return self._add("shift", int, one, other.bit_length() - 1)
        if op == "mod" and other > 1 and other.bit_count() == 1:
            return self._add("and", int, one, other - 1)
        return None

    def _select(self, kind: type, test: Atom, if_so: Atom, if_not: Atom) -> Atom:
        if type(test) is not Var or None in (if_so, if_not) or if_so is if_not:
            chosen = if_not if if_so is None or (test is False and if_not is not None) else if_so
            return zero(kind) if chosen is None else chosen
        if_so, if_not = True if if_so is test else if_so, False if if_not is test else if_not
        if kind is not bool or (type(if_so) is Var and type(if_not) is Var):
            return None
        if type(if_not) is Var:
            test, if_so, if_not = self._add("not", bool, test), if_not, if_so
        if if_not:
            return self._add("or", bool, self._add("not", bool, test), if_so)
        return self._add("and", bool, test, if_so)

    def _look_up(self, kind: type, index: Atom, array: Any) -> Atom:
        """A table that rises evenly is arithmetic, and one with a single odd entry is a comparison."""
        low, high = sorted(min(max(end, 0), len(array) - 1) for end in range_of(index or 0))
        if low == high:
            return kind(array[low])
        entries = array[low : high + 1]
        if kind is bool:
            (odd,) = (entries if 2 * entries.sum() <= len(entries) else ~entries).nonzero()
            if len(odd) == 1:
                return self._add(
                    "eq" if entries[odd[0]] else "ne", bool, self._clamped(index, len(array)), low + int(odd[0])
                )
        if kind is int and len(rises := set(np.diff(entries).tolist())) == 1 and abs(entries).max() < 2**31:
            rise, index = rises.pop(), self._clamped(index, len(array))
            return self._add("add", int, self._add("mul", int, index, rise), int(entries[0]) - rise * low)
        return None

    def _if(self, node: If) -> None:
        node.test = self._now(node.test)
        if (made := self._made_by.get(node.test)) and made.op == "not":
            node.test, node.then, node.otherwise = made.inputs[0], node.otherwise, node.then
            node.joins = [Join(result, if_not, if_so) for result, if_so, if_not in node.joins]
        if type(node.test) is not Var:
            self._extend(node.then if node.test else node.otherwise)
            for result, if_so, if_not in node.joins:
                self._aliases[result] = _or_any(self._now(if_so if node.test else if_not), result)
            return
        before, joins = self._loads, node.joins
        self._loads, self._tests[node.test] = dict(before), True
        node.then, after_then = self.block(node.then), self._loads
        self._loads, self._tests[node.test] = dict(before), False
        node.otherwise, after_otherwise = self.block(node.otherwise), self._loads
        del self._tests[node.test]
        self._loads = {
            column: _kept(_kept(known, after_then.get(column, {})), after_otherwise.get(column, {}))
            for column, known in before.items()
        }
        node.joins = [Join(result, self._now(if_so), self._now(if_not)) for result, if_so, if_not in joins]
        self._block.append(node)
        for result, *values in node.joins:
            if (found := self._cut_short(Step("select", result, (node.test, *values)))) is not result:
                self._aliases[result] = found

    def _loop(self, node: Loop) -> None:
        node.count, node.enters = self._now(node.count), self._now(node.enters)
        carried = [
            each._replace(first=self._fitted(self._now(each.first), node.enters is not False and each.inside))
            for each in node.carried
        ]
        for inside, first, next_, after in carried:
            if node.enters is False or (inside and next_ is inside):
                self._aliases |= {each: _or_any(first, each) for each in (inside, after) if each}
        if node.enters is False:
            return
        carried = [each for each in carried if each.next is not each.inside or not each.inside]
        for step in steps_in(node.body):
            if step.op in ("store", "sort"):
                self._loads.pop(step.detail if step.op == "store" else step.detail[-1], None)
        before = dict(self._loads)

        def ending() -> None:
            node.goes_on = self._now(node.goes_on)
            node.carried = [
                Carried(inside, first, self._fitted(self._now(next_), node.goes_on is not False and inside), after)
                for inside, first, next_, after in carried
            ]

        node.body = self.block(node.body, ending)
        self._loads = before
        self._block.append(node)


def _kept(before: dict[Any, Atom], after: dict[Any, Atom]) -> dict[Any, Atom]:
    """What was known of a column before a branch, and still is."""
    return before if after is before else {at: each for at, each in before.items() if after.get(at) is each}


def _constant_term(sum_: Step) -> tuple[Var, int] | None:
    """The number that a sum or a difference begins with, and what it adds to that, if that is a small constant."""
    one, other = sum_.inputs[::-1] if sum_.op == "add" and type(sum_.inputs[0]) is int else sum_.inputs
    return (one, _SIGNS[sum_.op] * other) if type(other) is int and abs(other) < 2**31 else None


def _constant(var: Var) -> Atom:
    """The one value of a number, or any if no trial works it out."""
    return var.kind(var.low if var.low == var.high else 0)


def _or_any(atom: Atom, var: Var) -> Atom:
    return zero(var.kind) if atom is None else atom


def _differ(one: Atom, other: Atom) -> bool:
    return type(one) is type(other) is int and one != other

"""Rewrite a program's steps so that several trials can take each of them together, one in each lane of a vector.

The trials no longer part at a branch. A mask says which of them a step is for, a store changes only their lanes, and a
branch or a loop is left only when its mask is empty. The other lanes may hold any number, whatever its range.
Two things are new in the steps that come out:

    any                     takes a mask, and gives whether it has a trial. That is one number, so a branch can test it
    look_up, ask, rank      take the mask as a last input
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from sim.translate.ranges import range_of
from sim.translate.steps import Atom, Block, Carried, Column, If, Join, Loop, Program, Step, Var, steps_in, zero
from sim.translate.tables import as_int64, from_int64

from .varying import varying_in

SOURCES = ("load", "rank")
"""The steps by which trials come to differ. Those that play together are of one case."""
_REWRITTEN = ("check", "within", "div", "mod", "load", "store", "look_up", "ask", "rank")
"""The steps that could do harm in a lane that is masked out."""
_MOST_ENTRIES, _MOST_PLACES, _MOST_STAIRS = 400, 8, 24
_SHORT = 50
"""The most steps that cost less to play for no trial than to branch around."""


def is_worth_masking(program: Program) -> bool:
    """Whether its trials keep little, never sort, and pick among few places. That leaves out battles."""
    varying = varying_in(program, SOURCES)
    return sum(each.size for each in program.columns()) <= _MOST_ENTRIES and not any(
        step.op == "sort" or (step.op in ("load", "store") and len(_places(step, varying)) > _MOST_PLACES)
        for step in steps_in(program.body)
    )


def masked(program: Program) -> Program:
    """Its steps begin by filling the columns."""
    masker = _Masker(varying_in(program, SOURCES))
    for column in program.columns():
        if column not in program.inputs.values():
            masker.fill(column)
    return replace(program, body=masker.steps + masker.block(program.body, True))


def _places(step: Step, varying: set[Var]) -> list[tuple[Atom, ...]]:
    """Each slot and item that a load or a store may be of, in numbers that are the same for all the trials."""
    options = ((range(each.low, each.high + 1) or [0]) if each in varying else [each] for each in step.inputs[:2])
    return list(product(*options))


def _like(holder: Var | Column) -> Var:
    return Var(holder.kind, holder.low, holder.high)


class _Masker:
    def __init__(self, varying: set[Var]) -> None:
        self._varying = varying
        self.steps: Block = []

    def _add(self, op: str, result: Var | None, *inputs: Atom, detail: Any = None) -> Atom:
        self.steps.append(Step(op, result, inputs, detail))
        return result

    def _test(self, op: str, *inputs: Atom) -> Atom:
        return self._add(op, Var(bool, 0, 1), *inputs)

    def _both(self, one: Atom, other: Atom) -> Atom:
        return other if one is True else one if other is True else self._test("and", one, other)

    def _choose(self, result: Var, test: Atom, if_so: Atom, if_not: Atom = None) -> Atom:
        given = [each for each in (if_so, if_not) if each is not None] or [zero(result.kind)]
        return self._add("select", result, test, given[0], given[-1])

    def fill(self, column: Column) -> None:
        for item, slot in product(range(column.items), range(column.slots)):
            by_case = np.array([column.low]) if column.initial is None else as_int64(column.initial)[:, item, slot]
            value = from_int64(int(by_case[0]), column.kind)
            if (by_case != by_case[0]).any():
                case = self._add("case", Var(int, 0, len(by_case) - 1), detail=len(by_case))
                value = self._add("look_up", _like(column), case, detail=by_case.copy())
            self._add("store", None, slot, item, value, detail=column)

    def block(self, block: Block, mask: Atom) -> Block:
        outer, self.steps = self.steps, []
        for node in block:
            if isinstance(node, If):
                self._if(node, mask)
            elif isinstance(node, Loop):
                self._loop(node, mask)
            elif node.op in _REWRITTEN and self._needs_the_mask(node):
                getattr(self, f"_{node.op}")(node, mask)
            else:
                self.steps.append(node)
        inner, self.steps = self.steps, outer
        return inner

    def _needs_the_mask(self, step: Step) -> bool:
        return step.op == "store" or not self._varying.isdisjoint((step.result, *step.inputs))

    def _refuse(self, is_wrong: Atom, mask: Atom) -> None:
        self._add("check", None, self._test("not", self._test("any", self._both(mask, is_wrong))))

    def _check(self, step: Step, mask: Atom) -> None:
        self._refuse(self._test("not", step.inputs[0]), mask)

    def _within(self, step: Step, mask: Atom) -> None:
        (number, least, most), (low, high) = step.inputs, range_of(step.inputs[0])
        if low < least:
            self._refuse(self._test("lt", number, least), mask)
        if high > most:
            self._refuse(self._test("lt", most, number), mask)
        self._add("assume", step.result, *step.inputs)

    def _div(self, step: Step, mask: Atom) -> None:
        """No lane may divide by 0, and so those that are masked out divide by 1."""
        number, divisor = step.inputs
        if type(divisor) is Var:
            divisor = self._choose(Var(int, min(divisor.low, 1), max(divisor.high, 1)), mask, divisor, 1)
        self._add(step.op, step.result, number, divisor)

    _mod = _div

    def _is_at(self, step: Step, place: Sequence[Atom]) -> Atom:
        """Whether a load or a store is of this one of its places."""
        indices = zip(step.inputs, place, strict=False)
        return self._both(*(True if each is at else self._test("eq", each, at) for each, at in indices))

    def _load(self, step: Step, mask: Atom) -> None:
        assert step.result
        found = None
        for place in _places(step, self._varying):
            entry = self._add("load", _like(step.detail), *place, detail=step.detail)
            found = self._choose(_like(entry), self._is_at(step, place), entry, found) if found else entry
        self._choose(step.result, True, found)

    def _store(self, step: Step, mask: Atom) -> None:
        for place in _places(step, self._varying):
            before = self._add("load", _like(step.detail), *place, detail=step.detail)
            after = self._choose(_like(before), self._both(mask, self._is_at(step, place)), step.inputs[2], before)
            self._add("store", None, *place, after, detail=step.detail)

    def _with_mask(self, step: Step, mask: Atom) -> None:
        self.steps.append(replace(step, inputs=(*step.inputs, mask)))

    _ask = _with_mask

    def _look_up(self, step: Step, mask: Atom) -> None:
        assert step.result
        entries = as_int64(step.detail)
        if len(changes := (np.flatnonzero(entries[1:] != entries[:-1]) + 1).tolist()) > _MOST_STAIRS:
            return self._with_mask(step, mask)
        values = [from_int64(int(entries[at]), step.result.kind) for at in (0, *changes)]
        return self._stairs(step.result, step.inputs[0], changes, values)

    def _rank(self, step: Step, mask: Atom) -> None:
        assert step.result
        which, bits = step.inputs
        if type(which) is Var or len(edges := step.detail[0].lists[which]) > _MOST_STAIRS:
            return self._with_mask(step, mask)
        return self._stairs(step.result, self._add("top", Var(int, 0, 2**53), bits, 11), edges, range(len(edges) + 1))

    def _stairs(self, result: Var, number: Var, edges: Sequence[int], values: Sequence[Atom]) -> None:
        """The value after the last edge that a number reaches. A few comparisons cost less than a read in each lane."""
        found, like = values[0], Var(int, min(values), max(values)) if result.kind is int else result
        for edge, value in zip(edges, values[1:], strict=True):
            found = self._choose(_like(like), self._test("le", int(edge), number), value, found)
        self._choose(result, True, found)

    def _if(self, node: If, mask: Atom) -> None:
        if node.test not in self._varying:
            self.steps.append(If(node.test, self.block(node.then, mask), self.block(node.otherwise, mask), node.joins))
            return
        results, if_so, if_not = ([join[part] for join in node.joins] for part in range(3))
        if_so = self._way(node.then, self._both(mask, node.test), results, if_so)
        if_not = self._way(node.otherwise, self._both(mask, self._test("not", node.test)), results, if_not)
        for result, one, other in zip(results, if_so, if_not, strict=True):
            self._choose(result, node.test, one, other)

    def _way(self, block: Block, mask: Atom, results: list[Var], values: list[Atom]) -> list[Atom]:
        """Add one way of a branch. Gives what stands for its values afterwards."""
        steps = self.block(block, mask)
        if len(list(steps_in(block))) <= _SHORT and self._suits_an_empty_mask(block):
            self.steps += steps
            return values
        joins = [Join(_like(result), value, None) for result, value in zip(results, values, strict=True)]
        self.steps.append(If(self._test("any", mask), steps, [], joins))
        return [each.result for each in joins]

    def _suits_an_empty_mask(self, block: Block) -> bool:
        """Whether it is quick and harmless when its mask is empty."""
        return all(
            self._suits_an_empty_mask(node.then + node.otherwise)
            if isinstance(node, If)
            else isinstance(node, Step)
            and node.op not in ("ask", "rank", "log", "fmod")
            and (self._needs_the_mask(node) or node.op not in ("check", "within", "assume"))
            for node in block
        )

    def _loop(self, node: Loop, mask: Atom) -> None:
        if self._varying.isdisjoint((node.enters, node.goes_on)):
            self.steps.append(replace(node, body=self.block(node.body, mask)))
            return
        entering, playing = self._both(mask, node.enters), Var(bool, 0, 1)
        enters, outer = self._test("any", entering), self.steps
        self.steps = self.block(node.body, playing)
        going = self._both(playing, node.goes_on)
        carried = [Carried(playing, entering, going, None)]
        for inside, first, next_, after in node.carried:
            if inside:
                carried.append(Carried(inside, first, next_, None))
            if after:  # a trial that has left the loop keeps the value that it left with
                kept = _like(after)
                carried.append(Carried(kept, first, self._choose(_like(after), playing, next_, kept), after))
        outer.append(replace(node, enters=enters, goes_on=self._test("any", going), body=self.steps, carried=carried))
        self.steps = outer

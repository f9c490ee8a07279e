"""Write masked steps out as LLVM's assembly for 32 trials at once, each in a lane of the processor's vectors.

A number that is the same in all the lanes stays one number, and `Assembly` writes its steps. Whatever is unusual is
left to the code that plays singly: if one trial fails a check, or wants an entry that a table lacks, it plays all 32.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from sim.arrays import Array
from sim.translate.ranges import range_of
from sim.translate.steps import Atom, Column, Program, Reason, Step, Var, kind_of

from .llvm import TYPES, Assembly
from .masking import SOURCES, masked
from .varying import varying_in

LANES = 32
_EXACT = 2**51
"""Floats divide whole numbers up to this without rounding across a whole number."""


def _vector(type_: str) -> str:
    return f"<{LANES} x {type_}>"


def _bits_for(*numbers: int) -> int:
    """The narrowest lane that holds these whole numbers, and their opposites."""
    return next((bits for bits in (8, 16, 32) if max(map(abs, numbers)) < 2 ** (bits - 1)), 64)


class LaneAssembly(Assembly):
    def __init__(self, program: Program, output_types: Sequence[Any], arrays: list[Array]) -> None:
        program = masked(program)
        self._varying = varying_in(program, SOURCES)
        self._bits, self._mask = 0, ""
        """For the step in hand: the width of its whole numbers, or 0 if it is not played in lanes; and its trials."""
        super().__init__(program, output_types, arrays)

    def _room_for_columns(self) -> dict[Column, Any]:
        return {each: self._let(f"alloca {self._type_of(each)}, i64 {each.size}") for each in self.columns}

    def _begin_trial(self) -> None:
        """There must be enough trials left to fill the lanes, and all of one case."""
        full = self._do("add", "%t", LANES)
        self._lines.append(f"%later = freeze i64 {self._function('smin', full, '%end')}")
        self._require(self._do("icmp eq", "%later", full), "singly")
        cases = self._let(f"load {_vector('i64')}, ptr {self._entry('i64', self._fixed('which'), '%t')}, align 8")
        with self._in_lanes(64):
            self._mask = self._get(True)
            self._require(self._do("icmp eq", cases, self._shared("%case")), "singly")

    def _ways_out(self) -> None:
        self._begin("singly")
        arguments = "ptr %memory, ptr %addresses, i64 %trials, i64 %t, i64 %later"
        reached = self._let(f"call i64 {self._fixed('singly')}({arguments})")
        self._lines.append(f"br i1 {self._do('icmp eq', reached, '%later')}, label %next, label %short")
        self._lines += ["short:", f"ret i64 {reached}"]

    def _failure(self, reason: Reason | None) -> str:
        return "singly"

    @contextmanager
    def _in_lanes(self, bits: int) -> Iterator[None]:
        self._bits = bits
        yield
        self._bits = 0

    def _bits_of(self, holder: Var | Column) -> int:
        if isinstance(holder, Var) and holder not in self._varying:
            return 0
        return _bits_for(holder.low, holder.high) if holder.kind is int else 64

    def _in_a_lane(self, kind: type) -> str:
        return f"i{self._bits}" if kind is int else TYPES[kind]

    def _type(self, kind: type) -> str:
        return _vector(self._in_a_lane(kind)) if self._bits else TYPES[kind]

    def _type_of(self, holder: Var | Column) -> str:
        with self._in_lanes(self._bits_of(holder)):
            return self._type(holder.kind)

    def _resized(self, text: str, bits: int, wanted: int) -> str:
        how = f"{'sext' if bits < wanted else 'trunc'} {_vector(f'i{bits}')} {text} to {_vector(f'i{wanted}')}"
        return text if bits == wanted else self._let(how)

    def _shared(self, text: str, kind: type = int) -> str:
        if not self._bits:
            return text
        if not text.startswith("%"):  # a constant that does not fit is on a way that no trial takes
            return (
                f"splat ({self._in_a_lane(kind)} {np.int64(text).astype(f'int{self._bits}') if kind is int else text})"
            )
        type_ = _vector(TYPES[kind])
        first = self._let(f"insertelement {type_} poison, {TYPES[kind]} {text}, i64 0")
        text = self._let(f"shufflevector {type_} {first}, {type_} poison, {_vector('i32')} zeroinitializer")
        return self._resized(text, 64, self._bits) if kind is int else text

    def _get(self, atom: Atom, like: Var | None = None) -> str:
        text = super()._get(atom, like)
        if atom not in self._varying:
            return self._shared(text, like.kind if like else kind_of(atom))
        return self._resized(text, self._bits_of(atom), self._bits) if atom.kind is int else text

    def _as(self, atom: Atom, var: Var) -> str:
        with self._in_lanes(self._bits_of(var)):
            return self._get(atom, var)

    def _step(self, step: Step) -> None:
        if step.op in ("load", "store"):
            self._in_a_column(step)
        elif self._varying.isdisjoint((step.result, *step.inputs)):
            super()._step(step)
        else:
            result = step.result
            with self._in_lanes(_bits_to_work_in(step)):
                if step.op in ("look_up", "ask", "rank"):
                    self._mask, step = self._get(step.inputs[-1]), replace(step, inputs=step.inputs[:-1])
                super()._step(step)
                if result and result.kind is int:
                    self._names[result] = self._resized(self._names[result], self._bits, self._bits_of(result))

    def _place(self, column: Column, slot: str, item: str = "0") -> str:
        if column in self._inputs:
            return super()._place(column, slot, item)
        place = self._do("add", self._do("mul", item, column.slots), slot) if item != "0" else slot
        return self._entry(self._type_of(column), self._starts[column], place)

    def _in_a_column(self, step: Step) -> None:
        entry, type_ = self._place(step.detail, *map(self._get, step.inputs[:2])), self._type_of(step.detail)
        if step.result:
            alignment = ", align 8" if step.detail in self._inputs else ""
            self._names[step.result] = self._let(f"load {type_}, ptr {entry}{alignment}")
        else:
            self._write(type_, self._as(step.inputs[2], step.detail), entry)

    def _copy_one(self, column: Column, place: str, bits: int, entry: str) -> None:
        value = self._let(f"load {self._type_of(column)}, ptr {self._place(column, place)}")
        with self._in_lanes(self._bits_of(column)):
            value = self._resized(self._as_int64(value, column.kind), self._bits, bits)
        self._lines.append(f"store {_vector(f'i{bits}')} {value}, ptr {entry}, align 1")

    def _has_a_trial(self, test: str) -> str:
        return self._let(self._call("i1", f"llvm.vector.reduce.or.v{LANES}i1", (_vector("i1"), test)))

    def _any(self, step: Step, mask: str) -> str:
        return self._has_a_trial(mask) if self._bits else mask

    def _require(self, test: str, otherwise: str) -> None:
        if self._bits:
            failing = self._do("and", self._mask, self._do("xor", test, True, kind=bool), kind=bool)
            test = self._let(f"xor i1 {self._has_a_trial(failing)}, true")
        super()._require(test, otherwise)

    def _fetch(self, array: str, index: str, type_: str = "i64", stride: str = "i64") -> str:
        """Lanes that are masked out read nothing, and get 0."""
        if not self._bits:
            return super()._fetch(array, index)
        entries = _vector("ptr"), self._let(f"getelementptr {stride}, ptr {array}, {self._type(int)} {index}")
        arguments = entries, ("i32", 1), (_vector("i1"), self._mask), (_vector(type_), "zeroinitializer")
        return self._let(self._call(_vector(type_), f"llvm.masked.gather.v{LANES}{type_}.v{LANES}p0", *arguments))

    def _ask(self, step: Step, *keys: str) -> str:
        if not step.detail.has_array:
            self._require(self._get(False), "singly")
            return self._get(None, step.result)
        return self._from_int64(self._laid_out(step, keys, "singly"), kind_of(step.result))

    def _divided(self, step: Step, one: str, other: str) -> str:
        """The processor divides only floats in lanes."""
        if not self._bits or any(abs(end) > _EXACT for each in step.inputs for end in range_of(each)):
            return super()._divided(step, one, other)
        ratio = self._do("fdiv", self._float(step, one), self._float(step, other), kind=float)
        times = self._do("freeze", self._convert("fptosi", self._function("floor", ratio, kind=float), float, int))
        return times if step.op == "div" else self._do("sub", one, self._do("mul", times, other))

    def _guide(self, guides: str, place: str) -> str:
        """The least that a lane can read is two entries, so the second is dropped."""
        pair = self._fetch(guides, place, "i32", stride="i16")
        return self._resized(self._resized(pair, 32, 16), 16, 64)

    def _only_where(self, test: str) -> str:
        self._mask = test
        return test


def _bits_to_work_in(step: Step) -> int:
    """Enough for all of its numbers. Tables hold 64 bits, and a lane cannot be shifted by its whole width."""
    numbers = [step.result, *step.inputs[: 1 if step.op == "assume" else None]]
    if step.op in ("look_up", "ask") or not all(kind_of(each) in (int, bool) for each in numbers):
        return 64
    return _bits_for(
        *(end for each in numbers for end in range_of(each)), 2 ** step.inputs[1] if step.op == "shift" else 0
    )

"""Write a program out as LLVM's assembly, for one trial after another.

The columns of the trial in hand lie end to end in one small block of memory. Every other array is reached through a
list of addresses, so that the code is the same for any program that differs only in its tables.
"""

from collections.abc import Sequence
from itertools import count
from typing import Any, cast

import numpy as np

from sim.arrays import Array
from sim.translate import Bits
from sim.translate.ranges import range_of
from sim.translate.steps import MOST_TURNS, Atom, Block, Column, If, Loop, Program, Reason, Step, Var, kind_of
from sim.translate.tables import GUIDE_BITS, UNFILLED, to_int64

FIXED = ("stop", "ask", "keys", "which", "failures", "beginnings")
"""The first addresses: a stop flag, Python's function for a missing entry, room for its keys, and three arrays."""

_MOST_AHEAD = 40
_TYPES = {bool: "i1", int: "i64", Bits: "i64", float: "double"}
_INSTRUCTIONS = {
    int: {name: name for name in ("add", "sub", "mul", "and", "or", "xor")}
    | {"mix": "mul", "shift": "ashr", "top": "lshr"}
    | {"lt": "icmp slt", "le": "icmp sle", "eq": "icmp eq", "ne": "icmp ne"},
    float: {"add": "fadd", "sub": "fsub", "mul": "fmul", "divide": "fdiv", "fmod": "frem"}
    | {"lt": "fcmp olt", "le": "fcmp ole", "eq": "fcmp oeq", "ne": "fcmp une"},
}
_FUNCTIONS = {"min": "llvm.smin.i64", "max": "llvm.smax.i64", "abs": "llvm.fabs.f64", "log": "log"} | {
    name: f"llvm.{name}.f64" for name in ("floor", "rint", "sqrt")
}
_HEAD = "define i64 @play(ptr noalias %memory, ptr noalias %addresses, i64 %trials, i64 %first, i64 %end) nounwind {"
_DECLARATIONS = [
    *(f"declare i64 @llvm.s{name}.i64(i64, i64)" for name in ("min", "max")),
    *(f"declare double @{name}(double)" for name in _FUNCTIONS.values() if "i64" not in name),
    "declare i64 @llvm.fptosi.sat.i64.f64(double)",
    "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)",
    '!0 = !{!"branch_weights", i32 2000, i32 1}',
]


class Assembly:
    """`text` defines `play(memory, addresses, trials, first, end)`. That gives the trial that it stopped before."""

    def __init__(self, program: Program, output_types: Sequence[Any]) -> None:
        self.reasons: dict[Reason | None, int] = {None: 0}
        self.endless: set[int] = set()
        """The reasons for which it stops at once, so that Python can see whether a loop ever ends."""
        self.arrays: list[Array] = []
        """The arrays whose addresses follow the `FIXED` ones, the inputs' and the outputs'."""
        self.tables: list[Any] = []
        self._inputs = list(program.inputs.values())
        self._first_array = len(FIXED) + len(program.inputs) + len(program.outputs)
        self.columns = sorted(
            (each for each in program.columns() if each not in self._inputs), key=lambda each: each.initial is None
        )
        self._offsets = dict(zip(self.columns, np.cumsum([0, *map(_size, self.columns)]).tolist(), strict=False))
        self._lines: list[str] = []
        self._names: dict[Var, str] = {}
        self._numbers, self._here = count(), "entry"
        self._trial_after_trial(program, output_types)
        self.text = "\n".join([_HEAD, "entry:", *self._lines, "}", *_DECLARATIONS])

    def _trial_after_trial(self, program: Program, output_types: Sequence[Any]) -> None:
        self._lines += ["br label %trial", "trial:", "%t = phi i64 [%first, %entry], [%later, %next]"]
        self._here, size = "trial", sum(_size(each) for each in self.columns if each.initial is not None)
        self._lines.append(f"%case = load i64, ptr {self._entry('i64', self._fixed('which'), '%t')}")
        beginning = self._entry("i64", self._fixed("beginnings"), self._let(f"mul i64 %case, {size}"))
        self._lines.append(f"call void @llvm.memcpy.p0.p0.i64(ptr %memory, ptr {beginning}, i64 {8 * size}, i1 false)")
        self._block(program.body)
        for at, (column, dtype) in enumerate(zip(program.outputs.values(), output_types, strict=True)):
            self._copy_out(column, self._address(len(FIXED) + len(self._inputs) + at), dtype)
        self._lines.append("br label %next")
        for number in range(1, len(self.reasons)):
            self._begin(f"fail{number}")
            self._write("i32", number, self._entry("i32", self._fixed("failures"), "%t"))
            self._lines.append(f"br label %{'stop' if number in self.endless else 'next'}")
        self._begin("next")
        self._lines.append("%later = add i64 %t, 1")
        has_more = self._let(f"and i1 {self._let('icmp slt i64 %later, %end')}, {self._may_go_on()}")
        self._lines += [f"br i1 {has_more}, label %trial, label %all", "all:", "ret i64 %later", "stop:", "ret i64 %t"]

    def _let(self, text: str) -> str:
        self._lines.append(f"{(name := f'%v{next(self._numbers)}')} = {text}")
        return name

    def _labels(self, many: int) -> list[str]:
        return [f"b{next(self._numbers)}" for _ in range(many)]

    def _begin(self, label: str) -> None:
        self._lines.append(f"{label}:")
        self._here = label

    def _jump(self, label: str) -> str:
        """Jump, and give the label that it was from."""
        self._lines.append(f"br label %{label}")
        return self._here

    def _require(self, test: str, otherwise: str) -> None:
        (label,) = self._labels(1)
        self._lines.append(f"br i1 {test}, label %{label}, label %{otherwise}, !prof !0")
        self._begin(label)

    def _failure(self, reason: Reason | None) -> str:
        return f"fail{self.reasons.setdefault(reason, len(self.reasons))}"

    def _entry(self, type_: str, array: str, index: str | int) -> str:
        return self._let(f"getelementptr {type_}, ptr {array}, i64 {index}")

    def _read(self, type_: str, array: str, index: str | int) -> str:
        return self._let(f"load {type_}, ptr {self._entry(type_, array, index)}")

    def _write(self, type_: str, value: str | int, entry: str) -> None:
        self._lines.append(f"store {type_} {value}, ptr {entry}")

    def _address(self, place: int) -> str:
        return self._read("ptr", "%addresses", place)

    def _fixed(self, name: str) -> str:
        return self._address(FIXED.index(name))

    def _array(self, array: Array) -> str:
        self.arrays.append(array)
        return self._address(self._first_array + len(self.arrays) - 1)

    def _may_go_on(self) -> str:
        return self._let(f"icmp eq i64 0, {self._let(f'load volatile i64, ptr {self._fixed(FIXED[0])}')}")

    def _get(self, atom: Atom, like: Var | None = None) -> str:
        """The text for a number. Where any value will do, it is one in the range of `like`."""
        if type(atom) is Var:
            return self._names[atom]
        if atom is None and like:
            atom = max(like.low, min(like.high, 0)) if like.kind is int else like.kind(0)
        if type(atom) is float:
            return f"0x{to_int64(atom) % 2**64:016X}"
        return str(atom).lower() if type(atom) is bool else str(to_int64(atom))

    def _as_int64(self, text: str, kind: type) -> str:
        if kind is bool:
            return self._let(f"zext i1 {text} to i64")
        return self._let(f"bitcast double {text} to i64") if kind is float else text

    def _from_int64(self, text: str, kind: type) -> str:
        if kind is bool:
            return self._let(f"icmp ne i64 {text}, 0")
        return self._let(f"bitcast i64 {text} to double") if kind is float else text

    def _block(self, block: Block) -> None:
        for node in block:
            if isinstance(node, If):
                self._if(node)
            elif isinstance(node, Loop):
                self._loop(node)
            else:
                name = getattr(self, f"_{node.op}", self._arithmetic)(node, *map(self._get, node.inputs))
                if node.result:
                    self._names[node.result] = name

    def _arithmetic(self, step: Step, *inputs: str) -> str:
        op, kind = step.op, kind_of(step.inputs[0])
        type_ = _TYPES[kind]
        if op == "abs" and kind is int:
            return self._let(f"call i64 @llvm.smax.i64(i64 {inputs[0]}, i64 {self._let(f'sub i64 0, {inputs[0]}')})")
        if op in _FUNCTIONS:
            return self._let(f"call {type_} @{_FUNCTIONS[op]}({', '.join(f'{type_} {each}' for each in inputs)})")
        return self._let(f"{_INSTRUCTIONS[float if kind is float else int][op]} {type_} {', '.join(inputs)}")

    def _not(self, step: Step, test: str) -> str:
        return self._let(f"xor i1 {test}, true")

    def _int(self, step: Step, number: str) -> str:
        if kind_of(step.inputs[0]) is bool:
            return self._as_int64(number, bool)
        return self._let(f"call i64 @llvm.fptosi.sat.i64.f64(double {number})")

    def _float(self, step: Step, number: str) -> str:
        return self._let(f"sitofp i64 {number} to double")

    def _div(self, step: Step, one: str, other: str) -> str:
        """The machine rounds towards 0 and Python down. A divisor of 0 has failed a check, or its result is unused."""
        (low, _), (least, most) = map(range_of, step.inputs)
        if least <= 0 <= most:
            other = self._let(f"select i1 {self._let(f'icmp eq i64 {other}, 0')}, i64 1, i64 {other}")
        if low >= 0 and least >= 0:
            return self._let(f"{'udiv' if step.op == 'div' else 'urem'} i64 {one}, {other}")
        times = self._let(f"sdiv i64 {one}, {other}")
        rest = self._let(f"sub i64 {one}, {self._let(f'mul i64 {times}, {other}')}")
        is_unlike = self._let(f"icmp slt i64 {self._let(f'xor i64 {rest}, {other}')}, 0")
        is_over = self._let(f"and i1 {is_unlike}, {self._let(f'icmp ne i64 {rest}, 0')}")
        found, correction = (times, "-1") if step.op == "div" else (rest, other)
        return self._let(f"add i64 {found}, {self._let(f'select i1 {is_over}, i64 {correction}, i64 0')}")

    _mod = _div

    def _select(self, step: Step, test: str, if_so: str, if_not: str) -> str:
        type_ = _TYPES[kind_of(step.result)]
        return self._let(f"select i1 {test}, {type_} {if_so}, {type_} {if_not}")

    def _assume(self, step: Step, number: str, least: str, most: str) -> str:
        return number

    def _case(self, step: Step) -> str:
        return "%case"

    def _check(self, step: Step, test: str) -> None:
        self._require(test, self._failure(step.reason))

    def _within(self, step: Step, number: str, least: str, most: str) -> str:
        span = to_int64(step.inputs[2] - step.inputs[1])
        self._check(step, self._let(f"icmp ule i64 {self._let(f'sub i64 {number}, {least}')}, {span}"))
        return number

    def _place(self, column: Column, slot: str, item: str = "0") -> str:
        if column in self._inputs:
            row = self._let(f"add i64 {self._let(f'mul i64 {slot}, %trials')}, %t")
            return self._entry("i64", self._address(len(FIXED) + self._inputs.index(column)), row)
        if not item.isdigit():
            slot, item = self._let(f"add i64 {self._let(f'mul i64 {item}, {column.slots}')}, {slot}"), "0"
        start = self._offsets[column] + int(item) * column.slots
        return self._let(f"getelementptr [1 x i64], ptr %memory, i64 {start}, i64 {slot}")

    def _load(self, step: Step, slot: str, item: str) -> str:
        return self._from_int64(self._let(f"load i64, ptr {self._place(step.detail, slot, item)}"), step.detail.kind)

    def _store(self, step: Step, slot: str, item: str, value: str) -> None:
        self._write("i64", self._as_int64(value, step.detail.kind), self._place(step.detail, slot, item))

    def _look_up(self, step: Step, index: str) -> str:
        low, high = range_of(step.inputs[0])
        if low < 0:
            index = self._let(f"call i64 @llvm.smax.i64(i64 {index}, i64 0)")
        if high >= len(step.detail):
            index = self._let(f"call i64 @llvm.smin.i64(i64 {index}, i64 {len(step.detail) - 1})")
        return self._from_int64(self._read("i64", self._array(as_int64(step.detail)), index), kind_of(step.result))

    def _ask(self, step: Step, *keys: str) -> str:
        """Look in the table's array, and call Python if the entry is not there."""
        keys = tuple(self._as_int64(text, kind_of(each)) for text, each in zip(keys, step.inputs, strict=True))
        table, (slow, done), ways = step.detail, self._labels(2), []
        if table.has_array:
            header, place = self._array(table.header), "0"
            for at, key in enumerate(keys):
                offset = self._let(f"sub i64 {key}, {self._read('i64', header, 1 + at)}")
                size = self._read("i64", header, 1 + len(keys) + at)
                self._require(self._let(f"icmp ult i64 {offset}, {size}"), slow)
                place = self._let(f"add i64 {self._let(f'mul i64 {place}, {size}')}, {offset}")
            found = self._read("i64", self._read("ptr", header, 0), place)
            self._require(self._let(f"icmp ne i64 {found}, {UNFILLED}"), slow)
            ways.append(f"[{found}, %{self._here}]")
        self._jump(done if table.has_array else slow)
        self._begin(slow)
        room = self._fixed("keys")
        for at, key in enumerate(keys):
            self._write("i64", key, self._entry("i64", room, at))
        self.tables.append(table)
        has_answer = self._let(f"call i64 {self._fixed('ask')}(i64 {len(self.tables) - 1})")
        self._check(step, self._from_int64(has_answer, bool))
        ways.append(f"[{self._read('i64', room, 0)}, %{self._jump(done)}]")
        self._begin(done)
        return self._from_int64(self._let(f"phi i64 {', '.join(ways)}"), kind_of(step.result))

    def _rank(self, step: Step, which: str, bits: str) -> str:
        """The guide nearly always settles it. If not, go along the edges from the least rank that it allows."""
        header, (search, scan, found, done) = self._array(step.detail[0].header), self._labels(4)
        top = self._let(f"lshr i64 {bits}, {64 - GUIDE_BITS}")
        place = self._let(f"add i64 {self._let(f'shl i64 {which}, {GUIDE_BITS}')}, {top}")
        guide = self._let(f"sext i16 {self._read('i16', self._read('ptr', header, 0), place)} to i64")
        self._require(self._let(f"icmp sge i64 {guide}, 0"), search)
        settled = self._jump(done)
        self._begin(search)
        edges = self._entry("i64", self._read("ptr", header, 2), self._read("i64", self._read("ptr", header, 1), which))
        least, wanted = self._let(f"sub i64 -1, {guide}"), self._let(f"lshr i64 {bits}, 11")
        self._jump(scan)
        self._begin(scan)
        rank = self._let(f"phi i64 [{least}, %{search}], [%{scan}.next, %{scan}]")
        is_past = self._let(f"icmp sle i64 {self._read('i64', edges, rank)}, {wanted}")
        self._lines += [f"%{scan}.next = add i64 {rank}, 1", f"br i1 {is_past}, label %{scan}, label %{found}"]
        self._begin(found)
        self._jump(done)
        self._begin(done)
        return self._let(f"phi i64 [{guide}, %{settled}], [{rank}, %{found}]")

    def _sort(self, step: Step, length: str) -> None:
        """Each item's place is the number that go before it. That is more work than a sort, but has no branches."""
        *keys, order = step.detail

        def place_one(item: str) -> None:
            def is_earlier(other: str) -> str:
                is_before = self._let(f"icmp slt i64 {other}, {item}")
                for column in reversed(keys):
                    type_, how = _TYPES[column.kind], _INSTRUCTIONS[column.kind]
                    pair = ", ".join(
                        self._let(f"load {type_}, ptr {self._place(column, each)}") for each in (other, item)
                    )
                    tie = self._let(f"and i1 {self._let(how['eq'] + f' {type_} {pair}')}, {is_before}")
                    is_before = self._let(f"or i1 {self._let(how['lt'] + f' {type_} {pair}')}, {tie}")
                return self._as_int64(is_before, bool)

            self._write("i64", item, self._place(order, self._repeat(length, is_earlier)))

        self._repeat(length, place_one)

    def _repeat(self, times: str | int, turn: Any) -> str:
        """A plain loop. `turn` is given its counter. Gives the total of any numbers that the turns give."""
        test, body, end, done = self._labels(4)
        before = self._jump(test)
        self._begin(test)
        counter, total = (self._let(f"phi i64 [0, %{before}], [%{test}.{name}, %{end}]") for name in ("next", "total"))
        self._lines.append(f"br i1 {self._let(f'icmp slt i64 {counter}, {times}')}, label %{body}, label %{done}")
        self._begin(body)
        self._lines.append(f"%{test}.total = add i64 {total}, {turn(counter) or 0}")
        self._jump(end)
        self._lines += [f"{end}:", f"%{test}.next = add i64 {counter}, 1", f"br label %{test}"]
        self._begin(done)
        return total

    def _copy_out(self, column: Column, array: str, dtype: Any) -> None:
        type_ = f"i{8 * dtype.itemsize}"

        def copy(place: str) -> None:
            value = self._let(f"load i64, ptr {self._place(column, place)}")
            value = value if type_ == "i64" else self._let(f"trunc i64 {value} to {type_}")
            row = self._let(f"mul i64 {place}, %trials")
            self._write(type_, value, self._entry(type_, array, self._let(f"add i64 {row}, %t")))

        if _size(column) > 2:
            self._repeat(_size(column), copy)
        else:
            for place in range(_size(column)):
                copy(str(place))

    def _if(self, node: If) -> None:
        test, ways = self._get(node.test), (node.then, node.otherwise)
        if _leads_to_a_roll(node):
            test, ways = self._rolled_ahead(node)
        then, otherwise, done = self._labels(3)
        self._lines.append(f"br i1 {test}, label %{then}, label %{otherwise}")
        ends = []
        for label, block in zip((then, otherwise), ways, strict=True):
            self._begin(label)
            self._block(block)
            ends.append(self._jump(done))
        self._begin(done)
        for result, *values in node.joins:
            self._names[result] = self._phi(result, values, ends)

    def _rolled_ahead(self, node: If) -> tuple[str, tuple[Block, Block]]:
        """Make one branch of several, such as to hit, to parry and to save. A wrong guess costs more than a roll."""
        passes = "true"
        while True:
            test = self._get(node.test) if node.then else self._let(f"xor i1 {self._get(node.test)}, true")
            passes, way = self._let(f"and i1 {passes}, {test}"), node.then or node.otherwise
            if not _leads_to_a_roll(node):
                return passes, (way, [])
            self._block(way[:-1])
            node = cast(If, way[-1])

    def _phi(self, result: Var, values: Sequence[Atom], labels: Sequence[str]) -> str:
        ways = (f"[{self._get(value, result)}, %{label}]" for value, label in zip(values, labels, strict=True))
        return self._let(f"phi {_TYPES[result.kind]} {', '.join(ways)}")

    def _loop(self, node: Loop) -> None:
        body, done = self._labels(2)
        before, insides = self._here, [each for each in node.carried if each.inside]
        self._lines.append(f"br i1 {self._get(node.enters)}, label %{body}, label %{done}")
        self._begin(body)
        at = len(self._lines)
        self._names |= {each: f"%{body}.{n}" for n, each in enumerate([node.turn, *(each.inside for each in insides)])}
        self._block(node.body)
        later = self._let(f"add i64 {self._names[node.turn]}, 1")
        if node.reason:
            self._require(self._let(f"icmp slt i64 {later}, {MOST_TURNS}"), self._failure(node.reason))
            self.endless.add(self.reasons[node.reason])
        if node.turn.high > 16:
            self._require(self._may_go_on(), "stop")
        self._lines.append(f"br i1 {self._get(node.goes_on)}, label %{body}, label %{done}")
        last, phis = self._here, [f"{self._names[node.turn]} = phi i64 [0, %{before}], [{later}, %{self._here}]"]
        for inside, first, next_, _ in insides:
            ways = f"[{self._get(first, inside)}, %{before}], [{self._get(next_, inside)}, %{last}]"
            phis.append(f"{self._names[inside]} = phi {_TYPES[inside.kind]} {ways}")
        self._lines[at:at] = phis
        self._begin(done)
        for _, first, next_, after in node.carried:
            if after:
                self._names[after] = self._phi(after, (first, next_), (before, last))


def _is_one_way(node: Any) -> bool:
    return isinstance(node, If) and not node.joins and not (node.then and node.otherwise)


def _leads_to_a_roll(node: If) -> bool:
    """Whether all that it does is a few steps that roll, and cannot store or fail, and then a like branch."""
    way = node.then or node.otherwise
    if not (_is_one_way(node) and 0 < len(way) <= _MOST_AHEAD and _is_one_way(way[-1])):
        return False
    ops = [each.op for each in way[:-1] if isinstance(each, Step) and each.result and not each.reason]
    return len(ops) == len(way) - 1 and "mix" in ops


def _size(column: Column) -> int:
    return column.items * column.slots


def as_int64(array: Array) -> Array:
    return array.view(np.int64) if array.itemsize == 8 else array.astype(np.int64)

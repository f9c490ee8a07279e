"""Write a program out as LLVM's assembly, for one trial after another.

The columns of the trial in hand lie end to end in one small block of memory. Every other array is reached through a
list of addresses, so that the code is the same for any program that differs only in its tables.
"""

import re
from collections.abc import Sequence
from itertools import accumulate, count
from typing import Any, cast

from sim.arrays import Array
from sim.translate import Bits
from sim.translate.ranges import range_of
from sim.translate.steps import MOST_TURNS, Atom, Block, Column, If, Loop, Program, Reason, Step, Var, Visitor, kind_of
from sim.translate.tables import GUIDE_BITS, UNFILLED, as_int64, to_int64

FIXED = ("stop", "ask", "keys", "singly", "which", "failures", "beginnings")
"""The first addresses: a stop flag, Python's function for a missing entry, room for its keys, the machine code that
plays one trial after another, and three arrays."""

_MOST_AHEAD = 40
TYPES = {bool: "i1", int: "i64", Bits: "i64", float: "double"}
_INSTRUCTIONS = {
    int: {name: name for name in ("add", "sub", "mul", "and", "or", "xor")}
    | {"mix": "mul", "shift": "ashr", "top": "lshr"}
    | {"lt": "icmp slt", "le": "icmp sle", "eq": "icmp eq", "ne": "icmp ne"},
    float: {"add": "fadd", "sub": "fsub", "mul": "fmul", "divide": "fdiv", "fmod": "frem"}
    | {"lt": "fcmp olt", "le": "fcmp ole", "eq": "fcmp oeq", "ne": "fcmp une"},
}
_FUNCTIONS = {"min": "smin", "max": "smax", "abs": "fabs"} | {name: name for name in ("floor", "rint", "sqrt", "log")}
_HEAD = "define i64 @play(ptr noalias %memory, ptr noalias %addresses, i64 %trials, i64 %first, i64 %end) nounwind {"
_LIKELY = '!0 = !{!"branch_weights", i32 2000, i32 1}'

Operand = str | int
"""The text for a value, or a whole number."""


class Assembly(Visitor):
    """`text` defines `play(memory, addresses, trials, first, end)`. That gives the trial that it stopped before."""

    def __init__(self, program: Program, output_types: Sequence[Any], arrays: list[Array]) -> None:
        self.reasons: dict[Reason | None, int] = {None: 0}
        self.arrays = arrays
        """Those whose addresses follow the `FIXED` ones, the inputs' and the outputs'. It adds its own."""
        self.tables: list[Any] = []
        self._endless: set[Reason | None] = set()
        """The reasons for which it stops at once, so that Python can see whether a loop ever ends."""
        self._inputs = list(program.inputs.values())
        self._first_array = len(FIXED) + len(program.inputs) + len(program.outputs)
        self.columns = sorted(
            (each for each in program.columns() if each not in self._inputs), key=lambda each: each.initial is None
        )
        self._lines: list[str] = []
        self._names: dict[Var, str] = {}
        self._declarations: dict[str, str] = {}
        self._numbers, self._here = count(), "entry"
        self._trial_after_trial(program, output_types)
        self.text = "\n".join([_HEAD, "entry:", *self._lines, "}", *self._declarations.values(), _LIKELY])

    def _trial_after_trial(self, program: Program, output_types: Sequence[Any]) -> None:
        self._starts = self._room_for_columns()
        self._jump("trial")
        self._begin("trial")
        self._lines.append("%t = phi i64 [%first, %entry], [%later, %next]")
        self._lines.append(f"%case = load i64, ptr {self._entry('i64', self._fixed('which'), '%t')}")
        self._begin_trial()
        self.visit(program.body)
        for at, (column, dtype) in enumerate(zip(program.outputs.values(), output_types, strict=True)):
            self._copy_out(column, self._address(len(FIXED) + len(self._inputs) + at), 8 * dtype.itemsize)
        self._jump("next")
        self._ways_out()
        self._begin("next")
        has_more = self._do("and", self._do("icmp slt", "%later", "%end"), self._may_go_on(), kind=bool)
        self._lines += [f"br i1 {has_more}, label %trial, label %all", "all:", "ret i64 %later", "stop:", "ret i64 %t"]

    def _room_for_columns(self) -> dict[Column, Any]:
        """Where each begins in the block of memory."""
        return dict(zip(self.columns, accumulate((each.size for each in self.columns), initial=0), strict=False))

    def _begin_trial(self) -> None:
        """Fill the columns, and say which trial comes `%later`."""
        size = sum(each.size for each in self.columns if each.initial is not None)
        beginning = self._entry("i64", self._fixed("beginnings"), self._do("mul", "%case", size))
        copied = ("ptr", "%memory"), ("ptr", beginning), ("i64", 8 * size), ("i1", "false")
        self._lines += [self._call("void", "llvm.memcpy.p0.p0.i64", *copied), "%later = add i64 %t, 1"]

    def _ways_out(self) -> None:
        """The label of each `_failure`."""
        for reason, number in list(self.reasons.items())[1:]:
            self._begin(f"fail{number}")
            self._write("i32", number, self._entry("i32", self._fixed("failures"), "%t"))
            self._jump("stop" if reason in self._endless else "next")

    def _let(self, text: str) -> str:
        self._lines.append(f"{(name := f'%v{next(self._numbers)}')} = {text}")
        return name

    def _type(self, kind: type) -> str:
        """For the step in hand."""
        return TYPES[kind]

    def _type_of(self, holder: Var | Column) -> str:
        return TYPES[holder.kind]

    def _shared(self, text: str) -> str:
        """A whole number that is not the trial's own, such as a table's size, in the form that its own numbers have."""
        return text

    def _text(self, operand: Operand) -> str:
        return operand if isinstance(operand, str) else self._get(operand)

    def _do(self, instruction: str, *operands: Operand, kind: type = int) -> str:
        return self._let(f"{instruction} {self._type(kind)} {', '.join(map(self._text, operands))}")

    def _choose(self, test: str, if_so: Operand, if_not: Operand, kind: type = int) -> str:
        ways = (f"{self._type(kind)} {self._text(each)}" for each in (if_so, if_not))
        return self._do("select", test, *ways, kind=bool)

    def _convert(self, instruction: str, text: str, kind: type, wanted: type) -> str:
        return self._let(f"{instruction} {self._type(kind)} {text} to {self._type(wanted)}")

    def _call(self, type_: str, function: str, *arguments: tuple[str, Operand]) -> str:
        """The instruction that calls one of LLVM's own functions. Each argument comes with its type."""
        self._declarations[function] = f"declare {type_} @{function}({', '.join(each for each, _ in arguments)})"
        return f"call {type_} @{function}({', '.join(f'{each} {value}' for each, value in arguments)})"

    def _function(self, name: str, *operands: Operand, kind: type = int) -> str:
        """LLVM names a function for its type as well, such as `smax.i64` or `floor.v32f64`."""
        type_ = self._type(kind)
        suffix = re.sub(r"<(\d+) x (\w+)>", r"v\1\2", type_).replace("double", "f64")
        return self._let(self._call(type_, f"llvm.{name}.{suffix}", *((type_, self._text(each)) for each in operands)))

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

    def _fetch(self, array: str, index: str) -> str:
        """The trial's entry in a table."""
        return self._read("i64", array, index)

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

    def _as(self, atom: Atom, var: Var) -> str:
        """The text for a number, in the form that `var` has."""
        return self._get(atom, var)

    def _as_int64(self, text: str, kind: type) -> str:
        return self._convert("zext" if kind is bool else "bitcast", text, kind, int) if kind in (bool, float) else text

    def _from_int64(self, text: str, kind: type) -> str:
        if kind is bool:
            return self._do("icmp ne", text, 0)
        return self._convert("bitcast", text, int, float) if kind is float else text

    def _step(self, step: Step) -> None:
        name = getattr(self, f"_{step.op}", self._arithmetic)(step, *map(self._get, step.inputs))
        if step.result:
            self._names[step.result] = name

    def _arithmetic(self, step: Step, *inputs: str) -> str:
        op, kind = step.op, kind_of(step.inputs[0])
        if op == "abs" and kind is int:
            return self._function("smax", inputs[0], self._do("sub", 0, inputs[0]))
        if op in _FUNCTIONS:
            return self._function(_FUNCTIONS[op], *inputs, kind=kind)
        return self._do(_INSTRUCTIONS[float if kind is float else int][op], *inputs, kind=kind)

    def _not(self, step: Step, test: str) -> str:
        return self._do("xor", test, True, kind=bool)

    def _int(self, step: Step, number: str) -> str:
        if kind_of(step.inputs[0]) is bool:
            return self._as_int64(number, bool)
        return self._do("freeze", self._convert("fptosi", number, float, int))

    def _float(self, step: Step, number: str) -> str:
        return self._convert("sitofp", number, int, float)

    def _div(self, step: Step, one: str, other: str) -> str:
        """A divisor of 0 has failed a check, or its result is unused."""
        least, most = range_of(step.inputs[1])
        if least <= 0 <= most:
            other = self._choose(self._do("icmp eq", other, 0), 1, other)
        return self._divided(step, one, other)

    _mod = _div

    def _divided(self, step: Step, one: str, other: str) -> str:
        """The machine rounds towards 0, and Python down."""
        if all(low >= 0 for low, _ in map(range_of, step.inputs)):
            return self._do("udiv" if step.op == "div" else "urem", one, other)
        times = self._do("sdiv", one, other)
        rest = self._do("sub", one, self._do("mul", times, other))
        is_unlike = self._do("icmp slt", self._do("xor", rest, other), 0)
        is_over = self._do("and", is_unlike, self._do("icmp ne", rest, 0), kind=bool)
        found, correction = (times, -1) if step.op == "div" else (rest, other)
        return self._do("add", found, self._choose(is_over, correction, 0))

    def _select(self, step: Step, test: str, if_so: str, if_not: str) -> str:
        return self._choose(test, if_so, if_not, kind_of(step.result))

    def _assume(self, step: Step, number: str, least: str, most: str) -> str:
        return number

    def _case(self, step: Step) -> str:
        return "%case"

    def _check(self, step: Step, test: str) -> None:
        self._require(test, self._failure(step.reason))

    def _within(self, step: Step, number: str, least: str, most: str) -> str:
        span = to_int64(step.inputs[2] - step.inputs[1])
        self._check(step, self._do("icmp ule", self._do("sub", number, least), span))
        return number

    def _place(self, column: Column, slot: str, item: str = "0") -> str:
        if column in self._inputs:
            row = self._let(f"add i64 {self._let(f'mul i64 {slot}, %trials')}, %t")
            return self._entry("i64", self._address(len(FIXED) + self._inputs.index(column)), row)
        if not item.isdigit():
            slot, item = self._let(f"add i64 {self._let(f'mul i64 {item}, {column.slots}')}, {slot}"), "0"
        start = self._starts[column] + int(item) * column.slots
        return self._let(f"getelementptr [1 x i64], ptr %memory, i64 {start}, i64 {slot}")

    def _load(self, step: Step, slot: str, item: str) -> str:
        return self._from_int64(self._let(f"load i64, ptr {self._place(step.detail, slot, item)}"), step.detail.kind)

    def _store(self, step: Step, slot: str, item: str, value: str) -> None:
        self._write("i64", self._as_int64(value, step.detail.kind), self._place(step.detail, slot, item))

    def _look_up(self, step: Step, index: str) -> str:
        low, high = range_of(step.inputs[0])
        if low < 0:
            index = self._function("smax", index, 0)
        if high >= len(step.detail):
            index = self._function("smin", index, len(step.detail) - 1)
        return self._from_int64(self._fetch(self._array(as_int64(step.detail)), index), kind_of(step.result))

    def _laid_out(self, step: Step, keys: Sequence[str], if_missing: str) -> str:
        """An entry of a `LazyTable`'s array."""
        header, place = self._array(step.detail.header), ""
        for at, (key, kind) in enumerate(zip(keys, step.detail.keys, strict=True)):
            low, size = (self._shared(self._read("i64", header, 1 + each)) for each in (at, len(keys) + at))
            offset = self._do("sub", self._as_int64(key, kind), low)
            self._require(self._do("icmp ult", offset, size), if_missing)
            place = self._do("add", self._do("mul", place, size), offset) if place else offset
        found = self._fetch(self._read("ptr", header, 0), place or self._get(0))
        self._require(self._do("icmp ne", found, UNFILLED), if_missing)
        return found

    def _ask(self, step: Step, *keys: str) -> str:
        """Look in the table's array, and call Python if the entry is not there."""
        table, (slow, done) = step.detail, self._labels(2)
        ways = [f"[{self._laid_out(step, keys, slow)}, %{self._here}]"] if table.has_array else []
        self._jump(done if table.has_array else slow)
        self._begin(slow)
        room = self._fixed("keys")
        for at, (key, atom) in enumerate(zip(keys, step.inputs, strict=True)):
            self._write("i64", self._as_int64(key, kind_of(atom)), self._entry("i64", room, at))
        self.tables.append(table)
        has_answer = self._let(f"call i64 {self._fixed('ask')}(i64 {len(self.tables) - 1})")
        self._check(step, self._from_int64(has_answer, bool))
        ways.append(f"[{self._read('i64', room, 0)}, %{self._jump(done)}]")
        self._begin(done)
        return self._from_int64(self._let(f"phi i64 {', '.join(ways)}"), kind_of(step.result))

    def _rank(self, step: Step, which: str, bits: str) -> str:
        """The guide nearly always settles it. If not, go along the edges from the least rank that it allows."""
        header, (search, scan, done) = self._array(step.detail[0].header), self._labels(3)
        place = self._do("add", self._do("shl", which, GUIDE_BITS), self._do("lshr", bits, 64 - GUIDE_BITS))
        guide = self._guide(self._read("ptr", header, 0), place)
        self._require(self._do("icmp sge", guide, 0), search)
        settled = self._jump(done)
        self._begin(search)
        is_unsettled = self._only_where(self._do("icmp slt", guide, 0))
        start, wanted = self._fetch(self._read("ptr", header, 1), which), self._do("lshr", bits, 11)
        least = self._choose(is_unsettled, self._do("sub", -1, guide), guide)
        self._jump(scan)
        self._begin(scan)
        rank = self._do("phi", f"[{least}, %{search}]", f"[%{scan}.next, %{scan}]")
        edge = self._fetch(self._read("ptr", header, 2), self._do("add", start, rank))
        is_past = self._do("and", is_unsettled, self._do("icmp sle", edge, wanted), kind=bool)
        self._lines.append(f"%{scan}.next = add {self._type(int)} {rank}, {self._as_int64(is_past, bool)}")
        self._lines.append(f"br i1 {self._has_a_trial(is_past)}, label %{scan}, label %{done}")
        self._begin(done)
        return self._do("phi", f"[{guide}, %{settled}]", f"[{rank}, %{scan}]")

    def _guide(self, guides: str, place: str) -> str:
        return self._let(f"sext i16 {self._read('i16', guides, place)} to i64")

    def _only_where(self, test: str) -> str:
        """The rest of this step is for the trials that pass a test. A lone trial that has come here does."""
        return test

    def _has_a_trial(self, test: str) -> str:
        """Whether any trial in hand passes a test."""
        return test

    def _sort(self, step: Step, length: str) -> None:
        """Each item's place is the number that go before it. That is more work than a sort, but has no branches."""
        *keys, order = step.detail

        def place_one(item: str) -> None:
            def is_earlier(other: str) -> str:
                is_before = self._let(f"icmp slt i64 {other}, {item}")
                for column in reversed(keys):
                    type_, how = TYPES[column.kind], _INSTRUCTIONS[column.kind]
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

    def _copy_out(self, column: Column, array: str, bits: int) -> None:
        def copy(place: str) -> None:
            entry = self._entry(f"i{bits}", array, self._do("add", self._do("mul", place, "%trials"), "%t"))
            self._copy_one(column, place, bits, entry)

        if column.size > 2:
            self._repeat(column.size, copy)
        else:
            for place in range(column.size):
                copy(str(place))

    def _copy_one(self, column: Column, place: str, bits: int, entry: str) -> None:
        value = self._let(f"load i64, ptr {self._place(column, place)}")
        self._write(f"i{bits}", value if bits == 64 else self._let(f"trunc i64 {value} to i{bits}"), entry)

    def _if(self, node: If) -> None:
        test, ways = self._get(node.test), (node.then, node.otherwise)
        if _leads_to_a_roll(node):
            test, ways = self._rolled_ahead(node)
        then, otherwise, done = self._labels(3)
        self._lines.append(f"br i1 {test}, label %{then}, label %{otherwise}")
        values, ends = [], []
        for way, label, block in zip((1, 2), (then, otherwise), ways, strict=True):  # each with its place in a `Join`
            self._begin(label)
            self.visit(block)
            values.append([self._as(join[way], join.result) for join in node.joins])
            ends.append(self._jump(done))
        self._begin(done)
        for join, *both in zip(node.joins, *values, strict=True):
            self._names[join.result] = self._let(self._phi(join.result, both, ends))

    def _rolled_ahead(self, node: If) -> tuple[str, tuple[Block, Block]]:
        """Make one branch of several, such as to hit, to parry and to save. A wrong guess costs more than a roll."""
        passes = "true"
        while True:
            test = self._get(node.test) if node.then else self._let(f"xor i1 {self._get(node.test)}, true")
            passes, way = self._let(f"and i1 {passes}, {test}"), node.then or node.otherwise
            if not _leads_to_a_roll(node):
                return passes, (way, [])
            self.visit(way[:-1])
            node = cast(If, way[-1])

    def _phi(self, result: Var, values: Sequence[str], labels: Sequence[str]) -> str:
        ways = (f"[{value}, %{label}]" for value, label in zip(values, labels, strict=True))
        return f"phi {self._type_of(result)} {', '.join(ways)}"

    def _loop(self, node: Loop) -> None:
        body, done = self._labels(2)
        insides = [(inside, first, next_) for inside, first, next_, _ in node.carried if inside]
        afters = [(after, first, next_) for _, first, next_, after in node.carried if after]
        firsts = {var: self._as(first, var) for var, first, _ in insides + afters}
        self._lines.append(f"br i1 {self._get(node.enters)}, label %{body}, label %{done}")
        before = self._here
        self._begin(body)
        at, counted = len(self._lines), [node.turn, *(each for each, _, _ in insides)]
        self._names |= {each: f"%{body}.{number}" for number, each in enumerate(counted)}
        self.visit(node.body)
        nexts = {var: self._as(next_, var) for var, _, next_ in insides + afters}
        firsts[node.turn], nexts[node.turn] = "0", self._do("add", self._names[node.turn], 1)
        if node.reason:
            self._require(self._do("icmp slt", nexts[node.turn], MOST_TURNS), self._failure(node.reason))
            self._endless.add(node.reason)
        if node.turn.high > 16:
            self._require(self._may_go_on(), "stop")
        self._lines.append(f"br i1 {self._get(node.goes_on)}, label %{body}, label %{done}")
        phis = {var: self._phi(var, (firsts[var], nexts[var]), (before, self._here)) for var in firsts}
        self._lines[at:at] = [f"{self._names[each]} = {phis[each]}" for each in counted]
        self._begin(done)
        self._names |= {each: self._let(phis[each]) for each, _, _ in afters}


def _is_one_way(node: Any) -> bool:
    return isinstance(node, If) and not node.joins and not (node.then and node.otherwise)


def _leads_to_a_roll(node: If) -> bool:
    """Whether all that it does is a few steps that roll, and cannot store or fail, and then a like branch."""
    way = node.then or node.otherwise
    if not (_is_one_way(node) and 0 < len(way) <= _MOST_AHEAD and _is_one_way(way[-1])):
        return False
    ops = [each.op for each in way[:-1] if isinstance(each, Step) and each.result and not each.reason]
    return len(ops) == len(way) - 1 and "mix" in ops

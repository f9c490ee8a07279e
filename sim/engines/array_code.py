"""Write a program out as array code, in which all the trials keep in step.

An `if` or a loop narrows the trials in play to a cut, which is an array of their places among those around it. A
value from outside is gathered through the cuts when it is first needed. A cut that takes every trial is None, and
costs nothing. A number that is the same for all the trials in play, such as a loop's counter, stays one number.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from sim.translate.ranges import range_of
from sim.translate.steps import (
    DTYPES,
    Atom,
    Carried,
    Column,
    If,
    Loop,
    Program,
    Reason,
    Step,
    Var,
    Visitor,
    kind_of,
)

from .varying import varying_in

_INTS = [(np.int8, 2**7), (np.int16, 2**15), (np.int32, 2**31)]
_LINES = {
    "add": "{} + {}",
    "sub": "{} - {}",
    "mul": "{} * {}",
    "mix": "{} * {}",
    "divide": "{} / {}",
    "div": "{} // {}",
    "mod": "{} % {}",
    "and": "{} & {}",
    "or": "{} | {}",
    "xor": "{} ^ {}",
    "shift": "{} >> {}",
    "not": "~{}",
    "lt": "{} < {}",
    "le": "{} <= {}",
    "eq": "{} == {}",
    "ne": "{} != {}",
    "min": "minimum({}, {})",
    "max": "maximum({}, {})",
    "fmod": "fmod({}, {})",
    "top": "({} >> {}).view(int64)",
    **{name: name + "({})" for name in ("abs", "floor", "rint", "sqrt", "log")},
}
_FUNCTIONS = "array zeros minimum maximum fmod floor rint sqrt log where count_nonzero"
_TYPES = "int8 int16 int32 int64 uint64 float64"
_VIEWS = "{0}_all, {0}_flat, {0}_stride = {0}.ravel(), list({0}.reshape(len({0}), -1)), array({0}[0].size)"
_DEEPEST = 90
"""Python allows 100 levels of indentation. Trials that go further into a chart of `elif`s are left to Python."""
_NAME = re.compile(r"\bv\d+")


def dtype_between(low: int, high: int) -> Any:
    return next((dtype for dtype, limit in _INTS if -limit <= low and high < limit), np.int64)


def dtype_of(holder: Var | Column) -> Any:
    return dtype_between(holder.low, holder.high) if holder.kind is int else DTYPES[holder.kind]


@dataclass
class _Scope:
    """An indented block of the code."""

    entries: list[list[str]] = field(default_factory=list)
    """The lines of each statement."""
    last_use: dict[str, int] = field(default_factory=dict)
    """For each array that is made here, the statement after which it can be let go."""
    known: dict[tuple[Any, int], str] = field(default_factory=dict)
    """What has been gathered or worked out here, by the depth of its cut."""
    used_inside: set[str] = field(default_factory=set)
    """The arrays from here that the statement being written has used so far."""

    def lines(self) -> Iterator[str]:
        unused: dict[int, list[str]] = {}
        for name, at in self.last_use.items():
            unused.setdefault(at, []).append(name)
        for at, entry in enumerate(self.entries):
            yield from entry
            if at in unused:
                yield f"del {', '.join(unused[at])}"


class _Cut(NamedTuple):
    """Some of the trials around it: the names in the code of their places there, and of how many they are."""

    places: str
    size: str


class _Loop(NamedTuple):
    """A loop that narrows its cut as trials stop."""

    scopes: int
    """How many indented blocks are open outside it."""
    arrays: list[str]
    cuts: list[str]
    """The arrays that are narrowed with it, and the places in cuts further out."""


class ArrayCode(Visitor):
    """`text` defines `play(space, size, everyone, *columns)`, which plays one run of trials."""

    def __init__(self, program: Program) -> None:
        self.names: dict[str, Any] = {name: getattr(np, name) for name in f"{_FUNCTIONS} {_TYPES}".split()}
        self.names |= {"bool": np.bool_}
        """What the code refers to. It also calls `rank` and `sort`, and the methods of a `Workspace`."""
        self.reasons: dict[Reason | None, int] = {None: 0}
        self.columns = {column: f"c{number}" for number, column in enumerate(program.columns())}
        self._varying = varying_in(program, ("load", "case", "rank"))
        self._numbers, self._is_for_arrays = count(), False
        self._scopes, self._owners = [_Scope()], dict[str, _Scope]()
        self._cuts, self._loops = [_Cut("None", "size")], dict[int, _Loop]()
        self._homes: dict[Var, tuple[str, int]] = {}
        """Each number's name in the code, and the depth of the cut that it is for."""
        self.visit(program.body)
        views = ["stride = array(size)", *(_VIEWS.format(name) for name in self.columns.values())]
        head = f"def play(space, size, everyone, {', '.join(self.columns.values())}):"
        self.text = "\n ".join([head, *views, *self._scopes[0].lines(), "pass"])

    def _line(self, text: str) -> None:
        self._note_uses(text)
        self._scopes[-1].entries.append([text])

    def _note_uses(self, text: str) -> None:
        for name in _NAME.findall(text):
            if (scope := self._owners.get(name)) is self._scopes[-1]:
                scope.last_use[name] = len(scope.entries)
            elif scope:
                scope.used_inside.add(name)

    def _let(self, text: str, is_array: bool = True) -> str:
        name = f"v{next(self._numbers)}"
        if is_array:
            self._owners[name] = self._scopes[-1]
        self._line(f"{name} = {text}")
        return name

    @contextmanager
    def _indented(self, header: str, cut: _Cut | None = None) -> Iterator[None]:
        self._scopes.append(_Scope())
        self._note_uses(header)
        self._cuts += [cut] if cut else []
        yield
        del self._cuts[len(self._cuts) - bool(cut) :]
        lines = [f" {each}" for each in self._scopes.pop().lines()]
        outer = self._scopes[-1]
        outer.last_use |= dict.fromkeys(outer.used_inside, len(outer.entries))
        outer.used_inside.clear()
        outer.entries.append([header, *(lines or [" pass"])])

    def _constant(self, value: Any) -> str:
        is_quicker_as_array = isinstance(value, np.generic) and self._is_for_arrays
        self.names[name := f"k{len(self.names)}"] = np.array(value) if is_quicker_as_array else value
        return name

    def _reason(self, reason: Reason | None) -> int:
        return self.reasons.setdefault(reason, len(self.reasons))

    def _nearest(self, key: Any) -> tuple[str, int] | None:
        """The copy of something that is for the narrowest cut."""
        for depth in range(len(self._cuts) - 1, -1, -1):
            for scope in reversed(self._scopes[depth:]):
                if (key, depth) in scope.known:
                    return scope.known[key, depth], depth
        return None

    def _gathered(self, key: Any, name: str, depth: int) -> str:
        """An array for the cut at some depth, as it is for the trials in play."""
        here = len(self._cuts) - 1
        name, depth = (depth < here and self._nearest(key)) or (name, depth)
        if depth == here:
            return name
        if here in self._loops:
            return self._brought_in(key, name, depth)
        narrowed = _narrowed(name, self._places_in(depth), is_a_cut=isinstance(key, _Cut))
        return self._scopes[-1].known.setdefault((key, here), self._let(narrowed))

    def _brought_in(self, key: Any, name: str, depth: int) -> str:
        """Gather an array once, before the loop in hand, which then keeps it in step with its cut."""
        loop, is_a_cut = self._loops[here := len(self._cuts) - 1], isinstance(key, _Cut)
        inner, cut = self._scopes[loop.scopes :], self._cuts.pop()
        del self._scopes[loop.scopes :]
        name = self._let(_narrowed(self._gathered(key, name, depth), cut.places, is_a_cut))
        (loop.cuts if is_a_cut else loop.arrays).append(name)
        self._scopes += inner
        self._cuts.append(cut)
        return inner[0].known.setdefault((key, here), name)

    def _places_in(self, depth: int) -> str:
        """Where the trials in play are among those of a cut further out. At depth 0 that gives their own numbers."""
        if depth == len(self._cuts) - 1:
            return "None"
        return self._gathered(self._cuts[depth + 1], self._cuts[depth + 1].places, depth + 1)

    def _trials(self) -> str:
        places = self._places_in(0)
        return f"(everyone if {places} is None else {places})"

    def _get(self, atom: Atom, dtype: Any = None) -> str:
        """The code for a number, for the trials in play, and converted to any `dtype`."""
        if type(atom) is int and dtype:  # one that does not fit is on a way that no trial takes
            return self._constant(np.int64(atom).astype(dtype))
        if type(atom) is not Var:
            return self._constant((dtype or _dtype(atom))(atom))
        name, depth = self._homes[atom]
        name = self._gathered(atom, name, depth) if atom in self._varying else name
        return _cast(name, dtype_of(atom), dtype)

    def _as(self, atom: Atom, var: Var, is_new: bool = False) -> str:
        """A number in the form that `var` has: its type, and an array if it varies."""
        dtype = dtype_of(var)
        atom = max(var.low, min(var.high, 0)) * (var.kind is int) if atom is None else atom
        if var in self._varying and type(atom) in (int, bool) and not atom:
            return f"zeros({self._cuts[-1].size}, {dtype.__name__})"
        text = self._get(atom, dtype)
        if var in self._varying and atom not in self._varying:
            return self._spread(text)
        return f"{text}.copy()" if is_new and dtype is _dtype(atom) else text

    def _spread(self, text: str) -> str:
        """The code for an array of a number that is the same for all the trials in play."""
        return f"({text}).repeat({self._cuts[-1].size})"

    def _define(self, var: Var, text: str) -> str:
        self._homes[var] = self._let(text, var in self._varying), len(self._cuts) - 1
        return self._homes[var][0]

    def _step(self, step: Step) -> None:
        self._is_for_arrays = step.result in self._varying
        if (text := getattr(self, f"_{step.op}", self._arithmetic)(step)) and step.result:
            self._define(step.result, text)
        self._is_for_arrays = False

    def _arithmetic(self, step: Step) -> str:
        op, inputs, result = step.op, step.inputs, step.result
        assert result
        wanted, own = dtype_of(result), [_dtype(each) for each in inputs]
        if op == "top":
            return _cast(_LINES[op].format(self._get(inputs[0]), self._get(inputs[1], np.uint64)), np.int64, wanted)
        if op in ("int", "float", "assume"):
            return self._get(inputs[0], wanted)
        if kind_of(inputs[0]) is not int:
            return _LINES[op].format(*map(self._get, inputs))
        widest = max([*own, wanted] if result.kind is int else own, key=lambda dtype: dtype(0).itemsize)
        is_widened = widest in own or any(type(each) is not Var for each in inputs)
        texts = [
            self._get(each, widest if type(each) is not Var or not (at or is_widened) else None)
            for at, each in enumerate(inputs)
        ]
        if op in ("min", "max") and result in self._varying and widest is not np.int64:
            # numpy is many times quicker with two narrow arrays than with one and a number, unless they are short.
            for at in (at for at, each in enumerate(inputs) if each not in self._varying):
                texts[at] = f"{self._spread(texts[at])} if {self._cuts[-1].size} > 200 else {texts[at]}"
        if op == "div" and inputs[1] in self._varying and inputs[1].low > 0 and widest is not np.int64:
            return _cast("floor({} / {})".format(*texts), np.float64, wanted)  # as exact, and far quicker than //
        return _cast(_LINES[op].format(*texts), widest if result.kind is int else wanted, wanted)

    def _select(self, step: Step) -> str:
        (test, if_so, if_not), result = step.inputs, step.result
        assert result
        if test not in self._varying:
            return f"{self._as(if_so, result)} if {self._get(test)} else {self._as(if_not, result)}"
        flag, dtype = self._get(test), dtype_of(result)
        one, other = self._get(if_so, dtype), self._get(if_not, dtype)
        if result.kind is bool:
            return f"({flag} & {one}) | (~{flag} & {other})"
        if result.kind is not int:
            return f"where({flag}, {one}, {other})"
        # Arithmetic is quicker than where(), whose branches the processor cannot foresee.
        if if_not == 0 or if_so == 0:
            return f"{flag}.view(int8) * {one}" if if_not == 0 else f"(~{flag}).view(int8) * {other}"
        return f"{flag}.view(int8) * ({one} - {other}) + {other}"

    def _case(self, step: Step) -> str:
        return f"space.which.astype({dtype_between(0, step.detail - 1).__name__})"

    def _look_up(self, step: Step) -> str:
        assert step.result
        table, index = self._constant(step.detail.astype(dtype_of(step.result))), step.inputs[0]
        if index.low < 0 or index.high >= len(step.detail):
            return f"{table}.take({self._wide(index)}, mode='clip')"
        return f"{table}.take({self._wide(index)})" if index in self._varying else f"{table}[{self._get(index)}]"

    def _wide(self, index: Atom) -> str:
        """A number in 64 bits, as numpy wants an index. Many look-ups share it."""
        known, key = self._scopes[-1].known, (("wide", index), len(self._cuts) - 1)
        return known.get(key) or known.setdefault(key, self._let(self._get(index, np.int64)))

    def _place(self, column: Column, slot: Atom, item: Atom) -> tuple[str, str]:
        """A flat array, and where in it each trial's entry is."""
        name = self.columns[column]
        if slot not in self._varying and item not in self._varying:
            return f"{name}[{self._index(item)}, {self._index(slot)}]", self._places_in(0)
        if item not in self._varying:
            return f"{name}_flat[{self._index(item)}]", self._rows(slot)
        return f"{name}_all", f"{self._rows(slot)} + {self._get(item, np.int64)} * {name}_stride"

    def _index(self, atom: Atom) -> str:
        return self._get(atom) if type(atom) is Var else str(atom)

    def _rows(self, slot: Atom) -> str:
        """Where each trial's entry for this slot is in a flat column. Many columns share it."""
        if found := self._nearest(("rows", slot)):
            return self._gathered(("rows", slot), *found)
        rows = self._let(f"{self._wide(slot)} * stride + {self._trials()}")
        return self._scopes[-1].known.setdefault((("rows", slot), len(self._cuts) - 1), rows)

    def _load(self, step: Step) -> str:
        array, places = self._place(step.detail, *step.inputs)
        text = f"{array}.take({places})"
        if self._varying.isdisjoint(step.inputs):
            text = f"{array}.copy() if {places} is None else {text}"
        return _cast(text, dtype_of(step.detail), step.result and dtype_of(step.result))

    def _store(self, step: Step) -> None:
        array, places = self._place(step.detail, *step.inputs[:2])
        places = _all_or(places) if self._varying.isdisjoint(step.inputs[:2]) else places
        self._line(f"{array}[{places}] = {self._get(step.inputs[2])}")

    def _sort(self, step: Step) -> None:
        *keys, order = (self.columns[each] for each in step.detail)
        self._line(f"sort([{', '.join(keys)}], {order}, {self._get(step.inputs[0])}, {self._trials()})")

    def _rank(self, step: Step) -> str:
        text = f"rank({self._constant(step.detail[0])}, {', '.join(map(self._get, step.inputs))})"
        return _cast(text, np.int16, step.result and dtype_of(step.result))

    def _ask(self, step: Step) -> str:
        method, keys = "ask" if step.result in self._varying else "ask_once", ", ".join(map(self._get, step.inputs))
        table = f"{self._constant(step.detail)}, {self._constant(kind_of(step.result))}"
        return f"space.{method}({table}, [{keys}], {self._trials()}, {self._reason(step.reason)})"

    def _check(self, step: Step) -> None:
        test = self._get(step.inputs[0])
        fails = f"count_nonzero({test}) < {self._cuts[-1].size}" if step.inputs[0] in self._varying else f"not {test}"
        with self._indented(f"if {fails}:"):
            self._line(f"space.fail({self._trials()}, ~{test}, {self._reason(step.reason)})")

    def _within(self, step: Step) -> str:
        (number, least, most), (low, high) = step.inputs, range_of(step.inputs[0])
        name = self._let(self._get(number), number in self._varying)
        outside = " | ".join([f"({name} < {least})"] * (low < least) + [f"({name} > {most})"] * (high > most))
        with self._indented(f"if count_nonzero({outside}):"):
            self._line(f"space.fail({self._trials()}, {outside}, {self._reason(step.reason)})")
            self._line(f"{name} = {name}.astype(int64).clip({least}, {most}).astype({name}.dtype)")
        return _cast(name, _dtype(number), step.result and dtype_of(step.result))

    def _if(self, node: If) -> None:
        """Each way plays on its own cut, and writes its values for the joins into arrays that were made before."""
        if len(self._scopes) > _DEEPEST and node.where:
            too_deep = node.where._replace(
                words="there are too many branches within branches for numpy", is_error=False
            )
            self._line(f"space.fail({self._trials()}, True, {self._reason(too_deep)})")
            for each in node.joins:
                self._define(each.result, self._as(None, each.result))
            return
        test, ways = self._get(node.test), [(node.then, 1), (node.otherwise, 2)]  # each with its place in a `Join`
        if node.test not in self._varying:
            results = [self._define(each.result, "None") for each in node.joins]
            for block, way in ways:
                with self._indented(f"if {'' if way == 1 else 'not '}{test}:"):
                    self.visit(block)
                    for name, join in zip(results, node.joins, strict=True):
                        self._line(f"{name} = {self._as(join[way], join.result)}")
            return
        usual = next((way for block, way in ways if not block), None)
        results = [
            self._define(each.result, self._as(each[usual] if usual else None, each.result, is_new=True))
            for each in node.joins
        ]
        size, passing = self._cuts[-1].size, self._let(f"count_nonzero({test})", is_array=False)
        for block, way in (each for each in ways if each[1] != usual):
            count = passing if way == 1 else self._let(f"{size} - {passing}", is_array=False)
            cut = _Cut(f"v{next(self._numbers)}", count)
            with self._indented(f"if {count}:", cut):
                self._owners[cut.places] = self._scopes[-1]
                taking = test if way == 1 else f"(~{test})"
                self._line(f"{cut.places} = None if {count} == {size} else {taking}.nonzero()[0]")
                self.visit(block)
                for name, join in zip(results, node.joins, strict=True):
                    if join[way] is not None:
                        self._line(f"{name}[{_all_or(cut.places)}] = {self._get(join[way], dtype_of(join.result))}")

    def _loop(self, node: Loop) -> None:
        narrows = node.enters in self._varying or node.goes_on in self._varying
        if not narrows:  # before the carried values have homes, as they differ from turn to turn
            self._gather_for([each for each in node.body if isinstance(each, Step)])
        afters, insides = [each for each in node.carried if each.after], [each for each in node.carried if each.inside]
        results = [self._define(each.after, self._as(each.first, each.after, is_new=narrows)) for each in afters]
        names = [self._define(each.inside, self._as(each.first, each.inside)) for each in insides]
        enters, turns, size, cut = self._get(node.enters), self._let("0", is_array=False), self._cuts[-1].size, None
        going = self._let(
            f"count_nonzero({enters})" if node.enters in self._varying else f"{size} if {enters} else 0", False
        )
        if narrows:
            places = f"None if {going} == {size} else {enters}.nonzero()[0]" if node.enters in self._varying else "None"
            cut = _Cut(self._let(places), going)
            arrays = [name for name, each in zip(names, insides, strict=True) if each.inside in self._varying]
            self._assign(arrays, [_narrowed(name, cut.places) for name in arrays])
            self._loops[len(self._cuts)] = _Loop(len(self._scopes), arrays, [cut.places])

        with self._indented("while True:", cut):  # Python 3.11 speeds up only a loop that is written so
            self._line(f"if not {going}: break")
            self._homes |= {each.inside: (name, len(self._cuts) - 1) for name, each in zip(names, insides, strict=True)}
            if narrows:
                self._places_in(0)  # nearly every branch inside will want these, and can then gather them in one step
            self._define(node.turn, f"{dtype_of(node.turn).__name__}({turns})")
            self.visit(node.body)
            self._line(f"{turns} += 1")
            goes_on = self._let(self._get(node.goes_on))
            if node.reason:
                with self._indented(f"if {turns} >= 1024 and {turns} & {turns} - 1 == 0:"):
                    may_go_on = f"space.look_at_loop({turns}, {self._trials()}, {self._reason(node.reason)})"
                    self._line(f"{goes_on} = {goes_on} & {may_go_on}")
            nexts = [self._as(each.next, each.inside) for each in insides]
            if narrows:
                self._narrow(node, goes_on, dict(zip(results, afters, strict=True)), names, nexts)
            else:
                finals = [self._as(each.next, each.after) for each in afters]
                self._assign([*names, *results, going], [*nexts, *finals, goes_on])

    def _gather_for(self, steps: Sequence[Step]) -> None:
        """Before a loop that keeps all its trials, gather what each turn would want from outside it."""
        self._places_in(0)
        for step in steps:
            outside = [each for each in step.inputs if type(each) is not Var or each in self._homes]
            for each in outside:
                if each in self._varying:
                    self._get(each)
            is_scattered = step.op in ("load", "store") and not self._varying.isdisjoint(step.inputs[:2])
            if is_scattered and step.inputs[0] in outside:
                self._rows(step.inputs[0])

    def _assign(self, names: Sequence[str], values: Sequence[str]) -> None:
        if names:
            self._line(f"{', '.join(names)} = {', '.join(values)}")

    def _narrow(
        self, node: Loop, goes_on: str, results: dict[str, Carried], names: list[str], nexts: list[str]
    ) -> None:
        """End a turn: the trials that stop hand on their values, and leave the cut. So do any that have failed."""
        cut = self._cuts[-1]
        if node.goes_on not in self._varying:
            self._line(f"{goes_on} = {goes_on}.repeat({cut.size})")
        with self._indented("if space.has_failures:"):
            self._line(f"{goes_on} = {goes_on} & (space.failures.take({self._trials()}) == 0)")
        left = self._let(f"count_nonzero({goes_on})", is_array=False)
        with self._indented(f"if {left} < {cut.size}:") if results else nullcontext():
            for name, each in results.items():
                if each.next is not None:
                    self._line(f"{name}[{_all_or(cut.places)}] = {self._get(each.next, dtype_of(each.after))}")
        self._assign(names, nexts)
        loop = self._loops.pop(len(self._cuts) - 1)
        with self._indented(f"if 0 < {left} < {cut.size}:"):
            keep = self._let(f"{goes_on}.nonzero()[0]")
            self._assign(loop.arrays, [f"{name}.take({keep})" for name in loop.arrays])
            self._assign(loop.cuts, [f"{keep} if {name} is None else {name}.take({keep})" for name in loop.cuts])
        self._line(f"{cut.size} = {left}")


def _narrowed(array: str, places: str, is_a_cut: bool = False) -> str:
    taken = f"{places} if {array} is None else {array}.take({places})" if is_a_cut else f"{array}.take({places})"
    return f"{array} if {places} is None else {taken}"


def _all_or(places: str) -> str:
    return f"... if {places} is None else {places}"


def _dtype(atom: Atom) -> Any:
    if type(atom) is Var:
        return dtype_of(atom)
    return dtype_between(atom, atom) if type(atom) is int else DTYPES.get(type(atom))


def _cast(text: str, dtype: Any, wanted: Any) -> str:
    method = "view" if (dtype, wanted) == (np.bool_, np.int8) else "astype"
    return text if wanted in (None, dtype) else f"({text}).{method}({wanted.__name__})"

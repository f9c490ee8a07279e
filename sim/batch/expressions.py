"""The value of an expression, in the lanes that reach it."""

import ast
import operator
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

from .arithmetic import negative
from .lanes import SPARSE, GiveUp, Lanes
from .merging import by_case, cases, merged
from .operations import append, attribute, binary, negated, same, subscript, truth, unpacked
from .source import Definition, Source, nested
from .values import (
    ABSENT,
    Bound,
    Choice,
    Closure,
    Lookup,
    Numbers,
    Several,
    Stream,
    Super,
    Varying,
    is_mixed,
    number_kind,
    sequence,
)

OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.MatMult: operator.matmul,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}
_CONVERSIONS: dict[int, Callable[[Any], Any]] = {ord("s"): str, ord("r"): repr, ord("a"): ascii}
_HARDLY_ANY = 0.1
"""Part of an expression is too little work to pack its lanes for, unless they are this few."""


class Expressions(ABC):
    """One call of a function. A method named for a kind of node gives that node's value."""

    __slots__ = ("_conditions", "is_over", "lanes", "locals", "names", "outer", "source")
    methods: ClassVar[dict[type, Callable[..., Any]]]

    def __init__(self, source: Source, names: dict[str, Any], lanes: Lanes, outer: Callable[[str], Any]):
        self.source, self.names, self.lanes, self.outer = source, names, lanes, outer
        self.locals = source.locals
        self.is_over = False
        """Whether it has ended in several ways, so that a closure can no longer read its variables."""
        self._conditions = 0

    @abstractmethod
    def assign(self, target: ast.expr, value: Any) -> None: ...

    @abstractmethod
    def run(self) -> Any: ...

    def __init_subclass__(cls) -> None:
        cls.methods = defaultdict(lambda: cls.unknown)
        cls.methods.update({getattr(ast, name): getattr(cls, name) for name in dir(cls) if name[0].isupper()})

    def value(self, node: ast.expr) -> Any:
        """The commonest nodes are done here, which saves a call."""
        if type(node) is ast.Name:
            found = self.names.get(node.id, ABSENT)
            if found is not ABSENT and (type(found) is not Choice or found.fixed):
                return found
        elif type(node) is ast.Attribute:
            return attribute(self.value(node.value), node.attr, self.lanes)
        elif type(node) is ast.Constant:
            return node.value
        return self.methods[type(node)](self, node)

    def unknown(self, node: ast.AST) -> Any:
        raise GiveUp(f"Python's {type(node).__name__.lower()} does not batch")

    def test(self, node: ast.expr) -> Any:
        """Its truth. In a test, the operands of `and` and `or` count only as true or false."""
        if type(node) is ast.BoolOp:
            return self._either(node.op, node.values, self.test)
        value = self.value(node)
        return (
            value
            if type(value) is bool or (type(value) is Numbers and value.kind is bool)
            else truth(value, self.lanes)
        )

    def split(self, test: Any, sparse: float = SPARSE) -> tuple[Lanes | None, Lanes | None]:
        if type(test) is Numbers:
            return self.lanes.split(test.at(self.lanes.layout), sparse)
        return (self.lanes, None) if test else (None, self.lanes)

    def _in(self, lanes: Lanes, work: Callable[..., Any], *arguments: Any) -> Any:
        """Work out part of an expression, which only some lanes reach."""
        whole, self.lanes = self.lanes, lanes
        self._conditions += 1
        value = work(*arguments)
        self._conditions -= 1
        self.lanes = whole
        return value

    def _and_then(self, first: Any, goes_on_if: bool, work: Callable[..., Any], *arguments: Any) -> Any:
        """`first and work()` if it goes on when `first` is true, and otherwise `first or work()`."""
        test, lanes = truth(first, self.lanes), self.lanes
        if type(test) is not Numbers:
            return work(*arguments) if test == goes_on_if else first
        holds = test.at(lanes.layout)
        going_on = lanes.where(holds if goes_on_if else ~holds, _HARDLY_ANY)
        if going_on is None or going_on is lanes:
            return work(*arguments) if going_on else first
        second = self._in(going_on, work, *arguments)
        if first is test and number_kind(second) is bool and (type(second) is bool or going_on.layout is lanes.layout):
            return binary(operator.and_ if goes_on_if else operator.or_, first, second, lanes)
        stopped = lanes.where(~holds if goes_on_if else holds, _HARDLY_ANY)
        assert stopped
        return merged(lanes, [(stopped, first), (going_on, second)])

    def _either(self, op: ast.boolop, nodes: Sequence[ast.expr], value_of: Callable[[ast.expr], Any]) -> Any:
        first = value_of(nodes[0])
        if len(nodes) == 1:
            return first
        return self._and_then(first, type(op) is ast.And, self._either, op, nodes[1:], value_of)

    def look_up(self, name: str) -> Any:
        if self.is_over:
            raise GiveUp("it calls a function that was made inside another")
        if name in self.names or name in self.locals:
            return self.names.get(name, ABSENT)
        return self.outer(name)

    def Name(self, node: ast.Name) -> Any:
        value = self.look_up(node.id)
        if value is ABSENT:
            raise NameError(node.id)
        if type(value) is Choice and not value.fixed and any(option is ABSENT for option in value.options):
            options = [option for _, option in cases(value, self.lanes)]
            if any(option is ABSENT for option in options):
                raise NameError(node.id)
            return value if options[1:] else options[0]
        return value

    def Subscript(self, node: ast.Subscript) -> Any:
        return subscript(self.value(node.value), self.value(node.slice), self.lanes)

    def Slice(self, node: ast.Slice) -> Any:
        ends = [each and self.value(each) for each in (node.lower, node.upper, node.step)]
        found = self.lanes.batch.applied(slice, ends, self.lanes)
        return Choice(found.options, found.codes, fixed=False) if type(found) is Choice else found

    def BinOp(self, node: ast.BinOp) -> Any:
        return binary(OPERATORS[type(node.op)], self.value(node.left), self.value(node.right), self.lanes)

    def UnaryOp(self, node: ast.UnaryOp) -> Any:
        if type(node.op) is ast.Not:
            return negated(self.test(node.operand), self.lanes)

        def signed(value: Any, lanes: Lanes) -> Any:
            if type(value) is Numbers and isinstance(node.op, ast.USub):
                return negative(value, lanes)
            return lanes.batch.applied(OPERATORS[type(node.op)], [value], lanes)

        value = self.value(node.operand)
        return by_case(value, self.lanes, signed) if is_mixed(value) else signed(value, self.lanes)

    def BoolOp(self, node: ast.BoolOp) -> Any:
        return self._either(node.op, node.values, self.value)

    def IfExp(self, node: ast.IfExp) -> Any:
        yes, no = self.split(self.test(node.test), _HARDLY_ANY)
        if yes is None or no is None:
            return self.value(node.body if yes else node.orelse)
        branches = [(yes, self._in(yes, self.value, node.body)), (no, self._in(no, self.value, node.orelse))]
        return merged(self.lanes, branches)

    def Compare(self, node: ast.Compare, at: int = 0, left: Any = None) -> Any:
        left = left if at else self.value(node.left)
        other, op, lanes = node.comparators[at], type(node.ops[at]), self.lanes
        is_searched = isinstance(other, ast.Set) and op in (ast.In, ast.NotIn) and at + 1 == len(node.ops)
        right = self._display(other.elts, tuple) if is_searched else self.value(other)  # type: ignore[attr-defined]
        if op in OPERATORS:
            holds = binary(OPERATORS[op], left, right, lanes)
        elif op is ast.Is or op is ast.IsNot:
            holds = same(left, right, lanes)
        else:
            holds = lanes.batch.call(operator.contains, [right, left], {}, lanes)
        if op is ast.IsNot or op is ast.NotIn:
            holds = negated(holds, lanes)
        if at + 1 == len(node.ops):
            return holds
        return self._and_then(holds, True, self.Compare, node, at + 1, right)

    def NamedExpr(self, node: ast.NamedExpr) -> Any:
        if self._conditions or node.target.id not in self.locals:
            raise GiveUp("it has := where only some trials reach it")
        self.names[node.target.id] = value = self.value(node.value)
        return value

    def _spread(self, nodes: Sequence[ast.expr]) -> list[Any]:
        values: list[Any] = []
        for node in nodes:
            if type(node) is ast.Starred:
                values += unpacked(self.value(node.value), None, self.lanes)
            else:
                values.append(self.value(node))
        return values

    def _display(self, nodes: Sequence[ast.expr], kind: type) -> Any:
        if ast.Starred not in map(type, nodes):
            return sequence(self._spread(nodes), kind, self.lanes)
        items, call = Several([], list, self.lanes), self.lanes.batch.call
        for node in nodes:
            method, item = (list.extend, node.value) if isinstance(node, ast.Starred) else (list.append, node)
            call(method, [items, self.value(item)], {}, self.lanes)
        return call(kind, [items], {}, self.lanes)

    def Tuple(self, node: ast.Tuple) -> Any:
        return self._display(node.elts, tuple)

    def List(self, node: ast.List) -> Any:
        return self._display(node.elts, list)

    def Set(self, node: ast.Set) -> Any:
        return self.lanes.batch.applied(set, [self._display(node.elts, tuple)], self.lanes)

    def Dict(self, node: ast.Dict) -> Any:
        table = {}
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None or isinstance(name := self.value(key), Varying):
                raise GiveUp("it makes a dict whose keys vary")
            table[name] = self.value(value)
        return Lookup(tuple(table), Several(list(table.values()), list, self.lanes))

    def JoinedStr(self, node: ast.JoinedStr) -> Any:
        text = ""
        for part in node.values:
            text = binary(operator.add, text, self.value(part), self.lanes)
        return text

    def FormattedValue(self, node: ast.FormattedValue) -> Any:
        value, call = self.value(node.value), self.lanes.batch.call
        if node.conversion in _CONVERSIONS:
            value = call(_CONVERSIONS[node.conversion], [value], {}, self.lanes)
        return call(format, [value, self.value(node.format_spec) if node.format_spec else ""], {}, self.lanes)

    def Call(self, node: ast.Call) -> Any:
        function = self.value(node.func)
        if type(function) is Bound and hasattr(function.function, "left_out"):
            return None
        arguments, named = self._spread(node.args), {}
        if function is super:
            return Super(*arguments or [self.look_up("__class__"), self.look_up(self.source.arguments.args[0].arg)])
        for keyword in node.keywords:
            value = self.value(keyword.value)
            if keyword.arg:
                named[keyword.arg] = value
            else:
                named |= zip(value.keys, value.values.items, strict=True) if type(value) is Lookup else value
        return self.lanes.batch.call(function, arguments, named, self.lanes)

    def Lambda(self, node: Definition) -> Any:
        source, parameters = nested(node, self.source.file), node.args
        named = zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True)
        bind = source.binder(self._spread(parameters.defaults), {a.arg: self.value(d) for a, d in named if d})

        def call(lanes: Lanes, arguments: Sequence[Any], named: dict[str, Any]) -> Any:
            return type(self)(
                source, parameters_of(source, bind(*arguments, **named), lanes), lanes, self.look_up
            ).run()

        return Closure(call)

    def GeneratorExp(self, node: ast.GeneratorExp | ast.ListComp) -> Any:
        """The frame that loops over it does the splitting and joining, since its variables must be joined too."""
        outermost = self.value(node.generators[0].iter)
        steps: list[Any] = [step for loop in node.generators for step in (loop, *loop.ifs)]

        def drive(looper: Any, emit: Callable[[Any], None]) -> None:
            inner = self._inner()
            inner._generate(node.elt, steps, outermost, looper, emit)
            inner.is_over = True

        return Stream(drive)

    def _generate(self, elt: ast.expr, steps: list[Any], items: Any, looper: Any, emit: Callable[[Any], None]) -> None:
        """Take the first of these steps, and then the rest. `items` are the first loop's, if they are known."""

        def go_on() -> None:
            self._generate(elt, steps[1:], ABSENT, looper, emit)

        def visit(item: Any) -> None:
            self.lanes = looper.lanes
            self.assign(steps[0].target, item)
            go_on()

        self.lanes = looper.lanes
        if not steps:
            emit(self.value(elt))
        elif isinstance(steps[0], ast.comprehension):
            looper.iterate(self.value(steps[0].iter) if items is ABSENT else items, visit)
        else:
            looper.only_where(self.test(steps[0]), go_on)

    def ListComp(self, node: ast.ListComp) -> Any:
        items, looper = Several([], list, self.lanes), self._inner()
        self.GeneratorExp(node).drive(looper, lambda item: append(items, item, looper.lanes))
        return items

    def _inner(self) -> Self:
        inner = type(self)(self.source, {}, self.lanes, self.look_up)
        inner.locals = set()
        return inner


def parameters_of(source: Source, names: dict[str, Any], lanes: Lanes) -> dict[str, Any]:
    """With `*args` and `**kwargs` as values that may vary."""
    if rest := source.arguments.vararg:
        names[rest.arg] = sequence(list(names[rest.arg]), tuple, lanes)
    if rest := source.arguments.kwarg:
        names[rest.arg] = Lookup(tuple(names[rest.arg]), Several(list(names[rest.arg].values()), list, lanes))
    return names

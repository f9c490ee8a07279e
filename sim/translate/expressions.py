"""Read an expression's syntax tree, in Python's order."""

import ast
import builtins
import operator
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from . import prelude
from .calls import BINARY, Calls
from .flow import nothing
from .primitives import ALL_BITS, Bits
from .sequences import holds_records
from .source import names_bound, nested_source
from .steps import kind_of, steps_in
from .values import (
    ANYTHING,
    UNBOUND,
    CallFrame,
    Closure,
    Items,
    KnownDict,
    LeftToPython,
    Local,
    LoopBody,
    OneOf,
    SequenceView,
    Stream,
    Super,
    Unusable,
    is_constant,
)

_BINARY_NODES = "Add Sub Mult Div FloorDiv Mod Pow LShift RShift BitAnd BitOr BitXor"
OPERATORS: dict[type, Any] = {
    **dict(zip((getattr(ast, name) for name in _BINARY_NODES.split()), BINARY, strict=True)),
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
_CONVERSIONS = {-1: lambda value: value, ord("s"): str, ord("r"): repr, ord("a"): ascii}
READERS = {kind: sys.intern(f"_{kind.__name__}") for kind in ast.expr.__subclasses__() + ast.stmt.__subclasses__()}
"""The name of the method that reads each kind of node."""
_LISTS, _MAKE_LISTS = {Items, SequenceView}, {ast.List, ast.ListComp, ast.Call, ast.BinOp, ast.Subscript}


class Expressions(Calls):
    def assign(self, target: ast.expr, value: Any) -> None:
        """Assign to a name, an attribute, a subscript or several such. The next layer has it."""
        raise NotImplementedError

    def value(self, node: ast.expr) -> Any:
        if not (read := getattr(self, READERS[type(node)], None)):
            raise LeftToPython(f"a {ast.unparse(node)[:40]} does not translate")
        found = read(node)
        return self.listed_at(found, node) if type(found) in _LISTS and type(node) in _MAKE_LISTS else found

    def listed_at(self, value: Any, site: Any) -> Any:
        """The same value, marked with the expression that made it if it is a new list."""
        return value if self.frames[-1].outside is vars(prelude) else self.new_list(value, site)

    def test(self, node: ast.expr) -> Any:
        """An expression of which only the truth matters."""
        if isinstance(node, ast.BoolOp):
            return self.all_or_any([partial(self.test, each) for each in node.values], isinstance(node.op, ast.And))
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return self.negation(self.test(node.operand))
        return self.truth(self.value(node))

    def all_or_any(self, tests: Sequence[Any], is_all: bool = True) -> Any:
        """Each test is translated only for the trials that come to it."""
        if len(tests) < 2:
            return tests[0]() if tests else is_all
        rest = partial(self.all_or_any, tests[1:], is_all)
        return self.branch(tests[0](), rest, lambda: False) if is_all else self.branch(tests[0](), lambda: True, rest)

    def variable(self, name: str, frame: CallFrame | None = None) -> Local | None:
        """The local of this name, in the frame or one around it."""
        frame = frame or self.frames[-1]
        while frame:
            if name in frame.locals:
                return frame.locals[name]
            if not frame.is_comprehension and name in frame.source.local_names:
                last_read = frame.source.last_read.get(name, (0, 0))
                return frame.locals.setdefault(name, Local(UNBOUND, frame.born, frame, last_read))
            frame = frame.parent
        return None

    def _Name(self, node: ast.Name) -> Any:
        if local := self.variable(node.id):
            return self._usable(local.value)
        frame = self.frames[-1]
        for scope in (frame.closed_over, frame.outside, vars(builtins)):
            if node.id in scope:
                return scope[node.id]
        raise LeftToPython

    def _usable(self, value: Any) -> Any:
        """A variable's value, with a check against each option that may not be read."""
        if type(value) is Unusable and value is not ANYTHING:
            raise LeftToPython(value.words, value.is_error)
        if type(value) is not OneOf:
            return value
        for tag, option in enumerate(value.options):
            if type(option) is Unusable and option is not ANYTHING:
                self.check(self.op("ne", value.tag, tag), option.words)
        options = [ANYTHING if type(each) is Unusable else each for each in value.options]
        usable = [each for each in options if each is not ANYTHING]
        return OneOf(value.tag, options) if usable[1:] else usable[0] if usable else self._usable(UNBOUND)

    def _Constant(self, node: ast.Constant) -> Any:
        return node.value

    def _Attribute(self, node: ast.Attribute) -> Any:
        return self.attribute(self.value(node.value), node.attr)

    def _Subscript(self, node: ast.Subscript) -> Any:
        return self.subscript(self.value(node.value), self.value(node.slice))

    def _Slice(self, node: ast.Slice) -> Any:
        return Items(slice, [each and self.value(each) for each in (node.lower, node.upper, node.step)])

    def _NamedExpr(self, node: ast.NamedExpr) -> Any:
        self.assign(node.target, value := self.value(node.value))
        return value

    def _UnaryOp(self, node: ast.UnaryOp) -> Any:
        if isinstance(node.op, ast.Not):
            return self.test(node)
        return self.call(OPERATORS[type(node.op)], [self.value(node.operand)])

    def _BinOp(self, node: ast.BinOp) -> Any:
        match node:
            case ast.BinOp(ast.BinOp(left, ast.Mult(), right), ast.BitAnd(), mask):
                one, other = self.value(left), self.value(right)
                if self.shape(one).keys() == self.shape(other).keys() == {Bits} and self.value(mask) == ALL_BITS:
                    return self.op("mix", self.concrete(one), self.concrete(other))
                return self.binary(operator.and_, self.binary(operator.mul, one, other), self.value(mask))
        return self.binary(OPERATORS[type(node.op)], self.value(node.left), self.value(node.right))

    def _BoolOp(self, node: ast.BoolOp, at: int = 0) -> Any:
        value = self.value(node.values[at])
        if at == len(node.values) - 1:
            return value
        is_and = isinstance(node.op, ast.And)

        def stay() -> Any:
            return not is_and if kind_of(value) is bool else self._without(value, truth=is_and)

        ways = partial(self._BoolOp, node, at + 1), stay
        return self.branch(self.truth(value), *(ways if is_and else ways[::-1]))

    def _without(self, value: Any, truth: bool) -> Any:
        """A `OneOf` less its options that are known to have this truth, as `maybe or 0` is never None."""
        if type(value) is not OneOf:
            return value
        return OneOf(value.tag, [ANYTHING if each is None and not truth else each for each in value.options])

    def _IfExp(self, node: ast.IfExp) -> Any:
        return self.branch(self.test(node.test), partial(self.value, node.body), partial(self.value, node.orelse))

    def _Compare(self, node: ast.Compare) -> Any:
        def from_(at: int, left: Any) -> Any:
            right, sign = self.value(node.comparators[at]), node.ops[at]
            if isinstance(sign, ast.In | ast.NotIn):
                holds = self.contains(right, left)
            elif isinstance(sign, ast.Is | ast.IsNot):
                holds = self.is_same(left, right)
            else:
                holds = self.compare(OPERATORS[type(sign)], left, right)
            holds = self.negation(holds) if isinstance(sign, ast.NotIn | ast.IsNot) else holds
            if at + 1 == len(node.ops):
                return holds
            return self.branch(self.truth(holds), partial(from_, at + 1, right), lambda: False)

        return from_(0, self.value(node.left))

    def _display(self, nodes: Sequence[ast.expr], kind: type) -> Any:
        """A tuple or a list that is written out, with stars or without."""
        if not any(isinstance(each, ast.Starred) for each in nodes):
            return Items(kind, [self.value(each) for each in nodes])

        def items_of(node: ast.expr) -> Any:
            if isinstance(node, ast.Starred):
                return self.collect(self.value(node.value), tuple)
            return Items(tuple, [self.value(node)])

        return self.collect(self.call(prelude.chain, [items_of(each) for each in nodes]), kind)

    def _List(self, node: ast.List) -> Any:
        return self._display(node.elts, list)

    def _Tuple(self, node: ast.Tuple) -> Any:
        found = self._display(node.elts, tuple)
        return tuple(found.items) if type(found) is Items and all(map(is_constant, found.items)) else found

    def _Set(self, node: ast.Set) -> Any:
        return self.call(frozenset, [self._display(node.elts, tuple)])

    def _Dict(self, node: ast.Dict) -> Any:
        entries: dict[Any, Any] = {}
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                entries |= self._entries_of(self.value(value))
            elif is_constant(name := self.value(key)):
                entries[name] = self.value(value)
            else:
                raise LeftToPython("a dict's keys differ by trial")
        return KnownDict(tuple(entries), self.listed_at(Items(list, list(entries.values())), node))

    def _entries_of(self, table: Any) -> dict[Any, Any]:
        if type(table) is KnownDict:
            return dict(zip(table.keys, self.unpacked(table.values, len(table.keys)), strict=True))
        if not is_constant(table):
            raise LeftToPython("it unpacks a dict that differs by trial")
        return dict(table)

    def _JoinedStr(self, node: ast.JoinedStr) -> Any:
        text = ""
        for part in node.values:
            text = self.binary(operator.add, text, self.value(part))
        return text

    def _FormattedValue(self, node: ast.FormattedValue) -> Any:
        def shown(value: Any, style: str) -> str:
            return format(_CONVERSIONS[node.conversion](value), style)

        value, style = self.value(node.value), self.value(node.format_spec) if node.format_spec else ""
        if holds_records(value):
            raise LeftToPython("it puts a figure's name in a text")
        return self.by_option(value, lambda option: self.tabulate(shown, option, style))

    def _Lambda(self, node: ast.Lambda | ast.FunctionDef) -> Closure:
        given = node.args
        named = {each.arg: self.value(it) for each, it in zip(given.kwonlyargs, given.kw_defaults, strict=True) if it}
        return Closure(nested_source(node), self.frames[-1], [self.value(each) for each in given.defaults], named)

    def _Call(self, node: ast.Call) -> Any:
        frame = self.frames[-1]
        function = self.value(node.func)
        if function is super and not node.args:
            local = self.variable(frame.source.parameters[0])
            return Super(frame.closed_over["__class__"], local and local.value)
        example = function.items[0] if type(function) is Items else function
        if getattr(example, "is_left_out", False) is True:
            return self._left_out(node)
        given, named = self._display(node.args, tuple), dict[str, Any]()
        arguments = given.items if type(given) is Items else self.unpacked(given)
        for each in node.keywords:
            named |= {each.arg: self.value(each.value)} if each.arg else self._entries_of(self.value(each.value))
        return Super(*arguments) if function is super else self.call(function, arguments, named)

    def _left_out(self, node: ast.Call) -> None:
        """Skip a `left_out` call, unless a user's arguments to it roll or change something."""
        if self.frames[-1].is_ours:
            return
        self.check(len(node.args) + len(node.keywords) == 1 and all(each.arg == "text" for each in node.keywords))
        for call in (each for part in (*node.args, *node.keywords) for each in _outermost_calls(part)):
            notes, path = len(self.untranslated), self.path(partial(self.value, call))
            del self.untranslated[notes:]
            if any(local.born == 0 for local in path.changes) or any(
                step.op == "store" and step.detail.initial is not None for step in steps_in(path.block)
            ):
                raise LeftToPython("the text of a note rolls or changes something")

    def _GeneratorExp(self, node: ast.GeneratorExp | ast.ListComp | ast.SetComp) -> Stream:
        outer, first = self.frames[-1], self.value(node.generators[0].iter)

        def run(loop_body: LoopBody) -> None:
            scope = replace(outer, parent=outer, is_comprehension=True, position=(0, 0))
            scope.begin(self.clock)
            for name in names_bound(each.target for each in node.generators):
                scope.locals[name] = Local(UNBOUND, scope.born, scope)
            self.in_frame(scope, self._clause, node, 0, first, loop_body)

        return Stream(run, self.clock)

    def _clause(self, node: Any, at: int, iterable: Any, loop_body: LoopBody) -> None:
        scope, clause = self.frames[-1], node.generators[at]

        def go_on() -> None:
            if at + 1 < len(node.generators):
                self._clause(node, at + 1, self.value(node.generators[at + 1].iter), loop_body)
            else:
                loop_body.take(self.value(node.elt))

        def take(item: Any) -> None:
            self.assign(clause.target, item)
            self.branch(self.all_or_any([partial(self.test, each) for each in clause.ifs]), go_on, nothing)

        self.each(iterable, replace(loop_body, take=partial(self.in_frame, scope, take)))

    def _ListComp(self, node: ast.ListComp) -> Any:
        return self.collect(self._GeneratorExp(node), list)

    def _SetComp(self, node: ast.SetComp) -> Any:
        return self.call(frozenset, [self._GeneratorExp(node)])


def _outermost_calls(node: ast.AST) -> list[ast.Call]:
    if isinstance(node, ast.Call):
        return [node]
    return [call for each in ast.iter_child_nodes(node) for call in _outermost_calls(each)]

"""Read a function's statements. A jump becomes a flag, and what follows it becomes a branch on that flag."""

import ast
import operator
from collections.abc import Callable, Sequence
from functools import partial
from types import FunctionType
from typing import Any

from . import prelude
from .calls import Named
from .expressions import OPERATORS, READERS, Expressions
from .flow import nothing
from .operations import classes_of
from .source import end_of, is_ours, names_bound_by, source_of
from .steps import Reason
from .values import (
    ANYTHING,
    UNKNOWN,
    CallFrame,
    Closure,
    Items,
    KnownDict,
    LeftToPython,
    Local,
    LoopBody,
    OneOf,
    Stream,
)

MOST_RECURSIONS = 8
MOST_DEPTH = 150
_JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
_WORDS = {ast.ClassDef: "class", ast.Delete: "del", ast.ImportFrom: "import", ast.TryStar: "try"}


class Statements(Expressions):
    def inline(self, function: FunctionType | Closure, arguments: Sequence[Any], named: Named) -> Any:
        frame, defaults, named_defaults = self._frame_for(function)
        again = (each.source is frame.source and not each.is_comprehension for each in self.frames)
        if len(self.frames) > MOST_DEPTH or (not frame.is_ours and sum(again) >= MOST_RECURSIONS):
            raise LeftToPython(f"it calls itself more than {MOST_RECURSIONS} times")
        try:
            given = frame.source.bind(defaults, named_defaults, arguments, named)
        except TypeError:
            raise LeftToPython from None
        if rest := frame.source.arguments.vararg:
            given[rest.arg] = Items(tuple, given[rest.arg])
        if rest := frame.source.arguments.kwarg:
            given[rest.arg] = KnownDict(tuple(given[rest.arg]), Items(list, list(given[rest.arg].values())))

        def run(loop_body: LoopBody | None) -> Any:
            frame.begin(self.clock, loop_body)
            for name, value in given.items():
                frame.locals[name] = Local(value, frame.born, frame, frame.source.last_read.get(name, (0, 0)))
            self.in_frame(frame, self._block, frame.source.body)
            return frame.result.value

        return Stream(run, self.clock) if frame.source.is_generator else run(None)

    def _frame_for(self, function: FunctionType | Closure) -> tuple[CallFrame, Any, Any]:
        if isinstance(function, Closure):
            outer = function.frame
            frame = CallFrame(outer.code, function.source, outer.outside, outer.closed_over, outer)
            return frame, function.defaults, function.named_defaults
        code = function.__code__
        if not (source := source_of(code, code.co_filename, is_ours(function.__globals__.get("__name__")))):
            self.untranslated.append(Reason(code, code.co_firstlineno, "its source cannot be found"))
            raise LeftToPython(reason=self.untranslated[-1])
        cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
        closed_over = {name: cell.cell_contents for name, cell in cells}
        frame = CallFrame(code, source, function.__globals__, closed_over, None)
        return frame, function.__defaults__, function.__kwdefaults__

    def _block(self, body: Sequence[ast.stmt]) -> None:
        frame = self.frames[-1]
        for at, node in enumerate(body):
            frame.position, frame.line, rest = (node.lineno, node.col_offset), node.lineno, body[at + 1 :]
            try:
                took_rest = self._statement(node, rest)
            except LeftToPython as stop:
                self._look_further(stop, node, rest)
                raise
            except RecursionError:
                raise LeftToPython("it is nested too deeply") from None
            except Exception as error:  # most likely Python's own, which it will raise again
                self._look_further(stop_ := LeftToPython(f"it meets {type(error).__name__}: {error}"), node, rest)
                raise stop_ from error
            if took_rest:
                return
            frame.position = end_of(node)
            if frame.is_skipping.value is not False:
                if rest:
                    self._unless(frame.is_skipping, partial(self._block, rest))
                return

    def _look_further(self, stop: LeftToPython, node: ast.stmt, rest: Sequence[ast.stmt]) -> None:
        """Read on past a user's line that does not translate, only to find the others like it."""
        if not self.reason_for(stop).is_error and not self.frames[-1].is_ours and not isinstance(node, _JUMPS):

            def read_on() -> None:
                for local in filter(None, map(self.variable, names_bound_by(node))):
                    self.set(local, UNKNOWN)
                self._block(rest)

            self.path(read_on)

    def _statement(self, node: ast.stmt, rest: Sequence[ast.stmt]) -> bool:
        """Translate a statement. Gives whether it took the rest of the block into one of its branches."""
        if isinstance(node, ast.If):
            test, ways = self.test(node.test), [node.body, node.orelse]
            jumps = [bool(each) and isinstance(each[-1], _JUMPS) for each in ways]
            if took_rest := type(test) is not bool and any(jumps):
                ways = [way if has_jump else [*way, *rest] for way, has_jump in zip(ways, jumps, strict=True)]
            self.branch(test, *(partial(self._block, each) for each in ways))
            return took_rest
        if not (read := getattr(self, READERS[type(node)], None)):
            raise LeftToPython(f"{_WORDS.get(type(node), type(node).__name__.lower())} does not translate")
        read(node)
        return False

    def _unless(self, flag: Local, run: Callable[[], None]) -> None:
        """Translate something for the trials that have not taken a jump."""

        def go_on() -> None:
            self._resume()
            run()

        self.branch(flag.value, partial(self.set, flag, True), go_on)

    def _resume(self) -> None:
        """Where the function goes on, none of its jumps has been taken."""
        frame = self.frames[-1]
        for flag in (frame.is_skipping, frame.has_returned, *frame.loops):
            if flag.value is not False:
                self.set(flag, False)
        if frame.result.value is not ANYTHING:
            self.set(frame.result, ANYTHING)

    def _Expr(self, node: ast.Expr) -> None:
        if not isinstance(node.value, ast.Yield | ast.YieldFrom):
            self.value(node.value)
            return
        loop_body, value = self.frames[-1].loop_body, node.value.value and self.value(node.value.value)
        assert loop_body
        if isinstance(node.value, ast.Yield):
            loop_body.take(value)
        else:
            self.each(value, loop_body)
        self.branch(loop_body.stopped.value, partial(self._leave, None), partial(self.set, loop_body.stopped, False))

    def _Pass(self, node: ast.stmt) -> None:
        pass

    _Nonlocal = _Pass

    def _Raise(self, node: ast.Raise) -> None:
        raise LeftToPython

    def _Assert(self, node: ast.Assert) -> None:
        self.check(self.concrete(self.test(node.test)))

    def _Return(self, node: ast.Return) -> None:
        self._leave(node.value and self.value(node.value))

    def _leave(self, result: Any) -> None:
        frame = self.frames[-1]
        self.set(frame.result, result)
        for flag in (frame.is_skipping, frame.has_returned, *frame.loops):
            self.set(flag, True)

    def _Continue(self, node: ast.stmt) -> None:
        self.set(self.frames[-1].is_skipping, True)

    def _Break(self, node: ast.Break) -> None:
        self._Continue(node)
        self.set(self.frames[-1].loops[-1], True)

    def _FunctionDef(self, node: ast.FunctionDef) -> None:
        function = self._Lambda(node)
        for decorator in reversed(node.decorator_list):
            function = self.call(self.value(decorator), [function])
        self.assign(ast.Name(node.name), function)

    def _Assign(self, node: ast.Assign) -> None:
        value = self.value(node.value)
        for target in node.targets:
            self.assign(target, value)

    def _AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.value(node.value))

    def _AugAssign(self, node: ast.AugAssign) -> None:
        def changed(old: Any) -> Any:
            operand = self.value(node.value)
            return self.by_option(old, partial(self._in_place, OPERATORS[type(node.op)], operand))

        match node.target:
            case ast.Attribute(owner_node, name):
                owner = self.value(owner_node)
                self.set_attribute(owner, name, changed(self.attribute(owner, name)))
            case ast.Subscript(owner_node, index_node):
                owner, index = self.value(owner_node), self.value(index_node)
                self.set_subscript(owner, index, changed(self.subscript(owner, index)))
            case _:
                self.assign(node.target, changed(self.value(node.target)))

    def _in_place(self, function: Any, operand: Any, old: Any) -> Any:
        kinds = classes_of(old)
        if kinds == {list} and function is operator.add:
            self.call(prelude.ListMethods.extend, [old, operand])
            return old
        if any(hasattr(kind, f"__i{function.__name__.strip('_')}__") for kind in kinds):
            raise LeftToPython("it changes a list, a set or a dict in place")
        return self.binary(function, old, operand)

    def assign(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name(name):
                if not (local := self.variable(name)):
                    raise LeftToPython("it sets a variable that every trial shares")
                self.set(local, value)
            case ast.Attribute(owner, name):
                self.set_attribute(self.value(owner), name, value)
            case ast.Subscript(owner, index):
                self.set_subscript(self.value(owner), self.value(index), value)
            case ast.Tuple(parts) | ast.List(parts):
                items = self.by_option(value, partial(self._matched, parts)).items
                for part, item in zip(parts, items, strict=True):
                    self.assign(part.value if isinstance(part, ast.Starred) else part, item)

    def _matched(self, parts: Sequence[ast.AST], value: Any) -> Items:
        """An item for each part of a target or a pattern, and a list for the one with a star."""
        stars = [at for at, each in enumerate(parts) if isinstance(each, ast.Starred | ast.MatchStar)]
        if not stars:
            return Items(tuple, self.unpacked(value, len(parts)))
        items, before, after = self.collect(value, list), stars[0], len(parts) - stars[0] - 1
        self.check(self.op("le", before + after, self.view(items).length))
        starred = self.listed_at(self.subscript(items, Items(slice, [before, -after or None, None])), parts[before])
        ends = [self.item(items, at) for at in (*range(before), *range(-after, 0))]
        return Items(tuple, [*ends[:before], starred, *ends[before:]])

    def _For(self, node: ast.For) -> None:
        iterable, frame = self.value(node.iter), self.frames[-1]

        def take(stopped: Local, item: Any) -> None:
            self._turn_of(node, stopped, partial(self.assign, node.target, item))

        def run(stopped: Local, changes: list[Local]) -> None:
            body = partial(self.in_frame, frame, take, stopped)
            self.each(iterable, LoopBody(body, stopped, changes, is_small=frame.outside is vars(prelude)))

        self._loop_statement(node, run)

    def _While(self, node: ast.While) -> None:
        def test() -> Any:
            self.frames[-1].line = node.lineno
            return self.test(node.test)

        def run(stopped: Local, changes: list[Local]) -> None:
            def turn(index: Any) -> Any:
                self._turn_of(node, stopped, nothing)
                return self.branch(stopped.value, lambda: False, test)

            self.loop(test(), turn, changes)
            if isinstance(node.test, ast.Constant) and node.test.value and not any(map(_is_break, ast.walk(node))):
                self.set(self.frames[-1].has_returned, True)

        self._loop_statement(node, run)

    def _loop_statement(self, node: ast.For | ast.While, run: Callable[[Local, list[Local]], None]) -> None:
        frame, stopped = self.frames[-1], self.new_local(False, ends_loops=True)
        changes = list(filter(None, map(self.variable, sorted(names_bound_by(node)))))
        run(stopped, [*changes, *(frame.loop_body.changes if frame.loop_body else ())])
        self.set(frame.is_skipping, frame.has_returned.value)
        if node.orelse:
            self._unless(stopped, partial(self._block, node.orelse))

    def _turn_of(self, node: ast.For | ast.While, stopped: Local, begin: Callable[[], None]) -> None:
        frame = self.frames[-1]
        frame.loops.append(stopped)
        try:
            self._resume()
            frame.position, frame.line = (node.lineno, node.col_offset), node.lineno
            begin()
            self._block(node.body)
            self.set(frame.is_skipping, False)
        finally:
            frame.loops.pop()

    def _Match(self, node: ast.Match) -> None:
        subject = self.value(node.subject)

        def from_(at: int) -> None:
            if at < len(node.cases):
                case, frame = node.cases[at], self.frames[-1]
                frame.position, frame.line = (node.lineno, node.col_offset), case.pattern.lineno
                tests = [partial(self._matches, case.pattern, subject)]
                tests += [partial(self.test, case.guard)] if case.guard else []
                self.branch(self.all_or_any(tests), partial(self._block, case.body), partial(from_, at + 1))

        from_(0)

    def _matches(self, pattern: ast.pattern, value: Any) -> Any:
        match pattern:
            case ast.MatchValue(wanted):
                return self.truth(self.compare(operator.eq, value, self.value(wanted)))
            case ast.MatchSingleton(constant):
                return self.is_same(value, constant)
            case ast.MatchOr(patterns):
                return self.all_or_any([partial(self._matches, each, value) for each in patterns], is_all=False)
            case ast.MatchAs(name=name) | ast.MatchStar(name=name):
                holds = self._matches(inner, value) if (inner := getattr(pattern, "pattern", None)) else True
                if name:
                    self.branch(holds, partial(self.assign, ast.Name(name), value))
                return holds
        if type(value) is OneOf:
            return self.by_option(value, partial(self._matches, pattern))
        if isinstance(pattern, ast.MatchSequence):
            return self._matches_sequence(pattern.patterns, value)
        if isinstance(pattern, ast.MatchClass):
            return self._matches_class(pattern, value)
        raise LeftToPython("a dict pattern does not translate")

    def _matches_sequence(self, patterns: Sequence[ast.pattern], value: Any) -> Any:
        def has_length() -> Any:
            stars = sum(isinstance(each, ast.MatchStar) for each in patterns)
            return self.op("le" if stars else "eq", len(patterns) - stars, self.view(value).length)

        def items_match() -> Any:
            items = self._matched(patterns, value).items
            return self.all_or_any([partial(self._matches, *each) for each in zip(patterns, items, strict=True)])

        return self.all_or_any([partial(self.call, isinstance, [value, (tuple, list, range)]), has_length, items_match])

    def _matches_class(self, pattern: ast.MatchClass, value: Any) -> Any:
        kind = self.value(pattern.cls)
        names = [*getattr(kind, "__match_args__", [None])[: len(pattern.patterns)], *pattern.kwd_attrs]

        def part_matches(name: str | None, inner: ast.pattern) -> Any:
            return self._matches(inner, self.attribute(value, name) if name else value)

        parts = zip(names, [*pattern.patterns, *pattern.kwd_patterns], strict=True)
        tests = [partial(part_matches, *each) for each in parts]
        return self.all_or_any([partial(self.call, isinstance, [value, kind]), *tests])


def _is_break(node: ast.AST) -> bool:
    return isinstance(node, ast.Break)

"""A function's syntax tree, and what it says of the function's variables."""

import __future__

import ast
import linecache
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from math import inf
from types import CodeType, FunctionType
from typing import Any

Definition = ast.FunctionDef | ast.Lambda
Position = tuple[float, float]
"""A line and a column."""

_OURS = __name__.partition(".")[0]


def is_ours(module: str | None) -> bool:
    """Whether the module of this name ships with this package."""
    return str(module).partition(".")[0] == _OURS


class FunctionSource:
    """One `def` or `lambda`."""

    def __init__(self, node: Definition) -> None:
        self.arguments = node.args
        body = [ast.copy_location(ast.Return(node.body), node.body)] if isinstance(node, ast.Lambda) else node.body
        self.body = [*body, ast.copy_location(ast.Return(None), body[-1])]
        self.local_names = {*_parameters(node.args), *names_bound(body)}
        self.is_generator = False
        self.last_read: dict[str, Position] = {}
        """The point after which each variable is never read again."""
        self._survey(body, None)

    def _survey(self, nodes: Iterable[ast.AST], again_until: Position | None) -> None:
        """Note each read. In a loop it may come again until the loop ends, and in a nested function at any time."""
        for node in nodes:
            until, read = again_until, node.target if isinstance(node, ast.AugAssign) else node
            if isinstance(read, ast.Name):
                if read is not node or isinstance(read.ctx, ast.Load):
                    self.last_read[read.id] = max(self.last_read.get(read.id, (0, 0)), until or end_of(read))
            elif isinstance(node, Definition | ast.GeneratorExp):
                until = inf, inf
            elif isinstance(node, ast.For | ast.While | ast.ListComp):
                until = until or (end_of(node)[0], inf)
            elif isinstance(node, ast.Yield | ast.YieldFrom):
                self.is_generator |= until != (inf, inf)
            elif isinstance(node, ast.Nonlocal | ast.Global) and until != (inf, inf):
                self.local_names -= set(node.names)
            self._survey(ast.iter_child_nodes(node), until)

    @cached_property
    def _binding(self) -> CodeType:
        names, given = _parameters(self.arguments), self.arguments
        by_name = ast.Dict([ast.Constant(name) for name in names], [ast.Name(name, ast.Load()) for name in names])
        bare = ast.arguments(**{**vars(given), "defaults": [], "kw_defaults": [None] * len(given.kwonlyargs)})
        tree = ast.fix_missing_locations(ast.Expression(ast.Lambda(bare, by_name)))
        return next(codes_inside(compile(tree, "<binding>", "eval")))

    def bind(self, defaults: Any, named_defaults: Any, arguments: Any, named: Any) -> dict[str, Any]:
        """Each parameter's value in a call, as Python itself matches them."""
        plain = self.arguments.args
        if not named and len(arguments) == len(plain) == len(self.parameters):
            return dict(zip(self.parameters, arguments, strict=True))
        binder = FunctionType(self._binding, {}, argdefs=tuple(defaults or ()))
        binder.__kwdefaults__ = named_defaults
        return binder(*arguments, **named)

    @cached_property
    def parameters(self) -> list[str]:
        return _parameters(self.arguments)


def end_of(node: Any) -> Position:
    return node.end_lineno, node.end_col_offset


def names_bound(nodes: Iterable[ast.AST]) -> set[str]:
    """The names that these assign in their own scope."""
    found = set()
    for node in nodes:
        if isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Load):
                found.add(node.id)
            continue
        if isinstance(node, ast.FunctionDef | ast.MatchAs | ast.MatchStar) and node.name:
            found.add(node.name)
        if isinstance(node, ast.comprehension):
            found |= names_bound(node.ifs)
        elif not isinstance(node, Definition):
            found |= names_bound(ast.iter_child_nodes(node))
    return found


def _parameters(arguments: ast.arguments) -> list[str]:
    return [each.arg for each in ast.iter_child_nodes(arguments) if isinstance(each, ast.arg)]


@lru_cache(maxsize=4096)
def names_bound_by(node: ast.AST) -> set[str]:
    return names_bound([node])


nested_source = lru_cache(maxsize=4096)(FunctionSource)


@lru_cache(maxsize=4096)
def source_of(code: CodeType, file: str, is_trusted: bool) -> FunctionSource | None:
    """A function's source. Unless it `is_trusted`, it must compile to this very code, as a file can be edited."""
    for _ in range(2):
        module = _Module.of("".join(linecache.getlines(file)), code.co_flags & __future__.annotations.compiler_flag)
        found = module.definitions(code)
        if len(found) > 1:  # lambdas on one line: the innermost that holds all of the code
            found = sorted((each for each in found if _holds(each, code)), key=lambda each: each.col_offset)[-1:]
        if found and (is_trusted or module.compiles_to(found[0], code)):
            return FunctionSource(found[0])
        linecache.checkcache(file)
    return None


def _holds(node: Any, code: CodeType) -> bool:
    start, end = (node.body.lineno, node.body.col_offset), end_of(node.body)
    places = [(line, column) for line, _, column, _ in code.co_positions() if line and column]
    return bool(places) and all(start <= place < end for place in places)


class _Module:
    """A file or a notebook's cell."""

    def __init__(self, text: str, flags: int) -> None:
        self._flags = flags
        try:
            self._statements = ast.parse(text).body
        except SyntaxError:
            self._statements = []

    @classmethod
    @lru_cache(maxsize=256)
    def of(cls, text: str, flags: int) -> "_Module":
        return cls(text, flags)

    def definitions(self, code: CodeType) -> list[Definition]:
        """The functions with this code's name and first line."""
        found, line = list[Definition](), code.co_firstlineno
        pending: list[Any] = list(self._statements)
        while pending:
            node = pending.pop()
            first = min(getattr(each, "lineno", 0) for each in (node, *getattr(node, "decorator_list", ())))
            if first <= line <= getattr(node, "end_lineno", line):
                if isinstance(node, Definition) and (first, getattr(node, "name", "<lambda>")) == (line, code.co_name):
                    found.append(node)
                pending += ast.iter_child_nodes(node)
        return found

    def compiles_to(self, node: Definition, code: CodeType) -> bool:
        """Whether the text gives this code, compiled whole or, as a notebook does, a statement at a time."""
        if code in self._whole:
            return True
        return code in self._compiled([each for each in self._statements if each.lineno <= node.lineno][-1:])

    @cached_property
    def _whole(self) -> set[CodeType]:
        return self._compiled(self._statements)

    def _compiled(self, statements: list[ast.stmt]) -> set[CodeType]:
        return set(
            codes_inside(compile(ast.Module(statements, []), "<source>", "exec", self._flags, dont_inherit=True))
        )


def codes_inside(code: CodeType) -> Iterator[CodeType]:
    """The functions, classes and comprehensions that it defines, at any depth."""
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield each
            yield from codes_inside(each)

"""A function's syntax tree, and which of its variables are still needed at each point."""

import __future__

import ast
import inspect
import linecache
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from .lanes import GiveUp

Definition = ast.FunctionDef | ast.Lambda
Names = frozenset[str]


_OURS = __name__.partition(".")[0]
_LIBRARIES = {*sys.stdlib_module_names, "numpy", "pandas", "pydantic", "scipy"}


def is_ours(function: Any) -> bool:
    """Whether it ships with this package, so that it is known to end and to keep no state."""
    return str(getattr(function, "__module__", "")).partition(".")[0] == _OURS


def is_a_librarys(function: Any) -> bool:
    return str(function.__module__).partition(".")[0] in _LIBRARIES


class Source:
    """One `def` or `lambda`."""

    def __init__(self, node: Definition, file: str) -> None:
        self.file = file
        self.body: list[ast.stmt]
        if isinstance(node, ast.Lambda):
            self.body = [ast.copy_location(ast.Return(node.body), node.body)]
        else:
            self.body = node.body[ast.get_docstring(node, clean=False) is not None :]
        self.arguments = node.args
        inside = [each for statement in self.body for each in ast.walk(statement)]
        self.outside = {name for each in inside if isinstance(each, ast.Global | ast.Nonlocal) for name in each.names}
        self.has_while = any(isinstance(each, ast.While) for each in inside)
        self.locals = {*_parameters(node.args), *names_bound(self.body)} - self.outside
        self.needed: dict[ast.stmt, Names] = {}
        """After each `if` or loop."""
        self.carried: dict[ast.stmt, Names] = {}
        """From one turn of each loop to the next."""
        self.captured = names_read(each for each in inside if isinstance(each, Definition | ast.GeneratorExp))
        """Those that may be read at any point: by a closure, by a generator, or as the `self` of `super()`."""
        if "super" in names_read(self.body):
            self.captured |= {each.arg for each in node.args.args[:1]}
        self._needed_before(self.body, self.captured, self.captured, self.captured)
        self._binding = _binding(node.args)

    def binder(self, defaults: Sequence[Any] | None, named: dict[str, Any] | None) -> Callable[..., dict[str, Any]]:
        """A function with the same parameters, which gives them back by name."""
        binder = FunctionType(self._binding, {}, argdefs=tuple(defaults or ()))
        binder.__kwdefaults__ = named
        return binder

    def _needed_before(self, body: Sequence[ast.stmt], needed: Names, at_break: Names, at_continue: Names) -> Names:
        for node in reversed(body):
            self.needed[node] = needed
            if isinstance(node, ast.If):
                branches = (
                    self._needed_before(each, needed, at_break, at_continue) for each in (node.body, node.orelse)
                )
                needed = names_read([node.test]).union(*branches)
            elif isinstance(node, ast.While | ast.For):
                carried = self._needed_before(node.orelse, needed, at_break, at_continue)
                head, bound = (
                    (node.test, set()) if isinstance(node, ast.While) else (node.target, names_bound([node.target]))
                )
                for _ in range(2):
                    carried |= names_read([head]) | (self._needed_before(node.body, carried, needed, carried) - bound)
                self.carried[node] = carried
                needed = carried | names_read([node.iter] if isinstance(node, ast.For) else [])
            elif isinstance(node, ast.Break | ast.Continue):
                needed = at_break if isinstance(node, ast.Break) else at_continue
            else:
                overwritten = needed if isinstance(node, ast.Return) else names_bound(getattr(node, "targets", []))
                needed = (needed - overwritten) | names_read([node]) | self.captured
        return needed


def names_read(nodes: Iterable[ast.AST]) -> Names:
    found = set()
    for each in (each for node in nodes for each in ast.walk(node)):
        if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load):
            found.add(each.id)
        elif isinstance(each, ast.AugAssign) and isinstance(each.target, ast.Name):
            found.add(each.target.id)
    return frozenset(found)


def names_bound(nodes: Iterable[ast.AST]) -> set[str]:
    """The names that these assign in their own scope."""
    found = set()
    for node in nodes:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            found.add(node.id)
        elif isinstance(node, ast.FunctionDef):
            found.add(node.name)
        elif not isinstance(node, ast.Lambda | ast.comprehension):
            found |= names_bound(ast.iter_child_nodes(node))
    return found


def _parameters(arguments: ast.arguments) -> list[str]:
    return [each.arg for each in ast.iter_child_nodes(arguments) if isinstance(each, ast.arg)]


def _binding(arguments: ast.arguments) -> CodeType:
    names = _parameters(arguments)
    by_name = ast.Dict([ast.Constant(name) for name in names], [ast.Name(name, ast.Load()) for name in names])
    bare = ast.arguments(**{**vars(arguments), "defaults": [], "kw_defaults": [None] * len(arguments.kwonlyargs)})
    tree = ast.fix_missing_locations(ast.Expression(ast.Lambda(bare, by_name)))
    return next(each for each in compile(tree, "<binding>", "eval").co_consts if isinstance(each, CodeType))


nested = lru_cache(maxsize=4096)(Source)


@lru_cache(maxsize=4096)
def source_of(code: CodeType, file: str) -> Source:
    """The text must compile to this very code, since a file can be edited after it is loaded."""
    if code.co_flags & (inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        raise GiveUp("it is a generator")
    flags = code.co_flags & __future__.annotations.compiler_flag
    for _ in range(2):
        definitions, codes = _parsed("".join(linecache.getlines(file)), flags)
        found = definitions.get((code.co_firstlineno, code.co_name), [])
        if len(found) > 1:  # lambdas on one line: the innermost that holds all of the code
            found = sorted((each for each in found if _holds(each, code)), key=lambda each: each.col_offset)[-1:]
        if found and any(code in each for each in codes(found[0])):
            return Source(found[0], file)
        linecache.checkcache(file)
    raise GiveUp("its source cannot be found")


def _holds(node: Any, code: CodeType) -> bool:
    start, end = (node.body.lineno, node.body.col_offset), (node.body.end_lineno, node.body.end_col_offset)
    places = [(line, column) for line, _, column, _ in code.co_positions() if column]
    return bool(places) and all(start <= place < end for place in places)


@lru_cache(maxsize=256)
def _parsed(
    text: str, flags: int
) -> tuple[dict[tuple[int, str], list[Definition]], Callable[[Definition], Iterator[set[CodeType]]]]:
    """A file's functions by their first line and name, and the code that each may have been compiled to."""
    try:
        module = ast.parse(text)
    except SyntaxError:
        module = ast.Module([], [])
    definitions: dict[tuple[int, str], list[Definition]] = {}
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef):
            definitions.setdefault(
                (min([node.lineno, *(each.lineno for each in node.decorator_list)]), node.name), []
            ).append(node)
        elif isinstance(node, ast.Lambda):
            definitions.setdefault((node.lineno, "<lambda>"), []).append(node)

    def compiled(statements: list[ast.stmt]) -> set[CodeType]:
        return set(_codes(compile(ast.Module(statements, []), "<source>", "exec", flags, dont_inherit=True)))

    whole = compiled(module.body)

    def codes(node: Definition) -> Iterator[set[CodeType]]:
        yield whole
        # A notebook compiles each statement of a cell by itself.
        yield compiled([each for each in module.body if each.lineno <= node.lineno][-1:])

    return definitions, codes


def _codes(code: CodeType) -> Iterator[CodeType]:
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield each
            yield from _codes(each)

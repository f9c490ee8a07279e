"""The last few lanes of a `while` loop, which Python itself finishes sooner than a batch would."""

import ast
from collections.abc import Callable
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from .lanes import MOST_TURNS, endless_loop
from .source import names_bound, names_read


class Ended(NamedTuple):
    """A loop that ended without a `return` leaves its variables."""

    names: dict[str, Any]


class Rest(NamedTuple):
    """A loop as a function of all the names in it. It gives `Ended`, or else what the loop returns."""

    function: Callable[..., Any]
    reads: tuple[str, ...]
    sets: set[str]


@lru_cache(maxsize=1024)
def rest_of(loop: ast.While, file: str) -> Rest | None:
    """None if the loop cannot stand by itself."""
    reads = tuple(sorted(names_read([loop]) | names_bound([loop])))
    is_private = any(str(getattr(node, "attr", "")).startswith("__") for node in ast.walk(loop))
    has_a_jump = any(isinstance(node, ast.Break | ast.Continue) for each in loop.orelse for node in ast.walk(each))
    if is_private or has_a_jump or "super" in reads:
        return None
    (function,) = ast.parse(f"def rest(_ended, _locals, _turns, {', '.join(reads)}):\n return _ended(_locals())").body
    assert isinstance(function, ast.FunctionDef)
    counting = ast.copy_location(ast.Expr(ast.Call(ast.Name("_turns", ast.Load()), [], [])), loop)
    function.body.insert(0, ast.copy_location(ast.While(loop.test, [counting, *loop.body], loop.orelse), loop))
    made: dict[str, Any] = {}
    exec(compile(ast.fix_missing_locations(ast.Module([function], [])), file, "exec"), made)

    def rest(*values: Any) -> Any:
        turns = count()

        def turn() -> None:
            if next(turns) >= MOST_TURNS:
                raise endless_loop()

        return made["rest"](Ended, locals, turn, *values)

    return Rest(rest, reads, names_bound([loop]))

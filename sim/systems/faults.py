"""Check a table against its model, and say in a line what is wrong and at which path."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from sim.errors import InputError, quoted

M = TypeVar("M", bound=BaseModel)
NEEDED = "this key is needed"


class Fault(InputError):
    """Something wrong at one key of a table, or at a path into it."""

    def __init__(self, path: str | tuple[str, ...], problem: str, unknown_in: Any = None) -> None:
        self.path, self.problem = (path,) if isinstance(path, str) else path, problem
        self.unknown_in = unknown_in
        """If the path ends in an unknown key, the model of the table that lacks it."""
        super().__init__(f"{'.'.join(self.path)}: {problem}" if path else problem)


@contextmanager
def within(*path: str) -> Iterator[None]:
    """Turn any bad input into a `Fault` at this path, or beyond it."""
    try:
        yield
    except InputError as error:
        raise _at(path, error) from None


def _at(path: tuple[str, ...], error: Exception) -> Fault:
    if isinstance(error, Fault):
        return Fault((*path, *error.path), error.problem, error.unknown_in)
    return Fault(path, str(error))


def checked(model: type[M], written: Any, path: tuple[str, ...]) -> M:
    """`written` as a `model`, or a `Fault` for the first thing wrong with it."""
    try:
        return model.model_validate(written)
    except ValidationError as errors:
        error = errors.errors()[0]
    path = (*path, *(step for step in error["loc"] if isinstance(step, str)))
    if cause := error.get("ctx", {}).get("error"):
        raise _at(path, cause)
    if error["type"] == "missing":
        raise Fault(path, NEEDED)
    raise Fault(path, f"{_expected(error['type'], error.get('ctx', {})) or error['msg']}, not {quoted(error['input'])}")


def _expected(kind: str, limits: dict[str, Any]) -> str | None:
    for name, words in (("ge", "must be at least"), ("gt", "must be above"), ("le", "the limit is")):
        if name in limits:
            return f"{words} {limits[name]:,.16g}" if limits[name] % 1 == 0 else f"{words} {limits[name]:.3g}"
    if kind in ("too_short", "too_long"):
        return f"needs {limits.get('min_length') or limits['max_length']} values"
    return {
        "int": "expected a whole number",
        "float": "expected a number",
        "finite": "expected a finite number",
        "bool": "expected true or false",
        "string": "expected text in quotes",
        "tuple": "expected a list",
        "list": "expected a list",
        "dict": "expected a table",
    }.get(kind.split("_")[0])

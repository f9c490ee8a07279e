"""Dotted paths into a study's tables, and `overlay`: the one way in which a later value wins over an earlier."""

from collections.abc import Iterator, Mapping
from typing import Any

from sim.errors import InputError, quoted

Path = tuple[str, ...]
Table = dict[str, Any]
MOST_DEPTH = 20


class Patch(dict[str, Any]):
    """A table that a path made on its way in. It changes the value beneath it, where any other table replaces it."""

    def __repr__(self) -> str:
        return f"Patch({super().__repr__()})"


class Labelled(dict[str, Any]):
    """A table with the name that a roster gave it, which only a report reads. Once changed, it has no name."""

    def __init__(self, table: Mapping[str, Any], label: str = "") -> None:
        super().__init__(table)
        self.label = label

    def __repr__(self) -> str:
        return f"Labelled({super().__repr__()}, {self.label!r})"


def folded(key: object) -> str:
    """A key as we spell ours, so that `Delay Hours` is `delay_hours`."""
    return "_".join(str(key).casefold().split())


def without_dots(name: str) -> str:
    """A name that can be one step of a path."""
    return " ".join(name.replace(".", " ").split())


def split(path: str) -> Path:
    steps = tuple(folded(step) for step in path.split("."))
    if not all(steps) or len(steps) > MOST_DEPTH:
        raise InputError(f"{quoted(path)} is not a path; write one like a.weapon.scale")
    return steps


def names_a_roster(value: Any) -> bool:
    """Whether this is a table such as `{ file = "party.csv" }`, and not one with a group called file."""
    return isinstance(value, Mapping) and any(
        folded(key) == "file" and (isinstance(each, str) or (isinstance(each, Mapping) and "lines" in each))
        for key, each in value.items()
    )


def tidied(value: Any, depth: int = 0) -> Any:
    """A value with its keys folded, and with a dotted key opened out into tables."""
    if depth > MOST_DEPTH:
        raise InputError(f"tables are nested past the limit of {MOST_DEPTH}")
    if isinstance(value, list | tuple):
        return [tidied(each, depth + 1) for each in value]
    if not isinstance(value, Mapping):
        return value
    if names_a_roster(value):  # its headings and cells are the user's own words
        kept = {folded(key): each for key, each in value.items() if folded(key) in ("file", "columns", "lines")}
        return kept | tidied({key: each for key, each in value.items() if folded(key) not in kept}, depth)
    table: Table = {}
    for path, each in sorted(((split(str(key)), each) for key, each in value.items()), key=lambda item: len(item[0])):
        if find(table, path) is not None:
            raise InputError(f"{'.'.join(path)} is given twice")
        table = put(table, path, tidied(each, depth + 1))
    return table


def find(table: Any, path: Path) -> Any:
    """The value at a path, or None."""
    for step in path:
        table = table.get(step) if isinstance(table, dict) else None
    return table


def opened(value: Any) -> Table:
    """A value as a table that a path can reach into: a shorthand becomes its `preset`."""
    return value if isinstance(value, dict) else Patch() if value is None else {"preset": value}


def overlay(under: Table, *layers: Mapping[str, Any]) -> Table:
    """Later wins: each key of a layer replaces the value beneath it whole, unless it holds a `Patch`.

    >>> overlay({"x": {"p": 1}, "y": {"p": 1}}, {"x": {"q": 2}, "y": Patch(q=2)})
    {'x': {'q': 2}, 'y': {'p': 1, 'q': 2}}
    """
    table = type(under)(under)
    for layer in layers:
        for key, value in layer.items():
            table[key] = overlay(opened(table.get(key)), value) if isinstance(value, Patch) else value
    return table


def put(table: Table, path: Path, value: Any) -> Table:
    """A copy of `table` with `value` laid over it at `path`."""
    for step in reversed(path):
        value = Patch({step: value})
    return overlay(table, value)


def key_by_key(table: Mapping[str, Any]) -> Patch:
    """A layer that replaces no table, however deep, and only changes the keys that it names. Settings are so."""
    return Patch({key: key_by_key(value) if isinstance(value, Mapping) else value for key, value in table.items()})


def leaves(table: Mapping[str, Any], prefix: Path = ()) -> list[tuple[Path, Any]]:
    """The path to each value that is not a table, with the value."""
    return [
        leaf
        for key, value in table.items()
        for leaf in (leaves(value, (*prefix, key)) if isinstance(value, dict) and value else [((*prefix, key), value)])
    ]


def texts_in(value: Any, at: Path = ()) -> Iterator[tuple[Path, Any, Any]]:
    """Each text in some tables and lists, however deep: its path, what holds it, and its key or index there.

    >>> [(path, holder[key]) for path, holder, key in texts_in({"sweep": {"a.File": ["x.csv", 2]}})]
    [(('sweep', 'a', 'file'), 'x.csv')]
    """
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        path = (*at, *map(folded, key.split("."))) if isinstance(key, str) else at
        if isinstance(each, str):
            yield path, value, key
        elif isinstance(each, dict | list) and path[-1:] != ("lines",) and len(path) <= MOST_DEPTH:
            yield from texts_in(each, path)

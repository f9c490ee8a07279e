"""The axes of a sweep: lists, ranges, rosters and variants."""

import pathlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

from sim.errors import InputError, quoted, suggestion
from sim.systems import Model, key
from sim.systems.faults import Fault, checked

from .paths import MOST_DEPTH, Path, folded, split, tidied
from .rosters import Line, Roster, RosterFile, read_roster

MOST_CELLS = 100_000

Change = tuple[Path, Any]
SourcedChange = tuple[str, Change]
"""A change, after the name of the axis, variant or comparison that asks for it. A pin has no name."""


@dataclass(frozen=True)
class Axis:
    name: str
    """Its column in the results."""
    labels: Sequence[Any]
    """Its values as the study wrote them."""
    changes: Sequence[Sequence[Change]] = ()
    """What each value does to the study."""
    roster: Roster | None = None
    """In place of `changes`, since the meaning of a row depends on the cell's ruleset."""
    rows: Sequence[Line] = ()
    """The roster's row for each label."""

    @cached_property
    def path(self) -> Path:
        return split(self.name)

    @cached_property
    def paths(self) -> set[Path]:
        """Every path in its `changes`. A variant may have many."""
        return {path for changes in self.changes for path, _ in changes}

    def source(self, at: int) -> str:
        """What a message calls the maker of one value's changes."""
        return f"the variant {quoted(self.labels[at])}" if self.name == "variant" else f"sweep.{self.name}"

    def written(self) -> Any:
        """As a study would hold it, needing no other file."""
        return self.roster.written() if self.roster else self.labels


class Variant(Model):
    name: str = key(..., "Its label in the results")
    set: dict[str, Any] = key({}, "Paths and their values")


def changes_of(table: Mapping[str, Any]) -> list[Change]:
    """A table of paths and values, outermost path first so that a longer one can reach into it."""
    return sorted(((split(str(path)), tidied(value)) for path, value in table.items()), key=lambda each: len(each[0]))


def by_path(table: Mapping[str, Any], depth: int = 0) -> Iterator[tuple[str, Any]]:
    """The entries of `[sweep]` or `[tune.vary]`, whether or not their paths were quoted."""
    for name, value in table.items():
        is_axis = not isinstance(value, Mapping) or not value or {"from", "to", "file"} & set(map(folded, value))
        if is_axis or depth > MOST_DEPTH:
            yield str(name), value
        else:
            yield from ((f"{name}.{path}", inner) for path, inner in by_path(value, depth + 1))


def listed_axis(name: str, values: Sequence[Any]) -> Axis:
    path = split(name)
    return Axis(name, values, [[(path, tidied(value))] for value in values])


def roster_axis(name: str, roster: Roster, rows: Sequence[Line]) -> Axis:
    return Axis(name, [roster.name_of(row) for row in rows], roster=roster, rows=rows)


def read_axis(name: str, written: Any, folder: pathlib.Path) -> Axis:
    where = ("sweep", name)
    if isinstance(written, Mapping) and "file" in (written := tidied(written)):
        roster = read_roster(checked(RosterFile, written, where), folder, name)
        return roster_axis(name, roster, roster.rows)
    values = values_of(written, where)
    if len(set(map(repr, values))) < len(values):
        raise Fault(where, "a value is listed twice")
    return listed_axis(name, values)


def values_of(written: Any, where: Path, open_steps: int | None = None) -> list[Any]:
    """A list, or a range with both ends included. A range of decimals with no step has `open_steps`, if given."""
    if isinstance(written, list) and written:
        return written
    if not isinstance(written, Mapping):
        raise Fault(where, f"expected a list of values or {{ from = 1, to = 10 }}, not {quoted(written)}")
    written = tidied(written)
    for name in written.keys() - {"from", "to", "step"}:
        raise Fault((*where, name), f"unknown key; {suggestion(name, ['from', 'to', 'step', 'file'])}")
    numbers = [written.get("from"), written.get("to"), written.get("step", 1)]
    if not all(type(number) in (int, float) and abs(number) < 1e18 for number in numbers):
        raise Fault(where, "a range needs finite numbers for from, to and any step")
    whole = all(isinstance(number, int) for number in numbers)
    first, last, step = (Decimal(str(number)) for number in numbers)
    if open_steps and not whole and "step" not in written and last > first:
        step = (last - first) / open_steps
    if not step or (last - first) * step < 0:
        raise Fault(where, f"steps of {step} never lead from {first} to {last}")
    steps = (last - first) / step
    if steps >= MOST_CELLS:
        raise Fault(where, f"this range alone is over the limit of {MOST_CELLS:,} cells")
    if steps % 1 and (steps < 1 or "step" not in written):
        example = last - first if whole else (last - first) / 2
        raise Fault(where, f"steps of {step} from {first} miss {last}; give one that fits, such as step = {example}")
    return [(int if whole else float)(first + step * n) for n in range(int(steps) + 1)]


def variant_axis(variants: Sequence[Variant]) -> Axis:
    names = [variant.name for variant in variants]
    if len(set(names)) < len(names):
        raise InputError("variants: two have the same name")
    return Axis("variant", names, [changes_of(variant.set) for variant in variants])

"""What every analysis gives back: tidy rows, notes for the reader, and enough to run it again."""

import json
import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from importlib.metadata import version
from typing import Any

from sim.errors import InputError, quoted, suggestion
from sim.scenarios import Cell, Metric
from sim.study import Study
from sim.study.study import FORMAT

Row = dict[str, Any]


@dataclass(frozen=True)
class Findings:
    study: Study
    cells: Sequence[Cell]
    rows: list[Row]
    notes: list[str]
    rosters: Mapping[str, Mapping[str, str]]
    """For each roster's axis, how each of its rows was read."""

    @property
    def axes(self) -> list[str]:
        return [axis.name for axis in self.study.axes]

    def place_of(self, row: Row) -> str:
        """Where a row is in the sweep, by the axes that have more than one value."""
        return place({axis.name: row[axis.name] for axis in self.study.axes if len(axis.labels) > 1})

    def question(self) -> Row:
        """What was asked, beyond the study."""
        return {}

    def answer(self) -> Row:
        """What was found, beyond the rows."""
        return {}

    @property
    def meta(self) -> Row:
        first = self.cells[0]
        study = self.study.resolved()
        defaults = {"seed": first.seed, "trials": first.trials}
        spelled = {key.casefold() for key in study}
        spelled |= {"trials"} if "precision" in spelled else set()
        return {
            "format": FORMAT,
            "study": study | {key: value for key, value in defaults.items() if key not in spelled},
            **defaults,
            **self.question(),
            "notes": self.notes,
            "rosters": self.rosters,
            "versions": versions(),
        }

    def document(self) -> Row:
        """All of it, as JSON holds it."""
        return {"meta": self.meta, **self.answer(), "rows": self.rows}


@cache
def versions() -> dict[str, str]:
    return {name: version(name) for name in ("woundlab", "numpy", "scipy")} | {"python": platform.python_version()}


def metrics_of(cells: Iterable[Cell]) -> dict[str, Metric]:
    """The metrics that any of these cells has."""
    setups = dict.fromkeys(cell.setup for cell in cells)
    return {name: metric for setup in setups for name, metric in setup.metrics.items()}


def chosen(patterns: Iterable[str], known: Iterable[str]) -> list[str]:
    """The metrics that a user named, in any letter case. `*` stands for anything, and a stem for its family."""
    known, names = list(known), []
    for pattern in patterns:
        wanted = pattern.strip().casefold()
        stem = re.compile(rf"(^|(?<!state)\.){re.escape(wanted)}($|\.\w+$|_mean$|_p\d+$)")
        found = (
            [name for name in known if name.casefold() == wanted]
            or [name for name in known if fnmatchcase(name.casefold(), wanted)]
            or [name for name in known if stem.search(name.casefold())]
        )
        if not found:
            days = [name for name in known if name.startswith("ready_by.") or ".ready_by." in name][:5]
            hint = f"there are {', '.join(days)}" if "ready_by" in wanted and days else suggestion(pattern, known)
            raise InputError(f"unknown metric {quoted(pattern)}; {hint}")
        names += found
    return list(dict.fromkeys(names))


def the_one(name: str, known: Iterable[str]) -> str:
    """The single metric that a user named."""
    found = chosen([name], known)
    if len(found) > 1:
        raise InputError(f"{quoted(name)} stands for several metrics; did you mean {' or '.join(found[:3])}?")
    return found[0]


def in_every_cell(name: str, cells: Sequence[Cell]) -> Metric:
    """The one metric of this name, which every cell must have."""
    known = metrics_of(cells)
    found = the_one(name, known)
    for cell in cells:
        if found not in cell.setup.metrics:
            raise InputError(f"there is no {found} where {place(cell.labels)}")
    return known[found]


def refuse_beyond_a_share(metric: Metric, *targets: float | None) -> None:
    if metric.share and not all(0 <= (target or 0) <= 1 for target in targets):
        raise InputError(f"{metric.name} is a share, so its target runs from 0 to 1: write 5% as 0.05")


def label(value: Any) -> str:
    """A study's value as text: a word as it is, and anything else as compact TOML."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key} = {_written(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_written, value))}]"
    return value if isinstance(value, str) else json.dumps(value)


def _written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else label(value)


def place(labels: Mapping[str, Any]) -> str:
    """Where a cell is in its sweep, or what a change is: `a.armor = 4, ruleset = sr2`."""
    return ", ".join(f"{axis} = {label(value)}" for axis, value in labels.items())

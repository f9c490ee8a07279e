"""A study as loaded: its tables, its axes, and the values pinned on top."""

import json
import os
import pathlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from enum import Enum, EnumType
from itertools import product
from typing import Any

from sim.errors import InputError, quoted, suggestion
from sim.play import SCENARIOS
from sim.systems import System
from sim.systems.faults import checked

from .axes import MOST_CELLS, Axis, Change, changes_of, listed_axis, read_axis, roster_axis
from .checking import blamed
from .options import CellOptions, StudyOptions
from .paths import Table, find, folded, put, split, texts_in, tidied
from .rosters import Roster, RosterFile, parse_roster, read_roster, with_option
from .rosters.spreadsheets import lines_of_frame
from .rulesets import Ruleset, counters_in, find_ruleset, is_file, name_of
from .schema import Schema

FORMAT = 2
"""The version of a saved result's `meta`."""


@dataclass(frozen=True)
class Study:
    name: str
    """The file or example that it came from, for messages."""
    folder: pathlib.Path
    options: StudyOptions
    written: Table
    """Its other keys, as they were written."""
    axes: tuple[Axis, ...]
    pins: Table
    saved: Mapping[str, Any] = field(default_factory=dict)
    """The `meta` of the result that it was read back from, if it was."""
    rulesets: dict[str, Ruleset] = field(default_factory=dict)
    """Each ruleset file is read once."""
    notes: Sequence[str] = ()
    """How its own file was read, where that was not plain."""
    side_rosters: dict[str, Roster] = field(default_factory=dict)
    """Each file that gives a side is read once."""
    nearby: list[str] = field(default_factory=list)
    """The rosters that a change named from the working folder."""
    fighters: Mapping[str, str] = field(default_factory=dict)
    """What its answers call side `a` or `b`, where that is one figure with no name."""

    @property
    def title(self) -> str:
        return self.options.title or pathlib.Path(self.name).name

    @property
    def varied(self) -> list[str]:
        """The names of the axes that have more than one value."""
        return [axis.name for axis in self.axes if len(axis.labels) > 1]

    def pinned(self, values: Mapping[str, Any]) -> "Study":
        """This study with these paths set last. A swept path keeps its column, with the one value."""
        axes, pins = list(self.axes), dict(self.pins)
        with self.blamed():
            for name, value in self.with_files_found(values).items():
                path = split(name)
                if path == ("variant",):
                    axes[:1] = [_one_variant(self.axes, value)]
                    continue
                if any(axis.roster and axis.path == path[:-1] for axis in axes) and path[-1] in RosterFile.model_fields:
                    axes = [self._reread(axis, path[-1], value) if axis.path == path[:-1] else axis for axis in axes]
                    continue
                axes = [listed_axis(axis.name, [value]) if axis.path == path else axis for axis in axes]
                axes = [axis for axis in axes if axis.path == path or axis.path[: len(path)] != path]
                pins = {old: each for old, each in pins.items() if split(old)[: len(path)] != path} | {name: value}
        return replace(self, axes=tuple(axes), pins=pins).without_unreadable_rows()

    def _reread(self, axis: Axis, option: str, value: Any) -> Axis:
        """An axis with one key of its roster's line changed."""
        assert axis.roster
        line = with_option(axis.roster.source.model_dump(exclude_defaults=True), option, value)
        return read_axis(axis.name, line, self._folder_of(line["file"]))

    def _folder_of(self, file: Any) -> pathlib.Path:
        return pathlib.Path() if file in self.nearby else self.folder

    def with_files_found(self, values: Mapping[str, Any]) -> Table:
        """Changes as plain values. A file that they name is looked for from the working folder first."""
        changes: Table = as_toml_values(values)
        for name, value in changes.items():
            if folded(name) == "ruleset" and isinstance(value, str) and is_file(value) and os.path.isfile(value):
                self.rulesets[value] = find_ruleset(value, pathlib.Path())
            if folded(name).endswith(".file") and isinstance(value, str) and os.path.isfile(value):
                self.nearby.append(value)
        return changes

    def ruleset(self, name: str) -> Ruleset:
        if name not in self.rulesets:
            self.rulesets[name] = find_ruleset(name, self.folder)
        return self.rulesets[name]

    def side_roster(self, side: str, source: RosterFile) -> Roster:
        """The roster that gives a side its groups."""
        name = source.model_dump_json(exclude_defaults=True)
        if name not in self.side_rosters:
            stored = source.model_copy(update={"lines": source.lines or self.options.rosters.get(name)})
            self.side_rosters[name] = read_roster(stored, self._folder_of(source.file), side, is_a_side=True)
        return self.side_rosters[name]

    def files(self, *changes: Mapping[str, Any]) -> list[pathlib.Path]:
        """Its own file and every roster that it or these changes name, which no output may replace."""
        options = self.options.model_dump(include={"sweep", "variants", "tune"})
        tables = [self.written, options, self.pins, *map(self.with_files_found, changes)]
        names = [holder[key] for path, holder, key in texts_in(tables) if path[-1] == "file"]
        return [*map(pathlib.Path, (self.name, *self.nearby)), *(self.folder / name for name in names)]

    def without_unreadable_rows(self) -> "Study":
        """Each roster with `unreadable = "skip"` keeps the rows that all of the study's rulesets can read."""
        axes = list(self.axes)
        for place, axis in enumerate(axes):
            if axis.roster and axis.roster.source.unreadable == "skip":
                bad: set[int] = set()
                with suppress(InputError):  # a pin may yet mend it, and if none does, building the cells says so
                    for schema in self.schemas():
                        bad |= parse_roster(axis.roster, schema.rows_at(axis.path)).problems.keys()
                rows = [row for row in axis.roster.rows if row.number not in bad]
                axes[place] = roster_axis(axis.name, axis.roster, rows or axis.roster.rows)
        return replace(self, axes=tuple(axes))

    def schema(self, options: CellOptions, counters: tuple[str, ...] = ()) -> Schema:
        return Schema(SCENARIOS[options.scenario], self.ruleset(options.ruleset).system, counters=counters)

    def counters(self, changes: Sequence[Change] = ()) -> tuple[str, ...]:
        """The names of the counters that any of its cells may have, with or without these changes."""
        changes = [
            *(each for axis in self.axes for own in axis.changes for each in own),
            *changes_of(self.pins),
            *changes,
        ]
        settings = [find(tidied(self.written), ("rules",))]
        settings += [put({}, path, value)["rules"] for path, value in changes if path[0] == "rules"]
        names = [*self._values("ruleset"), *(value for path, value in changes if path == ("ruleset",)), *self.rulesets]
        rulesets = []
        for name in dict.fromkeys(map(str, names)):
            with suppress(InputError):  # the cell that has it will say what is wrong
                rulesets.append(self.ruleset(name))
        return counters_in({each.system for each in rulesets}, [*(each.settings for each in rulesets), *settings])

    def schemas(self) -> Iterator[Schema]:
        """One for each scenario and ruleset that its cells may have."""
        rostered = [(axis.path, dict[str, Any]()) for axis in self.axes if axis.roster]
        for scenario, ruleset in product(self._values("scenario"), self._values("ruleset")):
            options = checked(CellOptions, {"scenario": scenario, "ruleset": ruleset}, ())
            yield self.schema(options, self.counters()).for_sides(tidied(self.written), rostered)

    def _values(self, name: str) -> list[Any]:
        """Every value that a key at the top of the study takes."""
        values = [value for key, value in self.written.items() if folded(key) == name]
        for choices in (*(axis.changes for axis in self.axes), [changes_of(self.pins)]):
            given = [value for changes in choices for path, value in changes if path == (name,)]
            values = given if choices and len(given) == len(choices) else [*values, *given]
        return values

    def blamed(self) -> AbstractContextManager[None]:
        """Put the study's name on any error about its contents."""
        return blamed(self.name)

    def resolved(self) -> Table:
        """The study as one table that needs no other file, to store with a result."""
        variants = [axis.labels for axis in self.axes if axis.name == "variant"]
        options = {
            "title": self.title,
            "about": self.options.about,
            "called": self.options.called,
            "sweep": {axis.name: axis.written() for axis in self.axes if axis.name != "variant"},
            "variants": [each.model_dump() for each in self.options.variants if each.name in variants[0]],
            "targets": [target.model_dump(exclude_none=True) for target in self.options.targets],
            "tune": self.options.tune and self.options.tune.model_dump(exclude_none=True),
            "exact_ratios": self.options.exact_ratios,
            "thorough_search": self.options.thorough_search,
            "set": self.pins,
            "rulesets": {
                name: {"extends": ruleset.extends, "settings": ruleset.settings}
                for name, ruleset in self.rulesets.items()
                if is_file(name)
            },
            "rosters": {
                name: roster.written()["lines"]
                for name, roster in self.side_rosters.items()
                if "lines" not in json.loads(name)
            },
        }
        return self.written | {name: value for name, value in options.items() if value}


def as_toml_values(values: Mapping[str, Any]) -> Any:
    """What a notebook passes (ranges, enums, paths, arrays, DataFrames, classes) as the values that TOML has."""

    def convert(value: Any) -> Any:
        if isinstance(value, range):
            return list(value[: MOST_CELLS + 1])
        if isinstance(value, Enum):
            return value.value
        if isinstance(value, EnumType):
            return list(value)
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, type) and issubclass(value, System):
            return name_of(value)
        if hasattr(value, "itertuples"):
            return {"file": "DataFrame", "lines": lines_of_frame(value)}
        if hasattr(value, "tolist"):
            return value.tolist()
        raise InputError(f"{quoted(value)} is not a value that a study can hold")

    return json.loads(json.dumps(dict(values), default=convert))


def _one_variant(axes: tuple[Axis, ...], name: Any) -> Axis:
    names = list(axes[0].labels) if axes and axes[0].name == "variant" else []
    if str(name) not in names:
        raise InputError(f"no variant is called {quoted(name)}; {suggestion(str(name), names)}")
    return Axis("variant", [str(name)], [axes[0].changes[names.index(str(name))]])

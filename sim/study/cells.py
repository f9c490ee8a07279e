"""Turn a study into its cells: for each point of the sweep, lay its changes and rosters over the study's tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

from sim.errors import InputError, nearest
from sim.play import Cell, Setup
from sim.systems.faults import NEEDED, Fault

from .axes import Axis, Change, SourcedChange, changes_of
from .cell_maker import CellMaker
from .input_notes import InputNotes, RowInPlay
from .options import MOST_TRIALS, SIZES, CellOptions
from .paths import Patch, Table, folded, names_a_roster, opened, overlay, put, tidied, without_dots
from .rosters import Line, ParsedRoster, Roster, RosterFile, RowType, parse_roster, with_option
from .schema import Schema, hint_in
from .study import Study

SweepPoint = Sequence[tuple[Axis, int]]
"""Each axis, with the place of the value that one cell has."""
_MANY_CELLS = 10_000


class Cells:
    """Builds a study's cells, as written or with further changes. Every one is checked before any runs."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.input_notes = InputNotes()
        self.input_notes.say(*study.notes)
        self._maker = CellMaker(study, self.input_notes)
        self.as_written = self._maker.as_written
        self._tables = tidied(study.written)
        self._counters: tuple[str, ...] = ()
        self._built: dict[str, list[Cell]] = {}
        self._parsed: dict[tuple[Roster, RowType], ParsedRoster] = {}

    def build(self, *changes: Mapping[str, Any]) -> list[Cell]:
        """Every cell, with each table of `changes` laid over everything else in turn."""
        with self.study.blamed():
            pins = [("", change) for change in changes_of(self.study.pins)]
            asked = [change for table in changes for change in changes_of(table)]
            last = [*pins, *((".".join(path), (path, value)) for path, value in asked)]
            self._counters = tuple(dict.fromkeys([*self._counters, *self.study.counters(asked)]))
            others = [*pins, *((".".join(path), (path, value)) for path, value in asked if path[0] != "rules")]
            if len(others) < len(last) and not any(path == ("ruleset",) for path, _ in asked):
                return self._under_other_settings(others, last)
            return self._build(last)

    def notes(self) -> list[str]:
        """Call this once every cell is built. Refuses a setting or a change that none of them reads."""
        with self.study.blamed():
            return self.input_notes.notes()

    def _points(self) -> Iterator[SweepPoint]:
        return product(*([(axis, at) for at in range(len(axis.labels))] for axis in self.study.axes))

    def _build(self, last: Sequence[SourcedChange]) -> list[Cell]:
        axes = self.study.axes
        count = prod(len(axis.labels) for axis in axes)
        do_trials_vary = any(path in axis.paths for axis in axes for path in SIZES)
        if count > _MANY_CELLS and len(axes) > 1:  # so that a bad value late on the first axis is found at once
            for varied in axes:
                for at in range(len(varied.labels)):
                    self._cell([(axis, at if axis is varied else 0) for axis in axes], last)
        cells, total = [], 0
        for point in self._points():
            cells.append(self._cell(point, last))
            total += cells[-1].trials
            refuse_too_many(total if do_trials_vary else cells[0].trials * count)
        return cells

    def _under_other_settings(self, without: Sequence[SourcedChange], last: Sequence[SourcedChange]) -> list[Cell]:
        """A search tries many settings on the same figures. Cells that shared a setup without them share one still."""
        if repr(without) not in self._built:
            self._built[repr(without)] = self._build(without)
        cells, setups = [], dict[Setup, Setup]()
        for point, cell in zip(self._points(), self._built[repr(without)], strict=True):
            if setup := setups.get(cell.setup):
                self.input_notes.say(*setup.rules.review(cell.sheets, cell.harm))
            else:
                setup = setups[cell.setup] = self._cell(point, last).setup
            cells.append(replace(cell, setup=setup))
        return cells

    def _cell(self, point: SweepPoint, last: Sequence[SourcedChange]) -> Cell:
        # Variants come first; then within the sweep, a longer path reaches into what a shorter one gave.
        ordered = sorted(point, key=lambda each: 0 if each[0].name == "variant" else len(each[0].path))
        plain = [change for axis, at in ordered if not axis.roster for change in axis.changes[at]]
        rostered: list[Change] = [(axis.path, {}) for axis, _ in ordered if axis.roster and axis.path[1:]]
        schema = self._schema([*plain, *rostered, *(change for _, change in last)])

        row_by_axis = {axis.name: self._swept_row(axis, at, schema) for axis, at in ordered if axis.roster}
        rows = [row_by_axis[axis.name] for axis, _ in point if axis.roster]
        swept = [
            (axis.source(at), change)
            for axis, at in ordered
            for change in ([(axis.path, row_by_axis[axis.name].table)] if axis.roster else axis.changes[at])
        ]
        tables, changes = self._tables, [change for _, change in (*swept, *last)]
        for side in schema.scenario.sides:
            written, changes = _with_roster_changes(side, tables.get(side), changes)
            if names_a_roster(written):
                table, own_rows = self._side_from_roster(side, written, schema)
                tables = put(tables, (side,), table)
                rows += own_rows
        for change in changes:
            tables = schema.changed(tables, change)

        self.input_notes.unread.see_sweep([change for _, change in swept], schema)
        try:
            cell = self._maker.make(tables, schema, {axis.name: axis.labels[at] for axis, at in point})
        except Fault as fault:
            raise _explained(fault, rows, schema) from None
        self.input_notes.unread.see_changes_to_both([*swept, *last], cell, tables)
        for row in rows:
            self.input_notes.see_roster_row(row, cell, schema)
        return cell

    def _schema(self, changes: Sequence[Change]) -> Schema:
        named = {name: self._tables[name] for name in ("scenario", "ruleset") if name in self._tables}
        named |= {path[0]: value for path, value in changes if path in (("scenario",), ("ruleset",))}
        if "extends" in self._tables:
            raise InputError("this is a ruleset file; name it as a study's ruleset, or after sim report --ruleset")
        if len(named) < 2:  # most likely misspelt
            for name in self._tables:
                if meant := nearest(name, {"scenario", "ruleset"} - named.keys(), cutoff=0.85):
                    raise Fault(name, f"unknown key; did you mean {meant!r}?")
        return self.study.schema(self._maker.check(CellOptions, named, ()), self._counters).for_sides(
            self._tables, changes
        )

    def _parse(self, roster: Roster, row_type: RowType, needed: Sequence[Line]) -> ParsedRoster:
        """Refuses the roster if any of the `needed` rows cannot be read."""
        if (roster, row_type) not in self._parsed:
            parsed = self._parsed[roster, row_type] = parse_roster(roster, row_type)
            if not parsed.tables or any(row.number in parsed.problems for row in needed):
                raise parsed.refusal()
            self.input_notes.say(*parsed.notes())
        return self._parsed[roster, row_type]

    def _swept_row(self, axis: Axis, at: int, schema: Schema) -> RowInPlay:
        assert axis.roster
        parsed = self._parse(axis.roster, schema.rows_at(axis.path), axis.rows)
        return RowInPlay(axis.path, axis.name, parsed, axis.rows[at])

    def _side_from_roster(self, side: str, written: Table, schema: Schema) -> tuple[Table, list[RowInPlay]]:
        """A group for each row of a file, or a lone figure from its one row. The side's other keys go on top."""
        line, others = RosterFile.apart(written)
        roster = self.study.side_roster(side, self._maker.check(RosterFile, line, (side,)))
        parsed = self._parse(roster, schema.figures_of(side), () if roster.source.unreadable == "skip" else roster.rows)
        played = [row for row in roster.rows if row.number in parsed.tables]
        if not schema.is_grouped(side):
            if len(played) > 1:
                problem = f"{roster.file} has {len(played)} rows, and a side in {schema.scenario.noun} is one figure"
                raise Fault(side, f"{problem}; to play each row in turn, put this line under [sweep]")
            figure = RowInPlay((side,), side, parsed, played[0])
            return overlay(figure.table, others), [figure]

        groups: dict[str, RowInPlay] = {}
        for row in played:
            name = without_dots(roster.name_of(row))
            if folded(name) in groups or not name:
                raise parsed.error(row, [roster.name_column], "without its dots, this name does not tell it apart")
            self._maker.group_names[folded(name)] = name
            groups[folded(name)] = RowInPlay((side, folded(name)), side, parsed, row)
        for name, value in others.items():
            if not isinstance(value, dict) and (meant := nearest(name, RosterFile.model_fields, cutoff=0.75)):
                raise Fault((side, name), f"unknown key; did you mean {meant!r}?")
            if name not in groups:
                spelled = self._maker.group_names.get(name, name)
                self.input_notes.say(f"{side}.{spelled} is no row of {roster.file}, so it is one more group.")
        table = {name: group.table for name, group in groups.items()}
        return overlay(table, {name: Patch(opened(value)) for name, value in others.items()}), [*groups.values()]


def _with_roster_changes(side: str, written: Any, changes: Sequence[Change]) -> tuple[Any, list[Change]]:
    """A side as it is written once its roster's line is replaced or changed, and the changes that are left."""
    others = []
    for path, value in changes:
        is_an_option = len(path) == 2 and path[0] == side and path[1] in RosterFile.model_fields
        if path == (side,) and names_a_roster(value):
            written = value
        elif is_an_option and names_a_roster(written):
            written = with_option(written, path[1], value)
        elif is_an_option and names_a_roster({path[1]: value}):
            written = {"file": value}
        else:
            others.append((path, value))
    return written, others


def _explained(fault: Fault, rows: Sequence[RowInPlay], schema: Schema) -> InputError:
    """A key that a roster's row needs is reported at that row, and an unknown key with what it may mean."""
    for path, _, parsed, row in rows:
        if fault.path[: len(path)] == path and fault.problem == NEEDED:
            return parsed.lacks(row, ".".join(fault.path[len(path) :]))
    return schema.unknown(fault.path, hint_in(fault.unknown_in, fault.path[-1])) if fault.unknown_in else fault


def refuse_too_many(trials: int) -> None:
    if trials > MOST_TRIALS:
        raise InputError(f"that is {trials:,} trials, and the limit for a run is {MOST_TRIALS:,}")

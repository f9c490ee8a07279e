"""Read a spreadsheet as the party's character sheet, with someone at hand to settle whatever is in doubt.

A study's roster is refused at its first doubt. This reads as far as it can, and keeps the doubts to be asked about.
"""

import pathlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sim.errors import InputError
from sim.study.checking import checked_sheet
from sim.study.groups import conduct_of
from sim.study.paths import Table
from sim.systems import System
from sim.systems.model import Entry, gear_of
from sim.systems.palladium.entry import PalladiumEntry
from sim.systems.spelling import letters

from .columns import Columns, Doubt, RowType, vocabulary
from .palladium import weapons_without_scale
from .parse import ParsedRoster, filled_cells
from .roster import Lines, RosterFile, read_roster
from .shadowrun import TENDS_BY_BIOTECH
from .spreadsheets import HEADER_WITHIN, Header, Line, find_header
from .weapons import TAKEN_FOR_MELEE

_MERE_GUESS = 4
"""More doubt than any header that has a column of names."""


def likeliest_header(lines: Sequence[Line]) -> Header | None:
    """With no column of names that we know, it is the first of the fullest lines, and its first column the names."""
    if (found := find_header({}, "name", lines)) or not lines:
        return found
    fullest = max(lines[:HEADER_WITHIN], key=lambda line: sum(map(bool, line.cells)))
    return Header(_MERE_GUESS, lines.index(fullest), next(at for at, cell in enumerate(fullest.cells) if cell))


class CharacterSheet:
    """`source` has its lines from the header on. `scale` is `mega` or `sdc`, for damage that has no unit."""

    def __init__(self, source: RosterFile, side: str, system: type[System], scale: str = "") -> None:
        self.system, self.conduct, self.scale = system, conduct_of(system, True, ()), scale
        self.remarks = _remarks_in((source.lines or [])[1:])
        lines = [each for each in source.lines or () if each[0] not in self.remarks]
        source = source.model_copy(update={"lines": lines, "bonuses": source.bonuses or "totals"})
        self.roster = read_roster(source, pathlib.Path(), side, is_a_side=True)
        row_type = RowType(system.sheet, system, self.conduct, is_a_character_sheet=True)
        filled = filled_cells(self.roster)
        self.columns = Columns(self.roster, filled, row_type)
        self._doubt_unread_columns(filled)
        self._leave_out_bare_names()
        self.parsed: ParsedRoster | None = None
        with suppress(InputError):  # no column is read
            self.parsed = None if self.columns.doubts else ParsedRoster(self.roster, row_type)
        self.unscaled: list[str] = []
        """Those whose damage has no unit."""
        if self.parsed and issubclass(system.sheet, PalladiumEntry):
            self._settle_scale(self.parsed.tables)
        if self.parsed and TENDS_BY_BIOTECH in self.parsed.noted:
            _keep_the_best_medic(self.parsed.noted[TENDS_BY_BIOTECH], self.parsed.tables)

    def sheet_of(self, row: Line) -> Any:
        """None if the row cannot be read, or lacks a key that is needed."""
        if self.parsed and row.number in self.parsed.tables:
            keys = self.parsed.tables[row.number].items()
            own = {key: value for key, value in keys if key not in self.conduct.model_fields}
            with suppress(InputError):
                return checked_sheet(self.system.sheet, [own], ())
        return None

    @property
    def unsure_weapons(self) -> list[Line]:
        """The rows whose weapon nothing shows to be a gun, unless the sheet has a column that could."""
        can_say = "weapon.ranged" in self.columns.names.values()
        return self.parsed.noted.get(TAKEN_FOR_MELEE, []) if self.parsed and not can_say else []

    def _doubt_unread_columns(self, filled: dict[int, list[str]]) -> None:
        """One that is headed by a key, or holds names from a catalogue, is most likely that key or that gear."""
        read = self.columns.names
        for column, cells in filled.items():
            heading = self.roster.header.cell(column)
            if column in read or heading in self.roster.source.columns:
                continue
            key = vocabulary(self.system.sheet).get(letters(heading))
            if cells and key in self.system.sheet.model_fields and key not in read.values():
                self.columns.doubts[column] = Doubt("some of its cells are not plain", str(key))
            for name, gear in gear_of(self.system.sheet).items():
                is_listed = issubclass(gear, Entry) and any(map(gear.listed, cells))
                if is_listed and f"{name}.preset" not in read.values():
                    self.columns.doubts[column] = Doubt("it holds names from the catalogue", name)

    def _leave_out_bare_names(self) -> None:
        """Where several columns are read, a row with nothing in any, such as the team's cash, is no character."""
        read = [*self.columns.names, *self.columns.doubts]
        if read[1:] and (filled := [row for row in self.roster.rows if any(map(row.cell, read))]):
            self.remarks |= {row.number: self.roster.name_of(row) for row in self.roster.rows if row not in filled}
            self.roster = replace(self.roster, rows=filled)

    def _settle_scale(self, tables: dict[int, Table]) -> None:
        """Until the user says, damage with no unit is mega-damage if any weapon or armor in the spreadsheet is."""
        figures = [(row, sheet) for row in self.roster.rows if (sheet := self.sheet_of(row))]
        is_any_mega = any(sheet.weapon.scale or sheet.armor.scale for _, sheet in figures)
        self.scale = self.scale or ("mega" if is_any_mega else "sdc")
        for row, sheet in figures:
            if not sheet.scale and (weapons := list(weapons_without_scale(tables[row.number]))):
                self.unscaled.append(self.roster.name_of(row))
                for weapon in weapons if self.scale == "mega" else ():
                    weapon["scale"] = 1


def _keep_the_best_medic(medics: list[Line], tables: dict[int, Table]) -> None:
    """Only the first who stands would tend his side, however poor his rating."""
    medics.sort(key=lambda row: -tables[row.number]["tends"]["medic"])
    while len(medics) > 1:
        del tables[medics.pop().number]["tends"]


def _remarks_in(rows: Lines) -> dict[int, str]:
    """The text of each row that has one cell filled, such as a footnote, if other rows have three or more."""
    filled = {number: [*filter(None, cells)] for number, cells in rows}
    is_among_filled = any(len(cells) > 2 for cells in filled.values())
    return {number: cells[0] for number, cells in filled.items() if len(cells) == 1 and is_among_filled}

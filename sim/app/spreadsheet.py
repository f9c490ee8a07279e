"""A spreadsheet that was dropped on the page: how it is read, and the choices that settle it before it is a side."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from copy import deepcopy
from pathlib import Path as FilePath
from typing import Any

from sim.errors import InputError
from sim.play.tactics import MOST_A_SIDE, SIDES
from sim.plugins.registry import system_named
from sim.render.wording import brief, listed
from sim.study.checking import checked_sheet
from sim.study.groups import conduct_of
from sim.study.paths import Path, Table
from sim.study.rosters import Line, ParsedRoster, RosterFile, RowType, read_roster
from sim.study.rosters.columns import Columns, Doubt, vocabulary
from sim.study.rosters.palladium import weapons_without_scale
from sim.study.rosters.parse import filled_cells
from sim.study.rosters.roster import lines_in
from sim.study.rosters.row import NOTES, RACE
from sim.study.rosters.spreadsheets import HEADER_WITHIN, Header, find_header
from sim.study.rosters.weapons import TAKEN_FOR_MELEE
from sim.study.rosters.workbooks import SeveralRosters
from sim.systems.faults import checked
from sim.systems.model import Entry, gear_of, paths_of
from sim.systems.palladium.entry import PalladiumEntry
from sim.systems.spelling import letters

from .desk import Desk
from .opening import EXAMPLES, example_titles, figure_table, groups_of
from .scenes import play_ruleset, whole_cast
from .words import figure_in_words, heading, plainly

_MOST_COLUMNS, _MOST_TABS = 200, 12
_BOOKS = ("palladium", "sr2")
_MERE_GUESS = 4
"""More doubt than any header that has a column of names."""


def _likeliest_header(lines: Sequence[Line]) -> Header | None:
    """With no column of names that we know, it is the first of the fullest lines, and its first column the names."""
    if (found := find_header({}, "name", lines)) or not lines:
        return found
    fullest = max(lines[:HEADER_WITHIN], key=lambda line: sum(map(bool, line.cells)))
    return Header(_MERE_GUESS, lines.index(fullest), next(at for at, cell in enumerate(fullest.cells) if cell))


def receive(desk: Desk, side: str, name: str, data: bytes) -> None:
    """All a workbook's rosters are kept to choose from. Headings that are plainly another game's bring its rules."""
    tabs = {}
    try:
        tabs[""] = _rows(RosterFile(file=name), data)
    except InputError as error:
        for title in error.__context__.titles[:_MOST_TABS] if isinstance(error.__context__, SeveralRosters) else ():
            with suppress(InputError):
                tabs[title] = _rows(RosterFile(file=name, sheet=title), data)
        if not tabs:
            raise
    desk.sheet = {"side": side, "file": name, "tabs": tabs}
    SheetEdit(desk, ()).tab(next(iter(tabs)))
    if desk.game in EXAMPLES:
        headings = {*map(letters, desk.sheet["lines"][0][1])}
        known = {name: len(headings & vocabulary(system_named(name).sheet).keys()) for name in _BOOKS}
        if known[book := max(known, key=known.__getitem__)] > len(headings & vocabulary(desk.system.sheet).keys()) + 1:
            play_ruleset(desk, book)


def _rows(source: RosterFile, data: bytes) -> Table:
    """The `lines` of a roster from its header on, with `columns` to say where its names are."""
    lines, _ = lines_in(data, source, _likeliest_header)
    if (header := _likeliest_header(lines)) is None or not (lines := lines[header.place :])[1:]:
        raise InputError(f"{source.file} has no rows under its headings")
    if len(lines) > MOST_A_SIDE + 1 or max(len(line.cells) for line in lines) > _MOST_COLUMNS:
        raise InputError(f"{source.file} is too big: a side has at most {MOST_A_SIDE} rows, of {_MOST_COLUMNS} columns")
    return {"lines": [list(line) for line in lines], "columns": {lines[0].cell(header.name_column): "name"}}


def _remarks_in(rows: Sequence[tuple[int, list[str]]]) -> dict[int, str]:
    """The text of each row that has one cell filled, such as a footnote, if other rows have three or more."""
    filled = {number: [*filter(None, cells)] for number, cells in rows}
    is_among_filled = any(len(cells) > 2 for cells in filled.values())
    return {number: cells[0] for number, cells in filled.items() if len(cells) == 1 and is_among_filled}


class SheetReading:
    """How the desk's spreadsheet is read, as far as it can be."""

    def __init__(self, desk: Desk) -> None:
        line = dict(desk.sheet or {})
        self.side, self.tabs = line.pop("side"), {title: title for title in line.pop("tabs")}
        line["bonuses"] = line.get("bonuses") or "totals"  # what is dropped on the page is a character sheet
        self.scale = line.pop("scale", "")
        self.remarks = _remarks_in(line["lines"][1:])
        line["lines"] = [each for each in line["lines"] if each[0] not in self.remarks]
        self.roster = read_roster(checked(RosterFile, line, ()), FilePath(), self.side, is_a_side=True)
        self._conduct, self._ignored = conduct_of(desk.system, True, ()), desk.system.ignores
        self._type = RowType(desk.system.sheet, desk.system, self._conduct, is_a_character_sheet=True)
        self.columns = Columns(self.roster, filled_cells(self.roster), self._type)
        self._doubt_unread_gear()
        self.parsed: ParsedRoster | None = None
        with suppress(InputError):  # a column is in doubt, or none is read
            self.parsed = None if self.columns.doubts else ParsedRoster(self.roster, self._type)
        self.unscaled: list[str] = []
        """Those whose damage has no unit."""
        if self.parsed and issubclass(self._type.model, PalladiumEntry):
            self._settle_scale(self.parsed.tables)

    def _sheet_of(self, table: Table) -> Any:
        """None if it lacks a key that is needed, which the grid will ask for."""
        own = {key: value for key, value in table.items() if key not in self._conduct.model_fields}
        with suppress(InputError):
            return checked_sheet(self._type.model, [own], ())

    def _settle_scale(self, tables: dict[int, Table]) -> None:
        """Until the user says, damage with no unit is mega-damage if any weapon or armor in the spreadsheet is."""
        sheets = {row.number: self._sheet_of(tables[row.number]) for row in self.roster.rows if row.number in tables}
        is_any_mega = any(each.weapon.scale or each.armor.scale for each in sheets.values() if each)
        self.scale = self.scale or ("mega" if is_any_mega else "sdc")
        for row in self.roster.rows:
            sheet = sheets.get(row.number)
            if sheet and not sheet.scale and (weapons := list(weapons_without_scale(tables[row.number]))):
                self.unscaled.append(self.roster.name_of(row))
                for weapon in weapons if self.scale == "mega" else ():
                    weapon["scale"] = 1

    def catalogue(self, column: int) -> Collection[str]:
        """The names that a cell of this column could hold."""
        model = (
            self._type.model
            if self.meaning(column) == "preset"
            else gear_of(self._type.model).get(self.meaning(column))
        )
        return getattr(model, "catalogue", ())

    def meaning(self, column: int) -> str:
        """What a column is read as, which is nothing while it is in doubt."""
        if column in self.columns.doubts:
            return ""
        name = "name" if column == self.roster.name_column else self.columns.names.get(column, NOTES)
        return name.removesuffix(".preset")

    def choices(self, column: int) -> dict[str, str]:
        """The likeliest meaning of a doubtful column comes first."""
        keys = [self.meaning(column), *paths_of(self._type.model), *paths_of(self._conduct)]
        found = {NOTES: "A note", "name": "Name", "preset": "Ready-made figure", RACE: "Class, race"}
        found |= {key: heading(key) for key in keys if key not in (*found, "", "specials")}
        if doubt := self.columns.doubts.get(column):
            guess = found.pop(doubt.meant, heading(doubt.meant))
            return {"": "Choose…", doubt.meant: f"{guess} (our guess)", **found}
        return found

    def _doubt_unread_gear(self) -> None:
        """An unread column with names from a catalogue is most likely that gear, whatever its heading says."""
        read = self.columns.names
        for column, cells in filled_cells(self.roster).items():
            if column in read or self.roster.header.cell(column) in self.roster.source.columns:
                continue
            for name, gear in gear_of(self._type.model).items():
                is_listed = issubclass(gear, Entry) and any(map(gear.listed, cells))
                if is_listed and f"{name}.preset" not in read.values():
                    self.columns.doubts[column] = Doubt("it holds names from the catalogue", name)

    @property
    def unsure_weapons(self) -> list[Line]:
        """The rows whose weapon nothing shows to be a gun, unless the sheet has a column that could."""
        can_say = "weapon.ranged" in self.columns.names.values()
        noted = self.parsed.noted if self.parsed and not can_say else {}
        return [row for note, rows in noted.items() if TAKEN_FOR_MELEE in note for row in rows]

    @property
    def notes(self) -> list[str]:
        """Those that the page does not show in its own way."""
        told = self.parsed.notes() if self.parsed else ()
        found = [each for each in told if not each.startswith("Left out") and TAKEN_FOR_MELEE not in each]
        unread = [self.roster.header.cell(at) for at, key in self.columns.names.items() if key in self._ignored]
        return [*found, f"The rules chosen above make no use of {listed(unread)}."] if unread else found

    def read_as(self, row: Line) -> str:
        table = self.parsed.tables.get(row.number) if self.parsed else None
        if table is None or not (sheet := self._sheet_of(table)):
            return ""
        conduct = [f"{heading(key)} {brief(table[key])}" for key in self._conduct.model_fields if key in table]
        return " · ".join([figure_in_words(self._type.system, sheet), *map(plainly, conduct)])


class SheetEdit:
    """Each public method is an edit that a control of the spreadsheet can name. It takes the control's value."""

    def __init__(self, desk: Desk, path: Path) -> None:
        if desk.sheet is None:
            raise InputError("there is no spreadsheet on the page")
        self.desk, self._path, self._sheet = desk, path, desk.sheet

    def tab(self, title: str) -> None:
        self._sheet |= deepcopy(self._sheet["tabs"][title]) | {"sheet": title}

    def column(self, meaning: str) -> None:
        headings, at, columns = self._sheet["lines"][0][1], int(self._path[-1]), self._sheet["columns"]
        if not headings[at] or headings.count(headings[at]) > 1:  # a roster names its columns by their headings
            headings[at] = f"{headings[at]} (column {at + 1})".strip()
        if columns.get(headings[at]) == "name":
            raise InputError("one column must hold the names, so choose another for them first")
        if meaning:
            columns |= {other: NOTES for other, each in columns.items() if each == meaning} | {headings[at]: meaning}

    def cell(self, text: str) -> None:
        number, column = map(int, self._path[-2:])
        cells = dict(self._sheet["lines"])[number]
        cells += [""] * (column + 1 - len(cells))
        cells[column] = text.strip()

    def guns(self, _: Any) -> None:
        """Add a column that says so, in which any one row can be changed."""
        lines, unsure = self._sheet["lines"], SheetReading(self.desk).unsure_weapons
        column = {lines[0][0]: "Ranged"} | {row.number: "yes" for row in unsure}
        width = max(len(cells) for _, cells in lines)
        for number, cells in lines:
            cells += [*[""] * (width - len(cells)), column.get(number, "")]

    def bonuses(self, answer: str) -> None:
        self._sheet["bonuses"] = answer

    def scale(self, answer: str) -> None:
        self._sheet["scale"] = answer

    def cancel(self, _: Any) -> None:
        self.desk.sheet = None

    def use(self, _: Any) -> None:
        """The rows that can be read take the side's place."""
        reading, side = SheetReading(self.desk), self._sheet["side"]
        if not (reading.parsed and reading.parsed.tables):
            raise InputError("no row can be read yet")
        with whole_cast(self.desk) as study:
            study[side] = {name: figure_table(table) for name, table in groups_of(reading.parsed).items()}
            study.get("battle", {}).get(side, {}).pop("name", None)
            if any(study.get("title") in each.values() for each in example_titles().values()):
                del study["title"]  # it asks about other people, who name the other side too
                for table in (study.get("battle", {}).get(each, {}) for each in SIDES):
                    table.pop("name", None)
            study["sweep"] = {axis: each for axis, each in study.get("sweep", {}).items() if axis[:2] != f"{side}."}
        self.desk.sheet = None

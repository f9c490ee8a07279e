"""A spreadsheet that was dropped on the page: how it is read, and the choices that settle it before it is a side."""

from collections.abc import Collection
from contextlib import suppress
from copy import deepcopy
from typing import Any

from sim.errors import InputError
from sim.play.tactics import MOST_A_SIDE, SIDES
from sim.plugins.registry import system_named
from sim.render.wording import brief, listed
from sim.study.paths import Path, Table
from sim.study.rosters import Line, RosterFile
from sim.study.rosters.character_sheet import CharacterSheet, likeliest_header
from sim.study.rosters.columns import vocabulary
from sim.study.rosters.parse import IN_TWO_PARTS
from sim.study.rosters.roster import lines_in
from sim.study.rosters.row import NOTES, RACE, Aside
from sim.study.rosters.weapons import TAKEN_FOR_MELEE
from sim.study.rosters.workbooks import SeveralRosters
from sim.systems.faults import checked
from sim.systems.model import gear_of, paths_of
from sim.systems.spelling import letters

from .desk import Desk
from .opening import EXAMPLES, example_titles, figure_table, groups_of
from .scenes import play_ruleset, whole_cast
from .words import figure_in_words, heading, plainly

_MOST_COLUMNS, _MOST_TABS = 200, 12
_BOOKS = ("palladium", "sr2")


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
    lines, _ = lines_in(data, source, likeliest_header)
    if (header := likeliest_header(lines)) is None or not (lines := lines[header.place :])[1:]:
        raise InputError(f"{source.file} has no rows under its headings")
    if len(lines) > MOST_A_SIDE + 1 or max(len(line.cells) for line in lines) > _MOST_COLUMNS:
        raise InputError(f"{source.file} is too big: a side has at most {MOST_A_SIDE} rows, of {_MOST_COLUMNS} columns")
    return {"lines": [list(line) for line in lines], "columns": {lines[0].cell(header.name_column): "name"}}


class SheetReading(CharacterSheet):
    """How the desk's spreadsheet is read, in the page's words."""

    def __init__(self, desk: Desk) -> None:
        line = dict(desk.sheet or {})
        self.side, self.tabs = line.pop("side"), {title: title for title in line.pop("tabs")}
        scale = line.pop("scale", "")
        super().__init__(checked(RosterFile, line, ()), self.side, desk.system, scale)

    def catalogue(self, column: int) -> Collection[str]:
        """The names that a cell of this column could hold."""
        model = (gear_of(self.system.sheet) | {"preset": self.system.sheet}).get(self.meaning(column))
        return getattr(model, "catalogue", ())

    def meaning(self, column: int) -> str:
        """What a column is read as, which is nothing while it is in doubt."""
        if column in self.columns.doubts:
            return ""
        name = "name" if column == self.roster.name_column else self.columns.names.get(column, NOTES)
        return name.removesuffix(".preset")

    def choices(self, column: int) -> dict[str, str]:
        """The likeliest meaning of a doubtful column comes first."""
        keys = [self.meaning(column), *paths_of(self.system.sheet), *paths_of(self.conduct)]
        found = {NOTES: "A note", "name": "Name", "preset": "Ready-made figure", RACE: "Class, race"}
        found |= {key: heading(key) for key in keys if key not in (*found, "", "specials")}
        if doubt := self.columns.doubts.get(column):
            guess = found.pop(doubt.meant, heading(doubt.meant))
            return {"": "Choose…", doubt.meant: f"{guess} (our guess)", **found}
        return found

    def notes(self) -> list[str]:
        """The page shows totals whole, and asks about guns in its own way."""
        found = []
        if parsed := self.parsed:
            told = (note for note in parsed.noted if note not in (IN_TWO_PARTS, TAKEN_FOR_MELEE))
            found += [parsed.with_names(note) for note in told if not isinstance(note, Aside)]
            if parsed.unused:
                found.append(f"Not used: {', '.join(parsed.unused)}.")
        unread = [self.roster.header.cell(at) for at, key in self.columns.names.items() if key in self.system.ignores]
        if unread:
            found.append(f"The rules chosen above make no use of {listed(unread)}.")
        return found

    def asides(self) -> list[str]:
        """The notes that are folded away with the table."""
        parsed = self.parsed
        return [parsed.with_names(note) for note in parsed.noted if isinstance(note, Aside)] if parsed else []

    def read_as(self, row: Line) -> str:
        if not (self.parsed and (sheet := self.sheet_of(row))):
            return ""
        table = self.parsed.tables[row.number]
        conduct = [f"{heading(key)} {brief(table[key])}" for key in self.conduct.model_fields if key in table]
        return " · ".join([figure_in_words(self.system, sheet), *map(plainly, conduct)])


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

    def leave_out(self, _: Any) -> None:
        self._sheet["lines"] = [line for line in self._sheet["lines"] if str(line[0]) != self._path[-1]]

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

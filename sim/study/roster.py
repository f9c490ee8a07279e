"""A roster: a spreadsheet of figures or gear, a row each."""

import json
import pathlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sim.errors import InputError
from sim.systems import Model, key
from sim.systems.model import letters

from .checking import blamed
from .files import MEGABYTE, read_bytes, read_text
from .paths import Table, split
from .spreadsheets import MOST_ROWS, TOO_LONG, Line, Naming, lines_of_csv

MOST_BYTES = 50 * MEGABYTE

Lines = list[tuple[int, list[str]]]


class RosterFile(Model):
    file: str = key(..., "A CSV or xlsx file, from the study's folder")
    sheet: str | None = key(None, "Which sheet of a workbook")
    columns: dict[str, str] = key({}, "Headings of your own, each with the key that it stands for")
    encoding: str | None = key(None, "The encoding of a CSV file that is not Unicode")
    unreadable: Literal["refuse", "skip"] = key("refuse", "`skip` plays the other rows, and lists those left out")
    lines: Lines | None = key(None, "The file's rows, which a saved result carries")

    @classmethod
    def expand(cls, written: Any) -> dict[str, Any]:
        """A DataFrame given as the `file` has by now become a table with its own `file` and `lines`."""
        table = super().expand(written)
        return table | table["file"] if isinstance(table.get("file"), dict) else table

    def line_with(self, path: str, heading: str, meant: str) -> str:
        """The study's line for this roster, with one more of `columns`, ready to paste."""
        options = self.model_dump(exclude={"lines", "columns"}, exclude_defaults=True)
        columns = self.columns | {heading: meant}
        parts = [f"{name} = {_in_quotes(value)}" for name, value in options.items()]
        pairs = [f"{_in_quotes(each)} = {_in_quotes(name)}" for each, name in columns.items()]
        name = path if path.isidentifier() else _in_quotes(path)
        return f"{name} = {{ {', '.join(parts)}, columns = {{ {', '.join(pairs)} }} }}"


def _in_quotes(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


@dataclass(frozen=True, eq=False)
class Roster:
    source: RosterFile
    path: str
    """The side or the axis that it is."""
    whole: str
    """The last step of its path. A column headed so holds a catalogue name or a shorthand."""
    header: Line
    name_column: int
    rows: Sequence[Line]
    notes: Sequence[str]

    @property
    def file(self) -> str:
        return self.source.file

    @property
    def skips(self) -> bool:
        return self.source.unreadable == "skip"

    def line_with(self, heading: str, meant: str) -> str:
        return self.source.line_with(self.path, heading, meant)

    def name_of(self, row: Line) -> str:
        return row.cell(self.name_column)

    def written(self) -> Table:
        """As a study would hold it, needing no other file."""
        options = self.source.model_dump(include={"file", "columns", "unreadable"}, exclude_defaults=True)
        return options | {"lines": [list(line) for line in (self.header, *self.rows)]}


def read_roster(source: RosterFile, folder: pathlib.Path, at: str, whole: str | None = None) -> Roster:
    whole = whole or split(at)[-1]
    path, naming = folder / source.file, Naming(source.columns, whole)
    notes: list[str] = []
    if source.lines:
        lines = [Line(*line) for line in source.lines]
    elif path.suffix.casefold() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{source.file}: save it as .xlsx or .csv")
    elif path.suffix.casefold() in (".xlsx", ".xlsm"):
        from .workbooks import lines_of_workbook  # openpyxl is slow to import

        data = read_bytes(path, MOST_BYTES)
        with blamed(source.file):
            lines = lines_of_workbook(data, source.sheet, naming)
    else:
        text, notes = read_text(path, MOST_BYTES, source.encoding, ', or give the roster an encoding = "cp1251"')
        with blamed(source.file):
            lines = lines_of_csv(text, naming)
    with blamed(source.file):
        if len(lines) > MOST_ROWS + 1:
            raise InputError(TOO_LONG)
        if (found := naming.header(lines)) is None:
            raise InputError(
                f"found no header; a roster needs a column called name, or {source.line_with(at, 'Title', 'name')}"
            )
        header = lines[found.place]
        # A long table repeats its header, and one pasted from a post has rules such as |---|---|.
        rows = [row for row in lines[found.place + 1 :] if row.cells != header.cells and any(map(letters, row.cells))]
        if rows and letters(rows[-1].cell(found.name_column)) in ("total", "totals", "grandtotal"):
            notes.append(f"Left out of {source.file}: row {rows.pop().number}, which holds totals.")
        if not rows:
            raise InputError("there are no rows under the header")
    return Roster(source, at, whole, header, found.name_column, rows, notes)

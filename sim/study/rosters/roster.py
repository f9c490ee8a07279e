"""A roster: a spreadsheet of figures or gear, a row each."""

import json
import pathlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from sim.errors import InputError
from sim.study.checking import blamed
from sim.study.files import MEGABYTE, decoded, read_bytes, refuse_if_closed
from sim.study.paths import Table, split
from sim.systems import Model, key
from sim.systems.spelling import letters

from .spreadsheets import MOST_ROWS, TOO_LONG, HeaderFinder, Line, few, find_header, lines_of_csv

MOST_BYTES = 50 * MEGABYTE
_TOTALS = ("total", "totals", "grandtotal")
_OTHER_FILES = (".xls", ".xlsb", ".ods", ".numbers", ".json", ".toml", ".yaml", ".xml", ".html", ".pdf", ".docx")

Lines = list[tuple[int, list[str]]]


class RosterFile(Model):
    """A study's line for a roster, such as `{ file = "party.csv" }`."""

    file: str = key(..., "A CSV or xlsx file, from the study's folder")
    sheet: str | None = key(None, "Which sheet of a workbook")
    columns: dict[str, str] = key({}, "Headings of your own, each with the key that it stands for")
    encoding: str | None = key(None, "The encoding of a CSV file that is not Unicode")
    unreadable: Literal["refuse", "skip"] = key("refuse", "`skip` plays the other rows, and lists those left out")
    bonuses: Literal["totals", "extra"] | None = key(None, "Whether its bonuses already hold those of attributes")
    lines: Lines | None = key(None, "The file's rows, which a saved result carries")

    @classmethod
    def expand(cls, written: Any) -> dict[str, Any]:
        """A DataFrame given as the `file` has by now become a table with its own `file` and `lines`."""
        table = super().expand(written)
        return table | table["file"] if isinstance(table.get("file"), dict) else table

    @classmethod
    def apart(cls, side: Table) -> tuple[Table, Table]:
        """Of a side that names a roster: the roster's own line, and the side's other keys."""
        line = {name: value for name, value in side.items() if name in cls.model_fields}
        return line, {name: value for name, value in side.items() if name not in line}

    def line_with(self, path: str, columns: Mapping[str, str] = {}, **more: str) -> str:
        """The study's line for this roster, with more of `columns` or other keys, ready to paste."""
        toml = partial(json.dumps, ensure_ascii=False, separators=(", ", " = "))
        options = self.model_dump(exclude={"lines", "columns"}, exclude_defaults=True) | more
        parts = [f"{name} = {toml(value)}" for name, value in options.items()]
        if columns := {**self.columns, **columns}:
            parts.append(f"columns = {{ {toml(columns)[1:-1]} }}")
        return f"{path if path.isidentifier() else toml(path)} = {{ {', '.join(parts)} }}"


def with_option(line: Table, name: str, value: Any) -> Table:
    """A roster's line with one key changed. Another file has rows of its own."""
    return {key: each for key, each in line.items() if (name, key) != ("file", "lines")} | {name: value}


@dataclass(frozen=True, eq=False)
class Roster:
    """A roster's header and rows, as text."""

    source: RosterFile
    at: str
    """The side or the axis that it gives."""
    noun: str
    """What each row is, such as `weapon`. A column headed so holds a catalogue name or a shorthand."""
    header: Line
    name_column: int
    rows: Sequence[Line]
    notes: Sequence[str]

    @property
    def file(self) -> str:
        return self.source.file

    def name_of(self, row: Line) -> str:
        return re.sub(r"^\+(?=\d+\.\d{3}$)", "", row.cell(self.name_column))  # without the sign that `text_of` gave it

    def written(self) -> Table:
        """As a study would hold it, needing no other file."""
        options = self.source.model_dump(exclude={"sheet", "encoding", "lines"}, exclude_defaults=True)
        return options | {"lines": [list(line) for line in (self.header, *self.rows)]}


def read_roster(source: RosterFile, folder: pathlib.Path, at: str, is_a_side: bool = False) -> Roster:
    """The roster that a study has at the path `at`. A line that carries its own rows reads no file."""
    noun = "name" if is_a_side else split(at)[-1]
    header_of = partial(find_header, source.columns, noun)
    lines, notes = _lines(source, folder / source.file, header_of)
    with blamed(source.file):
        if len(lines) > MOST_ROWS + 1:
            raise InputError(TOO_LONG)
        if (found := header_of(lines)) is None:
            line = source.line_with(at, {"Title": "name"})
            raise InputError(f"found no header; a roster needs a column called name, or {line}")
        header = lines[found.place]
        # A long table repeats its header, and one pasted from a post has rules such as |---|---|.
        rows = [row for row in lines[found.place + 1 :] if row.cells != header.cells and any(map(letters, row.cells))]
        if rows and letters(rows[-1].cell(found.name_column)) in _TOTALS:
            notes.append(f"Left out of {source.file}: row {rows.pop().number}, which holds totals.")
        if not rows:
            raise InputError("there are no rows under the header")
    return Roster(source, at, noun, header, found.name_column, rows, notes)


def _lines(source: RosterFile, path: pathlib.Path, header_of: HeaderFinder) -> tuple[list[Line], list[str]]:
    """Every filled line of a roster, and any notes on how its file was read."""
    if source.lines:
        return [Line(*line) for line in source.lines], []
    refuse_if_closed(source.file)
    _refuse_other_files(source.file)
    return lines_in(read_bytes(path, MOST_BYTES), source, header_of)


def lines_in(data: bytes, source: RosterFile, header_of: HeaderFinder) -> tuple[list[Line], list[str]]:
    """The filled lines in the contents of a roster's file, and any notes on how they were read."""
    _refuse_other_files(source.file)
    path = pathlib.Path(source.file)
    if path.suffix.casefold() in (".xlsx", ".xlsm"):
        from .workbooks import lines_of_workbook  # openpyxl is slow to import

        with blamed(source.file):
            lines, hidden = lines_of_workbook(data, source.sheet, header_of)
        return lines, [f"Hidden in {source.file}, and read all the same: {few(hidden)}."] if hidden else []
    text, notes = decoded(data, path.name, source.encoding, ', or give the roster its encoding = "cp1250"')
    with blamed(source.file):
        return lines_of_csv(text, header_of), notes


def _refuse_other_files(file: str) -> None:
    if pathlib.Path(file).suffix.casefold() in _OTHER_FILES:
        raise InputError(f"{file}: a roster is CSV or xlsx; save it as .xlsx or .csv")

"""A roster: a spreadsheet of weapons, armor or figures, a row each."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from sim.dice.notation import DASHES
from sim.errors import InputError, nearest, quoted
from sim.systems.model import letters

from .paths import Path, Table, put, split
from .spreadsheets import Line

_MONTH = r"(jan|feb|m[aä]r|mrz|apr|avr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-zé]*\.?"
_DATE = re.compile(
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}([ t].*)?"
    rf"|\d{{1,2}}\.?[-/ ]{_MONTH}([-/ ,]+\d+)?|{_MONTH}[-/ ]\d+([-/ ,]+\d+)?"
    r"|0\d/\d\d|\d\d/0\d",
    re.I,
)
_THOUSANDS = re.compile(r"\d{1,3}([.,]\d{3})+")


@dataclass(frozen=True)
class Roster:
    file: str
    lines: Sequence[Line]
    """The header, then the rows."""

    @property
    def header(self) -> list[str]:
        return self.lines[0].cells

    @property
    def rows(self) -> Sequence[Line]:
        return self.lines[1:]

    @cached_property
    def names(self) -> list[str]:
        """Each row's name. Refuses a roster whose rows cannot be told apart, or do not fit the header."""
        column = [letters(heading) for heading in self.header].index("name")
        seen: dict[str, Line] = {}
        for row in self.rows:
            name = row.cells[column] if column < len(row.cells) else ""
            if any(row.cells[len(self.header) :]):
                raise self.error(row, len(self.header), "this row is longer than the header; is a separator unquoted?")
            if not name:
                raise self.error(row, column, "this row has no name")
            if (first := seen.setdefault(name.casefold(), row)) is not row:
                raise self.error(row, column, f"{quoted(name)} is a duplicate of the name in row {first.number}")
        if not seen:
            raise InputError(f"{self.file}: there are no rows under the header")
        return [row.cells[column] for row in self.rows]

    def columns(self, keys: Sequence[str], whole: str, other_names: Mapping[str, str]) -> dict[int, Path]:
        """The key that each column sets. One headed `whole`, as `armor` in a roster of armor, holds a shorthand."""
        known = {letters(whole): "preset"} | {letters(key): key for key in (*keys, "preset")}
        headings = [letters(heading) for heading in self.header]
        missing = {name: key for name, key in known.items() if name not in headings and key != "preset"}
        inner = {letters(key.partition(".")[2]): key for key in missing.values() if "." in key}
        columns: dict[int, Path] = {}
        for column, heading in enumerate(headings):
            if heading in (*known, "name") and heading in headings[:column]:
                raise self.error(self.lines[0], column, "this column is given twice")
            if heading in known:
                columns[column] = split(known[heading])
            elif heading != "name" and "note" not in heading:
                slip = missing.get(nearest(heading, missing, cutoff=0.75) or "")
                if meant := other_names.get(heading) or inner.get(heading) or slip:
                    problem = f"unknown key; did you mean {meant!r}? If it is only a note, put 'notes' in its heading"
                    raise self.error(self.lines[0], column, problem)
        if not columns:
            raise InputError(f"{self.file}: no column is one of our keys, such as {', '.join(keys[:4])}")
        return dict(sorted(columns.items(), key=lambda item: len(item[1])))

    def table(self, row: Line, columns: dict[int, Path]) -> Table:
        """A row as a study would write it. An empty cell, or a dash, is left out."""
        table: Table = {}
        for column, path in columns.items():
            text = row.cells[column].translate(DASHES) if column < len(row.cells) else ""
            if text.strip("-"):
                if _DATE.fullmatch(text):
                    problem = f"{quoted(text)} is a date: a spreadsheet makes one of 5/3. Format the column as text"
                    raise self.error(row, column, f"{problem} and type it again")
                if _THOUSANDS.fullmatch(text):
                    raise self.error(row, column, f"{quoted(text)} could be thousands or a decimal; write digits only")
                table = put(table, path, text)
        return table

    def error(self, row: Line, column: int | None, problem: str) -> InputError:
        if column is None:
            return InputError(f"{self.file}, row {row.number}: {problem}")
        letter = (chr(64 + column // 26) if column >= 26 else "") + chr(65 + column % 26)
        heading = f" ({self.header[column]})" if column < len(self.header) else ""
        return InputError(f"{self.file}, row {row.number}, column {letter}{heading}: {problem}")

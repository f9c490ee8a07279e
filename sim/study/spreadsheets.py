"""Read a CSV or xlsx file into a header and rows of text."""

import csv
import io
import pathlib
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import Any, NamedTuple

from sim.errors import InputError
from sim.systems.model import letters

from .files import MEGABYTE, read_bytes, read_text

MOST_ROWS = 100_000
MOST_BYTES = 50 * MEGABYTE
_HEADER_WITHIN = 50
_WIDEST = 200


class Line(NamedTuple):
    number: int
    cells: list[str]


def read_lines(path: pathlib.Path, sheet: str | None) -> list[Line]:
    """The header, which is the first line with a `name` cell, and every line after it that is not empty."""
    if path.suffix.casefold() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path.name}: save it as .xlsx or .csv")
    try:
        is_workbook = path.suffix.casefold() in (".xlsx", ".xlsm")
        lines = _workbook(read_bytes(path, MOST_BYTES), sheet) if is_workbook else _csv(read_text(path, MOST_BYTES))
    except (_Unreadable, csv.Error) as error:
        raise InputError(f"{path.name}: {error}") from None
    if not lines:
        raise InputError(f"{path.name}: found no header; a roster needs a column called name")
    return lines


class _Unreadable(Exception):
    pass


def _from_header(rows: Iterable[Iterable[str]]) -> Iterator[Line]:
    lines = (Line(number, [cell.strip() for cell in row]) for number, row in enumerate(rows, 1))
    filled = (line for line in lines if any(line.cells))
    for line in islice(filled, _HEADER_WITHIN):
        if "name" in map(letters, line.cells):
            yield line
            yield from filled


def _limited(lines: Iterator[Line]) -> list[Line]:
    kept = list(islice(lines, MOST_ROWS + 2))
    if len(kept) > MOST_ROWS + 1:
        raise _Unreadable(f"a roster has at most {MOST_ROWS:,} rows")
    return kept


def _csv(text: str) -> list[Line]:
    """The separator is the one that gives the widest header."""

    def lines(separator: str, strict: bool) -> Iterator[Line]:
        file = io.StringIO(text, newline="")
        return _from_header(csv.reader(file, delimiter=separator, skipinitialspace=True, strict=strict))

    separator = max(",;\t|", key=lambda separator: len(next(lines(separator, False), Line(0, [])).cells))
    return _limited(lines(separator, True))


def _workbook(data: bytes, sheet: str | None) -> list[Line]:
    from openpyxl import load_workbook

    try:
        with (
            warnings.catch_warnings(action="ignore"),  # about styles and extensions, which we do not read
            closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book,
        ):
            pages = [page for page in book.worksheets if page.sheet_state == "visible"]
            if sheet is not None and not (pages := [page for page in book if letters(page.title) == letters(sheet)]):
                raise _Unreadable(f"no sheet is called {sheet!r}; choose from {', '.join(book.sheetnames)}")
            titles = [page.title for page in pages if _limited(_from_header(_rows(page)))]
            if len(titles) > 1:
                raise _Unreadable(f'it has rosters on {", ".join(titles)}; choose one with sheet = "{titles[0]}"')
            if not titles:
                return []
            written = load_workbook(io.BytesIO(data))[titles[0]]  # only a full load has the formulas and merges
            lines = _limited(_from_header(_rows(book[titles[0]], written)))
    except _Unreadable:
        raise
    except Exception as error:  # openpyxl raises whatever its zip and XML readers do
        raise _Unreadable(f"cannot read it as a workbook ({error})") from None
    _fill_merges(lines, written.merged_cells.ranges)
    return lines


def _rows(page: Any, written: Any = None) -> Iterator[list[str]]:
    """A formula that no spreadsheet has worked out yet is read as its text, never as an empty cell."""

    def value(cell: Any) -> object:
        is_unworked = written and cell.value is None and cell.data_type == "n" and hasattr(cell, "coordinate")
        return written[cell.coordinate].value if is_unworked else cell.value

    page.reset_dimensions()
    for row in page.iter_rows():
        yield [_text(value(cell)) for cell in row[:_WIDEST]]


def _fill_merges(lines: list[Line], merges: Iterable[Any]) -> None:
    """A cell merged down over several rows speaks for each of them."""
    rows = dict(lines[1:])
    for merge in merges:
        for text in rows.get(merge.min_row, [])[merge.min_col - 1 : merge.min_col]:
            for cells in filter(None, map(rows.get, range(merge.min_row + 1, merge.max_row + 1))):
                cells += [""] * (merge.min_col - len(cells))
                cells[merge.min_col - 1] = text


def _text(value: object) -> str:
    return "" if value is None else re.sub(r"\.0$", "", str(value)) if isinstance(value, float) else str(value)

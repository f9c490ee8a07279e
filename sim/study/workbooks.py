"""Read a roster from an xlsx workbook, in one pass.

openpyxl's `load_workbook` gives values or formulas, and merged cells only by loading every sheet. So this drives the
parser beneath it, which is why the project holds openpyxl to one minor version.
"""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from sim.errors import InputError
from sim.systems.model import letters

from .files import MEGABYTE
from .spreadsheets import HEADER_WITHIN, MOST_ROWS, TOO_LONG, UNCALCULATED, Header, Line, Naming, filled_lines, text_of

MOST_UNZIPPED = 500 * MEGABYTE
_WIDEST = 200


class _Sheet(WorkSheetParser):
    is_stale = False
    """Whether the workbook asks to be calculated as it opens. A program that wrote it then left each formula at 0."""

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        if element.find(FORMULA_TAG) is not None:
            has_no_value = cell["value"] is None and cell["data_type"] != "str"
            if has_no_value or (self.is_stale and not cell["value"]):
                cell["value"] = UNCALCULATED
        return cell

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        for number, cells in self.parse():
            values = {cell["column"]: cell["value"] for cell in cells if cell["value"] is not None}
            width = min(max(values, default=0), _WIDEST)
            yield number, [text_of(values.get(column)) for column in range(1, width + 1)]


def lines_of_workbook(data: bytes, sheet: str | None, naming: Naming) -> list[Line]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not read
            reader = ExcelReader(io.BytesIO(data), read_only=True, keep_links=False)
            with closing(reader.archive):
                return _lines(reader, sheet, naming)
    except InputError:
        raise
    except Exception as error:  # openpyxl raises whatever its zip and XML readers do
        raise InputError(f"cannot read it as a workbook ({error})") from None


def _lines(reader: Any, sheet: str | None, naming: Naming) -> list[Line]:
    pages = _pages(reader, sheet)
    reader.read_strings()
    apply_stylesheet(reader.archive, reader.wb)
    is_stale = re.search(rb"""fullCalcOnLoad=["'](1|true)""", reader.archive.read(reader.parser.workbook_part_name))

    rosters = {}
    for title, xml in pages.items():
        page = _Sheet(io.BytesIO(xml), reader.shared_strings, True, reader.wb.epoch, reader.wb._date_formats)
        page.is_stale = bool(is_stale)
        rest = filled_lines(page.rows())
        first = list(islice(rest, HEADER_WITHIN))
        if header := naming.header(first):
            rosters[title] = header, page, first, rest
    if not rosters:
        return []
    least = min(header.doubt for header, *_ in rosters.values())
    titles = [title for title, (header, *_) in rosters.items() if header.doubt == least]
    if len(titles) > 1:
        raise InputError(f'it has rosters on {", ".join(titles)}; choose one with sheet = "{titles[0]}"')
    header, page, first, rest = rosters[titles[0]]
    lines = [*first, *rest]
    return _with_merges(lines, header, page.merged_cells.mergeCell if page.merged_cells else ())


def _pages(reader: Any, sheet: str | None) -> dict[str, bytes]:
    """The XML of the named sheet, or of each visible one. One that is too long is refused before any is parsed."""
    if sum(part.file_size for part in reader.archive.infolist()) > MOST_UNZIPPED:
        raise InputError(f"unzipped, it is over the limit of {MOST_UNZIPPED // MEGABYTE} MB")
    reader.read_manifest()
    reader.read_workbook()
    found = [(page, part.target) for page, part in reader.parser.find_sheets() if "chartsheet" not in part.Type]
    if sheet is None:
        chosen = {page.name: target for page, target in found if page.state == "visible"}
    else:
        chosen = {page.name: target for page, target in found if letters(page.name) == letters(sheet)}
        if not chosen:
            raise InputError(f"no sheet is called {sheet!r}; choose from {', '.join(page.name for page, _ in found)}")
    pages = {title: reader.archive.read(target) for title, target in chosen.items()}
    for title, xml in pages.items():
        if sum(b"v>" in row or b"is>" in row for row in xml.split(b"row>")[:-1]) > MOST_ROWS + 1:
            others = f"; if it is not on {title}, choose its sheet with sheet = ..." if len(pages) > 1 else ""
            raise InputError(f"{TOO_LONG}{others}")
    return pages


def _with_merges(lines: list[Line], header: Header, merges: Iterable[Any]) -> list[Line]:
    """A merged cell speaks for each row and headed column that it covers.

    One that runs from the names across other columns is a banner, such as `Pistols`, and no row of the roster.
    """
    headings = lines[header.place].cells
    rows = dict(lines[header.place + 1 :])
    for merge in merges:
        cells = rows.get(merge.min_row, [])
        if len(cells) < merge.min_col:
            continue
        text = cells[merge.min_col - 1]
        columns = [column for column in range(merge.min_col - 1, min(merge.max_col, len(headings))) if headings[column]]
        for number in range(merge.min_row, min(merge.max_row, lines[-1].number) + 1):
            if header.name_column in columns and len(columns) > 1:
                rows.pop(number, None)
            elif number in rows:
                rows[number] += [""] * (len(headings) - len(rows[number]))
                for column in columns:
                    rows[number][column] = text
    return [*lines[: header.place + 1], *(Line(number, cells) for number, cells in rows.items())]

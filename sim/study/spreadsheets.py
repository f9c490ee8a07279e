"""Find a roster's header and rows, as text, in a CSV file or a DataFrame."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from sim.errors import InputError
from sim.systems.model import letters

MOST_ROWS = 100_000
TOO_LONG = f"a roster has at most {MOST_ROWS:,} rows besides its header"
HEADER_WITHIN = 50
UNCALCULATED = "#UNCALCULATED!"
"""Stands for a formula that has no value yet."""
_OTHER_NAMES = ("item", "character", "creature", "critter", "monster", "npc", "figure", "model")


class Line(NamedTuple):
    number: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Header(NamedTuple):
    """Of several that could be the header, the least is the likeliest."""

    doubt: int
    place: int
    name_column: int


@dataclass(frozen=True)
class Naming:
    """How to tell the column that names the rows, and so the header."""

    columns: Mapping[str, str]
    """The study's own word on what some headings mean."""
    whole: str
    """What each row is. A table of armor may head its names `Armor`."""

    def header(self, lines: Sequence[Line]) -> Header | None:
        given = {letters(heading): letters(name) for heading, name in self.columns.items()}
        found = []
        for place, line in enumerate(lines[:HEADER_WITHIN]):
            filled = [(column, heading) for column, cell in enumerate(line.cells) if (heading := letters(cell))]
            for column, heading in filled:
                if given.get(heading, heading) == "name":
                    found.append(Header(0 if heading in given else 1, place, column))
                elif heading not in given and len(filled) > 1:
                    kind = heading.removesuffix("name").removesuffix("s")
                    if kind in (letters(self.whole), *_OTHER_NAMES):
                        found.append(Header(2 if heading.endswith("name") else 3, place, column))
        return min(found, default=None)


def filled_lines(rows: Iterable[tuple[int, Iterable[str]]]) -> Iterator[Line]:
    """Those of some numbered rows that are not empty."""
    lines = (Line(number, [cell.strip() for cell in row]) for number, row in rows)
    return (line for line in lines if any(line.cells))


def lines_of_csv(text: str, naming: Naming) -> list[Line]:
    """The separator is the one that gives the likeliest header, and then the widest."""

    def lines(separator: str, strict: bool) -> Iterator[Line]:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
        return filled_lines(enumerate(reader, 1))

    def fit(separator: str) -> tuple[int, ...]:
        first: list[Line] = []
        with suppress(csv.Error):  # under the wrong separator, a stray quote can swallow the file
            first += islice(lines(separator, strict=False), HEADER_WITHIN)
        header = naming.header(first)
        return (-header.doubt, len(first[header.place].cells)) if header else (-9,)

    if "\0" in text:
        raise InputError("this is not text in any encoding that it declares; save it as CSV in UTF-8")
    try:
        return list(islice(lines(max(",;\t|", key=fit), strict=True), MOST_ROWS + 2))
    except csv.Error as error:
        raise InputError(f"{error}; is a quote left open?") from None


def lines_of_frame(frame: Any) -> list[Line]:
    """A pandas DataFrame. If no column is called name, its index names the rows, unless that only counts them."""
    if len(frame) > MOST_ROWS:
        raise InputError(TOO_LONG)
    is_named = "name" in (letters(str(heading)) for heading in frame.columns)
    if not is_named and (frame.index.name or frame.index.dtype.kind not in "iu"):
        frame = frame.reset_index(names="name")
    rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False)
    return list(filled_lines(enumerate(([text_of(value) for value in row] for row in (frame.columns, *rows)), 1)))


def text_of(value: object) -> str:
    """A stored value as someone would type it. A spreadsheet shows 15 digits of a number, and the rest is noise."""
    if isinstance(value, float):
        text = f"{value:.15g}"
        return f"{text}0" if len(text.partition(".")[2]) == 3 else text  # or 1.125 could be thousands
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(text_of, value))}]"
    return "" if value is None else str(value)

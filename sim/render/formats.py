"""Write an answer, or tidy rows, for a terminal, a post, a notebook or a spreadsheet."""

import csv
import io
import json
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from html import escape
from typing import Any

from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from .answer import Answer, Grid
from .escaping import for_markdown, for_spreadsheet, for_terminal
from .wording import label

_WIDE = 10_000
_NARROWEST = 10
"""Columns of wrapped text are hard to read below this."""


def encoded(text: str, format: str) -> bytes:
    """As a file holds it. The mark is what makes Excel read a CSV as UTF-8; ASCII needs none."""
    return text.encode("utf-8-sig" if format == "csv" and not text.isascii() else "utf-8", "backslashreplace")


def as_json(document: Mapping[str, Any]) -> Iterator[str]:
    """A row to a line, so that it can be read and diffed. It comes in pieces, as a big sweep's is too much to hold."""
    dumps = json.JSONEncoder(allow_nan=False).encode
    for place, (name, value) in enumerate(document.items()):
        yield f"{',' if place else '{'}\n {dumps(name)}: "
        if isinstance(value, list | Iterator):
            count = 0
            for count, row in enumerate(value, 1):
                yield f"{'[' if count == 1 else ','}\n  {dumps(row)}"
            yield "\n ]" if count else "[]"
        else:
            yield dumps(value)
    yield "\n}\n"


def as_csv(rows: Iterable[Mapping[str, Any]]) -> str:
    def cell(value: Any) -> str:
        if value is None:
            return ""
        return label(value) if isinstance(value, int | float) else for_spreadsheet(label(value))

    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    for row in rows:
        if not file.tell():
            writer.writerow(map(cell, row))
        writer.writerow(map(cell, row.values()))
    return file.getvalue()


def as_markdown_table(grid: Grid, escaped: Callable[[str], str] = for_markdown) -> str:
    rule = ["---:" if heading in grid.numeric else "---" for heading in grid.header]
    header, *rows = ([escaped(cell) for cell in row] for row in [grid.header, *grid.rows])
    caption = f"{escaped(grid.caption)}\n\n" if grid.caption else ""
    return caption + "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def as_markdown(answer: Answer) -> str:
    lines, notes = (map(for_markdown, each) for each in (answer.sentences, answer.notes))
    tables = map(as_markdown_table, answer.grids)
    return "\n\n".join([f"**{for_markdown(answer.title)}**", *lines, *tables, *notes]) + "\n"


def as_html(answer: Answer) -> str:
    """A fragment. Its classes keep a notebook from reading `$` as mathematics."""

    def table(grid: Grid) -> str:
        sides = ["right" if heading in grid.numeric else "left" for heading in grid.header]

        def row(tag: str, cells: Sequence[str]) -> str:
            pairs = zip(sides, cells, strict=True)
            return "<tr>" + "".join(f'<{tag} style="text-align:{s}">{escape(c)}</{tag}>' for s, c in pairs) + "</tr>"

        caption = f"<caption>{escape(grid.caption)}</caption>" if grid.caption else ""
        body = "".join(row("td", cells) for cells in grid.rows)
        return f"<table>{caption}<thead>{row('th', grid.header)}</thead><tbody>{body}</tbody></table>"

    parts = [
        f"<p><strong>{escape(answer.title)}</strong></p>",
        *(f"<p>{escape(line)}</p>" for line in answer.sentences),
        *map(table, answer.grids),
        *(f"<p><small>{escape(note)}</small></p>" for note in answer.notes),
    ]
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def as_text(answer: Answer, encoding: str = "utf-8") -> str:
    file = io.StringIO()
    show(answer, Console(file=file, width=_WIDE, force_terminal=False, force_jupyter=False), encoding)
    return re.sub(r" +\n", "\n", file.getvalue())


def show(answer: Answer, console: Console, encoding: str | None = None) -> None:
    printable = partial(for_terminal, encoding=encoding or console.encoding)
    console.print(Text(printable(answer.title), "bold"))
    for line in answer.sentences:
        console.print(Text(printable(line)))
    for grid in answer.grids:
        console.print()
        if grid.caption:
            console.print(Text(printable(grid.caption), "italic"))
        console.print(_fitted(grid, console.width, printable))
    if answer.notes:
        console.print()
    for note in answer.notes:
        console.print(Text(printable(note), "dim"))


def _fitted(grid: Grid, width: int, printable: Callable[[str], str]) -> RenderableType:
    """A table that never splits a word or a number: headings break first, then text wraps, and then it is a list."""
    header, *rows = ([printable(cell) for cell in row] for row in [grid.header, *grid.rows])

    def widths(header: Sequence[str], measure: Callable[[str, bool], int]) -> list[int]:
        columns = zip(grid.header, header, *rows, strict=True)
        return [
            max(*map(cell_len, heading.split("\n")), *(measure(cell, name in grid.numeric) for cell in cells), 1)
            for name, heading, *cells in columns
        ]

    def fits(widths: Sequence[int]) -> bool:
        return sum(widths) + 2 * (len(widths) - 1) <= width

    shown = header
    if not fits(widths(header, lambda cell, _: cell_len(cell))):
        shown = ["\n".join(textwrap.wrap(each, _NARROWEST, break_long_words=False)) for each in header]
    full = widths(shown, lambda cell, _: cell_len(cell))
    least = widths(shown, lambda cell, whole: cell_len(cell) if whole else _least(cell))
    if not fits(least):
        return Group(*(_listed(header, row) for row in rows))
    while not fits(full):  # the column with the most to spare gives way
        full[max(range(len(full)), key=lambda column: full[column] - least[column])] -= 1
    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading, name, size in zip(shown, grid.header, full, strict=True):
        is_numeric = name in grid.numeric
        table.add_column(Text(heading), justify="right" if is_numeric else "left", overflow="fold", width=size)
    for row in rows:
        table.add_row(*map(Text, row))
    return table


def _least(text: str) -> int:
    """How narrow a column can be and still show this text well: wider for a sentence than for a label."""
    return max([min(cell_len(text), _NARROWEST), *map(cell_len, text.split()), min(len(text) // 3, 3 * _NARROWEST)])


def _listed(header: Sequence[str], row: Sequence[str]) -> RenderableType:
    """One row as a name with its facts beneath."""
    facts = [cell if name == "meaning" else f"{name}: {cell}" for name, cell in zip(header, row, strict=True) if cell]
    return Group(Text(row[0], "bold"), Padding(Text("; ".join(facts[bool(row[0]) :])), (0, 0, 0, 4), expand=False))

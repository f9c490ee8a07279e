"""Write a view, or tidy rows, for a terminal, a post, a notebook or a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from sim.analysis.findings import label

from .text import for_markdown, for_spreadsheet, printable
from .views import Grid, View

if TYPE_CHECKING:
    from rich.console import Console

_WIDE = 10_000


def encoded(text: str, format: str) -> bytes:
    """As a file holds it. The mark is what makes Excel read a CSV as UTF-8; ASCII needs none."""
    return text.encode("utf-8-sig" if format == "csv" and not text.isascii() else "utf-8", "backslashreplace")


def as_json(document: Mapping[str, Any]) -> str:
    """A row to a line, so that it can be read and diffed."""

    def written(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n  " + ",\n  ".join(json.dumps(each, allow_nan=False) for each in value) + "\n ]"
        return json.dumps(value, allow_nan=False)

    return "{\n" + ",\n".join(f" {json.dumps(name)}: {written(value)}" for name, value in document.items()) + "\n}\n"


def as_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    def cell(value: Any) -> str:
        return (
            "" if value is None else label(value) if isinstance(value, int | float) else for_spreadsheet(label(value))
        )

    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerows(map(cell, row) for row in [*rows[:1], *(row.values() for row in rows)])
    return file.getvalue()


def as_markdown_table(grid: Grid, escaped: Callable[[str], str] = for_markdown) -> str:
    rule = ["---:" if heading in grid.numeric else "---" for heading in grid.header]
    header, *rows = ([escaped(cell) for cell in row] for row in [grid.header, *grid.rows])
    caption = f"{escaped(grid.caption)}\n\n" * bool(grid.caption)
    return caption + "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def as_markdown(view: View) -> str:
    lines, notes = (map(for_markdown, each) for each in (view.lines, view.notes))
    return "\n\n".join([f"**{for_markdown(view.title)}**", *lines, *map(as_markdown_table, view.grids), *notes]) + "\n"


def as_html(view: View) -> str:
    """A fragment. Its classes keep a notebook from reading `$` as mathematics."""

    def table(grid: Grid) -> str:
        sides = ["right" if heading in grid.numeric else "left" for heading in grid.header]

        def row(tag: str, cells: Sequence[str]) -> str:
            pairs = zip(sides, cells, strict=True)
            return "<tr>" + "".join(f'<{tag} style="text-align:{s}">{escape(c)}</{tag}>' for s, c in pairs) + "</tr>"

        caption = f"<caption>{escape(grid.caption)}</caption>" * bool(grid.caption)
        body = "".join(row("td", cells) for cells in grid.rows)
        return f"<table>{caption}<thead>{row('th', grid.header)}</thead><tbody>{body}</tbody></table>"

    parts = [
        f"<p><strong>{escape(view.title)}</strong></p>",
        *(f"<p>{escape(line)}</p>" for line in view.lines),
        *map(table, view.grids),
        *(f"<p><small>{escape(note)}</small></p>" for note in view.notes),
    ]
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def as_text(view: View) -> str:
    from rich.console import Console

    file = io.StringIO()
    show(view, Console(file=file, width=_WIDE, force_terminal=False, force_jupyter=False))
    return re.sub(r" +\n", "\n", file.getvalue())


def show(view: View, console: "Console") -> None:
    """Print a view. Where the console is narrow, headings break at their dots before any cell wraps."""
    from rich.cells import cell_len
    from rich.table import Table
    from rich.text import Text

    console.print(Text(printable(view.title), "bold"))
    for line in view.lines:
        console.print(Text(printable(line)))
    for grid in view.grids:
        rows = [[printable(cell) for cell in row] for row in grid.rows]
        header = [printable(heading) for heading in grid.header]
        width = sum(max(map(cell_len, column)) + 2 for column in zip(header, *rows, strict=True)) - 2
        if width > console.width:
            header = [re.sub(r"(?<=[._,])(?=[a-z ]{2})", "\n", heading) for heading in header]
        table = Table(box=None, pad_edge=False, header_style="bold")
        for shown, heading in zip(header, grid.header, strict=True):
            table.add_column(Text(shown), justify="right" if heading in grid.numeric else "left", overflow="fold")
        for row in rows:
            table.add_row(*map(Text, row))
        console.print()
        if grid.caption:
            console.print(Text(printable(grid.caption), "italic"))
        console.print(table)
    if view.notes:
        console.print()
    for note in view.notes:
        console.print(Text(printable(note), "dim"))

"""A heat map for two axes at once, with the value in each square where there is room."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

import numpy as np
from matplotlib.colors import Normalize

from .bars import MOST_ROWS, row_labels
from .canvas import Canvas, Plot
from .lettering import fitted, tall, widest
from .points import Point, Quantity
from .scales import value_ticks
from .style import HEAT, SHIFT, SMALL, TEXT, TRACK, ink_on
from .sweep import Shape

_MOST_COLUMNS = 16


def heat(canvas: Canvas, shape: Shape, quantities: Sequence[Quantity], subtitle: str) -> Plot:
    if shape.beside is not None and (-len(shape.second), shape.beside) < (-len(shape.main), shape.along):
        shape = replace(shape, along=shape.beside, beside=shape.along)
    down, across, panels = shape.main, shape.second, shape.panels(canvas, quantities)
    skip_rows, skip_columns = ceil(len(down) / MOST_ROWS), ceil(len(across) / _MOST_COLUMNS)
    labels, row = row_labels(canvas, down.labels[::skip_rows], 0.3)
    margin = widest(labels) + 0.4
    texts = [point.text for each in quantities for point in each.points.values()]
    columns = canvas.columns(len(panels), max(len(across) * (widest(texts) + 0.16), 1.8), margin)
    room = (canvas.room - margin) / columns - 0.15
    rough = [_text(each, point, True) for each in quantities for point in each.points.values()]
    choices = [(TEXT, texts), (SMALL, texts), (SMALL, rough), (7.5, rough)] * (skip_rows == 1)
    size, written = next((each for each in choices if widest(each[1], each[0]) + 0.03 <= room / len(across)), (0, []))
    room -= 0 if size else 0.9

    square, names = room / len(across) * skip_columns, across.labels[::skip_columns]
    upright = widest([word for name in names for word in name.split()], SMALL) + 0.05 <= square
    heads = [
        fitted(name, square - 0.05 if upright else 1.4, 4 if upright else 1 + (square > 0.32), SMALL) for name in names
    ]
    foot = max(tall(head, SMALL) for head in heads) if upright else widest(heads, SMALL)
    body = max(len(labels) * max(row, 0.34 if len(labels) <= 12 else 0), 0.9)
    titles = [fitted(panel.title, room, 4, bold=True) for panel in panels]
    if len(quantities) > 1:
        canvas.notes.append("Each quantity has its own scale of colour.")
        titles = [fitted(f"{panel.title} ({panel.quantity.unit})", room, 4, bold=True) for panel in panels]
    else:
        subtitle = f"{subtitle} ({quantities[0].unit})"
    heights = [body + foot + max(map(tall, titles)) + 0.55] * len(titles)
    figure, grid = canvas.panels(heights, columns, shape.alt("Heat map", quantities), subtitle)

    for number, (axes, panel, title) in enumerate(zip(grid, panels, titles, strict=True)):
        points = [[shape.point(panel, y, x) for x in range(len(across))] for y in range(len(down))]
        values = np.array([[point.value for point in line] for line in points], float)
        shades, norm = SHIFT if panel.quantity.signed else HEAT, _norm(panel.quantity)
        edges = np.arange(len(across) + 1) - 0.5, np.arange(len(down) + 1) - 0.5
        mesh = axes.pcolormesh(
            *edges, values, cmap=shades, norm=norm, ec="white", lw=1.5 if size else 0, rasterized=values.size > 1000
        )
        if size:
            for (y, x), value in np.ndenumerate(values):
                ink = ink_on(TRACK if np.isnan(value) else shades(norm(value)))
                text = _text(panel.quantity, points[y][x], written is rough)
                axes.text(x, y, text, ha="center", va="center", size=size, color=ink, in_layout=False)
        else:
            value_ticks(figure.colorbar(mesh, ax=axes, aspect=12 * body).ax.yaxis, panel.quantity, 4)
        first = number % columns == 0
        axes.set_yticks(range(0, len(down) * first, skip_rows), labels * first)
        axes.set_xticks(range(0, len(across), skip_columns), heads, size=SMALL, rotation=0 if upright else 90)
        axes.set_xlabel(fitted(across.title, room, 1 + (room < 3)))
        axes.set_ylabel(fitted(down.title * first, body + 0.2))
        axes.set_title(title)
        axes.set_facecolor(TRACK)
        axes.invert_yaxis()
        axes.spines[:].set_visible(False)
    return figure


def _text(quantity: Quantity, point: Point, rough: bool) -> str:
    """Where room is short, a share goes to the nearest whole number, but never rounds to none or all."""
    if not (rough and quantity.share and point.value) or point.is_limited:
        return point.text
    whole = round(100 * point.value)
    if quantity.signed:
        return f"{whole:+}".replace("-", "−") if whole else "0"
    return "<1%" if not whole else ">99%" if whole == 100 and point.value < 1 else f"{whole}%"


def _norm(quantity: Quantity) -> Normalize:
    """From none to the most. Noise around none is not stretched into a pattern."""
    most = max(map(abs, [*quantity.values, 0.05]))
    return Normalize(-most * quantity.signed, most)

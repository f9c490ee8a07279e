"""Bars for things with names, each with its interval and its value."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from .canvas import Canvas, Plot
from .lettering import fitted, tall, widest
from .points import Point, Quantity
from .scales import value_ticks
from .style import BLUE, GREEN, INK, MUTED, SMALL, TRACK
from .sweep import Shape

MOST_ROWS = 60
_LEAST_TRACK = 1.5


def row_labels(canvas: Canvas, names: Sequence[str], share: float = 0.42) -> tuple[list[str], float]:
    """Names that fit beside their rows, and the inches that a row needs for them."""
    labels = [fitted(name, share * canvas.room, 2 + (canvas.room < 5)) for name in names]
    return labels, max(map(tall, labels), default=0) + 0.09


def name_rows(axes: Axes, labels: Sequence[str], shown: bool = True) -> None:
    axes.set_yticks(range(len(labels) * shown), labels if shown else [])
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.spines[["left", "bottom"]].set_visible(False)


def write_beside(axes: Axes, row: float, text: str) -> None:
    """In a column to the right of the panel, where no mark can run into it."""
    axes.text(1.025, row, text, transform=axes.get_yaxis_transform(), va="center", size=SMALL)


def draw_bars(axes: Axes, quantity: Quantity, series: Sequence[tuple[Sequence[Point], str]], track: float) -> None:
    """Each series has a point for every row, and a colour."""
    thick, (left, right) = 0.76 / len(series), quantity.extent
    for number, (points, colour) in enumerate(series):
        rows = np.arange(len(points)) + (number + 0.5) * thick - 0.38
        value, low, high = np.array([point[:3] for point in points], float).T
        axes.hlines(rows, np.fmin(low, value), np.where(np.isnan(high), value, high), color=INK, lw=1.1, zorder=3)
        axes.barh(rows, np.nan_to_num(value), 0.9 * thick, color=[point.colour or colour for point in points], zorder=2)
        for row, point in zip(rows, points, strict=True):
            write_beside(axes, row, point.text)
    count = len(series[0][0])
    axes.broken_barh([(left, right - left)], (-0.5, count), color=TRACK, lw=0, zorder=0)
    if quantity.target:
        least, most = quantity.target
        axes.axvspan(left if least is None else least, right if most is None else most, color=GREEN, alpha=0.17, lw=0)
        for end in filter(lambda end: end is not None, quantity.target):
            axes.axvline(end or 0, color=GREEN, lw=1.2, ls="--", zorder=4)
    if quantity.signed:
        axes.axvline(0, color=MUTED, lw=0.8, zorder=4)
    axes.set_xlim(left, right)
    axes.grid(axis="x", color="white", lw=1.2)
    value_ticks(axes.xaxis, quantity, min(int(track / 0.7), 5))
    axes.set_xlabel(fitted(quantity.unit, track + 0.3))


def bars(canvas: Canvas, shape: Shape, quantities: Sequence[Quantity], subtitle: str) -> Plot:
    panels, series = shape.panels(canvas, quantities), shape.series(canvas)
    labels, row = row_labels(canvas, canvas.first(shape.main.labels, MOST_ROWS, "rows"))
    heading = "" if shape.main.compares else shape.main.title
    margin = widest(labels) + 0.1 + 0.25 * bool(heading)
    beside = widest([point.text for each in quantities for point in each.points.values()], SMALL) + 0.3
    columns = canvas.columns(len(panels), _LEAST_TRACK + beside, margin)
    track = (canvas.room - margin) / columns - beside
    titles = [fitted(panel.title, track + beside - 0.25, 3, bold=True) for panel in panels]
    body = max(len(labels) * max(row, 0.19 * len(series) + 0.09), 0.9 * bool(heading))
    heights = [body + max(map(tall, titles)) + 0.7] * len(titles)
    legend = {name: Patch(color=colour) for name, colour in series if len(series) > 1}
    figure, grid = canvas.panels(heights, columns, shape.alt("Bar chart", quantities), subtitle, legend)
    for number, (axes, panel, title) in enumerate(zip(grid, panels, titles, strict=True)):
        points = [[shape.point(panel, row, at) for row in range(len(labels))] for at in range(len(series))]
        draw_bars(
            axes, panel.quantity, [(each, colour) for each, (_, colour) in zip(points, series, strict=True)], track
        )
        name_rows(axes, labels, shown=number % columns == 0)
        axes.set_title(title)
        if number % columns == 0:
            axes.set_ylabel(fitted(heading, body + 0.4))
    return figure


def listing(canvas: Canvas, groups: Sequence[tuple[Quantity, Sequence[str]]], subtitle: str) -> Plot:
    """A panel for each quantity, whose points are in the order of its names."""
    labelled = [row_labels(canvas, names) for _, names in groups]
    beside = widest([point.text for each, _ in groups for point in each.points.values()], SMALL)
    track = canvas.room - max(widest(labels) for labels, _ in labelled) - beside - 0.3
    told = [
        f"{name}: {point.text}."
        for each, names in groups
        for name, point in zip(names, each.points.values(), strict=True)
    ]
    heights = [len(labels) * (row + 0.03) + 0.75 for labels, row in labelled]
    figure, grid = canvas.panels(heights, 1, " ".join(["Bar chart.", *told[:8]]), subtitle)
    for axes, (quantity, _), (labels, _) in zip(grid, groups, labelled, strict=True):
        draw_bars(axes, quantity, [(list(quantity.points.values()), BLUE)], track)
        name_rows(axes, labels)
    return figure

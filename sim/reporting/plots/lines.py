"""Lines along a swept number, each in the band of its interval."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .canvas import Canvas, Plot
from .lettering import fitted, tall
from .points import Dimension, Quantity
from .scales import log_ticks, named_ticks, value_ticks
from .style import GREEN, MARKERS, MUTED
from .sweep import Shape

_MOST_MARKERS = 30
_WORTH_A_LOG = 100
_UNEVEN = 12


def line_panels(
    canvas: Canvas, titles: Sequence[str], alt: str, subtitle: str, legend: dict[str, Artist]
) -> tuple[Plot, list[Axes], float]:
    """Titled panels for lines, and the inches that each has along it."""
    columns = canvas.columns(len(titles), 3)
    room = canvas.room / columns - 0.95
    titles = [fitted(title, room, 3, bold=True) for title in titles]
    heights = [min(0.42 * room + 1.15, 3.7) + max(map(tall, titles)) + 0.3 * (room < 4)] * len(titles)
    figure, grid = canvas.panels(heights, columns, alt, subtitle, legend if len(legend) > 1 else None)
    for axes, title in zip(grid, titles, strict=True):
        axes.set_title(title)
        axes.grid(axis="y")
        axes.spines["left"].set_visible(False)
    return figure, grid, room


def lines(canvas: Canvas, shape: Shape, quantities: Sequence[Quantity], subtitle: str) -> Plot:
    panels, series = shape.panels(canvas, quantities), shape.series(canvas)
    at = _positions(canvas, shape.main)
    order = np.argsort(at)
    markers = [MARKERS[number % len(MARKERS)] if len(at) <= _MOST_MARKERS else "" for number in range(len(series))]
    legend: dict[str, Artist] = {
        name: Line2D([], [], color=colour, marker=marker, ms=4.5, lw=1.8)
        for (name, colour), marker in zip(series, markers, strict=True)
    }
    titles, alt = [panel.title for panel in panels], shape.alt("Line chart", quantities)
    if any(point.is_limited for each in quantities for point in each.points.values()):
        canvas.notes.append("Hollow marks are the values cut short or in doubt.")
    figure, grid, room = line_panels(canvas, titles, alt, subtitle, legend)
    for axes, panel in zip(grid, panels, strict=True):
        for number, ((_, colour), marker) in enumerate(zip(series, markers, strict=True)):
            points = [shape.point(panel, int(each), number) for each in order]
            value, low, high = np.array([point[:3] for point in points], float).T
            axes.fill_between(at[order], low, high, color=colour, alpha=0.2, lw=0)
            axes.plot(at[order], value, color=colour, marker=marker, ms=4.5, lw=1.8, clip_on=False, zorder=3)
            if any(limited := [point.is_limited for point in points]):
                hollow: dict[str, Any] = {"marker": marker or "o", "ms": 6, "mfc": "white", "mec": colour, "ls": ""}
                axes.plot(at[order][limited], value[limited], clip_on=False, zorder=4, **hollow)
        _value_axis(axes, panel.quantity)
        named_ticks(axes.xaxis, at.tolist(), shape.main.labels, 0.9 * room)
        axes.set_xlabel(fitted(shape.main.title, room + 0.2))
    return figure


def _positions(canvas: Canvas, dimension: Dimension) -> np.ndarray:
    """Numbers stand where they belong, unless that would crowd most of them into a corner."""
    if dimension.numbers is None:
        return np.arange(len(dimension))
    numbers = np.array(dimension.numbers, float)
    steps = np.diff(np.sort(numbers))
    if len(steps) and steps.max() > _UNEVEN * steps.min():
        canvas.notes.append(f"The values of {dimension.name} are evenly spaced, not to scale.")
        return numbers.argsort().argsort()
    return numbers


def _value_axis(axes: Axes, quantity: Quantity) -> None:
    low, high = min(quantity.values, default=0), max(quantity.values, default=0)
    logarithmic = not (quantity.share or quantity.signed) and high > _WORTH_A_LOG * low > 0
    if logarithmic:
        axes.set_yscale("log")
        axes.set_ylim(low / 1.3, high * 1.3)
        log_ticks(axes.yaxis, low / 1.3, high * 1.3, 7)
    else:
        axes.set_ylim(*quantity.extent)
        value_ticks(axes.yaxis, quantity, 6)
    axes.set_ylabel(fitted(f"{quantity.unit}, log scale" if logarithmic else quantity.unit, 1.9))
    if quantity.signed:
        axes.axhline(0, color=MUTED, lw=0.8)
    if quantity.target:
        least, most = (edge if end is None else end for end, edge in zip(quantity.target, axes.get_ylim(), strict=True))
        axes.axhspan(least, most, color=GREEN, alpha=0.17, lw=0)

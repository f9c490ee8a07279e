"""How each kind of panel is drawn, and the room that it needs. A new kind is a function and a line in `MARKS`."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import Normalize
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from sim.arrays import Floats
from sim.play.cell import READY_DAYS
from sim.render.chart import MOST_ROWS, Panel, Point, Quantity
from sim.render.colours import GREEN, INK, MUTED, TRACK
from sim.render.wording import capital

from . import style
from .style import LETTER, SMALL, ink_on, text_height, wrapped

_MOST_MARKERS = 30
_WORTH_A_LOG = 100
_UNEVEN = 12
_ROOM_FOR_INTERVALS = 1.5


class Room(NamedTuple):
    inches: float
    """The panel's width, roughly, without the names of its rows."""
    rows: Sequence[str]
    """Those names, or none if the panel to its left has them."""
    on_scale: Sequence[Point]
    """Every point of its quantity in any panel, since those share a scale."""


def _numbers(points: Sequence[Point]) -> Floats:
    """A row of values, one of lows and one of highs."""
    return np.array([point[:3] for point in points], float).T


def _extent(quantity: Quantity, points: Sequence[Point]) -> tuple[float, float]:
    """The scale, from 0 or below to past every value and target. Only a change is scaled to fit a wide interval."""
    numbers = _numbers(points)
    if not quantity.signed:
        values = [0, *numbers[0][np.isfinite(numbers[0])]]
        numbers = numbers.clip(_ROOM_FOR_INTERVALS * min(values), _ROOM_FOR_INTERVALS * max(values))
    ends = np.array([0, *numbers.flat, *(quantity.target or ())], float)
    low, high = ends[np.isfinite(ends)].min(), ends[np.isfinite(ends)].max()
    if quantity.share and not quantity.signed and high > 0.8:
        return 0, 1
    return (1.05 * low, 1.05 * high) if high > low else (-1 * quantity.signed, 1)


def _value_axis(axis: Axis, quantity: Quantity, most: int) -> None:
    """Number the axis of values. A share is a percentage, and a change in one is in points."""

    def shown(value: float, _: int) -> str:
        number = round(100 * value if quantity.share else value, 10) + 0
        text = f"{number:{'+' if quantity.signed and number else ''},.10g}".replace("-", "−")
        return f"{text}%" if quantity.share and not quantity.signed else text

    is_log = axis.get_scale() == "log"
    axis.set_major_locator(LogLocator() if is_log else MaxNLocator(max(most, 2), steps=[1, 2, 5, 10]))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(shown))


def _series(panel: Panel) -> list[tuple[Sequence[Point], dict[str, Any]]]:
    """The points of each series, with its colour and its name in the legend."""
    count = len(panel.points)
    names = [wrapped(panel.beside.keyed(at), 3, 1) if count > 1 else "" for at in range(count)]
    shades = panel.beside.colours or style.colours(count)
    return [
        (points, {"color": shade, "label": f"\N{ZERO WIDTH SPACE}{name}" if name.startswith("_") else name})
        for points, shade, name in zip(panel.points, shades, names, strict=False)
    ]


def _name_rows(axes: Axes, panel: Panel, room: Room) -> None:
    axes.set_yticks(range(len(room.rows)), room.rows)
    axes.set_ylim(len(panel.points[0]) - 0.5, -0.5)
    axes.set_ylabel(wrapped(capital(panel.along.title), 1.6, 2) if room.rows else "")
    axes.spines[["left", "bottom"]].set_visible(False)


def _mark_target(axes: Axes, quantity: Quantity, across: bool) -> None:
    """A line at no change, and a band over the target."""
    span, line = (axes.axvspan, axes.axvline) if across else (axes.axhspan, axes.axhline)
    limits = axes.get_xlim if across else axes.get_ylim
    if quantity.signed:
        line(0, color=MUTED, lw=0.8, zorder=4)
    if quantity.target:
        least, most = (edge if end is None else end for end, edge in zip(quantity.target, limits(), strict=True))
        span(least, most, color=GREEN, alpha=0.2, lw=0)


def bars(axes: Axes, panel: Panel, room: Room) -> None:
    """Bars, each with a dark line over its interval, and its value in a column to the right."""
    thick = 0.8 / len(panel.points)
    for number, (points, look) in enumerate(_series(panel)):
        rows = np.arange(len(points)) + (number + 0.5) * thick - 0.4
        value, low, high = _numbers(points)
        if len(panel.points) == 1 and panel.along.colours:
            look["color"] = panel.along.colours
        elif len(panel.points) == 1 and not panel.beside.colours:
            look["color"] = [point.colour or look["color"] for point in points]
        axes.barh(rows, np.nan_to_num(value), 0.9 * thick, zorder=2, **look)
        axes.hlines(rows, np.fmin(low, value), np.where(np.isnan(high), value, high), color=INK, lw=1.1, zorder=3)
        for row, point in zip(rows, points, strict=True):
            axes.text(1.02, row, point.text, transform=axes.get_yaxis_transform(), va="center", size=SMALL)
    unit = wrapped(panel.quantity.unit, room.inches)
    axes.set(xlim=_extent(panel.quantity, room.on_scale), xlabel=unit, facecolor=TRACK)
    axes.grid(axis="x", color="white", lw=1.2)
    _name_rows(axes, panel, room)
    _value_axis(axes.xaxis, panel.quantity, min(int(room.inches / 0.75), 5))
    _mark_target(axes, panel.quantity, across=True)


def stack(axes: Axes, panel: Panel, room: Room) -> None:
    for points, look in _series(panel):
        shares = np.nan_to_num(_numbers(points)[0])
        left = np.sum([[bar.get_width() for bar in each] for each in axes.containers], axis=0)
        drawn = axes.barh(range(len(points)), shares, 0.76, left, ec="white", lw=0.6, **look)
        texts = [each.text if len(each.text) * LETTER < (each.value or 0) * room.inches else "" for each in points]
        axes.bar_label(drawn, texts, label_type="center", size=SMALL, color=ink_on(look["color"]))
    axes.set(xlim=(0, 1), xlabel=panel.quantity.unit)
    _name_rows(axes, panel, room)
    _value_axis(axes.xaxis, panel.quantity, min(int(room.inches / 0.75), 5))


def lines(axes: Axes, panel: Panel, room: Room) -> None:
    """Lines, each in the band of its interval. Numbers stand to scale, unless most would be crowded together."""
    along, quantity = panel.along, panel.quantity
    at = np.array(along.numbers or range(len(along)), float)
    gaps = np.diff(np.sort(at))
    is_uneven = len(gaps) and gaps.max() > _UNEVEN * gaps.min()
    at = at.argsort().argsort() if is_uneven else at
    order = at.argsort()
    for number, (points, look) in enumerate(_series(panel)):
        value, low, high = _numbers(points)
        marker = style.MARKERS[number % len(style.MARKERS)] if len(at) <= _MOST_MARKERS else ""
        axes.fill_between(at[order], low[order], high[order], color=look["color"], alpha=0.2, lw=0)
        axes.plot(at[order], value[order], marker=marker, ms=4.5, lw=1.8, clip_on=False, zorder=3, **look)
        if any(cut := [point.is_limited for point in points]):
            axes.scatter(at[cut], value[cut], 36, "white", edgecolors=look["color"], clip_on=False, zorder=4)

    values = [point.value for point in room.on_scale if point.value is not None]
    least, most = min(values, default=0), max(values, default=0)
    if most > _WORTH_A_LOG * least > 0 and not (quantity.share or quantity.signed):
        axes.set(yscale="log", ylim=(least / 1.3, most * 1.3))
    else:
        axes.set_ylim(_extent(quantity, room.on_scale))
    names = [wrapped(name, room.inches / 3, 1) for name in along.labels]
    kept = order[:: ceil(len(at) * (max(map(len, names)) + 1.5) * LETTER / room.inches)]
    axes.set_xticks(at[kept], [names[each] for each in kept])
    _line_axes(axes, panel, room, " (not to scale)" if is_uneven else "")
    _mark_target(axes, quantity, across=False)


def steps(axes: Axes, panel: Panel, room: Room) -> None:
    """Shares that rise with time. The scale of time is even if it starts at 0, and otherwise logarithmic."""
    days = np.array(panel.along.numbers)
    for number, (points, look) in enumerate(_series(panel)):
        share, low, high = _numbers(points)
        turns = np.append(np.diff(share[:-1], prepend=-1) > 0, True)
        axes.fill_between(days[turns], low[turns], high[turns], step="post", color=look["color"], alpha=0.2, lw=0)
        dashes = style.DASHES[number % len(style.DASHES)]
        axes.step(days[turns], share[turns], where="post", lw=2, ls=dashes, clip_on=False, zorder=3, **look)
    axes.set(xscale="log" if days[0] else "linear", xlim=(days[0], days[-1]), ylim=(0, 1))
    if days[0]:
        marks = [day for day in (*READY_DAYS, 3650, 36500) if day <= days[-1]]
        axes.set_xticks(marks, [f"{day:,}" for day in marks])
    else:
        axes.xaxis.set_major_locator(MaxNLocator(max(int(room.inches / 0.5), 3), steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(axis="x")
    _line_axes(axes, panel, room)


def _line_axes(axes: Axes, panel: Panel, room: Room, remark: str = "") -> None:
    axes.set_xlabel(wrapped(capital(panel.along.title) + remark, room.inches))
    axes.set_ylabel(wrapped(panel.quantity.unit, 1.6))
    axes.grid(axis="y")
    axes.spines["left"].set_visible(False)
    _value_axis(axes.yaxis, panel.quantity, 5)


def heat(axes: Axes, panel: Panel, room: Room) -> None:
    """Squares, with the value in each where there is room, and otherwise a scale of colours."""
    quantity, values = panel.quantity, np.array([_numbers(series)[0] for series in panel.points]).T
    most = max([0.05, *(abs(point.value or 0) for point in room.on_scale)])  # so that noise makes no pattern
    shades, norm = (style.SHIFT, Normalize(-most, most)) if quantity.signed else (style.HEAT, Normalize(0, most))
    square = room.inches / values.shape[1]
    size = min(SMALL + 1, 0.92 * SMALL * square / LETTER / max(len(point.text) for point in room.on_scale))
    is_lettered = size >= 6 and values.size <= 1000
    edges = (np.arange(count + 1) - 0.5 for count in values.shape[::-1])
    mesh = axes.pcolormesh(
        *edges, values, cmap=shades, norm=norm, ec="white", lw=is_lettered, rasterized=not is_lettered
    )
    if is_lettered:
        for (y, x), value in np.ndenumerate(values):
            ink = ink_on(TRACK if np.isnan(value) else shades(norm(value)))
            axes.text(x, y, panel.points[x][y].text, ha="center", va="center", size=size, color=ink, in_layout=False)
    else:
        scale = axes.figure.colorbar(mesh, ax=axes, pad=0.01, aspect=40).ax.yaxis
        _value_axis(scale, quantity, 4)
        if quantity.unit == "after ÷ before":
            scale.set_major_formatter(FuncFormatter(lambda power, _: f"×{2**power:.2g}"))

    columns = range(0, values.shape[1], ceil(0.25 / square))
    names = [panel.beside.labels[at] for at in columns]
    is_upright = all(len(word) * LETTER < square * columns.step for name in names for word in name.split())
    names = [wrapped(name, square * columns.step, 3) if is_upright else wrapped(name, 1.4, 1) for name in names]
    axes.set_xticks(columns, names, size=SMALL, rotation=0 if is_upright else 90)
    axes.set(xlabel=wrapped(capital(panel.beside.title), room.inches), facecolor=TRACK)
    _name_rows(axes, panel, room)
    if len(room.rows) > MOST_ROWS and not panel.along.is_whole:
        kept = range(0, len(room.rows), ceil(len(room.rows) / 30))
        axes.set_yticks(kept, [room.rows[at] for at in kept])


def story(axes: Axes, panel: Panel, room: Room) -> None:
    """One trial's steps, down a line."""
    texts = _story_lines(panel, room.inches)
    tops = np.cumsum([0, *(text.count("\n") + 1.4 for text in texts)])
    for top, text in zip(tops, texts, strict=False):
        axes.text(0.02, top - 0.5, text, transform=axes.get_yaxis_transform(), va="top", in_layout=False)
    new = [at for at, when in enumerate(room.rows) if not at or when != room.rows[at - 1]]
    axes.set_yticks(tops[new], [room.rows[at] for at in new], color=MUTED)
    axes.set(ylim=(tops[-1], -1), xticks=[])
    axes.spines["bottom"].set_visible(False)


def _story_lines(panel: Panel, inches: float) -> list[str]:
    return [wrapped(point.text, inches, 16) for point in panel.points[0]]


def _rows_height(panel: Panel, room: Room) -> float:
    least_row = 0.17 * len(panel.points) + 0.1 if panel.kind == "bars" else 0.32
    row = max(max(map(text_height, room.rows)) + 0.08, least_row)
    return max(len(room.rows) * row, 0.9 if panel.along.title else 0)


def _lines_height(panel: Panel, room: Room) -> float:
    return min(0.4 * room.inches + 0.5, 2.8)


def _heat_height(panel: Panel, room: Room) -> float:
    return 7 if len(room.rows) > MOST_ROWS and not panel.along.is_whole else _rows_height(panel, room) + 0.5


def _story_height(panel: Panel, room: Room) -> float:
    return sum(text_height(text) + 0.07 for text in _story_lines(panel, room.inches))


def _heat_width(series: int, letters: int) -> float:
    return max(series * LETTER * (letters + 1), 1.8)


class Mark(NamedTuple):
    """All that the canvas knows of a kind of panel."""

    noun: str
    """What it is called, for a reader who cannot see it."""
    draw: Callable[[Axes, Panel, Room], None]
    height: Callable[[Panel, Room], float]
    """The inches that its axes need, without their labels."""
    least_width: Callable[[int, int], float] = lambda series, letters: 3
    """In inches, given how many series it has and the letters in its longest value."""
    squeeze: float = 1
    """The share of that width which will do in a figure of many panels."""
    has_rows: bool = True
    has_value_axis: bool = True


MARKS = {
    "bars": Mark("Bar chart", bars, _rows_height, lambda series, letters: 1.6 + LETTER * letters),
    "stack": Mark("Stacked bars", stack, _rows_height),
    "lines": Mark("Line chart", lines, _lines_height, squeeze=0.7, has_rows=False),
    "steps": Mark("Curves", steps, _lines_height, has_rows=False),
    "heat": Mark("Heat map", heat, _heat_height, _heat_width, has_value_axis=False),
    "story": Mark("Timeline", story, _story_height),
}

"""The figure: a title, a legend and a footnote around a grid of panels, which matplotlib lays out."""

import io
import warnings
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from PIL import Image

from sim.errors import InputError
from sim.render.chart import Chart, Panel
from sim.render.colours import MUTED
from sim.render.pyplot import users_pyplot

from .marks import MARKS, Room
from .style import LETTER, SMALL, TEXT, TITLE, can_draw, text_height, wrapped

_MARGIN = 0.12
_MOST_SQUEEZED = 0.45
"""The share of their natural height below which panels have room for little but their labels."""


class _SteadyLayout(ConstrainedLayoutEngine):
    """Constrained layout, rounded. The solver's last digits vary from run to run, and an SVG's ids come from them."""

    def execute(self, fig: Figure) -> None:
        super().execute(fig)
        for axes in fig.axes:
            left, bottom, width, height = (round(each, 6) for each in axes.get_position(original=True).bounds)
            axes.set_position((left, bottom, width, height))
            axes.set_in_layout(True)


class Plot(Figure):
    """A figure that shows itself in a notebook with no pyplot, and saves to the same bytes every time."""

    alt = ""
    """What it shows, for a reader who cannot see it."""

    def savefig(self, fname: Any, **options: Any) -> None:
        """Letters that no font here has are left to the viewer's fonts in an SVG. Elsewhere they get one warning."""
        is_svg = (options.get("format") or str(fname).rpartition(".")[2]).casefold() == "svg"
        lacking = not all(can_draw(letter) for text in self.findobj(Text) for letter in text.get_text())
        if is_svg:
            options.setdefault("metadata", {"Date": None, "Creator": None})
        elif lacking:
            warnings.warn("no font here has all of this plot's letters; save it as .svg, or install one", stacklevel=2)
        letters = "none" if lacking else "path"
        settings: Any = {"svg.hashsalt": "woundlab", "svg.fonttype": letters, "text.hinting": "no_hinting"}
        with mpl.rc_context(settings), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            super().savefig(fname, **options)

    def small_png(self) -> bytes:
        """The plot in 256 colours, for a notebook or a post."""
        full, small = io.BytesIO(), io.BytesIO()
        self.savefig(full, format="png")
        Image.open(full).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(small, "png")
        return small.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, Any]]:
        return self.small_png(), {"width": round(100 * self.get_figwidth()), "alt": self.alt}

    def _ipython_display_(self) -> None:
        """Show it once, and in our own way. A notebook shows whatever pyplot still has when a cell ends."""
        from IPython.display import display

        self.leave_pyplot()
        png, facts = self._repr_png_()
        shown = {"image/png": b64encode(png).decode(), "text/plain": repr(self)}
        display(shown, metadata={"image/png": facts}, raw=True)  # type: ignore[no-untyped-call]

    def leave_pyplot(self) -> None:
        if pyplot := users_pyplot():
            pyplot.close(self)


def new_plot() -> Plot:
    """An empty figure. A colour bar must know the layout when it is made."""
    options: dict[str, Any] = {"dpi": 150, "facecolor": "white", "layout": "constrained"}
    return pyplot.figure(FigureClass=Plot, **options) if (pyplot := users_pyplot()) else Plot(**options)


def drawn(figure: Plot, chart: Chart, title: str, width: float, height: float | None) -> Plot:
    """An empty figure with a chart drawn on it, with as many panels in a row as fit."""
    panels, inside, mark = chart.panels, width - 2 * _MARGIN, MARKS[chart.panels[0].kind]
    names = [_row_names(panel, inside) for panel in panels]
    margin = LETTER * max((len(line) for each in names for name in each for line in name.split("\n")), default=0) + 0.35
    least = max(map(_least_width, panels)) * (mark.squeeze if len(panels) > 6 else 1)
    columns = max(1, int((inside - margin) / least)) if all(each == names[0] for each in names) else 1
    columns = ceil(len(panels) / ceil(len(panels) / columns))
    inches = (inside - margin) / columns - 0.1
    rooms = [_room(chart, panel, inches, rows) for panel, rows in zip(panels, names, strict=True)]
    titles = [_title(panel, inches) for panel in panels]
    if len(panels) > 1 and all(each.quantity is panels[0].quantity for each in panels):  # so name it only once
        titles = [wrapped(panel.where, inches, 3, 1.15 * TEXT) for panel in panels]
        chart = replace(chart, lead=f"{panels[0].quantity.words}{_unit(panels[0])}. {chart.lead}")
    heights = [MARKS[panel.kind].height(panel, room) for panel, room in zip(panels, rooms, strict=True)]
    heights = [max(heights[start : start + columns]) for start in range(0, len(panels), columns)]

    grid = figure.add_gridspec(len(heights), columns, height_ratios=heights)
    for number, (panel, room) in enumerate(zip(panels, rooms, strict=True)):
        axes = figure.add_subplot(grid[divmod(number, columns)])
        _draw(axes, panel, room._replace(rows=[]) if number % columns else room)
        axes.set_title(titles[number])
    body = sum(heights) + len(heights) * (0.65 + max(map(text_height, titles)))
    _add_words(figure, (width, height), body, title, chart)
    figure.alt = " ".join([f"{mark.noun}.", *map(_summary, panels[:6])])
    return figure


def _add_words(figure: Plot, size: tuple[float, float | None], body: float, title: str, chart: Chart) -> None:
    """Put the title, lead, legend and footnote around the panels. With no height, it is as tall as they all need."""
    width, height = size
    inside, keys = width - 2 * _MARGIN, _legend_keys(figure.axes)
    title, lead = wrapped(title, inside, 4, 1.15 * TITLE), wrapped(chart.lead, inside, 4)
    note = wrapped(" ".join([*dict.fromkeys(chart.notes), chart.size]), inside, 12, SMALL)
    across = max(1, int(inside / (LETTER * max(map(len, keys), default=0) + 0.55)))
    under_title = _MARGIN + text_height(title, TITLE + 2)
    under_lead = under_title + text_height(lead, TEXT + 2)
    top, bottom = under_lead + 0.22 * ceil(len(keys) / across), text_height(note, SMALL) + _MARGIN
    if height is None:
        height = top + body + bottom
    elif height < (least := top + _MOST_SQUEEZED * body + bottom):
        raise InputError(f"at this width, this plot needs a height of {ceil(10 * least) / 10:g} inches or more")
    else:
        body = height - top - bottom
    left = _MARGIN / width

    figure.set_size_inches(width, height)
    for_panels = (left / 2, bottom / height, 1 - left, body / height)
    figure.set_layout_engine(_SteadyLayout(rect=for_panels, w_pad=0.07, h_pad=0.07, hspace=0))
    figure.text(left, 1 - _MARGIN / height, title, size=TITLE, weight="bold", va="top")
    figure.text(left, 1 - under_title / height, lead, color=MUTED, va="top")
    figure.text(left, _MARGIN / height, note, size=SMALL, color=MUTED, va="bottom")
    if keys:
        corner = (left, 1 - under_lead / height)
        figure.legend(keys.values(), keys, loc="upper left", bbox_to_anchor=corner, ncols=across, borderaxespad=0)


def drawn_on(given: Sequence[Axes], chart: Chart, title: str | None) -> None:
    """Draw a chart on the caller's axes, which keep their place and size."""
    count = len(chart.panels)
    if count > len(given):
        raise InputError(f"this plot has {count} panels; pass as many axes as ax, or ask for one metric or fewer cells")
    for axes, panel in zip(given, chart.panels, strict=False):
        inches = axes.bbox.width / axes.figure.dpi
        _draw(axes, panel, _room(chart, panel, inches, _row_names(panel, 1.5 * inches)))
        axes.set_title(_title(panel, inches) if title is None else wrapped(title, inches), parse_math=False)
    if keys := _legend_keys(given[:count]):
        given[0].legend(keys.values(), keys)
    note = wrapped(" ".join(dict.fromkeys(chart.notes)), given[0].bbox.width / given[0].figure.dpi, 12, SMALL)
    beneath: dict[str, Any] = {"xycoords": ("axes fraction", given[0].xaxis.label), "textcoords": "offset points"}
    given[0].annotate(note, (0, 0), (0, -5), va="top", size=SMALL, color=MUTED, annotation_clip=False, **beneath)


def _room(chart: Chart, panel: Panel, inches: float, rows: Sequence[str]) -> Room:
    alike = (each for each in chart.panels if each.quantity is panel.quantity)
    return Room(inches, rows, [point for each in alike for point in each.every_point])


def _draw(axes: Axes, panel: Panel, room: Room) -> None:
    MARKS[panel.kind].draw(axes, panel, room)
    for name in (*axes.get_xticklabels(), *axes.get_yticklabels()):  # ticks made later would miss our settings
        name.set_parse_math(False)


def _legend_keys(axes: Sequence[Axes]) -> dict[str, Any]:
    return {name: handle for each in axes for handle, name in zip(*each.get_legend_handles_labels(), strict=True)}


def _title(panel: Panel, inches: float) -> str:
    return wrapped(panel.title + _unit(panel), inches, 4, 1.15 * TEXT)


def _unit(panel: Panel) -> str:
    """What follows a panel's title, if it has no axis to give its unit."""
    return "" if MARKS[panel.kind].has_value_axis else f", {panel.quantity.unit}"


def _row_names(panel: Panel, inside: float) -> list[str]:
    names = panel.along.labels[: len(panel.points[0])] if MARKS[panel.kind].has_rows else []
    return [wrapped(name, 0.36 * inside, 3) for name in names]


def _least_width(panel: Panel) -> float:
    return MARKS[panel.kind].least_width(len(panel.points), max(len(point.text) for point in panel.every_point))


def _summary(panel: Panel) -> str:
    """A panel's title and the range of its values, for a reader who cannot see it."""
    known = sorted((point.value, point.text) for point in panel.every_point if point.value is not None)
    ends = " to ".join(dict.fromkeys(text or "0" for _, text in known[:1] + known[-1:]))
    return f"{panel.title or panel.quantity.unit}: {ends}." if ends else f"{panel.title}."

"""The figure: a title, a legend and a footnote around a grid of panels."""

import io
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from .lettering import can_draw, fitted, tall, widest
from .style import MUTED, SMALL, TITLE

MARGIN = 0.12


class _SteadyLayout(ConstrainedLayoutEngine):
    """The solver's last digits vary from run to run, and an SVG's ids are made from them."""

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

    def _repr_png_(self) -> tuple[bytes, dict[str, Any]]:
        from PIL import Image

        full, small = io.BytesIO(), io.BytesIO()
        self.savefig(full, format="png")
        Image.open(full).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(small, "png")
        return small.getvalue(), {"width": round(100 * self.get_figwidth()), "alt": self.alt}


@dataclass
class Canvas:
    """What is known of a plot before its panels are."""

    title: str
    width: float
    notes: list[str] = field(default_factory=list)
    """The footnote's sentences."""

    @property
    def room(self) -> float:
        return self.width - 2 * MARGIN

    def first(self, things: Sequence[Any], most: int, noun: str) -> list[Any]:
        """As many as can be read, with a word to say so."""
        if len(things) > most:
            self.notes.append(f"Only the first {most} of {len(things):,} {noun} are drawn; the table has all.")
        return list(things[:most])

    def columns(self, panels: int, each: float, shared: float = 0) -> int:
        """How many panels `each` inches wide go side by side, beside `shared` inches of labels, in even rows."""
        most = max(1, min(panels, int((self.room - shared) / each)))
        return ceil(panels / ceil(panels / most))

    def panels(
        self,
        heights: Sequence[float],
        columns: int,
        alt: str,
        subtitle: str = "",
        legend: Mapping[str, Artist] | None = None,
    ) -> tuple[Plot, list[Axes]]:
        """A figure with a panel of each height, in inches, its labels included."""
        title = fitted(self.title, self.room, 4, TITLE, bold=True)
        subtitle = fitted(subtitle, self.room, 4)
        note = fitted(" ".join(self.notes), self.room, 9, SMALL)
        keys = [fitted(key, self.room - 0.7, 1) for key in legend or ()]
        across = self.columns(len(keys), widest(keys) + 0.45, -0.15) if keys else 1
        blocks = [tall(title, TITLE), tall(subtitle), 0.2 * ceil(len(keys) / across)]
        tops = [MARGIN + sum(block + 0.05 for block in blocks[:place] if block) for place in range(4)]
        rows = [max(heights[start : start + columns]) for start in range(0, len(heights), columns)]
        bottom = tall(note, SMALL) + MARGIN
        height = tops[3] + sum(rows) + bottom

        left = MARGIN / self.width
        body = (left / 2, bottom / height, 1 - left, sum(rows) / height)
        layout = _SteadyLayout(rect=body, w_pad=0.07, h_pad=0.06, wspace=0.02, hspace=0)
        figure = Plot((self.width, height), dpi=150, facecolor="white", layout=layout)
        figure.alt = alt
        figure.text(left, 1 - tops[0] / height, title, size=TITLE, weight="bold", va="top")
        figure.text(left, 1 - tops[1] / height, subtitle, color=MUTED, va="top")
        figure.text(left, MARGIN / height, note, size=SMALL, color=MUTED, va="bottom")
        if legend:
            spacing = {
                "borderpad": 0,
                "borderaxespad": 0,
                "columnspacing": 1,
                "handletextpad": 0.4,
                "handlelength": 1.8,
            }
            corner = (left, 1 - tops[2] / height)
            entries = list(zip(legend.values(), keys, strict=True))
            handles, names = zip(*(each for start in range(across) for each in entries[start::across]), strict=True)
            figure.legend(handles, names, loc="upper left", bbox_to_anchor=corner, ncols=across, **spacing)
        grid = figure.add_gridspec(len(rows), columns, height_ratios=[max(row - 0.75, 0.25) for row in rows])
        return figure, [figure.add_subplot(grid[divmod(place, columns)]) for place in range(len(heights))]

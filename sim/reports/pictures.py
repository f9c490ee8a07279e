"""A chart as pictures: a PNG to go beside a post, or SVGs to go inside a page."""

import io
import re
import warnings
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

from sim.render.chart import Chart, Wishes
from sim.render.plots import Plot, plot
from sim.render.pyplot import apart_from_pyplot

_PHONE_INCHES = 4.2


class Picture(NamedTuple):
    contents: bytes | str
    """A PNG for a post, and for a page an SVG in a data address."""
    alt: str
    width: int
    height: int


def pictures_of(name: str, chart_of: Callable[[], Chart | None], title: str, format: str, quick: bool) -> list[Picture]:
    """The plot, then any copy for a phone. A plot that fails is left out, so that the report's trials are not lost."""
    widths = [None] if quick or format == "markdown" else [None, _PHONE_INCHES]
    try:
        if (chart := chart_of()) is None:
            return []
        with apart_from_pyplot():
            return [_picture(plot(lambda _: chart, Wishes(), title, width=each), format) for each in widths]
    except Exception as error:
        message = f"the plot {name} could not be drawn, and is left out: {error!r}"
        warnings.warn(message, RuntimeWarning, stacklevel=1)
        return []


def _picture(figure: Plot, format: str) -> Picture:
    contents = figure.small_png() if format == "markdown" else _data_address(figure)
    width, height = (round(100 * side) for side in figure.get_size_inches())
    return Picture(contents, figure.alt, width, height)


def _data_address(figure: Plot) -> str:
    file = io.StringIO()
    figure.savefig(file, format="svg")
    svg = re.sub(r"<!--.*?-->|<\?xml.*?>|<!DOCTYPE.*?>", "", file.getvalue(), flags=re.S)
    svg = re.sub(r'(?<= d=")[^"]*|(?<=translate\()[^)]*', _tightened, svg)
    svg = re.sub(r"\s+", " ", re.sub(r">\s+<", "><", svg)).replace("'", "&apos;").replace('"', "'")
    return "data:image/svg+xml," + quote(svg.strip(), safe="'=:/;,()")


def _tightened(coordinates: re.Match[str]) -> str:
    """Coordinates to a hundredth of a point and without spaces, each of which takes three bytes in an address."""
    rounded = re.sub(r"(\.\d\d)\d+(?![\de])", r"\1", coordinates[0])
    return ",".join(re.sub(r"\s*([MLQCz])\s*", r"\1", rounded).split())

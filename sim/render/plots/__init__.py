"""Draw a chart with matplotlib: `canvas` lays out the figure, and `marks` draws each panel."""

from collections.abc import Callable, Sequence
from typing import Any

import matplotlib as mpl

from sim.errors import InputError
from sim.render.chart import Chart, Wishes

from .canvas import Plot, drawn, drawn_on, new_plot
from .style import WIDTH, settings

__all__ = ["Plot", "plot"]


def plot(
    chart_of: Callable[[Wishes], Chart],
    wishes: Wishes,
    own_title: str,
    ax: Any = None,
    title: str | None = None,
    width: float | None = None,
    figsize: Sequence[float] | None = None,
) -> Any:
    """A new `Plot`, with its `own_title` unless another is given; or with `ax`, that. See `Result.plot`."""
    if ax is not None and (width is not None or figsize is not None):
        given = "figsize" if width is None else "width"
        raise InputError(f"your own axes keep their size; give {given} or ax, not both")
    width, height = _size(width, figsize)
    if ax is not None:
        axes = list(getattr(ax, "flat", ax if isinstance(ax, Sequence) else [ax]))
        chart = chart_of(wishes._replace(most=len(axes)))
        with mpl.rc_context(settings()):
            drawn_on(axes, chart, title)
        return ax
    chart, figure = chart_of(wishes), new_plot()
    try:
        with mpl.rc_context(settings()):
            return drawn(figure, chart, own_title if title is None else title, width, height)
    except BaseException:
        figure.leave_pyplot()
        raise


def _size(width: float | None, figsize: Any) -> tuple[float, float | None]:
    """A new figure's width, and its height unless that is to follow from what it shows."""
    height = None
    if figsize is not None:
        if width is not None:
            raise InputError("give width or figsize, not both")
        try:
            width, height = map(float, figsize)
        except (TypeError, ValueError):
            raise InputError("figsize is a width and a height in inches, such as (8, 5)") from None
        if not 2 <= height <= 60:
            raise InputError("a plot's height is in inches, from 2 to 60")
    if width is not None and not 4 <= width <= 30:
        raise InputError("a plot's width is in inches, from 4 to 30")
    return width or WIDTH, height

"""Plots of findings, chosen by their shape."""

from collections.abc import Sequence

import matplotlib as mpl

from sim.analysis import Findings, Trace
from sim.errors import InputError
from sim.reporting.views import size_of

from .canvas import Canvas, Plot
from .choosing import Wishes, draw
from .lettering import fonts
from .style import SETTINGS, WIDTH

__all__ = ["Plot", "plot"]


def plot(
    findings: Findings,
    metric: str | Sequence[str] | None = None,
    *,
    title: str | None = None,
    kind: str | None = None,
    x: str | None = None,
    by: str | None = None,
    width: float = WIDTH,
) -> Plot:
    """Draw one metric, several, or by default those that matter.

    For a run, `ready_by`, `downtime`, `rounds` and `state` draw the whole spread. `kind` is `lines`, `bars` or `heat`;
    `x` names the axis to run along the plot, and `by` the one to set side by side. `width` is in inches.
    """
    if not 4 <= width <= 30:
        raise InputError("a plot's width is in inches, from 4 to 30")
    metrics = metric.split(",") if isinstance(metric, str) else metric or ()
    notes = [] if isinstance(findings, Trace) else [size_of(findings)]
    canvas = Canvas(findings.study.title if title is None else title, width, notes)
    with mpl.rc_context({**SETTINGS, "font.family": fonts()}):
        figure = draw(findings, canvas, Wishes(metrics, kind, x, by))
        for axes in figure.axes:  # ticks are made on first use, and must be made with these settings
            axes.xaxis.get_major_ticks(), axes.yaxis.get_major_ticks()
    return figure

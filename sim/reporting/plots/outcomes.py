"""How a run's trials are spread: who is well by when, how long it took, and in what state the blows left them."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from sim.analysis import Run
from sim.arrays import Floats
from sim.engine import Tallies
from sim.reporting.text import sentence
from sim.scenarios import Metric, Who
from sim.scenarios.cell import READY_BY

from .bars import MOST_ROWS, name_rows, row_labels, write_beside
from .canvas import Canvas, Plot
from .lettering import fitted, inches, tall, widest
from .lines import line_panels
from .points import Dimension, Point, Quantity, dimensions_of, level_text, limit_notes, place_name, places, unit_for
from .scales import log_ticks, value_ticks
from .style import BLUE, DASHES, HEAT, INK, RULE, SMALL, ink_on
from .sweep import Shape

_DAYS = (0.01, 0.1, *READY_BY, 3650, 36500)
_SHARES = Quantity("", "", "", True, {})
_BINS = 48
_MOST_RIDGES = 24


def ready_curves(canvas: Canvas, run: Run, family: Sequence[Metric]) -> Plot:
    """The share of all trials alive and well, day by day, for the owner of each of these metrics."""
    owners = {each.who.path: each.who for each in family}
    dimensions = [*dimensions_of(run), Dimension("days", [""])]
    varied = [at for at, each in enumerate(dimensions) if len(each) > 1]
    beside = min(varied, key=lambda at: (not dimensions[at].compares, -len(dimensions[at])), default=None)
    shape = Shape("lines", dimensions, len(dimensions) - 1, beside)
    cells = {place: number for number, place in enumerate(places(dimensions))}
    # Each point's value is the number of its cell.
    lookup = {place: Point(number, None, None, "") for place, number in cells.items()}
    panels = shape.panels(canvas, [Quantity(path, path, "", True, lookup) for path in owners])
    series = shape.series(canvas)
    legend: dict[str, Artist] = {
        name: Line2D([], [], color=colour, lw=2, ls=DASHES[number % len(DASHES)])
        for number, (name, colour) in enumerate(series)
    }
    downtimes = {each.measure.name for who in owners.values() for each in _kin(run, who, "downtime")}
    longest = max(_longest(each, name, 0.995) for each in run.tallies for name in downtimes)
    last = max(min(max(1.5 * longest, 30), *(cell.setup.horizon_days for cell in run.cells)), 2)
    days = np.union1d(np.geomspace(1, last, 300).astype(int), [day for day in READY_BY if day <= last])
    canvas.notes.append("Bands are 95% intervals. The dead never return, so a curve can stop short of 100%.")
    _note_limits(canvas, run, family)
    subtitle = "Alive and well, the unhurt included"
    alt = f"Curves of the share alive and well, from 1 to {last:,.0f} days on."
    figure, grid, room = line_panels(canvas, [panel.title for panel in panels], alt, subtitle, legend)
    for axes, panel in zip(grid, panels, strict=True):
        for number, (_, colour) in enumerate(series):
            cell = int(shape.point(panel, 0, number).value or 0)
            if curve := run.ready_curve(cell, owners[panel.quantity.name], days):
                steps = np.append(np.diff([share for share, _, _ in curve[:-1]], prepend=-1) > 0, True)
                at, (share, low, high) = days[steps], np.array(curve)[steps].T
                axes.fill_between(at, low, high, step="post", color=colour, alpha=0.2, lw=0)
                dashes = DASHES[number % len(DASHES)]
                axes.step(at, share, where="post", color=colour, lw=2, ls=dashes, clip_on=False, zorder=3)
        axes.set(xscale="log", xlim=(1, last), ylim=(0, 1), xlabel="Days since the injury, log scale")
        axes.set_ylabel(f"share of {run.cells[0].setup.scenario.noun}")
        axes.grid(axis="x")
        log_ticks(axes.xaxis, 1, last, int(room / 0.35), _DAYS)
        value_ticks(axes.yaxis, _SHARES, 5)
    return figure


def _longest(tallies: Tallies, name: str, share: float) -> float:
    """The value that this share of the finite ones do not pass."""
    if name not in tallies.own or not (histogram := tallies.own[name].histogram):
        return 0
    count = int(histogram.counts[np.isfinite(histogram.values)].sum())
    return histogram.at_rank(int(np.ceil(share * count))) if count else 0


def _kin(run: Run, who: Who, what: str) -> list[Metric]:
    """The metrics of one owner's spread."""
    return [each for each in run.plan.metrics.values() if each.who.path == who.path and each.what == what]


def _statistic(run: Run, metric: Metric, statistic: str) -> Metric:
    return next(each for each in _kin(run, metric.who, metric.what) if each.statistic == statistic)


def _note_limits(canvas: Canvas, run: Run, family: Sequence[Metric]) -> None:
    """No value here is marked as in doubt, so the footnote speaks for all."""
    found = [each[metric.name] for each in run.estimates for metric in family if metric.name in each]
    canvas.notes += limit_notes(each._replace(below=0, above=0) for each in found)


def _rows(canvas: Canvas, run: Run, most: int) -> tuple[list[str], float]:
    dimensions = dimensions_of(run)
    varied = [each for each in dimensions if len(each) > 1]
    if len(varied) == 1 and varied[0].is_named:
        return row_labels(canvas, canvas.first(varied[0].labels, most, "cells"), 0.3)
    shown = canvas.first(places(dimensions), most, "cells")
    return row_labels(canvas, [place_name(dimensions, place) for place in shown], 0.34)


def distributions(canvas: Canvas, run: Run, family: Sequence[Metric]) -> Plot:
    """A histogram for each cell, of each of these measures."""
    labels, row = _rows(canvas, run, _MOST_RIDGES)
    row = max(row, 0.75 if len(labels) <= 6 else 0.45, 1.8 / len(labels))
    canvas.notes.append(
        "Bars are the spread of outcomes, each row to its own height; the last bar holds all that lie beyond it. "
        "The dot is the median, and its line the 95% interval of that."
    )
    _note_limits(canvas, run, family)
    words, is_days = [each.measure.words for each in family], family[0].what == "downtime"
    titles = [sentence(f"{text}, among the hurt who live" if is_days else text) for text in words]
    room = canvas.room - widest(labels) - 1.2
    alt = f"Histograms of {' and '.join(words)}."
    heads = [fitted(title, room + 0.9, 3, bold=True) if len(family) > 1 else "" for title in titles]
    heights = [len(labels) * row + 0.65 + tall(head) for head in heads]
    figure, grid = canvas.panels(heights, 1, alt, titles[0] if len(family) == 1 else "")
    for axes, metric, head in zip(grid, family, heads, strict=True):
        name, median, ninetieth = metric.measure.name, _statistic(run, metric, "p50"), _statistic(run, metric, "p90")
        edges = _edges(run, metric, is_days)
        for y, (tallies, found) in enumerate(zip(run.tallies[: len(labels)], run.estimates, strict=False)):
            axes.axhline(y + 0.38, color=RULE, lw=0.8)
            middle = found.get(median.name)
            if middle is None or middle.value is None or not (histogram := tallies.own[name].histogram):
                write_beside(axes, y, "no cases")
                continue
            counts, _ = np.histogram(histogram.values.clip(edges[0], edges[-1]), edges, weights=histogram.counts)
            axes.stairs(y + 0.38 - 0.78 * counts / counts.max(), edges, baseline=y + 0.38, fill=True, color=BLUE, lw=0)
            ends = [middle.value if end is None else end for end in middle[:3]]
            value, *interval = np.clip(ends, edges[0], edges[-1])
            axes.plot(interval, [y + 0.38] * 2, color=INK, lw=2)
            axes.plot(value, y + 0.38, "o", color=INK, mec="white", ms=6.5, clip_on=False)
            half, most = (level_text(each, found[each.name]) for each in (median, ninetieth))
            write_beside(axes, y, f"median {half}\n90% by {most}")
        name_rows(axes, labels)
        axes.set(xscale="log" if is_days else "linear", xlim=edges[[0, -1]], title=head)
        axes.set_xlabel(f"{median.unit}, log scale" if is_days else median.unit)
        axes.grid(axis="x")
        if is_days:
            log_ticks(axes.xaxis, edges[0], edges[-1], int(room / 0.35), _DAYS if edges[-1] > 30 * edges[0] else ())
        else:
            axes.locator_params("x", integer=True, nbins=max(2, int(room / 0.6)))
    return figure


def _edges(run: Run, metric: Metric, is_days: bool) -> Floats:
    name = metric.measure.name
    most = max(_longest(each, name, 0.995) for each in run.tallies)
    if not is_days:
        step = np.ceil(max(most, 1) / _BINS)
        return np.arange(0.5, max(most, 4) + step + 0.5, step)
    tail = [each.get(_statistic(run, metric, "p99").name) for each in run.estimates]
    cut = [each.value or 0 for each in tail if each and each.at_least]  # where enough reach the horizon to be seen
    most = max(most, *cut, 1)
    least = min(filter(None, (_longest(each, name, 0.005) for each in run.tallies)), default=most)
    return np.geomspace(max(least, most / 10_000) / 1.5, most * 1.2, _BINS + 1)


def states(canvas: Canvas, run: Run, family: Sequence[Metric]) -> Plot:
    """A bar for each cell, divided among the states."""
    labels, row = _rows(canvas, run, MOST_ROWS)
    rules = sorted({type(cell.setup.rules).states for cell in run.cells}, key=lambda each: (-len(each), each))
    names = [*dict.fromkeys(name for each in rules for name in each[:-1]), "dead"]
    shades = ["#dfe8ef", *(to_hex(HEAT(at)) for at in np.linspace(0.22, 0.88, len(names) - 2)), INK]
    canvas.notes.append("The intervals are in the data.")
    _note_limits(canvas, run, family)
    heights = [max(len(labels) * (row + 0.08), 0.5) + 0.65 + (0.2 if len(family) > 1 else 0)] * len(family)
    legend = {name: Patch(color=shade) for name, shade in zip(names, shades, strict=True)}
    alt = f"Stacked bars of the share in each state: {', '.join(names)}."
    figure, grid = canvas.panels(heights, 1, alt, "State when the blows stop, before any care", legend)
    room = canvas.room - widest(labels) - 0.4
    for axes, metric in zip(grid, family, strict=True):
        left, by_state = (
            np.zeros(len(labels)),
            {each.measure.which: each.name for each in _kin(run, metric.who, "state")},
        )
        for name, shade in zip(names, shades, strict=True):
            found = [each.get(by_state[name]) for each in run.estimates[: len(labels)]]
            shares = np.array([(each and each.value) or 0 for each in found])
            axes.barh(range(len(labels)), shares, 0.76, left, color=shade, ec="white", lw=0.6)
            for y, share in enumerate(shares):
                if inches(text := metric.shown(share), SMALL) + 0.06 < share * room:
                    axes.text(left[y] + share / 2, y, text, ha="center", va="center", size=SMALL, color=ink_on(shade))
            left += shares
        name_rows(axes, labels)
        axes.set(xlim=(0, 1), xlabel=unit_for(metric))
        axes.set_title(fitted(metric.who.path, room, 1, bold=True) if len(family) > 1 else "")
        value_ticks(axes.xaxis, _SHARES, min(5, int(room / 0.7)))
    return figure

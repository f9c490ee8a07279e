"""How a run's trials are spread: who is well by when, how long it took, and in what state the blows left them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
from matplotlib.ticker import MaxNLocator

from sim.arrays import Array, Floats
from sim.metric_catalogue import READY_BY, STATE
from sim.montecarlo.intervals import clopper_pearson
from sim.play import Metric
from sim.play.cell import READY_DAYS
from sim.play.outcome import whole_days
from sim.render.chart import MOST_SERIES, ONE, Chart, Dimension, Point, Quantity, Wishes, index_of
from sim.render.estimates import limit_notes, too_few
from sim.render.plots.style import state_colours
from sim.render.wording import capital, percent

from .charting import cell_at, dimensions_of, value_point
from .run import RunResult

Spread = tuple[Quantity, Dimension, Callable[[int, Metric], Sequence[Point]]]
"""What is drawn, the dimension that it is spread over, and the points of one cell and owner along that."""

_CALENDAR = (0, 1, 3, 7, 14, 30, 60, 90, 180, 365, 730)
_MOST_BINS = 10
_STEPS = 300
_WORTH_A_LOG = 60
"""How many times the shortest the longest must be, for a scale on which both can be read."""


def add_spread(
    chart: Chart, run: RunResult, family: Sequence[Metric], wishes: Wishes, versions: Dimension = ONE
) -> None:
    """`family` has one metric for each owner. With several `versions`, the run has all the cells of each in turn."""
    family = sorted(family, key=lambda each: each.who.side)
    kind, spread_of = _drawn_as(family, wishes, bool(run.varied or wishes.by or len(family) * len(versions) > 1))
    hint = f"; that is for a single number, such as {family[0].name}"
    wishes.refuse_but(
        f"the spread of {family[0].meaning.name}", "lines" if kind == "steps" else "bars", by=True, hint=hint
    )
    quantity, over, points_of = spread_of(run, family)
    whose = Dimension([run.labels.name(each.who) for each in family], is_whole=len(family) > 1)
    if len(family) == 1 and whose.labels[0]:
        quantity = replace(quantity, words=f"{quantity.words}: {whose.labels[0]}")
    dimensions = [*dimensions_of(run), versions, whose, over]
    points = cache(lambda cell, owner: points_of(cell, family[owner]))

    def point_at(place: Sequence[int]) -> Point:
        *_, version, owner, step = place
        return points(cell_at(run, place) + version * len(run.cells) // len(versions), owner)[step]

    varied = [at for at, each in enumerate(dimensions[:-1]) if len(each) > 1]
    last, other = len(dimensions) - 1, min(varied, key=lambda at: bool(dimensions[at].title), default=None)
    shape: tuple[str, int, int | None]
    if wishes.by is not None:
        by = index_of(dimensions, wishes.by)
        shape = (kind, by, last) if kind == "stack" else (kind, last, by)
    elif len(versions) > 1:
        shape = kind, last, last - 2
    elif kind == "stack":
        shape = kind, last - 1 if other is None or whose.is_whole else other, last
    else:
        fits = kind == "steps" and other is not None and len(dimensions[other]) <= MOST_SERIES
        shape = kind, last, other if fits else None
    chart.add(quantity, dimensions, point_at, shape)
    if family[0].meaning is READY_BY:
        chart.notes.append(
            "This includes those who were never hurt. The dead never return, so a line can stop short of 100%."
        )
    if spread_of is _cumulative:
        chart.notes.append("The further left a curve lies, the sooner; the steeper it is, the less is left to luck.")
        if any(series[0].value is None for panel in chart.panels for series in panel.points):
            chart.notes.append("A curve is left out where too few trials count towards it.")
    if kind != "stack":
        found = [each[metric.name] for each in run.estimates for metric in family if metric.name in each]
        chart.notes += limit_notes(each._replace(below=0, above=0, at_least=False) for each in found)


def _drawn_as(
    family: Sequence[Metric], wishes: Wishes, are_several: bool
) -> tuple[str, Callable[[RunResult, Sequence[Metric]], Spread]]:
    """The kind of panel, and what fills it. A lone distribution is a histogram, and several are curves."""
    if family[0].meaning is READY_BY:
        return "steps", _ready
    if family[0].meaning.is_a_word:
        return "stack", _words
    if wishes.kind == "lines" or (are_several and wishes.kind is None):
        return "steps", _cumulative
    return "bars", _bins


def _values(run: RunResult, cell: int, measure: str) -> tuple[Floats, Floats]:
    """Each value that occurred, which is infinite past the horizon, and how often."""
    tally = run.tallies[cell].own.get(measure)
    return tally.histogram if tally and tally.histogram else (np.empty(0), np.empty(0))  # type: ignore[return-value]


def _range(run: RunResult, measures: Sequence[str]) -> tuple[float, float]:
    """Where nearly all the finite values lie."""
    ends = []
    for values, counts in (_values(run, cell, name) for cell in range(len(run.cells)) for name in measures):
        if (finite := np.isfinite(values)).any():
            ends += np.quantile(values[finite], [0.005, 0.995], weights=counts[finite], method="inverted_cdf").tolist()
    return min(ends, default=1), max(ends, default=1)


def _ready(run: RunResult, family: Sequence[Metric]) -> Spread:
    owners = [each.who.path for each in family]
    downtimes = {
        each.measure.name for each in run.plan.metrics.values() if each.meaning.is_days_out and each.who.path in owners
    }
    last = max(min(max(1.5 * _range(run, list(downtimes))[1], 30), *(cell.setup.horizon_days for cell in run.cells)), 2)
    days = np.union1d(np.geomspace(1, last, 300).astype(int), [day for day in READY_DAYS if day <= last])

    def points_of(cell: int, metric: Metric) -> list[Point]:
        curve = run.ready_curve(cell, metric.who, days)
        return [Point(*each, percent(each[0])) for each in curve] or [Point()] * len(days)

    over = Dimension([], title="days since the injury", numbers=days.tolist())
    quantity = Quantity("Alive and well", f"share {family[0].unit}", True)
    return quantity, replace(over, labels=[str(day) for day in days]), points_of


def _cumulative(run: RunResult, family: Sequence[Metric]) -> Spread:
    """The share who are well by each day, or of the fights that are over by each round. All have the same steps."""
    least, most = _range(run, [each.measure.name for each in family])
    last = 1.1 * most if most else 1
    is_wide = most > _WORTH_A_LOG * max(least, 1)
    steps = np.geomspace(1, last, _STEPS) if is_wide else np.linspace(0, last, _STEPS)
    steps = np.union1d(steps, np.round(steps[steps <= int(last)]))

    def points_of(cell: int, metric: Metric) -> list[Point]:
        found = run.estimates[cell].get(metric.name)
        if found is None or found.value is None or too_few(metric, found):
            return [Point()] * len(steps)
        values, counts = _values(run, cell, metric.measure.name)
        shares = (np.append(0, counts.cumsum())[values.searchsorted(steps, "right")] / counts.sum()).tolist()
        points = {share: Point(share, *clopper_pearson(share, found.n), percent(share)) for share in set(shares)}
        return [points[share] for share in shares]

    if family[0].meaning.is_days_out:
        quantity, title = Quantity("Well again by each day", "of the hurt who live", True), "days since the injury"
    else:
        quantity, title = Quantity("Over by each round", "of fights that end", True), "rounds"
    return quantity, Dimension([f"{step:g}" for step in steps], title=title, numbers=steps.tolist()), points_of


def _words(run: RunResult, family: Sequence[Metric]) -> Spread:
    """The share of each state, or of each word that a ruleset's own metric gives."""
    meaning = family[0].meaning
    kin = (each for each in run.plan.metrics.values() if each.meaning.is_a_word and each.meaning.name == meaning.name)
    known = {(each.who.path, str(each.which)): each for each in kin}
    names, colours = list(dict.fromkeys(word for _, word in known)), None
    if meaning is STATE:
        rules = sorted({type(cell.setup.rules).states for cell in run.cells}, key=lambda each: (-len(each), each))
        living = dict.fromkeys(name for each in rules for name in each[:-1])
        names = [*living, *dict.fromkeys(each[-1] for each in rules)]
        colours = state_colours(len(names))

    def points_of(cell: int, owner: Metric) -> list[Point]:
        metrics = [known.get((owner.who.path, name)) for name in names]
        return [value_point(each, run.estimates[cell].get(each.name)) if each else Point() for each in metrics]

    quantity = Quantity(capital(meaning.title), f"share {family[0].unit}", True)
    return quantity, Dimension(names, colours=colours, is_whole=True), points_of


def _bins(run: RunResult, family: Sequence[Metric]) -> Spread:
    """Even steps where the values are close together, and otherwise the calendar's."""
    measures, unit = [each.measure.name for each in family], family[0].unit
    least, most = whole_days(np.array(_range(run, measures)))
    if unit == "days" and most > 10 * max(least, 3):
        tops = [top for top, below in zip(_CALENDAR[1:], _CALENDAR, strict=False) if top >= least and below < most]
    else:
        ticks = MaxNLocator(_MOST_BINS, integer=True, steps=[1, 2, 5, 10]).tick_values(least, max(most, least + 1))
        tops = [int(top) for top in ticks if top >= least]
    names = [
        f"{tops[0]} or less",
        *(f"{low + 1} to {top}" if top > low + 1 else str(top) for low, top in pairwise(tops)),
    ]
    names += [f"over {tops[-1]}", "not well at the horizon"]
    edges = [-1, *(top + 0.5 for top in tops), 1e18, np.inf]

    def counted(cell: int, measure: str) -> Array:
        values, counts = _values(run, cell, measure)
        return np.bincount(np.searchsorted(edges, whole_days(values)) - 1, counts, len(names))

    anywhere = sum((counted(cell, name) for cell in range(len(run.cells)) for name in measures), np.zeros(len(names)))
    shown = [at for at in range(len(names)) if at < len(tops) or anywhere[at]]

    def points_of(cell: int, metric: Metric) -> list[Point]:
        counts = counted(cell, metric.measure.name)
        if not counts.any():
            return [Point()] * len(shown)
        return [
            Point(share, text=percent(share).replace("under ", "<") if share else "")
            for share in counts[shown] / counts.sum()
        ]

    if family[0].meaning.is_days_out:
        quantity = Quantity("Days out of play", "share of the hurt who live", True)
    else:
        quantity = Quantity("The length of a fight", "share of the fights that end", True)
    return quantity, Dimension([names[at] for at in shown], title=unit), points_of

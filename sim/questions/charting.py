"""What the charts of all the questions share: a sweep as dimensions, estimates as points, and metrics as panels."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from sim.metric_catalogue import DEAD, GOES_WRONG, PARTY_PLOTS
from sim.montecarlo import Estimate
from sim.montecarlo.estimates import FAILS, HOLDS, UNDECIDED
from sim.play import Metric
from sim.render.chart import ONE, Chart, Dimension, Point, Quantity, Wishes, shape_of
from sim.render.colours import AMBER, BLUE, GREY, INK, MUTED, RED
from sim.render.estimates import blank_notes, limit_notes, survivors_note, too_few, value_text
from sim.render.wording import capital, label

from .changes import FALLS, RISES, Change
from .labels import RIVALS
from .party import party_of
from .result import Result

PointOf = Callable[[Metric, int, int], Point]
"""Given a metric, the number of a cell, and a place among the versions that are set side by side."""

BY_VERDICT = {RISES: RED, FALLS: BLUE, HOLDS: BLUE, FAILS: RED, UNDECIDED: AMBER}
BEFORE_AND_AFTER = Dimension(["before", "after"], colours=[GREY, BLUE])
TUNED = Dimension(["goal", "as written", "tuned"], colours=[INK, GREY, BLUE])


def dimensions_of(result: Result) -> list[Dimension]:
    return [
        Dimension(
            [label(value) for value in axis.labels],
            axis.name,
            "" if axis.name in RIVALS else result.labels.path(axis.name),
            axis.labels if all(type(value) in (int, float) for value in axis.labels) else None,
        )
        for axis in result.study.axes
    ]


def cell_at(result: Result, place: Sequence[int]) -> int:
    """The number of the cell at a place whose first indices are on the study's axes."""
    sizes = [len(axis.labels) for axis in result.study.axes]
    return int(np.ravel_multi_index(place[: len(sizes)], sizes)) if sizes else 0


def value_point(metric: Metric, found: Estimate | None) -> Point:
    if found is None:
        return Point()
    text = value_text(metric, found, "plot")
    return Point(text=text, rests_on=[found]) if too_few(metric, found) else Point(*found[:3], text, rests_on=[found])


def change_point(change: Change) -> Point:
    text = change.marked(change.amount("plot").replace("-", "−"))
    return Point(*change.shift[:3], text, BY_VERDICT.get(change.verdict, GREY), [change.base, change.changed])


def quantity_of(metric: Metric, words: str, signed: bool = False) -> Quantity:
    if signed:
        return Quantity(
            capital(words), f"change in {'percentage points' if metric.share else metric.unit}", metric.share, True
        )
    return Quantity(capital(words), f"share {metric.unit}" if metric.share else metric.unit, metric.share)


def default_metrics(
    result: Result, telling: Sequence[Metric], wishes: Wishes, found: Iterable[tuple[Metric, Estimate]]
) -> list[Metric]:
    """For a party, the same few things of every group, if they ever happen. Many axes leave room for only one."""
    most = 1 if len(result.varied) > 2 else wishes.most
    if not (party := party_of(result.plan)):
        return list(telling[:most] if result.varied or wishes.most == 1 else telling)
    first = next(iter(party.groups.values()))
    ours = (metric for metric, each in found if metric.who.side == "a" and each.value and not too_few(metric, each))
    seen = {metric.meaning for metric in ours}
    kinds = [each for each in PARTY_PLOTS if each in {DEAD, *seen} and any(own.meaning is each for own in first)]
    has_room = DEAD in seen and most > 3 and not result.varied
    losses = [each for each in party.whole if each.meaning.counts_deaths] if has_room else []
    kinds = kinds[: 1 if len(result.varied) > 1 else most - len(losses)]
    metrics = [each for kind in kinds for own in party.groups.values() for each in own if each.meaning is kind]
    if len(result.varied) == 1 and most > 1:  # how the party did as a whole takes the last one's place
        return [party.whole[0], *(each for each in metrics if each.meaning in kinds[: most - 1])]
    fights = [each for each in result.plan.metrics.values() if each.meaning is GOES_WRONG and not result.varied]
    return [*losses, *metrics, *(fights if most > len(kinds) else ())]


def add_metrics(
    chart: Chart,
    result: Result,
    metrics: Sequence[Metric],
    wishes: Wishes,
    point_of: PointOf,
    versions: Dimension = ONE,
    quantity: Callable[[Metric, str], Quantity] = quantity_of,
) -> None:
    """Panels for each metric. The same metric of several groups is one, with a row or a line for each."""
    labels, kinds = result.labels, dict[object, list[Metric]]()
    by_owner = any(each.who.group for each in metrics)
    for metric in metrics:
        if by_owner and (metric.who.group or metric.who.pooled):
            kinds.setdefault((metric.meaning.name, metric.which, metric.statistic), []).append(metric)
        else:
            kinds.setdefault(metric.name if result.varied else metric.unit, []).append(metric)

    def point_at(alike: Sequence[Metric], place: Sequence[int]) -> Point:
        return point_of(alike[place[-1]], cell_at(result, place), place[-2])

    for alike in kinds.values():
        if by_owner and (alike[0].who.group or alike[0].who.pooled):
            words, names = labels.column(alike[0]), [labels.name(each.who) for each in alike]
        elif result.varied or (by_owner and len(alike) == 1 and alike[0].meaning.counts_deaths):
            words, names = alike[0].words, [""]
        elif all(each.who.fight and each.meaning is alike[0].meaning for each in alike):
            words, names = labels.column(alike[0]), [each.who.words for each in alike]
        else:
            words, names = "", [capital(labels.heading(each)) for each in alike]
        whose = Dimension(names, is_whole=bool(names[0]))
        dimensions = [*dimensions_of(result), versions, whose]
        chart.add(quantity(alike[0], words), dimensions, partial(point_at, alike), shape_of(dimensions, wishes))


def finished(chart: Chart) -> Chart:
    """With the footnotes that its marks and colours need."""
    if any(len(each.points) > 1 for each in chart.panels):  # the legend's colours are not for a panel of one series
        lone = replace(ONE, colours=[MUTED])
        chart.panels = [each if len(each.points) > 1 else replace(each, beside=lone) for each in chart.panels]
    points = [point for panel in chart.panels for point in panel.every_point]
    coloured = {point.colour for point in points if point.value}
    chart.notes += survivors_note(point.text for point in points)
    if any(panel.kind == "bars" and len(panel.beside) == 1 and not panel.beside.colours for panel in chart.panels):
        meanings = {GREY: "Grey is too close to call.", AMBER: "Amber is undecided."}
        chart.notes += [meaning for colour, meaning in meanings.items() if colour in coloured]
    days = [point for panel in chart.panels if panel.quantity.unit == "days" for point in panel.every_point]
    chart.notes += blank_notes(point.text for point in days if point.rests_on)
    chart.notes += limit_notes(found for point in points for found in point.rests_on)
    return chart

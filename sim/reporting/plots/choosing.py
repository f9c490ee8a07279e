"""Each kind of findings as quantities, and the plot that fits them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import singledispatch
from math import log2

from sim.analysis import Check, Comparison, Findings, Row, Run, Sensitivity, Trace, Tuning
from sim.analysis.check import FAILS, HOLDS, UNDECIDED
from sim.analysis.compare import DOWN, SAME, UP
from sim.analysis.findings import chosen, metrics_of, place
from sim.errors import InputError
from sim.reporting.views import brief, shown_metrics, signed, telling_metrics
from sim.scenarios import Metric

from . import outcomes
from .bars import MOST_ROWS, bars, listing
from .canvas import Canvas, Plot
from .heat import heat
from .lines import lines
from .points import Dimension, Place, Point, Quantity, dimensions_of, place_name, placer, places, unit_for, words_for
from .story import timeline
from .style import AMBER, BLUE, GREY, INK, RED
from .sweep import Shape, shape_of

_BY_VERDICT = {UP: RED, DOWN: BLUE, HOLDS: BLUE, FAILS: RED, UNDECIDED: AMBER}
_MOST_UNASKED = 4


@dataclass(frozen=True)
class Wishes:
    """What the caller asked for. The rest follows from the findings."""

    metrics: Sequence[str]
    kind: str | None
    x: str | None
    by: str | None

    def shape(self, dimensions: Sequence[Dimension]) -> Shape | None:
        """None where there is only one cell."""
        shape = shape_of(dimensions or [Dimension("", [""])], self.kind, self.x, self.by)
        return shape if any(len(each) > 1 for each in dimensions) else None


@singledispatch
def draw(findings: Findings, canvas: Canvas, wishes: Wishes) -> Plot:
    raise NotImplementedError


def _chart(canvas: Canvas, shape: Shape | None, quantities: Sequence[Quantity], lead: str = "") -> Plot:
    canvas.notes.append(
        {"lines": "Bands are 95% intervals.", "heat": "The 95% intervals are in the data."}.get(
            shape.kind if shape else "", "Dark lines are 95% intervals."
        )
    )
    if shape:
        subtitle = ": ".join(filter(None, [lead, quantities[0].words * (len(quantities) == 1)]))
        return {"lines": lines, "bars": bars, "heat": heat}[shape.kind](canvas, shape, quantities, subtitle)
    by_unit: dict[object, list[Quantity]] = {}
    for quantity in canvas.first(quantities, MOST_ROWS, "metrics"):
        by_unit.setdefault((quantity.unit, quantity.target), []).append(quantity)
    groups = []
    for like in by_unit.values():
        points: dict[Place, Point] = {(row,): point for row, each in enumerate(like) for point in each.points.values()}
        groups.append((replace(like[0], points=points), [each.words for each in like]))
    return listing(canvas, groups, lead)


def _quantity(
    findings: Findings, metric: Metric, rows: Sequence[Row], point: Callable[[Metric, Row], Point]
) -> Quantity:
    place_of = placer(findings)
    points = {place_of(row): point(metric, row) for row in rows if row.get("metric", metric.name) == metric.name}
    return Quantity(metric.name, words_for(metric), unit_for(metric), metric.share, points)


def _level(metric: Metric, row: Row) -> Point:
    value, text = row["value"], "≥" * row["at_least"] + metric.shown(row["value"])
    if metric.share and value and (value < 0.001 or 0.999 < value < 1):
        text = "<0.1%" if value < 0.001 else ">99.9%"
    return Point(value, row["low"], row["high"], text)


def _change(metric: Metric, row: Row) -> Point:
    text = signed(metric, row["value"]).replace("-", "−")
    return Point(row["value"], row["low"], row["high"], text, _BY_VERDICT.get(row["verdict"], GREY))


def _as_change(quantity: Quantity) -> Quantity:
    unit = "percentage points" if quantity.share else quantity.unit
    return replace(quantity, signed=True, unit=f"change in {unit}")


def _room_for(shape: Shape) -> int:
    """How many metrics to draw when none was asked for."""
    return 1 if sum(len(each) > 1 for each in shape.dimensions) > 2 else _MOST_UNASKED


def _spread(run: Run, asked: Sequence[str]) -> tuple[Callable[[Canvas, Run, Sequence[str]], Plot], list[str]] | None:
    """A family of metrics, named by its stem or in full, is drawn as one picture of the whole spread."""
    families: dict[tuple[str, str], set[str]] = {}
    for name, metric in metrics_of(run.cells).items():
        if metric.measure.kind == "distribution":
            families.setdefault(("distribution", metric.measure.name), set()).add(name)
        elif (stem := name.rpartition(".")[0]).rpartition(".")[2] in ("ready_by", "state"):
            families.setdefault((stem.rpartition(".")[2], stem), set()).add(name)
    stems = {name.strip().casefold() for name in asked}
    found = [key for key in families if stems & {key[1].casefold(), key[1].rpartition(".")[2]}]
    if not found:
        names = set(chosen(asked, metrics_of(run.cells)))
        found = [key for key, members in families.items() if members <= names and len(members) > 1]
        if names != {name for key in found for name in families[key]}:
            return None
    if len({kind for kind, _ in found}) != 1:
        return None
    kind = found[0][0]
    drawer = {"distribution": outcomes.distributions, "ready_by": outcomes.ready_curves, "state": outcomes.states}[kind]
    return drawer, [stem.removesuffix(kind) for _, stem in found]


@draw.register
def _(run: Run, canvas: Canvas, wishes: Wishes) -> Plot:
    known, asked, shape = metrics_of(run.cells), wishes.metrics or run.picked, wishes.shape(dimensions_of(run))
    if spread := _spread(run, asked):
        drawer, names = spread
        return drawer(canvas, run, canvas.first(names, 6, "groups"))
    unasked = telling_metrics(run)[: _room_for(shape)] if shape else shown_metrics(run, ())
    quantities = []
    for name in chosen(asked, known) or unasked:
        rows = [
            {**cell.labels, **found[name]._asdict()}
            for cell, found in zip(run.cells, run.estimates, strict=True)
            if name in found
        ]
        quantities.append(_quantity(run, known[name], rows, _level))
    if any("downtime" in each.name for each in quantities):
        canvas.notes.append("Downtime is among the hurt who live.")
    return _chart(canvas, shape, quantities)


@draw.register
def _(comparison: Comparison, canvas: Canvas, wishes: Wishes) -> Plot:
    known, dimensions = metrics_of(comparison.cells), dimensions_of(comparison)
    compared = dict.fromkeys(row["metric"] for row in comparison.rows)
    asked = chosen(wishes.metrics or comparison.picked, compared)
    largest = [row["metric"] for row in comparison.largest()[:3]]
    names = asked or [name for name in dict.fromkeys([*shown_metrics(comparison, ()), *largest]) if name in compared]
    if sum(len(each) > 1 for each in dimensions) > 2:
        wishes = replace(wishes, kind=wishes.kind or "heat")
    shape = wishes.shape(dimensions)

    def point(metric: Metric, row: Row) -> Point:
        flag = " *" * row["deaths_moved"]
        if shape and shape.kind == "heat" and not metric.share:
            ratio = row["ratio"]
            return Point(
                log2(ratio) if ratio else None,
                None,
                None,
                f"×{ratio:.{2 if ratio < 1 else 3}g}{flag}" if ratio else "n/a",
            )
        found = _change(metric, row)
        text = found.text if shape else f"{metric.shown(row['base'])} → {metric.shown(row['changed'])}"
        return found._replace(text=text + flag, colour=found.colour if not shape or shape.beside is None else None)

    quantities = [_as_change(_quantity(comparison, known[name], comparison.rows, point)) for name in names]
    if shape and shape.kind == "heat":
        quantities = [each if each.share else replace(each, unit="changed ÷ as written") for each in quantities]
    if shape and not asked:
        leading = sorted(quantities, key=lambda each: ([*largest, each.name].index(each.name), not any(each.values)))
        quantities = leading[: _room_for(shape)]
    canvas.notes.append("Both sides rolled the same dice.")
    points = [point for each in quantities for point in each.points.values()]
    if (not shape or shape.kind == "bars") and any(point.colour == GREY and point.value for point in points):
        canvas.notes.append("Grey is too close to call.")
    if any(row["deaths_moved"] and row["metric"] in {each.name for each in quantities} for row in comparison.rows):
        mark = "" if shape and shape.kind == "lines" else "* "
        canvas.notes.append(f"{mark}Deaths changed too, so downtime is of different survivors.")
    return _chart(canvas, shape, quantities, f"With {place(comparison.change) or 'no change'}")


@draw.register
def _(found: Sensitivity, canvas: Canvas, wishes: Wishes) -> Plot:
    """A tornado: the widest bars on top."""
    metric, dimensions, place_of = found.metric, dimensions_of(found), placer(found)
    chosen(wishes.metrics, [metric.name])
    moved = [row for row in found.rows if row["verdict"] != SAME] or found.rows
    if idle := len(found.rows) - len(moved):
        canvas.notes.append(f"Left out, for changing no trial: {idle} of {len(found.rows)} readings.")
    rows = canvas.first(moved, 25, "readings")
    names = []
    for row in rows:
        where = place_name(dimensions, place_of(row))
        name = f"{row['setting'].removeprefix('rules.')} = {brief(row['reading'])}{' †' * (row['basis'] != 'assumed')}"
        names.append(name + f" ({where})" * bool(where))
    if any(row["basis"] != "assumed" for row in rows):
        canvas.notes.append("† departs from the text or the canon.")
    points: dict[Place, Point] = {(number,): _change(metric, row) for number, row in enumerate(rows)}
    quantity = _as_change(Quantity(metric.name, words_for(metric), unit_for(metric), metric.share, points))
    canvas.notes.append("Dark lines are intervals that hold together at 95%. Grey is too close to call.")
    stands = (
        f"As the rules stand, {metric.says(metric.shown(rows[0]['base']))}" if len(found.cells) == 1 else quantity.words
    )
    return listing(canvas, [(quantity, names)], stands)


@draw.register
def _(tuning: Tuning, canvas: Canvas, wishes: Wishes) -> Plot:
    metric, points = tuning.metric, {}
    chosen(wishes.metrics, [metric.name])
    dimensions = dimensions_of(tuning)
    for spot, row in zip(places(dimensions), tuning.rows, strict=True):
        points[*spot, 0] = Point(row["goal"], None, None, metric.shown(row["goal"]))
        points[*spot, 1] = Point(row["before"], None, None, metric.shown(row["before"]))
        points[*spot, 2] = _level(metric, row)
    dimensions.append(Dimension("", ["goal", "as written", "tuned"], colours=[INK, GREY, BLUE]))
    quantity = Quantity(metric.name, words_for(metric), unit_for(metric), metric.share, points)
    canvas.notes.insert(0, f"Tuned: {place(tuning.best).replace('rules.', '')}.")
    return _chart(canvas, wishes.shape(dimensions), [quantity])


@draw.register
def _(check: Check, canvas: Canvas, wishes: Wishes) -> Plot:
    known, shape = metrics_of(check.cells), wishes.shape(dimensions_of(check))
    targets: dict[tuple[str, float | None, float | None], list[Row]] = {}
    for row in check.rows:
        targets.setdefault((row["metric"], row["min"], row["max"]), []).append(row)
    asked = chosen(wishes.metrics, [name for name, _, _ in targets])
    if shape and shape.kind == "heat" and not wishes.kind:
        shape = replace(shape, kind="bars", beside=None)

    def point(metric: Metric, row: Row) -> Point:
        found, plain = _level(metric, row), not shape or shape.beside is None
        return found._replace(text=f"{found.text} {row['verdict']}", colour=_BY_VERDICT[row["verdict"]] * plain or None)

    quantities = [
        replace(_quantity(check, known[name], rows, point), target=(least, most))
        for (name, least, most), rows in targets.items()
        if name in asked or not asked
    ]
    canvas.notes.append("The green band is the target.")
    return _chart(canvas, shape, quantities)


@draw.register
def _(trace: Trace, canvas: Canvas, wishes: Wishes) -> Plot:
    if wishes.metrics:
        raise InputError("a trace is one trial, so its plot takes no metric")
    return timeline(canvas, trace)

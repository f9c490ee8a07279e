"""Each kind of findings as quantities, and the plot that fits them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import singledispatch
from math import log2

from sim.analysis import Check, Comparison, Findings, Run, Sensitivity, Trace, Tuning
from sim.analysis.changes import DOWN, SAME, UP, Change
from sim.analysis.check import Checked
from sim.analysis.findings import place
from sim.analysis.picking import chosen, family_of
from sim.analysis.wording import caveat, stated
from sim.engine import Estimate
from sim.engine.estimates import FAILS, HOLDS, UNDECIDED
from sim.errors import InputError
from sim.reporting.amounts import shift_of
from sim.reporting.text import sentence
from sim.reporting.views import OTHER_SURVIVORS, SAME_DICE, brief, shown_metrics, telling_metrics
from sim.scenarios import Cell, Metric

from . import outcomes
from .bars import MOST_ROWS, bars, listing
from .canvas import Canvas, Plot
from .heat import heat
from .lines import lines
from .points import (
    Dimension,
    Place,
    Point,
    Quantity,
    dimensions_of,
    level_text,
    limit_notes,
    place_name,
    placer,
    places,
    unit_for,
    words_for,
)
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
    _note_limits(canvas, quantities)
    canvas.notes.append(
        {"lines": "Bands are 95% intervals.", "heat": "The 95% intervals are in the data."}.get(
            shape.kind if shape else "", "Dark lines are 95% intervals."
        )
    )
    if shape:
        subtitle = ": ".join(filter(None, [lead, quantities[0].words if len(quantities) == 1 else ""]))
        return {"lines": lines, "bars": bars, "heat": heat}[shape.kind](canvas, shape, quantities, subtitle)
    by_unit: dict[object, list[Quantity]] = {}
    for quantity in canvas.first(quantities, MOST_ROWS, "metrics"):
        by_unit.setdefault((quantity.unit, quantity.target), []).append(quantity)
    groups = []
    for like in by_unit.values():
        points: dict[Place, Point] = {(row,): point for row, each in enumerate(like) for point in each.points.values()}
        groups.append((replace(like[0], points=points), [each.words for each in like]))
    return listing(canvas, groups, lead)


def _note_limits(canvas: Canvas, quantities: Sequence[Quantity]) -> None:
    points = [point for each in quantities for point in each.points.values()]
    canvas.notes += limit_notes(found for point in points for found in point.rests_on)


def _quantity(metric: Metric, points: dict[Place, Point]) -> Quantity:
    return Quantity(metric.name, words_for(metric), unit_for(metric), metric.share, points)


def _by_cell(findings: Findings, metric: Metric, points: Iterable[tuple[Cell, Point]]) -> Quantity:
    place_of = placer(findings)
    return _quantity(metric, {place_of(cell.labels): point for cell, point in points})


def _level(metric: Metric, found: Estimate) -> Point:
    return Point(*found[:3], level_text(metric, found), rests_on=[found])


def _shift(change: Change) -> Point:
    text = shift_of(change, "≥", "≤").replace("-", "−") + _survivors_mark(change)
    return Point(*change.shift[:3], text, _BY_VERDICT.get(change.verdict, GREY), [change.base, change.changed])


def _ratio(change: Change) -> Point:
    ratio, sides = change.ratio, [change.base, change.changed]
    if ratio is None or ratio <= 0:
        return Point(None, None, None, "n/a", rests_on=sides)
    text = f"×{ratio:.{2 if ratio < 1 else 3}g}"
    if any(each.in_doubt for each in sides) or all(each.at_least for each in sides):
        text += "?"
    elif any(each.at_least for each in sides):
        text = ("≥" if change.changed.at_least else "≤") + text
    return Point(log2(ratio), None, None, text + _survivors_mark(change), rests_on=sides)


def _survivors_mark(change: Change) -> str:
    return " *" if change.deaths_moved else ""


def _note_changes(canvas: Canvas, changes: Sequence[Change], coloured: bool, lettered: bool = True) -> None:
    colours = {_BY_VERDICT.get(each.verdict, GREY) for each in changes if each.shift.value} if coloured else set()
    if GREY in colours:
        canvas.notes.append("Grey is too close to call.")
    if AMBER in colours:
        canvas.notes.append("Amber is undecided.")
    if any(each.deaths_moved for each in changes):
        canvas.notes.append(f"* {OTHER_SURVIVORS}" if lettered else OTHER_SURVIVORS)


def _as_change(quantity: Quantity) -> Quantity:
    unit = "percentage points" if quantity.share else quantity.unit
    return replace(quantity, signed=True, unit=f"change in {unit}")


def _room_for(shape: Shape) -> int:
    """How many metrics to draw when none was asked for."""
    return 1 if sum(len(each) > 1 for each in shape.dimensions) > 2 else _MOST_UNASKED


@draw.register
def _(run: Run, canvas: Canvas, wishes: Wishes) -> Plot:
    known, asked, shape = run.plan.metrics, wishes.metrics or run.picked, wishes.shape(dimensions_of(run))
    if family := family_of(asked, known):
        drawers = {"ready_by": outcomes.ready_curves, "state": outcomes.states}
        return drawers.get(family[0].what, outcomes.distributions)(canvas, run, canvas.first(family, 6, "groups"))
    unasked = telling_metrics(run)[: _room_for(shape)] if shape else shown_metrics(run, ())
    metrics = [known[name] for name in chosen(asked, known) or unasked]
    quantities = []
    for metric in metrics:
        found = [(cell, each.get(metric.name)) for cell, each in zip(run.cells, run.estimates, strict=True)]
        quantities.append(_by_cell(run, metric, [(cell, _level(metric, each)) for cell, each in found if each]))
    if any(each.what == "downtime" for each in metrics):
        canvas.notes.append("Downtime is among the hurt who live.")
    return _chart(canvas, shape, quantities)


@draw.register
def _(comparison: Comparison, canvas: Canvas, wishes: Wishes) -> Plot:
    known, dimensions = comparison.plan.metrics, dimensions_of(comparison)
    asked = chosen(wishes.metrics or comparison.picked, known)
    largest = [each.metric.name for each in comparison.largest()[:3]]
    names = asked or list(dict.fromkeys([*shown_metrics(comparison, ()), *largest]))
    if sum(len(each) > 1 for each in dimensions) > 2:
        wishes = replace(wishes, kind=wishes.kind or "heat")
    shape = wishes.shape(dimensions)
    kind, coloured = (shape.kind, shape.beside is None) if shape else ("bars", True)

    def point(change: Change) -> Point:
        if kind == "heat" and not change.metric.share:
            return _ratio(change)
        found = _shift(change)
        if shape:
            return found if coloured else found._replace(colour=None)
        base, changed = (level_text(change.metric, each) for each in (change.base, change.changed))
        return found._replace(text=f"{base} → {changed}{_survivors_mark(change)}")

    changes = {name: [each for each in comparison.every_change if each.metric.name == name] for name in names}
    quantities = [
        _as_change(_by_cell(comparison, known[name], [(each.cell, point(each)) for each in changes[name]]))
        for name in names
    ]
    if kind == "heat":
        quantities = [each if each.share else replace(each, unit="changed ÷ as written") for each in quantities]
    if shape and not asked:
        leading = sorted(quantities, key=lambda each: ([*largest, each.name].index(each.name), not any(each.values)))
        quantities = leading[: _room_for(shape)]
    canvas.notes.append(SAME_DICE)
    drawn = [change for each in quantities for change in changes[each.name]]
    _note_changes(canvas, drawn, coloured and kind == "bars", lettered=kind != "lines")
    return _chart(canvas, shape, quantities, f"With {place(comparison.change) or 'no change'}")


@draw.register
def _(found: Sensitivity, canvas: Canvas, wishes: Wishes) -> Plot:
    """A tornado: the widest bars on top."""
    metric, dimensions, place_of = found.metric, dimensions_of(found), placer(found)
    chosen(wishes.metrics, {metric.name: metric})
    moved = [(reading, change) for reading, change in found.shifts if change.verdict != SAME] or found.shifts
    if idle := len(found.shifts) - len(moved):
        canvas.notes.append(f"Left out, for changing nothing: {idle} of {len(found.shifts)} readings.")
    shown = canvas.first(moved, 25, "readings")
    names = []
    for (setting, value, _), change in shown:
        name = f"{setting.path} = {brief(value)}"
        if setting.basis != "assumed":
            name += " †"
        where = place_name(dimensions, place_of(change.cell.labels))
        names.append(f"{name} ({where})" if where else name)
    if any(reading.setting.basis != "assumed" for reading, _ in shown):
        canvas.notes.append("† departs from the text or the canon.")
    changes = [change for _, change in shown]
    quantity = _as_change(_quantity(metric, {(number,): _shift(each) for number, each in enumerate(changes)}))
    canvas.notes.append("Dark lines are intervals that hold together at 95%.")
    _note_changes(canvas, changes, coloured=True)
    _note_limits(canvas, [quantity])
    stands = f"As the rules stand, {metric.says(stated(metric, changes[0].base))}{caveat([changes[0].base])}"
    return listing(canvas, [(quantity, names)], stands if len(found.cells) == 1 else quantity.words)


@draw.register
def _(tuning: Tuning, canvas: Canvas, wishes: Wishes) -> Plot:
    metric, dimensions = tuning.goal.metric, dimensions_of(tuning)
    chosen(wishes.metrics, {metric.name: metric})
    points: dict[Place, Point] = {
        (*spot, number): _level(metric, found)
        for spot, fit in zip(places(dimensions), tuning.fits, strict=True)
        for number, found in enumerate((fit.wanted, fit.change.base, fit.change.changed))
    }
    dimensions.append(Dimension("", ["goal", "as written", "tuned"], colours=[INK, GREY, BLUE]))
    canvas.notes.insert(0, f"Tuned: {place(tuning.best).replace('rules.', '') or 'nothing'}.")
    canvas.notes += [f"{sentence(each.sentence(tuning.where(each.cell)))}." for each in tuning.side_effects()[0][:1]]
    return _chart(canvas, wishes.shape(dimensions), [_quantity(metric, points)])


@draw.register
def _(check: Check, canvas: Canvas, wishes: Wishes) -> Plot:
    shape = wishes.shape(dimensions_of(check))
    known = {each.metric.name: each.metric for each in check.checked}
    asked = chosen(wishes.metrics, known) or known
    targets: dict[tuple[str, float | None, float | None], list[Checked]] = {}
    for each in check.checked:
        if each.metric.name in asked:
            targets.setdefault((each.metric.name, each.target.min, each.target.max), []).append(each)
    if shape and shape.kind == "heat" and not wishes.kind:
        shape = replace(shape, kind="bars", beside=None)

    def point(checked: Checked) -> Point:
        found, coloured = _level(checked.metric, checked.found), not shape or shape.beside is None
        colour = _BY_VERDICT[checked.verdict] if coloured else None
        return found._replace(text=f"{found.text} {checked.verdict}", colour=colour)

    quantities = [
        replace(_by_cell(check, known[name], [(each.cell, point(each)) for each in checked]), target=(least, most))
        for (name, least, most), checked in targets.items()
    ]
    canvas.notes.append("The green band is the target.")
    return _chart(canvas, shape, quantities)


@draw.register
def _(trace: Trace, canvas: Canvas, wishes: Wishes) -> Plot:
    if wishes.metrics:
        raise InputError("a trace is one trial, so its plot takes no metric")
    canvas.notes += trace.cautions
    return timeline(canvas, trace)

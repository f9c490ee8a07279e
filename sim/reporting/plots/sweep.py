"""Choose a plot from the shape of a sweep: which axis runs along it, which is set side by side, which makes panels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sim.errors import InputError, quoted, suggestion

from .canvas import Canvas
from .points import Dimension, Place, Point, Quantity, place_name, places
from .style import SERIES, colours

KINDS = ("lines", "bars", "heat")
MOST_PANELS = 12
_FEWEST_FOR_A_LINE = 5
_MOST_BARS_TOGETHER = 3
_MOST_SERIES = 12


class Panel(NamedTuple):
    title: str
    quantity: Quantity
    place: Place


@dataclass(frozen=True)
class Shape:
    """`along` and `beside` are indices into `dimensions`."""

    kind: str
    dimensions: Sequence[Dimension]
    along: int
    beside: int | None

    @property
    def main(self) -> Dimension:
        return self.dimensions[self.along]

    @property
    def second(self) -> Dimension:
        return Dimension("", [""]) if self.beside is None else self.dimensions[self.beside]

    def series(self, canvas: Canvas) -> list[tuple[str, str]]:
        """The name and colour of each."""
        shown = canvas.first(range(len(self.second)), _MOST_SERIES, "series")
        names = [self.second.labels[at] if self.second.is_named else self.second.named(at) for at in shown]
        return list(zip(names, self.second.colours or colours(len(names)), strict=True))

    def panels(self, canvas: Canvas, quantities: Sequence[Quantity]) -> list[Panel]:
        """One for each quantity at each place on the other dimensions."""
        others = [at for at in range(len(self.dimensions)) if at not in (self.along, self.beside)]
        spots = places([each if at in others else Dimension("", [""]) for at, each in enumerate(self.dimensions)])
        panels = []
        for place in spots:
            for quantity in quantities:
                parts = quantity.words * (len(quantities) > 1), place_name(self.dimensions, place, others)
                panels.append(Panel(", ".join(filter(None, parts)), quantity, place))
        return canvas.first(panels, MOST_PANELS, "panels")

    def point(self, panel: Panel, along: int, beside: int) -> Point:
        moved = {self.along: along, self.beside: beside}
        place = tuple(moved.get(at, index) for at, index in enumerate(panel.place))
        return panel.quantity.points.get(place, Point(None, None, None, "n/a"))

    def alt(self, noun: str, quantities: Sequence[Quantity]) -> str:
        by = " and ".join(each.name for each in self.dimensions if len(each) > 1 and each.name)
        return " ".join([f"{noun}{f' by {by}' * bool(by)}.", *(each.summary for each in quantities)])


def shape_of(dimensions: Sequence[Dimension], kind: str | None, x: str | None, by: str | None) -> Shape:
    """Numbers make lines, a few names make bars, and many names against many make a heat map."""
    if kind not in (None, *KINDS):
        raise InputError(f"unknown kind of plot {quoted(kind)}; {suggestion(str(kind), KINDS)}")
    along, beside = (None if name is None else _index(dimensions, name) for name in (x, by))
    if along is not None and along == beside:
        raise InputError("x and by must be different axes")
    free = [at for at, each in enumerate(dimensions) if len(each) > 1 and at not in (along, beside)]
    free.sort(key=lambda at: (not dimensions[at].compares, len(dimensions[at]), at))

    def runs(at: int) -> bool:
        return dimensions[at].numbers is not None and len(dimensions[at]) >= _FEWEST_FOR_A_LINE

    if along is None and not free:
        along, beside = beside or 0, None
    elif along is None:
        along = next((at for at in reversed(free) if runs(at)), free[-1])
        free.remove(along)
    if beside is None and free:
        rivals = dimensions[free[0]].compares and len(dimensions[free[0]]) <= len(SERIES) and kind != "heat"
        beside = free[0] if rivals else free[-1]
    count = 1 if beside is None else len(dimensions[beside])
    rivals = beside is not None and dimensions[beside].compares
    if kind is None:
        lines = runs(along) and count <= len(SERIES) and (rivals or len(dimensions[along]) > count)
        kind = "lines" if lines else "bars" if count <= _MOST_BARS_TOGETHER else "heat"
    return Shape(kind, dimensions, along, beside)


def _index(dimensions: Sequence[Dimension], name: str) -> int:
    names = [each.name for each in dimensions]
    if name not in names:
        raise InputError(f"the study has no axis {quoted(name)}; {suggestion(name, filter(None, names))}")
    return names.index(name)

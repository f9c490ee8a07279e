"""A plot as data, and how the shape of a sweep arranges it: along a panel, side by side, or in further panels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from math import prod
from typing import NamedTuple

from sim.errors import InputError, quoted, suggestion
from sim.montecarlo import Estimate

KINDS = {"lines": "Curves", "bars": "Bars", "heat": "A heat map"}
"""What `kind=` can ask for, each with its name in the app. `marks.MARKS` has every kind."""
MOST_ROWS, MOST_SERIES, MOST_PANELS = 60, 12, 12
_MOST_LINES = 6
"""As many as there are colours that can be told apart."""
_FEWEST_FOR_A_LINE = 5
_MOST_BARS_TOGETHER = 3


@dataclass(frozen=True)
class Dimension:
    """An axis of the sweep, or one that a plot adds."""

    labels: Sequence[str]
    name: str = ""
    """What `x` and `by` call it."""
    title: str = ""
    """Left out where its labels speak for themselves."""
    numbers: Sequence[float] | None = None
    colours: Sequence[str] | None = None
    is_whole: bool = False
    """Whether every value must be drawn, as every member of a party must."""

    def __len__(self) -> int:
        return len(self.labels)

    def named(self, at: int) -> str:
        """One of its values, in words that make sense with no heading over them."""
        return f"{self.title}: {self.labels[at]}" if self.title else self.labels[at]

    def keyed(self, at: int) -> str:
        """One of its values for a legend, where words need no title before them but numbers do."""
        are_words = all(len(each) > 3 and each[0].isalpha() and each not in ("true", "false") for each in self.labels)
        return self.labels[at] if are_words else self.named(at)


ONE = Dimension([""])


class Point(NamedTuple):
    value: float | None = None
    low: float | None = None
    high: float | None = None
    text: str = "n/a"
    colour: str | None = None
    rests_on: Sequence[Estimate] = ()
    """The estimates behind it, whose limits the plot must show."""

    @property
    def is_limited(self) -> bool:
        return any(each.at_least or each.in_doubt for each in self.rests_on)


@dataclass(frozen=True, eq=False)
class Quantity:
    """What a panel shows. Panels of one quantity share a scale."""

    words: str
    unit: str
    share: bool
    signed: bool = False
    """Whether it is a change, to be drawn on either side of none."""
    target: tuple[float | None, float | None] | None = None


@dataclass(frozen=True)
class Panel:
    kind: str
    quantity: Quantity
    along: Dimension
    beside: Dimension
    points: Sequence[Sequence[Point]]
    """For each value of `beside`, a point for each of `along`."""
    where: str = ""
    """Its place on the dimensions that make panels."""

    @property
    def title(self) -> str:
        return f"{self.quantity.words} ({self.where})" if self.where else self.quantity.words

    @property
    def every_point(self) -> list[Point]:
        return [point for series in self.points for point in series]


class Wishes(NamedTuple):
    """What the caller asked for. The rest follows from the findings."""

    metrics: Sequence[str] = ()
    kind: str | None = None
    x: str | None = None
    by: str | None = None
    most: int = 4
    """How many metrics there is room for, when none is asked for."""

    def refuse_but(self, plot: str, kind: str | None = None, by: bool = False, hint: str = "") -> None:
        """For a plot of a fixed shape, refuse any wish but for its own `kind`, and for `by` if it takes that."""
        unmet = {"kind": self.kind not in (None, kind), "x": self.x is not None, "by": self.by is not None and not by}
        for option in filter(unmet.__getitem__, unmet):
            raise InputError(f"{plot} cannot be drawn with {option}={quoted(getattr(self, option))}{hint}")


@dataclass
class Chart:
    lead: str = ""
    panels: list[Panel] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """The footnotes that the panels would mislead without."""
    size: str = ""

    def first(self, count: int, most: int, noun: str) -> range:
        """The places of as many rows, series or panels as can be read. A note says if any are left out."""
        if count > most:
            self.notes.append(f"Only the first {most} of {count:,} {noun} are drawn; the table has all.")
        return range(min(count, most))

    def add(
        self,
        quantity: Quantity,
        dimensions: Sequence[Dimension],
        point_at: Callable[[Sequence[int]], Point],
        shape: tuple[str, int, int | None],
    ) -> None:
        """A panel for each place on the dimensions that `shape` leaves over. `point_at` takes an index on each."""
        kind, along, beside = shape
        main, second = dimensions[along], ONE if beside is None else dimensions[beside]
        is_whole = main.is_whole or kind in ("lines", "steps") or (kind == "heat" and main.numbers)
        rows = self.first(len(main), len(main) if is_whole else MOST_ROWS, "rows")
        series = self.first(len(second), len(second) if second.is_whole or kind == "heat" else MOST_SERIES, "series")
        others = [at for at in range(len(dimensions)) if at not in (along, beside) and len(dimensions[at]) > 1]
        others.sort(key=lambda at: dimensions[at].is_whole)
        whole = prod(len(dimensions[at]) for at in others if dimensions[at].is_whole)
        room = max(MOST_PANELS - len(self.panels), whole)
        count = self.first(prod(len(dimensions[at]) for at in others), room, f"panels of “{quantity.words}”")

        def point(place: dict[int | None, int]) -> Point:
            return point_at([place.get(at, 0) for at in range(len(dimensions))])

        for indices in islice(product(*(range(len(dimensions[at])) for at in others)), len(count)):
            place: dict[int | None, int] = dict(zip(others, indices, strict=True))
            where = ", ".join(dimensions[at].named(place[at]) for at in others)
            points = [[point(place | {along: row, beside: each}) for row in rows] for each in series]
            self.panels.append(Panel(kind, quantity, main, second, points, where))


def shape_of(dimensions: Sequence[Dimension], wishes: Wishes) -> tuple[str, int, int | None]:
    """The kind of plot, the dimension along it, and any set side by side.

    Numbers make lines, a few names make bars, and many names against many make a heat map.
    """
    if wishes.kind not in (None, *KINDS):
        raise InputError(f"unknown kind of plot {quoted(wishes.kind)}; {suggestion(str(wishes.kind), KINDS)}")
    along, beside = (None if name is None else index_of(dimensions, name) for name in (wishes.x, wishes.by))
    if along is not None and along == beside:
        raise InputError("x and by must be different axes")
    free = [at for at, each in enumerate(dimensions) if len(each) > 1 and at not in (along, beside)]
    free.sort(key=lambda at: (bool(dimensions[at].title), dimensions[at].is_whole, len(dimensions[at]), at))
    runs = [at for at, each in enumerate(dimensions) if each.numbers and len(each) >= _FEWEST_FOR_A_LINE]
    everyone = [at for at, each in enumerate(dimensions) if each.is_whole and at != beside]

    if along is None:
        numeric = [at for at in free if at in runs and all(len(dimensions[each]) <= _MOST_LINES for each in everyone)]
        along = next(reversed(numeric or everyone or free), len(dimensions) - 1 if beside is None else beside)
        free = [at for at in free if at != along]
        beside = None if beside == along else beside
    if beside is None and free:
        rivals = [at for at in free if not dimensions[at].title and len(dimensions[at]) <= _MOST_LINES]
        beside = rivals[0] if rivals and wishes.kind != "heat" else free[-1]

    second = ONE if beside is None else dimensions[beside]
    is_longer = len(dimensions[along]) > len(second)
    is_lines = along in runs and len(second) <= _MOST_LINES and (is_longer or not second.title)
    kind = wishes.kind or ("lines" if is_lines else "bars" if len(second) <= _MOST_BARS_TOGETHER else "heat")
    is_free = not (wishes.x or wishes.by or everyone)
    if kind == "heat" and beside is not None and is_free and (len(second) > len(dimensions[along]) or beside < along):
        return kind, beside, along
    return kind, along, beside


def index_of(dimensions: Sequence[Dimension], name: str) -> int:
    names = [each.name for each in dimensions]
    if name not in names:
        raise InputError(f"the study has no axis {quoted(name)}; {suggestion(name, filter(None, names))}")
    return names.index(name)

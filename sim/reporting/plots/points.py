"""What a plot draws: quantities, each with a value at places in a sweep."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from sim.analysis import Findings
from sim.analysis.findings import label
from sim.reporting.text import sentence
from sim.scenarios import Metric

_MEANINGS = {
    "target.attributes": "Each attribute",
    "wound.physical": "Physical boxes",
    "wound.stun": "Stun boxes",
    "care.delay_hours": "Hours until care",
    "campaign.stable": "Characters kept",
}


@dataclass(frozen=True)
class Dimension:
    """An axis of the sweep, or one that a plot adds."""

    name: str
    labels: Sequence[str]
    numbers: Sequence[float] | None = None
    """Its values, if all are numbers."""
    colours: Sequence[str] | None = None

    @classmethod
    def of(cls, name: str, values: Sequence[Any]) -> "Dimension":
        numeric = all(type(value) in (int, float) for value in values)
        return cls(name, [label(value) for value in values], values if numeric else None)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def compares(self) -> bool:
        """Whether its values are rivals, to be set side by side."""
        return self.name in ("variant", "ruleset", "")

    @property
    def is_named(self) -> bool:
        """Whether each of its values says what it is, as a bare number does not."""
        return not self.numbers and not any(text.isdigit() or text in ("true", "false") for text in self.labels)

    @property
    def title(self) -> str:
        meaning = _MEANINGS.get(self.name, "Figures" * self.name.endswith(".count"))
        return f"{meaning} ({self.name})" if meaning else self.name

    def named(self, at: int) -> str:
        """A value that makes sense with no heading over it."""
        text = self.labels[at]
        return text if self.compares else f"{self.name.removeprefix('rules.')} = {text}"


Place = tuple[int, ...]
"""An index on each dimension."""


class Point(NamedTuple):
    value: float | None
    low: float | None
    high: float | None
    text: str
    colour: str | None = None


@dataclass(frozen=True)
class Quantity:
    name: str
    words: str
    unit: str
    share: bool
    points: Mapping[Place, Point]
    signed: bool = False
    """Whether it is a change, to be drawn on either side of none."""
    target: tuple[float | None, float | None] | None = None

    @property
    def values(self) -> list[float]:
        return [point.value for point in self.points.values() if point.value is not None]

    @property
    def extent(self) -> tuple[float, float]:
        """From 0, or below, to past every interval and target."""
        ends = [end for point in self.points.values() for end in point[:3] if isinstance(end, int | float)]
        ends += [0, *(end for end in self.target or () if end is not None)]
        low, high = min(ends), max(ends)
        if self.share and not self.signed and high > 0.8:
            return 0, 1
        return (1.05 * low, 1.05 * high) if high > low else (-1 * self.signed, 1)

    @property
    def summary(self) -> str:
        known = sorted((point.value, point.text) for point in self.points.values() if point.value is not None)
        ends = " to ".join(dict.fromkeys(text for _, text in known[:1] + known[-1:]))
        return f"{self.words} ({self.unit}): {ends or 'no value'}."


def dimensions_of(findings: Findings) -> list[Dimension]:
    return [Dimension.of(axis.name, axis.labels) for axis in findings.study.axes]


def places(dimensions: Sequence[Dimension]) -> list[Place]:
    """In the order of a study's cells."""
    return list(product(*(range(len(each)) for each in dimensions)))


def placer(findings: Findings) -> Callable[[Mapping[str, Any]], Place]:
    """Gives the place of a row."""
    axes = {axis.name: {repr(value): at for at, value in enumerate(axis.labels)} for axis in findings.study.axes}
    return lambda row: tuple(index[repr(row[name])] for name, index in axes.items())


def place_name(dimensions: Sequence[Dimension], place: Place, among: Iterable[int] | None = None) -> str:
    varied = [at for at in (range(len(place)) if among is None else among) if len(dimensions[at]) > 1]
    return ", ".join(dimensions[at].named(place[at]) for at in varied)


def words_for(metric: Metric) -> str:
    return sentence(metric.words)


def unit_for(metric: Metric) -> str:
    return "share " * metric.share + metric.unit

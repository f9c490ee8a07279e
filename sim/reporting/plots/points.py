"""What a plot draws: quantities, each with a value at places in a sweep."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from sim.analysis import Findings
from sim.analysis.findings import label
from sim.analysis.wording import percent
from sim.engine import Estimate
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
        meaning = "Figures" if self.name.endswith(".count") else _MEANINGS.get(self.name)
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
    rests_on: Sequence[Estimate] = ()
    """The estimates behind it, whose limits the plot must show."""

    @property
    def is_limited(self) -> bool:
        return any(each.at_least or each.in_doubt for each in self.rests_on)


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
    return f"share {metric.unit}" if metric.share else metric.unit


def level_text(metric: Metric, found: Estimate) -> str:
    """A value in few letters, with the marks that `limit_notes` explains."""
    value, text = found.value, metric.shown(found.value)
    if found.at_least:
        text = f"≥{text}"
    elif metric.share and value and (value < 0.001 or 0.999 < value < 1):
        text = "<0.1%" if value < 0.001 else ">99.9%"
    return f"{text}?" if found.in_doubt else text


def limit_notes(estimates: Iterable[Estimate]) -> list[str]:
    """The footnote's sentences on the limits of what is drawn."""
    estimates, notes = list(estimates), []
    if shares := {each.cut_off for each in estimates if each.cut_off}:
        amount = f"{'up to ' if len(shares) > 1 else ''}{percent(max(shares))}"
        doubt = "; ? marks a value that they put in doubt" if any(each.in_doubt for each in estimates) else ""
        notes.append(f"max_rounds cut off {amount} of the fights{doubt}.")
    if any(each.horizon and each.at_least for each in estimates):
        notes.append("Some were not well by the horizon, and count only as far as that.")
    if any(each.at_least for each in estimates):
        notes.append("A value cut short is at least (≥) what is drawn.")
    if dead := {each.dead for each in estimates if each.dead}:
        notes.append(f"Those who died ({'up to ' if len(dead) > 1 else ''}{percent(max(dead))}) are left out.")
    return notes

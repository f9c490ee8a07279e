"""Ticks that a designer would choose."""

from collections.abc import Sequence
from math import ceil

from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from .lettering import fitted, widest
from .points import Quantity


def number(value: float) -> str:
    return (f"{value:,.0f}" if abs(value) >= 1000 else f"{round(value, 10) + 0:g}").replace("-", "−")


def value_ticks(axis: Axis, quantity: Quantity, most: int) -> None:
    """A share is a percentage, and a change in one is in points."""

    def shown(value: float, _: int) -> str:
        sign = "+" if quantity.signed and value > 1e-12 else ""
        return sign + (number(100 * value) + "%" * (not quantity.signed) if quantity.share else number(value))

    axis.set_major_locator(MaxNLocator(max(most, 2), steps=[1, 2, 2.5, 5, 10], min_n_ticks=2))
    axis.set_major_formatter(FuncFormatter(shown))


def named_ticks(axis: Axis, at: Sequence[float], labels: Sequence[str], room: float) -> None:
    """Along `room` inches, with as many left out as it takes for the rest to be read."""
    labels = [fitted(text, room / 3, 1) for text in labels]
    span, gap = max(at) - min(at) or 1, widest(labels) + 0.1
    kept: dict[float, str] = {}
    for where, text in sorted(zip(at, labels, strict=True)):
        if not kept or (where - next(reversed(kept))) / span * room >= gap:
            kept[where] = text
    axis.set_ticks(list(kept), list(kept.values()))
    axis.set_minor_locator(NullLocator())


def log_ticks(axis: Axis, low: float, high: float, most: int, marks: Sequence[float] = ()) -> None:
    """At these marks, or else at 1, 3, 10 and so on."""
    marks = marks or [lead * 10.0**power for power in range(-4, 9) for lead in (1, 3)]
    at = [mark for mark in marks if low <= mark <= high] or [low, high]
    at = at[:: ceil(len(at) / max(most, 2))]
    axis.set_ticks(at, [number(float(f"{mark:.4g}")) for mark in at])
    axis.set_minor_locator(NullLocator())

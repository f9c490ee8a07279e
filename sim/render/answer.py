"""The one kind of answer that every question gives. It is plain text, and whatever renders it escapes it."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from .chart import Chart, Wishes


@dataclass(frozen=True)
class Grid:
    """A table for a reader."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[str] = ()
    """The columns to set flush right."""
    caption: str = ""


@dataclass(frozen=True)
class Answer:
    title: str
    sentences: Sequence[str] = ()
    grids: Sequence[Grid] = ()
    notes: Sequence[str] = ()
    chart: Callable[[Wishes], Chart] | None = None
    """Describes its picture, with whatever the reader asks of that."""

    def as_table(self) -> dict[str, Any]:
        """Its words and grids, for JSON."""
        return {name: value for name, value in asdict(self).items() if name != "chart"}

"""What every result can do: be a pandas table, be printed, be saved, and look well in a notebook."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sim.errors import InputError, suggestion

from . import formats
from .answer import Answer
from .saving import format_of, write_whole
from .wording import label

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]


class Output(ABC):
    @abstractmethod
    def tidied(self) -> Iterable[Row]:
        """The results as one tidy table."""

    @abstractmethod
    def answer(self) -> Answer:
        """What a reader sees first."""

    @abstractmethod
    def document(self) -> Row:
        """What JSON holds. Its rows may be an iterator."""

    @cached_property
    def rows(self) -> list[Row]:
        """The table as plain dicts."""
        return list(self.tidied())

    @cached_property
    def table(self) -> "pd.DataFrame":
        """One tidy table."""
        return frame_of(self.rows)

    def text(self, format: str = "table") -> str:
        """As `table`, `csv`, `json` or `markdown`."""
        return "".join(self.pieces(format))

    def pieces(self, format: str) -> Iterable[str]:
        """Its text, to be written as it comes."""
        writers: dict[str, Callable[[], Iterable[str]]] = {
            "table": lambda: [formats.as_text(self.answer())],
            "csv": lambda: [formats.as_csv(self.tidied())],
            "json": lambda: formats.as_json(self.document()),
            "markdown": lambda: [formats.as_markdown(self.answer())],
        }
        if format not in writers:
            raise InputError(f"this cannot be written as {format}; {suggestion(format, writers)}")
        return writers[format]()

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write a file, in the format that its name asks for: .csv, .json, .md, or a plot as .png or .svg."""
        write_whole(Path(path), self._contents(format or format_of(Path(path))))

    def _contents(self, format: str) -> Iterable[bytes]:
        return (formats.encoded(piece, format) for piece in self.pieces(format))

    def __repr__(self) -> str:
        return formats.as_text(self.answer(), getattr(sys.stdout, "encoding", None) or "utf-8")

    def _repr_html_(self) -> str:
        return formats.as_html(self.answer())


def scalar(value: Any) -> Any:
    """A list or a table as text, so that pandas can group by it."""
    return label(value) if isinstance(value, list | dict) else value


def frame_of(rows: Sequence[Row]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame([{name: scalar(value) for name, value in row.items()} for row in rows])

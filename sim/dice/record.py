"""The record of one trial, roll by roll."""

from collections.abc import Sequence
from typing import Any, NamedTuple, NotRequired, TypedDict

import numpy as np

from sim.arrays import Bits, Bools, Ints, Numbers


class Named(NamedTuple):
    """Numbers that a note should show as names: `Named(states, state)`."""

    names: Sequence[str]
    which: Ints


class Event(TypedDict):
    when: str
    who: str
    text: str
    roll: NotRequired[str]
    result: NotRequired[float | None]


class Watcher:
    """Sees every roll and note of a run. This one does nothing with them."""

    def cast(self, names: Sequence[str]) -> None:
        """Learn what each row is called."""

    def heading(self, text: str) -> None:
        """A new part of the trial begins."""

    def rolled(self, rows: Ints, keys: Bits, what: str, dice: Sequence[str], results: Numbers) -> Numbers:
        """See a roll, and give back the results that are to stand."""
        return results

    def noted(self, rows: Ints, text: str, where: Bools | None, values: dict[str, Any]) -> None:
        """See what a rule made of the dice."""


class Record(Watcher):
    """Keeps what it sees as events, in the game's words."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self._names: Sequence[str] = ()
        self._when = ""

    def cast(self, names: Sequence[str]) -> None:
        self._names = names

    def heading(self, text: str) -> None:
        self._when = text

    def rolled(self, rows: Ints, keys: Bits, what: str, dice: Sequence[str], results: Numbers) -> Numbers:
        for row, thrown, result in zip(rows, dice, results, strict=True):
            shown = _shown(result)
            event = self._event(row, f"{what}: {shown}" if thrown == shown else f"{what}: {thrown} -> {shown}")
            event["roll"], event["result"] = what, result.item() if np.isfinite(result) else None
        return results

    def noted(self, rows: Ints, text: str, where: Bools | None, values: dict[str, Any]) -> None:
        for place, row in enumerate(rows):
            if where is None or where[place]:
                self._event(row, text.format_map({name: self._word(value, place) for name, value in values.items()}))

    def _event(self, row: int, text: str) -> Event:
        self.events.append({"when": self._when, "who": self._names[row], "text": text})
        return self.events[-1]

    def _word(self, value: Any, place: int) -> str:
        if callable(value):
            return self._word(value(), place)
        if isinstance(value, Named):
            return value.names[value.which[place]]
        if hasattr(value, "rows"):
            return self._names[value.rows[place]]
        return _shown(value[place] if isinstance(value, np.ndarray) else value)


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return "never" if np.isinf(value) else f"{value:,.2f}".rstrip("0").rstrip(".")
    return str(value)

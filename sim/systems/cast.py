"""All the figures of a block of trials."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sim.batch import Column, Table, batched_as, numbers
from sim.dice import Log, Luck

from .figure import Figure, fields_of
from .house import Referee


class TakeTurns(BaseException):
    """A verb that is serving several figures of a trial at once has looked at another figure.

    The order in which they are served then matters, so the block must start again and serve them one at a time.
    No rule should catch this, so it is no `Exception`.
    """


class Cast(Table):
    """Each figure of a study has a slot, and his row in a trial is `slot * trials + trial`."""

    luck: Luck
    """The dice of the call in hand."""
    referee: Referee

    def __init__(
        self,
        figure: type[Figure],
        columns: Mapping[str, Column],
        states: tuple[str, ...],
        names: Sequence[str],
        first_of_b: int,
        log: Log | None,
    ) -> None:
        super().__init__(figure, columns)
        self.states, self.names, self.log = states, names, log
        self.trials = columns["_state"].size // len(names)
        self.sides = range(first_of_b), range(first_of_b, len(names))
        """The slots of side a and of side b."""
        self.clock = 1
        """Counts the calls, to tell who was hurt first."""
        self.rounds = np.zeros(self.trials, np.int32)
        """Of the fight in hand, and 0 outside its rounds."""
        self.in_recovery = False
        self.serves_together = False
        self.being_made = False
        self.made: Cast | None = None
        """A copy in which each figure stands as he was made."""
        self.rolled = tuple(name for name, field in fields_of(figure).items() if field.how.rolled_from)
        """The keys that are rolled."""

    @property
    def start(self) -> "Cast":
        if self.being_made:
            raise AttributeError("start is how he stands once he is made, so make cannot read it")
        return self.made or self

    @batched_as(lambda lanes, cast, row: numbers(cast.rounds.take(row.at(lanes.layout) % cast.trials), lanes.layout))
    def round_of(self, row: int) -> int:
        return self.rounds.item(row % self.trials)

    def name_of(self, row: int) -> str:
        return self.names[row // self.trials]

    @batched_as(lambda lanes, cast: cast.take_turns())
    def take_turns(self) -> None:
        if self.serves_together:
            raise TakeTurns

    def array(self, field: str) -> Any:
        """A field as it is stored, with a row for each slot and a column for each trial. Write through its column."""
        return self.columns[field].dense().reshape(-1, self.trials)

    def heading(self, text: str) -> None:
        if self.log:
            self.log.heading(text)

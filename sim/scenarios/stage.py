"""A block of trials in play: its figures, their dice, and the calls of the rules on them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from types import CodeType
from typing import Any

import numpy as np

from sim.arrays import Array, Bits, Bools, Ints
from sim.batch import Batch, Column, Numbers, Slow, array_of, records_at, unpacked
from sim.dice import Log, Luck
from sim.dice.keys import branch, draw, salt, trial_keys
from sim.systems import System
from sim.systems.cast import Cast, TakeTurns
from sim.systems.fields import Field
from sim.systems.figure import fields_of
from sim.systems.house import Referee

from . import verbs
from .cell import Cell, Group, Piece

Verb = Callable[..., Any]
Moment = np.uint64 | Bits
"""A salt for when a call is made: one for all its rows, or one for each."""

_CHUNK = 2**20
"""Rows in one batched call: enough to pay for walking the rules, and few enough to stay in the processor's cache."""


@dataclass
class Lessons:
    """What has been found out about some rules by playing them. It changes the speed, and never the results."""

    slow: dict[CodeType, Slow] = field(default_factory=dict)
    take_turns: set[Any] = field(default_factory=set)
    """The verbs that look at other figures."""


class Stage:
    """Trials from cells of one shape. With a `log`, or `singly`, Python itself plays them."""

    def __init__(self, pieces: Sequence[Piece], lessons: Lessons, log: Log | None, singly: bool) -> None:
        self.pieces, self.lessons, self._singly = pieces, lessons, singly or log is not None
        self.setup = setup = pieces[0].cell.setup
        self.sizes = np.array([piece.stop - piece.start for piece in pieces])
        self.trials, self.slots = int(self.sizes.sum()), setup.figures

        by_trial = np.concatenate([trial_keys(cell.seed, np.arange(start, stop)) for cell, start, stop in pieces])
        identities, names = zip(*_slots(setup.groups), strict=True)
        self._first_keys = np.stack([*(branch(by_trial, salt(*identity)) for identity in identities), by_trial])
        self._keys_now = self._first_keys.copy()
        self.keys, self.trial_keys = self._keys_now[:-1].ravel(), self._keys_now[-1]
        """For each row and for each trial, at the point of its story that the trial has reached."""

        figure, first_of_b = setup.rules.figure, sum(group.size for group in setup.groups if group.side != "b")
        referee = Referee(setup.rules, self.trials)
        columns = {name: self._column(field) for name, field in (fields_of(figure) | referee.fields).items()}
        self.cast = Cast(figure, columns, setup.rules.states, names, first_of_b, log)
        self.cast.referee = referee
        self.batch = Batch(lessons.slow)
        self.batch.tables = [self.cast]
        self.rolled: Bools | None = None
        """Set this to a flag for each trial, and it marks those in which a rule rolls."""
        self.last_rows: Ints = np.empty(0, np.intp)

    def _column(self, field: Field) -> Column:
        """A field of every figure, before he is made."""
        size, groups = self.slots * self.trials, self.setup.groups
        if field.name == "_state":
            column = Column(field, size, self.setup.rules.states[0])
            for state in self.setup.rules.states:
                column.encoded(state)
            return column

        value_for = _FROM_THE_CELL.get(field.name)
        if field.how.key and not field.how.rolled_from:
            value_for = lambda cell, group: getattr(cell.sheets[group], field.name)  # noqa: E731
        if value_for:
            values = [[value_for(piece.cell, group) for piece in self.pieces] for group in range(len(groups))]
        else:
            values = [[field.how.default if field.length else field.accept(field.how.default)]] * len(groups)
        if field.length:
            items = [[[field.accept(each[at]) for each in row] for row in values] for at in range(field.length)]
        else:
            items = [values]
        column = Column(field, size, items[0][0][0])
        stored = np.array([[[column.encoded(each) for each in row] for row in item] for item in items])
        column.load(
            stored.repeat([group.size for group in groups], axis=1),
            self.sizes if value_for else np.array([self.trials]),
        )
        return column

    def move_to(self, trials: Ints, moments: Moment) -> None:
        """Give these trials the dice of another point in their story, such as a round. Each may have its own."""
        for now, first in zip(self._keys_now, self._first_keys, strict=True):
            now[trials] = draw(first.take(trials), moments)

    def rows(self, among: Bools, trials: Ints) -> Ints:
        """In the study's order. `among` has a row for each slot, and a column for each of these trials."""
        everyone = np.add.outer(np.arange(len(among)) * self.trials, trials).ravel()
        return everyone if among.all() else everyone.compress(among.ravel())

    def make(self, rows: Ints, moment: Moment) -> None:
        cast = self.cast
        cast.being_made = True
        self.serve(verbs.make, rows, moment)
        cast.being_made = False
        if cast.made:
            cast.made.match(cast, rows)
        else:
            cast.made = cast.copy(read_only="start is how he stood once he was made, and cannot be changed")
            self.batch.tables = [cast, cast.made]

    def make_everyone(self) -> None:
        self.cast.heading("Rolling up")
        self.make(np.arange(self.slots * self.trials), salt("make"))

    def has(self, verb: Verb) -> bool:
        """Whether the rules do anything at this verb."""
        return getattr(type(self.setup.rules), verb.__name__) is not getattr(System, verb.__name__)

    def serve(self, verb: Verb, rows: Ints, moment: Moment, *arguments: Any, answers: int = 0) -> list[Array]:
        """Call a verb for some figures, one after another in the study's order, and give an array for each answer.

        Until it is seen to look at another figure, the order cannot matter and all are served at once.
        """
        cast, lesson = self.cast, (verb, *arguments[:1])
        cast.clock += 1
        cast.serves_together = not (self._singly or self.slots == 1 or lesson in self.lessons.take_turns)
        ends = [len(rows)] if cast.serves_together else rows.searchsorted(np.arange(1, self.slots + 1) * self.trials)
        try:
            found = [self._serve_part(verb, rows, moment, part, arguments, answers) for part in _chunks(ends)]
        except TakeTurns:
            self.lessons.take_turns.add(lesson)
            raise
        cast.serves_together = False
        return [each[0] if len(each) == 1 else np.concatenate(each) for each in zip(*found, strict=True)]

    def act(self, rows: Ints, foes: Ints, luck: Bits) -> None:
        """One action in each of some trials. All its dice are drawn from the actor's `luck`."""
        self.cast.clock += 1
        for part in _chunks([len(rows)]):
            self._call(verbs.act, [rows[part], foes[part]], None, partial(np.asarray, luck[part]), (), 0)

    def _serve_part(
        self, verb: Verb, rows: Ints, moment: Moment, part: slice, more: Sequence[Any], answers: int
    ) -> list[Array]:
        rows, run = rows[part], _as_a_run(rows[part])

        def luck() -> Bits:
            return draw(self.keys[run or rows], moment[part] if isinstance(moment, np.ndarray) else moment)

        return self._call(verb, [rows], run, luck, more, answers)

    def _call(
        self,
        verb: Verb,
        rows: list[Ints],
        run: slice | None,
        luck: Callable[[], Bits],
        more: Sequence[Any],
        answers: int,
    ) -> list[Array]:
        """The verb is given a figure for each array of `rows`, and then `more`."""
        cast, self.last_rows = self.cast, rows[0]
        lanes = self.batch.begin(len(self.last_rows))
        cast.luck = Luck(luck, lanes)
        figures = [
            records_at(cast, Numbers(each, lanes.layout, int, 0, len(self.keys) - 1), lanes, run) for each in rows
        ]
        result = self.batch.run(verb, [*figures, *more], lanes, self._singly)
        if self.rolled is not None:
            self.rolled[self.last_rows[cast.luck.who_rolled()] % self.trials] = True
        del cast.luck  # it refers to this stage, which would then outlive its block
        if answers < 2:
            return [array_of(result, lanes)] if answers else []
        return [array_of(each, lanes) for each in unpacked(result, answers, lanes)]

    def tell(self, text: str, rows: Ints) -> None:
        """A line in the trace for each of these figures."""
        for row in rows.tolist() if self.cast.log else ():
            self.cast[row].note(text)

    def tell_of(self, side: str, text: str) -> None:
        """A line in the trace for a whole side."""
        if self.cast.log:
            self.cast.log.noted(self.setup.name_of(side), text)

    def close(self) -> None:
        """Let go of the figures at once: they are in cycles, which Python would otherwise be slow to collect."""
        for table in self.batch.tables:
            table.columns = {}


_FROM_THE_CELL: dict[str, Callable[[Cell, int], Any]] = {
    "_rules": lambda cell, group: cell.setup.rules,
    "_sheet": lambda cell, group: cell.sheets[group],
    "_care": lambda cell, group: cell.setup.care_by_side.get(cell.setup.groups[group].side, cell.setup.care),
    "_harm": lambda cell, group: cell.harm,
    "_side": lambda cell, group: int(cell.setup.groups[group].side == "b"),
}


def _as_a_run(rows: Ints) -> slice | None:
    """Rows in rising order, as a slice if none is left out."""
    first, last = int(rows[0]), int(rows[-1])
    return slice(first, last + 1) if last - first + 1 == len(rows) else None


def _chunks(ends: Any) -> Iterator[slice]:
    """Rows up to each of these ends in turn, in equal parts that are not too long."""
    start = 0
    for end in ends:
        parts = -(-(end - start) // _CHUNK)
        for part in range(parts):
            yield slice(start + (end - start) * part // parts, start + (end - start) * (part + 1) // parts)
        start = end


def _slots(groups: Sequence[Group]) -> Iterator[tuple[tuple[str, int, int], str]]:
    """Each figure's identity and name.

    His dice follow from his side, his group's place on it and his place in the group. So one more goon changes
    nobody else's luck, and a battle of one against one rolls the duel's dice.
    """
    for index, group in enumerate(groups):
        place = sum(earlier.side == group.side for earlier in groups[:index])
        for member in range(group.size):
            name = group.name or group.side
            yield (group.side, place, member), f"{name} {member + 1}" if group.size > 1 else name

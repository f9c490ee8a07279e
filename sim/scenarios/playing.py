"""Play a block of trials to the end, starting again whenever the batch learns something about the rules."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sim.batch import Column, GiveUp, RuleFailed, Slow
from sim.dice import Log
from sim.systems.blame import blamed, is_users, outside_dice, unrepeatable
from sim.systems.cast import TakeTurns

from .cell import Piece
from .stage import Lessons, Stage

_LEARNT: WeakKeyDictionary[type, Lessons] = WeakKeyDictionary()
_MOST_REPLAYS, _SPOT_CHECKS = 24, 4


class Played(NamedTuple):
    outcome: Any
    """What the scenario's measures read."""
    slow: list[Slow]
    """The functions that had to run one trial at a time."""


def play(
    pieces: Sequence[Piece], log: Log | None = None, singly: bool = False, fields: dict[str, Column] | None = None
) -> Played:
    """Trials from cells of one shape. With a `log`, or `singly`, Python itself plays them, one at a time.

    A dict given as `fields` is filled with the figures' columns, as the trials left them.
    """
    system = type(pieces[0].cell.setup.rules)
    known = _LEARNT.get(system, Lessons())
    lessons, witnesses = Lessons(dict(known.slow), known.take_turns), list[Piece]()
    while True:
        stage = Stage(pieces, lessons, log, singly)
        outside = outside_dice(list(lessons.slow.values()))
        try:
            outcome = stage.setup.scenario.play(stage)
            if fields is not None:
                fields.update(stage.cast.columns)
            break
        except TakeTurns:
            pass
        except GiveUp as given_up:
            stage.batch.learn(given_up)
            witnesses += [_trial(stage, row) for row in stage.last_rows[given_up.lanes[:_MOST_REPLAYS]].tolist()]
        except RuleFailed as failure:
            raise blamed(failure, system) from failure.__cause__
        finally:
            stage.close()

    slow = list(dict.fromkeys(lessons.slow.values()))
    if known.slow and not (singly or log):  # these trials may reach a line of it that no earlier one did
        witnesses += [_trial(stage, trial) for trial in range(0, stage.trials, stage.trials // _SPOT_CHECKS + 1)]
    if outside != outside_dice(slow) or (witnesses and not is_repeatable(witnesses)):
        raise unrepeatable(slow, system)
    _LEARNT[system] = Lessons(
        {code: each for code, each in lessons.slow.items() if is_users(code, system)}, lessons.take_turns
    )
    return Played(outcome, slow)


def is_repeatable(pieces: Sequence[Piece]) -> bool:
    """Whether Python plays each of these trials the same way again, whatever it has played in between.

    Only a function that does not batch can do otherwise, so the trials that met one are the ones to try.
    """

    def story(piece: Piece) -> tuple[Any, ...]:
        stage = Stage([piece], Lessons(), log := Log(), singly=True)
        try:
            stage.setup.scenario.play(stage)
        except RuleFailed as failure:
            raise blamed(failure, type(stage.setup.rules)) from failure.__cause__
        columns, rows = stage.cast.columns.values(), np.arange(stage.slots)
        ends = [repr(each.decoded(stored)) for each in columns for stored in each.at(rows).ravel().tolist()]
        return [event.get("result") for event in log.events if "roll" in event], ends

    first = [story(piece) for piece in pieces]
    return first[::-1] == [story(piece) for piece in reversed(pieces)] and first[0] == story(pieces[0])


def _trial(stage: Stage, row: int) -> Piece:
    trial, ends = row % stage.trials, stage.sizes.cumsum()
    place = int(ends.searchsorted(trial, "right"))
    cell, _, stop = stage.pieces[place]
    number = stop - int(ends[place] - trial)
    return Piece(cell, number, number + 1)

"""The one fight loop, for duels, battles and campaigns alike."""

from typing import NamedTuple

import numpy as np

from sim.arrays import Bits, Bools, Ints, only
from sim.dice.keys import branch, salt

from .front import Front, Lines, OneOnOne
from .stage import Stage

_DONE = np.iinfo(np.int16).min


class Verdict(NamedTuple):
    """How each trial's fight ended."""

    a_wins: Bools
    b_wins: Bools
    ended: Bools
    """Whether a side was down before `max_rounds` ran out."""
    rounds: Ints


class Fight:
    """Side `a` against side `b`, in some of a stage's trials."""

    def __init__(self, stage: Stage, name: str = "", front: int | None = None, focus: bool = False) -> None:
        self.stage, self.rules, self.name, self.focus = stage, stage.setup.rules, name, focus
        a_size, everyone = sum(group.size for group in stage.setup.groups if group.side == "a"), stage.setup.figures
        self.sides = range(a_size), range(a_size, everyone)
        self.front = front or everyone

        self.line = np.arange(2 * stage.trials).repeat(np.tile([a_size, everyone - a_size], stage.trials))
        """Each row's side in its trial, as `2 * trial + side`."""
        self.standing = np.tile(np.array([a_size, everyone - a_size], np.int8), stage.trials)
        """How many of each line are not down."""
        self.first_pass, self.last_pass = np.full((2, everyone * stage.trials + 1), _DONE, np.int16)
        """The passes of this round in which each row acts. The extra row is `NOBODY`, who never does."""

    def play(self, trials: Ints) -> Verdict:
        """Fight until a side is down or the rounds run out, then settle what is pending."""
        stage = self.stage
        stage.cast.fallen.clear()
        rounds = np.zeros(stage.trials, np.int32)
        fighting = trials
        for number in range(1, stage.setup.max_rounds + 1):
            stage.cast.heading(f"{self.name}, round {number}" if self.name else f"Round {number}")
            rounds[fighting] = number
            if not len(fighting := self.round(fighting, (self.name, number))):
                break
        a_down, b_down = self.standing[::2] == 0, self.standing[1::2] == 0
        stage.cast.heading(f"{self.name}, afterwards" if self.name else "After the fight")
        stage.cast.clock += 1
        self.rules.settle(stage.figures(stage.rows(trials), (self.name, "settle")))
        return Verdict(b_down & ~a_down, a_down & ~b_down, a_down | b_down, rounds)

    def round(self, trials: Ints, moment: object) -> Ints:
        """Play a round of these trials, and give those that go on to another."""
        stage = self.stage
        front: Front = (
            OneOnOne(trials)
            if stage.slots == 2
            else Lines(stage, trials, self.line, self.sides, self.front, self.focus)
        )
        figures = stage.figures(front.rows, moment)
        self.rules.begin_round(figures.at("begin"))
        rank, actions, first_pass = self.rules.order(figures)
        last_pass = first_pass + actions - 1
        self.last_pass[front.rows] = np.asarray(last_pass, np.int16)
        if staggered := isinstance(first_pass, np.ndarray):
            self.first_pass[front.rows] = np.asarray(first_pass, np.int16)
        self.reckon(front)

        turn_order = front.in_order(rank, figures.keys, salt(moment, "ties"))
        turns = [(rows, stage.keys.take(rows)) for rows in turn_order]
        for this_pass in range(np.min(first_pass), np.max(last_pass) + 1):
            for rows, keys in turns:
                ready = self.last_pass.take(rows) >= this_pass
                if staggered:
                    ready &= self.first_pass.take(rows) <= this_pass
                rows, keys = only(ready, rows, keys)
                if len(rows):
                    action = this_pass - (self.first_pass.take(rows) if staggered else first_pass)
                    self.act(front, rows, keys, moment, action)

        if len(trials := self.undecided(trials)):
            stage.cast.clock += 1
            self.rules.end_round(stage.figures(stage.rows(trials), (moment, "end")))
        return self.undecided(trials) if self.reckon(front) else trials

    def act(self, front: Front, rows: Ints, keys: Bits, moment: object, action: Ints | int) -> None:
        """Each of these figures takes his `action`-th action of the round. Both he and his target roll his dice."""
        cast = self.stage.cast
        if isinstance(action, np.ndarray):
            keys, action = branch(keys, salt("action"), action), 0
        foes = front.targets(rows, keys, salt(moment, action, "target"))
        cast.clock += 1
        self.rules.act(cast.view(rows, keys, salt(moment, action)), cast.view(foes, keys, salt(moment, action, "foe")))
        self.reckon(front)

    def reckon(self, front: Front) -> bool:
        """Take out the newly fallen, if any. When a front line is all down, the round's other actions are lost."""
        fallen = self.stage.cast.fallen
        if not fallen:
            return False
        rows = np.concatenate(fallen)
        fallen.clear()
        np.subtract.at(self.standing, self.line.take(rows), np.int8(1))
        self.last_pass[rows] = _DONE
        self.last_pass[self.stage.rows(front.broken_by(rows))] = _DONE
        return True

    def undecided(self, trials: Ints) -> Ints:
        """The trials in which both sides still have someone standing."""
        a, b = self.standing.reshape(-1, 2).take(trials, 0).T
        return trials.compress((a > 0) & (b > 0))

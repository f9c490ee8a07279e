"""The one fight loop, for duels, battles and campaigns alike."""

from typing import NamedTuple

import numpy as np

from sim.arrays import Bools, Ints
from sim.dice.keys import branch, draw, salt

from .front import FrontLines, Targets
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

        trial = np.arange(stage.trials)
        self.line = np.concatenate([trial + stage.trials * (slot >= a_size) for slot in range(everyone)])
        self.foe_line = np.concatenate([trial + stage.trials * (slot < a_size) for slot in range(everyone)])
        self.standing = np.repeat([len(side) for side in self.sides], stage.trials)
        """How many of each line are not down, and then how many of this round's front."""
        self.in_front = self.standing.copy()
        self.first_pass, self.last_pass = np.full((2, (everyone + 1) * stage.trials), _DONE, np.int16)
        """The passes of this round in which each row acts. The slot after the last is the gap in a short line."""

    def play(self, trials: Ints) -> Verdict:
        """Fight until a side is down or the rounds run out, then settle what is pending."""
        stage = self.stage
        stage.cast.fallen.clear()
        standing = self.standing.reshape(2, -1)
        rounds = np.zeros(stage.trials, np.int32)
        fighting = trials
        for number in range(1, stage.setup.max_rounds + 1):
            stage.cast.heading(f"{self.name}, round {number}" if self.name else f"Round {number}")
            rounds[fighting] = number
            self.round(fighting, (self.name, number))
            if not len(fighting := self.undecided(fighting)):
                break
        a_down, b_down = standing == 0
        stage.cast.heading(f"{self.name}, afterwards" if self.name else "After the fight")
        stage.cast.clock += 1
        self.rules.settle(stage.figures(stage.rows.take(trials, 1).ravel(), (self.name, "settle")))
        return Verdict(b_down & ~a_down, a_down & ~b_down, a_down | b_down, rounds)

    def undecided(self, trials: Ints) -> Ints:
        """The trials in which both sides still have someone standing."""
        a, b = self.standing.reshape(2, -1)
        return trials.compress((a.take(trials) > 0) & (b.take(trials) > 0))

    def round(self, trials: Ints, moment: object) -> None:
        stage = self.stage
        front = FrontLines(stage, self.sides, trials, self.front)
        self.in_front[front.lines] = front.sizes
        figures = stage.figures(front.rows, moment)
        self.rules.begin_round(figures.at("begin"))
        rank, actions, first_pass = self.rules.order(figures)
        self.last_pass[front.rows] = last_pass = first_pass + actions - 1
        staggered = isinstance(first_pass, np.ndarray)
        if staggered:
            self.first_pass[front.rows] = first_pass
        self.reckon()

        turn_order = front.in_order(rank, draw(figures.keys, salt(moment, "ties")))
        targets = Targets(stage, front, self.focus) if stage.setup.figures > 2 else None
        for this_pass in range(np.min(first_pass), np.max(last_pass) + 1):
            for rows in turn_order:
                ready = self.last_pass.take(rows) >= this_pass
                if staggered:
                    ready &= self.first_pass.take(rows) <= this_pass
                if len(rows := rows.compress(ready)):
                    action = this_pass - (self.first_pass.take(rows) if staggered else first_pass)
                    self.act(rows, targets, moment, action)

        if len(trials := self.undecided(trials)):
            stage.cast.clock += 1
            self.rules.end_round(stage.figures(stage.rows.take(trials, 1).ravel(), (moment, "end")))
            self.reckon()

    def act(self, rows: Ints, targets: Targets | None, moment: object, action: Ints | int) -> None:
        """Each of these figures takes his `action`-th action of the round. Both he and his target roll his dice."""
        cast, keys = self.stage.cast, self.stage.keys.take(rows)
        if isinstance(action, np.ndarray):
            keys, action = branch(keys, salt("action"), action), 0
        foes = self.foe_line.take(rows)  # with one figure a side, a line's number is his row
        if targets:
            foes = targets.pick(foes, branch(keys, salt(moment, action)))
        cast.clock += 1
        self.rules.act(cast.view(rows, keys, salt(moment, action)), cast.view(foes, keys, salt(moment, action, "foe")))
        self.reckon()

    def reckon(self) -> None:
        """Take the newly fallen out of the fight. When a front line is all down, the round's other actions are lost."""
        fallen = self.stage.cast.fallen
        if not fallen:
            return
        rows = np.concatenate(fallen)
        fallen.clear()
        lines = self.line.take(rows)
        np.subtract.at(self.standing, lines, 1)
        np.subtract.at(self.in_front, lines, 1)
        self.last_pass[rows] = _DONE
        broken = lines.compress(self.in_front.take(lines) <= 0) % self.stage.trials
        self.last_pass.reshape(-1, self.stage.trials)[:, broken] = _DONE

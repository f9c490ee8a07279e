"""The one fight loop, for duels, battles and campaigns alike."""

from enum import IntEnum

import numpy as np

from sim.arrays import Array, Ints
from sim.dice.keys import salt

from . import verbs
from .flight import Flight
from .lines import Lines
from .stage import Stage
from .turns import Turns


class Verdict(IntEnum):
    UNDECIDED = 0
    """Once the fight is over: `max_rounds` cut it off."""
    B_WINS = 1
    A_WINS = 2
    BOTH_BEATEN = 3
    STALEMATE = 4
    """Nobody could ever act again."""


class Fight:
    """Side a against side b, in some of a stage's trials. Arrays have a column for each of the stage's trials."""

    def __init__(self, stage: Stage, name: str = "") -> None:
        self.stage, self.name, self.plan = stage, name, stage.setup.battle
        self.lines = Lines(stage)
        self.came = stage.cast.array("_present").copy()
        """For each slot, whether he began this fight."""
        self.verdict = np.zeros(stage.trials, np.int8)
        self.rounds = np.zeros(stage.trials, np.int32)
        self.flight = Flight(stage, self.lines, self.came)
        self._everyone_came = bool(self.came.all())

    def play(self, trials: Ints) -> None:
        """Fight until a side is beaten or the rounds run out, then settle what is pending."""
        stage = self.stage
        self._judge(trials)
        fighting, idle = self._undecided(trials), trials[:0]
        for number in range(1, stage.setup.max_rounds + 1):
            if not len(fighting):
                break
            stage.cast.heading(f"{self.name}, round {number}" if self.name else f"Round {number}")
            self.rounds[fighting] = stage.cast.round = number
            if len(idle):
                busy = np.setdiff1d(fighting, idle, assume_unique=True)
                idle = np.union1d(self._idle_round(idle, number), self._round(busy, number))
            else:
                idle = self._round(fighting, number)
            fighting, idle = self._undecided(fighting), self._undecided(idle)

        stage.cast.round = 0
        stage.cast.heading(f"{self.name}, afterwards" if self.name else "After the fight")
        if stage.has(verbs.settle):
            stage.serve(verbs.settle, self._everyone(trials), salt(self.name, "settle"))
        self.flight.leave_behind(0, lost=self.verdict == Verdict.B_WINS.value)
        self.flight.leave_behind(1, lost=self.verdict == Verdict.A_WINS.value)
        stage.cast.columns["_down"].written = None

    def _round(self, trials: Ints, number: int) -> Ints:
        """Play a round of these trials, and give those in which nobody had an action."""
        if not len(trials):
            return trials
        stage, lines, moment = self.stage, self.lines, (self.name, number)
        front = lines.form(trials)
        rows = stage.rows(front, trials)
        if stage.has(verbs.begin_round):
            stage.serve(verbs.begin_round, rows, salt(moment, "begin"))
            self._take_stock()

        turns = Turns(stage, trials, front, rows, moment)
        idle = turns.idle
        self._take_stock()
        if number == 1 and self.plan.surprise != "none":
            turns.only_for(lines.sides["ab".index(self.plan.surprise)])
            stage.tell_of(self.plan.surprise, "has surprise, and alone acts in this round")
        for actors, luck in turns.each(lines.can_act):
            stage.act(actors, lines.targets(actors, luck), luck)
            self._take_stock()

        if stage.has(verbs.end_round):
            stage.serve(verbs.end_round, self._everyone(trials), salt(moment, "end"))
            self._take_stock()
        if self.flight.is_possible:
            self._take_flight(trials, moment)
        return idle

    def _idle_round(self, trials: Ints, number: int) -> Ints:
        """After a round without actions. If this one has none, rolls nothing and changes nothing, so will all."""
        stage = self.stage
        rows = stage.rows(np.ones((stage.slots, 1), bool), trials)

        def fields() -> list[Array]:
            return [column.at(rows).reshape(-1, len(trials)) for column in stage.cast.columns.values()]

        before, stage.rolled = fields(), np.zeros(stage.trials, bool)
        idle = self._round(trials, number)
        is_stuck = np.isin(trials, idle) & ~stage.rolled[trials] & (self.verdict[trials] == Verdict.UNDECIDED)
        stage.rolled = None
        for old, new in zip(before, fields(), strict=True):
            is_stuck &= (old == new).all(axis=0)
        self.verdict[trials[is_stuck]] = Verdict.STALEMATE
        stage.tell("can never act again, and nor can anyone else", trials[is_stuck])
        return idle

    def _everyone(self, trials: Ints) -> Ints:
        return self.stage.rows(self.came[:, :1] if self._everyone_came else self.came.take(trials, axis=1), trials)

    def _undecided(self, trials: Ints) -> Ints:
        return trials.compress(self.verdict.take(trials) == Verdict.UNDECIDED.value)

    def _take_stock(self) -> None:
        if len(changed := self.lines.take_stock()):
            self._judge(changed)

    def _judge(self, trials: Ints) -> None:
        """A side with nobody standing is beaten. A verdict is never changed."""
        trials = self._undecided(trials)
        a_is_beaten, b_is_beaten = (self.lines.standing.take(trials, axis=1) == 0).view(np.int8)
        self.verdict[trials] = a_is_beaten * Verdict.B_WINS.value + b_is_beaten * Verdict.A_WINS.value

    def _take_flight(self, trials: Ints, moment: object) -> None:
        """Withdrawals and then morale, each only while the fight is undecided."""
        self.flight.withdraw(self._undecided(trials))
        self._take_stock()
        self.flight.test_morale(self._undecided(trials), moment)
        self._take_stock()

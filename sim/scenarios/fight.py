"""The one fight loop, for duels, battles and campaigns alike."""

from enum import IntEnum

import numpy as np

from sim.arrays import Array, Bools, Ints
from sim.dice.keys import draw, salt, salts

from . import verbs
from .flight import Flight
from .lines import Lines
from .stage import Moment, Stage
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
    """Side a against side b. Arrays have a column for each of the stage's trials.

    Each trial keeps its own count of rounds, so that in a campaign one need not wait for another's long fight.
    """

    def __init__(self, stage: Stage) -> None:
        self.stage, self.plan = stage, stage.setup.battle
        self.lines = Lines(stage)
        self.came = np.zeros((stage.slots, stage.trials), bool)
        """For each slot, whether he began this fight."""
        self.flight = Flight(stage, self.lines, self.came)
        self.is_on = np.zeros(stage.trials, bool)
        self.verdict = np.zeros(stage.trials, np.int8)
        self.rounds = np.zeros(stage.trials, np.int32)
        """Set once it is over."""
        self._name, self._moments = "", np.ones(stage.trials, np.uint64)
        self._by_round = salts(np.arange(stage.setup.max_rounds + 1), "round")
        self._idle: Ints = np.empty(0, np.intp)
        self._everyone_came = False

    def begin(self, trials: Ints, moments: Moment, name: str = "") -> None:
        """With whoever is present in these trials. `moments` tell this fight's dice from any other's."""
        is_new = np.zeros_like(self.is_on)
        is_new[trials], self.verdict[trials], self._moments[trials] = True, Verdict.UNDECIDED.value, moments
        self.is_on |= is_new
        self.came[:] = (self.came & ~is_new) | (self.stage.cast.array("_present") & is_new)
        self.flight.begin(is_new)
        self._name = name

    def play(self, until: float = 0) -> Ints:
        """Play rounds until no more than this share of the fights go on. Settle the others, and give their trials."""
        stage, everyone = self.stage, np.flatnonzero(self.is_on)
        rounds, fighting, self._everyone_came = stage.cast.rounds, everyone, bool(self.came.all())
        self.lines.watch()
        self._judge(fighting)
        fighting = self._undecided(fighting)
        while len(fighting) > until * len(everyone):
            rounds[fighting] = numbers = rounds.take(fighting) + 1
            stage.move_to(fighting, draw(self._moments.take(fighting), self._by_round.take(numbers)))
            stage.cast.heading(f"{self._name}, round {numbers[0]}" if self._name else f"Round {numbers[0]}")
            if len(self._idle):
                busy = np.setdiff1d(fighting, self._idle, assume_unique=True)
                self._idle = np.union1d(self._idle_round(self._idle), self._round(busy))
            else:
                self._idle = self._round(fighting)
            fighting, self._idle = self._going_on(fighting), self._going_on(self._idle)
        self.lines.look_away()

        over = self.is_on.copy()
        over[fighting] = False
        self._settle(over)
        return np.flatnonzero(over)

    def _settle(self, over: Bools) -> None:
        stage, trials = self.stage, np.flatnonzero(over)
        self.rounds[trials] = stage.cast.rounds.take(trials)
        self.is_on[trials] = stage.cast.rounds[trials] = 0
        stage.move_to(trials, self._moments.take(trials))
        stage.cast.heading(f"{self._name}, afterwards" if self._name else "After the fight")
        if stage.has(verbs.settle):
            stage.serve(verbs.settle, self._everyone(trials), salt("settle"))
        self.flight.leave_behind(0, lost=over & (self.verdict == Verdict.B_WINS.value))
        self.flight.leave_behind(1, lost=over & (self.verdict == Verdict.A_WINS.value))

    def _round(self, trials: Ints) -> Ints:
        """Play a round of these trials, and give those in which nobody had an action."""
        if not len(trials):
            return trials
        stage, lines = self.stage, self.lines
        front = lines.form(trials)
        rows = stage.rows(front, trials)
        if stage.has(verbs.begin_round):
            stage.serve(verbs.begin_round, rows, salt("begin"))
            self._take_stock()

        turns = Turns(stage, trials, front, rows)
        idle = turns.idle
        self._take_stock()
        if self.plan.surprise != "none" and (is_first := stage.cast.rounds.take(trials) == 1).any():
            turns.only_for(lines.sides["ab".index(self.plan.surprise)], is_first)
            stage.tell_of(self.plan.surprise, "has surprise, and alone acts in this round")
        for actors, luck in turns.each(lines.can_act):
            stage.act(actors, lines.targets(actors, luck), luck)
            self._take_stock()

        if stage.has(verbs.end_round):
            stage.serve(verbs.end_round, self._everyone(trials), salt("end"))
            self._take_stock()
        if self.flight.is_possible:
            self._take_flight(trials)
        return idle

    def _idle_round(self, trials: Ints) -> Ints:
        """After a round without actions. If this one has none, rolls nothing and changes nothing, so will all."""
        stage = self.stage
        rows = stage.rows(np.ones((stage.slots, 1), bool), trials)

        def fields() -> list[Array]:
            return [column.at(rows).reshape(-1, len(trials)) for column in stage.cast.columns.values()]

        before, stage.rolled = fields(), np.zeros(stage.trials, bool)
        idle = self._round(trials)
        is_stuck = np.isin(trials, idle) & ~stage.rolled[trials] & (self.verdict[trials] == Verdict.UNDECIDED)
        stage.rolled = None
        for old, new in zip(before, fields(), strict=True):
            is_stuck &= (old == new).all(axis=0)
        self.verdict[trials[is_stuck]] = Verdict.STALEMATE
        stage.tell("can never act again, and nor can anyone else", trials[is_stuck])
        return idle

    def _everyone(self, trials: Ints) -> Ints:
        return self.stage.rows(self.came[:, :1] if self._everyone_came else self.came.take(trials, axis=1), trials)

    def _going_on(self, trials: Ints) -> Ints:
        trials = self._undecided(trials)
        return trials.compress(self.stage.cast.rounds.take(trials) < self.stage.setup.max_rounds)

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

    def _take_flight(self, trials: Ints) -> None:
        """Withdrawals and then morale, each only while the fight is undecided."""
        self.flight.withdraw(self._undecided(trials))
        self._take_stock()
        self.flight.test_morale(self._undecided(trials))
        self._take_stock()

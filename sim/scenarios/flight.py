"""Who runs from a fight, and who is left behind."""

import numpy as np

from sim.arrays import Bools, Ints
from sim.dice.keys import draw, fraction, salt

from .lines import Lines
from .stage import Stage
from .tactics import SIDES


class Flight:
    """Arrays have a row for each slot or side, and a column for each of the stage's trials."""

    def __init__(self, stage: Stage, lines: Lines, came: Bools) -> None:
        self._stage, self._lines, self._came, self._plan = stage, lines, came, stage.setup.battle
        self.broke = np.zeros((2, stage.trials), bool)
        self.fled, self.left_behind = np.zeros((2, stage.slots, stage.trials), bool)
        self._timid = [(group.withdraws_at, slots) for group, slots in stage.setup.slots() if group.withdraws_at]
        self._wavering = [side for side, tactics in enumerate(self._plan.tactics) if tactics.breaks_at is not None]

    def begin(self, is_new: Bools) -> None:
        self.broke &= ~is_new
        self.fled &= ~is_new

    @property
    def is_possible(self) -> bool:
        return bool(self._timid or self._wavering)

    def withdraw(self, trials: Ints) -> None:
        """On both sides at once, each who still stands flees if his state is as bad as he will bear."""
        if not self._timid:
            return
        stage = self._stage
        states = stage.cast.array("_state").take(trials, axis=1)
        leaving = np.zeros(states.shape, bool)
        for state, slots in self._timid:
            leaving[slots] = states[slots] >= stage.setup.rules.states.index(state)
        self._flee(leaving, trials, "has had enough, and flees")

    def test_morale(self, trials: Ints) -> None:
        """On both sides at once. When a side that has lost enough fails, all who stand flee."""
        if not self._wavering:
            return
        leaving = np.zeros((self._stage.slots, len(trials)), bool)
        for side in self._wavering:
            leaving[self._lines.sides[side]] = self.broke[side, trials] = self._breaks(side, trials)
        self._flee(leaving, trials, "flees")

    def _breaks(self, side: int, trials: Ints) -> Bools:
        stage, tactics = self._stage, self._plan.tactics[side]
        assert tactics.breaks_at is not None
        began = self._came[self._lines.sides[side]].take(trials, axis=1).sum(axis=0)
        lost = began - self._lines.standing[side].take(trials)
        must_test = lost / began >= tactics.breaks_at - 1e-9
        holds = fraction(draw(stage.trial_keys.take(trials), salt("morale", side))) < tactics.holds
        if stage.rolled is not None and tactics.holds < 1:
            stage.rolled[trials] |= must_test
        if stage.cast.log and must_test.any():
            result = "its morale holds" if holds.item() else "it breaks"
            stage.tell_of(SIDES[side], f"has {lost.item()} of {began.item()} down or fled, and {result}")
        return must_test & ~holds

    def leave_behind(self, side: int, lost: Bools) -> None:
        """In the trials that this side lost, those who are down, alive and have not fled."""
        stage, cast, slots = self._stage, self._stage.cast, self._lines.sides[side]
        helpless = cast.array("_present")[slots] & cast.array("_down")[slots] & ~cast.array("_dead")[slots]
        self.left_behind[slots] = helpless & lost
        is_fatal = self._plan.tactics[side].if_beaten == "killed"
        if is_fatal or cast.log:
            rows = np.flatnonzero(self.left_behind[slots]) + slots.start * stage.trials
            stage.tell("is left behind, and killed" if is_fatal else "is left behind", rows)
            if is_fatal:
                cast.columns["_dead"].put(rows, True)

    def _flee(self, leaving: Bools, trials: Ints, words: str) -> None:
        rows = self._stage.rows(leaving & self._lines.stands.take(trials, axis=1), trials)
        self._stage.tell(words, rows)
        self.fled.ravel()[rows] = True
        self._lines.withdraw(rows)

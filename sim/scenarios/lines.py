"""Who stands on each side, who is in its front line, and whom each attacker picks."""

import numpy as np

from sim.arrays import Bits, Bools, Ints
from sim.dice.keys import below, draw, salt

from .stage import Moment, Stage


class Lines:
    """It reads who stands from the figures. Arrays have a row for each slot or side, and a column for each trial."""

    def __init__(self, stage: Stage) -> None:
        self._stage, self._cast, self._tactics = stage, stage.cast, stage.setup.battle.tactics
        self.sides = [slice(side.start, side.stop) for side in stage.cast.sides]
        self._down, self._present = stage.cast.array("_down"), stage.cast.array("_present")
        self.stands = self._present & ~self._down
        self.standing = self.by_side(self.stands)
        self._written = stage.cast.columns["_down"].written = []

        self.can_act = self.stands.copy()
        """Who could take a turn that came now."""
        self._round_is_over = np.zeros(stage.trials, bool)
        self._is_a_duel = stage.slots == 2
        """With one a side, the front lines are whoever stands, and there is nobody to choose."""
        self._in_front = np.zeros_like(self.stands)
        self._front_size, self._front_standing = np.zeros((2, 2, stage.trials), np.int8)
        self._lined_up = np.zeros(self.stands.shape, np.uint8)
        """In a side's first rows, the slots of its front line."""

    def by_side(self, figures: Bools) -> Ints:
        """How many of these figures each side has."""
        return np.stack([figures[side].sum(axis=0, dtype=np.int8) for side in self.sides])

    def form(self, trials: Ints) -> Bools:
        """Begin a round: each side's first figures who are standing make its front line."""
        if self._is_a_duel:
            return np.ones((2, len(trials)), bool)
        self.can_act[:], self._round_is_over[:] = self.stands, False
        front = self.stands.take(trials, axis=1)
        for index, (side, tactics) in enumerate(zip(self.sides, self._tactics, strict=True)):
            size, heads = np.zeros(len(trials), np.int8), trials + side.start * self._stage.trials
            for slot in range(side.start, side.stop):
                front[slot] &= size < tactics.front
                self._in_front[slot][trials] = front[slot]
                # One who is not in front is written over, or lies past the line's end.
                self._lined_up.ravel()[size * np.intp(self._stage.trials) + heads] = slot
                size += front[slot]
            self._front_size[index][trials] = self._front_standing[index][trials] = size
        return front

    def take_stock(self) -> Ints:
        """Count again, and give the trials in which someone has fallen, fled or got up since the last count."""
        if not self._written:
            return np.empty(0, np.intp)
        rows = self._written[0] if len(self._written) == 1 else _distinct(np.concatenate(self._written))
        self._written.clear()
        stands = self._present.take(rows) & ~self._down.take(rows)
        change = stands.view(np.int8) - self.stands.take(rows).view(np.int8)
        self.stands.ravel()[rows] = stands
        count = self._stage.trials
        slots = rows // count
        trials = rows - slots * count
        lines = trials + (slots >= self.sides[1].start) * count
        np.add.at(self.standing.ravel(), lines, change)

        # When a front line has nobody standing, the round's other actions are lost.
        if not self._is_a_duel:
            np.add.at(self._front_standing.ravel(), lines, change * self._in_front.take(rows))
        broken = trials.compress((self.standing if self._is_a_duel else self._front_standing).take(lines) == 0)
        self._round_is_over[broken] = True
        self.can_act.ravel()[rows] = stands & ~self._round_is_over.take(trials)
        for slot in self.can_act if len(broken) else ():
            slot[broken] = False
        return trials

    def withdraw(self, rows: Ints) -> None:
        self._cast.columns["_present"].put(rows, False)
        self._written.append(rows)

    def targets(self, rows: Ints, moment: Moment) -> Ints:
        """A standing foe in the front line for each of these figures."""
        count = self._stage.trials
        if self._is_a_duel:  # row + count or row - count: unsigned, one that is below 0 is never the lesser
            foes = rows + count
            return np.minimum(foes.view(np.uintp), (rows - count).view(np.uintp), out=foes.view(np.uintp)).view(np.intp)
        trials = rows - rows // count * count
        luck = draw(self._stage.keys.take(rows), moment)
        of_b, foes = rows >= self.sides[1].start * count, np.empty_like(rows)
        for side, places in enumerate([(~of_b).nonzero()[0], of_b.nonzero()[0]]):
            if len(places):
                foes[places] = self._pick(
                    self._tactics[side].targeting, 1 - side, trials.take(places), luck.take(places)
                )
        return foes

    def _pick(self, targeting: str, side: int, trials: Ints, luck: Bits) -> Ints:
        slots, count = self.sides[side], self._stage.trials
        if targeting == "weakest":
            states = self._cast.array("_state")[slots].take(trials, axis=1)
            return self._first_best((states + 1) * self._open(side, trials), side, trials)
        if targeting == "focus":
            foes = self._lined_up[slots.start].take(trials) * np.intp(count) + trials
            (fallen,) = (~self.stands.take(foes)).nonzero()
            foes[fallen] = self._first_best(self._open(side, trials[fallen]), side, trials[fallen])
            return foes
        return self._at_random(side, trials, luck, tries=1 + (slots.stop - slots.start) // 8)

    def _at_random(self, side: int, trials: Ints, luck: Bits, tries: int) -> Ints:
        """Any of the line as it was formed, and again if he is down. So a longer line takes no longer."""
        count, bits = self._stage.trials, draw(luck, salt("target", tries))
        if not tries:
            so_far = self._open(side, trials).cumsum(axis=0, dtype=np.int8)
            before_him = (so_far <= below(bits, so_far[-1])).sum(axis=0)
            return (before_him + self.sides[side].start) * count + trials
        place = below(bits, self._front_size[side].take(trials)) + np.intp(self.sides[side].start)
        foes = self._lined_up.take(place * count + trials) * np.intp(count) + trials
        if len(fallen := (~self.stands.take(foes)).nonzero()[0]):
            foes[fallen] = self._at_random(side, trials.take(fallen), luck.take(fallen), tries - 1)
        return foes

    def _open(self, side: int, trials: Ints) -> Bools:
        """Who of a side can be attacked."""
        slots = self.sides[side]
        return self.stands[slots].take(trials, axis=1) & self._in_front[slots].take(trials, axis=1)

    def _first_best(self, scores: Ints | Bools, side: int, trials: Ints) -> Ints:
        return (scores.argmax(axis=0) + self.sides[side].start) * self._stage.trials + trials


def _distinct(rows: Ints) -> Ints:
    rows.sort()
    return rows[np.diff(rows, prepend=-1) > 0]

"""Who stands on each side, who is in its front line, and whom each attacker picks."""

import numpy as np

from sim.arrays import Bits, Bools, Ints
from sim.dice.keys import below, draw, salt

from .stage import Stage


class Lines:
    """It reads who stands from the figures. Arrays have a row for each slot or side, and a column for each trial."""

    def __init__(self, stage: Stage) -> None:
        self._stage, self._cast, self._tactics = stage, stage.cast, stage.setup.battle.tactics
        self.sides = [slice(side.start, side.stop) for side in stage.cast.sides]
        self._written: list[Ints] = []
        self.stands, self.can_act = np.zeros((2, stage.slots, stage.trials), bool)
        """Who is neither down nor fled, and who could take a turn that came now."""
        self.standing = np.zeros((2, stage.trials), np.int8)
        self._round_is_over = np.zeros(stage.trials, bool)
        self._is_a_duel = stage.slots == 2
        """With one a side, the front lines are whoever stands, and there is nobody to choose."""
        if not self._is_a_duel:
            self._in_front = np.zeros_like(self.stands)
            self._front_size, self._front_standing = np.zeros((2, 2, stage.trials), np.int8)
            self._width = max(
                min(side.stop - side.start, own.front + 1) for side, own in zip(self.sides, self._tactics, strict=True)
            )
            self._lined_up = np.zeros((2 * stage.trials, self._width), np.int32)
            """The rows in each front line as it was formed. A line's number is `side * trials + trial`."""

    def watch(self) -> None:
        """Count everyone afresh, and from now on follow who falls, flees or gets up."""
        self._down, self._present = self._cast.array("_down"), self._cast.array("_present")
        self.can_act[:] = self.stands[:] = self._present & ~self._down
        self.standing[:], self._round_is_over[:] = self.by_side(self.stands), False
        self._cast.columns["_down"].written = self._written

    def look_away(self) -> None:
        self._cast.columns["_down"].written = None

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
            size, heads = np.zeros(len(trials), np.int8), (trials + index * self._stage.trials) * self._width
            for slot in range(side.start, side.stop):
                front[slot] &= size < tactics.front
                self._in_front[slot][trials] = front[slot]
                # One who is not in front is written over, or lies past the line's end.
                self._lined_up.ravel()[heads + size] = trials + slot * self._stage.trials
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

    def targets(self, rows: Ints, luck: Bits) -> Ints:
        """A standing foe in the front line for each of these figures."""
        count = self._stage.trials
        if self._is_a_duel:  # row + count or row - count: unsigned, one that is below 0 is never the lesser
            foes = rows + count
            return np.minimum(foes.view(np.uintp), (rows - count).view(np.uintp), out=foes.view(np.uintp)).view(np.intp)
        lines = rows - rows // count * count
        lines += (rows < self.sides[1].start * count) * count
        of_a, of_b = (tactics.targeting for tactics in self._tactics)
        if of_a == of_b:
            return self._pick(of_a, lines, luck)
        foes, is_a = np.empty_like(rows), lines >= count
        for targeting, places in ((of_a, is_a.nonzero()[0]), (of_b, (~is_a).nonzero()[0])):
            foes[places] = self._pick(targeting, lines.take(places), luck.take(places))
        return foes

    def _pick(self, targeting: str, lines: Ints, luck: Bits, attempt: int = 0) -> Ints:
        """Try one of the line as it was formed, so that a longer line takes no longer. If he is down, look closer."""
        bits = draw(luck, salt("target", attempt))
        if targeting == "weakest" or attempt > (self._width // 16 if targeting == "random" else 0):
            return self._pick_among_all(targeting, lines, bits)
        places = lines * self._width
        if targeting == "random":
            places += below(bits, self._front_size.take(lines))
        foes = self._lined_up.take(places).astype(np.intp)
        if len(fallen := (~self.stands.take(foes)).nonzero()[0]):
            foes[fallen] = self._pick(targeting, lines.take(fallen), luck.take(fallen), attempt + 1)
        return foes

    def _pick_among_all(self, targeting: str, lines: Ints, bits: Bits) -> Ints:
        """Arrays here have a row for each place in a line."""
        rows = self._lined_up.take(lines, axis=0).T.astype(np.intp, order="C")
        is_open = self.stands.take(rows) & (
            np.arange(self._width, dtype=np.int8)[:, None] < self._front_size.take(lines)
        )
        if targeting == "weakest":
            states = (self._cast.array("_state").take(rows) + 1) * is_open
            is_open &= states == states.max(axis=0)
        so_far = is_open.cumsum(axis=0, dtype=np.int8)
        passed_over = below(bits, so_far[-1]).astype(np.int8) if targeting == "random" else 0
        place = (so_far <= passed_over).sum(axis=0, dtype=np.int8)
        return rows.take(place * np.intp(len(lines)) + np.arange(len(lines)))


def _distinct(rows: Ints) -> Ints:
    rows.sort()
    is_first = np.ones(len(rows), bool)
    is_first[1:] = rows[1:] != rows[:-1]
    return rows.compress(is_first)

"""The figures of a block of trials, and the dice that belong to each."""

from collections.abc import Iterator, Sequence

import numpy as np

from sim.arrays import Ints
from sim.dice import Watcher
from sim.dice.keys import branch, salt, trial_keys
from sim.systems.figures import Cast, Figures
from sim.systems.sheets import Options

from .cell import Group, Piece


class Stage:
    """Each figure of the setup has a slot, and its row in a trial is `trial * slots + slot`."""

    def __init__(self, pieces: Sequence[Piece], watcher: Watcher | None) -> None:
        self.setup = setup = pieces[0].cell.setup
        self.trials = sum(piece.stop - piece.start for piece in pieces)
        self.piece = np.arange(len(pieces)).repeat([piece.stop - piece.start for piece in pieces])
        """Which piece each trial is from."""

        keys = np.concatenate([trial_keys(cell.seed, np.arange(start, stop)) for cell, start, stop in pieces])
        slots = list(_slots(setup.groups))
        self.keys = np.stack([branch(keys, salt(*identity)) for _, identity, _ in slots], axis=1).ravel()
        self.slots = len(slots)

        sheets = [sheet for piece in pieces for sheet in piece.cell.sheets]
        kinds = np.stack([self.piece * len(setup.groups) + group for group, _, _ in slots], axis=1).ravel()
        self.cast = Cast(setup.rules.figures, setup.rules.states, Options(sheets, kinds), watcher)
        if watcher:
            watcher.cast([name for _, _, name in slots] * self.trials)

    def rows(self, trials: Ints, slots: range | None = None) -> Ints:
        """The rows of these slots (by default all) in these trials, a trial at a time."""
        slots, first = slots or range(self.slots), trials * self.slots
        if len(slots) > 4:  # numpy is slow along a short last axis, and so is a Python loop along a long one
            return np.add.outer(first, slots).ravel()
        return np.stack([first + slot for slot in slots], axis=1).ravel()

    def figures(self, rows: Ints, moment: object) -> Figures:
        """These rows, each with his own dice for this moment."""
        return self.cast.view(rows, self.keys.take(rows), salt(moment))

    def everyone(self, moment: object) -> Figures:
        return self.cast.view(np.arange(len(self.keys)), self.keys, salt(moment))

    def make_everyone(self) -> None:
        self.cast.heading("Rolling up")
        self.setup.rules.make(self.everyone("make"))


def _slots(groups: Sequence[Group]) -> Iterator[tuple[int, tuple[str, int, int], str]]:
    """Each figure's group, identity and name.

    His dice follow from his side, his group's place on it and his place in the group. So one more goon changes
    nobody else's luck, and a battle of one against one rolls the duel's dice.
    """
    for index, group in enumerate(groups):
        place = sum(earlier.side == group.side for earlier in groups[:index])
        for member in range(group.size):
            name = group.name or group.side
            yield index, (group.side, place, member), f"{name} {member + 1}" if group.size > 1 else name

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
    """Each figure of the setup has a slot, and its row in a trial is `slot * trials + trial`."""

    def __init__(self, pieces: Sequence[Piece], watcher: Watcher | None) -> None:
        self.setup = setup = pieces[0].cell.setup
        self.trials = sum(piece.stop - piece.start for piece in pieces)
        self.piece = np.arange(len(pieces)).repeat([piece.stop - piece.start for piece in pieces])
        """Which piece each trial is from."""

        keys = trial_keys(setup.seed, np.concatenate([np.arange(piece.start, piece.stop) for piece in pieces]))
        slots = list(_slots(setup.groups))
        self.keys = np.concatenate([branch(keys, salt(*identity)) for _, identity, _ in slots])
        self.rows = np.arange(len(self.keys)).reshape(len(slots), self.trials)

        sheets = [sheet for piece in pieces for sheet in piece.cell.sheets]
        kinds = np.add.outer([group for group, _, _ in slots], self.piece * len(setup.groups)).ravel()
        self.cast = Cast(setup.rules.figures, setup.rules.states, Options(sheets, kinds), watcher)
        if watcher:
            watcher.cast([name for _, _, name in slots for _ in range(self.trials)])

    def figures(self, rows: Ints, moment: object) -> Figures:
        """These rows, each with his own dice for this moment."""
        return self.cast.view(rows, self.keys.take(rows), salt(moment))

    def everyone(self, moment: object) -> Figures:
        return self.cast.view(self.rows.ravel(), self.keys, salt(moment))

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

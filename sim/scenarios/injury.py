"""An injury case: one harm to a fresh figure, then recovery."""

from collections.abc import Sequence
from typing import NamedTuple

from sim.dice import Watcher
from sim.systems.sheets import Options, Sheets

from .cell import Piece, Scenario, Setup
from .fates import Fates, fate_measures, recover
from .measures import Measure
from .stage import Stage


class Outcome(NamedTuple):
    fates: Fates


class Injury(Scenario):
    noun = "cases"
    sides = ("target",)
    fights = False

    def play(self, pieces: Sequence[Piece], watcher: Watcher | None = None) -> Outcome:
        stage = Stage(pieces, watcher)
        stage.make_everyone()
        stage.cast.heading("The injury")
        target = stage.everyone("injury")
        harm = Sheets(Options([piece.cell.harm for piece in pieces], stage.piece), target.rows)
        stage.setup.rules.injure(target, harm, stage.setup.care)
        return Outcome(recover(stage.setup, stage.everyone("recovery"), slots=1))

    def measures(self, setup: Setup) -> list[Measure]:
        return list(fate_measures(setup))

    def headline(self, setup: Setup) -> list[str]:
        return ["hurt", "down", "dead", "ready_by.30", "downtime_mean"]

    def block_size(self, setup: Setup) -> int:
        return 2**17

    def effort(self, setup: Setup) -> float:
        return 0.5

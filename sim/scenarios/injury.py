"""An injury case: one harm to a fresh figure, then recovery."""

import numpy as np

from sim.dice.keys import salt

from . import verbs
from .cell import Scenario, Setup
from .fates import read_own_metrics, recover
from .measures import Measure
from .outcome import Outcome, figure_measures
from .stage import Stage


class Injury(Scenario):
    noun = "cases"
    sides = ("target",)
    fights = False

    def play(self, stage: Stage) -> Outcome:
        stage.make_everyone()
        stage.cast.heading("The injury")
        everyone = np.arange(stage.trials)
        stage.serve(verbs.injure, everyone, salt("injure"))
        return Outcome(recover(stage, everyone), read_own_metrics(stage), stage.cast.referee.fired)

    def measures(self, setup: Setup) -> list[Measure]:
        return list(figure_measures(setup, setup.groups[0].who, slice(1)))

    def headline(self, setup: Setup) -> list[str]:
        return ["hurt", "down", "dead", "ready_by.30", "downtime_mean"]

    def block_size(self, setup: Setup) -> int:
        return 2**19

    def effort(self, setup: Setup) -> float:
        return 0.5

"""What becomes of a figure once the blows stop."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from sim.arrays import Array, Bools, Floats, Ints
from sim.dice.keys import salt
from sim.systems import Care
from sim.systems.metrics import OwnMetric, metrics_of
from sim.systems.model import INSTANT

from . import verbs
from .cell import Setup
from .stage import Stage


@dataclass(frozen=True)
class Fates:
    """Each array has a row for each figure and a column for each trial."""

    state: Ints
    hurt: Bools
    down: Bools
    dead: Bools
    maimed: Bools
    downtime: Floats
    """Infinite for the dead and the unhealed."""

    @cached_property
    def days_out(self) -> Floats:
        return whole_days(self.downtime)


def whole_days(downtime: Floats) -> Floats:
    """To the nearest day, halves up, since games are not played to the minute."""
    return np.floor(downtime + (0.5 + INSTANT))


def give_care(stage: Stage, fought: Bools, left_behind: Bools) -> None:
    """The first of a side who tends, and is on his feet, improves its care. The abandoned have only a bed."""
    setup, column = stage.setup, stage.cast.columns["_care"]
    on_his_feet = fought & ~stage.cast.array("_down")
    for place, (group, slots) in reversed(list(enumerate(setup.slots()))):
        if group.tends:
            cares = [column.encoded(piece.cell.setup.groups[place].tends) for piece in stage.pieces]
            (trials,) = on_his_feet[slots].any(axis=0).nonzero()
            side, codes = setup.side(group.side), np.repeat(cares, stage.sizes).take(trials)
            for slot in range(side.start, side.stop):
                column.put(slot * stage.trials + trials, codes)
    for name, tactics in zip("ab", setup.battle.tactics, strict=True):
        if tactics.if_beaten == "abandoned":
            rows = left_behind[setup.side(name)].ravel().nonzero()[0] + setup.side(name).start * stage.trials
            column.put(rows, column.encoded(_bed_rest(setup.rules.care)))


@cache
def _bed_rest(care: type[Care]) -> Care:
    return care(level="rest")


def recover(stage: Stage, rows: Ints, moment: object) -> Fates:
    """Read each figure's state, and see the hurt among these rows through to the horizon."""
    cast, horizon = stage.cast, stage.setup.horizon_days
    state, hurt, down = cast.array("_state").copy(), cast.array("_hurt_at") > 0, cast.array("_down").copy()
    cast.heading("Recovery")
    cast.in_recovery = True
    stage.serve(verbs.recover, rows, salt(moment, "recover"), horizon)
    cast.in_recovery = False

    dead, downtime = cast.array("_dead").copy(), cast.array("downtime").copy()
    downtime.ravel()[(dead | (downtime > horizon + INSTANT)).ravel().nonzero()] = np.inf
    fates = Fates(state, hurt, down, dead, cast.array("maimed") & ~dead, downtime)
    if cast.record:
        cast.heading("In the end")
        for row in rows.tolist():
            cast[row].note(_in_words(fates, row))
    return fates


def _in_words(fates: Fates, row: int) -> str:
    if fates.dead.item(row):
        return "is dead"
    if not fates.hurt.item(row):
        return "is unhurt"
    maimed, days = "maimed, and " if fates.maimed.item(row) else "", fates.downtime.item(row)
    if days == np.inf:
        return f"is {maimed}still not well at the horizon"
    return f"is {maimed}well after {round(days, 2):,g} {'day' if days == 1 else 'days'}"


def own_metrics(setup: Setup) -> list[OwnMetric]:
    """Those of the ruleset's own that this scenario has."""
    found = metrics_of(type(setup.rules))
    return [each for each in found if not (each.injury_only if setup.scenario.fights else each.of_fights)]


def read_own_metrics(stage: Stage) -> dict[str, Array]:
    """For each figure, or for each fight, with NaN where there is none."""
    found: dict[str, Any] = {}
    for metric in own_metrics(stage.setup):
        verb, slots = (verbs.fight_metric, 1) if metric.of_fights else (verbs.figure_metric, stage.slots)
        rows, moment = np.arange(slots * stage.trials), salt("metric", metric.name)
        (values,) = stage.serve(verb, rows, moment, metric.name, bool(metric.is_share), answers=1)
        found[metric.name] = values.reshape(slots, -1)
    return found

"""What becomes of a figure once the blows stop."""

from dataclasses import dataclass, fields
from functools import cache, cached_property

import numpy as np

from sim.arrays import Array, Bools, Floats, Ints
from sim.dice.keys import salt
from sim.systems import Care
from sim.systems.metrics import OwnMetric, metrics_of
from sim.systems.model import INSTANT

from . import verbs
from .cell import Setup
from .stage import Stage, Verb
from .tactics import SIDES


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

    @cached_property
    def unhealed(self) -> Bools:
        return np.isinf(self.downtime) & ~self.dead

    def of(self, slots: slice) -> "Fates":
        return Fates(*(getattr(self, field.name)[slots] for field in fields(self)))


def whole_days(downtime: Floats) -> Floats:
    """To the nearest day, halves up, since games are not played to the minute."""
    return np.floor(downtime + (0.5 + INSTANT))


def give_care(stage: Stage, fought: Bools, left_behind: Bools) -> None:
    """Say who is to have other care than his side's. Each flag has a row for each figure, and a column for a trial."""
    on_his_feet = fought & ~stage.cast.array("_down")
    for side, tactics in zip(SIDES, stage.setup.battle.tactics, strict=True):
        _tend(stage, side, on_his_feet)
        slots = stage.setup.side(side)
        rows = np.flatnonzero(left_behind[slots]) + slots.start * stage.trials
        if tactics.if_beaten == "rescued":
            stage.tell("is rescued, and gets his side's care", rows)
        elif tactics.if_beaten == "abandoned":
            stage.tell("is abandoned, with a bed and no doctor", rows)
            care = stage.cast.columns["_care"]
            care.put(rows, care.encoded(_bed_rest(stage.setup.rules.care)))


def _tend(stage: Stage, side: str, on_his_feet: Bools) -> None:
    """The first of a side who tends, and is on his feet, gives it his care."""
    care, everyone = stage.cast.columns["_care"], stage.setup.side(side)
    untended = np.ones(stage.trials, bool)
    for place, (group, slots) in enumerate(stage.setup.slots()):
        if group.side != side or not group.tends:
            continue
        trials = np.flatnonzero(untended & on_his_feet[slots].any(axis=0))
        untended[trials] = False
        by_piece = [care.encoded(piece.cell.setup.groups[place].tends) for piece in stage.pieces]
        by_trial = np.repeat(by_piece, stage.sizes).take(trials)
        for slot in range(everyone.start, everyone.stop):
            care.put(slot * stage.trials + trials, by_trial)
        if stage.cast.log:
            first = slots.start + on_his_feet[slots].take(trials, axis=1).argmax(axis=0)
            stage.tell(f"tends his side, whose care is now: {group.tends}", first * stage.trials + trials)


@cache
def _bed_rest(care: type[Care]) -> Care:
    return care(level="rest")


def recover(stage: Stage, rows: Ints) -> Fates:
    """Read each figure's state, and see the hurt among these rows through to the horizon."""
    cast, horizon = stage.cast, stage.setup.horizon_days
    state, hurt, down = cast.array("_state").copy(), cast.array("_hurt_at") > 0, cast.array("_down").copy()
    cast.heading("Recovery")
    cast.in_recovery = True
    stage.serve(verbs.recover, rows, salt("recover"), horizon)
    cast.in_recovery = False

    dead, downtime = cast.array("_dead").copy(), cast.array("downtime").copy()
    downtime.ravel()[(dead | (downtime > horizon + INSTANT)).ravel().nonzero()] = np.inf
    fates = Fates(state, hurt, down, dead, cast.array("maimed") & ~dead, downtime)
    if cast.log:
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
    found = {}
    for metric in own_metrics(stage.setup):
        if metric.of_fights:
            values = _read(stage, verbs.fight_metric, metric, np.arange(stage.trials))
        else:
            values = read_figure_metric(stage, metric, np.arange(stage.slots * stage.trials))
        found[metric.name] = values.reshape(-1, stage.trials)
    return found


def read_figure_metric(stage: Stage, metric: OwnMetric, rows: Ints) -> Array:
    return _read(stage, verbs.figure_metric, metric, rows)


def _read(stage: Stage, verb: Verb, metric: OwnMetric, rows: Ints) -> Array:
    (values,) = stage.serve(verb, rows, salt("metric", metric.name), metric.name, bool(metric.is_share), answers=1)
    return values

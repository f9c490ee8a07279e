"""What is known of an injury case, a duel or a battle once it is over, and the measures of its figures."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from sim.arrays import Array, Bools
from sim.systems.metrics import OwnMetric

from .cell import Setup
from .fates import Fates, own_metrics
from .measures import Measure, Sample, Who, distribution, over_figures


@dataclass(frozen=True)
class Outcome:
    fates: Fates
    own: dict[str, Array]
    """The ruleset's own metrics."""
    fired: Array
    """How often each house rule fired."""


BEFALLS = {
    "hurt": "is hurt",
    "down": "goes down",
    "dead": "dies",
    "maimed": "is maimed",
    "fled": "flees",
    "left_behind": "is left behind",
    "unhealed": "lives but is still not well at horizon_days",
}
"""What can happen to a figure, in words that follow his name."""


def figure_measures(setup: Setup, who: Who, slots: slice) -> Iterator[Measure]:
    """Of the figures in these slots: a group, or a whole side."""

    def share(what: str, words: str, read: Callable[[Any], Bools], which: str | int = "") -> Measure:
        def sample(outcome: Outcome) -> Sample:
            return over_figures(read(outcome))

        return Measure(who, what, sample, f"{who.words} {words}", unit, which=which)

    def in_state(index: int) -> Callable[[Outcome], Bools]:
        return lambda outcome: outcome.fates.state[slots] == index

    def ready_by(day: int) -> Callable[[Outcome], Bools]:
        return lambda outcome: outcome.fates.days_out[slots] <= day

    def flag(path: str) -> Callable[[Outcome], Bools]:
        return lambda outcome: attrgetter(path)(outcome)[slots]

    def downtime(outcome: Outcome) -> Sample:
        fates = outcome.fates.of(slots)
        return distribution(fates.downtime, fates.hurt & ~fates.dead, setup.horizon_days)

    unit = f"of {setup.scenario.noun}"
    for index, state in enumerate(() if who.pooled else setup.rules.states):
        yield share("state", f"is in state {state} when the blows stop", in_state(index), state)
    for what in ("hurt", "down", "dead", "maimed"):
        yield share(what, BEFALLS[what], flag(f"fates.{what}"))
    for what in ("fled", "left_behind") if setup.scenario.fights else ():
        yield share(what, BEFALLS[what], flag(what))
    for day in setup.ready_days:
        yield share("ready_by", f"is alive and well by day {day}", ready_by(day), day)
    yield share("unhealed", BEFALLS["unhealed"], flag("fates.unhealed"))
    yield Measure(
        who,
        "downtime",
        downtime,
        f"time out of play for {who.words}" if who.side else "time out of play",
        "days",
        kind="distribution",
        most=setup.horizon_days,
        percentiles=(50, 90, 99),
        among_living=True,
    )
    for metric in own_metrics(setup):
        if not metric.of_fights:
            yield own_measure(metric, who, partial(own_sample, metric, slots), unit)


def own_sample(metric: OwnMetric, slots: slice, outcome: Outcome) -> Sample:
    """One of the ruleset's own metrics, which is NaN for those whom it leaves out."""
    values = outcome.own[metric.name][slots]
    counted = ~outcome.fates.dead[slots] if metric.among_living else None
    if values.dtype.kind == "f":
        counted = ~np.isnan(values) if counted is None else counted & ~np.isnan(values)
    return over_figures(values if values.dtype == bool else np.nan_to_num(values.astype(float)), counted)


def own_measure(metric: OwnMetric, who: Who, sample: Callable[[Any], Sample], unit: str) -> Measure:
    """Words that begin in lower case follow the figure's name, as in `is awake`. Others stand by themselves."""
    measure = partial(
        Measure, who, "", sample, which=metric.name, is_users=metric.is_users, among_living=metric.among_living
    )
    words = f"{metric.words}, for {who.words}" if who.words else metric.words
    if not metric.is_share:
        return measure(words, "", lead=f"{words}: on average", kind="mean", least=-np.inf, most=np.inf)
    if who.words and metric.words[0].islower():
        return measure(f"{who.words} {metric.words}", unit)
    return measure(words, unit, lead=f"{words}: in")

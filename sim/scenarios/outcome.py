"""What is known of an injury case, a duel or a battle once it is over, and the measures of its figures."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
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


def figure_measures(setup: Setup, who: Who, slots: slice, with_states: bool = True) -> Iterator[Measure]:
    """Of the figures in these slots: a group, or a whole side."""

    def share(what: str, words: str, read: Callable[[Any], Bools], which: str | int = "") -> Measure:
        def sample(outcome: Outcome) -> Sample:
            return over_figures(read(outcome))

        return Measure(who, what, sample, f"{who.words} {words}", f"of {setup.scenario.noun}", which=which)

    def in_state(index: int) -> Callable[[Outcome], Bools]:
        return lambda outcome: outcome.fates.state[slots] == index

    def ready_by(day: int) -> Callable[[Outcome], Bools]:
        return lambda outcome: outcome.fates.days_out[slots] <= day

    def unhealed(outcome: Outcome) -> Bools:
        return np.isinf(outcome.fates.downtime[slots]) & ~outcome.fates.dead[slots]

    def downtime(outcome: Outcome) -> Sample:
        fates = outcome.fates
        return distribution(fates.downtime[slots], fates.hurt[slots] & ~fates.dead[slots], setup.horizon_days)

    for index, state in enumerate(setup.rules.states if with_states else ()):
        yield share("state", f"is in state {state} when the blows stop", in_state(index), state)
    yield share("hurt", "is hurt", lambda outcome: outcome.fates.hurt[slots])
    yield share("down", "goes down", lambda outcome: outcome.fates.down[slots])
    yield share("dead", "dies", lambda outcome: outcome.fates.dead[slots])
    yield share("maimed", "is maimed", lambda outcome: outcome.fates.maimed[slots])
    if setup.scenario.fights:
        yield share("fled", "flees", lambda outcome: outcome.fled[slots])
        yield share("left_behind", "is left behind", lambda outcome: outcome.left_behind[slots])
    for day in setup.ready_days:
        yield share("ready_by", f"is alive and well by day {day}", ready_by(day), day)
    yield share("unhealed", "lives but is not well by the horizon", unhealed)
    yield Measure(
        who,
        "downtime",
        downtime,
        f"downtime for {who.words}",
        "days",
        kind="distribution",
        most=setup.horizon_days,
        percentiles=(50, 90, 99),
        among_living=True,
    )
    for metric in own_metrics(setup):
        if not metric.of_fights:
            yield own_measure(setup, metric, who, slots)


def own_measure(setup: Setup, metric: OwnMetric, who: Who, slots: slice) -> Measure:
    """Words that begin in lower case follow the figure's name, as in `is awake`. Others stand by themselves."""

    def sample(outcome: Outcome) -> Sample:
        values = outcome.own[metric.name][slots]
        counted = ~outcome.fates.dead[slots] if metric.among_living else None
        if values.dtype.kind == "f":
            counted = ~np.isnan(values) if counted is None else counted & ~np.isnan(values)
        return over_figures(values if values.dtype == bool else np.nan_to_num(values.astype(float)), counted)

    words = f"{metric.words}, for {who.words}" if who.words else metric.words
    facts: dict[str, Any] = {"which": metric.name, "among_living": metric.among_living}
    if not metric.is_share:
        return Measure(
            who, "", sample, words, "", lead=f"{words}: on average", kind="mean", least=-np.inf, most=np.inf, **facts
        )
    if who.words and metric.words[0].islower():
        return Measure(who, "", sample, f"{who.words} {metric.words}", f"of {setup.scenario.noun}", **facts)
    return Measure(who, "", sample, words, f"of {setup.scenario.noun}", lead=f"{words}: in", **facts)

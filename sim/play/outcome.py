"""What some trials came to, and the measures of the figures in an injury case, a duel or a battle."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from sim.arrays import Array, Bools, Floats
from sim.metric_catalogue import (
    DEAD,
    DOWN,
    DOWNTIME,
    DOWNTIME_OF_A_CASE,
    FLED,
    HURT,
    LEFT_BEHIND,
    MAIMED,
    READY_BY,
    STATE,
    UNHEALED,
    Meaning,
)
from sim.systems.metrics import OwnMetric, word_of
from sim.systems.model import HALF_A_DAY

from .cell import Setup
from .measures import NOBODY, Measure, Sample, Who, distribution, over_figures

FATES: dict[tuple[str, str], Any] = {
    **{("places", name): bool for name in ("hurt", "down", "dead", "maimed")},
    ("places", "state"): np.int8,
    ("places", "downtime"): float,
    ("places", "metrics"): float,
    ("trial", "fired"): np.int32,
    ("trial", "took_effect"): np.int32,
}


@dataclass(frozen=True)
class Outcome:
    """The fields of each trial's records as it left them. Every array has the trials along its last axis."""

    arrays: Mapping[tuple[str, str], Array]
    objects: Sequence[Any]
    """What the codes in a field of objects stand for."""

    def part(self, trials: slice) -> "Outcome":
        return Outcome({place: array[..., trials] for place, array in self.arrays.items()}, self.objects)

    def listed(self, table: str, name: str) -> Array:
        """A field that is a list, by item and slot."""
        return self.arrays[table, name]

    def of(self, table: str, name: str) -> Array:
        """A field, by slot."""
        return self.arrays[table, name][0]

    def trial(self, name: str) -> Array:
        return self.of("trial", name)[0]

    def places(self, name: str) -> Array:
        return self.of("places", name)

    @cached_property
    def days_out(self) -> Floats:
        return whole_days(self.places("downtime"))

    @cached_property
    def unhealed(self) -> Bools:
        return np.isinf(self.places("downtime")) & ~self.places("dead")


def whole_days(downtime: Floats) -> Floats:
    """To the nearest day, halves up, since games are not played to the minute."""
    return np.floor(downtime + HALF_A_DAY)


def figure_measures(setup: Setup, who: Who, slots: slice) -> Iterator[Measure]:
    """Of the figures in these slots: a group, or a whole side."""

    def flag(name: str, outcome: Outcome) -> Bools:
        return outcome.places(name)[slots]

    def in_state(index: int, outcome: Outcome) -> Bools:
        return outcome.places("state")[slots] == index

    def ready_by(day: int, outcome: Outcome) -> Bools:
        return outcome.days_out[slots] <= day

    def downtime(outcome: Outcome) -> Sample:
        days, hurt, dead = (outcome.places(name)[slots] for name in ("downtime", "hurt", "dead"))
        return distribution(days, hurt & ~dead, setup.horizon_days)

    def own_values(at: int, outcome: Outcome) -> Floats:
        return outcome.listed("places", "metrics")[at, slots]

    for index, state in enumerate(() if who.pooled else setup.rules.states):
        yield Measure(STATE, partial(in_state, index), who, state)
    for meaning in (HURT, DOWN, DEAD, MAIMED, *((FLED, LEFT_BEHIND) if setup.scenario.fights else ())):
        yield Measure(meaning, partial(flag, meaning.name), who)
    for day in setup.ready_days:
        yield Measure(READY_BY, partial(ready_by, day), who, day)
    yield Measure(UNHEALED, lambda outcome: outcome.unhealed[slots], who)
    yield Measure(DOWNTIME if who.side else DOWNTIME_OF_A_CASE, downtime, who, most=setup.horizon_days)
    for at, metric in enumerate(each for each in setup.own_metrics if not each.of_fights):
        measure = own_measure(metric, partial(own_sample, metric, "places", at, slots), who)
        yield replace(measure, of_figures=partial(own_values, at))


def own_sample(metric: OwnMetric, table: str, at: int, slots: slice, outcome: Outcome) -> Sample:
    """One of the ruleset's own metrics, which is NaN for those whom it leaves out."""
    values = outcome.listed(table, "metrics")[at, slots]
    counted = values == values
    amounts = values == 1 if metric.is_share else values
    return over_figures(amounts) if counted.all() else over_figures(np.where(counted, amounts, False), counted)


def own_measure(metric: OwnMetric, reader: Callable[[Outcome], Sample], who: Who = NOBODY) -> Measure:
    """Words that begin in lower case follow the figure's name, as in `is awake`. Others stand by themselves."""
    if metric.choices:
        return Measure(_meaning_of_a_word(metric, who), reader, who, word_of(metric.choices[metric.choice]))
    own = metric.words.replace("{", "{{").replace("}", "}}")
    words = own + ", for {who}" if who.words else own
    if not metric.is_share:
        meaning = Meaning("", words, "", lead=f"{words}: on average", kind="mean", least=-np.inf)
    elif who.words and own[0].islower():
        meaning = Meaning("", "{who} " + own)
    else:
        meaning = Meaning("", words, lead=f"{words}: in")
    meaning = replace(
        meaning, is_users=metric.is_users, among_living=metric.among_living, in_party_table=metric.in_party_table
    )
    return Measure(meaning, reader, who, metric.name, 1 if metric.is_share else np.inf)


def _meaning_of_a_word(metric: OwnMetric, who: Who) -> Meaning:
    """Such as `Mara's fate is buried`."""
    column = metric.method.replace("_", " ") + " is {which}"
    words = "{who}'s " + column if who.words else column
    return Meaning(metric.method, words, column=column, is_users=metric.is_users, is_a_word=True, title=metric.words)

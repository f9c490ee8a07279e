"""What becomes of a figure once the blows stop, and the measures of that."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.arrays import Bools, Floats, Ints, Numbers
from sim.systems.figures import Figures

from .cell import Setup
from .measures import Measure, Sample, Who, distribution, over_figures

INSTANT = 1e-9
"""Days of grace on a deadline, since floats can put 0.1 + 1.1 just after 1.2."""


@dataclass(frozen=True)
class Fates:
    """Each array has a row for each figure and a column for each trial."""

    state: Ints
    down: Bools
    dead: Bools
    maimed: Bools
    downtime: Floats
    """Infinite for the dead and the unhealed."""
    extras: dict[str, Numbers]

    def of(self, slots: slice) -> "Fates":
        extras = {name: values[slots] for name, values in self.extras.items()}
        return Fates(
            self.state[slots], self.down[slots], self.dead[slots], self.maimed[slots], self.downtime[slots], extras
        )


def whole_days(downtime: Floats) -> Floats:
    """To the nearest day, halves up, since games are not played to the minute."""
    return np.floor(downtime + 0.5 + INSTANT)


def recover(setup: Setup, figures: Figures, slots: int) -> Fates:
    """Read each figure's state, and see the hurt through to the horizon."""
    state, down, alive = figures.state, figures.down, figures.alive
    figures.cast.heading("Recovery")
    figures.dead = ~alive
    hurt, horizon = alive & (state > 0), setup.horizon_days + INSTANT
    if hurt.any():
        setup.rules.recover(figures[hurt], setup.care, horizon)
    dead, downtime = figures.dead, figures.downtime
    maimed, lost = figures.maimed & ~dead, dead | (downtime > horizon)
    downtime[lost.nonzero()] = np.inf

    figures.cast.heading("In the end")
    figures.note("is unhurt", state == 0)
    figures.note("is dead", dead)
    figures.note("is maimed", maimed)
    figures.note("is still not well at the horizon", lost & ~dead)
    figures.note("is well after {days} days", hurt & ~lost, days=downtime)

    def by_slot(column: Numbers) -> Numbers:
        return np.ascontiguousarray(column.reshape(-1, slots).T)

    extras = {name: by_slot(getattr(figures, name)) for name in setup.rules.extras}
    return Fates(by_slot(state), by_slot(down), by_slot(dead), by_slot(maimed), by_slot(downtime), extras)


def fate_measures(setup: Setup) -> Iterator[Measure]:
    """A figure's measures, for each group. They read `outcome.fates`."""
    start = 0
    for group in setup.groups:
        yield from _measures(setup, group.who, slice(start, start + group.size))
        start += group.size


def _measures(setup: Setup, who: Who, slots: slice) -> Iterator[Measure]:
    def reading(read: Callable[[Fates], Sample]) -> Callable[[Any], Sample]:
        return lambda outcome: read(outcome.fates.of(slots))

    def share(what: str, words: str, read: Callable[[Fates], Bools], which: str | int = "") -> Measure:
        sample = reading(lambda fates: over_figures(read(fates)))
        return Measure(who, what, sample, f"{who.words} {words}", f"of {setup.scenario.noun}", which=which)

    def in_state(index: int) -> Callable[[Fates], Bools]:
        return lambda fates: fates.state == index

    def ready_by(day: int) -> Callable[[Fates], Bools]:
        return lambda fates: whole_days(fates.downtime) <= day

    def extra(name: str, words: str, is_share: bool) -> Measure:
        if is_share:
            return share("", words, lambda fates: fates.extras[name], name)
        return Measure(
            who,
            "",
            reading(lambda fates: over_figures(fates.extras[name], ~fates.dead)),
            f"{words}, for {who.words}",
            words,
            which=name,
            lead=f"on average {who.words} has",
            kind="mean",
            least=-np.inf,
            most=np.inf,
            among_living=True,
        )

    for index, state in enumerate(setup.rules.states):
        yield share("state", f"is in state {state} when the blows stop", in_state(index), state)
    yield share("hurt", "is hurt", lambda fates: fates.state > 0)
    yield share("down", "goes down", lambda fates: fates.down)
    yield share("dead", "dies", lambda fates: fates.dead)
    yield share("maimed", "is maimed", lambda fates: fates.maimed)
    for day in setup.ready_days:
        yield share("ready_by", f"is alive and well by day {day}", ready_by(day), day)
    yield share(
        "unhealed", "lives but is not well by the horizon", lambda fates: np.isinf(fates.downtime) & ~fates.dead
    )
    yield Measure(
        who,
        "downtime",
        reading(lambda fates: distribution(fates.downtime, (fates.state > 0) & ~fates.dead, setup.horizon_days)),
        f"downtime for {who.words}",
        "days",
        kind="distribution",
        most=setup.horizon_days,
        percentiles=(50, 90, 99),
        among_living=True,
    )
    for name, (words, is_share, injury_only) in setup.rules.extras.items():
        if not (injury_only and setup.scenario.fights):
            yield extra(name, words, is_share)

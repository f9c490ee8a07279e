"""Duels and battles."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from sim.arrays import Bools, Ints
from sim.dice.keys import salt

from .cell import Scenario, Setup
from .fates import give_care, own_metrics, read_own_metrics, recover
from .fight import Fight, Verdict
from .measures import Measure, Sample, Who, distribution
from .outcome import Outcome, figure_measures, own_measure, own_sample
from .stage import Stage
from .tactics import SIDES


@dataclass(frozen=True)
class FightOutcome(Outcome):
    """See `Fight` and `Flight` for each of these."""

    verdict: Ints
    rounds: Ints
    broke: Bools
    fled: Bools
    left_behind: Bools
    hurt_at: Ints


class OneFight(Scenario):
    def play(self, stage: Stage) -> FightOutcome:
        stage.make_everyone()
        fight = Fight(stage)
        fight.begin(np.arange(stage.trials), salt("fight"))
        fight.play()
        flight, hurt_at = fight.flight, stage.cast.array("_hurt_at").copy()
        give_care(stage, fight.came, flight.left_behind)
        fates = recover(stage, np.arange(stage.slots * stage.trials))
        how_it_went = fight.verdict, fight.rounds, flight.broke, flight.fled, flight.left_behind, hurt_at
        return FightOutcome(fates, read_own_metrics(stage), stage.cast.referee.fired, *how_it_went)

    def share(
        self, who: Who, what: str, words: str, read: Callable[[FightOutcome], Any], which: int | str = ""
    ) -> Measure:
        return Measure(who, what, lambda outcome: Sample(read(outcome)), words, f"of {self.noun}", which=which)

    def fight_measures(self, setup: Setup) -> Iterator[Measure]:
        def ends(*verdicts: Verdict) -> Callable[[FightOutcome], Any]:
            return lambda outcome: np.logical_or.reduce([outcome.verdict == each.value for each in verdicts])

        def rounds(outcome: FightOutcome) -> Sample:
            has_a_loser = ends(Verdict.A_WINS, Verdict.B_WINS, Verdict.BOTH_BEATEN)(outcome)
            return distribution(outcome.rounds[None], has_a_loser[None], setup.max_rounds)

        for side, verdict in (("a", Verdict.A_WINS), ("b", Verdict.B_WINS)):
            name = setup.name_of(side)
            wins = self.share(Who(side, words=name), "win", f"{name} wins", ends(verdict))
            yield replace(wins, lead=wins.words)
        yield self.share(Who(), "draw", "nobody wins", ends(Verdict.UNDECIDED, Verdict.BOTH_BEATEN, Verdict.STALEMATE))
        yield self.share(Who(), "stalled", "max_rounds runs out", ends(Verdict.UNDECIDED))
        yield self.share(Who(), "stalemate", "nobody can act any more", ends(Verdict.STALEMATE))
        yield Measure(
            Who(),
            "rounds",
            rounds,
            "length of a fight",
            "rounds",
            kind="distribution",
            most=setup.max_rounds,
            percentiles=(50, 90),
        )
        for metric in own_metrics(setup):
            if metric.of_fights:
                yield own_measure(metric, Who(), partial(own_sample, metric, slice(1)), f"of {self.noun}")

    def group_measures(self, setup: Setup) -> Iterator[Measure]:
        for group, slots in setup.slots():
            yield from figure_measures(setup, group.who, slots)


class Duel(OneFight):
    noun = "duels"

    def measures(self, setup: Setup) -> list[Measure]:
        first_blood = Measure(Who(), "first_blood_wins", _first_blood, "whoever draws first blood wins", "of duels")
        return [*self.fight_measures(setup), first_blood, *self.group_measures(setup)]

    def headline(self, setup: Setup) -> list[str]:
        return [
            "a.win",
            "rounds_mean",
            *(f"{side}.{name}" for side in "ab" for name in ("hurt", "dead", "downtime_mean")),
        ]


def _first_blood(outcome: FightOutcome) -> Sample:
    a, b = (outcome.hurt_at - 1).astype(np.uint32)  # never hurt is last of all
    a_wins, b_wins = outcome.verdict == Verdict.A_WINS.value, outcome.verdict == Verdict.B_WINS.value
    return Sample((a_wins & (b < a)) | (b_wins & (a < b)), (a_wins | b_wins) & (a != b))


class Battle(OneFight):
    noun = "battles"
    grouped = True
    has_tactics = True

    def measures(self, setup: Setup) -> list[Measure]:
        sides = [measure for side in SIDES for measure in self.side_measures(setup, side)]
        return [*self.fight_measures(setup), *sides, *self.group_measures(setup)]

    def leaving_behind(self, setup: Setup) -> tuple[str, ...]:
        return SIDES

    def side_measures(self, setup: Setup, side: str) -> Iterator[Measure]:
        slots, name = setup.side(side), setup.name_of(side)
        who = Who(side, words=name)

        def all_ready_by(day: int) -> Callable[[FightOutcome], Any]:
            return lambda outcome: (outcome.fates.days_out[slots] <= day).all(axis=0)

        yield self.share(
            who, "any_dead", f"someone in {name} dies", lambda outcome: outcome.fates.dead[slots].any(axis=0)
        )
        yield self.share(who, "broke", f"{name} breaks", lambda outcome: outcome.broke[SIDES.index(side)])
        for day in setup.ready_days:
            yield self.share(
                who, "all_ready_by", f"all of {name} are alive and well by day {day}", all_ready_by(day), day
            )
        yield from figure_measures(setup, Who(side, words=f"the average member of {name}", pooled=True), slots)

    def headline(self, setup: Setup) -> list[str]:
        fates = [f"{group.name}.{what}" for group in setup.groups for what in ("dead", "left_behind")]
        return ["a.win", "rounds_mean", "a.any_dead", *fates]

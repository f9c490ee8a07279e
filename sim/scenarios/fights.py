"""Duels and battles."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from sim.arrays import Bools, Ints
from sim.dice import Watcher
from sim.systems import key

from .cell import Piece, Scenario, Setup
from .fates import Fates, fate_measures, recover
from .fight import Fight, Verdict
from .measures import Measure, Sample, Who, distribution
from .stage import Stage

MOST_A_SIDE = 100


class Outcome(NamedTuple):
    verdict: Verdict
    hurt_at: Ints
    fates: Fates


def _play(fight: Fight) -> Outcome:
    stage = fight.stage
    stage.make_everyone()
    verdict = fight.play(np.arange(stage.trials))
    hurt_at = stage.cast.columns["hurt_at"].reshape(-1, stage.slots).T
    return Outcome(verdict, hurt_at, recover(stage.setup, stage.everyone("recovery"), stage.setup.figures))


def _verdict_measures(setup: Setup) -> list[Measure]:
    def share(who: Who, what: str, words: str, read: Callable[[Verdict], Bools]) -> Measure:
        return Measure(who, what, lambda outcome: Sample(read(outcome.verdict)), words, f"of {setup.scenario.noun}")

    def rounds(outcome: Outcome) -> Sample:
        return distribution(outcome.verdict.rounds[None], outcome.verdict.ended[None], setup.max_rounds)

    return [
        share(Who("a", words="a"), "win", "a wins", lambda verdict: verdict.a_wins),
        share(Who("b", words="b"), "win", "b wins", lambda verdict: verdict.b_wins),
        share(Who(), "draw", "nobody wins", lambda verdict: ~(verdict.a_wins | verdict.b_wins)),
        share(Who(), "stalled", "max_rounds runs out", lambda verdict: ~verdict.ended),
        Measure(
            Who(),
            "rounds",
            rounds,
            "the length of a fight",
            "rounds",
            kind="distribution",
            most=setup.max_rounds,
            percentiles=(50, 90),
        ),
    ]


class Duel(Scenario):
    noun = "duels"

    def play(self, pieces: Sequence[Piece], watcher: Watcher | None = None) -> Outcome:
        return _play(Fight(Stage(pieces, watcher)))

    def measures(self, setup: Setup) -> list[Measure]:
        first_blood = Measure(Who(), "first_blood_wins", _first_blood, "whoever draws first blood wins", "of duels")
        return [*_verdict_measures(setup), first_blood, *fate_measures(setup)]

    def headline(self, setup: Setup) -> list[str]:
        return [
            "a.win",
            "rounds_mean",
            *(f"{side}.{name}" for side in "ab" for name in ("hurt", "dead", "downtime_mean")),
        ]


def _first_blood(outcome: Outcome) -> Sample:
    (a, b), verdict = (outcome.hurt_at - 1).astype(np.uint32), outcome.verdict  # never hurt is last of all
    return Sample((verdict.a_wins & (b < a)) | (verdict.b_wins & (a < b)), (verdict.a_wins | verdict.b_wins) & (a != b))


class Battle(Scenario):
    noun = "battles"
    grouped = True

    targeting: Literal["random", "focus"] = key(
        "random", "`random`: any standing foe in the front line; `focus`: its first"
    )
    front: int = key(MOST_A_SIDE, "The most figures of a side who fight at once", ge=1, le=MOST_A_SIDE)

    def play(self, pieces: Sequence[Piece], watcher: Watcher | None = None) -> Outcome:
        return _play(Fight(Stage(pieces, watcher), front=self.front, focus=self.targeting == "focus"))

    def measures(self, setup: Setup) -> list[Measure]:
        def any_dead(side: str) -> Measure:
            slots = np.repeat([group.side == side for group in setup.groups], [group.size for group in setup.groups])
            return Measure(
                Who(side, words=side),
                "any_dead",
                lambda outcome: Sample(outcome.fates.dead[slots].any(axis=0)),
                f"someone on side {side} dies",
                "of battles",
            )

        return [*_verdict_measures(setup), any_dead("a"), any_dead("b"), *fate_measures(setup)]

    def headline(self, setup: Setup) -> list[str]:
        return ["a.win", "rounds_mean", "a.any_dead", *(f"{group.name}.dead" for group in setup.groups)]

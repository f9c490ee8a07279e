"""An evening: one game, in which the party meets one encounter after another."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from sim import metric_catalogue as catalogue
from sim.arrays import Array
from sim.dice import Log
from sim.dice.keys import draw, numbered_salt
from sim.systems import key
from sim.systems.faults import Fault

from .aftermath import MAKE, make, read_metrics, recover
from .battle import Battle, side_measures
from .cell import Cell, Group, Scenario, Setup
from .encounters import MOST_FIGHTS_A_GAME, Encounters, groups_in, never_fought
from .fight import ONLY_FIGHT
from .game import Games, play_fights
from .measures import Measure, Sample, Who
from .outcome import Outcome, figure_measures
from .trial import Verdict

_OUTPUTS: dict[tuple[str, str], Any] = {
    **{("trial", name): np.int8 for name in ("fights", "wins", "stalls", "stalemates", "went_wrong_in", "fell")},
    ("trial", "won"): bool,
    ("places", "last_fight"): np.int8,
}


class OneGame(Games):
    def __init__(self, cell: Cell, log: Log | None) -> None:
        super().__init__(cell, log)
        self.won = [False] * len(self.places[0].met_in)
        self.fell = [0] * len(self.won)
        """For each fight, how many of the party began it and were down once it was settled."""
        self.went_wrong_in = 0
        """The first fight that was not won, from 1."""

    def dice_of(self, encounter: int) -> tuple[int, int]:
        """The first fight has a battle's, so an evening of one fight is that battle."""
        moment = numbered_salt(encounter, "fight")
        return (moment, draw(moment, MAKE)) if encounter else (ONLY_FIGHT, MAKE)

    def see_fight(self, number: int) -> None:
        super().see_fight(number)
        self.won[number] = self.verdict == Verdict.A_WINS
        if not (self.won[number] or self.went_wrong_in):
            self.went_wrong_in = number + 1
        for place in self.sides[0].places:
            if place.came:
                self.fell[number] += place.figure._down
                place.last_fight = number + 1


class Evening(Scenario):
    noun = "evenings"
    grouped = True
    has_tactics = True
    outputs = {**Battle.outputs, **_OUTPUTS}

    encounters: Encounters = key([], "The groups of side b in each fight. Left out, each group comes alone, in order")

    def encounters_of(self, setup: Setup) -> list[list[Group]]:
        return groups_in(self.encounters, setup) or [[group] for group in setup.groups_of("b")]

    def review(self, setup: Setup) -> Iterator[str]:
        if len(encounters := self.encounters_of(setup)) > MOST_FIGHTS_A_GAME:
            raise Fault("encounters", f"that is {len(encounters):,} fights, and the limit is {MOST_FIGHTS_A_GAME}")
        return never_fought(encounters, setup)

    def leaving_behind(self, setup: Setup) -> tuple[str, ...]:
        return ("a",)

    def trial(self, cell: Cell, log: Log | None) -> OneGame:
        return OneGame(cell, log)

    def play(self, trial: OneGame) -> None:
        party = trial.sides[0].places
        trial.heading("Rolling up")
        for place in party:
            make(trial, place, MAKE)
        play_fights(trial, party, 0, len(trial.won), "Fight")
        recover(trial, party, ONLY_FIGHT)
        read_metrics(trial, party, ONLY_FIGHT)

    def measures(self, setup: Setup) -> list[Measure]:
        def share_of_fights(name: str, outcome: Outcome) -> Sample:
            return Sample(outcome.trial(name), outcome.trial("fights"))

        encounters, party = self.encounters_of(setup), Who("a", words=setup.name_of("a"))
        measures = [Measure(catalogue.WIN, lambda outcome: outcome.trial("wins") == len(encounters), party)]
        for meaning, name in ((catalogue.STALLED, "stalls"), (catalogue.STALEMATE, "stalemates")):
            measures.append(Measure(meaning, partial(share_of_fights, name), trials="fights"))
        for number, foes in enumerate(encounters, 1):
            measures += _fight_measures(setup, number, foes)
        measures += side_measures(setup, "a")
        for group, slots in setup.slots():
            measures += figure_measures(setup, group.who, slots) if group.side == "a" else ()
        return measures

    def headline(self, setup: Setup) -> list[str]:
        fates = [f"{group.name}.{what}" for group in setup.groups_of("a") for what in ("dead", "left_behind")]
        return ["a.win", "a.any_dead", *fates]

    def effort(self, setup: Setup) -> float:
        return super().effort(setup) * len(self.encounters_of(setup))


def _fight_measures(setup: Setup, number: int, foes: list[Group]) -> Iterator[Measure]:
    who = Who(words=f"fight {number} ({' + '.join(group.who.group for group in foes)})", fight=number)
    party, size = setup.side("a"), setup.size_of("a")

    def fell(outcome: Outcome) -> Array:
        return outcome.listed("trial", "fell")[number - 1]

    def cost_a_life(outcome: Outcome) -> Any:
        return (outcome.places("dead")[party] & (outcome.places("last_fight")[party] == number)).any(axis=0)

    yield Measure(catalogue.PLAYED, lambda outcome: outcome.trial("fights") >= number, who)
    yield Measure(catalogue.WON, lambda outcome: outcome.listed("trial", "won")[number - 1], who)
    yield Measure(catalogue.GOES_WRONG, lambda outcome: outcome.trial("went_wrong_in") == number, who)
    yield Measure(catalogue.FELL, fell, who, most=size)
    yield Measure(catalogue.ANY_FELL, lambda outcome: fell(outcome) > 0, who)
    yield Measure(catalogue.ANY_DIED, cost_a_life, who)

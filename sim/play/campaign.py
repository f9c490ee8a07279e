"""A campaign under 1:1 timekeeping: a day of healing in the game is a day in real life."""

from collections.abc import Iterator
from math import ceil
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from sim.dice import Log
from sim.errors import InputError, quoted, suggestion
from sim.systems import key
from sim.systems.faults import Fault
from sim.systems.model import MOST_DAYS

from .campaign_measures import OUTPUTS, benched, group_measures, party_measures
from .cell import Cell, Group, Scenario, Setup
from .encounters import MOST_FIGHTS_A_GAME, Encounters, groups_in, never_fought
from .measures import Measure
from .season import Season, play_season
from .tactics import MOST_A_SIDE

MOST_GAMES = 10_000


class Campaign(Scenario):
    noun = "campaigns"
    may_be_grouped = True
    has_tactics = True
    outputs = OUTPUTS

    days: float = key(365, "Games fall on day 0 and at each interval after, before this day", ge=1, le=MOST_DAYS)
    days_between_games: float = key(7, "That interval", ge=1 / 1440, le=MOST_DAYS)
    fights_per_game: int = key(
        1, "Fights in a row at each game, while anyone is left to fight them", ge=1, le=MOST_FIGHTS_A_GAME
    )
    encounters: Encounters = key([], "The groups of side b in each fight, in turn. Left out, every fight has them all")
    quorum: Annotated[int, Field(ge=1, le=MOST_A_SIDE)] | None = key(
        "all", "The fewest seats that must be filled for a game to be played"
    )
    stable: int = key(1, "Characters kept for each seat", ge=1, le=100, title="characters for each player")
    plays_at: str = key(
        "never", "The worst state in which a character plays before he is well", title="worst state to play in"
    )

    @property
    def games(self) -> int:
        return ceil(self.days / self.days_between_games - 1e-9)

    @classmethod
    def hint(cls, key: str) -> str:
        if (
            key.rpartition("_")[2] in ("games", "sessions", "weeks", "months", "years", "length")
            and "between" not in key
        ):
            return "a campaign is measured in days: for 12 weekly games, write days = 84 and days_between_games = 7"
        return super().hint(key)

    def seats_needed(self, setup: Setup) -> int:
        return self.quorum or setup.size_of("a")

    def worst_state_to_play_in(self, setup: Setup) -> int:
        """Its place among the ruleset's states, or -1 if nobody plays hurt."""
        return ["never", *map(str.casefold, setup.rules.states)].index(self.plays_at.casefold()) - 1

    @field_validator("quorum", mode="before")
    @classmethod
    def _all_or_a_number(cls, written: Any) -> Any:
        if not isinstance(written, str) or written.strip().isdigit():
            return written
        if written.strip().casefold() != "all":
            raise InputError(f'expected a number of seats or "all", not {quoted(written)}')
        return None

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        if self.games > MOST_GAMES:
            raise InputError(f"that is {self.games:,} games, and the limit is {MOST_GAMES:,}")
        return self

    def review(self, setup: Setup) -> Iterator[str]:
        seats = setup.size_of("a")
        if self.seats_needed(setup) > seats:
            raise Fault("quorum", f"the party has only {seats} {'seat' if seats == 1 else 'seats'}, not {self.quorum}")
        if self.plays_at.casefold() not in (states := ["never", *map(str.casefold, setup.rules.states[:-1])]):
            raise Fault("plays_at", f"{quoted(self.plays_at)} is not a choice; {suggestion(self.plays_at, states)}")
        return never_fought(self.encounters_of(setup)[: self.games * self.fights_per_game], setup)

    def leaving_behind(self, setup: Setup) -> tuple[str, ...]:
        return ("a",) if setup.groups[0].is_named or setup.battle.a.if_beaten != "rescued" else ()

    def encounters_of(self, setup: Setup) -> list[list[Group]]:
        return groups_in(self.encounters, setup) or [setup.groups_of("b")]

    def trial(self, cell: Cell, log: Log | None) -> Season:
        return Season(cell, log)

    def play(self, trial: Season) -> None:
        play_season(trial)

    def measures(self, setup: Setup) -> list[Measure]:
        can_be_short = self.seats_needed(setup) < setup.size_of("a")
        measures = list(party_measures(setup, self.games, self.games * self.fights_per_game, can_be_short))
        if setup.horizon_days < (self.games - 1) * self.days_between_games + 0.5:  # downtime is rounded to days
            measures.append(benched(setup))
        for group, seats in setup.slots():
            if group.side == "a":
                measures += group_measures(setup, self.games, group, seats)
        return measures

    def headline(self, setup: Setup) -> list[str]:
        if not setup.groups[0].is_named:
            return ["games_missed", "deaths", "deaths_per_fight", "maimings", "fights_won", "first_survives"]
        groups = [f"{group.name}.{what}" for group in setup.groups_of("a") for what in ("games_missed", "deaths")]
        return ["games_missed", "full_party", "deaths", "deaths_per_fight", "fights_won", *groups]

    def block_size(self, setup: Setup) -> int:
        return super().block_size(setup) // 4

    def effort(self, setup: Setup) -> float:
        return super().effort(setup) * self.games * self.fights_per_game

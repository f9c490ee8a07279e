"""A campaign under 1:1 timekeeping: a day of healing in the game is a day in real life."""

from collections.abc import Callable, Iterator
from math import ceil
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from sim.arrays import Bools, Ints
from sim.errors import InputError
from sim.systems import key
from sim.systems.model import MOST_DAYS

from .cell import Scenario, Setup
from .measures import Measure, Sample, Who, over_figures
from .party import Party
from .stage import Stage
from .tactics import MOST_A_SIDE

MOST_GAMES = 10_000
MOST_ENCOUNTERS = 1000
_EVERYONE = Who()

Encounter = Annotated[tuple[str, ...], Field(min_length=1, max_length=MOST_A_SIDE)]


class Campaign(Scenario):
    noun = "campaigns"

    days: float = key(365, "Games fall on day 0 and at each interval after, before this day", ge=1, le=MOST_DAYS)
    days_between_games: float = key(7, "That interval", ge=1 / 1440, le=MOST_DAYS)
    fights_per_game: int = key(1, "Fights in a row at each game, while anyone is left to fight them", ge=1, le=100)
    encounters: tuple[Encounter, ...] = key(
        (),
        "The groups of side b in each fight, in turn. Left out, every fight has them all",
        max_length=MOST_ENCOUNTERS,
    )
    quorum: int = key(1, "The fewest seats that must be filled for a game to be played", ge=1, le=MOST_A_SIDE)
    stable: int = key(1, "Characters kept for each seat", ge=1, le=100)

    @property
    def games(self) -> int:
        return ceil(self.days / self.days_between_games - 1e-9)

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        if self.games > MOST_GAMES:
            raise InputError(f"that is {self.games:,} games, and the limit is {MOST_GAMES:,}")
        return self

    def play(self, stage: Stage) -> Party:
        party = Party(stage, self.stable, self.quorum, in_whole_days=self.days_between_games % 1 == 0)
        foes = [_slots_of(names, stage.setup) for names in self.encounters or [None]]
        for game in range(self.games):
            fights = range(game * self.fights_per_game, (game + 1) * self.fights_per_game)
            party.play_game(game + 1, game * self.days_between_games, [foes[fight % len(foes)] for fight in fights])
        return party

    def measures(self, setup: Setup) -> list[Measure]:
        return list(self._measures(setup))

    def _measures(self, setup: Setup) -> Iterator[Measure]:
        games, seats, is_party = self.games, setup.side("a").stop, _is_party(setup)
        they = (setup.battle.a.name or "the party") if is_party else "the player"

        def share(what: str, words: str, lead: str, unit: str, read: Callable[[Party], Sample]) -> Measure:
            return Measure(Who(), what, read, words, unit, lead=lead)

        def count(
            what: str,
            words: str,
            lead: str,
            things: str,
            read: Callable[[Party], Ints],
            most: int,
            who: Who = _EVERYONE,
        ) -> Measure:
            unit = f"{things} a campaign"
            return Measure(who, what, lambda party: Sample(read(party)), words, unit, lead=lead, kind="mean", most=most)

        fights = games * self.fights_per_game
        yield share(
            "games_missed",
            "games missed",
            f"{they} misses",
            "of games",
            lambda party: Sample(games - party.games, games),
        )
        if is_party:
            yield share(
                "full_party",
                "everyone is ready",
                "everyone is ready for",
                "of games",
                lambda party: Sample(party.full_games, games),
            )
        yield count(
            "deaths", "deaths", f"{they} loses", "characters", lambda party: party.deaths.sum(axis=0), games * seats
        )
        yield Measure(
            Who(),
            "deaths_per_fight",
            lambda party: Sample(party.deaths.sum(axis=0), party.fights),
            "deaths per fight",
            "characters a fight",
            lead=f"{they} loses",
            kind="mean",
            most=seats,
        )
        yield count("maimings", "maimings", f"{they} suffers", "maimings", lambda party: party.maimings, games * seats)
        yield count("fights", "fights", f"{they} has", "fights", lambda party: party.fights, fights)
        yield count("fights_won", "fights won", f"{they} wins", "fights", lambda party: party.wins, fights)
        survives = "a seat's first character survives" if is_party else "his first character survives"
        yield share(
            "first_survives", survives, survives, "of campaigns", lambda party: over_figures(party.first_survives)
        )
        yield share(
            "stalled",
            "max_rounds runs out",
            "max_rounds runs out in",
            "of fights",
            lambda party: Sample(party.stalls, party.fights),
        )
        yield share(
            "stalemate",
            "nobody can act any more",
            "nobody can act any more in",
            "of fights",
            lambda party: Sample(party.stalemates, party.fights),
        )

        def of_group(who: Who, name: str, slots: slice) -> Iterator[Measure]:
            chances = games * (slots.stop - slots.start)

            def missed(party: Party) -> Sample:
                return Sample(chances - party.games_played[slots].sum(axis=0), chances)

            yield Measure(
                who, "games_missed", missed, f"games that {who.words} misses", "of games", lead=f"{who.words} misses"
            )
            yield count(
                "deaths",
                f"deaths among {name}",
                f"{name} loses",
                "characters",
                lambda party: party.deaths[slots].sum(axis=0),
                chances,
                who,
            )

        for group, slots in setup.slots() if is_party else ():
            if group.side == "a":
                yield from of_group(group.who, group.name, slots)

    def headline(self, setup: Setup) -> list[str]:
        if not _is_party(setup):
            return ["games_missed", "deaths", "deaths_per_fight", "maimings", "fights_won", "first_survives"]
        groups = [
            f"{group.name}.{what}" for group in setup.groups if group.side == "a" for what in ("games_missed", "deaths")
        ]
        return ["games_missed", "full_party", "deaths", "deaths_per_fight", "fights_won", *groups]

    def block_size(self, setup: Setup) -> int:
        return max(2**6, min(super().block_size(setup) // 2, 2**22 // (self.stable * setup.side("a").stop)))

    def effort(self, setup: Setup) -> float:
        return super().effort(setup) * self.games * self.fights_per_game


def _is_party(setup: Setup) -> bool:
    return bool(setup.groups[0].who.group)


def _slots_of(names: tuple[str, ...] | None, setup: Setup) -> Bools:
    """For each slot, whether he is a foe in this encounter."""
    wanted = names and {name.strip().casefold() for name in names}
    comes = [group.side == "b" and (not wanted or group.who.group.casefold() in wanted) for group in setup.groups]
    return np.repeat(comes, [group.size for group in setup.groups])

"""A campaign under 1:1 timekeeping: a day of healing in the game is a day in real life."""

from collections.abc import Callable, Iterator
from math import ceil
from typing import Any, Self

import numpy as np
from pydantic import field_validator, model_validator

from sim.arrays import Bools, Ints
from sim.errors import InputError, quoted, suggestion
from sim.systems import key
from sim.systems.model import MOST_DAYS, BadKey

from .cell import Group, Scenario, Setup
from .measures import Measure, Sample, Who, over_figures
from .party import Party
from .stage import Stage
from .tactics import MOST_A_SIDE

MOST_GAMES = 10_000
MOST_ENCOUNTERS = 1000


class Campaign(Scenario):
    noun = "campaigns"
    may_be_grouped = True
    has_tactics = True

    days: float = key(365, "Games fall on day 0 and at each interval after, before this day", ge=1, le=MOST_DAYS)
    days_between_games: float = key(7, "That interval", ge=1 / 1440, le=MOST_DAYS)
    fights_per_game: int = key(1, "Fights in a row at each game, while anyone is left to fight them", ge=1, le=100)
    encounters: tuple[tuple[str, ...], ...] = key(
        [], "The groups of side b in each fight, in turn. Left out, every fight has them all"
    )
    quorum: int = key(1, "The fewest seats that must be filled for a game to be played", ge=1, le=MOST_A_SIDE)
    stable: int = key(1, "Characters kept for each seat", ge=1, le=100)

    @property
    def games(self) -> int:
        return ceil(self.days / self.days_between_games - 1e-9)

    @field_validator("encounters", mode="before")
    @classmethod
    def _lists_of_names(cls, written: Any) -> Any:
        if not (isinstance(written, list | tuple) and all(isinstance(each, list | tuple) for each in written)):
            raise InputError('expected a list of groups for each fight, as in [["goons"], ["goons", "boss"]]')
        if len(written) > MOST_ENCOUNTERS:
            raise InputError(f"that is {len(written):,} encounters, and the limit is {MOST_ENCOUNTERS:,}")
        for number, names in enumerate(written, 1):
            if not names:
                raise InputError(f"encounter {number} is empty; name at least one of b's groups")
        return written

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        if self.games > MOST_GAMES:
            raise InputError(f"that is {self.games:,} games, and the limit is {MOST_GAMES:,}")
        return self

    def review(self, setup: Setup) -> Iterator[str]:
        seats = setup.size_of("a")
        if self.quorum > seats:
            raise BadKey("quorum", f"the party has only {seats} {'seat' if seats == 1 else 'seats'}, not {self.quorum}")
        encounters = self._encounters(setup)[: self.games * self.fights_per_game]
        met = {group.name for foes in encounters for group in foes}
        for group in setup.groups_of("b"):
            if group.name not in met:
                yield f"{group.name} is never fought: no encounter that comes up names it."

    def _encounters(self, setup: Setup) -> list[list[Group]]:
        foes = setup.groups_of("b")
        return [_named(names, foes) for names in self.encounters] or [foes]

    def play(self, stage: Stage) -> Party:
        party = Party(stage, self.stable, self.quorum, in_whole_days=self.days_between_games % 1 == 0)
        encounters = [_slots_of(foes, stage.setup) for foes in self._encounters(stage.setup)]
        for game in range(self.games):
            fights = range(game * self.fights_per_game, (game + 1) * self.fights_per_game)
            foes = [encounters[fight % len(encounters)] for fight in fights]
            party.play_game(game + 1, game * self.days_between_games, foes)
        return party

    def measures(self, setup: Setup) -> list[Measure]:
        groups = [(group, seats) for group, seats in setup.slots() if group.side == "a" and group.is_named]
        of_groups = [measure for group, seats in groups for measure in self._group_measures(group, seats)]
        return [*self._attendance(setup), *self._losses(setup), *self._fighting(setup), *of_groups]

    def _attendance(self, setup: Setup) -> Iterator[Measure]:
        def missed(party: Party) -> Sample:
            return Sample(self.games - party.games, self.games)

        def full(party: Party) -> Sample:
            return Sample(party.full_games, self.games)

        yield Measure(Who(), "games_missed", missed, "games missed", "of games", lead=f"{_they(setup)} misses")
        if _is_party(setup):
            yield Measure(Who(), "full_party", full, "everyone is ready", "of games", lead="everyone is ready for")

    def _losses(self, setup: Setup) -> Iterator[Measure]:
        def deaths(party: Party) -> Ints:
            return party.deaths.sum(axis=0)

        they, seats = _they(setup), setup.size_of("a")
        yield _count("deaths", deaths, f"{they} loses", "characters", most=self.games * seats)
        yield Measure(
            Who(),
            "deaths_per_fight",
            lambda party: Sample(deaths(party), party.fights),
            "deaths per fight",
            "characters a fight",
            lead=f"{they} loses",
            kind="mean",
            most=seats,
        )
        yield _count("maimings", lambda party: party.maimings, f"{they} suffers", "maimings", most=self.games * seats)
        survives = "a seat's first character survives" if _is_party(setup) else "his first character survives"
        yield Measure(
            Who(), "first_survives", lambda party: over_figures(party.first_survives), survives, "of campaigns"
        )

    def _fighting(self, setup: Setup) -> Iterator[Measure]:
        def share(what: str, words: str, read: Callable[[Party], Ints]) -> Measure:
            return Measure(Who(), what, lambda party: Sample(read(party), party.fights), words, "of fights")

        they, most = _they(setup), self.games * self.fights_per_game
        yield _count("fights", lambda party: party.fights, f"{they} has", "fights", most)
        yield _count("fights_won", lambda party: party.wins, f"{they} wins", "fights", most)
        yield share("stalled", "max_rounds runs out", lambda party: party.stalls)
        yield share("stalemate", "nobody can act any more", lambda party: party.stalemates)

    def _group_measures(self, group: Group, seats: slice) -> Iterator[Measure]:
        def missed(party: Party) -> Sample:
            return Sample(chances - party.games_played[seats].sum(axis=0), chances)

        def deaths(party: Party) -> Sample:
            return Sample(party.deaths[seats].sum(axis=0))

        who, chances = group.who, self.games * group.size
        yield Measure(
            who, "games_missed", missed, f"games that {who.words} misses", "of games", lead=f"{who.words} misses"
        )
        words, lead = f"deaths among {group.name}", f"{group.name} loses"
        yield Measure(who, "deaths", deaths, words, "characters a campaign", lead=lead, kind="mean", most=chances)

    def headline(self, setup: Setup) -> list[str]:
        if not _is_party(setup):
            return ["games_missed", "deaths", "deaths_per_fight", "maimings", "fights_won", "first_survives"]
        groups = [f"{group.name}.{what}" for group in setup.groups_of("a") for what in ("games_missed", "deaths")]
        return ["games_missed", "full_party", "deaths", "deaths_per_fight", "fights_won", *groups]

    def block_size(self, setup: Setup) -> int:
        characters = self.stable * setup.size_of("a")
        return max(2**6, min(super().block_size(setup) // 2, 2**22 // characters))

    def effort(self, setup: Setup) -> float:
        return super().effort(setup) * self.games * self.fights_per_game


def _count(what: str, read: Callable[[Party], Ints], lead: str, things: str, most: int) -> Measure:
    """The mean number of some things in one campaign."""
    words, unit = what.replace("_", " "), f"{things} a campaign"
    return Measure(Who(), what, lambda party: Sample(read(party)), words, unit, lead=lead, kind="mean", most=most)


def _is_party(setup: Setup) -> bool:
    return setup.groups[0].is_named


def _they(setup: Setup) -> str:
    return setup.battle.a.name or ("the party" if _is_party(setup) else "the player")


def _named(names: tuple[str, ...], foes: list[Group]) -> list[Group]:
    """The groups of an encounter. Their names match in any letter case, as keys do."""

    def plain(name: str) -> str:
        return " ".join(name.casefold().replace(".", " ").replace("_", " ").split())

    if not foes[0].is_named:
        raise BadKey("encounters", "side b is one figure; give it named groups, such as [b.goons]")
    known, found = {plain(group.who.group): group for group in foes}, {}
    for name in names:
        if plain(name) not in known:
            hint = suggestion(name, [group.who.group for group in foes])
            raise BadKey("encounters", f"side b has no group called {quoted(name)}; {hint}")
        if plain(name) in found:
            raise BadKey("encounters", f"{quoted(name)} is twice in one encounter; for more of them, add another group")
        found[plain(name)] = known[plain(name)]
    return list(found.values())


def _slots_of(foes: list[Group], setup: Setup) -> Bools:
    """For each slot, whether he is in one of these groups."""
    names = {group.name for group in foes}
    return np.repeat([group.name in names for group in setup.groups], [group.size for group in setup.groups])

"""A campaign under 1:1 timekeeping: a day of healing in the game is a day in real life."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Self

import numpy as np
from pydantic import model_validator

from sim.arrays import Ints, only
from sim.dice import Watcher
from sim.errors import InputError
from sim.systems import key
from sim.systems.model import MOST_DAYS

from .cell import Piece, Scenario, Setup
from .fates import INSTANT, recover, whole_days
from .fight import Fight
from .measures import Measure, Sample, Who
from .stage import Stage

MOST_GAMES = 10_000


class Player:
    """One player in each trial: his stable of characters, and his record so far.

    His character is in row `2 * trial`, and the foe in the row after.
    """

    def __init__(self, stage: Stage, stable: int, in_whole_days: bool) -> None:
        self.stage, self.in_whole_days = stage, in_whole_days
        self.well_on = np.zeros((stable, stage.trials))
        """The day from which each character can play."""
        self.replaced = np.zeros((stable, stage.trials), np.int64)
        """How many characters have died in each place of the stable."""
        self.played, self.maimings, self.fights, self.wins, self.stalls = np.zeros((5, stage.trials), np.int64)

    def play_game(self, game: int, day: float, fights: int) -> None:
        """He plays the first of his stable who is well, or misses the game."""
        stage = self.stage
        well = self.well_on <= day + INSTANT
        can_play = well.max(axis=0)
        stage.cast.heading(f"Game {game}, day {day:g}")
        stage.figures(2 * np.flatnonzero(~can_play), "game").note("misses the game")
        trials, place = only(can_play, np.arange(stage.trials), well.argmax(axis=0))
        if not len(trials):
            return
        self.played += can_play

        # A character's dice follow from who he is, so rolling him up again gives him back as he first was.
        stage.cast.clear(slice(0, None, 2))
        character = stage.figures(2 * trials, "make").at("character", self.replaced[place, trials] * len(well) + place)
        character.note("is character {place} of the stable", place=place + 1)
        stage.setup.rules.make(character)
        standing = trials
        for fight in range(1, fights + 1):
            if len(standing):
                self.duel(standing, f"Game {game}, fight {fight}")
                standing = standing.compress(~stage.cast.columns["down"].take(2 * standing))

        fates = recover(stage.setup, stage.figures(2 * trials, (game, "recovery")), slots=1)
        downtime = whole_days(fates.downtime[0]) if self.in_whole_days else fates.downtime[0]
        self.well_on[place, trials] = np.where(fates.dead[0], day, day + downtime)
        self.replaced[place, trials] += fates.dead[0]
        self.maimings[trials] += fates.maimed[0]

    def duel(self, trials: Ints, name: str) -> None:
        """Against a fresh foe."""
        stage = self.stage
        stage.cast.clear(slice(1, None, 2))
        stage.cast.heading(name)
        stage.setup.rules.make(stage.figures(2 * trials + 1, (name, "make")))
        verdict = Fight(stage, name).play(trials)
        fought = verdict.rounds > 0
        self.fights += fought
        self.wins += verdict.a_wins
        self.stalls += fought & ~verdict.ended


class Campaign(Scenario):
    noun = "campaigns"

    days: float = key(365, "Games fall on day 0 and at each interval after, before this day", ge=1, le=MOST_DAYS)
    days_between_games: float = key(7, "That interval", ge=1 / 1440, le=MOST_DAYS)
    fights_per_game: int = key(1, "Duels in a row at each game, until he is down", ge=1, le=100)
    stable: int = key(1, "Characters that the player keeps", ge=1, le=100)

    @property
    def games(self) -> int:
        return ceil(self.days / self.days_between_games - 1e-9)

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        if self.games > MOST_GAMES:
            raise InputError(f"that is {self.games:,} games, and the limit is {MOST_GAMES:,}")
        return self

    def play(self, pieces: Sequence[Piece], watcher: Watcher | None = None) -> Player:
        player = Player(Stage(pieces, watcher), self.stable, in_whole_days=self.days_between_games % 1 == 0)
        for game in range(self.games):
            player.play_game(game + 1, game * self.days_between_games, self.fights_per_game)
        return player

    def measures(self, setup: Setup) -> list[Measure]:
        def share(what: str, words: str, link: str, unit: str, read: Callable[[Player], Sample]) -> Measure:
            return Measure(Who(), what, read, words, unit, lead=f"{words} {link}".strip())

        def count(what: str, words: str, lead: str, things: str, read: Callable[[Player], Ints]) -> Measure:
            unit, most = f"{things} a campaign", self.games * self.fights_per_game
            return Measure(
                Who(), what, lambda player: Sample(read(player)), words, unit, lead=lead, kind="mean", most=most
            )

        games = self.games
        return [
            share(
                "games_missed", "the player misses", "", "of games", lambda player: Sample(games - player.played, games)
            ),
            count("deaths", "deaths", "the player loses", "characters", lambda player: player.replaced.sum(axis=0)),
            count("maimings", "maimings", "his characters suffer", "maimings", lambda player: player.maimings),
            count("fights_won", "fights won", "he wins", "fights", lambda player: player.wins),
            share(
                "first_survives",
                "his first character survives",
                "",
                "of campaigns",
                lambda player: Sample(player.replaced[0] == 0),
            ),
            share(
                "stalled", "max_rounds runs out", "in", "of fights", lambda player: Sample(player.stalls, player.fights)
            ),
        ]

    def headline(self, setup: Setup) -> list[str]:
        return ["games_missed", "deaths", "maimings", "fights_won", "first_survives"]

    def block_size(self, setup: Setup) -> int:
        return min(2**18, 2**22 // self.stable)

    def effort(self, setup: Setup) -> float:
        return 2 * self.games * self.fights_per_game

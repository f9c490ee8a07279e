"""A party through a campaign: who plays each game, what the fights do to them, and when they are back."""

from collections.abc import Sequence

import numpy as np

from sim.arrays import Array, Bools, Ints
from sim.dice.keys import salt, salts
from sim.systems.figure import fields_of
from sim.systems.model import INSTANT

from .fates import give_care, recover
from .fight import Fight, Verdict
from .stage import Stage


class Party:
    """Each figure of side a is a seat, with a stable of characters. A lone character is a party of one.

    Arrays have a column for each trial. Side a comes first, so a seat's place in one is its figure's row.
    """

    def __init__(self, stage: Stage, stable: int, quorum: int, in_whole_days: bool) -> None:
        self._stage, self._quorum, self._in_whole_days = stage, quorum, in_whole_days
        self._unmade = stage.cast.copy()
        self._seats = seats = len(stage.cast.sides[0])
        self._well_on = np.zeros((stable, seats * stage.trials))
        """The day from which each character can play."""
        self._replaced = np.zeros((stable, seats * stage.trials), np.int16)
        """How many have died in each place of a stable."""
        self._has_played = np.zeros((stable, seats * stage.trials), bool)
        self._lasting: dict[str, Array] = {
            name: np.zeros((stable, seats * stage.trials, field.length or 1), stage.cast.columns[name].kind)
            for name, field in fields_of(stage.setup.rules.figure).items()
            if field.how.lasting
        }

        self.games_played = np.zeros((seats, stage.trials), np.int32)
        """By each seat."""
        self.games, self.full_games, self.maimings = np.zeros((3, stage.trials), np.int64)
        self.fights, self.wins, self.stalls, self.stalemates = np.zeros((4, stage.trials), np.int64)
        self.fired = stage.cast.referee.fired

    @property
    def deaths(self) -> Ints:
        """For each seat."""
        return self._replaced.sum(axis=0).reshape(self._seats, -1)

    @property
    def first_survives(self) -> Bools:
        return (self._replaced[0] == 0).reshape(self._seats, -1)

    def play_game(self, game: int, day: float, encounters: Sequence[Bools]) -> None:
        """Each seat sends the first of its characters who is ready. An encounter flags the slots of its foes."""
        stage = self._stage
        stage.cast.heading(f"Game {game}, day {day:g}")
        well = self._well_on <= day + INSTANT
        ready = well.any(axis=0).reshape(self._seats, -1)
        playing = ready & (ready.sum(axis=0) >= self._quorum)
        stage.tell("misses the game", np.flatnonzero(~ready))
        stage.tell("is ready, but too few others are", np.flatnonzero(ready & ~playing))
        self.games_played += playing
        self.games += playing.any(axis=0)
        self.full_games += ready.all(axis=0)
        if not len(rows := np.flatnonzero(playing)):
            return

        place = well.take(rows, axis=1).argmax(axis=0) if len(well) > 1 else np.zeros_like(rows)
        self._bring(rows, place)
        played, fled, left_behind = np.zeros((3, stage.slots, stage.trials), bool)
        played[: self._seats] = able = playing
        for number, foes in enumerate(encounters, 1):
            if able.any():
                fight = self._fight(able, foes, f"Game {game}, fight {number}")
                able = able & ~(stage.cast.array("_down") | fight.fled)[: self._seats]
                fled |= fight.fled
                left_behind |= fight.left_behind

        self._attend(playing & ~fled[: self._seats])
        give_care(stage, played, left_behind)
        self._send_home(rows, place, game, day)

    def _bring(self, rows: Ints, place: Ints) -> None:
        """A character's dice follow from who he is, so making him again gives him back as he first was."""
        stage = self._stage
        if stage.cast.record and len(self._well_on) > 1:
            for row, own in zip(rows.tolist(), place.tolist(), strict=True):
                stage.cast[row].note(f"is character {own + 1} of the stable")
        who = self._replaced[place, rows].astype(np.int64) * len(self._well_on) + place
        stage.cast.match(self._unmade, rows)
        stage.make(rows, salts(who, "character"))
        veterans = self._has_played[place, rows]
        for name, kept in self._lasting.items():
            stage.cast.columns[name].fill(rows[veterans], kept[place[veterans], rows[veterans]].T)

    def _attend(self, seats: Bools) -> None:
        self._stage.cast.columns["_present"].put(slice(seats.size), seats.ravel())

    def _fight(self, able: Bools, foes: Bools, name: str) -> Fight:
        """Against fresh foes."""
        stage = self._stage
        stage.cast.heading(name)
        trials = np.flatnonzero(able.any(axis=0))
        self._attend(able)
        rows, absent = (stage.rows(among[:, None].repeat(len(trials), axis=1), trials) for among in (foes, ~foes))
        stage.cast.match(self._unmade, rows)
        stage.cast.columns["_present"].put(absent[self._seats * len(trials) :], False)
        stage.make(rows, salt(name, "make"))

        fight = Fight(stage, name)
        fight.play(trials)
        verdict = fight.verdict.take(trials)
        self.fights[trials] += 1
        self.wins[trials] += verdict == Verdict.A_WINS.value
        self.stalls[trials] += verdict == Verdict.UNDECIDED.value
        self.stalemates[trials] += verdict == Verdict.STALEMATE.value
        return fight

    def _send_home(self, rows: Ints, place: Ints, game: int, day: float) -> None:
        """They recover. The dead are replaced before the next game."""
        stage = self._stage
        fates = recover(stage, rows, game)
        dead = fates.dead.take(rows)
        downtime = (fates.days_out if self._in_whole_days else fates.downtime).take(rows)
        downtime[dead] = 0
        self._well_on[place, rows] = day + downtime
        self._replaced[place, rows] += dead
        self._has_played[place, rows] = ~dead
        for name, kept in self._lasting.items():
            kept[place, rows] = stage.cast.columns[name].at(rows).T
        self.maimings += np.bincount(rows[fates.maimed.take(rows)] % stage.trials, minlength=stage.trials)

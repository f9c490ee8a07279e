"""A party through a campaign: who plays each game, what the fights do to them, and when they are back."""

from collections.abc import Sequence

import numpy as np

from sim.arrays import Bools, Ints
from sim.dice.keys import salt
from sim.systems.model import INSTANT

from .chronicle import Chronicle
from .fates import give_care, own_metrics, read_figure_metric, recover
from .fight import Fight
from .stables import Stables
from .stage import Stage


class Party:
    """Each figure of side a is a seat. A lone character is a party of one.

    A flag has a row for each seat, or for each figure of both sides, and a column for each trial.
    """

    def __init__(self, stage: Stage, stable: int, quorum: int, days_between_games: float) -> None:
        self._stage, self._quorum, self._days_between_games = stage, quorum, days_between_games
        self._seats = stage.setup.side("a")
        self._unmade = stage.cast.copy()
        self.stables = Stables(stage, stable)
        self.chronicle = Chronicle(stage)

    def play_game(self, game: int, encounters: Sequence[Bools]) -> None:
        """Games count from 0. Each encounter flags the slots of its foes."""
        stage, day = self._stage, game * self._days_between_games
        stage.cast.heading(f"Game {game + 1}, day {day:g}")
        playing = self._call_the_roll(day)
        if not len(rows := np.flatnonzero(playing)):
            return
        stage.cast.match(self._unmade, rows)
        places = self.stables.bring(rows, day)
        self._fight_through(encounters, playing, f"Game {game + 1}")
        self._recover(playing, places, game)

    def _call_the_roll(self, day: float) -> Bools:
        """Who plays: every seat with someone ready, if they make a quorum."""
        ready = self.stables.ready(day)
        playing = ready & (ready.sum(axis=0) >= self._quorum)
        if self._stage.cast.record:
            self._stage.tell("misses the game", np.flatnonzero(~ready))
            self._stage.tell("is ready, but too few others are", np.flatnonzero(ready & ~playing))
        self.chronicle.add_attendance(ready, playing)
        return playing

    def _fight_through(self, encounters: Sequence[Bools], playing: Bools, game: str) -> None:
        """Wounds carry from fight to fight, and whoever is down or has fled sits out the rest."""
        stage, able = self._stage, playing
        played, fled, left_behind = np.zeros((3, stage.slots, stage.trials), bool)
        played[self._seats] = playing
        for number, foes in enumerate(encounters, 1):
            if not able.any():
                break
            name = f"{game}, fight {number}"
            stage.cast.heading(name)
            if stage.cast.record:
                stage.tell("sits this fight out", np.flatnonzero(playing & ~able))
            flight = self._fight(able, foes, name).flight
            able = able & ~(stage.cast.array("_down") | flight.fled)[self._seats]
            fled |= flight.fled
            left_behind |= flight.left_behind

        self._attend(playing & ~fled[self._seats])
        give_care(stage, played, played & left_behind)
        self.chronicle.add_fates(playing, fled=fled[self._seats], left_behind=left_behind[self._seats])

    def _fight(self, able: Bools, foes: Bools, name: str) -> Fight:
        """Against fresh foes, in the trials in which anyone is left to fight."""
        stage, trials = self._stage, np.flatnonzero(able.any(axis=0))
        self._attend(able)
        elsewhere = ~foes
        elsewhere[self._seats] = False
        stage.cast.columns["_present"].put(self._rows(elsewhere, trials), False)
        rows = self._rows(foes, trials)
        stage.cast.match(self._unmade, rows)
        stage.make(rows, salt(name, "make"))

        fight = Fight(stage, name)
        fight.play(trials)
        self.chronicle.add_fight(trials, fight.verdict.take(trials))
        return fight

    def _recover(self, playing: Bools, places: Ints, game: int) -> None:
        """Everyone who played recovers, and goes back to his stable."""
        stage, seats, rows = self._stage, self._seats, np.flatnonzero(playing)
        fates = recover(stage, rows, game + 1).of(seats)
        days_out = fates.days_out if self._days_between_games % 1 == 0 else fates.downtime
        well_on = game * self._days_between_games + days_out.take(rows)
        self.stables.take_back(rows, places, fates.dead.take(rows), well_on)

        self.chronicle.add_recovery(playing, fates, ready_next=days_out <= self._days_between_games + INSTANT)
        for metric in own_metrics(stage.setup):
            if not metric.of_fights:
                values = read_figure_metric(stage, metric, rows, game)
                self.chronicle.add_own(metric, rows, values, fates.dead.take(rows))

    def _attend(self, seats: Bools) -> None:
        self._stage.cast.columns["_present"].put(slice(seats.size), seats.ravel())

    def _rows(self, slots: Bools, trials: Ints) -> Ints:
        return np.add.outer(np.flatnonzero(slots) * self._stage.trials, trials).ravel()

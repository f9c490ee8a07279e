"""The characters that a campaign's players keep, between games."""

import numpy as np

from sim.arrays import Array, Bools, Floats, Ints
from sim.dice.keys import salts
from sim.systems.figure import fields_of
from sim.systems.model import INSTANT

from .stage import Stage


class Stables:
    """Each figure of side a is a seat, with a stable of characters.

    Arrays have a row for each place in a stable, and a column for each seat in each trial. Side a comes first in the
    cast, so that column is also the row of the seat's figure.
    """

    def __init__(self, stage: Stage, size: int) -> None:
        self._stage, self._size = stage, size
        shape = size, stage.setup.size_of("a") * stage.trials
        self._well_on = np.zeros(shape)
        """The day from which each character can play."""
        self._replaced = np.zeros(shape, np.int16)
        """How many have died in each place."""
        self._is_veteran = np.zeros(shape, bool)
        self._lasting: dict[str, Array] = {
            name: np.zeros((*shape, field.length or 1), stage.cast.columns[name].kind)
            for name, field in fields_of(stage.setup.rules.figure).items()
            if field.how.lasting
        }

    def ready(self, days: Floats) -> Bools:
        """For each seat and trial, whether it has a character who can play on that trial's day."""
        soonest: Floats = self._well_on.min(axis=0)
        return soonest.reshape(-1, self._stage.trials) <= days + INSTANT

    @property
    def first_survives(self) -> Bools:
        """For each seat and trial."""
        return (self._replaced[0] == 0).reshape(-1, self._stage.trials)

    def bring(self, rows: Ints, days: Floats) -> Ints:
        """Make the first ready character of each of these seats, and give his place in its stable.

        A character's dice follow from who he is, so making him again gives him back as he first was.
        """
        stage, places = self._stage, np.zeros_like(rows)
        if self._size > 1:
            places = (self._well_on.take(rows, axis=1) <= days.take(rows % stage.trials) + INSTANT).argmax(axis=0)
            for place in np.unique(places).tolist() if stage.cast.log else ():
                stage.tell(f"is character {place + 1} of the stable", rows[places == place])
        who = self._replaced[places, rows].astype(np.int64) * self._size + places
        stage.make(rows, salts(who, "character"))
        for name, kept in self._lasting.items():
            veterans = self._is_veteran[places, rows]
            stage.cast.columns[name].fill(rows[veterans], kept[places[veterans], rows[veterans]].T)
        return places

    def take_back(self, rows: Ints, places: Ints, dead: Bools, well_on: Floats) -> None:
        """After a game. The dead are replaced in time for the next."""
        self._well_on[places, rows] = np.where(dead, 0, well_on)
        self._replaced[places, rows] += dead
        for name, kept in self._lasting.items():
            self._is_veteran[places, rows] = ~dead
            kept[places, rows] = self._stage.cast.columns[name].at(rows).T

"""One game: the party meets fresh foes in each of several fights, with a breather between them."""

from collections.abc import Sequence

from sim.dice import Log
from sim.dice.keys import draw, salt
from sim.systems.house.moments import BREATHER
from sim.translate import Case

from . import hooks
from .aftermath import make
from .cell import Cell
from .fight import fight
from .trial import Place, Trial, Verdict

_BREATHER = salt("breather")


class Games(Trial):
    """A trial of one game or of many. A subclass says which dice each fight has."""

    def __init__(self, cell: Cell, log: Log | None) -> None:
        super().__init__(cell, log)
        encounters = [{group.name for group in foes} for foes in self.scenario.encounters_of(cell.setup)]
        for place in self.places:
            place.unmade = place.new_twin()
            place.met_in = tuple(place.group.name in names for names in encounters)
        self.fights = self.wins = self.stalls = self.stalemates = 0

    def case(self) -> Case:
        tables, twins, _ = super().case()
        return Case(tables, {**twins, "unmade": [place.unmade for place in self.places]})

    def dice_of(self, encounter: int) -> tuple[int, int]:
        """The moment of a fight, and that of making its foes. Fights are numbered from 0 through the whole trial."""
        raise NotImplementedError

    def see_fight(self, number: int) -> None:
        """Count the fight that has just been settled, which is this one of its game."""
        self.fights += 1
        self.wins += self.verdict == Verdict.A_WINS
        self.stalls += self.verdict == Verdict.UNDECIDED
        self.stalemates += self.verdict == Verdict.STALEMATE


def play_fights(trial: Games, party: Sequence[Place], first: int, count: int, name: str) -> int:
    """Wounds and spent uses carry from fight to fight, for as long as anyone stands. Gives the last fight's moment."""
    moment: int = _BREATHER
    for number in range(count):
        if number:
            if not any(place.stands for place in party):
                break
            take_a_breather(trial, party, moment, f"{name} {number}")
        moment, foes_moment = trial.dice_of(first + number)
        trial.heading(f"{name} {number + 1}")
        for place in trial.sides[0].places:
            place.came = place.is_present = place.stands if number else place.is_present
        for place in party if trial.log else ():
            place.figure.note("" if place.came else "sits this fight out")
        for place in trial.sides[1].places:
            place.came = place.is_present = place.met_in[(first + number) % len(place.met_in)]
            if place.came:
                renew(trial, place, foes_moment)
        fight(trial, moment, f"{name} {number + 1}" if trial.log else "")
        trial.see_fight(number)
        for place in party:
            place.is_present = not place.fled
    return moment


def take_a_breather(trial: Games, party: Sequence[Place], moment: int, name: str) -> None:
    """For the down and the fled too. One who is stood up plays the next fight, unless he fled."""
    trial.heading(f"{name}, breather")
    for place in party if trial.breather or BREATHER in trial.rules.house.moments else ():
        if not place.figure._dead:
            trial.call_hook(hooks.breather, place, draw(moment, _BREATHER))


def renew(trial: Games, place: Place, moment: int) -> None:
    """Make a figure afresh, with all his uses."""
    place.figure.take_fields(place.unmade)
    place.spent, place.specials_used = [0] * len(place.spent), [0] * len(place.specials_used)
    place.counters = list(place.first_counters)
    place.is_present, place.fled, place.left_behind, place.was_maimed = True, False, False, False
    make(trial, place, moment)

"""One action: any house rule for his turn, then a special or his usual attack, and whom he attacks."""

import math
from collections.abc import Sequence
from typing import Any

from sim.dice.keys import below, draw, numbered_salt, salt
from sim.systems import Figure
from sim.systems.house.moments import TURN

from . import hooks
from .cell import Special
from .sides import count
from .trial import Place, Side, Trial

_TURN, _TARGET, _SEVERITY = map(salt, ("turn", "target", "severity"))


def act(trial: Trial, place: Place, moment: int, action: int) -> None:
    """Its dice follow from which of his own actions it is, and not from anyone's initiative."""
    own_moment = draw(moment, numbered_salt(action, "act"))
    if TURN in trial.rules.house.moments:
        ally = worst_hurt_ally(trial, place, moment) if trial.rules.house.names_an_ally else None
        if not (trial.call_hook(hooks.turn, place, draw(own_moment, _TURN), ally) and place.stands):
            return
    special = take_special(place) if place.group.specials else None
    usual = tuple([getattr(place.figure, name) for name in trial.special_keys]) if trial.special_keys else ()
    if special is not None:
        place.figure.note(f"uses {special.name.replace('_', ' ')}" if trial.log else "")
        change_keys(trial, place, special, tuple([getattr(special.sheet, name) for name in trial.special_keys]))
    attack(trial, place, 1 if special is None else special.targets, draw(place.key, own_moment), moment)
    if special is not None:
        change_keys(trial, place, special, usual)


def attack(trial: Trial, place: Place, targets: int, key: int, moment: int) -> None:
    """He acts against so many different foes, one after another, for as long as he stands."""
    enemy = place.side.enemy
    for number in range(targets):
        own_key = draw(key, numbered_salt(number, "target")) if number else key
        foe = target(trial, place.side, own_key, moment)
        trial.luck.key = trial.luck.moment = own_key
        trial.rules.act(place.figure, foe.figure)
        trial.luck.end()
        if number + 1 < targets:
            foe.was_attacked = True
            count(enemy)
            if not (place.stands and enemy.in_line):
                break
    if targets > 1:
        for foe in enemy.places:
            foe.was_attacked = False
        trial.see_news(enemy.places[0])


def take_special(place: Place) -> Special | None:
    """Spend a use of the first that has one left."""
    for at, special in enumerate(place.group.specials):
        if special.uses is None or place.specials_used[at] < special.uses:
            place.specials_used[at] += special.uses is not None
            return special
    return None


def change_keys(trial: Trial, place: Place, special: Special, values: Sequence[Any]) -> None:
    """Set those of his keys that this special changes. `values` has one for each key that any special does."""
    for name, value in zip(trial.special_keys, values, strict=True):
        if name in special.keys:
            setattr(place.figure, name, value)


def target(trial: Trial, side: Side, key: int, moment: int) -> Place:
    """Pick a foe who stands in the enemy's front line."""
    enemy, targeting = side.enemy, side.tactics.targeting
    if trial.is_duel:
        return enemy.places[0]
    if targeting == "random":
        return enemy.line[below(draw(key, _TARGET), enemy.in_line)]
    if targeting == "focus":
        return enemy.line[0]

    def severity(foe: Place) -> float:
        return foe.figure._state if targeting == "worst_state" else severity_of(trial, foe, moment)

    return max((enemy.line[at] for at in range(enemy.in_line)), key=severity)


def worst_hurt_ally(trial: Trial, place: Place, moment: int) -> Figure | None:
    """Of those in this fight who live and have not fled. Of equals it is the first."""
    worst, highest = None, -math.inf
    for ally in place.side.places:
        if ally is not place and ally.is_there:
            severity = float(severity_of(trial, ally, moment))
            if worst is None or severity > highest:
                worst, highest = ally.figure, severity
    return worst


def severity_of(trial: Trial, place: Place, moment: int) -> float:
    return trial.call_hook(hooks.severity, place, draw(moment, _SEVERITY), trial.severity)

"""What a house rule can do to a figure. Each action gives whether it changed anything."""

import inspect
from collections.abc import Callable
from typing import Any

from sim.errors import InputError

MOST_POINTS = 10**9


def flee(who: Any) -> bool:
    was_standing = who._place.stands
    who._place.flee("flees")
    return was_standing


def kill(who: Any) -> bool:
    was_alive = not who.dead
    who.dead = True
    return was_alive


def maim(who: Any) -> bool:
    """Whatever his recovery then says."""
    was_whole = not (who.dead or who._place.was_maimed)
    who._place.was_maimed = True
    return was_whole


ON_A_FIGURE = {"flee": flee, "kill": kill, "maim": maim}
BY_POINTS = ("harm", "heal", "bruise")
"""The actions that a ruleset gives, as methods of `(self, me, points)`."""


def by_points(system: type, name: str) -> Callable[[Any, int], bool]:
    """One of `BY_POINTS`. It does nothing to the dead or at 0 points or fewer, and sets off no house rule."""
    rule: Any = next(filter(_takes_points, (vars(owner).get(name) for owner in system.__mro__)), None)
    if rule is None:
        raise InputError(f"{system.__name__} cannot {name}; give it a method {name}(self, me, points)")

    def action(who: Any, points: int) -> bool:
        if who.dead or points <= 0 or (name == "heal" and not who.hurt):
            return False
        who._trial.phase.is_house_action = True
        rule(who._rules, who, min(points, MOST_POINTS))
        who._trial.phase.is_house_action = False
        return True

    return action


def _takes_points(member: Any) -> bool:
    """A plugin may have something else of the same name."""
    try:
        return inspect.isfunction(member) and bool(inspect.signature(member).bind("self", "me", "points"))
    except TypeError:
        return False

"""The dice of one call of a rule.

A roll is known by the call, its name, and how many rolls of that name have already been made in the call. So every
roll is fresh, and a variant that adds a roll under another name leaves the others as they were.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np

from sim.arrays import LARGEST
from sim.errors import quoted
from sim.translate import ALL_BITS, Scratchpad, rank, rough_log

from .expression import Expression
from .keys import NO_SALT, fraction, numbered_salt
from .notation import parse

MOST_SIDES = 10**9
_SHORT_RUN = 128
_NEVER, _ROUGHNESS = 0.99 * LARGEST, 1e-14


class Luck(Scratchpad):
    def __init__(self) -> None:
        self.key: int = NO_SALT
        self.moment: int = NO_SALT
        """The same for calls that count as happening at once."""
        self.rolls: dict[str, int] = defaultdict(int)

    def end(self) -> None:
        self.key = self.moment = NO_SALT
        self.rolls.clear()

    def draw(self, name: str) -> int:
        """The random bits of the next roll of this name."""
        turn = self.rolls[name]
        self.rolls[name] = turn + 1
        return self.key * numbered_salt(turn, "roll", name) & ALL_BITS


def checked_sides(sides: Any) -> int:
    if not (isinstance(sides, int | float | np.integer) and 1 <= sides <= MOST_SIDES and sides % 1 == 0):
        hint = f"; for dice, write roll({sides!r})" if isinstance(sides, str) else ""
        raise ValueError(f"d takes a number of sides from 1 to {MOST_SIDES:,}, not {quoted(sides)}{hint}")
    return min(max(int(sides), 1), MOST_SIDES)


@lru_cache(maxsize=4096, typed=True)
def as_dice(dice: Any) -> Expression:
    """What a rule passes to `roll`: dice, their notation, or a number."""
    if isinstance(dice, Expression):
        return dice
    if isinstance(dice, bool) or not isinstance(dice, str | int | np.integer):
        raise TypeError(f'roll takes dice such as "2d6+1", not {quoted(dice)}')
    return parse(str(dice))


class Chance(float):
    """A chance that a rule looks up in a table, along with the odds of short runs. `tries` is quicker with one."""

    def __init__(self, chance: float) -> None:
        self.edges = tuple(int((1 - chance) ** misses * 2**53) for misses in range(_SHORT_RUN, 0, -1))


def first_success(bits: int, chance: float) -> Any:
    """Which of a run of like tries is the first to come off. The whole run is one draw, however long it is.

    Each `max` only shows the translator that the result is positive.
    """
    if isinstance(chance, Chance) and (to_spare := rank(chance.edges, bits)):
        return max(_SHORT_RUN - to_spare, 0) + 1
    if not (isinstance(chance, (float, int, Real)) and 0 <= chance <= 1):
        raise ValueError(f"tries takes a chance from 0 to 1, not {quoted(chance)}")
    if not (log_of_a_miss := _log_of_a_miss(float(chance), rough_log)):
        return math.inf
    luck = fraction(bits)
    misses = rough_log(luck) / log_of_a_miss
    if misses >= _NEVER:
        return math.inf
    if (whole := int(misses * (1 + _ROUGHNESS))) > misses * (1 - _ROUGHNESS):  # its last digits matter
        whole = int(math.log(luck) / _log_of_a_miss(float(chance), math.log))
    return max(whole, 0) + 1


def _log_of_a_miss(chance: float, log: Callable[[float], float]) -> float:
    """The logarithm of 1 - `chance`, which for a slim chance is worked out by its series."""
    if chance < 1e-4:
        return -chance * (1 + chance * (1 / 2 + chance * (1 / 3 + chance / 4)))
    return log(1 - chance) if chance < 1 else -math.inf

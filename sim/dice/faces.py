"""The kinds of die, each as the chances of its faces."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from sim.arrays import Floats
from sim.errors import InputError

MOST_SIDES = 10_000
MOST_REROLLS = 50


@dataclass(frozen=True, eq=False)
class Die:
    least: int
    most: int
    chances: Floats
    """Of `least` and each number above it, up to where they are too small for 53 bits to roll."""

    @classmethod
    def of(cls, chances: Floats, first: int) -> "Die":
        """The die with these chances of `first` and the numbers above it."""
        possible = np.flatnonzero(chances)
        low, high = int(possible[0]), int(possible[-1])
        return cls(first + low, first + high, chances[low : high + 1])


FUDGE = Die.of(np.ones(3) / 3, first=-1)


@lru_cache(maxsize=256)
def fair(sides: int) -> Die:
    if not 1 <= sides <= MOST_SIDES:
        raise InputError(f"a die has from 1 to {MOST_SIDES:,} sides")
    return Die(1, sides, np.ones(sides) / sides)


@lru_cache(maxsize=256)
def exploding(sides: int) -> Die:
    """Its top face is rolled again and added."""
    if fair(sides).most == 1:
        raise InputError("that die always explodes")
    rerolls = min(MOST_REROLLS, int(53 / np.log2(sides)) + 1)
    chances = np.repeat(float(sides) ** -np.arange(1.0, rerolls + 2), sides)
    chances[sides - 1 : -1 : sides] = 0  # the top face is never the total, except the last time
    return Die(1, sides * (1 + MOST_REROLLS), chances)


def rerolling(sides: int, face: int, once: bool) -> Die:
    """One face is rolled again: once, or until it is another."""
    chances = fair(sides).chances.copy()
    if not 1 <= face <= sides or sides == 1:
        raise InputError(f"a d{sides} cannot reroll a {face}")
    chances[face - 1] = 0
    return Die.of(chances + 1 / sides**2 if once else chances / chances.sum(), first=1)


def counting(die: Die, target: int, at_least: bool) -> Die:
    """A die that counts 1 if it shows at least (or at most) `target`, and otherwise 0."""
    faces = np.arange(len(die.chances)) + die.least
    hits = faces >= target if at_least else faces <= target
    if not hits.any():
        raise InputError(f"it counts the dice that show {target} or {'more' if at_least else 'less'}, and none can")
    return Die.of(np.array([die.chances[~hits].sum(), die.chances[hits].sum()]), first=0)


@cache
def exceptional() -> Die:
    """Palladium's attribute roll: 3d6; on 16 to 18 add a d6; if that shows 6 add one last d6."""
    d6 = np.array([0, 1, 1, 1, 1, 1, 1]) / 6
    three = np.convolve(np.convolve(d6, d6), d6)
    bonus = np.concatenate([d6[:6], d6 * d6[6]])
    chances = np.convolve(three * (np.arange(19) >= 16), bonus)
    chances[:16] += three[:16]
    return Die.of(chances, first=0)

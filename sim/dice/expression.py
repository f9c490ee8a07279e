"""A dice expression: what it can come to, and how it is rolled for many trials at once."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache, reduce
from typing import Any

import numpy as np

from sim.arrays import Bits, Floats, Ints
from sim.errors import InputError

from .keys import bits_of, draw, fraction, salt
from .odds import Odds

LARGEST = 2**53
"""The largest whole number that floats still count exactly."""
MOST_REROLLS = 50
_WIDEST_TABLE = 4096
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {"+": operator.add, "-": operator.sub, "x": operator.mul}


class Expression(ABC):
    """Dice and arithmetic. `str` gives it back in plain notation."""

    @property
    @abstractmethod
    def bounds(self) -> tuple[int, int]:
        """The least and the most that it can come to."""

    @property
    def chances(self) -> Floats | None:
        """Its chances of 0, 1, 2, ..., if `roll` is one look-up in them."""
        return None

    @abstractmethod
    def roll(self, keys: Bits, purpose: np.uint64) -> Ints:
        """One total for each key."""


@dataclass(frozen=True)
class Number(Expression):
    value: int

    @property
    def bounds(self) -> tuple[int, int]:
        return self.value, self.value

    @property
    def chances(self) -> Floats | None:
        return np.eye(1, self.value + 1, self.value)[0] if 0 <= self.value < _WIDEST_TABLE else None

    def roll(self, keys: Bits, purpose: np.uint64) -> Ints:
        return np.full(len(keys), self.value, np.int64)

    def __str__(self) -> str:
        return str(self.value)


@dataclass(frozen=True)
class Weighted(Expression):
    """A named roll that the notation cannot write, given by its chances of 0, 1, 2, ..."""

    name: str
    weights: tuple[float, ...] = field(hash=False)

    @property
    def bounds(self) -> tuple[int, int]:
        return int(np.flatnonzero(self.weights)[0]), len(self.weights) - 1

    @property
    def chances(self) -> Floats:
        return np.array(self.weights)

    @cached_property
    def _odds(self) -> Odds:
        return Odds([self.chances])

    def roll(self, keys: Bits, purpose: np.uint64) -> Ints:
        return self._odds.look_up(draw(keys, purpose)).astype(np.int64)

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Dice(Expression):
    """`count` dice, of which the `keep` highest (or lowest) are added up."""

    count: int
    sides: int
    explodes: bool
    keep: int
    highest: bool = True

    @property
    def bounds(self) -> tuple[int, int]:
        return self.keep, self.keep * self.sides * (1 + MOST_REROLLS * self.explodes)

    @property
    def chances(self) -> Floats | None:
        return _sum_of(self.count, self.sides, self.explodes) if self.keep == self.count <= self._handful else None

    @property
    def _handful(self) -> int:
        """As many dice as one table holds. Any roll seen at a real table is one handful."""
        return max(1, _WIDEST_TABLE // len(_die(self.sides, self.explodes)))

    def roll(self, keys: Bits, purpose: np.uint64) -> Ints:
        return self._add_all(keys, purpose) if self.keep == self.count else self._add_kept(keys, purpose)

    def _add_all(self, keys: Bits, purpose: np.uint64) -> Ints:
        """One look-up for each handful of dice."""
        handful = self._handful
        total = np.zeros(len(keys), np.int64)
        for rolled in range(0, self.count, handful):
            odds = _total(min(handful, self.count - rolled), self.sides, self.explodes)
            total += odds.look_up(draw(keys, salt(purpose, rolled) if rolled else purpose))
        return total

    def _add_kept(self, keys: Bits, purpose: np.uint64) -> Ints:
        """Roll only the kept dice, best first: the best of n even draws is one draw to the power 1/n."""
        die = _total(1, self.sides, self.explodes)
        total, luck = np.zeros(len(keys), np.int64), np.ones(len(keys))
        for rolled in range(self.keep):
            luck *= fraction(draw(keys, salt(purpose, rolled))) ** (1 / (self.count - rolled))
            total += die.look_up(bits_of(luck if self.highest else 1 - luck))
        return total

    def __str__(self) -> str:
        kept = f"k{'h' if self.highest else 'l'}{self.keep}" if self.keep < self.count else ""
        return f"{self.count}d{self.sides}{'!' * self.explodes}{kept}"


@dataclass(frozen=True)
class Chain(Expression):
    """Terms joined by + and -, or factors joined by x, worked from left to right."""

    first: Expression
    rest: tuple[tuple[str, Expression], ...]

    @cached_property
    def bounds(self) -> tuple[int, int]:
        bounds = self.first.bounds
        for sign, term in self.rest:
            corners = [_OPERATORS[sign](left, right) for left in bounds for right in term.bounds]
            bounds = min(corners), max(corners)
            if max(map(abs, bounds)) > LARGEST:
                raise InputError("the total could pass the limit of 2^53")
        return bounds

    @property
    def _depth(self) -> int:
        """Tells this chain's terms from those of a chain that it begins with."""
        return self.first._depth + 1 if isinstance(self.first, Chain) else 0

    def roll(self, keys: Bits, purpose: np.uint64) -> Ints:
        # The first term rolls as it would alone, so 2d6+1 stays in step with 2d6.
        total = self.first.roll(keys, purpose)
        for place, (sign, term) in enumerate(self.rest):
            total = _OPERATORS[sign](total, term.roll(keys, salt(purpose, "term", self._depth, place)))
        return total

    def __str__(self) -> str:
        def written(term: Expression) -> str:
            bare = not isinstance(term, Chain) or (term.rest[0][0] == "x" and self.rest[0][0] != "x")
            return str(term) if bare else f"({term})"

        return written(self.first) + "".join(sign + written(term) for sign, term in self.rest)


@lru_cache(maxsize=256)
def _die(sides: int, explodes: bool) -> Floats:
    """One die's chances of 0, 1, 2, ..., up to where they are too small for 53 bits to roll."""
    rerolls = min(MOST_REROLLS, int(53 / np.log2(sides)) + 1) if explodes else 0
    chances = np.repeat(float(sides) ** -np.arange(1.0, rerolls + 2), sides)
    chances[sides - 1 : -1 : sides] = 0  # the top face is rolled again, except the last time
    return np.concatenate([[0], chances])


@cache
def exceptional() -> Weighted:
    """Palladium's attribute roll: 3d6; on 16 to 18 add a d6; if that shows 6 add one last d6."""
    d6, three = _die(6, False), _sum_of(3, 6, False)
    bonus = np.concatenate([d6[:6], d6 * d6[6]])
    chances = np.convolve(three * (np.arange(19) >= 16), bonus)
    chances[:16] += three[:16]
    return Weighted("exceptional", tuple(chances))


def _sum_of(count: int, sides: int, explodes: bool) -> Floats:
    return reduce(np.convolve, [_die(sides, explodes)] * count)


@lru_cache(maxsize=1024)
def _total(count: int, sides: int, explodes: bool) -> Odds:
    return Odds([_sum_of(count, sides, explodes)])

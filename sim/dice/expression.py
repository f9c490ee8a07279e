"""A dice expression: what it can come to, and how it is rolled for many trials at once."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, reduce
from typing import Self

import numpy as np

from sim.arrays import LARGEST, Bits, Floats, Ints
from sim.errors import InputError

from .faces import Die
from .keys import bits_of, draw, fraction, salt
from .odds import Odds

_WIDEST_TABLE = 4096
_MOST_COMBINATIONS = 100_000
"""No table is worked out from more outcomes than this."""
_OPERATORS: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "x": np.multiply,
    "/": np.floor_divide,
    "max": np.maximum,
    "min": np.minimum,
}

Outcomes = tuple[Ints, Floats]
"""The totals that can come up, and the chance of each."""


class Expression(ABC):
    """Dice and arithmetic. `str` gives it back in plain notation."""

    @property
    @abstractmethod
    def bounds(self) -> tuple[int, int]:
        """The least and the most that it can come to."""

    @cached_property
    def chances(self) -> Floats | None:
        """Its chances of 0, 1, 2, ..., if they fit a small table. `roll` is then one look-up in them."""
        if self.bounds[0] < 0 or self._outcomes is None:
            return None
        totals, chances = self._outcomes
        return _added_up(totals, chances) if totals.max() < _WIDEST_TABLE else None

    def roll(self, keys: Bits, purpose: np.uint64) -> Ints:
        """One total for each key."""
        if self.odds is None:
            return self._roll_in_parts(keys, purpose)
        return self.odds.look_up(draw(keys, purpose)).astype(np.int64)

    @cached_property
    def odds(self) -> Odds | None:
        return None if self.chances is None else Odds.of(self.chances)

    @property
    @abstractmethod
    def _outcomes(self) -> Outcomes | None:
        """None if there are too many to work out."""

    @abstractmethod
    def _roll_in_parts(self, keys: Bits, purpose: np.uint64) -> Ints:
        """`roll`, for an expression that has no table."""


@dataclass(frozen=True)
class Number(Expression):
    value: int

    @property
    def bounds(self) -> tuple[int, int]:
        return self.value, self.value

    @property
    def _outcomes(self) -> Outcomes:
        return np.array([self.value]), np.ones(1)

    def _roll_in_parts(self, keys: Bits, purpose: np.uint64) -> Ints:
        return np.full(len(keys), self.value, np.int64)

    roll = _roll_in_parts

    def __str__(self) -> str:
        return str(self.value)


@dataclass(frozen=True)
class Dice(Expression):
    """`count` like dice, of which the `keep` highest (or lowest) are added up."""

    written: str
    count: int = field(compare=False)
    die: Die = field(compare=False)
    keep: int = field(compare=False)
    highest: bool = field(compare=False, default=True)

    @property
    def bounds(self) -> tuple[int, int]:
        return self.keep * self.die.least, self.keep * self.die.most

    @property
    def _handful(self) -> int:
        """As many dice as one table holds. Any roll seen at a real table is one handful."""
        return max(1, _WIDEST_TABLE // len(self.die.chances))

    @cached_property
    def _outcomes(self) -> Outcomes | None:
        if self.keep == self.count:
            if self.count > self._handful:
                return None
            chances = _sum_of(self.count, self.die)
        elif (sides := len(self.die.chances)) ** self.count <= _MOST_COMBINATIONS and sides > 1:
            throws = np.sort(np.indices([sides] * self.count).reshape(self.count, -1), axis=0)
            kept = throws[-self.keep :] if self.highest else throws[: self.keep]
            chances = _added_up(kept.sum(axis=0), self.die.chances[throws].prod(axis=0))
        else:
            return None
        return np.arange(len(chances)) + self.bounds[0], chances

    def _roll_in_parts(self, keys: Bits, purpose: np.uint64) -> Ints:
        above_least = self._add_all(keys, purpose) if self.keep == self.count else self._add_kept(keys, purpose)
        return above_least + self.bounds[0]

    def _add_all(self, keys: Bits, purpose: np.uint64) -> Ints:
        """One look-up for each handful of dice."""
        handful = self._handful
        total = np.zeros(len(keys), np.int64)
        for rolled in range(0, self.count, handful):
            odds = _total(min(handful, self.count - rolled), self.die)
            total += odds.look_up(draw(keys, salt(purpose, rolled) if rolled else purpose))
        return total

    def _add_kept(self, keys: Bits, purpose: np.uint64) -> Ints:
        """Roll only the kept dice, best first: the best of n even draws is one draw to the power 1/n."""
        die = _total(1, self.die)
        total, luck = np.zeros(len(keys), np.int64), np.ones(len(keys))
        for rolled in range(self.keep):
            luck *= fraction(draw(keys, salt(purpose, rolled))) ** (1 / (self.count - rolled))
            total += die.look_up(bits_of(luck if self.highest else 1 - luck))
        return total

    def __str__(self) -> str:
        return self.written


@dataclass(frozen=True, eq=False)
class Weighted(Expression):
    """A roll that the notation cannot say, given by its chances of 0, 1, 2, ..."""

    written: str
    weights: Floats

    @classmethod
    def of(cls, written: str, chances: Sequence[float]) -> Self:
        return cls(written, np.array(chances) / sum(chances))

    @property
    def bounds(self) -> tuple[int, int]:
        return 0, len(self.weights) - 1

    @property
    def _outcomes(self) -> Outcomes:
        return np.arange(len(self.weights)), self.weights

    def _roll_in_parts(self, keys: Bits, purpose: np.uint64) -> Ints:
        return Odds.of(self.weights).look_up(draw(keys, purpose)).astype(np.int64)

    def __str__(self) -> str:
        return self.written


@dataclass(frozen=True)
class Chain(Expression):
    """Terms joined by + and -, by x and /, by `max` or by `min`, worked from left to right."""

    first: Expression
    rest: tuple[tuple[str, Expression], ...]

    @cached_property
    def bounds(self) -> tuple[int, int]:
        bounds = self.first.bounds
        for sign, term in self.rest:
            corners = _OPERATORS[sign].outer(np.array(bounds, object), np.array(term.bounds, object))
            bounds = corners.min(), corners.max()
            if max(map(abs, bounds)) > LARGEST:
                raise InputError("the total could pass the limit of 2^53")
        return bounds

    @cached_property
    def _outcomes(self) -> Outcomes | None:
        so_far = self.first._outcomes
        for sign, term in self.rest:
            if so_far is None or (more := term._outcomes) is None or len(so_far[0]) * len(more[0]) > _MOST_COMBINATIONS:
                return None
            totals, places = np.unique(_OPERATORS[sign].outer(so_far[0], more[0]).ravel(), return_inverse=True)
            so_far = totals, _added_up(places, np.outer(so_far[1], more[1]).ravel())
        return so_far

    @property
    def _depth(self) -> int:
        """Tells this chain's terms from those of a chain that it begins with."""
        return self.first._depth + 1 if isinstance(self.first, Chain) else 0

    def _roll_in_parts(self, keys: Bits, purpose: np.uint64) -> Ints:
        # The first term rolls as it would alone, so 2d6-3 stays in step with 2d6.
        total = self.first.roll(keys, purpose)
        for place, (sign, term) in enumerate(self.rest):
            total = _OPERATORS[sign](total, term.roll(keys, salt(purpose, "term", self._depth, place)))
        return total

    @property
    def _binding(self) -> int:
        """A term needs brackets unless it binds more tightly than the chain that it is in."""
        return {"+": 0, "-": 0, "x": 1, "/": 1, "max": 2, "min": 2}[self.rest[0][0]]

    def __str__(self) -> str:
        def written(term: Expression) -> str:
            return f"({term})" if isinstance(term, Chain) and term._binding <= self._binding else str(term)

        if (function := self.rest[0][0]) in ("max", "min"):
            return f"{function}({self.first},{','.join(str(term) for _, term in self.rest)})"
        return written(self.first) + "".join(sign + written(term) for sign, term in self.rest)


def _added_up(results: Ints, chances: Floats) -> Floats:
    """The chances of 0, 1, 2, ..., where a result may come up in several ways."""
    return np.bincount(results, chances).astype(float)


def _sum_of(count: int, die: Die) -> Floats:
    return reduce(np.convolve, [die.chances] * count)


@lru_cache(maxsize=1024)
def _total(count: int, die: Die) -> Odds:
    return Odds.of(_sum_of(count, die))

"""A dice expression: what it can come to, and how random bits make a roll of it."""

import math
import operator
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, reduce
from typing import Any, Self

import numpy as np

from sim.arrays import LARGEST, Floats, Ints
from sim.errors import InputError
from sim.translate import rank

from .faces import Die
from .keys import NO_SALT, draw, fraction, salt

_WIDEST_TABLE = 4096
_ROOT_DIGITS = 44
_MOST_COMBINATIONS = 100_000
"""No table is worked out from more outcomes than this."""
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "x": operator.mul,
    "/": operator.floordiv,
    "max": max,
    "min": min,
}
_FOR_ARRAYS = _OPERATORS | {"max": np.maximum, "min": np.minimum}

Edges = tuple[int, ...]
"""For each of 0, 1, 2, ... but the last, where its share of the numbers of 53 bits ends."""
Outcomes = tuple[Ints, Floats]
"""The totals that can come up, and the chance of each."""


class Expression:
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

    def roll(self, key: int, purpose: int = NO_SALT) -> int:
        """Higher bits never give a lower total, so a lucky roll stays lucky when a variant changes the dice."""
        edges = self.edges
        return self._roll_in_parts(key, purpose) if edges is None else rank(edges, draw(key, purpose))

    @cached_property
    def edges(self) -> Edges | None:
        return None if self.chances is None else _edges_of(self.chances)

    @property
    @abstractmethod
    def _outcomes(self) -> Outcomes | None:
        """None if there are too many to work out."""

    @abstractmethod
    def _roll_in_parts(self, key: int, purpose: int) -> int:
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

    def _roll_in_parts(self, key: int, purpose: int) -> int:
        return self.value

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

    @cached_property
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

    def _roll_in_parts(self, key: int, purpose: int) -> int:
        above_least = self._add_all(key, purpose) if self.keep == self.count else self._add_kept(key, purpose)
        return above_least + self.bounds[0]

    @cached_property
    def _handfuls(self) -> tuple[Edges, Edges]:
        """The tables of a full handful, and of the last one."""
        last = (self.count - 1) % self._handful + 1
        return _total(min(self._handful, self.count), self.die), _total(last, self.die)

    def _add_all(self, key: int, purpose: int) -> int:
        """One look-up for each handful of dice."""
        total, (full, last) = 0, self._handfuls
        for handful in range(-(-self.count // self._handful)):
            rolled = handful * self._handful
            edges = full if rolled + self._handful < self.count else last
            total += rank(edges, draw(key, salt(purpose, rolled) if rolled else purpose))
        return total

    def _add_kept(self, key: int, purpose: int) -> int:
        """Roll only the kept dice, best first: the best of n even draws is the nth root of one draw."""
        total, luck = 0, 1.0
        for rolled in range(self.keep):
            luck *= _root(fraction(draw(key, salt(purpose, rolled))), self.count - rolled)
            height = int((luck if self.highest else 1 - luck) * 2.0**53)
            total += _edges_up_to(min(height, 2**53 - 1), _total(1, self.die))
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

    def roll(self, key: int, purpose: int = NO_SALT) -> int:
        return rank(self._all_edges, draw(key, purpose))

    _roll_in_parts = roll

    @cached_property
    def _all_edges(self) -> Edges:
        return _edges_of(self.weights)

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
            corners = [_OPERATORS[sign](one, other) for one in bounds for other in term.bounds]
            bounds = min(corners), max(corners)
            if max(map(abs, bounds)) > LARGEST:
                raise InputError("the total could pass the limit of 2^53")
        return bounds

    @cached_property
    def _outcomes(self) -> Outcomes | None:
        so_far = self.first._outcomes
        for sign, term in self.rest:
            if so_far is None or (more := term._outcomes) is None or len(so_far[0]) * len(more[0]) > _MOST_COMBINATIONS:
                return None
            totals, places = np.unique(_FOR_ARRAYS[sign](so_far[0][:, None], more[0]).ravel(), return_inverse=True)
            so_far = totals, _added_up(places, np.outer(so_far[1], more[1]).ravel())
        return so_far

    @cached_property
    def _depth(self) -> int:
        """Tells this chain's terms from those of a chain that it begins with."""
        return self.first._depth + 1 if isinstance(self.first, Chain) else 0

    def _roll_in_parts(self, key: int, purpose: int) -> int:
        # The first term rolls as it would alone, so 2d6-3 stays in step with 2d6.
        total = self.first.roll(key, purpose)
        for place, (sign, term) in enumerate(self.rest):
            total = _OPERATORS[sign](total, term.roll(key, salt(purpose, "term", self._depth, place)))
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
def _total(count: int, die: Die) -> Edges:
    return _edges_of(_sum_of(count, die))


def _edges_of(chances: Floats) -> Edges:
    return tuple((np.minimum(np.cumsum(chances[:-1]), 1) * 2.0**53).astype(np.int64).tolist())


def _edges_up_to(height: int, edges: Edges) -> int:
    """`rank`, for a number that was worked out and not drawn."""
    low, high = 0, len(edges)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if edges[middle] <= height else (low, middle)
    return low


def _root(number: float, degree: int) -> float:
    """From square roots, one for each binary digit of 1 / `degree`: unlike `**`, they are the same on every engine."""
    root, remainder = 1.0, 1
    for _ in range(_ROOT_DIGITS):
        if remainder >= degree:
            root, remainder = root * number, remainder - degree
        number, remainder = math.sqrt(number), remainder * 2
    return root

"""The dice of one call of a rule, for one trial or for a batch. Both ways give the same results.

A roll is known by the call, its name, and how many rolls of that name the trial has already made in the call. So
every roll is fresh, and a variant that adds a roll under another name leaves the others as they were.
"""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache
from numbers import Real
from typing import Any

import numpy as np

from sim.arrays import LARGEST, Bits, Bools, Floats, Ints
from sim.batch import Choice, Lanes, Numbers, bounds, by_case, dtype_for, entries, number_kind, numbers
from sim.errors import quoted

from .expression import Expression
from .keys import below, draw, fraction, salts
from .notation import parse
from .odds import MOST_DISTRIBUTIONS, Odds

MOST_SIDES = 10**9
_64_BITS = 2**64 - 1
_NO_SALT = np.uint64(1)


class Luck:
    def __init__(self, keys: Callable[[], Bits], lanes: Lanes) -> None:
        """`keys` gives this call's key for each of the lanes. It is not asked unless something is rolled."""
        self._find_keys, self._lanes = keys, lanes
        self._turns: dict[str, _Turns] = {}
        self._keys: Numbers | None = None

    @property
    def keys(self) -> Numbers:
        if self._keys is None:
            self._keys = Numbers(self._find_keys(), self._lanes.layout, int)
        return self._keys

    def who_rolled(self) -> Bools:
        return sum((turns.counts for turns in self._turns.values()), np.zeros(self._lanes.count, int)) > 0

    def _turns_of(self, name: object) -> "_Turns":
        if (name := str(name)) not in self._turns:
            self._turns[name] = _Turns(name, self._lanes)
        return self._turns[name]

    # One trial: the lane that the batch is calling singly.

    def _next(self, name: object) -> int:
        lane, turns = self._lanes.batch.lane, self._turns.get(name) if type(name) is str else None
        return self.keys.array.item(lane) * (turns or self._turns_of(name)).take_one(lane) & _64_BITS

    def d(self, sides: int, name: object) -> int:
        return 1 + ((self._next(name) >> 32) * _sides(sides) >> 32)

    def roll(self, dice: Expression, name: object) -> int:
        bits = self._next(name)
        return dice.odds.look_up_one(bits) if dice.odds else dice.roll(np.array([bits], np.uint64), _NO_SALT).item()

    def tries(self, chance: float, name: object) -> float:
        if not (isinstance(chance, Real) and 0 <= chance <= 1):
            raise ValueError(f"tries takes a chance from 0 to 1, not {quoted(chance)}")
        first = _first_success(np.array([self._next(name)], np.uint64), np.array([chance], float)).item()
        return int(first) if first <= LARGEST else math.inf

    # A batch. Anything odd is an exception, so that Python is asked instead.

    def _bits(self, lanes: Lanes, name: object) -> Bits:
        return draw(self.keys.at(lanes.layout), self._turns_of(name).take(lanes))

    def d_for_all(self, lanes: Lanes, sides: Any, name: Any) -> Any:
        if type(name) is Choice:
            return by_case(name, lanes, lambda each, part: self.d_for_all(part, sides, each))
        if number_kind(sides) is not int or bounds(sides)[0] < 1 or bounds(sides)[1] > MOST_SIDES:
            sides = lanes.batch.call(_sides, [sides], {}, lanes)
        most = bounds(sides)[1]
        faces = below(self._bits(lanes, _word(name)), entries(sides, lanes.layout)).astype(dtype_for(int, 1, most))
        faces += 1
        return Numbers(faces, lanes.layout, int, 1, most)

    def roll_for_all(self, lanes: Lanes, dice: Any, name: Any) -> Any:
        if type(name) is Choice:
            return by_case(name, lanes, lambda each, part: self.roll_for_all(part, dice, each))
        if type(dice) is Choice and dice.fixed and (odds := _odds_of(dice.options, lanes)):
            totals = odds.look_up(self._bits(lanes, _word(name)), dice.codes.at(lanes.layout))
            return Numbers(totals, lanes.layout, int, 0, odds.most)
        if type(dice) is Numbers:
            dice = lanes.batch.call(as_dice, [dice], {}, lanes)
        if type(dice) is Choice:
            return by_case(dice, lanes, lambda each, part: self.roll_for_all(part, each, name))

        dice, salt = as_dice(dice), self._turns_of(_word(name)).take(lanes)
        if (least := dice.bounds[0]) == dice.bounds[1]:
            return least
        keys = self.keys.at(lanes.layout)
        if dice.odds:
            return Numbers(dice.odds.look_up(draw(keys, salt)), lanes.layout, int, least, dice.odds.most)
        return numbers(dice.roll(draw(keys, salt), _NO_SALT), lanes.layout)

    def tries_for_all(self, lanes: Lanes, chance: Any, name: Any) -> Any:
        if type(name) is Choice:
            return by_case(name, lanes, lambda each, part: self.tries_for_all(part, chance, each))
        if type(chance) is Choice:
            return by_case(chance, lanes, lambda each, part: self.tries_for_all(part, each, name))
        layout = lanes.layout
        chances = np.atleast_1d(entries(chance, layout)).astype(float, copy=False)
        if not number_kind(chance) or lanes.any(~((chances >= 0) & (chances <= 1))):
            raise ValueError(chance)
        first = _first_success(self._bits(lanes, _word(name)), chances)
        if first.min() >= 1 and first.max() <= LARGEST:
            return numbers(first.astype(np.int64), layout)
        never = ~((first >= 1) & (first <= LARGEST))
        first[never.nonzero()] = 1
        found = numbers(first.astype(np.int64), layout)
        if not lanes.any(never):
            return found
        return Choice((found, math.inf), Numbers(never.view(np.int8), layout, int), fixed=False)


class _Turns:
    """How many rolls of one name each lane has made."""

    def __init__(self, name: str, everyone: Lanes) -> None:
        self._name, self._everyone = name, everyone
        self._nested: list[Lanes] | None = []
        """While each roll is made by some of those who made the last, they all have the same count."""
        self._most = 0

    @cached_property
    def counts(self) -> Ints:
        counts = np.zeros(self._everyone.count, np.int32)
        for lanes in self._nested or ():
            counts[lanes.places_in(self._everyone.layout)] += 1
        self._nested = None
        return counts

    def take(self, lanes: Lanes) -> np.uint64 | Bits:
        """The salt of the next roll in each lane."""
        self._most += 1
        if self._nested is not None and (not self._nested or lanes.is_in(self._nested[-1])):
            self._nested.append(lanes)
            return np.uint64(_salt(self._name, self._most - 1))
        places = lanes.layout.places_in(self._everyone.layout)
        turns = self.counts.take(places)
        self.counts[places] = turns + (1 if lanes.live is None else lanes.live)
        if self._most < 1024:
            return _first_salts(self._name, 1 << self._most.bit_length()).take(turns)
        return salts(turns, "roll", self._name)

    def take_one(self, lane: int) -> int:
        counts = self.counts
        turn = counts.item(lane)
        counts[lane] = turn + 1
        if turn >= self._most:
            self._most = turn + 1
        return _salt(self._name, turn)


@lru_cache(maxsize=1024)
def _first_salts(name: str, count: int) -> Bits:
    return salts(np.arange(count), "roll", name)


@lru_cache(maxsize=4096)
def _salt(name: str, turn: int) -> int:
    return salts(np.array([turn]), "roll", name).item()


def _word(name: Any) -> str:
    if type(name) is not str:
        raise TypeError(name)
    return name


@lru_cache(maxsize=256, typed=True)
def _sides(sides: Any) -> int:
    if not (isinstance(sides, int | float | np.integer) and 1 <= sides <= MOST_SIDES and sides % 1 == 0):
        hint = f"; for dice, write roll({sides!r})" if isinstance(sides, str) else ""
        raise ValueError(f"d takes a number of sides from 1 to {MOST_SIDES:,}, not {quoted(sides)}{hint}")
    return int(sides)


@lru_cache(maxsize=4096, typed=True)
def as_dice(dice: Any) -> Expression:
    """What a rule passes to `roll`: dice, their notation, or a number."""
    if isinstance(dice, Expression):
        return dice
    if isinstance(dice, bool) or not isinstance(dice, str | int | np.integer):
        raise TypeError(f'roll takes dice such as "2d6+1", not {quoted(dice)}')
    return parse(str(dice))


def _odds_of(options: tuple[Any, ...], lanes: Lanes) -> Odds | None:
    """One table for all these dice, if each has one. The batch keeps it, with the options whose id names it."""
    if (known := lanes.batch.kept.get((Odds, id(options)))) is None:
        are_dice = len(options) <= MOST_DISTRIBUTIONS and all(isinstance(each, Expression) for each in options)
        odds = [each.odds for each in options] if are_dice else [None]
        known = lanes.batch.kept[Odds, id(options)] = Odds.stacked(odds) if all(odds) else None, options  # type: ignore[arg-type]
    return known[0]


def _first_success(bits: Bits, chances: Floats) -> Floats:
    """A whole run of like tries is one draw, however long it is."""
    with np.errstate(all="ignore"):
        log_miss = np.log(1 - chances)
        (slim,) = (chances < 1e-4).nonzero()  # log1p is exact there, but slow
        log_miss[slim] = -np.abs(np.log1p(-chances[slim]))
        tries = np.log(luck := fraction(bits), out=luck)
        tries /= log_miss
        np.floor(tries, out=tries)
        tries += 1
        return tries

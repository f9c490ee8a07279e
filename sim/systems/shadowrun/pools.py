"""Shadowrun's test: a pool of d6s against a target number (TN), where a 6 is rolled again and added."""

from functools import cache, lru_cache
from math import lgamma

import numpy as np

from sim.arrays import Bits, Bools, Floats, Ints
from sim.dice import Odds, Roller
from sim.dice.keys import bits_of, fraction

_SMALL = 32
"""Pools and TNs below this share one table."""

_TN = np.maximum(np.arange(2000), 2)  # no pool ever passes the last, so it stands for any higher TN
_ONE_DIE = (6 - (_TN - 1) % 6) * 6.0 ** -(1 + (_TN - 1) // 6)
_LOG_MISS = np.log1p(-_ONE_DIE)


def pass_chance(dice: Ints | int, tn: Ints | int) -> Floats:
    """The chance of at least one success. A TN is at least 2, and no dice never pass."""
    return -np.expm1(dice * _LOG_MISS.take(tn, mode="clip"))


def successes(who: Roller, dice: Ints | int, tn: Ints | int, what: str, passed: bool = False) -> Ints:
    """How many of each pool's dice reach its TN. With `passed`, the test is known to have had at least one."""
    pools, tns = _each(who, dice), _each(who, tn).clip(2, len(_TN) - 1)
    bits = who.bits(what)
    if passed:
        bits = bits_of(1 - (1 - fraction(bits)) * pass_chance(pools, tns))
    counts = _count(bits, pools, tns)
    return who.seen(
        what,
        np.maximum(counts, 1) if passed else counts,
        lambda: [f"successes on {pool} dice against {need}" for pool, need in zip(pools, tns, strict=True)],
    )


def passes(who: Roller, dice: Ints | int, tn: Ints | int, what: str) -> Bools:
    """Whether each pool has a success."""
    if isinstance(dice, int) and dice == 0:
        return np.zeros(len(who), bool)
    return successes(who, dice, tn, what) > 0


def best_die(who: Roller, dice: Ints, what: str) -> Ints:
    """The highest of each pool's dice, so that one roll can be read against two TNs."""
    rarity = -np.expm1(np.log(fraction(who.bits(what))) / dice)
    best = 1 + (-_ONE_DIE[2:]).searchsorted(-rarity)
    return who.seen(what, best, lambda: [f"best of {pool} dice" for pool in dice])


def _each(who: Roller, number: Ints | int) -> Ints:
    return number if isinstance(number, np.ndarray) else np.full(len(who), number, np.int32)


def _count(bits: Bits, dice: Ints, tn: Ints) -> Ints:
    (large,) = ((dice | tn) >= _SMALL).nonzero()
    table = dice * _SMALL + tn
    table[large] = 0
    counts = _small_pools().look_up(bits, table)
    if large.size:
        tests = dice[large].astype(np.int64) * len(_TN) + tn[large]
        order = tests.argsort()
        distinct, starts = np.unique(tests[order], return_index=True)
        for test, rows in zip(distinct.tolist(), np.split(large[order], starts[1:]), strict=True):
            counts[rows] = _large_pool(*divmod(test, len(_TN))).look_up(bits[rows])
    return counts


def _binomial(dice: int, tn: int) -> Floats:
    """The chances of 0 to `dice` successes, worked in logs so that a huge pool does not overflow."""
    hits = np.arange(dice + 1)
    log_factorial = np.array([lgamma(number + 1) for number in range(dice + 1)])
    ways = log_factorial[-1] - log_factorial - log_factorial[::-1]
    chances = np.exp(ways + hits * np.log(_ONE_DIE[tn]) + (dice - hits) * _LOG_MISS[tn])
    return chances / chances.sum()


@cache
def _small_pools() -> Odds:
    return Odds([_binomial(dice, tn) for dice in range(_SMALL) for tn in range(_SMALL)])


@lru_cache(maxsize=4096)
def _large_pool(dice: int, tn: int) -> Odds:
    return Odds([_binomial(dice, tn)])

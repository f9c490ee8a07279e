"""Keyed randomness: a roll is a hash of which roll it is, and not the next number in a stream.

A key stands for a seed, a trial and a figure. A salt stands for when the roll is made and what it is for.
Nothing about the cell, the block or the worker enters either, so two variants of a study share their luck
and any trial can be replayed alone. A saved result finds its trials again by these same sums, so they must not change.
"""

from functools import lru_cache
from hashlib import blake2b
from typing import Any

import numpy as np

from sim.arrays import Keys
from sim.translate import ALL_BITS, Bits

NO_SALT = Bits(1)

# The constants of SplitMix64 (Steele, Lea and Flood, 2014).
_GAMMA, _FIRST, _SECOND = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB


@lru_cache(maxsize=1 << 16, typed=True)
def salt(*labels: object) -> Bits:
    """An odd number of 64 bits that stands for these words and numbers, the same in every process."""
    digest = blake2b("\0".join(map(str, labels)).encode(), digest_size=8).digest()
    return Bits(int.from_bytes(digest) | 1)


@lru_cache(maxsize=1 << 16)
def numbered_salt(number: int, *labels: object) -> Bits:
    """A salt for one of a series, such as the third round."""
    return Bits(_mixed((number * _GAMMA + salt(*labels)) & ALL_BITS) | 1)


def draw(key: int, salt: int) -> int:
    """Random bits for one roll, of which the high ones are the best. They can serve as a key for further rolls.

    Keys and salts are both well mixed already, so their product is enough. A key's rolls are then a point of a random
    lattice with 2^64 points, and a mean over such a lattice is as good as one over so many independent draws.
    """
    return key * salt & ALL_BITS


def below(bits: int, count: int) -> int:
    """A whole number from 0 to `count` - 1, evenly, for a count below 2^31."""
    return (bits >> 32) * count >> 32


def fraction(bits: int) -> float:
    """A number strictly between 0 and 1, evenly."""
    return ((bits >> 12) + 0.5) * 2.0**-52


def trial_keys(seed: int, start: int, stop: int) -> Keys:
    """The key of each trial from `start` up to `stop`."""
    return _mixed(np.arange(start, stop, dtype=np.uint64) * _GAMMA + int(salt("seed", seed)))


def own_keys(trials: Keys, *identity: object) -> Keys:
    """The key in each trial of one who is known by these words and numbers."""
    return _mixed(trials + int(salt(*identity)))


def _mixed(bits: Any) -> Any:
    """The SplitMix64 mix of a number, or of an array in place."""
    for shift, factor in ((30, _FIRST), (27, _SECOND)):
        bits ^= bits >> shift
        bits *= factor
        bits &= ALL_BITS
    bits ^= bits >> 31
    return bits

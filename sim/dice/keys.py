"""Keyed randomness: a roll is a hash of which roll it is, and not the next number in a stream.

A key stands for a seed, a trial and a figure. A salt stands for when the roll is made and what it is for.
Nothing about the cell, the block or the worker enters either, so two variants of a study share their luck
and any trial can be replayed alone.
"""

from functools import lru_cache
from hashlib import blake2b

import numpy as np

from sim.arrays import Bits, Floats, Ints

# The constants of SplitMix64 (Steele, Lea and Flood, 2014).
_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_27, _30, _31 = np.uint64(27), np.uint64(30), np.uint64(31)
_32 = np.uint64(32)
_HIGH_HALF = int(np.little_endian)


@lru_cache(maxsize=1 << 16, typed=True)
def salt(*labels: object) -> np.uint64:
    """An odd number of 64 bits that stands for these words and numbers, the same in every process."""
    digest = blake2b("\0".join(map(str, labels)).encode(), digest_size=8).digest()
    return np.uint64(int.from_bytes(digest) | 1)


def draw(keys: Bits, salt: np.uint64 | Bits) -> Bits:
    """Random bits for one roll, of which the high ones are the best. They can serve as keys for further rolls.

    Keys and salts are both well mixed already, so their product is enough. A key's rolls are then a point of a random
    lattice with 2^64 points, and a mean over such a lattice is as good as one over so many independent draws.
    """
    return keys * salt


def salts(numbers: Ints, *labels: object) -> Bits:
    """A salt for each of these numbers."""
    return branch(np.zeros(1, np.uint64), salt(*labels), numbers) | np.uint64(1)


def branch(keys: Bits, salt: np.uint64, numbers: Ints | None = None) -> Bits:
    """New keys by the whole SplitMix64 mix: one for each salt, and for each row's own number if there is one."""
    bits = keys + salt if numbers is None else keys + (numbers.astype(np.uint64) * _GAMMA + salt)
    bits ^= bits >> _30
    bits *= _FIRST
    bits ^= bits >> _27
    bits *= _SECOND
    bits ^= bits >> _31
    return bits


def trial_keys(seed: int, trials: Ints) -> Bits:
    """The key of each numbered trial."""
    return branch(np.zeros(1, np.uint64), salt("seed", seed), trials)


def below(bits: Bits, count: Ints | int) -> Ints:
    """Whole numbers from 0 to `count` - 1, evenly, for a count below 2^31. Uses up `bits`."""
    bits >>= _32
    numbers = bits.view(np.int64)
    numbers *= count
    return bits.view(np.int32)[_HIGH_HALF::2]


def fraction(bits: Bits) -> Floats:
    """Numbers strictly between 0 and 1, evenly."""
    numbers = np.add((bits >> np.uint64(12)).view(np.int64), 0.5, dtype=float)
    numbers *= 2.0**-52
    return numbers


def bits_of(fractions: Floats) -> Bits:
    """The bits that stand at these fractions of the way from the worst luck to the best."""
    return np.minimum(fractions * 2.0**53, 2.0**53 - 1).astype(np.uint64) << np.uint64(11)

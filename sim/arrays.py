"""Array types, and the helper that narrows parallel arrays to the rows that a rule applies to."""

from typing import Any, TypeVarTuple, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

Bools = NDArray[np.bool_]
Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]
Bits = NDArray[np.uint64]
Numbers = NDArray[Any]

Things = TypeVarTuple("Things")


def only(mask: Bools, *things: *Things) -> tuple[*Things]:
    """Each of `things` (arrays, figures or sheets), cut down to the rows where `mask` holds.

    >>> only(np.array([True, False, True]), np.array([4, 5, 6]))
    (array([4, 6]),)
    """
    if np.count_nonzero(mask) == len(mask):
        return things
    (index,) = mask.nonzero()
    return cast("tuple[*Things]", tuple([thing.take(index) for thing in cast("tuple[Any, ...]", things)]))


def filled(shape: int | tuple[int, int], value: float, dtype: DTypeLike) -> Numbers:
    """`np.full`, except that zeros take no memory until they are written to."""
    return np.full(shape, value, dtype) if value else np.zeros(shape, dtype)


def ceil_div(amount: Ints, step: Ints | int) -> Ints:
    """How many steps, or parts of one, make up `amount`."""
    return (amount + (step - 1)) // step

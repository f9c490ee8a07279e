"""Arithmetic on `Numbers`, with the results that Python gives. At least one operand of each function varies."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from sim.arrays import LARGEST, Array

from .lanes import GiveUp, Lanes, filled
from .merging import blend
from .values import Numbers, bounds, dtype_for, entries, number_kind, numbers

Operator = Callable[[Any, Any], Any]

_UFUNCS: dict[Operator, np.ufunc] = {
    operator.add: np.add,
    operator.sub: np.subtract,
    operator.mul: np.multiply,
    operator.truediv: np.true_divide,
    operator.floordiv: np.floor_divide,
    operator.mod: np.remainder,
}
_DIVISIONS = {operator.truediv, operator.floordiv, operator.mod}
_COMPARISONS = {operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne}
_LOGIC = {operator.and_, operator.or_, operator.xor}


def calculate(apply: Operator, a: Any, b: Any, lanes: Lanes) -> Any:
    """None if this is no operation that arrays do exactly."""
    a_kind = a.kind if type(a) is Numbers else number_kind(a)
    b_kind = b.kind if type(b) is Numbers else number_kind(b)
    if not (a_kind and b_kind):
        return None
    is_whole, layout = a_kind is not float and b_kind is not float, lanes.layout
    if apply in _UFUNCS:
        if apply in _DIVISIONS:
            b = _divisor(b, lanes)
        if is_whole and apply is not operator.truediv:
            return _whole(apply, a, b, lanes)
        return Numbers(_UFUNCS[apply](entries(a, layout), entries(b, layout), dtype=float), layout, float)
    if apply in _COMPARISONS:
        if is_whole and (foregone := _foregone(apply, a, b)) is not None:
            return foregone
    elif not (apply in _LOGIC and a_kind is b_kind is bool):
        return None
    elif type(b) is bool and apply is not operator.xor:  # numpy is slow to combine a mask with one bool
        return a if b == (apply is operator.and_) else b
    left = a.at(layout) if type(a) is Numbers else a
    return Numbers(apply(left, b.at(layout) if type(b) is Numbers else b), layout, bool)


def _foregone(compare: Operator, a: Any, b: Any) -> bool | None:
    """The result of a comparison, if the bounds alone decide it."""
    a_low, a_high = (a.low, a.high) if type(a) is Numbers else (a, a)
    b_low, b_high = (b.low, b.high) if type(b) is Numbers else (b, b)
    if compare is operator.eq or compare is operator.ne:
        return compare is operator.ne if a_high < b_low or b_high < a_low else None
    at_one_end = compare(a_low, b_high)
    return at_one_end if at_one_end == compare(a_high, b_low) else None


def _divisor(value: Any, lanes: Lanes) -> Any:
    """With 1 in place of any 0 that is out of play."""
    if type(value) is not Numbers:
        if not value:
            raise ZeroDivisionError
        return value
    if value.kind is not float and (value.low > 0 or value.high < 0):
        return value
    array = value.at(lanes.layout)
    if lanes.any(zero := array == 0):
        raise ZeroDivisionError
    return Numbers(array + zero, lanes.layout, value.kind, value.low or 1, max(value.high, 1))


def _whole(apply: Operator, a: Any, b: Any, lanes: Lanes) -> Any:
    a_low, a_high = (a.low, a.high) if type(a) is Numbers else (int(a), int(a))
    b_low, b_high = (b.low, b.high) if type(b) is Numbers else (int(b), int(b))
    if apply is operator.add:
        low, high = a_low + b_low, a_high + b_high
    elif apply is operator.sub:
        low, high = a_low - b_high, a_high - b_low
    elif apply is operator.mod:
        low, high = min(b_low + 1, 0), max(b_high - 1, 0)
    elif apply is operator.floordiv and b_low <= 0 <= b_high:
        low, high = min(a_low, -a_high), max(a_high, -a_low)
    else:
        corners = apply(a_low, b_low), apply(a_low, b_high), apply(a_high, b_low), apply(a_high, b_high)
        low, high = min(corners), max(corners)
    if low == high:
        return low
    if b_low == b_high == _NEUTRAL.get(apply) and number_kind(a) is int:
        return a
    if a_low == a_high == 0 and apply is operator.add and number_kind(b) is int:
        return b

    layout = lanes.layout
    left, right = _integers(a, lanes), _integers(b, lanes)
    if low < -LARGEST or high > LARGEST:
        _within_limit(_UFUNCS[apply](left, right, dtype=float), lanes)
        return _measured(_UFUNCS[apply](left, right, dtype=np.int64), lanes)
    dtype = dtype_for(int, min(low, a_low, b_low), max(high, a_high, b_high))
    if apply is operator.mod:  # numpy is quick to divide by one number, but not to take its remainder
        left = np.asarray(left, dtype)
        return Numbers(left - np.floor_divide(left, right, dtype=dtype) * right, layout, int, low, high)
    return Numbers(_UFUNCS[apply](left, right, dtype=dtype), layout, int, low, high)


_NEUTRAL: dict[Operator, int] = {operator.add: 0, operator.sub: 0, operator.mul: 1, operator.floordiv: 1}


def _integers(value: Any, lanes: Lanes) -> Any:
    if type(value) is not Numbers:
        return int(value)
    array = value.at(lanes.layout)
    return array.view(np.int8) if value.kind is bool else array


def _within_limit(array: Array, lanes: Lanes) -> None:
    if lanes.any(~(np.abs(array) <= LARGEST)):
        raise GiveUp("a whole number passes 2^53")


def _measured(array: Array, lanes: Lanes) -> Any:
    """Whole numbers, bounded by those that are in play."""
    _within_limit(array, lanes)
    return numbers(lanes.spread(lanes.only(array).astype(np.int64)), lanes.layout)


def tightened(value: Numbers, lanes: Lanes) -> Any:
    """The same whole numbers, within their true bounds."""
    return _measured(value.at(lanes.layout), lanes)


def rounded(rounding: np.ufunc, value: Numbers, lanes: Lanes) -> Any:
    """As an int."""
    if value.kind is float:
        return _measured(rounding(value.at(lanes.layout)), lanes)
    return Numbers(_integers(value, lanes), lanes.layout, int, value.low, value.high)


def negative(value: Numbers, lanes: Lanes) -> Any:
    return calculate(operator.mul, value, -1, lanes)


def absolute(value: Numbers, lanes: Lanes) -> Any:
    most = max(value.high, -value.low)
    return Numbers(np.abs(_integers(value, lanes)), lanes.layout, float if value.kind is float else int, 0, most)


def extreme(choose: Callable[..., Any], a: Any, b: Any, lanes: Lanes) -> Any:
    """`min` or `max` of two numbers of one kind; None where only comparing them gives Python's result."""
    kind = number_kind(a)
    if not kind or kind is not number_kind(b):
        return None
    if type(a) is not Numbers and type(b) is not Numbers:
        return choose(a, b)
    layout = lanes.layout
    if kind is float:  # Python keeps the first unless the second beats it, which tells for NaN and for -0.0
        first, second = np.asarray(entries(a, layout)), np.asarray(entries(b, layout))
        return Numbers(blend(second < first if choose is min else second > first, second, first), layout, float)
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if a_high <= b_low or b_high <= a_low:
        return a if (a_high <= b_low) == (choose is min) else b
    dtype = dtype_for(kind, min(a_low, b_low), max(a_high, b_high))
    # Against a lone number numpy takes a path that is ten times slower.
    left = a.at(layout) if type(a) is Numbers else filled(layout.size, a, dtype)
    right = b.at(layout) if type(b) is Numbers else filled(layout.size, b, dtype)
    array = (np.minimum if choose is min else np.maximum)(left, right, dtype=dtype)
    return Numbers(array, layout, kind, choose(a_low, b_low), choose(a_high, b_high))

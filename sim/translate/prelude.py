"""Python's built-in functions and list methods, written again in the plain Python that the translator follows.

None of them is ever run. Each is translated in place of a call whose arguments differ by trial.
"""

import math
import operator
import sys
from collections.abc import Callable, Iterator
from typing import Any

from .values import ANYTHING

_NOT_GIVEN: Any = object()
_SUM_MAKES_UP_FOR_ROUNDING = sys.version_info >= (3, 12)
_SUM_MAKES_UP_FOR_INTS = sys.version_info >= (3, 14)


def resize(items: Any, length: int) -> None:
    """Give a list another length. The translator has steps for this."""


def _best(beats: Callable[[Any, Any], bool], given: Any, key: Any, default: Any) -> Any:
    best = its_key = ANYTHING
    has_any = False
    for item in given[0] if len(given) == 1 else given:
        value = item if key is None else key(item)
        if not has_any or beats(value, its_key):
            best, its_key, has_any = item, value, True
    if has_any:
        return best
    if default is _NOT_GIVEN:
        raise ValueError
    return default


def min_(*given: Any, key: Any = None, default: Any = _NOT_GIVEN) -> Any:
    return _best(operator.lt, given, key, default)


def max_(*given: Any, key: Any = None, default: Any = _NOT_GIVEN) -> Any:
    return _best(operator.gt, given, key, default)


def sum_(items: Any, start: Any = 0) -> Any:
    """From Python 3.12, what is lost in adding floats is kept, and added at the end (Neumaier's method)."""
    total, lost = start, 0.0
    for item in items:
        new = total + item
        if _SUM_MAKES_UP_FOR_ROUNDING and type(total) is float and (_SUM_MAKES_UP_FOR_INTS or type(item) is float):
            lost += (total - new) + item if abs(total) >= abs(item) else (item - new) + total
        total = new
    if _SUM_MAKES_UP_FOR_ROUNDING and type(total) is float and lost and math.isfinite(lost):
        return total + lost
    return total


def prod(items: Any, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def any_(items: Any) -> bool:
    for item in items:
        if item:
            return True
    return False


def all_(items: Any) -> bool:
    for item in items:
        if not item:
            return False
    return True


def next_(items: Any, default: Any = _NOT_GIVEN) -> Any:
    for item in items:
        return item
    if default is _NOT_GIVEN:
        raise StopIteration
    return default


def enumerate_(items: Any, start: int = 0) -> Iterator[Any]:
    for item in items:
        yield start, item
        start += 1


def zip_(*sequences: Any, strict: bool = False) -> Iterator[Any]:
    lengths = [len(each) for each in sequences]
    total = sum(lengths)
    assert not strict or min(lengths) == max(lengths)
    for place in range(min(lengths)):
        yield tuple([each[place] for each in sequences])
        assert sum([len(each) for each in sequences]) == total


def reversed_(items: Any) -> Iterator[Any]:
    last = len(items) - 1
    for place in range(last + 1):
        yield items[last - place]
        assert len(items) == last + 1


def map_(function: Any, *sequences: Any) -> Iterator[Any]:
    if len(sequences) == 1:
        return (function(item) for item in sequences[0])
    return (function(*items) for items in zip(*sequences, strict=False))


def filter_(function: Any, items: Any) -> Iterator[Any]:
    return (item for item in items if (item if function is None else function(item)))


def chain(*sequences: Any) -> Iterator[Any]:
    return (item for each in sequences for item in each)


def divmod_(one: Any, other: Any) -> Any:
    return one // other, one % other


def float_divmod(one: float, other: float) -> tuple[float, float]:
    """The quotient and the remainder, each with the sign that Python gives it, even at 0."""
    rest = math.fmod(one, other)
    times = (one - rest) / other
    if not rest:
        rest = -0.0 if other < 0 else 0.0
    elif (other < 0) != (rest < 0):
        rest, times = rest + other, times - 1.0
    return float(round(times)) if times else 0.0 * (one / other), rest


def isnan(number: Any) -> bool:
    return number != number


def isinf(number: Any) -> bool:
    return abs(number) == math.inf


def isfinite(number: Any) -> bool:
    return abs(number) < math.inf


def contains(items: Any, wanted: Any) -> bool:
    return any(item == wanted for item in items)


def compare(function: Any, one: Any, other: Any) -> bool:
    """Compare two sequences, by their first items that differ."""
    for place in range(min(len(one), len(other))):
        if one[place] != other[place]:
            if function in (operator.eq, operator.ne):
                return function is operator.ne
            return function(one[place], other[place])
    return function(len(one), len(other))


def sliced(items: Any, start: Any, stop: Any, step: int) -> Iterator[Any]:
    length = len(items)
    least, most = (0, length) if step > 0 else (-1, length - 1)
    ends = [
        default if end is None else max(end + length, least) if end < 0 else min(end, most)
        for end, default in ((start, least if step > 0 else most), (stop, most if step > 0 else least))
    ]
    return (items[place] for place in range(ends[0], ends[1], step))


def repeated(items: Any, times: int) -> Iterator[Any]:
    return (item for _ in range(times) for item in items)


class TupleMethods:
    def index(self: Any, wanted: Any) -> int:
        passed, is_missing = 0, True
        for item in self:
            is_missing = is_missing and not item == wanted  # noqa: SIM201
            passed += is_missing
        assert not is_missing
        return min(passed, len(self) - 1)

    def count(self: Any, wanted: Any) -> int:
        return sum(item == wanted for item in self)


class ListMethods(TupleMethods):
    def copy(self: Any) -> Any:
        return list(self)

    def append(self: Any, item: Any) -> None:
        resize(self, len(self) + 1)
        self[len(self) - 1] = item

    def extend(self: Any, items: Any) -> None:
        for item in list(items):
            self.append(item)

    def clear(self: Any) -> None:
        resize(self, 0)

    def pop(self: Any, place: int = -1) -> Any:
        item, last = self[place], len(self) - 1
        for later in range(place + last + 1 if place < 0 else place, last):
            self[later] = self[later + 1]
        resize(self, last)
        return item

    def remove(self: Any, item: Any) -> None:
        self.pop(self.index(item))

    def sort(self: Any, key: Any = None, reverse: bool = False) -> None:
        for place, item in enumerate(sorted(self, key=key, reverse=reverse)):
            self[place] = item

    def reverse(self: Any) -> None:
        for place, item in enumerate(self[::-1]):
            self[place] = item


class DictMethods:
    def get(self: Any, key: Any, default: Any = None) -> Any:
        return self[key] if key in self else default

    def keys(self: Any) -> Any:
        return tuple(self)

    def values(self: Any) -> Iterator[Any]:
        return (self[key] for key in self)

    def items(self: Any) -> Iterator[Any]:
        return ((key, self[key]) for key in self)


FUNCTIONS: dict[Any, Any] = {
    min: min_,
    max: max_,
    sum: sum_,
    any: any_,
    all: all_,
    next: next_,
    divmod: divmod_,
    enumerate: enumerate_,
    zip: zip_,
    reversed: reversed_,
    map: map_,
    filter: filter_,
    math.prod: prod,
    math.isnan: isnan,
    math.isinf: isinf,
    math.isfinite: isfinite,
}
_METHODS: dict[type, type] = {tuple: TupleMethods, list: ListMethods, dict: DictMethods}


def method_of(kind: type, name: str) -> Any:
    """The function here that stands for a built-in method, if there is one."""
    return next((getattr(methods, name, None) for each, methods in _METHODS.items() if issubclass(kind, each)), None)

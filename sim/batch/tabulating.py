"""Which calls can be answered from a table, and how its entries are worked out."""

from collections.abc import Iterator, Sequence
from functools import partial
from types import FunctionType
from typing import TYPE_CHECKING, Any

import numpy as np

from .arithmetic import tightened
from .lanes import Lanes, Layout
from .memo import Memo, Point
from .singly import reader
from .source import is_ours
from .values import Choice, Numbers, Several, Varying, identity, numbers

if TYPE_CHECKING:
    from .batch import Batch

NO_TABLE = object()
_SMALL = 64
"""Of larger numbers, a function may be too slow to be worked out unasked."""
_SAMPLE = 2000
_MOST_OPTIONS = 16
"""With more to choose from, walking a function is quicker than filling its table."""


class _NotATable(Exception):
    pass


class Tabulator:
    def __init__(self, batch: "Batch") -> None:
        self._batch = batch
        self._memos: dict[Any, Memo] = {}
        self._refused: set[FunctionType] = set()
        """Functions that give something which could be changed, and those that are being tabulated just now."""

    def of_pure(self, function: Any, arguments: Sequence[Any], lanes: Lanes) -> Any:
        """A function that is known to be pure, which Python calls for each entry."""
        found = self._memo(function, arguments, most_options=None)
        if found and not found[0].make_room(found[1]):  # bounds can be far wider than the numbers within them
            arguments = [tightened(each, lanes) if _is_whole(each) else each for each in arguments]
            found = self._memo(function, arguments, most_options=None)
        if not (found and found[0].make_room(found[1])):
            return NO_TABLE
        memo, varying = found

        def work_out(points: list[Point]) -> list[Any]:
            return [function(*_arguments_at(arguments, point)) for point in points]

        is_operator = function is getattr or getattr(function, "__module__", None) == "_operator"
        if memo.may_fill and (is_operator or (is_ours(function) and all(each.high < _SMALL for each in varying))):
            memo.fill(work_out, one_by_one=True)
        return memo.look_up(varying, lanes, work_out)

    def of_walked(self, function: FunctionType, arguments: Sequence[Any], lanes: Lanes) -> Any:
        """A function that is given no record, and that batches, is pure. One walk gives all the entries."""
        found = None if function in self._refused else self._memo(function, arguments, _MOST_OPTIONS)
        if not (found and found[0].make_room(found[1])):
            return NO_TABLE
        (memo, varying), batch = found, self._batch
        loops, work_out = batch.risky_loops, partial(self._walked_at, function, arguments)
        try:
            if memo.may_fill:  # some lanes first, to see that it is safe to walk where no lane goes
                memo.look_up(varying, lanes.first(_SAMPLE), work_out)
                if loops == batch.risky_loops and not batch.slow:
                    memo.fill(work_out)
                    self._refused.discard(function)
                memo.may_fill = False
            return memo.look_up(varying, lanes, work_out)
        except _NotATable:
            return NO_TABLE

    def _memo(
        self, function: Any, arguments: Sequence[Any], most_options: int | None
    ) -> tuple[Memo, list[Numbers]] | None:
        """The memo for the arguments that are fixed, and the numbers or codes of those that vary."""
        key: list[Any] = [function]
        varying: list[Numbers] = []
        for each in arguments:
            if type(each) is Numbers and each.kind is not float:
                key.append(each.kind)
                varying.append(each)
            elif type(each) is Choice and each.fixed and (most_options is None or len(each.options) <= most_options):
                key.append((Choice, id(each.options)))
                varying.append(each.codes)
            elif isinstance(each, Varying):
                return None
            else:
                key.append((list, identity(tuple(each))) if type(each) is list and len(each) <= 32 else identity(each))
        if (memo := self._memos.get(tuple(key))) is None:
            memo = self._memos[tuple(key)] = Memo(arguments)
        return memo, varying

    def _walked_at(self, function: FunctionType, arguments: Sequence[Any], points: list[Point]) -> list[Any]:
        lanes = Lanes(self._batch, Layout(len(points)), len(points))
        columns = iter(np.array(points).T)
        values = []
        for each in arguments:
            if type(each) is Numbers:
                each = numbers(next(columns).astype(each.kind), lanes.layout)
            elif type(each) is Choice:
                codes = numbers(next(columns), lanes.layout)
                each = Choice(each.options, codes) if type(codes) is Numbers else each.options[codes]
            values.append(each)
        self._refused.add(function)
        result = self._batch.walk(function, values, {}, lanes)
        if not _is_plain(result):
            raise _NotATable
        self._refused.remove(function)
        return list(map(reader(result, lanes), range(len(points))))


def _is_whole(value: Any) -> bool:
    return type(value) is Numbers and value.kind is int


def _arguments_at(arguments: Sequence[Any], point: Point) -> Iterator[Any]:
    places = iter(point)
    for each in arguments:
        if type(each) is Numbers:
            yield each.kind(next(places))
        else:
            yield each.options[next(places)] if type(each) is Choice else each


def _is_plain(value: Any) -> bool:
    """Whether it holds nothing that could be changed, or called, later."""
    if type(value) is Several:
        return value.kind is not list and all(map(_is_plain, value.items))
    if type(value) is Choice:
        return value.fixed or all(map(_is_plain, value.options))
    return type(value) is Numbers or not isinstance(value, Varying)

"""Calls: which way each one is made, and what has been learnt about those that do not batch."""

import builtins
import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from types import CodeType, FunctionType, MethodType
from typing import Any, NamedTuple

import numpy as np

from .expressions import parameters_of
from .lanes import FEW, MANY, EndlessLoop, GiveUp, Lanes, Layout, RuleFailed
from .library import MAKE_LISTS, PASS, SHORTCUTS, STAND_INS, is_pure
from .memo import Menu
from .merging import by_case
from .operations import is_own, member, under_all
from .records import Record, Table
from .singly import frozen, is_handy, reader, stacked
from .source import Source, is_a_librarys, is_ours, source_of
from .statements import Frame
from .tabulating import NO_TABLE, Tabulator
from .values import Bound, Choice, Closure, Numbers, Rows, Several, Varying, numbers, sequence

_LOOK_UPS = (operator.getitem, dict.get, under_all)
"""What these find in a table is the table's own, and is not copied. So is what a cached function gives."""


class Slow(NamedTuple):
    """Why a function is called one lane at a time."""

    code: CodeType
    line: int
    reason: str
    shared: bool


class Batch:
    """Makes calls for many lanes. After a `GiveUp`, pass it to `learn`, restore the tables and start again."""

    def __init__(self, slow: dict[CodeType, Slow] | None = None) -> None:
        self.slow = {} if slow is None else slow
        self.tables: Sequence[Table] = ()
        """Those whose records the calls may meet."""
        self.root = Layout(0)
        self.lane = 0
        """Which lane of the root is being called singly."""
        self.kept: dict[Any, Any] = {}
        """For as long as the batch lasts. It has one tuple for each list of options, so that its id can name it."""
        self.member: Callable[[type, str, type | None], Any] = cache(member)
        self._tabulator = Tabulator(self)
        self._opened: dict[FunctionType, tuple[Source, Callable[..., Any], Callable[[str], Any]]] = {}
        self.walked: defaultdict[Any, float] = defaultdict(float)
        """For how many lanes each function and loop has been walked. A function never counts, and so is never left to
        Python, if it reaches a user's `while`: only a walk can tell that one never ends."""
        self.risky_loops = 0
        """How often a function with a user's `while` has been walked."""
        self._outermost: CodeType | None = None

    def begin(self, size: int) -> Lanes:
        self.root = Layout(size)
        return Lanes(self, self.root, size)

    def run(self, function: Any, arguments: Sequence[Any], lanes: Lanes, singly: bool = False) -> Any:
        """An outermost call. With `singly`, Python itself makes it for each lane."""
        self._outermost = function.__code__
        if singly:
            return self._one_by_one(function, arguments, {}, lanes)
        with np.errstate(all="ignore"):
            return self.call(function, arguments, {}, lanes)

    def learn(self, given_up: GiveUp) -> None:
        if not given_up.place or not self._outermost:
            raise given_up
        code, line = given_up.place
        if (culprit := self._outermost if given_up.shared else code) in self.slow:
            raise given_up
        self.slow[culprit] = given_up.callee or Slow(code, line, str(given_up), given_up.shared)

    def call(self, function: Any, arguments: Sequence[Any], named: dict[str, Any], lanes: Lanes) -> Any:
        kind = type(function)
        if kind is Bound:
            function, arguments = function.function, (function.owner, *arguments)
        elif kind is MethodType:
            function, arguments = function.__func__, (function.__self__, *arguments)
        elif kind is Closure:
            return function.call(lanes, arguments, named)
        elif kind is Choice:
            return by_case(function, lanes, lambda each, part: self.call(each, arguments, named, part))
        if type(function) is not FunctionType:
            return self._built_in(function, arguments, named, lanes)
        if function not in self._opened:
            if twin := function.__dict__.get("twin"):
                return twin(lanes, *arguments, **named)
            if is_a_librarys(function) and function.__code__ not in self.slow:
                raise GiveUp(f"it calls {function.__name__}()")
        if self.slow and function.__code__ in self.slow:
            return self._slowly(function, arguments, named, lanes)
        if lanes.count <= FEW and self.walked[function] >= MANY and all(map(is_handy, (*arguments, *named.values()))):
            return self._one_by_one(function, arguments, named, lanes)
        if not named and Rows not in map(type, arguments):
            found = self._tabulator.of_walked(function, arguments, lanes)
            if found is not NO_TABLE:
                return found
        return self.walk(function, arguments, named, lanes)

    def stand_in(self, function: Any, arguments: Sequence[Any], named: dict[str, Any], lanes: Lanes) -> Any:
        """Walk one of this package's own functions. What goes wrong in it is laid at its caller's door."""
        return self._frame(function, arguments, named, lanes).run()

    def _frame(self, function: FunctionType, arguments: Sequence[Any], named: dict[str, Any], lanes: Lanes) -> Frame:
        if function not in self._opened:
            source = source_of(function.__code__, function.__code__.co_filename)
            bind = source.binder(function.__defaults__, function.__kwdefaults__)
            self._opened[function] = source, bind, _outer_names(function)
        source, bind, outer = self._opened[function]
        return Frame(source, parameters_of(source, bind(*arguments, **named), lanes), lanes, outer)

    def walk(self, function: FunctionType, arguments: Sequence[Any], named: dict[str, Any], lanes: Lanes) -> Any:
        code, frame = function.__code__, None
        try:
            frame, loops = self._frame(function, arguments, named, lanes), self.risky_loops
            self.risky_loops += frame.source.has_while and not is_ours(function)
            result = frame.run()
            if loops != self.risky_loops or not (result is None or type(result) is Numbers or is_handy(result)):
                self.walked[function] = -math.inf
            elif Rows in map(type, arguments):
                self.walked[function] += lanes.count
            return result
        except Exception as error:
            if str(function.__module__).startswith(__package__):
                raise
            line = frame.line if frame else code.co_firstlineno
            if isinstance(error, RuleFailed | EndlessLoop):
                raise _failed(error, code, line) from error.__cause__ or error
            given_up = error if isinstance(error, GiveUp) else GiveUp("some of its values do not batch")
            given_up.place = given_up.place or (code, line)
            there = (frame and frame.lanes) or lanes
            if not len(given_up.lanes) and (there.within.root or there.within) is self.root:
                given_up.lanes = there.places_in(self.root)
            raise given_up from (error.__cause__ if given_up is error else error)

    def _built_in(self, function: Any, arguments: Sequence[Any], named: dict[str, Any], lanes: Lanes) -> Any:
        for place, each in enumerate(arguments):
            if type(each) is Choice and not each.fixed and function is not list.append:
                before, after = arguments[:place], arguments[place + 1 :]
                return by_case(each, lanes, lambda own, part: self.call(function, [*before, own, *after], named, part))  # noqa: B023
        if not named and function in SHORTCUTS and (found := SHORTCUTS[function](lanes, *arguments)) is not PASS:
            return found
        if isinstance(function, type) and "_fields" in vars(function):
            return sequence(list(function(*arguments, **named)), function, lanes)
        is_simple = all(type(each) is Choice or not isinstance(each, Varying) for each in arguments)
        if function in STAND_INS and (named or not is_simple or not is_pure(function)):
            return self.stand_in(STAND_INS[function], arguments, named, lanes)
        if not is_pure(function) or any(isinstance(each, Varying) or callable(each) for each in named.values()):
            changes_shared = hasattr(function, "__objclass__") and not is_own(arguments[0])
            raise GiveUp(f"it calls {getattr(function, '__name__', function)}()", shared=changes_shared)
        is_new = function in MAKE_LISTS
        if named:
            return self._singly(partial(function, **named), arguments, lanes, is_new)
        return self.applied(function, arguments, lanes, is_new)

    def applied(self, function: Any, arguments: Sequence[Any], lanes: Lanes, is_new: bool = False) -> Any:
        """Have Python call a pure function, as few times as will do. Any list that it gives `is_new`, or is shared."""
        arguments = [frozen(each, lanes) for each in arguments]
        if any(isinstance(each, Varying) for each in arguments):
            found = self._tabulator.of_pure(function, arguments, lanes)
            if found is not NO_TABLE:
                return found
        return self._singly(function, arguments, lanes, is_new)

    def _singly(self, function: Any, arguments: Sequence[Any], lanes: Lanes, is_new: bool) -> Any:
        if not any(isinstance(each, Varying) for each in arguments):
            return self.adopted(function(*arguments), lanes, is_new)
        readers = [reader(each, lanes) for each in arguments]
        results = [function(*[read(lane) for read in readers]) for lane in self._each_lane(lanes)]
        is_a_look_up = function in _LOOK_UPS and not is_new and not isinstance(arguments[0], Varying)
        if is_a_look_up or hasattr(function, "cache_info"):
            return Menu(results).pick(numbers(lanes.spread(np.arange(lanes.count)), lanes.layout), lanes)
        return stacked(results, lanes, is_new)

    def adopted(self, value: Any, lanes: Lanes, is_new: bool = False) -> Any:
        """What Python gave, as a value that is the same in every lane."""
        if isinstance(value, Record) or hasattr(type(value), "__next__"):
            raise GiveUp("it finds a figure or an iterator inside another object")
        return Several(value, list, lanes) if is_new and type(value) is list else value

    def _slowly(self, function: Any, arguments: Sequence[Any], named: dict[str, Any], lanes: Lanes) -> Any:
        """Call a function that does not batch. If it could change what it is given, its caller must not batch."""
        try:
            if not all(map(is_handy, (*arguments, *named.values()))):
                raise GiveUp("it passes on something that may be changed")
            return self._one_by_one(function, arguments, named, lanes)
        except GiveUp as given_up:
            given_up.callee = self.slow[function.__code__]
            raise

    def _one_by_one(self, function: Any, arguments: Sequence[Any], named: dict[str, Any], lanes: Lanes) -> Any:
        return stacked(self.each_by_python(function, arguments, named, lanes), lanes)

    def each_by_python(self, function: Any, arguments: Sequence[Any], named: dict[str, Any], lanes: Lanes) -> list[Any]:
        """What the function gives in each lane."""
        given, count = [*arguments, *named.values()], len(arguments)
        readers = [(at, reader(each, lanes)) for at, each in enumerate(given) if isinstance(each, Varying)]
        results = []
        for lane in self._each_lane(lanes):
            for at, read in readers:
                given[at] = read(lane)
            try:
                keywords = dict(zip(named, given[count:], strict=True)) if named else named
                results.append(function(*given[:count], **keywords))
            except (Exception, SystemExit) as error:
                raise RuleFailed from error
            for table in self.tables:
                if table.resized:
                    table.check_lengths()
        return results

    def _each_lane(self, lanes: Lanes) -> Iterator[int]:
        is_ours = (lanes.within.root or lanes.within) is self.root
        for lane, place in enumerate(lanes.places_in(self.root).tolist() if is_ours else range(lanes.count)):
            self.lane = place
            for table in self.tables:
                table.in_hand.clear()
            yield lane


def _failed(error: Exception, code: CodeType, line: int) -> RuleFailed:
    failed = error if isinstance(error, RuleFailed) else RuleFailed(is_from_python=False)
    failed.places.append((code, line))
    return failed


def _outer_names(function: FunctionType) -> Callable[[str], Any]:
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    module = function.__globals__

    def look_up(name: str) -> Any:
        if name in cells:
            return cells[name].cell_contents
        return module[name] if name in module else getattr(builtins, name)

    return look_up

"""From a function and the ways that its trials begin, to a program."""

import gc
import sys
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import Lock
from typing import Any

from .builder import Discoveries
from .fields import Beginnings
from .primitives import Bits
from .records import Case
from .simplify import simplify
from .statements import Statements
from .steps import TOO_LARGE, Block, Column, FieldName, Program, Reason, Step

_MOST_READINGS = 30
_DEEPER = Lock()
"""Python's limit on recursion, which translating raises, is shared by all threads."""


@contextmanager
def room_to_recurse() -> Iterator[None]:
    """For whatever walks a rule or its steps, as a long chart of `elif`s is a deep tree."""
    with _DEEPER, warnings.catch_warnings(action="ignore"):  # of Python that is tried on numbers which never come up
        limit, was_collecting = sys.getrecursionlimit(), gc.isenabled()
        gc.disable()  # it would go over every step many times, and find nothing
        sys.setrecursionlimit(limit + 10_000)
        try:
            yield
        finally:
            sys.setrecursionlimit(limit)
            if was_collecting:
                gc.enable()


@room_to_recurse()
def translate(
    function: Callable[[Any], None],
    cases: Sequence[Case],
    inputs: Collection[FieldName],
    outputs: Collection[FieldName],
    likely_to_change: Mapping[str, Sequence[Any]],
    largest: int,
) -> Program:
    """Read a function until a reading discovers nothing new. `inputs` are the fields that begin as random bits.

    A trial that keeps a whole number beyond `largest` fails for the program's reason `too_large`.
    """
    beginnings = Beginnings(cases)
    discoveries, tables = Discoveries(beginnings.groupings), beginnings.tables
    root = next(iter(tables.values()))
    while True:
        discoveries.readings += 1
        given = {place: Column(Bits, tables[place[0]].slots) for place in inputs}
        reader = Statements(discoveries, beginnings, given)
        reader.expect_changes(likely_to_change)
        path = reader.path(lambda: reader.call(function, [root.record(0)]))  # noqa: B023
        if not reader.is_stale or discoveries.readings == _MOST_READINGS:
            break
    whole = Reason(function.__code__, function.__code__.co_firstlineno, "the shapes of its lists never settle")
    stop = whole if reader.is_stale else path.stop
    body: Block = [Step("check", None, (False,), reason=stop)] if stop else path.block
    results = {place: reader.column(tables[place[0]], place[1]) for place in outputs}
    untranslated = list(dict.fromkeys(reader.untranslated))
    steps, too_large = beginnings.groupings.steps + body, whole._replace(words=TOO_LARGE)
    program = Program(steps, given, results, discoveries.objects, untranslated, too_large)
    simplify(program, largest)
    return program

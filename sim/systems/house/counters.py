"""Counters: whole numbers that every figure carries, for house rules to remember things by."""

import keyword
import re
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

from pydantic import Field, PlainSerializer, PlainValidator

from sim.errors import InputError, quoted
from sim.metric_catalogue import TAKEN_NAMES
from sim.systems.faults import Fault, checked
from sim.systems.figure import GROUP_KEYS
from sim.systems.metrics import metrics_of
from sim.systems.model import Entry, key

from .names import parts_of

MOST_COUNTERS = 20
MOST_COUNT = 10**9
Count = Annotated[int, Field(ge=-MOST_COUNT, le=MOST_COUNT)]


class Counter(NamedTuple):
    name: str
    start: int
    lasts: bool


class CounterTable(Entry):
    start: Count = key(0, "What it starts at. A bare number stands for this")
    lasts: bool = key(False, "Whether a character keeps it from one game of a campaign to the next")

    @classmethod
    def shorthand(cls, written: Any) -> dict[str, Any]:
        return {"start": written}


def _read(written: Any) -> tuple[Counter, ...]:
    if not isinstance(written, Mapping):
        raise InputError(f"expected a table of counters, such as bleeding = 0, not {quoted(written)}")
    if len(written) > MOST_COUNTERS:
        raise InputError(f"that is {len(written):,} counters, and the limit is {MOST_COUNTERS}")
    return tuple(_counter(name, table) for name, table in written.items())


def is_a_counters_name(name: str) -> bool:
    """It will be a word in a formula, a key of every figure's table, and a metric."""
    is_taken = keyword.iskeyword(name) or name in (*TAKEN_NAMES, *GROUP_KEYS, "specials") or hasattr(Entry, name)
    return bool(re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name)) and not is_taken


def _counter(name: str, written: Any) -> Counter:
    if not is_a_counters_name(name):
        raise Fault(name, "this name is taken, or is not one word of up to 40 letters, digits and _")
    try:
        table = checked(CounterTable, written, (name,))
    except Fault as fault:  # `start` is seldom written out
        raise Fault(name if fault.path == (name, "start") else fault.path, fault.problem) from None
    return Counter(name, table.start, table.lasts)


def refuse_taken(system: Any, counters: tuple[Counter, ...]) -> None:
    """A counter is a key and a metric of every figure, so it cannot share its name with one."""
    taken = {each.name for each in metrics_of(system)}
    for name, _, _ in counters:
        if name in taken or name in system.sheet.model_fields or name in parts_of(system.figure):
            raise InputError(f"the counter {name} needs another name, since a figure has {name} already")


Counters = Annotated[
    Any,
    PlainValidator(_read),
    PlainSerializer(lambda counters: {name: {"start": start, "lasts": lasts} for name, start, lasts in counters}),
]

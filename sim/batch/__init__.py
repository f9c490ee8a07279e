"""Run ordinary Python for many trials at once, over numpy arrays. This package knows no game.

It walks a function's syntax tree. Each trial is a lane. A value is either one Python object, the same in every
lane, or one of the `values`, which differ by lane. An `if` splits the lanes, and they join again after it.

It gives Python's own result or none. Whatever it cannot follow exactly, an error included, raises `GiveUp`. The
caller then starts again, and that function is called by Python itself, one lane at a time.

    lanes        which trials are in play
    values       what can differ by lane
    merging      splitting lanes by a value, and joining values from several lanes
    arithmetic   numbers, exactly as Python has them
    records      objects whose fields are stored in columns
    singly       from lanes to Python objects and back
    stragglers   the last few lanes of a loop, left to Python
    memo, tabulating      pure functions of small arguments, as tables
    operations   attributes, subscripts and operators, for any value
    library      Python's built-in functions
    source       a function's syntax tree
    expressions, statements, batch      the walk itself
"""

from .batch import Batch, Slow
from .lanes import GiveUp, Lanes, RuleFailed
from .library import batched_as, left_out
from .memo import Menu
from .merging import by_case
from .operations import unpacked
from .records import Column, Field, Record, Table, records_at
from .singly import array_of
from .values import Choice, Numbers, bounds, dtype_for, entries, number_kind, numbers, sequence

__all__ = [
    "Batch",
    "Choice",
    "Column",
    "Field",
    "GiveUp",
    "Lanes",
    "Menu",
    "Numbers",
    "Record",
    "RuleFailed",
    "Slow",
    "Table",
    "array_of",
    "batched_as",
    "bounds",
    "by_case",
    "dtype_for",
    "entries",
    "left_out",
    "number_kind",
    "numbers",
    "records_at",
    "sequence",
    "unpacked",
]

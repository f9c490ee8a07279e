"""Translate a plain Python function about one trial into typed steps. This package knows no game.

It reads the function's syntax tree as Python would run it, but with numbers that are not yet known. Whatever is known
is worked out there and then, calls are written out in place, and what is left is the program. A path that meets
anything the steps cannot do exactly becomes a check, which leaves that trial to Python.

    what goes in, and what comes out
        records, primitives     the objects and the few functions that the plain code is written with
        steps, tables           the program, and the tables that it reads
        translator              the entry point

    the reader, in layers that each build on the last
        builder                 adding steps, and keeping track of variables
        tabulating              pure Python on a few numbers, as tables
        flow                    branches and loops
        arithmetic              numbers
        sequences               tuples, lists and generators
        fields                  records
        operations              attributes, subscripts and operators
        calls                   functions and classes
        expressions, statements the syntax tree itself

    what the reader works with
        values, shapes          what is known of a value
        groupings               which cases are alike
        source, purity          a function's text, and whether it can be a table
        prelude                 Python's built-in functions, in plain Python
        endless                 calling Python that may not return

    after reading
        ranges, simplify, chains, pruning
"""

from .primitives import ALL_BITS, Bits, left_out, rank, rough_log
from .records import Case, Field, Record, Scratchpad, attributes_set_by

__all__ = [
    "ALL_BITS",
    "Bits",
    "Case",
    "Field",
    "Record",
    "Scratchpad",
    "attributes_set_by",
    "left_out",
    "rank",
    "rough_log",
]

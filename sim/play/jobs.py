"""Turn cells into a job for the engines: how each trial begins, its dice, and room for its results."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import fields
from functools import lru_cache
from types import FunctionType
from typing import Any

import numpy as np

from sim.arrays import Array, Keys
from sim.dice import Log
from sim.dice.keys import own_keys, trial_keys
from sim.engines import Job
from sim.plugins.errors import own_functions
from sim.systems.figure import fields_of
from sim.translate import Case, attributes_set_by
from sim.translate.purity import is_from_a_library
from sim.translate.steps import FieldName

from . import actions, aftermath, fight, game, morale, season
from .cell import Cell, Piece, Setup
from .evening import OneGame
from .trial import Place, Trial

Outputs = Mapping[FieldName, Any]
"""The fields that are wanted at the end of each trial, each with the type of its array."""
_KEYS_AT_ONCE = 2**14
"""Few enough to stay in the processor's cache while they are mixed."""


def cases_of(cells: Sequence[Cell], log: Log | None = None) -> dict[Cell, Case]:
    """Cells that differ only in their rules' settings share one trial's records, as a search has thousands of them."""
    alike = _alike_but_for_settings({cell.setup for cell in cells})
    shared: dict[Hashable, Case] = {}
    cases = {}
    for cell in cells:
        setup, likeness = cell.setup, (alike[cell.setup], id(cell.harm), *map(id, cell.sheets))
        if likeness not in shared:
            shared[likeness] = setup.scenario.trial(cell, log).case()
        cases[cell] = shared[likeness].overridden(rules=setup.rules, _rules=setup.rules, rounds_to_hurt=0)
    return cases


def _alike_but_for_settings(setups: Iterable[Setup]) -> dict[Setup, Setup]:
    """For each setup, the first that equals it in all but its rules' settings. Their parts may not be hashable."""
    firsts: dict[str, tuple[Setup, list[Any]]] = {}
    alike = {}
    for setup in setups:
        parts = [setup.program_kind, len(setup.rules.house), setup.rules.house.counters]
        parts += [getattr(setup, each.name) for each in fields(setup) if each.name != "rules"]
        first, its_parts = firsts.setdefault(repr(parts), (setup, parts))
        alike[setup] = first if parts == its_parts else setup
    return alike


def job_of(
    function: Callable[[Any], None], by_cell: Mapping[Cell, Case], pieces: Sequence[Piece], outputs: Outputs
) -> Job:
    """The trials of these pieces. `by_cell` has a case for each of their cells, and for any that are to follow."""
    numbers = {cell: number for number, cell in enumerate(by_cell)}
    cases, sizes = list(by_cell.values()), [stop - start for _, start, stop in pieces]
    which = np.array([numbers[piece.cell] for piece in pieces], np.int32).repeat(sizes)
    keys = _keys(pieces, max(len(cell.setup.identities) for cell in by_cell), len(which))
    inputs = {("trial", "key"): keys[:1], ("places", "key"): keys[1:]}
    setup = pieces[0].cell.setup
    names = *_likely_to_change(type(setup.rules)), *setup.rules.house.keys_changed
    specials = [each for cell in by_cell for group in cell.setup.groups for each in group.specials]
    changing = dict.fromkeys(names, ()) | {
        name: [getattr(each.sheet, name) for each in specials if name in each.keys] for name in setup.special_keys
    }
    room = room_for(outputs, cases, len(which))
    return Job(function, cases, which, inputs, room, changing, sum(cell.trials for cell in by_cell))


def _keys(pieces: Sequence[Piece], figures: int, trials: int) -> Keys:
    """A row with each trial's key, and then a row for each figure. Most of a sweep's cells have the same ones."""
    keys = np.zeros((1 + figures, trials), np.uint64)
    known: dict[Hashable, Keys] = {}
    done = 0
    for cell, start, stop in pieces:
        own, dice = keys[:, done : done + stop - start], (cell.seed, start, stop, *cell.setup.identities)
        done += stop - start
        if dice in known:
            own[:] = known[dice]
            continue
        known[dice] = own
        for first in range(start, stop, _KEYS_AT_ONCE):
            some = own[:, first - start : first - start + _KEYS_AT_ONCE]
            some[0] = trial_keys(cell.seed, first, first + some.shape[1])
            for row, identity in enumerate(cell.setup.identities, 1):
                some[row] = own_keys(some[0], *identity)
    return keys


def room_for(outputs: Outputs, cases: Sequence[Case], trials: int) -> dict[FieldName, Array]:
    """An empty array for each output, by item, slot and trial."""
    arrays, distinct = {}, {id(case.tables): case.tables for case in cases}.values()
    for (table, name), dtype in outputs.items():
        examples = [vars(tables[table][0])[name] for tables in distinct]
        items = max(len(each) if isinstance(each, list) else 1 for each in examples)
        arrays[table, name] = np.zeros((items, max(len(tables[table]) for tables in distinct), trials), dtype)
    return arrays


@lru_cache(maxsize=64)
def _likely_to_change(system: Any) -> set[str]:
    """The names of the fields that a trial under these rules seems to set."""
    rolled = {name for name, field in fields_of(system.figure).items() if field.how.rolled_from}
    classes = [each for each in (*system.__mro__, *system.figure.__mro__, Trial) if not is_from_a_library(each)]
    members = [
        each
        for owner in (*classes, aftermath, fight, actions, morale, game, season, game.Games, OneGame, Place)
        for each in vars(owner).values()
    ]
    members += [each.fset for each in members if isinstance(each, property)]
    members += [each for function in own_functions(system) for each in (function, *function.__globals__.values())]
    return rolled | attributes_set_by({each for each in members if type(each) is FunctionType})

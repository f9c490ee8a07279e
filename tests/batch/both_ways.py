"""Play some rules batched and by Python itself, and compare every field of every figure."""

import linecache
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np
from table import cells_of

from sim.scenarios import Piece, play
from sim.scenarios.fights import Battle
from sim.systems.registry import register

_FILES = count()


class Watched(Battle):
    """Its outcome is each field as text, so that 1 is not 1.0 and 0.0 is not -0.0, with a column for each trial."""

    def play(self, stage):
        super().play(stage)
        rows, fields = np.arange(stage.slots * stage.trials), {}
        for name, column in stage.cast.columns.items():
            if name not in ("_rules", "_sheet", "_care", "_harm", "_hurt_at"):
                fields[name] = column.decoded, column.at(rows).reshape(-1, stage.trials)
        return fields


class Compared(NamedTuple):
    differences: list[str]
    slow: list
    """The functions that did not batch."""
    varied: set[str]
    """The fields that were not the same in every trial."""


def cell(source, earlier=()):
    """Run some source as a notebook does, after an earlier cell, and give its names."""
    file = f"rules-{next(_FILES)}.py"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    names = dict(earlier, __name__="rules")
    exec(compile(source, file, "exec"), names)
    return names


def compared(rules, trials, checked, **study):
    """Batch so many trials of each cell in one block. Python plays the last `checked` of each."""
    register("tested", rules)
    sides = {"a": {"two": {"count": 2}}, "b": {"two": {"count": 2}}}
    cells = cells_of({"scenario": "battle", "ruleset": "tested", "max_rounds": 2, **sides, **study})
    cells = [replace(each, setup=replace(each.setup, scenario=Watched())) for each in cells]
    batched = play([Piece(each, 0, trials) for each in cells])
    plain = play([Piece(each, trials - checked, trials) for each in cells], singly=True)

    columns = np.add.outer(np.arange(len(cells)) * trials, np.arange(trials - checked, trials)).ravel()
    differences, varied = [], set()
    for name, (decoded, stored) in batched.outcome.items():
        ours, pythons = _as_text(decoded, stored[:, columns]), _as_text(*plain.outcome[name])
        for row, column in np.argwhere(ours != pythons)[:1]:
            differences.append(f"{name} is {ours[row, column]}, not {pythons[row, column]}, in trial {columns[column]}")
        if (pythons != pythons[:, :1]).any():
            varied.add(name)
    return Compared(differences, batched.slow, varied)


def _as_text(decoded, stored):
    return np.array([[repr(decoded(each)) for each in row] for row in stored.tolist()])

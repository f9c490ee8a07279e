"""Python itself plays trials, one after another, on the cases' own records. This defines every result."""

import ctypes
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from itertools import islice
from typing import Any

import numpy as np

from sim.translate import Case, Field, Scratchpad
from sim.translate.endless import watched
from sim.translate.steps import MOST_TURNS

from .job import Job

_PATIENCE = 1
"""Seconds. A trial that takes longer begins again with its loops counted, so that an endless one is an error."""


class _Overdue(BaseException):
    pass


class _Player:
    """Plays the trials of one case, and puts its records back as they began after each."""

    def __init__(self, job: Job, case: Case) -> None:
        self._job, self._root = job, next(iter(case.tables.values()))[0]
        pads = [each for each in vars(self._root).values() if isinstance(each, Scratchpad)]
        records = [record for table in case.tables.values() for record in table]
        for each in (*records, *pads):  # CPython is slow to read a dict that shares its keys with its class
            object.__setattr__(each, "__dict__", dict(vars(each)))
        own = list(map(vars, records))
        for fields in (*own, *(vars(twin) for twins in case.twins.values() for twin in twins)):
            fields.update({name: value for name, value in case.overrides.items() if name in fields})
        self._pads = [(vars(each), deepcopy(vars(each))) for each in pads]
        self._fields = [(fields, dict(fields)) for fields in own]
        self._lists = [(each, list(each)) for fields in own for each in fields.values() if isinstance(each, list)]
        self._inputs = [(vars(record), name) for table, name in job.inputs for record in case.tables[table]]
        outputs = [(vars(record), name) for table, name in job.outputs for record in case.tables[table]]
        self._outputs = [(fields, name, isinstance(fields[name], list)) for fields, name in outputs]

    def play(self, inputs: Sequence[int], is_watched: bool) -> list[Any]:
        """Play one trial. Its inputs, and the outputs that it gives, are in the order of field, slot and item."""
        for (fields, name), value in zip(self._inputs, inputs, strict=True):
            fields[name] = value
        if is_watched:
            watched(MOST_TURNS, self._job.function, self._root)
        else:
            self._job.function(self._root)
        found: list[Any] = []
        for fields, name, is_list in self._outputs:
            if is_list:
                found += fields[name]
            else:
                found.append(fields[name])
        self._put_back()
        return found

    def _put_back(self) -> None:
        for fields, first in self._fields:
            fields.update(first)
        for items, first_items in self._lists:
            list.__init__(items, first_items)

    def abandon(self) -> None:
        """Put everything back after a trial that did not end."""
        self._put_back()
        for fields, first in self._pads:
            fields.update(deepcopy(first))


def play(job: Job, trials: Sequence[int]) -> None:
    """Play these trials of a job, and fill in their outputs. Any error in the function is raised as it is."""
    for start in range(0, len(trials), 10_000):
        some = np.asarray(trials[start : start + 10_000])
        for case in np.unique(job.which[some]).tolist():
            own = some[job.which[some] == case]
            _store(job, job.cases[case], own, _results(job, job.cases[case], own))


def _results(job: Job, case: Case, trials: Any) -> list[list[Any]]:
    player, results = _Player(job, case), list[list[Any]]()
    inputs = np.vstack([bits[: len(case.tables[table]), trials] for (table, _), bits in job.inputs.items()]).T.tolist()
    is_overdue = job.is_watched
    while len(results) < len(trials):
        try:
            if is_overdue:
                results.append(player.play(inputs[len(results)], is_watched=True))
                is_overdue = job.is_watched
                continue
            with _interrupted_if_stuck(results):
                for own in inputs[len(results) :]:
                    results.append(player.play(own, is_watched=False))
        except BaseException as error:
            player.abandon()
            if not (is_overdue := isinstance(error, _Overdue)):
                raise
    return results


@contextmanager
def _interrupted_if_stuck(results: list[Any]) -> Iterator[None]:
    """Raise `_Overdue` in this thread if the list stops growing."""
    thread, is_over = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def watch() -> None:
        seen = len(results)
        while not is_over.wait(_PATIENCE):
            if seen == (seen := len(results)):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_Overdue))
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        is_over.set()
        watcher.join()


def _store(job: Job, case: Case, trials: Any, results: list[list[Any]]) -> None:
    by_trial = zip(*results, strict=True)
    for (table, name), array in job.outputs.items():
        for slot, record in enumerate(case.tables[table]):
            first, declared = vars(record)[name], getattr(type(record), name, None)
            is_coded = isinstance(declared, Field) and declared.kind is object
            for item, values in enumerate(islice(by_trial, len(first) if isinstance(first, list) else 1)):
                array[item, slot, trials] = list(map(job.objects.code_of, values)) if is_coded else values

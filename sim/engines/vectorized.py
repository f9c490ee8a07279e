"""The numpy engine: it plays array code a run of trials at a time, and has the steps that are too long for a line."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from math import ceil, inf, prod
from time import thread_time
from typing import Any

import numpy as np

from sim.arrays import Array, Bools, Ints
from sim.translate.steps import DTYPES, MOST_TURNS, Column, Program
from sim.translate.tables import GUIDE_BITS, UNFILLED, EdgeLists, LazyTable, as_int64, from_int64, to_int64
from sim.translate.translator import room_to_recurse

from .array_code import ArrayCode, dtype_of
from .job import Job

_MOST_BYTES, _MOST_TRIALS, _CACHED_TRIALS = 120_000_000, 2**18, 2**15
"""For one run of trials. A long run shares the cost of its last long fights, and a short one stays in the cache."""
_FEW, _FEW_TO_BISECT, _UNFILLED = 1000, 24, np.array(UNFILLED)
_LONG_LOOP, _LONG_WORK = 2**14, 2 * 10**7
"""After so many turns, or turns of all its trials together, Python plays one to see whether a loop ever ends."""


class Vectorized:
    def __init__(self, program: Program) -> None:
        with room_to_recurse():
            code = ArrayCode(program)
        self._program, self._columns, self.reasons = program, list(code.columns), list(code.reasons)
        names: dict[str, Any] = code.names | {"rank": rank, "sort": sort}
        exec(code.text, names)
        self._play = names["play"]
        each_trial = sum(
            each.items * (each.slots if each.initial is not None else min(each.slots, 32)) * dtype_of(each)(0).itemsize
            for each in self._columns
        )
        longest = min(_MOST_TRIALS, _MOST_BYTES // (each_trial + 200) + 1)
        self._seconds = dict.fromkeys((longest, min(longest, _CACHED_TRIALS)), 0.0)
        """For each length of run, the least that a trial took. Each is tried once, and then the quicker is used."""

    def play(self, job: Job, failures: Ints, replay: Callable[[int], None]) -> None:
        """Fill the job's outputs, and for each trial that is left to Python, its place in `reasons`."""
        start = 0
        while left := job.trials - start:
            length, began = min(self._seconds, key=self._seconds.__getitem__), thread_time()
            size = left // ceil(left / length)
            self._play_run(job, slice(start, start + size), failures, replay)
            self._seconds[length] = min((thread_time() - began) / size, self._seconds[length] or inf)
            start += size

    def _play_run(self, job: Job, trials: slice, failures: Ints, replay: Callable[[int], None]) -> None:
        space = Workspace(job, trials, failures, replay)
        given = {column: job.inputs[place][None, :, trials].copy() for place, column in self._program.inputs.items()}
        columns = {each: given[each] if each in given else space.column(each) for each in self._columns}
        with np.errstate(all="ignore"):
            self._play(space, space.size, np.arange(space.size), *columns.values())
        for place, column in self._program.outputs.items():
            job.outputs[place][:, :, trials] = columns[column]


class Workspace:
    """One run of trials: their columns, and which of them have been left to Python."""

    def __init__(self, job: Job, trials: slice, failures: Ints, replay: Callable[[int], None]) -> None:
        self.which, self.failures = job.which[trials], failures[trials]
        """For each trial that is left to Python, the number of its reason."""
        self.size, self.has_failures = len(self.which), False
        starts = np.flatnonzero(np.diff(self.which, prepend=-1))
        self._cases, self._lengths = self.which[starts], np.diff(starts, append=self.size)
        """Each stretch of trials of one case."""
        self._replay: Callable[[int], None] = lambda trial: replay(trials.start + trial)

    def column(self, column: Column) -> Array:
        """A column as the trials begin, by item, slot and trial."""
        shape, dtype = (column.items, column.slots, self.size), dtype_of(column)
        if column.initial is None:
            return np.zeros(shape, dtype) if column.low <= 0 <= column.high else np.full(shape, column.low, dtype)
        by_case = column.initial[self._cases].astype(dtype).transpose(1, 2, 0)
        return by_case.repeat(self._lengths, axis=2) if by_case.any() else np.zeros(shape, dtype)

    def fail(self, trials: Ints, where: Any, reason: int) -> None:
        failing = trials[np.broadcast_to(where, trials.shape)]
        self.failures[failing[self.failures[failing] == 0]] = reason
        self.has_failures = True

    def look_at_loop(self, turns: int, trials: Ints, reason: int) -> bool:
        """Called at 1,024 turns and each doubling of that. Gives whether the loop may go on."""
        going = trials[self.failures[trials] == 0]
        if len(going) and (turns >= _LONG_LOOP or turns * len(going) >= _LONG_WORK):
            self._replay(int(going[0]))
        if 2 * turns > MOST_TURNS:
            self.fail(going, True, reason)
        return bool(len(going)) and 2 * turns <= MOST_TURNS

    def ask_once(self, table: LazyTable, kind: type, keys: Sequence[Any], trials: Ints, reason: int) -> Any:
        """`ask`, for keys that are the same in all these trials."""
        if (answer := table.answer(tuple([to_int64(each.item()) for each in keys]))) is None:
            self.fail(trials, True, reason)
        return DTYPES[kind](from_int64(answer or 0, kind))

    def ask(self, table: LazyTable, kind: type, keys: Sequence[Any], trials: Ints, reason: int) -> Array:
        if len(trials) > _FEW and not self.has_failures and all(map(_is_one_number, keys)):
            return self.ask_once(table, kind, [each.flat[0] for each in keys], trials, reason).repeat(len(trials))
        found = _laid_out(table, keys, len(trials))
        if len(missing := (found == _UNFILLED).nonzero()[0]) > _FEW and table.has_array:
            sample = missing[:: len(missing) // _FEW + 1]  # it has the keys that most of them want
            _answers(table, keys, sample[self.failures[trials[sample]] == 0])
            found = _laid_out(table, keys, len(trials))
            missing = (found == UNFILLED).nonzero()[0]
        if len(missing):
            found[missing] = 0
            missing = missing[self.failures[trials[missing]] == 0]
            found[missing], has_failed = _answers(table, keys, missing)
            if has_failed.any():
                self.fail(trials[missing], has_failed, reason)
        return found.astype(bool) if kind is bool else found.view(DTYPES[kind])


def _is_one_number(key: Any) -> bool:
    """Whether all the trials happen to agree, as they do on a count of rolls while they keep in step."""
    return not key.ndim or (key.dtype != float and key[0] == key[-1] and key.min() == key.max())


def _laid_out(table: LazyTable, keys: Sequence[Any], size: int) -> Array:
    """Each key's entry in the table's array, which is `UNFILLED` if Python has yet to be asked."""
    if not table.has_array:
        return np.full(size, UNFILLED)
    *others, last = keys
    if not any(each.ndim for each in others):
        row = 0
        for key, low, span in zip(others, table.lows, table.sizes, strict=False):
            row = row * span + min(max(int(key) - low, 0), span - 1)
        entries = table.array.reshape(-1, table.sizes[-1])[row]
        return entries.take(last.astype(np.int64, copy=False) - table.header[len(keys), ...], mode="clip")
    place: Any = None
    for key, low, span in zip(keys, table.lows, table.sizes, strict=True):
        offset = np.subtract(key, low, dtype=np.int64).view(np.uint64)  # so that one just below is far above
        offset = np.minimum(offset, np.uint64(span - 1)).view(np.int64)
        place = offset if place is None else place * span + offset
    return table.array.take(place)


def _answers(table: LazyTable, keys: Sequence[Any], places: Ints) -> tuple[Ints, Bools]:
    """Python's result for the keys at these places, and whether it raised. Each distinct key is asked for once."""
    own = [each[places] if each.ndim else each.repeat(len(places)) for each in keys]
    columns = np.stack([as_int64(each) for each in own])
    order = np.lexsort(columns)
    is_new, which = np.ones(len(order), bool), np.empty(len(order), np.intp)
    is_new[1:] = (columns[:, order[1:]] != columns[:, order[:-1]]).any(axis=0)
    which[order] = is_new.cumsum() - 1
    answers = [table.answer(tuple(key)) for key in columns[:, order[is_new]].T.tolist()]
    has_failed = np.array([each is None for each in answers], bool)
    return np.array([each or 0 for each in answers], np.int64)[which], has_failed[which]


def rank(edge_lists: EdgeLists, which: Any, bits: Array) -> Array:
    places = (bits >> np.uint64(64 - GUIDE_BITS)).view(np.int64)
    if which.ndim:
        places += np.left_shift(which, GUIDE_BITS, dtype=np.int64)
        ranks = edge_lists.guides.take(places)
    else:
        ranks = edge_lists.guides[int(which) << GUIDE_BITS :].take(places)
    if len(unsettled := (ranks < 0).nonzero()[0]):
        lists = which[unsettled] if which.ndim else which.repeat(len(unsettled))
        starts, wanted = edge_lists.starts[lists], (bits[unsettled] >> np.uint64(11)).view(np.int64)
        places = starts - 1 - ranks[unsettled]
        while np.count_nonzero(is_past := edge_lists.edges[places] <= wanted) > _FEW_TO_BISECT:
            places += is_past
        ranks[unsettled] = places - starts
        for at in is_past.nonzero()[0].tolist():  # a long tail of edges may lie within one entry of the guide
            ranks[unsettled[at]] = bisect_right(edge_lists.lists[lists[at]], wanted.item(at))
    return ranks


def sort(keys: Sequence[Array], order: Array, lengths: Any, trials: Ints) -> None:
    """Fill `order` with the places of each trial's first items, by their keys and then as they stand."""
    if not (longest := int(np.max(lengths))):
        return
    places = np.arange(longest)[:, None]
    columns = [places >= lengths, *(each[0, :longest].take(trials, axis=1) for each in keys)]
    lows = [each.min() for each in columns]
    spans = [
        2**63 if each.dtype == float else int(each.max()) - int(low) + 1
        for each, low in zip(columns, lows, strict=True)
    ]
    if prod(spans) << (bits := longest.bit_length()) >= 2**63:
        order[0][:longest, trials] = np.lexsort(np.broadcast_arrays(*columns[::-1]), axis=0)
        return
    packed = np.zeros((longest, len(trials)), np.int64)  # one sort of one number is several times quicker
    for column, low, span in zip(columns, lows, spans, strict=True):
        packed *= span
        packed += column
        packed -= int(low)
    by_trial = np.ascontiguousarray((packed << bits | places).T)
    by_trial.sort()
    order[0][:longest, trials] = by_trial.T & (1 << bits) - 1

"""The native engine: llvmlite turns a program into machine code, with as much care as the run will repay."""

import ctypes
import sys
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import lru_cache
from importlib.util import find_spec
from math import inf
from threading import Lock
from time import thread_time
from typing import Any, NamedTuple, TypeVar

import numpy as np

from sim.arrays import Ints
from sim.translate.steps import Program
from sim.translate.tables import as_int64
from sim.translate.translator import room_to_recurse

from .job import Job
from .lanes import LANES, LaneAssembly
from .llvm import FIXED, Assembly
from .masking import is_worth_masking

_PLAY = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 6)
_ASK = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)
_COMPILING = Lock()
_OPTIMIZED_SHARE = 2 / 3
"""Optimized code takes at least this share of plain code's time, so lanes that beat that need no comparison."""
_WORTH_OPTIMIZING = 1e-6
"""Seconds of play still to come, for each character of the assembly."""
_TELLING = 0.003
"""Seconds of play that show the pace of some code."""

Answer = TypeVar("Answer")


class _Code(NamedTuple):
    play: Any
    keeper: Any
    """The object that keeps it in memory."""


_Stretches = Generator[tuple[_Code, int], float, Answer]
"""Says which code is to play how many trials next, and is then sent the seconds that each of them took."""


def is_installed() -> bool:
    return find_spec("llvmlite") is not None


def _has_wide_vectors() -> bool:
    """Lanes need AVX-512's registers for masks. With AVX2, duels are slower in lanes than one after another."""
    import llvmlite.binding as llvm

    return bool(llvm.get_host_cpu_features().get("avx512bw"))


@lru_cache(maxsize=8)
def _compiled(text: str, is_optimized: bool) -> _Code:
    import llvmlite.binding as llvm

    with _COMPILING:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        features = llvm.get_host_cpu_features().flatten()
        machine = llvm.Target.from_default_triple().create_target_machine(
            llvm.get_host_cpu_name(), features, opt=int(is_optimized), jit=True
        )
        module = llvm.parse_assembly(text)
        module.verify()
        if is_optimized:  # of LLVM's passes, only the one that moves columns into registers repays its time
            passes = llvm.create_new_module_pass_manager()
            passes.add_sroa_pass()
            passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
        engine = llvm.create_mcjit_compiler(module, machine)
        engine.finalize_object()
        return _Code(_PLAY(engine.get_function_address("play")), engine)


class Native:
    def __init__(self, program: Program, job: Job) -> None:
        self._program, self._output_types = program, [job.outputs[each].dtype for each in program.outputs]
        with room_to_recurse():
            self._assembly = Assembly(program, self._output_types, [])
        self._plain = _compiled(self._assembly.text, False)
        self.reasons = list(self._assembly.reasons)
        self._trials_left, self._seconds_asking = job.trials_in_all, 0.0
        self._stretches = self._quickest_code()
        self._stretch = next(self._stretches)

    def _quickest_code(self) -> _Stretches[None]:
        """Plain code, until the run proves long. Then lanes or optimized code, whichever is quicker.

        Each `yield from _timed` plays some of the run's own trials, and gives the seconds that one took.
        """
        worth = _WORTH_OPTIMIZING * len(self._assembly.text)
        while (plain_pace := (yield from _timed(self._plain))) * self._trials_left <= worth:
            pass
        best, best_pace = self._plain, inf
        with room_to_recurse():
            suits_lanes = _has_wide_vectors() and is_worth_masking(self._program)
        if suits_lanes:
            best_pace = yield from _timed(best := self._lane_code(), times=3)
        if best_pace > plain_pace * _OPTIMIZED_SHARE:
            optimized = _compiled(self._assembly.text, True)
            best = optimized if (yield from _timed(optimized, times=3)) < best_pace else best
        while True:
            yield best, sys.maxsize

    def _lane_code(self) -> _Code:
        with room_to_recurse():
            assembly = LaneAssembly(self._program, self._output_types, self._assembly.arrays)
        return _compiled(assembly.text, True)

    def play(self, job: Job, failures: Ints, replay: Callable[[int], None]) -> None:
        """Fill the job's outputs, and for each trial that is left to Python, its place in `reasons`."""
        assembly, columns = self._assembly, self._assembly.columns
        memory = np.concatenate([np.full(each.size, each.low) for each in columns])
        beginnings = np.hstack(
            [as_int64(each.initial).reshape(len(job.cases), -1) for each in columns if each.initial is not None]
        )
        stop, keys = np.zeros(1, np.int64), np.zeros(max([1, *(len(each.keys) for each in assembly.tables)]), np.int64)
        fixed: dict[str, Any] = {"stop": stop, "keys": keys, "which": job.which.astype(np.int64), "failures": failures}
        fixed |= {
            "beginnings": beginnings,
            "ask": _ASK(lambda table: self._ask(table, keys)),
            "singly": self._plain.play,
        }
        given = [*map(fixed.get, FIXED), *map(job.inputs.get, self._program.inputs)]
        given += map(job.outputs.get, self._program.outputs)

        def play_stretch(code: _Code, first: int, end: int) -> tuple[int, float]:
            addresses = np.array([_address_of(each) for each in given + assembly.arrays])
            self._seconds_asking, began = 0, thread_time()
            reached = code.play(memory.ctypes.data, addresses.ctypes.data, job.trials, first, end)
            return reached, (thread_time() - began - self._seconds_asking) / max(reached - first, 1)

        trial = 0
        while trial < job.trials:
            code, trials = self._stretch
            end = min(trial + trials, job.trials)
            reached, pace = _interruptibly(stop, play_stretch, code, trial, end)
            if reached < end:
                replay(reached)
                reached += 1
            self._trials_left -= reached - trial
            self._stretch, trial = self._stretches.send(pace), reached

    def _ask(self, number: int, keys: Ints) -> bool:
        """For machine code: work out an entry that a table lacks, and leave it in place of its keys."""
        table, began = self._assembly.tables[number], thread_time()
        answer = table.answer(tuple(keys[: len(table.keys)].tolist()))
        keys[0] = answer or 0
        self._seconds_asking += thread_time() - began
        return answer is not None


def _timed(code: _Code, times: int = 1) -> _Stretches[float]:
    """The seconds that a trial takes, from stretches that are long enough to show it. A busy machine slows some."""
    trials, paces = 8 * LANES, list[float]()
    while len(paces) < times:
        if (pace := (yield code, trials)) * trials < _TELLING:
            trials *= 4
        else:
            paces.append(pace)
    return min(paces)


def _address_of(thing: Any) -> int | None:
    if not isinstance(thing, np.ndarray):
        return ctypes.cast(thing, ctypes.c_void_p).value
    assert thing.flags.c_contiguous
    return thing.ctypes.data


def _interruptibly(stop: Ints, function: Callable[..., Answer], *arguments: Any) -> Answer:
    """Machine code cannot see Ctrl-C, so it runs in another thread, and is told by a flag."""
    with ThreadPoolExecutor(1) as thread:
        try:
            running = thread.submit(function, *arguments)
            while not wait([running], timeout=0.2).done:
                pass
        except BaseException:
            stop[0] = 1
            raise
    return running.result()

"""The native engine: llvmlite turns a program into machine code, which plays the trials one after another."""

import ctypes
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import lru_cache
from importlib.util import find_spec
from threading import Lock
from time import perf_counter
from typing import Any

import numpy as np

from sim.arrays import Ints
from sim.translate.steps import Program

from .job import Job
from .llvm import Assembly, as_int64

_PLAY = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 6)
_ASK = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)
_COMPILING = Lock()
_FIRST_TRIALS = 200
_WORTH_OPTIMIZING = 0.06
"""Seconds of play. Optimized code takes six times as long to compile, and then plays in two thirds of the time."""


def is_installed() -> bool:
    return find_spec("llvmlite") is not None


@lru_cache(maxsize=32)
def _compiled(text: str, is_optimized: bool) -> tuple[Any, Any]:
    """The machine code's function, and the object that keeps it in memory."""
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
        engine = llvm.create_mcjit_compiler(module, machine)
        engine.finalize_object()
        return _PLAY(engine.get_function_address("play")), engine


class Native:
    def __init__(self, program: Program, job: Job) -> None:
        self._program = program
        self._assembly = Assembly(program, [job.outputs[each].dtype for each in program.outputs])
        self.reasons = list(self._assembly.reasons)
        self._trials_played, self._seconds_played = 0, 0.0

    def play(self, job: Job, failures: Ints, replay: Callable[[int], None]) -> None:
        """Fill the job's outputs, and for each trial that is left to Python, its place in `reasons`."""
        assembly, columns = self._assembly, self._assembly.columns
        memory = np.concatenate([np.full(each.items * each.slots, each.low) for each in columns])
        beginnings = np.hstack(
            [as_int64(each.initial).reshape(len(job.cases), -1) for each in columns if each.initial is not None]
        )
        stop, keys = np.zeros(1, np.int64), np.zeros(max([1, *(len(each.keys) for each in assembly.tables)]), np.int64)

        def ask(number: int) -> bool:
            table = assembly.tables[number]
            answer = table.answer(tuple(keys[: len(table.keys)].tolist()))
            keys[0] = answer or 0
            return answer is not None

        callback, which = _ASK(ask), job.which.astype(np.int64)
        arrays = [stop, stop, keys, which, failures, beginnings, *(job.inputs[each] for each in self._program.inputs)]
        arrays += [*(job.outputs[each] for each in self._program.outputs), *assembly.arrays]
        assert all(each.flags.c_contiguous for each in arrays)
        addresses = np.array([each.ctypes.data for each in arrays])
        addresses[1] = ctypes.cast(callback, ctypes.c_void_p).value

        trial = 0
        while trial < job.trials:
            is_long = self._seconds_played >= _WORTH_OPTIMIZING
            play, _code = _compiled(assembly.text, is_long)
            end = job.trials if is_long else min(trial + self._trials_until_long(), job.trials)
            first, began = trial, perf_counter()
            trial = _interruptibly(stop, play, memory.ctypes.data, addresses.ctypes.data, job.trials, first, end)
            self._trials_played += trial - first
            self._seconds_played += perf_counter() - began
            if trial < end:
                replay(trial)
                trial += 1

    def _trials_until_long(self) -> int:
        share_done = self._seconds_played / _WORTH_OPTIMIZING
        return _FIRST_TRIALS + (int(self._trials_played * (1 / share_done - 1)) if share_done else 0)


def _interruptibly(stop: Ints, function: Callable[..., int], *arguments: int) -> int:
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

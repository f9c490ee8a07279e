"""Choose an engine for a job, and have Python play whatever trials that engine leaves to it."""

from functools import cached_property
from time import perf_counter
from typing import NamedTuple

import numpy as np

from sim.arrays import Ints
from sim.errors import InputError, quoted, suggestion
from sim.translate.steps import Program, Reason, steps_in
from sim.translate.translator import translate

from . import native, python
from .job import Job
from .vectorized import Vectorized

ENGINES = ("auto", "numpy", "native", "python")

_TO_TRANSLATE, _TO_LOAD_LLVM, _TO_COMPILE_A_STEP = 0.12, 0.04, 60e-6
"""Rough seconds. They only choose among engines, which never changes a result."""
_NUMPY_AT_LEAST, _NUMPY_FOR_EACH = 40, 1 / 80
"""What a job costs on numpy, and each of its trials adds, as a multiple of one trial in Python."""
_SURELY_LONG = 100_000


def checked_engine(name: str) -> str:
    if name not in ENGINES:
        raise InputError(f"there is no engine {quoted(name)}; {suggestion(str(name), ENGINES)}")
    if name == "native" and not native.is_installed():
        raise InputError('the native engine needs the extra fast: run pip install ".[fast]" in the Woundlab folder')
    return name


class Fallbacks(NamedTuple):
    """What an engine left to Python."""

    failures: Ints
    """For each trial, 0, or else the place in `reasons` of why it was left to Python."""
    reasons: list[Reason | None]
    untranslated: list[Reason]
    """Every line that does not translate, whether or not a trial came to it."""


class JobRunner:
    """Plays jobs that differ only in their trials, so that they are translated and compiled once."""

    def __init__(self, first: Job) -> None:
        self._first = first

    @cached_property
    def program(self) -> Program:
        job = self._first
        return translate(job.function, job.cases, job.inputs, job.outputs, job.likely_to_change)

    @cached_property
    def numpy(self) -> Vectorized:
        return Vectorized(self.program)

    @cached_property
    def native(self) -> native.Native:
        return native.Native(self.program, self._first)

    def play(self, job: Job, engine: str = "auto", must_translate: bool = False) -> Fallbacks:
        failures = np.zeros(job.trials, np.int32)
        if (engine := self._quickest(job, must_translate) if engine == "auto" else engine) == "python":
            python.play(job, range(job.trials))
            return Fallbacks(failures, [None], [])
        job.objects, steps = self.program.objects, self.native if engine == "native" else self.numpy
        steps.play(job, failures, lambda trial: python.play(job, [trial]))
        python.play(job, failures.nonzero()[0].tolist())
        return Fallbacks(failures, steps.reasons, self.program.untranslated)

    # CPython grows its stack in small pieces, and maps and unmaps one whenever a call crosses its end. A frame of this
    # size gets a piece with room for all the calls below it.
    play.__code__ = play.__code__.replace(co_stacksize=2**17)

    def _quickest(self, job: Job, must_translate: bool) -> str:
        """Choose an engine by how long Python takes over a trial or two."""
        best = "native" if native.is_installed() else "numpy"
        if job.trials >= _SURELY_LONG or "native" in vars(self):
            return best
        seconds: list[float] = []
        while len(seconds) < min(job.trials, 8) and sum(seconds) < 0.01:
            began = perf_counter()
            python.play(job, [len(seconds) * 7919 % job.trials])
            seconds.append(perf_counter() - began)
        each = sorted(seconds)[(len(seconds) - 1) // 2]  # the middle one, as a busy machine holds up some
        on_numpy = each * (_NUMPY_AT_LEAST + job.trials * _NUMPY_FOR_EACH)
        if each * job.trials < _TO_TRANSLATE + min(on_numpy, _TO_TRANSLATE) and not must_translate:
            return "python"
        to_compile = _TO_LOAD_LLVM + _TO_COMPILE_A_STEP * sum(1 for _ in steps_in(self.program.body))
        return best if on_numpy > to_compile else "numpy"

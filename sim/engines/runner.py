"""Choose an engine for a job, and have Python play whatever trials that engine leaves to it."""

from functools import cached_property
from time import perf_counter
from typing import NamedTuple

import numpy as np

from sim.arrays import LARGEST, Ints
from sim.errors import InputError, quoted, suggestion
from sim.translate.ranges import MODEST
from sim.translate.steps import Program, Reason
from sim.translate.translator import translate

from . import native, python
from .job import Job
from .vectorized import Vectorized

ENGINES = ("auto", "numpy", "native", "python")

_TO_TRANSLATE, _MOST_FOR_PYTHON = 0.1, 2000
"""Rough seconds, and trials. They only choose among engines, which never changes a result."""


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
        self._first, self._largest = first.without_trials(), MODEST

    @cached_property
    def program(self) -> Program:
        job = self._first
        return translate(job.function, job.cases, job.inputs, job.outputs, job.likely_to_change, self._largest)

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
        left = failures.nonzero()[0].tolist()
        if self._largest == MODEST and any(steps.reasons[failures[each]] == self.program.too_large for each in left):
            self._make_room()
            return self.play(job, engine)
        python.play(job, left)
        return Fallbacks(failures, steps.reasons, self.program.untranslated)

    # CPython grows its stack in small pieces, and maps and unmaps one whenever a call crosses its end. A frame of this
    # size gets a piece with room for all the calls below it.
    play.__code__ = play.__code__.replace(co_stacksize=2**17)

    def _make_room(self) -> None:
        """For rules that keep large numbers. The first translation has no room for them, as small ones are quicker."""
        self._largest = LARGEST
        for translation in ("program", "numpy", "native"):
            vars(self).pop(translation, None)

    def _quickest(self, job: Job, must_translate: bool) -> str:
        """Python, if a few trials show that it would finish before the translator."""
        best = "native" if native.is_installed() else "numpy"
        if must_translate or job.trials > _MOST_FOR_PYTHON or "program" in vars(self):
            return best
        seconds: list[float] = []
        while len(seconds) < min(job.trials, 3) and sum(seconds) < 0.005:
            began = perf_counter()
            python.play(job, [len(seconds) * 7919 % job.trials])
            seconds.append(perf_counter() - began)
        each = sorted(seconds)[(len(seconds) - 1) // 2]  # the middle one, as a busy machine holds up some
        return "python" if each * job.trials < _TO_TRANSLATE else best

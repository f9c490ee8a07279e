"""Play some trials of some cells on an engine, and make sure that a plugin's rules give the same trial each time."""

import threading
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sim.arrays import Ints
from sim.dice import Log
from sim.engines import Fallbacks, Job, JobRunner, python
from sim.plugins.errors import blamed, line_of, outside_dice, own_functions, unrepeatable
from sim.systems.figure import fields_of
from sim.translate import Case
from sim.translate.steps import DTYPES, FieldName

from .aftermath import check_lists
from .cell import Cell, Piece
from .jobs import cases_of, job_of, room_for
from .outcome import Outcome
from .scouting import ROUNDS_TO_HURT, hurting_nobody
from .trial import Trial

MOST_IN_COMPANY = 64
"""The most cells whose translation is kept for another call."""
_MOST_REPLAYED = 24
"""Trials that are played twice more, to see that they come out the same."""


class _Recent(threading.local):
    """The cases and the runner of the last two lots of cells that this thread played, as a comparison has two."""

    def __init__(self) -> None:
        self.translations: dict[Hashable, tuple[list[Case], JobRunner]] = {}


_recent = _Recent()


class PlayedTrials(NamedTuple):
    outcome: Outcome
    """What the scenario's measures read."""
    fallbacks: Fallbacks

    def slow_lines(self, trials: slice = slice(None)) -> dict[str, int]:
        """Each line that does not translate or left one of these trials to Python, and how many it left."""
        failures, reasons, untranslated = self.fallbacks
        if not (untranslated or np.count_nonzero(failures[trials])):
            return {}
        counts = Counter(dict.fromkeys(map(line_of, untranslated), 0))
        for reason, count in zip(reasons, np.bincount(failures[trials]).tolist(), strict=False):
            if reason and count:
                counts[line_of(reason)] += count
        return dict(counts)


def play(
    pieces: Sequence[Piece],
    engine: str = "auto",
    log: Log | None = None,
    with_fields: bool = False,
    run: Hashable = None,
    company: Sequence[Cell] = (),
) -> PlayedTrials:
    """Trials of one scenario under one class of rules. With a `log`, Python plays them.

    `with_fields` asks for every field of every figure too, as the trials left them. In one `run`, the calls with the
    same `company` of cells share a translation. Another run reads the rules afresh, as they may have been edited.
    """
    cells = tuple(dict.fromkeys(company or (piece.cell for piece in pieces)))
    system = type(cells[0].setup.rules)
    outputs = {**cells[0].setup.scenario.outputs, **(_every_field(system) if with_fields else {})}
    key, translations = (run, with_fields, *(each.serial for each in cells)), _recent.translations
    with _blamed_on(system):
        # It is put back only when it is done, as a runner that was interrupted cannot go on.
        cases, runner = translations.pop(key) if key in translations and not log else (_scouted_cases(cells, log), None)
        job = job_of(_whole_trial, dict(zip(cells, cases, strict=True)), pieces, outputs)
        job.is_watched = log is not None
        runner = runner or JobRunner(job)
        plugins_code = [each.__code__ for each in own_functions(system)]
        generators = outside_dice(plugins_code)
        fallbacks = runner.play(job, "python" if log else engine, must_translate=bool(plugins_code))
        if not log and len(cells) <= MOST_IN_COMPANY:
            _recent.translations = dict([*list(translations.items())[-1:], (key, (cases, runner))])
        if plugins_code and not log:
            by_python = np.arange(job.trials) if engine == "python" else fallbacks.failures.nonzero()[0]
            if generators != outside_dice(plugins_code) or not _is_repeatable(job, by_python[:_MOST_REPLAYED], system):
                raise unrepeatable(runner.program.untranslated, system)
    return PlayedTrials(Outcome(job.outputs, job.objects.by_code), fallbacks)


def _whole_trial(trial: Trial) -> None:
    trial.scenario.play(trial)
    check_lists(trial)


def _every_field(system: Any) -> dict[FieldName, Any]:
    return {("figures", name): DTYPES.get(field.kind, np.int64) for name, field in fields_of(system.figure).items()}


def _scouted_cases(cells: Sequence[Cell], log: Log | None) -> list[Case]:
    cases = cases_of(cells, log)
    for cell in hurting_nobody(cases_of(cells) if log else cases):
        cases[cell] = cases[cell].overridden(rounds_to_hurt=ROUNDS_TO_HURT)
    return [cases[cell] for cell in cells]


@contextmanager
def _blamed_on(system: type) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt | MemoryError) or (found := blamed(error, system)) is error:
            raise
        raise found from error


def _is_repeatable(job: Job, trials: Ints, system: type) -> bool:
    """Whether Python plays these trials the same way forwards and backwards.

    Only a line that does not translate can do otherwise, so the trials that were left to Python are the ones to try.
    """
    if not len(trials):
        return True
    outputs = {field: array.dtype for field, array in job.outputs.items()} | _every_field(system)
    inputs = {field: array[:, trials] for field, array in job.inputs.items()}

    def results(order: range) -> list[bytes]:
        arrays = room_for(outputs, job.cases, len(trials))
        python.play(replace(job, which=job.which[trials], inputs=inputs, outputs=arrays), order)
        return [each.tobytes() for each in arrays.values()]

    forwards = range(len(trials))
    return results(forwards) == results(forwards[::-1])

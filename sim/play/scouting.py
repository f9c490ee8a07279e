"""Find the cells in which nobody ever seems to be hurt, so that their fights need not be played out."""

from collections.abc import Mapping

import numpy as np

from sim.engines import python
from sim.translate import Case

from . import fight
from .aftermath import make_everyone
from .cell import Cell, Piece
from .jobs import job_of
from .trial import Trial, Verdict

ROUNDS_TO_HURT = 120
"""In a cell whose scouting fights hurt nobody, a fight is cut off if nobody has been hurt by then."""
_SCOUTS, _SCOUTING_ROUNDS = 4, 500


def hurting_nobody(cases: Mapping[Cell, Case]) -> list[Cell]:
    """The cells without a `max_rounds` in which a few long fights of all against all leave nobody hurt or beaten."""
    cells = [cell for cell in cases if cell.setup.scenario.fights and not cell.setup.is_max_rounds_given]
    for scout in range(_SCOUTS):
        if cells:
            pieces = [Piece(cell, scout, scout + 1) for cell in cells]
            job = job_of(_scout, {cell: cases[cell] for cell in cells}, pieces, {("trial", "rounds"): np.int32})
            python.play(job, range(job.trials))
            cells = [cell for cell, rounds in zip(cells, job.outputs["trial", "rounds"].ravel(), strict=True) if rounds]
    return cells


def _scout(trial: Trial) -> None:
    """One scouting fight. It leaves `rounds` at 0 if it gets anywhere."""
    make_everyone(trial)
    fight.begin(trial, fight.ONLY_FIGHT)
    for round in range(1, _SCOUTING_ROUNDS + 1):
        if trial.verdict != Verdict.UNDECIDED or trial.is_bloodied:
            break
        fight.play_round(trial, round, fight.ONLY_FIGHT, "")
    else:
        trial.rounds = _SCOUTING_ROUNDS
    trial.phase.is_fight = False

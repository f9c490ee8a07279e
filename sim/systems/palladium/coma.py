"""Canon's percentile roll to come out of a coma, which both rulesets can use."""

from typing import Annotated

import numpy as np
from pydantic import Field

from sim.arrays import Floats, Ints

Percent = Annotated[int, Field(ge=0, le=100)]
COMA_CHANCE = {"intensive": 70, "hospital": 66, "doctor": 46, "field": 32, "rest": 18}


def coma_bonus(pe: Ints) -> Ints:
    """4, 5 and 6 percent at PE 16, 17 and 18, then 2 more a point, at most 30."""
    return np.where(pe >= 16, np.minimum(np.maximum(pe - 12, 2 * pe - 30), 30), 0)


def coma_try(percent: int, pe: Ints) -> Floats:
    """The chance that two of three d100 rolls come in at or under `percent` + his PE bonus."""
    one = np.minimum(percent + coma_bonus(pe), 100) / 100
    return one * one * (3 - 2 * one)

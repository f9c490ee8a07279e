"""Canon's percentile roll to come out of a coma, which both rulesets can use."""

from typing import Annotated

from pydantic import Field

from sim.systems.contract import Chapter

Percent = Annotated[int, Field(ge=0, le=100)]
COMA_CHANCE = {"intensive": 70, "hospital": 66, "doctor": 46, "field": 32, "rest": 18}


class PercentileComa(Chapter):
    def coma_bonus(self, pe: int) -> int:
        """4, 5 and 6 percent at PE 16, 17 and 18, then 2 more a point, at most 30."""
        if pe < 16:
            return 0
        if pe <= 18:
            return pe - 12
        return min(6 + 2 * (pe - 18), 30)

    def coma_try(self, percent: int, pe: int) -> float:
        """The chance that at least two of three d100 rolls come in at or under `percent` + his PE bonus."""
        one = min(percent + self.coma_bonus(pe), 100) / 100
        return one * one * (3 - 2 * one)

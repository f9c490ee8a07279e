"""Settings that have a value for each wound level."""

from typing import Annotated, Any, Generic, TypeVar

from pydantic import Field

from sim.systems.model import MOST_DAYS, Amount, Bonus, Model
from sim.systems.settings import Basis

from .codes import LEVELS, LIGHT

HOUR, DAY = 60, 1440
"""Recovery keeps time in minutes."""
HOUSE_RULE: dict[Any, Basis] = {False: "canon", True: "text"}
"""The basis of a switch that is off in the book and on in Mongoose's post."""

Value = TypeVar("Value")


class UpToSerious(Model, Generic[Value]):
    light: Value
    moderate: Value
    serious: Value

    def at(self, level: int) -> Value:
        return getattr(self, LEVELS[max(level, LIGHT)])


class ByLevel(UpToSerious[Value], Generic[Value]):
    deadly: Value


def by_level(*values: float) -> dict[str, float]:
    return dict(zip(LEVELS[1:], values, strict=False))


class BelowDeadly(UpToSerious[Amount]):
    pass


class TNByLevel(ByLevel[Amount]):
    pass


class DaysByLevel(ByLevel[Annotated[float, Field(ge=1 / DAY, le=MOST_DAYS)]]):
    pass


class HoursByLevel(ByLevel[Annotated[float, Field(ge=1 / HOUR, le=24 * MOST_DAYS)]]):
    pass


class PenaltyByLevel(ByLevel[Bonus]):
    pass

"""What a study asks for: `[[targets]]` to check, and `[tune]` to search."""

from typing import Any, Self

from pydantic import model_validator

from sim.errors import InputError
from sim.systems import Model, key


class Target(Model):
    metric: str = key(..., "The metric to hold in every cell")
    min: float | None = key(None, "The least that it may be")
    max: float | None = key(None, "The most that it may be")

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.min is None and self.max is None:
            raise InputError(f"the target for {self.metric} needs a min or a max")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise InputError(f"the target for {self.metric} has its min above its max")
        return self


class Tune(Model):
    metric: str = key(..., "The metric to move")
    target: float | None = key(None, "The value wanted in every cell")
    match: dict[str, Any] | None = key(None, "In place of `target`: changes that make the variant to be matched")
    tolerance: float | None = key(None, "How near counts as reaching the goal, in the metric's own unit", gt=0)
    vary: dict[str, Any] = key(..., "Paths to search, each with a list or a range")
    rising: list[list[str]] | None = key(None, "Lists of those paths, along each of which the values must not fall")

    @model_validator(mode="after")
    def _has_one_goal(self) -> Self:
        if (self.target is None) == (self.match is None):
            raise InputError("give either target or match")
        if not self.vary:
            raise InputError("[tune.vary] needs at least one path")
        return self

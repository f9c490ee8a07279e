"""What an engine is asked to play, and where it puts the results."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sim.arrays import Array, Ints
from sim.translate import Case
from sim.translate.steps import FieldName
from sim.translate.tables import ObjectCodes


@dataclass(eq=False)
class Job:
    """Some trials of a function. Each array has the trials along its last axis."""

    function: Callable[[Any], None]
    cases: Sequence[Case]
    which: Ints
    """The case of each trial."""
    inputs: Mapping[FieldName, Array]
    """The random bits that some fields begin with, by slot."""
    outputs: Mapping[FieldName, Array]
    """To be filled with what some fields end as, by item and slot. An object is given as its code."""
    likely_to_change: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """The fields that a trial seems to set, each with any objects that it may be given. It saves a second reading."""
    trials_in_all: int = 0
    """With those of any jobs like it that are to follow. It says how much care in compiling they will repay."""
    is_watched: bool = False
    """Whether Python counts every loop from the first, so that no trial is ever begun twice."""
    objects: ObjectCodes = field(default_factory=ObjectCodes)

    @property
    def trials(self) -> int:
        return len(self.which)

    def without_trials(self) -> "Job":
        """All that a translation needs, in little memory."""
        inputs, outputs = (
            {name: each[..., :0].copy() for name, each in arrays.items()} for arrays in (self.inputs, self.outputs)
        )
        return replace(self, which=self.which[:0].copy(), inputs=inputs, outputs=outputs)

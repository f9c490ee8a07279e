"""A cell: one fully checked point of a study, ready to be played."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from sim.dice import Watcher
from sim.systems import Care, Model, System

from .measures import Measure, Metric, Who

READY_BY = (1, 7, 30, 90, 365)


class Group(NamedTuple):
    """Some like figures on one side."""

    side: str
    name: str
    """What its metrics begin with: `a`, `a.heroes`, or nothing in an injury case."""
    size: int = 1

    @property
    def who(self) -> Who:
        if not self.name:
            return Who(words="the target")
        words = f"the average member of {self.name}" if self.size > 1 else self.name
        return Who(self.side, self.name.partition(".")[2], words)


class Scenario(Model):
    """A kind of trial. Its fields are the keys of its own table in a study, such as `[battle]`."""

    noun: ClassVar[str]
    """What its trials are called."""
    sides: ClassVar[tuple[str, ...]] = ("a", "b")
    grouped: ClassVar[bool] = False
    """Whether a side is named groups, rather than one figure."""
    fights: ClassVar[bool] = True

    @abstractmethod
    def play(self, pieces: Sequence["Piece"], watcher: Watcher | None = None) -> Any:
        """Play these trials, which share a setup, and give what `measures` read."""

    @abstractmethod
    def measures(self, setup: "Setup") -> list[Measure]:
        """Everything that is measured of a trial."""

    @abstractmethod
    def headline(self, setup: "Setup") -> list[str]:
        """The few metrics that a terminal shows."""

    def block_size(self, setup: "Setup") -> int:
        """Trials played at once: enough that the last few long fights cost little, in about 300 MB."""
        return max(2**13, 2**20 // setup.figures)

    def effort(self, setup: "Setup") -> float:
        """Very roughly the microseconds that a trial takes, to judge whether workers are worth starting."""
        return 2 * setup.figures


@dataclass(frozen=True, eq=False)
class Setup:
    """All of a cell but its figures and its dice. Cells with one setup can share a block."""

    scenario: Scenario
    rules: System
    care: Care
    groups: tuple[Group, ...]
    max_rounds: int
    horizon_days: float
    asked_days: tuple[int, ...] = ()
    """The days of any `ready_by` that was asked for by name."""

    @property
    def ready_days(self) -> list[int]:
        """The days for which `ready_by` is measured."""
        return sorted({*(day for day in READY_BY if day <= self.horizon_days), *self.asked_days})

    @property
    def figures(self) -> int:
        return sum(group.size for group in self.groups)

    @cached_property
    def measures(self) -> list[Measure]:
        return self.scenario.measures(self)

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        return {metric.name: metric for measure in self.measures for metric in measure.metrics}

    def measure_of(self, who: Who, what: str) -> Measure | None:
        """Such as the `dead` of those whose downtime is in question."""
        return self._by_owner.get((who.side, who.group, what))

    @cached_property
    def _by_owner(self) -> dict[tuple[str, str, str], Measure]:
        return {(each.who.side, each.who.group, each.what): each for each in self.measures}

    def __getstate__(self) -> dict[str, Any]:
        """A worker builds its own measures."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


@dataclass(frozen=True, eq=False)
class Cell:
    setup: Setup
    sheets: tuple[Model, ...]
    """One for each of the setup's groups."""
    harm: Model | None
    trials: int
    seed: int
    ruleset: str
    labels: Mapping[str, Any]
    """Its value on each axis of the sweep."""


class Piece(NamedTuple):
    """The trials of a cell from `start` up to `stop`."""

    cell: Cell
    start: int
    stop: int

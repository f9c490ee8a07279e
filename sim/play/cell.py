"""A cell: one fully checked point of a study, ready to be played."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from itertools import accumulate, count
from math import inf
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple
from weakref import WeakValueDictionary

from sim.arrays import Array
from sim.dice import Log
from sim.metric_catalogue import FIRED, TOOK_EFFECT, Meaning
from sim.systems import Care, Model, System
from sim.systems.metrics import OwnMetric, counter_metric, own_metrics
from sim.translate.source import is_ours

from .measures import NOBODY, Measure, Metric, Who
from .tactics import BattlePlan

if TYPE_CHECKING:
    from .trial import Trial

READY_DAYS = (1, 7, 30, 90, 365)


class Special(NamedTuple):
    """Something that a figure does in place of his usual action: a grenade, a spell, a dragon's breath."""

    name: str
    uses: int | None
    """In each game, or None for no limit."""
    targets: int
    sheet: Model
    """The figure as he is for that action."""
    keys: tuple[str, ...]
    """Those that it changes."""

    def __str__(self) -> str:
        numbers = [f"uses {'unlimited' if self.uses is None else self.uses}", f"targets {self.targets}"]
        unchanged = type(self.sheet).model_fields.keys() - self.keys
        changes = self.sheet.model_construct(self.sheet.model_fields_set - unchanged, **dict(self.sheet))
        return f"{self.name} ({', '.join([*numbers, str(changes)] if self.keys else numbers)})"


class Group(NamedTuple):
    """Some like figures on one side."""

    side: str
    name: str
    """What its metrics begin with: `a`, `a.heroes`, or nothing in an injury case."""
    size: int = 1
    withdraws_at: str | None = None
    """The state at which one of them flees."""
    tends: Care | None = None
    """The care that their side gets if one of them is on his feet after the fight."""
    specials: tuple[Special, ...] = ()
    counters: tuple[tuple[str, int], ...] = ()
    """The name and the start of each counter that does not start as it does for everyone."""

    @property
    def is_named(self) -> bool:
        """Whether it is a named group, and not a side's lone figure."""
        return "." in self.name

    @property
    def members(self) -> list[str]:
        """What a trace calls each of them."""
        name = self.name or self.side
        return [f"{name} {member + 1}" for member in range(self.size)] if self.size > 1 else [name]

    @property
    def who(self) -> Who:
        if not self.name:
            return Who(words="the target")
        group = self.name.partition(".")[2]
        return Who(self.side, group, f"each of the {group}" if self.size > 1 else group or self.side)


class Scenario(Model):
    """A kind of trial. Its fields are the keys of its own table in a study, such as `[battle]`."""

    noun: ClassVar[str]
    """What its trials are called."""
    sides: ClassVar[tuple[str, ...]] = ("a", "b")
    grouped: ClassVar[bool] = False
    """Whether each side must be named groups, rather than one figure."""
    may_be_grouped: ClassVar[bool] = False
    """Whether that is for the study to say, side by side."""
    has_tactics: ClassVar[bool] = False
    """Whether it reads `[battle]`."""
    fights: ClassVar[bool] = True
    outputs: ClassVar[Mapping[tuple[str, str], Any]]
    """The fields of a trial's records that its measures read, each with the type of its array."""

    @abstractmethod
    def trial(self, cell: "Cell", log: Log | None) -> "Trial":
        """A trial as it begins."""

    @abstractmethod
    def play(self, trial: Any) -> None:
        """Play one trial."""

    @abstractmethod
    def measures(self, setup: "Setup") -> list[Measure]:
        """Everything that is measured of a trial."""

    @abstractmethod
    def headline(self, setup: "Setup") -> list[str]:
        """The few metrics that a terminal shows."""

    def review(self, setup: "Setup") -> Iterable[str]:
        """Look over a cell before it runs: give what its reader should know, or raise `Fault`."""
        return ()

    def leaving_behind(self, setup: "Setup") -> tuple[str, ...]:
        """The sides whose results rest on `if_beaten`, so that the reader should be told what it was."""
        return ()

    def block_size(self, setup: "Setup") -> int:
        """Trials played in one go: enough that translating the rules costs little, with results of about 50 MB."""
        return 2**21 // (setup.figures + 1)

    def effort(self, setup: "Setup") -> float:
        """Very roughly the microseconds that a trial takes, to judge whether workers are worth starting."""
        return 2 * setup.figures


@lru_cache(maxsize=64)
def _with_the_rules_of(system: type) -> type:
    """A built-in ruleset that only changes its base's settings, as `mongoose` does, plays by the same program."""
    own = {name for name in vars(system) if not name.startswith("__")} - {"model_config", "_abc_impl"}
    is_only_settings = is_ours(system.__module__) and own <= {"defaults", "assumed", "balance_report"}
    return _with_the_rules_of(system.__bases__[0]) if is_only_settings and len(system.__bases__) == 1 else system


@dataclass(frozen=True, eq=False)
class Setup:
    """All of a cell but its figures and its dice."""

    scenario: Scenario
    rules: System
    care: Care
    groups: tuple[Group, ...]
    max_rounds: int
    horizon_days: float
    asked_days: tuple[int, ...] = ()
    """The days of any `ready_by` that was asked for by name."""
    battle: BattlePlan = field(default_factory=BattlePlan)
    care_by_side: Mapping[str, Care] = field(default_factory=dict)
    """`care`, with each side's own keys on top."""
    is_max_rounds_given: bool = True
    """Otherwise a fight that is getting nowhere is cut off sooner."""

    @cached_property
    def shape(self) -> Hashable:
        """Cells of one shape have the same measures."""
        groups = tuple((group.side, group.name, group.size) for group in self.groups)
        rules = (
            type(self.rules),
            tuple(rule.name for rule in self.rules.house),
            tuple((each.name, each.is_share) for each in self.own_metrics),
        )
        sides = self.battle.a.name, self.battle.b.name
        return self.scenario, rules, sides, groups, self.max_rounds, self.horizon_days, self.asked_days

    @cached_property
    def special_keys(self) -> tuple[str, ...]:
        """The keys that any figure's special changes."""
        return tuple(sorted({name for group in self.groups for special in group.specials for name in special.keys}))

    @cached_property
    def program_kind(self) -> tuple[object, ...]:
        """Setups of one kind are played by one program, whatever their settings, figures and tactics."""
        counters = tuple(each.name for each in self.rules.house.counters)
        code = _with_the_rules_of(type(self.rules))
        return type(self.scenario), code, counters, self.special_keys, self.rules.house.keys_changed

    @cached_property
    def own_metrics(self) -> list[OwnMetric]:
        """Those that the ruleset declares, with a share for each word of one that gives words, and its counters."""
        counters = (counter_metric(each.name, at) for at, each in enumerate(self.rules.house.counters))
        declared = own_metrics(type(self.rules), self.scenario.fights)
        return [*(share for each in declared for share in each.shares()), *counters]

    @cached_property
    def identities(self) -> list[tuple[str, int, int]]:
        """What each figure's dice follow from: his side, his group's place on it and his place in the group.

        So one more goon changes nobody else's luck, and a battle of one against one rolls the duel's dice.
        """
        groups = (each for side in self.scenario.sides for each in enumerate(self.groups_of(side)))
        return [(group.side, place, member) for place, group in groups for member in range(group.size)]

    def slots(self) -> list[tuple[Group, slice]]:
        """Each group, and where its figures are among everyone's."""
        stops = accumulate(group.size for group in self.groups)
        return [(group, slice(stop - group.size, stop)) for group, stop in zip(self.groups, stops, strict=True)]

    def groups_of(self, side: str) -> list[Group]:
        return [group for group in self.groups if group.side == side]

    def size_of(self, side: str) -> int:
        return sum(group.size for group in self.groups_of(side))

    def name_of(self, side: str) -> str:
        """What the output calls a side."""
        is_grouped = any(group.is_named for group in self.groups_of(side))
        return getattr(self.battle, side).name or ({"a": "the party", "b": "the enemy"}[side] if is_grouped else side)

    def side(self, side: str) -> slice:
        """Where a side's figures are."""
        own = [slots for group, slots in self.slots() if group.side == side]
        return slice(own[0].start, own[-1].stop)

    @property
    def ready_days(self) -> list[int]:
        """The days for which `ready_by` is measured."""
        return sorted({*(day for day in READY_DAYS if day <= self.horizon_days), *self.asked_days})

    @property
    def block_size(self) -> int:
        """Fewer trials where many house rules each keep their counts."""
        return self.scenario.block_size(self) // (1 + len(self.rules.house) // 20)

    @property
    def figures(self) -> int:
        return sum(group.size for group in self.groups)

    @cached_property
    def measures(self) -> list[Measure]:
        if self.first_of_shape is not self:
            return self.first_of_shape.measures
        firings = (
            Measure(meaning, partial(_times_of_a_rule, meaning.name, at), which=rule.name, most=inf)
            for at, rule in enumerate(self.rules.house)
            for meaning in (FIRED, TOOK_EFFECT)
        )
        measures = *self.scenario.measures(self), *firings
        names = {Who(side, words=side): Who(side, words=self.name_of(side)) for side in ("a", "b")}
        noun = self.scenario.noun
        return [replace(each, who=names.get(each.who, each.who), trials=each.trials or noun) for each in measures]

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        if self.first_of_shape is not self:
            return self.first_of_shape.metrics
        return {metric.name: metric for measure in self.measures for metric in measure.metrics}

    def measure_of(self, meaning: Meaning, who: Who = NOBODY) -> Measure | None:
        """Such as the `dead` of those whose downtime is in question."""
        return self.first_of_shape._by_owner.get((who.path, meaning.name))

    @cached_property
    def _by_owner(self) -> dict[tuple[str, str], Measure]:
        return {(each.who.path, each.meaning.name): each for each in self.measures}

    @cached_property
    def first_of_shape(self) -> "Setup":
        """The first of its shape, which works out the measures for all."""
        return _FIRST_OF_SHAPE.setdefault(self.shape, self)

    def __getstate__(self) -> dict[str, Any]:
        """A worker builds its own measures."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


_FIRST_OF_SHAPE: WeakValueDictionary[Hashable, Setup] = WeakValueDictionary()


def _times_of_a_rule(name: str, rule: int, outcome: Any) -> Array:
    return outcome.listed("trial", name)[rule, 0]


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
    serial: int = field(default_factory=count().__next__, init=False, repr=False)
    """By this a worker knows it again, though each block brings a copy."""


class Piece(NamedTuple):
    """The trials of a cell from `start` up to `stop`."""

    cell: Cell
    start: int
    stop: int

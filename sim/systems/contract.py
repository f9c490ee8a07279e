"""What a body of rules must provide, to get every scenario and command."""

import sys
import warnings
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, NoReturn

from pydantic import Field, ValidationInfo, field_serializer, field_validator
from pydantic.fields import FieldInfo

from .fields import BadDeclaration, Declaration
from .figure import Figure, sheet_of
from .house import House, Moment
from .house.counters import Counters
from .house.recipes import recipe_settings
from .model import MOST_DAYS, Entry, Model, key

if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass
else:
    ModelMetaclass = type(Model)

CareLevel = Literal["intensive", "hospital", "doctor", "field", "rest"]
LATER_VERBS = ("severity", "breather", "rejoin", "harm", "heal", "bruise")
"""Verbs that came after plugins did, so that a plugin may have something else of the same name."""


class Care(Model):
    """The `[care]` table."""

    level: CareLevel = key("hospital", "`intensive`, `hospital`, `doctor`, `field`, or `rest`: a bed and no doctor")
    delay_hours: float = key(
        0, "Hours from the injury until care begins", ge=0, le=24 * MOST_DAYS, title="hours until care"
    )


class Order(NamedTuple):
    """Who acts when. A round is a series of passes, and in each the figures act once, highest `rank` first."""

    rank: float
    """Ties are drawn once a round."""
    actions: int = 1
    """In how many passes running he acts."""
    first_pass: int = 0


class _FigureSheet:
    """`System.sheet`: a property that a ruleset's class has too."""

    def __get__(self, rules: "System | None", system: type["System"]) -> type[Entry]:
        figure: Any = system.figure
        return sheet_of(figure)


def _annotations_in(body: dict[str, Any]) -> dict[str, Any]:
    """The annotations of a class that is about to be made. From Python 3.14 its body has a function that gives them."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format, call_annotate_function, get_annotate_from_class_namespace

        if annotate := get_annotate_from_class_namespace(body):
            return call_annotate_function(annotate, Format.FORWARDREF)
    return body.get("__annotations__", {})


class _SystemType(ModelMetaclass):
    """Lets a ruleset be written as any other class, where pydantic would want an annotation on every line.

    A new setting is a pydantic field, a value for an inherited one goes into `defaults`, and the rest are constants.
    """

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any], **named: Any) -> Any:
        settings = {each for base in bases for each in getattr(base, "model_fields", ())}
        constants = {each for base in bases for each in getattr(base, "__class_vars__", ())}
        annotations = body["__annotations__"] = _annotations_in(body)
        for each, value in list(body.items()):
            if isinstance(value, Declaration):
                raise BadDeclaration(each, f"{each} belongs in the figure's class; a system has sim.setting(...)")
            if each.startswith("__") or each == "model_config":
                continue
            if isinstance(value, FieldInfo):
                annotations.setdefault(each, type(value.default))
            elif each in settings and not hasattr(value, "__get__"):
                body["defaults"] = {**body.get("defaults", {}), each: body.pop(each)}
                annotations.pop(each, None)
            elif each in constants or each.startswith("_") or each.isupper() or each not in annotations:
                if each in settings:
                    raise BadDeclaration(each, f"{each} is a setting, and no rule; set it with {each} = ...")
                annotations[each] = ClassVar
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", f'Field name "({"|".join(LATER_VERBS)})" .* shadows')
            return super().__new__(cls, name, bases, body, **named)


class System(Model, metaclass=_SystemType):
    """A ruleset. Its fields are its settings, and its methods are its rules, each about one figure.

    Name its `figure` and its `states`, and write `act` and `recover`. The other verbs are optional.
    """

    figure: ClassVar[type[Figure]]
    states: ClassVar[tuple[str, ...]]
    """What a figure's `state` can be, from unhurt to dead."""
    harms: ClassVar[Mapping[str, type[Model]]] = {}
    """The tables that can begin an injury case, by name."""
    care: ClassVar[type[Care]] = Care
    family: ClassVar[str] = ""
    """Rulesets of one family share their figures, so that one study can sweep over them."""
    defaults: ClassVar[Mapping[str, Any]] = {}
    """Settings on which this ruleset differs from the ruleset that it extends."""
    ignores: ClassVar[Sequence[str]] = ()
    """Keys that the family has and this ruleset does not read: `sdc` in a figure or his gear, or `care.evacuate`."""
    fight_keys: ClassVar[Sequence[str]] = ()
    """Keys of a figure that an injury case does not read."""
    assumed: ClassVar[Sequence[str]] = ()
    """Rulings of ours that are no setting."""
    not_modelled: ClassVar[Sequence[str]] = ()
    moments: ClassVar[Mapping[str, Moment]] = {}
    """Where house rules can come in. These add to the inherited ones, and to those that every ruleset has."""
    balance_report: ClassVar[Mapping[str, Any] | PathLike[str]] = {}
    """Its own topics, claims and credit, as a table or a TOML file. They add to those of the classes above it."""
    sheet: ClassVar[_FigureSheet] = _FigureSheet()
    """A figure's table in a study."""

    recipes: Any = Field(None, description="Ready-made house rules, by name", exclude=True)
    counters: Counters = Field({}, description="Whole numbers that every figure carries, for house rules")
    if TYPE_CHECKING:
        house: House
    else:
        house: Any = Field({}, description="House rules, by name")

    @field_validator("house")
    @classmethod
    def _read_house(cls, written: Any, info: ValidationInfo) -> House:
        return House(cls, written, info.data.get("counters", ()) if cls.has_built_in("counters") else ())

    @field_serializer("house")
    def _write_house(self, house: House) -> dict[str, Any]:
        return house.written()

    @classmethod
    def expand(cls, written: Any) -> dict[str, Any]:
        defaults = [vars(ruleset).get("defaults", {}) for ruleset in reversed(cls.__mro__)]
        settings = reduce(merged, [*filter(None, defaults), super().expand(written)], dict[str, Any]())
        recipes = recipe_settings(cls, settings.pop("recipes", {})) if cls.has_built_in("recipes") else []
        return reduce(merged, [*recipes, settings], {})

    @classmethod
    def has_built_in(cls, setting: str) -> bool:
        """Whether a setting is ours. A plugin that is older than the setting may have its own of that name."""
        return cls.model_fields[setting].description == System.model_fields[setting].description

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError(f"a rule cannot set self.{name}, which all trials share; keep it in a field of a figure")

    def make(self, me: Any) -> None:
        """Finish a new figure, once his keys are set and rolled."""

    def begin_round(self, me: Any) -> None:
        """For both front lines, before initiative."""

    def order(self, me: Any) -> float | Order:
        """His initiative this round. The highest acts first."""
        return 0

    @abstractmethod
    def act(self, me: Any, foe: Any) -> None:
        """One action. `foe` is the standing figure that the study's targeting picked."""

    def severity(self, me: Any) -> float:
        """How badly he is hurt: `targeting = "weakest"` picks the highest. By default, the place of his state."""
        return self.states.index(me.state)

    def end_round(self, me: Any) -> None:
        """For every living figure, down, fled or in reserve, after every round."""

    def settle(self, me: Any) -> None:
        """For every living figure, once the fight is over. Another may follow in the same game."""

    def breather(self, me: Any) -> None:
        """For every living figure of side a, down or fled too, between two fights of one game."""

    @abstractmethod
    def recover(self, me: Any, care: Any, horizon_days: float) -> None:
        """For the hurt who live: set `downtime`, and `dead` or `maimed`. Nothing counts after the horizon."""

    def rejoin(self, me: Any, care: Any, days: float) -> None:
        """For one who may play hurt, after `recover` has had so many `days`: set his state, and stand him up."""

    def injure(self, target: Any, harm: Any, care: Any) -> None:
        """An injury case: do to a fresh figure what his table in `harms` says."""

    def review(self, sheets: Sequence[Any], harm: Any) -> Iterable[str]:
        """Look over a cell before it runs: yield what its reader should know, or raise `InputError`."""
        return ()


class Chapter(System):
    """Some of a ruleset's rules, with their settings. A ruleset inherits from all its chapters, side by side."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            """A rule or a setting of another chapter."""


def merged(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Settings on top of settings. Tables merge key by key."""
    both = dict(under)
    for name, value in over.items():
        tables = isinstance(value, Mapping) and isinstance(both.get(name), Mapping)
        both[name] = merged(both[name], value) if tables else value
    return both

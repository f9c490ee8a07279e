"""A ruleset's own metrics: methods that are read once everyone has recovered."""

import dis
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import lru_cache
from typing import Any, Literal, TypeVar, get_args, get_origin

import numpy as np

from sim.translate import left_out
from sim.translate.source import is_ours

Method = TypeVar("Method", bound=Callable[..., Any])


@dataclass(eq=False)
class OwnMetric:
    """A metric that a ruleset declares. It is kept on the method, as `method.metric`."""

    name: str
    words: str
    of_fights: bool
    is_share: bool | None
    """None for a method without an annotation, until a few trials have shown what it returns."""
    is_users: bool
    injury_only: bool = False
    among_living: bool = False
    in_party_table: bool = False
    counter: int | None = None
    """If it is no method but one of a house rule's counters, its place among those."""
    is_annotated: bool = True
    kinds_seen: set[bool] = field(default_factory=set)
    """For each number that the method has given in Python, whether that was a bool."""
    choices: tuple[Any, ...] = ()
    """If it gives a word, all that it may give."""
    words_seen: set[Any] = field(default_factory=set)
    choice: int = 0
    """A method that gives words is measured as a share for each. This is the place of one such among `choices`."""

    @property
    def method(self) -> str:
        return self.name.partition(".")[0]

    @left_out
    def see(self, value: Any) -> None:
        if is_a_word(value):
            self.words_seen.add(value)
        else:
            self.kinds_seen.add(isinstance(value, (bool, np.bool_)))

    def forget(self) -> None:
        """Before trials are played to find out what a method without an annotation returns."""
        self.is_share, self.choices, self.kinds_seen, self.words_seen = None, (), set(), set()

    def learn(self, system: Any) -> None:
        """After those trials. A rare word may not have come up, so any that its text or its kin suggest count too."""
        written = _words_returned(getattr(system, self.name))
        words = [*(system.states if (self.words_seen - set(written)) & set(system.states) else ()), *written]
        for seen in sorted(self.words_seen, key=word_of):
            words += list(type(seen)) if isinstance(seen, Enum) else [seen]
        self.choices = () if self.kinds_seen else tuple(dict.fromkeys(words))
        self.is_share = bool(self.choices) or self.kinds_seen == {True}

    def shares(self) -> list["OwnMetric"]:
        """Itself, or if it gives words, the share of each."""
        named = enumerate(f"{self.name}.{word_of(each)}" for each in self.choices)
        return [replace(self, name=name, choice=at) for at, name in named] or [self]


def is_a_word(value: Any) -> bool:
    """Text, or a member of an enum that is not a number."""
    return isinstance(value, (str, Enum)) and not isinstance(value, (int, float))


def word_of(choice: Any) -> str:
    """Text as it is, and of an enum's member its value, or its name if that is not text."""
    if not isinstance(choice, Enum):
        return choice
    return choice.value if isinstance(choice.value, str) else choice.name


def _words_returned(method: Callable[..., Any]) -> list[Any]:
    """The words that a method returns as they are written. They are read from its bytecode, as it may have no file."""
    steps = list(dis.get_instructions(inspect.unwrap(method)))
    returns = {each.offset for each in steps if each.opname == "RETURN_VALUE"}
    returns |= {each.offset for each in steps if each.opname == "JUMP_FORWARD" and each.argval in returns}
    loaded = (
        step.argval
        for step, following in zip(steps, [*steps[1:], steps[-1]], strict=True)
        if step.opname == "RETURN_CONST" or (step.opname == "LOAD_CONST" and following.offset in returns)
    )
    return [each for each in loaded if isinstance(each, str)]


def _words_declared(method: Callable[..., Any]) -> tuple[Any, ...]:
    """Those of a method that is annotated with a `Literal` or an enum."""

    def values_of(kind: Any) -> list[Any]:
        if isinstance(kind, type) and issubclass(kind, Enum):
            return list(kind)
        if get_origin(kind) is Literal:
            return list(get_args(kind))
        return [value for each in get_args(kind) for value in values_of(each)]

    try:
        returns = inspect.get_annotations(method, eval_str=True).get("return")
    except NameError:  # an annotation may name a class that is yet to be made
        return ()
    return tuple(dict.fromkeys(filter(is_a_word, values_of(returns))))


def figure_metric(method: Method) -> Method:
    """Make a metric of a method of `(self, me)`, with its name and its docstring's words.

    A `bool` gives a share of the figures, a number their mean, and a word the share of each word.
    `None` leaves a figure out.
    """
    return _marked(method, of_fights=False)


def fight_metric(method: Method) -> Method:
    """Make a metric of a method of `(self, a, b)`, where `a` and `b` hold every figure of a side."""
    return _marked(method, of_fights=True)


def built_in_metric(**facts: bool) -> Callable[[Method], Method]:
    """A figure's metric that is `injury_only`, `among_living` or `in_party_table`."""
    return lambda method: _marked(method, of_fights=False, **facts)


def _marked(method: Method, **facts: Any) -> Method:
    words = (inspect.getdoc(method) or method.__name__.replace("_", " ")).splitlines()[0].removesuffix(".")
    returns = inspect.get_annotations(method).get("return")
    kinds = set(inspect.formatannotation(returns).strip("'").split(" | "))
    facts["choices"] = _words_declared(method)
    is_share = False if kinds & {"int", "float"} else True if "bool" in kinds or facts["choices"] else None
    facts["is_users"] = not is_ours(method.__module__)
    facts["is_annotated"] = is_share is not None
    method.metric = OwnMetric(method.__name__, words, is_share=is_share, **facts)  # type: ignore[attr-defined]
    return method


@lru_cache(maxsize=256)
def metrics_of(system: type) -> list[OwnMetric]:
    """A ruleset's own metrics and those that it inherits. A method that overrides a metric is still that metric."""
    methods = (each for owner in reversed(system.__mro__) for each in vars(owner).values() if inspect.isfunction(each))
    found = {each.metric.name: each.metric for each in methods if hasattr(each, "metric")}
    return list(found.values())


@lru_cache(maxsize=256)
def counter_metric(name: str, place: int) -> OwnMetric:
    words = f"{name.replace('_', ' ').capitalize()} at the end"
    return OwnMetric(name, words, of_fights=False, is_share=False, is_users=True, counter=place)


def own_metrics(system: type, has_fights: bool) -> list[OwnMetric]:
    """The ruleset's metrics that a scenario with fights has, or one without."""
    return [each for each in metrics_of(system) if not (each.injury_only if has_fights else each.of_fights)]

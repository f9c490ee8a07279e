"""A ruleset's own metrics: methods that are read once everyone has recovered."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

Method = TypeVar("Method", bound=Callable[..., Any])


@dataclass
class OwnMetric:
    name: str
    words: str
    of_fights: bool
    is_share: bool | None
    """None until a few trials have shown what a method without an annotation returns."""
    is_users: bool
    injury_only: bool = False
    among_living: bool = False


def figure_metric(method: Method) -> Method:
    """Make a metric of a method of `(self, me)`, with its name and its docstring's words.

    A `bool` gives a share of the figures, and a number their mean. `None` leaves a figure out.
    """
    return _marked(method, of_fights=False)


def fight_metric(method: Method) -> Method:
    """Make a metric of a method of `(self, a, b)`, where `a` and `b` hold every figure of a side."""
    return _marked(method, of_fights=True)


def injury_metric(method: Method) -> Method:
    """A figure's metric that only an injury case has."""
    return _marked(method, of_fights=False, injury_only=True)


def survivors_metric(method: Method) -> Method:
    """A figure's metric that is read only of those who live."""
    return _marked(method, of_fights=False, among_living=True)


def _marked(method: Method, **facts: bool) -> Method:
    words = (inspect.getdoc(method) or method.__name__.replace("_", " ")).splitlines()[0].removesuffix(".")
    returns = inspect.get_annotations(method).get("return")
    kinds = set(inspect.formatannotation(returns).strip("'").split(" | "))
    is_share = False if kinds & {"int", "float"} else True if "bool" in kinds else None
    facts["is_users"] = not method.__module__.startswith("sim.")
    method.metric = OwnMetric(method.__name__, words, is_share=is_share, **facts)  # type: ignore[attr-defined]
    return method


def metrics_of(system: type) -> list[OwnMetric]:
    """A method that overrides a metric is still that metric."""
    methods = (each for owner in reversed(system.__mro__) for each in vars(owner).values() if inspect.isfunction(each))
    found = {each.metric.name: each.metric for each in methods if hasattr(each, "metric")}
    return list(found.values())

"""Look over a ruleset's class for the slips that would otherwise change results silently."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, wraps
from types import CodeType, FunctionType
from typing import Any

from sim.errors import did_you_mean, nearest, quoted
from sim.metric_catalogue import TAKEN_NAMES
from sim.systems.contract import LATER_VERBS, System
from sim.systems.fields import BadDeclaration
from sim.systems.figure import Figure
from sim.systems.metrics import metrics_of
from sim.translate.source import codes_inside, is_ours

from .errors import BadResult, own_classes, own_functions

_VERBS = {
    "make": ("create", "setup", "build"),
    "begin_round": ("start_round", "round_start", "new_round", "before_round", "begin_turn", "start_turn"),
    "order": ("initiative", "turn_order"),
    "act": ("attack", "action"),
    "end_round": ("round_end", "after_round", "finish_round", "end_turn"),
    "settle": ("end_fight", "after_fight"),
    "recover": (),
    "injure": (),
}
"""Each verb, and the other names that a designer might give it."""

_Slip = tuple[str, str]
"""A name in a class, and what is wrong with it."""


def check_class(system: type[System]) -> None:
    """Raise `BadDeclaration` for the first fault in a ruleset's class or its figure's."""
    for name, problem in (*_idle_names(system), *_missing_parts(system), *_wrong_arguments(system)):
        raise BadDeclaration(name, problem, system)
    for name in _VERBS.keys() - _names_used(system):
        if isinstance(getattr(system.figure, name, None), FunctionType):
            problem = f"{name} is a verb, so it belongs in {system.__name__}, as def {_heading(name)}"
            raise BadDeclaration(name, problem, system.figure)


def _missing_parts(system: type[System]) -> Iterator[_Slip]:
    figure, states, name = getattr(system, "figure", None), getattr(system, "states", None), system.__name__
    if not (isinstance(figure, type) and issubclass(figure, Figure)):
        yield "figure", f"{name} needs a line such as figure = Adventurer, naming a subclass of sim.Figure"
    elif (expected := _overridden(system, "figure")) and not issubclass(figure, expected):
        parent = next(each.__name__ for each in system.__mro__ if each not in own_classes(system))
        advice = f"write class {figure.__name__}({parent}.figure)"
        yield "figure", f"{parent}'s rules need their own kind of figure; {advice}"
    is_words = isinstance(states, tuple | list) and all(isinstance(each, str) for each in states)
    if not (is_words and states and 2 <= len(set(states)) == len(states) <= 100):
        yield "states", f'{name} needs from 2 to 100 different states, like ("unhurt", "wounded", "dead")'
    for verb in sorted(system.__abstractmethods__):
        yield verb, f"{name} needs a method {_heading(verb)}"
    if system.harms and system.injure is System.injure:
        yield "harms", f"{name} has harms, so it needs a method {_heading('injure')}"
    for metric in metrics_of(system):
        if metric.name in TAKEN_NAMES:
            yield metric.name, f"there is a metric called {metric.name} already; give yours another name"


def _idle_names(system: type[System]) -> Iterator[_Slip]:
    """Names that would have no effect: they nearly override something and nothing uses them, or they set no setting."""
    own, used = own_classes(system), _names_used(system)
    for owner in own:
        is_a_mixin = not issubclass(owner, System)
        bases = system.__mro__[system.__mro__.index(owner) + 1 :] if is_a_mixin else owner.__mro__[1:]
        inherited = {name for base in bases if base in own or issubclass(base, System) for name in _declared(base)}
        for helper in getattr(inspect.getmodule(owner), "__dict__", {}).values():
            used |= _names_in(helper.__code__) if isinstance(helper, FunctionType) else set()
        for name in sorted(_declared(owner) - inherited - used):
            if meant := _meant_by(name, vars(owner).get(name), system, inherited - _declared(owner)):
                yield name, f"{owner.__name__}.{name} overrides nothing, and nothing uses it; did you mean {meant!r}?"
        for name in vars(owner).keys() & system.model_fields.keys() - inspect.get_annotations(owner).keys():
            if is_a_mixin:
                yield name, f'{owner.__name__} is no sim.System, so it sets {name} with defaults = {{"{name}": ...}}'
        for name in vars(owner).get("defaults", {}):
            if name not in system.model_fields:
                hint = did_you_mean(name, system.model_fields) or "sim rules lists them"
                yield name, f"{owner.__name__} has no setting {name!r}; {hint}"


def _meant_by(name: str, member: object, system: type[System], inherited: set[str]) -> str | None:
    """The inherited rule that a new method was probably meant to override, or the setting for a new value."""
    if hasattr(member, "metric"):
        return None
    is_a_rule = isinstance(member, FunctionType)
    alike = [each for each in inherited if isinstance(getattr(system, each, None), FunctionType) == is_a_rule]
    verb = next((each for each in alike if name in _VERBS.get(each, ())), None)
    return nearest(name.removeprefix("on_"), alike, cutoff=0.75) or verb


def _wrong_arguments(system: type[System]) -> Iterator[_Slip]:
    metrics = {each.name: ["self", "a", "b"] if each.of_fights else ["self", "me"] for each in metrics_of(system)}
    for owner in own_classes(system):
        for name, method in vars(owner).items():
            original = _overridden(system, name)
            wanted = _parameters(original) if isinstance(original, FunctionType) else metrics.get(name)
            if isinstance(method, FunctionType) and wanted and not _takes(method, wanted):
                yield name, f"{name} has the wrong arguments; write def {name}({', '.join(wanted)})"


def guard_returns(system: type[System]) -> None:
    """Wrap a user's overrides of the built-in rules that give an answer, so that each must give the same kind."""
    for ruleset in [each for each in reversed(own_classes(system)) if issubclass(each, System)]:
        for name in {name for owner in own_classes(ruleset) for name in vars(owner)} - {"order", "review"}:
            rule, original = inspect.getattr_static(ruleset, name), _overridden(ruleset, name)
            if not (isinstance(rule, FunctionType) and isinstance(original, FunctionType)) or rule is original:
                continue
            kind = inspect.get_annotations(original).get("return")
            if kind and not hasattr(original, "metric") and not hasattr(rule, "is_guarded"):
                setattr(ruleset, name, _guarded(rule, name, kind))


def _guarded(rule: Callable[..., Any], name: str, kind: Any) -> Callable[..., Any]:
    is_whole = kind is int
    wanted = {int: "a whole number", float: "a number", bool: "True or False"}.get(kind, "a value")

    @wraps(rule)
    def guarded(*arguments: Any, **named: Any) -> Any:
        answer = rule(*arguments, **named)
        if answer is None:
            raise BadResult(name, f"{name} must return {wanted}, and it returned nothing; is a return missing?")
        if is_whole and not isinstance(answer, int):
            if not hasattr(answer, "real") or answer % 1 != 0:
                raise BadResult(name, f"{name} must return {wanted}, not {quoted(answer)}; round it, or divide with //")
            return int(answer)
        return answer

    guarded.is_guarded = True  # type: ignore[attr-defined]
    return guarded


@lru_cache(maxsize=256)
def later_verb(system: type[System], name: str) -> FunctionType:
    """The method that plays one of `LATER_VERBS`, passing over whatever else a plugin has under that name.

    A plugin's method is its own helper if it is a metric, takes other arguments, or is called by its rules.
    """
    verb = vars(System)[name]
    is_called = name in _names_used(system) and not hasattr(system.figure, name)
    for owner in system.__mro__:
        if isinstance(method := vars(owner).get(name), FunctionType):
            is_a_helper = is_called or hasattr(method, "metric") or not _takes(method, _parameters(verb))
            if owner not in own_classes(system) or not is_a_helper:
                return method
    return verb


def _overridden(system: type, name: str) -> Any:
    """What a ruleset's built-in ancestors have under this name, unless a plugin is free to reuse the name."""
    built_in = (each for each in system.__mro__ if is_ours(each.__module__) and name not in LATER_VERBS)
    return next((vars(each)[name] for each in built_in if name in vars(each)), None)


def _declared(owner: type) -> set[str]:
    names = {*vars(owner), *inspect.get_annotations(owner)}
    return {name for name in names if not name.startswith(("_", "model_"))}


def _names_used(system: type[System]) -> set[str]:
    """The names that a user's own methods mention, but for each method's own."""
    return {name for each in own_functions(system) for name in _names_in(each.__code__) - {each.__name__}}


def _names_in(code: CodeType) -> set[str]:
    mentioned = (name for each in (code, *codes_inside(code)) for name in each.co_names + each.co_consts)
    return {name for name in mentioned if isinstance(name, str)}


def _takes(method: FunctionType, arguments: Sequence[str]) -> bool:
    """Whether a method can be given these arguments. Other names will do, but not the same ones in another order."""
    try:
        inspect.signature(method).bind(*arguments)
    except TypeError:
        return False
    return _parameters(method) == arguments or set(_parameters(method)) != set(arguments)


def _parameters(function: Callable[..., Any]) -> list[str]:
    return list(inspect.signature(function).parameters)


def _heading(verb: str) -> str:
    """A verb as it is written after `def`."""
    return f"{verb}({', '.join(_parameters(getattr(System, verb)))})"

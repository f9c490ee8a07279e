"""Lay a report's `--set`, `--trials`, `--seed` and `--quick` over its many studies."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any

from sim.errors import InputError, quoted, suggestion
from sim.questions.command import Question
from sim.study.options import SIZES
from sim.study.paths import split
from sim.systems.settings import settings_of

from .outline import Outline

_QUICK_SHARE = 20
_FEWEST_QUICK, _MOST_QUICK = 200, 10_000


def quickened(outline: Outline, pins: Mapping[str, Any]) -> Outline:
    """The outline with far fewer trials, unless the user said how many."""

    def fewer(question: Question) -> Question:
        trials = question.cells[0].trials
        return question.pinned({"trials": min(trials, _MOST_QUICK, max(trials // _QUICK_SHARE, _FEWEST_QUICK))})

    return outline if any(split(name) in SIZES for name in pins) else _with_questions(outline, fewer)


def pinned(outline: Outline, pins: Mapping[str, Any]) -> Outline:
    """The standard studies, each with the pins that it takes.

    Figures and care cannot be pinned, since the report's prose says what they are.
    """
    for name in pins:
        if any(_takes(question, name) for question in outline.questions):
            continue
        if not _is_a_setting(name):
            raise InputError(
                f"the built-in sections take --set only for a rules. setting, not {quoted(name)}; "
                "to change more, copy a study with sim new and report on that"
            )
        known = {f"rules.{path}": None for question in outline.questions for path in _settings_read(question)}
        raise InputError(f"no section can take the setting {quoted(name)}; {suggestion(name, known)}")
    return _with_questions(outline, lambda each: each.pinned({name: pins[name] for name in pins if _takes(each, name)}))


def _with_questions(part: Any, changed: Callable[[Question], Question]) -> Any:
    """An outline, or any part of one, with every question in it changed."""
    if isinstance(part, Question):
        return changed(part)
    if is_dataclass(part) and not isinstance(part, type):
        return replace(part, **{each.name: _with_questions(getattr(part, each.name), changed) for each in fields(part)})
    return [_with_questions(each, changed) for each in part] if isinstance(part, list) else part


def _is_a_setting(name: str) -> bool:
    return split(name)[0] == "rules" and len(split(name)) > 1


def _takes(question: Question, name: str) -> bool:
    """A study takes any size or seed, and a setting that its rules read, unless it is about varying that setting."""
    if not _is_a_setting(name):
        return split(name) in (*SIZES, ("seed",))
    study, setting = question.study, split(name)[:2]
    varied = [*(path for axis in study.axes for path in axis.paths), *map(split, study.pins)]
    is_read = any(path.partition(".")[0] == setting[1] for path in _settings_read(question))
    return is_read and not any(path[:2] == setting for path in varied)


def _settings_read(question: Question) -> list[str]:
    return [
        each.path
        for setup in dict.fromkeys(cell.setup for cell in question.cells)
        for each in settings_of(setup.rules)
        if not each.why_unread(setup.rules, setup.scenario.fights)
    ]

"""A passage of a report's own prose, and the names that it gives a study's files, keys and values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from sim.render.wording import brief, capital, listed
from sim.study import Study

_MOST_VALUES = 8


@dataclass(frozen=True)
class Passage:
    """A heading, a paragraph and a list, in that order. Any of them may be empty."""

    heading: str = ""
    text: str = ""
    entries: Sequence[tuple[str, str]] = ()
    """Each is a name, to be set in bold, and what is said of it."""


def with_named_fighters(study: Study) -> Study:
    """A side of one figure has no name in its study, so a report gives him one."""
    if str(study.resolved().get("scenario")).casefold() == "campaign":  # a seat, whose characters come and go
        return replace(study, fighters={"a": "the player", "b": "the foe"})
    return replace(study, fighters=study.fighters or {"a": "Fighter A", "b": "Fighter B"})


def name_in_words(name: str) -> str:
    """A ruleset or a study by its file's name, without the folder and the ending: `our rules`."""
    path = PurePath(name)
    return re.sub("[-_]", " ", path.stem) if name.endswith((".toml", ".json")) else name


def key_in_words(key: str) -> str:
    return key.replace("_", " ").replace(".", ", ")


def value_in_words(value: object) -> str:
    """A value as a reader would say it: `yes`, and not `true`."""
    return ("yes" if value else "no") if isinstance(value, bool) else name_in_words(brief(value))


def values_in_words(values: Sequence[str]) -> str:
    """All the values that a sweep tried: `1, 2 or 3`."""
    if len(values) <= _MOST_VALUES:
        return listed(values, "or")
    return f"{values[0]} … {values[-1]} ({len(values):,} values)"


def title_of(study: Study) -> str:
    return study.options.title or capital(name_in_words(study.title))

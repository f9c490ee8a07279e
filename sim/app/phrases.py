"""The plain words that stand for parts of a house rule. They are data, in `phrases.toml`."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from sim.study.paths import Table
from sim.systems.house.recipes import families_of

NUMBER = r"-?[0-9.]+|\w+|roll\('[^']*'\)"


class Phrase(NamedTuple):
    words: str
    formula: str
    moments: tuple[str, ...]


class Clause(NamedTuple):
    """One condition or one change of a rule. It has a `phrase` if its formula is one's, with any `number` in it."""

    formula: str
    phrase: Phrase | None = None
    number: str = ""

    @property
    def parts(self) -> list[str]:
        """Its words: those before its number, the number as it is typed, and those after."""
        before, *rest = re.split(r"\{.*\}", self.phrase.words) if self.phrase else [""]
        return [before, re.sub(r"roll\('(.*)'\)", r"\1", self.number), *rest] if rest else [before]

    def written(self, he: str) -> str:
        return self.phrase.formula.replace("HE", he).format(self.number) if self.phrase else self.formula


@cache
def wording(system: type, part: str) -> Table:
    """One part of `phrases.toml` for a ruleset, with its own entries first."""
    book = tomllib.loads((files(__package__) / "phrases.toml").read_text("utf-8"))
    found: Table = {}
    for name, entry in (each for family in families_of(system) for each in book.get(family, {}).get(part, {}).items()):
        found[name] = found.get(name, {}) | entry if isinstance(entry, dict) else entry
    return found


def phrases_for(system: type, field: str) -> list[Phrase]:
    groups = wording(system, field).items()
    return [Phrase(words, formula, tuple(at.split())) for at, own in groups for words, formula in own.items()]


def read_clause(formula: str, phrases: list[Phrase], he: str) -> Clause:
    for phrase in phrases:
        pattern = f"({NUMBER})".join(map(re.escape, phrase.formula.replace("HE", he).split("{}")))
        if found := re.fullmatch(pattern, formula):
            return Clause(formula, phrase, *found.groups())
    return Clause(formula)

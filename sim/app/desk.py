"""All that the page is working on, and the link that holds it."""

import json
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence
from dataclasses import replace
from math import prod
from typing import Any, Self

from pydantic import BaseModel

from sim.errors import InputError
from sim.play import SCENARIOS
from sim.plugins.registry import system_named
from sim.render.wording import capital
from sim.study import Study, load
from sim.study.files import MEGABYTE
from sim.study.paths import Table, find, leaves
from sim.study.rulesets import counters_in
from sim.study.schema import Schema
from sim.systems import System

MOST_COMBINATIONS = 1000
CALLED = "(called)"
"""In a figure's table, the key for his class; in his gear's, for its name. They are the user's words, for the post."""


class Desk(BaseModel):
    """The study may be wrong or unfinished: the form shows it as it was typed."""

    study: Table
    before: Table | None = None
    """The study that is pinned, to set beside this one."""
    bench: Table = {}
    """Tables that this scenario has no use for, such as the rest of the party during a duel."""
    other_games: Table = {}
    """For each game that was played here before, its figures, its rules and its care."""
    sheet: Table | None = None
    """A spreadsheet that is not yet a side: a roster's line with its rows, its `side`, and the workbook's `tabs`."""
    numbers: Table = {}
    """Those named for house rules. A study may hold one only in a rule that reads it."""
    view: dict[str, str] = {}
    """Choices that are no part of the study: the picture, the goal, the story, and who stands alone for a side."""
    is_narrow: bool = False
    """Whether the page that asks is as narrow as a phone. It comes with a request for work, and is in no link."""

    def link(self) -> str:
        text = json.dumps(self.model_dump(exclude_defaults=True), separators=(",", ":")).encode()
        if len(text) > MEGABYTE:
            raise InputError("this is more than a link can hold, which is 1 MB")
        return urlsafe_b64encode(zlib.compress(text, 9)).decode().rstrip("=")

    @classmethod
    def of_link(cls, link: str) -> Self:
        try:
            return cls.model_validate_json(zlib.decompressobj().decompress(urlsafe_b64decode(f"{link}=="), MEGABYTE))
        except (ValueError, zlib.error):
            raise InputError("this link is damaged or too long; was all of it copied?") from None

    @property
    def system(self) -> type[System]:
        return system_named(self.study["ruleset"])

    @property
    def layout(self) -> Schema:
        return Schema(SCENARIOS[self.study["scenario"]], self.system).for_sides(self.study, [])

    @property
    def game(self) -> str:
        return self.system.family or str(self.study["ruleset"])

    @property
    def counters(self) -> tuple[str, ...]:
        return counters_in([self.system], [self.study.get("rules", {})])

    @property
    def called(self) -> dict[str, str]:
        """The user's words for each figure's class and each piece of gear, by the path to it."""
        paths = ((".".join(path), text) for path, text in leaves(self.study))
        return {path.removesuffix(f".{CALLED}"): str(text) for path, text in paths if path.endswith(CALLED) and text}

    def loaded(self, **changes: Any) -> Study:
        """The study as it is played, with any of its tables replaced. A side of one figure has his name."""
        found, layout = load(playable(self.study | changes) | {"called": self.called}), self.layout
        refuse_too_big(found)
        lone = [side for side in layout.scenario.sides if layout.scenario.fights and not layout.is_grouped(side)]
        return replace(found, fighters={side: capital(self._name_of_one(side)) for side in lone})

    def candidates(self, side: str) -> Table:
        """The groups on the bench that could stand alone for a side. The target of one hit is one of the party."""
        return self.bench.get("b" if side == "b" else "a") or {"Foe" if side == "b" else "Hero": {}}

    def lone_name(self, side: str) -> str:
        """The name of the group that a side's one figure is from."""
        names = self.candidates(side)
        return self.view[side] if self.view.get(side) in names else next(iter(names))

    def _name_of_one(self, side: str) -> str:
        """One of several `troopers` is a `trooper`."""
        name = self.lone_name(side)
        return name if self.candidates(side)[name].get("count", 1) == 1 else name.removesuffix("s")

    def at(self, path: Sequence[str]) -> Any:
        """What is written at a path of the study, or None."""
        value: Any = self.study
        for place, step in enumerate(path):
            if not isinstance(value, dict):
                return None
            if (rest := ".".join(path[place:])) in value:
                return value[rest]
            value = value.get(step)
        return value

    def write(self, path: Sequence[str], value: Any) -> None:
        """Set a path of the study, or with None leave it at its default."""
        if "specials" in path:
            depth = path.index("specials") + 2
        else:
            depth = self.layout.depth(tuple(path)) if path[0] in self.layout.scenario.sides else 0
        if len(path) <= depth or not (depth or path[0] in self.system.harms):
            return _write(self.study, path, value)
        # A key of gear that he has by name, or from his preset, is written dotted, so that the gear keeps its others.
        figure, keys, dotted = self.at(path[:depth]), path[depth:], ".".join(path[depth:])
        for name in [name for name in figure if name.startswith(f"{dotted}.")]:
            del figure[name]
        is_own_table = isinstance(figure.get(keys[0]), dict) and dotted not in figure
        return _write(figure, keys if is_own_table else [dotted], value)


def playable(table: Table) -> Table:
    """A study without what only the page holds: the names for the post, and any house rule that has no `then` yet."""
    kept = {key: each for key, each in table.items() if not key.endswith(CALLED) and find(each, ("then",)) != ""}
    return {key: playable(each) if isinstance(each, dict) else each for key, each in kept.items()}


def refuse_too_big(study: Study) -> None:
    if (count := prod(len(axis.labels) for axis in study.axes)) > MOST_COMBINATIONS:
        raise InputError(f"that is {count:,} combinations, and this page plays {MOST_COMBINATIONS:,} at most")


def _write(table: Table, path: Sequence[str], value: Any) -> None:
    first, *rest = path
    if rest:
        if not isinstance(table.get(first), dict):
            table[first] = {}
        _write(table[first], rest, value)
    elif value is None:
        table.pop(first, None)
    else:
        table[first] = value

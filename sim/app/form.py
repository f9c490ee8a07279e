"""The form for a desk. Its fields come from the declarations of the ruleset and the scenario, and are never listed."""

from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

from sim.errors import InputError
from sim.play.tactics import SIDES, BattlePlan, SideTactics
from sim.questions.rules import at_defaults
from sim.render.wording import brief, label
from sim.study.options import CellOptions
from sim.study.paths import tidied
from sim.systems import Model
from sim.systems.faults import checked
from sim.systems.house.recipes import recipes_for
from sim.systems.settings import settings_of, unread_care

from .controls import Control, controls_of
from .desk import Desk
from .figures import FigureRow
from .house import own_rules
from .phrases import wording
from .words import heading

SIDE_NAMES = {"a": "The party", "b": "Their foes", "target": "Who is hit"}
_BASES = {"text": "What the rules say", "canon": "From the published game", "assumed": "Where the rules are silent"}


class Form:
    def __init__(self, desk: Desk) -> None:
        self.desk, self.system, self.scenario = desk, desk.system, desk.layout.scenario
        self.recipes = recipes_for(self.system) if self.system.has_built_in("recipes") else {}
        self.house = own_rules(desk)
        self.sides = {side: self._rows(side) for side in self.scenario.sides}
        self.harm, self.circumstances, self.settings = self._harm(), self._circumstances(), self._settings()
        starts = [name for name in desk.at(("rules", "counters")) or () if name not in wording(self.system, "counters")]
        self.counter_starts = [Control(desk, ("rules", "counters", name), heading(name), "Counter") for name in starts]
        size = "trials" if "precision" in desk.study else "precision"
        skipped = ["scenario", "ruleset", size, *(() if self.scenario.fights else ["max_rounds"])]
        self.dice = controls_of(desk, CellOptions, (), "", skipped=skipped)

        figures = [row.controls for rows in reversed(self.sides.values()) for row in rows]
        rules = [*map(self.recipe_numbers, self.recipes), *(rule.numbers for rule in self.house)]
        controls = chain(*rules, self.harm, *figures, *self.circumstances.values(), *self.settings.values())
        self.variables = {each.axis: each for each in controls if not each.is_prose}
        """Every field that can be swept or searched."""

    def table_switches(self) -> list[Control]:
        """The few things on which tables differ most, to stand beside the fight. One of `both` is a yes or no."""
        found = []
        for axis, words in wording(self.system, "table").items() if self.scenario.fights else ():
            if axis in self.variables or axis.startswith("both."):
                control = self.variables.get(axis) or Control(self.desk, tuple(axis.split(".")), words, usual=False)
                found.append(replace(control, label=words, owner="At your table"))
        return found

    def recipe_numbers(self, name: str) -> list[Control]:
        if self.desk.at(path := ("rules", "recipes", name)) in (None, False):
            return []
        title, numbers = self.recipes[name].title, self.recipes[name].numbers
        return [Control(self.desk, (*path, key), each.about, title, each.value) for key, each in numbers.items()]

    def axes(self) -> list[tuple[str, str, str | None]]:
        """Each path that is swept, its words, and its values as they are typed. A roster's cannot be."""
        words = {axis: each.full_label for axis, each in self.variables.items()}
        sweep = self.desk.study.get("sweep", {})
        return [(axis, words.get(axis, heading(axis)), _typed(values)) for axis, values in sweep.items()]

    def _rows(self, side: str) -> list[FigureRow]:
        paths = [(side, name) for name in self.desk.study[side]] if self.desk.layout.is_grouped(side) else [(side,)]
        return [FigureRow(self.desk, path) for path in paths]

    def _harm(self) -> list[Control]:
        """The blow that begins an injury case."""
        if self.scenario.fights or not self.system.harms:
            return []
        name = max(self.system.harms, key=lambda each: each in self.desk.study)
        model = self.system.harms[name]
        whole = Control(self.desk, (name,), "Weapon", "The hit", catalogue=getattr(model, "catalogue", ()))
        keys = controls_of(self.desk, model, (name,), "The hit", self._checked(model, name))
        return [whole, *keys] if whole.catalogue else keys

    def _circumstances(self) -> dict[str, list[Control]]:
        """The scenario's own keys, how each side fights, and the care that follows. Each has a heading."""
        desk, name = self.desk, self.desk.study["scenario"]
        tables = {f"The {name}": controls_of(desk, self.scenario, (name,), f"The {name}", skipped=["encounters"])}
        if self.scenario.has_tactics:
            plan = self._checked(BattlePlan, "battle")
            (surprise,) = controls_of(desk, BattlePlan, ("battle",), "", plan, [*SideTactics.model_fields, *SIDES])
            surprise.choices = {"none": "Nobody"} | {side: SIDE_NAMES[side] for side in SIDES}
            tables[f"The {name}"].append(surprise)
            for side, words in zip(SIDES, ("How the party fights", "How their foes fight"), strict=True):
                played = getattr(plan, side, None)
                tables[words] = controls_of(desk, SideTactics, ("battle", side), SIDE_NAMES[side], played)
        unread = unread_care(self.system)
        return tables | {"Care afterwards": controls_of(desk, self.system.care, ("care",), "Care", skipped=unread)}

    def _settings(self) -> dict[str, list[Control]]:
        """The ruleset's settings, under where each comes from."""
        book = at_defaults(self.system)
        bases = {each.path: each.basis for each in settings_of(book)}
        groups: dict[str, list[Control]] = {words: [] for words in _BASES.values()}
        skipped = [name for name in ("house", "counters", "recipes") if self.system.has_built_in(name)]
        for control in controls_of(self.desk, self.system, ("rules",), "Setting", book, skipped):
            basis = bases.get(".".join(control.path[1:])) or bases.get(control.path[1], "assumed")
            groups[_BASES.get(basis, _BASES["assumed"])].append(control)
        return groups

    def _checked(self, model: type[Model], table: str) -> Model | None:
        with suppress(InputError):
            return checked(model, tidied(self.desk.study).get(table, {}), ())
        return None


def _typed(values: Any) -> str | None:
    if isinstance(values, dict):
        ends = [f"{word}{values[key]}" for key, word in (("from", ""), ("to", "to "), ("step", "by ")) if key in values]
        return " ".join(ends) or None
    is_plain = isinstance(values, list) and not any(isinstance(each, dict) or "," in label(each) for each in values)
    return ", ".join(map(brief, values)) if is_plain else label(values)

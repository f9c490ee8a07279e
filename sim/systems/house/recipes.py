"""Ready-made house rules. They are data, in `recipes.toml`, and a ruleset takes one as `recipes.bleeding = true`."""

import re
import tomllib
from collections.abc import Mapping
from functools import lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from sim.errors import quoted, suggestion
from sim.systems.faults import Fault
from sim.translate.source import is_ours

Table = dict[str, Any]


class RecipeNumber(NamedTuple):
    """One that a person would change: a rule's own number, or what a counter starts at."""

    value: float
    about: str


class Recipe(NamedTuple):
    """As it is for one family of rules."""

    name: str
    title: str
    about: str
    numbers: Mapping[str, RecipeNumber]
    counters: Mapping[str, Table]
    house: Mapping[str, Table]
    told: str
    """Its rule for a report, with its numbers in braces."""

    def settings(self, chosen: Any) -> Table:
        """Its counters and house rules. `chosen` is true, a table of its numbers, or false for rules with no uses."""
        path = f"recipes.{self.name}"
        if not isinstance(chosen, bool | Mapping):
            raise Fault(path, f"expected true, false or a table of its numbers, not {quoted(chosen)}")
        given = dict(chosen) if isinstance(chosen, Mapping) else {}
        given.pop("preset", None)  # the true or false that a number was then set on top of
        for name in given.keys() - self.numbers.keys():
            raise Fault(f"{path}.{name}", f"the recipe has no such number; {suggestion(name, self.numbers)}")
        values = {name: number.value for name, number in self.numbers.items()} | given
        counters = {name: table | {"start": values.get(name, 0)} for name, table in self.counters.items()}
        house = {}
        for name, rule in self.house.items():
            named = re.findall(r"(?<![.\w])\w+", f"{rule['if']} {rule['then']}")
            own = {number: value for number, value in values.items() if number in named}
            house[name] = {"about": self.about, **rule, **own} | ({"uses": 0} if chosen is False else {})
        return {"counters": counters, "house": house}


def families_of(system: type) -> list[str]:
    """The built-in classes that a ruleset is or extends, nearest first, as a data file names them."""
    return [each.__name__.lower() for each in system.__mro__ if is_ours(each.__module__)]


@lru_cache(maxsize=256)
def recipes_for(system: type) -> dict[str, Recipe]:
    """Those that suit a ruleset, by the built-in one that it is or extends."""
    families = set(families_of(system))
    book = tomllib.loads((files(__package__) / "recipes.toml").read_text("utf-8"))
    return {name: _recipe(name, table, own) for name, table in book.items() for own in families & set(table["for"])}


def _recipe(name: str, table: Table, family: str) -> Recipe:
    def part(key: str) -> Table:
        return table.get(key, {}) | table.get(family, {}).get(key, {})

    numbers = {number: RecipeNumber(**each) for number, each in part("numbers").items()}
    counters = {}
    for counter, written in part("counters").items():
        counters[counter] = dict(written) if isinstance(written, dict) else {}
        if about := counters[counter].pop("about", ""):
            numbers[counter] = RecipeNumber(written["start"], about)
    told = table.get(family, {}).get("told", table["told"])
    return Recipe(name, table["title"], table["about"], numbers, counters, part("house"), told)


def recipe_settings(system: type, chosen: Any) -> list[Table]:
    """The settings that a table of chosen recipes stands for, a table for each."""
    if not isinstance(chosen, Mapping):
        raise Fault("recipes", f"name each as in recipes.bleeding = true, not {quoted(chosen)}")
    known = recipes_for(system)
    for name in chosen.keys() - known.keys():
        hint = suggestion(name, known) if known else "they are for the built-in rulesets and those that extend them"
        raise Fault(f"recipes.{name}", f"{system.__name__} has no such recipe; {hint}")
    return [known[name].settings(numbers) for name, numbers in chosen.items()]

"""Rulesets as files: a table of settings that `extends` a built-in ruleset or another file."""

import pathlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import tomlkit

from sim.errors import InputError
from sim.systems import System
from sim.systems.contract import merged
from sim.systems.registry import RULESETS, system_named

from .checking import Fault, blamed, checked
from .files import parse_toml, read_text
from .paths import Table, tidied


@dataclass(frozen=True)
class Ruleset:
    """A registered ruleset, and the settings that files lay over it."""

    extends: str
    settings: Mapping[str, Any]

    @property
    def system(self) -> type[System]:
        return system_named(self.extends)

    def rules(self) -> System:
        return checked(self.system, self.settings, ())

    def toml(self) -> str:
        return tomlkit.dumps({"extends": self.extends, **self.settings})


def is_file(name: str) -> bool:
    return name.casefold().endswith(".toml")


def find_ruleset(name: str, folder: pathlib.Path, within: tuple[pathlib.Path, ...] = ()) -> Ruleset:
    """A ruleset by its name, or by the path of its file from `folder`."""
    if not is_file(name):
        system_named(name)
        return Ruleset(name.strip().casefold(), {})
    path = folder / name
    text = read_text(path)
    with blamed(name):
        if path.resolve() in within:
            raise InputError("it extends itself")
        table = tidied(parse_toml(text))
        if not isinstance(extends := table.pop("extends", None), str):
            raise InputError(f'a ruleset file needs a line such as extends = "{next(iter(RULESETS))}"')
        base = find_ruleset(extends, path.parent, (*within, path.resolve()))
        ruleset = Ruleset(base.extends, merged(base.settings, _settings(table)))
        ruleset.rules()
    return ruleset


def _settings(table: Table) -> Table:
    """Settings stand at the top of the file, or under `[rules]` as in a study."""
    table.pop("title", None)
    if not isinstance(under_rules := table.pop("rules", {}), dict):
        raise Fault(("rules",), "expected a table")
    return merged(table, under_rules)

"""Rulesets as files: a table of settings that `extends` a built-in ruleset or another file."""

import pathlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from sim.errors import InputError
from sim.plugins.registry import RULESETS, register, system_named
from sim.systems import System
from sim.systems.faults import Fault, checked
from sim.systems.house.counters import is_a_counters_name
from sim.systems.house.recipes import recipes_for

from .checking import blamed
from .files import parse_toml, read_text, refuse_if_closed
from .paths import Table, find, key_by_key, opened, overlay, tidied


@dataclass(frozen=True)
class Ruleset:
    """A registered ruleset, and the settings that files lay over it."""

    extends: str
    settings: Mapping[str, Any]
    notes: tuple[str, ...] = ()
    """How its files were read, where that was not plain."""

    @property
    def system(self) -> type[System]:
        return system_named(self.extends)

    def rules(self) -> System:
        return checked(self.system, self.settings, ())

    def changed(self, settings: Mapping[str, Any]) -> "Ruleset":
        return replace(self, settings=overlay(dict(self.settings), key_by_key(settings)))

    def toml(self) -> str:
        import tomlkit  # only saving needs it

        return tomlkit.dumps({"extends": self.extends, **self.settings})


def counters_in(systems: Collection[type[System]], settings: Sequence[Any]) -> tuple[str, ...]:
    """The names of the counters that these systems or tables of settings declare, their recipes' included."""
    names: list[str] = []
    for system in (each for each in systems if each.has_built_in("counters")):
        for table in (system.expand({}), *settings):
            names += opened(find(table, ("counters",)))
            chosen = opened(find(table, ("recipes",)))
            names += [name for each in recipes_for(system).values() if each.name in chosen for name in each.counters]
    return tuple(sorted({name for name in names if is_a_counters_name(name)}))


def is_file(name: str) -> bool:
    return name.casefold().endswith(".toml")


def name_of(system: type[System]) -> str:
    """The name under which a class is registered. If there is none, it gets its own now, and displaces no other."""
    for name, registered in RULESETS.items():
        if registered is system:
            return name
    name = own = system.__name__.casefold()
    for number in count(2):
        if name not in RULESETS:
            break
        name = f"{own}-{number}"
    register(name, system)
    return name


def find_ruleset(name: str, folder: pathlib.Path) -> Ruleset:
    """A ruleset by its name, or by the path of its file from `folder`."""
    files: dict[pathlib.Path, tuple[str, Table]] = {}
    notes: list[str] = []
    while is_file(name):
        refuse_if_closed(name)
        path = folder / name
        text, said = read_text(path)
        notes += said
        with blamed(name):
            if path.resolve() in files:
                raise InputError("it extends itself")
            table = tidied(parse_toml(text))
            if not isinstance(extends := table.pop("extends", None), str):
                raise InputError(f'a ruleset file needs a line such as extends = "{next(iter(RULESETS))}"')
            if not is_file(extends):
                system_named(extends)
            files[path.resolve()] = name, _settings(table)
        name, folder = extends, path.parent
    system_named(name)
    ruleset = Ruleset(name.strip().casefold(), {}, tuple(notes))
    for file, settings in reversed(files.values()):
        with blamed(file):
            ruleset = ruleset.changed(settings)
            ruleset.rules()
    return ruleset


def _settings(table: Table) -> Table:
    """Settings stand at the top of the file, or under `[rules]` as in a study."""
    table.pop("title", None)
    if not isinstance(under_rules := table.pop("rules", {}), dict):
        raise Fault("rules", "expected a table")
    return overlay(table, key_by_key(under_rules))

"""Which table of a study means what, once its scenario and ruleset are known."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from sim.errors import nearest, quoted, suggestion
from sim.play import SCENARIOS, Scenario
from sim.play.tactics import SIDES, BattlePlan
from sim.plugins.registry import RULESETS
from sim.systems import Entry, Model, System
from sim.systems.faults import Fault
from sim.systems.model import gear_of, keys_that_carry, paths_of
from sim.systems.spelling import letters

from .axes import Change
from .groups import Conduct, conduct_of, names_groups
from .options import SIZES, CellOptions, StudyOptions
from .paths import Patch, Path, Table, find, key_by_key, leaves, opened, overlay, put
from .rosters import RowType, reader_of


@lru_cache(maxsize=256)
def tables_of(system: type[System]) -> dict[str, type[Model]]:
    """Every table that a study under these rules can have, in any scenario."""
    figures = dict.fromkeys(("a", "b", "target", "both"), system.sheet)
    scenarios = {name: scenario for name, scenario in SCENARIOS.items() if scenario.model_fields}
    return {"rules": system, "care": system.care, **figures, **system.harms, "battle": BattlePlan, **scenarios}


@dataclass(frozen=True)
class Schema:
    scenario: type[Scenario]
    system: type[System]
    parties: tuple[str, ...] = ()
    """The sides that are named groups, in a scenario that leaves that to the study."""
    counters: tuple[str, ...] = ()
    """Those that any of the study's rules have, so that a figure may be given them in every cell."""

    def for_sides(self, tables: Table, changes: Sequence[Change]) -> "Schema":
        """The schema for a study that writes its sides as these tables and changes do."""
        if not self.scenario.may_be_grouped:
            return self

        def is_party(side: str) -> bool:
            written = tables.get(side)
            # A path into a side that the study wrote does not change what kind of side it is.
            given = [(path, value) for path, value in changes if path[0] == side]
            given = [(path, value) for path, value in given if not written or path[1:] in ((), ("file",))]
            versions = [written, *(put({}, *change)[side] for change in given)]
            return any(names_groups(each, self.system.sheet) for each in versions)

        return replace(self, parties=tuple(filter(is_party, SIDES)))

    @property
    def tables(self) -> dict[str, type[Model]]:
        return tables_of(self.system)

    def is_grouped(self, side: str) -> bool:
        return side in self.parties or (self.scenario.grouped and side in SIDES)

    def is_kin(self, system: type[System]) -> bool:
        """Whether these rules are that ruleset, or another of its family."""
        return system is self.system or (bool(system.family) and system.family == self.system.family)

    def ignores(self, name: str) -> bool:
        """Whether this scenario has no use for a key or a table at the top of a study."""
        if name in ("rules", "care", "both", *self.scenario.sides) or SCENARIOS.get(name) is self.scenario:
            return False
        if name == "battle":
            return not self.scenario.has_tactics
        if name == "max_rounds":
            return not self.scenario.fights
        return self.scenario.fights if name in self.system.harms else name in self.tables

    def depth(self, path: Path) -> int:
        """How many steps of a path lead to a table with a model: two for a named group, else one."""
        return 2 if self.is_grouped(path[0]) else 1

    def model_at(self, path: Path) -> type[Model] | None:
        """The model of the table at a path, if there is one."""
        model = self.tables.get(path[0]) if len(path) >= self.depth(path) else None
        for step in path[self.depth(path) :]:
            model = gear_of(model).get(step) if model else None
        return model

    def conduct(self, side: str) -> type[Conduct]:
        """The keys that a figure of this side has besides the ruleset's own."""
        return conduct_of(self.system, self.is_grouped(side), self.counters)

    def rows_at(self, path: Path) -> RowType:
        """What the rows are in a roster that is swept at this path."""
        if (model := self.model_at(path)) is None:
            raise Fault(path, "a roster gives figures or their gear, and this path is neither")
        return self.figures_of(path[0]) if model is self.system.sheet else RowType(model, self.system)

    def figures_of(self, side: str) -> RowType:
        """What the rows are in a roster of this side's figures."""
        return RowType(self.system.sheet, self.system, self.conduct(side))

    def preset_names(self, table: str) -> list[str]:
        """What may stand for `preset` in a table. In a harm, so may the key under which a figure carries one."""
        if (harm := self.system.harms.get(table)) is None:
            return ["preset"]
        carried = keys_that_carry(self.system.sheet, harm)
        return ["preset", *(name for name in carried if name not in harm.model_fields)]

    def changed(self, tables: Table, change: Change) -> Table:
        """Gear is replaced whole; a figure, or a table such as `[rules]`, is changed key by key."""
        path, value = change
        if path in SIZES:
            tables = {name: each for name, each in tables.items() if (name,) not in SIZES}
        if self.depth(path) == 2 and (len(path) > 2 or (len(path) == 2 and not isinstance(value, dict))):
            _refuse_misspelt_group(opened(tables.get(path[0])), path)
        model = self.model_at(path) if len(path) == self.depth(path) else None
        if len(path) == 2 and path[0] in ("battle", "care") and path[1] in SIDES:
            model = self.tables[path[0]]
        old = find(tables, path)
        if model is None or old is None:
            return put(tables, path, value)
        if model is self.system.sheet:
            value = Patch(opened(value))
        elif issubclass(model, Entry):
            kept = {name: each for name, each in opened(old).items() if name in model.keeps}
            value = overlay(kept, opened(value))
        elif isinstance(value, dict):
            value = key_by_key(value)
        return put(tables, path, value)

    def refuse_unknown_tables(self, tables: Table) -> None:
        for name, value in tables.items():
            if name in StudyOptions.model_fields:
                raise Fault(name, "this key is about the whole study, so it cannot be swept or set")
            if name not in self.tables and name not in CellOptions.model_fields:
                raise self.unknown((name,), self._hint_at_the_top(name))
            if name in self.tables and self.ignores(name) and isinstance(value, dict):
                self._refuse_unknown_keys(name, value)
            if name == "rules" and not isinstance(value, dict):
                raise Fault(name, f"expected a table of settings, not {quoted(value)}; did you mean 'ruleset'?")

    def _refuse_unknown_keys(self, name: str, table: Table) -> None:
        """Check a table that this scenario ignores. A table inside it may be a battle's group."""
        known = list(self.tables[name].model_fields)
        if self.tables[name] is self.system.sheet:
            known += self.conduct("both").model_fields
        for each, value in table.items():
            if each not in (*known, *self.preset_names(name)) and not isinstance(value, dict):
                raise self.unknown((name, each), suggestion(each, known))
        for path, value in leaves(table, (name,)):
            try:
                json.dumps(value, allow_nan=False)  # a result must be able to store it
            except (TypeError, ValueError):
                raise Fault(path, f"{quoted(value)} is not a value that it can take") from None

    def unknown(self, path: Path, hint: str) -> Fault:
        """The fault for an unknown key. It says where the key belongs if it can, and else gives the hint."""
        rest = ".".join(path[self.depth(path) :])
        if len(path) > 1 and path[-1] in (*CellOptions.model_fields, "title"):
            return Fault(path, "this key belongs at the top of the file, above the first [table]")
        for name, system in RULESETS.items():
            model = tables_of(system).get(path[0])
            if model and (not rest or rest in paths_of(model)) and not self.is_kin(system):
                family = f"the {system.family} family" if system.family else name
                return Fault(path, f"this key belongs to {family}, not to these rules")
        return Fault(path, f"unknown key; {hint}")

    def _hint_at_the_top(self, name: str) -> str:
        if name in ("columns", "sheet", "encoding", "unreadable"):
            return f'it goes in the roster\'s own line, as in a = {{ file = "party.csv", {name} = ... }}'
        for table, model in self.tables.items():
            if name in model.model_fields and not self.ignores(table):
                return f"did you mean '{table}.{name}'?"
        return suggestion(name, [*CellOptions.model_fields, *self.tables, *StudyOptions.model_fields])


def hint_in(model: type[Model], key: str) -> str:
    """What an unknown key of a table may mean. A heading that rosters use is no slip: `range` is not `ranged`."""
    meant = reader_of(model).name_by_heading.get(letters(key))
    if meant is None:
        return model.hint(key)
    meant = meant.removesuffix(".preset")
    return f"did you mean {meant!r}?" if meant in paths_of(model) else suggestion("", model.model_fields)


def _refuse_misspelt_group(groups: Table, path: Path) -> None:
    """A path into a new group is taken for a slip. So is a preset, if its group's name is nearly another's."""
    if groups and path[1] not in groups and (path[2:] or nearest(path[1], groups)):
        hint = suggestion(path[1], groups)
        raise Fault(path[:2], f"unknown group; {hint}{'' if '?' in hint else '.'} To add one, give a whole table")

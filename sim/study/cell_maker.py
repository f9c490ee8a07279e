"""Check the tables of one cell, and make the `Cell` that is played."""

from collections.abc import Iterator
from typing import Any, TypeVar

from sim.errors import InputError, nearest, quoted, suggestion
from sim.play import Cell, Group, Setup
from sim.play.cell import Special
from sim.play.tactics import MOST_A_SIDE, SIDES, BattlePlan
from sim.plugins.registry import RULESETS
from sim.systems import Care, Model, System
from sim.systems.faults import Fault, checked, within
from sim.systems.figure import fields_of

from .checking import checked_sheet
from .groups import GroupConduct, SpecialUse, care_keys, is_figures_key
from .input_notes import InputNotes
from .options import CellOptions
from .paths import Patch, Path, Table, folded, key_by_key, opened, overlay
from .schema import Schema
from .study import Study

M = TypeVar("M", bound=Model)
MOST_SPECIALS = 10


class CellMaker:
    """Most of a study's cells repeat most of its tables. Each distinct table is checked once, and then shared."""

    def __init__(self, study: Study, notes: InputNotes) -> None:
        self._study, self._notes = study, notes
        self.group_names = {
            folded(group): str(group)
            for side, groups in study.written.items()
            if folded(side) in SIDES and isinstance(groups, dict)
            for group in groups
        }
        """Each group's name as the study or its roster spells it."""
        self.as_written: dict[int, Table] = {}
        """The table that each figure came from, by the `id` of his sheet."""
        self._checked: dict[tuple[type[Model], str], Any] = {}
        self._sheets: dict[tuple[type[Model], str], Model] = {}
        self._setups: dict[tuple[Any, ...], Setup] = {}

    def check(self, model: type[M], written: Any, path: Path) -> M:
        if (identity := (model, repr(written))) not in self._checked:
            self._checked[identity] = checked(model, written, path)
        return self._checked[identity]

    def make(self, tables: Table, schema: Schema, labels: Table) -> Cell:
        schema.refuse_unknown_tables(tables)
        if "trials" in tables and "precision" in tables:
            raise Fault("precision", "give trials or precision, not both")
        options = self.check(
            CellOptions, {name: tables[name] for name in CellOptions.model_fields if name in tables}, ()
        )
        rules = self._rules(options.ruleset, tables.get("rules", {}), schema)
        care = self._care(tables, "", schema)
        care_by_side = {side: self._care(tables, side, schema) for side in SIDES}
        own_table = tables.get(options.scenario, {}) if schema.scenario.model_fields else {}
        scenario = self.check(schema.scenario, own_table, (options.scenario,))
        battle = self.check(BattlePlan, tables.get("battle", {}) if scenario.has_tactics else {}, ("battle",))
        groups, sheets = zip(*self._groups(tables, schema), strict=True)
        harm = None if scenario.fights else self._harm(tables, schema)

        # Cells that differ only in their sheets share a setup. Tables that were written alike are the same object.
        shared = (scenario, rules, care, battle, *care_by_side.values(), *(group.tends for group in groups))
        limits, is_max_rounds_given = (options.max_rounds, options.horizon_days), "max_rounds" in tables
        untended = tuple(group._replace(tends=None) for group in groups)
        identity = (*map(id, shared), untended, limits, is_max_rounds_given, type(harm))
        if is_new := identity not in self._setups:
            setup = Setup(
                scenario,
                rules,
                care,
                groups,
                *limits,
                battle=battle,
                care_by_side=care_by_side,
                is_max_rounds_given=is_max_rounds_given,
            )
            with within(options.scenario):
                self._notes.say(*scenario.review(setup))
            self._setups[identity] = setup
        cell = Cell(self._setups[identity], sheets, harm, options.trials_wanted, options.seed, options.ruleset, labels)
        self._notes.see_cell(cell, tables, schema)
        if is_new:
            self._notes.see_ruleset_file(cell, self._study.ruleset(options.ruleset))
        return cell

    def _rules(self, name: str, written: Table, schema: Schema) -> System:
        """A setting of another ruleset in the family is set aside, so that `ruleset` can be swept."""
        own = {
            setting: value
            for setting, value in written.items()
            if setting in schema.system.model_fields
            or not any(setting in system.model_fields and schema.is_kin(system) for system in RULESETS.values())
        }
        return self.check(schema.system, self._study.ruleset(name).changed(own).settings, ("rules",))

    def _care(self, tables: Table, side: str, schema: Schema, tends: Table | None = None) -> Care:
        """`[care]`, with any keys of this side's own on top, and on those the keys of one who tends."""
        written = tables.get("care", {})
        own: Table = {}
        if isinstance(written, dict):
            own = written.get(side, {}) if side in SIDES else {}
            if not isinstance(own, dict):
                raise Fault(("care", side), f'expected keys of [care], such as {{ level = "rest" }}, not {quoted(own)}')
            shared = {name: value for name, value in written.items() if name not in SIDES}
            written = overlay(shared, key_by_key(own), key_by_key(tends or {}))
        return self.check(schema.system.care, written, ("care", side) if own else ("care",))

    def _groups(self, tables: Table, schema: Schema) -> Iterator[tuple[Group, Model]]:
        for side in schema.scenario.sides:
            written = tables.get(side, {})
            if not schema.is_grouped(side):
                yield self._group(tables, written, (side,), schema)
                continue
            if not isinstance(written, dict) or not written:
                raise Fault(side, f"{schema.scenario.noun} need named groups on each side, such as [{side}.goons]")
            size = 0
            for name, figure in written.items():
                if is_figures_key(name, figure, schema.system.sheet) or (
                    name in schema.counters and type(figure) is int
                ):
                    where = f"in {schema.scenario.noun}" if schema.scenario.grouped else "in a party"
                    raise Fault((side, name), f"{where} this key belongs in a named group, such as [{side}.goons]")
                group, sheet = self._group(tables, figure, (side, name), schema)
                if (size := size + group.size) > MOST_A_SIDE:
                    raise Fault(side, f"a side has at most {MOST_A_SIDE} figures")
                yield group, sheet

    def _group(self, tables: Table, written: Any, path: Path, schema: Schema) -> tuple[Group, Model]:
        """A named group or a lone figure: the keys that any figure has, and then the ruleset's own."""
        side, model = path[0], schema.conduct(path[0])
        both, own = dict(opened(tables.get("both"))), dict(opened(written))
        shared = {name: both.pop(name) for name in schema.conduct("both").model_fields if name in both}
        self.check(model, shared, ("both",))
        keys = overlay(shared, {name: own.pop(name) for name in model.model_fields if name in own})
        conduct = self.check(model, keys, path)

        name = ".".join([side, *(self.group_names.get(step, step) for step in path[1:])])
        group = Group(side, name if schema.scenario.fights else "")
        if isinstance(conduct, GroupConduct):
            group = group._replace(size=conduct.count)
        if conduct.withdraws_at != "never":
            group = group._replace(withdraws_at=conduct.withdraws_at)
        if conduct.tends:
            group = group._replace(tends=self._care(tables, side, schema, care_keys(keys["tends"])))
        counts = tuple((name, count) for name, count in conduct if name in schema.counters and count is not None)
        sheet = self._sheet(schema.system.sheet, both, own, path)
        if len(tables_of_specials := getattr(conduct, "specials", {})) > MOST_SPECIALS:
            raise Fault((*path, "specials"), f"a figure has at most {MOST_SPECIALS}")
        _refuse_misspelt_specials(keys.get("specials", {}), path)
        specials = [
            self._special(table, (*path, "specials", name), sheet, [both, own], schema)
            for name, table in tables_of_specials.items()
        ]
        return group._replace(counters=counts, specials=tuple(specials)), sheet

    def _special(self, written: Table, path: Path, usual: Model, layers: list[Table], schema: Schema) -> Special:
        """Its own keys, and then the figure as he is for that action."""
        keys, fields = dict(written), fields_of(schema.system.figure)
        use = self.check(SpecialUse, {name: keys.pop(name) for name in SpecialUse.model_fields if name in keys}, path)
        for name in keys:
            if name in ("preset", "attributes") or (name in fields and fields[name].how.rolled_from):
                raise Fault((*path, name), "a special cannot change what is rolled as he is made")
            if name not in fields:
                known = [*SpecialUse.model_fields, *type(usual).model_fields]
                raise Fault((*path, name), f"unknown key; {suggestion(name, known)}")
        sheet = checked_sheet(type(usual), [*layers, keys], path)
        changed = tuple(name for name, value in sheet if name in keys or value != getattr(usual, name))
        return Special(path[-1], use.uses, use.targets, sheet, changed)

    def _sheet(self, model: type[Model], both: Table, own: Table, path: Path) -> Model:
        if (identity := (model, repr((both, own)))) not in self._sheets:
            try:
                sheet = self._sheets[identity] = checked_sheet(model, [both, own], path)
            except Fault as fault:
                keys = fault.path[len(path) :]
                if keys and keys[0] in both.keys() - own.keys():
                    raise Fault(("both", *keys), fault.problem, fault.unknown_in) from None
                raise
            self.as_written[id(sheet)] = overlay(both, own)
            self._notes.see_preset(".".join(path), self.as_written[id(sheet)], model)
        return self._sheets[identity]

    def _harm(self, tables: Table, schema: Schema) -> Model:
        """The one table that begins an injury case."""
        names = [name for name in schema.system.harms if name in tables]
        if len(names) != 1:
            wanted = " or ".join(f"[{name}]" for name in schema.system.harms) or "a ruleset that has harms"
            raise InputError(f"an injury case needs {wanted}{', not both' if names else ''}")
        model, written = schema.system.harms[names[0]], tables[names[0]]
        if isinstance(written, dict):
            presets = schema.preset_names(names[0])
            written = {"preset" if name in presets else name: value for name, value in written.items()}
        return self.check(model, written, (names[0],))


def _refuse_misspelt_specials(specials: Table, path: Path) -> None:
    """A path into a new special is taken for a slip if it gives only its uses, or its name is nearly another's."""
    for name, table in specials.items():
        others = [each for each in specials if each != name and not isinstance(specials[each], Patch)]
        if isinstance(table, Patch) and (table.keys() == {"uses"} or nearest(name, others, cutoff=0.85)):
            hint = suggestion(name, others) if others else "to add one, give a whole table"
            raise Fault((*path, "specials", name), f"he has no such special; {hint}")

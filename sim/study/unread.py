"""Find the input that does nothing. A key that a cell passes over is named; a setting that all pass over is refused."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from sim.errors import InputError
from sim.play import Cell
from sim.play.tactics import SIDES
from sim.systems import Model
from sim.systems.faults import Fault
from sim.systems.settings import settings_of

from .axes import Change, SourcedChange
from .groups import Conduct
from .paths import Patch, Path, Table, find, folded, leaves, opened, split
from .schema import Schema


class UnreadInput:
    def __init__(self) -> None:
        self._ignored: dict[str, dict[str, None]] = defaultdict(dict)
        """The paths that are passed over, by the words that say where."""
        self._read_by_house_rules: set[str] = set()
        """Paths that a ruleset has no use for, but a house rule of some cell has."""
        self._reasons_by_rules: dict[tuple[int, bool], dict[str, str | None]] = {}
        """Why each setting is unread, if it is, by the `id` of the checked rules and whether there is a fight."""
        self._unread_settings: dict[str, str] = {}
        self._effective: set[str] = {""}
        """The axes, variants and changes that reached something. A pin need not, as it may serve many studies."""
        self._beaten: dict[str, tuple[str, str]] = {}
        """For each that changes `[both]`, a figure and the key of his own that beats it."""

    def notes(self) -> list[str]:
        for name, reason in self._unread_settings.items():
            if all(reasons.get(name, reason) for reasons in self._reasons_by_rules.values()):
                raise Fault(("rules", name), f"no cell reads this setting: {reason}")
        for source, (name, key) in self._beaten.items():
            if source not in self._effective:
                problem = f"no figure takes this, since each has his own {key}, which beats [both]"
                raise InputError(f"{source}: {problem}; change his own instead, as in {name}.{key}")
        return [
            f"Ignored {where}: {', '.join(paths)}."
            for where, some in self._ignored.items()
            if (paths := [path for path in some if path not in self._read_by_house_rules])
        ]

    def see_sweep(self, changes: Sequence[Change], schema: Schema) -> None:
        """A variant may reach into gear that the sweep then replaces."""
        for place, (path, _) in enumerate(changes):
            for later, _ in changes[place + 1 :]:
                if path[: len(later)] == later and (path == later or len(later) > schema.depth(later)):
                    self._ignored[f"where the sweep sets {'.'.join(later)}"][".".join(path)] = None

    def see_cell(self, cell: Cell, tables: Table, schema: Schema) -> None:
        rules, fights = cell.setup.rules, cell.setup.scenario.fights
        if (id(rules), fights) not in self._reasons_by_rules:
            reasons = {each.path: each.why_unread(rules, fights) for each in settings_of(rules)}
            self._reasons_by_rules[id(rules), fights] = dict.fromkeys(type(rules).model_fields) | reasons
        for name in tables.get("rules", {}):
            if reason := self._reasons_by_rules[id(rules), fights].get(name, f"{cell.ruleset} has no such rule"):
                self._unread_settings.setdefault(name, reason)
                self._ignored["by the cells whose rules do not read it"][f"rules.{name}"] = None
        for where, path, is_read_by_a_house_rule in _unread_keys(cell, tables, schema):
            if is_read_by_a_house_rule:
                self._read_by_house_rules.add(path)
            else:
                self._ignored[where][path] = None

    def see_changes_to_both(self, changes: Sequence[SourcedChange], cell: Cell, tables: Table) -> None:
        """A change to `[both]` does not reach a figure who has that key himself."""
        for source, (path, value) in changes:
            if path[0] != "both":
                self._effective.add(source)
                continue
            for key, group in product(path[1:2] or opened(value), cell.setup.groups):
                name = group.name or group.side
                own = opened(find(tables, split(name))).get(key)
                if own is None or isinstance(own, Patch):
                    self._effective.add(source)
                else:
                    self._ignored[f"by {name}, whose own {key} wins"][f"both.{key}"] = None
                    self._beaten.setdefault(source, (name, key))


def _unread_keys(cell: Cell, tables: Table, schema: Schema) -> Iterator[tuple[str, str, bool]]:
    """Where the rules proper pass a key over, its path, and whether a house rule reads it all the same."""
    system, scenario = schema.system, schema.scenario
    only_in_fights = {"care": SIDES} | dict.fromkeys(
        ("target", "both"), (*system.fight_keys, *Conduct.model_fields, "specials")
    )
    for name, table in tables.items():
        if schema.ignores(name):
            yield f"in {'injury ' * (not scenario.fights)}{scenario.noun}", name, False
        elif isinstance(table, dict) and name != "rules":
            for path, _ in leaves(table, (name,)):
                keys = path[schema.depth(path) :]
                if not keys:
                    continue
                is_read = cell.setup.rules.house.reads(keys[-1])
                is_care = name == "care" or keys[0] == "tends"
                if not scenario.fights and keys[0] in only_in_fights.get(name, ()):
                    yield "in injury cases", f"{name}.{keys[0]}", is_read
                elif f"care.{keys[-1]}" in system.ignores if is_care else _is_ignored(cell, path, schema):
                    yield f"under {cell.ruleset}", ".".join(path), is_read
                elif keys[-1] == "holds" and name == "battle" and not _tests_morale(cell, path):
                    yield "where there is no breaks_at, since morale is then never tested", ".".join(path), False


def _tests_morale(cell: Cell, path: Path) -> bool:
    """Whether any side that a key of `[battle]` is about can break."""
    sides = path[1:-1] or SIDES
    return any(getattr(cell.setup.battle, side).breaks_at is not None for side in sides)


def _is_ignored(cell: Cell, path: Path, schema: Schema) -> bool:
    """Whether the rules pass over this key. Its own table knows, since that can depend on its other keys."""
    key, ignores = path[-1], schema.system.ignores
    if path[0] == "both":
        tables = [_inside(each, path[1:-1]) for each in cell.sheets]
    else:
        tables = [table_at(cell, path[:-1], schema)]
    holders = [each for each in tables if isinstance(each, Model) and key in each.model_fields_set]
    return all(key not in each.without(ignores).model_fields_set for each in holders) if holders else key in ignores


def table_at(cell: Cell, path: Path, schema: Schema) -> Any:
    """The checked table that a cell has at a path of its study."""
    depth = schema.depth(path)
    sheets = {
        folded(group.name or group.side): sheet for group, sheet in zip(cell.setup.groups, cell.sheets, strict=True)
    }
    tables = {**sheets, "both": cell.sheets[0], "care": cell.setup.care, "rules": cell.setup.rules}
    table = tables.get(".".join(path[:depth]), cell.harm if path[0] in schema.system.harms else None)
    return _inside(table, path[depth:]) or "not used"


def _inside(table: Any, path: Path) -> Any:
    for step in path:
        table = getattr(table, step, None)
    return table

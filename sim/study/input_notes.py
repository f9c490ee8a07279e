"""What the reader of a study's results should be told about its input, once however many cells it holds for."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from sim.grammar import doing
from sim.play import Cell
from sim.play.tactics import IF_BEATEN, SIDES
from sim.plugins.checks import later_verb
from sim.systems.model import Entry, Model, attributes_of
from sim.systems.settings import settings_of, unread_keys

from .checking import blamed
from .paths import Path, Table, split
from .rosters import Line, ParsedRoster, reader_of
from .rulesets import Ruleset
from .schema import Schema
from .unread import UnreadInput, table_at

_COSTLIER = "To make losing cost more, set battle.if_beaten to abandoned or killed."
_AS_SWEPT = "as if_beaten says"


class RowInPlay(NamedTuple):
    """A roster's row, and the path at which a cell has it."""

    path: Path
    label: str
    """The axis or the side that its roster gives."""
    parsed: ParsedRoster
    line: Line

    @property
    def table(self) -> Table:
        return self.parsed.tables[self.line.number]


class InputNotes:
    """Sees each cell as it is built. A dict whose values are None is a set that keeps its order."""

    def __init__(self) -> None:
        self.unread = UnreadInput()
        self.rosters: dict[str, dict[str, str]] = {}
        """For each roster's axis or side, how each of its rows was read."""
        self._said: dict[str, None] = {}
        self._defaulted: dict[str, dict[str, bool]] = defaultdict(dict)
        """For each roster's file and each key that decides play, whether nothing gave it to some row."""
        self._fates: dict[str, dict[str, None]] = defaultdict(dict)
        """For each side that can leave someone behind, by name, what becomes of him in any of the cells."""
        self._harmless: dict[tuple[str, str], list[Mapping[str, Any]]] = defaultdict(list)
        """The labels of the cells in which someone cannot harm a foe, by who and why."""
        self._cells_seen = 0

    def notes(self) -> list[str]:
        ignored = self.unread.notes()
        defaulted = [
            f"Left at the default, since {file} does not give them: {', '.join(filter(keys.get, keys))}."
            for file, keys in self._defaulted.items()
            if any(keys.values())
        ]
        about_fights = [*self._about_the_fallen(), *self._about_the_harmless()]
        return [*self._said, *defaulted, *about_fights, *ignored]

    def routine(self) -> list[str]:
        """The notes that go without saying: that the fallen are rescued, or that their fate is as the table says."""
        return [note for note in self._about_the_fallen() if note.endswith((_COSTLIER, f"{_AS_SWEPT}."))]

    def say(self, *notes: str) -> None:
        self._said |= dict.fromkeys(notes)

    def see_cell(self, cell: Cell, tables: Table, schema: Schema) -> None:
        setup = cell.setup
        with_specials = (*cell.sheets, *(special.sheet for group in setup.groups for special in group.specials))
        self.say(*setup.rules.review(with_specials, cell.harm), *_about_healers(cell), *_about_severity(cell))
        self._cells_seen += 1
        for who_and_why in _harmless_pairs(cell):
            self._harmless[who_and_why].append(cell.labels)
        for side in setup.scenario.leaving_behind(setup):
            self._fates[setup.name_of(side)][getattr(setup.battle, side).if_beaten] = None
        self.unread.see_cell(cell, tables, schema)

    def see_ruleset_file(self, cell: Cell, ruleset: Ruleset) -> None:
        """A ruleset file serves many studies, so what it sets in vain is a note and no error."""
        self.say(*ruleset.notes)
        for each in settings_of(cell.setup.rules) if ruleset.settings else ():
            if each.path in ruleset.settings and (reason := each.why_unread(cell.setup.rules, fights=True)):
                self.say(f"{cell.ruleset} sets {each.path}, but {reason}.")

    def see_preset(self, name: str, figure: Table, model: type[Model]) -> None:
        """`attributes` stands only for those that nothing names, a preset included."""
        if "preset" not in figure or "attributes" not in figure:
            return
        rolled = attributes_of(model)
        if named := [key for key in rolled if key in model.expand(figure["preset"]) and key not in figure]:
            self.say(f"The preset of {name} gives his {', '.join(named)}, so attributes does not change those.")

    def see_roster_row(self, row: RowInPlay, cell: Cell, schema: Schema) -> None:
        read_as, name = self.rosters.setdefault(row.label, {}), row.parsed.roster.name_of(row.line)
        if name in read_as:
            return
        table = table_at(cell, row.path, schema)
        read_as[name] = str(table)
        for group in cell.setup.groups:
            if split(group.name or group.side) == row.path:
                read_as[name] += f", withdraws_at {group.withdraws_at}" if group.withdraws_at else ""
                read_as[name] += f", tends ({group.tends})" if group.tends else ""
                read_as[name] += "".join(f", {counter} {count}" for counter, count in group.counters)
                read_as[name] += "".join(f", special {special}" for special in group.specials)
        keys = self._defaulted[row.parsed.roster.file]
        for key, is_left in _left_at_default(table, row.parsed.keys, schema):
            keys[key] = keys.get(key) or is_left

    def _about_the_fallen(self) -> Iterator[str]:
        def told(fates: list[str]) -> str:
            return f"{' or '.join(fates)}, {_AS_SWEPT}" if fates[1:] else IF_BEATEN[fates[0]]

        fates = {side: told(list(each)) for side, each in self._fates.items()}
        if len(fates) > 1 and len(set(fates.values())) == 1:
            fates = {"a side": next(iter(fates.values()))}
        for side, fate in fates.items():
            note = f"When {doing(side, 'is')} beaten, those left behind are {fate}."
            if list(fates.values()) == [IF_BEATEN["rescued"]]:
                note += f" {_COSTLIER}"
            yield note

    def _about_the_harmless(self) -> Iterator[str]:
        for (who, why), cells in self._harmless.items():
            first = ", ".join(f"{axis} = {value}" for axis, value in cells[0].items())
            if len(cells) == self._cells_seen:
                where = ""
            elif first:
                where = f" where {first}" + (f", and in {len(cells) - 1} more" if cells[1:] else "")
            else:
                where = " on one side of the change"
            yield f"{who}{where}: {why}."


def _harmless_pairs(cell: Cell) -> Iterator[tuple[str, str]]:
    """Who can do nothing to whom, and why."""
    figures = list(zip(cell.setup.groups, cell.sheets, strict=True))
    if cell.harm is not None:
        pairs = [("The attack", cell.harm, "the target", cell.sheets[0])]
    else:
        pairs = [
            (us.name, ours, them.name, theirs)
            for us, ours in figures
            for them, theirs in figures
            if us.side != them.side and not any(_can_harm(special.sheet, theirs) for special in us.specials)
        ]
    for name, attacker, foe_name, foe in pairs:
        with blamed(f"{name.removeprefix('The ')} against {foe_name}"):
            reason = attacker.against(foe) if isinstance(attacker, Entry) else None
        if reason:
            yield f"{name} cannot harm {foe_name}", reason


def _can_harm(attacker: Model, foe: Model) -> bool:
    return not (isinstance(attacker, Entry) and attacker.against(foe))


def _left_at_default(table: Any, given: Collection[str], schema: Schema) -> Iterator[tuple[str, bool]]:
    """Each key that decides play, and whether neither a roster nor the rest of the study gave it to this table."""
    if not isinstance(table, Entry):
        return
    fields, written = type(table).model_fields, {*given, *table.model_fields_set}
    unread = unread_keys(schema.system, schema.scenario.fights)
    read = table.model_copy(update=dict(table)).without(unread).model_fields_set
    for key in table.essentials or reader_of(type(table)).essentials or fields:
        is_rolled = key in read and "attributes" in written and key in attributes_of(type(table))
        yield key, key in read and key not in written and not is_rolled


def _about_healers(cell: Cell) -> Iterator[str]:
    for side in SIDES:
        if (healers := [group.who.group for group in cell.setup.groups_of(side) if group.tends])[1:]:
            yield f"One healer tends a side, the first who is on his feet: {', or else '.join(healers)}."


def _about_severity(cell: Cell) -> Iterator[str]:
    system = type(cell.setup.rules)
    is_asked = any(each.targeting == "weakest" for each in cell.setup.battle.tactics)
    if is_asked and callable(system.severity) and later_verb(system, "severity") is not system.severity:
        yield (
            f"{system.__name__}.severity is taken for a helper, so it does not pick the weakest. "
            "The verb is severity(self, me), which is no metric and which your own rules do not call."
        )

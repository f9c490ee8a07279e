"""The grid of a side: a row for each figure, with his main keys in view and the rest folded away."""

from collections.abc import Collection
from contextlib import suppress

from sim.errors import InputError
from sim.study.checking import checked_sheet
from sim.study.groups import SpecialUse, conduct_of
from sim.study.paths import Path, opened, tidied
from sim.study.rosters import totals_of
from sim.systems import Model
from sim.systems.model import gear_of
from sim.systems.settings import unread_keys

from .controls import Control, controls_of
from .desk import CALLED, Desk, playable
from .words import figure_in_words, plainly

_MAIN_KEYS = 3


class FigureRow:
    def __init__(self, desk: Desk, path: Path) -> None:
        self._desk, self.path, self.is_a_group = desk, path, len(path) > 1
        self.name = path[1] if self.is_a_group else desk.lone_name(path[0])
        system, conduct = desk.system, conduct_of(desk.system, self.is_a_group, desk.counters)
        fights = desk.layout.scenario.fights
        unread = unread_keys(system, fights)
        sheet = self._sheet(conduct.model_fields)
        self.read_as = figure_in_words(system, sheet, unread) if sheet else ""

        keys = controls_of(desk, system.sheet, path, self.name, sheet, unread)
        totals = totals_of(system, sheet) if sheet else {}
        for control in (each for each in keys if each.path[-1] in totals):
            control.about += f". With what his attributes add, it is {totals[control.path[-1]]:+}"
        behaviour = controls_of(desk, conduct, path, self.name) if fights else []
        preset = Control(desk, (*path, "preset"), "Ready-made", self.name, "none", catalogue=system.sheet.catalogue)
        self.main = [each for each in behaviour if each.path[-1] == "count"] + ([preset] if preset.catalogue else [])
        self.main += [each for each in keys if each.catalogue] or keys[:_MAIN_KEYS]
        names = [Control(desk, (*path, CALLED), "Class or race", self.name, about="Only a name, for the post")]
        for gear in (each for each in self.main if each is not preset and each.catalogue):
            names.append(Control(desk, (*gear.path, CALLED), f"{gear.label}: what you call it", self.name))
            gear.usual = names[-1].written or gear.usual
        others = [each for each in (*names, *keys, *behaviour) if not any(each is main for main in self.main)]

        self.folds: dict[str, list[Control]] = {}
        """The other fields, by the key of the table that they are in, if any."""
        for control in others:
            self.folds.setdefault("".join(control.path[len(path) : -1][:1]), []).append(control)
        for control in self.folds.get("tends", ()):  # each key of care that he does not give stays as his side has it
            choices = {"true": "Yes", "false": "No"} if isinstance(control.usual, bool) else control.choices
            control.choices = choices and {"": "As his side has it", **choices}
            control.usual, control.value, control.is_a_number = None, control.written, False

        self.can_have_specials = fights and "specials" in conduct.model_fields
        specials = desk.at((*path, "specials")) if self.can_have_specials else None
        self.specials = {name: self._special(name) for name in specials or ()}
        self.controls = [*self.main, *others, *(each for own in self.specials.values() for each in own)]

    def _sheet(self, others: Collection[str]) -> Model | None:
        with suppress(InputError):
            layers = [opened(tidied(playable(opened(self._desk.at(path))))) for path in (("both",), self.path)]
            own = [{name: value for name, value in each.items() if name not in others} for each in layers]
            return checked_sheet(self._desk.system.sheet, own, ())
        return None

    def _special(self, name: str) -> list[Control]:
        """How often and against how many, then the gear that he fights with, and any other key that it changes."""
        desk, path, owner = self._desk, (*self.path, "specials", name), f"{self.name}, {plainly(name)}"
        shown = [key for key in gear_of(desk.system.sheet) if key in desk.system.fight_keys]
        shown += [key.partition(".")[0] for key in desk.at(path)]
        own = controls_of(desk, desk.system.sheet, path, owner, skipped=desk.system.sheet.model_fields.keys() - shown)
        return controls_of(desk, SpecialUse, path, owner) + own

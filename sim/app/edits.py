"""What each control of the form does to the desk."""

import json
import re
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

from sim.errors import InputError, quoted
from sim.questions.rules import default_values
from sim.study.examples import example_text
from sim.study.files import MEGABYTE, decoded, parse_assignment
from sim.study.paths import Path, folded

from . import scenes, spreadsheet
from .desk import Desk
from .form import Form
from .house import RuleForm, bring_rules
from .opening import desk_of, study_in, tidy_name
from .phrases import wording

_RANGE = re.compile(r"(?P<from>\S+) to (?P<to>\S+)(?: (?:by|step|in steps of) (?P<step>\S+))?")


def value_of(typed: Any) -> Any:
    """What was typed, as a study would hold it. An empty field is None.

    >>> value_of("3"), value_of("3d6"), value_of("25%"), value_of("10,000"), value_of(" ")
    (3, '3d6', 0.25, 10000, None)
    """
    if not isinstance(typed, str):
        return typed
    if re.fullmatch(r"[0-9]+(\.[0-9]+)? ?%", text := typed.strip()):
        return round(float(text[:-1]) / 100, 12)
    if re.fullmatch(r"[1-9][0-9]{0,2}(,[0-9]{3})+", text):
        return int(text.replace(",", ""))
    with suppress(ValueError, TypeError):  # the study says what is wrong with it, at its own field
        return json.loads(json.dumps(parse_assignment(f"value={text}")[1], allow_nan=False)) if text else None
    return text


@dataclass
class StudyEdit:
    """Each public method is an edit that a control can name. It takes the control's value."""

    desk: Desk
    path: Path

    def set(self, typed: Any) -> None:
        """Set a value, in place of any that are swept. One that is as the book has it is no change to the rules."""
        value, (table, *keys) = value_of(typed), self.path
        is_the_books = table == "rules" and value == default_values(self.desk.system).get(".".join(keys))
        fitted = self._fittings() if isinstance(value, str) else {}
        self.desk.write(self.path, None if is_the_books else value)
        for path, now in self._fittings().items():
            if fitted.get(path, now) != now:
                self.desk.write(path, fitted[path])
        self.desk.study.get("sweep", {}).pop(folded(".".join(self.path)), None)

    def write(self, text: str) -> None:
        self.desk.write(self.path, text)

    def view(self, choice: str) -> None:
        self.desk.view[self.path[-1]] = choice

    def recipe(self, is_on: bool) -> None:
        self.desk.write(self.path, {} if is_on else None)
        self._follow(None)

    def add_group(self, preset: str) -> None:
        is_a_foe = self.path == ("b",)
        name = self._add(preset or ("Foe" if is_a_foe else "Character"), {"preset": preset} if preset else {})
        if is_a_foe and (fights := self.desk.at((self.desk.study["scenario"], "encounters"))):
            fights[-1].append(name)

    def add_special(self, _: Any) -> None:
        self._add("special", {"uses": 1})

    def add_counter(self, name: str) -> None:
        self._add(tidy_name(name), 0)

    def add_rule(self, _: Any) -> None:
        self._add("my rule", {"then": ""})

    def rule(self, typed: str) -> None:
        RuleForm(self.desk, self.path[2]).write(typed, *self.path[3:])
        bring_rules(self.desk)

    def rename(self, typed: str) -> None:
        table, old, new = self.desk.at(self.path[:-1]), self.path[-1], tidy_name(typed)
        if any(folded(name) == folded(new) for name in table if name != old):
            raise InputError(f"there is already one called {quoted(new)}")
        self.desk.write(self.path[:-1], {new if name == old else name: value for name, value in table.items()})
        self._follow(new)

    def remove(self, _: Any) -> None:
        self.desk.at(self.path[:-1]).pop(self.path[-1], None)
        self._follow(None)
        bring_rules(self.desk)

    def encounter(self, is_in: bool) -> None:
        """The path ends in a fight's place and a group's name. A fight with nobody left in it is gone."""
        *own, place, group = self.path
        fights = [*scenes.encounters(self.desk), []]
        others = [name for name in fights[int(place)] if name != group]
        fights[int(place)] = scenes.foes_among([*others, group] if is_in else others, self.desk.study)
        self.desk.write(own, list(filter(None, fights)))

    def vary(self, axis: str) -> None:
        """Put another axis in the place of the one that the path ends in, or after the others."""
        sweep, new = self.desk.study.get("sweep", {}), (axis, Form(self.desk).variables[axis].to_try())
        self.desk.study["sweep"] = dict([*(new if each[0] == self.path[-1] else each for each in sweep.items()), new])
        self.desk.view.pop("kind", None)

    def vary_over(self, typed: str) -> None:
        values = value_of(typed) if "[" in typed else [value_of(each) for each in typed.split(",") if each.strip()]
        if ends := _RANGE.fullmatch(typed.strip()):
            values = {end: value_of(text) for end, text in ends.groupdict().items() if text}
        self.desk.study["sweep"][self.path[1]] = values

    def pin(self, is_on: str) -> None:
        self.desk.before = self.desk.study if is_on else None

    def scenario(self, name: str) -> None:
        scenes.play_scenario(self.desk, name)

    def ruleset(self, name: str) -> None:
        scenes.play_ruleset(self.desk, name)

    def pick(self, name: str) -> None:
        """Send another of the bench to be a side's lone figure."""
        with scenes.whole_cast(self.desk):
            self.view(name)

    def example(self, name: str) -> None:
        self.desk = desk_of(study_in(example_text(name)))

    def upload(self, file: dict[str, str]) -> None:
        """A study's file takes the place of everything. Any other is a spreadsheet, for the side that the path is."""
        name, data = file["name"], b64decode(file["data"])
        if not name.casefold().endswith(".toml"):
            spreadsheet.receive(self.desk, "b" if self.path == ("b",) else "a", name, data)
        elif len(data) > MEGABYTE:
            raise InputError(f"{name} is over the limit of 1 MB")
        else:
            self.desk = desk_of(study_in(decoded(data, name).text))

    def _fittings(self) -> dict[Path, Any]:
        """The keys of the gear at the path that are not its own, such as a smartlink or an attacker's successes."""
        system, gear = self.desk.system, self.path[-1]
        keys = [*getattr(system.harms.get(gear), "keeps", ()), *wording(system, "fittings").get(gear, ())]
        paths = [(*self.path, key) for key in keys]
        controls = Form(self.desk).variables.values() if paths else ()
        return {each.path: each.value for each in controls if each.path in paths}

    def _add(self, wanted: str, value: Any) -> str:
        """Add to the table at the path, under a name that it does not have yet. Only a group's keeps its spelling."""
        taken = [*map(folded, self.desk.at(self.path) or ())]
        names = (wanted if number == 1 else f"{wanted} {number}" for number in count(1))
        name = next(each if len(self.path) == 1 else folded(each) for each in names if folded(each) not in taken)
        self.desk.write((*self.path, name), value)
        return name

    def _follow(self, new: str | None) -> None:
        """Carry a new name into the sweep and the encounters, or with None take the old one out of them."""
        study, (*table, old), within = self.desk.study, self.path, folded(".".join(self.path))
        sweep, study["sweep"] = study.get("sweep", {}), {}
        for axis, values in sweep.items():
            if not f"{axis}.".startswith(f"{within}."):
                study["sweep"][axis] = values
            elif new:
                study["sweep"][folded(".".join([*table, new])) + axis.removeprefix(within)] = values
        if table == ["b"]:
            scenes.meet_known_foes(self.desk.bench | study, {folded(old): new or old})

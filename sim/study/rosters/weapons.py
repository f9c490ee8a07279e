"""What tables of weapons say alike in any game: above all, whether a weapon is swung or shot."""

import re
from typing import Any

from pydantic import ValidationError

from sim.errors import InputError, quoted

from .row import TYPE, VOCABULARY, Aside, BadCells, Row, RowReader, agreed

TAKEN_FOR_MELEE = "a weapon that is not said to be ranged plays as melee (for guns, add a Range column)"

_DISTANCE = re.compile(r"([0-9]+(?:\.[0-9]+)?) ?(?:(m|met(?:er|re)s?|yds?|yards?)|ft|feet|foot|')?\.?(?: ?\(.*\))?")
_THOUSANDS_MARK = re.compile(r"(?<=[0-9])[,. ](?=[0-9]{3})")
_ARMS_LENGTH = re.compile(r"\b(melee|touch|close|hand|contact|adjacent|reach|engaged)\b")
_FAR = re.compile(r"[0-9]|\b(short|medium|long|extreme|far|sight|los)\b")
_MOST_FEET_IN_MELEE = 10


class WeaponReader(RowReader):
    """The base of a family's reader of weapons, whose `read_row` calls `take_label` and then `is_melee`."""

    headings = VOCABULARY["weapon"]["headings"]
    nouns = (
        "melee weapon|ranged weapon|armament|sidearm|side arm|firearm|gun|handgun|railgun|rail gun|shotgun|pistol|"
        "rifle|cannon|launcher|bow|blade|sword|knife|axe"
    )
    given_by = {"damage": "preset", "range": "melee ranged mode type", "melee": "ranged", "ranged": "melee"}
    words = VOCABULARY["weapon"]["words"]

    def is_melee(self, row: Row, **plainly: bool | None) -> bool | None:
        """What the row says, if anything. It takes out the cells that are read only for this.

        `plainly` holds what the family's own cells say. Plain statements must agree. Without one the class of weapon
        decides, and then its range: a knife with a range is still a knife.
        """
        kind, distance = row.take(TYPE), row.take("range")
        said = self.meanings(kind)
        ranged = row.take_flag("ranged")
        plainly |= {"melee": row.take_flag("melee"), "ranged": None if ranged is None else not ranged}
        if ("melee" in said) != ("ranged" in said):
            plainly[TYPE] = "melee" in said
        if (stated := agreed(plainly, "one says that it is melee, and the other that it is ranged")) is not None:
            return stated
        if "melee" in said:
            raise BadCells(f"{quoted(kind)} is both melee and ranged; give each use a row of its own", TYPE)

        for melee in (_by_class(said), self._by_range(distance), _by_class(self.meanings(row.label))):
            if melee is not None:
                return melee
        for name, text in ((TYPE, "" if said else kind), ("range", distance)):
            if text and not self.tells_its_own_kind(row):
                raise BadCells(f"cannot tell from {quoted(text)} whether it is melee or ranged; write which", name)
        melee = None if self.tells_its_own_kind(row) else _by_class(self.meanings(row.title))
        if melee is not None:
            row.notes.append(Aside(f"only its name says that it is {'melee' if melee else 'ranged'}"))
        return melee

    def weapon_in(self, cells: Row) -> Any:
        """The weapon that a figure's cells make, or None if they make no whole one."""
        try:
            self.read_row(cells)
            return self.entry.model_validate(dict(cells))
        except (InputError, ValidationError):
            return None

    def tells_its_own_kind(self, row: Row) -> bool:
        """Whether it is melee or ranged without a cell that says so, as a weapon from the catalogue is."""
        return self.entry.listed(row.get("preset")) is not None

    def _by_range(self, distance: str) -> bool | None:
        text = _THOUSANDS_MARK.sub("", distance.casefold())
        if length := _DISTANCE.fullmatch(text):
            return float(length[1]) * (3 if length[2] else 1) <= _MOST_FEET_IN_MELEE
        if _ARMS_LENGTH.search(text):
            return True
        if _FAR.search(text) or self.meanings(text) & {"ranged", "thrown weapon", "gun or bow"}:
            return False
        return None


def _by_class(said: frozenset[str]) -> bool | None:
    if "thrown weapon" in said:
        return False
    in_hand = bool(said & {"melee", "hand weapon"})
    return None if in_hand == bool(said & {"ranged", "gun or bow"}) else in_hand

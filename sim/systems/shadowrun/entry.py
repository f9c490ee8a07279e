"""How a Shadowrun figure may be written: his presets, and the shorthands in his keys."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from sim.errors import InputError, quoted
from sim.systems.model import BadKey, letters
from sim.systems.rows import BadCells, Row

from .gear import CATALOGUE, Weapon
from .headings import FigureHeadings

_COMBAT_SKILLS = ("firearms", "armed_combat", "unarmed_combat")
_AUGMENTED = re.compile(r"\s*([0-9]{1,9})\s*[(\[]\s*([0-9]{1,9})\s*[)\]]\s*")
_INITIATIVE = re.compile(r"(?:([0-9]{1,9})?\+)?([0-9]{0,9})d6(?:\+([0-9]{1,9}))?")


class ShadowrunEntry(FigureHeadings):
    """The base of a figure's table. His keys are declared with the rules."""

    catalogue = CATALOGUE["figures"]
    assumed = CATALOGUE["figures"].keys() - {"human"}

    @classmethod
    def expand(cls, written: Any) -> dict[str, Any]:
        if isinstance(written, Mapping):
            written = _with_initiative(_with_augmentations(written))
        return super().expand(written)

    @classmethod
    def read_row(cls, row: Row) -> None:
        """Of his combat skills, he rolls the one that his weapon needs."""
        super().read_row(row)
        ratings = {name: text for name in _COMBAT_SKILLS if (text := row.take(name))}
        if not ratings or "skill" in row:
            return
        if (needed := _skill_for(row.within("weapon"))) is None and len(ratings) > 1:
            raise BadCells("which of these he rolls depends on his weapon; give the row one, or a Skill", *ratings)
        if (name := needed or next(iter(ratings))) not in ratings:
            row.notes.append("one with no rating in the skill for his weapon keeps the usual skill")
            return
        if specialized := re.fullmatch(r"([0-9]+) ?[(\[/].*", ratings[name]):
            row.notes.append("only the first number of a skill is read")
        row.give("skill", specialized[1] if specialized else ratings[name], name)


def _skill_for(cells: Row) -> str | None:
    """None if these cells make no whole weapon."""
    try:
        Weapon.read_row(cells)
        weapon = Weapon.model_validate(dict(cells))
    except (InputError, ValidationError):
        return None
    if not weapon.melee:
        return "firearms"
    return "unarmed_combat" if letters(cells.get("preset", "")) == "unarmed" else "armed_combat"


def _with_augmentations(written: Mapping[str, Any]) -> dict[str, Any]:
    """`4(6)` plays as 6. A Body of `6(7)` is 6 to heal with, and one more die to resist damage."""
    table = dict(written)
    for name in ("body", "quickness", "strength", "intelligence", "willpower", "reaction"):
        if both := _AUGMENTED.fullmatch(str(table.get(name))):
            natural, augmented = int(both[1]), int(both[2])
            table[name] = augmented
            if name == "body" and augmented >= natural:
                table[name] = natural
                table.setdefault("body_bonus", augmented - natural)
    return table


def _with_initiative(written: dict[str, Any]) -> dict[str, Any]:
    """`2D6` is two dice, and `8+2D6` gives his Reaction too."""
    text = written.get("initiative_dice")
    if not isinstance(text, str) or "d" not in text.lower():
        return written
    found = _INITIATIVE.fullmatch("".join(text.lower().split()))
    if not found or (found[1] and found[3]):
        raise BadKey("initiative_dice", f"cannot read {quoted(text)} as initiative; write it like 2, 2D6 or 8+2D6")
    table = written | {"initiative_dice": found[2] or 1}
    if reaction := found[1] or found[3]:
        table.setdefault("reaction", reaction)
    return table

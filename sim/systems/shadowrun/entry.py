"""How a Shadowrun figure may be written: his presets, and the shorthands in his keys."""

import re
from collections.abc import Mapping
from typing import Any

from sim.errors import quoted
from sim.systems.faults import Fault
from sim.systems.model import Entry

from .gear import CATALOGUE

_AUGMENTED = re.compile(r"\s*([0-9]{1,9})\s*[(\[]\s*([0-9]{1,9})\s*[)\]]\s*")
_INITIATIVE = re.compile(r"(?:([0-9]{1,9})?\+)?([0-9]{0,9})d6(?:\+([0-9]{1,9}))?")


class ShadowrunEntry(Entry):
    """The base of a figure's table. His keys are declared with the rules."""

    catalogue = CATALOGUE["figures"]
    assumed = CATALOGUE["figures"].keys() - {"human"}

    @classmethod
    def expand(cls, written: Any) -> dict[str, Any]:
        if isinstance(written, Mapping):
            written = _with_initiative(_with_augmentations(written))
        return super().expand(written)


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
        raise Fault("initiative_dice", f"cannot read {quoted(text)} as initiative; write it like 2, 2D6 or 8+2D6")
    table = written | {"initiative_dice": found[2] or 1}
    if reaction := found[1] or found[3]:
        table.setdefault("reaction", reaction)
    return table

"""Damage codes, such as `9M` and `(STR+2)M Stun`, and the wound levels that they name."""

import re
from dataclasses import dataclass
from typing import Any

from sim.dice.notation import DASHES
from sim.errors import InputError, quoted

LEVELS = ("nothing", "light", "moderate", "serious", "deadly")
NOTHING, LIGHT, MODERATE, SERIOUS, DEADLY = range(5)
FULL = 10
MOST_POWER = 1000

_CODE = re.compile(
    r"(?:(?P<fixed>[0-9]{1,9})|(\()?str(?:[/÷](?P<divisor>[1-9]))?(?P<bonus>[+-][0-9]{1,9})?(?(2)\)))"
    r"(?P<level>[lmsd])(?:(?P<stun>,?stun|\(stun\))|physical|\(physical\))?"
)


@dataclass(frozen=True)
class Code:
    power: int
    adds_strength: bool
    level: int
    stun: bool
    strength_divisor: int = 1
    """2 for `(STR/2)L`. The share of Strength is rounded down."""

    def __str__(self) -> str:
        power = str(self.power)
        if self.adds_strength:
            share = f"/{self.strength_divisor}" if self.strength_divisor > 1 else ""
            bonus = f"{self.power:+}" if self.power else ""
            power = f"(STR{share}{bonus})"
        return f"{power}{' LMSD'[self.level]}{' Stun' if self.stun else ''}"


def read_code(written: Any) -> Code:
    """
    >>> str(read_code("(Str - 1) m stun"))
    '(STR-1)M Stun'
    """
    if isinstance(written, Code):
        return written
    text = re.sub(r"(?<![0-9\s])\s+|\s+(?![0-9\s])", "", " ".join(str(written).translate(DASHES).lower().split()))
    if text.endswith("(f)"):
        raise InputError(f"{quoted(written)} is flechette ammunition, which is not modelled")
    if re.fullmatch(r"[0-9]+p(\(.*\))?|[0-9]+[lmsd][0-9]", text):
        raise InputError(f"{quoted(written)} is a damage code of another edition; write it like 9M")
    if not (match := _CODE.fullmatch(text)):
        raise InputError(f"cannot read {quoted(written)} as a damage code; write it like 9M, 6S Stun or (STR+2)M")
    fixed = match["fixed"]
    power = int(fixed or match["bonus"] or 0)
    if abs(power) > MOST_POWER or (fixed and not power):
        raise InputError(f"the Power of {quoted(written)} must be from 1 to {MOST_POWER:,}")
    level, divisor = " lmsd".index(match["level"]), int(match["divisor"] or 1)
    return Code(power, adds_strength=not fixed, level=level, stun=bool(match["stun"]), strength_divisor=divisor)

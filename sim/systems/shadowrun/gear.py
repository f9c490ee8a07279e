"""Shadowrun weapons, armor and wounds, as a study writes them."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, Literal

from pydantic import PlainSerializer, PlainValidator, field_validator

from sim.dice.notation import DASHES
from sim.errors import InputError, quoted
from sim.systems.model import MOST_ATTRIBUTE, Amount, Bonus, Entry, Model, key

from .codes import FULL, Code, read_code

CATALOGUE = tomllib.loads((files(__package__) / "catalogue.toml").read_text("utf-8"))

DamageCode = Annotated[Code, PlainValidator(read_code), PlainSerializer(str)]


class ShadowrunWeapon(Entry):
    catalogue = CATALOGUE["weapons"]
    played_as = {"mode": "used_as"}

    damage: DamageCode = key(..., "A damage code")
    mode: Literal["SS", "SA", "BF", "melee"] | None = key(
        None, "`SS`, `SA`, `BF` or `melee`. Left out, it is `melee` if it has STR or a `reach`, else `SA`"
    )
    reach: Bonus = key(0, "Reach, in melee")
    tn_modifier: Bonus = key(0, "Added to the TN of a shot; a smartlink is -2")
    recoil_comp: Amount = key(0, "Points of recoil that it cancels")

    @classmethod
    def shorthand(cls, written: Any) -> dict[str, Any]:
        return {"damage": written}

    @property
    def used_as(self) -> str:
        if self.mode:
            return self.mode
        return "melee" if self.damage.adds_strength or "reach" in self.model_fields_set else "SA"

    @property
    def melee(self) -> bool:
        return self.used_as == "melee"

    @property
    def burst(self) -> bool:
        return self.used_as == "BF"

    @property
    def fires_twice(self) -> bool:
        return self.used_as in ("SA", "BF")

    def in_words(self) -> str:
        extras = {"reach": "Reach {:+}"} if self.melee else {"tn_modifier": "TN {:+}", "recoil_comp": "RC {}"}
        told = [words.format(getattr(self, name)) for name, words in extras.items() if getattr(self, name)]
        return ", ".join([str(self.damage), self.used_as, *told])

    def __str__(self) -> str:
        others = [f"{name} {value}" for name, value in self if isinstance(value, int) and value]
        return ", ".join([str(self.damage), self.used_as, *others])


class ShadowrunAttack(ShadowrunWeapon):
    """The `[attack]` of an injury case: one shot or blow that has hit."""

    keeps = ("successes", "strength")

    successes: int = key(1, "The attacker's successes", ge=1, le=1000)
    strength: int = key(3, "The attacker's Strength, for a code with STR", ge=1, le=MOST_ATTRIBUTE)


class Wound(Model):
    """The `[wound]` of an injury case: boxes as they stand."""

    physical: int = key(0, "Physical boxes, overflow included", ge=0, le=2 * MOST_ATTRIBUTE, title="physical boxes")
    stun: int = key(0, "Stun boxes", ge=0, le=FULL, title="stun boxes")


class ShadowrunArmor(Entry):
    catalogue = CATALOGUE["armor"]

    ballistic: Amount = key(0, "Against shots")
    impact: Amount = key(0, "Against melee and stun attacks")

    @classmethod
    def shorthand(cls, written: Any) -> dict[str, Any]:
        if written in (0, "0") and written is not False:
            return {}
        ratings = [part.strip() for part in str(written).translate(DASHES).split("/")]
        if len(ratings) != 2 or not all(re.fullmatch(r"\+?[0-9]+|-+", rating) for rating in ratings):
            raise InputError(f'cannot read {quoted(written)} as armor; write ballistic/impact, like "5/3"')
        ballistic, impact = (rating.strip("-") or 0 for rating in ratings)
        return {"ballistic": ballistic, "impact": impact}

    @field_validator("ballistic", "impact", mode="before")
    @classmethod
    def _is_a_whole_suit(cls, written: Any) -> Any:
        if str(written).strip().startswith("+"):
            raise InputError(f"{quoted(written)} adds to other armor, as a helmet does; write the total that he wears")
        return written

    def __str__(self) -> str:
        return f"{self.ballistic}/{self.impact}"


@cache
def unarmed() -> ShadowrunWeapon:
    return ShadowrunWeapon.model_validate("unarmed")

"""What a study says about a Palladium figure, his gear and his care."""

import re
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator

from sim.dice import Expression, Weighted, parse
from sim.errors import InputError
from sim.systems.contract import Care
from sim.systems.model import OR_ATTRIBUTES, Amount, Attribute, Bonus, Dice, Entry, Model, key

CATALOGUE = tomllib.loads((files(__package__) / "catalogue.toml").read_text("utf-8"))

ATTRIBUTES = ("spd", "ps", "pe", "pp")
"""In the order that a figure prefers to lose them."""
SPD, PS, PE, PP = range(4)


def _exceptional() -> Weighted:
    """3d6; on 16 to 18 add a d6; if that shows 6 add one last d6."""
    d6 = np.array([0, 1, 1, 1, 1, 1, 1]) / 6
    three = np.convolve(np.convolve(d6, d6), d6)
    bonus = np.concatenate([d6[:6], d6 * d6[6]])
    chances = np.convolve(three * (np.arange(19) >= 16), bonus)
    chances[:16] += three[:16]
    return Weighted("exceptional 3d6", tuple(chances))


def _or_exceptional(written: Any, exceptional: Weighted = _exceptional()) -> Any:  # noqa: B008
    return exceptional if isinstance(written, str) and written.strip().casefold() == "exceptional" else written


def _not_negative(dice: Expression) -> Expression:
    if dice.bounds[1] < 0:
        raise InputError(f"{dice} is always below 0")
    return dice


AttributeName = Literal["ps", "pp", "pe", "spd"]
Score = Annotated[Attribute, BeforeValidator(_or_exceptional)]
OneScore = Annotated[Score | None, OR_ATTRIBUTES]
Points = Annotated[Dice, AfterValidator(_not_negative)]
Scale = Annotated[int, Field(ge=0, le=5)]
Tags = tuple[Annotated[str, AfterValidator(lambda tag: tag.strip().casefold())], ...]


class Effect(Model):
    """A poison, radiation or illness."""

    damage: Points = key(..., "Dice for each tick")
    ticks: int = key(1, "How many times it does its damage", ge=1, le=1000)
    focus: AttributeName | None = key(None, "The attribute that it attacks first")


NO_EFFECT = Effect.model_construct(damage=Weighted("0", (1.0,)), ticks=0, focus=None)


class Weapon(Entry):
    catalogue = CATALOGUE["weapons"]
    other_names = {"md": "scale", "megadamage": "scale"}

    damage: Points = key(..., "Dice, or 0 for none. `M.D.` after them means scale 1 and `S.D.C.` scale 0")
    scale: Scale = key(0, "0 to 5. Left out, it is its wielder's")
    ranged: bool = key(False, "Whether it is shot rather than swung")
    tags: Tags = key((), "What it is made of or does, for `vulnerable_to`")
    effect: Effect | None = key(None, "A poison, radiation or illness: `damage`, `ticks`, `focus`")

    @classmethod
    def shorthand(cls, written: Any) -> dict[str, Any]:
        return cls.expand({"damage": written})

    @classmethod
    def expand(cls, written: Any) -> dict[str, Any]:
        if isinstance(written, Mapping) and isinstance(damage := written.get("damage"), str):
            unit = re.search(r"(?:(m\.?d\.?(?:c\.?)?)|s\.?d\.?c\.?)\s*$", damage, re.I)
            if unit:
                written = {"scale": 1 if unit[1] else 0, **written, "damage": damage[: unit.start()]}
        return super().expand(written)

    @property
    def wounds(self) -> bool:
        return self.damage.bounds != (0, 0)

    @property
    def affliction(self) -> Effect:
        return self.effect or NO_EFFECT

    def __str__(self) -> str:
        scale = f"scale {self.scale}" if "scale" in self.model_fields_set else "its wielder's scale"
        effect = [f"effect ({self.effect})"] if self.effect else []
        return ", ".join([str(self.damage), scale, "ranged" if self.ranged else "melee", *self.tags, *effect])


class Attack(Weapon):
    """The `[attack]` of an injury case: a weapon that has hit."""


class Armor(Entry):
    catalogue = CATALOGUE["armor"]
    other_names = {"ar": "rating", "armorrating": "rating", "mdc": "sdc, with a scale of 1"}

    rating: Amount = key(0, "Armor Rating")
    scale: Scale = key(0, "0 to 5")
    sdc: int = key(0, "The damage that it can take, in points of its own scale", ge=0, le=10**6)

    @classmethod
    def shorthand(cls, written: Any) -> dict[str, Any]:
        return {"rating": written}


class Figure(Entry):
    catalogue = CATALOGUE["figures"]
    other_names = {
        **dict.fromkeys(("strength", "physicalstrength"), "ps"),
        **dict.fromkeys(("prowess", "physicalprowess"), "pp"),
        **dict.fromkeys(("endurance", "physicalendurance"), "pe"),
        **dict.fromkeys(("ar", "armorrating"), "armor"),
        "mdc": "sdc, with a scale of 1",
    }

    attributes: Score = key("exceptional", "A number or dice for each attribute. `exceptional` is 3d6 with bonus dice")
    ps: OneScore = key(None, "Physical Strength, in place of `attributes`")
    pp: OneScore = key(None, "Physical Prowess, likewise")
    pe: OneScore = key(None, "Physical Endurance, likewise")
    spd: OneScore = key(None, "Speed, likewise")
    hero: bool = key(True, "`false` is an ordinary figure, who saves or dies")
    scale: Scale = key(0, "0 (a person) to 5")
    weapon: Weapon = key("1d4", "Dice, a catalogue name or a table")
    armor: Armor = key("none", "A rating, a catalogue name or a table")
    attacks: int = key(4, "Attacks in a 15-second round", ge=1, le=100)
    strike: Bonus = key(0, "Bonus to strike")
    parry: Bonus = key(0, "Bonus to parry and to dodge")
    initiative: Bonus = key(0, "Bonus to initiative")
    save: Bonus = key(0, "Bonus to every d20 save and d20 Coma Check")
    auto_dodge: bool = key(False, "Whether he dodges ranged attacks for free")
    triage: Literal["highest", "dump", "random"] = key("highest", "How he places wound dice")
    ignores_penalties: tuple[AttributeName, ...] = key((), "Attributes whose loss costs him no modifier")
    vulnerable_to: Tags | None = key(None, "If set, only a weapon with one of these tags harms him; `[]` is immune")
    level: int = key(1, "He has a d6 of hit points for each", ge=1, le=1000)
    sdc: Points = key("2d6+12", "Structural Damage Capacity, lost before hit points")

    @field_validator("weapon")
    @classmethod
    def _of_his_own_scale(cls, weapon: Weapon, info: ValidationInfo) -> Weapon:
        if "scale" in weapon.model_fields_set or not info.data.get("scale"):
            return weapon
        return weapon.model_copy(update={"scale": info.data["scale"]})

    @property
    def hit_dice(self) -> Expression:
        return parse(f"{self.level}d6")

    @property
    def adds_strength(self) -> bool:
        return not self.weapon.ranged and self.weapon.scale == self.scale


class PalladiumCare(Care):
    evacuate: bool = key(False, "At `rest`, whether a comatose figure is taken to a hospital until he wakes")

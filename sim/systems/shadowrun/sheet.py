"""What a study says about a Shadowrun figure, his gear, his wound and his care."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, Literal

from pydantic import PlainSerializer, PlainValidator

from sim.dice import Expression, parse
from sim.errors import InputError, quoted
from sim.systems.contract import Care
from sim.systems.model import MOST_ATTRIBUTE, OR_ATTRIBUTES, Amount, Attribute, Bonus, Entry, Model, key

from .codes import FULL, Code, read_code

CATALOGUE = tomllib.loads((files(__package__) / "catalogue.toml").read_text("utf-8"))

OneAttribute = Annotated[Attribute | None, OR_ATTRIBUTES]
DamageCode = Annotated[Code, PlainValidator(read_code), PlainSerializer(str)]


class Weapon(Entry):
    catalogue = CATALOGUE["weapons"]

    damage: DamageCode = key(..., "A damage code")
    mode: Literal["SS", "SA", "BF", "melee"] | None = key(
        None, "`SS`, `SA`, `BF` or `melee`. Left out, it is `melee` if the code has STR, else `SA`"
    )
    reach: Amount = key(0, "Reach, in melee")
    tn_modifier: Bonus = key(0, "Added to the TN of a shot; a smartlink is -2")
    recoil_comp: Amount = key(0, "Points of recoil that it cancels")

    @classmethod
    def shorthand(cls, written: Any) -> dict[str, Any]:
        return {"damage": written}

    @property
    def used_as(self) -> str:
        return self.mode or ("melee" if self.damage.adds_strength else "SA")

    @property
    def melee(self) -> bool:
        return self.used_as == "melee"

    @property
    def burst(self) -> bool:
        return self.used_as == "BF"

    @property
    def fires_twice(self) -> bool:
        return self.used_as in ("SA", "BF")

    @property
    def meets_impact(self) -> bool:
        return self.melee or self.damage.stun

    def __str__(self) -> str:
        others = [f"{name} {value}" for name, value in self if isinstance(value, int) and value]
        return ", ".join([str(self.damage), self.used_as, *others])


class Attack(Weapon):
    """The `[attack]` of an injury case: one shot or blow that has hit."""

    keeps = ("successes", "strength")

    successes: int = key(1, "The attacker's successes", ge=1, le=1000)
    strength: int = key(3, "The attacker's Strength, for a code with STR", ge=1, le=MOST_ATTRIBUTE)


class Wound(Model):
    """The `[wound]` of an injury case: boxes as they stand."""

    physical: int = key(0, "Physical boxes, overflow included", ge=0, le=2 * MOST_ATTRIBUTE)
    stun: int = key(0, "Stun boxes", ge=0, le=FULL)


class Armor(Entry):
    catalogue = CATALOGUE["armor"]

    ballistic: Amount = key(0, "Against shots")
    impact: Amount = key(0, "Against melee and stun attacks")

    @classmethod
    def shorthand(cls, written: Any) -> dict[str, Any]:
        if written in (0, "0") and written is not False:
            return {}
        if not (match := re.fullmatch(r"\s*([0-9]+)\s*/\s*([0-9]+)\s*", str(written))):
            raise InputError(f'cannot read {quoted(written)} as armor; write ballistic/impact, like "5/3"')
        return {"ballistic": match[1], "impact": match[2]}

    def __str__(self) -> str:
        return f"{self.ballistic}/{self.impact}"


class Figure(Entry):
    catalogue = CATALOGUE["figures"]
    other_names = {
        "qui": "quickness",
        "str": "strength",
        "int": "intelligence",
        "wil": "willpower",
        "will": "willpower",
    }

    attributes: Attribute = key(3, "A number or dice for each attribute")
    body: OneAttribute = key(None, "Natural Body, in place of `attributes`")
    quickness: OneAttribute = key(None, "Quickness, likewise")
    strength: OneAttribute = key(None, "Strength, likewise")
    intelligence: OneAttribute = key(None, "Intelligence, likewise")
    willpower: OneAttribute = key(None, "Willpower, likewise")
    body_bonus: Amount = key(0, "Dice from cyberware or dermal armor, to resist damage but never to heal")
    reaction_bonus: Bonus = key(0, "Added to Reaction, which is (Quickness + Intelligence) // 2")
    initiative_dice: int = key(1, "The d6s added to Reaction", ge=1, le=100)
    skill: Amount = key(4, "Dice for every attack and melee defence")
    pool_attack: Amount = key(2, "Combat Pool dice that he adds to each shot")
    weapon: Weapon = key("(STR)M Stun", "A damage code, a catalogue name or a table")
    armor: Armor = key("none", 'Ballistic/impact as `"5/3"`, a catalogue name or a table')
    pain_tolerance: Amount = key(0, "His level of pain resistance or damage compensators")
    pain_editor: bool = key(False, "Whether he has one running. Its changes to attributes are yours to make")
    trauma_damper: bool = key(False, "Whether he has one")
    magician: bool = key(False, "Magicians are harder to treat")

    @property
    def initiative(self) -> Expression:
        return parse(f"{self.initiative_dice}d6")

    @property
    def melee_weapon(self) -> Weapon:
        """With a gun in his hand he fights back unarmed."""
        return self.weapon if self.weapon.melee else _unarmed()


@cache
def _unarmed() -> Weapon:
    return Weapon.model_validate("unarmed")


class ShadowrunCare(Care):
    medic: Amount = key(0, "Biotech dice of someone at the scene")
    healer: Amount = key(0, "Dice of a Heal spell at the scene")
    doctor_skill: Amount = key(6, "The doctor's dice, to tend and to diagnose")
    long_term_magic: bool = key(False, "Whether magic aids the doctor's long-term care")

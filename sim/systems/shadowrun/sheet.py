"""What a study says about a Shadowrun figure and his care."""

from typing import Annotated

from sim.dice import Expression, parse
from sim.systems.contract import Care
from sim.systems.model import OR_ATTRIBUTES, Amount, Attribute, Bonus, key

from .entry import ShadowrunEntry
from .gear import Armor, Weapon, unarmed

OneAttribute = Annotated[Attribute | None, OR_ATTRIBUTES]


class Figure(ShadowrunEntry):
    attributes: Attribute = key(3, "A number or dice for each attribute")
    body: OneAttribute = key(None, "Natural Body, in place of `attributes`. `6(7)` gives a `body_bonus` too")
    quickness: OneAttribute = key(None, "Quickness, likewise")
    strength: OneAttribute = key(None, "Strength, likewise")
    intelligence: OneAttribute = key(None, "Intelligence, likewise")
    willpower: OneAttribute = key(None, "Willpower, likewise")
    body_bonus: Amount = key(0, "Dice from cyberware or dermal armor, to resist damage but never to heal")
    reaction: Amount = key(0, "Reaction, if you know it. At 0 it is (Quickness + Intelligence) // 2")
    reaction_bonus: Bonus = key(0, "Added to Reaction")
    initiative_dice: int = key(1, "The d6s added to Reaction. `8+2D6` gives Reaction too", ge=1, le=100)
    skill: Amount = key(4, "Dice for every attack and melee defence")
    reach: Amount = key(0, "His own Reach, added to that of whatever he fights with in melee")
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
        return self.weapon if self.weapon.melee else unarmed()


class ShadowrunCare(Care):
    medic: Amount = key(0, "Biotech dice of someone at the scene")
    healer: Amount = key(0, "Dice of a Heal spell at the scene")
    doctor_skill: Amount = key(6, "The doctor's dice, to tend and to diagnose")
    long_term_magic: bool = key(False, "Whether magic aids the doctor's long-term care")

"""A Shadowrun figure, and his care."""

import inspect
from typing import Annotated, ClassVar

from sim.systems.contract import Care
from sim.systems.fields import declared, rolled
from sim.systems.figure import Figure
from sim.systems.model import OR_ATTRIBUTES, Amount, Attribute, Bonus, key

from .entry import ShadowrunEntry
from .gear import ShadowrunArmor, ShadowrunWeapon, unarmed

OneAttribute = Annotated[Attribute | None, OR_ATTRIBUTES]
NEVER = 10**9
"""A minute that is past any horizon."""


class Runner(Figure):
    written_as = ShadowrunEntry
    house_rules_read: ClassVar = {"injury_modifier": int}

    attributes: Attribute = key(3, "A number or dice for each attribute")
    body: int = rolled(None, "Natural Body, in place of `attributes`. `6(7)` gives a `body_bonus` too", OneAttribute)
    quickness: int = rolled(None, "Quickness, likewise", OneAttribute)
    strength: int = rolled(None, "Strength, likewise", OneAttribute)
    intelligence: int = rolled(None, "Intelligence, likewise", OneAttribute)
    willpower: int = rolled(None, "Willpower, likewise", OneAttribute)
    body_bonus: Amount = key(0, "Dice from cyberware or dermal armor, to resist damage but never to heal")
    reaction: Amount = key(0, "Reaction, if you know it. At 0 it is half of Quickness + Intelligence, rounded down")
    reaction_bonus: Bonus = key(0, "Added to Reaction")
    initiative_dice: int = key(1, "The d6s added to Reaction. `8+2D6` gives Reaction too", ge=1, le=100)
    skill: Amount = key(4, "Dice for every attack and melee defence")
    reach: Bonus = key(0, "His own Reach, added to that of whatever he fights with in melee")
    pool_attack: Amount = key(2, "Combat Pool dice that he adds to each shot")
    weapon: ShadowrunWeapon = key("(STR)M Stun", "A damage code, a catalogue name or a table")
    armor: ShadowrunArmor = key("none", 'Ballistic/impact as `"5/3"`, a catalogue name or a table')
    pain_tolerance: Amount = key(0, "His level of pain resistance or damage compensators")
    pain_editor: bool = key(False, "Whether he has one running. Its changes to attributes are yours to make")
    trauma_damper: bool = key(False, "Whether he has one")
    magician: bool = key(False, "Magicians are harder to treat")
    essence: float = key(6, "The less he has, the harder he is to heal by magic", ge=0, le=1000)

    physical: int = 0
    stun: int = 0
    """The boxes filled on each track."""
    pool: int = 0
    full_pool: int = 0
    """The dice left in his Combat Pool, and what it refills to."""
    spare_successes: int = 0
    """Those of the attack that he last resisted, beyond what a deadly wound took."""
    awake: bool = False
    delirious: bool = False
    """How his consciousness tests left him, in an injury case."""

    minute: int = 0
    """His recovery's clock, from the injury."""
    worst: int = 0
    """The most physical boxes that he has had in recovery."""
    heals_at: int = NEVER
    rested: bool = False
    """The minute of his next step of healing, and whether that ends a rest or only begins one."""
    worsens_at: int = NEVER
    box_due: bool = False
    """The minute of his complication's next step, and whether it then adds a box."""
    boxes_brought: int = 0
    """The physical boxes with which he began the game, if he plays hurt."""

    def __init_subclass__(cls) -> None:
        """Plugins older than the key `essence` may use the name. Theirs takes neither our type nor a preset's value."""
        if "essence" in vars(cls):
            if "essence" in inspect.get_annotations(cls):
                cls.essence = declared(vars(cls)["essence"])  # type: ignore[assignment]
            presets = getattr(cls, "catalogue", None) or {
                name: {key: value for key, value in preset.items() if key != "essence"}
                for name, preset in cls.written_as.catalogue.items()
            }
            cls.catalogue = presets  # type: ignore[attr-defined]
        super().__init_subclass__()

    @property
    def injury_modifier(self) -> int:
        """What his wounds add to his target numbers."""
        return self._rules.injury_modifier(self)

    @property
    def toughness(self) -> int:
        """The dice that resist damage."""
        return self.body + self.body_bonus

    @property
    def stamina(self) -> int:
        """The dice that fight off stun."""
        return max(self.body, self.willpower)

    @property
    def melee_weapon(self) -> ShadowrunWeapon:
        """With a gun in his hand he fights back unarmed."""
        return self.weapon if self.weapon.melee else unarmed()


class ShadowrunCare(Care):
    medic: Amount = key(0, "Biotech dice of someone at the scene")
    healer: Amount = key(0, "Dice of a Heal spell at the scene")
    doctor_skill: Amount = key(6, "The doctor's dice, to tend and to diagnose")
    long_term_magic: bool = key(False, "Whether magic aids the doctor's long-term care")

"""What `walker` and `palladium` have in common: attributes, initiative, striking, parrying and lingering effects."""

from dataclasses import dataclass
from types import SimpleNamespace

ATTRIBUTES = ("ps", "pp", "pe", "spd")

SHEET = {
    "attributes": "exceptional",
    "hero": True,
    "scale": 0,
    "weapon": "1d4",
    "armor": 0,
    "attacks": 4,
    "strike": 0,
    "parry": 0,
    "initiative": 0,
    "save": 0,
    "auto_dodge": False,
    "triage": "highest",
    "ignores_penalties": [],
    "vulnerable_to": None,
    "level": 1,
    "sdc": "2d6+12",
}

COMA_CHANCE = {"intensive": 70, "hospital": 66, "doctor": 46, "field": 32, "rest": 18}


@dataclass(frozen=True)
class Effect:
    damage: str | int
    ticks: int = 1
    focus: str | None = None


@dataclass(frozen=True)
class Weapon:
    damage: str | int
    scale: int
    ranged: bool = False
    tags: tuple = ()
    effect: Effect | None = None

    @property
    def does_damage(self):
        return self.damage not in (0, "0")

    @property
    def strikes_on(self):
        return 8 if self.ranged else 5


@dataclass(frozen=True)
class Armor:
    rating: int = 0
    scale: int = 0
    sdc: int = 0


def read_weapon(entry, wielder_scale):
    table = dict(entry) if isinstance(entry, dict) else {"damage": entry}
    table.setdefault("scale", wielder_scale)
    if "effect" in table:
        table["effect"] = Effect(**table["effect"])
    return Weapon(**table)


def read_armor(entry):
    return Armor(**entry) if isinstance(entry, dict) else Armor(rating=entry)


def coma_bonus(pe):
    if pe < 16:
        return 0
    if pe <= 18:
        return pe - 12
    return min(30, 6 + 2 * (pe - 18))


class PalladiumFigure:
    """A fighter. A subclass supplies `state`, `down`, `take_hit`, `take_tick` and `recover`."""

    def __init__(self, game, sheet):
        self.game, self.dice, self.rules = game, game.dice, game.rules
        self.sheet = SimpleNamespace(**(SHEET | sheet))
        self.baseline = self.dice.attributes(ATTRIBUTES, SHEET | sheet)
        self.weapon = read_weapon(self.sheet.weapon, self.sheet.scale)
        self.armor = read_armor(self.sheet.armor)
        self.effect = None
        self.pending_ticks = 0

    @property
    def hurt(self):
        return self.state != "unhurt"

    @property
    def dead(self):
        return self.state == "dead"

    # Attributes

    def score(self, attribute):
        """The score that his modifiers come from."""
        return self.baseline[attribute]

    def modifier_for(self, score):
        if score >= 16:
            return min(8, (score - 14) // 2)
        if score >= 8:
            return 0
        return self.rules.penalty_by_score[score]

    def modifier(self, attribute):
        score = self.score(attribute)
        if attribute == "ps" and score >= 16:
            return score - 15
        if attribute == "spd":
            return min(0, self.modifier_for(score))
        return self.modifier_for(score)

    def saving_throw(self, modifier):
        return self.dice.d(20) + self.sheet.save + modifier

    def percentile_coma_roll(self, care_level):
        """Two out of three on percentile dice."""
        chance = COMA_CHANCE[care_level] + coma_bonus(self.baseline["pe"])
        return sum(self.dice.d(100) <= chance for _ in range(3)) >= 2

    # The round

    @staticmethod
    def turn_order(fighters, dice):
        """One entry for each attack of the round. Shuffling before the sort settles ties by chance."""
        by_initiative = sorted(dice.shuffled(fighters), key=lambda fighter: fighter.roll_initiative(), reverse=True)
        passes = max(fighter.sheet.attacks for fighter in fighters)
        return [fighter for made in range(passes) for fighter in by_initiative if made < fighter.sheet.attacks]

    def roll_initiative(self):
        return self.dice.d(20) + self.sheet.initiative + self.modifier("spd")

    def begin_round(self):
        """Nothing comes before initiative."""

    def end_round(self):
        if self.pending_ticks:
            self.pending_ticks -= 1
            if not self.dead:
                self.take_tick(max(1, self.dice.roll(self.effect.damage)))

    def end_fight(self):
        while self.pending_ticks:
            self.end_round()

    # An attack

    def act(self, foe):
        weapon = self.weapon
        natural = self.dice.d(20)
        strike = natural + self.sheet.strike + (0 if weapon.ranged else self.modifier("pp"))
        critical = self.rules.criticals and natural == 20
        if strike < weapon.strikes_on and not critical:
            return
        if not foe.defends(weapon, strike, critical):
            foe.be_struck(weapon, self.roll_damage(critical), strike)

    def defends(self, weapon, strike, critical):
        if weapon.ranged and not self.sheet.auto_dodge:
            return False
        natural = self.dice.d(20)
        if critical:
            return natural == 20
        defence = natural + self.sheet.parry + self.modifier("pp") + (self.modifier("spd") if weapon.ranged else 0)
        return defence >= strike

    def roll_damage(self, critical):
        damage = self.dice.roll(self.weapon.damage)
        if not self.weapon.ranged and self.weapon.scale == self.sheet.scale:
            damage += self.modifier("ps")
        return max(1, damage) * (2 if critical else 1)

    def can_be_harmed_by(self, weapon):
        return self.sheet.vulnerable_to is None or any(tag in self.sheet.vulnerable_to for tag in weapon.tags)

    def be_struck(self, weapon, damage, strike):
        if not self.can_be_harmed_by(weapon):
            return
        if weapon.does_damage:
            self.take_hit(damage, weapon.scale, strike)
        if weapon.effect:
            self.effect, self.pending_ticks = weapon.effect, weapon.effect.ticks

    # An injury case

    def suffer_injury_case(self, study):
        """Take one attack that is known to have hit. Returns the family's extra metrics, of which there are none."""
        weapon = read_weapon(study["attack"], wielder_scale=0)
        strike = self.dice.pick(range(weapon.strikes_on, 21))
        self.be_struck(weapon, max(1, self.dice.roll(weapon.damage)), strike)
        self.end_fight()
        return {}

    def readings_at_horizon(self):
        return {}

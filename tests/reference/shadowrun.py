"""Shadowrun's condition monitor and combat turn, with the house rules on staying conscious."""

import re
from dataclasses import dataclass
from types import SimpleNamespace

from .shadowrun_recovery import Patient, aid_modifiers
from .shadowrun_wounds import BOXES, FULL, LEVELS, level_of, staged

ATTRIBUTES = ("body", "quickness", "strength", "intelligence", "willpower")
UNARMED = "(STR)M Stun"

SHEET = {
    "attributes": 3,
    "body_bonus": 0,
    "reaction_bonus": 0,
    "initiative_dice": 1,
    "skill": 4,
    "pool_attack": 2,
    "weapon": UNARMED,
    "armor": "0/0",
    "pain_tolerance": 0,
    "pain_editor": False,
    "trauma_damper": False,
    "magician": False,
}

DAMAGE_CODE = re.compile(r"(?:(?P<power>\d+)|\(str(?P<plus>[+-]\d+)?\))(?P<level>[lmsd])(?P<stun>stun)?")
RECOIL_BY_SHOT = {"SS": [0], "SA": [0, 1], "BF": [3, 6]}


@dataclass(frozen=True)
class Weapon:
    power: int
    level: str
    stun: bool
    mode: str
    reach: int
    tn_modifier: int
    recoil_comp: int


def read_weapon(entry, strength):
    table = entry if isinstance(entry, dict) else {"damage": entry}
    code = DAMAGE_CODE.fullmatch(table["damage"].lower().replace(" ", ""))
    return Weapon(
        power=int(code["power"]) if code["power"] else strength + int(code["plus"] or 0),
        level=LEVELS["lmsd".index(code["level"])],
        stun=bool(code["stun"]),
        mode=table.get("mode", "SA" if code["power"] else "melee"),
        reach=table.get("reach", 0),
        tn_modifier=table.get("tn_modifier", 0),
        recoil_comp=table.get("recoil_comp", 0),
    )


def read_armor(entry):
    """The ballistic and impact ratings."""
    if isinstance(entry, dict):
        return entry.get("ballistic", 0), entry.get("impact", 0)
    ballistic, impact = entry.split("/")
    return int(ballistic), int(impact)


def net_steps(attack, resistance):
    """A level for every two net successes: up for the attacker's, down for the target's."""
    if attack >= resistance:
        return (attack - resistance) // 2
    return -((resistance - attack) // 2)


class Runner:
    STATES = ("unhurt", "stunned", *LEVELS, "dead")

    def __init__(self, game, sheet):
        self.game, self.dice, self.rules = game, game.dice, game.rules
        self.sheet = SimpleNamespace(**(SHEET | sheet))
        scores = self.dice.attributes(ATTRIBUTES, SHEET | sheet)
        self.body, self.willpower = scores["body"], scores["willpower"]
        self.resistance_dice = self.body + self.sheet.body_bonus
        self.reaction = (scores["quickness"] + scores["intelligence"]) // 2 + self.sheet.reaction_bonus
        self.full_pool = (scores["quickness"] + scores["intelligence"] + self.willpower) // 2
        self.weapon = read_weapon(self.sheet.weapon, scores["strength"])
        self.melee_weapon = self.weapon if self.weapon.mode == "melee" else read_weapon(UNARMED, scores["strength"])
        self.ballistic, self.impact = read_armor(self.sheet.armor)
        self.make_whole()

    def make_whole(self):
        self.stun = self.physical = 0
        self.passed_out = False
        self.pool = self.full_pool

    # The condition monitor

    @property
    def hurt(self):
        return self.stun > 0 or self.physical > 0

    @property
    def dead(self):
        return self.physical > FULL + self.body

    @property
    def state(self):
        if self.dead:
            return "dead"
        if self.physical:
            return level_of(self.physical)
        return "stunned" if self.stun else "unhurt"

    @property
    def down(self):
        if self.dead:
            return True
        if self.rules.consciousness_tests:
            return self.passed_out or self.overwhelmed_by(self.physical)
        return self.physical >= FULL or (self.stun >= FULL and not self.sheet.pain_editor)

    def numb_to(self, boxes):
        return self.sheet.pain_editor or self.sheet.pain_tolerance >= max(FULL, boxes)

    def overwhelmed_by(self, boxes):
        return boxes >= FULL and not self.numb_to(boxes)

    def track_modifier(self, boxes):
        if boxes <= self.sheet.pain_tolerance:
            return 0
        return {"light": 1, "moderate": 2, "serious": 3, "deadly": self.rules.deadly_modifier}[level_of(boxes)]

    @property
    def stun_modifier(self):
        return 0 if self.sheet.pain_editor else self.track_modifier(self.stun)

    @property
    def physical_modifier(self):
        return self.track_modifier(self.physical)

    @property
    def injury_modifier(self):
        return self.stun_modifier + self.physical_modifier

    def take_wound(self, level, stun):
        if level is None:
            return
        boxes = BOXES[level]
        damped = self.sheet.trauma_damper and (self.rules.damper_with_editor or not self.sheet.pain_editor)
        if stun:
            self.add_stun(boxes - 1 if damped else boxes)
        elif damped:
            self.physical += boxes - 1
            self.add_stun(1)
        else:
            self.physical += boxes

    def add_stun(self, boxes):
        for _ in range(boxes):
            if self.stun < FULL:
                self.stun += 1
            else:
                self.physical += 1

    # Staying conscious

    def consciousness_tn(self, own_modifier):
        left_out = 0 if self.rules.own_modifier_counts else own_modifier
        return self.rules.consciousness_target + self.injury_modifier - left_out

    def physical_test(self):
        """The dice and the target number."""
        return self.body, self.consciousness_tn(self.physical_modifier)

    def stun_test(self):
        """The dice and the target number."""
        return max(self.body, self.willpower), self.consciousness_tn(self.stun_modifier)

    def test_consciousness_with_medic(self):
        """Make each test that his wounds call for, away from any fight."""
        owed = []
        if self.overwhelmed_by(self.physical):
            owed.append(self.physical_test())
        if self.overwhelmed_by(self.stun):
            owed.append(self.stun_test())
        for earlier_rolls, (own_dice, tn) in enumerate(owed):
            holds_on = self.dice.passes(own_dice, tn)
            kept_awake = self.dice.passes(self.game.care.medic, tn + aid_modifiers(self) + 2 * earlier_rolls)
            if not (holds_on or kept_awake):
                self.passed_out = True

    # The combat turn

    @staticmethod
    def turn_order(fighters, dice):
        """One entry for each action of the turn. Shuffling first leaves the last ties to chance."""
        scores = {fighter: fighter.roll_initiative() for fighter in dice.shuffled(fighters)}
        order = []
        while max(scores.values()) > 0:
            fastest = max(scores, key=lambda fighter: (scores[fighter], fighter.reaction))
            order.append(fastest)
            scores[fastest] -= 10
        return order

    def roll_initiative(self):
        reaction = self.reaction - self.injury_modifier
        return reaction + self.dice.total(self.sheet.initiative_dice, 6) if reaction > 0 else 0

    def begin_round(self):
        if self.rules.consciousness_tests and self.overwhelmed_by(self.stun):
            self.passed_out = not self.dice.passes(*self.stun_test())

    def end_round(self):
        """Nothing lingers from turn to turn."""

    def end_fight(self):
        self.pool = self.full_pool

    def spend_pool(self, wanted):
        spent = min(wanted, self.pool)
        self.pool -= spent
        return spent

    def act(self, foe):
        self.pool = self.full_pool
        straining = self.physical >= FULL  # only the numb are still standing by then
        if self.weapon.mode == "melee":
            self.melee(foe)
        else:
            for recoil in RECOIL_BY_SHOT[self.weapon.mode]:
                if not foe.down:
                    self.shoot(foe, recoil)
        if straining and not self.dead:
            self.strain()

    def strain(self):
        if self.dice.successes(self.resistance_dice, self.physical) < 2:
            self.take_wound("light", stun=False)

    def armor_against(self, weapon):
        return self.impact if weapon.stun or weapon.mode == "melee" else self.ballistic

    # Shooting

    def shoot(self, foe, recoil):
        weapon, skill = self.weapon, self.sheet.skill
        tn = self.rules.range_tn + weapon.tn_modifier + self.injury_modifier + max(0, recoil - weapon.recoil_comp)
        successes = self.dice.successes(skill + self.spend_pool(min(self.sheet.pool_attack, skill)), tn)
        if successes:
            foe.resist_shot(weapon, successes, burst=weapon.mode == "BF", pool_dice=foe.spend_pool(foe.pool))

    def resist_shot(self, weapon, successes, burst, pool_dice):
        power, level = (weapon.power + 3, staged(weapon.level, 1)) if burst else (weapon.power, weapon.level)
        tn = power - self.armor_against(weapon)
        dodged = self.dice.successes(pool_dice, tn)
        if dodged > successes:
            return
        resisted = dodged + self.dice.successes(self.resistance_dice, tn)
        self.take_wound(staged(level, net_steps(successes, resisted)), weapon.stun)

    # Melee

    def melee(self, foe):
        attack, defence = self.melee_test(foe), foe.melee_test(self)
        if defence > attack:
            self.resist_blow(foe.melee_weapon, lead=defence - attack)
        elif attack > 0:
            foe.resist_blow(self.melee_weapon, lead=attack - defence)

    def melee_test(self, foe):
        tn = 4 + self.injury_modifier + foe.melee_weapon.reach - self.melee_weapon.reach
        return self.dice.successes(self.sheet.skill + self.spend_pool(self.sheet.skill), tn)

    def resist_blow(self, weapon, lead):
        level = staged(weapon.level, lead // 2)
        resisted = self.dice.successes(self.resistance_dice, weapon.power - self.impact)
        self.take_wound(staged(level, -(resisted // 2)), weapon.stun)

    # An injury case, and afterwards

    def suffer_injury_case(self, study):
        """Start from the study's wound or take its attack. Returns the family's extra metrics."""
        if "wound" in study:
            self.physical, self.stun = study["wound"].get("physical", 0), study["wound"].get("stun", 0)
        else:
            weapon = read_weapon(study["attack"], strength=SHEET["attributes"])
            self.resist_shot(weapon, study["attack"].get("successes", 1), burst=False, pool_dice=0)
        if self.rules.consciousness_tests:
            self.test_consciousness_with_medic()
            awake = not (self.dead or self.passed_out)
        else:
            awake = not self.down
        return {"awake": awake, "delirious": awake and self.physical - FULL > self.body / 2}

    def recover(self):
        return Patient(self).recover()

    def readings_at_horizon(self):
        return {"boxes_left": None if self.dead else self.physical}

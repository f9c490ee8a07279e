"""Shadowrun after the fight: first aid, bleeding, stun, healing and complications, on a clock of whole minutes."""

import math
from collections import namedtuple

from .dice import count_successes
from .recovery import DEATH, NEVER, Recovery
from .shadowrun_wounds import BOXES_A_LEVEL_DOWN, FULL, level_of

HOUR = 60
DAY = 24 * HOUR

Step = namedtuple("Step", "minute happen")
NO_STEP = Step(NEVER, None)


class Died(Exception):
    """Ends a recovery at whatever step it has reached."""


class OutOfTime(Exception):
    """Ends a recovery at the horizon."""


def whole_minutes(minutes):
    """Round down, but not for a floating-point hair: 4.1 hours are 246 minutes."""
    return math.floor(round(minutes, 6))


def band(attribute):
    if attribute <= 3:
        return 0
    if attribute <= 6:
        return -1
    return -2 if attribute <= 9 else -3


def aid_modifiers(runner):
    return band(runner.body) + (2 if runner.sheet.magician else 0)


class Patient:
    """One runner's recovery. It works on his own condition monitor, which afterwards shows what was left."""

    def __init__(self, runner):
        self.runner, self.dice, self.rules, self.care = runner, runner.dice, runner.rules, runner.game.care
        self.now = 0
        self.horizon = whole_minutes(runner.game.horizon_days * DAY)
        self.doctor_arrives = NEVER if self.care.level == "rest" else whole_minutes(self.care.delay_hours * HOUR)
        self.worst = runner.physical
        self.maimed = False
        self.next_healing = self.next_complication = NO_STEP
        self.box_due = False

    def recover(self):
        if self.runner.dead:
            return DEATH
        try:
            self.treat_at_scene()
            if self.runner.physical >= FULL and not self.stabilises():
                self.bleed()
            self.sleep_off_stun()
            if self.worst >= FULL:
                self.maimed = self.dice.successes(self.runner.resistance_dice, 4) < 2
            if self.runner.physical:
                self.convalesce()
        except Died:
            return DEATH
        except OutOfTime:
            return Recovery(NEVER, maimed=self.maimed)
        return Recovery(self.now / DAY, maimed=self.maimed)

    @property
    def doctor_present(self):
        return self.now >= self.doctor_arrives

    @property
    def level(self):
        return level_of(self.runner.physical)

    def wait_until(self, minute):
        if minute > self.horizon:
            raise OutOfTime
        self.now = minute

    def gain_box(self):
        self.runner.physical += 1
        self.worst = max(self.worst, self.runner.physical)
        if self.runner.dead:
            raise Died

    def drop_a_level(self):
        self.runner.physical = BOXES_A_LEVEL_DOWN[self.level]

    # At the scene

    def aid_succeeds(self, skill, level):
        return self.dice.passes(skill, self.rules.aid_tn[level] + aid_modifiers(self.runner))

    def treat_at_scene(self):
        if 0 < self.runner.physical < FULL and self.aid_succeeds(self.care.medic, self.level):
            self.drop_a_level()
        self.runner.physical = max(0, self.runner.physical - self.dice.successes(self.care.healer, 4))

    def stabilises(self):
        by_medic = self.dice.passes(self.care.medic, 10 + aid_modifiers(self.runner))
        return by_medic or self.dice.passes(self.runner.body, 10)

    def bleed(self):
        """This keeps its own time: the clock stays at the minute of the injury."""
        minute = self.rules.bleed_minutes
        while minute <= min(self.doctor_arrives, self.horizon):
            self.gain_box()
            minute += self.rules.bleed_minutes

    # Stun

    def tended(self):
        skill = self.care.doctor_skill if self.doctor_present else self.care.medic
        return self.aid_succeeds(skill, level_of(self.runner.stun))

    def sleep_off_stun(self):
        runner = self.runner
        if not runner.stun:
            return
        guarded = self.tended()
        while runner.stun:
            successes = self.dice.successes(max(runner.body, runner.willpower), 2 + runner.injury_modifier)
            if successes:
                self.wait_until(self.now + HOUR // successes)
                runner.stun -= 1
            else:
                self.wait_until(self.now + HOUR)
                if self.rules.stun_complications and not guarded:
                    self.gain_box()
                guarded = self.tended()

    # Physical wounds

    def convalesce(self):
        """Healing and any complication run side by side. Each books its next step, and healing wins a tie."""
        needs_doctor, complicated = self.assess()
        if needs_doctor:
            self.wait_for_doctor()
        else:
            self.next_healing = Step(self.now, self.begin_healing)
        if complicated:
            self.next_complication = Step(self.now, self.complication_acts)
        while self.runner.physical:
            healing_first = self.next_healing.minute <= self.next_complication.minute
            step = self.next_healing if healing_first else self.next_complication
            self.wait_until(step.minute)
            step.happen()

    def assess(self):
        """Whether he needs a doctor, and whether he has a complication."""
        thrown = self.dice.throw(self.runner.body)
        needs_doctor = self.fails_wound_table(thrown, self.runner.physical)
        if self.rules.complication_roll == "separate":
            thrown = self.dice.throw(self.runner.body)
        complicated = self.rules.complications and (needs_doctor or self.fails_wound_table(thrown, self.worst))
        return needs_doctor, complicated

    def fails_wound_table(self, thrown, boxes):
        return boxes >= FULL or count_successes(thrown, self.rules.wound_table[level_of(boxes)]) == 0

    def wait_for_doctor(self):
        self.next_healing = Step(max(self.now, self.doctor_arrives), self.begin_healing)

    def doctoring_modifier(self):
        if not self.doctor_present:
            return 0
        runner, table = self.runner, self.rules.doctoring
        modifier = band(runner.body) + band(runner.willpower)
        if runner.sheet.magician:
            modifier += table["magician"]
        if self.care.long_term_magic:
            modifier += table["long_term_magic"]
        if self.care.level != "intensive" or runner.physical >= FULL:
            modifier += table[self.care.level]
        return modifier

    def begin_healing(self):
        if not self.runner.physical:
            return
        if self.rules.healing == "stages":
            self.begin_stage()
        else:
            self.begin_rest()

    def begin_stage(self):
        rules = self.rules
        tn = rules.stage_tn[self.level] + self.doctoring_modifier()
        if rules.stage_injury_modifier:
            tn += self.runner.injury_modifier
        base = whole_minutes(rules.stage_base_hours[self.level] * HOUR)
        minimum = whole_minutes(rules.stage_minimum_hours[self.level] * HOUR)
        successes = self.dice.successes(self.runner.body, tn)
        if successes:
            self.next_healing = Step(self.now + max(minimum, base // successes), self.end_stage)
        elif rules.zero_successes == "double":
            self.next_healing = Step(self.now + 2 * base, self.end_stage)
        elif rules.zero_successes == "base":
            self.next_healing = Step(self.now + base, self.end_stage)
        else:
            self.next_healing = Step(self.now + base, self.begin_stage)

    def end_stage(self):
        self.drop_a_level()
        self.begin_healing()

    def begin_rest(self):
        self.next_healing = Step(self.now + whole_minutes(self.rules.box_days[self.level] * DAY), self.end_rest)

    def end_rest(self):
        boxes = self.runner.physical if self.rules.overflow_counts else min(FULL, self.runner.physical)
        if self.dice.passes(self.runner.body, boxes + self.rules.box_penalty[self.level] + self.doctoring_modifier()):
            self.runner.physical -= 1
        self.begin_healing()

    # A complication

    def diagnosed(self):
        if self.rules.diagnosis == "automatic":
            return True
        return self.dice.successes(self.care.doctor_skill, 4) >= self.runner.injury_modifier

    def complication_acts(self):
        if self.doctor_present and self.diagnosed():
            self.next_complication = NO_STEP
            return
        if self.box_due:
            self.gain_box()
            if self.runner.physical >= FULL and not self.doctor_present:
                self.wait_for_doctor()
        successes = self.dice.successes(self.runner.physical, self.runner.body)
        self.box_due = successes > 0
        self.next_complication = Step(self.now + (DAY // successes if successes else DAY), self.complication_acts)

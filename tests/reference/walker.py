"""The `walker` ruleset: save against the damage, or lose attributes."""

import math

from .palladium import ATTRIBUTES, PalladiumFigure
from .recovery import DEATH, NEVER, UNHARMED, UNHEALED, well_after

TRIAGE_ORDER = ("spd", "ps", "pe", "pp")
STATE_BY_ZEROES = ("wounded", "minor", "severe", "coma", "coma")


class WalkerFigure(PalladiumFigure):
    STATES = ("unhurt", "wounded", "minor", "severe", "coma", "dead")

    def __init__(self, game, sheet):
        super().__init__(game, sheet)
        self.make_whole()

    def make_whole(self):
        self.current = dict(self.baseline)
        self.state = "unhurt"

    @property
    def down(self):
        return self.state not in ("unhurt", "wounded")

    def score(self, attribute):
        if self.rules.wound_penalties and attribute not in self.sheet.ignores_penalties:
            return self.current[attribute]
        return self.baseline[attribute]

    # The save

    def take_hit(self, damage, scale, strike):
        save = self.save_against_harm(max(0, self.armor.rating - self.rules.armor_offset))
        if self.sheet.hero or self.rules.scale_for_ordinary:
            steps = scale - max(self.sheet.scale, self.armor.scale)
            if steps > 0:
                damage *= self.rules.scale_factor**steps
            else:
                save *= self.rules.scale_factor**-steps
        if save < damage:
            self.fail_save(damage - save)

    def take_tick(self, damage):
        save = self.save_against_harm(armor_bonus=0)
        if save < damage:
            self.fail_save(damage - save, self.effect.focus)

    def save_against_harm(self, armor_bonus):
        pe_modifier = self.modifier("pe") if self.rules.pe_modifies_save else 0
        return max(1, self.saving_throw(pe_modifier + armor_bonus))

    def fail_save(self, margin, focus=None):
        if not self.sheet.hero:
            self.state = "dead"
            return
        count = math.ceil(margin / self.rules.margin_per_die)
        wound_dice = [self.dice.d(self.rules.wound_die) for _ in range(count)]
        if self.obliterated_by(wound_dice):
            self.state = "dead"
        else:
            self.take_wound(wound_dice, self.forced_attributes(focus))

    def obliterated_by(self, wound_dice):
        blow = len(wound_dice) if self.rules.obliteration == "count" else sum(wound_dice)
        scores = self.current if self.rules.obliteration == "current" else self.baseline
        return blow >= sum(scores.values())

    # Wound dice

    def forced_attributes(self, focus):
        """The attributes that this injury empties, in order, before he has any say."""
        if focus:
            return [focus]
        if self.hurt or not self.rules.first_wound_random:
            return []
        by_chance = self.dice.shuffled(ATTRIBUTES)  # the d4, and each later pick among those left
        return by_chance if self.rules.carry_over == "random" else by_chance[:1]

    def take_wound(self, wound_dice, forced=()):
        for die in wound_dice:
            self.place(die, forced)
        self.state = max(self.state, STATE_BY_ZEROES[len(self.zeroed())], key=self.STATES.index)

    def place(self, pips, forced):
        while pips and any(self.current.values()):
            still_forced = [attribute for attribute in forced if self.current[attribute] > 0]
            attribute = still_forced[0] if still_forced else self.triage(pips)
            lost = min(pips, self.current[attribute])
            self.current[attribute] -= lost
            pips -= lost

    def triage(self, pips):
        choices = [attribute for attribute in TRIAGE_ORDER if self.current[attribute] > 0]
        if self.sheet.triage == "random":
            return self.dice.pick(choices)
        if self.sheet.triage == "dump":
            for attribute in choices:
                if self.current[attribute] > pips:
                    return attribute
        return max(choices, key=self.current.get)

    def zeroed(self):
        return [attribute for attribute in ATTRIBUTES if self.current[attribute] == 0]

    # Recovery, in hours from the injury

    @property
    def horizon_hour(self):
        return self.game.horizon_days * 24

    def recover(self):
        if self.dead:
            return DEATH
        if not self.hurt:
            return UNHARMED
        if self.state == "coma":
            return self.lie_in_coma(since=0)
        self.come_round()
        delay = self.game.care.delay_hours
        for hour in every(24, after=0, until=min(delay, self.horizon_hour)):
            self.risk_sepsis()
            if self.state == "coma":
                return self.lie_in_coma(since=hour)
        return well_after(delay / 24 + self.rest_days(self.state), self.game.horizon_days)

    def come_round(self):
        for attribute in self.zeroed():
            self.current[attribute] = max(1, self.baseline[attribute] // 2) if self.state == "minor" else 1

    def risk_sepsis(self):
        if self.saving_throw(self.modifier("pe")) < self.rules.disease_target:
            self.take_wound([self.dice.d(self.rules.wound_die)])

    def rest_days(self, state):
        return self.rules.unsupervised_days[state] if self.game.care.level == "rest" else self.rules.rest_days[state]

    def lie_in_coma(self, since):
        care = self.game.care
        admitted = NEVER if care.level == "rest" and not care.evacuate else care.delay_hours
        if not self.coma_check("rest"):
            return DEATH
        for _ in every(1, after=since, until=min(admitted, self.horizon_hour)):
            if not self.coma_check("rest"):
                return DEATH
        for hour in every(self.rules.coma_wake_hours, after=admitted, until=self.horizon_hour):
            if self.coma_check("hospital"):
                return self.wake_from_coma(hour)
        return UNHEALED

    def coma_check(self, care_level):
        if self.rules.coma_check == "percentile":
            return self.percentile_coma_roll(care_level)
        return self.baseline_save() >= self.rules.coma_target

    def baseline_save(self):
        return self.saving_throw(self.modifier_for(self.baseline["pe"]))

    def wake_from_coma(self, hour):
        maimed = self.baseline_save() < self.rules.crippling_target
        days = self.rest_days("coma") + self.rest_days("severe") + (self.rules.crippled_days if maimed else 0)
        return well_after(hour / 24 + days, self.game.horizon_days, maimed)


def every(hours, after, until):
    """The end of each full period of so many hours, `until` included."""
    periods = 1
    while after + periods * hours <= until:
        yield after + periods * hours
        periods += 1

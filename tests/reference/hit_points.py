"""The `palladium` ruleset: armor, S.D.C. and hit points."""

from .palladium import PalladiumFigure
from .recovery import DEATH, UNHARMED, UNHEALED, well_after

TICK_SAVE_TARGET = 14


class HitPointFigure(PalladiumFigure):
    STATES = ("unhurt", "wounded", "coma", "dead")

    def __init__(self, game, sheet):
        super().__init__(game, sheet)
        self.full_hit_points = self.baseline["pe"] + self.dice.total(self.sheet.level, 6)
        self.full_sdc = max(0, self.dice.roll(self.sheet.sdc))
        self.make_whole()

    def make_whole(self):
        self.hit_points, self.sdc, self.armor_sdc = self.full_hit_points, self.full_sdc, self.armor.sdc

    @property
    def state(self):
        if self.hit_points < -self.baseline["pe"]:
            return "dead"
        if self.hit_points <= 0:
            return "coma"
        if self.hit_points < self.full_hit_points or self.sdc < self.full_sdc:
            return "wounded"
        return "unhurt"

    @property
    def down(self):
        return self.state in ("coma", "dead")

    # Damage

    def point_at(self, scale):
        """What one point at this scale is worth in a person's points."""
        return self.rules.scale_factor**scale

    def take_hit(self, damage, scale, strike):
        points = damage * self.point_at(scale)
        if self.armor_sdc > 0 and (strike <= self.armor.rating or self.armor.scale > 0):
            points = self.through_armor(points)
        own_points = points // self.point_at(self.sheet.scale)
        off_sdc = min(own_points, self.sdc)
        self.sdc -= off_sdc
        self.hit_points -= own_points - off_sdc

    def through_armor(self, points):
        """Wear the armor down, and return what it could not hold."""
        armor_points = points // self.point_at(self.armor.scale)
        held = min(armor_points, self.armor_sdc)
        self.armor_sdc -= held
        return (armor_points - held) * self.point_at(self.armor.scale)

    def take_tick(self, damage):
        if self.saving_throw(self.modifier("pe")) < TICK_SAVE_TARGET:
            self.hit_points -= damage

    # Recovery

    def recover(self):
        if self.dead:
            return DEATH
        if not self.hurt:
            return UNHARMED
        if self.state == "coma":
            return self.lie_in_coma()
        return self.heal_from(self.game.care.delay_hours)

    def lie_in_coma(self):
        """He has as many hours as he has PE, and a try for each of them that he spends under care."""
        last_hour, horizon = self.baseline["pe"], self.game.horizon_days * 24
        hour = self.game.care.delay_hours + 1
        while hour <= min(last_hour, horizon):
            if self.percentile_coma_roll(self.game.care.level):
                self.hit_points = 1
                return self.heal_from(hour)
            hour += 1
        return DEATH if last_hour <= horizon else UNHEALED

    def heal_from(self, hour):
        supervised = self.game.care.level != "rest"
        days = 0
        while self.hit_points < self.full_hit_points or self.sdc < self.full_sdc:
            days += 1
            self.hit_points += 4 if supervised and days > 2 else 2
            self.sdc += 6 if supervised else 4
        return well_after(hour / 24 + days, self.game.horizon_days)

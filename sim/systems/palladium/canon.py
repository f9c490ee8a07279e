"""The `palladium` ruleset: hit points, S.D.C. and mega-damage, as published."""

from collections.abc import Iterable, Sequence

import numpy as np

from sim.arrays import Bools, Ints, ceil_div, only
from sim.systems.figures import Column
from sim.systems.model import Amount, Model
from sim.systems.settings import setting
from sim.systems.sheets import Sheets

from .coma import COMA_CHANCE, Percent, coma_try
from .combat import MELEE_NEEDS, RANGED_NEEDS, Combat, Fighters
from .gear import Attack
from .review import review_palladium
from .sheet import PE, Figure, PalladiumCare

UNHURT, WOUNDED, COMA, DEAD = range(4)


class ChanceByCare(Model):
    intensive: Percent
    hospital: Percent
    doctor: Percent
    field: Percent
    rest: Percent


class Characters(Fighters):
    """Every pool is counted in points of its owner's scale."""

    hit_points, full_hit_points = Column(np.int64), Column(np.int64)
    sdc, full_sdc = Column(np.int64), Column(np.int64)
    armor_sdc = Column(np.int64)


class Palladium(Combat):
    """Palladium as published: armor, S.D.C. and hit points wear away, and mega-damage counts a hundredfold."""

    states = ("unhurt", "wounded", "coma", "dead")
    figures = Characters
    ignores = ("hero", "triage", "ignores_penalties", "focus", "care.evacuate")
    assumed = (
        "Mega-damage is one step of scale.",
        "In an injury case the strike total is even over 5 to 20, or 8 to 20 at range.",
        "A tick comes once a round and ignores armor and scale.",
    )
    not_modelled = ("Rolling with a blow, paired weapons and other combat moves", "Blood loss", "Running away")

    scale_factor: int = setting(100, "What one step of scale multiplies a point by", basis="canon", ge=1, le=10**6)
    poison_target: Amount = setting(14, "The save that shrugs off a tick", basis="canon")
    coma_chance: ChanceByCare = setting(COMA_CHANCE, "The percent chance on each d100 of a coma try", basis="canon")

    def make(self, figures: Characters) -> None:
        """He has at least 1 hit point."""
        super().make(figures)
        hit_points = self.roll_pool(figures, figures.sheet.hit_points, "hit points")
        figures.hit_points = figures.full_hit_points = np.maximum(hit_points, 1)
        figures.sdc = figures.full_sdc = np.maximum(self.roll_pool(figures, figures.sheet.sdc, "S.D.C."), 0)
        figures.armor_sdc = figures.sheet.armor.sdc

    def roll_pool(self, figures: Characters, pool: Sheets, what: str) -> Ints:
        """Its dice, and his PE as many times as it says."""
        return figures.roll(pool.dice, what) + pool.times_pe * figures.baseline[PE]

    def point(self, scale: Ints) -> Ints:
        """What one point at this scale is worth at scale 0."""
        return self.scale_factor ** scale.astype(np.int64)

    def hit(self, target: Characters, damage: Ints, scale: Ints, strike: Ints) -> None:
        """What gets past armor and hide comes off S.D.C., then hit points. Less than a point of his is nothing."""
        damage = self.past_armor(target, damage * self.point(scale), strike) // self.point(target.sheet.scale)
        glances = (damage > 0) & (strike <= target.sheet.natural_armor) & (target.sheet.natural_armor > 0)
        target.note("takes it on his natural armor", glances)
        target, damage = only((damage > 0) & ~glances, target, damage)
        soaked = np.minimum(damage, target.sdc)
        target.sdc -= soaked
        self.lose_hit_points(target, damage - soaked)

    def past_armor(self, target: Characters, damage: Ints, strike: Ints) -> Ints:
        """Armor with S.D.C. left takes a strike of at most its rating, or any strike if it has a scale."""
        armor, left = target.sheet.armor, target.armor_sdc
        covers = (left > 0) & ((strike <= armor.rating) | (armor.scale > 0))
        point = self.point(armor.scale)
        taken = damage // point * covers
        target.armor_sdc = np.maximum(left - taken, 0)
        target.note("takes it on his armor, which has {left} left", covers, left=lambda: target.armor_sdc)
        return np.where(covers, np.maximum(taken - left, 0) * point, damage)

    def tick(self, target: Characters, damage: Ints, effect: Sheets) -> None:
        """Straight off hit points, unless he saves."""
        save = target.d(20, "save") + target.sheet.save + target.pe_modifier
        self.lose_hit_points(*only(save < self.poison_target, target, damage))

    def lose_hit_points(self, target: Characters, damage: Ints) -> None:
        """A coma at 0 or fewer, and death below minus his PE."""
        target.hit_points = left = target.hit_points - damage
        target.note("has {sdc} S.D.C. and {left} hit points", sdc=lambda: target.sdc, left=left)
        target.suffer(WOUNDED + (left <= 0) + (left < -target.baseline[PE]), down=left <= 0)

    def strike_that_hit(self, target: Fighters, ranged: Bools) -> Ints:
        """Any total that would have hit, evenly."""
        in_melee = target.d(21 - MELEE_NEEDS, "strike in melee, from 5", where=~ranged) + (MELEE_NEEDS - 1)
        at_range = target.d(21 - RANGED_NEEDS, "strike at range, from 8", where=ranged) + (RANGED_NEEDS - 1)
        return np.where(ranged, at_range, in_melee)

    def recover(self, patient: Characters, care: PalladiumCare, horizon_days: float) -> None:
        """The delay, any hours in a coma, and the days that the slower pool needs."""
        patient.downtime = care.delay_hours / 24
        self.coma(patient[patient.state == COMA], care, horizon_days)
        patient = patient[np.isfinite(patient.downtime)]
        patient.downtime += self.healing_days(
            patient.full_hit_points - patient.hit_points, patient.full_sdc - patient.sdc, care.level != "rest"
        )

    def coma(self, patient: Characters, care: PalladiumCare, horizon_days: float) -> None:
        """One try after each hour of care. He wakes with 1 hit point, or dies PE hours after the injury."""
        pe = patient.baseline[PE]
        hour = care.delay_hours + patient.tries(coma_try(getattr(self.coma_chance, care.level), pe), "wake from coma")
        wakes = hour <= pe
        patient.note("wakes at hour {hour}", wakes, hour=hour)
        patient.note("does not wake within {pe} hours", ~wakes, pe=pe)
        patient.dead = ~wakes & (pe <= 24 * horizon_days)
        patient.downtime = np.where(wakes, hour / 24, np.inf)
        patient.hit_points = 1

    def healing_days(self, hit_points: Ints, sdc: Ints, supervised: bool) -> Ints:
        """Supervised: 2 hit points on each of two days, then 4, and 6 S.D.C. a day. Otherwise 2 and 4."""
        if not supervised:
            return np.maximum(ceil_div(hit_points, 2), ceil_div(sdc, 4))
        early = np.minimum(hit_points, 4)
        return np.maximum(ceil_div(early, 2) + ceil_div(hit_points - early, 4), ceil_div(sdc, 6))

    def review(self, sheets: Sequence[Figure], harm: Attack | None) -> Iterable[str]:
        return review_palladium(self, sheets, harm)

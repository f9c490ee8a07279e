"""The `palladium` ruleset: hit points, S.D.C. and mega-damage, as published."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from sim.systems.figure import Figure
from sim.systems.house import Moment
from sim.systems.metrics import built_in_metric
from sim.systems.model import INSTANT, Amount, Model
from sim.systems.settings import setting

from .codes import Pool
from .coma import COMA_CHANCE, Percent, PercentileComa
from .combat import MELEE_NEEDS, RANGED_NEEDS, Blow, PalladiumCombat
from .gear import Attack, Effect
from .review import review_figures
from .sheet import Fighter, PalladiumCare


class ChanceByCare(Model):
    intensive: Percent
    hospital: Percent
    doctor: Percent
    field: Percent
    rest: Percent


class Character(Fighter):
    """A figure whose hit points, S.D.C. and armor wear away. Each is counted in points of its owner's scale."""

    hit_points_left: int = 0
    sdc_left: int = 0
    armor_left: int = 0


class Palladium(PercentileComa, PalladiumCombat):
    """Palladium after Rifts Ultimate Edition: armor, S.D.C. and hit points wear away, and mega-damage is 100 to 1."""

    figure = Character
    balance_report = Path(__file__).with_name("canon.toml")
    states = ("unhurt", "wounded", "coma", "dead")
    ignores = ("hero", "triage", "ignores_penalties", "focus", "care.evacuate")
    assumed = (
        "Mega-damage is one step of scale.",
        "In an injury case the strike total is even over 5 to 20, or 8 to 20 at range.",
        "A tick comes once a round and ignores armor and scale.",
    )
    not_modelled = (
        "Rolling with a blow, paired weapons and other combat moves",
        "Blood loss",
        "Knockdown",
        "Spells, psionics and special ammunition, except as weapons",
    )
    moments = {
        "hit": Moment(
            "As a blow that can harm him lands, before armor and before scale; never for poison and the like. "
            "A critical's `damage` is already doubled, and `armor` is the rating of what he wears",
            {"damage": int, "armor": int},
            {"critical": bool, "attacker": Figure},
            most={"damage": 10**9},
        ),
        "wound": Moment(
            "As `damage` from a hit or poison is about to come off his own S.D.C. or hit points. To ordinary flesh, "
            "each point of mega-damage is 100. At 0 or less he is not hurt at all",
            {"damage": int},
            {"attacker": Figure},
        ),
    }

    scale_factor: int = setting(100, "What one step of scale multiplies a point by", basis="canon", ge=1, le=10**6)
    last_mdc_stops_all: bool = setting(
        False,
        "The last point of M.D.C. armor stops the whole hit. Ultimate Edition says so, and some tables do not",
        basis={True: "canon"},
        readings=[True],
        title="last-point rule",
    )
    scale_pierces_hide: bool = setting(True, "A hit of a greater scale than his ignores natural armor", basis="canon")
    poison_target: Amount = setting(14, "The save that shrugs off a tick", basis="canon")
    coma_chance: ChanceByCare = setting(COMA_CHANCE, "The percent chance on each d100 of a coma try", basis="canon")

    def make(self, me: Character) -> None:  # type: ignore[override]
        """He has at least 1 hit point."""
        super().make(me)
        me.hit_points_left = max(self.roll_pool(me, me.hit_points, "hit points"), 1)
        me.sdc_left = max(self.roll_pool(me, me.sdc, "S.D.C."), 0)
        me.armor_left = me.armor.sdc

    def roll_pool(self, me: Character, pool: Pool, name: str) -> int:
        """Its dice, and his PE as many times as it says."""
        return me.roll(pool.dice, name) + pool.times_pe * me.pe

    def point(self, scale: int) -> int:
        """What one point at this scale is worth at scale 0."""
        return self.scale_factor**scale

    def hit(self, me: Character, blow: Blow) -> None:
        """What gets past armor and hide comes off S.D.C., then hit points. Less than a point of his is nothing."""
        damage, armor, attacker = blow.damage, me.armor.listed_rating, blow.attacker
        damage, armor = me.house_rules("hit", damage=damage, armor=armor, critical=blow.critical, attacker=attacker)
        damage = self.past_armor(me, max(damage, 0) * self.point(blow.scale), blow.strike, armor)
        damage //= self.point(me.scale)
        if damage <= 0:
            return
        pierces = self.scale_pierces_hide and blow.scale > me.scale
        if me.natural_armor and blow.strike <= me.natural_armor and not pierces:
            me.note("takes it on his natural armor")
            return
        damage = me.house_rules("wound", damage=damage, attacker=attacker)
        if damage > 0:
            self.lose_sdc(me, damage)

    def past_armor(self, me: Character, damage: int, strike: int, rating: int) -> int:
        """Armor with S.D.C. left takes a strike of at most its rating, or any strike if it has a scale."""
        if me.armor_left == 0 or (strike > rating and me.armor.scale == 0):
            return damage
        point = self.point(me.armor.scale)
        points = damage // point
        held = min(points, me.armor_left)
        me.armor_left -= held
        me.note(f"takes it on his armor, which has {me.armor_left} left")
        if self.last_mdc_stops_all and me.armor.scale > 0:
            return 0
        return (points - held) * point

    def tick(self, me: Character, damage: int, effect: Effect) -> None:
        """Straight off hit points, unless he saves."""
        if me.d(20, "save") + me.save + me.pe_modifier < self.poison_target:
            damage = me.house_rules("wound", damage=damage, attacker=None)
            if damage > 0:
                self.lose_hit_points(me, damage)

    def lose_sdc(self, me: Character, damage: int) -> None:
        """What his S.D.C. cannot take comes off his hit points."""
        soaked = min(damage, me.sdc_left)
        me.sdc_left -= soaked
        self.lose_hit_points(me, damage - soaked)

    def lose_hit_points(self, me: Character, damage: int) -> None:
        """A coma at 0 or fewer, and death below minus his PE."""
        me.hit_points_left -= damage
        me.note(f"has {me.sdc_left} S.D.C. and {me.hit_points_left} hit points")
        if me.hit_points_left > 0:
            me.state = "wounded"
        else:
            me.state = "coma" if me.hit_points_left >= -me.pe else "dead"
            me.down = True

    def regain(self, me: Character, hit_points: int, sdc: int) -> None:
        """With a hit point he is out of any coma, and stands."""
        me.hit_points_left += hit_points
        me.sdc_left += sdc
        me.note(f"has {me.sdc_left} S.D.C. and {me.hit_points_left} hit points")
        if me.hit_points_left > 0:
            is_whole = me.hit_points_left == me.start.hit_points_left and me.sdc_left == me.start.sdc_left
            me.state, me.down = "unhurt" if is_whole else "wounded", False

    def harm(self, me: Character, points: int) -> None:
        """For house rules: straight off hit points."""
        self.lose_hit_points(me, points)

    def bruise(self, me: Character, points: int) -> None:
        """For house rules: off S.D.C. and then hit points, whatever his armor."""
        self.lose_sdc(me, points)

    def heal(self, me: Character, points: int) -> None:
        """For house rules: to hit points, and then to S.D.C."""
        hit_points = min(points, me.start.hit_points_left - me.hit_points_left)
        self.regain(me, hit_points, min(points - hit_points, me.start.sdc_left - me.sdc_left))

    def severity(self, me: Character) -> float:
        """The share of his hit points and S.D.C. together that he has lost."""
        whole = me.start.hit_points_left + me.start.sdc_left
        return (whole - me.hit_points_left - me.sdc_left) / whole

    def strike_that_hit(self, me: Fighter, ranged: bool) -> int:
        """Any total that would have hit, evenly."""
        needs = RANGED_NEEDS if ranged else MELEE_NEEDS
        return needs - 1 + me.d(21 - needs, "strike at range, from 8" if ranged else "strike in melee, from 5")

    def recover(self, me: Character, care: PalladiumCare, horizon_days: float) -> None:
        """The delay, any hours in a coma, and the days that the slower pool needs."""
        me.downtime = 0 if me.state == "unhurt" else care.delay_hours / 24
        if me.state == "coma":
            self.coma(me, care, horizon_days + INSTANT)
        hit_points, sdc = me.start.hit_points_left - me.hit_points_left, me.start.sdc_left - me.sdc_left
        me.downtime += self.healing_days(hit_points, sdc, supervised=care.level != "rest")

    def rejoin(self, me: Character, care: PalladiumCare, days: float) -> None:
        """He has the hit points and S.D.C. that have come back since his rest began, and whole armor."""
        hit_points, sdc = me.start.hit_points_left - me.hit_points_left, me.start.sdc_left - me.sdc_left
        supervised = care.level != "rest"
        rested = days + INSTANT - (me.downtime - self.healing_days(hit_points, sdc, supervised))
        me.armor_left = me.start.armor_left
        if rested >= 0:
            hit_points_back = sdc_back = 0
            while hit_points_back < hit_points and self.healing_days(hit_points_back + 1, 0, supervised) <= rested:
                hit_points_back += 1
            while sdc_back < sdc and self.healing_days(0, sdc_back + 1, supervised) <= rested:
                sdc_back += 1
            self.regain(me, hit_points_back, sdc_back)

    def coma(self, me: Character, care: PalladiumCare, horizon_days: float) -> None:
        """One try after each hour of care. He wakes with 1 hit point, or dies PE hours after the injury."""
        chance = self.coma_try(getattr(self.coma_chance, care.level), me.pe)
        hour = care.delay_hours + me.tries(chance, "wake from coma")
        if hour <= me.pe:
            me.note(f"wakes at hour {hour:g}")
            me.hit_points_left, me.downtime = 1, hour / 24
        else:
            me.note(f"does not wake within {me.pe} hours")
            me.dead, me.downtime = me.pe <= 24 * horizon_days, math.inf

    def healing_days(self, hit_points: int, sdc: int, supervised: bool) -> float:
        """Supervised: 2 hit points on each of two days, then 4, and 6 S.D.C. a day. Otherwise 2 and 4."""
        if not supervised:
            return max(math.ceil(hit_points / 2), math.ceil(sdc / 4))
        early = min(hit_points, 4)
        return max(math.ceil(early / 2) + math.ceil((hit_points - early) / 4), math.ceil(sdc / 6))

    @built_in_metric(in_party_table=True)
    def armor_lost(self, me: Character) -> int:
        """armor lost"""
        return me.start.armor_left - me.armor_left

    def review(self, sheets: Sequence[Any], harm: Attack | None) -> Iterable[str]:
        def largest_number(damage: int, scale: int, sheet: Any) -> int:
            return max(damage * self.scale_factor**scale, self.scale_factor ** max(sheet.scale, sheet.armor.scale))

        yield from review_figures(sheets, harm, self.scale_factor, largest_number)
        if any((sheet.armor.rating or sheet.armor.scale) and not sheet.armor.sdc for sheet in sheets):
            yield "Under palladium, armor with no sdc stops nothing."

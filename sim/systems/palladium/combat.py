"""How Palladium figures are rolled up and how they hit each other: all that the family's rulesets share."""

from abc import abstractmethod
from functools import lru_cache
from typing import Any

import numpy as np

from sim.arrays import Bools, Ints, only
from sim.systems.contract import Order, System
from sim.systems.figures import Column, Figures
from sim.systems.model import MOST_ATTRIBUTE, Bonus
from sim.systems.settings import setting
from sim.systems.sheets import Sheets

from .gear import Attack
from .sheet import ATTRIBUTES, PE, PP, PS, SPD, Figure, PalladiumCare

MELEE_NEEDS, RANGED_NEEDS = 5, 8


class Fighters(Figures):
    baseline = Column(np.int16, parts=4)
    """His attributes as rolled."""
    spd_modifier, ps_modifier, pe_modifier, pp_modifier = (Column(np.int16) for _ in range(4))
    ticks = Column(np.int16)
    """How many ticks of an effect he has yet to suffer."""
    afflicted_by = Column()
    """The row of the figure whose weapon has that effect."""


class Combat(System):
    family = "Palladium"
    sheet = Figure
    harms = {"attack": Attack}
    care = PalladiumCare
    fight_keys = ("weapon", "attacks", "strike", "parry", "initiative", "auto_dodge")

    scale_factor: int
    criticals: bool = setting(
        True, "A natural 20 strikes and doubles damage", basis="canon", readings=[False], fights_only=True
    )
    penalty_by_score: tuple[Bonus, ...] = setting(
        (-5, -5, -5, -3, -3, -2, -2, -2),
        "The modifier for scores of 0 to 7, after canon's bands for low PP",
        readings=[[0] * 8],
        min_length=8,
        max_length=8,
    )

    def make(self, figures: Any) -> None:
        """Roll each attribute, at least 1."""
        rolls = (figures.roll(getattr(figures.sheet, name), name.upper()) for name in ATTRIBUTES)
        figures.baseline = scores = np.array([np.maximum(roll, 1) for roll in rolls], np.int16)
        self.set_modifiers(figures, scores)

    def modifier(self, score: Ints) -> Ints:
        """+1 for each two points above 14, from 16 and at most +8. A score below 8 has a penalty."""
        return _modifiers(self.penalty_by_score)[PE].take(score)

    def set_modifiers(self, figures: Fighters, scores: Ints) -> None:
        """PP and PE use the usual modifier. PS gains a point for each above 15, and Spd gives only penalties."""
        table = _modifiers(self.penalty_by_score)
        figures.spd_modifier = table[SPD].take(scores[SPD])
        figures.ps_modifier = table[PS].take(scores[PS])
        figures.pe_modifier = table[PE].take(scores[PE])
        figures.pp_modifier = table[PP].take(scores[PP])

    def order(self, front: Fighters) -> Order:
        """d20 + initiative + Spd modifier. They then take turns, an attack each, while they have any left."""
        return Order(front.d(20, "initiative") + front.sheet.initiative + front.spd_modifier, front.sheet.attacks)

    def act(self, actor: Fighters, target: Fighters) -> None:
        """One attack: strike, defence, damage, and the weapon's effect."""
        ranged = actor.sheet.weapon.ranged
        natural = actor.d(20, "strike")
        strike = natural + actor.sheet.strike + actor.pp_modifier * ~ranged
        critical = (natural == 20) if self.criticals else np.zeros(len(actor), bool)
        on_target = critical | (strike >= RANGED_NEEDS) | ((strike >= MELEE_NEEDS) & ~ranged)
        actor.note("misses {foe} with {strike}", ~on_target, foe=target, strike=strike)
        actor.note("strikes at {foe} with {strike}", on_target, foe=target, strike=strike)

        hits = on_target & ~self.defend(target, strike, critical, ranged, on_target)
        hits &= self.can_harm(actor.sheet.weapon, target, hits)
        actor, target, strike, critical = only(hits, actor, target, strike, critical)
        if len(actor):
            self.afflict(actor, target)
            actor, target, strike, critical = only(actor.sheet.weapon.wounds, actor, target, strike, critical)
            self.hit(target, self.damage(actor, critical), actor.sheet.weapon.scale, strike)

    def defend(self, target: Fighters, strike: Ints, critical: Bools, ranged: Bools, on_target: Bools) -> Bools:
        """A free parry in melee, or an auto-dodge at range, stops a strike that it equals.

        Only a natural 20 stops a critical.
        """
        defends = on_target & (~ranged | target.sheet.auto_dodge)
        natural = target.d(20, "defence", where=defends)
        defence = natural + target.sheet.parry + target.pp_modifier
        if ranged.any():
            defence += target.spd_modifier * ranged
        stops = defends & ((critical & (natural == 20)) | (~critical & (defence >= strike)))
        target.note("stops it with {defence}", stops, defence=defence)
        return stops

    def can_harm(self, weapon: Sheets, target: Fighters, hits: Bools) -> Bools:
        """A figure with `vulnerable_to` is harmed only by a weapon with one of those tags."""
        harms = np.ones(len(target), bool)
        if target.sheet.vulnerable_to.distinct() != [None]:
            for weaknesses, these in target.sheet.vulnerable_to.groups():
                if weaknesses is not None:
                    harms &= ~(these & weapon.tags.map(set(weaknesses).isdisjoint))
        target.note("cannot be harmed by that weapon", hits & ~harms)
        return harms

    def damage(self, actor: Fighters, critical: Bools) -> Ints:
        """The weapon's dice, + the PS modifier for a melee weapon of his own scale; at least 1; doubled if critical."""
        damage = actor.roll(actor.sheet.weapon.damage, "damage") + actor.ps_modifier * actor.sheet.adds_strength
        damage = np.maximum(damage, 1) << critical
        actor.note("hits for {damage}", ~critical, damage=damage)
        actor.note("lands a critical for {damage}", critical, damage=damage)
        return damage

    @abstractmethod
    def hit(self, target: Any, damage: Ints, scale: Ints, strike: Ints) -> None:
        """What a hit does, given its damage, the weapon's scale and the strike total."""

    @abstractmethod
    def tick(self, target: Any, damage: Ints, effect: Sheets) -> None:
        """What one tick of an effect does."""

    def afflict(self, actor: Fighters, target: Fighters) -> None:
        """A hit, injuring or not, starts the weapon's effect afresh."""
        actor, target = only(actor.sheet.weapon.affliction.ticks > 0, actor, target)
        if len(actor):
            target.ticks = actor.sheet.weapon.affliction.ticks
            target.afflicted_by = actor.rows
            target.note("has {ticks} ticks to come", ticks=target.ticks)

    def end_round(self, figures: Fighters) -> None:
        """Each living figure with ticks pending suffers one."""
        if len(figures := figures[figures.ticks > 0]):
            self.suffer_tick(figures, Sheets(figures.cast.sheets, figures.afflicted_by).weapon.affliction)

    def settle(self, figures: Fighters) -> None:
        """Ticks still pending land on the living, down or not."""
        while len(figures := figures[figures.ticks > 0]):
            self.end_round(figures.at("tick", figures.ticks))

    def suffer_tick(self, figures: Fighters, effect: Sheets) -> None:
        """The effect's dice, at least 1. Death ends the effect."""
        living, effect = only(figures.alive, figures, effect)
        self.tick(living, np.maximum(living.roll(effect.damage, "tick"), 1), effect)
        figures.ticks = (figures.ticks - 1) * figures.alive

    def injure(self, target: Fighters, harm: Sheets, care: PalladiumCare) -> None:
        """A hit with the weapon's dice alone, then every tick of its effect."""
        target, harm = only(self.can_harm(harm, target, np.ones(len(target), bool)), target, harm)
        struck, weapon = only(harm.wounds, target, harm)
        damage = np.maximum(struck.roll(weapon.damage, "damage"), 1)
        self.hit(struck, damage, weapon.scale, self.strike_that_hit(struck, weapon.ranged))
        target.ticks = ticks = harm.affliction.ticks
        while ticks.any():
            target, harm, ticks = only(ticks > 0, target, harm, ticks)
            self.suffer_tick(target.at("tick", ticks), harm.affliction)
            ticks = target.ticks

    def strike_that_hit(self, target: Fighters, ranged: Bools) -> Ints:
        """The strike total of an injury case, for rules that read it."""
        return np.zeros(len(target), np.int32)


@lru_cache(maxsize=64)
def _modifiers(penalties: tuple[int, ...]) -> Ints:
    """The modifier for each attribute and score."""
    score = np.arange(MOST_ATTRIBUTE + 1)
    usual = np.clip((score - 14) // 2, 0, 8)
    usual[:8] = penalties
    by_attribute = {SPD: np.minimum(usual, 0), PS: np.where(score >= 16, score - 15, usual), PE: usual, PP: usual}
    return np.array([by_attribute[attribute] for attribute in range(4)], np.int16)

"""A Shadowrun fight: initiative, the Combat Pool, shooting, melee and staging."""

import numpy as np

from sim.arrays import Bools, Ints, ceil_div, only
from sim.systems.contract import Order
from sim.systems.model import Amount
from sim.systems.settings import setting
from sim.systems.sheets import Sheets

from .codes import DEADLY, FULL
from .pools import passes, successes
from .tracks import Runners, Tracks

MELEE_TN = 4
BURST = 3
"""Rounds in a burst: each adds a point of Power and of recoil."""


class Combat(Tracks):
    fight_keys = ("weapon", "skill", "pool_attack", "reach", "reaction", "reaction_bonus", "initiative_dice")

    range_tn: Amount = setting(4, "The TN of a shot: 4 at short range, then 5, 6, 9", basis="canon", fights_only=True)

    def begin_round(self, front: Runners) -> None:
        """With a full stun track he tests at the start of each turn, or passes out."""
        if self.consciousness_tests and len(groggy := front[self.feels_full(front, front.stun)]):
            tn = self.consciousness_tn(groggy, groggy.stun)
            groggy[~passes(groggy, groggy.stamina, tn, "stay conscious")].drop()

    def order(self, front: Runners) -> Order:
        """Reaction less the injury modifier, if that is above 0, + his dice. The highest acts and loses 10.

        So everyone has his last action in the same pass, and within a pass the last digit decides, then Reaction.
        """
        reaction = front.reaction
        wounded = reaction - front.injury_modifier
        score = (wounded + front.roll(front.sheet.initiative, "initiative").astype(np.int32)) * (wounded > 0)
        front.note("has initiative {score}", wounded > 0, score=score)
        front.note("is too hurt to act", wounded <= 0)
        actions = ceil_div(score, 10)
        return Order(rank=(score - 10 * actions) * 10_000 + reaction, actions=actions, first_pass=-actions)

    def act(self, actor: Runners, target: Runners) -> None:
        """His pool refills; he shoots or strikes; and if he began with a deadly wound he risks strain."""
        actor.pool = actor.full_pool
        strains, melee = actor.physical >= FULL, actor.sheet.weapon.melee
        if melee.any():
            self.melee(*only(melee, actor, target))
        if not melee.all():
            self.fire(*only(~melee, actor, target))
        if strains.any():
            self.strain(actor[strains & actor.alive])

    def settle(self, figures: Runners) -> None:
        """Pools refill between fights."""
        figures.pool = figures.full_pool

    def fire(self, actor: Runners, target: Runners) -> None:
        """One shot, and for `SA` or `BF` a second at a foe who still stands."""
        self.shoot(actor, target, earlier_shots=0)
        actor, target = only(actor.sheet.weapon.fires_twice & ~target.down, actor, target)
        if len(actor):
            self.shoot(actor.at("second shot"), target.at("second shot"), earlier_shots=1)

    def shoot(self, actor: Runners, target: Runners, earlier_shots: int) -> None:
        """Skill and pool dice against the range. The target spends his whole pool to dodge, and resists."""
        weapon = actor.sheet.weapon
        recoil = earlier_shots + weapon.burst * np.int32(BURST * (earlier_shots + 1) - earlier_shots)
        tn = self.range_tn + weapon.tn_modifier + actor.injury_modifier + np.maximum(recoil - weapon.recoil_comp, 0)
        actor.note("shoots at {foe}", foe=target)
        hits = successes(actor, self.with_pool(actor, actor.sheet.pool_attack), tn, "shot")
        actor, target, hits = only(hits > 0, actor, target, hits)

        weapon = actor.sheet.weapon
        burst = weapon.burst
        tn = self.resistance_tn(target, weapon, actor.strength) + burst * np.int32(BURST)
        dodges = successes(target, target.pool, tn, "dodge")
        target.pool = 0
        target.note("dodges", dodges > hits)
        level = np.minimum(weapon.damage.level + burst, DEADLY)
        self.resist(*only(dodges <= hits, target, tn, level, hits - dodges, weapon.damage.stun))

    def with_pool(self, figures: Runners, wanted: Ints) -> Ints:
        """His skill and the pool dice that he spends on it: no more than the skill, nor than he has left."""
        skill, pool = figures.sheet.skill, figures.pool
        spent = np.minimum(np.minimum(wanted, skill), pool)
        figures.pool = pool - spent
        return skill + spent

    def resistance_tn(self, target: Runners, weapon: Sheets, strength: Ints) -> Ints:
        """Power less armor: impact against melee and stun, otherwise ballistic."""
        armor, impact = target.sheet.armor, weapon.meets_impact
        power = weapon.damage.power + strength // weapon.damage.strength_divisor * weapon.damage.adds_strength
        return power - armor.impact * impact - armor.ballistic * ~impact

    def resist(self, target: Runners, tn: Ints, level: Ints, hits: Ints, is_stun: Bools) -> None:
        """Body resists a shot. Each full 2 successes by which either side leads move the level a step."""
        lead = hits - successes(target, target.toughness, tn, "resist")
        self.take_wound(target, np.clip(level + np.sign(lead) * (np.abs(lead) // 2), 0, DEADLY), is_stun)

    def melee(self, actor: Runners, target: Runners) -> None:
        """Both roll, and more successes hits, whoever attacked. A tie goes to the attacker, unless at 0."""
        reach = self.reach(actor) - self.reach(target)
        actor.note("closes with {foe}", foe=target)
        attack, defence = (
            successes(who, self.with_pool(who, who.sheet.skill), MELEE_TN + who.injury_modifier - edge, "melee")
            for who, edge in ((actor, reach), (target, -reach))
        )
        self.land_blow(*only((attack >= defence) & (attack > 0), actor, target, attack - defence))
        self.land_blow(*only(defence > attack, target, actor, defence - attack))

    def reach(self, figures: Runners) -> Ints:
        """His own Reach and his weapon's."""
        return figures.sheet.reach + figures.sheet.melee_weapon.reach

    def land_blow(self, winner: Runners, loser: Runners, lead: Ints) -> None:
        """Each full 2 of the lead raise the level, to deadly at most; then each full 2 of Body's lower it."""
        if not len(winner):
            return
        weapon = winner.sheet.melee_weapon
        level = np.minimum(weapon.damage.level + lead // 2, DEADLY)
        resisted = successes(loser, loser.toughness, self.resistance_tn(loser, weapon, winner.strength), "resist")
        self.take_wound(loser, np.maximum(level - resisted // 2, 0), weapon.damage.stun)

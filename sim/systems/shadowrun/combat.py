"""A Shadowrun fight: initiative, the Combat Pool, shooting, melee and staging."""

from typing import Literal

from sim.systems.contract import Chapter, Order
from sim.systems.figure import Figure
from sim.systems.house import Moment
from sim.systems.model import Amount
from sim.systems.settings import setting

from .codes import DEADLY, FULL
from .gear import ShadowrunWeapon
from .sheet import Runner

MELEE_TN = 4
BURST = 3
"""Rounds in a burst: each adds a point of Power and of recoil."""


class ShadowrunCombat(Chapter):
    fight_keys = ("weapon", "skill", "pool_attack", "reach", "reaction", "reaction_bonus", "initiative_dice")
    moments = {
        "round": Moment(
            "As he rolls `initiative`, unless he is too hurt to act. At 0 or less he has no action",
            {"initiative": int},
            most={"initiative": 5000},
        ),
        "attack": Moment(
            "As he rolls a shot, or either fighter his melee test: `dice` are his skill and pool, against `tn`. "
            "The one who rolls is the attacker, and spends the use",
            {"dice": int, "tn": int},
            {"melee": bool, "target": Figure},
            most={"dice": 2000},
        ),
        "hit": Moment(
            "As a shot or blow lands, before he dodges and resists: its `power`, without a burst's +3, and the "
            "`armor` that it meets. `successes` are the attacker's, or in melee his lead",
            {"power": int, "armor": int},
            {"successes": int, "melee": bool, "stun": bool, "attacker": Figure},
        ),
    }

    range_tn: Amount = setting(
        4,
        "The TN of a shot: 4 at short range, then 5, 6, 9",
        basis="canon",
        fights_only=True,
        circumstance=True,
        title="range TN",
    )
    wounds_cancel_turn: bool = setting(
        True,
        "He loses the turn if wounds bring Reaction to 0. If not, he acts while his initiative total is above 0",
        readings=[False],
        fights_only=True,
    )
    ranged_stun_armor: Literal["impact", "ballistic"] = setting(
        "impact", "The armor that counts against a shot that does stun damage", readings=["ballistic"]
    )

    def begin_round(self, me: Runner) -> None:
        """With a full stun track he tests at the start of each turn, or passes out."""
        if self.consciousness_tests and self.feels_full(me, me.stun):
            me.down = not self.passes(me, me.stamina, self.consciousness_tn(me, me.stun), "stay conscious")

    def order(self, me: Runner) -> Order:
        """Reaction less the injury modifier, if that is above 0, + his dice. The highest acts and loses 10.

        So everyone has his last action in the same pass, and within a pass the last digit decides, then Reaction.
        """
        reaction = me.reaction - self.injury_modifier(me)
        if reaction <= 0 and self.wounds_cancel_turn:
            me.note("is too hurt to act")
            return Order(rank=0, actions=0)
        score = reaction + me.roll(f"{me.initiative_dice}d6", "initiative")
        score = max(me.house_rules("round", initiative=score), 0)
        me.note(f"has initiative {score}")
        actions = (score + 9) // 10
        last_score = score - 10 * (actions - 1)
        return Order(rank=last_score * 10_000 + me.reaction, actions=actions, first_pass=-actions)

    def act(self, me: Runner, foe: Runner) -> None:
        """His pool refills; he shoots or strikes; and if he began with a deadly wound he risks strain."""
        me.pool = me.full_pool
        strains = me.physical >= FULL
        if me.weapon.melee:
            self.melee(me, foe)
        else:
            self.fire(me, foe)
        if strains and not me.dead:
            self.strain(me)

    def settle(self, me: Runner) -> None:
        """Pools refill between fights."""
        me.pool = me.full_pool

    def fire(self, me: Runner, foe: Runner) -> None:
        """One shot, and for `SA` or `BF` a second at a foe who still stands."""
        self.shoot(me, foe, recoil=BURST if me.weapon.burst else 0)
        if me.weapon.fires_twice and not foe.down:
            self.shoot(me, foe, recoil=2 * BURST if me.weapon.burst else 1)

    def shoot(self, me: Runner, foe: Runner, recoil: int) -> None:
        """Skill and pool dice against the range. The target spends his whole pool to dodge, and resists."""
        weapon = me.weapon
        me.note(f"shoots at {foe}")
        tn = self.range_tn + weapon.tn_modifier + self.injury_modifier(me) + max(recoil - weapon.recoil_comp, 0)
        dice, tn = me.house_rules("attack", dice=self.with_pool(me, me.pool_attack), tn=tn, melee=False, target=foe)
        hits = self.successes(me, dice, tn, "shot")
        if not hits:
            return

        tn = self.resistance_tn(foe, weapon, me.strength, hits, attacker=me) + (BURST if weapon.burst else 0)
        dodges = self.successes(foe, foe.pool, tn, "dodge")
        foe.pool = 0
        if dodges > hits:
            foe.note("dodges")
            return
        level = min(weapon.damage.level + 1, DEADLY) if weapon.burst else weapon.damage.level
        self.take_wound(foe, self.resist(foe, tn, level, hits - dodges), weapon.damage.stun, attacker=me)

    def with_pool(self, me: Runner, wanted: int) -> int:
        """His skill and the pool dice that he spends on it: no more than the skill, nor than he has left."""
        spent = min(wanted, me.skill, me.pool)
        me.pool -= spent
        return me.skill + spent

    def resistance_tn(
        self, me: Runner, weapon: ShadowrunWeapon, strength: int, successes: int, attacker: Runner | None
    ) -> int:
        """Power less armor: impact in melee, `ranged_stun_armor` against a shot that stuns, otherwise ballistic."""
        code = weapon.damage
        power = code.power + (strength // code.strength_divisor if code.adds_strength else 0)
        meets_impact = weapon.melee or (code.stun and self.ranged_stun_armor == "impact")
        armor = me.armor.impact if meets_impact else me.armor.ballistic
        power, armor = me.house_rules(
            "hit", power=power, armor=armor, successes=successes, melee=weapon.melee, stun=code.stun, attacker=attacker
        )
        return power - max(armor, 0)

    def resist(self, me: Runner, tn: int, level: int, hits: int) -> int:
        """Body resists a shot. Gives the wound's level, once it is staged."""
        lead = hits - self.successes(me, me.toughness, tn, "resist")
        if me.has_built_in("spare_successes"):
            me.spare_successes = max(lead - 2 * (DEADLY - level), 0)
        return self.staged(level, lead)

    def staged(self, level: int, lead: int) -> int:
        """Each full 2 successes by which the attacker leads or trails move the level a step, to deadly at most."""
        steps = abs(lead) // 2
        return min(level + steps, DEADLY) if lead > 0 else level - steps

    def melee(self, me: Runner, foe: Runner) -> None:
        """Both roll, and more successes hits, whoever attacked. A tie goes to the attacker, unless at 0."""
        me.note(f"closes with {foe}")
        edge = self.reach(me) - self.reach(foe)
        attack, defence = self.melee_test(me, foe, edge), self.melee_test(foe, me, -edge)
        if attack or defence:
            winner, loser = (me, foe) if attack >= defence else (foe, me)
            self.land_blow(winner, loser, lead=abs(attack - defence))

    def melee_test(self, me: Runner, foe: Runner, edge: int) -> int:
        """His skill and as many pool dice again, against 4 + his injury modifier, less his edge in reach."""
        dice, tn = self.with_pool(me, me.skill), MELEE_TN + self.injury_modifier(me) - edge
        dice, tn = me.house_rules("attack", dice=dice, tn=tn, melee=True, target=foe)
        return self.successes(me, dice, tn, "melee")

    def reach(self, me: Runner) -> int:
        """His own Reach and his weapon's."""
        return me.reach + me.melee_weapon.reach

    def land_blow(self, winner: Runner, loser: Runner, lead: int) -> None:
        """The lead stages the level up, and then the loser's Body stages it down."""
        weapon = winner.melee_weapon
        level = self.staged(weapon.damage.level, lead)
        tn = self.resistance_tn(loser, weapon, winner.strength, lead, attacker=winner)
        level = self.resist(loser, tn, level, hits=0)
        self.take_wound(loser, level, weapon.damage.stun, attacker=winner)

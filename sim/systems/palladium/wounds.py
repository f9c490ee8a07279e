"""Walker's rules for a hit: a save against the damage, then wound dice that come off the attributes."""

import math
from typing import Literal

from sim.systems.contract import Chapter
from sim.systems.figure import Figure
from sim.systems.house import Moment
from sim.systems.model import Amount
from sim.systems.settings import setting

from .combat import Blow
from .gear import Effect
from .sheet import ATTRIBUTES, PE, PP, PS, SPD, Fighter

STATE_BY_ZEROES = ("wounded", "minor", "severe", "coma", "coma")
BY_D4 = (PS, PP, PE, SPD)
HIS_CHOICE = 4
"""The aim of a wound die that he places himself, by triage. The attributes are 0 to 3."""


class Hero(Fighter):
    item_names = {"scores": ATTRIBUTES}

    scores: list[int] = [0, 0, 0, 0]
    """His Spd, PS, PE and PP as they stand. An attribute is its place in this list."""
    state_brought: int = 0
    """The place among the states of the one in which he began the game, if he plays hurt."""


class Wounds(Chapter):
    moments = {
        "hit": Moment(
            "As a blow that can harm him lands, before his save and before scale; never for poison and the like. "
            "A critical's `damage` is already doubled, and `armor` is the better of his armor's rating and his hide's",
            {"damage": int, "armor": int},
            {"critical": bool, "attacker": Figure},
            most={"damage": 10**9, "armor": 10**9},
        ),
        "wound": Moment(
            "When a hero has failed his save against a hit or poison, by `margin`, before obliteration; "
            "not for sepsis. At 0 `dice` or fewer he is not hurt at all",
            {"dice": int},
            {"margin": int, "attacker": Figure},
        ),
    }

    margin_per_die: int = setting(5, "Points of a failed save for each wound die", basis="text", ge=1, le=10**6)
    wound_die: int = setting(6, "Sides of a wound die", basis="text", ge=1, le=10_000)
    scale_factor: int = setting(10, "What one step of scale multiplies by", basis="text", ge=1, le=10**6)
    first_wound_random: bool = setting(True, "A d4 places the first injury", basis="text", readings=[False])
    wound_penalties: bool = setting(True, "Lost points change modifiers", basis="text", readings=[False])
    armor_offset: Amount = setting(
        0, "Taken off an Armor Rating, down to 0, before it adds to the save", basis="text", readings=[10]
    )
    rating_from_mdc: bool = setting(
        True,
        "Mega-damage armor with no `rating` has 10 × √(M.D.C. / 250), rounded. If not, it has the catalogue's or 0",
        readings=[False],
    )
    carry_over: Literal["random", "triage"] = setting(
        "random",
        "Who places the rest of a first injury once its attribute is 0",
        readings=["triage"],
        when={"first_wound_random": True},
    )
    obliteration: Literal["total", "current", "count"] = setting(
        "total",
        "What kills outright: the dice's total against the baseline or the current scores, or their count",
        readings=["current", "count"],
    )
    pe_modifies_save: bool = setting(True, "PE modifies saves against hits and ticks", readings=[False])
    scale_for_ordinary: bool = setting(True, "Scale applies to ordinary figures too", readings=[False])

    def hit(self, me: Hero, blow: Blow) -> None:
        """He saves against the damage, with the better of his armor and his hide. The greater scale multiplies."""
        worn = me.armor.rating if self.rating_from_mdc else me.armor.listed_rating
        damage, armor, attacker = blow.damage, max(worn, me.natural_armor), blow.attacker
        damage, armor = me.house_rules("hit", damage=damage, armor=armor, critical=blow.critical, attacker=attacker)
        save = self.save(me, max(armor - self.armor_offset, 0))
        if me.hero or self.scale_for_ordinary:
            steps = blow.scale - max(me.scale, me.armor.scale)
            damage *= self.scaled(steps)
            save *= self.scaled(-steps)
        self.resolve(me, damage, save, focus=None, attacker=attacker)

    def tick(self, me: Hero, damage: int, effect: Effect) -> None:
        """A hit without armor or scale."""
        self.resolve(me, damage, self.save(me, armor=0), effect.focus)

    def save(self, me: Hero, armor: int) -> int:
        """d20 + his bonus + PE modifier + armor, at least 1. A natural 1 or 20 means nothing."""
        save = me.d(20, "save") + me.save + armor
        if self.pe_modifies_save:
            save += me.pe_modifier
        return max(save, 1)

    def scaled(self, steps: int) -> int:
        """The multiplier for so many steps of scale in one's favour."""
        return self.scale_factor**steps if steps > 0 else 1

    def resolve(self, me: Hero, damage: int, save: int, focus: str | None, attacker: Hero | None = None) -> None:
        """A save that equals the damage is a graze. An ordinary figure who fails is dead; a hero is wounded."""
        if save >= damage:
            me.note(f"is only grazed: {save} against {damage}")
            return
        me.note(f"fails his save: {save} against {damage}")
        if me.hero:
            margin = damage - save
            dice = me.house_rules("wound", dice=self.wound_dice(margin), margin=margin, attacker=attacker)
            self.wound(me, dice, focus)
        else:
            me.state = "dead"

    def wound_dice(self, margin: int) -> int:
        """One die for each five points, or part of five, by which the save failed."""
        return math.ceil(margin / self.margin_per_die)

    def wound(self, me: Hero, dice: int, focus: str | None) -> None:
        """The dice land on his attributes. If they come to as much as all four, he is obliterated."""
        if dice <= 0:
            return
        me.note(f"takes {dice} wound {'die' if dice == 1 else 'dice'}")
        fatal = sum(me.scores) if self.obliteration == "current" else sum(me.baseline)
        obliterated = dice >= fatal  # so many dice kill by their count, and by any total that they could show
        if not obliterated:
            by_chance = focus is None and self.first_wound_random and not me.hurt
            total = self.land(me, dice, self.aim(me, focus, by_chance), by_chance)
            obliterated = total >= fatal and self.obliteration != "count"

        me.note("is obliterated" if obliterated else "")
        self.take_state(me, "dead" if obliterated else self.state_of(me))

    def take_state(self, me: Hero, state: str) -> None:
        """With an attribute at 0 he is down. His state is never better than one that he brought to the game."""
        me.state = self.states[max(self.states.index(state), me.state_brought)]
        me.down = state not in ("unhurt", "wounded")
        self.feel_wounds(me)

    def harm(self, me: Hero, points: int) -> None:
        """For house rules: so many wound dice, as from a failed save. They kill an ordinary figure."""
        if me.hero:
            self.wound(me, points, focus=None)
        else:
            me.state = "dead"

    def heal(self, me: Hero, points: int) -> None:
        """For house rules: a point at a time, to the attribute that has lost most."""
        for _ in range(min(points, sum(me.baseline) - sum(me.scores))):
            losses = [me.baseline[attribute] - me.scores[attribute] for attribute in (SPD, PS, PE, PP)]
            me.scores[losses.index(max(losses))] += 1
        me.note(f"has Spd, PS, PE and PP of {', '.join(map(str, me.scores))}")
        self.take_state(me, "unhurt" if sum(me.scores) == sum(me.baseline) else self.state_of(me))

    def aim(self, me: Hero, focus: str | None, by_chance: bool) -> int:
        """The attribute that must take the dice: an effect's focus, or what a d4 picks for his first injury."""
        if by_chance:
            return BY_D4[me.d(4, "which attribute") - 1]
        if focus is not None and me.scores[ATTRIBUTES.index(focus)] > 0:
            return ATTRIBUTES.index(focus)
        return HIS_CHOICE

    def land(self, me: Hero, dice: int, aim: int, by_chance: bool) -> int:
        """Each die lowers one attribute, and pips left when that reaches 0 go on to another. Gives the dice's total."""
        total = pips = 0
        while dice > 0 or pips > 0:
            if pips == 0:  # the last die is spent, so roll the next
                pips = me.d(self.wound_die, "wound die")
                dice, total = dice - 1, total + pips

            attribute = self.triage(me, pips) if aim == HIS_CHOICE else aim
            score = me.scores[attribute]
            lost = min(pips, score)
            me.scores[attribute] = score - lost
            me.note(f"loses {lost} {ATTRIBUTES[attribute].upper()}, leaving {score - lost}" if lost else "")

            pips -= lost
            if not lost:  # all four are at 0, so there is nowhere for the rest to go
                pips = 0
            if lost == score and aim != HIS_CHOICE:
                aim = self.carry(me, by_chance)
        return total

    def carry(self, me: Hero, by_chance: bool) -> int:
        """The next aim, once an attribute is at 0. Chance may go on with what it began; otherwise he chooses."""
        if by_chance and self.carry_over == "random":
            return self.any_attribute(me)
        return HIS_CHOICE

    def triage(self, me: Hero, pips: int) -> int:
        """`highest`: his best score. `dump`: the first that the die would not bring to 0. `random`: any."""
        if me.triage == "random":
            return self.any_attribute(me)
        if me.triage == "dump":
            for attribute in (SPD, PS, PE, PP):
                if me.scores[attribute] > pips:
                    return attribute
        return me.scores.index(max(me.scores))

    def any_attribute(self, me: Hero) -> int:
        """One of those above 0, evenly: a d4, rolled again until it picks one."""
        if not any(me.scores):
            return SPD
        while True:
            attribute = BY_D4[me.d(4, "which attribute next") - 1]
            if me.scores[attribute] > 0:
                return attribute

    def state_of(self, me: Hero) -> str:
        """One attribute at 0 is a minor wound, two a severe one, and more a coma."""
        return STATE_BY_ZEROES[me.scores.count(0)]

    def severity(self, me: Hero) -> float:
        """The share of his attribute points that he has lost."""
        whole = sum(me.baseline)
        return (whole - sum(me.scores)) / whole

    def feel_wounds(self, me: Hero) -> None:
        """Modifiers follow the current scores, except those whose penalties he ignores."""
        if self.wound_penalties:
            felt = [
                me.baseline[attribute] if name in me.ignores_penalties else me.scores[attribute]
                for attribute, name in enumerate(ATTRIBUTES)
            ]
            self.set_modifiers(me, felt)

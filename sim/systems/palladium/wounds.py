"""Walker's rules for a hit: a save against the damage, then wound dice that come off the attributes."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count
from typing import Literal

import numpy as np

from sim.arrays import Bools, Ints, ceil_div, only
from sim.dice import LARGEST, Named
from sim.systems.figures import Column
from sim.systems.model import Amount
from sim.systems.settings import setting
from sim.systems.sheets import Sheets

from .combat import Combat, Fighters
from .sheet import ATTRIBUTES, PE, PP, PS, SPD, Attack, Figure

UNHURT, WOUNDED, MINOR, SEVERE, COMA, DEAD = range(6)
HIS_CHOICE = -1
"""In place of an attribute: the figure places the die by triage."""

_EACH = np.arange(4, dtype=np.int8)[:, None]
_NAMES = [name.upper() for name in ATTRIBUTES]
_BY_D4 = np.array([HIS_CHOICE, PS, PP, PE, SPD], np.int8)


class Heroes(Fighters):
    scores = Column(np.int16, parts=4)
    """His attributes as they stand."""
    aim = Column(np.int8, start=HIS_CHOICE)
    """The attribute that takes every die of this injury until it is 0."""
    wanders = Column(bool)
    """Whether chance picks the next attribute after that."""
    pips = Column(np.int64)
    """The total of this injury's dice so far."""


class Wounds(Combat):
    states = ("unhurt", "wounded", "minor", "severe", "coma", "dead")
    figures = Heroes

    margin_per_die: int = setting(5, "Points of a failed save for each wound die", basis="text", ge=1, le=10**6)
    wound_die: int = setting(6, "Sides of a wound die", basis="text", ge=1, le=10_000)
    scale_factor: int = setting(10, "What one step of scale multiplies by", basis="text", ge=1, le=10**6)
    first_wound_random: bool = setting(True, "A d4 places the first injury", basis="text", readings=[False])
    wound_penalties: bool = setting(True, "Lost points change modifiers", basis="text", readings=[False])
    armor_offset: Amount = setting(
        0, "Taken off an Armor Rating before it adds to the save", basis="text", readings=[10]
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

    def make(self, figures: Heroes) -> None:
        super().make(figures)
        figures.scores = figures.baseline

    def hit(self, target: Heroes, damage: Ints, scale: Ints, strike: Ints) -> None:
        """He saves against the damage, with his armor. The greater scale multiplies its side."""
        sheet = target.sheet
        save = self.save(target, np.maximum(sheet.armor.rating - self.armor_offset, 0))
        steps = scale - np.maximum(sheet.scale, sheet.armor.scale)
        if not self.scale_for_ordinary:
            steps *= sheet.hero
        if steps.any():
            damage, save = damage * self.scaled(steps), save * self.scaled(-steps)
        self.resolve(target, damage, save, None)

    def tick(self, target: Heroes, damage: Ints, effect: Sheets) -> None:
        """A hit without armor or scale."""
        self.resolve(target, damage, self.save(target, 0), effect.focus)

    def save(self, target: Heroes, armor: Ints | int) -> Ints:
        """d20 + his bonus + PE modifier + armor, at least 1. A natural 1 or 20 means nothing."""
        save = target.d(20, "save") + target.sheet.save + armor
        if self.pe_modifies_save:
            save += target.pe_modifier
        return np.maximum(save, 1)

    def scaled(self, steps: Ints) -> Ints:
        """The multiplier for so many steps of scale in one's favour."""
        return _powers(self.scale_factor).take(steps, mode="clip")

    def resolve(self, target: Heroes, damage: Ints, save: Ints, focus: Sheets | None) -> None:
        """A save that equals the damage is a graze. An ordinary figure who fails is dead; a hero is wounded."""
        fails, hero = save < damage, target.sheet.hero
        target.note("is only grazed: {save} against {damage}", ~fails, save=save, damage=damage)
        target.note("fails his save: {save} against {damage}", fails, save=save, damage=damage)
        if not hero.all():
            target[fails & ~hero].suffer(DEAD, down=True)
        aim = focus.map(_place) if focus else np.full(len(target), HIS_CHOICE, np.int8)
        target, margin, aim = only(fails & hero, target, damage - save, aim)
        if len(target):
            self.wound(target, self.wound_dice(margin), aim)

    def wound_dice(self, margin: Ints) -> Ints:
        """One die for each five points, or part of five, by which the save failed."""
        return ceil_div(margin, self.margin_per_die)

    def wound(self, target: Heroes, dice: Ints, focus: Ints) -> None:
        """The dice land one at a time. If they come to as much as all four attributes, he is obliterated."""
        target.note("takes {dice} wound dice", dice=dice)
        fatal = (target.scores if self.obliteration == "current" else target.baseline).sum(axis=0, dtype=np.int16)
        self.aim_injury(target, focus)
        target.pips = 0
        rolling, left, enough = only((dice > 0) & (dice < fatal), target, dice, fatal)  # more need no roll
        for die in count(1):
            if not len(rolling):
                break
            pips = rolling.at("die", die).d(self.wound_die, "wound die")
            self.land(rolling.at("die", die), pips)
            rolling.pips = total = rolling.pips + pips
            rolling, left, enough = only((left > die) & (total < enough), rolling, left, enough)

        obliterated = (dice if self.obliteration == "count" else np.maximum(dice, target.pips)) >= fatal
        target.note("is obliterated", obliterated)
        state = np.maximum(self.state_of(target), obliterated * np.int8(DEAD))
        target.suffer(state, down=state >= MINOR)

    def aim_injury(self, target: Heroes, focus: Ints) -> None:
        """An effect's focus takes the dice. Otherwise a d4 places his first injury, and later ones are his to place."""
        by_chance = (target.state == UNHURT) & (focus == HIS_CHOICE) & self.first_wound_random
        d4 = target.d(4, "which attribute", where=by_chance)
        target.aim = focus + (_BY_D4.take(d4) - HIS_CHOICE) * by_chance
        target.wanders = by_chance & (self.carry_over == "random")

    def land(self, target: Heroes, pips: Ints) -> None:
        """A die lowers one attribute. Pips left when that reaches 0 are placed like a new die."""
        for spill in range(4):
            scores = target.scores
            attribute = self.place(target.at("spill", spill), scores, pips)
            lost = np.minimum(scores, pips.astype(np.int16)) * (attribute == _EACH)
            target.scores = scores = scores - lost
            lost = lost.sum(axis=0, dtype=np.int16)
            target.note("loses {lost} {name}", lost > 0, lost=lost, name=Named(_NAMES, attribute))
            target, pips = only((pips > lost) & (lost > 0), target, pips - lost)
            if not len(target):
                break

    def place(self, target: Heroes, scores: Ints, pips: Ints) -> Ints:
        """The attribute that takes these pips: the one aimed at while it lasts, then `carry_over` decides."""
        aim = target.aim
        spent = ((aim == _EACH) & (scores == 0)).any(axis=0)
        if spent.any():
            (index,) = spent.nonzero()
            moving = target.take(index)
            wanders = moving.wanders
            moving.aim = aim[index] = np.where(wanders, _any_left(moving, scores[:, index], wanders), HIS_CHOICE)
        his_choice = aim == HIS_CHOICE
        return np.where(his_choice, self.triage(target, scores, pips, his_choice), aim) if his_choice.any() else aim

    def triage(self, target: Heroes, scores: Ints, pips: Ints, asked: Bools) -> Ints:
        """`highest`: his best score. `dump`: the first that the die would not bring to 0. `random`: any."""
        choice = _highest(scores)
        for way in target.sheet.triage.distinct():
            if way != "highest":
                his_way = asked & target.sheet.triage.map(way.__eq__)
                if way == "dump":
                    survives = scores > pips
                    choice = np.where(his_way & survives.any(axis=0), _highest(survives), choice)
                else:
                    choice = np.where(his_way, _any_left(target, scores, his_way), choice)
        return choice

    def state_of(self, target: Heroes) -> Ints:
        """One attribute at 0 is a minor wound, two a severe one, and more a coma. Also updates his modifiers."""
        scores = target.scores
        self.feel_wounds(target, scores)
        return WOUNDED + np.minimum((scores == 0).sum(axis=0, dtype=np.int8), 3)

    def feel_wounds(self, target: Heroes, scores: Ints) -> None:
        """Modifiers follow the current scores, except those whose penalties he ignores."""
        if not self.wound_penalties:
            return
        ignored = target.sheet.ignores_penalties
        if any(ignored.distinct()):
            numb = np.array([ignored.map(lambda names, name=name: name in names) for name in ATTRIBUTES])
            scores = np.where(numb, target.baseline, scores)
        self.set_modifiers(target, scores)

    def largest_number(self, damage: int, scale: int, sheet: Figure) -> int:
        steps = scale - max(sheet.scale, sheet.armor.scale)
        best_save = 20 + max(sheet.save, 0) + max(8, *self.penalty_by_score) + sheet.armor.rating
        return (damage if steps >= 0 else best_save) * self.scale_factor ** abs(steps)

    def review(self, sheets: Sequence[Figure], harm: Attack | None) -> Iterable[str]:
        yield from super().review(sheets, harm)
        if any(sheet.armor.sdc and not (sheet.armor.rating or sheet.armor.scale) for sheet in sheets):
            yield "Under walker, armor with no rating and no scale stops nothing."


@lru_cache(maxsize=64)
def _powers(factor: int) -> Ints:
    """Powers past the limit are never used: `review` refuses a study that would need them."""
    return np.array([min(factor**steps, LARGEST) for steps in range(6)])


def _place(attribute: str | None) -> np.int8:
    return np.int8(ATTRIBUTES.index(attribute) if attribute else HIS_CHOICE)


def _highest(scores: Ints | Bools) -> Ints:
    """Which attribute is highest, ties going to the first. Far faster than `argmax` over so short an axis."""
    return (3 - ((scores * np.int16(4) + (3 - _EACH)).max(axis=0) & 3)).astype(np.int8)


def _any_left(target: Heroes, scores: Ints, asked: Bools) -> Ints:
    """An attribute above 0, evenly. A d12 divides by any count of them."""
    left = scores > 0
    place = (target.d(12, "which attribute next", where=asked) - 1) * left.sum(axis=0, dtype=np.int8) // 12
    passed = np.zeros(len(target), np.int8)
    attribute = np.zeros(len(target), np.int8)
    for is_left in left[:3]:
        passed += is_left
        attribute += passed <= place
    return attribute

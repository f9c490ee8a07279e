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
from .gear import Attack
from .review import review_walker
from .sheet import ATTRIBUTES, PE, PP, PS, SPD, Figure

UNHURT, WOUNDED, MINOR, SEVERE, COMA, DEAD = range(6)
HIS_CHOICE = -1
"""In place of an attribute: the figure places the die by triage."""

_EACH = np.arange(4, dtype=np.int16)[:, None]
_TIE_BREAK, _BIT = 3 - _EACH, 1 << _EACH
_NAMES = [name.upper() for name in ATTRIBUTES]
_BY_D4 = np.array([HIS_CHOICE, PS, PP, PE, SPD], np.int16)
_NTH_LEFT = np.array([np.resize(np.flatnonzero(left & _BIT), 12) for left in range(16)], np.int16)
"""For each set of attributes still above 0, as bits, the one that each face of a d12 picks."""


class Heroes(Fighters):
    scores = Column(np.int16, parts=4)
    """His attributes as they stand."""
    full_strength = Column(np.int16)
    """The sum of his baseline attributes."""

    def lower(self, attribute: Ints, pips: Ints) -> Ints:
        """Take pips off one attribute of each, down to 0. Gives the score less the pips, which may be below 0."""
        scores, place = self.cast.columns["scores"].ravel(), self.rows * 4 + attribute
        before = scores.take(place)
        lost = np.minimum(before, pips)
        scores[place] = left = before - lost
        self.note("loses {n} {name}, leaving {left}", lost > 0, n=lost, name=Named(_NAMES, attribute), left=left)
        return before - pips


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
        figures.scores = baseline = figures.baseline
        figures.full_strength = baseline.sum(axis=0, dtype=np.int16)

    def hit(self, target: Heroes, damage: Ints, scale: Ints, strike: Ints) -> None:
        """He saves against the damage, with the better of his armor and his hide. The greater scale multiplies."""
        sheet = target.sheet
        rating = np.maximum(sheet.armor.rating, sheet.natural_armor)
        save = self.save(target, np.maximum(rating - self.armor_offset, 0))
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
        aim = focus.map(_place) if focus else np.full(len(target), HIS_CHOICE, np.int16)
        target, margin, aim = only(fails & hero, target, damage - save, aim)
        if len(target):
            self.wound(target, self.wound_dice(margin), aim)

    def wound_dice(self, margin: Ints) -> Ints:
        """One die for each five points, or part of five, by which the save failed."""
        return ceil_div(margin, self.margin_per_die)

    def wound(self, target: Heroes, dice: Ints, focus: Ints) -> None:
        """The dice land one at a time. If they come to as much as all four attributes, he is obliterated."""
        target.note("takes {dice} wound dice", dice=dice)
        fatal = target.scores.sum(axis=0) if self.obliteration == "current" else target.full_strength
        obliterated = dice >= fatal  # with so many, there is no need to roll
        rolled = np.minimum(dice, fatal).astype(np.int16) * ~obliterated
        total = self.land(target, rolled, *self.aim(target, focus), enough=fatal)
        if self.obliteration != "count":
            obliterated |= total >= fatal
        target.note("is obliterated", obliterated)
        state = np.maximum(self.state_of(target), obliterated * np.int8(DEAD))
        target.suffer(state, down=state >= MINOR)

    def aim(self, target: Heroes, focus: Ints) -> tuple[Ints, Bools]:
        """An effect's focus takes the dice. Otherwise a d4 places his first injury, and later ones are his to place.

        Gives the attribute aimed at, and whether chance picks the next one when that is gone.
        """
        unfocused = focus == HIS_CHOICE
        if not unfocused.all():
            focus = np.where(((focus == _EACH) & (target.scores > 0)).any(axis=0), focus, HIS_CHOICE)
        by_chance = (target.state == UNHURT) & unfocused & self.first_wound_random
        (index,) = by_chance.nonzero()
        if index.size:
            focus[index] = _BY_D4.take(target.take(index).d(4, "which attribute"))
        return focus, by_chance & (self.carry_over == "random")

    def land(self, target: Heroes, dice: Ints, aim: Ints, wanders: Bools, enough: Ints) -> Ints:
        """Each die lowers one attribute, and pips left when that reaches 0 are placed like a new die.

        Gives the dice's total. Once that is `enough`, nothing is left to decide.
        """
        totals, pips = np.zeros((2, len(target)), np.int16)
        who, total, going = np.arange(len(target)), totals, dice > 0
        for step in count():
            if not np.count_nonzero(going):
                break
            target, who, total, pips, dice, aim, wanders, enough = only(
                going, target, who, total, pips, dice, aim, wanders, enough
            )
            now, needs_die = target.at("step", step), pips == 0
            die = now.d(self.wound_die, "wound die", where=needs_die).astype(np.int16) * needs_die
            dice, pips = dice - needs_die, pips + die
            totals[who] = total = total + die
            left = target.lower(self.place(now, aim, pips), pips)
            pips, aim = self.carry(now, left, aim, wanders)
            going = (pips > 0) | ((dice > 0) & (total < enough))
        return totals

    def place(self, target: Heroes, aim: Ints, pips: Ints) -> Ints:
        """The attribute aimed at, if there is one, or else his own choice."""
        his_choice = aim == HIS_CHOICE
        if not np.count_nonzero(his_choice):
            return aim
        return aim + (self.triage(target, pips, his_choice) - HIS_CHOICE) * his_choice

    def carry(self, target: Heroes, left: Ints, aim: Ints, wanders: Bools) -> tuple[Ints, Ints]:
        """When an attribute reaches 0: the pips that carry over, and the new aim. With all four gone they are lost."""
        pips = np.zeros(len(target), np.int16)
        (emptied,) = (left <= 0).nonzero()
        if emptied.size:
            fallen, aim = target.take(emptied), aim.copy()
            scores, by_chance = fallen.scores, wanders.take(emptied)
            pips[emptied] = -left.take(emptied) * (np.maximum.reduce(scores) > 0)
            aim[emptied] = HIS_CHOICE
            if np.count_nonzero(by_chance):
                aim[emptied] += (_any_left(fallen, scores, by_chance) - HIS_CHOICE) * by_chance
        return pips, aim

    def triage(self, target: Heroes, pips: Ints, asked: Bools) -> Ints:
        """`highest`: his best score. `dump`: the first that the die would not bring to 0. `random`: any."""
        scores = target.scores
        choice = _highest(scores)
        for way in target.sheet.triage.distinct():
            if way != "highest":
                his_way = asked & target.sheet.triage.map(way.__eq__)
                if way == "dump":
                    survives = scores > pips
                    choice = np.where(his_way & survives.any(axis=0), _highest(survives), choice)
                else:
                    choice = np.where(his_way, _any_left(target.at("triage"), scores, his_way), choice)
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

    def review(self, sheets: Sequence[Figure], harm: Attack | None) -> Iterable[str]:
        return review_walker(self, sheets, harm)


@lru_cache(maxsize=64)
def _powers(factor: int) -> Ints:
    """Powers past the limit are never used: `review` refuses a study that would need them."""
    return np.array([min(factor**steps, LARGEST) for steps in range(6)])


def _place(attribute: str | None) -> np.int16:
    return np.int16(ATTRIBUTES.index(attribute) if attribute else HIS_CHOICE)


def _highest(scores: Ints | Bools) -> Ints:
    """Which attribute is highest, ties going to the first. Far faster than `argmax` over so short an axis."""
    return ~np.maximum.reduce(scores * np.int16(4) + _TIE_BREAK) & 3


def _any_left(target: Heroes, scores: Ints, asked: Bools) -> Ints:
    """An attribute above 0, evenly. A d12 divides by any count of them."""
    left = np.add.reduce((scores > 0) * _BIT, dtype=np.int16)
    return _NTH_LEFT.take(12 * left + target.d(12, "which attribute next", where=asked) - 1)

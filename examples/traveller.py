"""Classic Traveller's wounds, as a whole new system.

    sim run examples/traveller-duel.toml --plugin examples/traveller.py

Traveller is a trademark of its owners, with whom Woundlab is not affiliated. The recovery times are our own.
"""

import numpy as np

import sim
from sim.systems import (
    Attribute,
    Bonus,
    Care,
    Column,
    Days,
    Entry,
    Figures,
    Ints,
    Named,
    Order,
    System,
    key,
    only,
    setting,
)

CHARACTERISTICS = ("strength", "dexterity", "endurance")


class Weapon(Entry):
    dice: int = key(..., "The d6s of damage that it does", ge=1, le=100)

    @classmethod
    def shorthand(cls, written: object) -> dict[str, object]:
        """`3D`, `3d6` or plain 3."""
        return {"dice": str(written).upper().removesuffix("D6").removesuffix("D")}


class Sheet(Entry):
    strength: Attribute = key("2d6", "A number or dice")
    dexterity: Attribute = key("2d6", "A number or dice")
    endurance: Attribute = key("2d6", "A number or dice")
    skill: Bonus = key(0, "Added to his throw to hit")
    weapon: Weapon = key("2D", "Damage, such as `3D`")


class Travellers(Figures):
    scores = Column(parts=3)


class Traveller(System):
    """Classic Traveller: each damage die comes off Strength, Dexterity or Endurance."""

    states = ("unhurt", "wounded", "unconscious", "serious", "dead")
    sheet = Sheet
    figures = Travellers
    harms = {"attack": Weapon}

    to_hit: Bonus = setting(8, "What 2d6 + skill needs", basis="canon", fights_only=True)
    first_wound_random: bool = setting(True, "Chance places the first wound", basis="canon", readings=[False])
    wounded_days: Days = setting(3, "Days to get over a wound that left him standing", readings=[1])
    unconscious_days: Days = setting(7, "Days to get over one characteristic at 0", readings=[3])
    serious_days: Days = setting(30, "Days to get over two, under a doctor; at `rest` he never does", readings=[60])

    def make(self, figures: Travellers) -> None:
        rolls = [figures.roll(getattr(figures.sheet, name), name) for name in CHARACTERISTICS]
        figures.scores = np.maximum(rolls, 1)

    def order(self, front: Travellers) -> Order:
        """One blow each, in an order left to chance."""
        return Order(rank=front.d(6, "initiative"))

    def act(self, actor: Travellers, target: Travellers) -> None:
        hits = actor.d(6, "to hit") + actor.d(6, "to hit, second die") + actor.sheet.skill >= self.to_hit
        actor.note("misses {foe}", ~hits, foe=target)
        self.wound(*only(hits, target, actor.sheet.weapon.dice))

    def injure(self, target: Travellers, harm: Weapon, care: Care) -> None:
        self.wound(target, np.asarray(harm.dice))

    def wound(self, target: Travellers, dice: Ints) -> None:
        """A first wound falls whole on a random characteristic. After that, each die goes to the highest."""
        first = (target.state == 0) & self.first_wound_random
        total = np.zeros(len(target), int)
        for die in range(dice.max(initial=0)):
            now, rolls = target.at("die", die), die < dice
            pips = now.d(6, "damage", where=rolls) * rolls
            total += pips
            self.lose(*only(~first, now, pips), at_random=False)
        self.lose(*only(first, target, total), at_random=True)
        gone = (target.scores == 0).sum(axis=0)
        target.suffer(state=1 + gone, down=gone > 0)

    def lose(self, target: Travellers, pips: Ints, at_random: bool) -> None:
        """What is left when a characteristic reaches 0 goes on to another."""
        for spill in range(3):
            target, pips = only((pips > 0) & target.scores.any(axis=0), target, pips)
            scores = target.scores
            which = scores.argmax(axis=0)
            if at_random:  # a d6 divides evenly among one, two or three
                nth = target.at("spill", spill).d(6, "which") % (scores > 0).sum(axis=0)
                which = ((scores > 0).cumsum(axis=0) > nth).argmax(axis=0)
            lost = np.minimum(scores, pips) * (np.arange(3)[:, None] == which)
            target.scores, pips = scores - lost, pips - lost.sum(axis=0)
            target.note("loses {lost} {name}", lost=lost.sum(axis=0), name=Named(CHARACTERISTICS, which))

    def recover(self, patient: Travellers, care: Care, horizon_days: float) -> None:
        serious_days = np.inf if care.level == "rest" else self.serious_days
        days = np.array([0, self.wounded_days, self.unconscious_days, serious_days])
        patient.downtime = care.delay_hours / 24 + days[patient.state]


sim.register("traveller", Traveller)

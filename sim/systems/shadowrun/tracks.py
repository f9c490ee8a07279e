"""The two damage tracks: how boxes fill, what they cost, and who stays conscious."""

from typing import Any, Generic, TypeVar

import numpy as np

from sim.arrays import Bools, Ints, Numbers, only
from sim.dice import Named
from sim.systems.contract import System
from sim.systems.figures import Column, Figures
from sim.systems.model import Amount, Model
from sim.systems.settings import Basis, setting

from .codes import BOXES, FULL, LEVELS, LIGHT, level_of
from .gear import Attack, Wound
from .pools import successes
from .sheet import Figure, ShadowrunCare

HOUSE_RULE: dict[Any, Basis] = {False: "canon", True: "text"}

Value = TypeVar("Value")


class ByLevel(Model, Generic[Value]):
    light: Value
    moderate: Value
    serious: Value
    deadly: Value

    def at(self, level: Ints) -> Numbers:
        return np.array([self.light, self.light, self.moderate, self.serious, self.deadly]).take(level)


def by_level(*values: float) -> dict[str, float]:
    return dict(zip(LEVELS[1:], values, strict=False))


class Runners(Figures):
    body, strength, willpower, reaction = Column(), Column(), Column(), Column()
    pool, full_pool = Column(), Column()
    """Combat Pool."""
    physical, stun = Column(), Column()
    injury_modifier = Column()

    @property
    def toughness(self) -> Ints:
        """The dice that resist damage."""
        return self.body + self.sheet.body_bonus

    @property
    def stamina(self) -> Ints:
        """The dice that fight off stun."""
        return np.maximum(self.body, self.willpower)


class Tracks(System):
    family = "Shadowrun"
    states = ("unhurt", "stunned", *LEVELS[1:], "dead")
    sheet = Figure
    harms = {"attack": Attack, "wound": Wound}
    care = ShadowrunCare

    deadly_modifier: int = setting(
        3, "The modifier of a full track; the book prints none", basis={4: "text"}, ge=0, le=10
    )
    damper_with_editor: bool = setting(False, "A trauma damper works beside a pain editor", basis=HOUSE_RULE)
    consciousness_tests: bool = setting(False, "A full track calls for a test to stay conscious", basis=HOUSE_RULE)
    consciousness_target: Amount = setting(
        6, "The TN of that test, before modifiers", basis="text", when={"consciousness_tests": True}
    )
    own_modifier_counts: bool = setting(
        True, "The full track's own modifier adds to it", readings=[False], when={"consciousness_tests": True}
    )

    def make(self, figures: Runners) -> None:
        """Roll each attribute, at least 1, and work out Reaction and the Combat Pool."""
        body, quickness, strength, intelligence, willpower = (
            np.maximum(figures.roll(getattr(figures.sheet, name), name.title()), 1)
            for name in ("body", "quickness", "strength", "intelligence", "willpower")
        )
        figures.body, figures.strength, figures.willpower = body, strength, willpower
        given = figures.sheet.reaction
        figures.reaction = np.where(given > 0, given, (quickness + intelligence) // 2) + figures.sheet.reaction_bonus
        figures.pool = figures.full_pool = (quickness + intelligence + willpower) // 2

    def track_modifier(self, figures: Runners, boxes: Ints) -> Ints:
        """1, 2, 3 or `deadly_modifier` by level; nothing while the boxes are within his pain tolerance."""
        modifiers = np.array([0, 1, 2, 3, self.deadly_modifier], np.int32)
        return modifiers.take(level_of(boxes)) * (boxes > figures.sheet.pain_tolerance)

    def stun_modifier(self, figures: Runners, stun: Ints) -> Ints:
        """A pain editor hides stun."""
        return self.track_modifier(figures, stun) * ~figures.sheet.pain_editor

    def set_boxes(self, figures: Runners, physical: Ints, stun: Ints) -> None:
        """Fill in both tracks. The injury modifier is the sum of theirs."""
        figures.physical, figures.stun = physical, stun
        figures.injury_modifier = self.track_modifier(figures, physical) + self.stun_modifier(figures, stun)

    def beyond_saving(self, figures: Runners) -> Bools:
        """More overflow than his Body is death."""
        return figures.physical > FULL + figures.body

    def take_wound(self, target: Runners, level: Ints, is_stun: Bools) -> None:
        """A wound fills 1, 3, 6 or 10 boxes. Stun past a full track is physical."""
        target.note("takes no damage", level == 0)
        target, level, is_stun = only(level > 0, target, level, is_stun)
        if not len(target):
            return
        target.note("takes a {level} {track} wound", level=Named(LEVELS, level), track=Named(_TRACKS, is_stun * 1))
        physical, stun = self.damp(target, BOXES.take(level), is_stun)
        stun += target.stun
        overflow = np.maximum(stun - FULL, 0)
        self.set_boxes(target, target.physical + physical + overflow, stun - overflow)
        self.take_stock(target)

    def damp(self, target: Runners, boxes: Ints, is_stun: Bools) -> tuple[Ints, Ints]:
        """A trauma damper moves a box of a physical wound to stun, and drops a box of a stun wound."""
        damped = target.sheet.trauma_damper & (self.damper_with_editor | ~target.sheet.pain_editor)
        boxes = boxes - damped
        return boxes * ~is_stun, boxes * is_stun + (damped & ~is_stun)

    def take_stock(self, target: Runners) -> None:
        """His state is his physical level. A full track drops him, unless the house rules let him fight on."""
        physical, stun, dead = target.physical, target.stun, self.beyond_saving(target)
        target.note("has {physical} physical and {stun} stun boxes", physical=physical, stun=stun)
        if self.consciousness_tests:
            down = self.feels_full(target, physical)
        else:
            down = (physical >= FULL) | ((stun >= FULL) & ~target.sheet.pain_editor)
        state = level_of(physical) + (physical + stun > 0) + dead
        target.suffer(state, down=down | dead)

    def feels_full(self, figures: Runners, boxes: Ints) -> Bools:
        """Whether this track is full and he is not numb to it, by a pain editor or by tolerance for all its boxes."""
        return (boxes >= FULL) & ~figures.sheet.pain_editor & (boxes > figures.sheet.pain_tolerance)

    def consciousness_tn(self, figures: Runners, boxes: Ints) -> Ints:
        """`consciousness_target` + the injury modifier, for a test that this track's `boxes` call for."""
        tn = self.consciousness_target + figures.injury_modifier
        return tn if self.own_modifier_counts else tn - self.track_modifier(figures, boxes)

    def strain(self, actor: Runners) -> None:
        """Acting past a deadly wound is a light wound, which he resists against a TN of his physical boxes."""
        resisted = successes(actor, actor.toughness, actor.physical, "resist strain")
        self.take_wound(actor, LIGHT * (resisted < 2), np.zeros(len(actor), bool))


_TRACKS = ("physical", "stun")

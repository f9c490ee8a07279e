"""The two damage tracks: how boxes fill, what they cost, and who stays conscious."""

from sim.systems.contract import Chapter
from sim.systems.figure import Figure
from sim.systems.house import Moment
from sim.systems.model import Amount
from sim.systems.settings import setting

from .codes import DEADLY, FULL, LEVELS, LIGHT, MODERATE, NOTHING, SERIOUS
from .levels import HOUSE_RULE, BelowDeadly, by_level
from .sheet import Runner

BOXES = (0, 1, 3, 6, FULL)
"""What a wound of each level adds to a track."""


class Tracks(Chapter):
    moments = {
        "wound": Moment(
            "As a light wound or worse is about to fill boxes, strain included, before any damper. "
            "`level` is 1 (light) to 4 (deadly): at 0 or less there is no wound, and above 4 is 4. "
            "`harm` adds boxes past a deadly wound's ten, and `target.spare_successes` went past what it took",
            {"level": int},
            {"stun": bool, "attacker": Figure},
        )
    }

    modifier_by_level: BelowDeadly = setting(
        by_level(1, 2, 3),
        "What each track adds to target numbers, and takes off initiative",
        basis="canon",
        title="wound penalty",
    )
    deadly_modifier: int = setting(
        3, "The modifier of a full track; the book prints none", basis={4: "text"}, ge=0, le=10
    )
    damper_with_editor: bool = setting(False, "A trauma damper works beside a pain editor", basis=HOUSE_RULE)
    consciousness_tests: bool = setting(False, "A full track calls for a test to stay conscious", basis=HOUSE_RULE)
    consciousness_target: Amount = setting(
        6, "The TN of the test to stay conscious, before modifiers", basis="text", when={"consciousness_tests": True}
    )
    own_modifier_counts: bool = setting(
        True,
        "The full track's own modifier adds to the TN to stay conscious",
        readings=[False],
        when={"consciousness_tests": True},
    )

    def make(self, me: Runner) -> None:
        """No attribute is below 1. Reaction and the Combat Pool follow from them."""
        me.body, me.quickness, me.strength = max(me.body, 1), max(me.quickness, 1), max(me.strength, 1)
        me.intelligence, me.willpower = max(me.intelligence, 1), max(me.willpower, 1)
        me.reaction = (me.reaction or (me.quickness + me.intelligence) // 2) + me.reaction_bonus
        me.pool = me.full_pool = (me.quickness + me.intelligence + me.willpower) // 2

    def level_of(self, boxes: int) -> int:
        """Light (1) at 1 box, moderate (2) at 3, serious (3) at 6 and deadly (4) from 10."""
        return (boxes >= BOXES[LIGHT]) + (boxes >= BOXES[MODERATE]) + (boxes >= BOXES[SERIOUS]) + (boxes >= FULL)

    def a_level_down(self, boxes: int) -> int:
        """The lowest box of the level below that of so many boxes."""
        below = self.level_of(boxes) - 1
        return next(lowest for lowest in range(boxes + 1) if self.level_of(lowest) >= below)

    def track_modifier(self, boxes: int, pain_tolerance: int) -> int:
        """`modifier_by_level` or `deadly_modifier`; nothing while the boxes are within his pain tolerance."""
        if boxes <= pain_tolerance:
            return 0
        level = self.level_of(boxes)
        return self.deadly_modifier if level == DEADLY else self.modifier_by_level.at(level)

    def injury_modifier(self, me: Runner) -> int:
        """The sum of both tracks' modifiers. A pain editor hides stun."""
        stun = 0 if me.pain_editor else me.stun
        return self.track_modifier(me.physical, me.pain_tolerance) + self.track_modifier(stun, me.pain_tolerance)

    def beyond_saving(self, me: Runner) -> bool:
        """More overflow than his Body is death."""
        return me.physical > FULL + me.body

    def take_wound(self, me: Runner, level: int, is_stun: bool, attacker: Runner | None = None) -> None:
        """A wound fills 1, 3, 6 or 10 boxes. Stun past a full track is physical."""
        if level > NOTHING:
            level = me.house_rules("wound", level=min(level, DEADLY), stun=is_stun, attacker=attacker)
        if level <= NOTHING:
            me.note("takes no damage")
            return
        level = min(level, DEADLY)
        me.note(f"takes a {LEVELS[level]} {'stun' if is_stun else 'physical'} wound")
        physical, stun = self.damp(me, BOXES[level], is_stun)
        stun += me.stun
        me.physical += physical + max(stun - FULL, 0)
        me.stun = min(stun, FULL)
        self.take_stock(me)

    def harm(self, me: Runner, points: int) -> None:
        """For house rules: physical boxes, which nothing damps."""
        me.physical += points
        self.take_stock(me)

    def heal(self, me: Runner, points: int) -> None:
        """For house rules: physical boxes."""
        me.physical = max(me.physical - points, 0)
        self.take_stock_afresh(me)

    def damp(self, me: Runner, boxes: int, is_stun: bool) -> tuple[int, int]:
        """The physical and the stun boxes of a wound.

        A trauma damper moves a box of a physical wound to stun, and drops a box of a stun wound.
        """
        if me.trauma_damper and (self.damper_with_editor or not me.pain_editor):
            return (0, boxes - 1) if is_stun else (boxes - 1, 1)
        return (0, boxes) if is_stun else (boxes, 0)

    def take_stock(self, me: Runner) -> None:
        """His state is his physical level. A full track drops him, unless the house rules let him fight on."""
        me.note(f"has {me.physical} physical and {me.stun} stun boxes")
        if self.beyond_saving(me):
            me.state = "dead"
            return
        if me.physical or me.stun:
            me.state = self.state_of(me.physical)
        if self.drops(me):
            me.down = True

    def drops(self, me: Runner) -> bool:
        """Whether his boxes put him down, with no test."""
        if self.consciousness_tests:
            return self.feels_full(me, me.physical)
        return me.physical >= FULL or (me.stun >= FULL and not me.pain_editor)

    def take_stock_afresh(self, me: Runner) -> None:
        """Once he has lost some boxes, his state may be better, and he may stand up."""
        me.state = self.state_of(me.physical) if me.physical or me.stun else "unhurt"
        me.down = self.drops(me)
        me.note(f"has {me.physical} physical and {me.stun} stun boxes")

    def state_of(self, physical: int) -> str:
        """With no physical boxes, one who is hurt is only stunned."""
        level = self.level_of(physical)
        return LEVELS[level] if level else "stunned"

    def severity(self, me: Runner) -> int:
        """His physical and stun boxes together."""
        return me.physical + me.stun

    def feels_full(self, me: Runner, boxes: int) -> bool:
        """Whether this track is full and he is not numb to it, by a pain editor or by tolerance for all its boxes."""
        return boxes >= FULL and not me.pain_editor and boxes > me.pain_tolerance

    def consciousness_tn(self, me: Runner, boxes: int) -> int:
        """`consciousness_target` + the injury modifier, for a test that this track's `boxes` call for."""
        tn = self.consciousness_target + self.injury_modifier(me)
        return tn if self.own_modifier_counts else tn - self.track_modifier(boxes, me.pain_tolerance)

    def strain(self, me: Runner) -> None:
        """Acting past a deadly wound is a light wound, which he resists against a TN of his physical boxes."""
        if self.successes(me, me.toughness, me.physical, "resist strain") < 2:
            self.take_wound(me, LIGHT, is_stun=False)

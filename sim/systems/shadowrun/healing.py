"""Healing physical damage: by the book's stages, or by Mongoose's boxes."""

from typing import Literal

from sim.systems.contract import Chapter
from sim.systems.model import Bonus, Model
from sim.systems.settings import setting

from .aid import doctor_arrives, minutes
from .codes import FULL
from .levels import DAY, HOUR, DaysByLevel, HoursByLevel, PenaltyByLevel, TNByLevel, by_level
from .sheet import Runner, ShadowrunCare

STAGES, BY_BOX = {"healing": "stages"}, {"healing": "boxes"}


class Doctoring(Model):
    intensive: Bonus
    hospital: Bonus
    doctor: Bonus
    field: Bonus
    long_term_magic: Bonus


class Healing(Chapter):
    healing: Literal["stages", "boxes"] = setting(
        "stages", "A wound level at a time, or a box at a time", basis={"stages": "canon", "boxes": "text"}
    )
    doctoring: Doctoring = setting(
        {"intensive": -2, "hospital": 0, "doctor": 2, "field": 3, "long_term_magic": -2},
        "Added to healing TNs under a doctor. `intensive` counts only at a deadly wound, and then `hospital` does",
        basis="canon",
    )
    stage_tn: TNByLevel = setting(by_level(4, 6, 8, 10), "The TN of each stage", basis="canon", when=STAGES)
    stage_base_hours: HoursByLevel = setting(
        by_level(24, 240, 480, 720), "A stage's time, which successes divide", basis="canon", when=STAGES
    )
    stage_minimum_hours: HoursByLevel = setting(
        by_level(2, 24, 48, 72), "The least that a stage takes", basis="canon", when=STAGES
    )
    zero_successes: Literal["double", "base", "retry"] = setting(
        "double",
        "With no successes a stage takes twice its base, takes its base, or is lost. The books are silent",
        readings=["base", "retry"],
        when=STAGES,
    )
    stage_injury_modifier: bool = setting(
        False, "The injury modifier adds to a stage's TN", readings=[True], when=STAGES
    )
    box_days: DaysByLevel = setting(by_level(1, 2, 3, 4), "Days of rest before each test", basis="text", when=BY_BOX)
    box_penalty: PenaltyByLevel = setting(
        by_level(1, 2, 3, 4),
        "Added to the TN of the test to heal a box. The post's sentence is broken, and may mean doctoring alone",
        readings=[by_level(0, 0, 0, 0)],
        when=BY_BOX,
    )
    overflow_counts: bool = setting(
        True, "Boxes past 10 add to the TN to heal a box", basis="text", readings=[False], when=BY_BOX
    )

    def doctoring_modifier(self, me: Runner, care: ShadowrunCare) -> int:
        """Nothing without a doctor. With one: the aid modifiers, his Willpower, the level of care and any magic."""
        if me.minute < doctor_arrives(care):
            return 0
        level = "hospital" if care.level == "intensive" and me.physical < FULL else care.level
        magic = self.doctoring.long_term_magic if care.long_term_magic else 0
        return self.aid_modifiers(me) + self.band(me.willpower) + getattr(self.doctoring, level) + magic

    def heal_by_stage(self, me: Runner, care: ShadowrunCare, horizon: int) -> None:
        """A stage ends at the lowest box of the level below. Body's successes divide the time of the next."""
        if me.rested:
            self.set_physical(me, self.a_level_down(me.physical))
            if not me.physical:
                return

        level = self.level_of(me.physical)
        tn = self.stage_tn.at(level) + self.doctoring_modifier(me, care)
        if self.stage_injury_modifier:
            tn += self.injury_modifier(me)
        if self.zero_successes != "retry":
            hits = self.successes(me, me.body, tn, "heal a stage")
        elif self.keep_trying(me, tn, self.stage_time(level, 0), care, horizon, "begin a stage"):
            hits = self.successes_of_a_pass(me, me.body, tn, "heal a stage")
        else:
            me.heals_at, me.rested = me.minute, False
            return
        me.heals_at, me.rested = me.minute + self.stage_time(level, hits), True
        me.note(f"rests until day {round(me.heals_at / DAY, 2):g}")

    def stage_time(self, level: int, hits: int) -> int:
        """Minutes: the base time over his successes, but no less than the minimum."""
        base = minutes(HOUR * self.stage_base_hours.at(level))
        if hits:
            return max(base // hits, minutes(HOUR * self.stage_minimum_hours.at(level)))
        return 2 * base if self.zero_successes == "double" else base

    def heal_by_box(self, me: Runner, care: ShadowrunCare, horizon: int) -> None:
        """After each rest Body rolls against `box_tn`. A pass heals one box, and a failure means another rest."""
        if me.rested:
            tn = self.box_tn(me.physical) + self.doctoring_modifier(me, care)
            if not self.keep_trying(me, tn, self.box_rest(me.physical), care, horizon, "heal a box"):
                me.heals_at = me.minute
                return
            self.set_physical(me, me.physical - 1)
        me.heals_at, me.rested = me.minute + self.box_rest(me.physical), True

    def box_rest(self, boxes: int) -> int:
        """Minutes of rest before a test: `box_days` for his level."""
        return minutes(DAY * self.box_days.at(self.level_of(boxes)))

    def box_tn(self, boxes: int) -> int:
        """His boxes + `box_penalty` for his level."""
        counted = boxes if self.overflow_counts else min(boxes, FULL)
        return counted + self.box_penalty.at(self.level_of(boxes))

    def keep_trying(self, me: Runner, tn: int, rest: int, care: ShadowrunCare, horizon: int, name: str) -> bool:
        """Body tests now, and again after each rest, until he passes or something comes that could change the test.

        Gives whether he passed. His clock is left at that test, or else at the next one that he will make.
        """
        until = min(me.worsens_at, horizon + 1)  # a test on the horizon's own minute still counts
        if me.minute < doctor_arrives(care):
            until = min(until, doctor_arrives(care))
        tests = 1 + max(until - 1 - me.minute, 0) // rest  # this one, and each that falls before that minute
        failures = self.failures(me, me.body, tn, tests, name)
        me.minute += failures * rest
        return failures < tests

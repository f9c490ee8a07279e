"""The assessment of a Shadowrun wound, and the complications that can follow it."""

from typing import Literal

from sim.systems.contract import Chapter
from sim.systems.settings import setting

from .aid import doctor_arrives
from .codes import DEADLY, FULL
from .levels import DAY, HOUSE_RULE, BelowDeadly, by_level
from .sheet import NEVER, Runner, ShadowrunCare

LASTING_INJURY_TN = 4
DIAGNOSIS_TN = 4
IMPOSSIBLE = 10_000
"""A TN that no die reaches."""


class Complications(Chapter):
    wound_table: BelowDeadly = setting(by_level(2, 4, 6), "The TN to heal without a doctor", basis="canon")
    complications: bool = setting(False, "An untreated wound can worsen", basis=HOUSE_RULE)
    complication_roll: Literal["separate", "same"] = setting(
        "separate",
        "Whether the test for a complication has its own dice; the post offers both",
        readings=["same"],
        when={"complications": True},
    )
    diagnosis: Literal["automatic", "tested"] = setting(
        "automatic",
        "Whether a doctor must roll to end a complication; the post gives no TN",
        readings=["tested"],
        when={"complications": True},
    )

    def lasting_injury(self, me: Runner) -> None:
        """After a deadly wound, fewer than 2 successes leave him maimed."""
        me.maimed = self.successes(me, me.toughness, LASTING_INJURY_TN, "avoid a lasting injury") < 2

    def assess(self, me: Runner, care: ShadowrunCare) -> None:
        """If he fails the Wound Table, healing waits for a doctor. Failing it now or at his worst is a complication."""
        if self.complications and self.complication_roll == "same":
            best = max(me.roll("1d6!", "Wound Table") for _ in range(me.body))  # one throw, read against two TNs
            needs_doctor = best < self.wound_table_tn(me.physical)
            has_complication = needs_doctor or best < self.wound_table_tn(me.worst)
        else:
            needs_doctor = not self.passes_wound_table(me, me.physical, "Wound Table")
            has_complication = self.complications and (
                needs_doctor or not self.passes_wound_table(me, me.worst, "avoid a complication")
            )

        me.note("needs a doctor" if needs_doctor else "needs no doctor")
        me.heals_at = max(me.minute, doctor_arrives(care)) if needs_doctor else me.minute
        if has_complication:
            me.note("has a complication")
            me.worsens_at = me.minute

    def wound_table_tn(self, boxes: int) -> int:
        """By his level. No roll passes at a deadly wound."""
        level = self.level_of(boxes)
        return IMPOSSIBLE if level == DEADLY else max(self.wound_table.at(level), 2)

    def passes_wound_table(self, me: Runner, boxes: int, name: str) -> bool:
        """Body rolls against the table's TN."""
        tn = self.wound_table_tn(boxes)
        return tn != IMPOSSIBLE and self.passes(me, me.body, tn, name)

    def worsen(self, me: Runner, care: ShadowrunCare) -> None:
        """A doctor ends a complication. Otherwise a box that is due lands, and his boxes roll against his Body."""
        has_doctor = me.minute >= doctor_arrives(care)
        if has_doctor and self.diagnosed(me, care):
            me.note(f"is cured of his complication on day {round(me.minute / DAY, 2):g}")
            me.worsens_at = NEVER
            return

        if me.box_due:
            self.gain_box(me)
            if me.dead:
                return
            if me.physical >= FULL and not has_doctor:
                me.heals_at, me.rested = doctor_arrives(care), False

        hits = self.successes(me, me.physical, me.body, "complication flares")
        me.box_due = hits > 0
        me.worsens_at = me.minute + (DAY // hits if hits else DAY)

    def diagnosed(self, me: Runner, care: ShadowrunCare) -> bool:
        """Always, or if `tested` only with as many successes as the injury modifier."""
        if self.diagnosis == "automatic":
            return True
        return self.successes(me, care.doctor_skill, DIAGNOSIS_TN, "diagnosis") >= self.injury_modifier(me)

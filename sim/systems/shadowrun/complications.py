"""The assessment of a Shadowrun wound, and the complications that can follow it."""

from typing import Literal

import numpy as np

from sim.arrays import Bools, Ints, only
from sim.systems.model import Amount, Model
from sim.systems.settings import setting

from .aid import DAY, doctor_arrives
from .codes import FULL, level_of
from .healing import Convalescents, Healing, first_pass, next_change
from .pools import best_die, successes
from .sheet import ShadowrunCare
from .tracks import HOUSE_RULE, by_level

LASTING_INJURY_TN = 4
DIAGNOSIS_TN = 4


class WoundTable(Model):
    light: Amount
    moderate: Amount
    serious: Amount


class Complications(Healing):
    wound_table: WoundTable = setting(by_level(2, 4, 6), "The TN to heal without a doctor", basis="canon")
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

    def lasting_injury(self, patient: Convalescents) -> None:
        """After a deadly wound, fewer than 2 successes leave him maimed."""
        patient.maimed = successes(patient, patient.toughness, LASTING_INJURY_TN, "avoid a lasting injury") < 2

    def assess(self, patient: Convalescents, care: ShadowrunCare) -> None:
        """He waits for a doctor if he fails the Wound Table. Failing it at his worst is a complication."""
        minute, boxes = patient.minute, patient.physical
        patient.constitution = self.constitution(patient, care)
        patient.heals_at = np.maximum(minute, doctor_arrives(care))
        if self.complications:
            patient.worsens_at = minute

        patient, minute, boxes = only(boxes < FULL, patient, minute, boxes)
        roll = best_die(patient, patient.body, "Wound Table")
        unaided = self.passes_wound_table(roll, boxes)
        patient.note("needs a doctor", ~unaided)
        patient, minute, roll = only(unaided, patient, minute, roll)
        patient.heals_at = minute
        if self.complications:
            if self.complication_roll == "separate":
                roll = best_die(patient, patient.body, "avoid a complication")
            patient[self.passes_wound_table(roll, patient.worst)].worsens_at = np.inf

    def passes_wound_table(self, roll: Ints, boxes: Ints) -> Bools:
        """No roll passes at a deadly wound."""
        table = self.wound_table
        return roll >= np.maximum([0, table.light, table.moderate, table.serious, np.inf], 2).take(level_of(boxes))

    def worsen(self, patient: Convalescents, care: ShadowrunCare, horizon: float) -> None:
        """A doctor ends a complication. Otherwise a box that is due lands, and his boxes roll against his Body."""
        patient = patient[patient.worsens_at <= horizon]
        arrival = doctor_arrives(care)
        attended = patient[patient.worsens_at >= arrival]
        cured = attended[self.diagnosed(attended, care)]
        cured.note("has a complication, which the doctor ends on day {day}", day=lambda: cured.worsens_at / DAY)
        cured.worsens_at = np.inf
        patient = patient[patient.worsens_at <= horizon]
        if not len(patient):
            return

        due = patient[patient.box_due]
        due.note("worsens on day {day}", day=lambda: due.worsens_at / DAY)
        self.gain_boxes(due, 1)
        helpless = due[(due.physical >= FULL) & (due.worsens_at < arrival)]
        helpless.heals_at, helpless.rested = arrival, False
        dead = due[due.dead]
        dead.heals_at = dead.worsens_at = np.inf

        patient = patient[~patient.dead]
        minute = patient.worsens_at
        until = np.where(minute >= arrival, minute, next_change(minute, patient.heals_at, care, horizon))
        minute, flares = first_pass(patient, patient.physical, patient.body, minute, DAY, until, "complication flares")
        patient.worsens_at, patient.box_due = minute, flares
        patient = patient[flares]
        patient.worsens_at += DAY // successes(patient, patient.physical, patient.body, "how fast", passed=True)

    def diagnosed(self, patient: Convalescents, care: ShadowrunCare) -> Bools:
        """Always, or if `tested` only with as many successes as the injury modifier."""
        if self.diagnosis == "automatic":
            return np.ones(len(patient), bool)
        needed = self.track_modifier(patient, patient.physical)
        return successes(patient, care.doctor_skill, DIAGNOSIS_TN, "diagnosis") >= needed

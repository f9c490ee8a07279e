"""Healing physical damage: by the book's stages, or by Mongoose's boxes."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from sim.arrays import Bools, Floats, Ints, only
from sim.systems.figures import Column
from sim.systems.model import MOST_DAYS, Bonus, Model
from sim.systems.settings import setting

from .aid import DAY, HOUR, Aid, Patients, TNByLevel, doctor_arrives, minutes
from .codes import BOXES, FULL, level_of
from .pools import pass_chance, successes
from .sheet import ShadowrunCare
from .tracks import ByLevel, by_level

STAGES, BY_BOX = {"healing": "stages"}, {"healing": "boxes"}


class Convalescents(Patients):
    heals_at = Column(float, start=np.inf)
    """The minute of his next step of healing."""
    rested = Column(bool)
    """Whether that step ends a stage or a rest, or only begins one."""
    worsens_at = Column(float, start=np.inf)
    """The minute of his complication's next step."""
    box_due = Column(bool)
    constitution = Column()
    """The part of the doctoring modifier that never changes."""

    @property
    def boxes_left(self) -> Ints:
        return self.physical


class DaysByLevel(ByLevel[Annotated[float, Field(ge=1 / DAY, le=MOST_DAYS)]]):
    pass


class HoursByLevel(ByLevel[Annotated[float, Field(ge=1 / HOUR, le=24 * MOST_DAYS)]]):
    pass


class PenaltyByLevel(ByLevel[Bonus]):
    pass


class Doctoring(Model):
    intensive: Bonus
    hospital: Bonus
    doctor: Bonus
    field: Bonus
    long_term_magic: Bonus


class Healing(Aid):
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
        "Added to the TN of that test. The post's sentence is broken, and may mean doctoring alone",
        readings=[by_level(0, 0, 0, 0)],
        when=BY_BOX,
    )
    overflow_counts: bool = setting(True, "Boxes past 10 add to that TN", basis="text", readings=[False], when=BY_BOX)

    def constitution(self, patient: Patients, care: ShadowrunCare) -> Ints:
        """A doctor does better with a high Body and Willpower, and with magic's help."""
        magic = self.doctoring.long_term_magic * care.long_term_magic
        return self.aid_modifiers(patient) + self.band(patient.willpower) + magic

    def doctoring_modifier(self, patient: Convalescents, care: ShadowrunCare, boxes: Ints, minute: Floats) -> Ints:
        """Nothing without a doctor. With one, the patient's constitution and the level of care."""
        place: Ints | int
        if care.level == "intensive":
            place = np.where(boxes >= FULL, self.doctoring.intensive, self.doctoring.hospital)
        else:
            place = 0 if care.level == "rest" else getattr(self.doctoring, care.level)
        return (patient.constitution + place) * (minute >= doctor_arrives(care))

    def heal_by_stage(self, patient: Convalescents, care: ShadowrunCare, horizon: float) -> None:
        """A stage ends at the lowest box of the level below. Body's successes divide the time of the next."""
        ending = patient[patient.rested]
        self.set_physical(ending, BOXES.take(level_of(ending.physical) - 1))
        patient = self.discharge(patient, patient.physical, patient.heals_at)

        boxes, minute = patient.physical, patient.heals_at
        level = level_of(boxes)
        tn = self.stage_tn.at(level) + self.doctoring_modifier(patient, care, boxes, minute)
        if self.stage_injury_modifier:
            tn += patient.injury_modifier
        base = minutes(HOUR * self.stage_base_hours.at(level))
        if self.zero_successes == "retry":
            until = next_change(minute, patient.worsens_at, care, horizon)
            minute, passed = first_pass(patient, patient.body, tn, minute, base, until, "begin a stage")
            patient.heals_at, patient.rested = minute, False
            patient, minute, base, level, tn = only(passed, patient, minute, base, level, tn)
        hits = successes(patient, patient.body, tn, "heal a stage", passed=self.zero_successes == "retry")
        taken = np.maximum(np.floor(base / np.maximum(hits, 1)), minutes(HOUR * self.stage_minimum_hours.at(level)))
        taken = np.where(hits > 0, taken, base * (2 if self.zero_successes == "double" else 1))
        patient.heals_at, patient.rested = minute + taken, True
        patient.note("rests until day {day}", day=lambda: patient.heals_at / DAY)

    def heal_by_box(self, patient: Convalescents, care: ShadowrunCare, horizon: float) -> None:
        """After each rest Body rolls against his boxes, and a pass heals one."""
        beginning = ~patient.rested
        if beginning.any():
            fresh, patient = patient[beginning], patient[~beginning]
            fresh.heals_at += self.box_rest(fresh.physical)
            fresh.rested = True

        boxes, minute = patient.physical, patient.heals_at
        tn = self.box_tn(boxes) + self.doctoring_modifier(patient, care, boxes, minute)
        until = next_change(minute, patient.worsens_at, care, horizon)
        minute, passed = first_pass(patient, patient.body, tn, minute, self.box_rest(boxes), until, "heal a box")
        patient.physical = boxes = boxes - passed
        patient.note("is down to {boxes} boxes on day {day}", passed, boxes=boxes, day=lambda: minute / DAY)
        patient.heals_at = minute + self.box_rest(boxes) * passed
        self.discharge(patient, boxes, minute)

    def box_rest(self, boxes: Ints) -> Floats:
        """Minutes of rest before a test, by his level."""
        return minutes(DAY * self.box_days.at(_EVERY_LEVEL)).take(boxes, mode="clip")

    def box_tn(self, boxes: Ints) -> Ints:
        """His boxes + the penalty for his level."""
        counted = boxes if self.overflow_counts else np.minimum(boxes, FULL)
        return counted + self.box_penalty.at(_EVERY_LEVEL).take(boxes, mode="clip")

    def discharge(self, patient: Convalescents, boxes: Ints, minute: Floats) -> Convalescents:
        """Those with no boxes left are well. Gives back the others."""
        if boxes.all():
            return patient
        well, minute = only(boxes == 0, patient, minute)
        well.downtime = minute / DAY
        well.heals_at = well.worsens_at = np.inf
        return patient[boxes > 0]


_EVERY_LEVEL = level_of(np.arange(FULL + 1))


def next_change(minute: Floats, other_step: Floats, care: ShadowrunCare, horizon: float) -> Floats:
    """The first minute after this one at which a patient's odds could change, or time is up."""
    until = np.minimum(other_step, horizon + 1)
    arrival = doctor_arrives(care)
    return np.where(minute < arrival, np.minimum(until, arrival), until) if 0 < arrival < np.inf else until


def first_pass(
    patient: Convalescents, dice: Ints, tn: Ints, start: Floats, every: Floats | int, until: Floats, what: str
) -> tuple[Floats, Bools]:
    """Make a test at `start`, and again `every` so many minutes before `until`, stopping at a pass.

    Gives the minute of the pass, or else of the next test to make; and whether he passed.
    """
    failures = patient.tries(pass_chance(dice, tn), what) - 1
    tests = np.maximum(np.ceil((until - start) / every), 1)
    return start + np.minimum(failures, tests) * every, failures < tests

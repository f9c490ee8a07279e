"""The first hours after a Shadowrun wound: staying awake, first aid, bleeding, and sleeping off stun."""

from itertools import count

import numpy as np

from sim.arrays import Bools, Floats, Ints, only
from sim.systems.figures import Column
from sim.systems.model import MOST_DAYS, Amount, Bonus
from sim.systems.settings import setting
from sim.systems.sheets import Sheets

from .codes import BOXES, FULL, level_of
from .combat import Combat
from .gear import Wound
from .pools import passes, successes
from .sheet import ShadowrunCare
from .tracks import HOUSE_RULE, ByLevel, Runners, by_level

HOUR, DAY = 60, 1440
SPELL_TN = 4
STABILIZE_TN = 10


class Patients(Runners):
    """Times are in minutes from the injury."""

    awake, delirious = Column(bool), Column(bool)
    worst = Column()
    """The most physical boxes that he has had."""
    guarded = Column(bool)
    """Whether the last roll to tend his stun passed."""
    minute = Column(float)


class TNByLevel(ByLevel[Amount]):
    pass


def minutes(amount: Floats | float) -> Floats:
    """Whole minutes, rounded down, forgiving the error of a decimal such as 4.1 hours."""
    return np.floor(amount + 1e-6)


def doctor_arrives(care: ShadowrunCare) -> float:
    """The minute from which a doctor is present. At `rest` none comes."""
    return np.inf if care.level == "rest" else float(minutes(HOUR * care.delay_hours))


class Aid(Combat):
    aid_tn: TNByLevel = setting(by_level(4, 6, 8, 10), "The TN of first aid and of tending", basis="canon")
    attribute_bands: tuple[Bonus, ...] = setting(
        (0, -1, -2, -3),
        "The modifier to treatment for an attribute of 1-3, 4-6, 7-9, and 10 or more",
        basis="canon",
        min_length=4,
        max_length=4,
    )
    magician_modifier: Bonus = setting(2, "Added to the TN of treating a magician", basis="canon")
    bleed_minutes: int = setting(
        10, "Minutes for each box that the dying lose", basis="canon", ge=1, le=DAY * MOST_DAYS
    )
    stun_complications: bool = setting(False, "A failed stun recovery test adds a physical box", basis=HOUSE_RULE)

    def band(self, attribute: Ints) -> Ints:
        return np.array(self.attribute_bands, np.int32).take((attribute - 1) // 3, mode="clip")

    def aid_modifiers(self, patient: Runners) -> Ints:
        """A high Body is easier to treat, and a magician harder."""
        return self.band(patient.body) + patient.sheet.magician * np.int32(self.magician_modifier)

    def injure(self, target: Patients, harm: Sheets, care: ShadowrunCare) -> None:
        """Boxes as they stand, or one shot or blow with no pool to dodge it. Then he tries to stay awake."""
        if isinstance(harm.distinct()[0], Wound):
            self.set_boxes(target, harm.physical, harm.stun)
            self.take_stock(target)
        else:
            tn = self.resistance_tn(target, harm, harm.strength)
            self.resist(target, tn, harm.damage.level, harm.successes, harm.damage.stun)
        if self.consciousness_tests:
            self.stay_awake(target[target.alive], care.medic)
        else:
            target.awake = ~target.down
        target.delirious = target.awake & (2 * (target.physical - FULL) > target.body)

    def stay_awake(self, patient: Patients, medic: int) -> None:
        """One test for each full track that he feels, physical first. A medic's roll, at +2 the second time, helps."""
        patient.awake = True
        wounded = self.feels_full(patient, patient.physical)
        tested = patient[wounded]
        tested.awake = self.consciousness_test(tested.at("physical"), tested.body, tested.physical, medic, 0)
        tested, earlier = only(patient.awake & self.feels_full(patient, patient.stun), patient, wounded)
        tested.awake = awake = self.consciousness_test(tested, tested.stamina, tested.stun, medic, 2 * earlier)
        tested[~awake & ~tested.down].drop()

    def consciousness_test(self, patient: Patients, dice: Ints, boxes: Ints, medic: int, harder: Ints | int) -> Bools:
        """His own roll or the medic's keeps him awake."""
        tn = self.consciousness_tn(patient, boxes)
        by_himself = passes(patient, dice, tn, "stay conscious")
        return by_himself | passes(patient, medic, tn + self.aid_modifiers(patient) + harder, "medic keeps him awake")

    def first_aid(self, patient: Patients, medic: int) -> None:
        """Short of a deadly wound, a medic who passes lowers it to the lowest box of the level below."""
        patient = patient[(patient.physical > 0) & (patient.physical < FULL)]
        level = level_of(patient.physical)
        passed = passes(patient, medic, self.aid_tn.at(level) + self.aid_modifiers(patient), "first aid")
        patient, level = only(passed, patient, level)
        self.set_physical(patient, BOXES.take(level - 1))

    def heal_by_magic(self, patient: Patients, healer: int) -> None:
        """Each success removes a physical box."""
        patient = patient[patient.physical > 0]
        self.set_physical(patient, np.maximum(patient.physical - successes(patient, healer, SPELL_TN, "Heal spell"), 0))

    def bleed(self, patient: Patients, care: ShadowrunCare, horizon: float) -> None:
        """With a deadly wound he loses a box each `bleed_minutes` until a doctor comes, unless he is stabilized."""
        patient = patient[patient.physical >= FULL]
        patient = patient[~passes(patient, care.medic, STABILIZE_TN + self.aid_modifiers(patient), "medic stabilizes")]
        patient = patient[~passes(patient, patient.body, STABILIZE_TN, "stabilize")]
        if boxes := int(min(doctor_arrives(care), horizon) // self.bleed_minutes):
            patient.note("bleeds")
            self.gain_boxes(patient, np.minimum(boxes, FULL + patient.body + 1 - patient.physical))

    def set_physical(self, patient: Patients, boxes: Ints) -> None:
        self.set_boxes(patient, boxes, patient.stun)
        patient.note("has {boxes} physical boxes", boxes=boxes)

    def gain_boxes(self, patient: Patients, boxes: Ints | int) -> None:
        """Boxes that nothing resists or damps. One too many kills at once."""
        self.set_physical(patient, np.add(patient.physical, boxes))
        patient.worst = np.maximum(patient.worst, patient.physical)
        patient.dead = self.beyond_saving(patient)

    def recover_stun(self, patient: Patients, care: ShadowrunCare, horizon: float) -> None:
        """A box at a time, in an hour divided by his successes. With none the hour is lost, and may do harm."""
        patient = patient[(patient.stun > 0) & ~patient.dead]
        self.tend(patient, care)
        for test in count():
            if not len(patient):
                break
            patient = patient.at("stun test", test)
            hits = successes(patient, patient.stamina, 2 + patient.injury_modifier, "recover from stun")
            patient.minute = minute = patient.minute + HOUR // np.maximum(hits, 1)
            patient, passed = only(minute <= horizon, patient, hits > 0)
            self.set_boxes(patient, patient.physical, patient.stun - passed)
            patient.note("has {stun} stun at minute {at}", passed, stun=patient.stun, at=patient.minute)
            if self.stun_complications and not passed.all():
                failed = patient[~passed]
                self.gain_boxes(failed[~failed.guarded], 1)
                self.tend(failed[~failed.dead], care)
            patient = patient[(patient.stun > 0) & ~patient.dead]

    def tend(self, patient: Patients, care: ShadowrunCare) -> None:
        """The doctor, or until he comes the medic, rolls to guard against the next failed stun test."""
        if self.stun_complications:
            dice = np.where(patient.minute >= doctor_arrives(care), care.doctor_skill, care.medic)
            patient.guarded = False
            patient, dice = only(dice > 0, patient, dice)
            tn = self.aid_tn.at(level_of(patient.stun)) + self.aid_modifiers(patient)
            patient.guarded = passes(patient, dice, tn, "tending")

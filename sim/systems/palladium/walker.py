"""The `walker` ruleset: his wounds, and how a hero recovers from them."""

from itertools import count
from typing import Literal

import numpy as np

from sim.arrays import Bools, Floats, Ints, only
from sim.systems.model import MOST_DAYS, Amount, Days, Model
from sim.systems.settings import setting

from .coma import COMA_CHANCE, Percent, coma_try
from .sheet import PE, PalladiumCare
from .wounds import COMA, HIS_CHOICE, MINOR, SEVERE, Heroes, Wounds


class RestDays(Model):
    wounded: Days = setting(7, "Days of supervised rest for a hero who stayed up; the post gives none", readings=[1])
    minor: Days = setting(7, "The same after a minor wound", basis="text")
    severe: Days = setting(30, "The same after a severe wound", basis="text")
    coma: Days = setting(90, "The same after a coma, before it counts as a severe wound", basis="text")


class UnsupervisedDays(Model):
    wounded: Days = setting(30, "Days of rest without a doctor for a hero who stayed up", readings=[3])
    minor: Days = setting(30, "The same after a minor wound", basis="text")
    severe: Days = setting(90, "The same after a severe wound", basis="text")
    coma: Days = setting(365, "The same after a coma, before it counts as a severe wound", basis="text")


class ComaChance(Model):
    hospital: Percent
    rest: Percent


class Walker(Wounds):
    """Bradford C. Walker's rewrite: a hit forces a save, and a failed save comes off the physical attributes."""

    ignores = ("level", "hit_points", "sdc")
    assumed = (
        "The save against a hit is a d20, and at least 1.",
        "Wound dice come from the damage less the save; the post has the subtraction the other way round.",
        "Armor of a greater scale lends its wearer that scale.",
        "A natural Armor Rating adds to the save as worn armor does, and only the better of the two counts.",
        "Mega-damage armor has no printed rating, so the catalogue's 4, 6 and 10 are ours.",
        "A tick comes once a round and ignores armor and scale.",
        "Four attributes at 0 are a coma, like three.",
        "Care from a doctor or in the field counts as a hospital for waking from a coma.",
        "Bed rest prevents sepsis, since the post gives recovery times without a doctor.",
    )
    not_modelled = (
        "Curses, grapples and throws",
        "Afflictions that worsen",
        "Carrying capacity",
        "Running away",
        "What a crippling injury takes",
    )

    rest_days: RestDays = RestDays()
    unsupervised_days: UnsupervisedDays = UnsupervisedDays()
    disease_target: Amount = setting(14, "The daily save against sepsis", basis="canon", readings=[16])
    coma_check: Literal["save", "percentile"] = setting(
        "save", "A Coma Check is a d20 save, or canon's percentile roll", readings=["percentile"]
    )
    coma_target: Amount = setting(15, "What a d20 Coma Check needs", readings=[10], when={"coma_check": "save"})
    coma_chance: ComaChance = setting(
        {level: COMA_CHANCE[level] for level in ("hospital", "rest")},
        "The percentile chance to wake in a hospital, and to stay alive before then",
        basis="canon",
        when={"coma_check": "percentile"},
    )
    coma_wake_hours: float = setting(24, "Hours between checks to wake", readings=[1], ge=1 / 60, le=24 * MOST_DAYS)
    crippling_target: Amount = setting(15, "The save against a crippling injury, on waking", basis="text")
    crippled_days: Days = setting(30, "Days that a crippling injury adds", readings=[0, 180])

    def recover(self, patient: Heroes, care: PalladiumCare, horizon_days: float) -> None:
        """The delay, with its risk of sepsis; any coma; then the rest that his worst state needs."""
        self.go_untreated(patient[patient.state < COMA], min(care.delay_hours / 24, horizon_days))
        comatose = patient.state == COMA
        self.coma(patient[comatose], care, 24 * horizon_days)
        patient[~comatose].downtime = care.delay_hours / 24
        patient.downtime += self.days_of_rest(patient.state, supervised=care.level != "rest")

    def days_of_rest(self, state: Ints, supervised: bool) -> Floats:
        """By his worst state. One who wakes from a coma has a severe wound to rest off as well."""
        days = self.rest_days if supervised else self.unsupervised_days
        return np.array([0, days.wounded, days.minor, days.severe, days.coma + days.severe]).take(state)

    def wake(self, patient: Heroes) -> None:
        """After a minor wound the attribute at 0 returns to half its baseline; after a severe one both return to 1."""
        state, scores = patient.state, patient.scores
        restored = np.where(state == MINOR, np.maximum(patient.baseline // 2, 1), 1)
        patient.scores = scores = np.where(scores == 0, restored, scores)
        patient.note("wakes", (state == MINOR) | (state == SEVERE))
        self.feel_wounds(patient, scores)

    def go_untreated(self, patient: Heroes, days: float) -> None:
        """Each full day without care he saves against disease, or takes a wound die. It can bring on a coma.

        This leaves in `downtime` the day of his last failure, which is when any coma began.
        """
        if days < 1:
            return
        self.wake(patient)
        for failure in count():
            chance = d20_chance(patient.sheet.save + patient.pe_modifier, self.disease_target)
            day = patient.downtime + patient.at("sepsis", failure).tries(1 - chance, "fail a save against disease")
            patient, day = only(day <= days, patient, day)
            if not len(patient):
                break
            patient.downtime = day
            patient.note("goes septic on day {day}", day=day)
            one = np.ones(len(patient), np.int16)
            self.land(patient.at("sepsis", failure), dice=one, aim=HIS_CHOICE * one, wanders=one == 0, enough=one)
            patient.state = state = np.maximum(patient.state, self.state_of(patient))
            patient.note("falls into a coma", state == COMA)
            patient = patient[state < COMA]

    def coma_check_chance(self, patient: Heroes, percent: int) -> Floats:
        """A save with his baseline PE modifier, or the percentile roll at `percent`."""
        pe = patient.baseline[PE]
        if self.coma_check == "percentile":
            return coma_try(percent, pe)
        return d20_chance(patient.sheet.save + self.modifier(pe), self.coma_target)

    def coma(self, patient: Heroes, care: PalladiumCare, horizon_hours: float) -> None:
        """A Coma Check on entering it and each hour until he is in a hospital: a failure is death.

        There he checks every `coma_wake_hours` until one wakes him. Leaves the day of that in `downtime`.
        """
        admitted = care.delay_hours if care.level != "rest" or care.evacuate else np.inf
        checks = patient.tries(1 - self.coma_check_chance(patient, self.coma_chance.rest), "fail a Coma Check")
        hour = 24 * patient.downtime + (checks - 1)
        patient.dead = dies = hour <= min(admitted, horizon_hours)
        patient.note("fails a Coma Check at hour {hour}", dies, hour=hour)
        patient.downtime = np.inf
        if admitted > horizon_hours:
            return

        patient = patient[~dies]
        checks = patient.tries(self.coma_check_chance(patient, self.coma_chance.hospital), "wake from the coma")
        hour = admitted + checks * self.coma_wake_hours
        patient, hour = only(hour <= horizon_hours, patient, hour)
        patient.note("wakes at hour {hour}", hour=hour)
        patient.maimed = maimed = self.crippled(patient)
        patient.downtime = hour / 24 + self.crippled_days * maimed

    def crippled(self, patient: Heroes) -> Bools:
        """On waking from a coma he saves, with his baseline PE modifier, or is maimed."""
        save = patient.d(20, "save against crippling") + patient.sheet.save + self.modifier(patient.baseline[PE])
        return save < self.crippling_target


def d20_chance(bonus: Ints, target: int) -> Floats:
    """The chance that d20 + `bonus` reaches `target`."""
    return np.clip(21 + bonus - target, 0, 20) / 20

"""The Shadowrun rulesets: the order of recovery, and the settings on which the three differ."""

from collections.abc import Sequence
from itertools import count
from typing import ClassVar

import numpy as np

from sim.arrays import only
from sim.systems.contract import Extra

from .aid import DAY, minutes
from .codes import FULL
from .complications import Complications
from .healing import Convalescents
from .sheet import ShadowrunCare
from .tracks import by_level


class Shadowrun(Complications):
    """Shadowrun, second edition: two damage tracks, and healing a wound level at a time."""

    figures = Convalescents
    extras = {
        "awake": Extra("is awake", injury_only=True),
        "delirious": Extra("is delirious", injury_only=True),
        "boxes_left": Extra("boxes left at the horizon", share=False),
    }
    assumed: ClassVar[Sequence[str]] = (
        "A doctor who arrives always stabilizes the dying.",
        "A race's attributes are its modifiers on an average of 3.",
    )
    not_modelled = (
        "A complication that lies dormant at 0 boxes",
        "Waking or fainting again while bleeding",
        "Surgery",
        "Karma and the Rule of One",
        "Cover and movement",
    )

    def recover(self, patient: Convalescents, care: ShadowrunCare, horizon_days: float) -> None:
        """Aid at the scene, bleeding, stun, the assessment, and then healing beside any complication."""
        horizon = float(minutes(DAY * horizon_days))
        patient.worst, patient.downtime = patient.physical, np.inf
        if care.medic:
            self.first_aid(patient, care.medic)
        if care.healer:
            self.heal_by_magic(patient, care.healer)
        self.bleed(patient, care, horizon)
        self.recover_stun(patient, care, horizon)
        patient = patient[(patient.stun == 0) & ~patient.dead]
        self.lasting_injury(patient[patient.worst >= FULL])
        patient = self.discharge(patient, patient.physical, patient.minute)
        self.assess(patient, care)

        heal = self.heal_by_box if self.healing == "boxes" else self.heal_by_stage
        for step in count():
            heals_at, worsens_at = patient.heals_at, patient.worsens_at
            going_on = (heals_at <= horizon) | (worsens_at <= horizon)
            patient, heals_first, complicated = only(going_on, patient, heals_at <= worsens_at, worsens_at <= horizon)
            if not len(patient):
                break
            heal(patient.at("step", step)[heals_first], care, horizon)
            if complicated.any():
                ailing = patient.at("step", step)[complicated]
                self.worsen(ailing[ailing.worsens_at < ailing.heals_at], care, horizon)


class Mongoose(Shadowrun):
    """The second edition with Mongoose's house rules: box-by-box healing, consciousness tests and complications."""

    assumed = (
        "Consciousness tests use natural Body.",
        "A stun complication is not resisted.",
        "Tending takes no time, though the post gives it the time of first aid.",
        "Strain is a light wound, resisted like any other, and defending causes none.",
        *Shadowrun.assumed,
    )
    defaults = {
        "healing": "boxes",
        "deadly_modifier": 4,
        "consciousness_tests": True,
        "stun_complications": True,
        "complications": True,
        "damper_with_editor": True,
    }


class MongooseDaily(Mongoose):
    """Mongoose's house rules with a healing test every day, which his post warns against."""

    defaults = {"box_days": by_level(1, 1, 1, 1)}

"""The Shadowrun rulesets: their chapters, the order of recovery, and the settings on which the three differ."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from sim.systems.metrics import built_in_metric

from .aid import Aid, minutes
from .codes import FULL, LEVELS
from .combat import ShadowrunCombat
from .complications import Complications
from .gear import ShadowrunAttack, Wound
from .healing import Healing
from .levels import DAY, by_level
from .pools import Tests
from .sheet import NEVER, Runner, ShadowrunCare
from .tracks import Tracks


class Shadowrun(Complications, Healing, Aid, ShadowrunCombat, Tracks, Tests):
    """Shadowrun, second edition: two damage tracks, and healing a wound level at a time."""

    family = "Shadowrun"
    balance_report = Path(__file__).with_name("topics.toml")
    figure = Runner
    states = ("unhurt", "stunned", *LEVELS[1:], "dead")
    harms = {"attack": ShadowrunAttack, "wound": Wound}
    care = ShadowrunCare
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
        "Knockdown",
        "Heavy armor's penalty to the Combat Pool",
        "Special ammunition",
        "Spells other than Heal, except as specials",
        "Drain",
    )

    def recover(self, me: Runner, care: ShadowrunCare, horizon_days: float) -> None:
        """Aid at the scene, bleeding, stun, the assessment, and then healing beside any complication."""
        horizon = minutes(DAY * horizon_days)
        me.worst, me.downtime = me.physical, math.inf
        self.first_aid(me, care.medic)
        self.heal_by_magic(me, care.healer)
        self.bleed(me, care, horizon)
        if me.stun and not me.dead:
            self.recover_stun(me, care, horizon)
        if me.stun or me.dead:
            return
        if me.worst >= FULL:
            self.lasting_injury(me)
        if me.physical:
            self.assess(me, care)
            self.convalesce(me, care, horizon)
        if not me.physical:
            me.downtime = me.minute / DAY

    def convalesce(self, me: Runner, care: ShadowrunCare, horizon: int) -> None:
        """Healing and any complication run side by side. Each books its next step, and healing wins a tie."""
        while me.physical and not me.dead:
            me.minute = min(me.heals_at, me.worsens_at)
            if me.minute > horizon:
                return
            if me.heals_at > me.worsens_at:
                self.worsen(me, care)
            elif self.healing == "boxes":
                self.heal_by_box(me, care, horizon)
            else:
                self.heal_by_stage(me, care, horizon)

    def rejoin(self, me: Runner, care: ShadowrunCare, days: float) -> None:
        """He has the boxes that he has by now, and a full pool. Rest towards his next step of healing is lost."""
        me.boxes_brought, me.pool = me.physical, me.full_pool
        me.minute, me.heals_at, me.rested, me.worsens_at, me.box_due = 0, NEVER, False, NEVER, False
        self.take_stock_afresh(me)

    @built_in_metric(injury_only=True)
    def awake(self, me: Runner) -> bool:
        """is awake"""
        return me.awake

    @built_in_metric(injury_only=True)
    def delirious(self, me: Runner) -> bool:
        """is delirious"""
        return me.delirious

    @built_in_metric(among_living=True)
    def boxes_left(self, me: Runner) -> int:
        """Boxes left at the horizon"""
        return me.physical


class Mongoose(Shadowrun):
    """The second edition with Mongoose's house rules: box-by-box healing, consciousness tests and complications."""

    balance_report = Path(__file__).with_name("mongoose.toml")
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

"""The rulesets' settings, and what a study fixes for all its figures."""

from types import SimpleNamespace

from .dice import Dice
from .hit_points import HitPointFigure
from .shadowrun import Runner
from .walker import WalkerFigure


def merged(defaults, changes):
    """The defaults with the changes on top. A nested table may be changed in part."""
    result = dict(defaults)
    for key, value in changes.items():
        result[key] = merged(defaults.get(key, {}), value) if isinstance(value, dict) else value
    return result


def by_level(light, moderate, serious, deadly):
    return {"light": light, "moderate": moderate, "serious": serious, "deadly": deadly}


PALLADIUM = {
    "criticals": True,
    "penalty_by_score": [-5, -5, -5, -3, -3, -2, -2, -2],
    "scale_factor": 100,
}

WALKER = PALLADIUM | {
    "scale_factor": 10,
    "scale_for_ordinary": True,
    "pe_modifies_save": True,
    "armor_offset": 0,
    "margin_per_die": 5,
    "wound_die": 6,
    "obliteration": "total",
    "first_wound_random": True,
    "carry_over": "random",
    "wound_penalties": True,
    "disease_target": 14,
    "coma_check": "save",
    "coma_target": 15,
    "coma_wake_hours": 24,
    "crippling_target": 15,
    "crippled_days": 30,
    "rest_days": {"wounded": 7, "minor": 7, "severe": 30, "coma": 90},
    "unsupervised_days": {"wounded": 30, "minor": 30, "severe": 90, "coma": 365},
}

SR2 = {
    "range_tn": 4,
    "deadly_modifier": 3,
    "damper_with_editor": False,
    "consciousness_tests": False,
    "consciousness_target": 6,
    "own_modifier_counts": True,
    "bleed_minutes": 10,
    "stun_complications": False,
    "complications": False,
    "complication_roll": "separate",
    "diagnosis": "automatic",
    "healing": "stages",
    "zero_successes": "double",
    "stage_injury_modifier": False,
    "box_days": by_level(1, 2, 3, 4),
    "box_penalty": by_level(1, 2, 3, 4),
    "overflow_counts": True,
    "aid_tn": by_level(4, 6, 8, 10),
    "wound_table": {"light": 2, "moderate": 4, "serious": 6},
    "stage_tn": by_level(4, 6, 8, 10),
    "stage_base_hours": by_level(24, 10 * 24, 20 * 24, 30 * 24),
    "stage_minimum_hours": by_level(2, 24, 2 * 24, 3 * 24),
    "doctoring": {"intensive": -2, "hospital": 0, "doctor": 2, "field": 3, "magician": 2, "long_term_magic": -2},
}

MONGOOSE = SR2 | {
    "deadly_modifier": 4,
    "damper_with_editor": True,
    "consciousness_tests": True,
    "stun_complications": True,
    "complications": True,
    "healing": "boxes",
}

RULESETS = {
    "walker": (WalkerFigure, WALKER),
    "palladium": (HitPointFigure, PALLADIUM),
    "sr2": (Runner, SR2),
    "mongoose": (Runner, MONGOOSE),
    "mongoose-daily": (Runner, MONGOOSE | {"box_days": by_level(1, 1, 1, 1)}),
}

CARE = {
    "level": "hospital",
    "delay_hours": 0,
    "evacuate": False,
    "medic": 0,
    "healer": 0,
    "doctor_skill": 6,
    "long_term_magic": False,
}


class Game:
    """The dice, the rules in force and the care on offer."""

    def __init__(self, study, seed):
        self.figure_class, rules = RULESETS[study["ruleset"]]
        self.dice = Dice(seed)
        self.rules = SimpleNamespace(**merged(rules, study.get("rules", {})))
        self.care = SimpleNamespace(**merged(CARE, study.get("care", {})))
        self.max_rounds = study.get("max_rounds", 240)
        self.horizon_days = study.get("horizon_days", 3650)
        self.both = study.get("both", {})

    def roll_up(self, sheet):
        return self.figure_class(self, self.both | sheet)

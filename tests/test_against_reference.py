"""The vectorized simulator beside the die-by-die reference, which shares no code with it."""

from math import sqrt
from random import Random

import numpy as np
import pytest
from odd_studies import SCENARIOS, odd_study
from reference import simulate
from table import STANDARD_ERRORS, trials

from sim.systems.registry import BUILT_IN
from sim.systems.settings import settings_of

FEWEST_SAMPLES = 30


def disagreements(study, slow_trials, fast_trials, tolerance=STANDARD_ERRORS):
    """Each metric on which the two differ by more than `tolerance` standard errors, with both values."""
    fast, found = trials(study, fast_trials), {}
    for metric, slow in simulate(study, slow_trials).items():
        values = fast[metric.removesuffix("_mean")].astype(float)
        values = values[~np.isnan(values)]
        if min(len(slow), len(values)) < FEWEST_SAMPLES:
            # Too few to compare, so it must be rare on both sides.
            if abs(len(slow) / slow_trials - len(values) / fast_trials) > 2 * FEWEST_SAMPLES / slow_trials:
                found[f"trials behind {metric}"] = len(values), len(slow)
            continue
        # The larger variance, since a small sample of a rare event understates its own.
        error = sqrt(max(values.var(), np.var(slow)) * (1 / len(slow) + 1 / len(values)))
        if abs(values.mean() - np.mean(slow)) > tolerance * error + 1e-9:
            found[metric] = values.mean(), np.mean(slow)
    return found


@pytest.mark.parametrize("scenario", SCENARIOS)
@pytest.mark.parametrize("ruleset", BUILT_IN)
def test_odd_studies_agree(ruleset, scenario):
    studies, slow_trials = {"injury": (4, 500), "duel": (2, 400)}.get(scenario, (1, 250))
    for number in range(studies):
        study = odd_study(Random(f"{ruleset} {scenario} {number}"), ruleset, scenario)
        assert not disagreements(study, slow_trials, 4000), study


def injury(ruleset, target, **tables):
    return {"ruleset": ruleset, "scenario": "injury", "target": target, "horizon_days": 400, **tables}


def duel(ruleset, a, b, **tables):
    return {"ruleset": ruleset, "scenario": "duel", "a": a, "b": b, "horizon_days": 400, **tables}


SWORDS = {"attributes": "2d6", "weapon": "3d6+3", "armor": {"rating": 4, "sdc": 5}, "sdc": 3}
COMATOSE = injury("walker", {"attributes": 4}, attack={"damage": 27})
SEPTIC = injury("walker", {"attributes": 6}, attack={"damage": 22}, care={"delay_hours": 120})
MANY_WOUNDS = duel("walker", SWORDS | {"attributes": 5, "weapon": "6d6"}, SWORDS | {"attributes": 7})
STAGES = injury("sr2", {"body": 4}, wound={"physical": 7})
BOXES = injury("mongoose", {"body": 9}, wound={"physical": 13, "stun": 10})
UNTREATED = injury("mongoose", {"body": 4}, wound={"physical": 5}, care={"level": "rest"})

WHERE_IT_TELLS = {
    "criticals": duel("walker", {"weapon": "2d6+4", "strike": -14}, {"weapon": "2d6+4", "strike": -14}, max_rounds=3),
    "penalty_by_score": duel("walker", SWORDS, SWORDS),
    "wound_penalties": duel("walker", SWORDS | {"attributes": 9}, SWORDS | {"attributes": 9}),
    "first_wound_random": injury("walker", {"attributes": 7}, attack={"damage": 25}),
    "armor_offset": injury("walker", {"armor": {"rating": 12}}, attack={"damage": 25}),
    "carry_over": injury("walker", {"attributes": 2, "ps": 30}, attack={"damage": 25}),
    "obliteration": MANY_WOUNDS,
    "pe_modifies_save": injury("walker", {"pe": 26}, attack={"damage": 18}),
    "scale_for_ordinary": injury("walker", {"hero": False}, attack={"damage": "1d6", "scale": 1}),
    "rest_days.wounded": SEPTIC,
    "unsupervised_days.wounded": SEPTIC | {"care": {"level": "rest"}},
    "disease_target": SEPTIC,
    "coma_check": COMATOSE,
    "coma_target": COMATOSE,
    "coma_wake_hours": COMATOSE,
    "crippled_days": COMATOSE | {"target": {"attributes": 4, "save": 8}, "attack": {"damage": 35}},
    "zero_successes": STAGES,
    "stage_injury_modifier": STAGES,
    "box_penalty": BOXES,
    "overflow_counts": BOXES,
    "own_modifier_counts": BOXES,
    "complication_roll": UNTREATED,
    "diagnosis": injury("mongoose", {"body": 3}, wound={"physical": 8}, care={"doctor_skill": 3}),
}
READINGS = [
    (each.path, reading)
    for ruleset in ("walker", "mongoose")
    for each in settings_of(BUILT_IN[ruleset]())
    for reading in each.readings
]


@pytest.mark.parametrize(("path", "reading"), READINGS, ids=str)
def test_every_other_reading_agrees(path, reading):
    for step in reversed(path.split(".")):
        reading = {step: reading}
    assert not disagreements(WHERE_IT_TELLS[path] | {"rules": reading}, 800, 6000)


def test_a_wrong_rule_would_be_noticed(monkeypatch):
    monkeypatch.setattr(BUILT_IN["walker"], "wound_dice", lambda self, margin: margin // self.margin_per_die)
    assert disagreements(COMATOSE, 800, 6000)

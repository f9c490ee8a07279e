"""Recovery under `walker`: rest, sepsis, comas and the horizon."""

import pytest
from table import NEVER, Trial, assert_mean, trials

WOUND_DIE = {"wounded": 1, "minor": 8, "severe": 16, "coma": 24}
SEPSIS, FAIL, WAKE, CRIPPLING = (
    "fail a save against disease",
    "fail a Coma Check",
    "wake from the coma",
    "save against crippling",
)
SURVIVES = {FAIL: [NEVER], WAKE: [1], CRIPPLING: [20]}


def recovery(state, script=None, rules=None, horizon_days=3650, target=None, dice=(), **care):
    """A hero of 8s takes one big wound die, which leaves him in this state."""
    rules = {"wound_die": 30, "margin_per_die": 100, "first_wound_random": False} | (rules or {})
    tables = {"target": {"attributes": 8} | (target or {}), "attack": {"damage": 50}, "rules": rules, "care": care}
    study = {"scenario": "injury", "ruleset": "walker", "horizon_days": horizon_days, **tables}
    return Trial(study, {"save": [1], "wound die": [WOUND_DIE.get(state, state), *dice]} | (script or {}))


@pytest.mark.parametrize("level", ["intensive", "hospital", "doctor", "field"])
def test_supervised_rest(level):
    assert [recovery(state, level=level)["downtime"] for state in ("wounded", "minor", "severe")] == [7, 7, 30]


def test_unsupervised_rest():
    assert [recovery(state, level="rest")["downtime"] for state in ("wounded", "minor", "severe")] == [30, 30, 90]


def test_a_delay_under_a_day_only_adds_to_the_downtime():
    assert recovery("minor", {SEPSIS: []}, delay_hours=18)["downtime"] == 7.75


def test_sepsis_is_a_wound_die_for_each_failed_day_of_the_delay():
    trial = recovery("wounded", {SEPSIS: [1, 2, 1]}, dice=[2, 3], delay_hours=95)
    assert trial.told(r"loses (\d+) (\w+)")[1:] == [(2, "PS"), (3, "PE")]


def test_the_save_against_disease_is_fourteen_with_his_bonus_and_current_endurance():
    assert recovery("wounded", {SEPSIS: [2]}, target={"save": 2}, delay_hours=24).chances(SEPSIS) == [55]
    assert recovery("wounded", {SEPSIS: [2]}, target={"pe": 16}, delay_hours=24).chances(SEPSIS) == [65]
    unmodified = recovery(1, {SEPSIS: [2]}, {"pe_modifies_save": False}, target={"pe": 19}, delay_hours=24)
    assert unmodified.chances(SEPSIS) == [55]


def test_after_a_minor_wound_he_wakes_with_half_the_attribute():
    trial = recovery(9, {SEPSIS: [2]}, target={"pe": 9}, delay_hours=24)
    assert trial.chances(SEPSIS) == [80]  # PE 4 is -3


def test_after_a_severe_wound_he_wakes_with_one_in_each():
    trial = recovery(17, {SEPSIS: [2]}, target={"pe": 9}, delay_hours=24)
    assert trial.chances(SEPSIS) == [90]  # PE 1 is -5


def test_sepsis_can_worsen_his_rest_but_not_the_state_that_the_blows_left():
    trial = recovery("wounded", {SEPSIS: [1, 1]}, dice=[16], delay_hours=24)
    assert (trial.state(), trial["down"], trial["downtime"]) == ("wounded", False, 1 + 30)


def test_an_attribute_that_came_back_does_not_count_again_and_his_state_never_improves():
    assert recovery("minor", {SEPSIS: [1, 1]}, dice=[8], delay_hours=24)["downtime"] == 1 + 7
    assert recovery("severe", {SEPSIS: [1, 1]}, dice=[1], delay_hours=24)["downtime"] == 1 + 30


@pytest.mark.parametrize(("check", "dead"), [(25, True), (26, False)])
def test_sepsis_never_obliterates_but_brings_on_a_coma_at_that_hour(check, dead):
    trial = recovery("severe", {SEPSIS: [2], FAIL: [check]}, dice=[30], delay_hours=72)
    assert (trial.state(), trial["dead"]) == ("severe", dead)


@pytest.mark.parametrize(("delay", "checks"), [(0, 1), (0.9, 1), (1, 2), (2.5, 3)])
def test_a_coma_check_on_entering_and_for_each_full_hour_until_care(delay, checks):
    dead = [recovery("coma", {FAIL: [check]}, delay_hours=delay)["dead"] for check in (checks, checks + 1)]
    assert dead == [True, False]


def test_a_coma_check_is_a_save_of_fifteen_with_his_baseline_endurance():
    trial = recovery(40, SURVIVES, target={"pe": 18, "save": 1})
    assert (trial.chances(FAIL), trial.chances(WAKE)) == ([55], [45])


def test_a_percentile_check_uses_the_rest_chance_to_live_and_the_hospital_chance_to_wake():
    trial = recovery("coma", SURVIVES, {"coma_check": "percentile"}, target={"save": 9}, level="field")
    assert (trial.chances(FAIL), trial.chances(WAKE)) == ([91.4], [73.2])


def test_a_coma_costs_the_delay_the_time_to_wake_and_two_rests():
    assert recovery("coma", SURVIVES | {WAKE: [3]}, delay_hours=12)["downtime"] == 0.5 + 3 + 90 + 30
    assert recovery("coma", SURVIVES | {WAKE: [6]}, {"coma_wake_hours": 1})["downtime"] == 0.25 + 90 + 30


@pytest.mark.parametrize(("roll", "maimed"), [(12, False), (11, True)])
def test_a_failed_save_on_waking_cripples(roll, maimed):
    trial = recovery(40, SURVIVES | {CRIPPLING: [roll]}, target={"pe": 18, "save": 1})
    assert (trial["maimed"], trial["downtime"]) == (maimed, 121 + 30 * maimed)


def test_at_rest_the_hourly_checks_never_stop():
    assert recovery("coma", {FAIL: [5000], WAKE: []}, level="rest")["dead"]


def test_evacuation_wakes_him_in_a_hospital_and_sends_him_home():
    assert recovery("coma", SURVIVES | {FAIL: [2]}, level="rest", evacuate=True)["downtime"] == 1 + 365 + 90


def test_what_falls_on_the_horizon_still_happens():
    on_time, late = recovery("minor", horizon_days=7), recovery("minor", horizon_days=7, delay_hours=0.1)
    assert (on_time["ready_by.7"], on_time["unhealed"]) == (True, False)
    assert (late["ready_by.7"], late["unhealed"], late["downtime"]) == (False, True, 7)


@pytest.mark.parametrize(
    ("delay", "days", "horizon"), [(2.4, 1.1, 1.2), (4.8, 6.9, 7.1), (7.2, 1.1, 1.4), (1.2, 1.1, 1.15)]
)
def test_decimal_times_that_add_up_to_the_horizon_fall_on_it(delay, days, horizon):
    assert not recovery("minor", None, {"rest_days": {"minor": days}}, horizon, delay_hours=delay)["unhealed"]


def test_decimal_times_that_add_up_to_a_day_of_reckoning_fall_on_it():
    rules = {"coma_wake_hours": 0.1, "rest_days": {"coma": 0.2, "severe": 0.1}}
    assert recovery("coma", SURVIVES | {WAKE: [168]}, rules)["ready_by.1"]
    assert recovery("coma", SURVIVES | {WAKE: [288], CRIPPLING: [1]}, rules, horizon_days=1.2)["maimed"]


@pytest.mark.parametrize(("check", "dead"), [(25, True), (26, False)])
def test_nobody_dies_after_the_horizon(check, dead):
    trial = recovery("coma", {FAIL: [check]}, horizon_days=1, level="rest")
    assert (trial["dead"], trial["unhealed"]) == (dead, not dead)


def test_one_still_comatose_at_the_horizon_is_unhealed_and_not_maimed():
    asleep = recovery("coma", SURVIVES | {WAKE: [4], CRIPPLING: []}, horizon_days=3)
    awake = recovery("coma", SURVIVES | {WAKE: [3], CRIPPLING: [1]}, horizon_days=3)
    assert (asleep["unhealed"], asleep["maimed"], awake["unhealed"], awake["maimed"]) == (True, False, True, True)


def comatose(save, **tables):
    """Exactly 24 points come off a hero of 8s."""
    rules = {"wound_die": 1, "margin_per_die": 1, "penalty_by_score": [0] * 8} | tables.pop("rules", {})
    hit = {"target": {"attributes": 8, "save": save}, "attack": {"damage": 25}, "rules": rules}
    return trials({"scenario": "injury", "ruleset": "walker", **hit, **tables}, 20_000)


def test_a_coma_against_its_closed_form():
    found = comatose(-20, rules={"coma_target": 0, "crippling_target": 0}, care={"delay_hours": 0})
    assert found["state.coma"].all()
    assert_mean(found["dead"], 19 / 20)
    assert_mean(found["downtime"], 20 + 90 + 30 + 30 * 19 / 20)


def test_a_coma_that_would_never_end_stops_at_the_horizon():
    study = {"scenario": "injury", "ruleset": "walker", "target": {"attributes": 8}, "attack": {"damage": 45}}
    rules = {"wound_die": 1, "margin_per_die": 1, "obliteration": "count", "coma_check": "percentile"}
    for care, chance in [({"level": "rest"}, {"rest": 100}), ({}, {"rest": 100, "hospital": 0})]:
        found = trials(study | {"rules": rules | {"coma_chance": chance}, "care": care, "horizon_days": 36_500}, 200)
        asleep = found["state.coma"]
        assert asleep.any()
        assert found["unhealed"][asleep].all()
        assert not found["maimed"].any()


def test_a_century_without_care_ends():
    tables = {"target": {"attributes": 100}, "attack": {"damage": 30}, "care": {"delay_hours": 24 * 36_500}}
    found = trials({"scenario": "injury", "ruleset": "walker", "horizon_days": 36_500, **tables}, 50)
    assert found["dead"].all()

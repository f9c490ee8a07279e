"""Shadowrun recovery with scripted dice: aid, bleeding, stun, the assessment, healing and complications."""

import pytest
from table import Trial

STUN, TABLE, STAGE, BOX = "recover from stun", "Wound Table", "heal a stage", "heal a box"
AVOID, FLARES, LASTING = "avoid a complication", "complication flares", "avoid a lasting injury"
HOUR, MINUTE = 1 / 24, 1 / 1440


def recovery(physical, script, ruleset="sr2", stun=0, rules=None, horizon_days=3650, target=None, **care):
    tables = {"wound": {"physical": physical, "stun": stun}, "target": target or {}, "rules": rules or {}, "care": care}
    return Trial({"scenario": "injury", "ruleset": ruleset, "horizon_days": horizon_days, **tables}, script)


def house(physical, script, **keys):
    return recovery(physical, script, "mongoose", **keys)


def boxes(trial):
    """His physical boxes after each change in recovery."""
    return trial.told(r"has (\d+) physical box")


def percent(dice, tn):
    """The chance of a pass, as the trace shows it."""
    return round(100 * (1 - (1 - (6 - (tn - 1) % 6) / 6 ** (1 + (tn - 1) // 6)) ** dice), 1)


@pytest.mark.parametrize(("physical", "tn", "after"), [(2, 4, 0), (5, 6, 1), (9, 8, 3)])
def test_first_aid_lowers_a_wound_to_the_bottom_of_the_level_below(physical, tn, after):
    trial = recovery(physical, {"first aid": [3]}, medic=5)
    assert (trial.tests("first aid"), boxes(trial)[0]) == ([(5, tn)], after)


@pytest.mark.parametrize(("body", "band"), [(3, 0), (4, -1), (6, -1), (7, -2), (9, -2), (10, -3), (40, -3)])
def test_aid_is_easier_by_natural_body_and_harder_for_a_magician(body, band):
    trial = recovery(6, {}, target={"body": body, "body_bonus": 3, "magician": True}, medic=5)
    assert trial.tests("first aid") == [(5, 8 + band + 2)]


def test_the_healer_follows_the_medic_and_removes_a_box_a_success():
    trial = recovery(9, {"first aid": [1], "Heal spell": [5]}, medic=1, healer=6)
    assert (trial.tests("Heal spell"), boxes(trial), trial["downtime"]) == ([(6, 4)], [3, 0], 0)


def test_only_magic_treats_a_deadly_wound_and_it_can_stop_the_dying_but_not_the_maiming():
    trial = recovery(11, {"first aid": [], "Heal spell": [2], "stabilize": [], LASTING: [1]}, medic=6, healer=6)
    assert (boxes(trial)[0], trial["maimed"], trial.state()) == (9, True, "deadly")


def test_the_medic_or_else_his_body_stabilizes_the_dying():
    trial = recovery(10, {"medic stabilizes": [0], "stabilize": [1]}, target={"body": 4}, medic=5, level="rest")
    assert (trial.tests("medic stabilizes"), trial.tests("stabilize"), trial["dead"]) == ([(5, 9)], [(4, 10)], False)
    assert not recovery(10, {"medic stabilizes": [1], "stabilize": []}, medic=5, level="rest")["dead"]


@pytest.mark.parametrize(
    ("minutes", "bled", "dead"),
    [(9, [], False), (10, [11], False), (39, [11, 12, 13], False), (40, [11, 12, 13, 14], True)],
)
def test_the_dying_gain_a_box_each_ten_minutes_until_the_doctor_comes(minutes, bled, dead):
    trial = recovery(10, {"stabilize": [0]}, delay_hours=minutes / 60)
    assert ([each for each in boxes(trial) if each > 10], trial["dead"]) == (bled, dead)


def test_with_no_doctor_coming_the_dying_die_unless_the_horizon_comes_first():
    assert recovery(10, {"stabilize": [0]}, level="rest")["dead"]
    trial = recovery(10, {"stabilize": [0]}, rules={"bleed_minutes": 720}, horizon_days=1, level="rest")
    assert (trial["unhealed"], trial["boxes_left"]) == (True, 12)


def test_a_stun_box_clears_in_an_hour_over_his_successes_and_a_failure_loses_the_hour():
    trial = recovery(0, {STUN: [7, 0, 1, 2]}, stun=3, target={"willpower": 8})
    assert trial.tests(STUN) == [(8, 4), (8, 3), (8, 3), (8, 3)]
    assert trial["downtime"] == pytest.approx((8 + 60 + 60 + 30) * MINUTE)


def test_a_failed_stun_test_adds_a_physical_box_past_any_damper_and_too_late_for_aid():
    script = {STUN: [0, 1], "tending": 0, "first aid": [], "Heal spell": []}
    trial = house(0, script, stun=1, target={"trauma_damper": True}, medic=3, healer=3)
    assert (boxes(trial)[0], trial.tests(STUN)) == (1, [(3, 3), (3, 4)])


def test_the_last_tending_roll_guards_him_and_is_made_again_after_each_failure():
    assert boxes(house(0, {STUN: [1, 0, 0, 1], "tending": [1, 0, 1], TABLE: 1, AVOID: 1, BOX: 1}, stun=2)) == [1, 0]


def test_the_medic_tends_by_his_stun_level_until_the_doctor_comes():
    trial = house(0, {STUN: [0, 1, 0, 1, 1], "tending": 1}, stun=3, medic=2, delay_hours=2, target={"body": 4})
    assert trial.tests("tending") == [(2, 5), (2, 5), (6, 3)]


def test_a_stun_complication_can_kill_but_starts_no_bleeding():
    assert house(13, {"stabilize": [1], STUN: [0]}, stun=1, level="rest")["dead"]
    trial = house(9, {"stabilize": [], STUN: [0, 1], LASTING: [0], FLARES: 0}, stun=1, level="rest", horizon_days=9)
    assert (trial["maimed"], trial["unhealed"], trial["boxes_left"]) == (True, True, 10)


@pytest.mark.parametrize(("hits", "maimed"), [(1, True), (2, False)])
def test_a_deadly_wound_maims_unless_he_has_two_successes(hits, maimed):
    trial = recovery(10, {LASTING: [hits], STAGE: 1}, target={"body_bonus": 2})
    assert (trial.tests(LASTING), trial["maimed"], trial["downtime"]) == ([(5, 4)], maimed, 30 + 20 + 10 + 1)


def test_the_dead_are_not_counted_as_maimed():
    trial = house(13, {"stabilize": [1], LASTING: [0], FLARES: [1]}, level="rest")
    assert (trial["dead"], trial["maimed"]) == (True, False)


@pytest.mark.parametrize(("physical", "tn"), [(2, 2), (3, 4), (9, 6)])
def test_one_who_fails_the_wound_table_heals_only_with_a_doctor(physical, tn):
    failed, passed = (recovery(physical, {TABLE: [hits]}, level="rest") for hits in (0, 1))
    assert (failed.tests(TABLE), failed["unhealed"], passed["unhealed"]) == ([(3, tn)], True, False)


def test_he_waits_for_a_doctor_only_if_he_needs_one():
    assert [recovery(1, {TABLE: [hits], STAGE: [1]}, delay_hours=48)["downtime"] for hits in (0, 1)] == [3, 1]


def test_healing_begins_once_the_stun_has_cleared():
    assert recovery(1, {STUN: [2], STAGE: [1]}, stun=1)["downtime"] == pytest.approx(1 + 30 * MINUTE)


@pytest.mark.parametrize(
    ("care", "target", "tns"),
    [
        ({"level": "hospital"}, {}, [10, 8, 6, 4]),
        ({"level": "intensive"}, {}, [8, 8, 6, 4]),
        ({"level": "doctor"}, {}, [12, 10, 8, 6]),
        ({"level": "field", "long_term_magic": True}, {}, [11, 9, 7, 5]),
        ({}, {"body": 7, "willpower": 4, "magician": True}, [9, 7, 5, 3]),
    ],
)
def test_each_stage_has_its_target_number_with_the_doctoring_modifier(care, target, tns):
    assert [tn for _, tn in recovery(10, {STAGE: 1}, target=target, **care).tests(STAGE)] == tns


def test_there_is_no_doctoring_modifier_until_a_doctor_is_present():
    target = {"body": 4, "body_bonus": 5}
    trial = recovery(6, {TABLE: [1], STAGE: 1}, target=target, level="field", delay_hours=480)
    assert trial.tests(STAGE) == [(4, 8), (4, 6 + 2), (4, 4 + 2)]


def test_the_injury_modifier_can_count_in_a_stage():
    trial = recovery(10, {STAGE: 1}, rules={"stage_injury_modifier": True})
    assert [tn for _, tn in trial.tests(STAGE)] == [13, 11, 8, 5]


def test_successes_divide_a_stage_down_to_its_minimum():
    trial = recovery(12, {STAGE: [2, 4, 7, 3]})
    assert (boxes(trial), trial["downtime"]) == ([6, 3, 1, 0], pytest.approx(15 + 5 + 2057 * MINUTE + 8 * HOUR))
    assert recovery(10, {STAGE: 30})["downtime"] == pytest.approx(3 + 2 + 1 + 2 * HOUR)


def test_a_stage_with_no_successes_by_each_reading():
    assert recovery(3, {STAGE: [0, 1]})["downtime"] == 21
    assert recovery(3, {STAGE: [0, 1]}, rules={"zero_successes": "base"})["downtime"] == 11
    retried = recovery(3, {"begin a stage": [3, 1], STAGE: [2, 1]}, rules={"zero_successes": "retry"})
    assert retried["downtime"] == 20 + 5 + 1


def test_a_box_heals_after_a_rest_by_his_level():
    assert house(11, {BOX: 1})["downtime"] == 2 * 4 + 4 * 3 + 3 * 2 + 2 * 1
    assert recovery(11, {BOX: 1}, "mongoose-daily")["downtime"] == 11
    assert house(3, {BOX: [3, 1, 2]})["downtime"] == 3 * 2 + 1 + 2


def test_the_box_test_is_against_his_boxes_and_the_penalty_for_his_level():
    tns = [12 + 4, 11 + 4, 10 + 4, 9 + 3, 8 + 3, 7 + 3, 6 + 3, 5 + 2, 4 + 2, 3 + 2, 2 + 1, 1 + 1]
    assert house(12, {BOX: 1}).chances(BOX) == [percent(3, tn) for tn in tns]


def test_overflow_can_be_left_out_of_the_box_test():
    assert house(12, {BOX: 1}, rules={"overflow_counts": False}).chances(BOX)[:3] == [percent(3, 14)] * 3


def test_a_doctor_who_arrives_during_a_rest_counts_for_its_test():
    trial = house(2, {TABLE: 1, AVOID: 1, BOX: [9, 1, 1]}, level="field", delay_hours=48)
    assert (trial.chances(BOX), trial["downtime"]) == ([percent(3, 3), percent(3, 6), percent(3, 5)], 3)


def test_the_horizon_ends_any_step_but_what_falls_on_it_happens():
    assert [house(3, {BOX: 1}, horizon_days=days)["boxes_left"] for days in (2, 2.999, 3, 4)] == [2, 2, 1, 0]
    assert [recovery(5, {STAGE: 1}, horizon_days=days)["boxes_left"] for days in (9.999, 10, 11)] == [5, 1, 0]
    assert [recovery(0, {STUN: [0] * n + [1]}, stun=1, horizon_days=1)["unhealed"] for n in (23, 24)] == [False, True]


def has_complication(physical, script, **keys):
    return bool(house(physical, script, level="rest", **keys).thrown(FLARES))


def test_one_who_needs_a_doctor_has_a_complication():
    assert has_complication(3, {TABLE: [0], AVOID: []})


def test_a_complication_is_tested_at_the_level_of_his_worst_before_treatment():
    script = {"first aid": [1], TABLE: [1]}
    assert [has_complication(6, script | {AVOID: [hits]}, medic=1) for hits in (0, 1)] == [True, False]
    trial = house(6, script, medic=1)
    assert (trial.tests(TABLE), trial.tests(AVOID)) == ([(3, 4)], [(3, 6)])


def test_the_same_dice_can_be_read_for_both():
    same = {"medic": 1, "rules": {"complication_roll": "same"}}
    found = [has_complication(6, {"first aid": [1], TABLE: [1, best, 4], AVOID: []}, **same) for best in (5, 6)]
    assert found == [True, False]


def test_a_deadly_wound_always_brings_a_complication():
    assert has_complication(10, {"Heal spell": [9], TABLE: [3], AVOID: []}, healer=9)


def test_his_boxes_roll_against_his_body_and_successes_hasten_the_next_box():
    def by_day(days, flares):
        return house(4, {TABLE: [0], FLARES: flares}, target={"body": 5}, level="rest", horizon_days=days)

    assert by_day(2.49, [0, 0, 2])["boxes_left"] == 4
    assert by_day(2.74, [0, 0, 2, 4])["boxes_left"] == 5
    trial = by_day(2.75, [0, 0, 2, 4, 0])
    assert (trial["boxes_left"], trial.tests(FLARES)) == (6, [(4, 5), (4, 5), (4, 5), (5, 5), (6, 5)])


def test_a_doctor_ends_a_complication_before_the_box_that_is_due():
    script = {TABLE: [0], FLARES: [1], BOX: 1}
    assert house(2, script, delay_hours=24)["downtime"] == 1 + 2
    assert house(2, script | {FLARES: [1, 0]}, delay_hours=25)["downtime"] == pytest.approx(25 * HOUR + 4)


def test_a_tested_diagnosis_needs_as_many_successes_as_the_injury_modifier():
    script = {TABLE: [0], "diagnosis": [2, 3], FLARES: [1]}
    trial = house(6, script, rules={"diagnosis": "tested"}, doctor_skill=5)
    assert (trial.tests("diagnosis"), 7 in boxes(trial)) == ([(5, 4)] * 2, False)


def test_a_complication_that_reaches_ten_boxes_loses_the_rest_in_progress():
    script = {TABLE: [1], AVOID: [0]}
    assert house(9, script | {FLARES: [1, 0], BOX: 1}, delay_hours=48)["downtime"] == 2 + 4 + 4 * 3 + 3 * 2 + 2
    assert house(9, script | {FLARES: [1] + [0] * 9, BOX: []}, level="rest", horizon_days=9)["boxes_left"] == 10


def test_healing_goes_first_on_the_same_minute():
    assert house(1, {TABLE: [1], AVOID: [0], FLARES: [1], BOX: [1]}, level="rest")["downtime"] == 1


def test_a_stage_ends_below_the_level_that_a_complication_has_brought_him_to():
    script = {TABLE: [1], AVOID: [0], FLARES: [1] + [0] * 20, STAGE: 1}
    trial = recovery(5, script, rules={"complications": True}, level="rest")
    assert (boxes(trial), trial["downtime"]) == ([6, 3, 1, 0], 10 + 10 + 1)

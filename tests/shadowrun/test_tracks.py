"""Shadowrun wounds: the two tracks, staging, gear that dulls pain, and staying conscious."""

import pytest
from table import Trial

AWAKE, MEDIC = "stay conscious", "medic keeps him awake"


def case(ruleset, target, care=None, rules=None, **harm):
    return {
        "scenario": "injury",
        "ruleset": ruleset,
        "target": target,
        "care": care or {},
        "rules": rules or {},
        **harm,
    }


def wound(physical, stun=0, script=None, ruleset="mongoose", care=None, rules=None, **target):
    return Trial(case(ruleset, target, care, rules, wound={"physical": physical, "stun": stun}), script or {})


def shot(code, successes=1, resisted=1, ruleset="sr2", **target):
    return Trial(case(ruleset, target, attack={"damage": code, "successes": successes}), {"resist": [resisted]})


def boxes(trial):
    return [(0, 0), *trial.told(r"has (\d+) physical and (\d+) stun")][-1]


def test_worked_example_a_9m_shot_with_five_successes_resisted_with_three_is_serious():
    assert shot("9M", 5, 3).state() == "serious"


@pytest.mark.parametrize(("level", "count"), [("L", 1), ("M", 3), ("S", 6), ("D", 10)])
def test_each_level_fills_its_boxes(level, count):
    assert (boxes(shot(f"6{level}")), boxes(shot(f"6{level} Stun"))) == ((count, 0), (0, count))


@pytest.mark.parametrize(
    ("lead", "count"), [(-6, 0), (-4, 0), (-3, 1), (-2, 1), (-1, 3), (1, 3), (2, 6), (4, 10), (9, 10)]
)
def test_each_full_two_successes_of_lead_move_the_level(lead, count):
    assert boxes(shot("9M", 6, 6 - lead) if lead < 6 else shot("9M", lead, 0)) == (count, 0)


@pytest.mark.parametrize(("code", "tn"), [("9M", 4), ("9M Stun", 6), ("(STR+4)M", 4), ("4M", 2)])
def test_body_and_its_bonus_resist_power_less_the_right_armor(code, tn):
    assert shot(code, body=4, body_bonus=2, armor="5/3").tests("resist") == [(6, tn)]


@pytest.mark.parametrize(
    ("physical", "state"),
    [(1, "light"), (2, "light"), (3, "moderate"), (5, "moderate"), (6, "serious"), (9, "serious"), (10, "deadly")],
)
def test_his_state_is_his_physical_level(physical, state):
    assert wound(physical, 9).state() == state


def test_stun_alone_is_stunned_and_no_boxes_unhurt():
    assert (wound(0, 1).state(), wound(0).state(), wound(0)["awake"]) == ("stunned", "unhurt", True)


def test_overflow_beyond_natural_body_is_death():
    assert [wound(physical, body=4, body_bonus=3).state() for physical in (14, 15)] == ["deadly", "dead"]


@pytest.mark.parametrize(
    ("physical", "stun", "figure", "modifier"),
    [
        (0, 2, {}, 1),
        (3, 1, {}, 3),
        (6, 9, {}, 6),
        (10, 10, {}, 8),
        (10, 10, {"ruleset": "sr2"}, 6),
        (6, 7, {"pain_tolerance": 6}, 3),
        (6, 9, {"pain_editor": True}, 3),
    ],
)
def test_the_injury_modifier_is_the_sum_of_what_he_feels_of_each_track(physical, stun, figure, modifier):
    trial = wound(physical, stun, {"recover from stun": 1}, **figure)
    assert trial.tests("recover from stun")[0] == (3, 2 + modifier)


def test_a_trauma_damper_moves_a_physical_box_and_drops_a_stun_box():
    assert [boxes(shot(code, trauma_damper=True)) for code in ("6S", "6L", "6S Stun")] == [(5, 1), (0, 1), (0, 5)]
    assert not shot("6L Stun", trauma_damper=True)["hurt"]


@pytest.mark.parametrize(("ruleset", "after"), [("sr2", (6, 0)), ("mongoose", (5, 1))])
def test_a_damper_works_beside_an_editor_only_under_the_house_rules(ruleset, after):
    assert boxes(shot("6S", ruleset=ruleset, trauma_damper=True, pain_editor=True)) == after


@pytest.mark.parametrize(
    ("physical", "stun", "figure", "down"),
    [
        (9, 9, {}, False),
        (10, 0, {}, True),
        (0, 10, {}, True),
        (0, 10, {"pain_editor": True}, False),
        (10, 0, {"pain_editor": True}, True),
        (0, 10, {"pain_tolerance": 10}, True),
    ],
)
def test_by_the_book_a_full_track_drops_him(physical, stun, figure, down):
    trial = wound(physical, stun, {AWAKE: []}, "sr2", **figure)
    assert (trial["down"], trial["awake"]) == (down, not down)


@pytest.mark.parametrize("passed", [0, 1])
def test_at_ten_physical_he_is_down_and_natural_body_keeps_him_awake(passed):
    trial = wound(10, 1, {AWAKE: [passed]}, body=4, body_bonus=2, willpower=6)
    assert (trial.tests(AWAKE), trial["down"], trial["awake"]) == ([(4, 6 + 4 + 1)], True, passed)


@pytest.mark.parametrize("passed", [0, 1])
def test_at_ten_stun_the_higher_of_body_and_willpower_keeps_him_up(passed):
    trial = wound(3, 10, {AWAKE: [passed]}, willpower=6)
    assert (trial.tests(AWAKE), trial["down"], trial["awake"]) == ([(6, 6 + 2 + 4)], not passed, passed)


def test_the_tested_tracks_own_modifier_can_be_left_out():
    assert wound(3, 10, rules={"own_modifier_counts": False}).tests(AWAKE) == [(3, 6 + 2)]


def test_with_both_tracks_full_he_must_pass_both_tests():
    assert [wound(10, 10, {AWAKE: [1, second]})["awake"] for second in (0, 1)] == [False, True]


@pytest.mark.parametrize(
    ("figure", "numb"), [({"pain_editor": True}, True), ({"pain_tolerance": 11}, True), ({"pain_tolerance": 10}, False)]
)
def test_the_numb_stay_up_without_a_test(figure, numb):
    trial = wound(11, 10, {AWAKE: [] if numb else [0]}, **figure)
    assert (trial["down"], trial["awake"]) == (not numb, numb)


def test_a_medic_rolls_with_each_test_and_the_second_is_harder():
    trial = wound(10, 10, {AWAKE: [0, 0], MEDIC: [1, 1]}, care={"medic": 5}, body=4, magician=True)
    assert (trial.tests(MEDIC), trial["awake"]) == ([(5, 14 - 1 + 2), (5, 14 - 1 + 2 + 2)], True)


@pytest.mark.parametrize(("physical", "passed", "delirious"), [(12, 1, False), (13, 1, True), (13, 0, False)])
def test_one_awake_with_overflow_above_half_his_body_is_delirious(physical, passed, delirious):
    assert wound(physical, 0, {AWAKE: [passed]}, body=4)["delirious"] == delirious


def test_the_dead_are_not_awake():
    assert not wound(14, pain_editor=True)["awake"]

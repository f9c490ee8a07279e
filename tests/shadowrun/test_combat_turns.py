"""A Shadowrun fight: initiative, the Combat Pool, shooting, melee and strain."""

import pytest
from table import Trial, assert_mean, trials

import sim

IDLE = {"reaction_bonus": -50}
"""He never acts. Like any figure of 3s, he has skill 4 and a pool of 4."""


def gun(damage="9M", mode="SS", **keys):
    return {"weapon": {"damage": damage, "mode": mode, **keys}}


def duel(a, b=IDLE, ruleset="sr2", **tables):
    return {"scenario": "duel", "ruleset": ruleset, "max_rounds": 1, "a": a, "b": b, **tables}


def fight(a, b=IDLE, script=None, **tables):
    """Unless the script says otherwise, each has one action a turn."""
    return Trial(duel(a, b, **tables), {"initiative": 1} | (script or {}))


def boxes(trial, who="b"):
    return [(0, 0), *trial.told(r"has (\d+) physical and (\d+) stun", who)][-1]


def order(a, b, /, **dice):
    script = {f"{who}: initiative": [total] for who, total in dice.items()} | {"shot": 0}
    return "".join(Trial(duel(gun() | a, gun() | b), script).rollers("shot"))


def test_the_highest_score_acts_and_loses_ten():
    assert order({}, {}, a=20, b=6) == "aaba"  # 23, 13, 9, 3
    assert order({}, {}, a=7, b=8) == "bab"  # 11, 10, 1
    assert order({}, {}, a=17, b=1) == "aab"  # 20, 10, 4


def test_a_tie_goes_to_the_higher_reaction():
    assert order({"quickness": 6}, {}, a=1, b=2) == "ab"
    assert order({}, {"reaction_bonus": 9}, a=2, b=3) == "bba"


def test_a_full_tie_falls_at_random():
    killer = gun("100D") | {"skill": 40}
    assert_mean(trials(duel(killer, killer), 20_000)["a.win"], 0.5)


def test_initiative_is_reaction_and_his_dice():
    trial = fight({"quickness": 6, "intelligence": 5, "reaction_bonus": 2, "initiative_dice": 3})
    assert (trial.thrown("a: initiative"), trial.told(r"has initiative (\d+)")) == (["3d6"], [5 + 2 + 1])


def test_wounds_slow_him_from_the_next_turn_and_at_no_reaction_he_does_not_act():
    script = {"a: shot": [1, 0], "b: shot": [0], "dodge": [0], "resist": [1]}
    trial = fight(gun("9S") | {"reaction_bonus": 1}, gun(), script, max_rounds=2)
    assert (trial.rollers("shot"), trial.tests("b: shot")) == (["a", "b", "a"], [(6, 4 + 3)])


@pytest.mark.parametrize(
    ("weapon", "tns"),
    [
        (gun(), [4]),
        (gun(mode="SA"), [4, 5]),
        (gun(mode="BF"), [7, 10]),
        (gun(mode="BF", recoil_comp=4), [4, 6]),
        (gun(mode="SA", tn_modifier=-2, recoil_comp=9), [2, 2]),
    ],
)
def test_shots_and_recoil_by_mode(weapon, tns):
    assert [tn for _, tn in fight(weapon, script={"shot": 0}).tests("shot")] == tns


@pytest.mark.parametrize(("figure", "dice"), [({}, [6, 6]), ({"pool_attack": 3}, [7, 5]), ({"skill": 1}, [2, 2])])
def test_pool_dice_on_a_shot_are_limited_by_skill_and_by_what_is_left(figure, dice):
    assert [pool for pool, _ in fight(gun(mode="SA") | figure, script={"shot": 0}).tests("shot")] == dice


def test_his_pool_refills_as_each_action_begins():
    trial = fight(gun() | {"pool_attack": 4}, script={"initiative": 10, "shot": [0, 0]})
    assert trial.tests("shot") == [(8, 4), (8, 4)]


def test_a_target_spends_his_whole_pool_on_the_first_shot_that_hits():
    trial = fight(gun(mode="SA"), IDLE | {"armor": "4/1"}, {"initiative": 10, "shot": [0, 1, 1, 0], "resist": 9})
    assert trial.tests("dodge") == [(4, 5), (0, 5)]


def test_pool_dice_that_beat_the_shot_dodge_it():
    assert boxes(fight(gun("9D"), script={"shot": [2], "dodge": [3], "resist": []})) == (0, 0)


def test_otherwise_pool_and_body_count_together():
    assert boxes(fight(gun("9D"), script={"shot": [2], "dodge": [2], "resist": [2]})) == (6, 0)


def test_a_burst_adds_three_to_power_and_a_level():
    trial = fight(gun("6M", "BF"), IDLE | {"armor": "8/0"}, {"shot": [1, 0], "dodge": [0], "resist": [1]})
    assert (trial.tests("resist"), boxes(trial)) == ([(3, 2)], (6, 0))
    assert fight(gun("6M", "BF"), script={"shot": [1, 0], "dodge": [0]}).tests("resist") == [(3, 9)]


def test_a_burst_is_deadly_at_most_before_it_is_staged():
    assert boxes(fight(gun("6D", "BF"), script={"shot": [1, 0], "dodge": [0], "resist": [3]})) == (6, 0)


def test_there_is_no_second_shot_at_a_foe_who_is_down():
    assert fight(gun("9D", "SA"), script={"shot": [1], "dodge": [0], "resist": [0]})["a.win"]


def test_worked_example_a_serious_stun_wound_on_six_boxes_leaves_ten_stun_and_two_physical():
    assert boxes(fight(gun("6S Stun", "SA"), script={"shot": [1, 1], "dodge": 0, "resist": 0})) == (2, 10)


def test_a_damper_does_not_damp_overflow():
    script = {"initiative": 10, "shot": [1, 1, 1, 0], "dodge": 0, "resist": 0}
    trial = fight(gun("6S Stun", "SA"), IDLE | {"trauma_damper": True}, script, ruleset="mongoose")
    assert boxes(trial) == (5, 10)


def melee(attack, defence, resisted=None, a=None, b=None):
    script = {"a: melee": [attack], "b: melee": [defence], "resist": [] if resisted is None else [resisted]}
    return fight(a or {}, IDLE | (b or {}), script)


def test_worked_example_a_4m_stun_blow_that_wins_five_to_three_and_is_resisted_with_three_is_moderate():
    trial = melee(5, 3, 3, {"strength": 4})
    assert (trial.tests("resist"), boxes(trial)) == ([(3, 4)], (0, 3))


def test_in_melee_both_add_pool_up_to_their_skill_against_four_and_the_difference_in_reach():
    trial = melee(0, 0, a={"weapon": "staff", "skill": 2}, b={"weapon": "sword", "skill": 6})
    assert trial.tests("melee") == [(4, 3), (10, 5)]


def test_a_defenders_pool_stays_spent_and_his_wounds_count():
    trial = fight({}, script={"initiative": 10, "a: melee": [1, 0], "b: melee": 0, "resist": 0})
    assert trial.tests("b: melee") == [(8, 4), (4, 4 + 2)]


def test_a_tie_goes_to_the_attacker_unless_nobody_has_a_success():
    assert (boxes(melee(2, 2, 0)), boxes(melee(0, 0))) == ((0, 3), (0, 0))


def test_a_defender_with_more_successes_hits_and_with_a_gun_he_is_unarmed():
    trial = melee(1, 3, 0, {"armor": "1/2"}, gun("12D", reach=2) | {"strength": 7})
    assert (trial.tests("a: melee"), trial.tests("a: resist"), boxes(trial, "a")) == ([(8, 4)], [(3, 5)], (0, 6))


def test_a_blow_is_deadly_at_most_before_it_is_resisted():
    assert boxes(melee(12, 0, 2, {"weapon": "sword"})) == (6, 0)


KNOCKOUT = {"a: shot": [1], "dodge": [0], "resist": [0]}


def test_with_a_full_stun_track_he_tests_as_each_turn_begins_and_that_turn_counts():
    script = KNOCKOUT | {"a: shot": [1, 0], "stay conscious": [1, 0]}
    trial = fight(gun("9D Stun"), IDLE | {"willpower": 5}, script, ruleset="mongoose", max_rounds=9)
    assert (trial.tests("stay conscious"), trial["a.win"], trial["rounds"]) == ([(5, 10)] * 2, True, 3)


def test_a_medic_cannot_help_in_a_fight():
    script = KNOCKOUT | {"stay conscious": [0], "medic keeps him awake": []}
    assert fight(gun("9D Stun"), IDLE, script, ruleset="mongoose", max_rounds=9, care={"medic": 9})["a.win"]


def strained(resisted, b_shot=0, **b):
    """`b` takes a deadly wound, and then acts."""
    numb = gun("20D") | {"pain_editor": True, "body_bonus": 2} | b
    script = {"a: shot": [1], "b: shot": [b_shot], "dodge": 0, "resist": 0, "resist strain": [resisted]}
    return fight(gun("9D") | {"reaction_bonus": 1}, numb, script, ruleset="mongoose")


@pytest.mark.parametrize(("resisted", "physical"), [(2, 10), (1, 11)])
def test_acting_past_a_deadly_wound_is_a_light_wound_unless_resisted_with_two(resisted, physical):
    trial = strained(resisted)
    assert (trial.tests("resist strain"), boxes(trial), trial["b.down"]) == ([(5, 10)], (physical, 0), False)


def test_strain_comes_even_after_the_winning_shot_and_both_down_is_a_draw():
    trial = strained(0, b_shot=1, pain_editor=False, pain_tolerance=10)
    assert (trial["a.down"], trial["b.down"], trial["draw"], trial["stalled"]) == (True, True, True, False)


def test_defending_causes_no_strain_and_nobody_bleeds_in_a_fight():
    script = {"initiative": 10, "a: melee": [1, 0], "b: melee": 0, "resist": 0, "resist strain": []}
    assert boxes(fight({"weapon": "(STR)D"}, IDLE | {"pain_editor": True}, script, ruleset="mongoose")) == (10, 0)


def test_on_a_full_stun_track_the_box_that_a_damper_moves_comes_back():
    sides = {"a": {"stunner": gun("6D Stun", "SA") | {"reaction_bonus": 2}, "gunman": gun("6M")}}
    sides["b"] = {"victim": IDLE | {"trauma_damper": True}}
    script = {"initiative": 1, "a.stunner: shot": [1, 1], "a.gunman: shot": [1], "dodge": 0, "resist": [0, 5, 0]}
    trial = Trial({"scenario": "battle", "ruleset": "mongoose", "max_rounds": 1, **sides}, script)
    assert trial.told(r"has (\d+) physical and (\d+) stun") == [(0, 9), (1, 10), (4, 10)]


def test_the_largest_figures_fight():
    giant = gun("1000D", "BF") | {"attributes": 1000, "skill": 1000, "pool_attack": 1000, "reaction_bonus": 1000}
    found = trials(duel(giant | {"initiative_dice": 100}, giant | {"body_bonus": 1000}), 20)
    assert found["a.win"].all()
    assert found["b.state.deadly"].all()


def test_a_trolls_own_reach_adds_to_his_weapons_and_serves_him_unarmed():
    for troll, edge in (({"weapon": "club"}, 2), (gun(), 1)):
        trial = melee(0, 0, b={"preset": "troll", **troll})
        assert [tn for _, tn in trial.tests("melee")] == [4 + edge, 4 - edge]


@pytest.mark.parametrize(
    ("keys", "reaction"),
    [({"reaction": 4}, 4), ({"reaction": "4(6)", "reaction_bonus": 1}, 7), ({"initiative_dice": "8 + 2D6"}, 8)],
)
def test_a_given_reaction_stands_in_for_quickness_and_intelligence(keys, reaction):
    assert fight({"quickness": 1} | keys).told(r"has initiative (\d+)") == [reaction + 1]


def test_half_strength_is_rounded_down():
    assert melee(1, 0, 0, {"weapon": "(STR/2)L", "strength": 9}).tests("resist") == [(3, 4)]


def test_an_augmented_body_resists_with_all_its_dice():
    assert melee(1, 0, 0, b={"body": "6(7)"}).tests("resist") == [(7, 3)]


def test_runners_who_are_both_too_hurt_to_act_draw_and_are_not_cut_off():
    both = {"weapon": "heavy pistol", "armor": "armor jacket"}
    result = sim.run({"scenario": "duel", "ruleset": "sr2", "both": both, "trials": 1000})
    assert (result.value("stalemate") > 0.2, result.value("stalled")) == (True, 0)
    assert result.value("draw") >= result.value("stalemate")
    assert "max_rounds" not in " ".join(result.notes)

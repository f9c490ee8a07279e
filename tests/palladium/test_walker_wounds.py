"""A hit under `walker`: the save, scale, wound dice and where they land."""

import pytest
from table import Trial, assert_mean, trials

from sim.errors import InputError

PS, PP, PE, SPD = 1, 2, 3, 4
"""The faces of the d4."""


def case(attack, rules=None, **target):
    attack = attack if isinstance(attack, dict) else {"damage": attack}
    tables = {"attack": attack, "rules": rules or {}, "target": {"attributes": 10} | target}
    return {"scenario": "injury", "ruleset": "walker", **tables}


def contest(study, roll=10):
    """The save and its target number."""
    return Trial(study, {"save": [roll]}).told(r"(?:is only grazed|fails his save): (\d+) against (\d+)")[0]


def wounded(dice, rules=None, first=PS, script=None, **target):
    """A first injury of exactly these wound dice."""
    rules = {"pe_modifies_save": False} | (rules or {})
    aim = {"which attribute": [first] if first else []}
    return Trial(case(1 + 5 * len(dice), rules, **target), {"save": [1], "wound die": dice} | aim | (script or {}))


def losses(trial):
    return trial.told(r"loses (\d+) (\w+)")


def test_the_save_adds_his_bonus_endurance_and_armor():
    assert contest(case(30, save=1, pe=18, armor=4)) == (17, 30)


def test_endurance_can_be_left_out_of_the_save():
    assert contest(case(30, {"pe_modifies_save": False}, pe=18)) == (10, 30)


@pytest.mark.parametrize(("rating", "save"), [(14, 14), (4, 10)])
def test_the_armor_offset_never_makes_armor_a_penalty(rating, save):
    assert contest(case(30, {"armor_offset": 10}, armor=rating)) == (save, 30)


def test_a_save_is_at_least_one_before_it_is_scaled():
    assert contest(case(30, save=-50, scale=1)) == (10, 30)


def test_a_save_that_equals_the_damage_is_a_graze():
    assert [Trial(case(12), {"save": [roll]})["hurt"] for roll in (12, 11)] == [False, True]


def test_a_natural_one_or_twenty_means_nothing_on_a_save():
    assert not Trial(case(12, save=11), {"save": [1]})["hurt"]
    assert Trial(case(21), {"save": [20]})["hurt"]


@pytest.mark.parametrize(
    ("weapon", "figure", "armor", "scaled"),
    [(1, 0, 0, (10, 30)), (3, 1, 0, (10, 300)), (0, 2, 1, (1000, 3)), (1, 0, 1, (10, 3)), (1, 1, 2, (100, 3))],
)
def test_the_greater_scale_multiplies_its_side(weapon, figure, armor, scaled):
    assert contest(case({"damage": 3, "scale": weapon}, scale=figure, armor={"scale": armor})) == scaled


@pytest.mark.parametrize(("hero", "target"), [(False, 3), (True, 30)])
def test_only_an_ordinary_figure_can_skip_scale(hero, target):
    assert contest(case({"damage": 3, "scale": 1}, {"scale_for_ordinary": False}, hero=hero)) == (10, target)


def test_an_ordinary_figure_who_fails_is_dead():
    trial = Trial(case(11, hero=False), {"save": [10], "wound die": []})
    assert (trial.state(), trial["down"], trial["dead"]) == ("dead", True, True)


@pytest.mark.parametrize(("margin", "dice"), [(1, 1), (5, 1), (6, 2), (10, 2), (11, 3)])
def test_a_wound_die_for_each_five_points_or_part_of_five(margin, dice):
    assert Trial(case(10 + margin), {"save": [10], "wound die": 1}).thrown("wound die") == ["d6"] * dice


def test_the_size_and_price_of_a_wound_die_are_settings():
    trial = Trial(case(17, {"margin_per_die": 2, "wound_die": 8}), {"save": [10], "wound die": 1})
    assert trial.thrown("wound die") == ["d8"] * 4


def test_dice_that_total_all_four_attributes_obliterate():
    assert wounded([6, 6], attributes=3).state() == "dead"
    assert wounded([6, 5], attributes=3).state() == "coma"


def test_by_count_it_takes_as_many_dice_as_he_has_points():
    def state(dice):
        study = case(1 + 5 * dice, {"obliteration": "count"}, attributes=2)
        return Trial(study, {"save": [1]}).state()

    assert (state(7) != "dead", state(8)) == (True, "dead")


@pytest.mark.parametrize(("reading", "state"), [("total", "coma"), ("current", "dead")])
def test_obliteration_can_count_against_current_scores(reading, state):
    study = case({"damage": 6, "effect": {"damage": 11}}, {"obliteration": reading}, attributes=3)
    assert Trial(study, {"save": 1, "wound die": [2, 5, 5]}).state() == state


@pytest.mark.parametrize(("face", "name"), [(PS, "PS"), (PP, "PP"), (PE, "PE"), (SPD, "SPD")])
def test_a_d4_picks_the_attribute_that_takes_the_whole_first_injury(face, name):
    assert losses(wounded([4, 5], first=face)) == [(4, name), (5, name)]


def test_what_is_left_of_a_first_injury_all_goes_to_one_other_attribute():
    first, carried, last = losses(wounded([6, 5], ps=2))
    assert (first, carried[0], last) == ((2, "PS"), 4, (5, carried[1]))


def test_that_other_attribute_is_any_of_the_rest_evenly():
    # PS (1 in 4) always drops, and its spare pips then drop Spd (1 in 3). So too the other way round.
    study = case(10, {"wound_die": 1, "margin_per_die": 1}, attributes=100, ps=1, spd=1, save=-100)
    assert_mean(trials(study, 20_000)["state.severe"], 2 * (1 / 4) * (1 / 3))


def test_carry_over_by_triage_hands_him_the_rest():
    assert losses(wounded([6, 5], {"carry_over": "triage"}, ps=2)) == [(2, "PS"), (4, "SPD"), (5, "PE")]


def test_a_later_injury_is_his_to_place():
    study = case({"damage": 6, "effect": {"damage": 6}}, pe=12)
    trial = Trial(study, {"save": 1, "which attribute": [PS], "wound die": [1, 2]})
    assert losses(trial) == [(1, "PS"), (2, "PE")]


def test_a_graze_does_not_use_up_the_first_injury():
    study = case({"damage": 6, "effect": {"damage": 6}})
    assert losses(Trial(study, {"save": [20, 1], "which attribute": [PP], "wound die": [2]})) == [(2, "PP")]


def placed(dice, **target):
    return losses(wounded(dice, {"first_wound_random": False}, first=None, **target))


def test_highest_triage_breaks_ties_by_speed_strength_endurance_prowess():
    assert placed([1, 2, 3, 4, 1]) == [(1, "SPD"), (2, "PS"), (3, "PE"), (4, "PP"), (1, "SPD")]


def test_spare_pips_are_placed_like_a_die():
    assert placed([6], attributes=2, pp=3) == [(3, "PP"), (2, "SPD"), (1, "PS")]


def test_dump_triage_takes_the_first_attribute_that_survives_the_die():
    assert placed([5, 5, 4], triage="dump", pp=20) == [(5, "SPD"), (5, "PS"), (4, "SPD")]


def test_dump_triage_falls_back_on_the_highest():
    assert placed([6], triage="dump", attributes=3, pe=5) == [(5, "PE"), (1, "SPD")]


def test_random_triage_places_each_die_anew():
    rules = {"wound_die": 1, "margin_per_die": 1, "first_wound_random": False}
    study = case(4, rules, attributes=100, pp=1, save=-100, triage="random")
    assert_mean(trials(study, 20_000)["down"], 1 - (3 / 4) ** 3)


@pytest.mark.parametrize(
    ("pips", "state", "down"), [(1, "wounded", False), (2, "minor", True), (4, "severe", True), (6, "coma", True)]
)
def test_his_state_is_how_many_attributes_are_at_zero(pips, state, down):
    trial = wounded([pips], attributes=2)
    assert (trial.state(), trial["down"]) == (state, down)


def test_with_all_four_at_zero_the_rest_is_lost_and_he_is_in_a_coma():
    study = case({"damage": 6, "effect": {"damage": 6, "ticks": 2}}, attributes=2)
    assert Trial(study, {"save": 1, "wound die": [6, 6, 6]}).state() == "coma"


def test_a_tick_ignores_armor_and_scale():
    assert contest(case({"damage": 0, "scale": 3, "effect": {"damage": 12}}, armor=9, scale=1, pe=16)) == (11, 12)


def test_a_focus_takes_the_dice_until_it_is_gone_and_then_triage_does():
    study = case({"damage": 0, "effect": {"damage": 6, "ticks": 3, "focus": "pp"}}, pp=8)
    trial = Trial(study, {"save": 1, "which attribute": [], "wound die": [5, 5, 1]})
    assert losses(trial) == [(5, "PP"), (3, "PP"), (2, "SPD"), (1, "PS")]


@pytest.mark.parametrize(
    ("rules", "target", "second"),
    [({}, {}, 10), ({"wound_penalties": False}, {}, 12), ({}, {"ignores_penalties": ["pe"]}, 12)],
)
def test_lost_points_change_modifiers_unless_he_ignores_them(rules, target, second):
    study = case({"damage": 13, "effect": {"damage": 1}}, rules, pe=18, **target)
    trial = Trial(study, {"save": 10, "which attribute": [PE], "wound die": [6]})
    assert trial.told(r"is only grazed: (\d+)") == [second]


def test_the_largest_numbers_are_exact():
    most = 2**53 // 10**5
    assert contest(case({"damage": most, "scale": 5})) == (10, most * 10**5)
    assert contest(case(1, scale=5, armor=1000, save=1000, pe=1000), roll=20) == (2028 * 10**5, 1)
    assert trials(case({"damage": most, "scale": 5}, attributes=1000), 50)["state.dead"].all()
    with pytest.raises(InputError, match=r"2\^53"):
        trials(case({"damage": most + 1, "scale": 5}), 1)


def test_the_largest_wound_die_against_the_largest_attributes():
    found = trials(case(2, {"wound_die": 10_000}, attributes=1000, save=-1000), 20_000)
    assert_mean(found["state.dead"], 0.6001)
    assert_mean(found["state.wounded"], 0.0999)

"""The `palladium` ruleset: hit points, S.D.C., armor, mega-damage, comas and healing."""

import pytest
from table import NEVER, Trial, assert_mean, trials

from sim.systems import Palladium

coma_try = Palladium().coma_try
STRIKE, WAKE = "strike in melee, from 5", "wake from coma"
VEST = {"rating": 12, "sdc": 10}


def case(attack, care=None, horizon_days=3650, **target):
    attack = attack if isinstance(attack, dict) else {"damage": attack}
    tables = {"attack": attack, "care": care or {}, "target": {"attributes": 10, "sdc": 12} | target}
    return {"scenario": "injury", "ruleset": "palladium", "horizon_days": horizon_days, **tables}


def hit(study, strike=20, script=None):
    """By default he has 12 S.D.C. and 15 hit points."""
    return Trial(study, {"hit points": [5], STRIKE: [strike - 4]} | (script or {}))


def left(trial):
    """His S.D.C. and hit points, or None if nothing came off them."""
    return [None, *trial.told(r"has (\d+) S.D.C. and (-?\d+) hit points")][-1]


def test_hit_points_are_endurance_and_a_d6_a_level():
    trial = hit(case(1, level=3, pe=14))
    assert (trial.thrown("hit points"), left(trial)) == (["3d6"], (11, 19))


def test_damage_comes_off_sdc_and_then_hit_points():
    assert [left(hit(case(damage))) for damage in (5, 12, 20)] == [(7, 15), (0, 15), (0, 7)]


@pytest.mark.parametrize(
    ("damage", "state"), [(1, "wounded"), (26, "wounded"), (27, "coma"), (37, "coma"), (38, "dead")]
)
@pytest.mark.parametrize("hero", [True, False])
def test_a_coma_at_no_hit_points_and_death_below_minus_endurance(damage, state, hero):
    trial = hit(case(damage, hero=hero))
    assert (trial.state(), trial["down"]) == (state, state != "wounded")


def test_armor_takes_a_strike_of_at_most_its_rating_and_leaves_him_unhurt():
    assert hit(case(10, armor=VEST), strike=12).state() == "unhurt"
    assert left(hit(case(10, armor=VEST), strike=13)) == (2, 15)


def test_what_exceeds_the_armor_goes_on_to_the_wearer():
    assert left(hit(case(13, armor=VEST), strike=5)) == (9, 15)


def test_armor_wears_away_from_blow_to_blow():
    sides = {"a": {"weapon": 6, "attacks": 3}, "b": {"weapon": 0, "armor": VEST, "sdc": 12}}
    study = {"scenario": "duel", "ruleset": "palladium", "max_rounds": 1, "both": {"attributes": 10}, **sides}
    trial = Trial(study, {"strike": 10, "defence": 1, "hit points": 5})
    assert trial.told(r"has (\d+) S.D.C.") == [10, 4]


def test_a_point_of_mega_damage_is_a_hundred():
    assert left(hit(case({"damage": 1, "scale": 1}, sdc=150))) == (50, 15)


def test_mega_damage_armor_takes_every_hit_and_ignores_less_than_a_point():
    suit = {"scale": 1, "sdc": 2}
    assert [left(hit(case(damage, armor=suit, sdc=150))) for damage in (99, 299, 399)] == [None, None, (50, 15)]


def test_a_mega_damage_figure_ignores_less_than_a_point():
    assert [left(hit(case(damage, scale=1))) for damage in (99, 100, 299)] == [None, (11, 15), (10, 15)]


@pytest.mark.parametrize(("ranged", "covered"), [(False, 8 / 16), (True, 5 / 13)])
def test_in_an_injury_case_the_strike_is_any_total_that_hits(ranged, covered):
    assert_mean(trials(case({"damage": 5, "ranged": ranged}, armor=VEST), 20_000)["state.unhurt"], covered)


@pytest.mark.parametrize(("roll", "after"), [(11, None), (10, (12, 19))])
def test_a_tick_comes_straight_off_his_own_hit_points_unless_he_saves(roll, after):
    study = case({"damage": 0, "effect": {"damage": 4}}, armor=VEST, scale=2, pe=18, save=1)
    assert left(Trial(study, {"hit points": [5], "save": [roll]})) == after


@pytest.mark.parametrize(
    ("level", "percent", "exact"),
    [
        ("rest", 18, 0.0855),
        ("field", 32, 0.2417),
        ("doctor", 46, 0.4401),
        ("hospital", 66, 0.7318),
        ("intensive", 70, 0.784),
    ],
)
def test_a_coma_try_is_two_of_three_percentile_rolls(level, percent, exact):
    assert coma_try(percent, 10) == pytest.approx(exact, abs=5e-5)
    study = case(16, {"level": level, "delay_hours": 9}, sdc=0)  # always a coma, with time for one try
    assert_mean(~trials(study, 20_000)["dead"], exact)


@pytest.mark.parametrize(("pe", "bonus"), [(15, 0), (16, 4), (17, 5), (18, 6), (19, 8), (30, 30), (99, 30)])
def test_endurance_adds_to_the_coma_chance(pe, bonus):
    assert coma_try(18, pe) == coma_try(18 + bonus, 10)


def test_a_coma_chance_stops_at_certainty():
    assert coma_try(90, 30) == 1


@pytest.mark.parametrize(("delay", "last_try"), [(0, 10), (2, 8), (2.5, 7), (9.5, 0)])
def test_a_coma_try_must_fall_within_endurance_hours_of_the_injury(delay, last_try):
    assert hit(case(27, {"delay_hours": delay}), script={WAKE: [last_try + 1]})["dead"]
    assert not last_try or not hit(case(27, {"delay_hours": delay}), script={WAKE: [last_try]})["dead"]


def test_he_wakes_with_one_hit_point():
    trial = hit(case(35, {"delay_hours": 2}), script={WAKE: [4]})
    assert trial["downtime"] == 0.25 + 5  # 14 hit points at 2, 2, 4, 4, 4


def test_one_whose_hours_outlast_the_horizon_is_unhealed_and_not_dead():
    trial = hit(case(50, horizon_days=1, pe=25), script={WAKE: [NEVER]})
    assert (trial["dead"], trial["unhealed"]) == (False, True)
    assert hit(case(50, horizon_days=1, pe=24), script={WAKE: [NEVER]})["dead"]


@pytest.mark.parametrize(
    ("lost", "supervised", "at_rest"), [(1, 1, 1), (3, 2, 2), (4, 2, 2), (5, 3, 3), (8, 3, 4), (9, 4, 5)]
)
def test_hit_points_heal_in_whole_days(lost, supervised, at_rest):
    assert [hit(case(lost, {"level": level}, sdc=0))["downtime"] for level in ("field", "rest")] == [
        supervised,
        at_rest,
    ]


def test_both_pools_heal_at_once_and_the_slower_decides():
    assert hit(case(33, sdc=31))["downtime"] == 6
    assert hit(case(33, {"level": "rest", "delay_hours": 12}, sdc=31))["downtime"] == 8.5
    assert hit(case(25))["downtime"] == 5


def test_the_largest_numbers_are_exact():
    study = case({"damage": 900_000, "scale": 5}, scale=5, sdc=899_999, armor={"scale": 5, "sdc": 2})
    assert left(hit(study)) == (1, 15)
    assert hit(case(2**53, sdc=2**53 - 1))["unhealed"]


@pytest.mark.parametrize(
    ("written", "dice", "added"),
    [("40d8", "40d8", 0), ("2D4x10+PE", "2d4x10", 14), ("P.E. x 2, plus 2D6 per level", "6d6", 28)],
)
def test_given_hit_points_stand_in_for_the_usual_ones(written, dice, added):
    trial = hit(case(1, hit_points=written, level=3, pe=14))
    assert (trial.thrown("hit points"), left(trial)) == ([dice], (11, 5 + added))


def test_sdc_may_add_endurance():
    assert left(hit(case(1, sdc="20 + P.E.", pe=14))) == (33, 19)


def test_a_mega_damage_being_has_his_mdc_and_no_more():
    study = case("30 M.D.")
    study["target"] = {"hit_points": "80 M.D.C."}
    assert left(Trial(study, {})) == (0, 50)


def test_natural_armor_stops_a_strike_of_at_most_its_rating_however_hard():
    assert hit(case(500, natural_armor=16), strike=16).state() == "unhurt"
    assert left(hit(case(10, natural_armor=16), strike=17)) == (2, 15)


def test_natural_armor_never_wears_out():
    sides = {"a": {"weapon": 500, "attacks": 9}, "b": {"weapon": 0, "natural_armor": 10}}
    study = {"scenario": "duel", "ruleset": "palladium", "max_rounds": 1, "both": {"attributes": 10}, **sides}
    assert Trial(study, {"strike": 10, "defence": 1}).state("b") == "unhurt"


@pytest.mark.parametrize(("armor", "natural", "state"), [(0, 9, "unhurt"), (9, 2, "unhurt"), (8, 8, "wounded")])
def test_under_walker_the_better_of_armor_and_hide_adds_to_the_save(armor, natural, state):
    study = case(10, armor=armor, natural_armor=natural) | {"ruleset": "walker"}
    assert Trial(study, {"save": [1]}).state() == state

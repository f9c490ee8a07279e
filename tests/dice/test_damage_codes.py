"""Weapons and armor as each game's books print them."""

import pytest
from table import cells_of

from sim.errors import InputError


def figure(ruleset, **keys):
    return cells_of({"scenario": "duel", "ruleset": ruleset, "a": keys})[0].sheets[0]


@pytest.mark.parametrize(
    ("written", "wielder", "scale"),
    [("3D6 M.D.", 0, 1), ("3d6 MD", 0, 1), ("3d6md", 2, 1), ("3D6 S.D.C.", 2, 0), ("3d6 SDC", 1, 0), ("3d6", 2, 2)],
)
def test_a_unit_sets_the_scale_of_a_weapon_and_otherwise_its_wielder_does(written, wielder, scale):
    weapon = figure("walker", weapon=written, scale=wielder).weapon
    assert (str(weapon.damage), weapon.scale) == ("3d6", scale)


def test_a_catalogue_weapon_keeps_its_scale_whoever_wields_it():
    assert figure("walker", weapon="Long Sword", scale=2).weapon.scale == 0


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("9M", "9M, SA"),
        ("9m", "9M, SA"),
        ("18 D", "18D, SA"),
        ("10S", "10S, SA"),
        ("6S Stun", "6S Stun, SA"),
        ("9M Physical", "9M, SA"),
        ("(STR/2)L", "(STR/2)L, melee"),
        ({"damage": "10S", "reach": 2}, "10S, melee, reach 2"),
        ({"damage": "7S Stun", "reach": 0}, "7S Stun, melee"),
        ("(STR)L", "(STR)L, melee"),
        ("(STR+2)M", "(STR+2)M, melee"),
        ("(Str - 1) M stun", "(STR-1)M Stun, melee"),
        ("(Str − 1)M", "(STR-1)M, melee"),
    ],
)
def test_a_damage_code_is_read(written, read):
    assert str(figure("sr2", weapon=written).weapon) == read


@pytest.mark.parametrize(
    ("written", "reason"),
    [("4M(f)", "flechette"), ("0M", "Power"), ("1001M", "Power"), ("6M3", "edition"), ("8P", "edition")]
    + [
        (code, "damage code")
        for code in ("9X", "9", "1 0M", "9M/6S", "6L/(STR)L", "2d6", "(STR/0)M", "(STR+2M", "9M or 6S")
    ],
)
def test_a_bad_damage_code_is_refused_by_name(written, reason):
    with pytest.raises(InputError, match=reason):
        figure("sr2", weapon=written)


@pytest.mark.parametrize("written", ["5/3", " 5 / 3 ", "Armor Jacket", {"ballistic": 5, "impact": 3}], ids=str)
def test_armor_is_ballistic_then_impact(written):
    armor = figure("sr2", armor=written).armor
    assert (armor.ballistic, armor.impact) == (5, 3)


@pytest.mark.parametrize("written", [5, "5/", "5/3/1", "5-3"])
def test_armor_without_two_ratings_is_refused(written):
    with pytest.raises(InputError, match="ballistic/impact"):
        figure("sr2", armor=written)


def test_a_dash_in_armor_is_no_protection():
    assert str(figure("sr2", armor="–/2").armor) == "0/2"


@pytest.mark.parametrize("written", ["+1/+2", "4/+1", {"ballistic": "+1", "impact": "+2"}], ids=str)
def test_armor_that_adds_to_other_armor_is_refused(written):
    with pytest.raises(InputError, match="adds to other armor"):
        figure("sr2", armor=written)

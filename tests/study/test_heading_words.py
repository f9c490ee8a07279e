"""Headings are matched by their words, and a column that may decide play is read or refused."""

import tomllib

import pytest
from table import read_as_roster

import sim
from sim.dice import parse
from sim.study.rosters.palladium import average_score

pytestmark = pytest.mark.usefixtures("folder")


def played(ruleset, path, headings, *rows, line=None, **study):
    """Each row as it is read, and the notes. A row with no name is called X."""
    lines = [f"name;{headings}", *(row.replace(":", ";") if ":" in row else f"X;{row}" for row in rows)]
    read, notes = read_as_roster(ruleset, path, "\n".join(lines), line, **study)
    return " | ".join(read), notes


@pytest.mark.parametrize(
    ("ruleset", "path", "headings", "cells", "expected"),
    [
        ("sr2", "a", "body.value;system.attributes.willpower.base;MaxStr", "9;5;7", "body 9, strength 7, willpower 5"),
        ("sr2", "a", "Body;Body Mod;Body (racial max)", "4;1;6", "body 4"),
        ("sr2", "a", "B;E", "4;2.5", "body 4, essence 2.5"),
        ("sr2", "a", "Ess", "(6)", "essence 6.0"),
        ("sr2", "a.weapon", "Damage;modes.ss;modes.sa;modes.bf", "7M;no;no;yes", "7M, BF"),
        ("sr2", "a.weapon", "Damage;modes.singleShot;modes.burstFire", "7M;0;1", "7M, BF"),
        ("palladium", "a", "hp.value;hp.max;sdc.value", "12;30;40", "hit_points 30, sdc 40"),
        ("palladium", "a", "bonuses.strike;bonuses.damage", "3;5", "strike 3, melee_damage_bonus 5"),
        ("palladium", "a.weapon", "Damage;Scale;Range", "1D6 per shot;0;90", "1d6, scale 0, ranged"),
        ("palladium", "a.weapon", "Damage;Range", "4D6 M.D. per burst of 10 rounds;900", "4d6, scale 1, ranged"),
        ("sr2", "a.weapon", "Damage;Mode;Range Short;Range Long", "7M;SS;5;40", "7M, SS"),
        ("sr2", "a.weapon", "Damage;Mode;Smartlink", "7M;SA;laser", "7M, SA, tn_modifier -1"),
        ("sr2", "a.armor", "B;I;Layered", "Shield of faith:4;2;no", "4/2"),
        ("sr2", "a.armor", "B;I", "Riot suit with helmet:6;4", "6/4"),
        ("palladium", "a.armor", "ar;mdc.max;sdc.max;isMDC", "0;70;0;true", "scale 1, sdc 70"),
        ("palladium", "a", "bonuses.strike;Parry/Dodge", "+3;+2", "strike 3, parry 2"),
        ("palladium", "a", "Dodge", "+9 (auto)", "dodge 9, auto_dodge"),
        ("palladium", "a", "Dodge", "Auto-dodge +4", "dodge 4, auto_dodge"),
        ("palladium", "a", "Dodge", "+8 (auto +5)", "dodge 5, auto_dodge"),
        ("palladium", "a", "Weapon;Strike;Gun Strike", "laser rifle;+6;+3", "weapon (3d6, scale 1, ranged), strike 3"),
        ("palladium", "a", "Weapon;Strike;Gun Strike", "knife;+6;+3", "weapon (1d6, scale 0, melee), strike 6"),
        ("palladium", "a", "HP;P.P.E. base", "4d8 + P.E. bonus;20", "hit_points 4d8+PE"),
        ("palladium", "a", "Weapon;Primary Weapon Damage", "knife;2d4", "weapon (2d4, scale 0, melee)"),
        ("palladium", "a.weapon", "Damage;isMD;Range;M.D.C.", "2d6;1;900;40", "2d6, scale 1, ranged"),
        ("palladium", "a.weapon", "Damage;S.D.C.;Range", "2d6 S.D.C./H.P.;40;0", "2d6, scale 0, melee"),
        ("palladium", "a.weapon", "Damage;Range", "6D6 M.D. per 20 round burst;900", "6d6, scale 1, ranged"),
        ("palladium", "a.weapon", "M.D.;Range", "1;900", "1, scale 1, ranged"),
        ("sr2", "a.weapon", "Damage", "Elm longbow:(STR+2)M", "(STR+2)M, SS"),
        ("sr2", "a.weapon", "Damage", "Throwing knife:(STR)L", "(STR)L, SS"),
        ("sr2", "a.weapon", "Damage;Reach", "Sling staff:(STR)M;2", "(STR)M, melee, reach 2"),
        ("walker", "a.weapon", "Damage", "Ion pistol:2d6 M.D.", "2d6, scale 1, ranged"),
        ("walker", "a", "Main Gun", "laser rifle", "weapon (3d6, scale 1, ranged)"),
        ("walker", "a", "Main Gun", "2D6x10 M.D.", "weapon (2d6x10, scale 1, ranged)"),
        ("walker", "a", "Sidearm;Sidearm Damage;Main Gun", "knife;2d4;laser rifle", "weapon (3d6, scale 1, ranged)"),
        ("walker", "a", "Main Gun", "Wilk's 320 1D6 MD", "weapon (1d6, scale 1, ranged)"),
        ("walker", "a", "Armor", "Crusader (95 M.D.C.)", "armor (scale 1, sdc 95)"),
        ("sr2", "a", "Weapon;Armor", "katana (STR+4)M;Duster 4/2", "weapon ((STR+4)M, melee, reach 1), armor (4/2)"),
        ("sr2", "a", "Body;Strength", "6 (8);4(7)", "body 6, strength 7, body_bonus 2"),
        (
            "sr2",
            "a",
            "Skill;Gun",
            "Firearms (Pistols) 6, Armed Combat 5;Ares (heavy pistol)",
            "skill 6, weapon (9M, SA)",
        ),
        ("sr2", "a", "Skill List;Weapon", "Unarmed Combat 3, Armed 5;knife", "skill 5, weapon ((STR)L, melee)"),
        ("sr2", "a", "Body;Skills", "4;Firearms 6, Stealth 4", "body 4"),
        (
            "palladium",
            "a",
            "HP;S.D.C.;Armor MDC",
            "20/34;52 / 52;48/60",
            "armor (scale 1, sdc 60), hit_points 34, sdc 52",
        ),
        ("walker", "a", "Ranged Weapon", "2d6 S.D.C.", "weapon (2d6, scale 0, ranged)"),
        ("walker", "a", "Melee Weapon", "knife", "weapon (1d6, scale 0, melee)"),
        ("walker", "a", "Weapon;Melee Weapon", "2d6 S.D.C.;no", "weapon (2d6, scale 0, ranged)"),
        ("walker", "a", "Armament;Gun Damage;Gun Range", "Boomer;6d6 M.D.;900", "weapon (6d6, scale 1, ranged)"),
        ("walker", "a", "Attacks;W.P. Sword;Rifle", "3;+2;45%", "attacks 3"),
        ("sr2", "a", "Blade;Vest;Pistols", "7M;2/1;6", "weapon (7M, melee), armor (2/1)"),
        ("walker", "a", "Preset;Armor;Armor M.D.C.", "bandit;Strong plate;420", "armor (scale 1, sdc 420)"),
    ],
)
def test_a_table_is_read_as_it_means(ruleset, path, headings, cells, expected):
    row, _ = played(ruleset, path, headings, cells)
    assert row == expected or (path == "a" and "Preset" in headings and expected in row)


@pytest.mark.parametrize(
    ("ruleset", "path", "headings", "cells", "message"),
    [
        ("sr2", "a", "Skill;Natural Body", "4;9", "C (Natural Body): nothing else gives body"),
        ("sr2", "a", "body.value;body.base", "9;6", "C (body.base): this column is given twice"),
        ("sr2", "a", "Body;Character Class", "4;ganger", "C (Character Class): nothing else gives race"),
        ("sr2", "a.armor", "B;I;isLayered", "1;1;true", "D (isLayered): it adds to other armor"),
        ("sr2", "a.armor", "B;I", "Crash helmet:1;1", "it adds to other armor"),
        ("sr2", "a.armor", "B;I;Type", "1;1;Shields", "it adds to other armor"),
        ("walker", "a.armor", "A.R.;M.D.C. of torso", "4;80", "C (M.D.C. of torso): nothing else gives mdc"),
        ("walker", "a", "HP;Strike (H2H)", "20;3", "C (Strike (H2H)): nothing else gives strike"),
        ("walker", "a", "HP;Favorite Gun", "20;laser rifle", "C (Favorite Gun): nothing else gives weapon"),
        ("walker", "a", "Rifle;Sidearm", "laser rifle;2d6", "C (Sidearm): this column is given twice"),
        ("walker", "a", "Weapon;Main Gun", "knife;NG-57", "C (Main Gun): this column is given twice"),
        ("walker", "a", "Weapon", "Wilk's 447", "not in the catalogue"),
        ("walker", "a.weapon", "Damage;Is Mega Damage", ";1", "B (Damage): this key is needed"),
        ("walker", "a.weapon", "Damage;M.D.", ";1", "B (Damage): this key is needed"),
        ("walker", "a.weapon", "Damage", "1D6 M.D. per level", "B (Damage): cannot"),
    ],
)
def test_what_may_decide_play_is_not_left_unused(ruleset, path, headings, cells, message):
    with pytest.raises(sim.InputError) as error:
        played(ruleset, path, headings, cells)
    assert message in str(error.value)


def test_all_doubtful_columns_come_in_one_message_whose_line_works():
    table = ("palladium", "a", "HP;Strike (H2H);Strike (W.P.);Favorite Weapon;P.S. Bonus;Cost", "20;3;1;knife;2;9")
    with pytest.raises(sim.InputError) as error:
        played(*table)
    *columns, advice = str(error.value).splitlines()
    assert len(columns) == 4
    row, notes = played(*table, line=tomllib.loads(advice.partition("note: ")[2])["a"])
    assert row == "weapon (1d6, scale 0, melee), strike 3, hit_points 20"
    assert "Unused columns in r.csv: Strike (W.P.), P.S. Bonus, Cost." in notes


def test_the_answer_names_what_nothing_gave():
    table = ("P.S.;P.P.;Weapon", "20;12;knife")
    assert "give them: pe, attacks, strike, parry." in played("walker", "a", *table, both={"armor": 4})[1]
    assert "give them: pe, armor, attacks, strike, parry, hit_points, sdc." in played("palladium", "a", *table)[1]
    assert "Left at" not in played("sr2", "a", "Attributes;Skill;Weapon;Armor", "4;5;knife;leather")[1]


def test_a_race_or_a_class_that_is_a_stock_figure_is_the_preset():
    rows, notes = played("walker", "a", "Race;O.C.C.;Attacks", "Zip:Human;Juicer;7", "Sage:Elf;Scholar;2")
    zip_, sage = rows.split(" | ")
    assert "attacks 7" in zip_ and "auto_dodge" in zip_
    assert sage == "attacks 2"
    assert "the catalogue's Juicer gives any number that the row does not: Zip" in notes
    rows, notes = played("walker", "a", "Preset;Class", "bandit;juicer")
    assert "auto_dodge" not in rows
    assert "the class or race is only a name" in notes
    assert "the class or race is only a name" in played("walker", "a", "Class;Attacks", "Rogue Juicer;3")[1]


def test_points_that_are_written_as_current_and_maximum_are_never_taken_for_a_division():
    assert "20/34 is read as current/maximum, and plays at the full 34" in played("palladium", "a", "HP", "20/34")[1]
    with pytest.raises(sim.InputError, match="'34/20' is not what is left and then the most"):
        played("palladium", "a", "HP", "34/20")


SHEET = ("palladium", "a", "P.P.;P.E.;Strike;Parry;Save;Weapon")


def test_a_sheet_with_attributes_and_bonuses_must_say_how_they_add_up():
    cells = "22;18;+5;+7;+3;knife"
    with pytest.raises(sim.InputError, match='unreadable = "skip", bonuses = "totals" }'):
        played(*SHEET, cells, line={"unreadable": "skip"})
    assert "strike 1, parry 3, save 1" in played(*SHEET, cells, line={"bonuses": "totals"})[0]
    assert "strike 5, parry 7, save 3" in played(*SHEET, cells, line={"bonuses": "extra"})[0]


@pytest.mark.parametrize("cells", ["12;12;5;7;3;knife", "3d6+8;12;5;7;3;knife", "22;12;5;;;laser rifle"])
def test_it_need_not_say_where_a_total_could_hold_no_bonus(cells):
    assert played(*SHEET, cells)[0] == played(*SHEET, cells, line={"bonuses": "totals"})[0]


def test_bonuses_with_no_attributes_beside_them_are_totals_only_if_the_roster_says_so():
    sheet = ("palladium", "a", "O.C.C.;Parry;Damage Bonus", "Juicer;+8;+9")
    row, notes = played(*sheet, line={"bonuses": "totals"})
    assert "ps 18, pp 11" in row and "parry 8, melee_damage_bonus 6" in row and "played as totals" in notes
    row, _ = played(*sheet)
    assert "ps 3d6+2d6, pe" in row and "melee_damage_bonus 9" in row


@pytest.mark.parametrize(
    ("dice", "score"),
    [("12", 12), ("2d6", 7), ("3d6", 11), ("3d6+1", 12), ("3d6+2d6", 18), ("7d6", 25), ("4d6kh3", 12)],
)
def test_an_average_score_rounds_a_half_up(dice, score):
    assert average_score(parse(dice)) == score


def test_a_sheets_damage_bonus_may_hold_that_of_strength():
    sheet = ("palladium", "a", "P.S.;Damage Bonus", "20;+7")
    with pytest.raises(sim.InputError, match=r"already hold the \+5 for ps"):
        played(*sheet)
    assert played(*sheet, line={"bonuses": "totals"})[0] == "ps 20, melee_damage_bonus 2"


def test_equal_totals_make_an_even_fight(folder):
    (folder / "r.csv").write_text("Name,P.P.,Strike,Parry\nX,26,7,9\n")
    duel = {"scenario": "duel", "ruleset": "palladium", "trials": 300, "b": {"pp": 10, "strike": 7, "parry": 9}}

    def wins(bonuses):
        return sim.run(duel | {"a": {"file": "r.csv"}}, "a.win", set={"a.bonuses": bonuses}).rows[0]["value"]

    assert 0.37 < wins("totals") < 0.63 < wins("extra")

"""Tables as the books and tools print them: a row plays as what it says it is, or its column is named."""

import pytest
from table import read_as_roster

import sim
from sim.study.rosters import RosterFile, RowType, parse_roster, read_roster
from sim.systems import Entry, Walker, key

pytestmark = pytest.mark.usefixtures("folder")


def one_row(ruleset, path, headings, cells, **study):
    [row], notes = read_as_roster(ruleset, path, f"name;{headings}\nX;{cells}\n", **study)
    return row, notes


SR_WEAPONS = [
    ("Reach;Damage", "2;10S", "10S, melee, reach 2"),
    ("Reach;Damage", "0;6S Stun", "6S Stun, melee"),
    ("Reach;Damage", "—;(Str)L", "(STR)L, melee"),
    ("weaponType;damageCode;damageType;firingModes", "melee;(Str+1)M;stun;", "(STR+1)M Stun, melee"),
    ("weaponType;damageCode;damageType;firingModes", "firearm;7L;physical;SS", "7L, SS"),
    ("Type;Category;Reach;Damage;Mode", "Melee;Blades;0;6M;0", "6M, melee"),
    ("Type;Reach;Damage;Mode", "Ranged;0;9M;SA", "9M, SA"),
    ("Category;Dmg", "Pole Arms/Staffs;8S", "8S, melee"),
    ("Skill;Dmg", "armedCombat;8S", "8S, melee"),
    ("Damage;Stun?;Mode", "8S;Y;single shot", "8S Stun, SS"),
    ("Damage;Damage Type;Mode", "8S;S;Burst Fire", "8S Stun, BF"),
    ("Power;Damage;Range", "9;M;Touch", "9M, melee"),
    ("Damage;Level;Mode", "STR+1;Moderate Stun;", "(STR+1)M Stun, melee"),
    ("Damage;Mode;RC;Model", "6M;BF;2;Mk II", "6M, BF, recoil_comp 2"),
    ("Weapon;Stun", "knife;yes", "(STR)L Stun, melee"),
]
PALLADIUM_WEAPONS = [
    ("damage;isMegaDamage;range", "4d6;TRUE;1600 ft", "4d6, scale 1, ranged"),
    ("damage;isMegaDamage;range", "3D6;FALSE;165 feet (50 m)", "3d6, scale 0, ranged"),
    ("Mega-Damage;Effective Range", "4D6 M.D. per blast;2,000 feet", "4d6, scale 1, ranged"),
    ("Mega-Damage;Range", "1 M.D. point;1.5 miles", "1, scale 1, ranged"),
    ("S.D.C.;M.D.;Range", "2D6;-;Hand to hand", "2d6, scale 0, melee"),
    ("Damage;Damage Type;Range", "1D6;M.D.C.;4 ft", "1d6, scale 1, melee"),
    ("Damage;W.P.;Range", "1D6 SDC;Knife;40 ft", "1d6, scale 0, melee"),
    ("Damage;Category", "1D6 SDC;Throwing knives", "1d6, scale 0, ranged"),
    ("Damage;Melee;Bonus", "1D6 SDC;no;+1", "1d6, scale 0, ranged"),
    ("Damage;Multiplier;Damage Bonus;Ranged", "1D4 MD;10;+2;yes", "1d4x10+2, scale 1, ranged"),
]
OTHERS = [
    ("sr2", "a.armor", "B;I;Conceal", "-;2;6", "0/2"),
    ("sr2", "a.armor", "Ballistic/Impact", "-/2", "0/2"),
    ("sr2", "b", "Bod;Init", "6(7);2D6", "body 6, body_bonus 1, initiative_dice 2"),
    ("sr2", "b", "Reaction;Weapon;weaponType", "5;7M;melee", "reaction 5, reaction_bonus 0, weapon (7M, melee)"),
    ("sr2", "b", "Attacks", "4L, –1 Reach", "weapon (4L, melee, reach -1)"),
    ("sr2", "b", "Weapon;Ballistic;Impact", "heavy pistol;4;2", "weapon (9M, SA), armor (4/2)"),
    ("palladium", "a.armor", "A.R.;S.D.C.;M.D.C.", "12;60;", "rating 12, sdc 60"),
    ("palladium", "a.armor", "A.R.;S.D.C.;M.D.C.", "N/A;;1,200", "scale 1, sdc 1200"),
    ("palladium", "a.armor", "S.D.C.", "80 M.D.C.", "scale 1, sdc 80"),
    ("palladium", "b", "Natural A.R.;HP;S.D.C.", "15;2D4x10+PE;-", "natural_armor 15, hit_points 2d4x10+PE, sdc 0"),
    ("palladium", "b", "Armor;A.R.", "plate;17", "armor (rating 17, sdc 150)"),
    (
        "palladium",
        "b",
        "P.S.;Speed;P.P.E.;APM",
        "20;exceptional+2;4D6;5 per melee",
        "ps 20, spd exceptional+2, attacks 5",
    ),
    ("palladium", "b", "M.D.C.", "1D4x100", "scale 1, hit_points 1d4x100, sdc 0"),
]


@pytest.mark.parametrize(
    ("ruleset", "path", "headings", "cells", "expected"),
    [
        *(("sr2", "a.weapon", *case) for case in SR_WEAPONS),
        *(("palladium", "a.weapon", *case) for case in PALLADIUM_WEAPONS),
        *OTHERS,
    ],
)
def test_a_row_plays_as_it_says_and_needs_no_guess(ruleset, path, headings, cells, expected):
    row, notes = one_row(ruleset, path, headings, cells)
    assert row == expected
    assert "In r.csv" not in notes


@pytest.mark.parametrize(
    ("ruleset", "path", "headings", "cells", "expected", "note"),
    [
        ("sr2", "a.weapon", "Mode;Damage", "SA/BF;6L", "6L, SA", "the first that is modelled"),
        ("sr2", "a.weapon", "Mode;Damage", "FA, BF*;6L", "6L, BF", "the first that is modelled"),
        ("sr2", "a.weapon", "Damage", "6M", "6M, SA", "plays as a semi-automatic gun"),
        ("sr2", "a.weapon", "Type;Reach;Damage", "Heavy Pistols;0;9M", "9M, SA", "no firing mode plays as SA"),
        ("sr2", "a.weapon", "Type;Damage", "Bow;(STR+2)M", "(STR+2)M, SS", "fires once"),
        ("sr2", "a.weapon", "Damage;Mode;RC", "6M;BF;1(3)", "6M, BF, recoil_comp 1", "in brackets"),
        ("sr2", "b", "B;Q;I", "9/2;4x3;2/4", "body 9, quickness 4, intelligence 2, armor (2/2)", "read as armor"),
        ("sr2", "b", "Damage", "6M", "weapon (6M, melee)", "plays as melee"),
        ("sr2", "b", "Weapon;Damage", "Bite;6M", "weapon (6M, melee)", "not in the catalogue"),
        ("palladium", "a.weapon", "damage;isMegaDamage;range", "2D6;TRUE;", "2d6, scale 1, melee", "plays as melee"),
        ("palladium", "b", "A.R.", "14", "natural_armor 14", "a natural A.R."),
        ("palladium", "b", "HP", "30d8", "hit_points 30d8", "keeps the usual S.D.C."),
    ],
)
def test_what_a_row_leaves_open_is_said(ruleset, path, headings, cells, expected, note):
    row, notes = one_row(ruleset, path, headings, cells)
    assert row == expected
    assert note in notes
    assert ": X." in notes


@pytest.mark.parametrize(
    ("ruleset", "path", "headings", "cells", "message"),
    [
        ("sr2", "a.weapon", "Mode;Damage", "FA;9S", "B (Mode): 'FA' is full auto alone"),
        ("sr2", "a.weapon", "Mode;Damage", "Special;9S", "B (Mode): 'Special' is not a firing mode"),
        ("sr2", "a.weapon", "Mode;Damage", "SA;4M(f)", "C (Damage): '4M(f)' is flechette"),
        ("sr2", "a.weapon", "Mode;Dmg", "SS;6L/(STR)L", "C (Dmg): cannot read '6L/(STR)L'"),
        ("sr2", "a.weapon", "Reach;Damage", "-;7S", "B (Reach): this may be a gun"),
        ("sr2", "a.weapon", "Type;Mode;Damage", "melee;SA;9M", "B (Type) and C (Mode): one says that it is melee"),
        ("sr2", "a.weapon", "Damage;Damage Type", "6S Stun;physical", "B (Damage) and C (Damage Type): one says"),
        ("sr2", "a.weapon", "Damage;Special", "6M;silent, stun", "C (Special): it is not read, yet 'silent, stun'"),
        ("sr2", "a.weapon", "Damage;Fires", "6M;SS", "C (Fires): it is not read"),
        ("sr2", "a.weapon", "Damage;Full Auto", "6M;yes", "C (Full Auto): it is not read, yet its heading"),
        ("sr2", "a.weapon", "Dmg;Damage Code", "6M;7M", "C (Damage Code): this column is given twice"),
        ("sr2", "a.armor", "Ballistic;Impact", "+1;+2", "B (Ballistic): '+1' adds to other armor"),
        ("sr2", "b", "Weapon;Style", "6M;melee", 'columns = { "Style" = "weapon.type" }'),
        ("sr2", "b", "Initiative", "2", "B (Initiative): '2' may be dice or a score"),
        ("sr2", "b", "Body;Attacks", "3;9X", "C (Attacks): cannot read '9X'"),
        ("walker", "a.weapon", "Damage", "2d6+poison", "B (Damage): cannot read '2d6+poison'"),
        ("walker", "a.weapon", "M.D.", "2D4 or 3D6", "B (M.D.): cannot roll '2D4 or 3D6'"),
        ("walker", "a.weapon", "Damage;Range", "2d6;varies", "C (Range): cannot tell from 'varies'"),
        ("walker", "a.weapon", "Damage;Mega", "2d6 M.D.;no", "B (Damage) and C (Mega): one says mega-damage"),
        ("walker", "a.weapon", "Damage;Unit", "2d6;MDC", "C (Unit): it is not read"),
        ("walker", "a.weapon", "S.D.C.;M.D.", "6d6;1d6", "both give its damage"),
        ("walker", "b", "HP;M.D.C.", "20;80", "C (M.D.C.): cannot tell whose M.D.C."),
        ("walker", "b", "Attack", "+3", "B (Attack): cannot tell"),
        ("walker", "b", "Weapon;Damage", "lazer rifle;3d6", "did you mean 'laser rifle'?"),
    ],
)
def test_what_cannot_be_played_as_written_is_refused_at_its_column(ruleset, path, headings, cells, message):
    with pytest.raises(sim.InputError) as error:
        one_row(ruleset, path, headings, cells)
    assert message in str(error.value)


def test_an_unknown_type_is_refused_only_in_a_column_of_known_ones():
    assert "Unused columns in r.csv: type." in read_as_roster("walker", "a.weapon", "name,damage,type\nX,1d6,rare\n")[1]
    with pytest.raises(sim.InputError, match=r"row 3, column C \(type\): cannot tell from 'exotic'"):
        read_as_roster("walker", "a.weapon", "name,damage,type\nX,1d6,rifle\nY,1d6,exotic\n")


def test_a_rows_damage_is_a_new_weapon_and_its_other_keys_change_the_old():
    armed = {"b": {"weapon": "laser rifle"}}
    assert one_row("walker", "b", "Damage", "2d4 SDC", **armed)[0] == "weapon (2d4, scale 0, melee)"
    assert one_row("walker", "b", "Weapon Scale", "2", **armed)[0] == "weapon (3d6, scale 2, ranged)"


def test_a_given_reaction_is_all_of_it_even_over_a_preset():
    assert "reaction 9, reaction_bonus 0" in one_row("sr2", "b", "Preset;Reaction", "street samurai;9")[0]


@pytest.mark.parametrize(
    ("figure", "hint"), [({"hp": 9}, "did you mean 'hit_points'"), ({"weapon.range": 9}, "choose from damage")]
)
def test_a_hint_in_a_study_never_suggests_a_key_that_means_something_else(figure, hint):
    with pytest.raises(sim.InputError, match=hint):
        sim.run({"scenario": "duel", "ruleset": "palladium", "a": figure})


def test_a_plugins_headings_and_words_add_to_its_parents(folder):
    class Beast(Entry):
        headings = {"vigor": "vig", "type": "kind"}
        words = {"undead": "ghoul, wight"}

        vigor: int = key(1, "")
        bleeds: bool = key(True, "")

        @classmethod
        def read_row(cls, row):
            row["bleeds"] = "undead" not in cls.meanings(row.take("type"))

    class Mine(Beast):
        headings = {"vigor": "oomph"}

    for heading in ("Vig", "Oomph"):
        (folder / "r.csv").write_text(f"name,{heading},Kind\nA,3,Barrow wights\nB,4,wolf\n")
        roster = read_roster(RosterFile(file="r.csv"), folder, "b")
        tables = parse_roster(roster, RowType(Mine, Walker)).tables
        assert list(tables.values()) == [{"vigor": "3", "bleeds": False}, {"vigor": "4", "bleeds": True}]


def test_a_plugins_figure_keeps_its_familys_headings_and_may_have_a_list_of_numbers():
    class Mage(Walker.figure):
        headings = {"slots": "spells per day"}
        slots: list[int] = key([0, 0], "Spells of each level")

    class Magic(Walker):
        figure = Mage

    assert one_row(Magic, "a", "APM;Spells per Day", "5 per melee;3, 1")[0] == "attacks 5, slots [3, 1]"


@pytest.mark.parametrize("heading", ["Main Weapon", "Primary weapon", "Weapon Used"])
def test_a_character_sheets_headings(heading):
    row, notes = one_row("palladium", "b", f"{heading};# of Attacks", "laser rifle;5")
    assert row == one_row("palladium", "b", "Weapon;Attacks", "laser rifle;5")[0]
    assert "Unused" not in notes
    assert "add a Range column" in one_row("palladium", "b", f"{heading};Damage", "JA-11;4d6")[1]


@pytest.mark.parametrize("place", ["a = ", 'a.heroes = {}\n[sweep]\n"a.heroes" = '])
def test_a_refusal_gives_the_whole_line_to_paste(place, folder, command):
    (folder / "r.csv").write_text("Name,Ouch,Favorite Weapon\nRook,3,laser rifle\n")
    top = 'scenario = "battle"\nruleset = "palladium"\nmax_rounds = 1\ntrials = 10\nb.goons = {}\n' + place
    (folder / "my.toml").write_text(top + '{ file = "r.csv", columns = { Ouch = "strike" } }')
    line = '{ file = "r.csv", columns = { "Ouch" = "strike", "Favorite Weapon" = "weapon" } }'
    assert place.splitlines()[-1] + line in command("run my.toml").err
    (folder / "my.toml").write_text(top + line)
    assert command("run my.toml").code == 0


def test_each_cause_of_a_refusal_has_a_line(folder, command):
    (folder / "r.csv").write_text("Name,Preset,Strike\nRook,zzz,1\nAsh,juicer,much\n")
    (folder / "my.toml").write_text('scenario = "battle"\nruleset = "palladium"\nb.goons = {}\na.file = "r.csv"')
    assert [line[:7] for line in command("run my.toml").err.splitlines()] == ["sim: my", "  row 2", "  row 3"]


@pytest.mark.parametrize(
    ("cells", "read_as"),
    [
        ("heavy pistol;;6;3;2", "skill 6"),
        ("Ingram;7M;5 (SMG 7);3;2", "skill 5"),
        ("knife;;6;3;2", "skill 3"),
        ("Katana;(STR+3)M;6;3;2", "skill 3"),
        ("unarmed;;6;3;2", "skill 2"),
        (";;6;;", "skill 6"),
    ],
)
def test_a_runner_rolls_the_skill_that_his_weapon_needs(cells, read_as):
    row, _ = one_row(
        "sr2", "a", "Weapon;Damage;Firearms;Armed Combat;Unarmed Combat;Range", f"{cells};{'50' * ('7M' in cells)}"
    )
    assert read_as in row


def test_a_skill_that_cannot_be_told_is_refused_or_noted():
    with pytest.raises(sim.InputError, match=r"\(Firearms\) and C \(Armed Combat\): which of these"):
        one_row("sr2", "a", "Firearms;Armed Combat", "6;3")
    row, notes = one_row("sr2", "a", "Weapon;Firearms;Biotech", "knife;6;4")
    assert "skill" not in row
    assert "keeps the usual skill" in notes
    assert "Biotech treats nobody" in notes


@pytest.mark.parametrize(("headings", "cells"), [("Smartlink;RC", "yes;2"), ("TN Modifier;Recoil Comp", "-2;2")])
def test_a_runners_row_may_say_what_his_gun_has(headings, cells):
    row, _ = one_row("sr2", "a", f"Weapon;{headings}", f"heavy pistol;{cells}")
    assert row == "weapon (9M, SA, tn_modifier -2, recoil_comp 2)"

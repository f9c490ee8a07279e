"""What a study means: dotted paths, sweeps, variants, and which of them wins."""

import json

import numpy as np
import pytest

import sim
from sim.study import Cells, load
from sim.systems import Walker

DUEL = {"scenario": "duel", "ruleset": "walker", "trials": 200}
HEAD = 'scenario = "duel"\nruleset = "walker"\ntrials = 200\n'


def cells(study, **pins):
    return Cells(load(study).pinned(pins)).build()


def written(folder, text):
    (folder / "my.toml").write_text(text, encoding="utf-8")
    return "my.toml"


def test_every_combination_is_a_cell_and_a_range_includes_both_ends():
    sweep = {"a.armor": [0, "chain mail"], "rules.scale_factor": {"from": 2, "to": 10, "step": 4}}
    found = [(cell.sheets[0].armor.rating, cell.setup.rules.scale_factor) for cell in cells(DUEL | {"sweep": sweep})]
    assert found == [(0, 2), (0, 6), (0, 10), (14, 2), (14, 6), (14, 10)]


def test_a_decimal_range_has_no_rounding_error():
    study = DUEL | {"sweep": {"care.delay_hours": {"from": 0, "to": 0.3, "step": 0.1}}}
    assert [cell.labels["care.delay_hours"] for cell in cells(study)] == [0, 0.1, 0.2, 0.3]


def test_later_wins():
    keys = ["strike", "parry", "save", "level", "initiative"]
    study = DUEL | {
        "both": dict.fromkeys(keys, 1),
        "a": {"preset": "juicer", **dict.fromkeys(keys[1:], 2)},
        "variants": [{"name": "v", "set": {f"a.{key}": 3 for key in keys[2:]}}],
        "sweep": {f"a.{key}": [4] for key in keys[3:]},
    }
    a = cells(study, **{"a.initiative": 5})[0].sheets[0]
    assert (a.attacks, *(getattr(a, key) for key in keys)) == (6, 1, 2, 3, 4, 5)


def test_both_beats_a_preset():
    assert cells(DUEL | {"both": {"attacks": 2}, "a": "Juicer"})[0].sheets[0].attacks == 2


@pytest.mark.parametrize("table", ["a", "both"])
def test_a_path_reaches_into_a_catalogue_entry(table):
    weapon = cells(DUEL | {table: {"weapon": "laser rifle"}}, **{"a.weapon.scale": 2})[0].sheets[0].weapon
    assert (str(weapon.damage), weapon.scale, weapon.ranged) == ("3d6", 2, True)


def test_a_path_reaches_into_a_default_and_a_shorthand():
    a = cells(DUEL | {"a": {"armor": 4}}, **{"a.weapon.ranged": True, "a.armor.scale": 1})[0].sheets[0]
    assert (str(a.weapon.damage), a.weapon.ranged, a.armor.rating, a.armor.scale) == ("1d4", True, 4, 1)


def test_a_figures_own_key_replaces_that_of_both_whole():
    a, b = cells(DUEL | {"both": {"weapon": "laser rifle"}, "a": {"weapon": {"damage": "1d6"}}})[0].sheets
    assert (a.weapon.ranged, b.weapon.ranged) == (False, True)


def test_a_longer_swept_path_reaches_into_a_shorter_one_in_either_order():
    study = DUEL | {"sweep": {"a.weapon.scale": [3], "a.weapon": ["knife"]}}
    assert str(cells(study)[0].sheets[0].weapon) == "1d6, scale 3, melee"


def test_swapping_an_attack_keeps_its_successes():
    study = {"scenario": "injury", "ruleset": "sr2", "attack": {"damage": "4L", "successes": 4}}
    attack = cells(study | {"sweep": {"attack": ["Shotgun"]}})[0].harm
    assert (str(attack.damage), attack.successes) == ("10S", 4)


def test_unquoted_paths_mean_the_same(folder):
    text = HEAD + (
        '[a]\nweapon = "laser rifle"\n[sweep]\n{0}b.armor{0} = [0, 4]\n'
        '[[variants]]\nname = "into"\nset = {{ {0}a.weapon.damage{0} = "1d6" }}\n'
        '[[variants]]\nname = "whole"\nset = {{ {0}a.weapon{0} = {{ damage = "1d6" }} }}\n'
    )
    for quote in ('"', ""):
        found = [(*c.labels.values(), c.sheets[0].weapon.ranged) for c in cells(written(folder, text.format(quote)))]
        assert found == [("into", 0, True), ("into", 4, True), ("whole", 0, False), ("whole", 4, False)]


def test_set_pins_a_swept_path_or_a_variant():
    study = DUEL | {"sweep": {"a.armor": [0, 4]}, "variants": [{"name": "one"}, {"name": "two"}]}
    assert [cell.labels for cell in cells(study, **{"a.armor": 7, "variant": "two"})] == [
        {"variant": "two", "a.armor": 7}
    ]


def test_part_of_a_table_of_settings_keeps_the_rulesets_other_values():
    study = {"scenario": "duel", "ruleset": "mongoose-daily", "rules": {"box_days": {"serious": 5}}}
    assert list(cells(study)[0].setup.rules.box_days.model_dump().values()) == [1, 1, 5, 1]


def test_a_group_keeps_its_name_even_one_that_is_also_a_key():
    study = {
        "scenario": "battle",
        "ruleset": "walker",
        "a": {"hero": {"pe": 9}},
        "b": {"Big Rats": {}, "boss": "juicer"},
    }
    assert [group.name for group in cells(study)[0].setup.groups] == ["a.hero", "b.Big Rats", "b.boss"]


def test_precision_sets_the_trials_and_trials_overrides_it():
    study = {"scenario": "duel", "ruleset": "walker", "precision": 0.001}
    assert (cells(study)[0].trials, cells(study, trials=5)[0].trials) == (960_400, 5)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_study_as_windows_saves_it(folder, encoding):
    text = 'Title = "Épée – duel"\nScenario = "Duel"\nruleset = "WALKER"\ntrials = 200\n[A]\nWeapon = "Long Sword"\n'
    (folder / "my.toml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    result = sim.run("my.toml")
    assert result.meta["study"]["title"] == "Épée – duel"
    assert result.rows == sim.run(DUEL | {"a": {"weapon": "long sword"}}).rows


def test_a_notebooks_values_are_accepted():
    study = DUEL | {"sweep": {"a.armor": np.arange(2), "a.strike": range(2), "a.parry": (0, np.int64(1))}}
    assert len(cells(study)) == 8


def test_a_class_is_a_ruleset_and_displaces_no_other():
    def house_rules(margin):
        class Mine(Walker):
            defaults = {"margin_per_die": margin}

        return Mine

    first, second = house_rules(2), house_rules(3)
    found = cells(DUEL | {"sweep": {"ruleset": [first, second, Walker]}})
    assert [(cell.ruleset, cell.setup.rules.margin_per_die) for cell in found] == [
        ("mine", 2),
        ("mine-2", 3),
        ("walker", 5),
    ]
    assert cells(DUEL, ruleset=second)[0].ruleset == "mine-2"


def test_ignored_keys_are_said_once():
    study = DUEL | {"a": {"level": 3}, "target": {"pe": 9}, "rules": {"margin_per_die": 4}}
    notes = sim.run(study | {"sweep": {"ruleset": ["walker", "palladium"], "a.strike": [0, 1]}}).notes
    assert [note for note in notes if note.startswith("Ignored")] == [
        "Ignored under walker: a.level.",
        "Ignored in duels: target.",
        "Ignored by the cells whose rules do not read it: rules.margin_per_die.",
    ]


def test_what_is_set_in_vain_is_said(folder):
    (folder / "mine.toml").write_text('extends = "sr2"\nbox_days.serious = 9')
    study = {
        "scenario": "duel",
        "ruleset": "mine.toml",
        "trials": 1,
        "a": {"preset": "elf", "attributes": 5, "skill": 3},
    }
    assert sim.run(study | {"sweep": {"both.skill": [2]}}).notes[:3] == [
        "The preset of a gives his quickness, so attributes does not change those.",
        "mine.toml sets box_days, but it counts only when healing is boxes.",
        "Ignored by a, whose own skill wins: both.skill.",
    ]


ARMED = DUEL | {"a": {"weapon": "knife"}, "b": {"weapon": "knife"}}


@pytest.mark.parametrize(
    ("more", "blamed"),
    [
        ({"sweep": {"both.weapon": ["fist", "boom gun"]}}, "sweep.both.weapon"),
        ({"sweep": {"both.weapon.scale": [0, 1]}}, "sweep.both.weapon.scale"),
        ({"sweep": {"both": [{"weapon": "fist"}, {"weapon": "boom gun"}]}}, "sweep.both"),
        ({"variants": [{"name": "x"}, {"name": "y", "set": {"both.weapon": "fist"}}]}, "the variant 'y'"),
    ],
)
def test_an_axis_that_no_figure_takes_is_refused(more, blamed):
    with pytest.raises(sim.InputError, match=f"{blamed}: no figure takes this.* a.weapon"):
        sim.run(ARMED | more)
    notes = sim.run(ARMED | more | {"b": {}}, trials=1).notes
    assert "Ignored by a, whose own weapon wins: both.weapon." in notes


def test_a_change_that_no_figure_takes_is_refused():
    with pytest.raises(sim.InputError, match=r"both\.weapon: no figure takes this"):
        sim.compare(ARMED, {"both.weapon": "boom gun"})


def test_a_key_that_stands_for_several_beats_a_preset_in_all_of_them():
    troll = cells({"scenario": "duel", "ruleset": "sr2", "a": {"preset": "troll", "body": "9(12)"}})[0].sheets[0]
    assert (str(troll.body), troll.body_bonus) == ("9", 3)


def test_a_very_long_chain_of_ruleset_files_is_followed(folder):
    (folder / "0.toml").write_text('extends = "walker"\nmargin_per_die = 3\nwound_die = 4')
    for link in range(1, 1500):
        (folder / f"{link}.toml").write_text(f'extends = "{link - 1}.toml"\nwound_die = {8 if link == 1499 else 6}')
    rules = cells(DUEL | {"ruleset": "1499.toml"})[0].setup.rules
    assert (rules.margin_per_die, rules.wound_die) == (3, 8)


def test_a_ruleset_file_extends_another_from_its_own_folder(folder):
    (folder / "rules").mkdir()
    (folder / "rules/base.toml").write_text('extends = "mongoose"\nrange_tn = 5\n[box_days]\nlight = 3\n')
    (folder / "rules/mine.toml").write_text('extends = "base.toml"\n[rules]\nbox_days.deadly = 9\n')
    rules = cells({"scenario": "duel", "ruleset": "rules/mine.toml", "rules": {"range_tn": 6}})[0].setup.rules
    assert (rules.healing, rules.range_tn, rules.box_days.light, rules.box_days.deadly) == ("boxes", 6, 3, 9)


def test_a_saved_result_runs_again_without_its_other_files(folder):
    (folder / "mine.toml").write_text('extends = "walker"\nmargin_per_die = 3\n')
    (folder / "arms.csv").write_text("name,damage\nclub,1d8\naxe,2d8\n")
    text = HEAD.replace("walker", "mine.toml") + '[sweep]\na.weapon = { file = "arms.csv" }\n[[variants]]\nname = "v"\n'
    first = sim.run(written(folder, text), set={"b.armor": 2}, seed=7)
    first.save("saved.json")
    for name in ("mine.toml", "arms.csv", "my.toml"):
        (folder / name).unlink()
    assert sim.run(first.meta).rows == first.rows
    assert json.loads(sim.run("saved.json").text("json")) == json.loads(first.text("json"))


def test_a_result_in_format_1_opens(root):
    path = root / "tests/study/format-1.json"
    stored, again = json.loads(path.read_text()), sim.run(path)
    assert again.meta["rosters"] == stored["meta"]["rosters"]
    assert [list(row.values())[:3] for row in again.rows] == [list(row.values())[:3] for row in stored["rows"]]


@pytest.mark.parametrize("name", sim.examples())
def test_every_example_runs_and_is_what_new_prints(name, command, folder):
    assert command(f"new {name} --out copy.toml").code == 0
    assert cells("copy.toml")[0].labels == cells(name)[0].labels
    assert sim.run(name, trials=3, set={"max_rounds": 2}).table["n"].max() == 3

"""The keys of parties and morale: as people write them, when they are wrong, and in every verb."""

import pytest
import toy
from table import cells_of

import sim

HEROES, GOONS = {"heroes": {"count": 2, "hits": 10, "speed": 1}}, {"goons": {"count": 8, "hits": 2}}
BATTLE = toy.study("battle", HEROES, GOONS, trials=200, battle={"targeting": "focus"})
YEAR = BATTLE | {"scenario": "campaign", "campaign": {"days": 28}, "trials": 20}


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("a.heroes.withdraws_at", "woundd", r"a\.heroes\.withdraws_at: .*did you mean 'wounded'"),
        ("both.withdraws_at", 2, r"both\.withdraws_at: 2 is not a choice"),
        ("a.withdraws_at", "wounded", r"a\.withdraws_at: in a party this key belongs in a named group"),
        ("a.heroes.tends", {"medic": 6}, r"a\.heroes\.tends\.medic: "),
        ("a.heroes.tends", True, r"a\.heroes\.tends: expected keys of \[care\]"),
        ("care.b.level", "spa", r"care\.b\.level: 'spa' is not a choice"),
        ("care.a", "rest", r"care\.a: expected keys of \[care\]"),
        ("battle.b.breaks_at", 50, r"battle\.b\.breaks_at: the limit is 1"),
        ("battle.holds", -1, r"battle\.holds: must be at least 0"),
        ("battle.a.surprise", "a", r"battle\.a\.surprise: unknown key"),
        ("battle.if_beaten", "eaten", r"battle\.if_beaten: 'eaten' is not a choice"),
        ("campaign.quorum", 3, r"campaign\.quorum: the party has only 2 seats"),
        ("campaign.encounters", [["gons"]], r"campaign\.encounters: side b has no group .*did you mean 'goons'"),
        ("campaign.encounters", [["goons"], []], "encounter 2 is empty"),
        ("campaign.encounters", ["goons"], "expected a list of groups for each fight"),
        ("campaign.encounters", [["goons", "Goons"]], "twice in one encounter"),
        ("campaign.encounters", [["goons"]] * 1001, "the limit is 1,000"),
        ("campaign.stable", 101, "the limit is 100"),
        ("a.more", {"count": 99}, "a side has at most 100 figures"),
    ],
)
def test_a_bad_value_is_a_short_error(path, value, message):
    with pytest.raises(sim.InputError, match=message) as error:
        sim.run(YEAR, set={path: value})
    assert len(str(error.value)) < 160


def test_a_lone_figures_slip_is_not_taken_for_a_group():
    lone = {"scenario": "campaign", "ruleset": "walker"}
    with pytest.raises(sim.InputError, match=r"a\.wepon: unknown key; did you mean 'weapon'"):
        sim.run(lone | {"a": {"wepon": {"damage": "2d6"}}})
    with pytest.raises(sim.InputError, match="side b is one figure"):
        sim.run(lone | {"campaign": {"encounters": [["goons"]]}})


def test_a_campaigns_side_may_be_groups_that_only_the_sweep_names():
    cells = cells_of({"scenario": "campaign", "ruleset": "walker", "sweep": {"b.goons.count": [2, 3]}})
    assert [[group.size for group in cell.setup.groups] for cell in cells] == [[1, 2], [1, 3]]


def test_a_party_file_says_who_withdraws_and_who_tends(folder):
    rows = "Name,Count,Withdraws at,Tends,Tends healer\nSam,2,Serious,,\nDoc,1,,medic = 6; delay hours 1,4\n"
    (folder / "team.csv").write_text(rows)
    (cell,) = cells_of({"scenario": "campaign", "ruleset": "sr2", "a": {"file": "team.csv"}, "care": {"level": "rest"}})
    sam, doc, _ = cell.setup.groups
    assert (sam.size, sam.withdraws_at, sam.tends, doc.withdraws_at) == (2, "serious", None, None)
    assert (doc.tends.level, doc.tends.medic, doc.tends.healer, doc.tends.delay_hours) == ("rest", 6, 4, 1)


def test_a_sides_table_is_changed_key_by_key():
    study = BATTLE | {"battle": {"b": {"breaks_at": 0.5}}, "sweep": {"battle.b": [{"holds": 0.25}]}}
    tactics = cells_of(study)[0].setup.battle.b
    assert (tactics.breaks_at, tactics.holds) == (0.5, 0.25)


def test_what_a_scenario_has_no_use_for_is_named():
    injury = {"scenario": "injury", "ruleset": "walker", "attack": "knife", "trials": 1}
    notes = sim.run(injury | {"both": {"withdraws_at": "minor"}, "care": {"a": {"level": "rest"}}}).notes
    assert "Ignored in injury cases: both.withdraws_at, care.a." in notes
    notes = sim.run(YEAR, set={"b.boss": {}, "campaign.encounters": [["goons"]]}).notes
    assert [note for note in notes if note.startswith("b.boss is never fought")]


BLEEDING = BATTLE | {"both": {"bleeds": 1}, "care": {"delay_hours": 5}, "a": HEROES | {"doc": {}}}
CHANGES = {
    "a.heroes.withdraws_at": "scratched",
    "a.heroes.tends.delay_hours": 0,
    "care.a.level": "rest",
    "battle.surprise": "b",
    "battle.b.targeting": "random",
    "battle.b.front": 1,
    "battle.b.breaks_at": 0.1,
    "battle.a.if_beaten": "killed",
}


@pytest.mark.parametrize("scenario", ["battle", "campaign"])
@pytest.mark.parametrize("path", CHANGES)
def test_a_comparison_and_a_sweep_agree_on_what_each_key_does(scenario, path):
    study = BLEEDING | {"scenario": scenario, "campaign": {"days": 14}, "trials": 20}
    if "tends" in path:
        study["b"] = {"goons": {"hits": 1}}
    compared = sim.compare(study, {path: CHANGES[path]}).rows
    swept = sim.run(study | {"sweep": {path: [CHANGES[path]]}}, engine="python").rows
    assert [row["changed"] for row in compared] == [row["value"] for row in swept]
    assert any(row["base"] != row["changed"] for row in compared)


def test_cells_that_share_a_block_each_have_their_own_care():
    sweep = {"a.heroes.tends.delay_hours": [1, 2], "care.a.level": ["doctor", "rest"]}
    rows = sim.run(BATTLE | {"b": {"rat": {}}, "both": {"shock": 1}, "sweep": sweep}, "a.downtime_mean").rows
    assert [row["value"] for row in rows] == [2, 102, 3, 103]


def test_tuning_finds_the_morale_at_which_the_party_stops_dying():
    tune = {"metric": "a.any_dead", "target": 0, "vary": {"battle.b.breaks_at": [0.25, 0.6, 0.9, "never"]}}
    study = BATTLE | {"b": {"goons": {"count": 4, "hits": 2}}, "tune": tune}
    tuning = sim.tune(study, set={"battle.if_beaten": "killed", "a.heroes.bleeds": 1, "a.heroes.count": 1})
    assert (tuning.best, tuning.rows[0]["before"], tuning.rows[0]["value"]) == ({"battle.b.breaks_at": 0.25}, 1, 0)


def test_a_bare_metric_name_picks_the_groups_and_a_sides_name_the_side():
    def picked(name):
        return [row["metric"] for row in sim.run(BATTLE, name).rows]

    assert picked("dead") == ["a.heroes.dead", "b.goons.dead"]
    assert picked("a.dead") == ["a.dead"]
    assert picked("a.all_ready_by.12") == ["a.all_ready_by.12"]


def test_a_note_on_the_only_group_is_not_repeated_for_its_side():
    notes = sim.run(BATTLE | {"b": {"rat": {}}}).notes
    assert len([note for note in notes if "harm ever came" in note]) == 1


@pytest.mark.parametrize("study", [BATTLE, YEAR])
@pytest.mark.parametrize("fate", ["rescued", "abandoned", "killed"])
def test_the_output_says_what_was_assumed_about_the_fallen(study, fate):
    result, note = sim.run(study, set={"battle.if_beaten": fate}), f"those left behind are {fate}"
    assert note in " ".join(result.notes)
    assert (note in result.text()) == (fate != "rescued")


def test_deaths_per_fight_goes_with_deaths_in_a_comparison():
    """Longer in bed, he has fewer fights to die in."""
    study = toy.study("campaign", {"hero": {}}, {"ogre": {"hits": 10}, "giant": {"hits": 20}}, trials=500)
    study["campaign"] = {"days": 84, "days_between_games": 14, "encounters": [["ogre"], ["giant"], ["giant"]]}
    comparison = sim.compare(study, {"care.delay_hours": 10}, "deaths")
    assert any(line.startswith("The party loses someone about") for line in comparison.headlines)


def test_the_horizon_limits_a_sides_readiness_and_a_campaign():
    (row,) = sim.run(BATTLE | {"horizon_days": 3}, "a.all_ready_by.30").rows
    assert row["at_least"]
    year = YEAR | {"b": {"rat": {}}, "both": {"shock": 5}, "targets": [{"metric": "games_missed", "min": 0.5}]}
    assert sim.check(year).rows[0]["verdict"] == "fails"
    cut_short = sim.check(year | {"horizon_days": 3})
    assert (cut_short.rows[0]["value"], cut_short.rows[0]["verdict"]) == (0.75, "undecided")
    assert sim.run(year | {"horizon_days": 3}, "a.heroes.downtime_mean").rows[0]["at_least"]


@pytest.mark.parametrize(("study", "metric"), [(BATTLE, "a.left_behind"), (BATTLE, "b.broke"), (YEAR, "full_party")])
def test_fights_that_were_cut_off_leave_the_new_metrics_undecided(study, metric):
    stalled = study | {"a": {"hero": {}}, "b": {"rat": {}}, "targets": [{"metric": metric, "min": 0.3, "max": 0.7}]}
    assert sim.check(stalled).rows[0]["verdict"] == "undecided"

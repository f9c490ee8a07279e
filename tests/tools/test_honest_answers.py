"""An answer says no more than its trials show, and goes on saying the same."""

import json
from math import log

import pytest

import sim
from sim.systems import Walker

DUEL = {"scenario": "duel", "ruleset": "walker", "trials": 200, "both": {"weapon": "4d6"}}
BATTLE = DUEL | {"scenario": "battle", "a": {"Ann": {}, "Bo": {}}, "b": {"goons": {"count": 2}}}
HIT = {"scenario": "injury", "ruleset": "walker", "attack": "heavy machine gun", "trials": 2000}


def test_other_dice_are_seldom_headlined_as_a_change():
    """A sweep has so many results that luck nearly always moves one."""
    study = BATTLE | {"sweep": {"b.goons.armor": [0, 2, 4, 6, 8]}, "max_rounds": 100}
    results = [sim.compare(study, {"seed": 2 * pair + 1}, seed=2 * pair, trials=200) for pair in range(12)]
    headlined = sum(" from " in " ".join(each.headlines) for each in results)
    in_some_row = sum(any(row["verdict"] in ("up", "down") for row in each.rows) for each in results)
    assert headlined <= 3 < in_some_row


def test_a_metric_asked_for_alone_is_headlined_whenever_its_row_moved():
    results = [sim.compare(DUEL | {"max_rounds": 100}, {"a.strike": 2}, "a.win", seed=seed) for seed in range(12)]
    moved = [each.rows[0]["verdict"] == "up" for each in results]
    assert any(moved)
    assert ["up from" in each.headlines[0] for each in results] == moved


@pytest.mark.parametrize(("path", "words"), [("b.goons.armor", "It costs lives"), ("a.Ann.armor", "It saves lives")])
def test_a_tuning_speaks_of_lives_only_on_side_a(path, words):
    goal = {"metric": "rounds_mean", "target": 50, "vary": {path: [12]}}
    text = sim.tune(BATTLE | {"both": {"weapon": "6d6"}, "tune": goal}, trials=3000).answer().sentences[0]
    assert words in text
    assert "goons" not in text


def test_a_downtime_under_a_day_counts_as_a_day_in_a_ratio():
    scratch = {"scenario": "injury", "ruleset": "sr2", "trials": 500, "wound": {"physical": 1}, "target": {"body": 9}}
    (row,) = sim.compare(scratch, {"wound.physical": 6}, "downtime_mean").rows
    assert row["base"] < 1 < row["changed"] == row["ratio"]

    goal = {"metric": "downtime_mean", "match": {"ruleset": "sr2"}, "vary": {"rules.box_days.light": [3]}}
    tuning = sim.tune(scratch | {"ruleset": "mongoose", "tune": goal})
    assert tuning.after == pytest.approx(log(tuning.rows[0]["value"]))


def test_a_tuning_still_tells_apart_downtimes_under_a_day():
    bruise = {"scenario": "injury", "ruleset": "sr2", "trials": 2000, "wound": {"stun": 3}}
    goal = {"metric": "downtime_mean", "match": {"wound.stun": 6}, "vary": {"wound.stun": [1, 3, 6, 10]}}
    tuning = sim.tune(bruise | {"tune": goal})
    assert tuning.rows[0]["goal"] < 1
    assert tuning.best == {"wound.stun": 6}


EXTRA = 0


class Edited(Walker):
    def wound_dice(self, margin):
        return super().wound_dice(margin) + EXTRA


def test_trials_are_not_played_again_under_rules_that_have_changed(monkeypatch):
    run, comparison = sim.run(HIT, set={"ruleset": Edited}), sim.compare(HIT, {"ruleset": Edited})
    replays = [run.figures, lambda: run.trials(5), lambda: run.value("ready_by.14")]
    replays.append(lambda: comparison.plot("ready_by.14"))
    with monkeypatch.context() as edit:
        edit.setitem(globals(), "EXTRA", 5)
        for replay in replays:
            with pytest.raises(sim.InputError, match="rules have changed"):
                replay()
    assert run.figures()["dead"].mean() == run.value("dead")
    assert all(replay() is not None for replay in replays)


def test_nor_are_those_of_the_very_last_run_whose_rules_are_still_translated(monkeypatch):
    run = sim.run(HIT, set={"ruleset": Edited})
    monkeypatch.setitem(globals(), "EXTRA", 5)
    with pytest.raises(sim.InputError, match="rules have changed"):
        run.figures()


@pytest.mark.parametrize(("before", "after"), [("duel", "campaign"), ("campaign", "duel")])
def test_a_campaign_is_not_compared_with_one_fight(before, after):
    with pytest.raises(sim.InputError, match="run each alone"):
        sim.compare(DUEL | {"scenario": before}, {"scenario": after})


def test_a_party_that_loses_a_member_is_compared_on_the_rest():
    (grid,) = sim.compare(BATTLE, {"a": {"Ann": {}}}).answer().grids
    assert [row[0] for row in grid.rows] == ["Ann"]


NEEDY = """
import sim
from sim.systems import Walker

class Needy(Walker):
    grit: int = sim.setting(..., "Wound dice shrugged off", readings=[0, 2])
    pluck: int

    def wound_dice(self, margin):
        return max(super().wound_dice(margin) - self.grit - self.pluck, 0)

sim.register("needy", Needy)
"""


def test_a_setting_with_no_default_is_listed_ranked_and_reported(command, folder):
    (folder / "needy.py").write_text(NEEDY)
    (folder / "my.toml").write_text(
        'scenario = "injury"\nruleset = "needy"\nattack = "7d6"\nrules = {grit = 1, pluck = 0}'
    )
    assert " needed " in next(
        line for line in command("rules needy --plugin needy.py").out.split("\n") if "grit" in line
    )
    for name in ("", "needy"):
        rows = json.loads(command(f"rules {name} --format json").out)["rows"]
        assert [row["default"] for row in rows if row["setting"] in ("grit", "pluck")] == ["needed", "needed"]
    rows = sim.sensitivity("my.toml", "down", trials=300).rows
    assert {row["reading"] for row in rows if row["setting"] == "rules.grit"} == {0, 2}
    assert (
        "**Grit.** Wound dice shrugged off. Here it is 1."
        in sim.report("my.toml", out="post", format="markdown", trials=50).read_text()
    )

import json
import math

import pytest

import sim

# An ordinary figure with no modifier dies when d20 + save is under the damage: (damage - 1 - save) in 20.
SHOT = {"scenario": "injury", "ruleset": "walker", "trials": 20_000, "attack": 16, "target": {"hero": False, "pe": 10}}


def tuning(target, vary, metric="dead"):
    return {"tune": {"metric": metric, "target": target, "vary": vary}}


def test_tune_meets_a_target_over_integers():
    result = sim.tune(SHOT | tuning(0.25, {"target.save": {"from": 0, "to": 15}}))
    assert (result.best, result.reached) == ({"target.save": 10}, True)
    assert result.before == pytest.approx(0.5, abs=0.02)
    assert result.after < 0.02


def test_tune_gives_the_nearest_to_a_target_out_of_reach():
    result = sim.tune(SHOT | tuning(0.01, {"target.armor": [0, "soft leather", 4]}))
    assert (result.best, result.reached) == ({"target.armor": "soft leather"}, False)
    assert "Nothing tried reaches the target of 1%" in result.text()


def test_tune_refuses_a_share_written_as_a_percentage():
    with pytest.raises(sim.InputError, match="write 5% as"):
        sim.tune(SHOT | tuning(5, {"target.save": [0, 1]}))


def test_tune_searches_numbers():
    scratch = SHOT | {"trials": 200, "attack": 2, "target": {"attributes": 12, "save": -20}}
    result = sim.tune(scratch | tuning(7.5, {"care.delay_hours": {"from": 0.0, "to": 20.0}}, "downtime_mean"))
    assert result.best["care.delay_hours"] == pytest.approx(12)


def test_tune_shows_near_ties():
    result = sim.tune(SHOT | tuning(0.25, {"target.save": [0, 10], "target.armor": [0, 10]}))
    assert [sorted(tie["values"].values()) for tie in result.near_ties] == [[0, 10]]


def test_no_rising_rest_days_bring_box_healing_near_the_book_and_the_nearest_save_as_a_ruleset(command, folder):
    done = command("tune tune-box-days --trials 300 --workers 1 --format json --save mine.toml")
    found = json.loads(done.out)
    assert math.exp(found["before"]) == pytest.approx(2.37, abs=0.1)
    assert math.exp(found["after"]) > 2.2
    assert (found["verdict"], len(found["rows"])) == ("missed", 90)
    assert list(found["best"].values()) == sorted(found["best"].values())
    saved = {row["setting"]: row["default"] for row in sim.rules("mine.toml").rows}
    assert {f"rules.box_days.{level}": days for level, days in saved["box_days"].items()} == found["best"]
    assert saved["healing"] == "boxes"
    assert command("tune tune-box-days --save mine.toml").code == 2


def test_only_rules_can_be_saved_as_a_ruleset(command):
    assert "no setting of the rules" in command("tune fair-fight --save mine.toml").err


@pytest.mark.parametrize(
    ("targets", "code"),
    [
        ('metric = "dead"\nmin = 0.7\nmax = 0.8', 0),
        ('metric = "dead"\nmax = 0.5', 1),
        ('metric = "maimed"\nmax = 0.00001', 3),
        ('metric = "downtime_mean"\nmax = 5', 3),
        ('metric = "downtime_mean"\nmax = 5\n[[targets]]\nmetric = "dead"\nmin = 0.9', 1),
        ('metric = "dead"\nmax = 5', 2),
        ('metric = "dead"', 2),
    ],
)
def test_check_exit_codes(targets, code, command, folder):
    study = 'scenario = "injury"\nruleset = "walker"\ntrials = 5000\nattack = 16\n[target]\nhero = false\npe = 10\n'
    (folder / "my.toml").write_text(f"{study}[[targets]]\n{targets}")
    assert command("check my.toml").code == code


def test_a_downtime_cut_short_by_the_horizon_cannot_pass_a_max():
    study = SHOT | {"target": {}, "horizon_days": 2, "targets": [{"metric": "downtime_mean", "max": 5}]}
    result = sim.check(study)
    assert (result.verdict, bool(result), result.rows[0]["at_least"]) == ("undecided", False, True)


def test_a_saved_ruleset_is_the_one_that_was_tuned(folder):
    study = SHOT | {"trials": 10, "rules": {"margin_per_die": 3}} | tuning(0.5, {"rules.coma_target": [9]})
    sim.tune(study, set={"rules": {"wound_die": 8}}).save("mine.toml")
    saved = {row["setting"]: row["default"] for row in sim.rules("mine.toml").rows}
    assert (saved["margin_per_die"], saved["wound_die"], saved["coma_target"]) == (3, 8, 9)

import json
import math

import pytest

import sim
from sim.questions.tune.search import Lattice, Score, Scores, survey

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


def test_no_near_tie_did_better_than_the_best():
    for seed in range(5):
        result = sim.tune(SHOT | tuning(0.225, {"target.save": [10, 11]}), trials=300, seed=seed)
        assert [tie["miss"] >= result.after for tie in result.near_ties] in ([True], [])


def test_too_few_trials_leave_a_target_undecided_and_never_reached():
    pistol = {"scenario": "injury", "ruleset": "walker", "attack": "9 mm pistol", "trials": 300}
    result = sim.tune(pistol | tuning(500, {"target.save": [0, 5]}, "downtime_p99"))
    assert (result.rows[0]["value"], result.reached, result.verdict) == (7, False, "undecided")
    assert "493 days" in result.text()
    assert sim.tune(SHOT | tuning(0.25, {"target.save": [10]}), trials=100).verdict != "reached"


def test_a_match_is_reached_only_if_the_figures_show_it():
    def matched(saves):
        return sim.tune(SHOT | {"tune": {"metric": "dead", "match": {"attack": 13}, "vary": {"target.save": saves}}})

    near, exact = matched([0, 2]), matched([0, 2, 3])
    assert (near.best, near.verdict) == ({"target.save": 2}, "missed")
    assert "a factor of 1.0" in near.text()
    assert (exact.best, exact.verdict) == ({"target.save": 3}, "reached")


def test_targets_are_conditions_on_the_search():
    def tuned(least):
        targets = {"targets": [{"metric": "hurt", "min": least}]}
        return sim.tune(SHOT | targets | tuning(0.25, {"target.save": {"from": 0, "to": 15}}))

    free, bound, impossible = tuned(0.1), tuned(0.375), tuned(0.9)
    assert (free.best, free.reached) == ({"target.save": 10}, True)
    assert (bound.best, bound.reached) == ({"target.save": 7}, False)
    assert (impossible.best, impossible.verdict) == ({"target.save": 0}, "missed")
    assert "The condition that “hurt” be at least 90% fails" in impossible.text()


@pytest.mark.parametrize("most", [6, 200], ids=["all are tried", "searched"])
def test_rising_values_never_fall(most):
    """A save of 6 and armor of 4 would meet the target."""
    goal = tuning(0.25, {"target.save": {"from": 6, "to": 6 + most}, "target.armor": {"from": 0, "to": most}})
    assert sim.tune(SHOT | goal, trials=2000).after < 0.04
    goal["tune"]["rising"] = [["target.save", "target.armor"]]
    assert sim.tune(SHOT | goal, trials=2000).best == {"target.save": 6, "target.armor": 6}


@pytest.mark.parametrize(
    ("rising", "message"),
    [
        (["target.save", "target.armour"], "did you mean 'target.armor'"),
        (["target.save"], "two or more"),
        (["target.save", "care.level"], "only if its choices are numbers"),
        (["target.save", "target.armor"], "falls somewhere"),
    ],
)
def test_a_rising_list_that_cannot_be_kept_is_refused(rising, message):
    goal = tuning(0.25, {"target.save": [5, 6], "target.armor": [0, 1], "care.level": ["rest", "field"]})
    with pytest.raises(sim.InputError, match=message):
        sim.tune(SHOT | {"tune": goal["tune"] | {"rising": [rising]}})


def test_no_rising_rest_days_bring_box_healing_near_the_book_and_the_nearest_save_as_a_ruleset(command, folder):
    done = command("tune tune-box-days --trials 300 --workers 1 --format json --save mine.toml")
    found = json.loads(done.out)
    assert math.exp(found["before"]) == pytest.approx(1.75, abs=0.1)
    assert math.exp(found["after"]) > 1.5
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


def test_a_search_that_gains_next_to_nothing_ends_early_unless_it_is_thorough():
    def tried(is_thorough):
        scores = Scores(lambda points: [Score(0, False, 1 + math.dist(point, [77] * 4) / 10**6, 0) for point in points])
        survey(scores, Lattice({f"rules.{name}": range(200) for name in "wxyz"}, ()), 0, is_thorough)
        return len(scores)

    assert tried(True) > 2 * tried(False)

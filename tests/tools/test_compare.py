import math

import pytest

import sim

DUEL = {"scenario": "duel", "ruleset": "walker", "trials": 10_000, "a": {"weapon": "2d6"}, "b": {"weapon": "3d6"}}


def by_metric(result):
    return {row["metric"]: row for row in result.rows}


@pytest.mark.parametrize("example", ["duel", "injury", "shadowrun-duel", "fair-fight", "campaign"])
def test_a_study_compared_with_itself_differs_by_exactly_nothing(example):
    result = sim.compare(example, {"seed": 0}, trials=100, set={"campaign.days": 15})
    assert {row["value"] for row in result.rows if row["n"]} == {0}
    assert result.headlines == ["No change: every trial came out the same."]


def test_a_note_that_the_change_makes_untrue_says_so():
    safe = DUEL | {"trials": 50, "a": {"weapon": "2d6", "save": 1000}}
    assert "No harm ever came to a (without the change)." in " ".join(sim.compare(safe, {"a.save": 0}).notes)
    assert "No harm ever came to a." in " ".join(sim.compare(safe, {"a.strike": 1}).notes)


@pytest.mark.parametrize(("ruleset", "weapon"), [("walker", "3d6"), ("palladium", "7d6"), ("mongoose", "9M")])
def test_a_change_to_recovery_leaves_the_fight_as_it_was(ruleset, weapon):
    study = {"scenario": "duel", "ruleset": ruleset, "trials": 2000, "both": {"weapon": weapon}}
    rows = by_metric(sim.compare(study, {"care.level": "rest"}))
    fight = [name for name in rows if any(part in name for part in ("win", "draw", "rounds", "state", "hurt"))]
    assert {(rows[name]["value"], rows[name]["verdict"]) for name in fight} == {(0, "no change")}
    assert rows["a.dead"]["verdict"] == "up"


def test_base_and_changed_are_the_two_runs():
    row = by_metric(sim.compare(DUEL, {"a.armor": 4}))["a.downtime_mean"]
    base, changed = (sim.run(DUEL, set=pins).value("a.downtime_mean") for pins in ({}, {"a.armor": 4}))
    assert (row["base"], row["changed"], row["value"], row["ratio"]) == (base, changed, changed - base, changed / base)


def test_pairing_narrows_the_interval():
    paired = by_metric(sim.compare(DUEL, {"a.armor": 1}))["a.win"]
    apart = [by_metric(sim.run(DUEL, set={"a.armor": armor}))["a.win"] for armor in (0, 1)]
    assert paired["high"] - paired["low"] <= 0.6 * math.hypot(*(row["high"] - row["low"] for row in apart))


def test_it_leads_with_the_largest_change_and_flags_downtime_that_moved_with_deaths():
    result = sim.compare(DUEL, {"a.weapon": "laser rifle"})
    rows = by_metric(result)
    dead = rows["b.dead"]
    assert f"b dies in {100 * dead['changed']:.1f}".removesuffix(".0") in "\n".join(result.headlines)
    assert all(" from " in line for line in result.headlines)
    assert rows["b.downtime_mean"]["deaths_moved"]
    assert not by_metric(sim.compare(DUEL, {"rules.rest_days.minor": 9}))["b.downtime_mean"]["deaths_moved"]


def test_a_change_lost_in_the_noise_is_too_close_to_call():
    rows = sim.compare(DUEL | {"sweep": {"seed": list(range(1, 9))}}, {"seed": 0}, trials=500).table
    assert (rows["verdict"] == "too close to call").sum() > 3 * rows["verdict"].isin(["up", "down"]).sum()


def test_rulesets_are_compared_on_the_metrics_that_they_share():
    rows = by_metric(sim.compare(DUEL, {"ruleset": "palladium"}, trials=200))
    assert "a.state.coma" in rows
    assert "a.state.minor" not in rows


def test_sensitivity_tries_every_reading_that_the_rules_read_largest_first():
    study = {"scenario": "injury", "ruleset": "sr2", "trials": 5000, "wound": {"physical": 6}}
    rows = sim.sensitivity(study | {"rules": {"zero_successes": "base"}}, "downtime_mean").rows
    assert [(row["setting"], row["reading"]) for row in rows[:1]] == [("rules.zero_successes", "retry")]
    assert {str(row["reading"]) for row in rows} == {"retry", "double", "True", "ballistic"}
    assert [abs(row["value"]) for row in rows] == sorted((abs(row["value"]) for row in rows), reverse=True)


def test_sensitivity_is_compare_with_wider_intervals():
    rows = sim.sensitivity(DUEL, "a.win", trials=2000).rows
    many = next(row for row in rows if row["setting"] == "rules.criticals")
    one = by_metric(sim.compare(DUEL, {"rules.criticals": False}, trials=2000))["a.win"]
    assert many["value"] == one["value"]
    assert many["high"] - many["low"] > 1.4 * (one["high"] - one["low"])


def test_a_comparison_overlays_a_distribution_before_and_after():
    study = {"scenario": "injury", "ruleset": "sr2", "wound": {"physical": 3}, "trials": 200}
    (axes,) = sim.compare(study, {"wound.physical": 6}).plot("downtime").axes
    assert [line.get_label() for line in axes.lines] == ["before", "after"]
    for line, boxes in zip(axes.lines, (3, 6), strict=True):
        days = sim.run(study, set={"wound.physical": boxes}).distribution("downtime")
        day, share = line.get_xydata()[len(line.get_xydata()) // 2]
        assert 0 < share == pytest.approx(days["share"][days["value"] <= day].sum())

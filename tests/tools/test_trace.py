import json
import math

import pytest

import sim

POISON = {"damage": "4d6", "effect": {"damage": "2d6", "ticks": 2}}
WEAPONS = {"walker": POISON, "palladium": POISON, "sr2": "9M", "mongoose": "(STR+3)M Stun", "mongoose-daily": "8S"}


@pytest.mark.parametrize("scenario", ["injury", "duel", "battle", "campaign"])
@pytest.mark.parametrize("ruleset", WEAPONS)
def test_each_traced_outcome_is_that_row_of_the_run(ruleset, scenario):
    study = {
        "scenario": scenario,
        "ruleset": ruleset,
        "trials": 25 if scenario in ("injury", "duel") else 6,
        "attack": WEAPONS[ruleset],
        "both": {"weapon": WEAPONS[ruleset]},
        "care": {"delay_hours": 30},
        "campaign": {"days": 20},
    } | ({"a": {"us": {"count": 2}}, "b": {"them": {"count": 2}}} if scenario == "battle" else {})
    for row in sim.run(study).trials().to_dict("records"):
        trace = sim.trace(study, row.pop("trial"))
        assert {name: trace.outcome[name] for name in row} == {k: None if math.isnan(v) else v for k, v in row.items()}
        assert any("roll" in event for event in trace.events)


def test_where_finds_the_first_such_trial(command):
    found = json.loads(command("trace duel --where b.dead --cell 1 --trials 500 --format json").out)
    trials = sim.run("duel", trials=500, set={"a.armor": 4}).trials()
    assert found["trial"] == trials["trial"][trials["b.dead"]].min()
    assert found["outcome"]["b.dead"] is True
    assert {"when": "In the end", "who": "b", "text": "is dead"} in found["events"]


def test_where_takes_a_comparison():
    assert sim.trace("duel", where="rounds > 9", trials=2000).outcome["rounds"] > 9


def test_raw_trials_and_distributions_agree_with_the_table():
    result = sim.run("duel", trials=500, set={"a.armor": 0})
    downtime = result.trials()["a.downtime"].dropna()
    assert downtime.mean() == pytest.approx(result.value("a.downtime_mean"))
    assert downtime.quantile(0.9, "higher") >= result.value("a.downtime_p90") >= downtime.quantile(0.9, "lower")
    spread = result.distribution("downtime").query("metric == 'a.downtime'")
    assert dict(zip(spread["value"], spread["count"], strict=True)) == downtime.value_counts().to_dict()

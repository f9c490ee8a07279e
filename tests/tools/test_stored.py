"""What the first release saved opens with the verb that saved it, and answers the same question."""

import json
from pathlib import Path

import pytest

import sim

SAVED = Path(__file__).parent / "saved-by-0.1"


@pytest.mark.parametrize("verb", ["run", "compare", "sensitivity", "tune", "check"])
def test_a_result_gives_its_rows_again(verb):
    stored = json.loads((SAVED / f"{verb}.json").read_text())
    again = getattr(sim, verb)(SAVED / f"{verb}.json").document()
    assert again["meta"]["study"] == stored["meta"]["study"]
    assert stored.keys() <= again.keys()

    def by_name(rows):
        return {str([row.get(column) for column in ("metric", "setting", "reading")]): row for row in rows}

    rows = by_name(again["rows"])
    for name, old in by_name(stored["rows"]).items():
        assert old.keys() <= rows[name].keys()
        assert rows[name]["value"] == pytest.approx(old["value"], rel=0.2, abs=0.12)


def test_a_trace_replays_its_trial():
    again = sim.trace(SAVED / "trace.json")
    assert again.trial == 3
    assert json.loads((SAVED / "trace.json").read_text())["outcome"].keys() <= again.outcome.keys()


def test_a_study_runs_under_the_ruleset_that_it_tuned():
    study = SAVED / "study.toml"
    tuned = sim.run(study, set={"ruleset": SAVED / "ruleset.toml"}).rows
    assert tuned == sim.run(study, set={"rules.coma_target": 5}).rows != sim.run(study).rows

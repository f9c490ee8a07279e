"""What earlier releases saved opens with the verb that saved it, and answers the same question.

The `.jsonl` files were saved with today's dice, so their figures must come back exactly. The `.json` files were saved
with dice that had other keys, so theirs can only agree within chance.
"""

import json
from contextlib import suppress
from pathlib import Path

import pytest

import sim
from sim.study.migration import OLD_DEFAULTS

SAVED = Path(__file__).parent / "saved-by-0.1"
CHANGED_SINCE = [json.loads(line) for line in (SAVED / "changed-since.jsonl").read_text().splitlines()]
"""Results of the first release, each of a study that today is refused or gives other figures."""


def agrees(rows, stored):
    """The same figures, but for the last bits of a sum."""
    return [row["value"] for row in rows] == pytest.approx([row["value"] for row in stored], abs=1e-9)


@pytest.mark.parametrize("saved", CHANGED_SINCE, ids=lambda saved: saved["case"])
def test_a_result_in_format_1_keeps_its_figures(saved):
    verb = getattr(sim, saved["verb"])
    again = verb(saved["meta"])
    assert agrees(again.rows, saved["rows"])
    assert again.meta["format"] == 2
    assert verb(again.meta).rows == again.rows
    with suppress(sim.InputError):
        assert not agrees(verb(saved["meta"] | {"format": 2}).rows, saved["rows"])


@pytest.mark.parametrize("line", (SAVED / "ratios.jsonl").read_text().splitlines(), ids=["compare", "tune"])
def test_a_result_in_format_1_keeps_its_ratios_of_hours(line):
    saved = json.loads(line)
    verb, column = getattr(sim, saved["verb"]), "ratio" if saved["verb"] == "compare" else "miss"
    old = pytest.approx(saved["rows"][0][column], rel=1e-9)
    again = verb(saved["meta"])
    assert again.rows[0][column] == old != verb(saved["meta"] | {"format": 2}).rows[0][column]
    assert verb(again.meta).rows == again.rows
    assert "under a day" not in again.text()


def test_the_weakest_of_format_1_is_the_first_in_the_worst_state():
    def saved(word):
        study = {
            "scenario": "battle",
            "ruleset": "walker",
            "Battle": {"Targeting": word, "a": {"targeting": word}, "b": {"name": "weakest"}},
            "sweep": {"battle.a.targeting": ["focus", word]},
            "variants": [{"name": "weakest", "set": {"battle": {"b": {"targeting": word}}}}],
            "set": {"battle.b.targeting": word},
            "tune": {"metric": "a.win", "match": {"battle.targeting": word}, "vary": {"battle.targeting": [word]}},
        }
        return {"format": 1, "study": study, "change": {"battle.a": {"targeting": word}}}

    assert sim.load(saved("Weakest")).saved == sim.load(saved("worst_state")).saved != sim.load(saved("random")).saved


@pytest.mark.parametrize(
    ("more", "kept"),
    [({"scenario": "duel"}, 7), ({"scenario": "duel", "Max_Rounds": 9}, 9), ({"attack": "1d6"}, None)],
)
def test_an_old_default_is_written_only_where_it_is_read_and_not_given(monkeypatch, more, kept):
    monkeypatch.setitem(OLD_DEFAULTS, "max_rounds", 7)
    result = sim.run({"format": 1, "study": {"scenario": "injury", "ruleset": "walker", "trials": 5} | more})
    assert {key.lower(): each for key, each in result.meta["study"].items()}.get("max_rounds") == kept
    assert "Ignored" not in result.text()


def test_a_result_in_format_2_opens_as_it_is():
    stored = json.loads((SAVED.parents[1] / "study/format-2.json").read_text())
    again = sim.run(stored["meta"])
    assert again.meta["study"] == stored["meta"]["study"]
    assert agrees(again.rows, stored["rows"])


@pytest.mark.parametrize("verb", ["run", "compare", "sensitivity", "tune", "check"])
def test_a_result_gives_its_rows_again(verb):
    """With twenty times the trials, each figure is near enough to the truth to lie in its stored interval."""
    stored = json.loads((SAVED / f"{verb}.json").read_text())
    again = getattr(sim, verb)(SAVED / f"{verb}.json", trials=8000).document()
    assert stored["meta"]["study"].items() <= sim.load(SAVED / f"{verb}.json").resolved().items()
    assert stored.keys() <= again.keys()

    def by_name(rows):
        return {str([row.get(column) for column in ("metric", "setting", "reading")]): row for row in rows}

    rows = by_name(again["rows"])
    for name, old in by_name(stored["rows"]).items():
        assert old.keys() <= rows[name].keys()
        assert old["low"] <= rows[name]["value"] <= old["high"], name


def test_a_tuning_in_format_1_searches_as_long_as_it_did():
    assert sim.load(SAVED / "tune.json").options.thorough_search


def test_a_trace_replays_its_trial():
    again = sim.trace(SAVED / "trace.json")
    assert again.trial == 3
    assert json.loads((SAVED / "trace.json").read_text())["outcome"].keys() <= again.outcome.keys()


def test_a_study_runs_under_the_ruleset_that_it_tuned():
    study = SAVED / "study.toml"
    tuned = sim.run(study, set={"ruleset": SAVED / "ruleset.toml"}).rows
    assert tuned == sim.run(study, set={"rules.coma_target": 5}).rows != sim.run(study).rows

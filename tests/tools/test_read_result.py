"""A saved result opens with the figures that it had, and plays nothing."""

import json
from pathlib import Path

import pytest

import sim

SAVED = Path(__file__).parent / "saved-by-0.1"
FILES = [*sorted(SAVED.glob("*.json")), *sorted(SAVED.parents[1].glob("study/format-*.json"))]
DUEL = {"scenario": "duel", "ruleset": "walker", "trials": 100, "both": {"weapon": "6d6"}, "sweep": {"a.armor": [0, 4]}}


@pytest.fixture
def no_playing(monkeypatch):
    return lambda: monkeypatch.setattr("sim.engines.JobRunner.play", None)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_what_any_release_saved_opens_with_its_own_figures(path, no_playing):
    no_playing()
    stored, result = json.loads(path.read_text()), sim.read_result(path)
    assert result.rows == stored.get("rows", result.rows) and len(result.table)
    assert result.document().get("events") == stored.get("events")
    assert stored["meta"]["study"]["title"] in result.text()
    assert result.plot().axes
    for name in stored.keys() & {"headlines", "best", "verdict"}:
        assert getattr(result, name) == stored[name]


def test_results_that_need_migrating_open_too(no_playing):
    no_playing()
    for saved in map(json.loads, (SAVED / "changed-since.jsonl").read_text().splitlines()):
        if saved["verb"] == "run":
            result = sim.read_result({"meta": saved["meta"], "rows": saved["rows"]})
            values = [each.value for cell in result.estimates for each in cell.values()]
            assert values == [row["value"] for row in saved["rows"]]


@pytest.mark.parametrize("study", [DUEL, "rifts-party", DUEL | {"max_rounds": 1}])
def test_a_run_reads_as_it_did(study, folder, no_playing):
    run = sim.run(study, trials=100)
    run.save("run.json")
    no_playing()
    saved = sim.read_result("run.json")
    assert isinstance(saved, sim.RunResult) and saved.table.equals(run.table)
    assert saved.text("json") == run.text("json")
    assert saved.text() == run.text()


TUNING = {"tune": {"metric": "a.dead", "target": 0.1, "vary": {"rules.margin_per_die": [2, 5]}}, "sweep": {}}


@pytest.mark.parametrize(
    "ask",
    [lambda: sim.compare("rifts-party", {"b.troopers.count": 5}, trials=60), lambda: sim.tune(DUEL | TUNING)],
    ids=["compare", "tune"],
)
def test_a_comparison_or_a_tuning_reads_and_plots_as_it_did(ask, folder, no_playing):
    fresh = ask()
    fresh.save("saved.json")
    no_playing()
    saved = sim.read_result("saved.json")
    assert saved.text() == fresh.text()
    assert saved.plot().alt.replace(" *", "") == fresh.plot().alt.replace(" *", "")
    if isinstance(fresh, sim.TuneResult):
        saved.save("tuned.toml")
        assert (folder / "tuned.toml").read_text() == fresh.ruleset().toml()


def test_what_a_file_does_not_hold_is_played_again_if_it_would_be_the_same():
    run = sim.run(DUEL)
    saved = sim.read_result(json.loads(run.text("json")))
    assert saved.distribution("rounds").equals(run.distribution("rounds"))
    assert saved.figures(2).equals(run.figures(2))
    assert saved.plot("a.downtime").alt == run.plot("a.downtime").alt
    with pytest.raises(sim.InputError, match="holds no trials"):
        sim.read_result(SAVED / "run.json").figures(2)


@pytest.mark.parametrize(
    ("text", "words"),
    [("{", "not a result"), ("[]", "not a result"), (None, "not as they were saved")],
)
def test_a_file_that_is_no_result_is_refused_by_name(folder, text, words):
    spoilt = (SAVED / "run.json").read_text().replace('"value": 0.015', '"value": "few"')
    (folder / "odd.json").write_text(text or spoilt)
    with pytest.raises(sim.InputError, match=f"odd.json: .*{words}"):
        sim.read_result("odd.json")

"""A value's limits reach every verb, table and plot, and a verdict that they could turn is undecided."""

import html

import pytest
from matplotlib.text import Text

import sim

# Two heroes in good armor seldom hurt each other, so most of their fights outlast max_rounds.
CUT_OFF = {
    "scenario": "duel",
    "ruleset": "walker",
    "trials": 300,
    "max_rounds": 30,
    "both": {"weapon": "long sword", "armor": 8},
    "targets": [{"metric": "rounds_mean", "max": 25}],
    "tune": {"metric": "rounds_mean", "target": 18, "tolerance": 6, "vary": {"a.strike": [0, 1]}},
}
# With no doctor, over half never heal.
HORIZON = {
    "scenario": "injury",
    "ruleset": "sr2",
    "trials": 300,
    "wound": {"physical": 6},
    "care": {"level": "rest"},
    "targets": [{"metric": "downtime_mean", "max": 3000}],
    "tune": {"metric": "downtime_mean", "target": 2000, "tolerance": 900, "vary": {"target.body": [3, 4]}},
}
VERBS = {
    "run": lambda study, metric: sim.run(study, metric),
    "sweep": lambda study, metric: sim.run(study | {"sweep": {"seed": [1, 2, 3, 4, 5]}}, metric),
    "compare": lambda study, metric: sim.compare(study, {"seed": 1}, metric),
    "sensitivity": sim.sensitivity,
    "tune": lambda study, _: sim.tune(study),
    "check": lambda study, _: sim.check(study),
}
each_limit = pytest.mark.parametrize(
    ("study", "metric", "cause"),
    [(CUT_OFF, "rounds_mean", "max_rounds"), (HORIZON, "downtime_mean", "horizon")],
    ids=["cut off", "horizon"],
)
HIT = {"scenario": "injury", "ruleset": "walker", "trials": 1000, "attack": "heavy machine gun"}
DUEL = {"scenario": "duel", "ruleset": "walker", "trials": 500, "both": {"weapon": "long sword"}}
IN_A_PLOT = {"max_rounds": "limit on rounds", "horizon": "horizon"}


def words_in(figure):
    return " ".join(" ".join(text.get_text() for text in figure.findobj(Text)).split())


def by_metric(result):
    return {row["metric"]: row for row in result.rows}


@each_limit
@pytest.mark.parametrize("verb", VERBS)
def test_every_verb_shows_the_limit_in_every_output(verb, study, metric, cause):
    result = VERBS[verb](study, metric)
    assert all(row["at_least"] for row in result.rows)
    assert all((row["cut_off"] > 0.5) == (study is CUT_OFF) for row in result.rows)
    assert any(cause in note for note in result.meta["notes"])
    for shown in (result.text(), result.text("markdown").replace("\\", ""), result._repr_html_()):
        assert cause in shown
        assert any(f"at least {digit}" in shown for digit in "123")
    drawn = words_in(result.plot())
    assert IN_A_PLOT[cause] in drawn
    assert "≥" in drawn
    if verb not in ("run", "sweep"):
        assert "undecided" in {row["verdict"] for row in result.rows}


@each_limit
def test_a_trace_a_histogram_and_a_report_show_it_too(folder, study, metric, cause):
    trace = sim.trace(study, where="stalled" if study is CUT_OFF else "unhealed")
    assert cause in trace.text()
    assert cause in words_in(trace.plot())
    assert IN_A_PLOT[cause] in words_in(sim.run(study).plot(metric.removesuffix("_mean")))
    page = html.unescape(sim.report(study, quick=True).read_text(encoding="utf-8"))
    assert "Targets that are undecided: 1 of 1" in page
    assert any(f"at least {digit}" in page.partition("<table")[2] for digit in "123")


@pytest.mark.parametrize("verb", VERBS)
def test_with_no_limit_none_is_shown(verb):
    result = VERBS[verb](HORIZON | {"care": {}, "target": {"body": 6}}, "downtime_mean")
    assert not any(row["at_least"] or row["cut_off"] for row in result.rows)
    assert "horizon_days" not in result.text()
    assert "≥" not in words_in(result.plot())


def test_targets_that_hold_only_because_fights_were_cut_off_are_undecided():
    study = CUT_OFF | {"targets": [*CUT_OFF["targets"], {"metric": "a.down", "max": 0.35}]}
    cut, played_out = sim.check(study), sim.check(study, set={"max_rounds": 2000})
    assert [(row["high"] < row["max"], row["verdict"]) for row in cut.rows] == [(True, "undecided")] * 2
    assert [row["verdict"] for row in played_out.rows] == ["fails"] * 2


@pytest.mark.parametrize(
    ("target", "verdict"),
    [
        ({"metric": "rounds_mean", "min": 5}, "holds"),
        ({"metric": "rounds_mean", "max": 5}, "fails"),
        ({"metric": "a.dead", "min": 0, "max": 1}, "holds"),
        ({"metric": "stalled", "max": 0.1}, "fails"),
    ],
)
def test_a_verdict_that_no_ending_could_turn_stands(target, verdict):
    assert sim.check(CUT_OFF | {"targets": [target]}).verdict == verdict


def test_a_result_that_stood_still_in_fights_that_were_cut_off_is_unchanged_only_if_the_fights_were():
    study = CUT_OFF | {"a": {"save": 100}}
    assert by_metric(sim.compare(study, {"b.armor": 0}))["a.dead"]["verdict"] == "undecided"
    assert by_metric(sim.compare(study, {"care.level": "rest"}))["a.win"]["verdict"] == "no change"


def test_tune_does_not_reach_a_target_by_stalling():
    share = sim.run(CUT_OFF, trials=3000).value("a.win")
    tune = {"metric": "a.win", "target": share, "tolerance": 0.15, "vary": {"both.armor": [0, 8]}}
    result = sim.tune(DUEL | {"max_rounds": 30, "tune": tune})
    assert (result.best, result.reached, result.verdict) == ({"both.armor": 8}, False, "undecided")
    assert "cut off" in result.answer().sentences[0]
    assert "saves lives" not in result.text()


def test_downtime_shortened_by_killing_the_patients_says_so():
    study = {"scenario": "injury", "ruleset": "mongoose", "trials": 2000, "wound": {"physical": 9}}
    study |= {"target": {"body": 2}, "care": {"level": "field"}, "targets": [{"metric": "downtime_mean", "max": 200}]}
    tuned = sim.tune(study | {"tune": {"metric": "downtime_mean", "target": 130, "vary": {"care.level": ["rest"]}}})
    assert "It costs lives" in tuned.answer().sentences[0]
    assert "dies" in words_in(tuned.plot())
    deaths = tuned.document()["side_effects"][0]
    assert (deaths["metric"], deaths["base"], deaths["changed"]) == ("dead", 0, pytest.approx(0.91, abs=0.03))
    checked = sim.check(study, set={"care.level": "rest"})
    assert checked.rows[0]["dead"] == pytest.approx(0.91, abs=0.03)
    assert float(checked.answer().grids[0].rows[0][-1].removesuffix("%")) == pytest.approx(91, abs=3)


def test_a_median_that_stood_still_does_not_mean_that_no_trial_moved():
    (headline,) = sim.compare(HIT, {"rules.rest_days.severe": 300}, "downtime_p50").headlines
    assert headline.startswith("“Days out, median” did not move, though ")


def test_an_axis_that_changed_no_trial_is_named():
    sweep = {"care.evacuate": [False, True], "target.save": [0, 6]}
    study = HIT | {"sweep": sweep, "targets": [{"metric": "dead", "max": 0.5}]}
    for result in (sim.run(study), sim.check(study), sim.sensitivity(study, "dead"), sim.compare(study, {"seed": 1})):
        assert [note.split()[0] for note in result.notes if "changed no trial" in note] == ["care.evacuate"]


def test_tune_picks_no_best_for_a_path_that_changed_no_trial():
    vary = {"care.evacuate": [False, True], "target.save": [0, 20]}
    result = sim.tune(HIT | {"tune": {"metric": "hurt", "target": 0.1, "vary": vary}})
    assert (result.best, result.near_ties) == ({"target.save": 20}, [])
    assert any(note.startswith("care.evacuate changed no trial") for note in result.notes)


def test_a_group_may_have_any_name():
    def played(group):
        study = {"scenario": "battle", "ruleset": "walker", "trials": 60, "both": {"weapon": "laser rifle"}}
        study |= {"a": {group: {"count": 2}}, "b": {"foes": {"count": 2}}}
        compared = sim.compare(study, {"b.foes.count": 4})
        return "\n".join([sim.run(study, "dead").text("csv"), *compared.headlines, compared.text("csv")])

    usual = played("heroes")
    assert "Each of the heroes" in usual
    for name in ("state", "dead", "downtime", "ready_by", "win", "a", "rounds_mean"):
        assert played(name) == usual.replace("heroes", name)


def test_ready_by_takes_any_day_in_every_verb():
    study = HIT | {"rules": {"rest_days": {"severe": 14}}}
    run = sim.run(study)
    on_13, on_14 = (run.value(f"ready_by.{day}") for day in (13, 14))
    assert run.value("ready_by.7") == on_13 < on_14 == run.value("ready_by.30")
    assert sim.run(study, "ready_by.14").rows[0]["value"] == on_14
    assert sim.compare(study, {"target.save": 5}, "ready_by.14").rows[0]["base"] == on_14
    assert sim.sensitivity(study, "ready_by.14").rows[0]["base"] == on_14
    assert sim.check(study | {"targets": [{"metric": "ready_by.14", "min": 0.5}]}).rows[0]["value"] == on_14
    assert sim.trace(study, where="ready_by.14").outcome["ready_by.14"]
    assert "by day 14" in words_in(run.plot("ready_by.14"))
    tune = {"metric": "ready_by.14", "target": 1, "vary": {"rules.rest_days.severe": [14, 15]}}
    assert sim.tune(study | {"tune": tune}).best == {"rules.rest_days.severe": 14}


def test_ready_by_a_day_past_the_horizon_is_at_least():
    (row,) = sim.run(HIT | {"horizon_days": 10}, "ready_by.40").rows
    assert row["at_least"]
    assert row["value"] < sim.run(HIT).value("ready_by.40")


def test_an_hours_delay_does_not_cost_a_day():
    prompt, late = (sim.run(HIT | {"attack": "2d6", "care": {"delay_hours": hours}}) for hours in (0, 1))
    assert late.value("ready_by.7") == pytest.approx(prompt.value("ready_by.7"), abs=0.01)
    assert late.value("downtime_p50") > 7

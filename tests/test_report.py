import csv
import html
import re
from dataclasses import replace
from pathlib import Path

import pytest

import sim
from sim.montecarlo import Simulator
from sim.reports import outline_of, page, played
from sim.reports.claims import judged
from sim.reports.on_rulesets import base_of
from sim.reports.opening import key_questions
from sim.study.rulesets import find_ruleset
from sim.systems import Walker

QUICK_STAGES = {"light": 10, "moderate": 96, "serious": 192, "deadly": 288}
OWN = """
title = "<b>x</b> & $a_b$"
scenario = "injury"
ruleset = "walker"
attack = "laser pistol"
trials = 300
targets = [{ metric = "dead", max = 0.01 }]
variants = [{ name = "=1+1" }, { name = "<script>alert(1)</script>", set = { "target.armor" = 4 } }]
"""


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def figures(page):
    """Each figure's command, and the name of its data."""
    found = re.findall(r'<p class="again"><code>sim (.*?)</code>\n<a href="(.*?)"', page.read_text(encoding="utf-8"))
    return {data: html.unescape(line) for line, data in found}


def assert_made_again(command, page, data):
    line = figures(page)[data].rpartition(" --out ")[0]
    assert command(f"{line} --out again.csv").code in (0, 1), line
    again, kept = rows(Path("again.csv")), rows(page.parent / data)
    assert again and all(row in kept for row in again), line


def judgement(ruleset, words, **rules):
    pins = {"trials": 2000} | {f"rules.{name}": value for name, value in rules.items()}
    (plan,) = (each for each in outline_of([], ruleset, pins, quick=False).claims if words in each.claim.says)
    return judged([plan], Simulator(1))[plan]


def test_the_built_in_report(command, folder):
    assert command("report --quick --trials 100 --workers 1").code == 0
    page = folder / "reports" / "index.html"
    text = html.unescape(page.read_text(encoding="utf-8"))
    opening = text.partition("More on Walker")[0]
    assert opening.count("What to do.") == opening.count("<img ") == 3
    assert text.count("<figure") == text.count("<img ") > 3
    assert "a job every fortnight for 56 days" in opening
    deaths = sim.run("walker-deaths", trials=100)
    case = {"attack": "laser pistol", "target.armor": "none", "target.attributes": "3d6"}
    ours, book = (deaths.value("dead", case | {"ruleset": each}) for each in ("walker", "palladium"))
    assert f"one step of scale up, kills {ours:.0%}, against {book:.0%}." in opening
    killed = sim.run("house-rules", trials=100).value("dead", {"variant": "all of them"})
    assert f"Together, Mongoose's rules kill {killed:.0%} of runners" in text
    assert re.search(r"a box test every day, healing takes about as long as the book's in \d+ .*of 90 cases", text)
    assert "Bradford C. Walker" in text and str(folder) not in text
    assert len({row["claim"] for row in rows(page.parent / "claims.csv")}) == 15
    for data in ("walker-deaths.csv", "daily-cases.csv"):
        assert_made_again(command, page, data)
    counts = [int(row["count"]) for row in rows(page.parent / "walker-days-out-days.csv")]
    assert counts == sim.run("walker-days-out", trials=100).distribution("downtime")["count"].tolist()


@pytest.mark.parametrize(
    ("name", "change", "as_written", "changed"),
    [
        ("lethality", {"rules.scale_factor": 100}, "Take Walker's rules", "Do not take Walker's rules"),
        ("downtime", {"horizon_days": 7}, "keep a spare character", "no spare characters"),
        ("daily-test", {"rules.stage_base_hours": QUICK_STAGES}, "use Mongoose's own test", "Adopt the daily test: it"),
    ],
)
def test_the_advice_follows_the_figures(name, change, as_written, changed):
    (question,) = (each for each in key_questions(quick=True) if each.name == name)
    first, *others = (each.question.pinned({"trials": 200}) for each in question.runs)
    rest = [each.ask(Simulator(1)) for each in others]
    before, after = (question.conclude(each.ask(Simulator(1)), *rest).advice for each in (first, first.pinned(change)))
    assert as_written in before and changed not in before
    assert changed in after


def test_a_setting_reaches_the_questions_on_its_own_game_alone():
    outline = outline_of([], None, {"rules.scale_factor": 3}, quick=True)
    runs = [run for question in outline.opening for run in question.runs]
    pinned = [each.name for each in runs if "rules.scale_factor" in each.question.study.pins]
    assert pinned == ["walker-deaths", "walker-days-out"]


def test_changing_a_rule_changes_a_verdict():
    assert judgement("walker", "three steps").verdict == "holds"
    assert judgement("walker", "three steps", scale_factor=1).verdict == "fails"
    assert judgement("mongoose", "knocks").as_read == "holds"
    assert judgement("mongoose", "knocks", consciousness_target=2).verdict == "fails"


def test_a_verdict_that_turns_on_a_ruling_names_it():
    laser = judgement("walker", "laser")
    assert (laser.verdict, laser.as_read) == ("depends on a ruling", "fails")
    assert "It holds if scale_for_ordinary is false" in laser.because


def test_a_figure_on_the_bar_is_too_close_to_call():
    found = judgement("mongoose", "knocks")
    (measured,) = found.measured
    on_the_bar = measured.test.model_copy(update={"max": measured.found.value})
    plan = replace(found.plan, claim=found.plan.claim.model_copy(update={"tests": [on_the_bar]}))
    assert judged([plan], Simulator(1))[plan].verdict == "too close to call"


def test_a_designers_own_study(command, folder):
    (folder / "my study.toml").write_text(OWN)
    first, second = (sim.report("my study.toml", out=name) for name in ("one", "two"))
    assert {path.name: path.read_bytes() for path in first.parent.iterdir()} == {
        path.name: path.read_bytes() for path in second.parent.iterdir()
    }
    text = first.read_text(encoding="utf-8")
    assert "<b>" not in text and "<script" not in text and "&lt;b&gt;x&lt;/b&gt; &amp; $a_b$" in text
    assert "Targets that fail: 2 of 2" in text and "carry_over" in text
    assert rows(first.parent / "1-my-study.csv")[0]["variant"] == "'=1+1"
    for data in figures(first):
        assert_made_again(command, first, data)


def test_a_study_with_no_file_is_kept_beside_its_report(command):
    study = {"scenario": "campaign", "ruleset": "sr2", "campaign": {"days": 7}}
    assert_made_again(command, sim.report(study, trials=20, seed=3), "1-study.csv")


def test_house_rules_lead_with_what_changed(command, folder):
    (folder / "slow.toml").write_text('extends = "sr2"\nstage_base_hours.serious = 4800\n')
    page = sim.report(ruleset="slow.toml", quick=True, trials=50, workers=1)
    lead = page.read_text(encoding="utf-8").partition("<h2>The house rule</h2>")[2].partition("<figure")[0]
    assert "4800" in lead and re.search(r"average time out of play .* up from", lead)
    assert re.search("Which gun beats which armor.*No change: every trial", lead)
    assert "Mongoose" not in page.read_text(encoding="utf-8")
    assert_made_again(command, page, "healing-change.csv")


def test_a_ruleset_stands_beside_the_one_that_it_comes_from(root):
    sim.load_plugin(root / "examples" / "gritty.py")
    sim.load_plugin(root / "examples" / "traveller.py")
    bases = {"walker": "palladium", "mongoose": "sr2", "mongoose-daily": "mongoose", "gritty": "walker"}
    for name, base in {**bases, "traveller": None}.items():
        assert base_of(name, find_ruleset(name, root)) == base
    claims = outline_of([], "gritty", {}, quick=True).claims
    assert {(plan.before.ruleset, plan.ruleset) for plan in claims} == {("walker", "gritty")}


def test_a_whole_new_system_gets_a_report(command, folder, root):
    plugin = (root / "examples" / "traveller.py").as_posix()
    assert command(f"report --ruleset traveller --plugin '{plugin}' --quick --trials 30").code == 0
    page = folder / "reports" / "index.html"
    assert plugin in figures(page)["party.csv"]
    assert not re.search("walker|mongoose|palladium|shadowrun", page.read_text(encoding="utf-8"), re.I)
    assert_made_again(command, page, "party.csv")


def declaring(**figure):
    class Mine(Walker):
        """Heroes are frail."""

        margin_per_die = 2
        balance_report = {
            "credit": "By Ann.",
            "topics": [
                {
                    "heading": "Ann's question",
                    "plots": [{"name": "anns", "study": "injury", "metrics": ["hurt"], "rank": 1, **figure}],
                }
            ],
            "claims": [
                {
                    "says": "Lasers sting",
                    "tests": [{"words": "Hurt", "probes": [{"study": "lasers", "metric": "hurt"}], "min": 0.1}],
                }
            ],
        }

    return Mine


def test_a_class_declares_its_own_topics_claims_and_credit():
    mine = declaring(says="A rifle hurts {hurt: assault rifle}")
    outline = outline_of([], sim.study.rulesets.name_of(mine), {"trials": 100}, quick=True)
    (part,) = outline.parts
    part = replace(part, sections=part.sections[-1:], claims=part.claims[-1:])
    report = played(replace(outline, parts=[part]), Simulator(1))
    text = page.files_of(report, "markdown", Path(), [], {}, True)["post.md"].decode()
    hurt = sim.run("injury", set={"ruleset": mine}, trials=100).value("hurt", {"attack": "assault rifle"})
    for said in ("## Ann's question", f"A rifle hurts {hurt:.0%}.", "Lasers sting: holds", "By Ann.", "Bradford C."):
        assert said in text
    assert "Here it is 2, in place of the usual 5." in text


@pytest.mark.parametrize(
    ("figure", "message"),
    [
        ({"says": "{hurt: asault rifle}"}, "did you mean 'assault rifle'"),
        ({"metrics": ["hrut"]}, "did you mean 'hurt'"),
        ({"captoin": ""}, "Mine.balance_report: topics.plots.captoin: unknown key; did you mean 'caption'"),
        ({"name": "../up"}, "topics.plots.name"),
    ],
)
def test_a_fault_in_a_declaration_is_refused_before_anything_runs(folder, monkeypatch, figure, message):
    monkeypatch.setattr(Simulator, "simulate", lambda *_: pytest.fail("it ran"))
    with pytest.raises(sim.InputError, match=message):
        sim.report(ruleset=declaring(**figure))


def test_a_played_report_is_drawn_without_playing_anything(monkeypatch):
    report = played(outline_of([sim.load("injury")], None, {"trials": 50}, quick=True), Simulator(1))
    monkeypatch.setattr("sim.engines.JobRunner.play", lambda *_: pytest.fail("it played"))
    assert b"<img" in page.files_of(report, "html", Path(), [], {}, True)["index.html"]


def test_days_out_from_a_few_trials_are_kept_only_in_the_rows():
    study = {
        "scenario": "battle",
        "ruleset": "walker",
        "trials": 9,
        "a": {"Mara": {"count": 5}},
        "b": {"foes": {"count": 5}},
    }
    found = sim.run(study)
    assert "too few to say" in found.text("table")
    assert found.value("a.Mara.downtime_mean") > 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("injury missing.toml", "no such file"),
        ("injury duel --set a.armour=3", "armour"),
        ("--ruleset wlaker", "did you mean 'walker'"),
        ("--set rules.margin_per_dice=3", "did you mean 'rules.margin_per_die'"),
        ("--set rules.margin_per_die=0", "margin_per_die"),
        ("--set target.body=3", "only for a rules. setting"),
        ("--trials 0", "trials"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(command, folder, monkeypatch, flags, message):
    monkeypatch.setattr(Simulator, "simulate", lambda *_: pytest.fail("it ran"))
    done = command(f"report {flags}")
    assert done.code == 2 and message in done.err
    assert not list(folder.iterdir())

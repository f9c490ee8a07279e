import csv
import html
import re
from dataclasses import replace
from pathlib import Path

import pytest
from sim.reporting.audit import judge
from sim.reporting.outlines import Outline
from sim.reporting.outlines.claims import mongoose_claims, walker_claims
from sim.reporting.outlines.house import base_of, house_outline
from sim.reporting.pinning import pinned

import sim
from sim.engine import Engine
from sim.study.rulesets import find_ruleset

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


def judged(claims, words, **rules):
    (claim,) = (each for each in claims if words in each.says)
    pins = {"trials": 2000} | {f"rules.{name}": value for name, value in rules.items()}
    return judge(pinned(Outline("", "", [], [], {"": [claim]}), pins).claims[""][0], Engine(1))


def test_the_built_in_report(command, folder):
    assert command("report --quick --trials 100 --workers 1").code == 0
    page = folder / "reports" / "index.html"
    text = page.read_text(encoding="utf-8")
    assert text.count("<figure ") == len(figures(page)) == len(re.findall(r'<img alt="[^"]{20}', text)) >= 20
    assert "Bradford C. Walker" in text and str(folder) not in text
    assert len({row["claim"] for row in rows(page.parent / "claims.csv")}) == 15
    share = sim.run("lethality", trials=100).value("down", {"attack": "assault rifle", "target.attributes": "3d6"})
    assert f"One assault rifle hit drops {share:.0%} of heroes" in text
    for data in ("lethality-dead.csv", "ready-by.csv", "box-readings.csv", "rulings-mongoose.csv", "trace.csv"):
        assert_made_again(command, page, data)
    for data, study in (("ready-by", "downtime"), ("downtime", "downtime"), ("shadowrun-care", "shadowrun-care")):
        counts = [int(row["count"]) for row in rows(page.parent / f"{data}-days.csv")]
        assert counts == sim.run(study, trials=100).distribution("downtime")["count"].tolist()


def test_changing_a_rule_changes_a_verdict():
    assert judged(walker_claims(), "three steps").verdict == "holds"
    assert judged(walker_claims(), "three steps", scale_factor=1).verdict == "fails"
    assert judged(mongoose_claims(), "knocks").as_read == "holds"
    assert judged(mongoose_claims(), "knocks", consciousness_target=2).verdict == "fails"


def test_a_verdict_that_turns_on_a_ruling_names_it():
    laser = judged(walker_claims(), "laser")
    assert (laser.verdict, laser.as_read) == ("depends on a ruling", "fails")
    assert "It holds if scale_for_ordinary is false" in laser.because


def test_a_figure_on_the_bar_is_too_close_to_call():
    found = judged(mongoose_claims(), "knocks")
    (test,) = found.claim.tests
    on_the_bar = replace(found.claim, tests=[replace(test, most=found.measured[0].found.value)])
    assert judge(on_the_bar, Engine(1)).verdict == "too close to call"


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
    lead = page.read_text(encoding="utf-8").partition("<h2>What changed</h2>")[2].partition("</section>")[0]
    assert "4800" in lead and re.search(r"Healing: downtime .* up from", lead)
    assert re.search("Duels.*: no change in any trial", lead)
    assert_made_again(command, page, "healing-change.csv")


def test_a_ruleset_stands_beside_the_one_that_it_comes_from(root):
    sim.load_plugin(root / "examples" / "gritty.py")
    sim.load_plugin(root / "examples" / "traveller.py")
    bases = {"walker": "palladium", "mongoose": "sr2", "mongoose-daily": "mongoose", "gritty": "walker"}
    for name, base in {**bases, "traveller": None}.items():
        assert base_of(name, find_ruleset(name, root)) == base
    assert list(house_outline("gritty", quick=True).claims) == ["walker", "gritty"]


def test_a_whole_new_system_gets_a_report(command, folder, root):
    plugin = (root / "examples" / "traveller.py").as_posix()
    assert command(f"report --ruleset traveller --plugin '{plugin}' --quick --trials 30").code == 0
    page = folder / "reports" / "index.html"
    assert plugin in figures(page)["party.csv"]
    assert_made_again(command, page, "party.csv")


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
    monkeypatch.setattr(Engine, "simulate", lambda *_: pytest.fail("it ran"))
    done = command(f"report {flags}")
    assert done.code == 2 and message in done.err
    assert not list(folder.iterdir())

"""What the command prints and saves."""

import csv
import io
import json
import os
import re
import subprocess
from xml.etree import ElementTree

import pytest
from rich.console import Console

import sim
from sim.render.formats import show

NAMES = ["<b>x</b>", "$a_b$", "[red]", "=1+1", "a|b", "\x1b[2J"]
AWKWARD = {"scenario": "duel", "ruleset": "walker", "trials": 5, "variants": [{"name": name} for name in NAMES]}


def test_the_table_is_tidy_and_keeps_values_as_written(command):
    found = json.loads(command("run duel --trials 50 --format json").out)
    assert list(found["rows"][0]) == ["a.armor", "metric", "value", "low", "high", "n", "at_least", "cut_off"]
    assert list(dict.fromkeys(row["a.armor"] for row in found["rows"])) == [0, 4, "soft leather"]
    assert (found["meta"]["seed"], found["meta"]["trials"]) == (0, 50)
    rows = list(csv.DictReader(io.StringIO(command("run duel --trials 50 --format csv").out)))
    assert [row["value"] for row in rows] == [
        "" if row["value"] is None else str(row["value"]) for row in found["rows"]
    ]


def test_what_rests_on_no_trials_is_empty_and_the_output_says_why():
    result = sim.run(
        {"scenario": "duel", "ruleset": "walker", "trials": 9, "max_rounds": 2, "both": {"vulnerable_to": []}}
    )
    empty = {"value": None, "low": None, "high": None, "n": 0, "at_least": False, "cut_off": 1}
    assert {"metric": "a.downtime_mean", **empty} in result.rows
    for said in ("9 of 9 fights stalled", "harm ever came to a", "mecha"):
        assert said in result.text()


def test_downtime_is_shown_beside_hurt_and_dead(command):
    header = command("run duel --trials 50 --metric b.downtime_p90").out.splitlines()[2]
    assert re.split(" {2,}", header) == ["a's armor", "b: hurt", "b: dies", "b: days out, longest 10%"]


@pytest.mark.parametrize(
    ("asked", "names"),
    [
        ("DEAD", ["a.dead", "b.dead"]),
        ("rounds", ["rounds_mean", "rounds_p50", "rounds_p90"]),
        ("?.win", ["a.win", "b.win"]),
    ],
)
def test_a_metric_is_named_by_its_stem_or_a_pattern(asked, names):
    assert [row["metric"] for row in sim.run("duel", asked, trials=1, set={"a.armor": 0}).rows] == names


@pytest.mark.parametrize("written", ["1000", "1,000", "1_000", "1e3"])
def test_trials_as_people_type_them(written, command):
    assert json.loads(command(f"run injury --trials {written} --format json").out)["meta"]["trials"] == 1000


def test_users_text_stays_text():
    result = sim.run(AWKWARD, "a.win")
    assert [row["variant"] for row in json.loads(result.text("json"))["rows"]] == NAMES
    assert [row["variant"] for row in csv.DictReader(io.StringIO(result.text("csv")))][:4] == [*NAMES[:3], "'=1+1"]
    assert all(name in result.text() for name in [*NAMES[:5], r"\x1b[2J"])
    assert all(name in result.text("markdown") for name in [r"\<b\>x\</b\>", r"\$a_b\$", r"\[red\]", r"a\|b"])
    assert "&lt;b&gt;x" in result._repr_html_()


def test_no_control_character_reaches_a_terminal_or_breaks_a_picture(command, folder):
    name = "x\x1b[2J\uffff"
    result = sim.run(AWKWARD | {"title": name, "variants": [{"name": name}, {"name": "two\nlines"}]}, "a.win")
    for format in ("table", "csv", "json", "markdown"):
        assert not {"\x1b", "\uffff"} & set(result.text(format))
    assert [row["variant"] for row in csv.DictReader(io.StringIO(result.text("csv")))] == [
        r"x\x1b[2J\uffff",
        "two\nlines",
    ]
    result.save("plot.svg")
    assert ElementTree.parse("plot.svg").getroot().tag.endswith("svg")
    assert r"\x1b" in command("new --out 'x\x1b.toml'").out


def test_a_negative_number_stays_a_number_in_csv():
    assert "\n-2,a.win" in sim.run(AWKWARD | {"variants": [], "sweep": {"a.strike": [-2]}}, "a.win").text("csv")


@pytest.mark.parametrize("ruleset", ["walker", "palladium", "mongoose"])
def test_rules_lists_settings_and_catalogue(ruleset, command):
    shown = command(f"rules {ruleset}").out
    assert all(word in shown for word in ("other readings", "basis", "assumed", "assault rifle", "Not modelled"))


@pytest.mark.parametrize("format", ["csv", "markdown"])
def test_redirected_data_is_utf_8_on_any_system(program, folder, format):
    (folder / "my.toml").write_text('scenario = "duel"\nruleset = "walker"\nvariants = [{name = "Łuk"}]', "utf-8")
    line = ["run", "my.toml", "--trials", "5", "--format", format]
    done = subprocess.run([*program, *line], capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "Łuk".encode() in done.stdout


def test_a_console_that_is_not_utf_8(program, folder):
    (folder / "my.toml").write_text('title = "剣"\nscenario = "duel"\nruleset = "walker"\ntrials = 5', encoding="utf-8")
    done = subprocess.run(
        [*program, "run", "my.toml"], capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.startswith(rb"\u5263")


@pytest.mark.parametrize("width", [50, 80, 120])
def test_a_narrow_terminal_splits_no_name_or_number(width):
    comparison = sim.compare("duel", {"a.strike": 1}, trials=50)
    for view in (comparison.answer(), sim.rules("mongoose").answer()):
        console = Console(file=io.StringIO(), width=width)
        show(view, console)
        shown = set(re.split(r"[\s;]+", console.file.getvalue()))
        assert {word for row in view.grids[0].rows for cell in row for word in re.split(r"[\s;]+", cell)} <= shown

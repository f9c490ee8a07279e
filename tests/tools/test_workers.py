"""The answer does not depend on where, or in what company, a cell is played."""

import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest
from table import cells_of

import sim
from sim.engines import runner
from sim.montecarlo.blocks import blocks_of, play_block
from sim.play import Scenario

STUDY = {"scenario": "duel", "ruleset": "walker", "trials": 3000, "max_rounds": 4, "care": {"delay_hours": 0.1}}
SWEEP = {"sweep": {"a.weapon": ["2d6", "4d6kh3", "laser pistol"], "rules.criticals": [True, False]}}


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(Scenario, "block_size", lambda self, setup: 1000)


@pytest.mark.parametrize(
    ("sweep", "is_paired", "translations"),
    [
        ({"a.weapon": ["2d6"]}, False, 1),
        ({"a.weapon": ["2d6", "3d6", "4d6"]}, False, 1),
        ({"a.weapon": ["2d6", "3d6", "4d6"]}, True, 1),
        ({"ruleset": ["walker", "palladium"]}, True, 2),
        ({"ruleset": ["sr2", "mongoose", "mongoose-daily"]}, True, 1),
    ],
)
def test_a_worker_translates_each_ruleset_once_however_many_blocks_it_has(monkeypatch, sweep, is_paired, translations):
    translated, translate = [], runner.translate
    monkeypatch.setattr(runner, "translate", lambda *given: translated.append(given) or translate(*given))
    monkeypatch.setattr(Scenario, "block_size", lambda self, setup: 300)
    cells = cells_of({"scenario": "duel", "ruleset": "walker", "trials": 1000, "sweep": sweep})
    blocks = list(blocks_of([cells] if is_paired else [[cell] for cell in cells]))
    for block in blocks:
        play_block(pickle.loads(pickle.dumps(block)), ["a.win"], "numpy", run=1)
    assert len(translated) == translations < len(blocks)


def test_cells_of_other_sizes_come_out_the_same_when_each_block_has_only_one(small_blocks):
    sides = {"a": {"us": {"count": 2}}, "b": {"them": {"count": 1}}, "both": {"weapon": "4d6"}}
    study = {"scenario": "battle", "ruleset": "walker", "trials": 900, **sides}
    alone = [row["value"] for count in (1, 5) for row in sim.run(study, set={"b.them.count": count}).rows]
    assert [row["value"] for row in sim.run(study | {"sweep": {"b.them.count": [1, 5]}}).rows] == alone


def test_rows_are_identical_on_any_workers(small_blocks):
    """Each cell is four blocks, so the order in which they merge would show in the last bit of its sums."""
    study = STUDY | {"sweep": {"a.weapon": ["4d6kh3", "laser pistol"]}}
    alone = sim.run(study, workers=1).rows
    assert sim.run(study, workers=2).rows == alone
    with ThreadPoolExecutor(3) as executor:
        assert sim.run(study, workers=executor).rows == alone
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        assert sim.run(study, workers=executor).rows == alone


def test_adding_a_cell_changes_no_other():
    many = sim.run(STUDY | SWEEP).rows
    one = sim.run(STUDY | SWEEP, set={"a.weapon": "4d6kh3", "rules.criticals": False}).rows
    assert one == [row for row in many if (row["a.weapon"], row["rules.criticals"]) == ("4d6kh3", False)]


def test_a_cell_in_which_everyone_is_counted_has_the_same_last_digits_beside_one_with_deaths():
    class Bruising(sim.System):
        figure, states = sim.Figure, ("well", "hurt", "dead")
        deadly: bool = sim.setting(False, "A switch")

        def act(self, me, foe):
            me.state = "hurt"

        def recover(self, me, care, horizon_days):
            me.downtime, me.dead = me.d(100) / 7, self.deadly and me.d(4) == 1

    sim.register("bruising", Bruising)
    sides = {"a": {"us": {"count": 3}}, "b": {"them": {"count": 3}}}
    for seed in range(6):
        study = {"scenario": "battle", "ruleset": "bruising", "max_rounds": 1, "trials": 1000, "seed": seed, **sides}
        alone, swept = (sim.run(study | more).rows for more in ({}, {"sweep": {"rules.deadly": [False, True]}}))
        assert [row["low"] for row in alone] == [row["low"] for row in swept[: len(alone)]]


def test_a_script_needs_no_main_guard(folder):
    (folder / "script.py").write_text("import sim\nprint(len(sim.run('duel', 'a.win', trials=9, workers=2).rows))\n")
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=100)
    assert (done.stdout, done.stderr) == ("3\n", "")


def test_a_local_worker_that_dies_is_a_clear_error(command, trap):
    done = command(f"run duel {trap('os._exit(1)')} --workers 2 --trials 900")
    assert (done.code, done.out) == (4, "")
    assert "a worker died" in done.err
    assert command("run duel --workers 2 --trials 9").code == 0


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C to a process group")
@pytest.mark.parametrize("workers", ["1", "2"])
def test_ctrl_c_stops_cleanly(program, folder, trap, until_sprung, workers):
    line = f"run duel --trials 1000000000 {trap('pass')} --out x.csv --workers {workers}"
    with subprocess.Popen([*program, *line.split()], stderr=subprocess.PIPE, start_new_session=True) as process:
        until_sprung(process)
        os.killpg(process.pid, signal.SIGINT)
        complaints = process.communicate(timeout=60)[1]  # ends only when no worker holds the pipe
    assert (process.returncode, complaints, (folder / "x.csv").exists()) == (130, b"", False)


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_workers_end_with_a_run_that_is_killed(program, folder, trap, until_sprung, name):
    line = f"run duel --trials 1000000000 {trap('import time; time.sleep(600)')} --out x.csv --workers 2"
    with subprocess.Popen([*program, *line.split()], stderr=subprocess.PIPE, start_new_session=True) as process:
        until_sprung(process)
        process.send_signal(signal.Signals[name])
        try:
            complaints = process.communicate(timeout=60)[1]  # ends only when no worker holds the pipe
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    assert (process.returncode, complaints, (folder / "x.csv").exists()) == (-signal.Signals[name], b"", False)

"""The answer does not depend on where, or in what company, a cell is played."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import sim
from sim.scenarios import Scenario
from sim.systems import Walker

STUDY = {"scenario": "duel", "ruleset": "walker", "trials": 3000, "max_rounds": 4, "care": {"delay_hours": 0.1}}
SWEEP = {"sweep": {"a.weapon": ["2d6", "4d6kh3", "laser pistol"], "rules.criticals": [True, False]}}

DIES_ONCE = """
import os, pathlib, sim
from sim.systems import Walker

class Fragile(Walker):
    def make(self, figures):
        try:
            pathlib.Path({flag!r}).unlink()
        except FileNotFoundError:
            return super().make(figures)
        os._exit(1)

sim.register("fragile", Fragile)
"""


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(Scenario, "block_size", lambda self, setup: 1000)


def test_rows_are_identical_on_any_workers(small_blocks):
    alone = sim.run(STUDY | SWEEP, workers=1).rows
    assert sim.run(STUDY | SWEEP, workers=2).rows == alone
    with ThreadPoolExecutor(3) as executor:
        assert sim.run(STUDY | SWEEP, workers=executor).rows == alone


def test_adding_a_cell_changes_no_other():
    many = sim.run(STUDY | SWEEP).rows
    one = sim.run(STUDY | SWEEP, set={"a.weapon": "4d6kh3", "rules.criticals": False}).rows
    assert one == [row for row in many if (row["a.weapon"], row["rules.criticals"]) == ("4d6kh3", False)]


def test_a_class_that_workers_cannot_import_reaches_them():
    class Harsh(Walker):
        def wound_dice(self, margin):
            return margin

    sim.register("harsh", Harsh)
    rows = sim.run(STUDY | {"ruleset": "harsh"}, workers=2).rows
    assert rows == sim.run(STUDY | {"rules": {"margin_per_die": 1}}).rows


def test_a_script_needs_no_main_guard(folder):
    (folder / "script.py").write_text("import sim\nprint(len(sim.run('duel', 'a.win', trials=9, workers=2).rows))\n")
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=100)
    assert (done.stdout, done.stderr) == ("3\n", "")


def test_a_local_worker_that_dies_is_a_clear_error(command, folder):
    (folder / "flag").touch()
    (folder / "fragile.py").write_text(DIES_ONCE.format(flag=str(folder / "flag")))
    done = command("run duel --plugin fragile.py --set ruleset=fragile --workers 2 --trials 9")
    assert (done.code, done.out) == (4, "")
    assert "a worker died" in done.err
    assert command("run duel --workers 2 --trials 9").code == 0


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C to a process group")
@pytest.mark.parametrize("workers", ["1", "2"])
def test_ctrl_c_stops_cleanly(program, folder, workers):
    begun = DIES_ONCE.replace("os._exit(1)", "super().make(figures)")
    (folder / "flag").touch()
    (folder / "begun.py").write_text(begun.format(flag=str(folder / "flag")))
    line = f"run duel --trials 1000000000 --plugin begun.py --set ruleset=fragile --out x.csv --workers {workers}"
    with subprocess.Popen([*program, *line.split()], stderr=subprocess.PIPE, start_new_session=True) as process:
        while (folder / "flag").exists() and process.poll() is None:
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
        complaints = process.communicate(timeout=60)[1]  # ends only when no worker holds the pipe
    assert (process.returncode, complaints, (folder / "x.csv").exists()) == (130, b"", False)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A real scheduler and two workers on loopback, started as a user would start them."""
    distributed = pytest.importorskip("distributed")
    folder = tmp_path_factory.mktemp("dask")
    dask = [sys.executable, "-m", "dask"]
    common = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "at.json",
    ]
    lines = [["scheduler", "--port", "0"], *[["worker", "--nthreads", "1", "--no-nanny"]] * 2]
    processes = [subprocess.Popen([*dask, *line, *common], cwd=folder, stderr=subprocess.DEVNULL) for line in lines]
    try:
        with distributed.Client(scheduler_file=str(folder / "at.json"), timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield client
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_dask_gives_the_same_rows_with_plugins_and_after_losing_a_worker(cluster, command, folder, small_blocks):
    assert sim.run(STUDY | SWEEP, workers=cluster).rows == sim.run(STUDY | SWEEP, workers=1).rows

    (folder / "flag").touch()
    (folder / "fragile.py").write_text(DIES_ONCE.format(flag=str(folder / "flag")))
    line = f"run duel --trials 2000 --set max_rounds=4 --format json --scheduler {cluster.scheduler.address}"
    done = command(f"{line} --plugin fragile.py --set ruleset=fragile")
    assert json.loads(done.out)["rows"] == sim.run("duel", trials=2000, set={"max_rounds": 4}).rows
    assert len(cluster.nthreads()) == 1


def test_a_scheduler_that_is_not_there(command):
    pytest.importorskip("distributed")
    with socket.socket() as ours:  # bound, so that the port is nobody else's, but never listening
        ours.bind(("127.0.0.1", 0))
        done = command(f"run duel --scheduler tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert done.code == 2
    assert "no Dask scheduler answers" in done.err

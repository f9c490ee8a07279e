"""A real Dask cluster on loopback, started as a user would start it."""

import json
import shutil
import socket
import subprocess
import sys

import pytest

import sim
from sim.montecarlo import workers
from sim.play import Scenario

distributed = pytest.importorskip("distributed")

RUN = "run duel --trials 2000 --set max_rounds=4 --format json"


class Cluster:
    """Each process starts in a folder of its own, and takes the `sim` that it finds there."""

    def __init__(self, folder, root):
        self.folder, self.root, self.processes = folder, root, []
        self.scheduler = self.start("none", "scheduler", "--port", "0")
        self.client = distributed.Client(scheduler_file=str(folder / "at.json"), timeout=60, set_as_default=False)
        self.flag = f"--scheduler {self.client.scheduler.address}"

    def start(self, woundlab, *line):
        home = self.folder / f"machine-{len(self.processes)}"
        shutil.copytree(self.root / "sim", home / "sim")
        if woundlab != "same":
            change = {"none": "raise ModuleNotFoundError(name='sim')", "other": "# changed"}[woundlab]
            with (home / "sim/__init__.py").open("a") as file:
                print(change, file=file)
        where = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        line = [sys.executable, "-m", "dask", *line, *where, "--scheduler-file", "../at.json"]
        self.processes.append(subprocess.Popen(line, cwd=home, stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def hire(self, *woundlabs):
        for woundlab in woundlabs:
            self.start(woundlab, "worker", "--nthreads", "1", "--no-nanny")
        self.client.wait_for_workers(len(woundlabs), timeout=60)


@pytest.fixture
def cluster(folder, root):
    """Its scheduler has no Woundlab, and needs none."""
    cluster = Cluster(folder, root)
    yield cluster
    cluster.client.close()
    for process in cluster.processes:
        process.kill()
        process.wait()


def test_the_same_rows_with_a_plugin_until_the_last_worker_is_lost(cluster, command, trap, monkeypatch):
    monkeypatch.setattr(Scenario, "block_size", lambda self, setup: 1000)
    monkeypatch.setattr(workers, "_JOIN_SECONDS", 0.5)
    cluster.hire("same", "same")
    alone = json.loads(command(RUN).out)["rows"]
    assert sim.run("duel", trials=2000, set={"max_rounds": 4}, workers=cluster.client).rows == alone

    assert json.loads(command(f"{RUN} {cluster.flag} {trap('os._exit(1)')}").out)["rows"] == alone
    assert len(cluster.client.nthreads()) == 1

    done = command(f"{RUN} {cluster.flag} {trap('os._exit(1)')}")
    assert (done.code, done.out) == (4, "")
    assert "had no workers" in done.err


@pytest.mark.parametrize(("woundlab", "message"), [("none", "has no Woundlab"), ("other", "install the same")])
def test_a_worker_without_this_woundlab_plays_nothing(cluster, command, woundlab, message):
    cluster.hire(woundlab)
    done = command(f"{RUN} {cluster.flag}")
    assert (done.code, done.out) == (4, "")
    assert message in done.err


def test_a_scheduler_that_dies_is_one_line(cluster, program, trap, until_sprung):
    cluster.hire("same")
    line = f"run duel --trials 1e9 {cluster.flag} {trap('pass')}"
    with subprocess.Popen([*program, *line.split()], stderr=subprocess.PIPE, text=True) as process:
        until_sprung(process)
        cluster.client.close()
        cluster.scheduler.kill()
        complaints = process.communicate(timeout=60)[1]
    assert (process.returncode, complaints) == (4, "sim: the Dask scheduler went away, or cancelled the run\n")


def test_a_scheduler_that_is_not_there(command, monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:  # bound, so that the port is nobody else's, but never listening
        ours.bind(("127.0.0.1", 0))
        done = command(f"run duel --scheduler tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert done.code == 2
    assert "no Dask scheduler answers" in done.err

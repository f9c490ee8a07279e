import compileall
import gc
import os
import shlex
import signal
import sys
import time
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before numpy loads, as the command does

from sim.cli import run
from sim.montecarlo.workers import local_workers
from sim.plugins.registry import RULESETS

ROOT = Path(__file__).parent.parent

TRAP = """
import os, pathlib, sim
from sim.systems import Walker

class Trap(Walker):
    def recover(self, me, care, horizon_days):
        if me.d(50, "trap") == 1:  # only these trials are left to Python
            spring()
        super().recover(me, care, horizon_days)

def spring():
    try:
        pathlib.Path({flag!r}).unlink()
    except FileNotFoundError:
        return
    {action}

sim.plugins.registry.register("trap", Trap)  # which plays no trials
"""


def pytest_sessionstart():
    """Many tests start a process. Under PYTHONDONTWRITEBYTECODE, each would compile all of Woundlab again."""
    compileall.compile_dir(ROOT / "sim", quiet=2)
    gc.set_threshold(100_000, 50, 100)  # at Python's own, much of the time goes on searching for garbage


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def _forget_plugins():
    before = dict(RULESETS)
    yield
    RULESETS.clear()
    RULESETS.update(before)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command(capsys, folder):
    """Runs a `sim` command line in this process."""

    def command(line):
        code = run(shlex.split(line))
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return command


@pytest.fixture
def brief(monkeypatch):
    """Shorter searches and conformance tests, for examples that only have to run. Other tests play them in full."""
    monkeypatch.setattr(import_module("sim.questions.tune.search"), "_GENERATIONS", 1)
    monkeypatch.setattr(import_module("sim.questions.conform"), "_TRIALS", 10)


@pytest.fixture
def one_worker(monkeypatch):
    """One process, however many a run asks for. It starts sooner, and whatever it keeps meets the next job."""
    monkeypatch.setattr(import_module("sim.montecarlo.simulate"), "local_workers", lambda count: local_workers(1))


@pytest.fixture
def program():
    """The start of a command line for a process of its own."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # or it would ignore Ctrl-C, as background jobs do
    return [sys.executable, "-m", "sim"]


@pytest.fixture
def trap(folder):
    """The flags for a plugin that removes the file `flag` and runs a statement, once, wherever it is first played."""

    def trap(action):
        (folder / "flag").touch()
        (folder / "trap.py").write_text(TRAP.format(flag=str(folder / "flag"), action=action))
        return "--plugin trap.py --set ruleset=trap"

    return trap


@pytest.fixture
def until_sprung(folder):
    """Waits until a process has come to the trap, or has ended."""

    def until_sprung(process):
        while (folder / "flag").exists() and process.poll() is None:
            time.sleep(0.05)

    return until_sprung

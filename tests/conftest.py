import shlex
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from sim.cli import run
from sim.systems.registry import RULESETS


@pytest.fixture(autouse=True)
def _forget_plugins():
    before = dict(RULESETS)
    yield
    RULESETS.clear()
    RULESETS.update(before)


@pytest.fixture
def root():
    return Path(__file__).parent.parent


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
def program():
    """The start of a command line for a process of its own."""
    return [sys.executable, "-m", "sim"]

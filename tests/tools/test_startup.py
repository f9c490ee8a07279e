"""What the command leaves unloaded, so that it starts quickly, and how a function becomes a command."""

import subprocess
import sys
from typing import Annotated

import sim
from sim.api.commands import Flag
from sim.cli import commands


def loaded_by(line):
    script = f"import sys, sim.cli; assert not sim.cli.run({line.split()})\nprint('loaded:', *sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    return set(output.rpartition("loaded:")[2].split())


def test_help_loads_no_simulator():
    loaded = loaded_by("--help")
    assert "typer" in loaded
    assert not loaded & {"numpy", "pydantic", "rich", "sim.study", "sim.questions"}


def test_a_small_run_loads_no_library_that_it_does_not_use():
    loaded = loaded_by("run injury --trials 5")
    assert "numpy" in loaded
    assert not loaded & {"pandas", "matplotlib", "jinja2", "openpyxl", "loky", "scipy.optimize"}
    assert not loaded & {"chardet", "tomlkit", "scipy.stats", "numpy.f2py.crackfortran"}


def test_a_questions_function_is_all_that_its_command_needs(command, monkeypatch, folder):
    def armored(
        study,
        rating: Annotated[int, Flag("N", "His armor.")] = 2,
        *,
        set=None,
        trials=None,
        seed=None,
        workers=None,
        engine="auto",
    ):
        """Put a in armor.

        This is only for Python.
        """
        return sim.run(study, "a.win", set={"a.armor": rating} | set, trials=trials)

    monkeypatch.setattr(commands.app, "registered_commands", [])
    commands.add_question(armored)
    shown = command("armored --help").out
    assert "Put a in armor." in shown and "His armor." in shown and "Python" not in shown
    assert command("armored duel --rating 7 --trials 5 --out rows.csv").code == 0
    assert (folder / "rows.csv").read_text(encoding="utf-8-sig").splitlines()[1].startswith("7,a.win,")


def test_every_name_of_the_package_is_there():
    assert {"run", "tune", "Figure", "InputError", "explore"} <= set(dir(sim))
    assert all(getattr(sim, name) for name in sim.__all__)

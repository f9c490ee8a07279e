"""What the command leaves unloaded, so that it starts quickly."""

import subprocess
import sys


def loaded_by(line, then=""):
    script = f"import sys, sim.cli; assert not sim.cli.run({line.split()})\n{then}\nprint('loaded:', *sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    return set(output.rpartition("loaded:")[2].split())


def test_help_loads_no_simulator():
    loaded = loaded_by("--help")
    assert "typer" in loaded
    assert not loaded & {"numpy", "sim.api"}


def test_a_small_run_loads_no_library_that_it_does_not_use():
    loaded = loaded_by("run injury --trials 5")
    assert "numpy" in loaded
    assert not loaded & {"pandas", "matplotlib", "jinja2", "openpyxl", "loky", "scipy.optimize", "numpy.f2py.f2py2e"}
    assert not loaded & {"bs4", "lark", "tomlkit"}


def test_what_was_deferred_loads_when_it_is_used():
    use = "import numpy; from numpy.random import default_rng; assert numpy.ma.masked_less([1, 5], 2).sum() == 5"
    assert "numpy.ma.core" in loaded_by("run injury --trials 5", then=use)

"""Generated programs play every trial the same, batched and by Python itself. For more of them, set PROGRAMS=500."""

import operator
import os

import numpy as np
import pytest
from both_ways import cell, compared
from programs import program

from sim.batch import arithmetic

CELLS = [
    {"name": "mild", "set": {}},
    {"name": "gritty", "set": {"rules.edge": -40, "rules.gritty": True, "a.two.damage": "3d4"}},
    {"name": "high", "set": {"rules.rate": 3.0, "rules.style": "high", "b.two.hp": 200}},
]
SIZES = {
    "a few trials": {"trials": 30, "checked": 30},
    "enough to be packed, and to leave the last few to Python": {"trials": 2500, "checked": 100},
    "cells with different settings": {"trials": 400, "checked": 30, "variants": CELLS},
}


def compared_at(seed):
    return compared(cell(program(seed))["Rules"], seed=seed, **list(SIZES.values())[seed % len(SIZES)])


@pytest.mark.parametrize("seed", range(int(os.environ.get("PROGRAMS", 12))))
def test_a_generated_program_batches_and_plays_as_python_does(seed):
    found = compared_at(seed)
    assert not found.differences, program(seed)
    assert not found.slow, program(seed)
    assert "seen" in found.varied


def test_a_planted_fault_is_caught(monkeypatch):
    monkeypatch.setitem(arithmetic._UFUNCS, operator.sub, lambda a, b, dtype: np.subtract(b, a, dtype=dtype))
    assert any(compared_at(seed).differences for seed in range(0, 30, 3))

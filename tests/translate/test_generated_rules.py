"""Generated programs play every trial the same on every engine. For more of them, set PROGRAMS=2000."""

import os

import pytest
from every_way import cell, compared
from programs import program

from sim.engines import array_code, llvm, native
from sim.errors import InputError
from sim.translate import ranges
from sim.translate.steps import TOO_LARGE
from sim.translate.values import UNJOINED

CELLS = [
    {"name": "mild", "set": {}},
    {"name": "gritty", "set": {"rules.edge": -40, "rules.gritty": True, "a.two.damage": "3d4", "b.two.count": 3}},
    {"name": "high", "set": {"rules.rate": 3.0, "rules.style": "high", "b.two.hp": 200}},
]
KNOWN_LIMITS = (
    UNJOINED.words,
    TOO_LARGE,
    "a list changes in a loop over it",
    "the steps cannot follow it",  # the same, under zip
    "it uses a name that is worked out in play",
)
"""What the grammar can write that is left to Python."""


def compared_at(seed):
    """Every other program plays three cells at once, which differ in their settings, keys and counts."""
    return compared(cell(program(seed))["Rules"], 10, seed=seed, **({"variants": CELLS} if seed % 2 else {}))


@pytest.mark.parametrize("first", range(0, int(os.environ.get("PROGRAMS", 40)), 20))
def test_generated_programs_play_as_python_does_and_nearly_all_translate_whole(first, monkeypatch):
    if first % 40:  # half are compiled as they would be in a long run
        monkeypatch.setattr(native, "_compiled", lambda text, _, compiled=native._compiled: compiled(text, True))
    whole = telling = 0
    for seed in range(first, first + 20):
        found = compared_at(seed)
        assert all(line.endswith(KNOWN_LIMITS) for line in found.slow), program(seed)
        telling += "seen" in found.varied
        whole += not found.slow
    assert whole >= 14 and telling >= 18


@pytest.mark.parametrize(
    ("table", "op", "fault", "engine"),
    [
        (array_code._LINES, "sub", "{1} - {0}", "numpy"),
        (llvm._INSTRUCTIONS[float], "mul", "fadd", "native"),
        (ranges._OF_INTS, "mod", lambda a, b: (0, 1), "numpy"),
    ],
)
def test_a_planted_fault_is_caught(monkeypatch, table, op, fault, engine):
    monkeypatch.setitem(table, op, fault)
    with pytest.raises(InputError, match=f"plays differently on {engine}"):
        for seed in range(5):
            compared_at(seed)

"""Machine code that plays many trials at once gives what Python does. For more programs, set PROGRAMS=2000."""

import os
import sys
from random import Random

import pytest
from awkward import PRELUDE, source
from every_way import cell
from programs import program
from table import cells_of

import sim
from sim.engines import masking, native, python
from sim.engines.lanes import LANES
from sim.errors import InputError
from sim.play import Piece, play
from sim.questions.conform import compare_engines

CELLS = [
    {"name": "mild", "set": {}},
    {"name": "gritty", "set": {"rules.edge": -40, "rules.gritty": True, "a.damage": "3d4", "b.hp": 200}},
]


@pytest.fixture
def played_singly(monkeypatch):
    """Play in lanes from the first, on any processor. Gives the trials that the last job left to plain code."""
    left = []

    def only_lanes(self):
        plain, lanes = self._plain, self._lane_code()

        def singly(*arguments):
            left.extend(range(*arguments[3:]))
            return plain.play(*arguments)

        self._plain = plain._replace(play=native._PLAY(singly))
        while True:
            yield lanes, sys.maxsize

    def play_afresh(*arguments, play=native.Native.play):
        left.clear()
        play(*arguments)

    monkeypatch.setattr(native.Native, "_quickest_code", only_lanes)
    monkeypatch.setattr(native.Native, "play", play_afresh)
    return left


def compare_twice(study, trials=2 * LANES):
    """The first time fills the tables, so that the second can stay in lanes."""
    compare_engines([Piece(each, 0, trials) for each in cells_of(study)], ["native", "native"])


def compare_program(seed):
    sim.register("tested", cell(program(seed, may_sort=False))["Rules"])
    study = {"scenario": "duel", "ruleset": "tested", "max_rounds": 2, "seed": seed}
    compare_twice(study | {"variants": CELLS[: 1 + seed % 2]})


@pytest.mark.parametrize("first", range(0, int(os.environ.get("PROGRAMS", 18)) // 3, 6))
def test_generated_programs_play_in_lanes_as_python_does(first, played_singly):
    in_lanes = 0
    for seed in range(first, first + 6):
        compare_program(seed)
        in_lanes += not played_singly
    assert in_lanes


@pytest.mark.parametrize(
    "study",
    [
        {"scenario": "duel", "ruleset": "walker", "both": {"weapon": "3d6"}},
        {"scenario": "duel", "ruleset": "palladium", "both": {"weapon": "4d6", "armor": "chain mail"}},
        {"scenario": "duel", "ruleset": "mongoose", "both": {"weapon": "9M", "armor": "5/3"}},
        {"scenario": "injury", "ruleset": "sr2", "wound": {"physical": 8, "stun": 3}, "sweep": {"target.body": [2, 6]}},
    ],
)
def test_the_built_in_rules_play_in_lanes_as_python_does(study, played_singly):
    compare_twice(study)
    assert not played_singly


def test_lanes_that_are_not_full_or_not_of_one_case_are_played_singly(played_singly):
    compare_twice({"scenario": "duel", "ruleset": "palladium", "sweep": {"a.weapon": ["2d6", "4d6"]}}, trials=50)
    assert played_singly == [*range(32, 64), *range(96, 100)]


def duel_of(lines):
    sim.register("tested", cell(source(lines), cell(PRELUDE))["Rules"])
    return {"scenario": "duel", "ruleset": "tested", "max_rounds": 1}


@pytest.mark.parametrize(
    "lines",
    [
        ["if n > 0:", "    me.hp = (2**52 + m) // n % 1000", "None"],
        ["if n > 0:", "    me.hp = me.boxes[n // 3] + me.d(n)", "None"],
        ["me.hp = (n >> 9) + (m - 125) % -1 + (n * 20 - 8) // -1", "None"],
    ],
)
def test_a_trial_that_is_masked_out_can_hold_any_number(lines, played_singly):
    compare_twice(duel_of(lines))
    assert not played_singly


def test_a_long_chart_of_elifs_plays_in_lanes(played_singly):
    chart = [line for face in range(1, 360) for line in (f"elif roll == {face}:", f"    me.hp = {face % 7}")]
    compare_twice(duel_of(["roll = me.d(400)", "if not roll:", "    pass", *chart, "None"]))
    assert not played_singly


EDGES = [sign * (2**bits + off) for bits in (3, 7, 15, 30, 31, 51) for off in (-4, -1, 0) for sign in (1, -1)]
SUMS = "a + b | a - b | a // b | a % b | a // -1 | a % 7 | a >> 9 | a & b | a ^ b | abs(a) | -a | min(a, b) | a * n"
SUMS += " | int(a < b) | int(a / 3) | a if m > 3 else b | [a, b][m % 2]"


@pytest.mark.parametrize("seed", range(int(os.environ.get("PROGRAMS", 16)) // 4))
def test_sums_at_the_edges_of_each_width_of_lane(seed, played_singly):
    random, lines = Random(seed), []
    for sum_ in SUMS.split(" | "):
        a, b = (f"{random.choice(EDGES)} {random.choice('+-')} me.d(3)" for _ in range(2))
        a = a if sum_ != "a * n" else f"({a}) // 8"
        lines += [f"a, b = {a}, ({b}) * (n != 1)", "if b:", f"    me.hp = (me.hp * 31 + ({sum_}) % 9973) % 9973"]
    compare_twice(duel_of([*lines, "None"]))
    assert not played_singly


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["me.boxes[n * (m == 6)] = 1", "None"], "line 3: .*assignment index"),
        (["while n == 6 == m:", "    me.blood += 1", "None"], "line [34]: this loop has gone round"),
    ],
)
def test_a_slip_in_one_lane_is_pythons_own_error(monkeypatch, played_singly, lines, words):
    monkeypatch.setattr(python, "MOST_TURNS", 1000)
    monkeypatch.setattr(python, "_PATIENCE", 0.05)
    with pytest.raises(InputError, match=words):
        play([Piece(each, 0, 20 * LANES) for each in cells_of(duel_of(lines))], "native")


def test_a_store_that_ignores_its_mask_is_caught(monkeypatch, played_singly):
    store = masking._Masker._store
    monkeypatch.setattr(masking._Masker, "_store", lambda self, step, mask: store(self, step, True))
    with pytest.raises(InputError, match="plays differently on native"):
        compare_twice({"scenario": "duel", "ruleset": "palladium", "both": {"weapon": "4d6"}})

"""What every engine promises: the same rows, Python's own errors, an end to endless loops, and Ctrl-C."""

import json
import linecache
import re
import signal
import subprocess
import time

import numpy as np
import pytest
from awkward import PRELUDE, source
from every_way import ENGINES, cell, compared, pieces_of
from table import by_trial, cells_of, same_trials

import sim
from sim.api import commands
from sim.engines import native, python, vectorized
from sim.play import Piece, play
from sim.play.jobs import cases_of

NAMES = cell(PRELUDE)
EVERY_ENGINE = pytest.mark.parametrize("engine", [*ENGINES, "python"])


def played(case, engine, trials=300):
    return play(pieces_of(cell(source(case), NAMES)["Rules"], trials, max_rounds=1), engine)


@pytest.mark.parametrize(
    "study", ["duel", "shadowrun-duel", "injury", "no-doctor", "rifts-party", "shadowrun-campaign"]
)
def test_the_rows_are_the_same_on_every_engine(study):
    rows = [sim.run(study, trials=12, engine=engine).rows for engine in ("python", *ENGINES, "auto")]
    assert rows[0] == rows[1] == rows[2] == rows[3] != sim.run(study, trials=12, seed=1).rows


def test_the_rows_do_not_depend_on_how_numpy_cuts_up_the_trials(monkeypatch):
    whole = sim.run("duel", trials=300, engine="numpy").rows
    monkeypatch.setattr(vectorized, "_MOST_TRIALS", 70)
    assert sim.run("duel", trials=300, engine="numpy").rows == whole


def test_cells_that_differ_only_in_settings_share_their_records_and_play_as_they_do_alone():
    study = {"scenario": "duel", "ruleset": "walker", "trials": 40, "both": {"weapon": "4d6"}}
    sweep = {"rules.margin_per_die": [2, 9], "care.level": ["rest", "hospital"]}
    pieces = [Piece(cell, 0, 40) for cell in cells_of(study | {"sweep": sweep})]
    assert len({id(case.tables) for case in cases_of([piece.cell for piece in pieces]).values()}) == 2
    alone = [by_trial([piece], engine="python") for piece in pieces]
    assert not same_trials(alone[0], alone[2])
    alone = {name: np.concatenate([each[name] for each in alone]) for name in alone[0]}
    for engine in (*ENGINES, "python"):
        assert same_trials(by_trial(pieces, engine=engine), alone)


def test_cells_with_other_counts_tactics_and_house_rules_share_a_program_and_play_as_they_do_alone():
    luck = {"when": "wound", "if": "dice >= 2", "then": "dice = 0", "uses": 1}
    variants = [
        {"name": "plain", "set": {}},
        {"name": "lucky", "set": {"rules.house.luck": luck, "battle.b.breaks_at": 0.3, "b.goons.count": 7}},
        {"name": "picky", "set": {"battle.targeting": "weakest", "battle.front": 2, "a.heroes.count": 1}},
    ]
    sides = {"a": {"heroes": {"count": 3}}, "b": {"goons": {"count": 2}}, "both": {"weapon": "4d6"}}
    study = {"scenario": "battle", "ruleset": "walker", "trials": 60, "variants": variants, **sides}
    alone = [row for each in variants for row in sim.run(study, set={"variant": each["name"]}, engine="python").rows]
    for engine in ENGINES:
        together = sim.run(study, engine=engine)
        assert together.rows == alone and "one at a time" not in " ".join(together.notes)


@EVERY_ENGINE
@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("me.boxes[10**12 * n]", "IndexError"),
        ("me.boxes[n] = 1", "assignment index"),
        ("me.foes[n * 1000].hp", "IndexError"),
        ("[me.d(6) for _ in range(n)][m + 6]", "IndexError"),
        ("n = (2**61 + n) // (n - m)", "ZeroDivisionError"),
        ("me.hp = me.hp * 2**40 * n * 2**30 * m", r"2\^53"),
        ("int(x * 1e300 * 1e300)", "cannot convert"),
        ("me.d(n)", "number of sides"),
        ("me.roll(f'{n * 1000}d6')", "cannot roll"),
    ],
)
def test_a_wild_index_or_number_is_pythons_own_error_at_its_line(engine, line, words):
    with pytest.raises(sim.InputError, match=f"line 3: .*{words}"):
        played([line, "None"], engine)


@EVERY_ENGINE
@pytest.mark.parametrize("loop", ["while n == 6 == m:", "while me.hp > 0:", "for _ in itertools.count():"])
def test_an_endless_loop_is_an_error(monkeypatch, engine, loop):
    monkeypatch.setattr(python, "MOST_TURNS", 1000)
    monkeypatch.setattr(python, "_PATIENCE", 0.05)
    with pytest.raises(sim.InputError, match=r"line [34]: this loop has gone round"):
        played([loop, "    me.blood += 1", "None"], engine)


@EVERY_ENGINE
def test_a_long_loop_that_ends_is_played_out(monkeypatch, engine):
    monkeypatch.setattr(python, "_PATIENCE", 0.001)
    monkeypatch.setattr(vectorized, "_LONG_LOOP", 2**11)
    found = played(["while me.blood < 3000:", "    me.blood += 1", "me.state = 'hurt'", "None"], engine, trials=2)
    assert found.outcome.places("hurt").all() and not found.fallbacks.failures.any()


def test_ctrl_c_stops_machine_code_in_the_middle_of_a_trial(program, folder):
    loops = [
        "if self.edge == 3:",
        "    for _ in range(10**15):",
        "        me.hp = (me.hp * 7 + 1) % 19",
        "me.down = me.hp == 3",
        "None",
    ]
    started = """
from sim.engines import native
def announced(*arguments, run=native._interruptibly):
    print(flush=True)
    return run(*arguments)
native._interruptibly = announced
"""
    (folder / "spin.py").write_text(f"{PRELUDE}{source(loops)}sim.register('spin', Rules){started}")
    (folder / "duel.toml").write_text("scenario = 'duel'\nruleset = 'spin'\nmax_rounds = 1\nrules.edge = 3")
    command = [*program, "run", "duel.toml", "--plugin", "spin.py", "--engine", "native", "--workers", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as running:
        try:
            running.stdout.readline()
            time.sleep(0.3)
            running.send_signal(signal.SIGINT)
            assert running.wait(timeout=60) == 130, running.stderr.read()
        finally:
            running.kill()


def test_without_the_extra_everything_plays_and_a_long_run_mentions_it_once(monkeypatch, command):
    expected = command("run duel --trials 2000 --format json").out
    monkeypatch.setattr(native, "is_installed", lambda: False)
    monkeypatch.setattr(native, "Native", None)
    assert command("run duel --trials 20").err == ""
    monkeypatch.setattr(commands, "_LONG_RUN", 0)
    commands._mention_fast.cache_clear()
    first, second = (command("run duel --trials 2000 --format json") for _ in range(2))
    assert json.loads(first.out)["rows"] == json.loads(expected)["rows"]
    assert ('pip install ".[fast]"' in first.err, second.err) == (True, "")
    refused = command("run duel --engine native")
    assert (refused.code, "needs the extra fast" in refused.err) == (2, True)


@pytest.mark.parametrize(
    ("study", "lanes_pace", "tried", "kept"),
    [
        ("rifts-party", 0.1, ["plain", "optimized"], "optimized"),
        ("duel", 0.1, ["plain", "lanes"], "lanes"),
        ("duel", 0.7, ["plain", "lanes", "optimized"], "lanes"),
        ("duel", 0.9, ["plain", "lanes", "optimized"], "optimized"),
    ],
)
def test_a_long_run_turns_to_the_quickest_code_and_has_the_same_rows(monkeypatch, study, lanes_pace, tried, kept):
    paces, played = {"plain": 1, "optimized": 0.8, "lanes": lanes_pace}, []

    def named(text, is_optimized, compiled=native._compiled):
        name = "lanes" if "<32 x" in text else "optimized" if is_optimized else "plain"
        return compiled(text, is_optimized)._replace(keeper=name)

    def timed(code, times=1):
        yield code, 64
        return paces[code.keeper]

    def noted(stop, function, code, *trials, interruptibly=native._interruptibly):
        played.append(code.keeper)
        return interruptibly(stop, function, code, *trials)

    for name, stand_in in {"_compiled": named, "_timed": timed, "_interruptibly": noted}.items():
        monkeypatch.setattr(native, name, stand_in)
    monkeypatch.setattr(native, "_has_wide_vectors", lambda: True)
    rows = [sim.run(study, trials=300, engine=each).text("csv") for each in ("native", "numpy")]
    assert rows[0] == rows[1] and played == [*tried, kept]


@pytest.mark.parametrize("engine", ENGINES)
def test_rules_that_keep_large_numbers_leave_no_trial_to_python(engine):
    rules = cell(source(["me.hp = 2**40 + n", "None"]), NAMES)["Rules"]
    found = play(pieces_of(rules, 300, max_rounds=1), engine, with_fields=True)
    assert found.outcome.of("figures", "hp").min() > 2**39 and not found.fallbacks.failures.any()


@pytest.mark.parametrize(
    "lines",
    [
        ["me.hp = 2**40", "n"],
        [
            "gold = me.d(6) * 10**9",
            "for _ in range(me.d(2)):",
            "    if self.edge > 9:",
            "        gold //= 2",
            "    me.boxes[min(gold // (2 * 10**9), 2)] += 1",
            "n",
        ],
        ["a, b = me.d(5) * 10**15, 0", "for _ in range(me.d(2)):", "    a, b = a, b + (a > 3 * 10**15)", "b"],
    ],
)
def test_a_large_number_is_exact_wherever_it_is_kept(lines):
    assert compared(cell(source(lines), NAMES)["Rules"], 12, max_rounds=1).slow == []


@pytest.mark.parametrize(
    "case",
    [
        "math.gcd(int(me.blood) + 12, 8)",
        "math.gcd(int(me.blood) + 12 + (n == m == 6), 8)",
        "math.atan2(0.0 * (n - 2), -1.0)",
    ],
    ids=["all alike", "nearly all alike", "zeros of either sign"],
)
def test_numpy_asks_once_only_when_all_trials_ask_the_same(monkeypatch, case):
    monkeypatch.setattr(vectorized, "_FEW", 2)
    assert compared(cell(source(["foe.blood += 1", case]), NAMES)["Rules"], 100, max_rounds=1).slow == []


def test_a_long_chart_of_elifs_plays_on_every_engine():
    chart = [line for face in range(1, 600) for line in (f"elif roll == {face}:", f"    me.hp = me.d({face})")]
    found = compared(cell(source(["roll = me.d(600)", "if not roll:", "    pass", *chart, "n"]), NAMES)["Rules"], 12)
    (note,) = found.slow
    file, line = re.fullmatch(r"(.+), line (\d+): .+ for numpy", note).groups()
    assert "hp" in found.varied and re.match(r" *elif roll == [78]\d:", linecache.getline(file, int(line)))


def test_an_unknown_engine_is_refused():
    with pytest.raises(sim.InputError, match="did you mean 'numpy'"):
        sim.run("duel", engine="numpi")

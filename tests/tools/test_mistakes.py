"""A designer's slips are loud, and his sound plugins are let be. In a slip, `# <-` marks the line to blame."""

import linecache
import re

import pytest

import sim
from sim.engines import python

OWN = """\
import sim
{top}
class Pawn(sim.Figure):
    hp: int = sim.rolled("2d6", "Hit points")
    marks: list[int] = [0, 0]
    {field}

class Mine(sim.System):
    figure = Pawn
    states = ("unhurt", "wounded", "dead")
    bonus: int = sim.setting(0, "Added to damage")

    def act(self, me, foe):
        {act}
        foe.hp -= me.d(6) + self.bonus
        foe.state = "wounded"
        foe.down = foe.hp <= 0

    def recover(self, me, care, horizon_days):
        me.downtime = me.start.hp - me.hp
        {recover}

    {rule}

{end}
"""
HOUSE = """\
import sim
from sim.systems import {base}
{top}
class Mine({base}):
    {rule}

{end}
"""
RUN = "run duel.toml --plugin mine.py --trials 400"


def plugin(base=None, end='sim.register("mine", Mine)', **parts):
    indents = {"top": "", "field": " " * 4, "rule": " " * 4, "act": " " * 8, "recover": " " * 8}
    parts = {name: parts.get(name, "").replace("\n", "\n" + indent) for name, indent in indents.items()}
    return (HOUSE if base else OWN).format(base=base, end=end, **parts)


def walker(rule, **parts):
    return plugin("Walker", rule=rule, **parts)


def at(old, new):
    return plugin().replace(old, f"{new}  # <-")


COUNTER = "global count\ncount += 1  # <-\nfoe.hp -= count % 3"
SLIPS = {
    "an undeclared field": (plugin(act="me.rage = 1  # <-"), "no field 'rage'"),
    "a misspelt field, set": (plugin(act="foe.donw = True  # <-"), "did you mean 'down'"),
    "a misspelt field, read": (plugin(act="foe.hp -= me.mark[0]  # <-"), "did you mean 'marks'"),
    "a misspelt setting, read": (plugin(act="foe.hp -= self.bonsu  # <-"), "did you mean 'bonus'"),
    "a misspelt setting, set": (walker("margin_per_dice = 3  # <-"), "did you mean 'margin_per_die'"),
    "a misspelt setting, with its type": (walker("margin_per_dice: int = 3  # <-"), "did you mean 'margin_per_die'"),
    "a misspelt default": (walker("defaults = {'wound_dye': 8}  # <-"), "did you mean 'wound_die'"),
    "a default out of range": (walker("wound_die = 0  # <-"), "wound_die"),
    "a default of the wrong kind": (plugin(field="luck: int = sim.key('lots', 'Luck')  # <-"), "luck"),
    "a misspelt state, set": (plugin(act="foe.state = 'wonded'  # <-"), "did you mean 'wounded'"),
    "a misspelt state, compared": (plugin(act="if foe.state == 'wonded':  # <-\n    foe.hp -= 1"), "mean 'wounded'"),
    "a state by number": (plugin(act="foe.state = 1  # <-"), "none of the states"),
    "a misspelt verb": (plugin(rule="def end_rond(self, me):  # <-\n    me.hp -= 1"), "did you mean 'end_round'"),
    "another name for a verb": (plugin(rule="def initiative(self, me):  # <-\n    return 1"), "did you mean 'order'"),
    "a misspelt rule": (walker("def wound_dices(self, margin):  # <-\n    return 1"), "did you mean 'wound_dice'"),
    "a setting in a mixin": (
        walker("pass", top="class Mix:\n    wound_die = 8  # <-").replace("(Walker", "(Mix, Walker"), "defaults ="
    ),
    "a verb on the figure": (plugin(field="def end_round(self):  # <-\n    self.hp -= 1"), "belongs in"),
    "a key on the system": (plugin(rule="luck: int = sim.lasting(0)  # <-"), "belongs in the figure"),
    "a figure that is not named": (
        walker("pass", top="class Lucky(Walker.figure):  # <-\n    luck: int = 1"), "figure = Lucky"
    ),
    "a figure of another kind": (walker("figure = Pawn  # <-", top="class Pawn(sim.Figure): pass"), "Walker.figure"),
    "a field without a type": (plugin(field="luck = 3", act="me.luck -= 1  # <-"), "luck: int"),
    "a field without a value": (plugin(field="luck: int  # <-"), "needs a value"),
    "a reserved name": (plugin(field="count: int = 0  # <-"), "another name"),
    "a dict for a field": (plugin(field="wounds: dict = {}  # <-"), "a list of a fixed length"),
    "bad dice in a key": (plugin(field="luck: int = sim.rolled('2d', 'Luck')  # <-"), "2d"),
    "states as one word": (at('states = ("unhurt", "wounded", "dead")', "states = 'dead'"), "different states"),
    "no recover": (at("class Mine(sim.System):", "class Mine(sim.System):").replace("recover", "_x"), "recover(self"),
    "too few arguments": (at("def act(self, me, foe):", "def act(self, me):"), "def act(self, me, foe)"),
    "too many arguments": (walker("def wound_dice(self, me, margin):  # <-\n    return 1"), "wound_dice(self, margin)"),
    "arguments swapped": (at("def act(self, me, foe):", "def act(self, foe, me):"), "def act(self, me, foe)"),
    "a call without me": (walker("def save(self, me, armor):\n    return super().save(armor)  # <-"), "argument"),
    "a fraction in an int": (plugin(act="foe.hp -= me.d(6) / 2  # <-"), "//"),
    "a huge int": (plugin(act="foe.marks[0] = 2**60  # <-"), "2^53"),
    "dice as a number": (plugin(field="bite: sim.Dice = '1d4'", act="foe.hp -= me.bite  # <-"), "'Dice'"),
    "d for roll": (plugin(act="foe.hp -= me.d('2d6')  # <-"), "roll('2d6')"),
    "dice from self": (plugin(act="foe.hp -= self.d(6)  # <-"), "me.d"),
    "a percent for a chance": (plugin(act="me.tries(30)  # <-"), "from 0 to 1"),
    "a division by zero": (plugin(act="foe.hp -= 6 // (me.d(6) - 1)  # <-"), "ZeroDivisionError"),
    "a table that is too short": (plugin(act="foe.hp -= (1, 2, 3)[me.d(3)]  # <-"), "IndexError"),
    "an error in a helper": (plugin(top="def f(n):\n    return {1: 1}[n]  # <-", act="f(me.d(2))"), "KeyError"),
    "a syntax error": (plugin(act="if me.hp = 0: pass  # <-"), "SyntaxError"),
    "an exit on loading": (plugin(top="import sys; sys.exit()  # <-"), "exit"),
    "an exit in a rule": (plugin(top="import sys", act="sys.exit(0)  # <-"), "exit"),
    "an order forgotten": (plugin(rule="def order(self, me):  # <-\n    me.d(20)"), "must return a number"),
    "a downtime returned": (at("def recover(self, me, care, horizon_days):", "def recover(self, me, care, days):")
                            .replace("me.downtime =", "return"), "sets me.downtime"),
    "a downtime below 0": (at("def recover(self, me, care, horizon_days):", "def recover(self, me, care, days):")
                           .replace("= me.start.hp -", "="), "the least is 0"),
    "a number forgotten": (walker("def wound_dice(self, margin):  # <-\n    dice = margin // 4"), "must return"),
    "a number dropped": (plugin(act="foe.hp - 1  # <-"), "store it"),
    "== for =": (plugin(act="foe.down == True  # <-"), "write ="),
    "a slip in a mixin": (
        walker("pass", top="class Mix:\n    def wound_dise(self, margin): pass  # <-").replace("(W", "(Mix, W"),
        "did you mean 'wound_dice'",
    ),
    "a verdict forgotten": (walker("def can_harm(self, weapon, me):  # <-\n    me.vulnerable_to is None"), "return"),
    "a verdict half forgotten": (walker("def defend(self, *blow):  # <-\n    super().defend(*blow)"), "must return"),
    "half a wound die": (walker("def wound_dice(self, margin):  # <-\n    return margin / 4"), "whole number"),
    "half a modifier": (walker("def modifier(self, score):  # <-\n    return score / 4"), "whole number"),
    "half a success": (plugin("Mongoose", rule="def successes(self, *test):  # <-\n    return 1.5"), "whole number"),
    "a metric forgotten": (plugin(rule="@sim.figure_metric  # <-\ndef left(self, me) -> int:\n    me.hp"), "return"),
    "a metric of pairs": (plugin(rule="@sim.figure_metric  # <-\ndef how(self, me):\n    return 1, 2"), "number"),
    "a metric's name taken": (plugin(rule="@sim.figure_metric  # <-\ndef dead(self, me):\n    return 1"), "already"),
    "random": (plugin(top="import random", act="foe.hp -= random.randint(1, 6)  # <-"), "me.d"),
    "randint": (plugin(top="from random import randint", act="foe.hp -= randint(1, 6)  # <-"), "me.d"),
    "random, rarely felt": (
        plugin(top="import random", act="if random.random() < 0.001:  # <-\n    foe.hp = 0"), "me.d"
    ),
    "numpy.random": (plugin(top="import numpy as np", act="foe.hp -= np.random.randint(6)  # <-"), "me.d"),
    "a generator of numpy's": (
        plugin(top="import numpy\nrng = numpy.random.default_rng(1)", act="foe.hp -= rng.integers(6)  # <-"), "me.d"
    ),
    "a global counter": (plugin(top="count = 0", act=COUNTER), "field"),
    "a counter in a list": (plugin(top="seen = [0]", act="seen[0] += 1  # <-\nfoe.hp -= seen[0] % 3"), "field"),
    "a growing list": (plugin(top="seen = []", act="seen.append(1)  # <-\nfoe.hp -= len(seen) % 3"), "field"),
    "a counter on the class": (plugin(rule="n = 0", act="Mine.n += 1  # <-\nfoe.hp -= Mine.n % 3"), "field"),
    "a write to self": (plugin(act="self.bonus += 1  # <-"), "cannot set self.bonus"),
    "a write to start": (plugin(act="me.start.hp += 1  # <-"), "cannot be changed"),
    "start in make": (plugin(rule="def make(self, me):\n    me.hp = me.start.hp  # <-"), "make cannot read"),
    "a list that grows": (plugin(act="me.marks.append(1)  # <-"), "length cannot change"),
    "a figure in a field": (plugin(field="target: int = 0", act="me.target = foe  # <-"), "declared int"),
    "hurt set": (plugin(act="foe.hurt = True  # <-"), "set his state"),
    "a roll in a note": (plugin(act="me.note(f'rolls {me.d(6)}')  # <-"), "note"),
    "an endless loop": (plugin(act="while foe.hp > 0:  # <-\n    me.marks[0] = 1"), "loop"),
    "endless recursion": (walker("def wound_dice(self, margin):\n    return self.wound_dice(margin)  # <-"), "super()"),
    "a method that numbers lack": (walker("def wound_dice(self, margin):\n    return margin.clip(3)  # <-"), "'clip'"),
    "a figure as a list": (walker("def wound(self, me, dice, focus):\n    me[0].down = True  # <-"), "subscriptable"),
    "a note with a keyword": (plugin(act="foe.note('loses {n}', n=1)  # <-"), "keyword argument 'n'"),
    "a method that figures lack": (plugin(act="foe.suffer(1, down=True)  # <-"), "Pawn has no 'suffer'"),
    "a name that is not there to import": (plugin(top="from sim.systems import Ints  # <-"), "ImportError"),
    "an answer that a built-in rule cannot use": (
        plugin("Mongoose", rule="def damp(self, me, boxes, is_stun):  # <-\n    return boxes"), "after damp"
    ),
    "a misspelt default on a later line": (walker("defaults = {\n    'wound_dye': 8,  # <-\n}"), "'wound_die'"),
}  # fmt: skip


@pytest.fixture
def played(command, folder, monkeypatch, one_worker):
    monkeypatch.setattr(python, "MOST_TURNS", 1000)
    monkeypatch.setattr(python, "_PATIENCE", 0.1)

    def played(text, flags=""):
        (folder / "mine.py").write_text(text)
        weapon = {"Walker": "both.weapon = '4d6'", "Mongoose": "both.weapon = '6M'"}
        keys = "".join(line for base, line in weapon.items() if f"({base})" in text)
        (folder / "duel.toml").write_text(f"scenario = 'duel'\nruleset = 'mine'\nmax_rounds = 8\n{keys}")
        return command(f"{RUN} {flags}")

    return played


def assert_blamed(done, text, words):
    (line,) = [number for number, each in enumerate(text.splitlines(), 1) if "# <-" in each]
    assert (done.code, done.out) == (2, "")
    assert re.fullmatch(rf"sim: mine\.py, line {line}: .*{re.escape(words)}.*\n", done.err)
    assert len(done.err) < 260


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_one_line_that_says_where_and_why(played, slip):
    text, words = SLIPS[slip]
    assert_blamed(played(text), text, words)


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    ("act", "words"),
    [("me.rage = 1  # <-", "no field"), ("sys.exit()  # <-", "exit"), (COUNTER, "field"),
     ("foe.hp -= random.randint(0, 1)  # <-", "me.d")],
)  # fmt: skip
def test_so_is_one_that_loading_does_not_meet(played, act, words, workers):
    act = "if self.bonus and me.d(20) == 1:\n    " + act.replace("\n", "\n    ")
    text = plugin(top="import random, sys\ncount = 0", act=act)
    assert played(text, "--trials 9").code == 0
    assert_blamed(played(text, f"--set rules.bonus=1 --workers {workers}"), text, words)


def test_a_slip_in_a_notebook_names_its_cell_and_registers_nothing(monkeypatch):
    text, name = SLIPS["a misspelt field, set"][0], "<ipython-input-3-abc>"
    monkeypatch.setitem(linecache.cache, name, (len(text), None, text.splitlines(True), name))
    with pytest.raises(sim.InputError, match=r"^a notebook cell, line 14: .*'down'"):
        exec(compile(text, name, "exec"), {"__name__": "__main__"})
    with pytest.raises(sim.InputError, match="unknown ruleset"):
        sim.rules("mine")


def test_a_class_that_is_made_by_a_call_and_never_registered_is_checked_too():
    halved = type("Halved", (sim.systems.Walker,), {"wound_dice": lambda self, margin: margin + 0.5})
    with pytest.raises(sim.InputError, match=r"test_mistakes\.py, line \d+: wound_dice must return a whole number"):
        sim.run({"scenario": "injury", "ruleset": halved, "attack": "9d6"}, trials=20)


@pytest.mark.parametrize(
    ("name", "words"), [("x" * 300 + ".py", "no such plugin"), (".", "no such plugin"), ("mine.py", "registers no")]
)
def test_a_file_that_is_no_plugin(command, folder, name, words):
    (folder / "mine.py").write_text(plugin(end=""))
    done = command(f"run duel --plugin {name}")
    assert (done.code, words in done.err) == (2, True)


SOUND = {
    "postponed annotations": "from __future__ import annotations\n" + plugin(
        top="from typing import Literal\nStance = Literal['low', 'high']",
        field="stance: Stance = sim.key('low', 'Guard')\nbite: sim.Dice = sim.key('1d4', 'Teeth')",
        rule="guard: Stance = sim.setting('low', 'Guard')\nclaw: sim.Dice = sim.setting('1d4', 'Claws')",
        act="foe.hp -= me.roll(me.bite if me.stance == self.guard else self.claw)",
    ),
    "a dataclass": "from __future__ import annotations\n" + plugin(
        top="from dataclasses import dataclass\n@dataclass(frozen=True)\nclass Axe:\n    edge: int\nAXE = Axe(2)",
        act="foe.hp -= AXE.edge",
    ),
    "keys of every kind": plugin(
        field="a: float = sim.key(0.5, 'A')\nb: str = sim.key('x', 'B')\nc = sim.key(True, 'C')\n"
        "e: list[int] = sim.key([1, 2], 'E')\nf: int = sim.lasting(0)\ng: float = sim.rolled(3, 'G')\nREACH = 2",
        act="me.a /= 2\nme.b = 'y'\nme.c = not me.c\nme.e[0] += me.REACH\nme.f += 1\nme.g += me.a",
    ),
    "constants and caches": plugin(
        top="import functools\nTABLE = {1: 0, 2: 1}\n@functools.cache\ndef half(n):\n    return n // 2",
        rule="EDGES = (1, 2)\norders = (0, 1)\n_acts = 1",
        act="foe.hp -= TABLE[me.d(2)] + half(me.d(6)) + self.EDGES[0] + self.orders[0] + self._acts",
    ),
    "helpers with names like verbs": plugin(
        rule="def attack(self, me):\n    return me.d(2)\n@staticmethod\ndef recovery(n):\n    return n\n"
        "@property\ndef maker(self):\n    return 1",
        field="def order(self):\n    return self.hp",
        act="foe.hp -= self.attack(me) + self.recovery(1) + self.maker + me.order() % 2",
    ),
    "a mixin": plugin(top="class Bleeding:\n    def end_round(self, me):\n        me.hp -= me.hurt").replace(
        "(sim.System)", "(Bleeding, sim.System)"
    ),
    "another ruleset's state in a list": plugin(act="if foe.state in ('coma', 'dead'):\n    return"),
    "a built-in figure with more": walker(
        "figure = Lucky\nwound_die = 8\ndef save(self, target, armor):\n    target.luck -= 1\n"
        "    return super().save(target, armor) + max(target.luck, 0)",
        top="class Lucky(Walker.figure):\n    luck: int = sim.lasting(sim.key(3, 'Luck'))\n    attacks = 2",
    ),
    "a whole float, and a number for a verdict": walker(
        "def wound_dice(self, margin):\n    return margin // 2.5\ndef can_harm(self, weapon, me):\n    return 1"
    ),
    "a metric that is sometimes None": plugin(
        rule="@sim.figure_metric\ndef left(self, me):\n    if not me.down:\n        return me.hp"
    ),
}  # fmt: skip


@pytest.mark.parametrize("kind", SOUND)
def test_a_sound_plugin_is_translated(played, kind):
    done = played(SOUND[kind], "--workers 2")
    assert (done.code, done.err, "one at a time" in " ".join(done.out.split())) == (0, "", False)


def test_one_that_hides_in_a_rule_known_to_be_slow(played):
    text = plugin(top="count = 0", act="print(end='')\nif self.bonus:\n    " + COUNTER.replace("\n", "\n    "))
    assert_blamed(played(text, "--set rules.bonus=1"), text, "field")


def test_a_cache_of_his_own_is_slow_but_sound(played, command):
    done = played(plugin(top="known = {}", act="foe.hp -= known.setdefault(me.hp, me.hp % 3)"))
    for out in (done.out, command("conform mine --plugin mine.py").out):
        assert " ".join(out.split()).count("mine.py, line 14: setdefault may change something") == 1

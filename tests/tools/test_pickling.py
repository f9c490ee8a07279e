"""Workers play the very rules that this process holds, however they were written."""

import importlib
import linecache
import pickle
import sys
import threading
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import pytest

import sim
from sim.montecarlo.pickling import Shipper
from sim.montecarlo.workers import in_order, local_workers
from sim.systems import Model, Walker

pytestmark = pytest.mark.usefixtures("one_worker")

STUDY = {"scenario": "injury", "ruleset": "mine", "attack": "4d6", "trials": 500}
PLUGIN = """
import functools, sim
from sim.systems import Walker
{top}

class Mine(Walker):
    def wound_dice(self, margin):
        {body}

sim.register("mine", Mine)
"""


@pytest.fixture
def module(folder, monkeypatch):
    """Writes a module and imports it, or reloads it."""
    monkeypatch.syspath_prepend(folder / "site-packages")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    names = set()

    def module(path, text):
        file = folder / f"{path}.py"
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)
        names.add(file.stem)
        importlib.invalidate_caches()
        linecache.checkcache()
        if file.stem in sys.modules:
            return importlib.reload(sys.modules[file.stem])
        return importlib.import_module(file.stem)

    yield module
    for name in names:
        del sys.modules[name]


def agreed_rows():
    rows = sim.run(STUDY, workers=2).rows
    assert rows == sim.run(STUDY, workers=1).rows
    return rows


def on_a_worker(function, job):
    with local_workers(1) as executor:
        ((_, result),) = in_order(executor, 1, function, [job])
    return result


@pytest.mark.parametrize("path", ["mine", "site-packages/mine"])
def test_a_reloaded_plugin_plays_its_new_rule(module, path):
    module(path, PLUGIN.format(top="", body="return margin // 9 + 1"))
    old = agreed_rows()
    module(path, PLUGIN.format(top="", body="return margin // 2 + 1"))
    assert agreed_rows() != old


@pytest.mark.parametrize(("top", "inside"), [("import helper", ""), ("", "import helper; ")])
def test_so_does_one_whose_helper_was_reloaded(module, top, inside):
    module("helper", "PER_DIE = 9")
    module("mine", PLUGIN.format(top=top, body=f"{inside}return margin // helper.PER_DIE + 1"))
    old = agreed_rows()
    module("helper", "PER_DIE = 2")
    assert agreed_rows() != old


def test_a_constant_that_is_changed_and_changed_back(module):
    mine = module("mine", PLUGIN.format(top="PER_DIE = 9", body="return margin // PER_DIE + 1"))
    old = agreed_rows()
    mine.PER_DIE = 2
    assert agreed_rows() != old
    mine.PER_DIE = 9
    assert agreed_rows() == old


def test_a_plugin_file_with_a_cached_function(folder):
    top = "@functools.lru_cache\ndef factorial(n):\n    return n * factorial(n - 1) if n else 1"
    (folder / "mine.py").write_text(PLUGIN.format(top=top, body="return margin // factorial(2) + 1"))
    sim.load_plugin("mine.py")
    assert agreed_rows() != sim.run(STUDY | {"ruleset": "walker"}).rows


def test_what_cannot_travel_is_a_short_error():
    lock = threading.Lock()

    class Mine(Walker):
        def wound_dice(self, margin):
            return margin + lock.locked()

    sim.register("mine", Mine)
    with pytest.raises(sim.InputError, match=r"cannot be sent to workers .*lock.*--workers 1"):
        sim.run(STUDY, workers=2)


def test_a_worker_can_read_the_source_of_a_notebooks_cell(monkeypatch):
    for text in ("def rule():\n    return 1\n", "def rule():\n    return 2\n"):
        monkeypatch.setitem(linecache.cache, "<cell 1>", (len(text), None, text.splitlines(True), "<cell 1>"))
        cell = {}
        exec(compile(text, "<cell 1>", "exec"), cell)
        assert on_a_worker(lambda rule: "".join(linecache.getlines(rule.__code__.co_filename)), cell["rule"]) == text


class Counter:
    def __set_name__(self, owner, name):
        self.name = name

    def __get__(self, figure, owner):
        return f"{self.name} of {owner.__name__}"


class Pawn:
    def __init_subclass__(cls):
        cls.counters = [name for name, value in vars(cls).items() if isinstance(value, Counter)]


class Hero(Pawn):
    luck = Counter()

    @cached_property
    def level(self):
        return 3


class Deck(Model):
    cards: int = 52

    def deal(self):
        return Hero()


def test_classes_keep_their_hooks_descriptors_and_checks():
    def look(job):
        deck, hero = job
        return type(deck.deal()) is type(hero), hero.counters, hero.luck, hero.level, type(deck)(cards="54").cards

    assert on_a_worker(look, (Deck(), Hero())) == (True, ["luck"], "luck of Hero", 3, 54)


def test_enums_named_tuples_and_dataclasses_travel():
    class Stance(IntEnum):
        LOW = 1
        HIGH = 2

        def other(self):
            return Stance(3 - self)

    class Blow(NamedTuple):
        stance: Stance
        damage: int = 4

    @dataclass(frozen=True, slots=True)
    class Axe:
        blow: Blow

    def look(axe):
        return axe == Axe(Blow(Stance.LOW)), axe.blow.stance.other().name, axe.blow._replace(damage=5).damage

    assert on_a_worker(look, Axe(Blow(Stance.LOW))) == (True, "HIGH", 5)


def test_a_class_is_pickled_once_a_run_and_opened_once_a_worker():
    pickled = []

    class Witness:
        def __reduce__(self):
            pickled.append(self)
            return int, ()

    class Mine:
        witness = Witness()

    shipper = Shipper()
    first, second = (pickle.loads(shipper.pack(type, Mine())) for _ in range(2))
    assert first is second is not Mine
    assert len(pickled) == 1

"""A plugin's metric that gives a word, and the trace of what a plugin's rules change."""

import enum
from typing import Literal

import pytest

import sim
from sim.engines import native
from sim.systems import Walker

ENGINES = ["python", "numpy", *(["native"] if native.is_installed() else [])]


class Mood(enum.Enum):
    CALM = 1
    SHAKEN = "shaken"


class Gambler(Walker.figure):
    luck: int = 2
    item_names = {"scores": ("spd", "ps", "pe", "pp")}


class Fates(Walker):
    figure = Gambler

    def wound(self, me, dice, focus):
        if me.luck:
            me.luck -= 1
            me.scores[3] += 1
        super().wound(me, dice, focus)

    @sim.figure_metric
    def fate(self, me):
        """How it ends"""
        if me.downtime == 0.125:
            return "a marvel"
        if me.dead:
            return "buried"
        return "abed" if me.hurt else "fine"

    @sim.figure_metric
    def last_state(self, me) -> str:
        return me.state

    @sim.figure_metric
    def mood(self, me) -> Mood | None:
        if me.dead:
            return None
        return Mood.SHAKEN if me.d(2) == 1 else Mood.CALM

    @sim.fight_metric
    def blood(self, a, b) -> Literal["ours", "none"]:
        return "ours" if a[0].hurt else "none"


HIT = {"scenario": "injury", "ruleset": Fates, "attack": "laser pistol", "trials": 200}


def test_each_word_has_its_share():
    result = sim.run(HIT)
    assert result.value("fate.buried") == result.value("dead") > 0
    assert result.value("fate.a marvel") == 0
    assert result.value("last_state.severe") is not None
    assert result.value("mood.CALM") + result.value("mood.shaken") == pytest.approx(1)
    assert [row["metric"] for row in sim.run(HIT, "mood").rows] == ["mood.CALM", "mood.shaken"]
    spread, fates = result.distribution("fate"), result.figures(columns="fate")["fate"]
    assert dict(zip(spread["value"], spread["count"], strict=True)) == fates.astype(str).value_counts().to_dict()
    bars = result.plot("fate").axes[0].containers
    assert {each.get_label(): each[0].get_width() for each in bars} == pytest.approx(
        fates.value_counts(normalize=True).to_dict()
    )


def test_words_are_the_same_on_every_engine_and_translate():
    duel = {"scenario": "duel", "ruleset": Fates, "both": {"weapon": "8d6"}, "trials": 60}
    first, *others = (sim.run(duel, engine=engine) for engine in ENGINES)
    assert all(each.rows == first.rows and not each.notes for each in others)
    assert 0 < first.value("blood.ours") == first.value("a.hurt") < 1


def test_a_campaign_gives_each_words_share_of_the_games():
    result = sim.run(
        {"scenario": "campaign", "ruleset": Fates, "both": {"weapon": "12d6"}, "trials": 20}, set={"campaign.days": 30}
    )
    assert result.value("a.fate.buried") == result.value("a.dead") > 0


def test_a_word_that_was_not_foreseen_says_how_to_list_it():
    class Narrow(Walker):
        @sim.figure_metric
        def fate(self, me) -> Literal["fine"]:
            return "abed" if me.hurt else "fine"

    with pytest.raises(sim.InputError, match=r"fate returned 'abed'.*Literal"):
        sim.run(HIT | {"ruleset": Narrow})


def test_the_trace_tells_what_a_plugin_changes_and_does_not_repeat_the_built_in_rules():
    trace = sim.trace(HIT, where="hurt", set={"target.pp": 10})
    changes = [row["text"] for row in trace.rows if " goes from " in row["text"]]
    assert changes == ["luck goes from 2 to 1", "scores.pp goes from 10 to 11"]
    assert any(row["text"].startswith("loses") for row in trace.rows)

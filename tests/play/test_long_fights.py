"""Unless a study gives `max_rounds`, a fight is played out wherever anyone can be hurt."""

import pytest
from table import Trial, assert_mean, trials
from toy import Toy

import sim
from sim.play.scouting import ROUNDS_TO_HURT
from sim.systems import Mongoose

CHAIN_MAIL = {"scenario": "duel", "ruleset": "walker", "both": {"weapon": "long sword", "armor": "chain mail"}}
PACIFISTS = {"scenario": "duel", "ruleset": Toy}


def rounds_begun(study):
    return sum(event["text"] == "begins" for event in Trial(study | {"ruleset": Counted}, {}).events) // 2


class Counted(Toy):
    def begin_round(self, me):
        me.note("begins")


def test_two_heroes_in_chain_mail_fight_it_out():
    found = trials(CHAIN_MAIL, 1000)
    assert_mean(found["a.win"], 0.5)
    assert found["stalled"].mean() < 0.003 and (found["rounds"] > 240).mean() > 0.4


def test_where_nobody_is_ever_hurt_the_fights_are_soon_cut_off():
    assert rounds_begun(PACIFISTS) == ROUNDS_TO_HURT
    assert sim.run(PACIFISTS, trials=50).value("stalled") == 1


def test_max_rounds_that_is_given_is_played_in_full():
    assert rounds_begun(PACIFISTS | {"max_rounds": 2500}) == 2500


class Toughened(Mongoose):
    def make(self, me):
        super().make(me)
        me.body += self.successes(me, 2, 4, "resist")


@pytest.mark.parametrize("engine", ["python", "numpy"])
def test_scouting_leaves_no_fight_going_on_as_the_figures_are_made(engine):
    house = {"more": {"when": "test", "then": "successes += 1"}}
    study = {"scenario": "duel", "ruleset": Toughened, "rules": {"house": house}, "trials": 20}
    scouted, unscouted = (sim.run(study | more, engine=engine).rows for more in ({}, {"max_rounds": 10_000}))
    assert scouted == unscouted

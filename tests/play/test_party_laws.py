"""What must hold of any battle or campaign, tried on generated ones under every ruleset and two plugins."""

from pathlib import Path
from random import Random
from runpy import run_path

import numpy as np
import pytest
from odd_studies import odd_study, some
from table import by_trial, cells_of, same_trials, trials

from sim.dice import Log
from sim.play import Piece
from sim.plugins.registry import BUILT_IN, RULESETS

PLUGINS = {"hit-points": "hit_points.py", "death-saves": "death_saves.py"}
SEEDS = {
    "walker": [0, 1, 2],
    "palladium": [0, 1, 2],
    "sr2": [0],
    "mongoose": [1, 2],
    "mongoose-daily": [3],
    "hit-points": [0, 1],
    "death-saves": [2, 3],
}
"""Rulesets that take the same keys have different seeds, since one seed would give them all the same study."""
each_study = pytest.mark.parametrize(
    ("ruleset", "seed"), [(ruleset, seed) for ruleset, own in SEEDS.items() for seed in own], indirect=["ruleset"]
)


@pytest.fixture(params=[*BUILT_IN, *PLUGINS])
def ruleset(request):
    if request.param in PLUGINS:
        run_path(str(Path(__file__).parents[2] / "examples" / PLUGINS[request.param]))
    return request.param


def odd_duel(random, ruleset):
    """With figures who may withdraw or tend, and care of one side's own."""
    study = {"scenario": "duel", "ruleset": ruleset, "a": {}, "b": {}, "care": {}, "max_rounds": 12}
    if ruleset in BUILT_IN:
        study = odd_study(random, ruleset, "duel")
    conduct = {"withdraws_at": RULESETS[ruleset].states[1:], "tends": [{"delay_hours": 0}, {"level": "intensive"}]}
    for side in "ab":
        study[side] |= some(random, conduct, 0.5)
        study["care"] |= some(random, {side: [{"level": "rest"}, {"delay_hours": 30}]})
    return study


def odd_tactics(random):
    options = {
        "targeting": ["focus", "weakest"],
        "front": [1, 2],
        "breaks_at": [0, 0.3, 0.5, 1],
        "holds": [0.5, 1],
        "if_beaten": ["abandoned", "killed"],
    }
    return {side: some(random, options, 0.6) for side in "ab"} | some(random, {"surprise": ["a", "b"]})


def odd_battle(random, ruleset):
    first, second = odd_duel(random, ruleset), odd_duel(random, ruleset)
    sides = {side: {"one": first[side] | {"count": random.randint(1, 3)}, "two": second[side]} for side in "ab"}
    return first | sides | {"scenario": "battle", "battle": odd_tactics(random)}


def odd_calendar(random):
    return {"days": 15} | some(random, {"days_between_games": [5.5], "fights_per_game": [2], "stable": [2]}, 0.5)


def as_groups(study):
    return study | {side: {"one": study[side]} for side in "ab"}


def unnamed(found):
    return {name.replace(".one.", "."): values for name, values in found.items()}


@each_study
def test_one_against_one_is_the_duel_in_every_trial(ruleset, seed):
    study = odd_duel(Random(seed), ruleset)
    duelled, fought = trials(study, 200), unnamed(trials(as_groups(study) | {"scenario": "battle"}, 200))
    assert duelled.keys() - fought.keys() == {"first_blood_wins"}
    assert same_trials(duelled, fought)


@each_study
def test_a_party_of_one_is_the_lone_campaign_in_every_trial(ruleset, seed):
    random = Random(seed)
    study = odd_duel(random, ruleset) | {"scenario": "campaign", "campaign": odd_calendar(random)}
    study["battle"] = odd_tactics(random)
    alone, party = trials(study, 50), unnamed(trials(as_groups(study), 50))
    assert party.keys() - alone.keys() == {"full_party", "a.games_missed", "a.deaths"}
    assert same_trials(alone, party)
    assert np.array_equal(party["a.deaths"], alone["deaths"])


@each_study
def test_every_battle_ends_and_its_fates_agree_with_its_verdict(ruleset, seed):
    study = odd_battle(Random(seed), ruleset)
    found = trials(study, 200)
    assert (found["a.win"].astype(int) + found["b.win"] + found["draw"] == 1).all()
    assert np.array_equal(np.isnan(found["rounds"]), found["stalled"] | found["stalemate"])
    for side, other in ("ab", "ba"):
        fled, left_behind, dead, down = (found[f"{side}.{what}"] for what in ("fled", "left_behind", "dead", "down"))
        assert (left_behind <= np.minimum(down, 1 - fled + 1e-9) * found[f"{other}.win"]).all()
        assert not (found[f"{side}.broke"] & (found[f"{side}.win"] | (fled == 0))).any()
        assert np.array_equal(found[f"{side}.all_ready_by.1"], found[f"{side}.ready_by.1"] == 1)
        if study["battle"][side].get("if_beaten") == "killed":
            assert (dead >= left_behind).all()


@each_study
def test_every_campaign_ends_with_books_that_balance_and_is_the_same_in_plain_python(ruleset, seed):
    random = Random(seed)
    plan = odd_calendar(random) | some(random, {"quorum": [2], "encounters": [[["two"], ["one", "two"], ["one"]]]}, 0.7)
    (cell,) = cells_of(odd_battle(random, ruleset) | {"scenario": "campaign", "campaign": plan})
    found = by_trial([Piece(cell, 0, 40)])
    played = np.round((1 - found["games_missed"]) * cell.setup.scenario.games)
    assert (played <= found["fights"]).all() and (found["fights"] <= played * plan.get("fights_per_game", 1)).all()
    assert (found["fights_won"] <= found["fights"]).all()
    assert np.array_equal(found["deaths"], found["a.one.deaths"] + found["a.two.deaths"])
    assert np.array_equal(found["deaths_per_fight"], found["deaths"] / found["fights"])
    assert (found["games_missed"] <= found["a.two.games_missed"]).all()
    assert (found["full_party"] <= 1 - found["a.two.games_missed"] + 1e-9).all()
    for trial in (0, 39):
        traced = by_trial([Piece(cell, trial, trial + 1)], Log())
        assert same_trials(traced, {name: values[trial : trial + 1] for name, values in found.items()})


def with_specials(study, uses):
    special = {"uses": uses, "targets": 2}
    return study | {side: study[side] | {"one": study[side]["one"] | {"specials": {"sweep": special}}} for side in "ab"}


@each_study
def test_an_evening_of_one_fight_is_the_battle_in_every_trial(ruleset, seed):
    study = with_specials(odd_battle(Random(seed), ruleset), uses=1)
    evening = study | {"scenario": "evening", "evening": {"encounters": [["one", "two"]]}}
    battles, evenings = trials(study, 25, "python"), trials(evening, 25, "python")
    assert {"a.win", "a.one.downtime", "a.two.left_behind"} <= battles.keys() & evenings.keys()
    assert same_trials(battles, evenings)
    assert np.array_equal(evenings["fight.1.won"], battles["a.win"])


def test_a_special_with_no_uses_changes_nothing(ruleset):
    study = {"scenario": "battle", "ruleset": ruleset, "max_rounds": 12}
    study |= {side: {"one": {}, "two": {"count": 2}} for side in "ab"}
    plain, unused, used = (trials(each, 25, "python") for each in (study, *(with_specials(study, n) for n in (0, 3))))
    assert same_trials(plain, unused)
    assert not same_trials(plain, used)


def test_never_playing_hurt_changes_nothing(ruleset):
    def campaigns(**plan):
        study = {"scenario": "campaign", "ruleset": ruleset, "max_rounds": 30, "care": {"delay_hours": 48}}
        return trials(study | {"campaign": {"days": 1, "days_between_games": 0.25, **plan}}, 30, "python")

    assert same_trials(campaigns(), campaigns(plays_at="never"))
    assert campaigns(plays_at=RULESETS[ruleset].states[-2])["played_hurt"].any()

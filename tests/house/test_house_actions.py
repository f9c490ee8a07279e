"""Counters, changes to a figure, actions, the moments of every ruleset, and recipes."""

import pytest
from table import Trial, cells_of

import sim
from sim.errors import InputError
from sim.play import Piece, play
from sim.plugins.registry import BUILT_IN
from sim.questions.conform import compare_engines
from sim.systems.house.recipes import recipes_for

NO_HITS = {"strike": 1}


def rule(when, then, condition="true", **more):
    return {"when": when, "then": then, "if": condition, **more}


def duel(house, ruleset="walker", counters=None, **tables):
    rules = {"house": house, "counters": counters or {}}
    both = {"attributes": 10, "attacks": 1} if ruleset in ("walker", "palladium") else {}
    return {"scenario": "duel", "ruleset": ruleset, "max_rounds": 1, "both": both, "rules": rules} | tables


def opening(then, ruleset, script, **a):
    """A duel in which something is done to a as it opens."""
    return Trial(duel({"x": rule("fight", then, "target.side == 'a'")}, ruleset, a=a), script)


def test_under_walker_harm_is_wound_dice_and_heal_goes_to_the_worst_loss():
    script = {"which attribute": [1], "wound die": [6, 5], "which attribute next": [2]} | NO_HITS
    trial = opening("harm(target, 2); heal(target, 10)", "walker", script)
    assert trial.told("state: (.*)") == ["minor", "wounded"]
    assert trial.told("has Spd, PS, PE and PP of (.*)") == ["10, 10, 10, 9"]
    assert (trial["a.hurt"], trial["a.down"]) == (1, 0)
    assert opening("harm(target, 1)", "walker", {}, hero=False)["a.dead"]


def test_a_rule_reads_a_runners_injury_modifier_on_every_engine():
    hurt = rule("fight", "harm(target, roll('1d6')); target.felt = target.injury_modifier")
    study = duel({"x": hurt}, "sr2", {"felt": 0}, b={"pain_tolerance": 6})
    for engine in ("python", "numpy"):
        result = sim.run(study, trials=60, workers=1, engine=engine)
        assert 1.4 < result.value("a.felt") < 2.3 and result.value("b.felt") == 0
    assert not play([Piece(cells_of(study)[0], 0, 5)], engine="numpy").slow_lines()


def test_under_palladium_harm_skips_sdc_and_heal_wakes_him():
    trial = opening("harm(target, 12); heal(target, 5)", "palladium", NO_HITS, hit_points=10, sdc=7)
    assert trial.told(r"has (\d+) S.D.C. and (-?\d+)") == [(7, -2), (7, 3)]
    assert trial.state("a") == "wounded"


def test_a_bruise_takes_sdc_and_then_hit_points_whatever_his_armor():
    trial = opening(
        "bruise(target, 5); bruise(target, 5)", "palladium", NO_HITS, hit_points=10, sdc=7, armor="9 M.D.C."
    )
    assert trial.told(r"has (\d+) S.D.C. and (-?\d+)") == [(2, 10), (0, 7)]


def test_a_plugins_own_helper_called_bruise_does_not_hide_the_action():
    class Mine(sim.systems.Palladium):
        def bruise(self, me):
            return me.pe

    study = duel({"x": rule("fight", "bruise(target, 9000)")}, "palladium")
    assert sim.run(study | {"ruleset": Mine}, trials=3).value("a.dead") == 1


@pytest.mark.parametrize("ruleset", ["walker", "palladium"])
def test_one_who_is_healed_whole_loses_no_time(ruleset):
    trial = opening("harm(target, 1); heal(target, 50)", ruleset, NO_HITS)
    assert (trial.state("a"), trial["a.hurt"], trial["a.downtime"]) == ("unhurt", 1, 0)


def test_in_shadowrun_harm_is_undamped_and_one_healed_whole_still_counts_as_hurt():
    trial = opening("harm(target, 11); heal(target, 50)", "sr2", {"melee": 0}, trauma_damper=True)
    assert trial.told(r"has (\d+) physical and (\d+)") == [(11, 0), (0, 0)]
    assert (trial["a.hurt"], trial["a.down"], trial["a.downtime"]) == (1, 0, 0)


def test_actions_do_nothing_to_the_dead_or_at_no_points_and_such_a_rule_is_named():
    house = {"kill": rule("fight", "kill(target); heal(target, 9)"), "idle": rule("fight", "harm(target, 0)")}
    result = sim.run(duel(house), trials=3)
    assert [result.value(name) for name in ("a.dead", "took_effect.kill", "fired.idle")] == [1, 2, 2]
    assert "House rules: kill fired twice a duel; idle fired twice a duel and changed nothing." in result.notes


def test_flee_and_maim():
    trial = opening("maim(target); flee(target)", "walker", {})
    assert [trial[name] for name in ("a.maimed", "a.fled", "a.hurt", "b.win")] == [1, 1, 0, 1]


def test_a_turn_can_be_spent_on_the_worst_hurt_ally_and_a_lone_figure_has_none():
    house = {
        "hurt": rule("fight", "harm(target, target.level)", "target.level > 1"),
        "aid": rule("turn", "heal(ally, 1); acts = false", "ally.hurt and target.level == 1"),
    }
    party = {"medic": {}, "grazed": {"level": 2, "hit_points": 9}, "bleeding": {"level": 5, "hit_points": 9}}
    trial = Trial(duel(house, "palladium", scenario="battle", a=party, b={"one": {}}), NO_HITS)
    assert [event["who"] for event in trial.events if event["text"] == "house rule aid: heal 1"] == ["a.bleeding"]
    assert sorted(trial.rollers("strike")) == ["a.bleeding", "a.grazed", "b.one"]


def test_a_counter_is_a_key_and_a_metric_and_only_one_that_lasts_outlives_the_game():
    house = {"x": rule("fight", "target.games += 1; target.fights += 1; target.strike += 1")}
    counters = {"games": {"start": 10, "lasts": True}, "fights": 0}
    plan = {"days": 14, "fights_per_game": 2}
    trial = Trial(duel(house, counters=counters, scenario="campaign", campaign=plan, a={"fights": 100}), NO_HITS)
    assert trial.told(r"house rule x: games goes from \d+ to (\d+)", who="a") == [11, 12, 13, 14]
    assert trial.told(r"house rule x: strike goes from \d+ to (\d+)", who="a") == [1, 2, 1, 2]
    assert (trial["a.games"], trial["a.fights"]) == (13, 102)


def test_a_changed_key_stays_within_its_range():
    trial = opening("target.attacks -= 5; target.scale = 9", "walker", NO_HITS)
    assert trial.told(r"house rule x: (\w+) goes from \d+ to (\d+)") == [("attacks", 0), ("scale", 5)]


def test_karma_rerolls_failures_in_a_fight_and_never_in_recovery():
    house = {"karma": rule("test", "successes += test(dice - successes, tn)", "kind != 'melee'")}
    trial = Trial(duel(house, "sr2", b={"weapon": "9M", "skill": 9}), {"melee": 0, "shot": 3, "dodge": 0, "resist": 1})
    assert (2, 9) in trial.tests("house rule karma")
    assert not [event for event in trial.events if event["when"] == "Recovery" and "karma" in event["text"]]


def test_overkill_adds_a_box_for_two_spare_successes():
    case = {"scenario": "injury", "ruleset": "sr2", "attack": {"damage": "9S", "successes": 8}}
    trial = Trial(case | {"rules": {"recipes": {"overkill": True}}}, {"resist": 1})
    assert trial.told(r"has (\d+) physical and")[-1] == 12


@pytest.mark.parametrize(
    ("rules", "path"),
    [
        ({"recipes": {"medkit": True}}, "rules.recipes.medkit.kits"),
        ({"counters": {"kits": 1}}, "rules.counters.kits.start"),
    ],
)
def test_a_key_can_be_swept_inside_a_shorthand(rules, path):
    study = {"scenario": "duel", "ruleset": "walker", "rules": rules, "sweep": {path: [0, 9]}, "max_rounds": 1}
    none, nine = (row["value"] for row in sim.run(study, "a.kits", trials=20).rows)
    assert none == 0
    assert nine > 4


def test_a_counter_may_be_given_where_only_some_cells_have_it(folder):
    (folder / "kits.toml").write_text('extends = "walker"\nrecipes.medkit = true')
    study = {"scenario": "duel", "a": {"kits": 3}, "sweep": {"ruleset": ["walker", "kits.toml"]}}
    result = sim.run(study, "a.kits", trials=2)
    assert [(row["ruleset"], row["value"]) for row in result.rows] == [("kits.toml", 3)]


@pytest.mark.parametrize(
    ("rules", "problem"),
    [
        ({"counters": {"strike": 0}}, "a figure has strike already"),
        ({"counters": {"dead": 0}}, "counters.dead: this name is taken"),
        ({"counters": {"kits": 0.5}}, "counters.kits: expected a whole number"),
        ({"counters": {"kits": {"last": True}}}, "did you mean 'lasts'"),
        ({"house": {"x": rule("fight", "target.pe = 3")}}, "'target.pe' cannot be changed"),
        ({"house": {"x": rule("fight", "target.down = true")}}, "'target.down' cannot be changed"),
        ({"house": {"x": rule("fight", "hael(target, 1)")}}, "no action 'hael'; did you mean 'heal'"),
        ({"house": {"x": rule("fight", "harm(ally, 1)")}}, "'ally' is no figure at this moment"),
        ({"house": {"x": rule("fight", "harm(target)")}}, r"write harm\(target, 2\)"),
        ({"house": {"x": rule("recovery", "heal(target, 1)")}}, "too late to heal"),
        ({"house": {"x": rule("fight", "kits = 1")}, "counters": {"kits": 0}}, "target.kits"),
        ({"recipes": {"karma": True}}, "recipes.karma: Walker has no such recipe"),
        ({"recipes": {"bleeding": {"chanse": 1}}}, "did you mean 'chance'"),
    ],
)
def test_a_slip_is_refused_in_words(rules, problem):
    with pytest.raises(InputError, match=problem):
        cells_of({"scenario": "duel", "ruleset": "walker", "rules": rules})


def test_a_plugin_without_heal_is_told_what_to_write(root):
    sim.load_plugin(root / "examples/traveller.py")
    with pytest.raises(InputError, match=r"give it a method heal\(self, me, points\)"):
        cells_of(duel({"x": rule("turn", "heal(target, 1)")}, "traveller"))


@pytest.mark.parametrize("ruleset", ["walker", "palladium", "mongoose"])
def test_all_the_recipes_translate_together_and_take_effect_on_every_engine(ruleset):
    recipes = dict.fromkeys(recipes_for(BUILT_IN[ruleset]), True)
    both = (
        {"weapon": "9S", "armor": "2/2", "skill": 7}
        if ruleset == "mongoose"
        else {"weapon": "4d6", "armor": "soft leather"}
    )
    study = {"scenario": "campaign", "ruleset": ruleset, "both": both, "rules": {"recipes": recipes}, "max_rounds": 30}
    study |= {
        "a": {"three": {"count": 3}},
        "b": {"two": {"count": 2}},
        "campaign": {"days": 400, "days_between_games": 200},
    }
    study["campaign"]["fights_per_game"] = 3
    (cell,) = cells_of(study)
    slow, outcome = compare_engines([Piece(cell, 0, 40)], ["numpy", "native"])
    assert slow == []
    assert outcome.listed("trial", "took_effect").any(axis=(1, 2)).all()

import json

import icepool
import numpy as np
import pytest

import sim
from sim.systems import System, Walker


@pytest.fixture
def traveller(root):
    sim.load_plugin(root / "examples/traveller.py")


@pytest.mark.parametrize("dice", [3, 4])
def test_travellers_first_wound(traveller, dice):
    fresh = {"strength": 7, "dexterity": 7, "endurance": 7}
    result = sim.run({"scenario": "injury", "ruleset": "traveller", "target": fresh, "attack": f"{dice}d6"})
    exact = dice @ icepool.d6 // 7
    for gone, state in enumerate(["wounded", "unconscious", "serious", "dead"]):
        chance = float(exact.probability(gone))
        assert abs(result.value(f"state.{state}") - chance) <= 5 * (chance * (1 - chance) / 100_000) ** 0.5


@pytest.mark.parametrize(
    ("ruleset", "weapon"), [("traveller", "3D"), ("walker", "2d6 MD"), ("palladium", "9d6"), ("mongoose", "9S")]
)
def test_sound_systems_conform(traveller, ruleset, weapon):
    assert sim.conform(ruleset, {"weapon": weapon}, attack=weapon) is None


class OwnDice(Walker):
    def wound_dice(self, margin):
        return np.random.default_rng(0).integers(1, 9, len(margin))


class RollsTwice(Walker):
    def save(self, target, armor):
        return np.maximum(super().save(target, armor), super().save(target, armor))


class Undead(Walker):
    def resolve(self, target, damage, save, focus):
        target[save < damage].suffer(5, down=False)


@pytest.mark.parametrize(
    ("system", "fault"), [(OwnDice, "played alone"), (RollsTwice, "made twice"), (Undead, "the dead are down")]
)
def test_unsound_systems_do_not(system, fault):
    sim.register("mine", system)
    with pytest.raises(AssertionError, match=fault):
        sim.conform("mine", {"weapon": "3d6", "attacks": 1})


def test_one_overridden_method_changes_one_rule(command, root):
    line = f"compare injury --plugin '{root}/examples/gritty.py' --change ruleset=gritty --trials 2000 --format json"
    rows = json.loads(command(line).out)["rows"]
    assert {row["verdict"] for row in rows if row["metric"] == "hurt"} == {"no change"}
    assert "up" in {row["verdict"] for row in rows if row["metric"] == "down"}


def test_a_new_system_gets_every_command(traveller):
    study = {"scenario": "duel", "ruleset": "traveller", "trials": 2000}
    assert sim.sensitivity(study, "a.downtime_mean").rows[0]["value"] != 0
    assert sim.trace(study, where="b.down").outcome["a.win"]
    assert sim.tune(study | {"tune": {"metric": "a.win", "target": 1, "vary": {"a.skill": [0, 4]}}}).best == {
        "a.skill": 4
    }
    assert "to_hit" in sim.rules("traveller").text()


@pytest.mark.parametrize(
    ("body", "last", "message"),
    [
        ("pass", "sim.regster()", "mine.py, line 5: AttributeError"),
        ("pass", "", "registers no ruleset"),
        ("margin_per_die = 3", "", "write defaults = "),
        ("def wound_dices(self, margin): pass", "sim.register('mine', Mine)", "did you mean 'wound_dice'?"),
    ],
)
def test_a_broken_plugin_is_named_with_its_cause(command, folder, body, last, message):
    (folder / "mine.py").write_text(
        f"import sim\nfrom sim.systems import Walker\nclass Mine(Walker):\n  {body}\n{last}"
    )
    done = command("run duel --plugin mine.py")
    assert done.code == 2
    assert message in done.err


def test_an_unfinished_system_or_a_built_in_name_is_refused():
    with pytest.raises(sim.InputError, match="lacks states, sheet, act"):
        sim.register("mine", type("Mine", (System,), {}))
    with pytest.raises(sim.InputError, match="built-in"):
        sim.register("Walker", OwnDice)

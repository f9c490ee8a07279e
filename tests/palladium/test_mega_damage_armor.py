"""M.D.C. armor's rating and its last point, and hide against a greater scale."""

import pytest
from table import Trial, cells_of, same_trials, trials

import sim


def shot(ruleset, target, attack="4d6 M.D.", **rules):
    return {"scenario": "injury", "ruleset": ruleset, "target": target, "attack": attack, "rules": rules}


def save_of(target, **rules):
    """What he adds to a d20 of 1, less that 1."""
    trial = Trial(shot("walker", {"attributes": 10, "save": 0} | target, "99 M.D.", **rules), {"save": 1})
    (save,) = trial.told(r"fails his save: (\d+)")
    return save - 1


@pytest.mark.parametrize(
    ("target", "rating", "listed"),
    [
        ({"armor": "light environmental armor"}, 4, 4),
        ({"armor": "heavy environmental armor"}, 6, 6),
        ({"armor": "power armor"}, 10, 10),
        ({"preset": "mage"}, 3, 3),
        ({"preset": "cyborg"}, 8, 8),
        ({"armor": "35 M.D.C."}, 4, 0),
        ({"armor": {"scale": 1, "sdc": 80}}, 6, 0),
        ({"armor.sdc": "250 M.D.C."}, 10, 0),
        ({"armor": "420 M.D.C."}, 13, 0),
        ({"armor": {"preset": "light environmental armor", "sdc": 420}}, 13, 4),
        ({"preset": "cyborg", "armor.sdc": 420}, 13, 8),
        ({"armor": {"scale": 1, "sdc": 420, "rating": 0}}, 0, 0),
        ({"armor": {"preset": "power armor", "rating": 2}}, 2, 2),
    ],
)
def test_mdc_gives_armor_its_rating_unless_it_has_one(target, rating, listed):
    assert (save_of(target), save_of(target, rating_from_mdc=False)) == (rating, listed)


def test_sdc_gives_no_rating():
    (cell,) = cells_of(shot("walker", {"armor": {"sdc": 420}}))
    assert cell.sheets[0].armor.rating == 0


def test_a_suit_of_ones_own_plays_as_the_catalogues_of_the_same_mdc():
    listed = trials(shot("walker", {"armor": "heavy environmental armor"}), 300)
    assert same_trials(listed, trials(shot("walker", {"armor": "80 M.D.C."}), 300))
    assert not same_trials(listed, trials(shot("walker", {"armor": "420 M.D.C."}), 300))


@pytest.mark.parametrize("holder", ["a", "both"])
@pytest.mark.parametrize(
    ("ruleset", "armor", "ignored"),
    [
        ("walker", {"scale": 1, "sdc": 80}, None),
        ("walker", {"scale": 1, "sdc": 80, "rating": 3}, "sdc"),
        ("walker", {"sdc": 80, "rating": 3}, "sdc"),
        ("palladium", {"scale": 1, "sdc": 80, "rating": 3}, "rating"),
        ("palladium", {"sdc": 80, "rating": 3}, None),
    ],
)
def test_only_the_number_that_does_nothing_is_named_as_ignored(holder, ruleset, armor, ignored):
    study = {"scenario": "duel", "ruleset": ruleset, "max_rounds": 1, holder: {"armor": armor}}
    text = sim.run(study, trials=10, workers=1).text()
    named = [line for line in text.splitlines() if line.startswith("Ignored")]
    assert named == ([f"Ignored under {ruleset}: {holder}.armor.{ignored}."] if ignored else [])


@pytest.mark.parametrize(
    ("own_scale", "attack", "rules", "hurt"),
    [
        (0, "5", {}, False),
        (0, "5 M.D.", {}, True),
        (0, "5 M.D.", {"scale_pierces_hide": False}, False),
        (1, "5 M.D.", {}, False),
        (1, {"damage": 5, "scale": 2}, {}, True),
    ],
)
def test_a_greater_scale_ignores_natural_armor(own_scale, attack, rules, hurt):
    study = shot("palladium", {"natural_armor": 17, "scale": own_scale}, attack, **rules)
    assert Trial(study, {"strike in melee, from 5": 1})["hurt"] == hurt


@pytest.mark.parametrize(
    ("armor", "stops_all", "dead"),
    [("40 M.D.C.", False, True), ("40 M.D.C.", True, False), ({"rating": 20, "sdc": 40}, True, True)],
)
def test_the_last_point_of_mdc_may_stop_the_whole_hit(armor, stops_all, dead):
    assert Trial(shot("palladium", {"armor": armor}, "90 M.D.", last_mdc_stops_all=stops_all), {})["dead"] == dead


def test_the_last_point_stops_only_one_hit():
    duel = {"scenario": "duel", "ruleset": "palladium", "rules": {"last_mdc_stops_all": True}}
    gunner = {"weapon": {"damage": "90 M.D.", "ranged": True}, "initiative": 99}
    trial = Trial(duel | {"a": gunner, "b": {"armor": "40 M.D.C."}}, {"a: strike": [15, 15], "b: strike": 1})
    assert trial["b.dead"]


def test_the_answer_says_what_rating_a_suit_of_ones_own_was_given():
    def text(ruleset, armor):
        return sim.run(shot(ruleset, {"armor": armor}), trials=10, workers=1).text()

    assert "armor of 420 M.D.C. is assumed to have a rating of 13" in text("walker", "420 M.D.C.")
    assert "rating" not in text("palladium", "420 M.D.C.") + text("walker", "power armor")

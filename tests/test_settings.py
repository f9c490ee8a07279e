"""Nothing is read and ignored: every setting, key and rule, changed alone, changes some trial of some study."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from itertools import product
from typing import Literal, get_args, get_origin

import numpy as np
import pytest
from table import by_trial, cells_of, same_trials, trials

from sim.play import Piece
from sim.plugins.registry import BUILT_IN
from sim.questions.rules import rules_of
from sim.systems import Mongoose, setting
from sim.systems.model import table_of
from sim.systems.settings import settings_of

TRIALS, FEW_TRIALS = 600, 20


def duel(both, **tables):
    return {"scenario": "duel", "a": both, "b": both, "max_rounds": 6, **tables}


def mob(each):
    sides = {side: {"three": {"count": 3}} for side in "ab"}
    return {"scenario": "battle", "both": each, "battle": {"targeting": "weakest"}, "max_rounds": 2, **sides}


def hard_year(each):
    """With a breather, playing hurt, and house rules that harm and heal."""
    house = {"x": {"when": "end_round", "then": "harm(target, 2); heal(target, 1)"}}
    calendar = {"days": 3, "days_between_games": 1, "fights_per_game": 2}
    return {"scenario": "campaign", "both": each, "max_rounds": 1, "campaign": calendar, "rules": {"house": house}}


def injury(target, **tables):
    return {"scenario": "injury", "target": target, **tables}


POISON = {"damage": "3d6", "ticks": 2}
FENCER = {"attributes": "2d10", "weapon": {"damage": "4d6", "effect": POISON}, "armor": {"rating": 9, "sdc": 9}}
MAULED = {"target": {"attributes": "1d8"}, "attack": {"damage": "6d8", "effect": POISON}}
RUNNER = {"attributes": "1d6+1", "weapon": {"damage": "9M", "mode": "BF"}, "armor": {"ballistic": 4, "impact": 1}}
BRAWLER = RUNNER | {"weapon": {"damage": "(STR)S Stun"}}
PATIENT = {"attributes": "1d12"}
AIDED = {"medic": 4, "long_term_magic": True}

STUDIES = {
    "Palladium": [
        duel(FENCER),
        *(injury(**MAULED, care={"level": level}) for level in ("hospital", "rest", "intensive", "doctor", "field")),
        injury(**MAULED, care={"delay_hours": 72}),
        duel(FENCER | {"weapon": {"damage": "4d6", "ranged": True, "tags": ["fire"]}, "vulnerable_to": ["fire"]}),
        injury(**MAULED, care={"level": "rest", "evacuate": True}),
        injury({"hero": False, "sdc": 150}, attack={"damage": "1d4", "scale": 1}),
        injury({"attributes": "1d8", "ps": 30}, attack={"damage": 30}),
        injury({"armor": "plate"}, attack={"damage": 30}),
        injury({"armor": "9 M.D.C."}, attack="4d6 M.D."),
        injury({"natural_armor": 17}, attack="1d4 M.D."),
        mob(FENCER),
        duel(FENCER | {"weapon": {"damage": "4d6", "ranged": True}, "dodges": True}),
    ],
    "Shadowrun": [
        duel(RUNNER, care=AIDED),
        duel(BRAWLER, care={"level": "rest", "medic": 2}),
        injury(PATIENT | {"magician": True}, wound={"physical": 10, "stun": 10}, care=AIDED | {"delay_hours": 0.5}),
        injury({"body": "10d20"}, wound={"physical": 12}),
        *(injury(PATIENT, wound={"physical": 10}, care={"level": level}) for level in ("intensive", "doctor", "field")),
        *(injury({}, wound={"physical": boxes}, care={"level": "rest", "medic": 2}) for boxes in (2, 4, 7)),
        duel(RUNNER | {"pain_editor": True, "trauma_damper": True}),
        injury(PATIENT, attack={"damage": "(STR+2)M"}),
        duel(BRAWLER, b=BRAWLER | {"reach": 1}),
        duel(RUNNER | {"weapon": {"damage": "9M Stun"}, "essence": 2}, care={"healer": 3}),
        mob(RUNNER),
    ],
}
OTHER_VALUES = {
    "damage": {"Palladium": "2d4", "Shadowrun": "5L"},
    "weapon": {"Palladium": "2d4", "Shadowrun": "5L"},
    "tags": ["wood"],
    "vulnerable_to": ["wood"],
    "ignores_penalties": ["pp"],
    "focus": "pp",
    "mode": "SS",
}
"""For the keys whose type does not suggest another value."""


def other_values(field, name, value, family):
    if name in OTHER_VALUES:
        other = OTHER_VALUES[name]
        return [other[family] if isinstance(other, Mapping) else other]
    if get_origin(field) is Literal:
        return [word for word in get_args(field) if word != value]
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, list):
        return [[each + 3 * (place == changed) for place, each in enumerate(value)] for changed in range(len(value))]
    return [value + 3 if isinstance(value, int | float) else 7]


def changed(table, path, value):
    first, _, rest = path.partition(".")
    return table | {first: changed(table.get(first, {}), rest, value) if rest else value}


def as_written(ruleset, number, needs):
    return STUDIES[BUILT_IN[ruleset].family][number] | {"ruleset": ruleset, "rules": dict(needs)}


@cache
def first_trials(ruleset, number, needs):
    return trials(as_written(ruleset, number, needs), FEW_TRIALS, "python")


def changes_a_trial(ruleset, path, value, needs=()):
    """Most changes show in a few trials. For the rest, each scenario's studies share one translation."""
    table, *steps = path.split(".")
    pairs = defaultdict(list)
    for number in range(len(STUDIES[BUILT_IN[ruleset].family])):
        study = as_written(ruleset, number, needs)
        has_a_place = table in (*study, "care") and ("effect" not in steps or "effect" in str(study[table]))
        if has_a_place and (table != "a" or study["scenario"] == "duel"):
            variant = changed(study, path, value)
            if not same_trials(first_trials(ruleset, number, needs), trials(variant, FEW_TRIALS, "python")):
                return True
            pairs[study["scenario"]] += [study, variant]
    for studies in reversed(pairs.values()):
        found = by_trial([Piece(cells_of(each)[0], 0, TRIALS) for each in studies], engine="numpy")
        by_study = [values.reshape(len(studies), -1) for values in found.values()]
        if not all(np.array_equal(each[::2], each[1::2], equal_nan=True) for each in by_study):
            return True
    return False


def settings():
    for ruleset, system in BUILT_IN.items():
        for each in settings_of(system()):
            leaves = each.value.items() if isinstance(each.value, Mapping) else [("", each.value)]
            field = system.model_fields[each.path.split(".")[0]].annotation
            for leaf, value in leaves:
                path, needs = f"rules.{each.path}.{leaf}".rstrip("."), tuple(each.when.items())
                others = other_values(field, each.path, value, system.family)
                yield pytest.param(ruleset, path, others, needs, id=f"{ruleset}-{path}")


@pytest.mark.parametrize(("ruleset", "path", "others", "needs"), list(settings()))
def test_each_setting_changes_some_result(ruleset, path, others, needs):
    if path == "rules.penalty_by_score" and ruleset == "palladium":
        others = others[1:]  # attributes never fall there, so no score is 0
    if path == "rules.aid_tn.deadly":
        needs = (("stun_complications", True),)  # first aid stops short of it, which leaves tending
    for value in others:
        assert changes_a_trial(ruleset, path, value, needs), value


def leaves_of(model, prefix):
    for name, field in model.model_fields.items():
        if inner := table_of(field.annotation):
            yield from leaves_of(inner, f"{prefix}.{name}")
        else:
            yield f"{prefix}.{name}", name, field


def keys():
    for ruleset in ("walker", "palladium", "mongoose"):
        system = BUILT_IN[ruleset]
        tables = {"a": system.sheet, "care": system.care}
        for path, name, field in (leaf for table, model in tables.items() for leaf in leaves_of(model, table)):
            ignored = (path if path.startswith("care.") else name) in system.ignores
            others = other_values(field.annotation, name, field.default, system.family)
            yield pytest.param(ruleset, path, others, ignored, id=f"{ruleset}-{path}")


@pytest.mark.parametrize(("ruleset", "path", "others", "ignored"), list(keys()))
def test_each_key_changes_some_result_unless_the_ruleset_says_that_it_ignores_it(ruleset, path, others, ignored):
    if (ruleset, path) == ("walker", "care.level"):
        others = ["rest"]  # all supervised care is alike there
    if path == "a.natural_armor":
        others = [18]  # a thinner hide adds nothing to the armor that he wears
    for value in others:
        assert changes_a_trial(ruleset, path, value) != ignored, value


TWISTS = {
    int: lambda number: 2 * number + 1,
    float: lambda number: number / 2,
    bool: lambda yes: not yes,
    "order": lambda order: order._replace(actions=0),
    "severity": lambda severity: -severity,
    "damp": lambda boxes: (boxes[0] + 1, boxes[1]),
    **dict.fromkeys(("beyond_saving", "keep_trying"), lambda yes: True),
    "speed_modifier": lambda modifier: -20 * modifier,
    **dict.fromkeys(("coma_bonus", "bonus_to_dodge", "go_untreated"), lambda number: number + 50),
    "coma_try": lambda chance: 1 - chance,
    "state_of": lambda state: "dead",
    "level_of": lambda level: min(level, 1),
    "a_level_down": lambda boxes: 0,
    **dict.fromkeys(("aim", "carry", "triage", "any_attribute"), lambda attribute: 2),
}
READINGS = {
    "walker": [{}, {"coma_check": "percentile"}],
    "palladium": [{}],
    "mongoose": [{}, {"healing": "stages", "zero_successes": "retry"}],
}


def twisted(name, rule):
    """Under `rules.twist = name` it gives another answer or, if it gives none, kills the figure that it is for."""
    kind = rule.__annotations__["return"]
    twist = kind and (TWISTS.get(name) or TWISTS[kind])

    def override(self, *arguments, **named):
        answer = rule(self, *arguments, **named)
        if self.twist == name:
            if kind:
                return twist(answer)
            arguments[0].dead = True
        return answer

    return override


@pytest.mark.parametrize("ruleset", READINGS)
def test_each_rule_that_is_overridden_changes_some_result(ruleset):
    system = BUILT_IN[ruleset]
    idle = {name: twisted(name, rule) for name, rule in rules_of(system).items()}
    mine = type("Twisted", (system,), {"__module__": __name__, "twist": setting("", "The rule to twist"), **idle})

    def changed_by(names, study, count, only=None):
        days = 1 if study["scenario"] == "duel" else 30  # with `successes` overridden, every test is rolled
        cells = cells_of(study | {"ruleset": mine, "horizon_days": days, "sweep": {"rules.twist": ["", *names]}})
        found = by_trial([Piece(cell, 0, count) for cell in cells], engine="python")
        before, *after = np.hstack([found[each].reshape(len(cells), -1) for each in only or found])
        return {name for name, each in zip(names, after, strict=True) if not np.array_equal(before, each, True)}

    if ruleset == "walker":
        del idle["strike_that_hit"]  # his rules never read the strike
    if ruleset == "palladium":
        bruising = {"rules.house.x": {"when": "hit", "then": "bruise(target, 1)"}}
        assert changed_by(["bruise"], duel(FENCER) | bruising, FEW_TRIALS)
        del idle["bruise"]
    studies = STUDIES[system.family]
    in_fights = idle.keys() & {"modifier", "level_of", "successes"}
    assert changed_by(list(in_fights), studies[0], TRIALS // 6, only=["rounds"]) == in_fights
    year = changed(hard_year({}), "campaign.plays_at", system.states[-2])
    studies = [*(study | {"rules": rules} for study, rules in product(studies, READINGS[ruleset])), year]
    for count, study in product((FEW_TRIALS // 2, TRIALS // 3), studies):
        for name in changed_by(list(idle), study, count) if idle else ():
            del idle[name]
    assert not idle


def test_a_subclass_adds_its_defaults_to_those_that_it_inherits():
    class Mine(Mongoose):
        defaults = {"bleed_minutes": 5, "complications": False}

    assert Mine().model_dump() == Mongoose(bleed_minutes=5, complications=False).model_dump()
    assert Mine().healing == "boxes"

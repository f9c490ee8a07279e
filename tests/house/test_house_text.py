"""What a house rule's text can say, and that it can say nothing else."""

import math
import re
from functools import cache
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from table import by_trial, cells_of

from sim.errors import InputError
from sim.play import Piece, play

fuzz = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def case(rule, **tables):
    """A hero with PS from 1 to 6 is always lightly hurt, and his downtime shows what the rule worked out."""
    target = {"attributes": 100, "ps": "1d6", "armor": 3, "triage": "dump", "save": -1000}
    house = {"mine": {"when": "recovery", "then": "days = 1"} | rule}
    study = {"scenario": "injury", "ruleset": "walker", "attack": 2, "target": target, "horizon_days": 36500}
    return study | {"rules": {"first_wound_random": False, "house": house}} | tables


def worked_out(text, count=60, **own):
    """In each trial, on numpy."""
    (cell,) = cells_of(case({"then": f"days = {text}", **own}))
    played = play([Piece(cell, 0, count)], engine="numpy")
    assert text.count("+") > 256 or not played.slow_lines()
    return played.outcome.places("downtime")[0]


@cache
def strengths():
    return worked_out("target.ps")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("DAYS × 2 \u2212 1", 13),
        ("(state == \u2018Wounded\u2019) + TRUE", 2),
        ("target.armor.rating + target.start.pe + max(target.scores)", 203),
        ("target.triage == 'dump' and target.hurt and not target.down", 1),
        ("'ps' not in target.ignores_penalties", 1),
        ("roll('2d1+1') + roll(target.weapon.damage) // 5", 3),
        ("1 / 0 if false else 2  # never divides", 2),
        ("1;\n   days += 2\n days *= 2;", 6),
        ("+".join("1" * 490), 490),
        ("abs(" * 20 + "days" + ")" * 20, 7),
        ("(target.ps and " * 19 + "4" + ")" * 19, 4),
    ],
    ids=lambda each: str(each)[:30],
)
def test_text_as_people_type_it(text, value):
    assert set(worked_out(text)) == {value}


def test_each_roll_is_fresh():
    assert set(worked_out("roll('1d2') * 10 + roll('1d2')", 200)) == {11, 12, 21, 22}


_SIGNS = ["+", "-", "*", "/", "//", "<", "<=", ">", ">=", "==", "!=", "and", "or"]
_FORMS = [f"({{}} {sign} {{}})" for sign in _SIGNS]
_FORMS += ["(-{})", "(not {})", "abs({})", "min({}, {})", "max({}, {}, {})", "({} < {} <= {})", "({} if {} else {})"]


def formula(random, depth, form=None):
    if not form and random.random() >= depth / 3:
        return random.choice(["target.ps", "target.ps", "0", "3", "2.5", "true", "own"])
    form = form or random.choice(_FORMS)
    return form.format(*(formula(random, depth - 1) for _ in range(form.count("{}"))))


@pytest.mark.parametrize("seed", range(2))
def test_a_formula_means_what_python_means(seed):
    """Each formula is a rule that one cell of a sweep picks, so that they share a translation."""
    random, expected = Random(seed), {}
    for text in (formula(random, 3, form) for form in _FORMS * 3):
        try:
            names = [{"ps": int(ps), "true": True, "own": -2} for ps in strengths()]
            expected[text] = np.maximum([100 + eval(text.replace("target.", ""), each) for each in names], 0)
        except ZeroDivisionError:
            with pytest.raises(InputError, match="the house rule mine divides by zero"):
                worked_out(f"{text} + own", own=-2)

    house = {
        f"r{at}": {
            "when": "recovery",
            "if": f"target.pick == {at}",
            "then": f"days = 100 + {text} + 0 * own",
            "own": -2,
        }
        for at, text in enumerate(expected)
    }
    rules = {"first_wound_random": False, "house": house, "counters": {"pick": 0}}
    cells = cells_of(case({}, rules=rules, sweep={"target.pick": range(len(house))}))
    played = play([Piece(cell, 0, len(strengths())) for cell in cells], engine="numpy")
    assert len(expected) > 40 and not played.slow_lines()
    for text, found in zip(expected, played.outcome.places("downtime")[0].reshape(len(cells), -1), strict=True):
        assert np.array_equal(found, expected[text]), text


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"if": "dys > 2"}, "mine.if: 'dys' is unknown at this moment of Walker; did you mean 'days'?"),
        ({"if": "pe > 2"}, "did you mean 'target.pe'?"),
        ({"if": "target.armor.ratng"}, "did you mean 'rating'?"),
        ({"if": "target.armor > 2"}, "as in target.armor.rating"),
        ({"if": "attacker.pe"}, "it has no attacker, so write target"),
        ({"then": "kill(attacker)"}, "it has no attacker, so write target"),
        ({"then": "days = days - wound penalty"}, "'wound penalty' is two words"),
        ({"if": "state == 'sever'"}, "did you mean 'severe'?"),
        ({"if": "state == severe"}, "a word goes in quotes"),
        ({"if": "state >= 'severe'"}, "words with words by == or !="),
        ({"if": "state == 'severe' or 'coma'"}, "each time in full"),
        ({"if": "days = 2"}, "== compares"),
        ({"if": "1d6 > 3"}, "roll('1d6')"),
        ({"if": "roll('1q6')"}, "cannot read '1q6' as dice"),
        ({"if": "1" * 1001}, "the limit is 1,000 characters"),
        ({"if": "(" * 21 + "1" + ")" * 21}, "nested past the limit of 20"),
        ({"if": "not " * 21 + "1"}, "nested past the limit of 20"),
        ({"if": "-" * 999 + "1"}, "nested past the limit of 20"),
        ({"if": "1e999"}, "past the limit"),
        ({"then": "days == 0"}, "mine.then: expected a change"),
        ({"then": "state = 1"}, "'state' cannot be changed"),
        ({"then": "target.pe = 1"}, "'target.pe' cannot be changed"),
        ({"then": ""}, "it changes nothing"),
        ({"when": "wounded"}, "did you mean 'wound'?"),
        ({"heavy": 2}, "mine.heavy: the rule never reads this number"),
        ({"use": 2}, "did you mean 'uses'?"),
        ({"iff": "true"}, "did you mean 'if'?"),
        ({"days": 2}, "another name"),
        ({"then": "days = far", "far": math.inf}, "the limit is"),
        ({"uses": 1.5}, "expected a whole number"),
        ({"uses": -1}, "expected a whole number"),
    ],
    ids=lambda each: str(each)[:30],
)
def test_a_slip_is_refused_before_anything_runs(rule, message):
    with pytest.raises(InputError, match=re.escape(message)):
        cells_of(case(rule))


@pytest.mark.parametrize(
    "text",
    [
        "print(1)",
        "target.d(6)",
        "target.__class__",
        "target._rules",
        "target.allies",
        "target.start.start.pe",
        "days.real",
        "'a'.upper()",
        "target.armor.model_fields",
        "target.scores[0]",
        "[days for days in (1, 2)]",
        "lambda: 1",
        "f'{days}'",
        "(days := 1)",
        "2 ** 3",
        "7 % 2",
        "1 << 2",
        "'a' * 9",
        "min(1, 2, key=abs)",
        "min(*target.scores)",
        "1j",
        "days is 1",
        "1; import os",
    ],
)
def test_nothing_else_can_be_written_or_reached(text):
    with pytest.raises(InputError, match=r"rules\.house\.mine\.then: "):
        cells_of(case({"then": f"days = {text}"}))


def test_there_are_at_most_a_hundred_rules():
    house = {f"r{number}": {"when": "recovery", "then": "days += 1"} for number in range(101)}
    with pytest.raises(InputError, match="the limit is 100"):
        cells_of(case({}, rules={"house": house}))
    del house["r0"]
    (cell,) = cells_of(case({}, rules={"house": house, "first_wound_random": False}))
    assert set(by_trial([Piece(cell, 0, 30)])["downtime"]) == {107}


@pytest.mark.parametrize(
    ("when", "then", "problem"),
    [
        ("recovery", "days //= target.ps - 3", "divides by zero"),
        ("wound", "dice = target.ps * 999999999 * 999999999 * 0", "works out a number past the limit"),
        ("recovery", "days /= 1e-320", "works out a number past the limit"),
        ("hit", "damage = target.ps * 1000000000", "takes damage past its limit"),
    ],
)
def test_bad_arithmetic_stops_the_run_with_the_rules_name(when, then, problem):
    with pytest.raises(InputError, match=f"^the house rule mine {problem}"):
        play([Piece(cells_of(case({"when": when, "then": then}))[0], 0, 200)], "numpy")


_WORDS = (
    "days state target . ps armor rating scores start ( ) , ; = += == < + - * / // ** and or not if else in min abs "
    "roll '1d6' 'minor' true 0 3 1e15 1e-300 [ ] : \n # \\ ' \" lambda _rules harm heal kill flee ally kits strike test"
)
any_text = st.one_of(
    st.text(st.characters(exclude_categories=()), max_size=60),
    st.lists(st.sampled_from(_WORDS.split(" ")), max_size=12).map(" ".join),
    st.builds(lambda part, times: part * times + "1", st.text("(-+.1[ ntoa", max_size=5), st.integers(0, 1000)),
)


@settings(fuzz, max_examples=600)
@given(st.sampled_from([("if", ""), ("then", ""), ("then", "days = "), ("when", ""), ("about", "")]), any_text)
def test_any_text_plays_or_gets_a_short_error(place, text):
    key, start = place
    try:
        play([Piece(cells_of(case({key: start + text}))[0], 0, 3)])
    except InputError as error:
        assert "mine" in str(error) and len(str(error)) < 300 and "\n" not in str(error)


_STATEMENTS = ["harm({who}, {n})", "heal({who}, {n})", "flee({who})", "kill({who})", "maim({who})", "acts = {n}"]
_STATEMENTS += ["{who}.kits += {n}", "{who}.attacks -= {n}", "{who}.scale = {n}", "{who}.hero = {n}", "{who}.pe = {n}"]
statements = st.builds(
    str.format,
    st.sampled_from(_STATEMENTS),
    who=st.sampled_from(["target", "target", "ally", "attacker", "target._place"]),
    n=st.sampled_from(["1", "-3", "2.5", "1e15", "true", "target.kits", "roll('1d6')", "round"]),
)


@settings(fuzz, max_examples=150)
@given(
    st.sampled_from(["fight", "turn", "wound", "end_round", "breather"]), st.lists(statements, min_size=1, max_size=2)
)
def test_any_action_plays_or_gets_a_short_error(when, parts):
    rules = {"counters": {"kits": 1}, "house": {"mine": {"when": when, "then": "; ".join(parts)}}}
    study = {"scenario": "evening", "ruleset": "walker", "rules": rules, "max_rounds": 2, "both": {"weapon": "4d6"}}
    try:
        (cell,) = cells_of(study | {"a": {"two": {"count": 2}}, "b": {"one": {}, "other": {}}})
        outcome = play([Piece(cell, 0, 2)], "python").outcome
    except InputError as error:
        assert "mine" in str(error) and len(str(error)) < 300 and "\n" not in str(error)
    else:
        assert (outcome.listed("trial", "took_effect") <= outcome.listed("trial", "fired")).all()

"""Python that a designer might write, batched or not, plays every trial as Python itself does."""

import pytest
from awkward import BATCHED, ONE_AT_A_TIME, PRELUDE, cases, source
from both_ways import cell, compared

from sim.batch import library
from sim.errors import InputError
from sim.scenarios import playing

NAMES = cell(PRELUDE)


def rules_in(text):
    return cell(text, NAMES)["Rules"]


def each_case(text):
    return pytest.mark.parametrize("case", cases(text), ids=lambda case: case[0][:40])


def played(rules, trials=20):
    return compared(rules, trials, trials, max_rounds=1, sweep={"rules.edge": [2, 3]})


@pytest.fixture(autouse=True)
def _few_replays(monkeypatch):
    monkeypatch.setattr(playing, "_MOST_REPLAYS", 1)


@each_case(BATCHED)
def test_this_batches_and_plays_as_python_does(case):
    found = played(rules_in(source(case)))
    assert (found.differences, found.slow) == ([], [])
    assert found.varied - {"hp"}


@each_case(ONE_AT_A_TIME)
def test_this_is_left_to_python_and_named_once(case):
    found = played(rules_in(source(case)), trials=6)
    assert not found.differences
    (slow,) = found.slow
    assert slow.code.co_filename.startswith("rules-")


def test_floats_are_summed_by_python_where_it_makes_up_for_rounding(monkeypatch):
    monkeypatch.setattr(library, "_SUM_MAKES_UP_FOR_ROUNDING", True)
    found = played(rules_in(source(["sum([n, x, 0.1, m]), sum(0.1 for _ in range(n)), sum([n, m], y), sum(range(n))"])))
    assert (found.differences, found.slow) == ([], [])


def test_rules_without_source_are_left_to_python():
    names = dict(NAMES)
    exec(source(["me.d(6) + n"]), names)
    found = played(names["Rules"])
    assert not found.differences
    assert [slow.reason for slow in found.slow] == ["its source cannot be found"]


def test_a_list_field_must_have_its_length_again_when_the_rule_ends():
    text = source(["me.boxes.pop(); me.boxes[0] = 1; None"])
    with pytest.raises(InputError, match=f"line {len(text.splitlines()) - 2}: boxes is a list of 3"):
        played(rules_in(text))


@pytest.mark.parametrize("most", ["2**53", "-(2**53)"])
def test_an_int_field_holds_2_to_the_53_and_no_more(most):
    assert not played(rules_in(source([f"me.hp = {most} * (n > 0); me.hp"]))).differences
    with pytest.raises(InputError, match=r"would pass 2\^53"):
        played(rules_in(source([f"me.hp = {most} + {most} // 2**53 * (n > 0); None"])))


@pytest.mark.parametrize("verb", ["begin_round", "order", "end_round", "settle", "recover", "pain"])
@pytest.mark.parametrize("call", ["meddle(me)", "slowly(meddle, me)"])
def test_any_verb_may_change_other_figures(verb, call):
    meddling = f"""
    def act(self, me, foe): foe.state = "hurt"
    {"@sim.figure_metric" if verb == "pain" else ""}
    def {verb}(self, me, *rest):
        {call}
        return {"me.hp" if verb in ("order", "pain") else None}

def meddle(me):
    for other in me.allies + me.foes:
        other.hp = (2 * other.hp + me.hp + other.d(6)) % 17
        other.boxes[other.hp % 3] += 1
        if other.hp < 2:
            other.down = not other.down
"""
    found = played(rules_in(source(["None"]) + meddling))
    assert not found.differences
    assert len(found.slow) == call.startswith("slowly")
    assert "boxes" in found.varied

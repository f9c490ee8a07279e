"""Mean healing times against their closed forms, and healing that would never end."""

from math import comb

import pytest
from table import assert_mean, trials

STAGES = [(10, 10, 30 * 1440, 3 * 1440), (6, 8, 20 * 1440, 2 * 1440), (3, 6, 10 * 1440, 1440), (1, 4, 1440, 120)]
"""The lowest box, the TN, and the base and least minutes."""


def chances(dice, tn):
    """Of 0, 1, 2, ... successes."""
    tn = max(tn, 2)
    one = (6 - (tn - 1) % 6) / 6 ** (1 + (tn - 1) // 6)
    return [comb(dice, hits) * one**hits * (1 - one) ** (dice - hits) for hits in range(dice + 1)]


def by_stages(body, boxes, doctoring, zero_successes="double"):
    minutes = 0
    for _, tn, base, least in (stage for stage in STAGES if boxes >= stage[0]):
        none, *some = chances(body, tn + doctoring)
        passing = sum(chance * max(base // hits, least) for hits, chance in enumerate(some, 1))
        failing = none * base * (2 if zero_successes == "double" else 1)
        minutes += (passing + failing) / (1 - none if zero_successes == "retry" else 1)
    return minutes / 1440


def by_boxes(body, boxes, doctoring, daily=False):
    levels = {box: sum(box >= lowest for lowest, *_ in STAGES) for box in range(1, boxes + 1)}
    return sum(
        (1 if daily else level) / (1 - chances(body, box + level + doctoring)[0]) for box, level in levels.items()
    )


def case(ruleset, body, boxes, **tables):
    return {"scenario": "injury", "ruleset": ruleset, "target": {"body": body}, "wound": {"physical": boxes}, **tables}


@pytest.mark.parametrize(
    ("ruleset", "exact", "days"),
    [
        ("sr2", by_stages(6, 10, -1), 73.77),
        ("mongoose", by_boxes(6, 10, -1), 63.65),
        ("mongoose-daily", by_boxes(6, 10, -1, daily=True), 21.61),
    ],
)
def test_ten_boxes_in_a_hospital_with_body_six(ruleset, exact, days):
    assert exact == pytest.approx(days, abs=0.005)
    assert_mean(trials(case(ruleset, 6, 10), 100_000)["downtime"], exact)


@pytest.mark.parametrize(
    ("body", "boxes", "level", "doctoring"), [(3, 6, "doctor", 2), (9, 12, "hospital", -2), (1, 2, "field", 3)]
)
def test_other_patients(body, boxes, level, doctoring):
    def downtime(ruleset, **rules):
        return trials(case(ruleset, body, boxes, care={"level": level}, rules=rules), 20_000)["downtime"]

    assert_mean(downtime("mongoose"), by_boxes(body, boxes, doctoring))
    for reading in ("double", "base", "retry"):
        assert_mean(downtime("sr2", zero_successes=reading), by_stages(body, boxes, doctoring, reading))


def every_level(value):
    return dict.fromkeys(("light", "moderate", "serious", "deadly"), value)


@pytest.mark.parametrize(
    ("ruleset", "rules"),
    [
        ("mongoose", {"box_penalty": every_level(1000), "box_days": every_level(1 / 1440)}),
        ("sr2", {"stage_tn": every_level(1000), "stage_base_hours": every_level(1 / 60), "zero_successes": "retry"}),
    ],
)
def test_healing_that_would_never_end_stops_at_the_horizon(ruleset, rules):
    found = trials(case(ruleset, 3, 7, rules=rules, horizon_days=36_500), 200)
    assert found["unhealed"].all()
    assert (set(found["downtime"]), set(found["boxes_left"])) == ({36_500}, {7})


def test_a_complication_that_never_flares_waits_out_a_century():
    found = trials(case("mongoose", 1000, 10, care={"level": "rest"}, horizon_days=36_500), 3)
    assert set(found["boxes_left"]) == {10}


def test_the_largest_body_takes_the_least_time():
    assert_mean(trials(case("sr2", 1000, 1010), 200)["downtime"], 3 + 2 + 1 + 2 / 24)
    assert trials(case("sr2", 1000, 1011), 5)["state.dead"].all()

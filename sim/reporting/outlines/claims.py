"""What each post says that its rules will do, in our words, and how we test it. The bars are ours."""

from typing import Any

from sim.reporting.audit import Claim, Test
from sim.reporting.questions import Question, about

WALKER, MONGOOSE = "Walker", "Mongoose"
LIKELY = 0.5
ALIKE = 1.5
"""Two figures within this factor are about the same."""


def walker_claims(ruleset: str = "walker") -> list[Claim]:
    def probe(study: str, metric: str, pins: dict[str, Any] | None = None) -> Question:
        return about(study, metric, pins={"ruleset": ruleset, **(pins or {})})

    def claim(says: str, *tests: Test) -> Claim:
        return Claim(WALKER, says, tests)

    champion = {"target.scale": 0, "target.attributes": 30, "target.armor": "plate", "target.save": 10}
    neglected = {"attack": "assault rifle", "care.delay_hours": 720}
    return [
        claim(
            "A hit is likely to hurt",
            Test(
                "Hits that hurt an unarmored hero, averaged over the ten weapons short of mega-damage. "
                "The post itself says no more than that the odds are good",
                [probe("one-hit", "hurt")],
                least=LIKELY,
            ),
        ),
        claim(
            "Nobody saves against three steps of scale",
            Test(
                "Hits of 1d4 at scale 3 that hurt a hero in plate, with 30 in every attribute and +10 to save",
                [probe("scale", "hurt", {"attack.damage": "1d4", "attack.scale": 3, **champion})],
                least=0.99,
            ),
        ),
        claim(
            "A mega-damage laser no longer wins by itself against an ordinary man",
            Test(
                "Hits that kill an unarmored ordinary figure, averaged over the laser pistol and the laser rifle",
                [probe("lasers", "dead")],
                most=LIKELY,
            ),
        ),
        claim(
            "Save-or-die makes fights shorter",
            Test(
                "Rounds in a duel of ordinary figures, against the same duel with hit points, over four weapons. "
                "The post allows that heroes may be slower",
                [
                    probe("fight-length", "rounds_mean", {"variant": "walker, ordinary figures"}),
                    about("fight-length", "rounds_mean", pins={"variant": "palladium"}),
                ],
                "ratio",
                most=1 / ALIKE,
            ),
        ),
        claim(
            "A bad injury takes a character out of a 1:1 campaign",
            Test(
                "The least time out of play for the worst-hurt tenth of heroes who live through a laser rifle hit, "
                "with a hospital at once. The bar is four weekly games",
                [probe("downtime", "downtime_p90", {"variant": "hospital at once", "attack": "laser rifle"})],
                least=28,
            ),
        ),
        claim(
            "Untreated wounds kill",
            Test(
                "Deaths for each hero hurt by one assault rifle hit, with no care for 30 days",
                [probe("delay", "dead", neglected), probe("delay", "hurt", neglected)],
                "ratio",
                least=LIKELY,
            ),
        ),
    ]


def mongoose_claims(ruleset: str = "mongoose") -> list[Claim]:
    def probe(study: str, metric: str, pins: dict[str, Any] | None = None, under: str = ruleset) -> Question:
        return about(study, metric, pins={"ruleset": under, **(pins or {})})

    def claim(says: str, *tests: Test) -> Claim:
        return Claim(MONGOOSE, says, tests)

    def healing(body: int, boxes: int, more: dict[str, Any] | None = None, under: str = ruleset) -> Question:
        return probe(
            "box-healing", "downtime_mean", {"target.body": body, "wound.physical": boxes, **(more or {})}, under
        )

    def gear(metric: str) -> list[Question]:
        return [probe("pain-editor", metric, {"variant": variant}) for variant in ("both", "neither")]

    def stunned(body: int, stun: int) -> Question:
        return probe("both-tracks", "dead", {"target.body": body, "wound.stun": stun})

    against_book = [probe("box-healing", "downtime_mean", under=each) for each in (ruleset, "sr2")]
    field = {"care.level": "field"}
    daily = {"rules.box_days": {"light": 1, "moderate": 1, "serious": 1, "deadly": 1}}
    return [
        claim(
            "Healing by the box takes about as long as the book's, on the whole",
            Test(
                "Days in hospital against the book's, averaged over 1 to 10 boxes and Body 3, 4, 6 and 9",
                against_book,
                "ratio",
                least=1 / ALIKE,
                most=ALIKE,
            ),
        ),
        claim(
            "Read strictly, each wound takes about as long by the box as by the book",
            Test(
                "The typical factor, either way, between the two times in those forty cases, so that quick and slow "
                "cannot cancel (the root mean square of the log ratios)",
                against_book,
                "gap",
                most=ALIKE,
            ),
        ),
        claim(
            "Healing by the box is very hard with much overflow",
            Test(
                "Days in hospital for Body 6 with 15 boxes, against 10 boxes",
                [healing(6, 15), healing(6, 10)],
                "ratio",
                least=3,
            ),
        ),
        claim(
            "With a test every day, a high Body shakes off a deadly wound too fast, even in poor care",
            Test(
                "Days for Body 9 to heal 10 boxes in field care with a daily test, against the book",
                [healing(9, 10, field | daily), healing(9, 10, field, "sr2")],
                "ratio",
                most=1 / ALIKE,
            ),
        ),
        claim(
            "Five days of rest now count for something",
            Test(
                "Boxes that Body 4 still has after five days in hospital by the book, less those under the house rule, "
                "averaged over the serious wounds",
                [probe("five-days", "boxes_left", under="sr2"), probe("five-days", "boxes_left")],
                "less",
                least=0.1,
            ),
        ),
        claim(
            "A deadly wound usually knocks its victim out",
            Test(
                "Those who stay awake with 10 physical boxes, averaged over Body 3 to 6",
                [probe("knockout", "awake")],
                most=LIKELY,
            ),
        ),
        claim(
            "A pain editor with a trauma damper keeps you standing, but not alive",
            Test(
                "Going down in an even pistol duel with both, against with neither",
                gear("a.down"),
                "ratio",
                most=1 / ALIKE,
            ),
            Test("Dying of that duel with both, against with neither", gear("a.dead"), "ratio", least=1 / ALIKE),
        ),
        claim(
            "Heavy damage on both tracks is dangerous, most of all at low Body",
            Test(
                "Deaths that 9 stun boxes add to 6 physical at Body 2, twelve hours from a doctor",
                [stunned(2, 9), stunned(2, 0)],
                "less",
                least=0.1,
            ),
            Test("Deaths with both at Body 2, less those at Body 6", [stunned(2, 9), stunned(6, 9)], "less", least=0.1),
        ),
        claim(
            "Few outgrow a complication from a wound above moderate",
            Test(
                "Average humans who are well within a year of a serious wound, with no doctor. "
                "This counts those who never had a complication, so it leans against the claim",
                [probe("no-doctor", "ready_by.365")],
                most=LIKELY,
            ),
        ),
    ]

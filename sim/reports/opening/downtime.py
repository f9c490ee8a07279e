"""The whole spread of days out after a gunfight, under each house rule and under its book."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from sim.questions import RunResult
from sim.questions.changes import kind_of_ratio
from sim.render.chart import Chart, Dimension, Panel, Wishes
from sim.render.colours import BLUE, GREY
from sim.render.wording import listed
from sim.reports.outline import Conclusion

from .reading import Figures, days

_CARE = {"hospital": "in hospital", "rest": "with no doctor", "field": "in field care"}
_WEEK, _MONTH = 7, 30


class Gunfight(Figures):
    """One game's duel: under its book and its house rule, with a hospital and with poorer care."""

    def __init__(self, run: RunResult, game: str, author: str) -> None:
        super().__init__(run)
        self.game, self.author = game, author
        self.book, self.house = self.axis("ruleset")
        _, self.poor_care = self.axis("care.level")

    def typical(self, rules: str, care: str = "hospital") -> float:
        return self.spread("a.downtime", rules, care)[1]

    def bad(self, rules: str) -> float:
        return self.spread("a.downtime", rules, "hospital")[2]

    @property
    def needs_a_hospital(self) -> bool:
        return kind_of_ratio(self.typical(self.house, self.poor_care), self.typical(self.house)) == "higher"

    def in_short(self) -> str:
        return (
            f"Under {self.author}'s rules a typical recovery takes {days(self.typical(self.house))} days and a bad one "
            f"{days(self.bad(self.house))}, against {days(self.typical(self.book))} and {days(self.bad(self.book))} in "
            f"{self.game}."
        )

    def in_full(self) -> str:
        both = self.house, self.book
        week, book_week = (self.percent("a.ready_by.7", each, "hospital") for each in both)
        dead, book_dead = (self.percent("a.dead", each, "hospital") for each in both)
        bad, book_bad = (days(self.bad(each)) for each in both)
        poor, book_poor = (days(self.typical(each, self.poor_care)) for each in both)
        return (
            f"{self.author}. A week after an even gunfight, with a hospital at hand, {week} of characters are fit to "
            f"play, against {book_week} by the book; {dead} do not survive it, against {book_dead}. Of the hurt who "
            f"live, the unluckiest tenth need {bad} days or more, against {book_bad}. "
            f"{_CARE[self.poor_care].capitalize()}, a typical recovery takes {poor} days, against {book_poor}."
        )

    def advice(self) -> str:
        if self.typical(self.house) > _MONTH:
            plan = "give each player a second character, or let months pass between even fights"
        elif self.bad(self.house) > _WEEK:
            plan = "a weekly game can go on, but keep a spare character for the unlucky"
        else:
            plan = "nearly everyone is back within a week, so you need no spare characters"
        return f"Under {self.author}'s rules, {plan}."

    def panels(self) -> list[Panel]:
        """The run's own curves, a panel for each level of care."""
        panels = self.run.chart(Wishes(["a.downtime"], by="ruleset")).panels
        pair = Dimension(["the book", "the house rule"], colours=[GREY, BLUE])
        return [
            replace(panel, beside=pair, where=f"{self.game} and {self.author}, {_CARE[care]}")
            for panel, care in zip(panels, self.axis("care.level"), strict=True)
        ]


def conclusion(walker: RunResult, mongoose: RunResult) -> Conclusion:
    games = [Gunfight(walker, "Palladium", "Walker"), Gunfight(mongoose, "Shadowrun", "Mongoose")]
    short = "Take a character who is hurt in an even gunfight, and gets to a hospital. "
    short += " ".join(each.in_short() for each in games)
    advice = " ".join(each.advice() for each in games)
    if slowed := [f"{each.author}'s" for each in games if each.needs_a_hospital]:
        advice += f" Keep a hospital within reach: without one, healing is far slower under {listed(slowed)} rules."
    title = "How soon is a character well after a gunfight?"
    return Conclusion(short, [each.in_full() for each in games], advice, title, partial(_chart, games))


def _chart(games: Sequence[Gunfight]) -> Chart:
    panels = [panel for each in games for panel in each.panels()]
    quantity = replace(panels[0].quantity, words="Well again by each day")
    notes = [
        "Two like characters fight until one is down: with assault rifles and no armor in Palladium, and with heavy "
        "pistols and lined coats in Shadowrun. The dead are not counted.",
        "Walker gives no time for a hero who is hurt and stays on his feet, so that is our ruling.",
    ]
    lead = "The further right a curve lies, the longer the wait."
    return Chart(lead, [replace(each, quantity=quantity) for each in panels], notes)

"""Healing by a daily test, by Mongoose's own test and by Shadowrun's book: the days, and what they do to a team."""

from collections.abc import Mapping
from statistics import fmean

from sim.play.campaign import Campaign
from sim.questions import RunResult
from sim.questions.changes import kind_of_ratio
from sim.render.answer import Grid
from sim.render.chart import Chart, Dimension, Panel, Point, Quantity
from sim.render.colours import BLUE, GREY, RED
from sim.render.wording import listed
from sim.reports.outline import Conclusion

from .reading import Figures, days

_BOOK, _OWN, _DAILY = "sr2", "mongoose", "mongoose-daily"
_NAMES = {_BOOK: "the book", _OWN: "Mongoose's own test", _DAILY: "the daily test"}
_WOUNDS = {2: "light (2 boxes)", 4: "moderate (4 boxes)", 7: "serious (7 boxes)", 10: "deadly (10 boxes)"}
_BODY = 4
_PLAY_HURT, _STAY_HOME = "moderate", "never"
_HABITS = {_PLAY_HURT: "walking wounded play", _STAY_HOME: "the hurt stay home"}
_PACE = {"lower": "much faster than", "alike": "about as fast as", "higher": "much more slowly than"}


def conclusion(*runs: RunResult) -> Conclusion:
    healing, rulings, team = map(Figures, runs)
    average = {rules: _average(healing, rules) for rules in _NAMES}
    pace = {rules: kind_of_ratio(average[rules], average[_BOOK]) for rules in (_OWN, _DAILY)}
    verdict = "Yes." if pace[_DAILY] == "alike" else "No, not if healing should take as long as in the book."
    short = (
        f"{verdict} A daily test heals {_PACE[pace[_DAILY]]} the book: over wounds of all sizes it takes "
        f"{days(average[_DAILY])} days on average, against {days(average[_BOOK])}. "
        "With Mongoose's own test, which comes every one to four days, it takes "
        f"{days(average[_OWN])}{', so use that instead' if pace[_OWN] == 'alike' != pace[_DAILY] else ''}."
    )
    if _fills_the_table(team):
        short += (
            " What a daily test buys is a full table: wounds keep someone in a team of four out of "
            f"{_short_handed(team, _DAILY)} of its games, against {_short_handed(team, _BOOK)} by the book."
        )
    sentences = [
        "The rules. The book heals a whole wound level at a time. Mongoose heals one box for each Body test passed, "
        "so that a few days of rest count. His own test comes every one to four days, the worse the wound the rarer. "
        "He wanted healing to take about as long as the book's, and doubted that a test every day would do.",
        _on_days(healing),
        _on_the_team(team),
        _on_rulings(rulings, average, pace),
    ]
    chart = Chart(
        "",
        [_days_panel(healing), *_team_panels(team)],
        [
            "Healing: half are well by the end of the bar, and the dark line runs from the luckiest tenth to the "
            f"unluckiest. The team: four runners with {_jobs(team)}; there the dark line is the margin of error. "
            "Mongoose's own test comes every one to four days."
        ],
    )
    title = "What does a daily healing test change?"
    return Conclusion(short, sentences, _advice(healing, pace, team), title, lambda: chart, [_days_grid(healing)])


def _average(figures: Figures, rules: str) -> float:
    """The days to heal, over every Body and every wound of the study."""
    cases = [(body, boxes) for body in figures.axis("target.body") for boxes in figures.axis("wound.physical")]
    return fmean(figures.value("downtime_mean", rules, *case) for case in cases)


def _spread(healing: Figures, rules: str, body: int, boxes: int) -> str:
    """Such as `27 (17 to 42)`."""
    least, half, most = map(days, healing.spread("downtime", rules, body, boxes))
    return half if least == most else f"{half} ({least} to {most})"


def _on_days(healing: Figures) -> str:
    def deadly(rules: str, body: int) -> str:
        return days(healing.spread("downtime", rules, body, 10)[1])

    least, _, most = map(days, healing.spread("downtime", _DAILY, _BODY, 10))
    return (
        f"Days. At Body {_BODY}, a deadly wound typically takes {deadly(_BOOK, _BODY)} days in hospital by the book, "
        f"{deadly(_OWN, _BODY)} by Mongoose's own test and {deadly(_DAILY, _BODY)} by the daily test (usually {least} "
        f"to {most}). At Body 9 the three take {deadly(_BOOK, 9)}, {deadly(_OWN, 9)} and {deadly(_DAILY, 9)} days."
    )


def _jobs(team: Figures) -> str:
    campaign = team.run.cells[0].setup.scenario
    assert isinstance(campaign, Campaign)
    length = campaign.days
    return f"a job every fortnight for {'a year' if length == 365 else f'{length:g} days'}"


def _short_handed(team: Figures, rules: str, habit: str = _PLAY_HURT) -> str:
    return f"{1 - team.value('full_party', rules, habit):.0%}"


def _on_the_team(team: Figures) -> str:
    book, own, daily = (_short_handed(team, each) for each in _NAMES)
    deaths = [f"{10 * team.value('deaths', each, _PLAY_HURT):.0f}" for each in _NAMES]
    at_home = [_short_handed(team, each, _STAY_HOME) for each in _NAMES]
    return (
        f"A team. Four runners take {_jobs(team)}, and play on with up to a moderate wound. Someone is missing from "
        f"{book} of their games by the book, {own} with Mongoose's own test and {daily} with the daily test. "
        f"Ten such teams would bury {listed(deaths)} runners. If the hurt stay home instead, someone is "
        f"missing from {listed(at_home)} of the games."
    )


def _on_rulings(rulings: Figures, average: Mapping[str, float], pace: Mapping[str, str]) -> str:
    """Whether either verdict turns on how the book and the post are read, in any pairing of their readings."""
    readings = {
        rules: [average[rules], *(_average(rulings, each) for each in rulings.axis("variant") if each.startswith(name))]
        for rules, name in _NAMES.items()
    }
    told = ["How sure is this? The book and Mongoose each leave a rule unclear, so we tried each way of reading them."]
    for rules in (_DAILY, _OWN):
        pairs = [(house, book) for house in readings[rules] for book in readings[_BOOK]]
        holds = sum(kind_of_ratio(*pair) == pace[rules] for pair in pairs)
        how = f"{_NAMES[rules].capitalize()} heals {_PACE[pace[rules]]} the book"
        told.append(f"{how} in {holds} of those {len(pairs)} readings.")
    return " ".join(told)


def _fills_the_table(team: Figures) -> bool:
    """Whether the daily test gets the whole team to more games than the book does, beyond chance."""
    book, daily = (team.estimate("full_party", each, _PLAY_HURT) for each in (_BOOK, _DAILY))
    return daily.span[0] > book.span[1]


def _advice(healing: Figures, pace: Mapping[str, str], team: Figures) -> str:
    if pace[_DAILY] == "alike":
        return "Adopt the daily test: it lets you track healing day by day, and keeps the book's pace."
    if pace[_OWN] == "alike":
        told = ["To track healing box by box, use Mongoose's own test, which keeps the book's pace on average."]
        frail = [healing.value("downtime_mean", rules, 3, 9) for rules in (_OWN, _BOOK)]
        if kind_of_ratio(*frail) == "higher":
            told.append(
                "Warn any frail runner that it is slow on his worst wounds: "
                f"at Body 3, nine boxes take {days(frail[0])} days, not {days(frail[1])}."
            )
    else:
        told = ["Neither test keeps the book's pace, so keep the book's healing if that pace matters to you."]
    if _fills_the_table(team):
        told.append(
            "Adopt the daily test only if you would rather have everyone at the table: games with someone missing "
            f"fall from {_short_handed(team, _BOOK)} to {_short_handed(team, _DAILY)}."
        )
    return " ".join(told)


def _panel(quantity: Quantity, rows: list[str], points: list[list[Point]]) -> Panel:
    return Panel("bars", quantity, Dimension(rows), Dimension(list(_NAMES.values()), colours=[GREY, BLUE, RED]), points)


def _days_panel(healing: Figures) -> Panel:
    def bar(rules: str, boxes: int) -> Point:
        least, half, most = healing.spread("downtime", rules, _BODY, boxes)
        return Point(half, least, most, _spread(healing, rules, _BODY, boxes))

    quantity = Quantity(f"Days to heal in hospital, at Body {_BODY}", "days", False)
    return _panel(quantity, list(_WOUNDS.values()), [[bar(rules, boxes) for boxes in _WOUNDS] for rules in _NAMES])


def _team_panels(team: Figures) -> list[Panel]:
    def missing(*case: str) -> Point:
        low, high = team.estimate("full_party", *case).span
        return Point(1 - team.value("full_party", *case), 1 - high, 1 - low, _short_handed(team, *case))

    def deaths(*case: str) -> Point:
        return Point(*team.estimate("deaths", *case)[:3], f"{team.value('deaths', *case):.2f}")

    bars = {
        Quantity("A team's games with someone missing", "share of games", True): missing,
        Quantity("The team's deaths", "runners lost in all those games", False): deaths,
    }
    return [
        _panel(quantity, list(_HABITS.values()), [[bar(rules, habit) for habit in _HABITS] for rules in _NAMES])
        for quantity, bar in bars.items()
    ]


def _days_grid(healing: Figures) -> Grid:
    rows = [
        [str(body), wound, *(_spread(healing, rules, body, boxes) for rules in _NAMES)]
        for body in healing.axis("target.body")
        for boxes, wound in _WOUNDS.items()
    ]
    caption = "Typical days to heal in hospital, and in brackets the range for four in five"
    return Grid(["Body", "wound", *_NAMES.values()], rows, list(_NAMES.values()), caption)

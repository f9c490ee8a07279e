"""The few figures that a post gives, as its tables and its picture: who wins, who dies, and how long the rest heal."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

from sim.metric_catalogue import (
    ANY_DEAD,
    DEAD,
    DEATHS,
    DEATHS_PER_FIGHT,
    DOWN,
    GAMES_MISSED,
    HURT,
    MAIMED,
    READY_BY,
    READY_NEXT,
    WIN,
    Meaning,
)
from sim.montecarlo import Estimate
from sim.play import Metric, Who
from sim.play.battle import Duel
from sim.play.campaign import Campaign
from sim.questions import CompareResult, RunResult
from sim.questions.changes import MOVED, Change, is_marked
from sim.questions.charting import cell_at, dimensions_of, quantity_of
from sim.questions.party import is_ours
from sim.render.answer import Grid
from sim.render.chart import ONE, Chart, Dimension, Point, Quantity, Wishes, shape_of
from sim.render.colours import BLUE, GREY
from sim.render.estimates import too_few
from sim.render.wording import capital, listed, percent

from .passages import value_in_words

_OF_THE_WHOLE = (WIN, ANY_DEAD, DEATHS, DEATHS_PER_FIGHT, GAMES_MISSED)
_OF_AN_INJURY = (HURT, DOWN, DEAD)
_TOO_RARE = "too rare to say"
_NEARLY_ALL, _FEWEST_HURT = 0.9, 10

Estimates = Sequence[Mapping[str, Estimate]]
"""Every metric in each cell."""


class Listing(NamedTuple):
    """One of a post's tables: its heading, and its metrics by what it calls them."""

    heading: str
    metrics: Mapping[str, Metric]


def roughly(metric: Metric, found: Estimate | None) -> str:
    """An entry of a post's table."""
    if found is None or found.value is None or too_few(metric, found):
        return "n/a" if found is None else _TOO_RARE
    if metric.meaning.odds_per and 0 < found.value < 0.25:
        return f"1 in {float(f'{1 / found.value:.2g}'):,.0f}"
    if metric.meaning.is_days_out and found.value < 1:
        return "under 1"
    return two_figures(metric, found.value)


def has_moved(change: Change) -> bool:
    """Whether it is beyond luck, and large enough to show in the table."""
    metric, sides = change.metric, (change.base, change.changed)
    is_shown = len({roughly(metric, each) for each in sides}) > 1 and not any(too_few(metric, each) for each in sides)
    return change.verdict in MOVED and is_shown


def two_figures(metric: Metric, value: float) -> str:
    """A value to about two figures, which is all that thousands of trials can tell, with one more near 100%."""
    number, sign = (100 * value, "%") if metric.share else (value, "")
    if metric.share and 0 < min(number, 100 - number) < 0.1:
        return percent(value)
    if number in (0, 100) or (number >= 9.95 and not (metric.share and number >= 98.5)):
        return f"{number:,.0f}{sign}"
    return f"{number:.1f}{sign}" if metric.share or number >= 1 else f"{number:.2g}"


@dataclass(frozen=True)
class Findings:
    result: RunResult | CompareResult
    change_is: str
    """What to call the change, if it is a comparison."""
    alone: Mapping[str, RunResult]

    @cached_property
    def versions(self) -> dict[str, Estimates]:
        """The results under each version of the rules, by its heading. The book is first, and all the changes last."""
        if isinstance(self.result, RunResult):
            return {"Result": self.result.estimates}
        both, half = self.result.both_runs.estimates, len(self.result.cells)
        alone = {f"{name} alone": each.estimates for name, each in self.alone.items()}
        return {f"Without {self.change_is}": both[:half], **alone, f"With {self.change_is}": both[half:]}

    @property
    def is_campaign(self) -> bool:
        return isinstance(self.result.cells[0].setup.scenario, Campaign)

    @cached_property
    def _metrics(self) -> list[Metric]:
        """Those of the reader's own side; or in a duel, where neither is his, of both."""
        is_duel = isinstance(self.result.cells[0].setup.scenario, Duel)
        metrics = (each for each in self.result.plan.metrics.values() if is_duel or is_ours(each))
        return [each for each in metrics if not (each.who.pooled or each.who.fight or each.quantile)]

    @cached_property
    def whole(self) -> list[Metric]:
        """How things went for the party as one."""
        setups = [cell.setup for cell in self.result.cells]
        meanings: Sequence[Meaning] = _OF_THE_WHOLE if setups[0].scenario.fights else _OF_AN_INJURY
        if all(setup.size_of("a") == 1 for setup in setups):  # his own line tells it
            meanings = [each for each in meanings if each is not ANY_DEAD]
        ours = [each for each in self._metrics if is_ours(each)]
        return [each for meaning in meanings for each in ours if each.meaning is meaning]

    @property
    def headlined(self) -> list[Metric]:
        """Those of `whole` that get a sentence."""
        return [each for each in self.whole if each.meaning not in (HURT, DEATHS)]

    @property
    def deaths(self) -> list[Metric]:
        return [each for each in self._metrics if each.meaning is DEAD and each.who.side]

    @cached_property
    def hurt(self) -> list[Metric]:
        """Each character's chance of being hurt, unless that would only repeat his chance of dying."""
        return [each for each in self._metrics if each.meaning is HURT and not self.is_doomed(each.who)]

    @cached_property
    def maimed(self) -> list[Metric]:
        return self._if_marked([each for each in self._metrics if each.meaning is MAIMED])

    def _if_marked(self, metrics: Sequence[Metric]) -> list[Metric]:
        """Each character's chance of one thing, if the change markedly moves anyone's."""
        own = {each.name: each for each in metrics if each not in self.whole}
        changes = self.result.ranking.judged if isinstance(self.result, CompareResult) else ()
        return list(own.values()) if any(is_marked(each) for each in changes if each.metric.name in own) else []

    @property
    def ready(self) -> list[Metric]:
        """Each character's chance of being alive and well for the next game, which after one fight is in a week."""
        return [each for each in self._metrics if (each.meaning, each.which) in ((READY_NEXT, ""), (READY_BY, 7))]

    @property
    def days_out(self) -> list[Metric]:
        return [each for each in self._metrics if each.meaning.is_days_out]

    @cached_property
    def healing(self) -> list[Metric]:
        """The days out of each character who was wounded and lived often enough to tell."""
        known = ((metric, each) for metric in self.days_out for each in self.estimates_of([metric]))
        told = {metric.name for metric, each in known if each.value is not None and not too_few(metric, each)}
        return [metric for metric in self.days_out if metric.name in told]

    def dies_if_hurt(self, who: Who, cell: Mapping[str, Estimate]) -> bool:
        """Whether he is hurt often enough to tell, and then nearly always dies."""
        own = {each.meaning: cell[each.name] for each in self._metrics if each.who == who and each.name in cell}
        hurt, dead = (own[each].value or 0 if each in own else 0 for each in (HURT, DEAD))
        return hurt > 0 and hurt * own[HURT].n >= _FEWEST_HURT and dead >= _NEARLY_ALL * hurt

    def is_doomed(self, who: Who) -> bool:
        """Whether a wound nearly always kills him, in every version and cell."""
        return all(self.dies_if_hurt(who, cell) for version in self.versions.values() for cell in version)

    def entry(self, metric: Metric, cell: Mapping[str, Estimate]) -> str:
        """A metric as a table has it. Days to heal that are unknown because the hurt die say so."""
        told = roughly(metric, cell.get(metric.name))
        is_fatal = told == _TOO_RARE and metric.meaning.is_days_out and self.dies_if_hurt(metric.who, cell)
        return "wounds nearly always kill" if is_fatal else told

    def estimates_of(self, metrics: Sequence[Metric]) -> list[Estimate]:
        cells = [cell for version in self.versions.values() for cell in version]
        return [cell[each.name] for cell in cells for each in metrics if each.name in cell]

    @cached_property
    def listings(self) -> list[Listing]:
        """Where nobody heals, as when armor is all that keeps one alive, the ruleset's own columns take that place."""
        whole = {capital(each.words): each for each in self.whole}
        if self.is_campaign:
            found = [Listing("In an average campaign", whole), self._by_name("Chance of dying in a game", self.deaths)]
        else:
            deaths = {self._dies(each.who): each for each in self.deaths}
            found = [Listing(f"Chance per {self.trial}", whole | deaths)]
        found.append(self._by_name("Chance of being hurt", self._if_marked(self.hurt)))
        found.append(self._by_name("Chance of being maimed", self.maimed))
        found.append(self._by_name("Average days to heal", self.healing))
        own = [each for each in self._metrics if each.meaning.in_party_table and not self.healing]
        for column in dict.fromkeys(map(self.result.labels.column, own)):
            alike = [each for each in own if self.result.labels.column(each) == column]
            found.append(self._by_name(f"Average {column}", alike))
        return [each for each in found if each.metrics]

    @property
    def trial(self) -> str:
        """What one trial is called."""
        return self.result.cells[0].setup.scenario.noun.removesuffix("s")

    def _by_name(self, heading: str, metrics: Sequence[Metric]) -> Listing:
        name = self.result.labels.name
        return Listing(heading, {capital(name(each.who) or each.who.words): each for each in metrics})

    def _dies(self, who: Who) -> str:
        if who.group and who.words != who.group:
            return f"Death among the {who.group} (chance for each)"
        return capital(f"{who.words} dies")

    def grids(self) -> Iterator[Grid]:
        """A row for each metric and a column for each version; or in a sweep, a row for each case and version.

        Only the first table has each change alone.
        """
        for number, (heading, metrics) in enumerate(self.listings):
            if not self.result.varied:
                shown = list(self.versions) if number == 0 else self._before_and_after
                rows = [
                    [name, *(self.entry(each, self.versions[version][0]) for version in shown)]
                    for name, each in metrics.items()
                ]
                yield Grid([heading, *shown], rows, shown)
                continue
            is_compared, rows = len(self.versions) > 1, []
            for at, cell in enumerate(self.result.cells):
                for version, found in self.versions.items():
                    values = [self.entry(each, found[at]) for each in metrics.values()]
                    place = [value_in_words(cell.labels[axis]) for axis in self.result.varied]
                    rows.append([*place, *version.lower().split()[:is_compared], *values])
            axes = [capital(self.result.labels.path(axis)) for axis in self.result.varied]
            yield Grid([*axes, *[capital(self.change_is)] * is_compared, *metrics], rows, list(metrics), f"{heading}:")

    @property
    def _before_and_after(self) -> list[str]:
        """The headings of the first version, and of the last if there are several."""
        first, *others = self.versions
        return [first, *others[-1:]]

    def chart(self) -> Chart:
        """The chances, all on one scale. A sweep has a panel for each result of the party as one."""
        names = self._before_and_after
        versions = Dimension(names, colours=[GREY, BLUE]) if names[1:] else ONE

        def point(metric: Metric, cell: int, version: int) -> Point:
            estimates = self.versions[names[version]][cell]
            found, text = estimates.get(metric.name), self.entry(metric, estimates)
            return Point(None if not found or too_few(metric, found) else found.value, text=text)

        chart = Chart()
        if not self.result.varied:
            heading, metrics = self._to_draw()
            rows, dimensions = list(metrics.values()), [Dimension(list(metrics), is_whole=True), versions]
            quantity = Quantity(heading, "", rows[0].share)
            chart.add(quantity, dimensions, lambda at: point(rows[at[0]], 0, at[1]), ("bars", 0, 1))
            return chart

        def in_the_sweep(metric: Metric, place: Sequence[int]) -> Point:
            return point(metric, cell_at(self.result, place), place[-1])

        swept = zip(dimensions_of(self.result), self.result.study.axes, strict=True)
        axes = [replace(each, labels=[*map(value_in_words, axis.labels)]) for each, axis in swept]
        chance = Quantity(self.listings[0].heading, "", True)
        for metric in [*self.headlined, *self.deaths][: 1 if self.result.varied[2:] else 2]:
            own, dimensions = Chart(notes=chart.notes), [*axes, versions]
            quantity = quantity_of(metric, metric.words) if self.is_campaign else chance
            own.add(quantity, dimensions, partial(in_the_sweep, metric), shape_of(dimensions, Wishes()))
            name = "" if self.is_campaign else capital(metric.words)
            chart.panels += [replace(each, where=", ".join(filter(None, [name, each.where]))) for each in own.panels]
        return chart

    def _to_draw(self) -> Listing:
        """The first table that has one unit, and whose entries are not the same in every version."""
        drawable = [each for each in self.listings if len({of.share for of in each.metrics.values()}) == 1]
        for listing in drawable:
            if any(len({roughly(of, each) for each in self.estimates_of([of])}) > 1 for of in listing.metrics.values()):
                return listing
        return drawable[0]

    @property
    def size(self) -> str:
        """How much was played: `5,000 battles with the house rule and 5,000 without`."""
        cells = self.result.cells
        count = listed([f"{each:,}" for each in sorted({cell.trials for cell in cells})], "or")
        told = f"{count} {cells[0].setup.scenario.noun}"
        if self.alone:
            return f"{told} for each version of the rules"
        told += f" with {self.change_is} and {count} without" if len(self.versions) > 1 else ""
        return told + (f", for each of {len(cells):,} setups" if len(cells) > 1 else "")

    @property
    def margin(self) -> float:
        """How far chance alone might move any of its shares."""
        shares = self.estimates_of([each for each in (*self.whole, *self.deaths) if each.share])
        return max((((each.high or 0) - (each.low or 0)) / 2 for each in shares), default=0)

"""The default answer to a battle, an evening or a party's campaign: one table, with a row for each group of side a."""

from collections.abc import Callable, Collection, Sequence
from itertools import groupby
from typing import NamedTuple

from sim.grammar import counted
from sim.metric_catalogue import FIGHT_COLUMNS, MAIMED, PARTY_COLUMNS, PARTY_SENTENCES, Meaning
from sim.play import Cell, Metric
from sim.play.campaign import Campaign
from sim.render.answer import Grid
from sim.render.wording import label, listed

from .plan import Plan

_NEXT_GAME = 7
"""Days from a battle until the next game."""


class Party(NamedTuple):
    """The metrics that its answer gives. Side a is the reader's own."""

    plan: Plan
    whole: Sequence[Metric]
    """Of the party as one, with the most telling first."""
    groups: dict[str, list[Metric]]
    """Of each group of side a, by its name."""

    def grids(self, entry: Callable[[Cell, Metric], str]) -> list[Grid]:
        """For an evening a table of its fights, and then the party's own. `entry` words a metric in a cell."""
        return [grid for grid in (self._fights_grid(entry), self._groups_grid(entry)) if grid.rows]

    def _fights_grid(self, entry: Callable[[Cell, Metric], str]) -> Grid:
        labels, axes, rows = self.plan.labels, self.plan.study.varied, []
        for cell in self.plan.cells:
            lead = [label(cell.labels[axis]) for axis in axes]
            of_fights = (each for each in cell.setup.metrics.values() if each.who.fight and entry(cell, each))
            for who, own in groupby(of_fights, key=lambda each: each.who):
                rows.append([*lead, who.words, *(entry(cell, each) for each in _ranked(list(own), FIGHT_COLUMNS))])
                lead = [""] * len(lead)
        columns = [each.column for each in FIGHT_COLUMNS]
        return Grid([*map(labels.path, axes), "on an average evening", *columns], rows, columns)

    def _groups_grid(self, entry: Callable[[Cell, Metric], str]) -> Grid:
        """In a sweep, each cell's rows begin with its place and with how the party as a whole did."""
        labels, axes = self.plan.labels, self.plan.study.varied
        whole = self.whole[:1] if axes else []
        first = next(iter(self.groups.values()))
        columns = [labels.column(each) for each in first]
        rows = []
        for cell in self.plan.cells:
            lead = [*(label(cell.labels[axis]) for axis in axes), *(entry(cell, each) for each in whole)]
            for group in cell.setup.groups_of("a"):
                if group.who.group not in self.groups:  # a comparison's change took it away
                    continue
                name = group.who.group if group.size == 1 else f"{group.who.group} (each of {group.size})"
                rows.append([*lead, name, *(entry(cell, each) for each in self.groups[group.who.group])])
                lead = [""] * len(lead)
        wholes = [labels.column(each) for each in whole]
        return Grid([*map(labels.path, axes), *wholes, "who", *columns], rows, [*wholes, *columns])

    def notes(self) -> list[str]:
        """How many games a campaign has."""
        scenarios = [cell.setup.scenario for cell in self.plan.cells]
        games = sorted({each.games for each in scenarios if isinstance(each, Campaign)})
        counts = listed([f"{each:,}" for each in games], "or")
        return [f"A campaign has {counted(counts, 'games')}."] if games else []


def party_of(plan: Plan, with_maimed: bool = False) -> Party | None:
    """None unless side a is named groups."""
    columns = [each for each in PARTY_COLUMNS if with_maimed or each is not MAIMED]
    metrics = [
        each
        for each in plan.metrics.values()
        if is_ours(each) and each.quantile is None and each.which in ("", _NEXT_GAME)
    ]
    own = [each for each in plan.metrics.values() if each.meaning.in_party_table and is_ours(each)]
    groups = {
        name: _ranked([each for each in metrics if each.who.group == name], columns)
        + [each for each in own if each.who.group == name]
        for name in dict.fromkeys(each.who.group for each in metrics if each.who.group)
    }
    return Party(plan, _ranked(metrics, PARTY_SENTENCES), groups) if groups else None


def is_ours(metric: Metric) -> bool:
    return metric.who.side != "b"


def _ranked(metrics: Collection[Metric], order: Sequence[Meaning]) -> list[Metric]:
    return [each for meaning in order for each in metrics if each.meaning is meaning]

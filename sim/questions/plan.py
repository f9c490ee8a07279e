"""The one step that turns a study into cells to play. Whatever is wrong with a question is refused here."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sim.errors import InputError
from sim.montecarlo import Estimate, Simulator, Tallies, level_of, needed_for
from sim.play import Cell, Setup
from sim.play.campaign import Campaign
from sim.play.tactics import BattlePlan
from sim.study import Cells, Study
from sim.systems import Model

from .conform import learn_metrics
from .labels import Labels
from .metric_selection import days_asked, metrics_of


class Plan:
    """A study's checked cells. Each question's own plan also checks its question, and has a `play` that answers it.

    `asked` are the metrics as the user typed them, and `changes` the other versions of the study that will be played.
    """

    def __init__(self, study: Study, asked: Iterable[str] = (), changes: Sequence[Mapping[str, Any]] = ()) -> None:
        self.study = study
        self._builder, self._days = Cells(study), days_asked(asked)
        self._as_asked: dict[Setup, Setup] = {}
        self.cells = self.version()
        if learn_metrics(self.cells):
            self._builder, self._as_asked = Cells(study), {}
            self.cells = self.version()
        self.changed = [self.version(change) for change in changes]
        for before, after in (pair for cells in self.changed for pair in zip(self.cells, cells, strict=True)):
            if isinstance(before.setup.scenario, Campaign) != isinstance(after.setup.scenario, Campaign):
                raise InputError("a campaign cannot be compared with another scenario, trial by trial; run each alone")
        self.metrics = metrics_of(self.cells)
        self.notes = self._builder.notes()
        self.routine = self._builder.input_notes.routine()
        self.rosters = self._builder.input_notes.rosters

    @property
    def labels(self) -> Labels:
        return Labels(self.cells[0])

    def as_written(self, sheet: Model) -> dict[str, Any]:
        """A cell's figure, with the study's own names for his preset and his gear."""
        return self._builder.as_written[id(sheet)]

    def version(self, *changes: Mapping[str, Any]) -> list[Cell]:
        """The cells, with each table of changes laid over the study in turn."""
        cells = self._builder.build(*changes)
        if not (self._days or self.study.fighters):
            return cells
        for setup in {cell.setup for cell in cells} - self._as_asked.keys():
            self._as_asked[setup] = replace(setup, asked_days=self._days, battle=_named(setup, self.study.fighters))
        return [replace(cell, setup=self._as_asked[cell.setup]) for cell in cells]


def _named(setup: Setup, fighters: Mapping[str, str]) -> BattlePlan:
    """The tactics, with these names for the sides that have none."""
    nameless = {side: name for side, name in fighters.items() if setup.name_of(side) == side}
    sides = {side: getattr(setup.battle, side).model_copy(update={"name": name}) for side, name in nameless.items()}
    return setup.battle.model_copy(update=sides)


def tallies_of(versions: Sequence[Sequence[Cell]], names: Sequence[str], simulator: Simulator) -> list[list[Tallies]]:
    """Enough to know these metrics in each cell of several versions of a study, all played in one batch."""
    cells = [cell for version in versions for cell in version]
    tallies = iter(simulator.tally(cells, needed_for(names, {cell.setup for cell in cells})))
    return [[next(tallies) for _ in version] for version in versions]


def levels_of(name: str, cells: Sequence[Cell], tallies: Sequence[Tallies]) -> list[Estimate]:
    """One metric in each cell."""
    return [level_of(cell.setup.metrics[name], cell.setup, each) for cell, each in zip(cells, tallies, strict=True)]

"""Run a study: every metric of every cell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.arrays import Numbers
from sim.engine import Engine, Estimate, Tallies, estimate, samples_of
from sim.errors import InputError, quoted, suggestion
from sim.scenarios import Cell, Piece
from sim.study import Cells, Study

from .findings import Findings, Row, chosen, metrics_of, place


@dataclass(frozen=True)
class Run(Findings):
    estimates: Sequence[dict[str, Estimate]]
    """Every metric of each cell, chosen or not."""
    tallies: Sequence[Tallies]
    picked: Sequence[str]
    """The metrics that the user asked for, if any."""

    def question(self) -> Row:
        return {"metrics": self.picked} if self.picked else {}

    def distribution(self, name: str) -> list[Row]:
        """Every value of `downtime` or `rounds` that occurred, in each cell.

        `share` and `cumulative` are among those counted. A value that the horizon cut short is `at_least`.
        """
        known = {m.measure.name: None for m in metrics_of(self.cells).values() if m.measure.kind == "distribution"}
        names = [each for each in known if name in (each, each.rpartition(".")[2])]
        if not names:
            raise InputError(f"there is no distribution of {quoted(name)}; {suggestion(name, known)}")
        rows = []
        for cell, tallies in zip(self.cells, self.tallies, strict=True):
            for each in names:
                if each in tallies.own and (histogram := tallies.own[each].histogram):
                    values, counts = histogram
                    most, total = cell.setup.horizon_days, counts.sum()
                    columns = (values, counts, counts / total, counts.cumsum() / total)
                    rows += [
                        {**cell.labels, "metric": each, "value": most if value == np.inf else value, "count": count}
                        | {"share": share, "cumulative": so_far, "at_least": value == np.inf}
                        for value, count, share, so_far in zip(*(column.tolist() for column in columns), strict=True)
                    ]
        return rows


def run(study: Study, engine: Engine, metrics: Sequence[str] = ()) -> Run:
    builder = Cells(study)
    cells = builder.build()
    notes = builder.notes()
    with study.blamed():
        picked = chosen(metrics or study.saved.get("metrics", ()), metrics_of(cells))
    tallies = engine.tally(cells)
    estimates = [estimates_of(cell, each) for cell, each in zip(cells, tallies, strict=True)]
    rows = [
        {**cell.labels, "metric": name, **found[name]._asdict()}
        for cell, found in zip(cells, estimates, strict=True)
        for name in picked or found
        if name in found
    ]
    notes += cautions(cells, tallies)
    return Run(study, cells, rows, notes, builder.remarks.rosters, estimates, tallies, picked)


def estimates_of(cell: Cell, tallies: Tallies) -> dict[str, Estimate]:
    return {name: estimate(metric, tallies.own[metric.measure.name]) for name, metric in cell.setup.metrics.items()}


def metric_in(versions: Sequence[Sequence[Cell]], name: str, engine: Engine) -> list[list[Estimate]]:
    """One metric in each cell of several versions of a study, all played in one batch."""
    measure = versions[0][0].setup.metrics[name].measure.name
    tallies = iter(engine.tally([cell for cells in versions for cell in cells], {measure}))
    return [[estimate(cell.setup.metrics[name], next(tallies).own[measure]) for cell in cells] for cells in versions]


def cautions(cells: Sequence[Cell], tallies: Sequence[Tallies]) -> Iterator[str]:
    """Say where fights stalled, where a figure was never hurt, and where the horizon cut downtime short."""

    def where(found: Sequence[Cell]) -> str:
        if len(found) == len(cells):
            return ""
        more = len(found) - 1
        return f" where {place(found[0].labels)}" + (f", and in {more} more cell{'s' * (more > 1)}" if more else "")

    def having(name: str, any_at_all: bool = True) -> list[tuple[Cell, Any]]:
        pairs = [(cell, each.own[name]) for cell, each in zip(cells, tallies, strict=True) if name in each.own]
        return [(cell, tally) for cell, tally in pairs if bool(tally.amount) == any_at_all]

    if stalls := sorted(having("stalled"), key=lambda pair: -pair[1].value):
        stalled, fights = (sum(getattr(tally, part) for _, tally in stalls) for part in ("amount", "weight"))
        yield (
            f"{stalled:,.0f} of {fights:,.0f} fights stalled{where([cell for cell, _ in stalls])}: "
            "no side was down when max_rounds ran out, so they are draws and add nothing to the rounds."
        )
    for name in (known := metrics_of(cells)):
        who, _, kind = name.rpartition(".")
        if kind == "hurt" and f"{name[:-4]}state.dead" in known and (unhurt := having(name, any_at_all=False)):
            yield f"{who or 'The target'} was never hurt{where([cell for cell, _ in unhurt])}."
        if kind == "unhealed" and (cut := having(name)):
            yield (
                f"{who or 'The target'} was sometimes not well by horizon_days{where([cell for cell, _ in cut])}: "
                "a downtime marked 'at least' counts those cases at the horizon."
            )


def raw_trials(cell: Cell, count: int | None = None) -> Iterator[dict[str, Numbers]]:
    """Each trial's own value of every measure, a block at a time."""
    size, stop = cell.setup.scenario.block_size(cell.setup), min(cell.trials, count or cell.trials)
    for start in range(0, stop, size):
        piece = Piece(cell, start, min(start + size, stop))
        yield {"trial": np.arange(start, piece.stop)} | {k: each.by_trial() for k, each in samples_of([piece]).items()}

"""Balance targets as tests."""

from dataclasses import dataclass

from sim.engine import Engine, Estimate, estimate
from sim.errors import InputError
from sim.study import Cells, Study
from sim.study.goals import Target

from .findings import Findings, Row, in_every_cell, refuse_beyond_a_share
from .run import cautions

HOLDS, FAILS, UNDECIDED = "holds", "fails", "undecided"


@dataclass(frozen=True)
class Check(Findings):
    @property
    def verdict(self) -> str:
        """The worst of any target in any cell."""
        verdicts = {row["verdict"] for row in self.rows}
        return next(verdict for verdict in (FAILS, UNDECIDED, HOLDS) if verdict in verdicts)

    @property
    def exit_code(self) -> int:
        return {HOLDS: 0, FAILS: 1, UNDECIDED: 3}[self.verdict]

    def answer(self) -> Row:
        return {"verdict": self.verdict}


def check(study: Study, engine: Engine) -> Check:
    builder = Cells(study)
    cells = builder.build()
    notes = builder.notes()
    with study.blamed():
        if not study.frame.targets:
            raise InputError("there is nothing to check; add [[targets]] with a metric and a min or a max")
        targets = [(target, in_every_cell(target.metric, cells)) for target in study.frame.targets]
        for target, metric in targets:
            refuse_beyond_a_share(metric, target.min, target.max)
    tallies = engine.tally(cells)
    rows = []
    for cell, tally in zip(cells, tallies, strict=True):
        for target, metric in targets:
            found = estimate(cell.setup.metrics[metric.name], tally.own[metric.measure.name])
            rows.append(
                {**cell.labels, "metric": metric.name, **found._asdict()}
                | {"min": target.min, "max": target.max, "verdict": verdict(found, target)}
            )
    return Check(study, cells, rows, [*notes, *cautions(cells, tallies)], builder.remarks.rosters)


def verdict(found: Estimate, target: Target) -> str:
    """Holds if the whole interval is within the target, and fails if none of it is.

    A value that the horizon cut short could be any amount higher.
    """
    if found.low is None:
        return UNDECIDED
    low, high = found.low, float("inf") if found.at_least or found.high is None else found.high
    least, most = (
        -float("inf") if target.min is None else target.min,
        float("inf") if target.max is None else target.max,
    )
    if high < least or low > most:
        return FAILS
    return HOLDS if least <= low and high <= most else UNDECIDED

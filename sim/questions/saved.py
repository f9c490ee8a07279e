"""Open a result that was saved as JSON, from the figures that it holds."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import inf, isfinite
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter

from sim.errors import InputError
from sim.metric_catalogue import DEAD, ROUNDS
from sim.montecarlo import Estimate, Simulator
from sim.montecarlo.estimates import UNDECIDED
from sim.play import Metric
from sim.render.answer import Answer, Grid
from sim.render.chart import ONE, Chart, Dimension, Point, Wishes
from sim.render.colours import GREY
from sim.render.output import Row
from sim.render.wording import brief, capital, sentence
from sim.study import Study, load
from sim.study.files import read_text
from sim.study.loading import LARGEST_RESULT, NOT_A_RESULT

from .changes import signed
from .charting import (
    BEFORE_AND_AFTER,
    BY_VERDICT,
    TUNED,
    add_metrics,
    default_metrics,
    finished,
    quantity_of,
    value_point,
)
from .metric_selection import chosen, family_of
from .plan import Plan
from .result import Result
from .run import RunPlan, RunResult
from .sensitivity import MOST_READINGS_DRAWN
from .trace import TraceResult
from .tune.result import tuned_ruleset


class _StoredRow(BaseModel, strict=True):
    """What is read of a row. Earlier releases stored fewer columns."""

    metric: str = ""
    value: float | None
    low: float | None
    high: float | None
    n: int
    at_least: bool = False
    cut_off: float = 0
    base: float | None = None
    changed: float | None = None
    goal: float | None = None
    before: float | None = None
    verdict: str = ""
    setting: str = ""
    reading: Any = None

    def estimate(self, metric: Metric) -> Estimate:
        """A row says that a limit bears on it, but not how far, so that is taken to be as far as it could be."""
        most = metric.measure.most
        reach = self.cut_off * (most if isfinite(most) else abs(self.value or 0))
        is_rounds = metric.meaning is ROUNDS
        below, above = (0, 0) if is_rounds else (reach, reach)
        if self.at_least and metric.statistic == "mean":
            above = inf
        horizon = self.at_least and not is_rounds
        return Estimate(self.value, self.low, self.high, self.n, self.at_least, horizon, self.cut_off, below, above)


def read_result(source: str | os.PathLike[str] | Mapping[str, Any]) -> Any:
    """Open a result that was saved as JSON, with the figures that it had. Nothing is played again.

    Rules of your own must be loaded first, since they give its metrics their words.
    """
    document: Any
    if isinstance(source, Mapping):
        name, document = "result", source
    else:
        name = os.fspath(source)
        if not os.path.exists(name):
            raise InputError(f"{name}: no such file")
        try:
            document = json.loads(read_text(Path(name), LARGEST_RESULT)[0])
        except (json.JSONDecodeError, RecursionError):
            document = None
    match document:
        case {"meta": {"format": _, "study": _, "notes": [*notes]}} if all(isinstance(each, str) for each in notes):
            study = replace(load(document["meta"]), name=name)
        case _:
            raise InputError(f"{name}: {NOT_A_RESULT}")
    try:
        return _opened(study, dict(document))
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{name}: its rows are not as they were saved, so it cannot be opened") from None


def _opened(study: Study, document: Row) -> Result:
    if "events" in document:
        return _trace(Plan(study), document)
    stored = TypeAdapter(list[_StoredRow]).validate_python(document["rows"])
    names = [each.metric or study.saved["metric"] for each in stored]
    plan = Plan(study, dict.fromkeys(names))
    plan.metrics = {name: plan.metrics[name] for name in names if name in plan.metrics}
    entries = zip(_cells_of(study, document["rows"]), names, stored, strict=True)
    rows = [(cell, plan.metrics[name], row) for cell, name, row in entries if name in plan.metrics]
    if not rows:
        raise InputError(f"{study.name}: these rules have none of the metrics that it holds")
    cautions = [note for note in document["meta"]["notes"] if note not in plan.notes]
    if document.keys() & {"headlines", "verdict", "best"} or "metric" in study.saved:
        return ReopenedResult(plan, cautions, document, rows, _stored_answer(study, document))
    estimates: list[dict[str, Estimate]] = [{} for _ in plan.cells]
    for cell, metric, row in rows:
        estimates[cell][metric.name] = row.estimate(metric)
    for cell, metric, _ in rows:
        found, dead = estimates[cell], plan.cells[cell].setup.measure_of(DEAD, metric.who)
        if metric.meaning.among_living and dead and dead.name in found:
            found[metric.name] = found[metric.name]._replace(dead=found[dead.name].value)
    return ReopenedRun(plan, cautions, estimates, (), list(plan.metrics) if "metrics" in study.saved else [], document)


def _stored_answer(study: Study, document: Row) -> Answer:
    """The answer as it was given. The first release kept only its headlines and its rows."""
    if "answer" in document:
        told = TypeAdapter(Answer).validate_python(document["answer"])
        if any(len(row) != len(grid.header) for grid in told.grids for row in grid.rows):
            raise ValueError("a row does not fit its table")
        return told
    lines = [sentence(str(each)) for each in document.get("headlines", ())]
    lines += [f"{capital(key)}: {brief(document[key])}." for key in ("verdict", "best") if key in document]
    header = list(document["rows"][0])
    rows = [[_entry(row[column]) for column in header] for row in document["rows"]]
    return Answer(study.title, lines, [Grid(header, rows)])


def _entry(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else "" if value is None else brief(value)


def _cells_of(study: Study, rows: Sequence[Row]) -> list[int]:
    """The number of each row's cell. A value that a migration has renamed is known by its turn among such values."""
    numbers = [0] * len(rows)
    for axis in study.axes:
        values = [json.dumps(row[axis.name]) for row in rows]
        places = {json.dumps(value): at for at, value in enumerate(axis.labels)}
        stored = dict.fromkeys(values)
        unclaimed = [at for value, at in places.items() if value not in stored]
        places |= zip((value for value in stored if value not in places), unclaimed, strict=False)
        numbers = [number * len(axis.labels) + places[value] for number, value in zip(numbers, values, strict=True)]
    return numbers


def _trace(plan: Plan, document: Row) -> TraceResult:
    events = document["events"]
    if not (events and all(isinstance(each[key], str) for each in events for key in ("when", "who", "text"))):
        raise TypeError("its events are not text")
    cell = plan.study.saved["cell"]
    outcome = dict.fromkeys(plan.cells[cell].setup.metrics) | document["outcome"]
    estimates = {name: Estimate(value, None, None, 1) for name, value in outcome.items()}
    cautions = [note for note in document["meta"]["notes"] if note not in plan.notes]
    return TraceResult(plan, cautions, cell, document["trial"], events, outcome, estimates)


class _AsSaved(Result):
    """A result whose rows, notes and JSON are just those of its file."""

    stored: Row

    def tidied(self) -> Iterator[Row]:
        return iter(self.stored["rows"])

    @property
    def notes(self) -> list[str]:
        return list(self.meta["notes"])

    @property
    def meta(self) -> Row:
        return self.stored["meta"]

    def document(self) -> Row:
        return self.stored


@dataclass(repr=False, eq=False)
class ReopenedRun(_AsSaved, RunResult):
    """A file holds no trials and no distributions. Asking for those plays the run again, once, if it can be."""

    stored: Row

    @cached_property
    def _live(self) -> RunResult:
        return self.replayed()

    def played_again(self, metrics: Sequence[str] | None = None) -> Any:
        return RunPlan(self.study, metrics or ()).play(Simulator())

    def replayed(self, metrics: Sequence[str] | None = None) -> Any:
        replay = self.played_again(metrics)
        for stored, found in zip(self.estimates, replay.estimates, strict=True):
            for name in stored.keys() & found.keys():
                if abs((stored[name].value or 0) - (found[name].value or 0)) > 1e-9 * (1 + abs(found[name].value or 0)):
                    raise InputError(
                        f"{self.study.name} holds no trials, and today's rules or dice do not give the same ones; "
                        "run it again, with sim.run"
                    )
        return replay

    def may_have_changed(self) -> bool:
        return True

    def distribution_rows(self, name: str) -> list[Row]:
        return self._live.distribution_rows(name)

    def chart(self, wishes: Wishes) -> Chart:
        """A spread over days or rounds is drawn from the rows that it has, unless it is asked for by name."""
        family = family_of(wishes.metrics or self.picked, self.plan.metrics)
        if not family or family[0].meaning.is_a_word:
            return super().chart(wishes)
        if wishes.metrics:
            return self._live.chart(wishes)
        return self.chart_of_values(wishes)


@dataclass(repr=False, eq=False)
class ReopenedResult(_AsSaved):
    """A comparison, sensitivity, tuning or check. What it concluded, such as `headlines` or `best`, is an attribute."""

    stored: Row
    entries: Sequence[tuple[int, Metric, _StoredRow]]
    """Each row, after the number of its cell and its metric."""
    told: Answer

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("stored", ()):
            raise AttributeError(f"this saved result has no {name!r}")
        return self.stored[name]

    def __bool__(self) -> bool:
        """So that a saved check is a test, as it was."""
        return "best" in self.stored or self.stored.get("verdict", "holds") == "holds"

    def opening(self) -> str:
        return next(iter(self.told.sentences), self.size())

    def own_answer(self) -> Answer:
        return self.told

    def _contents(self, format: str) -> Iterable[bytes]:
        if format == "toml" and "best" in self.stored:
            return [tuned_ruleset(self.plan, self.stored["best"]).toml().encode()]
        return super()._contents(format)

    def chart(self, wishes: Wishes) -> Chart:
        """As a fresh one is drawn, but with no interval on a value whose row gives it none."""
        chart, known = Chart(size=self.size()), self.plan.metrics
        asked = [known[name] for name in chosen(wishes.metrics, known)]
        if "metric" in self.meta:
            return finished(self._readings(chart, wishes))
        is_comparison, rows = "headlines" in self.stored, {(of.name, cell): row for cell, of, row in self.entries}
        is_change = is_comparison and bool(self.varied)
        versions = TUNED if "best" in self.stored else BEFORE_AND_AFTER if is_comparison and not is_change else ONE

        def point_of(metric: Metric, cell: int, version: int) -> Point:
            if (row := rows.get((metric.name, cell))) is None:
                return Point()
            if is_change:
                return _shift_point(metric, row)
            if is_comparison:
                return _bare_point(metric, (row.base, row.changed)[version], row)
            if version < len(versions) - 1:
                return _bare_point(metric, (row.goal, row.before)[version], row)
            return value_point(metric, row.estimate(metric))._replace(colour=BY_VERDICT.get(row.verdict))

        metrics = asked or list(known.values())
        if is_comparison and not (asked or "metrics" in self.meta):
            seen = ((of, row.estimate(of)._replace(value=row.base or row.changed)) for _, of, row in self.entries)
            metrics = default_metrics(self, self.shown_metrics(), wishes, seen)
        add_metrics(chart, self, metrics, wishes, point_of, versions, partial(quantity_of, signed=is_change))
        return finished(chart)

    def _readings(self, chart: Chart, wishes: Wishes) -> Chart:
        wishes.refuse_but("a sensitivity", "bars")
        shown = chart.first(len(self.entries), MOST_READINGS_DRAWN, "readings")
        rows, metric = [self.entries[at][2] for at in shown], self.entries[0][1]
        names = [
            self.labels.valued(row.setting, row.reading) + self.where(self.cells[cell])
            for cell, _, row in self.entries[: len(shown)]
        ]
        quantity = quantity_of(metric, metric.words, signed=True)
        chart.add(quantity, [Dimension(names)], lambda at: _shift_point(metric, rows[at[0]]), ("bars", 0, None))
        return chart


def _bare_point(metric: Metric, value: float | None, row: _StoredRow) -> Point:
    """A row does not say which of its values a limit bears on, so each is marked as in doubt."""
    point = value_point(metric, Estimate(value, None, None, row.n))
    return point._replace(text=point.text + "?" * (row.at_least or row.estimate(metric).in_doubt))


def _shift_point(metric: Metric, row: _StoredRow) -> Point:
    text = signed(metric, row.value).replace("-", "−") + "?" * (row.verdict == UNDECIDED)
    return Point(row.value, row.low, row.high, text, BY_VERDICT.get(row.verdict, GREY))

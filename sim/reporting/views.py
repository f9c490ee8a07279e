"""Each kind of findings as a reader first sees it: a few sentences and a small table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import singledispatch
from itertools import islice

from sim.analysis import Check, Comparison, Findings, Run, Sensitivity, Trace, Tuning
from sim.analysis.changes import DOWN, UP, Change
from sim.analysis.check import Checked
from sim.analysis.findings import label, place
from sim.analysis.wording import caveat, marked, percent, stated, unsettled_by
from sim.engine import Estimate
from sim.engine.estimates import UNDECIDED
from sim.scenarios import Cell, Metric

from .amounts import change_columns, interval_of
from .verdicts import bounds_of, check_summary, tuning_lines

SAME_DICE = "Before and after were played with the same dice rolls."
OTHER_SURVIVORS = "Deaths changed too, so this is measured on different survivors. ready_by is the fair measure."
_MOST_TIES = 3
_ROSTER_ROWS = 200


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[str] = ()
    """The columns to set flush right."""
    caption: str = ""


@dataclass(frozen=True)
class View:
    """Plain text throughout. Whatever renders it escapes it."""

    title: str
    lines: Sequence[str] = ()
    grids: Sequence[Grid] = ()
    notes: Sequence[str] = field(default=())


def view(findings: Findings) -> View:
    """The findings, then how any roster was read, then the notes."""
    own = _view(findings)
    rosters = [
        Grid([axis, "read as"], list(islice(read.items(), _ROSTER_ROWS)), caption="How the roster was read")
        for axis, read in findings.rosters.items()
    ]
    more = []
    if any(len(read) > _ROSTER_ROWS for read in findings.rosters.values()):
        more.append(f"Only the first {_ROSTER_ROWS} rows of a roster are shown as read; the JSON has all.")
    return View(own.title, own.lines, [*own.grids, *rosters], [*findings.notes, *more, *own.notes])


def brief(value: object) -> str:
    """A setting's value, with a list or a table of one number as `all 0`."""
    parts = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
    return f"all {label(parts[0])}" if len(parts) > 1 and len(set(map(label, parts))) == 1 else label(value)


def _axes(findings: Findings) -> list[str]:
    """With one cell, its place in the sweep is left to the note."""
    return findings.axes if len(findings.cells) > 1 else []


def _labels(findings: Findings, cell: Cell) -> list[str]:
    return [label(cell.labels[axis]) for axis in _axes(findings)]


def size_of(findings: Findings) -> str:
    first, cells = findings.cells[0], len(findings.cells)
    if any(cell.trials != first.trials or cell.seed != first.seed for cell in findings.cells):
        return f"{sum(cell.trials for cell in findings.cells):,} trials in {cells:,} cells."
    size = f"{first.trials:,} {first.setup.scenario.noun}"
    if cells > 1:
        size += f" in each of {cells:,} cells"
    elif labels := {axis: value for axis, value in first.labels.items() if axis != "ruleset"}:
        size += f" where {place(labels)}"
    if all(cell.ruleset == first.ruleset for cell in findings.cells):
        size += f" under {first.ruleset}"
    return f"{size}, seed {first.seed}."


def shown_metrics(findings: Findings, picked: Sequence[str]) -> list[str]:
    """The metrics picked, or else the few that matter. One among the living is always beside `hurt` and `dead`."""
    known = findings.plan.metrics
    setups = dict.fromkeys(cell.setup for cell in findings.cells)
    names = []
    for name in picked or [name for setup in setups for name in setup.scenario.headline(setup)]:
        if name in known and known[name].measure.among_living:
            beside = (setup.measure_of(known[name].who, what) for what in ("hurt", "dead") for setup in setups)
            names += [measure.name for measure in beside if measure]
        names.append(name)
    return [name for name in dict.fromkeys(names) if name in known]


def telling_metrics(run: Run) -> list[str]:
    """Of the few that matter, those that differ between cells and are more than all or nothing, with `hurt` last."""
    names = sorted(shown_metrics(run, ()), key=lambda name: run.plan.metrics[name].what == "hurt")
    values = {name: {each[name].value for each in run.estimates if name in each} for name in names}
    return [name for name in names if len(values[name]) > 1 and values[name] != {0, 1}] or names


def _survivors(changes: Iterable[Change]) -> list[str]:
    return [f"* {OTHER_SURVIVORS}"] if any(each.deaths_moved for each in changes) else []


@singledispatch
def _view(findings: Findings) -> View:
    raise NotImplementedError


@_view.register
def _(run: Run) -> View:
    metrics = [run.plan.metrics[name] for name in shown_metrics(run, run.picked)]
    notes = [size_of(run)]
    if len(run.cells) == 1:
        found = run.estimates[0]
        rows = [
            [each.name, marked(each, found[each.name]), interval_of(each, found[each.name]), f"{found[each.name].n:,}"]
            for each in metrics
        ]
        grid = Grid(["metric", "value", "95% interval", "n"], rows, numeric=["value", "95% interval", "n"])
    else:
        roomy, names = len(metrics) <= 3, [each.name for each in metrics]
        rows = [
            [*_labels(run, cell), *(_entry(each, found.get(each.name), roomy) for each in metrics)]
            for cell, found in zip(run.cells, run.estimates, strict=True)
        ]
        grid = Grid([*run.axes, *names], rows, names)
        shares = [found[each.name] for found in run.estimates for each in metrics if each.share and each.name in found]
        margins = [abs((end or 0) - each.value) for each in shares if each.value is not None for end in each[1:3]]
        if roomy:
            notes.append("In brackets: 95% intervals.")
        elif margins:
            notes.append(f"Chance could move a percentage by about ±{100 * max(margins):.2g}.")
    if any(each.what == "downtime" for each in metrics):
        notes.append("Downtime is in days, among the hurt who live.")
    return View(run.study.title, [], [grid], [" ".join(notes)])


def _entry(metric: Metric, found: Estimate | None, with_interval: bool) -> str:
    if found is None:
        return ""
    if with_interval and found.value is not None:
        return f"{marked(metric, found)} ({interval_of(metric, found)})"
    return marked(metric, found)


@_view.register
def _(comparison: Comparison) -> View:
    names = {*shown_metrics(comparison, comparison.picked), *(each.metric.name for each in comparison.largest()[:5])}
    shown = [each for each in comparison.every_change if each.metric.name in names]
    rows = [
        [
            *_labels(comparison, each.cell),
            each.metric.name,
            marked(each.metric, each.base),
            marked(each.metric, each.changed),
            *change_columns(each),
        ]
        for each in shown
    ]
    numeric = ["base", "changed", "change", "95% interval"]
    return View(
        f"{comparison.study.title} (with {place(comparison.change) or 'no change'})",
        comparison.headlines(),
        [Grid([*_axes(comparison), "metric", *numeric, "verdict"], rows, numeric)],
        [*_survivors(shown), f"{size_of(comparison)} {SAME_DICE}"],
    )


@_view.register
def _(found: Sensitivity) -> View:
    metric, changes = found.metric, [change for _, change in found.shifts]
    lines = []
    if len(found.cells) == 1:
        lines.append(f"As the rules stand, {metric.says(stated(metric, changes[0].base))}{caveat([changes[0].base])}.")
    for reading, change in [pair for pair in found.shifts if pair[1].verdict in (UP, DOWN)][:1]:
        ruling = f"rules.{reading.setting.path}: read as {label(reading.value)}"
        lines.append(f"The ruling that clearly matters most is {ruling}, {change.sentence(found.where(change.cell))}.")
    if unsettled := [each for each in changes if each.verdict == UNDECIDED]:
        why = unsettled_by(side for each in unsettled for side in (each.base, each.changed) if side.below or side.above)
        lines.append(f"Readings that are undecided: {len(unsettled)} of {len(changes)}. To settle them: {why}.")
    elif not any(each.verdict in (UP, DOWN) for each in changes):
        lines.append("No other reading moves it by more than chance allows.")
    rows = [
        [*_labels(found, each.cell), setting.path, label(value), marked(metric, each.changed), *change_columns(each)]
        for (setting, value, _), each in found.shifts
    ]
    numeric = ["value", "shift", "interval"]
    grid = Grid([*_axes(found), "setting", "reading", *numeric, "verdict"], rows, numeric)
    note = f"{size_of(found)} The {len(rows)} intervals hold together at 95%."
    return View(f"{found.study.title} (what moves {metric.name})", lines, [grid], [*_survivors(changes), note])


@_view.register
def _(tuning: Tuning) -> View:
    metric, ties = tuning.goal.metric, tuning.near_ties[:_MOST_TIES]
    grids = []
    if tuning.best:
        columns = ["best", *(f"near tie {number}" for number in range(1, len(ties) + 1))]
        rows = [
            [path, label(best), *(label(tie["values"][path]) for tie in ties)] for path, best in tuning.best.items()
        ]
        if ties:
            rows.append(["off by", *map(tuning.goal.missed_by, [tuning.after, *(tie["miss"] for tie in ties)])])
        grids.append(Grid(["path", *columns], rows, columns))
    numeric = ["goal", "as written", "tuned", "95% interval"]
    rows = [
        [
            *_labels(tuning, fit.cell),
            *(marked(metric, each) for each in (fit.wanted, fit.change.base, fit.change.changed)),
            interval_of(metric, fit.change.changed),
            f"{row['verdict']} *" if fit.change.deaths_moved else row["verdict"],
        ]
        for fit, row in zip(tuning.fits, tuning.rows, strict=True)
    ]
    grids.append(Grid([*_axes(tuning), *numeric, "verdict"], rows, numeric))
    if tuning.conditions:
        grids.append(_targets_grid(tuning, tuning.conditions, "The conditions, with these settings"))
    notes = [*_survivors(fit.change for fit in tuning.fits), f"{size_of(tuning)} {tuning.tried:,} candidates tried."]
    return View(f"{tuning.study.title} (tuning {metric.name})", list(tuning_lines(tuning)), grids, notes)


@_view.register
def _(check: Check) -> View:
    return View(
        check.study.title, [f"{check_summary(check)}."], [_targets_grid(check, check.checked)], [size_of(check)]
    )


def _targets_grid(findings: Findings, checked: Sequence[Checked], caption: str = "") -> Grid:
    """A value among the living has the dead beside it."""
    header = [*_axes(findings), "metric", "target", "value", "95% interval", "verdict"]
    rows = [
        [
            *_labels(findings, each.cell),
            each.metric.name,
            bounds_of(each),
            marked(each.metric, each.found),
            interval_of(each.metric, each.found),
            each.verdict,
        ]
        for each in checked
    ]
    if any(each.found.dead is not None for each in checked):
        header.append("dead, not counted")
        for row, each in zip(rows, checked, strict=True):
            row.append("" if each.found.dead is None else percent(each.found.dead))
    return Grid(header, rows, ["value", "95% interval", "dead, not counted"], caption)


@_view.register
def _(trace: Trace) -> View:
    cell, rows, last = trace.cells[trace.cell], [], ("", "")
    for event in trace.events:
        when, who = now = event["when"], event["who"]
        rows.append([when if when != last[0] else "", who if now != last else "", event["text"]])
        last = now
    happened = []
    for name in cell.setup.scenario.headline(cell.setup):
        metric, found = cell.setup.metrics[name], trace.estimates[name]
        if trace.outcome[name] is True:
            happened.append(name)
        elif found.value:
            happened.append(f"{metric.measure.name} {stated(metric, found)}")
    where = f" of cell {trace.cell}, {place(cell.labels)}" if cell.labels else ""
    outcome = [f"Outcome: {', '.join(happened)}."] if happened else []
    return View(f"{trace.study.title} (trial {trace.trial}{where})", [], [Grid(["when", "who", "what"], rows)], outcome)

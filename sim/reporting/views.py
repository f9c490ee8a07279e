"""Each kind of findings as a reader first sees it: a few sentences and a small table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import singledispatch
from itertools import islice

from sim.analysis import Check, Comparison, Findings, Row, Run, Sensitivity, Trace, Tuning
from sim.analysis.compare import DOWN, SAME, UP
from sim.analysis.findings import label, metrics_of, place
from sim.scenarios import Metric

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
    long = any(len(read) > _ROSTER_ROWS for read in findings.rosters.values())
    more = [f"Only the first {_ROSTER_ROWS} rows of a roster are shown as read; the JSON has all."] * long
    return View(own.title, own.lines, [*own.grids, *rosters], [*findings.notes, *more, *own.notes])


def brief(value: object) -> str:
    """A setting's value, with a list or a table of one number as `all 0`."""
    parts = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
    return f"all {label(parts[0])}" if len(parts) > 1 and len(set(map(label, parts))) == 1 else label(value)


def value_of(metric: Metric, row: Row) -> str:
    return "at least " * row["at_least"] + metric.shown(row["value"])


def interval_of(metric: Metric, row: Row) -> str:
    return "" if row["value"] is None else f"{metric.shown(row['low'])} to {metric.shown(row['high'])}"


def signed(metric: Metric, value: float | None) -> str:
    """A change. That of a share is in percentage points."""
    return "+" * (value is not None and value > 0) + metric.shown(value).removesuffix("%")


def _change_of(metric: Metric, row: Row) -> list[str]:
    if row["value"] is None or row["verdict"] == SAME:
        return ["", ""]
    points = " pts" * metric.share
    return [signed(metric, row["value"]) + points, f"{signed(metric, row['low'])} to {signed(metric, row['high'])}"]


def _axes(findings: Findings) -> list[str]:
    """With one cell, its place in the sweep is left to the note."""
    return findings.axes if len(findings.cells) > 1 else []


def _labels(findings: Findings, row: Row) -> list[str]:
    return [label(row[axis]) for axis in _axes(findings)]


def size_of(findings: Findings) -> str:
    first, cells = findings.cells[0], len(findings.cells)
    if any(cell.trials != first.trials or cell.seed != first.seed for cell in findings.cells):
        return f"{sum(cell.trials for cell in findings.cells):,} trials in {cells:,} cells."
    labels = {axis: value for axis, value in first.labels.items() if axis != "ruleset"}
    where = f" in each of {cells:,} cells" if cells > 1 else f" where {place(labels)}" * bool(labels)
    under = f" under {first.ruleset}" if {cell.ruleset for cell in findings.cells} == {first.ruleset} else ""
    return f"{first.trials:,} {first.setup.scenario.noun}{where}{under}, seed {first.seed}."


def shown_metrics(findings: Findings, picked: Sequence[str]) -> list[str]:
    """The metrics picked, or else the few that matter. Downtime is always beside `hurt` and `dead`."""
    known = metrics_of(findings.cells)
    setups = dict.fromkeys(cell.setup for cell in findings.cells)
    names = []
    for name in picked or [name for setup in setups for name in setup.scenario.headline(setup)]:
        who, is_downtime, _ = name.rpartition("downtime_")
        names += [f"{who}hurt", f"{who}dead", name] if is_downtime else [name]
    return [name for name in dict.fromkeys(names) if name in known]


def telling_metrics(run: Run) -> list[str]:
    """Of the few that matter, those that differ between cells and are more than all or nothing, with `hurt` last."""
    names = sorted(shown_metrics(run, ()), key=lambda name: name.endswith("hurt"))
    values = {name: {each[name].value for each in run.estimates if name in each} for name in names}
    return [name for name in names if len(values[name]) > 1 and values[name] != {0, 1}] or names


@singledispatch
def _view(findings: Findings) -> View:
    raise NotImplementedError


@_view.register
def _(run: Run) -> View:
    metrics, names = metrics_of(run.cells), shown_metrics(run, run.picked)
    found = [{name: each[name]._asdict() for name in names if name in each} for each in run.estimates]
    units = "Downtime is in days, among the hurt who live." * any("downtime" in name for name in names)
    if len(run.cells) == 1:
        rows = [
            [name, value_of(metrics[name], row), interval_of(metrics[name], row), f"{row['n']:,}"]
            for name, row in found[0].items()
        ]
        grid = Grid(["metric", "value", "95% interval", "n"], rows, numeric=["value", "95% interval", "n"])
        return View(run.study.title, [], [grid], [f"{size_of(run)} {units}".strip()])

    roomy = len(names) <= 3

    def entry(name: str, row: Row | None) -> str:
        interval = interval_of(metrics[name], row) if row and roomy else ""
        return value_of(metrics[name], row) + f" ({interval})" * bool(interval) if row else ""

    rows = [
        [*map(label, cell.labels.values()), *(entry(name, each.get(name)) for name in names)]
        for cell, each in zip(run.cells, found, strict=True)
    ]
    shares = [row for each in found for name, row in each.items() if metrics[name].share and row["n"]]
    widest = max((max(row["high"] - row["value"], row["value"] - row["low"]) for row in shares), default=0)
    error = "In brackets: 95% intervals." if roomy else f"Shares are good to {100 * widest:.2f} points (95%)."
    error *= roomy or bool(shares)
    return View(
        run.study.title, [], [Grid([*run.axes, *names], rows, names)], [f"{size_of(run)} {error} {units}".strip()]
    )


@_view.register
def _(comparison: Comparison) -> View:
    metrics = metrics_of(comparison.cells)
    names = {*shown_metrics(comparison, comparison.picked), *(row["metric"] for row in comparison.largest()[:5])}
    shown = [row for row in comparison.rows if row["metric"] in names]
    rows = [
        [
            *_labels(comparison, row),
            row["metric"],
            *(metrics[row["metric"]].shown(row[side]) for side in ("base", "changed")),
            *_change_of(metrics[row["metric"]], row),
            row["verdict"] + " *" * row["deaths_moved"],
        ]
        for row in shown
    ]
    numeric = ["base", "changed", "change", "95% interval"]
    flagged = ["* Deaths changed too, so this downtime is of different survivors. ready_by is the fair measure."]
    return View(
        f"{comparison.study.title} (with {place(comparison.change) or 'no change'})",
        comparison.headlines(),
        [Grid([*_axes(comparison), "metric", *numeric, "verdict"], rows, numeric)],
        [
            *flagged * any(row["deaths_moved"] for row in shown),
            f"{size_of(comparison)} Both sides rolled the same dice.",
        ],
    )


@_view.register
def _(found: Sensitivity) -> View:
    metric, rows = found.metric, found.rows
    lines = [f"As the rules stand, {metric.says(metric.shown(rows[0]['base']))}."] * (len(found.cells) == 1)
    if top := next((row for row in rows if row["verdict"] in (UP, DOWN)), None):
        where = f" where {found.place_of(top)}" * (len(found.cells) > 1)
        lines += [
            f"The ruling that matters most is {top['setting']}: read as {label(top['reading'])}, "
            f"{metric.says(metric.shown(top['base'] + top['value']))}{where}."
        ]
    else:
        lines += ["No other reading moves it by more than chance allows."]
    table = [
        [
            *_labels(found, row),
            row["setting"].removeprefix("rules."),
            label(row["reading"]),
            *_change_of(metric, row),
            row["verdict"],
        ]
        for row in rows
    ]
    grid = Grid([*_axes(found), "setting", "reading", "shift", "interval", "verdict"], table, ["shift", "interval"])
    note = f"{size_of(found)} The {len(rows)} intervals hold together at 95%."
    return View(f"{found.study.title} (what moves {metric.name})", lines, [grid], [note])


@_view.register
def _(tuning: Tuning) -> View:
    metric, goal, worst = tuning.metric, tuning.study.frame.tune, tuning.worst
    assert goal
    wanted = f"the target of {metric.shown(goal.target)}" if goal.match is None else f"a match to {place(goal.match)}"
    lines = [
        f"These settings reach {wanted}."
        if tuning.reached
        else f"Nothing tried reaches {wanted}. This is the nearest.",
        f"The miss goes from {tuning.before:.3g} as written to {tuning.after:.3g} "
        f"(RMS of {'differences' if goal.match is None else 'log ratios'}, on fresh dice).",
    ]
    if len(tuning.cells) > 1:
        where = tuning.place_of(worst)
        lines += [f"The worst cell is {where}: {metric.shown(worst['value'])} against {metric.shown(worst['goal'])}."]
    ties = [f"near tie, miss {tie['miss']:.3g}" for tie in tuning.near_ties[:3]]
    settings = [
        [path, label(value), *(label(tie["values"][path]) for tie in tuning.near_ties[:3])]
        for path, value in tuning.best.items()
    ]
    numeric = ["goal", "as written", "tuned", "95% interval"]
    rows = [
        [
            *_labels(tuning, row),
            metric.shown(row["goal"]),
            metric.shown(row["before"]),
            value_of(metric, row),
            interval_of(metric, row),
        ]
        for row in tuning.rows
    ]
    grids = [Grid(["path", "best", *ties], settings, ["best", *ties]), Grid([*_axes(tuning), *numeric], rows, numeric)]
    note = f"{size_of(tuning)} {tuning.tried:,} candidates tried."
    if any(tie["miss"] < tuning.after for tie in tuning.near_ties[:3]):
        note += " The best was chosen on other dice, so by chance a near tie can miss by less."
    return View(f"{tuning.study.title} (tuning {metric.name})", lines, grids, [note])


@_view.register
def _(check: Check) -> View:
    metrics = metrics_of(check.cells)

    def line(row: Row) -> list[str]:
        metric = metrics[row["metric"]]
        bounds = [
            f"{words} {metric.shown(row[end])}"
            for end, words in (("min", "at least"), ("max", "at most"))
            if row[end] is not None
        ]
        return [
            *_labels(check, row),
            metric.name,
            ", ".join(bounds),
            value_of(metric, row),
            interval_of(metric, row),
            row["verdict"],
        ]

    verdicts = [row["verdict"] for row in check.rows]
    count = f"{verdicts.count(check.verdict)} of {len(verdicts)}"
    summary = {
        "holds": f"Every target holds ({count}).",
        "fails": f"Targets that fail: {count}.",
        "undecided": f"Targets that are undecided: {count}. More trials, or a longer horizon, may settle them.",
    }
    header = [*_axes(check), "metric", "target", "value", "95% interval", "verdict"]
    grid = Grid(header, [line(row) for row in check.rows], ["value", "95% interval"])
    return View(check.study.title, [summary[check.verdict]], [grid], [size_of(check)])


@_view.register
def _(trace: Trace) -> View:
    cell, rows, last = trace.cells[trace.cell], [], ("", "")
    for event in trace.events:
        now = event["when"], event["who"]
        rows.append([now[0] * (now[0] != last[0]), now[1] * (now != last), event["text"]])
        last = now
    happened = [
        name if value is True else f"{name} {cell.setup.metrics[name].shown(value)}"
        for name in cell.setup.scenario.headline(cell.setup)
        if (value := trace.outcome.get(name))
    ]
    where = f" of cell {trace.cell}, {place(cell.labels)}" * bool(cell.labels)
    outcome = [f"Outcome: {', '.join(happened).replace('_mean', '')}."] * bool(happened)
    return View(f"{trace.study.title} (trial {trace.trial}{where})", [], [Grid(["when", "who", "what"], rows)], outcome)

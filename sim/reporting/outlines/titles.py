"""Titles that state what was found, and stay true whatever that is."""

from collections.abc import Callable, Mapping
from typing import Any

from sim.analysis import Check, Comparison, Findings, Run, Sensitivity, Trace
from sim.analysis.compare import DOWN, SAME, TOO_CLOSE, UP
from sim.analysis.findings import metrics_of, place
from sim.reporting.text import sentence
from sim.reporting.views import value_of, view

Read = Callable[..., str]
"""Gives a metric as text, in the one cell that has these values on its axes."""


def reading(title: Callable[[Read], str]) -> Callable[[Run], str]:
    """A title that quotes cells of a run."""

    def titled(run: Run) -> str:
        def at(name: str, *labels: Any) -> str:
            (cell, found), *_ = (
                pair for pair in zip(run.cells, run.estimates, strict=True) if tuple(pair[0].labels.values()) == labels
            )
            return value_of(cell.setup.metrics[name], found[name]._asdict())

        return title(at)

    return titled


def extremes(name: str) -> Callable[[Run], str]:
    """A metric's value, or its lowest and highest and where they are."""

    def titled(run: Run) -> str:
        metric = metrics_of(run.cells)[name]
        found = [
            (each[name], _where(run, cell.labels))
            for cell, each in zip(run.cells, run.estimates, strict=True)
            if name in each and each[name].value is not None
        ]
        if not found:
            return f"No trial gives a value for {name}"
        (low, at_low), (high, at_high) = (end(found, key=lambda pair: pair[0].value or 0) for end in (min, max))
        least, most = (value_of(metric, each._asdict()) for each in (low, high))
        if least == most:
            where = ", in every cell" if len(found) > 1 else at_low
            return sentence(f"{metric.lead} {most} {metric.unit}{where}")
        return sentence(f"{metric.lead} anywhere from {least}{at_low} to {most} {metric.unit}{at_high}")

    return titled


def largest_change(subject: str) -> Callable[[Comparison], str]:
    def titled(comparison: Comparison) -> str:
        for row in comparison.largest()[:1]:
            metric = metrics_of(comparison.cells)[row["metric"]]
            change = f"{metric.says(metric.shown(row['changed']))}, {row['verdict']} from {metric.shown(row['base'])}"
            return f"{subject}: {change}{_where(comparison, row)}{', among other survivors' * row['deaths_moved']}"
        return f"{subject}: {SAME if comparison.is_unchanged else TOO_CLOSE}"

    return titled


def _where(findings: Findings, labels: Mapping[str, Any]) -> str:
    """A cell in brackets, by its varied axes. A name of several words speaks for itself."""
    varied = {axis.name: labels[axis.name] for axis in findings.study.axes if len(axis.labels) > 1}
    parts = [each if isinstance(each, str) and " " in each else place({axis: each}) for axis, each in varied.items()]
    return f" ({', '.join(parts)})" * bool(parts)


def weightiest(subject: str) -> Callable[[Sensitivity], str]:
    def titled(found: Sensitivity) -> str:
        metric, base = found.metric, found.rows[0]["base"]
        ours = [row for row in found.rows if row["basis"] == "assumed" and row["verdict"] in (UP, DOWN)]
        if not ours:
            return f"{subject}, {metric.says(metric.shown(base))}, and no ruling of ours clearly moves that"
        setting, moved = ours[0]["setting"].removeprefix("rules."), metric.shown(max(base + ours[0]["value"], 0))
        return (
            f"{subject}, {metric.says(metric.shown(base))}; of our own rulings, {setting} moves that most, to {moved}"
        )

    return titled


def targets_met(check: Check) -> str:
    return view(check).lines[0].removesuffix(".")


def outcome(trace: Trace) -> str:
    fates: dict[str, list[str]] = {}
    for row in trace.rows:
        if row["when"] == trace.rows[-1]["when"]:
            fates.setdefault(row["who"], []).append(row["text"])
    return f"In trial {trace.trial}, " + "; ".join(f"{who} {' and '.join(told)}" for who, told in fates.items())

"""Titles that state what was found, and stay true whatever that is."""

from collections.abc import Callable, Mapping
from typing import Any

from sim.analysis import Comparison, Findings, Run, Sensitivity, Trace
from sim.analysis.changes import DOWN, SAME, TOO_CLOSE, UNKNOWN, UP
from sim.analysis.findings import place
from sim.analysis.wording import caveat, stated
from sim.engine.estimates import UNDECIDED
from sim.reporting.text import sentence

Read = Callable[..., str]
"""Gives a metric as text, in the one cell that has these values on its axes."""


def reading(title: Callable[[Read], str]) -> Callable[[Run], str]:
    """A title that quotes cells of a run."""

    def titled(run: Run) -> str:
        quoted = []

        def at(name: str, *labels: Any) -> str:
            (cell, found), *_ = (
                pair for pair in zip(run.cells, run.estimates, strict=True) if tuple(pair[0].labels.values()) == labels
            )
            quoted.append(found[name])
            return stated(cell.setup.metrics[name], found[name])

        return title(at) + caveat(quoted)

    return titled


def extremes(name: str) -> Callable[[Run], str]:
    """A metric's value, or its lowest and highest and where they are."""

    def titled(run: Run) -> str:
        metric = run.plan.metrics[name]
        found = [
            (each[name], _where(run, cell.labels))
            for cell, each in zip(run.cells, run.estimates, strict=True)
            if name in each and each[name].value is not None
        ]
        if not found:
            return f"No trial gives a value for {name}"
        (low, at_low), (high, at_high) = (end(found, key=lambda pair: pair[0].value or 0) for end in (min, max))
        least, most, limits = stated(metric, low), stated(metric, high), caveat([low, high])
        if least == most:
            where = ", in every cell" if len(found) > 1 else at_low
            return sentence(metric.says(most) + where + limits)
        return sentence(metric.says(f"anywhere from {least}{at_low} to {most}") + at_high + limits)

    return titled


def largest_change(subject: str) -> Callable[[Comparison], str]:
    def titled(comparison: Comparison) -> str:
        for change in comparison.largest()[:1]:
            return f"{subject}: {change.sentence(_where(comparison, change.cell.labels))}"
        for change in comparison.largest([UNDECIDED])[:1]:
            return f"{subject}: {UNDECIDED}; {change.sentence(_where(comparison, change.cell.labels))}"
        is_still = all(each.verdict in (SAME, UNKNOWN) for each in comparison.changes)
        return f"{subject}: {SAME if is_still else TOO_CLOSE}"

    return titled


def _where(findings: Findings, labels: Mapping[str, Any]) -> str:
    """A cell in brackets, by its varied axes. A name of several words speaks for itself."""
    varied = {axis.name: labels[axis.name] for axis in findings.study.axes if len(axis.labels) > 1}
    parts = [each if isinstance(each, str) and " " in each else place({axis: each}) for axis, each in varied.items()]
    return f" ({', '.join(parts)})" if parts else ""


def weightiest(subject: str) -> Callable[[Sensitivity], str]:
    def titled(found: Sensitivity) -> str:
        metric, base = found.metric, found.shifts[0][1].base
        stands = f"{subject}, {metric.says(stated(metric, base))}"
        for reading, change in found.shifts:
            if reading.setting.basis == "assumed" and change.verdict in (UP, DOWN):
                moved = f"{reading.setting.path} moves that most, to {stated(metric, change.changed)}"
                return f"{stands}; of our own rulings, {moved}{caveat([base, change.changed])}"
        return f"{stands}, and no ruling of ours clearly moves that{caveat([base])}"

    return titled


def outcome(trace: Trace) -> str:
    fates: dict[str, list[str]] = {}
    for row in trace.rows:
        if row["when"] == trace.rows[-1]["when"]:
            fates.setdefault(row["who"], []).append(row["text"])
    return f"In trial {trace.trial}, " + "; ".join(f"{who} {' and '.join(told)}" for who, told in fates.items())

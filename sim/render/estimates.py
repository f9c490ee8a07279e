"""An estimate as text, with the marks that show its limits, and the notes that explain those marks."""

from collections.abc import Callable, Iterable, Sequence
from math import inf
from typing import Literal

from sim.montecarlo import Estimate
from sim.play import Metric

from .wording import odds, percent

Style = Literal["sentence", "table", "plot"]
"""A sentence ends with a `caveat` in place of a mark, and a plot has room for few letters."""

RANGE = "likely range"
OTHER_SURVIVORS = " *"
"""Follows a change in something that is measured among the living, if deaths changed too."""

_FEWEST = 10
"""The trials that an average of days out must rest on to be shown."""
_MOST_FIGURES = 9


class MarkNote(str):
    """A note that explains a mark in a table, and so belongs in view beside it."""


def with_limits(number: str, found: Estimate, style: Style = "table", before: Estimate | None = None) -> str:
    """Mark a number that a limit bears on. With `before`, the number is the change from that estimate to `found`."""
    at_least, at_most = ("≥", "≤") if style == "plot" else ("at least ", "at most ")
    if before is None:
        doubt = "?" if found.in_doubt and style != "sentence" else ""
        return f"{at_least if found.at_least else ''}{number}{doubt}"
    if found.in_doubt or before.in_doubt or (found.at_least and before.at_least):
        return f"{number}?"
    return (at_least if found.at_least else at_most if before.at_least else "") + number


def value_text(metric: Metric, found: Estimate, style: Style = "table") -> str:
    """A metric's value, which is never shown without its limits."""
    if style != "sentence" and too_few(metric, found):
        return "too few" if style == "plot" else "too few to say"
    number = rounded(metric, found.value)
    if metric.share and found.value and not found.at_least and 0 < (rest := min(found.value, 1 - found.value)) < 0.001:
        is_well_known = (found.high or 0) - (found.low or 0) < rest / 2
        if style == "plot" or not is_well_known:
            number = percent(found.value) if style == "sentence" else "<0.1%" if found.value < 0.5 else ">99.9%"
    return with_limits(number, found, style)


def rounded(metric: Metric, value: float | None) -> str:
    """To a tenth, or to two figures if it is less than 1."""
    return metric.shown(value, 3 if metric.share or abs(value or 0) >= 10 else 2)


def spoken(metric: Metric, found: Estimate) -> str:
    """A value for `Metric.in_words`. A rate of deaths is given as the odds that a person would say."""
    if metric.meaning.odds_per and found.value is not None and not found.at_least:
        return odds(found.value, metric.meaning.odds_per)
    return value_text(metric, found, "sentence")


def too_few(metric: Metric, found: Estimate) -> bool:
    """Whether hardly anyone was hurt and lived, so that their days out would mislead."""
    return metric.meaning.is_days_out and found.value is not None and found.n < _FEWEST


def range_text(found: Estimate, shown: Callable[[float | None, int], str]) -> str:
    """An interval, with as many figures as it takes to tell the ends apart. An open end is left out."""
    if found.value is None:
        return ""
    has_low, has_high = found.low is not None and found.below < inf, found.high is not None and found.above < inf
    if not (has_low and has_high):
        if has_low:
            return f"{shown(found.low, 3)} or more"
        return f"{shown(found.high, 3)} or less" if has_high else "unknown"
    apart = (each for each in range(3, _MOST_FIGURES) if shown(found.low, each) != shown(found.high, each))
    figures = 3 if found.low == found.high else next(apart, _MOST_FIGURES)
    return f"{shown(found.low, figures)} to {shown(found.high, figures)}"


def caveat(estimates: Sequence[Estimate], are_marked: bool = True) -> str:
    """What a sentence that quotes these should end with. Unless each is marked `at least`, it names the horizon too."""
    shares = {each.cut_off for each in estimates if each.in_doubt or (each.at_least and not each.horizon)}
    told = f" ({_up_to(shares)} of fights were cut off)" if shares else ""
    if not are_marked and any(each.horizon and each.at_least for each in estimates):
        told += " (some were still not well when the count of days stopped)"
    return told


def unsettled_by(estimates: Iterable[Estimate]) -> str:
    """What keeps a verdict on these undecided, and what would settle it."""
    estimates = list(estimates)
    reasons = []
    if cut_off := max((each.cut_off for each in estimates), default=0):
        reasons.append(f"raise max_rounds, which cut off as many as {percent(cut_off)} of the fights")
    if any(each.horizon for each in estimates):
        reasons.append("raise horizon_days or ask for ready_by, since some were still not well when it ran out")
    if not all(each.at_least or each.in_doubt for each in estimates):
        reasons.append("play more trials")
    return "; ".join(reasons)


def survivors_note(entries: Iterable[str]) -> list[str]:
    """The note for `OTHER_SURVIVORS`, if any of these entries has that mark."""
    note = "* Deaths changed too, and this counts only those who live. “Ready by” a given day is the fairer measure."
    return [MarkNote(note)] if any(each.endswith(OTHER_SURVIVORS) for each in entries) else []


def blank_notes(entries: Iterable[str]) -> list[str]:
    """Why some of these entries for days out have no number."""
    meanings = {
        "n/a": "Days out is n/a where nobody was hurt and lived.",
        "too few": f"“Too few” means that someone was hurt and lived in fewer than {_FEWEST} trials.",
    }
    text = " ".join(entries)
    return [meaning for mark, meaning in meanings.items() if mark in text]


def limit_notes(estimates: Iterable[Estimate]) -> list[str]:
    """A plot's footnote on the limits of what is drawn."""
    estimates, notes = list(estimates), []
    if shares := {each.cut_off for each in estimates if each.cut_off}:
        doubt = "; ? marks a result that they could change" if any(each.in_doubt for each in estimates) else ""
        notes.append(f"The limit on rounds cut off {_up_to(shares)} of the fights{doubt}.")
    if any(each.horizon and each.at_least for each in estimates):
        notes.append("Some were still not well at the horizon, where the count of days stops.")
    if any(each.at_least for each in estimates):
        notes.append("A result that was cut short (≥, or a hollow mark) is really higher.")
    if dead := {each.dead for each in estimates if each.dead}:
        notes.append(f"What is measured on survivors leaves out those who died ({_up_to(dead)}).")
    return notes


def _up_to(shares: set[float]) -> str:
    """The one share, or the largest of several."""
    return f"{'up to ' if len(shares) > 1 else ''}{percent(max(shares))}"

"""Values as text. An estimate is never shown without its limits."""

from collections.abc import Iterable

from sim.engine import Estimate
from sim.scenarios import Metric


def stated(metric: Metric, found: Estimate) -> str:
    """For a sentence, which should end with the `caveat`."""
    shown = metric.shown(found.value)
    return f"at least {shown}" if found.at_least else shown


def marked(metric: Metric, found: Estimate) -> str:
    """For a table, whose notes explain the question mark."""
    return stated(metric, found) + ("?" if found.in_doubt else "")


def caveat(estimates: Iterable[Estimate]) -> str:
    """What a sentence that quotes these should end with."""
    shares = {each.cut_off for each in estimates if each.in_doubt or (each.at_least and not each.horizon)}
    if not shares:
        return ""
    return f" ({'up to ' if len(shares) > 1 else ''}{percent(max(shares))} of fights were cut off)"


def unsettled_by(estimates: Iterable[Estimate]) -> str:
    """What keeps a verdict on these undecided, and what would settle it."""
    estimates = list(estimates)
    reasons = []
    if cut_off := max((each.cut_off for each in estimates), default=0):
        reasons.append(f"max_rounds cut off as many as {percent(cut_off)} of the fights, so raise it")
    if any(each.horizon for each in estimates):
        reasons.append("some figures were not well by horizon_days, so raise it or ask for ready_by")
    if not all(each.at_least or each.in_doubt for each in estimates):
        reasons.append("more trials may tell")
    return "; ".join(reasons)


def percent(share: float) -> str:
    """Roughly, but never rounded to none or all."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"

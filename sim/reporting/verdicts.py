"""The sentences that a check and a tuning open with."""

from collections.abc import Iterator, Sequence

from sim.analysis import Check, Tuning
from sim.analysis.changes import DOWN, UP, Change
from sim.analysis.check import Checked
from sim.analysis.findings import place
from sim.analysis.tuning import MISSED, REACHED
from sim.analysis.wording import caveat, stated, unsettled_by
from sim.engine.estimates import FAILS, HOLDS, UNDECIDED

_MOST_SIDE_EFFECTS = 3


def bounds_of(checked: Checked) -> str:
    ends = (("at least", checked.target.min), ("at most", checked.target.max))
    return ", ".join(f"{words} {checked.metric.shown(end)}" for words, end in ends if end is not None)


def check_summary(check: Check) -> str:
    """With no full stop, so that it can be a title."""
    alike = [each for each in check.checked if each.verdict == check.verdict]
    count = f"{len(alike)} of {len(check.checked)}"
    if check.verdict == HOLDS:
        return f"Every target holds ({count})"
    if check.verdict == FAILS:
        return f"Targets that fail: {count}"
    return f"Targets that are undecided: {count}. To settle them: {unsettled_by(each.found for each in alike)}"


def tuning_lines(tuning: Tuning) -> Iterator[str]:
    """Whether the goal was reached and at what cost in lives, then how near it came, then what else moved."""
    deaths, rest = tuning.side_effects()
    yield " ".join([_tuning_verdict(tuning), *_deaths(tuning, deaths)])
    yield from _misses(tuning)
    unmet = [each for each in tuning.conditions if each.verdict != HOLDS]
    for each in sorted(unmet, key=lambda each: each.verdict != FAILS)[:1]:
        outcome = "fails" if each.verdict == FAILS else "is undecided"
        found = f"{stated(each.metric, each.found)}{tuning.where(each.cell)}{caveat([each.found])}"
        yield f"The condition that {each.metric.name} be {bounds_of(each)} {outcome}: it is {found}."
    if rest:
        told = (each.sentence(tuning.where(each.cell)) for each in rest[:_MOST_SIDE_EFFECTS])
        yield f"What else moved: {'; '.join(told)}."


def _tuning_verdict(tuning: Tuning) -> str:
    goal, asked = tuning.goal, tuning.goal.asked
    if asked.target is None:
        wanted = f"a match to {place(asked.match or {})}"
    else:
        wanted = f"the target of {goal.metric.shown(asked.target)}"
    if tuning.conditions:
        wanted += " while meeting the conditions in [[targets]]"
    if tuning.verdict == REACHED:
        subject = "These settings reach" if tuning.best else "The study as written reaches"
        return f"{subject} {wanted}, to within {goal.distance(max(fit.tolerance for fit in tuning.fits))}."
    if tuning.verdict == MISSED:
        return f"Nothing tried reaches {wanted}. {'This is the nearest.' if tuning.best else ''}".strip()
    open_fits = [fit for fit in tuning.fits if fit.verdict == UNDECIDED]
    estimates = [
        *(fit.change.changed for fit in open_fits),
        *(fit.wanted for fit in open_fits if fit.wanted.at_least or fit.wanted.in_doubt),
        *(each.found for each in tuning.conditions if each.verdict == UNDECIDED),
    ]
    remedy = unsettled_by(estimates)
    return f"Undecided: the figures do not show that these settings reach {wanted}. To settle it: {remedy}."


def _deaths(tuning: Tuning, deaths: Sequence[Change]) -> Iterator[str]:
    for change in deaths[:2]:
        lead = {UP: "It costs lives", DOWN: "It saves lives"}.get(change.verdict, "It may cost lives")
        yield f"{lead}: {change.sentence(tuning.where(change.cell))}."


def _misses(tuning: Tuning) -> Iterator[str]:
    goal, worst = tuning.goal, tuning.worst
    before, after = goal.missed_by(tuning.before), goal.missed_by(tuning.after)
    estimates = [each for fit in tuning.fits for each in (fit.wanted, fit.change.base, fit.change.changed)]
    limits = caveat(estimates)
    if any(each.horizon and each.at_least for each in estimates):
        limits += " (counting those who were not well by horizon_days only as far as that)"
    off = "off" if len(tuning.fits) == 1 else "typically off"
    yield f"As written it is {off} by {before}, and with these settings by {after}{limits}."
    if tuning.before < tuning.after and before != after:
        yield "The study as written comes nearer than these settings do."
    if len(tuning.fits) > 1:
        found, wanted = (stated(goal.metric, each) for each in (worst.change.changed, worst.wanted))
        yield f"It is furthest off{tuning.where(worst.cell)}: {found} {goal.metric.unit} against {wanted}."

"""What a reader must be told of the trials behind an answer. Every question says the same."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce

from sim.grammar import counted
from sim.metric_catalogue import FIRED, HURT, QUORUM, SHORT_HANDED, TOOK_EFFECT, Meaning
from sim.montecarlo import Tallies, Tally
from sim.play import Cell, Measure, Metric
from sim.render.estimates import rounded
from sim.render.wording import odds, percent, sentence
from sim.study import Study

from .labels import Labels

Tallied = Sequence[tuple[Cell, Tallies]]
Facts = Iterator[tuple[Meaning, str]]

WITH_THE_CHANGE = "With the change"
_OFF = "was switched off"


def cautions(study: Study, *versions: tuple[str, Tallied]) -> list[str]:
    """Each version of the study that was played comes with the words that lead into a note on it."""
    facts: dict[str, tuple[Meaning, str]] = {}
    is_change = versions[-1][0] == WITH_THE_CHANGE
    found = [(lead, [*_facts(played), *_firings(played)]) for lead, played in versions]
    for lead, own in found:
        for meaning, fact in own:
            when = "without the change" if is_change and (meaning, fact) not in found[-1][1] else lead.lower()
            facts.setdefault(fact, (meaning, f"{fact.removesuffix('.')} ({when})." if when else fact))
    fired = [fact for fact, (meaning, _) in facts.items() if meaning is FIRED]
    if is_change and fired[1:] and all(each.endswith(_OFF) for each in fired[0].removesuffix(".").split("; ")):
        del facts[fired[0]]  # that they were off before a change goes without saying
    notes = []
    for kind in dict.fromkeys(meaning for meaning, _ in facts.values()):
        notes += [note for meaning, note in facts.values() if meaning is kind]
        notes[-1] = f"{notes[-1]} {kind.advice}".strip()
    return [
        *notes,
        *_short_handed(versions[0][1], versions[-1][1] if is_change else ()),
        *_slow_lines([each for _, played in versions for each in played]),
        *_idle_axes(study, [played for _, played in versions]),
    ]


def _slow_lines(played: Tallied) -> Iterator[str]:
    """One note on every line that does not translate, if any trial came to one."""
    counts: Counter[str] = Counter()
    for _, tallies in played:
        counts.update(tallies.slow)
    if counts.total():
        trials = sum(cell.trials for cell, _ in played)
        lines = (f"{line} ({percent(count / trials) if count else 'no more'})" for line, count in counts.items())
        lead = "Some trials were played one at a time, which is right but slower."
        yield f"{lead} The lines, with their shares of the trials: {'; '.join(lines)}."


def _facts(played: Tallied) -> Facts:
    """Where something that the catalogue has a caution for happened, and where a figure was never hurt."""
    seen: dict[str, tuple[Measure, list[tuple[Cell, Tally]]]] = {}
    for cell, tallies in played:
        for measure in cell.setup.measures:
            tally = None if measure.who.pooled else tallies.own.get(measure.name)
            if tally and (measure.meaning.caution if tally.amount else measure.meaning is HURT):
                seen.setdefault(measure.name, (measure, []))[1].append((cell, tally))
    for measure, found in seen.values():
        found.sort(key=lambda pair: -pair[1].value)
        where, who = _where([cell for cell, _ in found], played), Labels(played[0][0]).name(measure.who) or "the target"
        amount, weight = sum(tally.amount for _, tally in found), sum(tally.weight for _, tally in found)
        numbers = {"count": f"{amount:,.0f}", "total": f"{weight:,.0f}", "share": percent(amount / weight)}
        numbers["days"] = f"{found[0][0].setup.horizon_days:,g}"
        caution = measure.meaning.caution or "no harm ever came to {who}{where}"
        yield measure.meaning, sentence(caution.format(who=who, where=where, **numbers))


def _short_handed(played: Tallied, changed: Tallied) -> Iterator[str]:
    """How many fights a low quorum let go ahead with an empty seat, and their toll beside that of the others."""
    before, now = _quorum_tallies(played), _quorum_tallies(changed or played)
    if not (before or now):
        return
    told = f"{percent(now[0].value if now else 0)} of fights were short-handed"
    if len(played) > 1:
        told += " where the quorum allowed it"
    if changed:
        told = f"{WITH_THE_CHANGE}, {told}, against {percent(before[0].value if before else 0)} without"
    if not now:
        yield f"{told}."
        return
    short, full = (odds(each.value if each.amount else 0, "fight") for each in now[1:])
    yield f"{told}. In those, the party lost someone {short}; with every seat filled, {full}."


def _quorum_tallies(played: Tallied) -> list[Tally]:
    """Each of `QUORUM`, over the cells in which any fight was short-handed."""
    found = [own for _, (own, *_) in played if SHORT_HANDED.name in own and own[SHORT_HANDED.name].amount]
    return [reduce(Tally.merged, (own[each.name] for own in found)) for each in QUORUM] if found else []


def _firings(played: Tallied) -> Facts:
    """How often each house rule fired, in the cells that did not switch it off."""
    seen: dict[str, list[tuple[Cell, Metric, float]]] = {}
    idle: dict[str, bool] = {}
    for cell, tallies in played:
        measures = {each.which: each for each in cell.setup.measures if each.meaning is FIRED}
        for rule in cell.setup.rules.house:
            found, measure = seen.setdefault(rule.name, []), measures[rule.name]
            if rule.uses != 0:
                found.append((cell, measure.metrics[0], tallies.own[measure.name].value))
                effects = tallies.own.get(f"{TOOK_EFFECT.name}.{rule.name}")
                idle[rule.name] = idle.get(rule.name, True) and effects is not None and not effects.amount
    if seen:
        told = (f"{name} {_how_often(each, played, idle.get(name, False))}" for name, each in seen.items())
        yield FIRED, f"House rules: {'; '.join(told)}."


def _how_often(found: Sequence[tuple[Cell, Metric, float]], played: Tallied, changed_nothing: bool) -> str:
    rates = sorted(rate for _, _, rate in found if rate)
    if not rates:
        return "never fired" if found else _OFF
    metric, idle = found[0][1], [cell for cell, _, rate in found if not rate]
    span = " to ".join(dict.fromkeys(rounded(metric, rate) for rate in (rates[0], rates[-1])))
    but = f", but in part of the study never{_where(idle, played)}" if idle else ""
    return f"fired {counted(span, metric.unit)}{' and changed nothing' if changed_nothing else ''}{but}"


def _where(found: Sequence[Cell], played: Tallied) -> str:
    first, *others = dict.fromkeys(Labels(cell).place(cell.labels) for cell in found)
    if len(found) == len(played) or not first:
        return ""
    if not others:
        return f" ({first})"
    return f" ({first}; and {len(others)} more {'combination' if len(others) == 1 else 'combinations'})"


def _idle_axes(study: Study, versions: Sequence[Tallied]) -> Iterator[str]:
    for axis in study.varied:
        if all(_changes_nothing(axis, played) for played in versions):
            yield f"{axis} changed no trial: every value of it gave the same results."


def _changes_nothing(axis: str, played: Tallied) -> bool:
    """Whether the cells that differ only on this axis all came out the same, each time that they were played."""
    firsts: dict[tuple[str, int], Tallies] = {}
    times: Counter[str] = Counter()
    for cell, tallies in played:
        times[repr(cell.labels)] += 1
        others = repr([value for name, value in cell.labels.items() if name != axis])
        if not tallies.same_as(firsts.setdefault((others, times[repr(cell.labels)]), tallies)):
            return False
    return True

"""What a post says of its findings: a few sentences above its picture, and the notes under its tables."""

from collections.abc import Iterator, Sequence
from functools import partial

from sim.grammar import counted, doing
from sim.metric_catalogue import DEAD, DOWN, FIRED, GAMES_MISSED, HURT, ROUNDS, STALLED, STATE
from sim.montecarlo import Estimate
from sim.play import Metric, Who
from sim.questions import CompareResult
from sim.questions.changes import FALLS, MOST_SLIGHT, RISES, TOO_CLOSE, Change, distance, is_slight
from sim.questions.command import Question
from sim.render.answer import Answer
from sim.render.wording import capital, listed, odds, percent, sentence

from .findings import Findings, has_moved, roughly, two_figures
from .rules_played import rules_played

_VERBS = {FALLS: "falls", RISES: "rises"}
_WHO_IS_COUNTED = {
    (DEAD, FALLS, RISES): "Saving lives can make these times longer, because the worst hurt now live to be counted.",
    (DEAD, RISES, FALLS): "More deaths can make these times shorter, as the worst hurt no longer live to be counted.",
    (HURT, RISES, FALLS): "A shorter time need not mean faster healing, because more wounds are now counted.",
    (HURT, FALLS, RISES): "A longer time need not mean slower healing, because fewer wounds are now counted.",
}
"""By what moved, which way, and which way the days to heal did."""


def summary(findings: Findings, question: Question) -> Answer:
    """The title is the main finding."""
    result, whole = findings.result, findings.headlined
    if not isinstance(result, CompareResult):
        lines = [_level(findings, each) for each in whole]
        rest = list(_most_at_risk(findings))
    elif result.is_unchanged:
        lines, rest = [f"With {findings.change_is}, every {findings.trial} came out the same as without"], []
    else:
        lines, rest = _compared(findings, result, whole)
        lines[0] = f"With {findings.change_is}, {lines[0]}"
        if _makes_little_difference(findings, result):
            lines.insert(0, f"{doing(findings.change_is, 'makes')} little difference here")
    rest += [] if result.varied else _firings(findings, question)
    title = " ".join(map(sentence, lines))
    return Answer(title, [*map(sentence, rest)], list(findings.grids()), list(_notes(findings)))


def _name(who: Who) -> str:
    """One character's has a capital, as it does in the tables."""
    return capital(who.words) if who.words == who.group else who.words


def _spoken(metric: Metric, found: Estimate) -> str:
    return odds(found.value or 0, metric.meaning.odds_per) if metric.meaning.odds_per else roughly(metric, found)


def _level(findings: Findings, metric: Metric) -> str:
    """A metric's value, or in a sweep its range."""
    found = sorted(findings.estimates_of([metric]), key=lambda each: each.value or 0)
    least, most = _spoken(metric, found[0]), _spoken(metric, found[-1])
    if least == most:
        return metric.in_words(most) + (", in every setup" if found[1:] else "")
    told = metric.in_words(f"anywhere from {least} to {most}")
    if metric is not findings.headlined[0]:
        return told
    axes = [each if "'" in each else f"the {each}" for each in map(findings.result.labels.path, findings.result.varied)]
    return f"{told}, depending on {listed(axes)}"


def _most_at_risk(findings: Findings) -> Iterator[str]:
    """Who is likeliest to die, if that is beyond doubt."""
    if findings.result.varied or len(findings.deaths) < 2:
        return
    risks = zip(findings.deaths, findings.estimates_of(findings.deaths), strict=True)
    (metric, most), (_, next_most), *_ = sorted(risks, key=lambda pair: -(pair[1].value or 0))
    if (most.low or 0) > (next_most.high or 0):
        yield f"The chance of dying is highest for {_name(metric.who)}, at {roughly(metric, most)}"


def _changes_in(result: CompareResult, metrics: Sequence[Metric]) -> list[Change]:
    """Each is judged as the comparison's own headlines are, so that a post claims no more than they do."""
    names = {each.name for each in metrics}
    return [each for each in result.ranking.judged if each.metric.name in names]


def _compared(findings: Findings, result: CompareResult, whole: Sequence[Metric]) -> tuple[list[str], list[str]]:
    """The main sentences, and the rest. Healing is told where no change in who dies or is hurt muddles it."""
    changes_in = partial(_changes_in, result)
    hurt, ready = _hurt_and_ready(findings, result)
    furthest = max([*hurt, *ready], key=distance, default=None)
    maimed = [each for each in changes_in(findings.maimed) if has_moved(each)]
    if result.varied:
        times = [changes_in([each]) for each in findings.healing]
        times = [own for own in times if any(map(has_moved, own)) and not any(each.deaths_moved for each in own)]
        main = [changes_in([each]) for each in (*whole, *findings.deaths)][:2]
        rest = [changes_in([furthest.metric])] if furthest else []
        rest += [changes_in([max(maimed, key=distance).metric])] if maimed else []
        return [*map(_across_cases, main)], [*map(_across_cases, rest + ([] if hurt else times[:1]))]
    for_whom = partial(_for_whom, cast=len(findings.deaths))
    deaths = list(for_whom(f"chance of dying{' in a game' * findings.is_campaign}", changes_in(findings.deaths)))
    why = [*_standing_longer(result, changes_in(findings.deaths)), *_length_of_fights(result)]
    days = [each for each in changes_in(findings.healing) if not each.deaths_moved]
    fit = f"chance of being fit {'for the next game' if findings.is_campaign else 'a week later'}"
    if furthest in hurt:
        wounds = list(for_whom("chance of being hurt", changes_in(findings.hurt)))
    else:
        wounds = list(for_whom(fit, ready))
    wounds += [] if deaths or hurt else for_whom("average time to heal", days, " days")
    wounds = [*for_whom("chance of being maimed", maimed), *wounds]
    of_the_whole = [each for one in whole for each in changes_in([one])]
    moved = [_before_and_after(each) for each in of_the_whole if has_moved(each)]
    steady = [_before_and_after(each) for each in of_the_whole if not has_moved(each)]
    details = [*deaths, *_unmoved(changes_in(findings.deaths)), *why, *wounds]
    if moved:
        return moved, [*details, *steady]
    if not (deaths or wounds):
        return steady, details
    first, *others = *deaths, *why, *wounds
    return [first], [*others, *steady]


def _hurt_and_ready(findings: Findings, result: CompareResult) -> tuple[list[Change], list[Change]]:
    """The clear changes in who is hurt, and those in who is ready for the next game that deaths do not explain."""
    hurt, ready = (
        [each for each in _changes_in(result, metrics) if has_moved(each) and distance(each) > MOST_SLIGHT]
        for metrics in (findings.hurt, findings.ready)
    )
    dying = (each for each in result.ranking.judged if each.metric.meaning is DEAD)
    deaths = {(each.cell, each.metric.who.path): each.shift.value or 0 for each in dying}

    def is_explained(change: Change) -> bool:
        shift = change.shift.value or 0
        return -deaths.get((change.cell, change.metric.who.path), 0) / shift > 0.5

    return hurt, [each for each in ready if not is_explained(each)]


def _makes_little_difference(findings: Findings, result: CompareResult) -> bool:
    """Whether enough was played to tell, and nothing that the post gives moves by more than a little."""
    given = _changes_in(result, [metric for listing in findings.listings for metric in listing.metrics.values()])
    is_all_slight = all(map(is_slight, given)) and not any(_hurt_and_ready(findings, result))
    return is_all_slight and findings.margin < MOST_SLIGHT / 2


def _standing_longer(result: CompareResult, deaths: Sequence[Change]) -> Iterator[str]:
    """Why a rule that helps can kill: someone goes down less often, and dies more often."""
    dying = {each.metric.who: each.shift.value or 0 for each in deaths if each.verdict == RISES and has_moved(each)}
    drops = [each for each in result.ranking.judged if each.metric.meaning is DOWN and each.metric.who in dying]
    if fewer := [each for each in drops if each.verdict == FALLS and has_moved(each)]:
        change = max(fewer, key=lambda each: dying[each.metric.who])
        before, after = (roughly(change.metric, each) for each in (change.base, change.changed))
        yield f"Yet the chance of going down falls for {_name(change.metric.who)}, from {before} to {after}"
        yield "Staying up when badly hurt means staying a target, and the next hit can kill"


def _length_of_fights(result: CompareResult) -> Iterator[str]:
    """Why a harsher rule can save lives: the enemy go down sooner too."""
    for change in result.ranking.judged:
        is_average = change.metric.meaning is ROUNDS and change.metric.quantile is None
        if is_average and has_moved(change) and not is_slight(change):
            before, after = (roughly(change.metric, each) for each in (change.base, change.changed))
            how = "are over sooner" if change.verdict == FALLS else "drag on longer"
            yield f"Fights {how}: {after} rounds on average, against {before}"


def _unmoved(deaths: Sequence[Change]) -> Iterator[str]:
    names = [_name(each.metric.who) for each in deaths if not has_moved(each)]
    if names and len(names) == len(deaths):
        yield "No character's own chance of dying shows a clear change"
    elif names:
        yield f"For {listed(names)} there is no clear change"


def _before_and_after(change: Change) -> str:
    before, after = (_spoken(change.metric, each) for each in (change.base, change.changed))
    told = change.metric.in_words(after)
    if before == after:
        return f"{told}, the same as without"
    if has_moved(change) and not change.metric.meaning.odds_per:
        return f"{told}, {change.verdict} from {before}"
    if change.verdict == TOO_CLOSE and is_slight(change):
        return f"{told}, about the same as without"
    return f"{told}, against {before} without" + (", which could be luck" if change.verdict == TOO_CLOSE else "")


def _for_whom(what: str, changes: Sequence[Change], unit: str = "", *, cast: int) -> Iterator[str]:
    """A line for each way that something moved, led by the character for whom it moved furthest."""
    moved = sorted(filter(has_moved, changes), key=distance, reverse=True)
    for verdict in dict.fromkeys(each.verdict for each in moved):
        first, *others = (each for each in moved if each.verdict == verdict)
        verb, names = _VERBS[first.verdict], [_name(each.metric.who) for each in others]
        before, after = (roughly(first.metric, each) for each in (first.base, first.changed))
        who = first.metric.who
        is_several = who.group and who.group != who.words
        subject = f"for {who.words}, the {what}" if is_several else f"{who.words}'s {what}"
        also = (
            f". It also {verb} for {'everyone else' if len(names) == cast - 1 > 1 else listed(names)}" if names else ""
        )
        yield f"{subject} {verb} from {before} to {after}{unit}{also}"


def _across_cases(changes: Sequence[Change]) -> str:
    """In how many cases of a sweep a metric moved, and how far: no one case stands for the rest."""
    metric, told = changes[0].metric, []
    for verdict, verb in _VERBS.items():
        if moved := [distance(each) for each in changes if each.verdict == verdict and has_moved(each)]:
            ends = (two_figures(metric, end(moved)).removesuffix("%") for end in (min, max))
            amount = counted(" to ".join(dict.fromkeys(ends)), "percentage points" if metric.share else metric.unit)
            cases = "every setup" if len(moved) == len(changes) else f"{len(moved)} of the {len(changes)} setups"
            told.append(f"{verb} in {cases}, by {amount}")
    return f"{_as_a_subject(metric)} {', and '.join(told) or 'shows no clear change'}"


def _as_a_subject(metric: Metric) -> str:
    if metric.meaning.is_days_out:
        return f"the average time to heal for {metric.who.words}"
    if metric.meaning is GAMES_MISSED:
        return f"the share of {metric.words}"
    return f"the {'chance that' if metric.share else 'number of'} {metric.words}"


def _firings(findings: Findings, question: Question) -> Iterator[str]:
    """Any house rule that never came into play, and how often the only one did.

    Of a rule in parts, only a part with limited uses tells how often.
    """
    rules = rules_played([Question(question.after) if question.after else question])[-1]
    found, trial = list(findings.versions.values())[-1][0], findings.trial
    uses = {each.name: each.uses for each in question.cells[-1].setup.rules.house if each.uses != 0}
    for name, parts in rules.named.items():
        fired = {each.name: found[f"{FIRED.name}.{each.name}"].value or 0 for each in parts if each.name in uses}
        rates = [rate for part, rate in fired.items() if uses[part] or len(parts) == 1]
        if fired and not any(fired.values()):
            yield f"The house rule “{name}” never came into play"
        elif len(rules.changes) == len(rates) == 1:
            yield f"The house rule comes into play {_how_often(rates[0], trial)}"


def _how_often(rate: float, trial: str) -> str:
    if rate < 0.3:
        return odds(rate, trial)
    if rate < 0.95:
        return f"about {10 * rate:.0f} times in 10 {trial}s"
    return f"about {counted(f'{rate:,.{int(rate < 3)}f}'.removesuffix('.0'), 'times')} per {trial}"


def _notes(findings: Findings) -> Iterator[str]:
    """What the tables count, and any limit on them."""
    result = findings.result
    yield "Deaths include those who die of their wounds afterwards."
    if _most_die_afterwards(findings):
        yield "Here that is most of the deaths."
    if findings.is_campaign and isinstance(result, CompareResult):
        yield "Nobody dies in a game that is missed, so deaths per fight are the fairer test of a rule."
    untimed = [each.who for each in findings.days_out if each not in findings.healing]
    doomed = [who for who in untimed if who.words and findings.is_doomed(who)]
    if not findings.healing:
        yield "Almost nobody was wounded and lived, so there are no healing times."
    else:
        horizon = max(cell.setup.horizon_days for cell in result.cells)
        is_limited = any(each.horizon for each in findings.estimates_of(findings.healing))
        limit = f", and stop counting at {counted(horizon, 'days')}, when some were still not well"
        yield f"Healing times are for those who are wounded and survive{limit if is_limited else ''}."
        if names := [_name(who) for who in untimed if who not in doomed]:
            yield f"That hardly ever happened to {listed(names)}."
    if doomed:
        yield f"A wound nearly always kills {listed([_name(who) for who in doomed])}."
    if isinstance(result, CompareResult):
        yield from _survivors(findings, result)
    stalls = findings.estimates_of([each for each in result.plan.metrics.values() if each.meaning is STALLED])
    if (most := max((each.value or 0 for each in stalls), default=0)) > findings.margin / 10:
        share = f"{'Up to ' if stalls[1:] else ''}{percent(most)}"
        yield f"{share} of the fights were stopped unfinished and count as draws. Played out, they could differ."


def _most_die_afterwards(findings: Findings) -> bool:
    """Whether the blows themselves account for under half of the deaths in the tables, over all versions."""
    setup, *others = (cell.setup for cell in findings.result.cells)
    if others or findings.is_campaign or setup.battle.a.if_beaten != "rescued":
        return False
    pairs = [
        (found[each.name].value, found[f"{each.who.path}.{STATE.name}.{setup.rules.states[-1]}"].value or 0)
        for (found,) in findings.versions.values()
        for each in findings.deaths
    ]
    return sum(in_all or 0 for in_all, _ in pairs) > 2 * sum(at_once for _, at_once in pairs) + findings.margin


def _survivors(findings: Findings, result: CompareResult) -> Iterator[str]:
    """A warning, if healing looks slower or quicker because other people are counted."""
    dying = [each for each in result.ranking.judged if each.metric.meaning is DEAD]
    hurt, _ = _hurt_and_ready(findings, result)
    days = filter(has_moved, _changes_in(result, findings.healing))
    healing = {(each.cell, each.metric.who.path): each.verdict for each in days}
    ways = {(one.metric.meaning, one.verdict, healing.get((one.cell, one.metric.who.path))) for one in (*dying, *hurt)}
    yield from (warning for way, warning in _WHO_IS_COUNTED.items() if way in ways)

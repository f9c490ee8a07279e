"""Outline a report on a ruleset, from the topics and claims that its class and its parents declare."""

from dataclasses import replace
from pathlib import Path

from sim.errors import InputError
from sim.metric_catalogue import READY_BY
from sim.plugins.registry import BUILT_IN, RULESETS
from sim.questions.command import Question
from sim.questions.metric_selection import chosen
from sim.study.rulesets import Ruleset, find_ruleset, is_file
from sim.systems import System

from .claims import ClaimPlan
from .declarations import BalanceReport, Claim, TopicPlot, declarations
from .default_topics import default_topics
from .opening import key_questions
from .outline import Exhibit, Outline, Part, Section
from .passages import name_in_words, with_named_fighters
from .rules_played import first_registered

_WATCHED_DAYS = (7, 30, 90)
_BUILT_IN_ABOUT = (
    "Two fans' house rules for injury, each set beside the book that it changes. "
    "Bradford C. Walker rewrote the rules of Palladium, the system behind Rifts, in 2023. "
    "A Shadowrun player who signed himself Mongoose posted his for the second edition to a mailing list in 1998."
)


def built_in_outline(quick: bool) -> Outline:
    """The three key questions. Then for each house ruleset, its claims and the plots that set it beside its book."""
    parts, opening = [], key_questions(quick)
    for name, system in BUILT_IN.items():
        for owner, declared, folder in declarations(system):
            if owner is system and declared.claims:
                plots = [plot for topic in declared.topics for plot in topic.plots if plot.as_written]
                exhibits = [each for plot in plots for each in _exhibits(plot, folder, name, None, quick)]
                claims = [_planned(claim, folder, name) for claim in declared.claims]
                parts.append(Part([Section("", "", exhibits)], claims, declared.title, declared.about))
    title = "Who dies, and how long are the rest out of play?"
    return Outline(title, _BUILT_IN_ABOUT, parts, [run.question for run in opening[0].runs], opening=opening)


def ruleset_outline(name: str, quick: bool) -> Outline:
    """The standard studies under one ruleset, each beside its base if it has one."""
    ruleset = find_ruleset(name, Path())
    base = base_of(name, ruleset)
    part = _part(name, ruleset.system, base, quick)
    if not part.sections:
        raise InputError(f"no standard study can be played under {name}; write your own, and run sim report on those")
    rests_on = [Question(part.exhibits[0].question.study.pinned({"ruleset": name}))]
    if base is None:
        _, declared, _ = _with_default_topics(ruleset.system)[-1]
        return Outline(f"A balance report on {name}", declared.about, [part], rests_on)
    words = name_in_words(name)
    about = f"Each study is played under “{words}”, and then under {base} with the same dice rolls."
    return Outline(f"What “{words}” changes", about, [part], rests_on)


def base_of(name: str, ruleset: Ruleset) -> str | None:
    """What a file extends; or a ruleset's nearest registered ancestor; or else another of its family."""
    if is_file(name):
        return ruleset.extends
    system = ruleset.system
    family = [each for each in RULESETS.values() if system.family and each.family == system.family]
    return first_registered(each for each in (*system.__mro__, *family) if each is not system)


def _with_default_topics(system: type[System]) -> list[tuple[type, BalanceReport, Path]]:
    """A system's declarations. If none has topics, it inherits some that any system can play."""
    found = declarations(system)
    if any(declared.topics for _, declared, _ in found):
        return found
    return [(object, default_topics(system), Path()), *found]


def _part(name: str, system: type[System], base: str | None, quick: bool) -> Part:
    """Merge the declarations. What a class only inherits is left out if it cannot be played; its own is an error."""
    leads: dict[str, str] = {}
    plots: dict[str, tuple[str, list[Exhibit]]] = {}
    claims = []
    for owner, declared, folder in _with_default_topics(system):
        is_own = owner is system and not is_file(name)
        inherited, plots = plots, {}
        for topic in declared.topics:
            leads[topic.heading] = topic.lead or leads.get(topic.heading, "")
            for plot in (each for each in topic.plots if is_own or not each.as_written):
                exhibits = _exhibits(plot, folder, name, base, quick)
                plots[plot.name] = topic.heading, [each for each in exhibits if is_own or each.question.is_valid]
        plots |= {each: found for each, found in inherited.items() if each not in plots}
        for claim in declared.claims:
            plan = _planned(claim, folder, name)
            if base and issubclass(RULESETS[base], owner):
                plan = replace(plan, before=_planned(claim, folder, base))
            if is_own or all(each.is_valid for each in plan.questions):
                claims.append(plan)
    sections = [
        Section(heading, lead, [each for under, exhibits in plots.values() if under == heading for each in exhibits])
        for heading, lead in leads.items()
    ]
    return Part([each for each in sections if each.exhibits], claims)


def _exhibits(plot: TopicPlot, folder: Path, name: str, base: str | None, quick: bool) -> list[Exhibit]:
    """The plot under these rules, and then what they change in it, which is the finding if there is one."""
    study = plot.loaded(folder, None if plot.as_written else name).pinned(plot.quick if quick else {})
    study = with_named_fighters(study)
    question = Question(study, plot.metrics, plot.verb, plot.change)
    has_table = plot.verb == "run" and not plot.metrics
    alone = Exhibit(plot.name, question, plot.says, plot.caption, plot.rank, with_table=has_table)
    if base is None or plot.verb != "run" or plot.as_written or not question.is_valid:
        return [alone]
    known = question.plan.metrics
    picked = [known[each] for each in chosen(plot.metrics, known)]
    watched = [each.name for each in picked if each.meaning is not READY_BY or each.which in _WATCHED_DAYS]
    beside = Question(study.pinned({"ruleset": base}), watched, "compare", {"ruleset": name})
    if not beside.is_valid:
        return [alone]
    change = Exhibit(f"{plot.name}-change", beside, subject=study.title, with_table=has_table, change_is="the change")
    return [replace(alone, rank=0), replace(change, rank=1)]


def _planned(claim: Claim, folder: Path, ruleset: str) -> ClaimPlan:
    probes = [[Question(each.loaded(folder, ruleset), [each.metric]) for each in test.probes] for test in claim.tests]
    return ClaimPlan(claim, ruleset, probes)

"""A report on house rules: the standard sections, each beside the ruleset that they extend."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sim.analysis.findings import label
from sim.analysis.picking import chosen
from sim.errors import InputError
from sim.reporting.audit import Claim
from sim.reporting.questions import Question
from sim.reporting.rulebook import catalogue, setting_rows
from sim.reporting.views import Grid, view
from sim.study import load
from sim.study.rulesets import Ruleset, find_ruleset, is_file
from sim.systems import Entry, Mongoose, Palladium, Shadowrun, System, Walker
from sim.systems.registry import RULESETS

from .claims import mongoose_claims, walker_claims
from .outline import QUICK_DAYS, Exhibit, Outline, Section
from .titles import extremes, largest_change, outcome, weightiest


class Topic(NamedTuple):
    name: str
    subject: str
    study: str | Mapping[str, Any]
    metrics: Sequence[str]
    caption: str = ""


_DUELS = "One figure, a, has no armor and picks a weapon. The other, b, keeps a {} and picks an armor."
_WEEKLY = "One duel at each weekly game. A character who is still healing cannot play."
_PALLADIUM = {
    "How lethal is a hit?": [
        Topic("lethality", "Hits by attributes", "lethality", ["down", "dead"], "One hit on a fresh, unarmored hero."),
        Topic("scale", "Hits by scale", "scale", ["dead"], "One hit of 2d6."),
        Topic("armor", "Hits by armor", "armor", ["hurt"], "One hit on a fresh hero."),
    ],
    "Duels: weapons against armor": [Topic("arms", "Duels", "arms", ["a.win"], _DUELS.format("long sword"))],
    "Downtime, and the cost of delay": [
        Topic("downtime", "Recovery", "downtime", ["ready_by"], "After one hit from a laser pistol."),
        Topic("delay", "Delayed care", "delay", ["dead"], "One hit, then a wait for the hospital."),
    ],
    "Parties and campaigns": [
        Topic("party", "Battles", "party", ["a.win", "a.any_dead"], "Three heroes (a) against a band of goons (b)."),
        Topic("campaign", "Campaigns", "campaign", ["games_missed", "deaths"], _WEEKLY),
    ],
}
_SHADOWRUN = {
    "How lethal is a hit?": [
        Topic("lethality", "Hits", "shadowrun-lethality", ["dead"], "One shot with 4 successes, an hour from care.")
    ],
    "Duels: weapons against armor": [
        Topic("arms", "Duels", "shadowrun-arms", ["a.win"], _DUELS.format("heavy pistol"))
    ],
    "Healing and downtime": [
        Topic("healing", "Healing", "box-healing", ["downtime_mean"], "In hospital, with Willpower 3."),
        Topic("care", "Recovery", "shadowrun-care", ["ready_by"], "Body 4 with 6 physical boxes."),
        Topic("both-tracks", "Both tracks", "both-tracks", ["dead"], "With 6 physical boxes, twelve hours from care."),
    ],
    "Parties and campaigns": [
        Topic("party", "Battles", "shadowrun-party", ["a.win", "a.any_dead"], "Three runners (a) against gangers (b)."),
        Topic("campaign", "Campaigns", "shadowrun-campaign", ["games_missed", "deaths"], _WEEKLY),
    ],
}
_CAMPAIGNS = 4000
_MOST_ENTRIES = 10


def house_outline(name: str, quick: bool) -> Outline:
    ruleset = find_ruleset(name, Path())
    base = base_of(name, ruleset)
    topics, duel = _topics(ruleset.system)
    sections = []
    for heading, each in topics.items():
        if exhibits := [exhibit for topic in each for exhibit in _exhibits(topic, name, base, quick)]:
            sections.append(Section(heading, "", exhibits))
    if not sections:
        raise InputError(f"no standard study can be played under {name}; write your own, and run sim report on those")

    fight = load(duel).pinned({"ruleset": name})
    rulings = Question(fight, ["b.ready_by.30"], "sensitivity")
    if _is_valid(rulings):
        exhibit = Exhibit("rulings", rulings, weightiest(f"Under {name}"), f"{fight.title}.")
        sections.append(Section("The rulings that matter most", "Each bar is one ruling read another way.", [exhibit]))
    if _is_valid(trace := Question(fight, ["b.down"], "trace")):
        sections.append(
            Section("One fight, traced", "", [Exhibit("trace", trace, outcome, f"{fight.title}.", table=view)])
        )

    rests_on = [sections[0].exhibits[0].question]
    if base is None:
        lead = "These rules extend no others, so they are shown alone, on their own default figures and catalogue."
        return Outline(f"A balance report on {name}", lead, sections, rests_on)
    lead = f"Each study is played under {name}, then set beside {base} on the same dice."
    changes = _changes(base, name, ruleset)
    return Outline(f"What {name} changes", lead, sections, rests_on, _claims(base, name, ruleset.system), changes)


def base_of(name: str, ruleset: Ruleset) -> str | None:
    """What a file extends; or a ruleset's nearest registered ancestor; or else another of its family."""
    if is_file(name):
        return ruleset.extends
    system, names = ruleset.system, {system: name for name, system in reversed(RULESETS.items())}
    kin = [each for each in RULESETS.values() if system.family and each.family == system.family]
    return next((names[each] for each in (*system.__mro__, *kin) if each in names and each is not system), None)


def _topics(system: type[System]) -> tuple[Mapping[str, Sequence[Topic]], str | Mapping[str, Any]]:
    """The studies for these rules, and one duel to look into."""
    if system.family == Palladium.family:
        return _PALLADIUM, "rulings"
    if system.family == Shadowrun.family:
        return _SHADOWRUN, "shadowrun-duel"

    def study(title: str, scenario: str, trials: int, sweep: Mapping[str, Any], **tables: Any) -> dict[str, Any]:
        return {"title": title, "scenario": scenario, "trials": trials, "sweep": sweep, **tables}

    entries = {kind: list(names)[:_MOST_ENTRIES] for kind, names in catalogue(system).items()}
    gear = {path: entries[kind] for path, kind in (("a.weapon", "weapon"), ("b.armor", "armor")) if kind in entries}
    harms = {name: list(each.catalogue) for name, each in system.harms.items() if issubclass(each, Entry)}
    hits = [
        Topic(
            f"harm-{number}", "One hit", study("One hit on a fresh figure", "injury", 50_000, sweep), ["down", "dead"]
        )
        for number, sweep in enumerate(({name: each[:_MOST_ENTRIES]} for name, each in harms.items() if each), 1)
    ]
    care = study("A duel, by level of care", "duel", 50_000, {"care.level": ["hospital", "field", "rest"]})
    party = study(
        "Three against a band", "battle", 5000, {"b.band.count": [1, 2, 3, 4, 5, 6]}, a={"party": {"count": 3}}
    )
    year = study("A duel at each weekly game", "campaign", 2000, {"campaign.stable": [1, 2, 3]})
    topics = {
        "How lethal is a hit?": hits,
        "Duels": [Topic("arms", "Duels", study("Duels of like figures", "duel", 20_000, gear), ["b.dead", "a.win"])],
        "Downtime": [Topic("downtime", "Recovery", care, ["a.ready_by"])],
        "Parties and campaigns": [
            Topic("party", "Battles", party, ["a.win", "a.any_dead"]),
            Topic("campaign", "Campaigns", year, ["games_missed", "deaths"]),
        ],
    }
    return topics, study("A duel of two default figures", "duel", 50_000, {})


def _exhibits(topic: Topic, name: str, base: str | None, quick: bool) -> Iterator[Exhibit]:
    """The study under these rules, and what they change in it."""
    study = load(topic.study)
    if topic.name == "campaign":
        study = study.pinned({"trials": _CAMPAIGNS} | ({"campaign.days": QUICK_DAYS} if quick else {}))
    alone = Question(study.pinned({"ruleset": name}), topic.metrics)
    if not _is_valid(alone):
        return
    picked = [alone.plan.metrics[each] for each in chosen(topic.metrics, alone.plan.metrics)]
    watched = [each.name for each in picked if each.what != "ready_by" or each.measure.which == 30]
    yield Exhibit(topic.name, alone, extremes(watched[0]), topic.caption or f"{study.title}.", key=base is None)
    if base:
        if topic.metrics == ["ready_by"]:
            watched = ["ready_by.7", "ready_by.30", "ready_by.90", "dead"]
        beside = Question(study.pinned({"ruleset": base}), watched, "compare", {"ruleset": name})
        if _is_valid(beside):
            yield Exhibit(
                f"{topic.name}-change", beside, largest_change(topic.subject), key=True, subject=topic.subject
            )


def _is_valid(question: Question) -> bool:
    try:
        _ = question.plan
    except InputError:
        return False
    return True


def _changes(base: str, name: str, ruleset: Ruleset) -> Grid:
    old = {row["setting"]: row["default"] for row in setting_rows(RULESETS[base]())}
    rows = [
        [row["setting"], label(old.get(row["setting"], "")), label(row["default"]), row["meaning"]]
        for row in setting_rows(ruleset.rules())
        if old.get(row["setting"]) != row["default"]
    ]
    code = f"{name} has rules of its own in Python as well." * (
        not is_file(name) and any(callable(each) for key, each in vars(ruleset.system).items() if key[0] != "_")
    )
    return Grid(
        ["setting", base, name, "meaning"], rows, caption=f"{'No setting differs.' * (not rows)} {code}".strip()
    )


def _claims(base: str, name: str, system: type[System]) -> dict[str, list[Claim]]:
    """The post's claims under both rulesets, as far as both can be put to them."""
    for house, claims in ((Walker, walker_claims), (Mongoose, mongoose_claims)):
        if issubclass(system, house):
            names = [base, name] if issubclass(RULESETS[base], house) else [name]
            rows = zip(*map(claims, names), strict=True)
            kept = [row for row in rows if all(_is_valid(probe) for claim in row for probe in claim.probes)]
            return {each: [row[at] for row in kept] for at, each in enumerate(names) if kept}
    return {}

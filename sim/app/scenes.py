"""Move a study to another scenario or another ruleset, keeping all of it that still has a meaning."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from sim.play.tactics import SIDES
from sim.plugins.registry import system_named
from sim.study.examples import example_text
from sim.study.paths import Table, folded, texts_in
from sim.systems.house.recipes import recipes_for
from sim.systems.model import keys_that_carry

from .desk import Desk
from .opening import EXAMPLES, desk_of, study_in

_YEARS, _FIGHTS = 1000, 10_000


@contextmanager
def whole_cast(desk: Desk) -> Iterator[Table]:
    """Give the study with both sides as named groups. Afterwards, what its scenario has no use for is benched."""
    sides = {side: desk.candidates(side) for side in SIDES}
    for side in desk.layout.scenario.sides:
        if desk.layout.is_grouped(side):
            sides[side] = desk.study[side]
        else:
            groups, name = sides["b" if side == "b" else "a"], desk.lone_name(side)
            groups[name] = desk.study.pop(side, {}) | _count_of(groups[name])
    study = desk.study = desk.bench | desk.study | sides
    yield study
    meet_known_foes(study)
    layout = desk.layout
    lone = [side for side in layout.scenario.sides if not layout.is_grouped(side)]
    desk.bench = {key: study.pop(key) for key in list(study) if layout.ignores(key) or key in lone}
    for side in lone:
        study[side] = {key: each for key, each in desk.candidates(side)[desk.lone_name(side)].items() if key != "count"}


def meet_known_foes(study: Table, renamed: Mapping[str, str] = {}) -> None:
    """Leave out of the encounters any group that side b no longer has."""
    for table in (study[name] for name in ("evening", "campaign") if "encounters" in study.get(name, ())):
        fights = ([renamed.get(folded(name), name) for name in fight] for fight in table["encounters"])
        table["encounters"] = [foes for fight in fights if (foes := foes_among(fight, study))]


def foes_among(names: list[str], study: Table) -> list[str]:
    return [foe for foe in study["b"] if folded(foe) in map(folded, names)]


def encounters(desk: Desk) -> list[list[str]]:
    """The foes of each fight, by the names that their rows have."""
    if "encounters" not in desk.layout.scenario.model_fields or not desk.layout.is_grouped("b"):
        return []
    foes, scenario = list(desk.study["b"]), desk.study["scenario"]
    usual = [[foe] for foe in foes] if scenario == "evening" else [foes]
    return [foes_among(fight, desk.study) for fight in desk.at((scenario, "encounters")) or usual]


def play_scenario(desk: Desk, name: str) -> None:
    with whole_cast(desk) as study:
        if (study["scenario"] == "campaign") != (name == "campaign"):  # a year is as long as a hundred fights
            study.pop("precision", None)
            study["trials"] = _YEARS if name == "campaign" else _FIGHTS
        study["scenario"] = name
        _begin_afresh(desk)


def play_ruleset(desk: Desk, name: str) -> None:
    """Within one game, the settings and recipes that the new rules have too are kept."""
    system = system_named(name)
    if not desk.layout.is_kin(system):
        _change_games(desk, name)
    rules = {key: value for key, value in desk.study.get("rules", {}).items() if key in system.model_fields}
    chosen = {key: value for key, value in rules.pop("recipes", {}).items() if key in recipes_for(system)}
    for _, holder, key in texts_in([desk.study, desk.bench]):
        if key in ("withdraws_at", "plays_at") and folded(holder[key]) not in map(folded, ("never", *system.states)):
            holder[key] = system.states[1]  # the lightest hurt stands in for a state that these rules lack
    desk.study |= {"ruleset": name, "rules": rules | ({"recipes": chosen} if chosen else {})}


def _change_games(desk: Desk, name: str) -> None:
    """The study waits for a return to its own game. A new game begins as its example, or with only the names."""
    with whole_cast(desk) as study:
        fresh = {side: {group: _count_of(figure) for group, figure in study[side].items()} for side in SIDES}
        kept = ["scenario", "ruleset", "trials", "precision", "seed"]
        desk.other_games[desk.game] = {key: study.pop(key) for key in list(study) if key not in kept}
        study["ruleset"] = name
        if desk.game in EXAMPLES:
            fresh = desk_of(study_in(example_text(EXAMPLES[desk.game][0]))).study
        study |= {key: each for key, each in desk.other_games.pop(desk.game, fresh).items() if key not in kept}
        _begin_afresh(desk)
    if desk.sheet:
        desk.sheet["columns"] = {heading: key for heading, key in desk.sheet["columns"].items() if key == "name"}


def _count_of(group: Table) -> Table:
    return {key: value for key, value in group.items() if key == "count"}


def _begin_afresh(desk: Desk) -> None:
    """Forget what was varied, which names paths that may be gone. One hit gets the first foe's weapon, or any."""
    study, harms = desk.study, desk.system.harms
    for key in ("sweep", "variants", "targets", "tune", "rulesets"):
        study.pop(key, None)
    if harms and not desk.layout.scenario.fights and not study.keys() & harms.keys():
        name, harm = next(iter(harms.items()))
        carried = keys_that_carry(desk.system.sheet, harm)
        foes = [figure[key] for figure in study["b"].values() for key in carried if key in figure]
        study[name] = next(iter([*foes, *getattr(harm, "catalogue", ())]), {})

"""How a study is played, in sentences: its range, games, fights, morale and care."""

from collections.abc import Iterator, Mapping

from sim.grammar import counted, doing
from sim.play import Cell, Setup
from sim.play.campaign import Campaign
from sim.play.evening import Evening
from sim.plugins.registry import BUILT_IN
from sim.questions.command import Question
from sim.render.wording import brief, listed, percent, sentence
from sim.systems import Care, Entry

from .declarations import StatBlock, stat_block_of
from .passages import key_in_words
from .rules_played import rules_played

_CARE = {
    "intensive": "intensive care",
    "hospital": "hospital care",
    "doctor": "a doctor's care",
    "field": "field care",
    "rest": "bed rest, with no doctor",
}
_INTERVALS = {1.0: "daily", 7.0: "weekly", 14.0: "fortnightly"}
_SHARES = {0.25: "a quarter", 0.5: "half", 0.75: "three quarters", 1.0: "all"}
_TARGETS = {"focus": "one foe at a time", "weakest": "the worst hurt foe", "worst_state": "the foe in the worst state"}
_FATES = {"rescued": "are rescued and treated", "abandoned": "are left with no doctor", "killed": "are killed"}


def circumstances(question: Question) -> str:
    """What is true of every cell. The results say how the cells differ."""
    written = question.study.resolved()
    first, *others = (list(_sentences(cell, written)) for cell in question.plan.cells)
    in_common = [sentence(each) for each in first if all(each in own for own in others)]
    return " ".join([*rules_played([question])[-1].circumstances_in_words(), *in_common])


def state_in_words(state: str) -> str:
    """Such as `a light wound`, or `being stunned`."""
    return f"being {state}" if state.endswith("ed") else f"a {key_in_words(state)} wound"


def extra_care(care: Care, usual: Care, block: StatBlock) -> list[str]:
    """What some care has that the usual lacks."""
    own = [key for key, value in care if value != getattr(usual, key) and key not in Care.model_fields]
    told = [block.phrase(key, getattr(care, key), type(care)) for key in own]
    if (care.level, care.delay_hours) != (usual.level, usual.delay_hours):
        told.append(_level_of(care))
    return [each for each in told if each]


def _level_of(care: Care) -> str:
    """Such as `hospital care after two hours`."""
    hours, minutes = care.delay_hours, round(60 * care.delay_hours, 1)
    wait = counted(minutes, "minutes") if hours < 1 else "an hour" if hours == 1 else counted(hours, "hours")
    if care.level == "rest":
        return _CARE["rest"]
    return f"{_CARE[care.level]} {f'after {wait}' if hours else 'straight away'}"


def _sentences(cell: Cell, written: Mapping[str, object]) -> Iterator[str]:
    setup, harm, block = cell.setup, cell.harm, stat_block_of(type(cell.setup.rules))
    if isinstance(harm, Entry):
        names = [str(written[key]) for key in setup.rules.harms if harm.listed(written.get(key))]
        numbers = ", ".join([harm.in_words(), *(f"{key} {brief(value)}" for key, value in harm if key in harm.keeps)])
        yield f"The target takes one hit: {f'{names[0]} ({numbers})' if names else numbers}"
    elif harm is not None:
        given = [f"{type(harm).model_fields[key].title or key_in_words(key)} {value}" for key, value in harm if value]
        yield f"The target takes one injury: {listed(given) or 'no harm'}"
    yield from _games(setup)
    if setup.scenario.has_tactics:
        yield from _tactics(setup)
    cares = {side: setup.care_by_side.get(side, setup.care) for side in setup.scenario.sides}
    is_shared = all(each == setup.care for each in cares.values())
    for side, care in ({"": setup.care} if is_shared else cares).items():
        bare = type(care)(level=care.level, delay_hours=care.delay_hours)
        who = f"On the side of {setup.name_of(side)}, the wounded" if side else "The wounded"
        yield f"{who} get {', and '.join(filter(None, [listed(extra_care(care, bare, block)), _level_of(care)]))}"
    for side in setup.scenario.leaving_behind(setup):
        if (fate := getattr(setup.battle, side).if_beaten) != "rescued" or side == "a":
            yield f"If {doing(setup.name_of(side), 'loses')}, those who are down but alive {_FATES[fate]}"


def _games(setup: Setup) -> Iterator[str]:
    scenario = setup.scenario
    if not isinstance(scenario, Campaign | Evening):
        return
    foes = [listed([group.who.group or setup.name_of("b") for group in each]) for each in scenario.encounters_of(setup)]
    fights = ", then ".join(foes)
    if isinstance(scenario, Evening):
        yield f"In one evening {doing(setup.name_of('a'), 'fights')} {fights}"
        return
    if interval := _INTERVALS.get(scenario.days_between_games):
        yield f"A campaign is {counted(scenario.games, f'{interval} games')}"
    else:
        yield f"A campaign is {counted(scenario.games, 'games')}, {counted(scenario.days_between_games, 'days')} apart"
    each_game = f"Each game is {counted(scenario.fights_per_game, 'fights')}"
    if len(foes) == scenario.fights_per_game:
        yield f"{each_game}, against {fights}"
    else:
        yield f"{each_game}, taking in turn {fights}" if foes[1:] else each_game
    if setup.size_of("a") > 1:
        enough = f"at least {counted(scenario.quorum, 'characters')}" if scenario.quorum else "everyone"
        yield f"It goes ahead only if {enough} can play"
    if scenario.stable > 1:
        yield f"Each player keeps {counted(scenario.stable, 'characters')}"
    if (worst := scenario.plays_at.casefold()) == "never":
        yield "Nobody plays until healed"
    else:
        yield f"Characters still play after {state_in_words(worst)}, but no worse"
    yield "The dead are replaced, and armor is whole again for each game"


def _tactics(setup: Setup) -> Iterator[str]:
    if (surprise := setup.battle.surprise) != "none":
        yield f"{doing(setup.name_of(surprise), 'has')} the first round by surprise"
    if setup.figures > 2 and not any(each.targeting in _TARGETS for each in setup.battle.tactics):
        yield "Both sides pick their targets at random"
    if setup.figures > 2:
        yield "Nobody attacks someone who is already down"
    may_break = any(each.breaks_at is not None for each in setup.battle.tactics)
    may_rout = type(setup.rules) not in BUILT_IN.values() or "flee" in repr(setup.rules.house).casefold()
    if not (may_break or may_rout or any(each.withdraws_at for each in setup.groups)):
        yield "Nobody runs or surrenders, so a fight goes on until one side is all down"
    for side, tactics in zip("ab", setup.battle.tactics, strict=True):
        if tactics.targeting in _TARGETS:
            yield f"{doing(setup.name_of(side), 'goes')} for {_TARGETS[tactics.targeting]}"
        if tactics.front < setup.size_of(side):
            yield f"Only {tactics.front} of {setup.name_of(side)} can fight at once"
        if (share := tactics.breaks_at) is not None:
            runs = f"have a {percent(1 - tactics.holds)} chance of running each round" if tactics.holds else "run"
            yield f"Once {_SHARES.get(share, percent(share))} of {setup.name_of(side)} are down, the rest {runs}"

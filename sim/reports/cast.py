"""Who takes part in a user's study: a line for each group, as a stat block has it, and how they are played."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from sim.grammar import counted
from sim.play import Setup
from sim.play.cell import Group, Special
from sim.questions.command import Question
from sim.render.wording import brief, capital, listed, sentence
from sim.study.paths import Table, folded
from sim.study.rosters import totals_of
from sim.systems import Entry, Model
from sim.systems.model import attributes_of
from sim.systems.settings import unread_keys

from .circumstances import circumstances, extra_care, state_in_words
from .declarations import StatBlock, stat_block_of
from .passages import Passage, key_in_words, title_of
from .rules_played import rules_played

_HEADINGS = {"cases": "The injury", "evenings": "The evening", "campaigns": "The campaign"}


class Trait(NamedTuple):
    kind: Literal["count", "preset", "number", "gear", "conduct"]
    words: str
    is_default: bool = False


def who_takes_part(questions: Sequence[Question]) -> Iterator[Passage]:
    """The sides and the circumstances of each study. Sides that an earlier study had are not given again."""
    seen: list[list[Passage]] = []
    for question in questions:
        heading = _HEADINGS.get(question.cells[0].setup.scenario.noun, "The fight")
        yield Passage(f"{heading}: {title_of(question.study)}" if questions[1:] else heading)
        sides = list(_sides(question))
        yield from [Passage(text="The sides are the same as before.")] if sides in seen else sides
        yield Passage(text=circumstances(question))
        seen.append(sides)


def _sides(question: Question) -> Iterator[Passage]:
    """A list for each side. What a sweep varies is left to the results, and what most have by default is said once."""
    setup, labels, traits = question.plan.cells[0].setup, question.plan.labels, _in_every_cell(question)
    defaults = Counter(each.words for own in traits.values() for each in own if each.is_default and each.words)
    usual = [words for words, count in defaults.items() if count > 1 and 2 * count >= len(traits)]
    lists: dict[str, list[tuple[str, str]]] = {}
    for group in setup.groups:
        side = f"{capital(setup.name_of(group.side))}:" if group.is_named else ""
        own = [each for each in traits[group.name] if each.words not in usual]
        lists.setdefault(side, []).append(_entry(capital(labels.name(group.who) or "the target"), own))
    yield from (Passage(text=side, entries=entries) for side, entries in lists.items())
    in_common = [f"Unless it says otherwise above, everyone has {listed(usual)}."] if usual else []
    stat_lines = " ".join([*usual, *(line for entries in lists.values() for _, line in entries)])
    yield Passage(text=" ".join([*in_common, *_left_unsaid(question, stat_lines)]))


def _left_unsaid(question: Question, stat_lines: str) -> Iterator[str]:
    """The ruleset's notes, and the rulings that the study left as they were, if they bear on these figures."""
    *_, rules = rules_played([question])
    yield from (note for words, note in stat_block_of(rules.system).notes.items() if words in stat_lines)
    for path, ruling in rules.rulings.items():
        if rules.settings[path].is_usual and ruling.beside in stat_lines:
            yield rules.ruled(path)


def _entry(name: str, traits: Sequence[Trait]) -> tuple[str, str]:
    """A group's name, and then sentences on its preset, its numbers, its gear and its conduct."""

    def of(kind: str) -> list[str]:
        return [each.words for each in traits if each.kind == kind and each.words]

    presets = [each for each in of("preset") if each.casefold() not in name.casefold()]
    numbers = ", ".join(of("number")).replace(", (", " (")
    told = " ".join(sentence(each) for each in (*presets, numbers, *of("gear"), *of("conduct")) if each)
    return " ".join([name, *of("count")]), told or "Nothing out of the ordinary."


def _in_every_cell(question: Question) -> dict[str, list[Trait]]:
    """The traits that each group has throughout the sweep, by the group's name."""
    found: dict[str, list[Trait]] = {}
    called = {folded(path): name for path, name in question.study.options.called.items()}
    for cell in question.plan.cells:
        for group, sheet in zip(cell.setup.groups, cell.sheets, strict=True):
            traits = list(_traits(group, sheet, question.plan.as_written(sheet), cell.setup, called))
            found[group.name] = [each for each in found.get(group.name, traits) if each in traits]
    return found


def _traits(group: Group, sheet: Model, written: Table, setup: Setup, called: Mapping[str, str]) -> Iterator[Trait]:
    """What the study or its preset gave a group, and the keys that its ruleset always states."""
    block, values = stat_block_of(type(setup.rules)), dict(sheet.without(setup.rules.ignores))
    given = sheet.expand(written) if isinstance(sheet, Entry) else written
    yield Trait("count", f"({group.size})" if group.size > 1 else "")
    path = folded(group.name or group.side)
    preset = "" if group.side == "b" and group.is_named else written.get("preset", "")
    yield Trait("preset", called.get(path) or brief(preset))
    values |= {key: total for key, total in totals_of(type(setup.rules), sheet).items() if key in values}
    unread = unread_keys(setup.rules, setup.scenario.fights)
    if all(key in given for key in attributes_of(type(sheet))):
        unread.append("attributes")
    for key in dict.fromkeys([*block.phrases, *values]):
        value = None if key in unread else values.get(key)
        if isinstance(value, Entry) and (key in given or key in block.always):
            gear = given.get(key, type(sheet).model_fields[key].default)
            yield Trait("gear", f"{key}: {_gear_in_words(value, gear, called.get(f'{path}.{key}'))}")
        elif value is not None and key in block.usual and key not in given:
            yield Trait("number", block.usual[key], is_default=True)
        elif value is not None and (key in given or key in block.always):
            yield Trait("number", block.phrase(key, value, type(sheet)), key not in given)
    yield from (Trait("number", counted(count, key_in_words(name))) for name, count in group.counters)
    yield from (Trait("conduct", each) for each in _conduct(group, setup, block))


def _conduct(group: Group, setup: Setup, block: StatBlock) -> Iterator[str]:
    """What a group does besides its usual attack."""
    yield from (_special_in_words(special, block) for special in group.specials)
    if group.withdraws_at:
        yield f"runs away after {state_in_words(group.withdraws_at)}"
    if group.tends:
        healers = [each for each in setup.groups_of(group.side) if each.tends]
        earlier = [capital(each.who.group) for each in healers[: healers.index(group)]]
        care = listed(extra_care(group.tends, setup.care, block)) or "the usual care"
        if not earlier:
            yield f"if still standing, gives the wounded {care}"
        else:
            fall = f"{listed(earlier)} {'go' if earlier[1:] else 'goes'} down"
            yield f"if {fall}, gives the wounded {care} instead, as the simulator has one healer work at a time"


def _special_in_words(special: Special, block: StatBlock) -> str:
    """Such as `can use fireball twice a game (4d6 M.D., ranged, three targets)`."""
    told = [
        value.in_words() if isinstance(value, Entry) else block.phrase(key, value, type(special.sheet))
        for key, value in special.sheet
        if key in special.keys
    ]
    told += [counted(special.targets, "targets")] if special.targets > 1 else []
    often = "at will" if special.uses is None else counted(special.uses, "times a game")
    return f"can use {key_in_words(special.name)} {often}" + (f" ({', '.join(told)})" if told else "")


def _gear_in_words(gear: Entry, written: Any, own_name: str | None) -> str:
    """A weapon's or an armor's name, if it has one, and its numbers."""
    name = written.get("preset", getattr(written, "label", "")) if isinstance(written, Mapping) else written
    if name == "none":
        return "none"
    numbers = gear.in_words()
    is_named = gear.listed(name) or (isinstance(written, Mapping) and not numbers.startswith(brief(name)))
    return f"{own_name or brief(name)} ({numbers})" if own_name or is_named else numbers

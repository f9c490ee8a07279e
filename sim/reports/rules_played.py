"""The rules that a report's studies were played under: what was changed, what was assumed, and whose they are."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from sim.grammar import counted
from sim.play import Setup
from sim.plugins.registry import BUILT_IN, RULESETS
from sim.questions import ComparePlan
from sim.questions.command import Question
from sim.questions.rules import default_values, summary
from sim.render.answer import Answer, Grid
from sim.render.wording import brief, capital, listed, sentence
from sim.study.paths import folded, leaves
from sim.study.rulesets import is_file, name_of
from sim.systems import System
from sim.systems.house.recipes import recipes_for
from sim.systems.house.rules import UNLIMITED, HouseRule
from sim.systems.settings import Setting, settings_of

from .declarations import BalanceReport, Ruling, declarations, stat_block_of
from .passages import Passage, key_in_words, name_in_words, value_in_words, values_in_words
from .whom import BOTH_SIDES, whom_it_affects


def first_registered(classes: Iterable[type]) -> str | None:
    """The name of the first of these classes that is a registered ruleset."""
    return next((name for each in classes for name, system in RULESETS.items() if system is each), None)


class SettingPlayed(NamedTuple):
    setting: Setting
    values: list[Any]
    """Every value that it took."""
    default: Any

    @property
    def is_usual(self) -> bool:
        return self.values == [self.default]

    @property
    def in_words(self) -> str:
        return values_in_words([value_in_words(value) for value in self.values])

    @property
    def against_the_default(self) -> str:
        """Such as `3, in place of the usual 5`. Of a table, it gives only the entries that differ."""
        played, usual = self.values[0], self.default
        if isinstance(played, bool) and not self.values[1:]:
            return "switched on" if played else "switched off"
        if isinstance(played, dict) and isinstance(usual, dict) and not self.values[1:]:
            changed = [key for key in played if played[key] != usual.get(key)]
            return listed([f"{brief(played[key])} for “{key}”, in place of {brief(usual.get(key))}" for key in changed])
        return self.in_words + ("" if usual is None else f", in place of the usual {value_in_words(usual)}")


@dataclass(frozen=True)
class RulesPlayed:
    name: str
    """The ruleset, as the study names it."""
    versions: Sequence[System]
    spellings: Mapping[str, str]
    """The house rules' names, as the studies write them."""
    setup: Setup
    """One in which they are played, which has the names of the sides."""
    compared: set[str]
    """The circumstances in which the two rulesets of a comparison differ. There they count as rules."""

    @property
    def system(self) -> type[System]:
        return type(self.versions[0])

    @property
    def base(self) -> str:
        """The registered ruleset that the settings depart from, which for a plugin is the one that it extends."""
        is_plugin = not is_file(self.name) and self.system not in BUILT_IN.values()
        return first_registered(self.system.__mro__[1:] if is_plugin else ()) or name_of(self.system)

    @property
    def house(self) -> list[HouseRule]:
        """Each house rule once. A sweep may give one name to several."""
        rules = (each for version in self.versions for each in version.house)
        return list({(each.name, each.when, each.condition, each.then): each for each in rules}.values())

    @cached_property
    def settings(self) -> dict[str, SettingPlayed]:
        """The settings that the rules read, by path."""
        defaults = default_values(RULESETS[self.base])
        found: dict[str, list[Setting]] = {}
        for rules in self.versions:
            for each in settings_of(rules):
                if not each.why_unread(rules, fights=True):
                    found.setdefault(each.path, []).append(each)
        return {
            path: SettingPlayed(seen[0], list({brief(at.value): at.value for at in seen}.values()), defaults.get(path))
            for path, seen in found.items()
        }

    @property
    def title(self) -> str:
        """Such as `Shadowrun's second edition`, or for a user's own `“our rules”`."""
        return (self.name in BUILT_IN and _declared_by(self.system).title) or f"“{name_in_words(self.name)}”"

    @cached_property
    def rulings(self) -> dict[str, Ruling]:
        """Beside a house rule, these are how the table reads the book. They hold with that rule and without it."""
        declared = stat_block_of(self.system).rulings.items()
        steady = {path: each for path, each in declared if path in self.settings and not self.settings[path].values[1:]}
        return {path: each for path, each in steady.items() if self.house or self.settings[path].is_usual}

    @cached_property
    def circumstances(self) -> dict[str, SettingPlayed]:
        """The settings that describe the fight, and so are no change to the rules."""
        found = self.settings.items()
        return {path: each for path, each in found if each.setting.circumstance and path not in self.compared}

    def circumstances_in_words(self) -> Iterator[str]:
        """Those that no sweep varies."""
        for path, (setting, values, _) in self.circumstances.items():
            is_read = not setting.why_unread(self.versions[0], self.setup.scenario.fights)
            if is_read and not values[1:] and (told := stat_block_of(self.system).phrase(path, values[0], self.system)):
                yield sentence(told)

    def ruled(self, path: str) -> str:
        return self.rulings[path].on if self.settings[path].values[0] else self.rulings[path].off

    @cached_property
    def changes(self) -> list[tuple[str, str]]:
        """How the rules differ from their base, each by name: house rules, settings, and a plugin's own functions."""
        found = [(name, told) for name, parts in self.named.items() if (told := self._in_words(parts))]
        for path, each in self.settings.items():
            if not each.is_usual and each.setting.basis != "house" and path not in self.rulings | self.circumstances:
                about = each.setting.about and sentence(each.setting.about.replace("`", ""))
                found.append((capital(key_in_words(path)), f"{about} Here it is {each.against_the_default}.".strip()))
        for owner in (each for each in self.system.__mro__ if each not in RULESETS[self.base].__mro__):
            code = {name: rule for name, rule in vars(owner).items() if name[0] != "_" and callable(rule)}
            found += [(capital(key_in_words(name)), summary(rule) or "Rewritten.") for name, rule in code.items()]
        return found

    def passages(self, is_alone: bool) -> list[Passage]:
        """The changes, and then the rules that they are made to."""
        declared = _declared_by(RULESETS[self.base])
        title = declared.title or f"the {self.base} rules"
        own = summary(self.system) if self.system is not RULESETS[self.base] or not declared.title else ""
        heading = "The rules" if not self.changes else "The house rules" if self.changes[1:] else "The house rule"
        rest = f"Apart from that, the simulator played {title}." if self.changes else f"The simulator played {title}."
        chosen = [self.ruled(path) for path in self.rulings if not self.settings[path].is_usual]
        return [
            Passage(heading if is_alone else f"The rules called “{name_in_words(self.name)}”", own, self.changes),
            Passage(text=" ".join([rest, *chosen, declared.about]).strip()),
        ]

    @cached_property
    def named(self) -> dict[str, list[HouseRule]]:
        """The house rules as a reader counts them: parts that share their words or a counter are one."""
        titles = {each.about: each.title for each in recipes_for(self.system).values()}
        counters = {each.name for version in self.versions for each in version.house.counters}
        joined: list[tuple[set[str], list[HouseRule]]] = []
        for rule in self.house:
            named = re.findall(r"\.\s*(\w+)", f"{rule.condition} {rule.then}".casefold())
            ties = counters.intersection(named) | {f"about {rule.about or rule.name}"}
            kin = [each for each in joined if each[0] & ties]
            parts = [*(part for _, own in kin for part in own), rule]
            joined = [*(each for each in joined if each not in kin), (ties.union(*(own for own, _ in kin)), parts)]
        names = (self.spellings.get(parts[0].name, parts[0].name) for _, parts in joined)
        return {
            titles.get(parts[0].about) or capital(key_in_words(name)): parts
            for name, (_, parts) in zip(names, joined, strict=True)
        }

    def _in_words(self, parts: Sequence[HouseRule]) -> str:
        """A house rule in its own words, or its code if it has none, with any number that those leave out."""
        recipes = {each.about: each for each in recipes_for(self.system).values()}
        counters = {each.name: str(each.start) for each in self.versions[0].house.counters}
        played = [{key: self.settings[f"house.{each.name}.{key}"].in_words for key in each.settings} for each in parts]
        numbers = {key: value for each in played for key, value in each.items()}
        told, wording = [], next((each.about for each in parts if each.about), "")
        for rule, values in zip(parts, played, strict=True):
            if (uses := values.pop("uses")) == "0":
                continue
            if recipe := recipes.get(rule.about):
                told.append(_filled(recipe.told, counters | numbers))
                is_said = uses == str(recipe.house.get(rule.name, {}).get("uses", UNLIMITED))
            else:
                told.append(rule.about or wording or _as_code(rule))
                said = re.findall(r"\d+(?:\.\d+)?", rule.about)
                told += [f"Here, “{key_in_words(key)}” is {each}" for key, each in values.items() if each not in said]
                is_said = counted(uses, "times") in rule.about.casefold()
            if not (is_said or uses == UNLIMITED):
                told.append(f"Each character can use it {counted(uses, 'times a game')}")
        whom = whom_it_affects(parts, self.setup)
        if told and whom and (whom == BOTH_SIDES or wording not in recipes):  # a recipe for one side says so
            told.append(whom)
        return " ".join(map(sentence, dict.fromkeys(told)))


def _declared_by(system: type[System]) -> BalanceReport:
    return next((each for owner, each, _ in declarations(system) if owner is system), BalanceReport())


def _as_code(rule: HouseRule) -> str:
    return f"on each {rule.when}, {f'if {rule.condition} then ' if rule.condition else ''}{rule.then}"


def _filled(told: str, values: Mapping[str, str]) -> str:
    """A recipe's words with its numbers. One that a sweep varies is a list of them."""

    def number(braces: re.Match[str]) -> str:
        key, _, noun = braces[1].partition(" ")
        value = values.get(key, "some")
        return counted(int(value) if value.isdigit() else value, noun) if noun else value

    return re.sub(r"\{(.+?)\}", number, told)


def rules_played(questions: Sequence[Question], others: Sequence[Question] = ()) -> list[RulesPlayed]:
    """The rules of these questions. Any `others` add only their fights and their comparisons."""
    found: dict[str, dict[int, System]] = {}
    for cell in (cell for question in questions for cell in question.cells):
        found.setdefault(cell.ruleset, {})[id(cell.setup.rules)] = cell.setup.rules
    paths = (path for question in questions for path, _ in leaves(question.study.written))
    spellings = {folded(key): str(key) for path in paths for key in path}
    cells = (cell for question in (*questions, *others) for cell in question.cells)
    fullest_last = sorted(cells, key=lambda cell: (cell.setup.scenario.fights, cell.setup.figures))
    setups = {cell.ruleset: cell.setup for cell in fullest_last}
    compared = {path for question in (*questions, *others) for path in _circumstances_compared(question)}
    return [RulesPlayed(name, [*own.values()], spellings, setups[name], compared) for name, own in found.items()]


def _circumstances_compared(question: Question) -> list[str]:
    if not isinstance(question.plan, ComparePlan):
        return []
    before, after = ({each.path: each for each in settings_of(cell.setup.rules)} for cell in question.plan.pairs[0])
    return [path for path, each in after.items() if each.circumstance and before.get(path, each).value != each.value]


def worth_telling(played: Sequence[RulesPlayed]) -> list[RulesPlayed]:
    """Without any ruleset that is only the book of another, whose passage names it."""
    books = {each.base for each in played if each.name != each.base}
    return [each for each in played if each.changes or each.name not in books]


def against_the_book(question: Question) -> Question | None:
    """A comparison of a study without and with its own changes to the rules. What it sweeps stays as it is."""
    rules, *others = rules_played([question])
    if others:
        return None
    before: dict[str, Any] = {}
    after: dict[str, Any] = {}
    if rules.system is not RULESETS[rules.base]:
        before["ruleset"], after["ruleset"] = rules.base, rules.name
    switches = {f"house.{each.name}.uses": 0 for each in rules.house}
    for path, (_, values, default) in rules.settings.items():
        default = switches.get(path, default)
        if default is None or values[1:] or values[0] == default or path in rules.rulings:
            continue
        if path in rules.circumstances:  # pinned, since it may come with a plugin that the book's side lacks
            before[f"rules.{path}"] = values[0]
        else:
            before[f"rules.{path}"], after[f"rules.{path}"] = default, values[0]
    beside = Question(question.study.pinned(before), (), "compare", after)
    return beside if after and beside.is_valid else None


def changes_by_name(question: Question) -> dict[str, dict[str, Any]]:
    """The change that a comparison makes, split into the rules that a reader would count."""
    named = (each for played in rules_played([question]) for each in played.named.items())
    owners = {f"rules.house.{rule.name}.uses": name for name, rules in named for rule in rules}
    found: dict[str, dict[str, Any]] = {}
    for path, value in sorted(question.change.items(), key=lambda each: each[0] not in owners):
        name = capital(name_in_words(value) if path == "ruleset" else question.plan.labels.path(path))
        found.setdefault(owners.get(path, name), {})[path] = value
    return found


def assumptions(played: Sequence[RulesPlayed]) -> Iterator[Answer]:
    """For each ruleset, the settings that are a reading of ours, with every value that they took. Nothing twice."""
    said: list[object] = []
    for rules in played:
        rows = []
        for path, each in rules.settings.items():
            if each.setting.basis == "assumed":
                others = [brief(value) for value in each.setting.readings if value not in each.values]
                values = values_in_words([brief(value) for value in each.values])
                rows.append([path, values, listed(others, "or"), each.setting.about])
        lines = [f"Also assumed: {' '.join(rules.system.assumed)}"] if rules.system.assumed else []
        if rules.system.not_modelled:
            lines.append(sentence(f"Not modelled: {'. '.join(rules.system.not_modelled)}"))
        rows, lines = [each for each in rows if each not in said], [each for each in lines if each not in said]
        said += [*rows, *lines]
        grids = [Grid(["setting", "as played", "other readings", "meaning"], rows)] if rows else []
        if grids or lines:
            yield Answer(rules.name, lines, grids)


def credits_for(played: Sequence[RulesPlayed]) -> list[str]:
    """Whose work the rules are, as their classes and their parents declare."""
    systems = dict.fromkeys(type(version) for rules in played for version in rules.versions)
    credits = (declared.credit for system in systems for _, declared, _ in declarations(system))
    return list(dict.fromkeys(filter(None, credits)))

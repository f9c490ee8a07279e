"""House rules as a study or a ruleset file writes them."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from operator import itemgetter
from typing import Any

from sim.errors import InputError, did_you_mean, quoted, suggestion
from sim.systems.faults import NEEDED, Fault, within

from .clauses import PlayRule, read_if, read_then, whole_rule
from .counters import Counter, refuse_taken
from .formulas import LIMIT, Numbers
from .moments import moments_of
from .names import RuleNames

MOST_RULES = 100
MOST_NAME = 100
MOST_CHARACTERS = 1000
UNLIMITED = "unlimited"
_TEXTS = ("about", "when", "if", "then")


@dataclass(frozen=True)
class HouseRule:
    name: str
    about: str = field(compare=False)
    when: str
    condition: str
    """Its `if`, which may be empty."""
    then: str
    uses: int | None
    numbers: Mapping[str, float] = field(hash=False)
    """The rule's own numbers, which a study can sweep."""
    play: PlayRule = field(compare=False)
    names: RuleNames = field(compare=False)
    """What its text reads and changes."""

    @property
    def settings(self) -> dict[str, Any]:
        return {"uses": UNLIMITED if self.uses is None else self.uses, **self.numbers}

    def near(self, setting: str) -> tuple[float, ...]:
        """Other values for `sensitivity` to try: the rule off, one use more, and a number a quarter less and more."""
        if setting == "uses":
            return (0,) if self.uses is None else (0, self.uses + 1) if self.uses else (1,)
        value = self.numbers[setting]
        if isinstance(value, bool):
            return (not value,)
        step = max(round(abs(value) / 4), 1) if isinstance(value, int) else abs(value) / 4 or 1
        near = (round(value - step, 10), round(value + step, 10))
        return tuple(each for each in near if 0 < abs(each) <= LIMIT)  # it may be a divisor

    def written(self) -> dict[str, Any]:
        texts = zip(_TEXTS, (self.about, self.when, self.condition, self.then), strict=True)
        return {key: text for key, text in texts if text} | self.settings


@dataclass(init=False, repr=False, unsafe_hash=True)
class House:
    """A ruleset's house rules, in the order that they apply."""

    rules: tuple[HouseRule, ...]
    counters: tuple[Counter, ...]

    def __init__(self, system: type, written: Any, counters: tuple[Counter, ...] = ()) -> None:
        refuse_taken(system, counters)
        if not isinstance(written, Mapping):
            raise InputError(f"expected a table for each rule, such as [rules.house.luck], not {quoted(written)}")
        if len(written) > MOST_RULES:
            raise InputError(f"that is {len(written):,} house rules, and the limit is {MOST_RULES}")
        whole = [name for name, table in written.items() if isinstance(table, Mapping) and table.keys() & set(_TEXTS)]
        for name, table in written.items():
            if name not in whole and isinstance(table, Mapping):
                hint = did_you_mean(name, whole) or "a new one needs when and then"
                raise Fault(name, f"there is no house rule of this name; {hint}")
        self.counters, counted = counters, tuple(each.name for each in counters)
        self.rules = tuple(_rule(system, name, table, counted) for name, table in written.items())
        self.keys_changed = tuple(sorted({key for rule in self.rules for key in rule.names.keys_changed}))
        self.names_an_ally = any("ally" in rule.names.read for rule in self.rules)
        self.values = {
            (rule.name, name): math.inf if value == UNLIMITED else float(value)
            for rule in self.rules
            for name, value in rule.settings.items()
        }
        """Each rule's uses and own numbers. All are floats, so that a sweep over 2 and 2.5 is one table."""
        self._system, moments = system, moments_of(system)
        self._at = {
            when: tuple((place, rule.play) for place, rule in enumerate(self.rules) if rule.when == when)
            for when in moments
        }
        """The rules of each moment, with their places among all."""
        self.moments = frozenset(moments[when] for when, rules in self._at.items() if rules)
        """Those that have any rule. A plugin's own moment is not the built-in one whose name it has taken."""

    def apply(self, when: str, me: Any, numbers: Numbers) -> Any:
        """Play the rules of one moment, and give the numbers that it can change. `Figure.house_rules` calls this."""
        changed = _changes_at(self._system, when, tuple(numbers))
        for place, rule in () if me._trial.phase.is_house_action else self._at[when]:
            numbers = rule(me, numbers, place)
        return changed(numbers)

    def __reduce__(self) -> tuple[Any, ...]:
        return House, (self._system, self.written(), self.counters)

    def __iter__(self) -> Iterator[HouseRule]:
        return iter(self.rules)

    def __len__(self) -> int:
        return len(self.rules)

    def __repr__(self) -> str:
        return repr(self.written())

    def reads(self, key: str) -> bool:
        """Whether any house rule reads this key of a figure or his gear."""
        return any(key in rule.names.keys_read for rule in self.rules)

    def written(self) -> dict[str, Any]:
        return {rule.name: rule.written() for rule in self.rules}


@lru_cache(maxsize=1024)
def _changes_at(system: type, when: str, given: tuple[str, ...]) -> Callable[[Numbers], Any]:
    """A getter of the numbers that a moment can change, once it is clear that the ruleset calls it as declared."""
    if when not in (moments := moments_of(system)):
        raise ValueError(f"{quoted(when)} is none of the moments; {suggestion(str(when), moments)}")
    if set(given) != (declared := {**moments[when].changes, **moments[when].reads}).keys():
        raise TypeError(f"the moment {when} takes {', '.join(f'{name}=...' for name in declared)}")
    return itemgetter(*moments[when].changes) if moments[when].changes else lambda numbers: None


def _rule(system: type, name: str, table: Any, counters: tuple[str, ...]) -> HouseRule:
    if len(name) > MOST_NAME or not name.isprintable():
        raise InputError(f"a rule's name has at most {MOST_NAME} characters, all printable, unlike {quoted(name)}")
    with within(name):
        if not isinstance(table, Mapping):
            hint = "uses = 0 switches a rule off" if table is False else "each has a name, as in [rules.house.luck]"
            raise InputError(f"a house rule is a table with when and then, not {quoted(table)}; {hint}")
        numbers = {key: _number(key, value) for key, value in table.items() if key not in (*_TEXTS, "uses")}
        about, when, condition, then = (_text(key, table) for key in _TEXTS)
        when = when.casefold()
        play, names = _read_clauses(system, name, when, condition, then, tuple(numbers), counters)
        uses = _uses(table.get("uses", UNLIMITED))
    return HouseRule(name, about, when, condition, then, uses, numbers, play, names)


def _text(key: str, table: Mapping[str, Any]) -> str:
    if not isinstance(text := table.get(key, ""), str):
        raise Fault(key, f"expected text in quotes, not {quoted(text)}")
    if len(text) > MOST_CHARACTERS:
        raise Fault(key, f"the limit is {MOST_CHARACTERS:,} characters")
    return text.strip()


def _uses(uses: Any) -> int | None:
    if isinstance(uses, str) and uses.strip().casefold() == UNLIMITED:
        return None
    if type(uses) not in (int, float) or not 0 <= uses <= LIMIT or uses % 1:
        raise Fault("uses", f'expected a whole number from 0, or "{UNLIMITED}", not {quoted(uses)}')
    return int(uses)


def _number(key: str, value: Any) -> float:
    if not isinstance(value, int | float):
        if hint := did_you_mean(key, _TEXTS):
            raise Fault(key, f"unknown key; {hint}")
        raise Fault(key, f"any key but {', '.join(_TEXTS)} and uses is a number, and {quoted(value)} is none")
    if not abs(value) <= LIMIT:
        raise Fault(key, f"the limit is {LIMIT:,} either way, not {quoted(value)}")
    return value


@lru_cache(maxsize=1024)
def _read_clauses(
    system: type, name: str, when: str, condition: str, then: str, own: tuple[str, ...], counters: tuple[str, ...]
) -> tuple[PlayRule, RuleNames]:
    """A rule's function, and the names that it uses. Cells with the same text share it, and so one translation."""
    moments = moments_of(system)
    if when not in moments:
        problem = f"{quoted(when)} is no moment of {system.__name__}" if when else NEEDED
        raise Fault("when", f"{problem}; {suggestion(when, moments)}")
    names = RuleNames(system, moments[when], name, counters)
    for key in own:
        with within(key):
            names.add_own_number(key)
    with within("if"):
        test = read_if(condition or "true", names)
    with within("then"):
        changes = read_then(then, names)
    for key in own:
        if key not in names.read:
            hint = did_you_mean(key, [*names.read.intersection(own), "uses"]) or "use it in if or then, or take it out"
            raise Fault(key, f"the rule never reads this number; {hint}")
    return whole_rule(test, changes, names), names

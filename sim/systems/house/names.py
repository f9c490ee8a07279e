"""What a house rule's text can refer to. Nothing outside these tables can be reached."""

from collections.abc import Callable, Sequence
from types import GenericAlias, NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from sim.dice import Expression
from sim.errors import InputError, nearest, quoted, suggestion
from sim.systems.figure import Figure, fields_of
from sim.systems.model import Model

from .formulas import Formula, Numbers, constant
from .moments import Moment

Parts = dict[str, tuple[str, Any]]
"""What may follow a dot after a figure or a table: for each word, the attribute that it reads and its type."""

_EVERYONE_HAS = {"state": Figure.state, "hurt": bool, "down": bool, "dead": bool}
_OF_HIS_PLACE = {"side": ("_place.side.letter", Literal["a", "b"]), "fled": ("_place.fled", bool)}


class RuleNames:
    """The names that one house rule can use, in lower case, and those that its text has used so far."""

    def __init__(self, system: Any, moment: Moment, rule: str, counters: Sequence[str]) -> None:
        self.system, self.moment, self.rule, self.counters = system, moment, rule, counters
        self.where = f"at this moment of {system.__name__}"
        self.example = next(iter(moment.changes), f"target.{counters[0] if counters else 'COUNTER'}")
        """Something that can be changed at this moment, for messages to show."""
        self._plain = {"true": constant(True), "false": constant(False)}
        if "round" in moment.read_only:
            self._plain["round"] = Formula(int, lambda me, numbers: me._trial.read_round())
        for name, annotation in moment.numbers.items():
            if found := _reading(annotation, system, name):
                self._plain[name.lower()] = found
        self.read: set[str] = set()
        self.keys_read: set[str] = set()
        """The names that have been looked up, and what followed them after dots."""
        self.keys_changed: set[str] = set()

    def add_own_number(self, name: str) -> None:
        """Its value is looked up in play, so that every cell of a sweep over it shares the rule's function."""
        if name in self._plain or name in self.moment.figures:
            raise InputError(f"{name} means something already {self.where}; give the rule's own number another name")
        rule = self.rule
        self._plain[name] = Formula(float, lambda me, numbers: me._rules.house.values[rule, name])

    def look_up(self, name: str, *steps: str) -> Formula:
        self.read.add(name)
        self.keys_read.update(steps)
        if name in self.moment.figures:
            return self._of_a_figure(name, steps)
        if name not in self._plain:
            raise InputError(f"{quoted(name)} is unknown {self.where}; {self._hint(name)}")
        if steps:
            raise InputError(f"{name} has no parts, so nothing can follow it after a dot")
        return self._plain[name]

    def figure(self, name: str) -> Callable[[Any, Numbers], Any]:
        """How to find a figure that a rule changes or acts on."""
        if name not in self.moment.figures:
            hint = self._hint(name) if name in ("attacker", "ally") else suggestion(name, self.moment.figures)
            raise InputError(f"{quoted(name)} is no figure {self.where}; {hint}")
        self.read.add(name)
        return (lambda me, numbers: me) if self.moment.figures[name] else (lambda me, numbers: numbers[name])

    def _hint(self, name: str) -> str:
        if name in ("attacker", "ally"):
            return f"it has no {name}, so write {next(iter(self.moment.figures))} for the one that it happens to"
        if name in self.counters:
            return f"say whose it is, as in target.{name}"
        if name in map(str.lower, self.system.states):
            return f"a word goes in quotes, as in state == {name!r}"
        known = [each for each in (*self._plain, *self.moment.figures) if each not in ("true", "false")]
        fields = parts_of(self.system.figure)
        if not nearest(name, known, cutoff=0.75) and (meant := nearest(name, fields, cutoff=0.85)):
            return f"did you mean 'target.{meant}'?"
        return suggestion(name, known)

    def _of_a_figure(self, name: str, steps: Sequence[str]) -> Formula:
        if len(steps) == 1 and steps[0] in self.counters:
            who, place = self.figure(name), self.counters.index(steps[0])
            return Formula(int, lambda me, numbers: who(me, numbers)._place.counters[place])
        annotation, path, written = self.system.figure, list[str](), name
        for step in steps:
            parts = parts_of(annotation)
            if step not in parts or path == ["start"] == [step]:
                known = [*(() if path else self.counters), *self._usable(parts)]
                raise InputError(f"{written} has no {quoted(step)}; {suggestion(step, known)}")
            attribute, annotation = parts[step]
            path += attribute.split(".")
            written += f".{step}"
        if found := _reading(annotation, self.system, None if self.moment.figures[name] else name, tuple(path)):
            return found
        if inside := self._usable(parts_of(annotation)):
            raise InputError(f"{written} is neither a number nor a word; add a key, as in {written}.{inside[0]}")
        raise InputError(f"{written} is neither a number nor a word; {suggestion(steps[-1], self._usable(parts))}")

    def _usable(self, parts: Parts) -> list[str]:
        """The parts that are worth suggesting."""
        return [name for name, (_, each) in parts.items() if _reading(each, self.system) or parts_of(each)]


def fields_in_play(system: Any) -> list[str]:
    """What a house rule can read of a figure, besides his keys."""
    parts = parts_of(system.figure).items()
    return [name for name, (_, each) in parts if name not in system.sheet.model_fields and _reading(each, system)]


def _reading(annotation: Any, system: Any, name: str | None = None, path: tuple[str, ...] = ()) -> Formula | None:
    """The formula that reads a value of this type, or None if a rule has no use for the type.

    It starts from the moment's `name`, or else from the figure that the moment happens to, and follows `path`.
    """

    def value(me: Any, numbers: Numbers) -> Any:
        found = me if name is None else numbers[name]
        for step in path:
            found = getattr(found, step)
        return found

    def word(choices: Sequence[str]) -> Formula:
        return Formula(str, lambda me, numbers: str(value(me, numbers)).lower(), None, tuple(map(str.lower, choices)))

    kind = _bare(annotation)
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Figure.state:
        return word(system.states)
    if kind is str or (origin is Literal and all(isinstance(each, str) for each in arguments)):
        return word(arguments)
    if kind in (bool, int, float, Expression):
        return Formula(kind, value)
    if origin is Literal and all(isinstance(each, int) for each in arguments):
        return Formula(int, value)
    inner = _reading(arguments[0], system) if arguments else None
    if inner and origin in (list, tuple):
        return Formula(GenericAlias(list, inner.kind), value, None, inner.choices)
    if inner and inner.kind is str and origin in (Union, UnionType) and arguments[1:] == (NoneType,):
        return word(inner.choices and (*inner.choices, "none"))
    return None


def parts_of(annotation: Any) -> Parts:
    kind = _bare(annotation)
    if get_origin(kind) or not isinstance(kind, type):
        return {}
    if issubclass(kind, Figure):
        fields = {name: field.annotation for name, field in fields_of(kind).items() if not name.startswith("_")}
        fields = dict(sorted(fields.items(), key=lambda each: hasattr(Figure, each[0])))  # his own come first
        fields |= getattr(kind, "house_rules_read", {})  # properties, with their types
        parts = {name.lower(): (name, each) for name, each in (_EVERYONE_HAS | fields | {"start": kind}).items()}
        return parts | {name: each for name, each in _OF_HIS_PLACE.items() if name not in parts}
    if issubclass(kind, Model):
        return {name: (kind.played_as.get(name, name), field.annotation) for name, field in kind.model_fields.items()}
    return {}


def _bare(annotation: Any) -> Any:
    return get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation

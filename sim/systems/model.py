"""Typed data as designers write it: forgiving of letter case and shorthand, strict about meaning."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, Self, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationInfo,
    model_validator,
)

from sim.dice import Expression, parse
from sim.errors import InputError, nearest, quoted, suggestion

from .faults import Fault
from .spelling import letters, meanings_in, spellings

MOST_ATTRIBUTE = 1000
MOST_DAYS = 36_500
INSTANT = 1e-9
"""Days of grace on a deadline, since floats can put 0.1 + 1.1 just after 1.2."""
HALF_A_DAY = 0.5 + INSTANT
_NAME = re.compile(r"\W*(?!str(?![a-z]{2})|(max|min) *\(|exceptional|df\b)[a-z]{2}", re.I)
"""Begins with a word, and not with one that dice or a damage code can begin with."""


class Model(BaseModel):
    """A table of a study. Its fields are the table's keys."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, validate_default=True, defer_build=True)

    played_as: ClassVar[Mapping[str, str]] = {}
    """For a key that may be left out, the property that says what it then is. A house rule reads that."""

    @classmethod
    def expand(cls, written: Any) -> dict[str, Any]:
        """The table that `written` stands for. Override this to accept a shorthand."""
        if not isinstance(written, Mapping):
            raise InputError(
                f"expected a table with keys such as {next(iter(cls.model_fields))}, not {quoted(written)}"
            )
        return dict(written)

    @model_validator(mode="before")
    @classmethod
    def _as_written(cls, written: Any) -> Any:
        if isinstance(written, cls):
            return written
        return {key: cls._tidy(key, value) for key, value in cls.expand(written).items()}

    @classmethod
    def _tidy(cls, key: str, value: Any) -> Any:
        """A value as pydantic should see it: a choice in our spelling, a list split, a table with its defaults."""
        if (field := cls.model_fields.get(key)) is None:
            raise Fault(key, f"unknown key; {cls.hint(key)}", unknown_in=cls)
        kinds = _kinds_of_key(cls, key)
        if isinstance(value, bool) and bool not in kinds:
            raise Fault(key, f"{quoted(value)} is not a value that it can take")
        if isinstance(value, Mapping) and isinstance(field.default, Mapping):
            return {**field.default, **value}
        if isinstance(value, str) and tuple in kinds:
            value = [word.strip("\"' ") for word in re.split(r"[,;]", value.strip("[] ")) if word.strip()]
        if words := [kind for kind in kinds if isinstance(kind, str)]:
            many = tuple in kinds and isinstance(value, list | tuple)
            return [_word(key, each, words) for each in value] if many else _word(key, value, words)
        return value

    @classmethod
    def hint(cls, key: str) -> str:
        """The end of the message about an unknown key."""
        return suggestion(key, cls.model_fields)

    def without(self, ignored: Collection[str]) -> Self:
        """The same table, which shows none of these keys when it is printed."""
        inner = {key: value.without(ignored) for key, value in self if isinstance(value, Model)}
        return self.model_construct(self.model_fields_set - set(ignored), **dict(self) | inner)

    def __str__(self) -> str:
        """The keys that were given, as they were read."""
        parts = []
        for key, value in self:
            if key in self.model_fields_set:
                shown = f"[{', '.join(map(str, value))}]" if isinstance(value, tuple) else value
                shown = f"({value})" if isinstance(value, Model) else shown
                parts.append(key if value is True else f"not {key}" if value is False else f"{key} {shown}")
        return ", ".join(parts) or "the defaults"


class Entry(Model):
    """A table that may be written as a shorthand, or start from one: `{ preset = "long sword", scale = 1 }`."""

    catalogue: ClassVar[Mapping[str, Any]] = {}
    assumed: ClassVar[Collection[str]] = ()
    """The names in the catalogue whose numbers were checked against no source."""
    keeps: ClassVar[tuple[str, ...]] = ()
    """Keys that stay as the study wrote them when a sweep swaps the rest of the table."""

    # A plugin says here how rosters write its table. What the built-in families say is in `sim.study.rosters`.
    headings: ClassVar[Mapping[str, str]] = {}
    """For a key, the headings of its column, with commas between: `{"hit_points": "hp, health"}`.

    These add to the parents' headings. A name that is no key is for `read_row` to take out of the row.
    """
    words: ClassVar[Mapping[str, str]] = {}
    """For a meaning, the words that say it in a cell: `{"melee": "melee, hand to hand"}`. These add up too."""
    essentials: ClassVar[Sequence[str]] = ()
    """The keys that the output names if a roster leaves them at their defaults. With none listed, it names all."""

    @classmethod
    def read_row(cls, row: Any) -> None:
        """Turn those cells of a roster's `Row` that are not keys into keys, in place."""

    @classmethod
    def meanings(cls, text: str) -> frozenset[str]:
        """Those of `words` that a cell says, in the singular or the plural."""
        return meanings_in(text, spellings(reversed(cls.__mro__), "words"))

    @classmethod
    def shorthand(cls, written: Any) -> dict[str, Any]:
        """The table for a shorthand that is no name in the catalogue."""
        raise cls._not_listed(written)

    @classmethod
    def _not_listed(cls, written: Any) -> InputError:
        return InputError(f"{quoted(written)} is not in the catalogue; {suggestion(str(written), cls.catalogue)}")

    @classmethod
    def expand(cls, written: Any) -> dict[str, Any]:
        if isinstance(written, Mapping):
            own = dict(written)
            return (cls.expand(own.pop("preset")) if "preset" in own else {}) | own
        if isinstance(written, str):
            if (entry := cls.listed(written)) is not None:
                return entry
            is_a_name = _NAME.match(written) or nearest(written, cls.catalogue)
            if cls.catalogue and is_a_name:
                raise cls._not_listed(written)
        return cls.shorthand(written)

    @classmethod
    def listed(cls, name: Any) -> dict[str, Any] | None:
        """The catalogue's table of this name, if it has one."""
        entry = _by_letters(cls).get(letters(name)) if isinstance(name, str) else None
        return None if entry is None else cls.expand(entry)

    def in_words(self) -> str:
        """As a character sheet would have it, for a report."""
        return str(self)

    def against(self, foe: Any) -> str | None:
        """Why this figure or harm can do nothing to the figure `foe`, if that is so."""
        return None


@cache
def _by_letters(entry: type[Entry]) -> dict[str, Any]:
    return {letters(name): table for name, table in entry.catalogue.items()}


def table_of(annotation: Any) -> type[Model] | None:
    """The model of a field that holds a table."""
    return next((kind for kind in _kinds(annotation) if isinstance(kind, type) and issubclass(kind, Model)), None)


@cache
def gear_of(model: type[Model]) -> dict[str, type[Model]]:
    """The tables inside a table, such as a figure's weapon and armor, by their keys."""
    return {key: table for key, field in model.model_fields.items() if (table := table_of(field.annotation))}


def keys_that_carry(sheet: type[Model], harm: type[Model]) -> list[str]:
    """The keys of a figure's gear that can stand for a harm, as his weapon can for an attack."""
    return [key for key, gear in gear_of(sheet).items() if issubclass(harm, gear)]


@cache
def paths_of(model: type[Model]) -> tuple[str, ...]:
    """Every dotted path into a table."""
    paths = []
    for key in model.model_fields:
        paths.append(key)
        if inner := gear_of(model).get(key):
            paths += [f"{key}.{path}" for path in paths_of(inner)]
    return tuple(paths)


@cache
def _kinds_of_key(model: type[Model], key: str) -> list[Any]:
    return _kinds(model.model_fields[key].annotation)


def _kinds(annotation: Any) -> list[Any]:
    """The types, and the words of any `Literal`, that an annotation is made of."""
    origin = get_origin(annotation)
    kinds = [origin or annotation]
    for argument in get_args(annotation)[: 1 if origin is Annotated else None]:
        kinds += [argument] if origin is Literal else _kinds(argument)
    return kinds


def _word(key: str, value: Any, words: list[str]) -> str:
    for word in words:
        if isinstance(value, str) and word.casefold() == value.strip().casefold():
            return word
    raise Fault(key, f"{quoted(value)} is not a choice; {suggestion(str(value), words)}")


def read_dice(written: Any) -> Expression:
    """Dice, or a plain number."""
    if isinstance(written, Expression):
        return written
    if isinstance(written, float) and written.is_integer():
        written = int(written)
    if isinstance(written, bool) or not isinstance(written, int | str):
        raise InputError(f"expected a whole number or dice, not {quoted(written)}")
    return parse(str(written))


def _within_attribute_limit(dice: Expression) -> Expression:
    if not 1 <= dice.bounds[1] <= MOST_ATTRIBUTE:
        raise InputError(f"an attribute is from 1 to {MOST_ATTRIBUTE:,}, and the most of {dice} is {dice.bounds[1]:,}")
    return dice


Dice = Annotated[Expression, PlainValidator(read_dice), PlainSerializer(str)]
Attribute = Annotated[Dice, AfterValidator(_within_attribute_limit)]
Bonus = Annotated[int, Field(ge=-1000, le=1000)]
Amount = Annotated[int, Field(ge=0, le=1000)]
Days = Annotated[float, Field(ge=0, le=MOST_DAYS)]


def _or_attributes(dice: Expression | None, info: ValidationInfo) -> Expression | None:
    return dice or info.data.get("attributes")


OR_ATTRIBUTES = AfterValidator(_or_attributes)
"""Marks an attribute that, left out, is rolled as the figure's `attributes` says."""


def attributes_of(model: type[Model]) -> list[str]:
    """The keys of a figure's table that `attributes` stands for."""
    return [key for key, field in model.model_fields.items() if OR_ATTRIBUTES in field.metadata]


def key(default: Any, about: str, **limits: Any) -> Any:
    """A key of a table, with its default as a designer would write it (`...` for none) and its meaning."""
    return Field(default, description=about, **limits)

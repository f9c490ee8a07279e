"""Work out what each column of a roster means. What the game calls things is for its tables' models to say."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from sim.errors import InputError, nearest, quoted, suggestion
from sim.systems import Entry, Model
from sim.systems.model import letters, paths_of, phrases, table_of
from sim.systems.rows import NOTES, TYPE, yes_or_no

from .roster import Roster


class Shape(NamedTuple):
    """What each row of a roster becomes."""

    model: type[Model]
    is_figure: bool
    grouping: type[Model] | None
    """The keys that a figure has under any rules."""


class BadColumn(InputError):
    def __init__(self, column: int, problem: str) -> None:
        super().__init__(problem)
        self.column = column


class Meaning(NamedTuple):
    name: str
    is_key: bool
    """Whether the heading is the key's own spelling, which beats any other."""


def gear_of(model: type[Model]) -> dict[str, type[Model]]:
    """The tables inside a table."""
    return {name: table for name, field in model.model_fields.items() if (table := table_of(field.annotation))}


@cache
def vocabulary(model: type[Model]) -> dict[str, Meaning]:
    """What each heading means in a roster of these, by its bare letters. `Armor A.R.` is the armor's `A.R.`."""
    known, gear = {}, gear_of(model)
    for key, inner in gear.items():
        for heading, (name, is_key) in vocabulary(inner).items():
            known[letters(key) + heading] = Meaning(NOTES if name == NOTES else f"{key}.{name}", is_key)
        known[f"{letters(key)}name"] = Meaning(f"{key}.preset", False)
    if issubclass(model, Entry):
        known |= {heading: Meaning(name, False) for heading, name in phrases(model, "headings").items()}
    known |= {letters(path): Meaning(path, True) for path in paths_of(model) if not _holds_a_table(model, path)}
    known |= {letters(key): Meaning(f"{key}.preset", True) for key in gear}
    return known | {"preset": Meaning("preset", True)}


def _holds_a_table(model: type[Model], path: str) -> bool:
    return any(each.startswith(f"{path}.") for each in paths_of(model))


class Columns:
    """`names` is what each column that is read stands for, by its number. Raises `BadColumn` rather than guess."""

    def __init__(self, roster: Roster, cells: Mapping[int, Sequence[str]], shape: Shape) -> None:
        """`cells` holds the filled cells of each column but the names'."""
        header = roster.header.cells
        self._roster, self._header, self._cells, self._shape = roster, header, cells, shape
        self._known = {letters(roster.whole): Meaning("preset", True)} | vocabulary(shape.model)
        self._known |= vocabulary(shape.grouping) if shape.grouping else {}
        self.names: dict[int, str] = {}
        given = self._given(roster.source.columns)
        meanings = {column: self._meaning(column) for column in cells if column not in given}

        self._claim({column: name for column, name in given.items() if name != NOTES})
        for is_key in (True, False):
            taken = {NOTES, *(name for name in self.names.values() if not _is_type(name))}
            found = {column: each.name for column, each in meanings.items() if each and each.is_key == is_key}
            self._claim({column: name for column, name in found.items() if name not in taken})
        for column, meaning in meanings.items():
            if column not in self.names and not re.search("note|descr|comment", letters(header[column])):
                if meaning is None:
                    self._refuse_a_slip(column)
                    self._refuse_unread_gear(column)
                self._refuse_game_words(column)
        if not self.names:
            keys = ", ".join(list(shape.model.model_fields)[:4])
            raise InputError(f"no column is one of our keys, such as {keys}; say what its headings mean with `columns`")

    def _given(self, own: Mapping[str, str]) -> dict[int, str]:
        given: dict[int, str] = {}
        for heading, name in own.items():
            if letters(name) == "name":
                continue
            columns = [column for column in self._cells if _is_same(self._header[column], heading)]
            if not columns:
                hint = suggestion(heading, [each.casefold() for each in self._header if each])
                raise InputError(f"columns: no column is headed {quoted(heading)}; {hint}")
            if letters(name) not in (*self._known, NOTES):
                hint = suggestion(name, [*paths_of(self._shape.model), "name", NOTES])
                raise InputError(f"columns: {quoted(name)} is not a key; {hint}")
            given |= dict.fromkeys(columns, NOTES if letters(name) == NOTES else self._known[letters(name)].name)
        return given

    def _meaning(self, column: int) -> Meaning | None:
        """A column of types is read only if some cell of it is a word of the game."""
        heading = letters(self._header[column])
        meaning = self._known.get(heading) or self._of_main_gear(heading)
        if meaning and not meaning.is_key and _is_type(meaning.name):
            model = self._shape.model
            for step in meaning.name.split(".")[:-1]:
                model = gear_of(model)[step]
            if not (issubclass(model, Entry) and any(map(model.meanings, set(self._cells[column])))):
                return Meaning(NOTES, False)
        return meaning

    def _of_main_gear(self, heading: str) -> Meaning | None:
        """`Main Weapon` is his weapon, and `Primary Weapon Damage` its damage."""
        meaning = self._known.get(re.sub("^(main|primary|equipped|worn)|(worn|used|carried)$", "", heading))
        return Meaning(meaning.name, False) if meaning and "." in meaning.name else None

    def _claim(self, names: Mapping[int, str]) -> None:
        for column, name in names.items():
            if name in self.names.values() and not _is_type(name):
                raise BadColumn(column, f"this column is given twice, as {name}; {self._way_out(column)}")
            self.names[column] = name

    def _refuse_a_slip(self, column: int) -> None:
        """A heading that is nearly a key which no other column gives, or is a key of the figure's gear."""
        heading, read = letters(self._header[column]), {NOTES, "preset", *self.names.values()}
        missing = {each: name for each, (name, is_key) in self._known.items() if is_key and name not in read}
        of_gear = [name for name in missing.values() if "." in name and not name.startswith("tends.")]
        inner = {letters(name.partition(".")[2]): name for name in of_gear}
        slip = nearest(heading, missing, cutoff=0.8) if len(heading) > 3 else None
        if heading and (meant := inner.get(heading) or missing.get(slip or "")):
            meant = meant.removesuffix(".preset")
            raise BadColumn(column, f"unknown key; did you mean {meant!r}? Then {self._way_out(column, meant)}")

    def _refuse_unread_gear(self, column: int) -> None:
        """`Favorite Weapon` or `Weapon 1`, where no other column names one."""
        for gear in gear_of(self._shape.model):
            names_it = re.search(rf"{letters(gear)}s?(1|ofchoice)?$", letters(self._header[column]))
            if names_it and self._cells[column] and f"{gear}.preset" not in self.names.values():
                raise BadColumn(
                    column, f"it is not read, yet no other column names the {gear}; {self._way_out(column, gear)}"
                )

    def _refuse_game_words(self, column: int) -> None:
        """Cells such as `stun`, or yes and no under a heading such as `Stun`, would change how their rows play."""
        cells = self._cells[column]
        for prefix, model in {"": self._shape.model, **gear_of(self._shape.model)}.items():
            if not cells or not issubclass(model, Entry):
                continue
            words = phrases(model, "words")
            plain = {letters(meaning) for meaning in words.values()}
            telling = [cell for cell in cells if any(letters(part) in plain for part in re.split("[,;/]", cell))]
            worded = [cell for cell in cells if len(cell.split()) <= 2 and model.meanings(cell)]
            is_flag = model.meanings(self._header[column]) and all(yes_or_no(cell) is not None for cell in cells)
            if telling or 2 * len(worded) > len(cells):
                meant = f"{prefix}.{TYPE}".lstrip(".")
                problem = f"it is not read, yet {quoted((telling or worded)[0])} in it is a word of the game"
                raise BadColumn(column, f"{problem}; {self._way_out(column, meant)}")
            if is_flag:
                raise BadColumn(
                    column, f"it is not read, yet its heading is a word of the game; {self._way_out(column)}"
                )

    def _way_out(self, column: int, meant: str = "KEY") -> str:
        heading = self._header[column]
        if not heading:
            return "give it a heading"
        return f'say what it is with {self._roster.line_with(heading, meant)}, or "{NOTES}" if it is only a note'


def _is_type(name: str) -> bool:
    """A row may have several of these: a category and a skill, say."""
    return name.rpartition(".")[2] == TYPE


def _is_same(heading: str, written: str) -> bool:
    return letters(heading) == letters(written) if letters(written) else heading == written

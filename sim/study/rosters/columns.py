"""Work out what each column of a roster stands for.

A heading is matched by its words. If it holds a key's heading and nothing else gives that key, it is read or refused.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from sim.errors import InputError, nearest, quoted, suggestion
from sim.systems import Entry, Model, System, palladium, shadowrun
from sim.systems.model import gear_of, paths_of
from sim.systems.spelling import letters, phrases_in, words_of

from .palladium import PalladiumArmorReader, PalladiumFigureReader, PalladiumWeaponReader
from .roster import Roster
from .row import NOTES, RACE, TYPE, RowReader, yes_or_no
from .shadowrun import ShadowrunArmorReader, ShadowrunFigureReader, ShadowrunWeaponReader

_READERS: dict[type[Entry], type[RowReader]] = {
    palladium.gear.Weapon: PalladiumWeaponReader,
    palladium.gear.Armor: PalladiumArmorReader,
    palladium.entry.PalladiumEntry: PalladiumFigureReader,
    shadowrun.gear.ShadowrunWeapon: ShadowrunWeaponReader,
    shadowrun.gear.ShadowrunArmor: ShadowrunArmorReader,
    shadowrun.entry.ShadowrunEntry: ShadowrunFigureReader,
}
_RACES = (RACE, "occ", "rcc", "class", "species", "metatype", "archetype", "template", "type")
_FILLER = "value|max|maximum|base|total|score|system|stats|attributes|main|primary|equipped|worn|used|carried|to"
_PLURAL = re.compile(r"(?<=us)es$|(?<=..[^us])s$")
_ONLY_A_PART = re.compile("bonus|mod(ifier)?s?$|min(imum)?$|penalt")
_RATING = re.compile(r"[-+]?[0-9]+ ?(%|\(.*)?")
_NUMBER_OF_GEAR = re.compile(r" (range|reach|scale|ar|sdc|mdc|ballistic|impact)$")
_SECOND_WEAPON = re.compile(
    r"\b(back ?up|second(ary)?|2 nd|spare|off ?hand|side ?arm)"
    r"|\b(other|alt\w*) (weapon|gun)|\b(weapon|gun|dmg|damage) [2-9]"
)
_MELEE_WEAPON = re.compile("melee( weapons?)?( dmg| damage)?")
_REPEATABLE = re.compile(rf"(.*\.)?({TYPE}|{RACE})")


class RowType(NamedTuple):
    """What each row of a roster becomes."""

    model: type[Model]
    system: type[System]
    conduct: type[Model] | None = None
    """If the rows are figures, the keys that they have under any rules."""
    is_a_character_sheet: bool = False
    """Whether to read it as the app does, which finds more in it than a study's roster gives."""


def totals_of(system: type[System], sheet: Model) -> dict[str, int]:
    """Each bonus that a fixed attribute adds to, as a character sheet has it."""
    totals: dict[str, int] = {}
    for key, attribute, score, bonus in reader_of(type(sheet)).attribute_bonuses(sheet, system):
        if getattr(sheet, attribute).bounds == (score, score):
            totals[key] = totals.get(key, getattr(sheet, key)) + bonus
    return totals


class Doubt(NamedTuple):
    """Why a column that may decide play is not read, and what it most likely stands for."""

    problem: str
    meant: str


@cache
def reader_of(model: type[Model]) -> RowReader:
    """The reader for rows of this table. A plugin's table has that of the built-in one that it extends, if any."""
    reader = next((_READERS[base] for base in model.__mro__ if base in _READERS), RowReader)
    return reader(model if issubclass(model, Entry) else Entry)


@cache
def vocabulary(model: type[Model]) -> dict[str, str]:
    """What each heading means in a roster of these, by its bare letters. `Armor A.R.` is the armor's `A.R.`."""
    known, gear = {}, gear_of(model)
    for key, inner in gear.items():
        for heading, name in (vocabulary(inner) | {"name": "preset"}).items():
            known[letters(key) + heading] = NOTES if name == NOTES else f"{key}.{name}"
    known |= reader_of(model).name_by_heading
    return known | {letters(path): f"{path}.preset" if path in gear else path for path in ("preset", *paths_of(model))}


class Columns:
    """Each column's number is in `names` if it is read, in `doubts` if it is refused, and in neither if unused."""

    def __init__(self, roster: Roster, cells: Mapping[int, Sequence[str]], row_type: RowType) -> None:
        """`cells` holds the filled cells of each column but the names'."""
        self.names: dict[int, str] = {}
        self.doubts: dict[int, Doubt] = {}
        self._header, self._cells, self._model = roster.header.cells, cells, row_type.model
        self._known = {letters(roster.noun): "preset"} | vocabulary(row_type.model)
        self._paths = [*paths_of(row_type.model)]
        if row_type.conduct:
            own = {heading: name for heading, name in vocabulary(row_type.conduct).items() if name != "specials"}
            self._known = dict.fromkeys(_RACES, RACE) | self._known | own
            self._paths += [name for name in row_type.conduct.model_fields if name != "specials"]

        given = self._given(roster.source.columns)
        if row_type.conduct and "specials" in row_type.conduct.model_fields:
            given = self._of_specials() | given
        main, spare = self._main_and_spare_gear(given)
        if row_type.is_a_character_sheet:
            spare += self._second_weapons()
            more = reader_of(self._model).on_a_character_sheet
            self._known |= {heading: name for heading, name in more.items() if self._known.get(heading, NOTES) == NOTES}
        given = dict.fromkeys(spare, NOTES) | given
        others = {column: letters(self._header[column]) for column in cells if column not in given}
        exact = {column: self._known[heading] for column, heading in others.items() if heading in self._known}
        loose = {column: name for column in others if column not in exact and (name := self._by_words(column))}
        self._headed = {*given.values(), *exact.values()}

        keys = {at: name for at, name in exact.items() if others[at] == letters(name.removesuffix(".preset"))}
        filled = {column: name for column, name in loose.items() if cells[column]}
        maxima = {column: name for column, name in filled.items() if "max" in others[column]}
        self._claim(given)
        # A key's own spelling beats any other, and `hp.max` beats `hp.value`.
        for found in (keys | main, exact, maxima, filled):
            self._claim({column: name for column, name in found.items() if self._is_free(column, name)})

        for column in others.keys() - self.names.keys() - self.doubts.keys():
            doubt = (column not in (*exact, *loose) and self._held_key(column)) or self._game_words(column)
            if doubt and not re.search("note|descr|comment", others[column]):
                self.doubts[column] = doubt
        self.names |= {column: RACE for column, name in exact.items() if name == RACE and column not in self.doubts}

    def _given(self, own: Mapping[str, str]) -> dict[int, str]:
        """The columns that the roster's line names in its `columns`."""
        given: dict[int, str] = {}
        for heading, name in own.items():
            if letters(name) == "name":
                continue
            bare = letters(heading) or heading
            columns = [each for each in self._cells if (letters(self._header[each]) or self._header[each]) == bare]
            if not columns:
                hint = suggestion(heading, [each.casefold() for each in self._header if each])
                raise InputError(f"columns: no column is headed {quoted(heading)}; {hint}")
            if letters(name) not in (*self._known, NOTES):
                hint = suggestion(name, [*self._paths, "name", NOTES])
                raise InputError(f"columns: {quoted(name)} is not a key; {hint}")
            given |= dict.fromkeys(columns, NOTES if letters(name) == NOTES else self._known[letters(name)])
        return given

    def _of_specials(self) -> dict[int, str]:
        """Columns such as `Special Uses` or `specials.fireball.weapon`. A special needs one of uses or targets."""
        keys = vocabulary(self._model) | {"uses": "uses", "targets": "targets", "name": "name", "": "name"}
        found = {}
        for column in self._cells:
            first, *words = words_of(self._header[column]) or [""]
            for at in range(len(words) + 1) if first in ("special", "specials") else ():
                if (key := keys.get("".join(words[at:]), NOTES)) != NOTES and (key != "name" or at == 0):
                    found[column] = "_".join(words[:at]) or "special", key
                    break
        whole = {special for special, key in found.values() if key in ("uses", "targets")}
        return {column: f"specials.{special}.{key}" for column, (special, key) in found.items() if special in whole}

    def _main_and_spare_gear(self, given: Mapping[int, str]) -> tuple[dict[int, str], list[int]]:
        """The column of a `Main Gun`, and beside it those of any other, such as `Sidearm` and `Sidearm Damage`."""
        headings = {at: letters(self._header[at]) for at, cells in self._cells.items() if cells and at not in given}
        gear = {at: name for at in headings if (name := self._by_words(at) or "").endswith(".preset")}
        main = {at: name for at, name in gear.items() if headings[at].startswith(("main", "primary"))}
        others = {headings[at] for at, name in gear.items() if at not in main and name in main.values()}
        return main, [at for at, heading in headings.items() if heading.startswith(tuple(others - self._known.keys()))]

    def _second_weapons(self) -> list[int]:
        """Columns such as `Backup`, `Weapon 2` or `Melee`, if another column names a weapon."""
        second = []
        for column in self._cells:
            heading = " ".join(words_of(self._header[column]))
            if _SECOND_WEAPON.search(heading) or (_MELEE_WEAPON.fullmatch(heading) and not self._has_ratings(column)):
                second.append(column)
        has_a_first = any(self._by_words(column) == "weapon.preset" for column in self._cells.keys() - second)
        return second if has_a_first else []

    def _has_ratings(self, column: int) -> bool:
        return all(yes_or_no(cell) is not None or _RATING.fullmatch(cell) for cell in self._cells[column])

    def _by_words(self, column: int) -> str | None:
        """What a heading stands for without its filler, in either order: `body.value`, `bonuses.strike`."""
        words = [word for word in words_of(self._in_our_nouns(column)) if not re.fullmatch(_FILLER, word)]
        if {self._known.get(word) for word in words} == {RACE}:  # such as `Race / Type`
            return RACE
        singular = [_PLURAL.sub("", word) for word in words]
        forms = map("".join, (words, singular, reversed(singular)))
        return next((self._known[form] for form in forms if form in self._known), None)

    def _in_our_nouns(self, column: int) -> str:
        """A heading with `weapon` for `Gun` and the like, unless its cells are only ratings, as a skill's would be."""
        heading = " ".join(words_of(self._header[column]))
        if self._has_ratings(column) and not _NUMBER_OF_GEAR.search(heading):
            return heading
        for key, gear in gear_of(self._model).items():
            if nouns := reader_of(gear).nouns:
                heading = re.sub(rf"\b({nouns})s?\b", key, heading)
        return heading

    def _claim(self, names: Mapping[int, str]) -> None:
        for column, name in names.items():
            if self._is_taken(name):
                self.doubts[column] = Doubt(f"this column is given twice, as {name}", NOTES)
            elif name != NOTES:
                self.names[column] = name

    def _is_taken(self, name: str) -> bool:
        return name in self.names.values() and not _REPEATABLE.fullmatch(name)

    def _owner(self, name: str) -> tuple[RowReader, str, str]:
        """The reader of the table that a name belongs to, the path to that table, and the name within it."""
        gear, dot, inner = name.rpartition(".")
        return reader_of(gear_of(self._model).get(gear, Entry) if gear else self._model), gear + dot, inner

    def _is_free(self, column: int, name: str) -> bool:
        """Whether no other column has this name, and this column's cells suit it."""
        reader, prefix, inner = self._owner(name)
        others = {each.removeprefix(prefix) for each in self._headed}
        return name != NOTES and not self._is_taken(name) and reader.suits(inner, self._cells[column], others)

    def _is_wanted(self, column: int, name: str) -> bool:
        """Whether this column could give a key that nothing else gives. A row of numbers needs no preset."""
        reader, prefix, inner = self._owner(name)
        is_given = any(prefix + each in self.names.values() for each in reader.given_by.get(inner, "").split())
        is_given |= name == "preset" and bool(self.names)
        return bool(self._cells[column]) and not is_given and self._is_free(column, name)

    def _held_key(self, column: int) -> Doubt | None:
        """A heading that holds the heading of a wanted key, or is nearly one, or is a key of the figure's gear."""
        heading = self._header[column]
        phrases = [phrase for phrase in phrases_in(self._in_our_nouns(column), longest=5) if len(phrase) > 1]
        held = [form for phrase in phrases for form in (phrase, _PLURAL.sub("", phrase)) if form in self._known]
        names = [self._known[form] for form in held if not any(form in other for other in set(held) - {form})]
        keys = {letters(path.rpartition(".")[2]): path for path in self._paths if "." in path}
        keys |= {letters(path): path for path in self._paths}
        slip = nearest(letters(heading), keys, cutoff=0.8 if len(letters(heading)) > 3 else 1)
        for name in (*names, self._known[letters(keys[slip])] if slip else NOTES):
            if self._is_wanted(column, name):
                meant = name.removesuffix(".preset")
                problem = f"nothing else gives {meant}" if name in names else f"unknown key; did you mean {meant!r}?"
                return Doubt(problem, NOTES if _ONLY_A_PART.search(letters(heading)) else meant)
        return None

    def _game_words(self, column: int) -> Doubt | None:
        """Cells such as `stun`, or yes and no under a heading such as `Stun`, would change how their rows play."""
        if not (cells := self._cells[column]):
            return None
        for gear, model in {"": self._model, **gear_of(self._model)}.items():
            reader = reader_of(model)
            plain = set(map(letters, reader.meaning_by_word.values()))
            telling = [cell for cell in cells if any(letters(part) in plain for part in re.split("[,;/]", cell))]
            worded = [cell for cell in cells if len(cell.split()) <= 2 and reader.meanings(cell)]
            if telling or 2 * len(worded) > len(cells):
                problem = f"it is not read, yet {quoted((telling or worded)[0])} in it is a word of the game"
                return Doubt(problem, NOTES if reader.meanings(self._header[column]) else f"{gear}.{TYPE}".lstrip("."))
            if reader.meanings(self._header[column]) and all(yes_or_no(cell) is not None for cell in cells):
                return Doubt("it is not read, yet its heading is a word of the game", NOTES)
        return None

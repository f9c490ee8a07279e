"""One row of a roster, and the base of the readers that turn its cells into the keys of a table."""

import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from importlib.resources import files
from typing import Any, ClassVar

from sim.errors import InputError, nearest, quoted
from sim.systems import Entry, System
from sim.systems.spelling import letters, meanings_in, phrases_in, spellings

NOTES, TYPE, RACE = "notes", "type", "race"
"""Names for `headings`: columns that are no part of the game, that hold `words`, or that may name a stock figure."""
VOCABULARY = tomllib.loads((files(__package__) / "vocabulary.toml").read_text("utf-8"))

_YES, _NO = ("yes", "y", "true", "t", "on", "1", "x", "✓", "✔"), ("no", "n", "false", "f", "off", "0")
_AMOUNT = r"[0-9]*d[0-9]|[0-9]+[lmsd]\b|\(?str\b|[0-9]+/[0-9]|[0-9]+ ?[ms]\.?d"
_NAME_AND_NUMBERS = re.compile(rf"(?i)(?!{_AMOUNT})(?P<name>.+?)[-,: ]* (\()?(?P<numbers>(?:{_AMOUNT}).*)(?(2)\))")


class BadCells(InputError):
    """What is wrong with a row, and the names of the cells that make it so."""

    def __init__(self, problem: str, *names: str) -> None:
        super().__init__(problem)
        self.names = names


class Aside(str):
    """A note on a row that tells nothing new to one who is shown what the row became."""


class Row(dict[str, Any]):
    """The text of each filled cell, by the name that its heading stands for. Gear's names are paths: `armor.sdc`."""

    def __init__(self, title: str = "", columns: Mapping[str, str] = {}) -> None:
        super().__init__()
        self.title, self.columns = title, columns
        """What the roster calls it, and the heading of each of the roster's columns by its name."""
        self.dashes: set[str] = set()
        """The names whose cell holds a dash or N/A."""
        self.notes: list[str] = []
        """What the reader should know of how it was read, as a clause: `a bite plays as melee`."""
        self.origins: dict[str, str] = {}
        """The cell that each key was worked out from, so that an error can point at it."""
        self.label = ""
        """What it calls a figure's class, or gear that is not in the catalogue."""
        self.is_on_a_character_sheet = False

    def within(self, gear: str) -> "Row":
        """A copy of the cells about one piece of his gear, as a roster of such gear would name them.

        Its title is the heading above the gear's name, which may say what kind it is: `Main Gun`.
        """
        prefix = f"{gear}."
        columns = {name.removeprefix(prefix): heading for name, heading in self.columns.items()}
        part = Row(self.columns.get(f"{prefix}preset", ""), columns)
        part.update({name.removeprefix(prefix): text for name, text in self.items() if name.startswith(prefix)})
        part.dashes = {name.removeprefix(prefix) for name in self.dashes if name.startswith(prefix)}
        part.is_on_a_character_sheet = self.is_on_a_character_sheet
        return part

    def take(self, name: str) -> str:
        """Remove a cell, and give its text. That is empty if the cell is, or says `none`."""
        text = str(self.pop(name, ""))
        return "" if text.casefold() == "none" else text

    def take_flag(self, name: str) -> bool | None:
        """Remove a cell that says yes or no."""
        text = self.take(name)
        if text and yes_or_no(text) is None:
            raise BadCells(f"expected true or false, not {quoted(text)}", name)
        return yes_or_no(text)

    def give(self, key: str, value: Any, origin: str) -> None:
        """Set a key from what the cell named `origin` said."""
        self[key] = value
        self.origins[key] = self.origins.get(origin, origin)


def yes_or_no(text: str) -> bool | None:
    """What a cell such as `Yes`, `FALSE` or `x` says, if it says either."""
    return text.casefold() in _YES if text.casefold() in (*_YES, *_NO) else None


def agreed(said: Mapping[str, int | None], problem: str) -> Any:
    """What some cells say of one matter, by their names, or None if none says. Raises `problem` if they differ."""
    statements = {name: value for name, value in said.items() if value is not None}
    if len(set(statements.values())) > 1:
        raise BadCells(problem, *statements)
    return next(iter(statements.values()), None)


class RowReader:
    """Knows how rosters write one kind of table. A family subclasses it for its weapons, its armor and its figures.

    `headings`, `words`, `essentials` and `read_row` mean what they do on an `Entry`, whose own come on top.
    """

    headings: ClassVar[Mapping[str, str]] = {}
    words: ClassVar[Mapping[str, str]] = {}
    essentials: ClassVar[Sequence[str]] = ()
    nouns: ClassVar[str] = ""
    """What else a heading may call such gear in a roster of figures, with bars between."""
    given_by: ClassVar[Mapping[str, str]] = {}
    """For a name in `headings`, the other names whose columns give the same, with spaces between."""
    on_a_character_sheet: ClassVar[Mapping[str, str]] = {}
    """For the bare letters of a heading that a study's roster leaves unread, what the app reads it as."""

    def __init__(self, entry: type[Entry]) -> None:
        self.entry = entry
        classes = [*reversed(type(self).__mro__), *reversed(entry.__mro__)]
        self.name_by_heading = spellings(classes, "headings")
        self.meaning_by_word = spellings(classes, "words")
        self.meanings = lru_cache(maxsize=4096)(partial(meanings_in, known=self.meaning_by_word))
        """Those of `words` that a cell says."""

    def read_row(self, row: Row) -> None:
        """Turn a row into keys, in place. Raise `BadCells` for one that cannot be played as it is written."""

    def suits(self, name: str, cells: Sequence[str], others: Collection[str]) -> bool:
        """Whether a column with these cells is what its heading suggests, beside columns of the `others`."""
        if name in self.entry.model_fields:
            return True
        if name == RACE:
            return any({*map(letters, self.entry.catalogue)}.intersection(phrases_in(cell)) for cell in set(cells))
        return name != TYPE or any(map(self.meanings, set(cells)))

    def attribute_bonuses(self, sheet: Any, system: type[System]) -> Sequence[tuple[str, str, int, int]]:
        """Each key that a sheet gives as a total, an attribute that may add to it, its average score and that bonus."""
        return ()

    def take_race(self, row: Row) -> None:
        """A race or a class becomes `row.label`. One that names a stock figure is also the preset, if it has none."""
        if RACE not in row or RACE in self.entry.model_fields:
            return
        row.label = row.take(RACE)
        stock = [name for name in row.label.split(", ") if self.entry.listed(name) is not None]
        if stock and "preset" not in row:
            row.give("preset", stock[-1], RACE)
            row.notes.append(Aside(f"the catalogue's {stock[-1]} gives any number that the row does not"))
        else:
            row.notes.append(Aside("the class or race is only a name, and adds no numbers from the catalogue"))

    def take_label(self, row: Row, *numbers: str) -> None:
        """Beside any of these keys, a name that is not in the catalogue is only a name. It becomes `row.label`.

        Without them, the numbers may follow the name in its own cell, as in `Crusader (95 M.D.C.)`. So may the
        name of the catalogue's gear that it plays as: `Ares Predator (heavy pistol)`.
        """
        name, _, kind = row.get("preset", "").removesuffix(")").rpartition(" (")
        if name and not row.keys() & numbers and self.entry.listed(kind) is not None:
            row.label, row["preset"] = name, kind
        if not row.keys() & numbers and (found := _NAME_AND_NUMBERS.fullmatch(row.get("preset", ""))):
            with suppress(InputError):  # the whole cell is then refused
                for key, value in (self.entry.shorthand(found["numbers"]) | {"preset": found["name"]}).items():
                    row.give(key, value, "preset")
        name = row.get("preset", "")
        if not name or not row.keys() & numbers or nearest(name, self.entry.catalogue, cutoff=0.9):
            return
        try:
            self.entry.expand(name)
        except InputError:
            row.notes.append(Aside("gear that is not in the catalogue has only the numbers in its row"))
            row.label = row.take("preset")

"""Parse a roster under one family's rules. A row plays as what it says it is, or is refused with its column named."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from sim.dice.notation import DASHES
from sim.errors import InputError, quoted
from sim.study.checking import blamed, checked_sheet
from sim.study.paths import Labelled, Patch, Table, folded, without_dots
from sim.systems import Model
from sim.systems.faults import NEEDED, Fault, checked
from sim.systems.model import gear_of

from .columns import Columns, Doubt, RowType, reader_of
from .roster import Roster
from .row import NOTES, TYPE, Aside, BadCells, Row
from .spreadsheets import UNCALCULATED, Line, few, text_of

IN_TWO_PARTS = "each total is kept in two parts: its attribute's bonus, and the rest"
_RECALCULATE = "force a recalculation (Ctrl+Alt+F9 in Excel, Ctrl+Shift+F9 in LibreOffice), and then save"

_MONTH = r"(jan|feb|m[aä]r|mrz|apr|avr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-zé]*\.?"
_DATE = re.compile(
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}([ t].*)?"
    rf"|\d{{1,2}}\.?[-/ ]{_MONTH}([-/ ,]+\d+)?|{_MONTH}[-/ ]\d+([-/ ,]+\d+)?"
    r"|0\d/\d\d|\d\d/0\d",
    re.I,
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")
_FAILED_FORMULA = re.compile(r"#(N/A|NV|[A-Z/0¡_]{3,}[!?])|Err:\d{3}")
_EXPORTED_NUMBER = re.compile(r"-?[0-9]{1,15}([.,]00?|([.,][0-9]+)?[eE][-+][0-9]{1,2})")
_DASH = re.compile(r"-+|n/?a|n\.a\.|null|nan", re.I)


class RowProblem(NamedTuple):
    row: Line
    columns: tuple[int, ...]
    text: str


def filled_cells(roster: Roster) -> dict[int, list[str]]:
    """The cells that say anything, in each column but the names'."""
    return {
        column: [text for row in roster.rows if (text := _plain(row.cell(column))) and not _DASH.fullmatch(text)]
        for column in range(len(roster.header.cells))
        if column != roster.name_column
    }


class ParsedRoster:
    """A roster as one family reads it. Each row's number is in `tables`, as a study would write it, or `problems`."""

    def __init__(self, roster: Roster, row_type: RowType) -> None:
        self.roster, self.row_type = roster, row_type
        self.tables: dict[int, Table] = {}
        self.problems: dict[int, RowProblem] = {}
        self.noted: dict[str, list[Line]] = {}
        """The rows that each note is about."""
        self.may_be_totals = False
        """Whether any row gives a bonus that could hold an attribute's."""
        self._first_named: dict[str, Line] = {}

        headings = roster.header.cells
        cells = filled_cells(roster)
        with blamed(roster.file):
            columns = Columns(roster, cells, row_type)
        self.names = columns.names
        """What each column that is read stands for, by its number."""
        if columns.doubts:
            raise self._doubted(dict(sorted(columns.doubts.items())))
        if not self.names:
            keys = ", ".join(list(row_type.model.model_fields)[:4])
            raise InputError(f"{roster.file}: no column is one of our keys, such as {keys}; name them with `columns`")
        unused = (column for column in cells if column not in self.names and (headings[column] or cells[column]))
        self.unused = [headings[column] or f"column {_letter(column)}" for column in unused]
        for line in roster.rows:
            if problem := self._misshapen(line) or self._read(line):
                self.problems[line.number] = problem
        self.keys = {name for table in self.tables.values() for name in table}
        """The keys that any row gives."""

    def notes(self) -> Iterator[str]:
        file = self.roster.file
        yield from self.roster.notes
        yield from (f"In {file}, {self.with_names(note)}" for note in self.noted)
        yield from (f"Left out of {file}: {cause}." for cause in self._causes())
        if self.unused:
            yield f"Unused columns in {file}: {', '.join(self.unused)}."

    def with_names(self, note: str) -> str:
        """The note, and whom it is about."""
        return f"{note}: {few([self.roster.name_of(row) for row in self.noted[note]])}."

    def refusal(self) -> InputError:
        """Every row that cannot be read, at once."""
        advice = '. To play the others, give the roster unreadable = "skip"' if self.tables else ""
        if len(self.problems) == 1:
            [(row, columns, text)] = self.problems.values()
            return self.error(row, columns, f"{text}{advice}")
        lead = f"{self.roster.file}: {len(self.problems):,} of {len(self.roster.rows):,} rows cannot be read{advice}"
        return InputError("\n  ".join([lead, *self._causes()]))

    def error(self, row: Line, columns: Sequence[int], problem: str) -> InputError:
        return InputError(f"{self.roster.file}, row {row.number}{self._at(columns)}: {problem}")

    def lacks(self, row: Line, name: str) -> InputError:
        """The error for a needed key that neither this row nor the rest of the study gives."""
        line = self._line_with({"Heading": name})
        return self.error(row, [], f"no column gives {name}; name the one that does: {line}")

    def _line_with(self, columns: Mapping[str, str], **options: str) -> str:
        return self.roster.source.line_with(self.roster.at, columns, **options)

    def _doubted(self, doubts: Mapping[int, Doubt]) -> InputError:
        """Every column that may decide play and is not read, at once. The line to paste gives each key only once."""
        header, meanings = self.roster.header, dict[str, str]()
        for column, (_, meant) in doubts.items():
            meanings[header.cell(column)] = NOTES if meant in meanings.values() and TYPE not in meant else meant
        parts = [f"{self._at([column]).removeprefix(', ')}: {problem}" for column, (problem, _) in doubts.items()]
        parts.append(f'Say what it is, or "{NOTES}" if it is only a note: {self._line_with(meanings)}')
        return InputError(f"{self.roster.file}, row {header.number}, " + "\n  ".join(parts))

    def _misshapen(self, line: Line) -> RowProblem | None:
        name, column, width = self.roster.name_of(line), self.roster.name_column, len(self.roster.header.cells)
        for each in (column, *self.names):
            if (text := line.cell(each)) == UNCALCULATED:
                return RowProblem(line, (each,), f"this formula was never calculated; {_RECALCULATE}")
            if _FAILED_FORMULA.fullmatch(text):
                return RowProblem(line, (each,), f"{quoted(text)} is what a spreadsheet shows when a formula fails")
        if any(line.cells[width:]):
            return RowProblem(line, (width,), "this row is longer than the header; is a separator unquoted?")
        if not name:
            return RowProblem(line, (column,), "this row has no name")
        if (first := self._first_named.setdefault(name.casefold(), line)) is not line:
            return RowProblem(line, (column,), f"{quoted(name)} is a duplicate of the name in row {first.number}")
        return None

    def _read(self, line: Line) -> RowProblem | None:
        row = Row(self.roster.name_of(line), {name: self.roster.header.cell(at) for at, name in self.names.items()})
        row.is_on_a_character_sheet = self.row_type.is_a_character_sheet
        for column, name in self.names.items():
            text = _plain(line.cell(column))
            if _DASH.fullmatch(text):
                row.dashes.add(name)
            elif text:
                row[name] = f"{row[name]}, {text}" if name in row else text
        if not row:
            row.notes.append("a row with nothing but a name keeps every default")
        try:
            reader_of(self.row_type.model).take_race(row)
            table = _table(self.row_type.model, row)
            if specials := _specials(self.row_type.model, row.within("specials"), row.notes):
                table["specials"] = specials
            if tends := dict(row.within("tends")):
                table["tends"] = tends
            table |= self._own_bonuses(self._checked(table), table, row)
        except BadCells as error:
            columns = self._columns_of(error.names, row, line)
            if columns or str(error) != NEEDED:  # the study may give a key that no column does
                return RowProblem(line, columns, str(error) if columns else f"{error.names[0]}: {error}")
        self.tables[line.number] = Labelled(table, row.label)
        for note in dict.fromkeys(row.notes):
            self.noted.setdefault(note, []).append(line)
        return None

    def _checked(self, table: Table) -> Model:
        model, conduct = self.row_type.model, self.row_type.conduct
        own = dict(table)
        try:
            if conduct is None:
                return checked(model, own, ())
            checked(conduct, {name: own.pop(name) for name in conduct.model_fields if name in own}, ())
            return checked_sheet(model, [own], ())
        except Fault as fault:
            raise BadCells(fault.problem, ".".join(fault.path) or "preset") from None

    def _own_bonuses(self, sheet: Model, table: Table, row: Row) -> Table:
        """The rules add an attribute's bonus in play, so a total that already holds it must give it up."""
        own, said = Table(), self.roster.source.bonuses
        for name, attribute, average, bonus in reader_of(type(sheet)).attribute_bonuses(sheet, self.row_type.system):
            is_given = bool(table.keys() & {attribute, "attributes"})
            is_rolled = getattr(sheet, attribute).bounds != (average, average)
            if name not in table or (is_given and is_rolled):  # no total holds the bonus of dice
                continue
            self.may_be_totals = True
            if is_given and not said:
                question = f"does {row.title}'s {name} already hold the {bonus:+} for {attribute}?"
                line = self._line_with({}, bonuses="totals")
                advice = f'If so, as on a character sheet, write {line}. If not, bonuses = "extra"'
                raise InputError(f"{self.roster.file}: {question} {advice}")
            if said != "totals":
                continue
            own[name] = own.get(name, getattr(sheet, name)) - bonus
            if is_rolled:
                own[attribute] = average
                row.notes.append(
                    Aside("an attribute that is not given is average, so that bonuses are played as totals")
                )
            if bonus:
                row.notes.append(IN_TWO_PARTS)
        return own

    def _columns_of(self, names: Sequence[str], row: Row, line: Line) -> tuple[int, ...]:
        """The cells that these keys came from: their own, or the shorthand that held them, or else an empty one."""
        found: list[int] = []
        for name in names:
            choices = (name, f"{name}.preset", f"{name.rpartition('.')[0]}.preset".lstrip("."))
            origins = [each for choice in choices for each in (row.origins.get(choice), choice)]
            columns = [[column for column, each in self.names.items() if each == origin] for origin in origins]
            filled = [[column for column in some if line.cell(column)] for some in columns]
            found += next(filter(None, (*filled, *columns)), [])
        return tuple(sorted(set(found)))

    def _causes(self) -> Iterator[str]:
        """Rows are grouped where their problems differ only in the value that is quoted, or in a row's number."""
        causes: dict[tuple[tuple[int, ...], str], list[RowProblem]] = {}
        for problem in self.problems.values():
            cause = re.sub(r"""'[^']*'|"[^"]*"|row \d+|; (did you mean|choose from).*""", "", problem.text)
            causes.setdefault((problem.columns, cause), []).append(problem)
        for (columns, _), problems in causes.items():
            rows = [f"{row.number} ({self.roster.name_of(row)})".removesuffix(" ()") for row, _, _ in problems]
            if len(rows) == 1:
                yield f"row {rows[0]}{self._at(columns)}: {problems[0].text}"
            else:
                yield f"rows {few(rows)}{self._at(columns)}: for example, {problems[0].text}"

    def _at(self, columns: Sequence[int]) -> str:
        """What follows a row's number in a message: `, column B (Damage)`."""
        named = [f"{_letter(column)} ({self.roster.header.cell(column)})".removesuffix(" ()") for column in columns]
        return f", column{'s' if named[1:] else ''} {' and '.join(named)}" if named else ""


parse_roster = lru_cache(maxsize=8)(ParsedRoster)
"""A study's roster is parsed for each pin and each verb, so the last few are kept."""


def _table(model: type[Model], row: Row) -> Table:
    """A row as a study would write it. Gear with a name or its needed keys is new; other keys change what he has."""
    reader = reader_of(model)
    reader.entry.read_row(row)
    reader.read_row(row)
    table: Table = {name: text for name, text in row.items() if "." not in name}
    for name, text in table.items():
        if _DATE.fullmatch(str(text)):
            problem = f"{quoted(text)} is a date: a spreadsheet makes one of 5/3"
            raise BadCells(f"{problem}. Format the column as text and type it again", name)
        if _THOUSANDS.fullmatch(str(text)):
            raise BadCells(f"{quoted(text)} could be thousands or a decimal; write digits only", name)
    for name, gear in gear_of(model).items():
        if not (part := row.within(name)):
            continue
        part.notes = row.notes
        try:
            inner = Labelled(_table(gear, part), part.label)
        except BadCells as error:
            raise BadCells(str(error), *(f"{name}.{each}" for each in error.names)) from None
        finally:
            for key, origin in part.origins.items():
                row.origins[f"{name}.{key}"] = row.origins.get(f"{name}.{origin}", f"{name}.{origin}")
        needed = [each for each, declared in gear.model_fields.items() if declared.is_required()]
        table[name] = inner if part.label or inner.keys() & {"preset", *needed} else Patch(inner)
    return table


def _specials(model: type[Model], cells: Row, notes: list[str]) -> Table:
    """Each special that a row gives more than a name, by that name or else by its columns' headings."""
    specials: Table = {}
    for heading in dict.fromkeys(name.partition(".")[0] for name in cells):
        own = cells.within(heading)
        own.notes = notes
        name = folded(without_dots(own.take("name"))) or heading
        try:
            specials |= {name: _table(model, own)} if own else {}
        except BadCells as error:
            raise BadCells(str(error), *(f"specials.{heading}.{each}" for each in error.names)) from None
    return specials


def _plain(text: str) -> str:
    """One kind of dash, and `6` for the `6.0` or `6E+00` that a program may export."""
    text = text.translate(DASHES)
    return text_of(float(text.replace(",", "."))) if _EXPORTED_NUMBER.fullmatch(text) else text


def _letter(column: int) -> str:
    return (chr(64 + column // 26) if column >= 26 else "") + chr(65 + column % 26)

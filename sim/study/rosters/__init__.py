"""Rosters: spreadsheets of figures or gear, turned into tables as a study would write them.

`roster` reads a file into rows of text, `columns` matches its headings, and `parse` makes each row a table.
`character_sheet` does all three for the app, which can ask about what is in doubt.
Headings are in `vocabulary.toml`. What cells mean is in each family's file, and for any game's weapons in `weapons`.
"""

from .columns import RowType, reader_of, totals_of
from .parse import ParsedRoster, parse_roster
from .roster import Roster, RosterFile, read_roster, with_option
from .spreadsheets import Line

__all__ = [
    "Line",
    "ParsedRoster",
    "Roster",
    "RosterFile",
    "RowType",
    "parse_roster",
    "read_roster",
    "reader_of",
    "totals_of",
    "with_option",
]

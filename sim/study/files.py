"""Turn users' files into text, and TOML into plain tables."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

from sim.errors import InputError, quoted

MEGABYTE = 1_000_000
_CODE_PAGES = ("cp1250", "cp1251", "cp1252", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030")
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-32", *_CODE_PAGES)
_WESTERN = "windows-1252"
_FAR_BETTER = 2.5
_UNQUOTED = r"[\u201c\u201d]|= *(?!true|false)\d{0,9}[A-Za-z]"
_SPACED_NAME = r"(\[{0,2}(?:[\w-]+\.)*)([\w'-]+(?: +[\w'-]+)+)((?:\.[\w-]+)*(?:\]+| *=))"
_BACKSLASH = "; between double quotes a backslash is special, so write a path with / or in 'single quotes'"
_ARE_FILES_CLOSED = ContextVar("are_files_closed", default=False)


@contextmanager
def files_closed() -> Iterator[None]:
    """Refuse every file that a study names, in this thread. It is for a study that came in a link or an upload."""
    token = _ARE_FILES_CLOSED.set(True)
    try:
        yield
    finally:
        _ARE_FILES_CLOSED.reset(token)


def refuse_if_closed(name: str) -> None:
    """Call this before reading any file whose name a study gave."""
    if _ARE_FILES_CLOSED.get():
        raise InputError(f"a link or an upload cannot read this computer's files, and this one names {quoted(name)}")


def read_bytes(path: Path, limit: int) -> bytes:
    """A file's contents, refused unread if it is longer than `limit`."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        if not str(path).isprintable():  # as "data\new.csv" is, in TOML
            raise InputError(f"cannot read {quoted(str(path))}{_BACKSLASH}") from None
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    if len(data) > limit:
        raise InputError(f"{path} is over the limit of {limit // MEGABYTE} MB")
    return data


class Text(NamedTuple):
    text: str
    notes: list[str]
    """How the file was read, if it is not Unicode and nobody said what it is."""


def read_text(path: Path, limit: int = MEGABYTE) -> Text:
    return decoded(read_bytes(path, limit), path.name)


def decoded(data: bytes, name: str, encoding: str | None = None, advice: str = "") -> Text:
    """The text in the contents of the file called `name`. Without an `encoding`, it is Unicode or Windows-1252."""
    used = encoding or _likely_encoding(data)
    foreign = f"{name} is not Unicode, and does not look like Windows-1252; save it as UTF-8{advice}"
    if used is None:
        raise InputError(foreign)
    try:
        text = data.decode(used).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f'there is no encoding called {quoted(used)}; write one like "cp1251"') from None
    except ValueError:
        raise InputError(f"{name} is not text in the encoding {used}" if encoding else foreign) from None
    if encoding or used != _WESTERN:
        return Text(text, [])
    note = f"{name} is not Unicode, so it was read as {used}."
    return Text(text, [f"{note} If its letters look wrong, save it as UTF-8{advice}."])


def _likely_encoding(data: bytes) -> str | None:
    """A form of Unicode, or else Windows-1252 unless another code page fits far better."""
    if data.isascii():
        return "utf-8"

    import chardet  # slow to import

    # Cells in plain ASCII would drown the rest. UTF-16 and UTF-32, which hold zeros, cannot be cut into cells.
    cells = [data] if 0 in data else re.split(rb'[,;\t"\r\n]', data)
    sample = b" ".join(cell for cell in cells if not cell.isascii())
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_ENCODINGS)
    if (best := guesses[0]["encoding"]) is None or best.casefold().startswith("utf"):
        return best
    western = sample.decode(_WESTERN, "replace")
    alike = [each for each in guesses if sample.decode(each["encoding"] or "ascii", "replace") == western]
    return _WESTERN if alike and guesses[0]["confidence"] <= _FAR_BETTER * alike[0]["confidence"] else None


def parse_toml(text: str) -> dict[str, Any]:
    """A study or a ruleset as plain dicts and lists."""
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"broken TOML: {error}{_hint(str(error), text)}") from None

    # In a table of changes, `a.weapon.scale = 1` reaches into the weapon and `a.weapon = {...}` replaces it.
    # As dicts they look alike, so only tomlkit, which is much slower, can tell which was written.
    tables = list(_tables_of_changes(document))
    if any(isinstance(value, dict) for table in tables for value in table.values()):
        import tomlkit
        from tomlkit.exceptions import TOMLKitError

        try:
            as_written = list(_tables_of_changes(tomlkit.parse(text)))
        except TOMLKitError as error:
            raise InputError(f"broken TOML: {error}") from None
        for table, written in zip(tables, as_written, strict=True):
            changes = dict(_changes(written, table))
            table.clear()
            table.update(changes)
    return document


def _hint(error: str, text: str) -> str:
    if re.search("Unescaped|hex value|Escaped character", error):
        return _BACKSLASH
    line = re.search(r"Expected '[]=].*at line ([0-9]+)", error)
    if line and (spaced := re.match(_SPACED_NAME, text.split("\n")[int(line[1]) - 1].strip())):
        return f'; a name with spaces needs quotes, as in {spaced[1]}"{spaced[2]}"{spaced[3]}'
    if re.search(_UNQUOTED, text):
        return "; text and dice go in straight quotes"
    return ""


def _tables_of_changes(document: Mapping[str, Any]) -> Iterator[Any]:
    for outer, inner in (("variants", "set"), ("tune", "match")):
        for table in _tables(document, outer):
            yield from _tables(table, inner)


def _tables(document: Mapping[str, Any], name: str) -> Iterator[Any]:
    for key, value in document.items():
        if key.casefold() == name:
            yield from (each for each in (value if isinstance(value, list) else [value]) if isinstance(each, Mapping))


def _changes(written: Mapping[str, Any], read: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    from tomlkit.items import InlineTable

    for key, value in read.items():
        if isinstance(value, dict) and not isinstance(written[key], InlineTable):
            yield from ((f"{key}.{path}", inner) for path, inner in _changes(written[key], value))
        else:
            yield key, value


def parse_assignment(text: str) -> tuple[str, Any]:
    """`PATH=VALUE` from a command line. The value is TOML, and what is not TOML is text.

    >>> parse_assignment("a.weapon=long sword"), parse_assignment("a.armor = 4")
    (('a.weapon', 'long sword'), ('a.armor', 4))
    """
    path, equals, value = (part.strip() for part in text.partition("="))
    if not (path and equals and value):
        raise InputError(f"expected PATH=VALUE, such as a.armor=4, not {quoted(text)}")
    try:
        return path, parse_toml(f"value = {value}")["value"]
    except InputError as error:
        if value[0] in "[{\"'":
            raise InputError(f"{path}: {error}") from None
        return path, value

"""Write a file whole, or not at all."""

import errno
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from sim.errors import InputError, RunError

_FORMATS = {
    ".csv": "csv",
    ".json": "json",
    ".md": "markdown",
    ".txt": "table",
    "": "table",
    ".png": "png",
    ".svg": "svg",
    ".toml": "toml",
}
NEVER_WRITTEN = (".pdf", ".html", ".htm", ".xlsx", ".xls", ".ods", ".docx", ".jpg", ".jpeg", ".gif")
"""Names that promise a kind of file that no result or study is."""
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


def format_of(path: Path) -> str:
    """The format that a file's name asks for."""
    if path.suffix.casefold() not in _FORMATS:
        raise unknown_format(path)
    return _FORMATS[path.suffix.casefold()]


def unknown_format(path: Path) -> InputError:
    suffix = path.suffix.casefold()
    message = f"a result is written as .csv, .json, .md, .txt, .png or .svg, not {suffix}"
    if suffix == ".toml":
        message += "; sim tune keeps a ruleset with --save"
    elif suffix in (".html", ".htm", ".pdf"):
        message += "; sim report writes a page, which a browser can print"
    return InputError(message)


@contextmanager
def writing(what: object) -> Iterator[None]:
    """Say in a line why `what` cannot be written. A full or failing disk is no fault of the input."""
    try:
        yield
    except OSError as error:
        kind = RunError if error.errno in _DISK_FAULTS else InputError
        raise kind(f"cannot write {what}: {error.strerror}") from None


def draft_in(folder: Path) -> Path:
    """A fresh name for a file or folder in the making.

    On Windows, `tempfile` retries almost for ever in a read-only folder, and makes folders whose files only their
    owner can read.
    """
    return folder / f".woundlab-{uuid4().hex[:12]}.part"


def is_read_only(path: Path) -> bool:
    """Swapping a new file in would get round the mark, and so would being root."""
    return not (path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) and os.access(path, os.W_OK))


def refuse_unwritable(path: Path) -> None:
    """So that a long run does not end with nowhere to go."""
    with writing(path):
        if os.path.isdir(path):
            raise InputError(f"cannot write {path}: it is a folder")
        if not os.path.isdir(path.parent):
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")
        with suppress(FileNotFoundError):
            if is_read_only(path):
                raise InputError(f"cannot write {path}: it is read-only")
        if not _is_stream(path):
            draft = draft_in(path.resolve().parent)
            draft.touch(exist_ok=False)
            draft.unlink()


def write_whole(path: Path, pieces: Iterable[bytes]) -> None:
    """Write beside the file, then swap, so that a failure leaves what was there."""
    refuse_unwritable(path)
    with writing(path):
        if _is_stream(path):
            _write(path, pieces)
            return
        real = path.resolve()
        draft = draft_in(real.parent)
        try:
            _write(draft, pieces)
            if real.exists():
                draft.chmod(real.stat().st_mode)
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)


def _write(path: Path, pieces: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(pieces)


def _is_stream(path: Path) -> bool:
    """A device or a pipe, which must not be replaced."""
    return path.exists() and not path.is_file()

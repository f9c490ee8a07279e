"""Put a report in its folder: all of it or none, and never over a file that is not its own."""

import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from sim.errors import InputError

MANIFEST = ".woundlab-report.json"
"""Names each file that a report wrote, with a digest of what it wrote."""


def refuse_foreign(folder: Path, names: Iterable[str]) -> None:
    """So that a long run does not end with nowhere to go."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if os.path.lexists(each))
    if not os.path.isdir(nearest):
        raise InputError(f"cannot write a report in {folder}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"cannot write a report in {folder}: permission denied")
    ours = _untouched(folder)
    for name in names:
        if os.path.lexists(folder / name) and name not in ours:
            raise InputError(
                f"{folder / name} was not written by sim report, or has changed since; move it, or choose another --out"
            )


def publish(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write these files, and remove those of the last report that are no longer wanted."""
    refuse_foreign(folder, files)
    manifest = json.dumps({name: _digest(data) for name, data in sorted(files.items())}, indent=1) + "\n"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _swap(folder, [*_untouched(folder), MANIFEST], {**files, MANIFEST: manifest.encode()})
    except OSError as error:
        raise InputError(f"cannot write a report in {folder}: {error.strerror}") from None


def _swap(folder: Path, old: Iterable[str], new: Mapping[str, bytes]) -> None:
    """Everything is written aside first. The rest is renaming, which is undone if it is cut short."""
    aside = Path(tempfile.mkdtemp(prefix=".woundlab-", dir=folder))
    moves = [(folder / name, aside / f"old-{name}") for name in old if (folder / name).exists()]
    moves += [(aside / f"new-{name}", folder / name) for name in new]
    begun = []
    try:
        for name, data in new.items():
            (aside / f"new-{name}").write_bytes(data)
        for source, target in moves:
            begun.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        shutil.rmtree(aside)
        raise
    shutil.rmtree(aside)


def _untouched(folder: Path) -> list[str]:
    """The files of the last report that are still as it left them."""
    if not os.path.lexists(folder / MANIFEST):
        return []
    try:
        return [
            name
            for name, digest in json.loads((folder / MANIFEST).read_bytes()).items()
            if re.fullmatch(r"\w[\w.-]*", name)
            and (path := folder / name).is_file()
            and not path.is_symlink()
            and _digest(path.read_bytes()) == digest
        ]
    except (OSError, ValueError, AttributeError):
        raise InputError(f"cannot read {folder / MANIFEST}; move the old report, or choose another --out") from None


def _digest(data: bytes) -> str:
    """Blind to line endings, which git may change."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]

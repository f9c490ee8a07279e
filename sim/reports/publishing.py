"""Put a report in its folder: all of it or none, and never over a file that is not its own."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path

from filelock import SoftFileLock, Timeout

from sim.errors import InputError
from sim.render.saving import draft_in, is_read_only, writing

MANIFEST = ".woundlab-report.json"
"""Names each file that a report wrote, with a digest of what it wrote."""
_BUSY = ".woundlab-busy"
_PATIENCE_SECONDS = 30


def refuse_foreign(folder: Path, names: Iterable[str]) -> None:
    """Refuse a folder that cannot take these files, so that a long run does not end with nowhere to go."""
    folder_in_full = Path(os.path.abspath(folder))
    nearest = next(each for each in (folder_in_full, *folder_in_full.parents) if os.path.lexists(each))
    if not os.path.isdir(nearest):
        raise InputError(f"cannot write a report in {folder}: {nearest} is not a folder")
    with writing(f"a report in {folder}"):
        if nearest == folder_in_full:
            with _locked(nearest):
                _replaceable(folder, names)
        else:
            rehearsal = draft_in(nearest)
            try:
                (rehearsal / folder_in_full.relative_to(nearest)).mkdir(parents=True)
            finally:
                shutil.rmtree(rehearsal, ignore_errors=True)


def publish(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write these files, and remove those of the last report that are no longer wanted."""
    manifest = json.dumps({name: _digest(data) for name, data in sorted(files.items())}, indent=1) + "\n"
    with writing(f"a report in {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder):
            _swap(folder, [*_replaceable(folder, files), MANIFEST], {**files, MANIFEST: manifest.encode()})


def _locked(folder: Path) -> AbstractContextManager[object]:
    """Let one report at a time into the folder. A soft lock, unlike the system's, leaves no file behind."""
    lock = SoftFileLock(folder / _BUSY)
    try:
        return lock.acquire(timeout=_PATIENCE_SECONDS)
    except Timeout:  # a turn takes a moment, so the holder was killed
        lock.break_lock()
        return lock.acquire()


def _replaceable(folder: Path, names: Iterable[str]) -> list[str]:
    """The last report's files. Names that would overwrite any other file are refused."""
    ours = _untouched(folder)
    for name in names:
        if os.path.lexists(folder / name) and name not in ours:
            problem = f"{folder / name} was not written by sim report, or has changed since"
            raise InputError(f"{problem}; move it, or choose another --out")
    for name in ours:
        if is_read_only(folder / name):
            raise InputError(f"cannot write a report in {folder}: {name} is read-only")
    return ours


def _swap(folder: Path, old: Iterable[str], new: Mapping[str, bytes]) -> None:
    """Replace the old files with the new. All are written aside and then renamed, which is undone if cut short."""
    aside = draft_in(folder)
    aside.mkdir()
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
    """A hash that ignores line endings, which git may change."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]

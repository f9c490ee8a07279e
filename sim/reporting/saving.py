"""Write a file whole, or not at all."""

import os
from pathlib import Path

from sim.errors import InputError


def refuse_unwritable(path: Path) -> None:
    """So that a long run does not end with nowhere to go."""
    if os.path.isdir(path):
        raise InputError(f"cannot write {path}: it is a folder")
    if not os.path.isdir(path.parent):
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")


def write_whole(path: Path, data: bytes) -> None:
    """Write beside the file, then swap, so that a failure leaves what was there."""
    refuse_unwritable(path)
    try:
        if path.exists() and not path.is_file():  # a device or a pipe, which must not be replaced
            path.write_bytes(data)
            return
        real = path.resolve()
        draft = real.with_name(f".woundlab-{os.getpid()}.part")
        try:
            draft.write_bytes(data)
            if real.exists():
                draft.chmod(real.stat().st_mode)
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None

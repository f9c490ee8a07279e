"""What the commands print."""

import io
import sys
from collections.abc import Iterable


def print_file(pieces: Iterable[str]) -> None:
    """Print a file's contents. Redirected, they are UTF-8 whatever the system's own encoding is."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.stdout.writelines(pieces)
    sys.stdout.flush()

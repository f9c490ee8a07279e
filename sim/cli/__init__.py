"""The `sim` command."""

import io
import os
import sys

from sim.errors import InputError, RunError

BAD_INPUT, FAILED, INTERRUPTED = 2, 4, 130


def main() -> None:
    """Run a command. A fault that the user can mend is a line on standard error, never a traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # we use no BLAS, and its threads slow the start
    try:
        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def run(arguments: list[str]) -> int:
    """The exit code of one command line."""
    from typer import TyperException

    from sim.reporting.text import printable

    from .commands import app

    try:
        return app(arguments or ["--help"], prog_name="sim", standalone_mode=False) or 0
    except TyperException as error:
        message, code = error.format_message().replace("Value error, ", ""), BAD_INPUT
    except (InputError, RunError) as error:
        message, code = str(error), BAD_INPUT if isinstance(error, InputError) else FAILED
    print(f"sim: {printable(message)}", file=sys.stderr)
    return code

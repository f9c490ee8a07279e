"""The `sim` command."""

import gc
import io
import os
import re
import sys
import traceback
from contextlib import suppress
from typing import TextIO

from sim.errors import InputError, RunError
from sim.render.escaping import STAND_INS, printable

from .startup import quieten_libraries

BAD_INPUT, FAILED, INTERRUPTED, PIPE_CLOSED = 2, 4, 130, 141


def main() -> None:
    """Run a command. Python's own exit code for any mishap is 1, which here only ever means that a target fails."""
    sys.stdout, sys.stderr = _ready(sys.stdout), _ready(sys.stderr)
    quieten_libraries()
    gc.disable()  # until the imports are done: see `lasting_objects`
    try:
        code = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        code = INTERRUPTED
    except BrokenPipeError:
        code = PIPE_CLOSED
    except (OSError, MemoryError) as error:
        code = _complain(f"could not finish: {str(error) or 'out of memory'}", FAILED)
    except BaseException:
        code = _complain("stopped by the unexpected error above", FAILED, traceback.format_exc())
    _drop_unwritten()
    gc.freeze()  # or Python would search every object for garbage as it exits
    sys.exit(code)


def run(arguments: list[str]) -> int:
    """The exit code of one command line. A fault that the user can mend is a line on standard error."""
    from typer import Exit, TyperException
    from typer.main import get_command

    from .commands import app

    command = get_command(app)  # calling the app itself would exit 1 on a closed pipe
    try:
        with command.make_context("sim", list(arguments) or ["--help"]) as context:
            return command.invoke(context) or 0
    except Exit as done:
        return done.exit_code
    except TyperException as error:
        return _complain(error.format_message().replace("Value error, ", ""), BAD_INPUT)
    except InputError as error:
        return _complain(str(error), BAD_INPUT)
    except RunError as error:
        return _complain(str(error), FAILED)


def _ready(stream: TextIO | None) -> TextIO:
    """A stream that takes any text. Python gives `None` for one that the caller has closed."""
    if stream is None:
        return open(os.devnull, "w", encoding="utf-8")
    if isinstance(stream, io.TextIOWrapper):
        if isinstance(stream.buffer, io.RawIOBase):  # under PYTHONUNBUFFERED, a write that is cut short goes unnoticed
            stream = io.TextIOWrapper(io.BufferedWriter(stream.buffer), stream.encoding, line_buffering=True)
        stream.reconfigure(errors=STAND_INS)
    return stream


def _complain(message: str, code: int, details: str = "") -> int:
    """A message goes on in indented lines. Any other line break is in a user's text, and is spelled out."""
    with suppress(OSError):
        for line in [*details.splitlines(), *re.split(r"\n(?=  )", f"sim: {message}")]:
            print(printable(line), file=sys.stderr)
    return code


def _drop_unwritten() -> None:
    """Python would try again as it exits, complain, and change the exit code."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())

"""From a command's flags to its function's arguments, and from its result to the output."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from inspect import signature
from pathlib import Path
from typing import Any

from rich.console import Console

from sim.errors import InputError
from sim.montecarlo.workers import dask_client
from sim.plugins.registry import load_plugin
from sim.questions import Result
from sim.render import formats
from sim.render.escaping import printable
from sim.render.output import Output
from sim.render.saving import NEVER_WRITTEN, format_of, refuse_unwritable, unknown_format
from sim.study import load
from sim.study.files import parse_assignment

from .output import print_file


class Invocation:
    """One command line's shared flags, by the names of the command's parameters."""

    def __init__(self, flags: Mapping[str, Any]) -> None:
        self.flags = flags
        self.out = Path(flags["out"]) if flags.get("out") else None
        for plugin in flags.get("plugin") or ():
            load_plugin(plugin)

    def ask(self, question: Callable[..., Output]) -> int:
        """Call a question's function with its flags, deliver the result, and give the exit code."""
        arguments = {name: self.flags[name] for name in signature(question).parameters}
        if "change" in arguments:
            arguments["change"] = self.assignments(self.flags["change"]) | self.assignments(self.flags["more"])
        with self.options() as options:
            study = load(self.flags["study"])
            self.refuse_bad_out(*study.files(options["set"], arguments.get("change", {})))
            self.deliver(result := question(**arguments | options | {"study": study}))
        return getattr(result, "exit_code", 0)

    def refuse_bad_out(self, *inputs: Path) -> None:
        """Before anything runs, make sure that the result has somewhere to go, and destroys nothing there."""
        if not self.out:
            return
        refuse_unwritable(self.out)
        if any(os.path.exists(self.out) and os.path.exists(each) and self.out.samefile(each) for each in inputs):
            raise InputError(f"{self.out} is one of this run's inputs; write the result somewhere else")
        if self.out.suffix.casefold() in (".toml", ".py", *NEVER_WRITTEN):
            raise unknown_format(self.out)
        if self.format() not in ("png", "svg") and self.out.suffix.casefold() in (".png", ".svg"):
            raise InputError(f"{self.out} would be a plot; leave out --format, or choose another name")

    def format(self) -> str:
        return self.flags.get("format") or (format_of(self.out) if self.out else "table")

    @contextmanager
    def options(self) -> Iterator[dict[str, Any]]:
        flags = self.flags
        pins = self.assignments(flags["set"])
        if flags["scheduler"] and flags["workers"] is not None:
            raise InputError("give --workers or --scheduler, not both")
        with dask_client(flags["scheduler"]) if flags["scheduler"] else nullcontext(flags["workers"]) as workers:
            sizes = {"trials": flags["trials"], "seed": flags["seed"]}
            yield {"set": pins, **sizes, "workers": workers, "engine": flags["engine"]}

    def deliver(self, result: Output) -> None:
        """Results go to `--out` or standard output. Where those are data, the notes go to standard error."""
        format = self.format()
        if self.out and format in ("png", "svg"):
            try:
                result.save(self.out, format)
            except Exception:  # the trials may have taken hours, so their table is given in the plot's place
                print(result, end="", flush=True)
                raise
        elif self.out:
            result.save(self.out, format)
        elif format == "table" and sys.stdout.isatty():
            formats.show(result.answer(), Console())
        elif format == "table":
            print(result, end="", flush=True)
        else:
            print_file(result.pieces(format))
        if isinstance(result, Result) and format in ("csv", "png", "svg"):
            for note in result.particular_notes:
                print(printable(note), file=sys.stderr)

    @staticmethod
    def assignments(written: Sequence[str] | None) -> dict[str, Any]:
        return dict(map(parse_assignment, written or ()))

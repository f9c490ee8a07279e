"""The flags that the commands share."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from typer import Argument, BadParameter, Option

from sim.api.commands import Flag


def count(text: str) -> int:
    """A whole number, also as 10,000 or 1e6."""
    if not re.fullmatch(r"[0-9]{1,3}([,_][0-9]{3}){1,5}|[0-9]{1,18}(e[0-9]{1,2})?", text):
        raise BadParameter(f"expected a whole number, not {text!r}")
    return int(Decimal(text.replace(",", "")))


StudyName = Annotated[
    str, Argument(metavar="STUDY", help="A TOML study, a saved JSON result, or the name of a built-in example.")
]
Set = Annotated[
    list[str] | None, Option("--set", metavar="PATH=VALUE", help="Pin a value over the study. Repeat it for more.")
]
Metrics = Annotated[
    list[str] | None, Option("--metric", metavar="NAME", help="Give only these metrics. * stands for anything.")
]
Change = Annotated[list[str] | None, Option(metavar="PATH=VALUE", help="The change. Repeat it for more.")]
MoreChanges = Annotated[list[str] | None, Argument(hidden=True, metavar="[PATH=VALUE]...")]
Trials = Annotated[int | None, Option("--trials", metavar="N", parser=count, help="Trials in each cell.")]
Seed = Annotated[int | None, Option("--seed", metavar="N", help="Another seed gives other dice.")]
Workers = Annotated[
    int | None, Option("--workers", metavar="N", help="Local processes. By default all cores, for a big enough run.")
]
Scheduler = Annotated[str | None, Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")]
Engines = Annotated[
    Literal["auto", "numpy", "native", "python"],
    Option("--engine", case_sensitive=False, help="All give the same results. By default, the quickest."),
]
Formats = Annotated[
    Literal["table", "csv", "json", "markdown"] | None,
    Option("--format", case_sensitive=False, help="By default a table."),
]
Out = Annotated[
    Path | None, Option("--out", metavar="FILE", help="Write a .csv, .json or .md file, or a plot as .png or .svg.")
]
Plugins = Annotated[
    list[Path] | None, Option("--plugin", metavar="FILE.py", help="Run this file first, to register a ruleset.")
]

_SHARED: dict[str, dict[str, Any]] = {
    "study": {"study": StudyName},
    "change": {"change": Change, "more": MoreChanges},
    "metrics": {"metrics": Metrics},
    "set": {"set": Set},
    "trials": {"trials": Trials},
    "seed": {"seed": Seed},
    "workers": {"workers": Workers, "scheduler": Scheduler},
    "engine": {"engine": Engines},
}
"""For each parameter that questions share, the flags that give it."""


def flags_of(question: Callable[..., Any]) -> Iterator[Parameter]:
    """The flags of a question's command: those for its function's parameters, and then those of every command."""
    parameters = signature(question).parameters
    flags: dict[str, Any] = {}
    for name, parameter in parameters.items():
        flags |= _SHARED.get(name) or {name: _own_flag(*get_args(parameter.annotation))}
    for name, annotation in (flags | {"format": Formats, "out": Out, "plugin": Plugins}).items():
        default = parameters[name].default if name in parameters else None
        yield Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _own_flag(kind: Any, flag: Flag) -> Any:
    return Annotated[kind, Option(metavar=flag.metavar, help=flag.help)]

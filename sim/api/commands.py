"""One function for each command. Each imports the simulator only when it runs, so that `sim --help` is instant.

A question in `QUESTIONS` is also a command of the terminal, with its docstring's first paragraph for help. Its flags
are its parameters: those that questions share are in `sim.cli.options`, and any other is annotated with a `Flag`.
"""

import os
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from sim.errors import InputError, quoted, suggestion

if TYPE_CHECKING:
    from sim.montecarlo import Simulator
    from sim.questions.check import CheckResult
    from sim.questions.compare import CompareResult
    from sim.questions.conform import Conformance
    from sim.questions.rules import RulesResult
    from sim.questions.run import RunResult
    from sim.questions.sensitivity import SensitivityResult
    from sim.questions.trace import TraceResult
    from sim.questions.tune import TuneResult
    from sim.study import Source, Study
    from sim.systems import System

__all__ = [
    "check",
    "compare",
    "conform",
    "example",
    "examples",
    "report",
    "rules",
    "run",
    "sensitivity",
    "trace",
    "tune",
]

Paths = Mapping[str, Any]
FileName = str | os.PathLike[str]
_LONG_RUN = 5
"""Seconds."""


class Flag(NamedTuple):
    """How the terminal's help shows one of a question's own parameters."""

    metavar: str
    help: str


# fmt: off
def run(
    study: "Source", metrics: str | Sequence[str] = (), *,
    set: Paths | None = None, trials: int | None = None, seed: int | None = None, workers: Any = None,
    engine: str = "auto",
) -> "RunResult":
    """Run a study and give its results.

    For example, `sim.run("duel", "a.dead", set={"a.armor": 4})`.

    study: a TOML file, a saved JSON result, the name of a built-in example, or a dict shaped like the TOML.
    metrics: those to give, such as `dead` or `a.ready_by.14`. By default, all.
    set: dotted paths and values to pin over the study.
    trials, seed: in place of the study's own.
    workers: a number of processes, an `Executor` or a Dask client. By default all cores, for a big enough run.
    engine: `numpy`, `native` or `python`, which give the same results. By default, whichever is quickest.
    """
    from sim.questions.metric_selection import split_names
    from sim.questions.run import RunPlan

    with _simulator(workers, engine) as simulator:
        return RunPlan(pinned(study, set, trials, seed), split_names(metrics)).play(simulator)


def compare(
    study: "Source", change: Paths | None = None, metrics: str | Sequence[str] = (), *,
    set: Paths | None = None, trials: int | None = None, seed: int | None = None, workers: Any = None,
    engine: str = "auto",
) -> "CompareResult":
    """Say what a change does, trial by trial on the same dice.

    For example, `sim.compare("duel", {"a.strike": 2})`. The rest is as for `run`.
    """
    from sim.questions.compare import ComparePlan
    from sim.questions.metric_selection import split_names

    with _simulator(workers, engine) as simulator:
        return ComparePlan(pinned(study, set, trials, seed), change or {}, split_names(metrics)).play(simulator)


def sensitivity(
    study: "Source", metric: Annotated[str | None, Flag("NAME", "The metric to watch.")] = None, *,
    set: Paths | None = None, trials: int | None = None, seed: int | None = None, workers: Any = None,
    engine: str = "auto",
) -> "SensitivityResult":
    """Rank the open rulings by how far they move a metric.

    Each other reading of each ruling is tried. The rest is as for `run`.
    """
    from sim.questions.sensitivity import SensitivityPlan

    with _simulator(workers, engine) as simulator:
        return SensitivityPlan(pinned(study, set, trials, seed), metric).play(simulator)


def tune(
    study: "Source", *,
    save: Annotated[str | None, Flag("FILE.toml", "Keep the best settings as a ruleset file.")] = None,
    set: Paths | None = None, trials: int | None = None, seed: int | None = None, workers: Any = None,
    engine: str = "auto",
) -> "TuneResult":
    """Search [tune.vary] for the values that best meet a goal.

    `save` must be a new file, since a designer's own may hold comments that would be lost. The rest is as for `run`.
    """
    from sim.questions.tune import TunePlan, refuse_unsaveable
    from sim.study.rulesets import is_file

    loaded = pinned(study, set, trials, seed)
    if save:
        if not is_file(Path(save).name):
            raise InputError(f"a ruleset file's name ends in .toml, and {save} does not")
        refuse_unless_new(Path(save))
        refuse_unsaveable(loaded)
    with _simulator(workers, engine) as simulator:
        result = TunePlan(loaded).play(simulator)
    if save:
        result.save(save, "toml")
    return result


def check(
    study: "Source", *,
    set: Paths | None = None, trials: int | None = None, seed: int | None = None, workers: Any = None,
    engine: str = "auto",
) -> "CheckResult":
    """Hold every cell to the study's [[targets]].
    The exit code is 0 if all hold, 1 if one fails, and 3 if one is undecided.

    The arguments are as for `run`.
    """
    from sim.questions.check import CheckPlan

    with _simulator(workers, engine) as simulator:
        return CheckPlan(pinned(study, set, trials, seed)).play(simulator)


def trace(
    study: "Source",
    trial: Annotated[int | None, Flag("N", "Which trial, from 0.")] = None,
    where: Annotated[str | None, Flag("METRIC", "Find a trial: b.dead, or 'rounds>10'.")] = None,
    cell: Annotated[int | None, Flag("N", "Which cell of a sweep, from 0.")] = None, *,
    set: Paths | None = None, trials: int | None = None, seed: int | None = None, workers: Any = None,
    engine: str = "auto",
) -> "TraceResult":
    """Replay one trial of the run, roll by roll.

    It is number `trial`, or the first with `where`, such as `b.dead` or `rounds>10`. `cell` picks from a sweep,
    counting from 0. The rest is as for `run`, though one trial needs no workers or engine.
    """
    from sim.questions.trace import trace as replay

    return replay(pinned(study, set, trials, seed), trial, where, cell)


QUESTIONS = (run, compare, sensitivity, tune, check, trace)


def report(
    *studies: "Source", ruleset: "FileName | type[System] | None" = None, out: FileName = "reports",
    title: str | None = None, format: str = "html", quick: bool = False, plugins: Sequence[FileName] = (),
    set: Paths | None = None, trials: int | None = None, seed: int | None = None, workers: Any = None,
    engine: str = "auto",
) -> Path:
    """Write a report on your studies, and give the path of its page. With none it is the built-in report.

    ruleset: house rules to set beside what they extend: a name, a file or a class.
    out: the folder to write.
    title: in place of the study's own.
    format: `html` for one offline page, or `markdown` for a post with its pictures beside it.
    quick: fewer trials, for a first look.
    plugins: files already loaded, which the commands on the page should name.

    The rest is as for `run`.
    """
    from sim.render.escaping import printable
    from sim.render.pyplot import apart_from_pyplot
    from sim.reports import outline_of, page, played, publishing
    from sim.study import load

    if format not in page.PAGES:
        raise InputError(f"a report cannot be written as {quoted(format)}; {suggestion(format, page.PAGES)}")
    folder, pins = Path(out), _pins(set, trials, seed)
    if folder.suffix.casefold() in (".html", ".htm", ".md", ".pdf", ".txt", ".docx") and not folder.is_dir():
        raise InputError(f"--out is a folder, and {folder} is named like a file; try --out {folder.with_suffix('')}")
    name = None if ruleset is None else _name(ruleset)
    outline = outline_of([load(each) for each in studies], name, pins, quick, title)
    publishing.refuse_foreign(folder, page.names_for(outline, format))
    with _simulator(workers, engine) as simulator:
        found = played(outline, simulator)
    flags = [word for plugin in plugins for word in ("--plugin", os.fspath(plugin))]
    with apart_from_pyplot():
        publishing.publish(folder, page.files_of(found, format, folder, flags, pins, quick))
    for note in outline.advice:
        print(printable(note), file=sys.stderr)
    return folder / page.PAGES[format]
# fmt: on


def rules(ruleset: "FileName | type[System] | None" = None) -> "RulesResult":
    """A ruleset's settings, keys, rules and catalogue; or with none, the rulesets."""
    from sim.questions.rules import RulesResult
    from sim.study.rulesets import find_ruleset

    name = _name(ruleset or "")
    return RulesResult(name, find_ruleset(name, Path()) if name else None)


def conform(ruleset: "FileName | type[System]", figure: Paths | None = None, **harm: Any) -> "Conformance":
    """Play a ruleset in every scenario, on every engine, and raise `AssertionError` if anything is wrong.

    `figure` gives keys to every figure. Give a harm, such as `attack="3d6"`, to choose the injury case.
    """
    from sim.questions.conform import conform as play_everywhere

    try:
        return play_everywhere(_name(ruleset), figure or {}, harm)
    except InputError as error:
        raise DoesNotConform(str(error)) from error.__cause__


class DoesNotConform(InputError, AssertionError):
    """Bad input to the command, and a failure to a test."""


def examples() -> list[str]:
    """The names of the built-in studies, which stand for a study anywhere, as in `sim.run("duel")`."""
    from sim.study import example_names

    return example_names()


def example(name: str) -> str:
    """The TOML of a built-in study, comments and all."""
    from sim.study import example_text

    return example_text(name)


def refuse_unless_new(path: Path) -> None:
    """For a file that must be writable, and must replace nothing."""
    from sim.render.saving import refuse_unwritable

    if os.path.lexists(path):
        raise InputError(f"{path} is already there; choose another name")
    refuse_unwritable(path)


def pinned(source: "Source", paths: Paths | None, trials: int | None, seed: int | None) -> "Study":
    from sim.study import load

    return load(source).pinned(_pins(paths, trials, seed))


def _pins(paths: Paths | None, trials: int | None, seed: int | None) -> dict[str, Any]:
    sizes = {"trials": trials, "seed": seed}
    return {**(paths or {}), **{name: value for name, value in sizes.items() if value is not None}}


def _name(ruleset: "FileName | type[System]") -> str:
    from sim.study.rulesets import name_of

    return name_of(ruleset) if isinstance(ruleset, type) else os.fspath(ruleset)


@contextmanager
def _simulator(workers: Any, engine: str) -> Iterator["Simulator"]:
    from sim.engines import native
    from sim.montecarlo import Simulator

    from .progress import progress_bar

    began = time.monotonic()
    with progress_bar() as progress:
        yield Simulator(workers, progress, engine)
    if engine == "auto" and time.monotonic() - began > _LONG_RUN and not native.is_installed():
        _mention_fast()


@cache
def _mention_fast() -> None:
    print(
        'Long runs are several times quicker with the extra fast: pip install ".[fast]" in the Woundlab folder.',
        file=sys.stderr,
    )

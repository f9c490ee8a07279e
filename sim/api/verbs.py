"""One function for each thing that the command does."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypedDict, Unpack

from sim import analysis
from sim.engine import Engine
from sim.errors import InputError, suggestion
from sim.study import Source, Study, load
from sim.study.rulesets import find_ruleset, name_of
from sim.systems import System

from .progress import progress_bar
from .results import CheckResult, CompareResult, Result, RulesResult, RunResult, TraceResult, TuneResult


class Options(TypedDict, total=False):
    """What every verb takes.

    `set` pins dotted paths over the study. `workers` is a number of processes, an `Executor` or a Dask client.
    """

    set: Mapping[str, Any] | None
    trials: int | None
    seed: int | None
    workers: Any


def run(study: Source, metrics: str | Sequence[str] = (), **options: Unpack[Options]) -> RunResult:
    """Every metric of every cell, or just those named.

    A study is a TOML file, a saved JSON result, the name of a built-in example, or a dict shaped like the TOML.
    """
    with _engine(options) as engine:
        return RunResult(analysis.RunPlan(_study(study, options), _names(metrics)).play(engine))


def compare(
    study: Source,
    change: Mapping[str, Any] | None = None,
    metrics: str | Sequence[str] = (),
    **options: Unpack[Options],
) -> CompareResult:
    """What `change` (dotted paths and their values) does to the study, trial by trial on the same dice."""
    with _engine(options) as engine:
        return CompareResult(analysis.ComparePlan(_study(study, options), change or {}, _names(metrics)).play(engine))


def sensitivity(study: Source, metric: str | None = None, **options: Unpack[Options]) -> Result[analysis.Sensitivity]:
    """How far each other reading of each ruling moves `metric`, largest first."""
    with _engine(options) as engine:
        return Result(analysis.SensitivityPlan(_study(study, options), metric).play(engine))


def tune(study: Source, **options: Unpack[Options]) -> TuneResult:
    """Search the study's `[tune.vary]` for the values nearest to its goal."""
    with _engine(options) as engine:
        return TuneResult(analysis.TunePlan(_study(study, options)).play(engine))


def check(study: Source, **options: Unpack[Options]) -> CheckResult:
    """Hold every cell to the study's `[[targets]]`."""
    with _engine(options) as engine:
        return CheckResult(analysis.CheckPlan(_study(study, options)).play(engine))


def trace(
    study: Source,
    trial: int | None = None,
    where: str | None = None,
    cell: int | None = None,
    **options: Unpack[Options],
) -> TraceResult:
    """One trial of the run, roll by roll: number `trial`, or the first with `where`, as `b.dead` or `rounds>10`."""
    return TraceResult(analysis.trace(_study(study, options), trial, where, cell))


def report(
    *studies: Source,
    ruleset: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] = "reports",
    quick: bool = False,
    plugins: Sequence[str | os.PathLike[str]] = (),
    **options: Unpack[Options],
) -> Path:
    """Write a report into the folder `out`, and give the path of its page.

    With no study it is the built-in balance report; with `ruleset`, its standard sections for those house rules.
    `plugins` are files already loaded, which the commands on the page should name.
    """
    from sim.reporting.build import write_report

    with _engine(options) as engine:
        loaded = [load(study) for study in studies]
        name, files = None if ruleset is None else os.fspath(ruleset), [os.fspath(each) for each in plugins]
        return write_report(Path(out), engine, loaded, name, _pins(options), quick, files)


def rules(ruleset: str | os.PathLike[str] | type[System] | None = None) -> RulesResult:
    """A ruleset's settings, keys, rules and catalogue; or with none, the rulesets."""
    name = _ruleset_name(ruleset or "")
    return RulesResult(name, find_ruleset(name, Path()) if name else None)


def conform(
    ruleset: str | os.PathLike[str] | type[System], figure: Mapping[str, Any] | None = None, **harm: Any
) -> analysis.Conformance:
    """Play a ruleset in every scenario, batched and by Python itself, and raise `AssertionError` if anything is wrong.

    `figure` gives keys to every figure. Give a harm, such as `attack="3d6"`, to choose the injury case.
    """
    try:
        return analysis.conform(_ruleset_name(ruleset), figure or {}, harm)
    except InputError as error:
        raise DoesNotConform(str(error)) from error.__cause__


class DoesNotConform(InputError, AssertionError):
    """Bad input to the command, and a failure to a test."""


def _ruleset_name(ruleset: str | os.PathLike[str] | type[System]) -> str:
    return name_of(ruleset) if isinstance(ruleset, type) else os.fspath(ruleset)


def _pins(options: Options) -> dict[str, Any]:
    for name in options.keys() - Options.__optional_keys__:
        raise InputError(f"unknown option {name!r}; {suggestion(name, sorted(Options.__optional_keys__))}")
    given = {"trials": options.get("trials"), "seed": options.get("seed")}
    return {**(options.get("set") or {}), **{name: value for name, value in given.items() if value is not None}}


def _study(source: Source, options: Options) -> Study:
    return load(source).pinned(_pins(options))


@contextmanager
def _engine(options: Options) -> Iterator[Engine]:
    with progress_bar() as progress:
        yield Engine(options.get("workers"), progress)


def _names(metrics: str | Sequence[str]) -> list[str]:
    return [name for each in ([metrics] if isinstance(metrics, str) else metrics) for name in each.split(",")]

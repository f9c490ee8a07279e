"""One thing that a report asks of the simulator, and the command that asks it again."""

import os
import shlex
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NoReturn

from sim import analysis
from sim.analysis import Findings
from sim.analysis.findings import label
from sim.engine import Engine
from sim.errors import InputError
from sim.scenarios import Cell
from sim.study import Cells, Study, example_names, load
from sim.study.cells import refuse_too_many
from sim.study.files import parse_assignment


@dataclass(frozen=True, eq=False)
class Question:
    study: Study
    metrics: Sequence[str] = ()
    """For a trace, what to look for."""
    verb: Literal["run", "compare", "sensitivity", "tune", "check", "trace"] = "run"
    change: Mapping[str, Any] = field(default_factory=dict)

    def pinned(self, pins: Mapping[str, Any]) -> "Question":
        return replace(self, study=self.study.pinned(pins))

    @cached_property
    def cells(self) -> list[Cell]:
        """Those of both sides, in a comparison."""
        builder = Cells(self.study)
        return builder.build() + (builder.build(self.change) if self.change else [])

    @property
    def has_file(self) -> bool:
        """Whether a command can name its study."""
        return self.study.name.casefold() in example_names() or os.path.isfile(self.study.name)

    def ask(self, engine: Engine) -> Findings:
        """Runs and comparisons come with every metric, so that several figures can share one."""
        study = self.study
        match self.verb:
            case "run":
                return analysis.run(study, engine, ["*"])
            case "compare":
                return analysis.compare(study, engine, self.change, ["*"])
            case "sensitivity":
                return analysis.sensitivity(study, engine, self.metrics[0])
            case "tune":
                return analysis.tune(study, engine)
            case "check":
                return analysis.check(study, engine)
        with suppress(InputError):  # under these rules it may never happen
            return analysis.trace(study, where=self.metrics[0])
        return analysis.trace(study)

    def validate(self) -> None:
        """Refuse now whatever asking it would refuse."""
        with suppress(_Ready):
            (replace(self, verb="run") if self.verb == "trace" else self).ask(_Rehearsal())

    def command(self, file: str | None = None, *more: str) -> str:
        """For a POSIX shell. `file` stands in for a study that has none."""
        words = ["sim", self.verb, file or self.study.name]
        for path, value in self.study.pins.items():
            words += [f"--{path}", str(value)] if path in ("trials", "seed") else ["--set", assignment(path, value)]
        words += [word for path, value in self.change.items() for word in ("--change", assignment(path, value))]
        words += ["--metric", ",".join(self.metrics)] * (bool(self.metrics) and self.verb != "trace")
        return shlex.join([*words, *more])


def about(example: str, *metrics: str, pins: Mapping[str, Any] | None = None, **rest: Any) -> Question:
    """A question about a built-in study."""
    return Question(load(example).pinned(pins or {}), metrics, **rest)


def assignment(path: str, value: Any) -> str:
    """`PATH=VALUE`, with quotes only where a bare word would be read as something else."""
    with suppress(InputError):
        if parse_assignment(bare := f"{path}={label(value)}")[1] == value:
            return bare
    return f"{path}={label([value])[1:-1]}"


class _Ready(Exception):
    """Every analysis checks all of its input before its first trial."""


class _Rehearsal(Engine):
    def simulate(self, cases: Sequence[Sequence[Cell]], measures: Collection[str] | None = None) -> NoReturn:
        refuse_too_many(sum(cell.trials for case in cases for cell in case))
        raise _Ready

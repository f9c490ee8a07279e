"""One thing asked of the simulator, and the command that asks it again."""

import os
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from sim.errors import InputError
from sim.montecarlo import Simulator
from sim.play import Cell
from sim.render.wording import label
from sim.study import Study, example_names
from sim.study.files import parse_assignment

from .check import CheckPlan
from .compare import ComparePlan
from .result import Result
from .run import RunPlan
from .sensitivity import SensitivityPlan
from .trace import trace
from .tune import TunePlan


@dataclass(frozen=True, eq=False)
class Question:
    study: Study
    metrics: Sequence[str] = ()
    """For a trace, what to look for."""
    verb: Literal["run", "compare", "sensitivity", "tune", "check", "trace"] = "run"
    change: Mapping[str, Any] = field(default_factory=dict)
    after: Study | None = None
    """For a comparison, a whole other study in place of a change."""

    def pinned(self, pins: Mapping[str, Any]) -> "Question":
        return replace(self, study=self.study.pinned(pins), after=self.after and self.after.pinned(pins))

    @cached_property
    def plan(self) -> RunPlan | ComparePlan | SensitivityPlan | TunePlan | CheckPlan:
        """Making it refuses whatever asking would refuse."""
        match self.verb:
            case "compare":
                return ComparePlan(self.study, self.change, self.metrics, self.after)
            case "sensitivity":
                return SensitivityPlan(self.study, self.metrics[0])
            case "tune":
                return TunePlan(self.study)
            case "check":
                return CheckPlan(self.study)
        return RunPlan(self.study, self.metrics)

    @property
    def is_valid(self) -> bool:
        try:
            _ = self.plan
        except InputError:
            return False
        return True

    @property
    def cells(self) -> list[Cell]:
        """Those of both sides, in a comparison."""
        return [*self.plan.cells, *self.plan.changed[0]] if self.verb == "compare" else self.plan.cells

    @property
    def has_file(self) -> bool:
        """Whether a command can name its study."""
        return self.study.name.casefold() in example_names() or os.path.isfile(self.study.name)

    def ask(self, simulator: Simulator) -> Result:
        if self.verb != "trace":
            return self.plan.play(simulator)
        with suppress(InputError):  # under these rules it may never happen
            return trace(self.study, where=self.metrics[0])
        return trace(self.study)

    def command(self, file: str | None = None, *more: str) -> str:
        """To type at a shell. `file` stands in for a study that has none. No command compares two whole studies."""
        if self.after:
            return Question(self.after).command(file, *more)
        words = ["sim", self.verb, file or self.study.name]
        for path, value in self.study.pins.items():
            words += [f"--{path}", str(value)] if path in ("trials", "seed") else ["--set", assignment(path, value)]
        words += [word for path, value in self.change.items() for word in ("--change", assignment(path, value))]
        if self.metrics and self.verb != "trace":
            words += ["--metric", ",".join(self.metrics)]
        return " ".join(map(_for_a_shell, [*words, *more]))


def _for_a_shell(word: str) -> str:
    """In double quotes if it needs any, since Windows knows no others; unless a POSIX shell would look inside them."""
    if re.fullmatch(r"[\w@+=:,./-]+", word):
        return word
    if sys.platform != "win32" and re.search(r"[$`!\\]", word):
        return shlex.quote(word)
    return '"' + word.replace('"', r"\"") + '"'


def assignment(path: str, value: Any) -> str:
    """`PATH=VALUE`, with quotes only where a bare word would be read as something else."""
    with suppress(InputError):
        if parse_assignment(bare := f"{path}={label(value)}")[1] == value:
            return bare
    return f"{path}={label([value])[1:-1]}"

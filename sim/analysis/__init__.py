"""The designer's questions, each a function from a study to its findings."""

from .check import Check, check
from .compare import Comparison, compare
from .conform import conform
from .findings import Findings, Row
from .run import Run, run
from .sensitivity import Sensitivity, sensitivity
from .trace import Trace, trace
from .tune import Tuning, tune

__all__ = [
    "Check",
    "Comparison",
    "Findings",
    "Row",
    "Run",
    "Sensitivity",
    "Trace",
    "Tuning",
    "check",
    "compare",
    "conform",
    "run",
    "sensitivity",
    "trace",
    "tune",
]

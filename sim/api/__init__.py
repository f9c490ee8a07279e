"""The Python verbs and their results. `import sim` gives all of them."""

from sim.errors import InputError, RunError
from sim.study import example_names as examples
from sim.study import example_text as example
from sim.study import load
from sim.systems import register
from sim.systems.registry import load_plugin

from .explorer import Explorer, explore
from .results import CheckResult, CompareResult, Result, RulesResult, RunResult, TraceResult, TuneResult
from .verbs import check, compare, conform, report, rules, run, sensitivity, trace, tune

__all__ = [
    "CheckResult",
    "CompareResult",
    "Explorer",
    "InputError",
    "Result",
    "RulesResult",
    "RunError",
    "RunResult",
    "TraceResult",
    "TuneResult",
    "check",
    "compare",
    "conform",
    "example",
    "examples",
    "explore",
    "load",
    "load_plugin",
    "register",
    "report",
    "rules",
    "run",
    "sensitivity",
    "trace",
    "tune",
]

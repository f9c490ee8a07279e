"""Woundlab: if I change this rule, who dies, and how long are the rest out of play?

Each command is a function here, as in `sim.run("duel").table`. The other names load on first use, so that the command
starts quickly and a worker imports only what it plays.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .api import commands
from .api.commands import *  # noqa: F403
from .errors import InputError as InputError
from .errors import RunError as RunError

if TYPE_CHECKING:
    from .api.explorer import Explorer as Explorer
    from .api.explorer import explore as explore
    from .plugins.registry import load_plugin as load_plugin
    from .questions import CheckResult as CheckResult
    from .questions import CompareResult as CompareResult
    from .questions import Result as Result
    from .questions import RulesResult as RulesResult
    from .questions import RunResult as RunResult
    from .questions import TraceResult as TraceResult
    from .questions import TuneResult as TuneResult
    from .questions import read_result as read_result
    from .questions import register as register
    from .study import load as load
    from .systems import Care as Care
    from .systems import Dice as Dice
    from .systems import Figure as Figure
    from .systems import Moment as Moment
    from .systems import Order as Order
    from .systems import System as System
    from .systems import fight_metric as fight_metric
    from .systems import figure_metric as figure_metric
    from .systems import key as key
    from .systems import lasting as lasting
    from .systems import rolled as rolled
    from .systems import setting as setting
else:
    _HOMES = {
        **dict.fromkeys(("Explorer", "explore"), ".api.explorer"),
        "load_plugin": ".plugins.registry",
        **dict.fromkeys(("CheckResult", "CompareResult", "Result", "RulesResult", "RunResult"), ".questions"),
        **dict.fromkeys(("TraceResult", "TuneResult", "read_result", "register"), ".questions"),
        "load": ".study",
        **dict.fromkeys(("Care", "Dice", "Figure", "Moment", "Order", "System"), ".systems"),
        **dict.fromkeys(("fight_metric", "figure_metric", "key", "lasting", "rolled", "setting"), ".systems"),
    }
    __all__ = ["InputError", "RunError", *commands.__all__, *_HOMES]

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'sim' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)

    def __dir__() -> list[str]:
        return __all__

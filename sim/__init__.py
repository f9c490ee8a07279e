"""Woundlab: if I change this rule, who dies, and how long are the rest out of play?

The verbs of `sim.api` are here too, as in `sim.run("duel").table`. They load on first use, so that the
command starts quickly and a worker imports only what it plays.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import *  # noqa: F403
else:
    _FOR_RULES = (
        "Care",
        "Dice",
        "Figure",
        "Moment",
        "Order",
        "System",
        "fight_metric",
        "figure_metric",
        "key",
        "lasting",
        "rolled",
        "setting",
    )

    def __getattr__(name: str) -> Any:
        if name in _FOR_RULES:
            return getattr(import_module("sim.systems"), name)
        api = import_module("sim.api")
        if name != "__all__" and name not in api.__all__:
            raise AttributeError(f"module 'sim' has no attribute {name!r}")
        return getattr(api, name)

    def __dir__() -> list[str]:
        return __getattr__("__all__")

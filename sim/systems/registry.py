"""Rulesets by name: the built-in ones, and any that a user registers."""

import inspect
import runpy
import traceback
from pathlib import Path

from sim.errors import InputError, nearest, quoted, suggestion

from .contract import System
from .palladium import Palladium, Walker
from .shadowrun import Mongoose, MongooseDaily, Shadowrun

BUILT_IN: dict[str, type[System]] = {
    "walker": Walker,
    "palladium": Palladium,
    "sr2": Shadowrun,
    "mongoose": Mongoose,
    "mongoose-daily": MongooseDaily,
}
RULESETS = dict(BUILT_IN)


def register(name: str, system: type[System]) -> None:
    """Make `system` a ruleset that studies can name. Registering a name again replaces it."""
    name = name.strip().casefold()
    if name in BUILT_IN:
        raise InputError(f"{name!r} is a built-in ruleset; register yours under another name")
    if not (isinstance(system, type) and issubclass(system, System)):
        raise InputError(f"ruleset {name!r} must be a subclass of sim.systems.System")
    missing = [part for part in ("states", "sheet") if not hasattr(system, part)]
    if missing or inspect.isabstract(system):
        raise InputError(f"ruleset {name!r} lacks {', '.join([*missing, *sorted(system.__abstractmethods__)])}")
    if system.states[:1] + system.states[-1:] != ("unhurt", "dead"):
        raise InputError(f"ruleset {name!r}: states must be a tuple that runs from 'unhurt' to 'dead'")
    _refuse_misspelt_rules(system)
    RULESETS[name] = system


def _refuse_misspelt_rules(system: type[System]) -> None:
    """A method that nearly overrides a rule, and that nothing in its class calls, would silently change nothing."""
    methods = {name: each for name, each in vars(system).items() if inspect.isfunction(each)}
    inherited = {name for base in system.__bases__ for name in dir(base) if inspect.isfunction(getattr(base, name, 0))}
    for name in methods.keys() - inherited - {used for each in methods.values() for used in each.__code__.co_names}:
        if meant := nearest(name, inherited - methods.keys(), cutoff=0.9):
            raise InputError(f"{system.__name__}.{name} overrides no rule; did you mean {meant!r}?")


def system_named(name: str) -> type[System]:
    if system := RULESETS.get(name.strip().casefold()):
        return system
    hint = suggestion(name, RULESETS)
    raise InputError(f"unknown ruleset {quoted(name)}; {hint} (a file ends in .toml; your own needs --plugin)")


def load_plugin(path: str | Path) -> None:
    """Run a Python file that calls `register`. Its classes reach workers by value, so they need no copy of it."""
    if not Path(path).is_file():
        raise InputError(f"{path}: no such plugin file")
    before = dict(RULESETS)
    try:
        runpy.run_path(str(path), run_name="woundlab_plugin")
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        where = f"{path}, line {lines[-1]}" if lines else path
        problem = f"{type(error).__name__}: {error}".splitlines()[0]
        if getattr(error, "code", None) == "model-field-overridden":
            problem = 'to change a setting in a subclass, write defaults = {"name": value}'
        raise InputError(f"{where}: {problem}") from error
    if before == RULESETS:
        raise InputError(f'{path} registers no ruleset; end it with sim.register("name", YourClass)')

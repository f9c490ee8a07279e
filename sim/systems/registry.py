"""Rulesets by name: the built-in ones, and any that a user registers."""

import linecache
import re
import runpy
import traceback
from pathlib import Path

from sim.errors import InputError, quoted, suggestion

from .blame import in_a_sentence, own_functions, place
from .contract import System
from .fields import BadDeclaration
from .palladium import Palladium, Walker
from .shadowrun import Mongoose, MongooseDaily, Shadowrun
from .vetting import vet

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
    if not (isinstance(name, str) and isinstance(system, type) and issubclass(system, System)):
        raise InputError('register takes a name and a subclass of sim.System: sim.register("mine", MyRules)')
    name = name.strip().casefold()
    if name in BUILT_IN:
        raise InputError(f"{name!r} is a built-in ruleset; register yours under another name")
    try:
        vet(system)
    except BadDeclaration as fault:
        for code in (each.__code__ for each in own_functions(system) if each.__name__ == fault.name):
            raise InputError(f"{place(code.co_filename, code.co_firstlineno)}: {fault}") from None
        raise
    for file in {each.__code__.co_filename for each in own_functions(system)}:
        linecache.checkcache(file)
        linecache.getlines(file)  # the batch and the workers need the text as it is now
    RULESETS[name] = system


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
    linecache.checkcache(str(path))
    try:
        runpy.run_path(str(path), run_name="woundlab_plugin")
    except Exception as error:
        if isinstance(error, InputError) and re.match(r".+, line \d+: ", str(error)):
            raise
        raise InputError(f"{place(str(path), _line_of(error, str(path)))}: {in_a_sentence(error)}") from error
    if before == RULESETS:
        raise InputError(f'{path} registers no ruleset; end it with sim.register("name", YourClass)')


def _line_of(error: Exception, file: str) -> int:
    """Python blames a whole class, or the call that registers it, so a faulty declaration is looked for by name."""
    lines = [frame.lineno or 1 for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    line = lines[-1] if lines else getattr(error, "lineno", None) or 1
    if isinstance(error, BadDeclaration):
        text = linecache.getlines(file)
        declares = re.compile(rf"\s+(def )?{re.escape(error.name)}\s*[:=(]")
        found = [number for number, each in enumerate(text, 1) if declares.match(each)]
        return next((number for number in found if number > line), found[-1] if found else line)
    return line

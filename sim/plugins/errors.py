"""Say what went wrong in a user's rules, at the user's own line and without a traceback through the engine."""

import dis
import inspect
import random
import sysconfig
import traceback
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import CodeType, FunctionType
from typing import Generic

import numpy as np

from sim.errors import InputError, did_you_mean
from sim.systems.contract import System
from sim.systems.figure import Figure
from sim.translate.source import is_ours
from sim.translate.steps import Reason

_OUR_FOLDER = Path(__file__).parent.parent
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_RANDOM = {"random", "randint", "randrange", "choice", "choices", "sample", "shuffle", "uniform", "gauss"}
_UNREPEATABLE = {*_RANDOM, "secrets", "time", "uuid", "datetime", "urandom", "default_rng"}


class PluginMistake(InputError):
    """A mistake in a user's Python, whose message begins with the file and line."""


class BadResult(ValueError):
    """A rule ran to its end, but what it gave will not do."""

    def __init__(self, rule: str, message: str) -> None:
        super().__init__(message)
        self.rule = rule


class BadLength(Exception):
    """A rule left a field's list longer or shorter. It holds the error, and the line that did so."""

    def __init__(self, error: ValueError, place: tuple[CodeType, int]) -> None:
        super().__init__(error)
        self.place = place


def own_classes(cls: type) -> list[type]:
    """The classes that a user wrote among this one and its ancestors, mixins included."""
    ancestors = [each for each in cls.__mro__ if each not in (*System.__mro__, Generic)]
    return [each for each in ancestors if not is_ours(each.__module__)]


def own_functions(system: type) -> Iterator[FunctionType]:
    """The functions that a user wrote in a ruleset's classes and its figure's."""
    for owner in (*own_classes(system), *own_classes(getattr(system, "figure", object))):
        for name, member in vars(owner).items():
            function = member.fget if isinstance(member, property) else member
            function = function.__func__ if isinstance(function, staticmethod | classmethod) else function
            if isinstance(function, FunctionType) and not name.startswith("__annotate"):  # Python 3.14 writes that one
                yield inspect.unwrap(function)


def is_installed(file: str) -> bool:
    """Whether a source file is Python's, a library's or Woundlab's."""
    return file.startswith(("<frozen", "<string>", "<binding>", *_LIBRARIES)) or _OUR_FOLDER in Path(file).parents


def at_line(file: str, line: int, problem: object) -> str:
    """A message that begins with its place, as a user would look for it."""
    is_a_cell = "ipykernel_" in file or file.startswith("<ipython-input")
    return f"{'a notebook cell' if is_a_cell else file}, line {line}: {problem}"


def mistake_in(code: CodeType, problem: object, line: int | None = None) -> PluginMistake:
    """The error for a line of a function, by default its first."""
    return PluginMistake(at_line(code.co_filename, line or code.co_firstlineno, problem))


def line_of(reason: Reason) -> str:
    """The line at which a trial was left to Python, and why."""
    line = reason.line or reason.code.co_firstlineno
    return at_line(reason.code.co_filename, line, reason.words or "the steps cannot follow it")


def in_a_sentence(error: BaseException) -> str:
    """An exception as one short line. Python's own begin with their type, and Woundlab's do not."""
    match error:
        case SyntaxError():
            return f"{type(error).__name__}: {error.msg}"
        case SystemExit():
            return "a plugin must not call exit(), which would end the whole run"
        case RecursionError():
            return "this rule calls itself without end; to use the rule that it overrides, write super(). and not self."
        case AttributeError(name=str(name), obj=owner) if name not in dir(owner) and (hint := _hint(owner, name)):
            return f"{getattr(owner, '__name__', type(owner).__name__)} has no {name!r}; {hint}"
    text = str(error).strip().partition("\n")[0][:300]
    frames = traceback.extract_tb(error.__traceback__)
    arose_in_our_code = not frames or _OUR_FOLDER in Path(frames[-1].filename).parents
    if arose_in_our_code and isinstance(error, ValueError | TypeError | AttributeError | OverflowError | RuntimeError):
        return text
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def _hint(owner: object, name: str) -> str:
    """What to write in place of an attribute that `owner` lacks, if we can tell."""
    kind = owner if isinstance(owner, type) else type(owner)
    if hasattr(getattr(kind, "figure", None), name):
        return f"that is a figure's, so write me.{name}"
    known = [each for each in (*dir(owner), *getattr(kind, "model_fields", ())) if not each.startswith("_")]
    hint = did_you_mean(name, known, cutoff=0.75)
    if isinstance(owner, Figure) and not hint:
        return f"declare it in his class, like {name}: int = 0, or write self.{name} for a setting"
    return hint


def blamed(error: BaseException, system: type) -> BaseException:
    """The error to raise for an exception in a trial: at the innermost line of the user's, if there is one."""
    places = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)][::-1]
    if isinstance(error, BadLength):
        places, error = [error.place], error.args[0]
    problem = in_a_sentence(error)
    if isinstance(error, BadResult):
        return mistake_in(inspect.unwrap(getattr(system, error.rule)).__code__, problem)
    own = {each.__name__: each.__code__ for each in own_functions(system)}
    own_files = {each.__code__.co_filename for each in own_functions(system)}
    for code, line in places:
        if code.co_filename in own_files or not is_installed(code.co_filename):
            return mistake_in(code, problem, line)

    # A built-in rule has failed, most likely on what a rule of the user's gave it.
    for code, _ in places:
        for name in code.co_names:
            if name in own and code.co_name != name:
                return mistake_in(own[name], f"{code.co_name} could not go on after {name}: {problem}")
    rules = [code.co_name for code, _ in places if hasattr(system, code.co_name)]
    if isinstance(error, InputError) or not rules:
        return error
    return InputError(f"the rule {rules[0]} of {system.__name__} could not go on: {problem}")


def outside_dice(codes: Iterable[CodeType]) -> object:
    """Where Python's and numpy's own generators stand, if any of these functions may draw on them unseeded."""
    if not any(_RANDOM & set(each.co_names) and "seed" not in each.co_names for each in codes):
        return None
    _, words, used, *_ = np.random.get_state()
    return random.getstate(), tuple(words), used


def unrepeatable(reasons: Sequence[Reason], system: type) -> InputError:
    """The error for rules under which a trial, played twice, comes out differently."""
    suspects = [(each.code, each.line) for each in sorted(reasons, key=lambda each: "shares" not in each.words)]
    suspects += [(each.__code__, each.__code__.co_firstlineno) for each in own_functions(system)]
    code, line = next((found for code, _ in suspects for found in _unrepeatable_lines(code)), suspects[0])
    problem = "this makes a trial come out differently each time that it is played"
    advice = "roll with me.d, me.roll or me.tries, and keep what changes in a field of the figure"
    return mistake_in(code, f"{problem}; {advice}", line)


def _unrepeatable_lines(code: CodeType) -> Iterator[tuple[CodeType, int]]:
    """The lines of a function that set a global, or use the likes of `random`."""
    for step in dis.get_instructions(code):
        is_a_name = step.opname in ("LOAD_GLOBAL", "LOAD_ATTR", "LOAD_METHOD", "IMPORT_NAME")
        if step.opname == "STORE_GLOBAL" or (is_a_name and step.argval in _UNREPEATABLE):
            yield code, (step.positions and step.positions.lineno) or code.co_firstlineno
        elif isinstance(step.argval, CodeType):
            yield from _unrepeatable_lines(step.argval)

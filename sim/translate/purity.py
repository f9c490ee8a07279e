"""Whether a function gives the same result for the same arguments and changes nothing, so that it can be a table."""

import builtins
import dataclasses
import sys
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import partial
from opcode import opmap
from operator import attrgetter, itemgetter
from types import FunctionType, ModuleType
from typing import Any

from .source import codes_inside, is_ours

_PURE_MODULES = """
    builtins math cmath operator bisect statistics fractions decimal itertools functools collections string re enum
    typing numbers numpy pydantic
"""
_IMPURE_NAMES = """
    print input open eval exec id iter next setattr delattr vars locals globals exit quit breakpoint compile __import__
    random urandom load save
"""
_CHANGES = """
    append extend insert remove pop popitem popleft clear sort reverse add discard update setdefault subtract fill put
    setitem delitem iadd imul ior iconcat insort insort_left insort_right __setitem__ __setattr__ __next__
"""
_MODULES, _IMPURE, _CHANGING = (frozenset(each.split()) for each in (_PURE_MODULES, _IMPURE_NAMES, _CHANGES))
_ESCAPES = {opmap[name] for name in ("STORE_GLOBAL", "DELETE_GLOBAL", "IMPORT_NAME")}
_STORES = {opmap.get(name) for name in ("STORE_ATTR", "STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR", "STORE_DEREF")}
_FIXED = (int, float, str, bytes, range, type(None), Enum, attrgetter, itemgetter, slice)


def is_from_a_library(thing: Any) -> bool:
    home = str(getattr(thing, "__module__", "")).partition(".")[0]
    return home in sys.stdlib_module_names or home in _MODULES


def is_pure(function: Any, arguments: Iterable[Any] = ()) -> bool:
    """Judged by the names that its code mentions, and all that it could reach through them. It errs towards no."""
    check = _PurityCheck()
    return all(map(check.allows, (function, *arguments))) and check.methods_are_pure()


class _PurityCheck:
    def __init__(self) -> None:
        self._seen: dict[int, Any] = {}
        self._names: set[str] = set()
        self._owners: list[Any] = []
        """The user's modules, classes and objects that it can reach."""
        self._changes_something = self._reaches_changeable = False

    def allows(self, thing: Any) -> bool:
        if isinstance(thing, _FIXED) or id(thing) in self._seen:
            return True
        self._seen[id(thing)] = thing
        if isinstance(thing, tuple | frozenset | list | set | dict):
            self._reaches_changeable |= not isinstance(thing, tuple | frozenset)
            items = thing.values() if isinstance(thing, dict) else thing
            return not hasattr(thing, "__missing__") and all(map(self.allows, items))
        if isinstance(thing, partial):
            return self.allows((thing.func, thing.args, *thing.keywords.values()))
        if isinstance(thing, Iterator):
            return False
        if isinstance(thing, property):
            return self.allows(thing.fget)
        if hasattr(thing, "cache_info"):
            return self.allows(thing.__wrapped__)
        if callable(thing) and not isinstance(owner := getattr(thing, "__self__", None), ModuleType | None):
            is_allowed = self.allows(thing.__func__) if hasattr(thing, "__func__") else thing.__name__ not in _CHANGING
            return is_allowed and self.allows(owner)
        return self._allows_named(thing)

    def _allows_named(self, thing: Any) -> bool:
        """A module, a class, a function or an object, by where it comes from."""
        is_module = isinstance(thing, ModuleType)
        home = thing.__name__ if is_module else getattr(thing, "__module__", None) or type(thing).__module__
        package = home.partition(".")[0].lstrip("_")
        if package in _MODULES or package in sys.stdlib_module_names:
            self._reaches_changeable |= not (is_module or callable(thing))
            name = getattr(thing, "__name__", "")
            is_arithmetic = name == "add" and package != "builtins"
            return package in _MODULES and "random" not in home and (is_arithmetic or name not in _IMPURE | _CHANGING)
        if isinstance(thing, FunctionType):
            self._names.update(thing.__code__.co_names)
            return is_ours(thing.__globals__.get("__name__")) or self._allows_code(thing)
        is_frozen = dataclasses.is_dataclass(thing) and thing.__dataclass_params__.frozen  # type: ignore[union-attr]
        self._reaches_changeable |= not (is_frozen or hasattr(thing, "model_config"))
        self._owners.append(thing)
        return True

    def _allows_code(self, function: FunctionType) -> bool:
        names = set[str]()
        for code in function.__code__, *codes_inside(function.__code__):
            names.update(code.co_names)
            if (opcodes := set(code.co_code[::2])) & _ESCAPES or names & _IMPURE - {"next", "iter"}:
                return False
            self._changes_something |= bool(opcodes & _STORES or names & _CHANGING)
            if code is function.__code__ and code.co_freevars and opmap["STORE_DEREF"] in opcodes:
                return False
        self._names |= names
        reached = [function.__globals__[name] for name in names - vars(builtins).keys() if name in function.__globals__]
        reached += [cell.cell_contents for cell in function.__closure__ or ()]
        return all(map(self.allows, [*reached, *(function.__defaults__ or ())]))

    def methods_are_pure(self) -> bool:
        """Any name that was mentioned may be looked up on any of the owners."""
        asked: dict[int, set[str]] = {}
        dunders = {"__init__", "__post_init__", "__call__", "__getitem__"}
        while pending := [each for each in self._owners if asked.get(id(each)) != self._names | dunders]:
            for owner in pending:
                names = asked[id(owner)] = self._names | dunders
                family = (owner, *getattr(owner, "__mro__", type(owner).__mro__))
                scopes = (each for each in family if isinstance(each, ModuleType) or not is_from_a_library(each))
                members = [
                    vars(each)[name] for each in scopes for name in names.intersection(getattr(each, "__dict__", ()))
                ]
                if not all(self.allows(getattr(each, "__func__", each)) for each in members):
                    return False
        return not (self._changes_something and self._reaches_changeable)

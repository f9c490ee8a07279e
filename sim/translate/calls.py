"""What a call becomes: steps of its own, the function's body in place, or a table."""

import dataclasses
import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from enum import EnumType
from functools import cached_property, partial, reduce
from itertools import islice
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any

from . import prelude
from .arithmetic import MIRRORED, ORDERINGS
from .endless import watched
from .flow import for_each_option
from .operations import Operations, class_of, classes_of, member_of
from .primitives import ALL_BITS, rank, rough_log
from .purity import is_from_a_library, is_pure
from .records import Record, Scratchpad
from .sequences import holds_records
from .source import is_ours
from .steps import Var
from .tables import MOST_EDGES
from .tabulating import example_of, is_listed, possibilities
from .values import Closure, FieldList, Items, KnownDict, LeftToPython, OneOf, Stream, Tabulated, Varying, is_constant

Named = Mapping[str, Any]
BINARY = [
    getattr(operator, name)
    for name in ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lshift", "rshift", "and_", "or_", "xor"]
]
_ROUNDINGS = int, round, math.floor, math.ceil, math.trunc
_UNARY = operator.neg, operator.pos, operator.invert, abs, float, math.sqrt, *_ROUNDINGS
_MOST_TURNS_IN_A_TABLE = 50_000
_MOST_YIELDED = 10_000


def _is_tabulable(value: Any) -> bool:
    """Whether Python can be given a value outside a trial."""
    if type(value) in (Items, KnownDict):
        return all(map(_is_tabulable, value.items if type(value) is Items else [value.values]))
    is_plain = type(value) in (Var, Tabulated) or not isinstance(value, Varying | Scratchpad)
    return is_plain and not holds_records(value)


def _constants_in(value: Any) -> Iterator[Any]:
    if type(value) is Items:
        yield [] if value.kind is list else value.kind
        yield from (each for item in value.items for each in _constants_in(item))
    elif type(value) not in (Var, KnownDict):
        yield from possibilities(value)


def _function_of(method: Any) -> Any:
    """What is the same about the methods of one name on different objects."""
    if type(method) is BuiltinMethodType and isinstance(method.__self__, str | tuple | list | dict | frozenset | set):
        return type(method.__self__), method.__name__
    return method.__func__ if type(method) is MethodType else id(method)


class Calls(Operations):
    def inline(self, function: FunctionType | Closure, arguments: Sequence[Any], named: Named) -> Any:
        """Translate a function's body. The last layer has it."""
        raise NotImplementedError

    @cached_property
    def _built_in(self) -> dict[Any, Callable[..., Any]]:
        """The functions that have steps of their own."""
        return {
            **{each: partial(self.binary, each) for each in BINARY},
            **{each: partial(self.compare, each) for each in (*ORDERINGS, *MIRRORED)},
            **{each: partial(self._of_a_number, each) for each in _UNARY},
            **{each: partial(self._extreme, each) for each in (min, max)},
            bool: self.truth,
            len: lambda value: self.by_option(value, lambda option: self.view(option).length),
            type: lambda value: self.by_option(value, lambda option: class_of(option) or self.tabulate(type, option)),
            isinstance: self._is_instance,
            getattr: self._get_attribute,
            hasattr: lambda owner, name: self.by_constant(name, partial(self.has_attribute, owner)),
            setattr: lambda owner, name, value: self.by_constant(name, lambda n: self.set_attribute(owner, n, value)),
            operator.getitem: self.subscript,
            range: self.range,
            list: lambda items=(): self.collect(items, list),
            tuple: lambda items=(): self.collect(items, tuple),
            sorted: lambda items, **how: self.by_option(items, partial(self.sorted, **how)),
            next: self._next,
            prelude.resize: self.resize,
            math.fmod: lambda *numbers: self._of_floats("fmod", *numbers),
            rough_log: partial(self._of_floats, "log"),
            rank: self._rank,
            Record.take_fields: self.take_fields,
            Record.has_fields_of: self.has_fields_of,
        }

    def call(self, function: Any, arguments: Sequence[Any], named: Named | None = None) -> Any:
        named, kind = named or {}, type(function)
        if kind is MethodType or (kind is Items and function.kind is MethodType):
            function, owner = function.items if kind is Items else (function.__func__, function.__self__)
            if isinstance(owner, Operations):
                return function(owner, *arguments)
            return self.call(function, [owner, *arguments], named)
        if kind is Closure:
            return self.inline(function, arguments, named)
        if kind is OneOf or (kind is Tabulated and not function.function):
            return self._call_any_of(function, arguments, named)
        if kind is partial:
            return self.call(function.func, [*function.args, *arguments], function.keywords | dict(named))
        if kind is Tabulated:
            return self._call_unlisted(function, arguments, named)
        if not is_constant(function) or not callable(function):
            raise LeftToPython

        own = self._built_in.get(function) if kind in (FunctionType, BuiltinMethodType, type) else None
        if kind is FunctionType and not is_from_a_library(function):
            return own(*arguments) if own else self._inline_or_tabulate(function, arguments, named)
        given = [*arguments, *named.values()]
        is_known = all(is_listed(each) and _is_tabulable(each) and not callable(each) for each in given)
        if is_known and self.go_together(given) and function not in (list, sorted, getattr, setattr, range):
            is_plainly_pure = own and function is not next and not named
            return self.tabulate(function, *given) if is_plainly_pure else self._as_a_table(function, arguments, named)
        return own(*arguments, **named) if own else self._call_other(function, arguments, named)

    def _call_any_of(self, functions: Any, arguments: Sequence[Any], named: Named) -> Any:
        """A call of a function that differs by trial. Methods that differ only in their objects are one call."""
        if type(options := self.split(functions, _function_of)) is OneOf:
            return self.by_option(options, lambda option: self.call(option, arguments, named))
        example = example_of(functions)
        owner = self.tabulate(getattr, functions, "__self__")
        if type(example) is MethodType:
            return self.call(example.__func__, [owner, *arguments], named)
        return self._built_in_method(functions, owner, arguments, named)

    def _call_unlisted(self, function: Tabulated, arguments: Sequence[Any], named: Named) -> Any:
        """A call of a function that is not listed. If its examples are all one method, that is translated."""
        method, *others = {getattr(each, "__func__", None) for each in possibilities(function)}
        if others or not isinstance(method, FunctionType):
            return self._as_a_table(function, arguments, named)
        self.take_for_granted(function, lambda each: each.__func__ is method)
        return self.call(method, [self.tabulate(getattr, function, "__self__"), *arguments], named)

    def _built_in_method(self, method: Any, owner: Any, arguments: Sequence[Any], named: Named) -> Any:
        example = example_of(method)
        is_known = all(is_listed(each) and _is_tabulable(each) for each in (owner, *arguments))
        if not is_known and (plain := prelude.method_of(type(example.__self__), example.__name__)):
            return self.call(plain, [owner, *arguments], named)
        return self._as_a_table(method, arguments, named)

    def _call_other(self, function: Any, arguments: Sequence[Any], named: Named) -> Any:
        """A call of a class, a library's function or a callable object, with arguments that differ by trial."""
        if isinstance(function, operator.attrgetter | operator.itemgetter):
            return self._getter(function, *arguments)
        if isinstance(function, EnumType) and len(arguments) == 1 and type(arguments[0]) is Var:
            return self.subscript({member.value: member for member in list[Any](function)}, arguments[0])
        if isinstance(function, type) and (hasattr(function, "_fields") or dataclasses.is_dataclass(function)):
            return self._construct(function, arguments, named)
        if type(function) in (BuiltinMethodType, type) and function in prelude.FUNCTIONS:
            return self.call(prelude.FUNCTIONS[function], arguments, named)
        if type(function) is BuiltinMethodType:
            return self._built_in_method(function, function.__self__, arguments, named)
        if isinstance(method := member_of(type(function), "__call__"), FunctionType) and not is_from_a_library(method):
            return self.call(method, [function, *arguments], named)
        return self._as_a_table(function, arguments, named)

    def _inline_or_tabulate(self, function: FunctionType, arguments: Sequence[Any], named: Named) -> Any:
        """A user's function with a line that does not translate is a table after all, if it is pure."""
        given = [*arguments, *named.values()]
        if is_ours(function.__globals__.get("__name__")) or not all(map(_is_tabulable, given)):
            return self.inline(function, arguments, named)
        notes = len(self.untranslated)
        path = self.path(lambda: self.inline(function, arguments, named))
        if len(self.untranslated) > notes and is_pure(function, (c for each in given for c in _constants_in(each))):
            table = self.path(lambda: self._as_a_table(function, arguments, named))
            if not table.stop:
                del self.untranslated[notes:]
                path = table
        return self.take(path)

    def _as_a_table(self, function: Any, arguments: Sequence[Any], named: Named) -> Any:
        """Have Python make the call for every set of arguments that can come up."""

        def apart(given: Sequence[Any]) -> tuple[Sequence[Any], Named]:
            return given[: len(arguments)], dict(zip(named, given[len(arguments) :], strict=True))

        given = [*arguments, *named.values()]
        if OneOf in map(type, given):
            return self.by_options(lambda *options: self._as_a_table(function, *apart(options)), *given)
        for at, each in enumerate(given):
            if type(each) is Stream or (not _is_tabulable(each) and class_of(each) is list):
                given[at] = self.collect(each, list)
        functions = list(possibilities(function))
        name = getattr(functions[0], "__name__", type(functions[0]).__name__)
        if not all(map(_is_tabulable, given)):
            raise LeftToPython(f"{name} is given a figure, a function or a list of unknown length")
        constants = [each for value in given for each in _constants_in(value) if callable(each) or _is_users(functions)]
        if not is_pure(functions[0], [*functions[1:], *constants]):
            raise LeftToPython(f"{name} may change something, or give another result each time")

        def called(function: Any, *given: Any) -> Any:
            before = [copy(each) if isinstance(each, list | dict | set) else each for each in given]
            in_order, by_name = apart(given)
            result = function(*in_order, **by_name)
            if before != list(given):
                raise ValueError("it has changed what it was given")
            return _Yielded(islice(result, _MOST_YIELDED + 1)) if isinstance(result, Iterator) else result

        if _is_users(functions):
            called = partial(watched, _MOST_TURNS_IN_A_TABLE, called)
        found = self.tabulate(called, function, *given)
        if not any(type(each) is _Yielded for each in possibilities(found)):
            return found
        if any(len(each) > _MOST_YIELDED for each in possibilities(found)):
            raise LeftToPython(f"{name} yields more than {_MOST_YIELDED:,} items")
        return Stream(partial(self.each, self.tabulate(tuple, found)), self.clock)

    def _construct(self, kind: Any, arguments: Sequence[Any], named: Named) -> Items:
        """Make a named tuple or a dataclass."""
        if issubclass(kind, tuple):
            return Items(kind, list(kind(*arguments, **named)))
        fields = dataclasses.fields(kind)
        if not all(each.init for each in fields) or len(fields) != len(kind.__dataclass_fields__):
            raise LeftToPython(f"{kind.__name__} has fields that its __init__ does not take")
        values = dict(zip((each.name for each in fields), arguments, strict=False)) | dict(named)
        self.check(len(values) == len(arguments) + len(named) and values.keys() <= kind.__dataclass_fields__.keys())
        for each in (each for each in fields if each.name not in values):
            is_plain = each.default is not dataclasses.MISSING
            values[each.name] = each.default if is_plain else self.call(each.default_factory, [])
        made = Items(kind, [values[each.name] for each in fields])
        if hasattr(kind, "__post_init__"):
            self.call(kind.__post_init__, [made])
        return made

    def _getter(self, getter: Any, owner: Any) -> Any:
        """A call of an `attrgetter` or an `itemgetter`."""
        _, keys = getter.__reduce__()
        if isinstance(getter, operator.attrgetter):
            parts = [reduce(self.attribute, key.split("."), owner) for key in keys]
        else:
            parts = [self.subscript(owner, key) for key in keys]
        return Items(tuple, parts) if len(parts) > 1 else parts[0]

    def _of_a_number(self, function: Any, *arguments: Any, **named: Any) -> Any:
        if len(arguments) != 1 or named:
            return self._as_a_table(function, arguments, named)
        return self.on_numbers(function, partial(self.unary, function), *arguments)

    def _of_floats(self, op: str, *numbers: Any) -> Any:
        floats = [self.by_option(self.numeric(each), self.fractional) for each in numbers]
        if op == "fmod":
            self.check(self.op("lt", self.op("abs", floats[0]), math.inf), "it takes the remainder of infinity")
            self.check(self.op("ne", floats[1], 0.0))
        return self.op(op, *floats)

    def _extreme(self, function: Any, *arguments: Any, **named: Any) -> Any:
        is_fixed = len(arguments) == 1 and type(arguments[0]) in (Items, FieldList)
        items = self.unpacked(arguments[0]) if is_fixed else arguments
        are_numbers = all(self.shape(each).keys() <= {bool, int, float} for each in items)
        if named or len(items) < 2 or not are_numbers:
            return self.call(prelude.FUNCTIONS[function], arguments, named)
        best, *others = items
        for other in others:
            best = self.on_numbers(function, partial(self.extreme, function), best, other)
        return best

    @for_each_option
    def _is_instance(self, value: Any, kinds: Any) -> Any:
        if kind := class_of(value):
            return self.tabulate(issubclass, kind, kinds)
        if not is_listed(value) and len(results := {isinstance(each, kinds) for each in possibilities(value)}) == 1:
            self.take_for_granted(value, lambda each: isinstance(each, kinds) in results)
            return min(results)
        return self.tabulate(isinstance, value, kinds)

    def _get_attribute(self, owner: Any, name: Any, *default: Any) -> Any:
        """`getattr`. With a table of names that are no properties, it is a table too."""

        def get(name: str) -> Any:
            has_it = self.has_attribute(owner, name) if default else True
            return self.branch(has_it, lambda: self.attribute(owner, name), lambda: default[0])

        if is_listed(owner) and _is_tabulable(owner) and type(name) is Tabulated and not default:
            members = (member_of(kind, str(each)) for kind in classes_of(owner) for each in possibilities(name))
            if not any(isinstance(each, property) for each in members):
                return self.tabulate(getattr, owner, name)
        return self.by_constant(name, get)

    def _next(self, items: Any, *default: Any) -> Any:
        if type(items) is not Stream:
            raise LeftToPython("next is given something other than a new generator")
        return self.call(prelude.next_, [items, *default])

    def _rank(self, edges: Any, bits: Any) -> Any:
        edge_lists, known = self.discoveries.edge_lists, list(possibilities(edges))
        if is_listed(edges) and known == [None]:
            raise LeftToPython
        which = self.numbered(edges, lambda each: edge_lists.number_of(each or ()))
        ranks = (
            [rank(each or (), end) for each in known for end in (0, ALL_BITS)] if is_listed(edges) else [0, MOST_EDGES]
        )
        return self.emit("rank", int, which, bits, detail=(edge_lists, (min(ranks), max(ranks))))


class _Yielded(tuple[Any, ...]):
    """All that an iterator gave."""


def _is_users(functions: Sequence[Any]) -> bool:
    homes = (getattr(each, "__module__", None) for each in functions if not is_from_a_library(each))
    return any(home and not is_ours(home) for home in homes)

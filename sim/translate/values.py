"""What the translator knows of a value. One that is the same in every trial is just that Python object."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

from .primitives import Bits
from .source import FunctionSource, Position, is_ours
from .steps import Atom, Block, Reason, Step, Var

NUMBERS = (bool, int, float, Bits)
Key = tuple[Any, ...]


class LeftToPython(Exception):
    """The path in hand cannot be translated any further, so the trials that take it are left to Python.

    Without `words`, that is because Python will raise an error there. The statement that it first passes through
    gives it its `reason`.
    """

    def __init__(self, words: str = "", is_error: bool = False, reason: Reason | None = None) -> None:
        self.words, self.is_error, self.reason = words, is_error or not words, reason


class Varying:
    """A value that is more than a number or a constant."""


@dataclass(eq=False)
class Tabulated(Varying):
    """A value that follows from a few whole numbers, such as a setting from the case or a weapon from its owner's slot.

    Pure Python is applied to its table during translation, and costs a trial nothing.
    """

    keys: tuple[Var, ...]
    table: dict[Key, Any]
    function: Callable[[Key], Any] | None = None
    """Set if the keys are too many to list. The table then has only examples, and the rest are asked for in play."""
    guards: Sequence[tuple[Step, Block]] = ()
    """The steps that only check that `function` raises nothing, each with the block that it is in."""
    attributes: dict[str, Any] = field(default_factory=dict)
    """Those that have been looked up on its entries, which may be thousands."""


@dataclass(eq=False)
class Ref(Varying):
    """A record, known by its table and its slot there."""

    table: Any
    slot: Atom


@dataclass(eq=False)
class Items(Varying):
    """A tuple, a list or a frozen dataclass of a known length, or a method with its `self`."""

    kind: Any
    items: Sequence[Any]
    sites: frozenset[Any] = frozenset()
    """For a list, the expressions that may have made it. If it is ever changed, they must make a `LocalList`."""


@dataclass(eq=False)
class SequenceView(Varying):
    """A sequence whose length may differ by trial."""

    kind: type
    length: Atom
    most: int | None
    item: Callable[[Atom], Any]
    """Gives the item at an index that is known to be below the length."""
    shape: Callable[[], Any]
    """Gives the shape of its items."""
    sites: frozenset[Any] = frozenset()


@dataclass(eq=False)
class LocalList(Varying):
    """A local list that is changed in place."""

    site: Any
    storage: Any
    length: "Local"
    made_at: int


@dataclass(eq=False)
class FieldList(Varying):
    """The list in a record's field. It is out of date once the field has been given another list."""

    owner: Ref
    name: str
    version: int
    read_at: int


@dataclass(eq=False)
class KnownDict(Varying):
    """A dict whose keys are known. Its `values` are a list."""

    keys: tuple[Any, ...]
    values: Any


@dataclass(eq=False)
class OneOf(Varying):
    """One of several sorts of value, such as a figure or None. The tag says which. `ANYTHING` fills a gap."""

    tag: Atom
    options: Sequence[Any]


@dataclass(eq=False)
class Closure(Varying):
    """A `def` or a `lambda` inside a function that is being translated."""

    source: FunctionSource
    frame: "CallFrame"
    defaults: Sequence[Any]
    named_defaults: dict[str, Any]


@dataclass(eq=False)
class Stream(Varying):
    """A generator. It runs inside the one loop that uses it up."""

    run: Callable[["LoopBody"], None]
    made_at: int
    is_used: bool = False


@dataclass(eq=False)
class Super(Varying):
    """What `super()` gives."""

    after: type
    owner: Any


@dataclass(eq=False)
class ScratchCounts(Varying):
    """A scratchpad's `defaultdict(int)`."""

    locals: dict[Any, "Local"] = field(default_factory=dict)


@dataclass(eq=False)
class Unusable(Varying):
    """What a variable holds if reading it must stop the trial."""

    words: str
    is_error: bool = False


UNBOUND = Unusable("a variable is read that may not have been set", is_error=True)
UNJOINED = Unusable("a function or a changing list comes from a branch or from an earlier turn of a loop")
UNKNOWN = Unusable("", is_error=True)
"""What a variable holds if it was set by a line that does not translate."""
ANYTHING = Unusable("a value is read that was never meant to be")
"""Stands on a path that never reads it, so it joins with any other value."""


def is_constant(value: Any) -> bool:
    if type(value) is Ref:
        return type(value.slot) is int
    return not isinstance(value, (Var, Varying))


def is_number(value: Any) -> bool:
    return type(value) is Var or type(value) in NUMBERS


@dataclass(eq=False, slots=True)
class Local:
    """A variable. The translator sets it as Python would, and joins its values where paths meet."""

    value: Any
    born: int
    frame: "CallFrame | None" = None
    last_read: Position = (0, 0)
    ends_loops: bool = False
    """Whether any loop in which it changes stops there, so that every turn finds it as the first did."""

    @property
    def is_needed(self) -> bool:
        return self.frame is None or self.last_read > self.frame.position


@dataclass(eq=False)
class LoopBody:
    """The body of a loop over a sequence or a generator."""

    take: Callable[[Any], None]
    stopped: Local
    """Set by a `break` or a `return`."""
    changes: Sequence[Local] = ()
    """The variables that it is known to set."""
    is_small: bool = False
    """Whether it is worth writing out for each item of a short range."""


@dataclass(eq=False)
class CallFrame:
    """One call of a function, or the scope of one comprehension."""

    code: CodeType
    source: FunctionSource
    outside: Mapping[str, Any]
    """The function's globals."""
    closed_over: Mapping[str, Any]
    parent: "CallFrame | None"
    is_comprehension: bool = False
    position: Position = (0, 0)
    """How far it has been translated."""
    line: int = 0

    def __post_init__(self) -> None:
        self.is_ours = is_ours(self.outside.get("__name__"))

    def begin(self, born: int, loop_body: LoopBody | None = None) -> None:
        """For a generator, `loop_body` is what its items are handed to."""
        self.born, self.loop_body = born, loop_body
        self.locals: dict[str, Local] = {}
        self.loops: list[Local] = []
        """For each loop that is open, whether it has been stopped."""
        self.result = Local(ANYTHING, self.born, ends_loops=True)
        self.has_returned = Local(False, self.born, ends_loops=True)
        self.is_skipping = Local(False, self.born, ends_loops=True)
        """After `return`, `break` or `continue`."""

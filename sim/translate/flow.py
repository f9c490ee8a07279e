"""Branches and loops: translate each path once, and join the variables that it changed."""

from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any, TypeVar, cast

from .builder import CodePath
from .shapes import Shape, SortDetail, joined, put_together, shape_of, taken_apart, widened, without_lists_since
from .steps import Atom, Carried, Column, If, Join, Loop, Var, kind_of
from .tables import identity
from .tabulating import Tabulating, settled, sort_of
from .values import (
    ANYTHING,
    NUMBERS,
    UNBOUND,
    UNJOINED,
    Items,
    LeftToPython,
    Local,
    LocalList,
    OneOf,
    Ref,
    SequenceView,
    Tabulated,
    Varying,
    is_constant,
    is_number,
)

MOST_ITEMS = 256
"""The room in a list whose length has no known limit."""
_TRIES_BEFORE_WIDENING, _TRIES_BEFORE_GIVING_UP = 2, 5


def nothing() -> None:
    pass


Method = TypeVar("Method", bound=Callable[..., Any])


def for_each_option(method: Method) -> Method:
    """Mark a method of the translator whose first argument, if it is a `OneOf`, is taken an option at a time."""

    @wraps(method)
    def for_each(self: "Flow", value: Any, *others: Any) -> Any:
        if type(value) is not OneOf:
            return method(self, value, *others)
        return self.by_option(value, lambda option: method(self, option, *others))

    return cast(Method, for_each)


class Flow(Tabulating):
    def shape(self, value: Any) -> Shape:
        return shape_of(value, self.discoveries.objects)

    def branch(self, test: Any, if_so: Callable[[], Any], if_not: Callable[[], Any] = nothing) -> Any:
        """An `if` on a bool. If one way stops, the test becomes a check, and the other way goes on in place."""
        if is_constant(test):
            return if_so() if test else if_not()
        atom, where = self.concrete(test), self.reason("")
        first_inside = Var(int).number
        one, other = self._way(atom, True, if_so), self._way(atom, False, if_not)
        if one.stop and other.stop:
            return self.take(other if one.stop.is_error else one)
        if one.stop or other.stop:
            self.emit("check", None, self.op("not", atom) if one.stop else atom, reason=one.stop or other.stop)
            return self.take(other if one.stop else one)

        node = If(atom, one.block, other.block, [], where)
        self.block.append(node)
        join = partial(self._join, test, node, first_inside)
        for local in one.changes | other.changes:
            values = one.changes.get(local, local.value), other.changes.get(local, local.value)
            self.set(local, join(*values) if local.is_needed else UNBOUND)
        return join(one.value, other.value)

    def _way(self, test: Var, holds: bool, run: Callable[[], Any]) -> CodePath:
        """One way of a branch, without the options that its test rules out."""
        before, (tag, results) = self.ruled_out, self.implied.get(test, (test, {}))
        self.ruled_out |= {(tag, option) for option, result in results.items() if result is not holds}
        try:
            return self.path(run)
        finally:
            self.ruled_out = before

    def _join(self, test: Any, node: If, first_inside: int, one: Any, other: Any) -> Any:
        """One value for what the two ways of a branch gave. `first_inside` numbers the first `Var` made in them."""
        if is_same(one, other):
            return one
        if type(test) is Tabulated and all(_follows_from(test.keys, each) for each in (one, other)):
            chosen = {key: one if holds else other for key, holds in test.table.items()}
            chosen = {key: each for key, each in chosen.items() if type(each) is not Tabulated or key in each.table}
            if chosen:
                entries = {key: each.table[key] if type(each) is Tabulated else each for key, each in chosen.items()}
                return self.with_records(settled(test.keys, entries))
        if is_number(one) and is_number(other) and kind_of(one) is kind_of(other):
            return self._join_numbers(node, first_inside, one, other)
        layout = ValueLayout(self, joined(self.shape(one), self.shape(other)))
        with self.inside(node.then):
            ones = layout.numbers_of(one)
        with self.inside(node.otherwise):
            others = layout.numbers_of(other)
        return layout.value_of(
            [self._join_numbers(node, first_inside, *each) for each in zip(ones, others, strict=True)]
        )

    def _join_numbers(self, node: If, first_inside: int, one: Atom, other: Atom) -> Atom:
        either = other if one is None else one
        if one is None or other is None or is_same(one, other):
            if type(either) is not Var or either.number < first_inside:
                return either
        elif type(one) is type(other) is bool:
            return node.test if one else self.op("not", node.test)
        node.joins.append(Join(Var(kind_of(either)), one, other))
        return node.joins[-1].result

    def by_option(self, value: Any, run: Callable[[Any], Any]) -> Any:
        """Translate something once for each option of a `OneOf`, or just once for any other value."""
        if type(value) is not OneOf:
            return run(value)

        results = {}

        def among(tags: list[int]) -> Any:
            if len(tags) == 1:
                results[tags[0]] = self.by_option(value.options[tags[0]], run)
                return results[tags[0]]
            first, second = tags[: len(tags) // 2], tags[len(tags) // 2 :]
            return self.branch(self.op("lt", value.tag, second[0]), partial(among, first), partial(among, second))

        tags = [
            tag
            for tag, each in enumerate(value.options)
            if each is not ANYTHING and (value.tag, tag) not in self.ruled_out
        ]
        self.check(bool(tags))
        if type(found := among(tags)) is Var and found.kind is bool and len(tags) > 1:
            self.implied.setdefault(
                found, (value.tag, {tag: each for tag, each in results.items() if type(each) is bool})
            )
        return found

    def by_options(self, run: Callable[..., Any], *values: Any) -> Any:
        """Translate something once for each combination of the options of some values."""
        at = next((at for at, each in enumerate(values) if type(each) is OneOf), None)
        if at is None:
            return run(*values)
        return self.by_option(values[at], lambda option: self.by_options(run, *values[:at], option, *values[at + 1 :]))

    def by_constant(self, value: Any, run: Callable[[Any], Any]) -> Any:
        """Translate something once for each constant that a value can be, such as the name of an attribute."""

        def listed(option: Any) -> Any:
            if type(option) is Tabulated and option.function is None:
                return self.by_option(self.split(option, identity), run)
            if not is_constant(option):
                raise LeftToPython("it uses a name that is worked out in play")
            return run(option)

        return self.by_option(value, listed)

    def loop(
        self, enters: Any, turn: Callable[[Var], Any], changes: Sequence[Local], count: Atom = None, most: Any = None
    ) -> None:
        """`turn` translates the body, and gives whether to go round again. `count` and `most` limit the turns.

        The body is translated again if it changes a variable that is not among `changes`, or gives one a new shape.
        """
        if (enters := self.concrete(enters)) is False:
            return
        shapes = {
            local: self.shape(local.value) for local in changes if local.is_needed and not _is_only_written(local)
        }
        notes, tries, began = len(self.untranslated), 0, self.clock
        while True:
            layouts, index = {local: ValueLayout(self, shape) for local, shape in shapes.items()}, Var(int)
            insides = {local: [Var(kind) for kind in layout.kinds] for local, layout in layouts.items()}
            body = self.path(partial(self._turn, partial(turn, index), layouts, insides, most))
            if body.stop:
                if enters is True:
                    self.take(body)
                self.emit("check", None, self.op("not", enters), reason=body.stop)
                return
            if not self._grow(shapes, body, began, tries := tries + 1):
                break
            del self.untranslated[notes:]

        node = Loop(index, count, enters, body.block, body.value, [], self.reason("") if count is None else None)
        for local, value in body.changes.items():
            if local not in layouts and local.is_needed and not is_same(value, local.value):
                layouts[local] = ValueLayout(self, joined(self.shape(local.value), self.shape(value)))
                insides[local] = [Var(kind) for kind in layouts[local].kinds]
            elif not local.is_needed:
                self.set(local, UNBOUND)
        self._carry(node, layouts, insides, body.changes)

    def _turn(
        self, turn: Callable[[], Any], layouts: dict[Local, "ValueLayout"], insides: Any, most: int | None
    ) -> Atom:
        self.open_loops.append((self.clock, most))
        try:
            for local, layout in layouts.items():
                self.set(local, layout.value_of(insides[local]))
            return self.concrete(turn())
        finally:
            self.open_loops.pop()

    def _grow(self, shapes: dict[Local, Shape], body: CodePath, began: int, tries: int) -> bool:
        """Widen each variable's shape to hold what a turn leaves in it. Gives whether any has grown."""
        has_grown = False
        for local, value in body.changes.items():
            if local in shapes or (local.is_needed and not _is_only_written(local) and not is_same(value, local.value)):
                shape = joined(shapes[local] if local in shapes else self.shape(local.value), self.shape(value))
                shape = without_lists_since(began, shape)
                if shape != shapes.get(local) and shapes.get(local) != _UNJOINED:
                    shape = widened(shape) if tries > _TRIES_BEFORE_WIDENING else shape
                    shapes[local] = _UNJOINED if tries >= _TRIES_BEFORE_GIVING_UP else shape
                    has_grown = True
        return has_grown

    def _carry(self, node: Loop, layouts: dict[Local, "ValueLayout"], insides: Any, last: dict[Local, Any]) -> None:
        firsts = {local: layout.numbers_of(local.value) for local, layout in layouts.items()}
        with self.inside(node.body):
            # A new list may be a view of the very room that it is to be copied into.
            last = {
                local: layout.copy_of(last[local]) if layout.has_lists else last[local]
                for local, layout in layouts.items()
            }
            nexts = {local: layout.numbers_of(last[local]) for local, layout in layouts.items()}
        self.block.append(node)
        for local, layout in layouts.items():
            afters = [Var(kind) for kind in layout.kinds]
            node.carried += map(Carried, insides[local], firsts[local], nexts[local], afters)
            self.set(local, layout.value_of(afters))

    def count_to(
        self, count: Atom, most: int | None, turn: Callable[[Var], Any], changes: Sequence[Local] = ()
    ) -> None:
        """A loop of `count` turns. `turn` may give a bool that says whether to stop early."""

        def and_then(index: Var) -> Atom:
            stops = self.concrete(turn(index)) or False
            has_more = self.op("lt", self.op("add", index, 1), count)
            return has_more if stops is False else self.op("and", has_more, self.op("not", stops))

        self.loop(self.op("lt", 0, count), and_then, changes, count, most)

    def view(self, value: Any) -> SequenceView:
        """Any sequence as a length and a way to get each item. A later layer has it."""
        raise NotImplementedError


_UNJOINED: Shape = {(Varying, UNJOINED): SortDetail()}


def is_same(one: Any, other: Any) -> bool:
    return one is other or (is_constant(one) and is_constant(other) and identity(one) == identity(other))


def _follows_from(keys: tuple[Var, ...], value: Any) -> bool:
    return value.keys == keys and not value.function if type(value) is Tabulated else is_constant(value)


def _is_only_written(local: Local) -> bool:
    """Whether no turn of a loop can use what an earlier turn left in it."""
    return local.ends_loops or local.value is UNBOUND or (local.value is ANYTHING and local.born == 0)


class ValueLayout:
    """The plain numbers that hold any value of one shape: a tag if it has several sorts, and then each sort's own."""

    def __init__(self, flow: Flow, shape: Shape) -> None:
        self._flow, self.shape = flow, shape
        self.kinds: list[type] = [int] if len(shape) > 1 else []
        self.has_lists = False
        self._starts: dict[Any, int] = {}
        self._inner: dict[Any, Any] = {}
        sort: Any
        for sort, detail in shape.items():
            self._starts[sort] = len(self.kinds)
            if not isinstance(sort, tuple):
                self.kinds += [] if sort is object and detail.is_one_object else [sort if sort in NUMBERS else int]
            elif sort[0] is SequenceView:
                self._inner[sort] = Storage(flow, detail.parts[0], detail.most)
                self.kinds.append(int)
                self.has_lists = True
            else:
                self._inner[sort] = parts = [ValueLayout(flow, each) for each in detail.parts]
                self.kinds += [kind for part in parts for kind in part.kinds]
                self.has_lists |= type(sort[1]) is LocalList or any(part.has_lists for part in parts)

    def copy_of(self, value: Any) -> Any:
        spare = ValueLayout(self._flow, self.shape)
        return spare.value_of(spare.numbers_of(value))

    def numbers_of(self, value: Any) -> list[Atom]:
        """Take a value apart. A number that it has no use for is None."""
        if value is ANYTHING or self.shape == _UNJOINED:
            return [None] * len(self.kinds)
        if type(value := self._flow.concrete(value)) is OneOf:

            def of_option(option: Any) -> Items:
                return Items(tuple, [ANYTHING if each is None else each for each in self.numbers_of(option)])

            return [None if each is ANYTHING else each for each in self._flow.by_option(value, of_option).items]
        sort, own = self._sort_and_numbers(value)
        numbers: list[Atom] = [None] * len(self.kinds)
        if len(self.shape) > 1:
            numbers[0] = list(self.shape).index(sort)
        numbers[self._starts[sort] : self._starts[sort] + len(own)] = own
        return numbers

    def _sort_and_numbers(self, value: Any) -> tuple[Any, list[Atom]]:
        if type(value) is Var:
            return value.kind, [value]
        if type(value) is Ref:
            return value.table, [value.slot]
        if (found := taken_apart(value)) and found[0] in self.shape:
            parts = zip(self._inner[found[0]], found[1], strict=True)
            return found[0], [number for layout, part in parts for number in layout.numbers_of(part)]
        if type(value) in (SequenceView, Items):
            return (SequenceView, value.kind), [self._inner[SequenceView, value.kind].fill(self._flow.view(value))]
        if isinstance(value, Varying) and type(value) is not Tabulated:
            return (Varying, value) if (Varying, value) in self.shape else (Varying, UNJOINED), []
        if type(value) is not Tabulated and (sort := sort_of(value)) is not object:
            return sort, [value]
        if self.shape[object].is_one_object:
            return object, []
        return object, [self._flow.numbered(value, self._flow.discoveries.objects.code_of)]

    def value_of(self, numbers: Sequence[Atom]) -> Any:
        """Put a value together again."""
        options = [self._option(sort, numbers[self._starts[sort] :]) for sort in self.shape]
        if len(options) < 2:
            return options[0] if options else ANYTHING
        if type(tag := numbers[0]) is Var:
            return OneOf(tag, options)
        return ANYTHING if tag is None else options[tag]

    def _option(self, sort: Any, numbers: Sequence[Atom]) -> Any:
        detail = self.shape[sort]
        if sort is object:
            return self._object(detail, numbers)
        if isinstance(sort, tuple) and sort[0] is not SequenceView:
            parts = []
            for layout in self._inner[sort]:
                parts.append(layout.value_of(numbers[: len(layout.kinds)]))
                numbers = numbers[len(layout.kinds) :]
            return sort[1] if sort[0] is Varying else put_together(sort, parts, detail.members)
        if numbers[0] is None:
            return ANYTHING
        if isinstance(sort, tuple):
            return self._inner[sort].view(sort[1], numbers[0], detail.members)
        return numbers[0] if sort in NUMBERS else sort.record(numbers[0])

    def _object(self, detail: SortDetail, numbers: Sequence[Atom]) -> Any:
        by_code = self._flow.discoveries.objects.by_code
        if detail.is_one_object:
            return by_code[min(detail.members)]
        if type(code := numbers[0]) is not Var:
            return ANYTHING if code is None else by_code[code]
        table = {(each,): by_code[each] for each in sorted(detail.members)}
        return Tabulated((code,), table, None if detail.most is not None else lambda key: by_code[key[0]])


class Storage:
    """Columns with room for a list of values of one shape."""

    def __init__(self, flow: Flow, shape: Shape, most: int | None) -> None:
        self._flow, self.layout, self.room = flow, ValueLayout(flow, shape), MOST_ITEMS if most is None else most
        if self.layout.has_lists:
            raise LeftToPython("it keeps lists of unknown length inside a list")
        self.columns = [Column(kind, max(self.room, 1)) for kind in self.layout.kinds]

    def read(self, index: Atom) -> Any:
        return self.layout.value_of(
            [self._flow.emit("load", each.kind, index, 0, detail=each) for each in self.columns]
        )

    def write(self, index: Atom, value: Any) -> None:
        for column, number in zip(self.columns, self.layout.numbers_of(value), strict=True):
            if number is not None:
                self._flow.emit("store", None, index, 0, number, detail=column)

    def fit(self, length: Atom) -> Atom:
        return self._flow.within(self._flow.concrete(length), 0, self.room, f"a list has more than {self.room} items")

    def fill(self, items: SequenceView) -> Atom:
        """Copy a sequence in, and give its length."""
        length = self.fit(items.length)
        if type(length) is int and length <= 16:
            for index in range(length):
                self.write(index, items.item(index))
        else:
            self._flow.count_to(length, self.room, lambda index: self.write(index, items.item(index)))
        return length

    def view(self, kind: type, length: Atom, sites: frozenset[Any] = frozenset()) -> SequenceView:
        length = self._flow.concrete(length)
        bounded = self._flow.emit("assume", int, length, 0, self.room) if type(length) is Var else length
        return SequenceView(kind, bounded, self.room, self.read, lambda: self.layout.shape, sites)

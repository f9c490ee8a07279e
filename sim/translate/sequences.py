"""Tuples, lists, ranges and generators: going through them, building them and changing them."""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial, reduce
from math import prod
from typing import Any

from sim.arrays import LARGEST

from .arithmetic import Arithmetic
from .flow import Storage, for_each_option
from .shapes import Shape, joined, shape_of_entries, taken_apart, widened
from .steps import Atom, Block, If, Var, kind_of
from .tabulating import is_listed, possibilities
from .values import (
    ANYTHING,
    FieldList,
    Items,
    KnownDict,
    LeftToPython,
    Local,
    LocalList,
    LoopBody,
    OneOf,
    Ref,
    SequenceView,
    Stream,
    Tabulated,
    is_constant,
)

MOST_UNROLLED = 8
_MOST_NAMED, _MOST_LISTED = 64, 100_000


def holds_records(value: Any) -> bool:
    if type(value) is Tabulated:
        return any(map(holds_records, value.table.values()))
    if type(value) is OneOf:
        return any(map(holds_records, value.options))
    parts = value.items if type(value) is Items else value[:8] if isinstance(value, tuple) else ()
    return type(value) is Ref or any(map(holds_records, parts))


class Sequences(Arithmetic):
    def field_view(self, field: FieldList) -> SequenceView:
        """The list in a record's field. A later layer has it."""
        raise NotImplementedError

    def view(self, value: Any) -> SequenceView:
        kind = type(value)
        if kind is SequenceView:
            return value
        if kind is FieldList:
            return self.field_view(value)
        if kind is LocalList:
            return value.storage.view(list, value.length.value)
        if kind is Items and issubclass(value.kind, tuple | list):
            items, length = value.items, len(value.items)
            shape = partial(self._shape_of_all, items)
            return SequenceView(value.kind, length, length, partial(self._one_of, items), shape)
        if kind is KnownDict:
            return self.view(value.keys)
        if kind is Tabulated or is_constant(value):
            return self._table_view(value)
        raise LeftToPython("it takes the length or an item of a generator", is_error=kind is not Stream)

    def _shape_of_all(self, values: Iterable[Any]) -> Shape:
        return reduce(joined, map(self.shape, values), {})

    def _one_of(self, items: Sequence[Any], index: Atom) -> Any:
        if type(index) is not Var:
            return items[index]
        if all(map(is_constant, items)):
            return self._table_view(tuple(items)).item(index)
        return self.by_option(OneOf(index, items), lambda item: item)

    def _table_view(self, value: Any) -> SequenceView:
        if any(len(each) > _MOST_LISTED for each in possibilities(value) if isinstance(each, range)):
            return self.by_constant(value, lambda each: self.range(each.start, each.stop, each.step))
        if not all(type(each) is tuple for each in possibilities(value)):
            value = self.tabulate(_as_tuple, value)
        most = max(map(len, possibilities(value))) if is_listed(value) else None

        def item(index: Atom) -> Any:
            if type(index) is Var and most is not None:
                index = Tabulated((index,), {(each,): each for each in range(most)})
            return self.tabulate(operator.getitem, value, index, may_raise=False) if most != 0 else ANYTHING

        def shape() -> Shape:
            items = {(at,): item for at, item in enumerate(i for each in possibilities(value) for i in each)}
            shape = shape_of_entries(Tabulated((), items, getattr(value, "function", None)), self.discoveries.objects)
            return joined(shape, self._shape_of_all(items.values()))

        return SequenceView(tuple, self.concrete(self.tabulate(len, value)), most, item, shape)

    def range(self, *given: Any) -> SequenceView:
        """The numbers of a short range are listed, so that they can go into the names of rolls."""
        start, stop, step = map(self.index, (0, *given, 1) if len(given) == 1 else (*given, 1)[:3])
        if type(step) is Var or step == 0:
            raise LeftToPython("the step of its range differs by trial", is_error=step == 0)
        span = self.op("sub", stop, start) if step > 0 else self.op("sub", start, stop)
        count = self.op("max", self.op("div", self.op("add", span, abs(step) - 1), abs(step)), 0)
        most = None
        if all(map(is_listed, given)) and self.go_together(given):
            most = max(possibilities(self.tabulate(lambda *ends: len(range(*ends)), *given)))

        def item(index: Atom) -> Any:
            if type(index) is Var and type(start) is int and most is not None and 1 < most <= _MOST_NAMED:
                return Tabulated((index,), {(each,): start + each * step for each in range(most)})
            return self.op("add", self.op("mul", index, step), start)

        return SequenceView(range, count, most, item, lambda: self.shape(0))

    def item(self, sequence: Any, index: Any) -> Any:
        view = self.view(sequence)
        return view.item(self.place_in(view, index))

    def place_in(self, view: SequenceView, index: Any) -> Atom:
        """An index as Python takes it, from the end if it is below 0."""
        index = self.index(index)
        index = self.op("select", self.op("lt", index, 0), self.op("add", index, view.length), index)
        if type(view.length) is Var:
            self.check(self.op("lt", index, view.length))
        most = view.length if type(view.length) is int else 2**53 if view.most is None else view.most
        return self.within(index, 0, most - 1)

    @for_each_option
    def each(self, iterable: Any, loop_body: LoopBody) -> None:
        """Hand each item to the body of a loop, until it stops. A short sequence is written out item by item."""
        if type(iterable) is Stream:
            if iterable.is_used or any(began > iterable.made_at for began, _ in self.open_loops):
                raise LeftToPython("it goes through a generator in more than one go")
            iterable.is_used = True
            return iterable.run(loop_body)

        view, stopped = self.view(iterable), loop_body.stopped

        def turn(index: Atom) -> Any:
            self.set(stopped, False)
            loop_body.take(view.item(index))
            if type(iterable) is LocalList:
                self.check(self.op("eq", iterable.length.value, view.length), "a list changes in a loop over it")
            return stopped.value

        if not self._is_short(view, loop_body):
            return self.count_to(view.length, view.most, turn, loop_body.changes)
        for index in range(0 if view.most == 0 else view.length):
            self.branch(stopped.value, lambda: self.set(stopped, True), partial(turn, index))
        return None

    def _is_short(self, view: SequenceView, loop_body: LoopBody) -> bool:
        """Whether to write a loop out. One over records or a range is likely to have a long body, so it stays."""
        if type(view.length) is Var or view.length > MOST_UNROLLED:
            return view.most == 0
        if view.length <= (2 if loop_body.is_small else 1):
            return True
        return loop_body.is_small if view.kind is range else not holds_records(view.item(0))

    def collect(self, iterable: Any, kind: type, item: Callable[[Any], Any] | None = None) -> Any:
        """A new tuple or list. Its length is known unless an item comes from a branch or a loop.

        The items' shape is known only once all have been seen, so each leaves an empty block to be stored from.
        """
        if type(iterable) is SequenceView and iterable.kind is not range and item is None:
            return replace(iterable, kind=kind, sites=frozenset())
        block, loops, length = self.block, len(self.open_loops), self.new_local(0)
        pending: list[tuple[Block, Atom, Any, int | None]] = []
        is_plain, limits = True, list[Any]()

        def take(given: Any) -> None:
            nonlocal is_plain
            value, turns = item(given) if item else given, [most for _, most in self.open_loops[loops:]]
            index, later = self.concrete(length.value), If(True, [], [], [])
            self.block.append(later)
            pending.append((later.then, index, value, None if None in turns else prod(turns)))  # type: ignore[arg-type]
            is_plain &= self.block is block
            self.set(length, self.op("add", index, 1))
            if type(length.value) is Var:
                self.set(length, self.emit("assume", int, length.value, 0, LARGEST))
                limits.append(self.block[-1])

        self.each(iterable, LoopBody(take, self.new_local(False, ends_loops=True), [length], is_small=True))
        if is_plain:
            return Items(kind, [value for _, _, value, _ in pending])
        mosts = [most for *_, most in pending]
        shape = self._shape_of_all(value for _, _, value, _ in pending)
        storage = Storage(self, shape, None if None in mosts else sum(mosts))  # type: ignore[arg-type]
        for step in () if None in mosts else limits:
            step.inputs = step.inputs[0], 0, storage.room
        for later, index, value, _ in pending:
            with self.inside(later):
                storage.write(index, value)
        return storage.view(kind, storage.fit(length.value) if None in mosts else length.value)

    def unpacked(self, iterable: Any, count: int | None = None) -> Sequence[Any]:
        """The items of a sequence whose length is known, or must be `count`."""
        view = self.view(self.collect(iterable, tuple) if type(iterable) is Stream else iterable)
        if count is not None:
            self.check(self.op("eq", view.length, count))
            self.check(view.most is None or view.most >= count)
        elif type(count := view.length) is Var:
            raise LeftToPython("it unpacks a sequence whose length differs by trial")
        return [view.item(index) for index in range(count)]

    def sorted(self, iterable: Any, key: Any = None, reverse: Any = False) -> Any:
        items = iterable if type(iterable) is SequenceView else self.collect(iterable, list)
        view, sign = self.view(items), self.branch(self.call(bool, [reverse]), lambda: -1, lambda: 1)

        def numbers(item: Any) -> Items:
            parts = self._sort_key(item if key is None else self.call(key, [item]))
            return Items(tuple, [self.concrete(self.call(operator.mul, [each, sign])) for each in parts])

        keys = self.collect(items, list, numbers)
        if type(items) is Items and len(items.items) <= 2:
            is_swapped = len(items.items) == 2 and self._is_before(keys.items[1].items, keys.items[0].items)
            return self.branch(is_swapped, lambda: Items(list, items.items[::-1]), lambda: Items(list, items.items))
        keys = self.view(keys)
        by_key, order = Storage(self, keys.shape(), view.most), Storage(self, self.shape(0), view.most)
        if len(shape := keys.shape()) != 1 or any(len(part) != 1 for each in shape.values() for part in each.parts):
            raise LeftToPython("it sorts by keys of several kinds")
        self.emit("sort", None, by_key.fill(keys), detail=(*by_key.columns, *order.columns))
        if type(items) is Items:
            stored = Storage(self, view.shape(), view.most)
            view = stored.view(list, stored.fill(view))
        return SequenceView(list, view.length, view.most, lambda index: view.item(order.read(index)), view.shape)

    def _is_before(self, ones: Sequence[Atom], others: Sequence[Atom]) -> Atom:
        """Whether one sort key is less than another, without a branch."""
        is_before = False
        for one, other in zip(ones[::-1], others[::-1], strict=True):
            by_the_rest = self.op("and", self.ordering(operator.eq, one, other), is_before)
            is_before = self.op("or", self.ordering(operator.lt, one, other), by_the_rest)
        return is_before

    def _sort_key(self, key: Any) -> list[Atom]:
        """Numbers that sort as the key does."""
        if found := taken_apart(key):
            return [number for part in found[1] for number in self._sort_key(part)]
        if type(key := self.numeric(key)) is OneOf:
            key = self.by_option(key, lambda each: self.fractional(self._sort_key(each)[0], is_exact=True))
        if kind_of(key) not in (bool, int, float):
            raise LeftToPython("it sorts by something other than numbers")
        if kind_of(key) is float:
            self.check(self.op("eq", key, key), "it sorts by something that is not a number")
        return [self.whole(key)]

    def new_list(self, value: Any, site: Any) -> Any:
        """Mark a list with the expression that made it, or give it room to change if it is known to."""
        if type(value) not in (Items, SequenceView) or value.kind is not list or value.sites:
            return value
        if site not in self.discoveries.lists:
            return replace(value, sites=frozenset([site]))
        view = self.view(value)
        self._make_room(site, view.shape())
        changing = LocalList(
            site, Storage(self, self.discoveries.lists[site], None), Local(ANYTHING, born=0), self.clock
        )
        self.set(changing.length, changing.storage.fill(view))
        return changing

    def _make_room(self, site: Any, shape: Shape) -> bool:
        """Gives whether the lists that an expression makes had no room for this shape of item."""
        old = self.discoveries.lists.get(site)
        new = joined(old or {}, shape)
        self.discoveries.lists[site] = widened(new) if new != old and self.discoveries.keep_growing else new
        return new != old

    def changing(self, value: Any, item: Any = ANYTHING) -> LocalList:
        """A list that is about to be changed. If it was not made for that, the function must be read again."""
        sites = [value.site] if type(value) is LocalList else getattr(value, "sites", ())
        if not sites:
            raise LeftToPython("it changes something that every trial shares")
        self.is_stale |= any([self._make_room(site, self.shape(item)) for site in sites])  # noqa: C419
        if type(value) is not LocalList or joined(shape := value.storage.layout.shape, self.shape(item)) != shape:
            self.is_stale = True
            raise LeftToPython("it changes a list in a way that does not translate")
        return value

    @for_each_option
    def resize(self, items: Any, length: Atom) -> None:
        if type(items) is FieldList:
            raise LeftToPython("it changes the length of a field's list")
        self.set(self.changing(items).length, items.storage.fit(length))


def _as_tuple(sequence: Any) -> tuple[Any, ...]:
    if iter(sequence) is sequence:
        raise TypeError("an iterator is used up by being read")
    return tuple(sequence)

"""Statements: the lanes part at each `if` and loop, and their variables are merged where they meet again."""

import ast
import operator
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from .expressions import OPERATORS, Expressions
from .lanes import FEW, MANY, MOST_TURNS, GiveUp, Lanes, endless_loop
from .merging import Branch, cases, merged
from .operations import attribute, binary, set_attribute, set_item, subscript, type_of, unpacked
from .records import current, read
from .singly import is_handy, stacked
from .stragglers import Ended, rest_of
from .values import ABSENT, Choice, FieldList, Lookup, Numbers, Range, Several, Stream, Varying, is_mixed

_LONG = 1000
"""After so many turns a loop may never end, and Python is the quicker to find out."""
_MOST_WAITING = 16
_NOWHERE: Any = None
"""In place of the lanes, once all have left by `return`, `break` or `continue`."""

Path = tuple[Lanes, dict[str, Any]]
"""Some lanes, and their variables."""


class Junction:
    """A point where lanes that have gone different ways meet again."""

    def __init__(self, whole: Lanes, needed: Collection[str] | None = None) -> None:
        self._whole, self._needed = whole, needed
        self._paths: list[Path] = []

    def arrive(self, lanes: Lanes | None, names: dict[str, Any]) -> None:
        if lanes:
            needed = names if self._needed is None else self._needed
            self._paths.append((lanes, {name: names[name] for name in needed if name in names}))
            if len(self._paths) > _MOST_WAITING:  # so that a long loop does not keep the arrays of every turn
                self._paths = [self.leave()]

    def leave(self) -> Path:
        paths = self._paths
        if len(paths) < 2:
            return paths[0] if paths else (_NOWHERE, {})
        names = dict(paths[0][1])
        differing = set()
        for _, own in paths[1:]:
            differing |= own.keys() ^ names.keys()
            differing.update([name for name, value in own.items() if value is not names.get(name)])
        for name in differing:
            names[name] = merged(self._whole, [(lanes, own.get(name, ABSENT)) for lanes, own in paths])
        return self._whole.joined([lanes for lanes, _ in paths]), names


class Frame(Expressions):
    """A method named for a kind of statement carries it out."""

    __slots__ = ("_loops", "_returned", "line")

    def run(self) -> Any:
        whole, self.line = self.lanes, self.source.body[0].lineno if self.source.body else 0
        self._returned: list[Branch] = []
        self._loops: list[tuple[Junction, Junction]] = []
        self._block(self.source.body)
        if self.lanes is whole or not self._returned:
            return None
        if self.lanes:
            self._returned.append((self.lanes, None))
        self.is_over = len(self._returned) > 1
        return merged(whole, self._returned) if self.is_over else self._returned[0][1]

    def _block(self, statements: Sequence[ast.stmt]) -> None:
        for node in statements:
            self.line = node.lineno
            self.methods[type(node)](self, node)
            if self.lanes is None:
                return

    def _fork(self, ways: Iterable[tuple[Lanes, Callable[[], None]]], needed: Collection[str] | None = None) -> None:
        """Each part of the lanes goes its own way, with its own copy of the variables."""
        junction, names = Junction(self.lanes, needed), self.names
        for self.lanes, go in ways:
            self.names = dict(names)
            go()
            junction.arrive(self.lanes, self.names)
        self.lanes, self.names = junction.leave()

    def _leave_for(self, junction: Junction) -> None:
        junction.arrive(self.lanes, self.names)
        self.lanes = _NOWHERE

    def _stay_if(self, test: Any, otherwise: Junction) -> bool:
        yes, no = self.split(test)
        otherwise.arrive(no, self.names)
        self.lanes = yes or _NOWHERE
        return yes is not None

    def Expr(self, node: ast.Expr) -> None:
        self.value(node.value)

    def Pass(self, node: ast.stmt) -> None:
        pass

    Global = Nonlocal = Pass

    def Assert(self, node: ast.Assert) -> None:
        if self.split(self.test(node.test))[1]:
            raise AssertionError

    def Return(self, node: ast.Return) -> None:
        self._returned.append((self.lanes, node.value and self.value(node.value)))
        self.lanes = _NOWHERE

    def FunctionDef(self, node: ast.FunctionDef) -> None:
        if node.decorator_list:
            raise GiveUp("it decorates a function")
        self.names[node.name] = self.Lambda(node)

    def Assign(self, node: ast.Assign) -> None:
        value = self.value(node.value)
        for target in node.targets:
            if type(target) is ast.Name and not self.source.outside:
                self.names[target.id] = value
            else:
                self.assign(target, value)

    def AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.value(node.value))

    def assign(self, target: ast.expr, value: Any) -> None:
        if type(target) is ast.Name:
            if target.id in self.source.outside:
                raise GiveUp(f"it sets {target.id}, which is not its own", shared=True)
            self.names[target.id] = value
        elif isinstance(target, ast.Attribute):
            set_attribute(self.value(target.value), target.attr, value, self.lanes)
        elif isinstance(target, ast.Subscript):
            set_item(self.value(target.value), self.value(target.slice), value, self.lanes)
        elif isinstance(target, ast.Tuple | ast.List):
            star = next((at for at, each in enumerate(target.elts) if isinstance(each, ast.Starred)), None)
            items = list(unpacked(value, len(target.elts) if star is None else None, self.lanes))
            if star is not None:
                end = max(len(items) - len(target.elts) + star + 1, star)
                items[star:end] = [Several(items[star:end], list, self.lanes)]
            for each, item in zip(target.elts, items, strict=True):
                self.assign(each.value if isinstance(each, ast.Starred) else each, item)

    def AugAssign(self, node: ast.AugAssign) -> None:
        target, lanes = node.target, self.lanes
        if isinstance(target, ast.Name):
            self.assign(target, self._changed(self.Name(target), node))
        elif isinstance(target, ast.Attribute):
            owner = self.value(target.value)
            set_attribute(owner, target.attr, self._changed(attribute(owner, target.attr, lanes), node), lanes)
        else:
            owner, key = self.value(target.value), self.value(target.slice)
            set_item(owner, key, self._changed(subscript(owner, key, lanes), node), lanes)

    def _changed(self, old: Any, node: ast.AugAssign) -> Any:
        change = self.value(node.value)
        if type(old) is Numbers:
            return binary(OPERATORS[type(node.op)], old, change, self.lanes)
        options = old.options if type(old) is Choice else [old]
        if isinstance(node.op, ast.Add) and all(type(each) is Several and each.kind is list for each in options):
            self.lanes.batch.call(list.extend, [old, change], {}, self.lanes)
            return old
        for each in options:
            if hasattr(kind := type_of(each), "__setitem__") or kind in (set, frozenset):
                raise GiveUp("it changes a list, a dict or a set in place", shared=not isinstance(each, Varying))
        return binary(OPERATORS[type(node.op)], old, change, self.lanes)

    def If(self, node: ast.If) -> None:
        test = self.test(node.test)
        if type(test) is bool:
            if body := node.body if test else node.orelse:
                self._block(body)
            return
        yes, no = self.split(test)
        if yes is None or no is None:
            self._block(node.body if yes else node.orelse)
            return
        junction, names = Junction(self.lanes, self.source.needed[node]), self.names
        for self.lanes, self.names, body in ((yes, dict(names), node.body), (no, names, node.orelse)):
            self._block(body)
            junction.arrive(self.lanes, self.names)
        self.lanes, self.names = junction.leave()

    def only_where(self, test: Any, go: Callable[[], None]) -> None:
        yes, no = self.split(test)
        if yes and no:
            self._fork([(yes, go), (no, lambda: None)])
        elif yes:
            go()

    def Break(self, node: ast.Break) -> None:
        self._leave_for(self._loops[-1][0])

    def Continue(self, node: ast.Continue) -> None:
        self._leave_for(self._loops[-1][1])

    def While(self, node: ast.While) -> None:
        after, ended = Junction(self.lanes, self.source.needed[node]), Junction(self.lanes, self.source.carried[node])
        ended = ended if node.orelse else after
        walked = self.lanes.batch.walked
        for turn in count():
            self.line = node.lineno
            if not self.lanes:
                break
            if self.lanes.count <= FEW and walked[node] >= MANY and self._hand_over(node, after):
                break
            if turn % _LONG == _LONG - 1 and not self._send_a_scout(node, after):
                break
            walked[node] += self.lanes.count
            if not self._stay_if(self.test(node.test), ended):
                break
            self._turn(node, turn, after)
        if node.orelse:
            self.lanes, self.names = ended.leave()
        self._finish(node, after)

    def _send_a_scout(self, node: ast.While, after: Junction) -> bool:
        """Have Python finish the loop in one lane. Gives whether any are left."""
        everyone, is_first = self.lanes, np.arange(self.lanes.count) == 0
        scout, others = everyone.split(everyone.spread(is_first))
        self.lanes = scout or everyone
        self.lanes = (others or _NOWHERE) if self._hand_over(node, after) else everyone
        return self.lanes is not None

    def _hand_over(self, node: ast.While, after: Junction) -> bool:
        """Have Python finish the loop, if all that it reads can go there and what it sets can come back."""
        if not (rest := rest_of(node, self.source.file)) or rest.sets & (self.source.outside | self.source.captured):
            return False
        known = [self.names.get(name, ABSENT) if name in self.locals else self._outer(name) for name in rest.reads]
        unset = {name for name, value in zip(rest.reads, known, strict=True) if value is ABSENT}
        own = (
            each
            for name, each in zip(rest.reads, known, strict=True)
            if name in self.locals or isinstance(each, Varying)
        )
        if unset & self.source.carried[node] or not all(each is ABSENT or is_handy(each) for each in own):
            return False

        lanes, names = self.lanes, self.names
        results = lanes.batch.each_by_python(rest.function, known, {}, lanes)
        has_ended = lanes.spread(np.array([type(each) is Ended for each in results]))
        ended, returned = lanes.split(has_ended)
        if returned:
            self._returned.append((returned, stacked([each for each in results if type(each) is not Ended], returned)))
        if ended:
            left = [each.names for each in results if type(each) is Ended]
            new = {
                name: stacked([each.get(name, ABSENT) for each in left], ended)
                for name in rest.sets & self.source.needed[node]
            }
            after.arrive(ended, names | new)
        self.lanes = _NOWHERE
        return True

    def _outer(self, name: str) -> Any:
        """A name of a comprehension's own is not there."""
        try:
            return self.outer(name)
        except (AttributeError, ValueError):
            return ABSENT

    def For(self, node: ast.For) -> None:
        after, turns = Junction(self.lanes, self.source.needed[node]), count()

        def visit(item: Any) -> None:
            self.assign(node.target, item)
            self._turn(node, next(turns), after)

        self.iterate(self.value(node.iter), visit)
        self._finish(node, after)

    def _turn(self, node: ast.While | ast.For, turn: int, after: Junction) -> None:
        if turn >= MOST_TURNS:
            self.line = node.lineno
            raise endless_loop()
        again = Junction(self.lanes, self.source.carried[node])
        self._loops.append((after, again))
        self._block(node.body)
        self._loops.pop()
        again.arrive(self.lanes, self.names)
        self.lanes, self.names = again.leave()

    def _finish(self, node: ast.While | ast.For, after: Junction) -> None:
        if self.lanes:
            self._block(node.orelse)
        after.arrive(self.lanes, self.names)
        self.lanes, self.names = after.leave()

    def iterate(self, items: Any, visit: Callable[[Any], None]) -> None:
        """Visit each item in the lanes that have it, for as long as any are left."""
        if type(items) is Stream:
            if items.used:
                raise GiveUp("it uses a generator twice")
            items.used = True
            items.drive(self, visit)
        elif type(items) is Choice:
            self._by_case(items, lambda each: self.iterate(each, visit))
        elif type(items) is Range:
            self._count(items, visit)
        else:
            for item in self._items(items):
                if is_mixed(item) and items.ragged:
                    self._by_case(item, lambda each: None if each is ABSENT else visit(each))
                elif item is not ABSENT:
                    visit(item)
                if not self.lanes:
                    return

    def _by_case(self, choice: Choice, go: Callable[[Any], None]) -> None:
        self._fork([(lanes, partial(go, each)) for lanes, each in cases(choice, self.lanes)])

    def _items(self, items: Any) -> Iterable[Any]:
        if type(items) is FieldList:
            return (read(items.owner, current(items), at, self.lanes) for at in range(items.column.field.length or 0))
        if type(items) is Several:
            return items.items
        if type(items) is Lookup:
            return items.keys
        return (self.lanes.batch.adopted(item, self.lanes) for item in self.lanes.batch.adopted(items, self.lanes))

    def _count(self, span: Range, visit: Callable[[Any], None]) -> None:
        ended = Junction(self.lanes)
        for turn in count():
            number = binary(operator.add, span.start, turn * span.step, self.lanes)
            if not self._stay_if(
                binary(operator.lt if span.step > 0 else operator.gt, number, span.stop, self.lanes), ended
            ):
                break
            if turn >= MOST_TURNS:
                raise endless_loop()
            visit(number)
            if not self.lanes:
                break
        self.lanes, self.names = ended.leave()

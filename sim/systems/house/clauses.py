"""A house rule's `if` and `then`, read into the function that a trial calls at the rule's moment."""

import ast
import math
from collections.abc import Callable, Sequence
from typing import Any

from sim.errors import InputError, quoted, suggestion
from sim.systems.figure import fields_of

from . import actions
from .counters import MOST_COUNT
from .formulas import LIMIT, Formula, FormulaReader, Numbers
from .moments import RECOVERY
from .names import RuleNames

Statement = Callable[[Any, Numbers], tuple[Numbers, bool]]
"""One part of a `then`. Given the figure and the moment's numbers, it gives those and whether it changed anything."""
PlayRule = Callable[[Any, Numbers, int], Numbers]
"""A whole rule, which is also given its place among the ruleset's house rules."""


def read_if(text: str, names: RuleNames) -> Formula:
    reader = FormulaReader(names.rule, text, names.look_up, names.moment.functions, between_lines=" ")
    match reader.statements:
        case [ast.Expr(condition)]:
            return reader.number(condition)
    raise InputError(f"expected a condition such as {names.example} > 2, not {quoted(text)}; == compares")


def read_then(text: str, names: RuleNames) -> tuple[Statement, ...]:
    reader = FormulaReader(names.rule, text, names.look_up, names.moment.functions, between_lines="\n")
    if not reader.statements:
        raise InputError(f"it changes nothing; write something like {names.example} = 0")
    return tuple(_statement(each, reader, names) for each in reader.statements)


def _statement(tree: ast.stmt, reader: FormulaReader, names: RuleNames) -> Statement:
    match tree:
        case ast.Assign([target], new):
            return _assignment(target, new, reader, names)
        case ast.AugAssign(target, sign, step):
            return _assignment(target, ast.copy_location(ast.BinOp(target, sign, step), tree), reader, names)
        case ast.Expr(ast.Call(ast.Name(name), arguments, [])):
            return _action(name, arguments, reader, names)
    raise InputError(f"expected a change such as {names.example} = 0, not {reader.shown(tree)}")


def _assignment(target: ast.expr, tree: ast.expr, reader: FormulaReader, names: RuleNames) -> Statement:
    changeable = {name.lower(): name for name in names.moment.changes}
    match target:
        case ast.Name(name) if name in changeable:
            return _set_number(changeable[name], reader.number(tree), names)
        case ast.Attribute(ast.Name(whose), name) if name in names.counters:
            return _set_counter(names.figure(whose), name, reader.number(tree), names)
        case ast.Attribute(ast.Name(whose), name) if name in (keys := _changeable_keys(names.system)):
            return _set_key(names.figure(whose), name, keys[name], reader.number(tree), names)
        case ast.Attribute():
            advice = (
                "a rule can change counters, and a figure's own keys that are a number or yes or no and are not "
                "rolled. To change his gear, keep a counter, as the recipe for armor that wears does"
            )
            raise InputError(f"{reader.shown(target)} cannot be changed; {advice}")
    known = [*changeable, *(f"target.{name}" for name in names.counters)] or ["a counter or a key of a figure"]
    raise InputError(
        f"{reader.shown(target)} cannot be changed {names.where}; {suggestion(getattr(target, 'id', ''), known)}"
    )


def _set_number(name: str, new: Formula, names: RuleNames) -> Statement:
    rule, kind, most = names.rule, names.moment.changes[name], names.moment.most.get(name, LIMIT)

    def statement(me: Any, numbers: Numbers) -> tuple[Numbers, bool]:
        number = _stored(new.value(me, numbers), kind, most, rule, name)
        me.note(me._log and _trace_line(rule, name, numbers[name], number))
        return {**numbers, name: number}, number != numbers[name]

    return statement


def _set_counter(whose: Callable[..., Any], name: str, new: Formula, names: RuleNames) -> Statement:
    rule, place = names.rule, names.counters.index(name)

    def statement(me: Any, numbers: Numbers) -> tuple[Numbers, bool]:
        who, number = whose(me, numbers), _stored(new.value(me, numbers), int, MOST_COUNT, rule, name)
        before = who._place.counters[place]
        who.note(me._log and _trace_line(rule, name, before, number))
        who._place.counters[place] = number
        if number != before:
            me._trial.could_differ = True
        return numbers, number != before

    return statement


def _set_key(whose: Callable[..., Any], name: str, kind: type, new: Formula, names: RuleNames) -> Statement:
    """A key stays within the range that a study may give it, except that it may always fall to 0."""
    rule, limits = names.rule, names.system.sheet.model_fields[name].metadata
    least = min(0, next((each.ge for each in limits if hasattr(each, "ge")), -LIMIT))
    most = next((each.le for each in limits if hasattr(each, "le")), LIMIT)
    names.keys_changed.add(name)

    def statement(me: Any, numbers: Numbers) -> tuple[Numbers, bool]:
        who, wanted = whose(me, numbers), new.value(me, numbers)
        number = _stored(wanted if kind is bool else min(max(wanted, least), most), kind, LIMIT, rule, name)
        before = getattr(who, name)
        who.note(me._log and _trace_line(rule, name, before, number))
        setattr(who, name, number)
        return numbers, number != before

    return statement


def _changeable_keys(system: Any) -> dict[str, type]:
    fields = (each for each in fields_of(system.figure).values() if each.how.key and not each.how.rolled_from)
    return {each.name: each.kind for each in fields if each.kind is not object and not each.length}


def _stored(number: Any, kind: type, most: float, rule: str, name: str) -> Any:
    """A fraction that is stored in a whole number is rounded down."""
    if not -most <= number <= most:
        raise InputError(f"the house rule {rule} takes {name} past its limit of {most:,}")
    return math.floor(number) if kind is int else kind(number)


def _trace_line(rule: str, name: str, before: float, after: float) -> str:
    old, new = (str(each).lower() if isinstance(each, bool) else f"{round(each, 2):,.15g}" for each in (before, after))
    return f"house rule {rule}: {name} " + (f"stays {old}" if before == after else f"goes from {old} to {new}")


def _action(name: str, arguments: Sequence[ast.expr], reader: FormulaReader, names: RuleNames) -> Statement:
    if name not in (known := [*actions.BY_POINTS, *actions.ON_A_FIGURE]):
        raise InputError(f"there is no action {quoted(name)}; {suggestion(name, known)}")
    if names.moment is RECOVERY and name not in ("kill", "maim"):
        raise InputError(f"it is too late to {name} at recovery; change days, or use kill or maim")
    takes_points = name in actions.BY_POINTS
    if len(arguments) != 1 + takes_points or not isinstance(figure := arguments[0], ast.Name):
        raise InputError(f"write {name}(target, 2)" if takes_points else f"write {name}(target)")
    rule, whose, amounts = names.rule, names.figure(figure.id), tuple(map(reader.number, arguments[1:]))
    act: Any = actions.by_points(names.system, name) if takes_points else actions.ON_A_FIGURE[name]

    def statement(me: Any, numbers: Numbers) -> tuple[Numbers, bool]:
        who, points = whose(me, numbers), [math.floor(each.value(me, numbers)) for each in amounts]
        who.note(f"house rule {rule}: {name} {points[0]}" if takes_points else f"house rule {rule}: {name}")
        return numbers, act(who, *points)

    return statement


def whole_rule(condition: Formula, statements: Sequence[Statement], names: RuleNames) -> PlayRule:
    """The rule fires if he has a use left, any attacker or ally that it names is there, and the condition holds."""
    name = names.rule
    others = tuple(each for each in ("attacker", "ally") if each in names.read and each in names.moment.reads)

    def play(me: Any, numbers: Numbers, place: int) -> Numbers:
        uses, spent = me._rules.house.values[name, "uses"], me._place.spent
        if any(numbers[each] is None for each in others) or (uses < math.inf and spent[place] >= uses):
            return numbers
        if condition.value(me, numbers):
            if uses < math.inf:
                spent[place] += 1
                me._trial.could_differ = True
            me._trial.fired[place] += 1
            took_effect = False
            for statement in statements:
                numbers, has_changed = statement(me, numbers)
                took_effect |= has_changed
            me._trial.took_effect[place] += took_effect
        return numbers

    return play

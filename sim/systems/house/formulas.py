"""The formulas in a house rule. Python's parser reads the text, and only what `FormulaReader` lists is accepted."""

import ast
import math
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from inspect import signature
from itertools import accumulate, pairwise
from operator import add, eq, floordiv, ge, gt, le, lt, mul, ne, sub, truediv
from typing import Any, NamedTuple, get_args

from sim.dice import Expression, parse
from sim.dice.notation import DASHES
from sim.errors import InputError, quoted, suggestion

LIMIT = 10**15
"""The largest size of any number in a house rule."""
MOST_DEPTH = 20

Numbers = dict[str, Any]
"""What a ruleset passes to a moment, by name."""

_AS_TYPED = DASHES | str.maketrans(
    {"×": "*", "÷": "/", "≥": ">=", "≤": "<=", "≠": "!=", "\u2018": "'", "\u2019": "'", "“": '"', "”": '"'}
)
_ARITHMETIC = {ast.Add: add, ast.Sub: sub, ast.Mult: mul, ast.Div: truediv, ast.FloorDiv: floordiv}
_COMPARISONS: dict[type, Any] = {ast.Eq: eq, ast.NotEq: ne, ast.Lt: lt, ast.LtE: le, ast.Gt: gt, ast.GtE: ge}
_AMONG = {
    ast.In: lambda word, words: word in words,
    ast.NotIn: lambda word, words: word not in words,
}
_FUNCTIONS = {"min": min, "max": max, "abs": abs, "roll": None}
_NUMBERS = (bool, int, float)
_TOO_DEEP = f"it is nested past the limit of {MOST_DEPTH}"
_ALLOWED = "a rule has + - * / //, comparisons, and, or, not, x if c else y, min, max, abs and roll"


class Formula(NamedTuple):
    """A part of a house rule's text that has a value."""

    kind: Any
    value: Callable[[Any, Numbers], Any]
    """Works it out in a trial, given the figure that the moment happens to and the moment's numbers."""
    word: str | None = None
    """Set if it is a word in quotes."""
    choices: tuple[str, ...] = ()
    """The words that it can be or hold, where they are known."""


def constant(value: Any) -> Formula:
    kind = Expression if isinstance(value, Expression) else type(value)
    return Formula(kind, lambda me, numbers: value, value if kind is str else None)


class FormulaReader:
    """Reads one `if` or `then`. It checks names and types, so that what it accepts can fail only by its numbers."""

    def __init__(
        self,
        rule: str,
        text: str,
        look_up: Callable[..., Formula],
        functions: Mapping[str, Callable[..., int]],
        between_lines: str,
    ) -> None:
        self._rule, self._look_up, self._functions, self._depth = rule, look_up, functions, 0
        lines = text.translate(_AS_TYPED).lower().splitlines()
        self._text = between_lines.join(" ".join(line.partition("#")[0].split()) for line in lines).strip()
        if max(accumulate((each == "(") - (each == ")") for each in self._text), default=0) > MOST_DEPTH:
            raise InputError(_TOO_DEEP)
        try:
            with warnings.catch_warnings(action="ignore"):
                self.statements = ast.parse(self._text).body
        except (RecursionError, MemoryError):  # the parser's two ways to say that its stack is full
            raise InputError(_TOO_DEEP) from None
        except (SyntaxError, ValueError):
            raise InputError(f"cannot read {quoted(text)}; {_syntax_hint(self._text)}") from None

    def shown(self, tree: ast.AST) -> str:
        """A part of the text, in quotes for a message."""
        return quoted(ast.get_source_segment(self._text, tree))

    def number(self, tree: ast.expr) -> Formula:
        """A formula that must give a number, or true or false."""
        if (found := self._formula(tree)).kind in _NUMBERS:
            return found
        hints = {str: "compare a word with == or !=, each time in full", Expression: "put dice inside roll(...)"}
        raise InputError(f"{self.shown(tree)} is no number; {hints.get(found.kind, 'it is a list')}")

    def _formula(self, tree: ast.expr) -> Formula:
        match tree:
            case ast.Name() | ast.Attribute():
                return self._name(tree)
            case ast.Constant(int() | float() as size) if size > LIMIT:
                raise InputError(f"{self.shown(tree)} is past the limit of {LIMIT:,}")
            case ast.Constant(int() | float() | str() as value):
                return constant(value)
        if self._depth == MOST_DEPTH:
            raise InputError(_TOO_DEEP)
        self._depth += 1
        found = self._operation(tree)
        self._depth -= 1
        return found

    def _operation(self, tree: ast.expr) -> Formula:
        match tree:
            case ast.BinOp():
                return self._arithmetic(tree)
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                step = ast.Sub() if isinstance(sign, ast.USub) else ast.Add()
                return self._arithmetic(ast.BinOp(ast.Constant(0), step, operand))
            case ast.UnaryOp(ast.Not(), operand):
                number = self.number(operand)
                return Formula(bool, lambda me, numbers: number.value(me, numbers) == 0)
            case ast.BoolOp():
                return self._logic(tree)
            case ast.Compare():
                return self._comparison(tree)
            case ast.IfExp():
                return self._choice(tree)
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(name, arguments)
        raise self._not_allowed(tree)

    def _not_allowed(self, tree: ast.expr) -> InputError:
        return InputError(f"{self.shown(tree)} is not allowed; {_ALLOWED}")

    def _name(self, tree: ast.expr) -> Formula:
        steps, owner = list[str](), tree
        while isinstance(owner, ast.Attribute):
            steps, owner = [owner.attr, *steps], owner.value
        if not isinstance(owner, ast.Name):
            raise self._not_allowed(tree)
        return self._look_up(owner.id, *steps)

    def _arithmetic(self, tree: ast.expr) -> Formula:
        """A run of signs is one formula, worked from left to right, so a long sum is no deeper than a short one."""
        steps = []
        while isinstance(tree, ast.BinOp):
            if type(tree.op) not in _ARITHMETIC:
                raise self._not_allowed(tree)
            steps.append((_ARITHMETIC[type(tree.op)], tree.right))
            tree = tree.left
        rule, first = self._rule, self.number(tree)
        rest = tuple((sign, self.number(each)) for sign, each in reversed(steps))

        def value(me: Any, numbers: Numbers) -> Any:
            total = first.value(me, numbers)
            for sign, operand in rest:
                number = operand.value(me, numbers)
                if sign in (truediv, floordiv) and number == 0:
                    raise InputError(f"the house rule {rule} divides by zero")
                total = sign(total, number)
                if not -LIMIT <= total <= LIMIT:
                    raise InputError(f"the house rule {rule} works out a number past the limit of {LIMIT:,}")
            return total

        has_fractions = first.kind is float or any(sign is truediv or each.kind is float for sign, each in rest)
        return Formula(float if has_fractions else int, value)

    def _logic(self, tree: ast.BoolOp) -> Formula:
        """`and` or `or`. As in Python, it gives the value at which it stops."""
        operands = tuple(map(self.number, tree.values))
        kind, is_and = _widest(operands), isinstance(tree.op, ast.And)

        def value(me: Any, numbers: Numbers) -> Any:
            found = kind(operands[0].value(me, numbers))
            for operand in operands[1:]:
                if bool(found) == is_and:
                    found = kind(operand.value(me, numbers))
            return found

        return Formula(kind, value)

    def _comparison(self, tree: ast.Compare) -> Formula:
        signs = [(_COMPARISONS | _AMONG).get(type(each)) for each in tree.ops]
        if not all(signs):
            raise InputError(f"{self.shown(tree)} is not allowed; compare with == or !=")
        sides = [self._formula(each) for each in (tree.left, *tree.comparators)]
        for sign, (left, right) in zip(signs, pairwise(sides), strict=True):
            if not _can_compare(left, sign, right):
                problem = "compare numbers with numbers, and words with words by == or !="
                raise InputError(f"{self.shown(tree)} cannot be decided; {problem}")
            _refuse_misspelt(left, right)
            _refuse_misspelt(right, left)
        first, rest = sides[0], tuple[Any, ...](zip(signs, sides[1:], strict=True))

        def value(me: Any, numbers: Numbers) -> bool:
            left = first.value(me, numbers)
            for sign, operand in rest:
                right = operand.value(me, numbers)
                if not sign(left, right):
                    return False
                left = right
            return True

        return Formula(bool, value)

    def _choice(self, tree: ast.IfExp) -> Formula:
        if_so, if_not = self._formula(tree.body), self._formula(tree.orelse)
        if not _can_compare(if_so, eq, if_not):
            raise InputError(f"{self.shown(tree)} must choose between two numbers, or two words")
        kind, test = _widest([if_so, if_not]), self.number(tree.test)

        def value(me: Any, numbers: Numbers) -> Any:
            return kind(if_so.value(me, numbers)) if test.value(me, numbers) else kind(if_not.value(me, numbers))

        return Formula(kind, value)

    def _call(self, name: str, trees: Sequence[ast.expr]) -> Formula:
        if name in self._functions:
            return self._call_of_the_moment(name, trees)
        if name not in _FUNCTIONS:
            raise InputError(
                f"there is no function {quoted(name)}; {suggestion(name, [*_FUNCTIONS, *self._functions])}"
            )
        function: Any = _FUNCTIONS[name]
        if name in ("min", "max") and len(trees) > 1:
            operands = tuple(map(self.number, trees))
            kind = _widest(operands)
            return Formula(kind, lambda me, numbers: function([kind(each.value(me, numbers)) for each in operands]))

        only = self._formula(trees[0]) if len(trees) == 1 else constant(None)
        if name == "roll":
            dice, roll_name = only if only.word is None else constant(parse(only.word)), f"house rule {self._rule}"
            if dice.kind is not Expression:
                raise InputError("roll takes dice in quotes, as in roll('1d6')")
            return Formula(int, lambda me, numbers: me.roll(dice.value(me, numbers), roll_name))
        if name == "abs":
            if only.kind not in _NUMBERS:
                raise InputError("abs takes one number")
            kind = float if only.kind is float else int
        elif only.kind in (list[int], list[float]):
            (kind,) = get_args(only.kind)
        else:
            raise InputError(f"{name} takes two numbers or more, as in {name}(roll('1d6'), 3)")
        return Formula(kind, lambda me, numbers: function(only.value(me, numbers)))

    def _call_of_the_moment(self, name: str, trees: Sequence[ast.expr]) -> Formula:
        function, roll_name = self._functions[name], f"house rule {self._rule}"
        wanted = list(signature(function).parameters)[2:]
        if len(trees) != len(wanted):
            raise InputError(f"write {name}({', '.join(wanted)})")
        first, second = map(self.number, trees)

        def value(me: Any, numbers: Numbers) -> int:
            return function(me, roll_name, math.floor(first.value(me, numbers)), math.floor(second.value(me, numbers)))

        return Formula(int, value)


def _widest(operands: Sequence[Formula]) -> Any:
    """The one type that holds the values of all these formulas."""
    return max((each.kind for each in operands), key=[*_NUMBERS, str].index)


def _can_compare(left: Formula, sign: Any, right: Formula) -> bool:
    if sign in _AMONG.values():
        return left.kind is str and right.kind == list[str]
    if left.kind is right.kind is str:
        return sign in (eq, ne)
    return left.kind in _NUMBERS and right.kind in _NUMBERS


def _refuse_misspelt(word: Formula, known: Formula) -> None:
    """A word that is none of a key's choices would silently never match."""
    if known.choices and word.word is not None and word.word not in known.choices:
        raise InputError(f"{quoted(word.word)} is not a choice; {suggestion(word.word, known.choices)}")


def _syntax_hint(text: str) -> str:
    unquoted = re.sub(r"'[^']*'|\"[^\"]*\"", "", text)
    if dice := re.search(r"\b[0-9]{1,4}d[0-9]{1,4}", unquoted):
        return f"dice are written roll('{dice[0]}')"
    if unquoted.count("(") != unquoted.count(")"):
        return "its brackets do not match"
    word = r"\b(?!(?:and|or|not|if|else|in|is|true|false)\b)[a-z_]+\b"
    if spaced := re.search(f"{word} {word}", unquoted):
        return f"{quoted(spaced[0])} is two words, and a name has no spaces"
    has_one_equals = re.search("(?<![=!<>])=(?!=)", unquoted)
    return "== compares, = changes, and ; comes between changes" if has_one_equals else _ALLOWED

"""Read dice as rulebooks print them."""

import re
from functools import cache, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from sim.arrays import LARGEST
from sim.errors import InputError, quoted

from . import faces
from .expression import Chain, Dice, Expression, Number

if TYPE_CHECKING:
    from lark import Lark

MOST_DICE = 1000
MOST_CHARACTERS = 1000
MOST_NESTING = 20

DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212\ufe63\uff0d", "-"))

_DICE = re.compile(
    r"([0-9]*)d([0-9]+|%|f)"
    r"(!|ro?[0-9]+)?"  # exploding, or rerolling a face
    r"(?:(k[hl]?|d[hl]|d(?=[0-9]))([0-9]*)| ?([<>]=) ?([0-9]+))?"  # keeping or dropping some, or counting them
)
_COMMON = re.compile(r"(?:([0-9]*d[0-9]+)|([0-9]+))(?:([-+x])([0-9]+))?")
_GRAMMAR = rf"""
    ?sum: product (SIGN product)*       -> chain
    ?product: signed (TIMES signed)*    -> chain
    ?signed: atom | SIGN atom           -> sign
    ?atom: DICE -> dice | NUMBER -> number | "exceptional" -> exceptional
         | "(" sum ")" | PICK "(" sum ("," sum)+ ")" -> pick
    DICE.2: /{_DICE.pattern}/
    NUMBER: /[0-9]+/
    SIGN: "+" | "-"
    TIMES: "x" | "/"
    PICK: "max" | "min"
    %ignore " "
"""
_SYMBOLS = DASHES | str.maketrans({"*": "x", "×": "x", "÷": "/", "≥": ">=", "≤": "<="})


@lru_cache(maxsize=4096)
def parse(text: str) -> Expression:
    """The expression that `text` writes.

    >>> str(parse("1D4 × 10")), parse("4d6dl1").bounds
    ('1d4x10', (3, 18))
    """
    try:
        expression = _read(_checked(plain(text)))
        if expression is not None:
            _ = expression.bounds  # refuses a total that could overflow
            return expression
    except InputError as error:
        raise InputError(f"cannot roll {quoted(text)}: {error}") from None
    raise InputError(f"cannot read {quoted(text)} as dice; write them like 2d6+1, 1d4x10 or 4d6kh3")


def _read(text: str) -> Expression | None:
    """The commonest dice need no grammar, and building it would add a tenth to a small run."""
    build = _Builder()
    if text == "exceptional":
        return build.exceptional([])
    if common := _COMMON.fullmatch(text):
        dice, number, sign, modifier = common.groups()
        first = build.dice([dice]) if dice else build.number([number])
        return build.chain([first, sign, build.number([modifier])]) if sign else first

    from lark import LarkError

    try:
        return _parser().parse(text)  # type: ignore[return-value]
    except LarkError:
        return None


def plain(text: str) -> str:
    """One spelling for each letter, symbol and space."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"the limit is {MOST_CHARACTERS:,} characters")
    return " ".join(text.translate(_SYMBOLS).lower().split())


def _checked(text: str) -> str:
    """Refuses what is too big, or could be read in two ways."""
    if " or " in text:
        raise InputError("it offers a choice; pick one, or sweep both")
    if re.fullmatch(r"[0-9]+ ?- ?[0-9]+", text):
        raise InputError("a range does not say which dice make it; write the dice, such as 2d6 for 2-12")
    if re.search(r"[<>] ?[0-9]", text):
        raise InputError("dice tools differ on whether > includes the number; write >= or <=")
    if max(accumulate((c == "(") - (c == ")") for c in text), default=0) > MOST_NESTING:
        raise InputError(f"the limit is a nesting of {MOST_NESTING} brackets")
    if sum(int(match[1] or 1) for match in _DICE.finditer(text)) > MOST_DICE:
        raise InputError(f"the limit is {MOST_DICE:,} dice")
    return text


class _Builder:
    """Builds an expression from the grammar's rules, by their names."""

    def chain(self, parts: list[Any]) -> Expression:
        first, rest = parts[0], tuple(zip(map(str, parts[1::2]), parts[2::2], strict=True))
        for sign, term in rest:
            if sign == "/" and (isinstance(first, Number) or not isinstance(term, Number) or term.value < 1):
                raise InputError("a slash divides dice by a whole number; if it offers a choice, pick one")
        return Chain(first, rest) if rest else first

    def pick(self, parts: list[Any]) -> Expression:
        function, first, *others = parts
        return Chain(first, tuple((str(function), term) for term in others))

    def sign(self, parts: list[Any]) -> Expression:
        sign, term = parts
        if sign == "+":
            return term
        return Number(-term.value) if isinstance(term, Number) else Chain(term, (("x", Number(-1)),))

    def number(self, parts: list[str]) -> Expression:
        if int(parts[0]) > LARGEST:
            raise InputError("a number passes the limit of 2^53")
        return Number(int(parts[0]))

    def exceptional(self, parts: list[str]) -> Expression:
        return Dice("exceptional", 1, faces.exceptional(), keep=1)

    def dice(self, parts: list[str]) -> Expression:
        [(how_many, sides, again, rule, picked, test, target)] = _DICE.findall(parts[0])
        count, sides = int(how_many or 1), "100" if sides == "%" else sides
        die, written = _die(sides, again), f"{count}d{'F' if sides == 'f' else int(sides)}{again}"
        if test:
            die, written = faces.counting(die, int(target), test == ">="), f"{written}{test}{target}"
        keep = count
        if rule:
            keep = int(picked or 1) if rule[0] == "k" else count - int(picked or 1)
        if not 1 <= keep <= count:
            raise InputError("it must roll and keep at least one die, and keep no more than it rolls")
        highest = rule not in ("kl", "dh")
        if keep < count:
            written += f"k{'h' if highest else 'l'}{keep}"
        return Dice(written, count, die, keep, highest)


def _die(sides: str, again: str) -> faces.Die:
    if sides == "f":
        if again:
            raise InputError("a Fudge die is never rolled again")
        return faces.FUDGE
    if again == "!":
        return faces.exploding(int(sides))
    if again:
        return faces.rerolling(int(sides), int(again.lstrip("ro")), once="o" in again)
    return faces.fair(int(sides))


@cache
def _parser() -> "Lark":
    from lark import Lark  # workers get their dice already parsed, and start sooner without this

    return Lark(_GRAMMAR, start="sum", parser="lalr", transformer=_Builder())

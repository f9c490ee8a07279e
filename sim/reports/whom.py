"""Whom a house rule affects, as far as its text shows: one side, or both."""

import ast
import re
from collections.abc import Sequence

from sim.play import Setup
from sim.systems.house.formulas import FormulaReader
from sim.systems.house.moments import BREATHER
from sim.systems.house.rules import HouseRule

_A_SIDE = re.compile(r"(target|attacker)\.side ([=!])= '([ab])'")
_A_COUNT = re.compile(r"\w+\.(\w+)(?: > \d+| (?:>=|==) [1-9]\d*)?")
_A_RESET = re.compile(r"\w+\.(\w+) (?:= 0|-= \d+)")
_THE_PARTY = ("a", "")
BOTH_SIDES = "It applies to both sides"


def whom_it_affects(parts: Sequence[HouseRule], setup: Setup) -> str:
    """A sentence on a rule in one or more parts. It is empty if that depends on who has a counter, or is a hero."""
    counters = {each.name for each in setup.rules.house.counters if not each.start}
    leading = [each for each in parts if _side_of(each) or not _only_follows(each, counters)]
    limits = {_THE_PARTY if each.names.moment is BREATHER else _side_of(each) for each in leading}
    if not (limits and setup.scenario.fights):
        return ""
    sides = {limit[0] for limit in limits if limit}
    if not sides:
        return "" if any(each.names.keys_read & {"side", "hero"} for each in parts) else BOTH_SIDES
    if len(sides) > 1:
        return "It treats the two sides differently"
    role, *others = {limit[1] for limit in limits if limit}
    return f"{'Part of it' if None in limits else 'It'} applies only to {'' if others else role}{setup.name_of(*sides)}"


def _side_of(rule: HouseRule) -> tuple[str, str] | None:
    """The side that a rule is limited to, and the words for its role if the moment has two figures."""
    for found in filter(None, map(_A_SIDE.fullmatch, _requirements(rule))):
        who, sign, side = found.groups()
        role = "attacks by " if who == "attacker" else "attacks on "
        return side if sign == "=" else "ab".replace(side, ""), role if "attacker" in rule.names.moment.figures else ""
    return None


def _only_follows(rule: HouseRule, counters: set[str]) -> bool:
    """Whether a part waits for a counter to rise from 0, or only brings it down. Then it is for whoever has it."""
    waits = (_A_COUNT.fullmatch(each) for each in _requirements(rule))
    resets = (_A_RESET.fullmatch(ast.unparse(each)) for each in _parsed(rule, rule.then, "\n"))
    return any(each and each[1] in counters for each in waits) or all(each and each[1] in counters for each in resets)


def _requirements(rule: HouseRule) -> list[str]:
    """The tests in its `if` that must all hold, in one spelling."""
    match _parsed(rule, rule.condition, " "):
        case [ast.Expr(ast.BoolOp(ast.And(), tests))]:
            return [*map(ast.unparse, tests)]
        case whole:
            return [*map(ast.unparse, whole)]


def _parsed(rule: HouseRule, text: str, between_lines: str) -> list[ast.stmt]:
    return FormulaReader(rule.name, text, rule.names.look_up, {}, between_lines).statements

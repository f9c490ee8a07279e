"""Find the chains of steps that follow from one small number, such as a score's modifier. Each can be one look-up."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

from .builder import FOLDS
from .ranges import is_whole
from .steps import Step, Var

_REACH = 128
"""A chain's key is within so much of 0, or else is only compared with numbers that are."""
_COMPARISONS = ("lt", "le", "eq", "ne")
_RULES: dict[str, Callable[..., Any]] = FOLDS | {
    "select": lambda test, if_so, if_not: if_so if test else if_not,
    "within": lambda number, least, most: min(max(number, least), most),
}


@dataclass(eq=False)
class StepChain:
    key: Var
    links: frozenset[Var]
    rule: Callable[..., Any]
    inputs: list[Any]
    """Of its last step: shorter chains, and constants."""

    @cached_property
    def values(self) -> list[int]:
        """What it comes to for each key within reach. A key beyond either end gives the same as that end."""
        if not self.links:
            return list(_keys(self.key))
        return list(map(self.rule, *(each.values if type(each) is StepChain else repeat(each) for each in self.inputs)))

    def table(self) -> tuple[int, list[int]]:
        """The least key that it needs, and its values from there. If the key must be clamped, like ends are cut off."""
        keys, values = _keys(self.key), self.values
        changes = [at for at in range(1, len(values)) if values[at] != values[at - 1]] or [1]
        start = changes[0] - 1 if self.key.low < keys.start else 0
        stop = changes[-1] + 1 if self.key.high >= keys.stop else len(values)
        padding = keys[start] if 0 < keys[start] < _REACH else 0  # so that the key can be the index
        return keys[start] - padding, [values[start]] * padding + values[start:stop]


class Chains(dict[Var, StepChain]):
    """The chain that ends in each number, if any does."""

    def follow(self, step: Step) -> StepChain | None:
        """Add a step to the chain of its inputs, if they have just one."""
        op, result = step.op, step.result
        if not (result and is_whole(result) and (op in _RULES or op == "look_up") and all(map(is_whole, step.inputs))):
            return None
        is_compared = op in _COMPARISONS and any(type(each) is not Var and abs(each) < _REACH for each in step.inputs)
        inputs = [self.get(each) or _begun(each, is_compared) if type(each) is Var else each for each in step.inputs]
        chains = [each for each in inputs if type(each) is StepChain]
        if None in inputs or len({each.key for each in chains}) != 1:
            return None
        rule = _RULES.get(op) or (lambda index: step.detail.item(min(max(index, 0), len(step.detail) - 1)))
        self[result] = StepChain(
            chains[0].key, frozenset([result]).union(*(each.links for each in chains)), rule, inputs
        )
        return self[result]


def _keys(key: Var) -> range:
    return range(max(key.low, -_REACH), min(key.high, _REACH) + 1)


def _begun(key: Var, is_compared: bool) -> StepChain | None:
    is_small = key.low >= -_REACH and key.high <= _REACH
    return (
        StepChain(key, frozenset(), int, []) if key.kind is int and _keys(key) and (is_small or is_compared) else None
    )

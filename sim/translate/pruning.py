"""Drop the steps whose results nothing needs, and flatten branches that cost less than choosing between them."""

from collections import defaultdict
from typing import Any

from .ranges import range_of
from .steps import Block, Carried, If, Loop, Program, Step, Var, kind_of

_MOST_TO_FLATTEN = 20
_COSTS = {"load": 7, "look_up": 3, "select": 2, "within": 3, "mix": 5, "top": 5, "div": 6, "mod": 6} | dict.fromkeys(
    ("store", "sort", "ask", "rank", "log", "fmod"), _MOST_TO_FLATTEN + 1
)


def prune(program: Program) -> None:
    """Keep only the outputs, the steps that can fail, any `while` loop, and all that those need."""
    needs: dict[Any, list[Any]] = defaultdict(list)
    pending: list[Any] = list(program.outputs.values())
    _list_needs(program.body, None, needs, pending)
    needed = set()
    while pending:
        if (thing := pending.pop()) in needs:
            needed.add(thing)
            pending += needs.pop(thing)
    program.body = _kept(program.body, needed)


def _list_needs(block: Block, parent: Any, needs: dict[Any, list[Any]], roots: list[Any]) -> None:
    for node in block:
        if isinstance(node, Step):
            needs[node] = [parent, *node.inputs]
            if node.reason:
                roots.append(node)
            if node.op == "store":
                needs[node.detail].append(node)
            elif node.op == "sort":
                needs[node] += node.detail[:-1]
                needs[node.detail[-1]].append(node)
            elif node.result:
                needs[node.result] = [node, node.detail] if node.op == "load" else [node]
        elif isinstance(node, If):
            needs[node] = [parent, node.test]
            for result, if_so, if_not in node.joins:
                needs[result] = [node, if_so, if_not]
            _list_needs(node.then + node.otherwise, node, needs, roots)
        else:
            needs[node] = [parent, node.count, node.enters, node.goes_on]
            if node.reason:
                roots.append(node)
            for inside, first, next_, after in node.carried:
                for each in filter(None, (inside, after)):
                    needs[each] = [node, first, next_]
            _list_needs(node.body, node, needs, roots)


def _kept(block: Block, needed: set[Any]) -> Block:
    kept = [node for node in block if node in needed]
    for node in kept:
        if isinstance(node, If):
            node.then, node.otherwise = _kept(node.then, needed), _kept(node.otherwise, needed)
            node.joins = [each for each in node.joins if each.result in needed]
        elif isinstance(node, Loop):
            node.body = _kept(node.body, needed)
            node.carried = [
                Carried(inside if inside in needed else None, first, next_, after if after in needed else None)
                for inside, first, next_, after in node.carried
                if inside in needed or after in needed
            ]
    return kept


def flatten(block: Block) -> Block:
    """A short branch that changes nothing is worked out for every trial. If both are, `select` joins them."""
    flat: Block = []
    for node in block:
        if isinstance(node, Loop):
            node.body = flatten(node.body)
        elif isinstance(node, If):
            node.then = _hoisted(flatten(node.then), node.test, False, flat)
            node.otherwise = _hoisted(flatten(node.otherwise), node.test, True, flat)
            if not (node.then or node.otherwise):
                flat += [Step("select", result, (node.test, *values)) for result, *values in node.joins]
                continue
        flat.append(node)
    return flat


def _hoisted(branch: Block, test: Var, is_otherwise: bool, before: Block) -> Block:
    """Move a branch's steps to before its `if`, if they are few and harmless. Gives what is left of it."""
    steps = [each for each in branch if isinstance(each, Step)]
    if len(steps) < len(branch) or sum(_COSTS.get(each.op, 1) for each in steps) > _MOST_TO_FLATTEN:
        return branch
    for step in steps:
        if step.reason:  # the trials that would not have come to it are given something that passes
            given, passing = step.inputs[0], True if step.op == "check" else step.result.low  # type: ignore[union-attr]
            stand_in = Var(kind_of(given), min(range_of(given)[0], passing), max(range_of(given)[1], passing))
            before.append(Step("select", stand_in, (test, *((passing, given) if is_otherwise else (given, passing)))))
            step.inputs = stand_in, *step.inputs[1:]
        before.append(step)
    return []

"""Where trials play in step, a number that is the same for them all need only be worked out once."""

from collections.abc import Collection
from typing import Any

from sim.translate.steps import Atom, Block, If, Program, Step, Var


def varying_in(program: Program, sources: Collection[str]) -> set[Var]:
    """The numbers that may differ among the trials in play where they are worked out. `sources` are the ops that do."""
    varying: set[Any] = set()

    def mark(result: Var | None, *inputs: Atom) -> None:
        if result and not varying.isdisjoint(inputs):
            varying.add(result)

    def survey(block: Block) -> None:
        for node in block:
            if isinstance(node, Step):
                if node.op != "any":
                    mark(node.result, *node.inputs, "always" if node.op in sources else None)
            elif isinstance(node, If):
                survey(node.then + node.otherwise)
                for result, *values in node.joins:
                    mark(result, node.test, *values)
            else:
                survey(node.body)
                for inside, first, next_, after in node.carried:
                    mark(inside, first, next_)
                    mark(after, first, next_, node.enters, node.goes_on)

    size = len(varying := {"always"}) - 1
    while len(varying) > size:
        size = len(varying)
        survey(program.body)
    return varying

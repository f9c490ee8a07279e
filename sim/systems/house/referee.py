"""Apply house rules in play, and count how often each fires."""

import math
from operator import itemgetter
from typing import Any

import numpy as np

from sim.batch import Lanes, array_of, batched_as, sequence
from sim.errors import quoted, suggestion
from sim.systems.fields import Declared, Field

from .moments import moments_of
from .nodes import Numbers
from .rules import HouseRule


def _count_for_all(lanes: Lanes, referee: "Referee", place: int, me: Any) -> None:
    counts = referee.fired[place]
    np.add.at(counts, array_of(me.rows, lanes) % len(counts), counts.dtype.type(1))


class Referee:
    """For one block of trials. Their house rules have the same text, and may differ in their uses and numbers."""

    def __init__(self, rules: Any, trials: int) -> None:
        self.moments = moments_of(type(rules))
        self.at = {
            when: tuple((place, rule) for place, rule in enumerate(rules.house) if rule.when == when)
            for when in self.moments
        }
        """The rules of each moment, with their places among all."""
        self._declared = {when: {**each.changes, **each.reads} for when, each in self.moments.items()}
        self._unchanged = {when: itemgetter(*each.changes) for when, each in self.moments.items()}
        self.fired = np.zeros((len(rules.house), trials), np.int32)
        """By all of a trial's figures, in all its games."""
        self.fields = {"_spent": Field("_spent", list[int], Declared([0] * max(len(rules.house), 1)))}
        """In place of the figure's own, which cannot know how many rules there are."""

    def moment(self, when: str, me: Any, numbers: Numbers) -> Any:
        """See `Figure.house_rules`."""
        self._check(when, numbers)
        if self.at[when]:
            return self._apply(when, me, **numbers)
        return self._unchanged[when](numbers)

    def moment_for_all(self, lanes: Lanes, when: str, me: Any, numbers: Numbers) -> Any:
        """The same in a batch."""
        self._check(when, numbers)
        if self.at[when]:
            return lanes.batch.call(self._apply, [when, me], numbers, lanes)
        unchanged = self._unchanged[when](numbers)
        return unchanged if len(self.moments[when].changes) == 1 else sequence(list(unchanged), tuple, lanes)

    def _check(self, when: str, numbers: Numbers) -> None:
        """That a ruleset calls a moment as it declared it."""
        if when not in self.moments:
            raise ValueError(f"{quoted(when)} is none of the moments; {suggestion(str(when), self.moments)}")
        if numbers.keys() != (declared := self._declared[when]).keys():
            raise TypeError(f"the moment {when} takes {', '.join(f'{name}=...' for name in declared)}")

    def _apply(self, when: str, me: Any, /, **numbers: Any) -> Any:
        """In the order written. A rule that reads the attacker is passed over where there is none."""
        lacks_attacker = "attacker" in numbers and numbers["attacker"] is None
        for place, rule in self.at[when]:
            program, uses = rule.program, me._rules.house.values[rule.name, "uses"]
            if (program.reads_attacker and lacks_attacker) or (uses < math.inf and me._spent[place] >= uses):
                continue
            if program.condition is None or program.condition.value(me, numbers):
                if uses < math.inf:
                    me._spent[place] += 1
                self._count(place, me)
                for assignment in program.assignments:
                    before = numbers[assignment.name]
                    assignment.carry_out(me, numbers)
                    me.note(_told(rule, assignment.name, before, numbers[assignment.name]))
        changed = tuple([numbers[name] for name in self.moments[when].changes])
        return changed[0] if len(changed) == 1 else changed

    @batched_as(_count_for_all)
    def _count(self, place: int, me: Any) -> None:
        self.fired[place, me._row % self.fired.shape[1]] += 1


def _told(rule: HouseRule, name: str, before: float, after: float) -> str:
    old, new = (str(each).lower() if isinstance(each, bool) else f"{round(each, 2):,.15g}" for each in (before, after))
    return f"house rule {rule.name}: {name} " + (f"stays {old}" if before == after else f"goes from {old} to {new}")

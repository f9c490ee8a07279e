"""Shadowrun's test: a pool of d6s against a target number (TN), where a 6 is rolled again and added."""

import math
from functools import lru_cache
from typing import Literal

from sim.dice import Chance, Weighted
from sim.systems.contract import Chapter
from sim.systems.house import Moment

from .sheet import Runner

_MOST_DICE = 2000
_HIGHEST_TN = 2000
"""No pool ever passes this, so it stands for any higher TN."""


def more_successes(me: Runner, name: str, dice: int, tn: int) -> int:
    """A house rule's `test(dice, tn)`. It sets off no other rule."""
    return me.roll(pool(min(dice, _MOST_DICE), tn), name)


TEST = Moment(
    "After any success test in a fight. `test(dice, tn)` rolls more. `kind` is `'shot'`, `'dodge'`, `'melee'`, "
    "`'resist'`, `'resist strain'` or `'stay conscious'`",
    {"successes": int},
    {"dice": int, "tn": int, "kind": Literal["shot", "dodge", "melee", "resist", "resist strain", "stay conscious"]},
    most={"successes": 2 * _MOST_DICE},
    functions={"test": more_successes},
)


class Tests(Chapter):
    moments = {"test": TEST}

    def successes(self, me: Runner, dice: int, tn: int, name: str) -> int:
        """How many of his dice reach the TN, which is at least 2."""
        hits = me.roll(pool(dice, tn), name)
        if me._trial.phase.is_fight and TEST in self.house.moments:
            hits = max(me.house_rules("test", successes=hits, dice=dice, tn=tn, kind=name), 0)
        return hits

    def passes(self, me: Runner, dice: int, tn: int, name: str) -> bool:
        """One success passes."""
        return dice > 0 and self.successes(me, dice, tn, name) > 0

    def failures(self, me: Runner, dice: int, tn: int, most: int, name: str) -> int:
        """How many times running he fails the same test, up to `most`."""
        if self._knows_the_odds():
            return min(me.tries(pass_chance(dice, tn), name) - 1, most)
        failures = 0
        while failures < most and not self.passes(me, dice, tn, name):
            failures += 1
        return failures

    def successes_of_a_pass(self, me: Runner, dice: int, tn: int, name: str) -> int:
        """The successes of the test that ends a run of failures."""
        if self._knows_the_odds():
            return me.roll(pool(dice, tn, 1), name)
        hits = 0
        while not hits:
            hits = self.successes(me, dice, tn, name)
        return hits

    def _knows_the_odds(self) -> bool:
        """Unless a subclass changes what a test is, a long run of them can be settled in one roll."""
        return type(self).successes is Tests.successes and type(self).passes is Tests.passes


def one_die(tn: int) -> float:
    """The chance that a die reaches the TN: a 6 for each full six points below it, and then the rest."""
    sixes, rest = divmod(min(max(tn, 2), _HIGHEST_TN) - 1, 6)
    return (6 - rest) / 6 * 6.0**-sixes


@lru_cache(maxsize=4096)
def pass_chance(dice: int, tn: int) -> float:
    """The chance of at least one success: 1 - (1 - one_die) ** dice, worked so that tiny chances are not lost."""
    return Chance(-math.expm1(max(dice, 0) * math.log1p(-one_die(tn))))


@lru_cache(maxsize=4096)
def pool(dice: int, tn: int, least: int = 0) -> Weighted:
    """The odds of each number of successes, among throws with at least `least` of them.

    That is comb(dice, hits) * hit ** hits * (1 - hit) ** (dice - hits), in logs so that a huge pool does not overflow.
    """
    dice, hit = max(dice, 0), one_die(tn)
    log_factorial = [math.lgamma(number + 1) for number in range(dice + 1)]
    chances = []
    for hits in range(dice + 1):
        log_ways = log_factorial[dice] - log_factorial[hits] - log_factorial[dice - hits]
        chances.append(math.exp(log_ways + hits * math.log(hit) + (dice - hits) * math.log1p(-hit)))
    chances[:least] = [0] * least
    return Weighted.of(f"successes on {dice} {'die' if dice == 1 else 'dice'} against {max(tn, 2)}", chances)

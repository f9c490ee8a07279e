"""One `walker` duel as a lean loop: the yardstick for plain Python, and once compiled, the practical limit.

It knows only the default rules and this one match, and it stops at the first figure down, with no recovery.
"""

from random import random

import numpy as np

STUDY = {"scenario": "duel", "ruleset": "walker", "a": {"weapon": "2d6"}, "b": {"weapon": "3d6", "attributes": "3d6"}}

SPD, PS, PE, PP = range(4)
BONUS = (-5, -5, -5, -3, -3, -2, -2, -2, *[0] * 8, *(score // 2 - 7 for score in range(16, 31)))
GENERATOR = 8
"""The table holds a's four scores, then b's, then the compiled loop's random state."""


def in_python():
    """A function from a number of duels to the share that `a` wins."""
    play = _duels(lambda function: function, lambda table, sides: int(sides * random()) + 1)
    return lambda duels: play(duels, [0] * 8)


def compiled():
    """The same, through numba, with one multiplication for a die (Knuth's MMIX generator)."""
    from numba import njit

    @njit
    def d(table, sides):
        table[GENERATOR] = state = table[GENERATOR] * 6364136223846793005 + 1442695040888963407
        return 1 + ((state >> 32 & 0xFFFFFFFF) * sides >> 32)

    play = _duels(njit, d)
    return lambda duels: play(duels, np.zeros(9, np.int64))


def _duels(jit, d):
    @jit
    def roll_up(table, at, exceptional):
        points = 0
        for place in range(at, at + 4):
            score = d(table, 6) + d(table, 6) + d(table, 6)
            if exceptional and score > 15:
                bonus = d(table, 6)
                score += bonus if bonus < 6 else 6 + d(table, 6)
            table[place] = score
            points += score
        return points

    @jit
    def falls(table, at, dice, fresh, points):
        place = at + d(table, 4) - 1 if fresh else at
        for _ in range(dice):
            if not fresh:
                place = at
                for rival in (at + PS, at + PE, at + PP):
                    if table[rival] > table[place]:
                        place = rival
            lost = d(table, 6)
            table[place] -= lost
            points -= lost
            if table[place] < 1 or points < 1:
                return True
        return False

    @jit
    def a_wins(table):
        a_points, b_points = roll_up(table, 0, True), roll_up(table, 4, False)
        a_fresh = b_fresh = True
        while True:
            a_order, b_order = d(table, 20) + min(BONUS[table[SPD]], 0), d(table, 20) + min(BONUS[table[4 + SPD]], 0)
            foe = 0 if a_order > b_order or (a_order == b_order and d(table, 2) > 1) else 4
            for _ in range(8):
                actor, foe = foe, 4 - foe
                face = d(table, 20)
                total = face + BONUS[table[actor + PP]]
                if face < 20:
                    if total < 5 or d(table, 20) + BONUS[table[foe + PP]] >= total:
                        continue
                elif d(table, 20) == 20:
                    continue
                strength = table[actor + PS]
                damage = d(table, 6) + d(table, 6) + (strength - 15 if strength > 15 else BONUS[strength])
                if actor:
                    damage += d(table, 6)
                damage = max(damage, 1) * (1 + (face == 20))
                dice = (damage - max(d(table, 20) + BONUS[table[foe + PE]], 1) + 4) // 5
                if dice < 1:
                    continue
                if foe:
                    if falls(table, foe, dice, b_fresh, b_points):
                        return True
                    b_fresh = False
                else:
                    if falls(table, foe, dice, a_fresh, a_points):
                        return False
                    a_fresh = False

    @jit
    def play(duels, table):
        wins = 0
        for _ in range(duels):
            wins += a_wins(table)
        return wins / duels

    return play

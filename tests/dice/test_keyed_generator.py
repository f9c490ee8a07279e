"""The keyed generator, tested as any generator would be."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from table import cells_of

from sim.dice import Roller, Watcher
from sim.dice.keys import fraction, trial_keys
from sim.engine import samples_of
from sim.scenarios import Piece

ROLLS = 200_000
RARE = 1e-7
"""A chi-squared statistic must lie in neither tail of this size: a little over five standard errors."""


def roller(seed=0, first=0):
    rows = np.arange(ROLLS)
    return Roller(rows, trial_keys(seed, first + rows))


def assert_even(sides, *dice):
    """Every combination of faces comes up as often as the next."""
    combination = np.ravel_multi_index([faces - 1 for faces in dice], [sides] * len(dice))
    assert RARE < stats.chisquare(np.bincount(combination, minlength=sides ** len(dice))).pvalue < 1 - RARE


@pytest.mark.parametrize("sides", [4, 6, 20, 100, 10_000])
def test_a_die_is_fair(sides):
    assert_even(sides, roller().d(sides, "test"))


def test_the_last_trials_of_the_longest_run_are_as_fair():
    assert_even(20, roller(first=10**10).d(20, "test"), roller(first=10**10 - 2**32).d(20, "test"))


@pytest.mark.parametrize("shift", range(56, 7, -8))
def test_every_byte_that_a_roll_reads_is_even(shift):
    assert_even(256, (roller().bits("test") >> np.uint64(shift) & np.uint64(255)).astype(int) + 1)


def test_a_fraction_is_never_zero_or_one():
    low, high = fraction(np.array([0, 2**64 - 1], np.uint64))
    assert 0 < low < high < 1


@pytest.mark.parametrize("gap", [1, 2, 3, 64, 4096])
def test_neighbouring_trials_are_independent(gap):
    runs = roller().d(12, "test")[: ROLLS - ROLLS % (3 * gap)].reshape(-1, 3, gap)
    assert_even(12, *(runs[:, place].ravel() for place in range(3)))


NEIGHBOURS = {
    "names": lambda number: roller().d(12, f"roll {number}"),
    "steps": lambda number: roller().at("step", number).d(12, "test"),
    "steps within steps": lambda number: roller().at("step", number // 3).at("step", number % 3).d(12, "test"),
    "steps that differ by row": lambda number: roller().at("step", np.full(ROLLS, number)).d(12, "test"),
    "seeds": lambda number: roller(seed=number).d(12, "test"),
    "seeds, a trial apart": lambda number: roller(seed=number, first=9 - number).d(12, "test"),
}


@pytest.mark.parametrize("kind", NEIGHBOURS)
def test_neighbouring_rolls_are_independent(kind):
    rolls = [NEIGHBOURS[kind](number) for number in range(9)]
    for pair in combinations(rolls, 2):
        assert_even(12, *pair)
    assert_even(12, *rolls[:4])


def test_no_pair_among_many_steps_is_correlated():
    """A weak mix would show for a few unlucky pairs of salts, and a long fight uses thousands."""
    few = roller().take(np.arange(20_000))
    rolls = np.array([fraction(few.at("step", step).bits("test")) for step in range(400)], np.float32)
    correlations = np.corrcoef(rolls, dtype=np.float32)[np.triu_indices(400, 1)]
    assert np.abs(correlations).max() * np.sqrt(len(few)) < 6.5  # standard errors, for the worst of 79,800


def test_the_figures_of_a_trial_are_independent():
    class FirstInitiative(Watcher):
        def rolled(self, rows, keys, what, dice, results):
            if what == "initiative":
                self.by_figure = results[rows.argsort()].reshape(-1, 4).T
            return results

    sides = {"a": {"pair": {"count": 2}}, "b": {"one": {}, "other": {}}}
    (cell,) = cells_of({"scenario": "battle", "ruleset": "walker", "max_rounds": 1, **sides})
    samples_of([Piece(cell, 0, 8000)], watcher=(watcher := FirstInitiative()))
    for pair in combinations(watcher.by_figure, 2):
        assert_even(20, *pair)


def test_a_roll_depends_on_its_key_and_not_on_its_company():
    everyone, some = roller().at("step", 3), np.array([7, 99_999, 12])
    assert (everyone.take(some).d(20, "test") == everyone.d(20, "test")[some]).all()

"""Rolled dice against exact distributions, most of them from icepool."""

from fractions import Fraction

import icepool
import numpy as np
import pytest
from icepool import d, d4, d6, d20
from scipy import stats
from table import assert_chances, assert_mean, rolled, totals

from sim.dice import Chance, Weighted, parse
from sim.dice.luck import first_success
from sim.engines import vectorized
from sim.systems.shadowrun.pools import pass_chance, pool
from sim.translate import rank
from sim.translate.tables import EdgeLists


def tries(chance, count=100_000, engine="numpy"):
    return rolled(lambda luck: first_success(luck.draw("test"), chance), count, engine=engine)


@pytest.mark.parametrize("chance", [0.0, 1e-300, 1e-5, 0.01, 0.3, 1.0])
def test_a_chance_that_knows_its_short_runs_gives_the_same_tries(chance):
    assert np.array_equal(tries(Chance(chance), 1000), tries(chance, 1000, "python"))


def chances(die):
    return dict(zip(die.outcomes(), die.probabilities(), strict=True))


def open_d6(depth=12):
    return d6.explode(depth=depth)


EXACT = {
    "d20": lambda: d20,
    "d%": lambda: d(100),
    "3d6+2": lambda: 3 @ d6 + 2,
    "1d4x10": lambda: d4 * 10,
    "3*(1d4+1)": lambda: 3 * (d4 + 1),
    "3d6+2d4x10": lambda: 3 @ d6 + (2 @ d4) * 10,
    "1d6-1d6": lambda: d6 - d6,
    "1d6x1d6": lambda: d6 * d6,
    "(1d6+1d6)+1d6": lambda: 3 @ d6,
    "((1d6+1d6)x1-1d6)+(1d6+1d6)": lambda: 4 @ d6 - d6,
    "4d6dl1": lambda: d6.highest(4, 3),
    "4d6kl2": lambda: d6.lowest(4, 2),
    "2d20kh1": lambda: d20.highest(2, 1),
    "30d6kh10": lambda: d6.highest(30, 10),
    "1d6!": open_d6,
    "3d6!": lambda: 3 @ open_d6(),
    "1d2!": lambda: d(2).explode(depth=50),
    "3d6!kh2": lambda: open_d6().highest(3, 2),
    "4d6r1": lambda: 4 @ d6.reroll([1], depth="inf"),
    "4d6ro1": lambda: 4 @ d6.reroll([1], depth=1),
    "4d6r1k3": lambda: d6.reroll([1], depth="inf").highest(4, 3),
    "9d6r3kl2": lambda: d6.reroll([3], depth="inf").lowest(9, 2),
    "4d20/4": lambda: (4 @ d20) // 4,
    "4dF": lambda: 4 @ (d(3) - 2),
    "4dF+4": lambda: 4 @ (d(3) - 2) + 4,
    "5d10>=8": lambda: 5 @ (d(10) >= 8).if_else(1, 0),
    "3d6<=2": lambda: 3 @ (d6 <= 2).if_else(1, 0),
    "4d6!>=8": lambda: 4 @ (open_d6() >= 8).if_else(1, 0),
    "max(1d8!,1d6!)": lambda: icepool.highest(d(8).explode(depth=12), open_d6()),
    "min(1d20,1d20,2d6-3)": lambda: icepool.lowest(d20, d20, 2 @ d6 - 3),
    "1d10000": lambda: d(10_000),
}


@pytest.mark.parametrize("written", EXACT)
def test_an_expression_has_its_exact_distribution(written):
    assert_chances(found := totals(written, 50_000), chances(EXACT[written]()))
    for engine in ("python", "native"):
        assert (totals(written, 300, engine) == found[:300]).all()


def test_four_d6_drop_lowest_has_its_known_mean():
    assert float(d6.highest(4, 3).mean()) == pytest.approx(12.2446, abs=5e-5)
    assert_mean(totals("4d6dl1", 400_000), 12.2446)


@pytest.mark.parametrize("written", ["3d6+2", "3d6+2d4x10", "4d6r1k3", "4d20/4", "4dF+4", "5d10>=8", "max(1d8!,1d6!)"])
def test_a_small_roll_has_an_exact_table(written):
    dice, exact = parse(written), EXACT[written]()
    table = dice.chances[:70]
    assert table == pytest.approx([float(exact.probability(total)) for total in range(len(table))], abs=1e-10)


@pytest.mark.parametrize(("count", "sides"), [(1000, 6), (100, 10_000)])
def test_the_dice_of_a_huge_roll_are_independent(count, sides):
    sums, mean = totals(f"{count}d{sides}", 20_000), count * (sides + 1) / 2
    assert_mean(sums, mean)
    assert_mean((sums - mean) ** 2, count * (sides**2 - 1) / 12)


def test_an_exceptional_attribute_earns_at_most_two_more_dice():
    exact = (3 @ d6).map(lambda total: total + open_d6(depth=1) if total >= 16 else total)
    assert_chances(totals("exceptional+2"), chances(exact + 2))
    assert parse("exceptional").bounds == (3, 30)


def test_a_look_up_is_exact_at_the_edges_of_each_result():
    edge_lists, edges = EdgeLists(), Weighted.of("", [0.25, 0, 2.0**-40, 0.75 - 2.0**-40]).edges
    bits = [0, 2**62 - 1, 2**62, 2**62 + 2**24 - 1, 2**62 + 2**24, 2**64 - 1]
    assert [rank(edges, each) for each in bits] == [0, 0, 2, 2, 3, 3]
    assert vectorized.rank(edge_lists, np.full(6, edge_lists.number_of(edges)), np.array(bits, np.uint64)).tolist() == [
        0,
        0,
        2,
        2,
        3,
        3,
    ]


def test_luck_carries_over_to_other_dice():
    two, plus_one, three = (totals(written) for written in ("2d6", "2d6+1", "3d6"))
    assert (plus_one == two + 1).all()
    assert (three > two).all()


@pytest.mark.parametrize("chance", [0.9, 0.3, 0.01])
def test_a_run_of_tries_is_geometric(chance):
    first = tries(chance)
    assert_mean(first, 1 / chance)
    assert_mean(first == 1, chance)
    assert_mean(first > 3, (1 - chance) ** 3)


@pytest.mark.parametrize("chance", [0.3, 1e-6, 1e-13, 1e-15])
def test_every_engine_counts_the_same_tries_however_many_they_are(chance):
    expected = tries(chance, 2000, "python")
    assert len(set(expected)) > 5
    assert all((tries(chance, 2000, engine) == expected).all() for engine in ("numpy", "native"))


def test_certain_hopeless_and_remote_tries():
    certain, hopeless, remote = (tries(chance, 1)[0] for chance in (1, 0, 1e-300))
    assert (certain, hopeless) == (1, np.inf)
    assert remote > 1e250


def one_die(tn):
    return float(open_d6(depth=tn // 6 + 1).probability(">=", max(tn, 2)))


@pytest.mark.parametrize("tn", [-5, 0, 1, 2, 5, 6, 7, 8, 12, 13, 14, 31, 32, 300])
def test_a_shadowrun_die_rerolls_sixes_and_needs_at_least_two(tn):
    assert pass_chance(1, tn) == pytest.approx(one_die(tn), rel=1e-12, abs=0)


def test_six_shadowrun_dice_against_five():
    hits = totals(pool(6, 5), 400_000)
    for least, share in {1: 0.9122, 2: 0.6488, 3: 0.3196}.items():
        assert_mean(hits >= least, share)


@pytest.mark.parametrize(("dice", "tn"), [(0, 2), (1, 1), (6, 5), (12, 9), (31, 4), (32, 4), (8, 33)])
def test_a_pool_has_its_exact_distribution(dice, tn):
    exact = dice @ (open_d6() >= max(tn, 2)).if_else(1, 0) if dice else icepool.Die([0])
    assert_chances(totals(pool(dice, tn)), chances(exact))


@pytest.mark.parametrize(("dice", "tn"), [(1001, 2), (2000, 4), (2000, 26), (3000, 300), (1500, 5000)])
def test_huge_pools_and_target_numbers(dice, tn):
    exact = stats.binom.pmf(np.arange(dice + 1), dice, one_die(min(tn, 300)))
    assert_chances(totals(pool(dice, tn), 20_000), dict(enumerate(exact)))


def test_a_remote_chance_is_not_rounded_to_nothing():
    assert pass_chance(1000, 301) == pytest.approx(1000 * 6.0**-50, rel=1e-9, abs=0)
    assert pass_chance(0, 2) == 0


def test_a_pool_known_to_have_passed():
    exact = chances(4 @ (d6 >= 6).if_else(1, 0))
    given = {hits: Fraction(chance) / (1 - exact[0]) for hits, chance in exact.items() if hits}
    assert_chances(totals(pool(4, 6, least=1)), given)
    assert (totals(pool(4, 200, least=1), 100) == 1).all()

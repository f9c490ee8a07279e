"""Dice as rulebooks print them: what is read, what is refused, and the limits."""

import pytest
from table import totals

from sim.arrays import LARGEST
from sim.dice import parse
from sim.errors import InputError


@pytest.mark.parametrize(
    ("written", "plain", "bounds"),
    [
        ("2d6", "2d6", (2, 12)),
        ("3D6+2", "3d6+2", (5, 20)),
        ("d20", "1d20", (1, 20)),
        ("d%", "1d100", (1, 100)),
        ("2D%", "2d100", (2, 200)),
        ("1D4x10", "1d4x10", (10, 40)),
        ("1d4*10", "1d4x10", (10, 40)),
        ("1D4 X 10", "1d4x10", (10, 40)),
        ("3D6×10", "3d6x10", (30, 180)),
        ("1d6 + -1", "1d6+-1", (0, 5)),
        ("3*(1d4+1)", "3x(1d4+1)", (6, 15)),
        ("3d6+2d4x10", "3d6+2d4x10", (23, 98)),
        ("10-1d4-2", "10-1d4-2", (4, 7)),
        ("10-(1d4-2)", "10-(1d4-2)", (8, 11)),
        ("-1d4", "1d4x-1", (-4, -1)),
        ("4d6kh3", "4d6kh3", (3, 18)),
        ("4d6dl1", "4d6kh3", (3, 18)),
        ("4d6dh1", "4d6kl3", (3, 18)),
        ("2d20kl", "2d20kl1", (1, 20)),
        ("3d6kh3", "3d6", (3, 18)),
        ("\t2d6\u00a0+ 1\n", "2d6+1", (3, 13)),
        ("4d6k3", "4d6kh3", (3, 18)),
        ("4d6d1", "4d6kh3", (3, 18)),
        ("4d6r1", "4d6r1", (8, 24)),
        ("4d6ro1", "4d6ro1", (4, 24)),
        ("4D6r1k3", "4d6r1kh3", (6, 18)),
        ("4d20 ÷ 4", "4d20/4", (1, 20)),
        ("(1d6-4)/2", "(1d6-4)/2", (-2, 1)),
        ("4df", "4dF", (-4, 4)),
        ("5d10 ≥ 8", "5d10>=8", (0, 5)),
        ("2xMAX(1d8, 1d6+4)", "2xmax(1d8,1d6+4)", (10, 20)),
        ("Exceptional + 2", "exceptional+2", (5, 32)),
        ("0", "0", (0, 0)),
    ],
)
def test_notation_is_read(written, plain, bounds):
    assert (str(parse(written)), parse(written).bounds) == (plain, bounds)
    assert parse(plain).bounds == bounds


@pytest.mark.parametrize("dash", "-\u2010\u2011\u2012\u2013\u2014\u2212")
def test_any_dash_subtracts(dash):
    assert parse(f"2d6 {dash} 1").bounds == (1, 11)


def test_x_multiplies_and_never_explodes():
    assert parse("1d6x6").bounds == (6, 36)


def test_an_exploding_die_stops_after_fifty_rerolls():
    assert parse("1d6!").bounds == (1, 6 * 51)


@pytest.mark.parametrize(
    "written",
    [
        "",
        "d",
        "2d",
        "2d6+",
        "1d6x",
        "(2d6",
        "2d6)",
        "2d6 3",
        "1 0d6",
        "2d6d",
        "1.5d6",
        "max(d6)",
        "2d6+poison",
        "d20+5>=9",
        "1d6!!",
        "٣d6",
    ],
)
def test_nonsense_is_never_half_read(written):
    with pytest.raises(InputError, match="cannot read"):
        parse(written)


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("2D4 or 3D6", "choice"),
        ("2-12", "range"),
        ("2 – 12", "range"),
        ("2d6/3d6", "choice"),
        ("5/3", "choice"),
        ("2d6/0", "whole number"),
        ("5d10>8", "write >="),
        ("2d6>=8", "none can"),
        ("4d6r7", "cannot reroll"),
        ("1d1r1", "cannot reroll"),
        ("0d6", "at least one die"),
        ("2d6kh3", "keep no more"),
        ("2d6dl2", "at least one die"),
        ("1d0", "sides"),
        ("1d1!", "always explodes"),
    ],
)
def test_what_is_ambiguous_or_impossible_is_refused_by_name(written, reason):
    with pytest.raises(InputError, match=reason):
        parse(written)


@pytest.mark.parametrize(
    ("most", "too_much", "limit"),
    [
        ("1000d6", "1001d6", "1,000 dice"),
        ("500d6+500d4", "500d6+500d4+d4", "1,000 dice"),
        ("1000d10000!kh999", "1d10001", "10,000 sides"),
        ("1+" * 499 + "10", "1+" * 500 + "1", "1,000 characters"),
        ("(1+" * 20 + "d6" + ")" * 20, "(1+" * 21 + "d6" + ")" * 21, "nesting of 20"),
        (str(LARGEST), str(LARGEST + 1), r"2\^53"),
        (f"1d2x{LARGEST // 2}", f"1d3x{LARGEST // 2}x0", r"2\^53"),
    ],
    ids=lambda text: text[:16],
)
def test_each_limit_can_be_reached_but_not_passed(most, too_much, limit):
    low, high = parse(most).bounds
    assert all(low <= total <= high for total in totals(most, 50))
    with pytest.raises(InputError, match=limit):
        parse(too_much)

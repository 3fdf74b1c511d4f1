"""The problem that the checker states for itself, on cases worked by hand."""

from fractions import Fraction as F
from math import inf, sqrt

import pytest

from refclf.checker.arithmetic import Rejected
from refclf.checker.problem import (
    check_kernel,
    check_median,
    check_scaling,
    indicators,
    lam_and_C,
    weighted,
)
from refclf.kernels import RBF, Polynomial

OFF = (1 - 2**-29, 1 + 2**-29)  # twice what the checker allows
NEAR = (1 - 2**-31, 1 + 2**-31)


def test_class_weights_multiply_sample_weights():
    labels, weights = list("aaabcd"), [F(1), F(2), F(4), F(5), F(3), F(0)]
    assert weighted(labels, weights, None, F) == weights
    assert weighted(labels, weights, {"a": 3}, F) == [3, 6, 12, 5, 3, 0]
    assert weighted(labels, weights, "balanced", F) == [F(5, 7), F(10, 7), F(20, 7), 5, 5, 0]
    for other in ("auto", "even"):
        with pytest.raises(Rejected):
            weighted(labels, weights, other, F)


def test_lam_and_C_give_each_other():
    assert lam_and_C({"lam": 3}, F, 1) == (3, F(1, 6))
    assert lam_and_C({"C": 3}, F, 1) == (F(1, 6), 3)
    assert lam_and_C({}, F, 5) == (F(1, 10), 5)
    assert lam_and_C({"lam": 0}, F, 1) == lam_and_C({"C": float("inf")}, F, 1) == (0, inf)
    for arguments in ({"lam": 1, "C": 1}, {"C": 0}, {"C": -1}, {"lam": -0.5}):
        with pytest.raises(Rejected):
            lam_and_C(arguments, F, 1)


@pytest.mark.parametrize(
    ("X", "asked", "gamma"),
    [
        ([[3, 5, 7], [9, 11, 13]], "scale", 1 / 35),  # the variance is 35 / 3
        ([[3, 5, 7], [9, 11, 13]], "auto", 1 / 3),
        ([[4, 4, 4]], "scale", 1 / 3),
        ([[4]], 300, 300),
    ],
)
def test_a_default_gamma_is_worked_out_afresh(X, asked, gamma):
    arguments = {"kernel": "rbf", "gamma": asked}
    for factor in NEAR:
        check_kernel(RBF(gamma * factor), arguments, X, float)
    for held in (*(RBF(gamma * factor) for factor in OFF), Polynomial(gamma=gamma)):
        with pytest.raises(Rejected, match="kernel"):
            check_kernel(held, arguments, X, float)


def test_text_becomes_an_indicator_for_each_later_level():
    levels = [["a", "b", "c"], None]
    assert indicators([["a", 7], ["c", 8], ["b", 9]], levels) == [[0, 0, 7], [0, 1, 8], [1, 0, 9]]
    with pytest.raises(Rejected, match="level"):
        indicators([["d", 7]], levels)


@pytest.mark.parametrize(
    ("column", "median"),
    [([], 0), ([7], 7), ([9, 3], 6), ([9, 3, 5], 5), ([*range(23, 1, -3)], 12.5)],
)
def test_a_filling_must_be_the_weighted_median(column, median):
    check_median([(x, 1) for x in column], median)
    for wrong in (median - 1e-9, median + 1e-9):
        with pytest.raises(Rejected, match="median"):
            check_median([(x, 1) for x in column], wrong)


@pytest.mark.parametrize(
    ("scale", "name", "centre", "spread"),
    [("standard", "standardised", 6, sqrt(19)), ("minmax", "mapped to [-1, 1]", 7, 4)],
)
def test_a_scaling_must_be_that_of_the_data(scale, name, centre, spread):
    X = [[3, 5], [4, 5], [11, 5]]  # a constant column gets a spread of 1
    for factor in NEAR:
        assert check_scaling(X, [centre * factor, 5], [spread * factor, 1], scale) == name
    for factor in OFF:
        for c, s in [(centre * factor, spread), (centre, spread * factor)]:
            with pytest.raises(Rejected, match="scaling"):
                check_scaling(X, [c, 5], [s, 1], scale)

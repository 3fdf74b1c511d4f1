"""Each allowance of the checker, from just inside it and from just outside."""

from fractions import Fraction as F
from math import exp
from random import Random

import pytest

from refclf import LogisticRegression, verify
from refclf.checker import likelihood
from refclf.checker.arithmetic import Rejected
from refclf.checker.columns import free_columns
from refclf.checker.likelihood import Likelihood
from refclf.checker.margin import (
    check_overlap,
    dual_value,
    kernel_sums,
    primal_value,
    relative_distance,
)
from refclf.kernels import RBF, Linear
from refclf.predictors.one_vs_one import KernelMachine
from refclf.textbook import Hyperplane, dual_objective, logistic_objective
from refclf.textbook.kernels import Custom

EPS = F(1, 2**52)


@pytest.mark.parametrize(("offset", "limit"), [(0, F(1, 2**45)), (2**40, F(1, 2**20))])
def test_what_counts_as_collinear(offset, limit):
    """Near zero the limit is a share of both columns' size, and far off a share of the spread."""

    def without_the_second(wobble):
        X = [[offset + u, offset + u + v * wobble] for u in (-1, 1) for v in (-1, 1)]
        return free_columns(X, [0, 1], [1], has_intercept=True)

    assert len(without_the_second(limit / 2)) == 2
    with pytest.raises(Rejected, match="not quite collinear"):
        without_the_second(limit * 2)


def test_what_counts_as_overlap_under_a_callable():
    def assumed(distance):
        kernel = Custom(lambda x, z: x[0] * z[0] + x[1] * z[1])
        return check_overlap(kernel, [1, 1], [[3, 0], [3, distance]], [-1, 1], True)

    assert "2.4e-07 apart" in assumed(2**-22)[-1]  # the limit is 3 * 2^-23
    with pytest.raises(Rejected, match="do not cancel"):
        assumed(2**-21)


@pytest.mark.parametrize(("size", "is_finer"), [(1e7, False), (1e8, True), (1e11, False)])
def test_large_alphas_get_decimals(size, is_finer):
    (f,), error = kernel_sums(RBF(0.75), [[0, 0], [1, F(1, 2)]], [size, -size], [[3, 1]])
    assert f == pytest.approx(size * (exp(-0.75 * 10) - exp(-0.75 * 4.25)), rel=1e-14)
    assert float(error / (20 * EPS * F(size))) == (1e-20 if is_finer else 1)


def test_the_value_of_an_answer():
    X, y, alpha = [[F(1, 3), 2], [F(3, 2), -1]], [-1, 1], [F(1, 5), F(2, 7)]
    assert dual_value(alpha, Linear(), X, y) == (dual_objective(alpha, X, y),) * 2
    low, high = dual_value([3, 3], RBF(1), [[0], [99]], y)
    assert [round((value + 3) / EPS) for value in (low, high)] == [-180, 180]
    machine = KernelMachine(RBF(1), [(0,), (99,)], [-0.5, 0.5], 0)
    (low, high), _ = primal_value(machine, [[0], [99]], y, [3, 3])
    assert [round((value - F(13, 4)) / EPS) for value in (low, high)] == [-65, 65]
    assert primal_value(KernelMachine(RBF(1), [], [], 0), [[0], [99]], y, [3, 3])[0] == (6, 6)
    assert relative_distance((F(3), F(4)), (F(6), F(12))) == F(3, 4)
    assert relative_distance((F(6), F(12)), (F(3), F(4))) == F(3, 4)


@pytest.mark.parametrize("lam", [0.05, 3])
@pytest.mark.parametrize("factor", [1, 1.001, 1.1])
def test_a_huge_column_leaves_the_bound_true_and_tight(lam, factor):
    """Its coefficient has no penalty to speak of, so the checker repairs the dual point there."""
    X = [[1e12 * (n * 7 % 11 - 5), n % 5 + n / 8] for n in range(24)]
    y = [int(n % 3 == 0 or n > 17) for n in range(24)]
    model = LogisticRegression(lam=lam).fit(X, y)
    plane = Hyperplane([model.coef_[0], factor * model.coef_[1]], model.intercept_)
    bounds = Likelihood([plane], X, y, [1] * 24, lam, True).bounds()
    assert bounds.dual < model.objective_
    assert logistic_objective(plane, X, y, lam) < bounds.primal
    assert factor != 1 or bounds.gap < 1e-9


def test_rare_words_are_not_taken_for_huge_columns(monkeypatch):
    """Some have a coefficient near zero by chance, and their repair would dwarf the fit."""
    draw, repaired = Random(1).random, []
    monkeypatch.setattr(likelihood, "free_columns", lambda X, free, *_: repaired.extend(free))
    X = [{int(3000 * draw() ** 3): 1 for _ in range(12)} for _ in range(600)]
    y = [n % 2 for n in range(600)]
    assert verify(LogisticRegression(C=1).fit(X, y), X, y).ok
    assert repaired == []

"""The guide's exercises have answers, and can be marked in the way that it says."""

from fractions import Fraction
from itertools import permutations
from math import exp, log, pi, sqrt

import pytest

from refclf import (
    HardMarginSVM,
    Hyperplane,
    LogisticRegression,
    NotSeparableError,
    SoftMarginSVM,
    grade,
    hard_margin_threshold,
    prove,
)
from refclf.textbook import (
    Linear,
    Polynomial,
    bayes_decision,
    gram,
    kernel_score,
    perceptron_steps,
    posterior,
    softplus,
)

X = [[3, 4], [2, 2], [4, 4], [1, 4], [2, 1], [4, 3], [4, 1]]
Y = [1, 1, 1, 1, -1, -1, -1]
CORNERS, DIAGONAL = [[1, 1], [-1, -1], [1, -1], [-1, 1]], [-1, -1, 1, 1]


def test_the_threshold():
    loss = {"well": {"well": 0, "ill": 10}, "ill": {"well": 1, "ill": 0}}
    near = [Fraction(1, 11) + side * Fraction(1, 10**9) for side in (-1, 1)]
    assert [bayes_decision({"well": 1 - p, "ill": p}, loss) for p in near] == ["well", "ill"]


def test_the_difference_of_softplus():
    assert prove(lambda f: softplus(f) - softplus(-f) == f)


def test_logistic_regression_by_hand():
    rows, y = [[0]] * 4 + [[1]] * 4, [0, 0, 0, 1, 0, 1, 1, 1]
    assert grade(Hyperplane([2 * log(3)], -log(3)), LogisticRegression(), rows, y).ok


def test_the_new_radius():
    def normal(variance):
        return lambda r: exp(-r * r / (2 * variance)) / (2 * pi * variance)

    found = posterior(sqrt(9 / 4 * log(27)), {1: 0.75, 3: 0.25}, {1: normal(1), 3: normal(9)})
    assert found[1] == pytest.approx(0.5, abs=1e-12)


def test_the_perceptron_in_reverse():
    *_, last = perceptron_steps(X[::-1], Y[::-1])
    assert last.plane == Hyperplane([-7, 8], -1)
    assert "your margin is" in str(grade(last.plane, HardMarginSVM(), X, Y))


def test_two_points():
    for lam in (2, 0.5):
        assert grade(Hyperplane([min(1, 1 / lam)]), SoftMarginSVM(lam=lam), [[-1], [1]], [-1, 1]).ok
    assert hard_margin_threshold([[-1], [1]], [-1, 1]) == 1


def test_your_own_smo():
    K, alpha, C, moved = gram(Linear(), X), [0.0] * len(Y), 1, 1

    def r(n):
        return Y[n] - sum(a * y * k for a, y, k in zip(alpha, Y, K[n]))

    def room(n, direction):
        return C - alpha[n] if direction > 0 else alpha[n]

    while moved >= 1e-9:
        moved = 0
        for i, j in permutations(range(len(Y)), 2):
            if r(i) > r(j):
                best = (r(i) - r(j)) / (K[i][i] + K[j][j] - 2 * K[i][j])
                t = min(best, room(i, Y[i]), room(j, -Y[j]))
                alpha[i] += Y[i] * t
                alpha[j] -= Y[j] * t
                moved = max(moved, t)
    assert grade(alpha, SoftMarginSVM(C=1), X, Y).ok


def test_the_score_of_the_corners():
    k = Polynomial(degree=2, coef0=1)
    assert prove(lambda a, b: kernel_score([a, b], [0.125] * 4, CORNERS, DIAGONAL, k) == -a * b)


def test_without_two_support_vectors():
    kept = [0, 2, 3, 4, 6]
    assert grade(
        Hyperplane([0, 2], -5), HardMarginSVM(), [X[n] for n in kept], [Y[n] for n in kept]
    ).ok


def test_the_hulls_of_the_corners():
    with pytest.raises(NotSeparableError) as error:
        HardMarginSVM().fit(CORNERS, DIAGONAL)
    assert error.value.weights == [Fraction(1, 2)] * 4

"""4.2.2: the dual problem, which finds the alphas and needs the data only through a kernel.

The soft margin's beta is sum_n alpha_n y_n x_n, and in feature space
sum_n alpha_n y_n phi(x_n). With C = 1 / (2 lam), the alphas solve

    maximise D = sum_n alpha_n - ||beta||^2 / 2
    subject to 0 <= alpha_n <= C, and sum_n alpha_n y_n = 0 if there is an intercept

No D is above C times the soft margin's objective, at any plane, and at the optimum they meet.
The hard margin is C = inf. Read `coordinate_steps`, with no intercept, before `smo_steps`.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import Any, NamedTuple

from ..errors import NotSeparableError
from .checks import (
    Given,
    as_dual_point,
    as_points,
    as_vector,
    check_both_classes,
    check_kernel,
    check_positive,
    check_told_apart,
    plain,
    rounding_of_scores,
    zero_like,
)
from .kernels import KernelFunction, Linear, gram
from .linalg import Matrix, Real, Scalar, Vector, combination, dot

LINEAR = Linear()


class CoordinateStep(NamedTuple):
    row: int
    alpha: list[Real]
    dual: Real
    kernel: KernelFunction


class SMOStep(NamedTuple):
    i: int
    j: int
    alpha: list[Real]
    intercept: Real
    dual: Real
    kernel: KernelFunction


def dual_objective(alpha: Given, X: Given, y: Given, kernel: KernelFunction = LINEAR) -> Real:
    """D = sum_n alpha_n - sum_m sum_n alpha_m y_m alpha_n y_n k(x_m, x_n) / 2

    Any alphas that maximise it give the soft margin's beta [representer], with a kernel too
    [kernel-representer]. A row beyond its margin then has alpha = 0 [alpha-only-if], one inside
    has alpha = C, and one on the margin can have anything from 0 to C [alpha-iff]. No feasible
    alphas have a D above C times the objective of any plane [weak-duality].

    Args:
        alpha: One number for each row.
        X: The rows, each a list of numbers.
        y: The label of each row, -1 or +1.
        kernel: A function k(x, z), such as `RBF(0.5)`.

    Returns:
        D, whether or not the alphas meet the constraints.

    >>> dual_objective([1, 1], [[0], [1]], [-1, 1])  # beta = 1
    1.5
    """
    alpha, X, y = as_dual_point(alpha, X, y)
    return _dual(alpha, gram(kernel, X), y)


def kernel_score(
    x: Given,
    alpha: Given,
    X: Given,
    y: Given,
    kernel: KernelFunction = LINEAR,
    intercept: Scalar = 0,
) -> Real:
    """f(x) = beta_0 + sum_n alpha_n y_n k(x, x_n). Its sign is the guess [kernel-prediction].

    Args:
        x: The point to score.
        alpha: One number for each training row.
        X: The training rows.
        y: The label of each row, -1 or +1.
        kernel: A function k(x, z), such as `RBF(0.5)`.
        intercept: beta_0, the constant term.

    Returns:
        f(x).

    >>> kernel_score([3], [1, 1], [[0], [1]], [-1, 1])  # beta = 1
    3
    """
    alpha, X, y = as_dual_point(alpha, X, y)
    check_kernel(kernel)
    total: Real = sum(alpha_n * y_n * kernel(x, x_n) for alpha_n, x_n, y_n in zip(alpha, X, y))
    return as_vector([intercept], "intercept")[0] + total


def coordinate_steps(
    X: Given, y: Given, C: Scalar, kernel: KernelFunction = LINEAR, tol: float = 1e-9
) -> Iterator[CoordinateStep]:
    """The notes' own SVM has no intercept, so one alpha can move alone.

    No step lowers D [coordinate-ascends]. Add t to alpha_n, and D rises by

        t g_n - t^2 K_nn / 2,    g_n = 1 - y_n f(x_n)

    So take the steepest g_n, of the rows with room to move that way, and the best t that fits:
    g_n / K_nn, or less. The steps end when no such |g_n| passes tol, or what floats can resolve.
    If C = inf and no plane through the origin separates, they never end.

    Args:
        X: The rows, each a list of numbers.
        y: The label of each row, -1 or +1.
        C: The upper bound on each alpha.
        kernel: A function k(x, z), such as `RBF(0.5)`.
        tol: The slope below which the steps end.

    Yields:
        After each step, the `row` that moved, the new `alpha`, its `dual` and the `kernel`.

    >>> from fractions import Fraction
    >>> for step in coordinate_steps([[2, 0], [0, -1]], [1, -1], C=Fraction(1, 2)):
    ...     print(step.row, *step.alpha, "D =", step.dual)
    0 1/4 0 D = 1/8
    1 1/4 1/2 D = 1/2
    """
    X, y = as_points(X, y)
    K, alpha, C = _start(X, C, kernel, tol)
    while True:
        g = [y_n * r_n for y_n, r_n in zip(y, _residuals(alpha, K, y))]
        slopes = [abs(g_n) if _room(alpha_n, g_n, C) > 0 else 0 for alpha_n, g_n in zip(alpha, g)]
        if max(slopes) <= max(tol, rounding_of_scores(alpha, K)):
            return
        n = slopes.index(max(slopes))
        alpha[n] = best_alone(alpha[n], g[n], K[n][n], C)
        if alpha[n] == inf:
            raise NotSeparableError(f"row {n} is at the origin, on every plane; use a finite C")
        yield CoordinateStep(n, list(alpha), _dual(alpha, K, y), kernel)


def best_alone(alpha_n: Real, g_n: Real, K_nn: Real, C: Real) -> Real:
    """alpha_n + g_n / K_nn, kept from 0 to C. A row at the origin has g_n = 1, and goes to C."""
    return min(max(alpha_n + g_n / K_nn, 0 * alpha_n), C) if K_nn > 0 else C


def smo_steps(
    X: Given, y: Given, C: Scalar, kernel: KernelFunction = LINEAR, tol: float = 1e-9
) -> Iterator[SMOStep]:
    """Sequential minimal optimisation: raise D in two alphas at a time.

    Add t to alpha_i y_i and take t from alpha_j y_j, which keeps their sum. D rises by

        t (r_i - r_j) - t^2 eta / 2,    r_n = y_n - beta . phi(x_n),    eta = K_ii + K_jj - 2 K_ij

    So take the pair with the largest r_i - r_j, of those with room to move, and the best t that
    fits: (r_i - r_j) / eta, or less. The steps end when no r_i - r_j passes tol, or what floats
    can resolve. At the optimum beta_0 lies between r_i and r_j. If C = inf and no plane separates,
    they never end.

    Args:
        X: The rows, each a list of numbers.
        y: The label of each row, -1 or +1.
        C: The upper bound on each alpha.
        kernel: A function k(x, z), such as `RBF(0.5)`.
        tol: The violation r_i - r_j below which the steps end.

    Yields:
        After each step, the pair `i` and `j`, the new `alpha`, its `intercept` and `dual`, and the
        `kernel`.

    >>> from fractions import Fraction
    >>> for step in smo_steps([[0], [4], [2]], [-1, 1, 1], C=Fraction(10)):
    ...     print((step.i, step.j), *step.alpha, "D =", step.dual)
    (1, 0) 1/8 1/8 0 D = 1/8
    (2, 0) 3/8 1/8 1/4 D = 1/4
    (0, 1) 1/4 0 1/4 D = 3/8
    (2, 0) 1/2 0 1/2 D = 1/2
    """
    X, y = as_points(X, y)
    check_both_classes(y)
    K, alpha, C = _start(X, C, kernel, tol)
    i, j, r = most_violating_pair(alpha, K, y, C)
    while r[i] - r[j] > max(tol, 2 * rounding_of_scores(alpha, K)):
        if inf == C:
            check_told_apart(X[i], X[j], K[i][i] + K[j][j] - 2 * K[i][j])
        alpha = improved(alpha, i, j, r, K, y, C)
        moved = i, j
        i, j, r = most_violating_pair(alpha, K, y, C)
        yield SMOStep(*moved, list(alpha), (r[i] + r[j]) / 2, _dual(alpha, K, y), kernel)


def most_violating_pair(alpha: Vector, K: Matrix, y: Vector, C: Real) -> tuple[int, int, Vector]:
    """The largest r_i whose alpha y can rise, the least r_j whose alpha y can fall, and r."""
    r = _residuals(alpha, K, y)
    can_rise = [n for n in range(len(y)) if _room(alpha[n], y[n], C) > 0]
    can_fall = [n for n in range(len(y)) if _room(alpha[n], -y[n], C) > 0]
    return max(can_rise, key=lambda n: r[n]), min(can_fall, key=lambda n: r[n]), r


def improved(alpha: Vector, i: int, j: int, r: Vector, K: Matrix, y: Vector, C: Real) -> list[Real]:
    """alpha after the best step in the pair i, j. It never lowers D [smo-ascends]."""
    eta = K[i][i] + K[j][j] - 2 * K[i][j]
    t = min(_room(alpha[i], y[i], C), _room(alpha[j], -y[j], C))
    if eta > 0:
        t = min(t, (r[i] - r[j]) / eta)
    if t == inf:
        raise NotSeparableError(f"rows {i} and {j} are one point with both labels; use a finite C")
    alpha = list(alpha)
    alpha[i] = min(alpha[i] + y[i] * t, C)  # in floats, the sum can round to just above C
    alpha[j] = min(alpha[j] - y[j] * t, C)
    return alpha


def _start(
    X: Matrix, C: Any, kernel: KernelFunction, tol: float
) -> tuple[Matrix, list[Real], Real]:
    """The kernel's values, alpha = 0, and C, in one kind of number."""
    check_positive(tol, "tol", or_zero=True)
    if inf != (C := plain(C)):
        check_positive(C, "C")
    K = gram(kernel, X)
    zero = zero_like(K, C) / 1  # the steps divide, which takes ints to floats
    return K, [zero] * len(X), zero + C


def _residuals(alpha: Vector, K: Matrix, y: Vector) -> list[Real]:
    """r_n = y_n - beta . phi(x_n)"""
    a = [alpha_n * y_n for alpha_n, y_n in zip(alpha, y)]
    return [y_n - dot(a, K_n) for y_n, K_n in zip(y, K)]


def _room(alpha_n: Real, direction: Real, C: Real) -> Real:
    """How far alpha_n can move up, or down, and stay from 0 to C."""
    return C - alpha_n if direction > 0 else alpha_n


def _dual(alpha: Vector, K: Matrix, y: Vector) -> Real:
    a = [alpha_n * y_n for alpha_n, y_n in zip(alpha, y)]
    return sum(alpha) - dot(a, combination(a, K)) / 2

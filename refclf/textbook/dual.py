"""4.2.2: the dual problem, which finds the alphas and needs the data only through a kernel.

The soft margin's beta is sum_n alpha_n y_n x_n, and in feature space
sum_n alpha_n y_n phi(x_n). With C = 1 / (2 lam), the alphas solve

    maximise D = sum_n alpha_n - ||beta||^2 / 2
    subject to 0 <= alpha_n <= C, and sum_n alpha_n y_n = 0 since there is an intercept

No D is above C times the soft margin's objective, at any plane, and at the optimum they meet.
The hard margin is C = inf.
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
    zero_like,
)
from .kernels import KernelFunction, Linear, gram
from .linalg import Matrix, Real, Vector, combination, dot

LINEAR = Linear()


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
    has alpha = C, and one on the margin can have anything from 0 to C [alpha-iff].

    >>> dual_objective([1, 1], [[0], [1]], [-1, 1])  # beta = 1
    1.5
    """
    alpha, X, y = as_dual_point(alpha, X, y)
    return _dual(alpha, gram(kernel, X), y)


def kernel_score(
    x: Given, alpha: Given, X: Given, y: Given, kernel: KernelFunction = LINEAR, intercept: Any = 0
) -> Real:
    """f(x) = beta_0 + sum_n alpha_n y_n k(x, x_n). Its sign is the guess [kernel-prediction].

    >>> kernel_score([3], [1, 1], [[0], [1]], [-1, 1])  # beta = 1
    3
    """
    alpha, X, y = as_dual_point(alpha, X, y)
    check_kernel(kernel)
    total: Real = sum(alpha_n * y_n * kernel(x, x_n) for alpha_n, x_n, y_n in zip(alpha, X, y))
    return as_vector([intercept], "intercept")[0] + total


def smo_steps(
    X: Given, y: Given, C: Any, kernel: KernelFunction = LINEAR, tol: float = 1e-9
) -> Iterator[SMOStep]:
    """Sequential minimal optimisation: raise D in two alphas at a time.

    Add t to alpha_i y_i and take t from alpha_j y_j, which keeps their sum. D rises by

        t (r_i - r_j) - t^2 eta / 2,    r_n = y_n - beta . phi(x_n),    eta = K_ii + K_jj - 2 K_ij

    So take the pair with the largest r_i - r_j, of those with room to move, and the best t that
    fits: (r_i - r_j) / eta, or less. The steps end when no pair has r_i - r_j > tol. At the
    optimum beta_0 lies between r_i and r_j. If C = inf and no plane separates, they never end.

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
    check_positive(tol, "tol", or_zero=True)
    if inf != C:
        check_positive(C, "C")
    K = gram(kernel, X)
    zero = zero_like(K, C) / 1  # the steps divide, which takes ints to floats
    alpha, C = [zero] * len(y), zero + C
    i, j, r = most_violating_pair(alpha, K, y, C)
    while r[i] - r[j] > tol:
        alpha = improved(alpha, i, j, r, K, y, C)
        moved = i, j
        i, j, r = most_violating_pair(alpha, K, y, C)
        yield SMOStep(*moved, list(alpha), (r[i] + r[j]) / 2, _dual(alpha, K, y), kernel)


def most_violating_pair(alpha: Vector, K: Matrix, y: Vector, C: Real) -> tuple[int, int, Vector]:
    """The largest r_i whose alpha y can rise, the least r_j whose alpha y can fall, and r."""
    a = [alpha_n * y_n for alpha_n, y_n in zip(alpha, y)]
    r = [y_n - dot(a, K_n) for y_n, K_n in zip(y, K)]
    can_rise = [n for n in range(len(y)) if _room(alpha[n], y[n], C) > 0]
    can_fall = [n for n in range(len(y)) if _room(alpha[n], -y[n], C) > 0]
    return max(can_rise, key=lambda n: r[n]), min(can_fall, key=lambda n: r[n]), r


def improved(alpha: Vector, i: int, j: int, r: Vector, K: Matrix, y: Vector, C: Real) -> list[Real]:
    """alpha after the best step in the pair i, j."""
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


def _room(alpha_n: Real, direction: Real, C: Real) -> Real:
    """How far alpha_n can move up, or down, and stay from 0 to C."""
    return C - alpha_n if direction > 0 else alpha_n


def _dual(alpha: Vector, K: Matrix, y: Vector) -> Real:
    a = [alpha_n * y_n for alpha_n, y_n in zip(alpha, y)]
    return sum(alpha) - dot(a, combination(a, K)) / 2

"""9.1.3 and 9.1.4: the maximal margin, found as one would find it by hand.

The notes maximise M, subject to ||beta|| = 1 and y_n f(x_n) >= M; 4.2.2 does the same without
beta_0. Divide the plane by M. Then the nearest points score -1 and +1, the margin is
1 / ||beta||, and no square root is left:

    minimise ||beta||^2, subject to y_n f(x_n) >= 1 for every n

A plane that meets the constraints is the solution if beta = sum_n alpha_n y_n x_n, with every
alpha_n >= 0, sum_n alpha_n y_n = 0 if there is an intercept, and alpha_n > 0 only where
y_n f(x_n) = 1. Those rows are the support vectors, and p + 1 of them are always enough.
"""

from __future__ import annotations

from itertools import combinations
from math import comb

from ..errors import TooLargeError
from .checks import Given, as_points, check_both_classes, zero_like
from .hyperplane import Hyperplane
from .linalg import Matrix, Vector, as_fraction, combination, dot, solve

MAX_GUESSES = 50_000


def maximal_margin(X: Given, y: Given, fit_intercept: bool = True) -> Hyperplane | None:
    """Of the planes that separate, the one farthest from the data [mmc-farthest].

    It solves the notes' programme [mmc-programme], also through the origin [hard-margin-origin].
    The support vectors alone give it [sv-only], so the other rows may move outside the margin
    [non-sv-move]. Moving a support vector may move it, but need not [sv-move].

    Guess which rows are the support vectors, fewest first, until a guess meets the conditions
    above. None means that no plane separates [mmc-iff]. The work is in fractions, and floats
    are given back only for floats.

    Args:
        X: The rows, each a list of numbers.
        y: The label of each row, -1 or +1.
        fit_intercept: Whether to learn an intercept. Without one, the boundary goes through the
            origin.

    Returns:
        The plane, scaled so that the nearest rows score -1 and +1, or None.

    >>> plane = maximal_margin([[0, 0], [2, 0], [3, 1]], [-1, 1, 1])
    >>> print(*plane.coef, plane.intercept)
    1 0 -1
    """
    X, y = as_points(X, y)
    if fit_intercept:
        check_both_classes(y)
    N, p = len(X), len(X[0])
    sizes = range(1, p + 2)
    if sum(comb(N, size) for size in sizes) > MAX_GUESSES:
        raise TooLargeError(
            f"{N} rows in {p} dimensions pass the limit of {MAX_GUESSES:,} guesses; "
            "use smo_steps or HardMarginSVM"
        )
    exact = [[as_fraction(x_j) for x_j in x_n] for x_n in X]
    for size in sizes:
        for support in combinations(range(N), size):
            rows = [exact[n] for n in support]
            plane = _supported_by(rows, [y[n] for n in support], fit_intercept)
            if plane and not any(plane.slacks(exact, y)):
                zero = zero_like(X)
                return Hyperplane([zero + beta_j for beta_j in plane.coef], zero + plane.intercept)
    return None


def _supported_by(X: Matrix, y: Vector, fit_intercept: bool) -> Hyperplane | None:
    """The plane that has all of these rows as support vectors, if there is one.

    Write a_n = alpha_n y_n. Then f(x_i) = y_i is one linear equation for each row,
    sum_n a_n (x_i . x_n) + beta_0 = y_i, and the last equation is sum_n a_n = 0, or beta_0 = 0.
    """
    zero, one = as_fraction(0), as_fraction(1)
    equations = [[*(dot(x_i, x_n) for x_n in X), one] for x_i in X]
    last = [one] * len(X) + [zero] if fit_intercept else [zero] * len(X) + [one]
    solution = solve([*equations, last], [*y, zero])
    if solution is None:
        return None
    *a, beta_0 = solution
    if any(a_n * y_n < 0 for a_n, y_n in zip(a, y)):
        return None
    return Hyperplane(combination(a, X), beta_0)

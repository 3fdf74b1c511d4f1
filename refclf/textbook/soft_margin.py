"""4.2.2: the soft margin, which lets points into the margin at a price."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from .checks import Given, as_points, check_positive, plain, zero_like
from .hyperplane import Hyperplane
from .linalg import Real, Scalar, combination, dot, plus_multiple
from .losses import hinge_subgradient


class SubgradientStep(NamedTuple):
    plane: Hyperplane
    objective: Real


def soft_margin_objective(plane: Hyperplane, X: Given, y: Given, lam: Scalar) -> Real:
    """sum_n max(1 - y_n f(x_n), 0) + lam ||beta||^2

    For lam > 0 one beta minimises it [soft-objective], the same as in the form with slack
    variables [slack-form]. A larger lam buys a shorter beta with more slack [soft-tradeoff].

    If a plane separates with margin M, the slack goes to zero with lam [slack-vanishes]. Once
    lam <= M^2 / 2 the minimum is the hard margin [svm-generalises]: its unit vector divided by M,
    and not that vector itself [soft-limit].

    Args:
        plane: The score f, as a `Hyperplane`.
        X: The rows, each a list of numbers.
        y: The label of each row, -1 or +1.
        lam: The weight of the penalty.

    Returns:
        The value that the soft-margin SVM minimises.

    >>> soft_margin_objective(Hyperplane([1]), [[2], [0]], [1, -1], lam=3)  # 0 + 1 + 3
    4
    """
    check_positive(lam, "lam", or_zero=True)
    return sum(plane.slacks(X, y)) + plain(lam) * dot(plane.coef, plane.coef)


def subgradient_steps(
    X: Given, y: Given, lam: Scalar, fit_intercept: bool = True
) -> Iterator[SubgradientStep]:
    """Step down a slope of the objective, for ever, by less and less.

    A row inside its margin, y_n f(x_n) < 1, has a hinge of slope -y_n x_n; the others are flat.

        g = 2 lam beta - sum_inside y_n x_n        g_0 = -sum_inside y_n
        beta <- beta - eta g                       beta_0 <- beta_0 - eta g_0

    with eta = 1 / (lam (t + 1)) at step t. A step can cross a kink and raise the objective.
    With no intercept, the squared distance to the best beta falls as 1 / t [subgradient-rate].

    Args:
        X: The rows, each a list of numbers.
        y: The label of each row, -1 or +1.
        lam: The weight of the penalty, above 0.
        fit_intercept: Whether to learn an intercept. Without one, the boundary goes through the
            origin.

    Yields:
        After each step, the new `plane` and its `objective`.

    >>> from fractions import Fraction
    >>> steps = subgradient_steps([[1], [-1]], [1, -1], lam=Fraction(1, 2))
    >>> print(*(next(steps).plane.coef[0] for _ in range(4)))  # the minimum is at 1
    2 2/3 4/3 4/5
    """
    X, y = as_points(X, y)
    check_positive(lam := plain(lam), "lam")
    beta_0 = zero = zero_like(X, lam)
    beta = [zero] * len(X[0])
    for t in count(1):
        eta = 1 / (zero + lam * (t + 1))
        margins = [y_n * (beta_0 + dot(beta, x_n)) for x_n, y_n in zip(X, y)]
        slopes = [y_n * hinge_subgradient(m_n) for m_n, y_n in zip(margins, y)]
        g = plus_multiple(combination(slopes, X), 2 * lam, beta)
        beta = plus_multiple(beta, -eta, g)
        if fit_intercept:
            beta_0 -= eta * sum(slopes)
        plane = Hyperplane(beta, beta_0)
        yield SubgradientStep(plane, soft_margin_objective(plane, X, y, lam))

"""4.2.1: logistic regression. The labels are 0 and 1, and P(y = 1 | x) = Expit(f(x))."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..errors import InputError
from .checks import Given, as_points, check_offsets, check_positive, plain
from .hyperplane import Hyperplane
from .linalg import Matrix, Real, Scalar, Vector, combination, dot, plus_multiple, solve
from .links import expit
from .losses import cross_entropy_from_logit


class NewtonStep(NamedTuple):
    plane: Hyperplane
    objective: float


def logistic_objective(plane: Hyperplane, X: Given, y: Given, lam: Scalar = 0) -> float:
    """sum_n [-y_n f(x_n) + log(1 + e^f(x_n))] + lam ||beta||^2 [logistic-loss]

    It is a convex function [logistic-convex], so a local minimum is the lowest.

    Args:
        plane: The score f, as a `Hyperplane`.
        X: The rows, each a list of numbers.
        y: The label of each row, 0 or 1.
        lam: The weight of the penalty.

    Returns:
        The value that logistic regression minimises.

    >>> round(logistic_objective(Hyperplane([0]), [[1], [2]], [0, 1]), 4)  # 2 log 2
    1.3863
    """
    X, y = as_points(X, y, labels=(0, 1))
    check_positive(lam, "lam", or_zero=True)
    loss = sum(cross_entropy_from_logit(plane.value(x_n), y_n) for x_n, y_n in zip(X, y))
    return loss + plain(lam) * dot(plane.coef, plane.coef)


def newton_steps(
    X: Given, y: Given, lam: Scalar = 0, fit_intercept: bool = True
) -> Iterator[NewtonStep]:
    """Newton's method: step to the minimum of the objective's quadratic approximation.

    With theta = (beta, beta_0) and a 1 at the end of each x_n, the step is theta <- theta - H^-1 g.
    Far from the minimum that can overshoot, so it is halved until the objective falls. The steps
    end when none does. If a plane separates the classes and lam = 0 there is no minimum, and
    they end only when floats give out.

    Here g = -1 and H = 1 at first, so beta goes to 1. The minimum is at log 3.

    Args:
        X: The rows, each a list of numbers.
        y: The label of each row, 0 or 1.
        lam: The weight of the penalty.
        fit_intercept: Whether to learn an intercept. Without one, the boundary goes through the
            origin.

    Yields:
        After each step, the new `plane` and its `objective`.

    >>> steps = newton_steps([[1], [1], [1], [1]], [1, 1, 1, 0], fit_intercept=False)
    >>> [round(step.plane.coef[0], 4) for step in steps][:3]
    [1.0, 1.0963, 1.0986]
    """
    X, y = as_points(X, y, labels=(0, 1))
    lam, p = plain(lam), len(X[0])
    rows = [[*x_n, 1] for x_n in X] if fit_intercept else X

    def at(theta: Vector) -> NewtonStep:
        plane = Hyperplane(theta[:p], theta[p] if fit_intercept else 0)
        return NewtonStep(plane, logistic_objective(plane, X, y, lam))

    theta = [0.0] * len(rows[0])
    objective = at(theta).objective
    if fit_intercept:
        check_offsets(X, lam)
    while True:
        g, H = derivatives(theta, rows, y, lam, p)
        step = solve(H, g)
        if step is None and not any(theta):
            raise InputError(
                "a column is constant or follows from others, as far as floats can tell; drop it, "
                "or set lam > 0"
            )
        if step is None:
            return
        t = 1.0
        while not at(plus_multiple(theta, -t, step)).objective < objective:
            t /= 2
            if t < 1e-9:
                return
        theta = plus_multiple(theta, -t, step)
        objective = at(theta).objective
        yield at(theta)


def derivatives(theta: Vector, X: Matrix, y: Vector, lam: Real, p: int) -> tuple[Vector, Matrix]:
    """The gradient and the Hessian of the objective, with pi_n = Expit(theta . x_n):

        g = sum_n (pi_n - y_n) x_n + 2 lam beta
        H = sum_n pi_n (1 - pi_n) x_n x_n' + 2 lam I

    beta is the first p entries of theta, and only they have the penalty.
    """
    pi = [expit(dot(theta, x_n)) for x_n in X]
    g = combination([pi_n - y_n for pi_n, y_n in zip(pi, y)], X)
    H = [
        combination([pi_n * (1 - pi_n) * x_n[j] for pi_n, x_n in zip(pi, X)], X)
        for j in range(len(theta))
    ]
    for j in range(p):
        g[j] += 2 * lam * theta[j]
        H[j][j] += 2 * lam
    return g, H

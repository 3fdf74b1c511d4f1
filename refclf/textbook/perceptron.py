"""Section 4.2.2: the perceptron, which finds some separating plane."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from .checks import Given, as_points, zero_like
from .hyperplane import Hyperplane
from .linalg import dot, plus_multiple


class PerceptronStep(NamedTuple):
    row: int
    plane: Hyperplane


def perceptron_steps(X: Given, y: Given, fit_intercept: bool = True) -> Iterator[PerceptronStep]:
    """Go round the rows. At each mistake, y_n f(x_n) <= 0, move the plane towards that row:

        beta <- beta + y_n x_n        beta_0 <- beta_0 + y_n

    The steps end after a pass with no mistake, so never if no plane separates. With no intercept,
    if every ||x_n|| <= R and some plane has margin M, there are at most (R / M)^2
    [perceptron-bound].

    Args:
        X: The rows, each a list of numbers.
        y: The label of each row, -1 or +1.
        fit_intercept: Whether to learn an intercept. Without one, the boundary goes through the
            origin.

    Yields:
        After each mistake, its `row` and the new `plane`.

    >>> for step in perceptron_steps([[1, 0], [1, 1]], [1, -1], fit_intercept=False):
    ...     print(step.row, step.plane.coef)
    0 [1, 0]
    1 [0, -1]
    0 [1, -1]
    1 [0, -2]
    0 [1, -2]
    """
    X, y = as_points(X, y)
    beta_0 = zero_like(X)
    beta = [beta_0] * len(X[0])
    while True:
        mistakes = 0
        for n, (x_n, y_n) in enumerate(zip(X, y)):
            if y_n * (beta_0 + dot(beta, x_n)) <= 0:
                beta = plus_multiple(beta, y_n, x_n)
                if fit_intercept:
                    beta_0 += y_n
                mistakes += 1
                yield PerceptronStep(n, Hyperplane(beta, beta_0))
        if mistakes == 0:
            return

"""4.2.2: the perceptron."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, Vector, dot, plus_multiple


def perceptron(
    X: Matrix, y: Vector, has_intercept: bool, shuffler: Random | None = None, noise: float = 0
) -> Iterator[tuple[Hyperplane, int]]:
    """Start at zero, and add y_n x_n whenever y_n f(x_n) <= 0.

    After each pass over the rows it yields the plane and the number of updates in that pass.
    It ends with the first pass that makes none. If every ||x_n|| <= R and some plane through
    the origin has margin M, there are at most (R / M)^2 updates in all.

    A y_n of +w or -w gives row n the weight w. A margin up to `noise` counts as zero.

    >>> list(perceptron([[2], [-1]], [1, -1], has_intercept=False))[-1]
    (Hyperplane(coef=[2], intercept=0), 0)
    """
    b = 0 * abs(y[0])
    beta, order = [b] * len(X[0]), list(range(len(X)))
    while True:
        if shuffler:
            shuffler.shuffle(order)
        updates = 0
        for n in order:
            if y[n] * (dot(beta, X[n]) + b) <= noise:
                beta = plus_multiple(beta, y[n], X[n])
                if has_intercept:
                    b += y[n]
                updates += 1
        yield Hyperplane(beta, b), updates
        if not updates:
            return

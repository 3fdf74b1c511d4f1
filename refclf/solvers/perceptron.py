"""The perceptron of `textbook.perceptron`, with weights, shuffling and sparse rows."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from ..predictors.vectors import cells_of, row_dot
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, Vector


def perceptron(
    X: Matrix, y: Vector, has_intercept: bool, shuffler: Random | None = None, noise: float = 0
) -> Iterator[tuple[Hyperplane, int]]:
    """After each pass, yield the plane and how many updates the pass made, until one makes none.

    A y_n of +w or -w gives row n the weight w. A margin up to `noise` counts as zero.

    >>> list(perceptron([[2], [-1]], [1, -1], has_intercept=False))[-1]
    (Hyperplane(coef=[2.0], intercept=0.0), 0)
    """
    beta, b = [0.0] * len(X[0]), 0.0
    order = list(range(len(X)))
    while True:
        if shuffler:
            shuffler.shuffle(order)
        updates = 0
        for n in order:
            x = X[n]
            if y[n] * (row_dot(x, beta) + b) <= noise:
                for j, x_j in zip(*cells_of(x)):
                    beta[j] += y[n] * x_j
                if has_intercept:
                    b += y[n]
                updates += 1
        yield Hyperplane(beta, b), updates
        if not updates:
            return

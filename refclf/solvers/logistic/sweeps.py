"""Dual coordinate ascent for two classes on sparse rows: the SVM's sweep, with another step.

With alpha_n = C_n Expit(u_n) there are no bounds to keep. The best u_n, given the others, solves

    u + m_n + q_n (C_n Expit(u) - alpha_n) = 0

where m_n is the row's margin and q_n = ||x_n||^2 + rho. The intercept is found as in `svm.sweeps`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import exp
from operator import mul
from random import Random

from ...textbook.linalg import Matrix, Vector
from ..design import SparseDesign

_STIFFNESS = 0.1  # rho, as a share of the mean ||x||^2
_LEAST = -500.0  # of u, so that exp does not overflow


def sweeps(
    X: Matrix, y: Sequence[int], C: Vector, has_intercept: bool
) -> Iterator[tuple[list[float], float]]:
    """After each sweep, theta and how far D rose in it, roughly."""
    cells, random = SparseDesign(X).cells, Random(0).random
    squares = [sum(map(mul, values, values)) for _, _, values in cells]
    rho = (_STIFFNESS * sum(squares) / len(y) or 1.0) if has_intercept else 0.0
    beta, b, total = [0.0] * len(X[0]), 0.0, 0.0
    alpha, u, order = [0.0] * len(y), [0.0] * len(y), list(range(len(y)))
    while True:
        order.sort(key=lambda _: random())
        rise = 0.0
        for n in order:
            pick, indices, values = cells[n]
            sign, q, C_n, alpha_n = 2 * y[n] - 1, squares[n] + rho, C[n], alpha[n]
            m = sign * (sum(map(mul, pick(beta), values)) + b + rho * total)
            u_n = u[n] if alpha_n else max(min(-m, 0.0), _LEAST)
            for _ in range(50):  # Newton's method, in steps of at most 2
                p = 1 / (1 + exp(-u_n))
                step = (u_n + m + q * (C_n * p - alpha_n)) / (1 + q * C_n * p * (1 - p))
                u_n -= step if -2 < step < 2 else 2 if step > 0 else -2
                if -0.1 < step < 0.1 or u_n < _LEAST:
                    break
            u[n], alpha[n] = max(u_n, _LEAST), C_n / (1 + exp(-u_n))
            change = sign * (alpha[n] - alpha_n)
            for j, x_j in zip(indices, values):
                beta[j] += change * x_j
            total += change
            rise += q * change * change
        b += rho * total
        yield [*beta, b] if has_intercept else list(beta), rise

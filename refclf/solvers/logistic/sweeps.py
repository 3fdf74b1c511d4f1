"""Logistic regression for two classes on sparse rows, by the sweeps of `solvers.sweeps`.

With alpha_n = C_n Expit(u_n) there are no bounds to keep. The best u_n, given the others, solves

    u + m_n + q_n (C_n Expit(u) - alpha_n) = 0

where m_n is the row's margin and q_n its curvature.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from math import exp

from ...textbook.linalg import Vector
from ..design import SparseDesign
from ..sweeps import Sweeper

_LEAST = -500.0  # of u, so that exp does not overflow
# Most rows soon settle. Some more sweeps over the share that moved most halve the work.
_RESTLESS, _AGAIN = 0.15, 4


def sweeps(
    data: SparseDesign, y: Sequence[int], C: Vector, has_intercept: bool
) -> Iterator[tuple[list[float], float]]:
    """After each round, theta and how far D rose in its first sweep, roughly."""
    alpha, u, moves = (array("d", [0.0]) * len(y) for _ in range(3))
    sweeper = Sweeper(data, has_intercept, alpha)

    def step(n: int, f: float) -> float:
        q, C_n, alpha_n, m = sweeper.curvatures[n], C[n], alpha[n], f if y[n] else -f
        u_n = u[n] if alpha_n else max(min(-m, 0.0), _LEAST)
        for _ in range(50):  # Newton's method, in steps of at most 2
            p = 1 / (1 + exp(-u_n))
            t = (u_n + m + q * (C_n * p - alpha_n)) / (1 + q * C_n * p * (1 - p))
            u_n -= t if -2 < t < 2 else 2 if t > 0 else -2
            if -0.1 < t < 0.1 or u_n < _LEAST:
                break
        u[n], alpha[n] = max(u_n, _LEAST), C_n / (1 + exp(-u_n))
        change = alpha[n] - alpha_n
        moves[n] = q * change * change
        return change if y[n] else -change

    while True:
        sweeper.sweep(sweeper.shuffled(range(len(y))), step)
        rise = sum(moves)
        restless = sorted(range(len(y)), key=moves.__getitem__)[int(len(y) * (1 - _RESTLESS)) :]
        for _ in range(_AGAIN):
            sweeper.sweep(sweeper.shuffled(restless), step)
        yield [*sweeper.beta, *[sweeper.b] * has_intercept], rise

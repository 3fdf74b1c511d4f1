"""Dual coordinate ascent, for the linear kernel on sparse rows.

Keeping beta = sum_n a_n x_n makes a step in one a_n cost only that row's stored cells. A free
intercept demands sum(a) = 0, which no single step could keep. So the sweeps maximise

    D - b sum(a) - rho sum(a)^2 / 2

and after each, b <- b + rho sum(a): the method of multipliers. b tends to the intercept.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from operator import mul
from random import Random

from ...models.vectors import EPSILON
from ...textbook.linalg import Vector
from ..design import SparseDesign
from .problem import Point, SVMProblem

_STIFFNESS = 0.1  # rho, as a share of the mean ||x||^2; more shortens each step, less slows b
_CUT = 0.1  # measuring the gap costs several sweeps, so wait until the violation has fallen so far
_MOST_SWEEPS = 300  # between measurements all the same, so that a stall is seen


def sweeps(
    problem: SVMProblem, start: Vector, tol: float, budget: float
) -> Iterator[tuple[int, Point]]:
    """Yield a point after each round, with the number of steps in it."""
    data = SparseDesign(problem.K.X)
    y, low, high = problem.y, problem.low, problem.high
    rho = 0.0
    if problem.has_intercept:
        rho = _STIFFNESS * sum(problem.K.diagonal) / len(y) or 1.0
    curvatures = [K_nn + rho or EPSILON for K_nn in problem.K.diagonal]
    a, cells, random = list(start), data.cells, Random(0).random
    point = problem.assess(a)
    beta = list(point.beta or [])
    b = point.b if any(a) else 0.0
    goal = 1.0
    while budget > 0:
        awake, steps, violation = list(range(len(y))), 0, inf
        for _ in range(_MOST_SWEEPS):
            awake.sort(key=lambda _: random())
            del awake[int(min(budget - steps, len(awake))) :]
            last_violation, violation = violation, 0.0
            total = sum(a)
            still = []
            for n in awake:
                pick, indices, values = cells[n]
                slope = y[n] - sum(map(mul, pick(beta), values)) - b - rho * total
                a_n = a[n]
                if a_n == (high[n] if slope > 0 else low[n]):
                    if abs(slope) < last_violation:  # a row held more firmly than that can rest
                        still.append(n)
                    continue
                still.append(n)
                a[n] = min(max(a_n + slope / curvatures[n], low[n]), high[n])
                change = a[n] - a_n
                for j, x_j in zip(indices, values):
                    beta[j] += change * x_j
                total += change
                violation = max(violation, abs(slope))
            b += rho * total
            steps, awake = steps + len(awake), still
            if violation <= goal or steps >= budget:
                break
        point = problem.assess(problem.balanced(a))
        yield steps, point
        budget -= steps
        wanted = 0.5 * min(tol / point.gap, 1) if point.gap > 0 else 0
        goal = min(goal, violation) * max(_CUT, wanted)

"""The linear SVM on sparse rows, by the sweeps of `solvers.sweeps`."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import cast

from ...models.vectors import EPSILON
from ...textbook.linalg import Vector
from ..design import SparseDesign
from ..sweeps import Sweeper
from .problem import Point, SVMProblem

_CUT = 0.1  # measuring the gap costs several sweeps, so wait until the violation has fallen so far
_MOST_SWEEPS = 300  # between measurements all the same, so that a stall is seen


def sweeps(
    problem: SVMProblem, start: Vector, tol: float, budget: float
) -> Iterator[tuple[int, Point]]:
    """Yield a point after each round, with the number of steps in it."""
    y, low, high, a = problem.y, problem.low, problem.high, list(start)
    b = problem.assess(a).b if any(a) else 0.0
    sweeper = Sweeper(cast(SparseDesign, problem.K.data), problem.has_intercept, a, b)
    curvatures = [q or EPSILON for q in sweeper.curvatures]

    def step(n: int, f: float) -> float:
        """To the best a_n within its bounds."""
        slope, a_n = y[n] - f, a[n]
        if a_n == (high[n] if slope > 0 else low[n]):
            if abs(slope) < violation:  # a row held more firmly than that can rest
                awake.append(n)
            return 0.0
        awake.append(n)
        slopes.append(slope)
        a[n] = min(max(a_n + slope / curvatures[n], low[n]), high[n])
        return a[n] - a_n

    goal = 1.0
    while budget > 0:
        awake, steps, violation = list(range(len(y))), 0, inf
        for _ in range(_MOST_SWEEPS):
            rows = sweeper.shuffled(awake)[: int(min(budget - steps, len(awake)))]
            awake, slopes = [], [0.0]
            sweeper.sweep(rows, step)
            steps, violation = steps + len(rows), max(map(abs, slopes))
            if violation <= goal or steps >= budget:
                break
        point = problem.assess(problem.balanced(a))
        yield steps, point
        budget -= steps
        wanted = 0.5 * min(tol / point.gap, 1) if point.gap > 0 else 0
        goal = min(goal, violation) * max(_CUT, wanted)

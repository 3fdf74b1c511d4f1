"""The linear SVM on sparse rows, by the sweeps of `solvers.sweeps`."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from math import inf, sqrt
from typing import cast

from ...predictors.vectors import EPSILON
from ...textbook.linalg import Vector, norm
from ..design import SparseDesign
from ..sweeps import CoordinateAscent
from .problem import Point, SVMProblem

_OVERRELAXATION = (
    1.6  # times the best step. Under 2 a step still gains, and a quarter fewer are needed.
)
_CUT = 0.1  # measuring the gap costs several sweeps, so wait until the violation has fallen so far
_MAX_SWEEPS = 300  # between measurements all the same, so that a stall is seen


def sweeps(
    problem: SVMProblem, start: Vector, tol: float, budget: float
) -> Iterator[tuple[int, Point]]:
    """Yield a point after each round, with the number of steps in it."""
    # Arrays, since a list of floats lies all over memory, and these are read in a random order.
    y, low, high, a = (array("d", v) for v in (problem.y, problem.low, problem.high, start))
    b = problem.assess(a).b if any(a) else 0.0
    ascent = CoordinateAscent(cast(SparseDesign, problem.K.data), problem.has_intercept, a, b)
    curvatures = array("d", [q / _OVERRELAXATION or EPSILON for q in ascent.curvatures])

    def step(n: int, f: float) -> float:
        """Towards the best a_n, within its bounds."""
        slope, a_n = y[n] - f, a[n]
        if a_n == (high[n] if slope > 0 else low[n]):
            if abs(slope) < violation:  # a row held more firmly than that is inactive
                active.append(n)
            return 0.0
        active.append(n)
        slopes.append(slope)
        a[n] = min(max(a_n + slope / curvatures[n], low[n]), high[n])
        return a[n] - a_n

    goal, violation = 1.0, inf
    while budget > 0:
        active, steps = list(range(len(y))), 0
        for _ in range(_MAX_SWEEPS):
            rows = ascent.shuffled(active)[: int(min(budget - steps, len(active)))]
            active, slopes = [], [0.0]
            ascent.sweep(rows, step)
            steps += len(rows)
            violation = norm(slopes) / sqrt(len(slopes))  # the largest would grow with the data
            if violation <= goal or steps >= budget:
                break
        point = problem.assess(problem.balanced(a))
        yield steps, point
        budget -= steps
        wanted = 0.5 * min(tol / point.gap, 1) if point.gap > 0 else 0
        goal = min(goal, violation) * max(_CUT, wanted)

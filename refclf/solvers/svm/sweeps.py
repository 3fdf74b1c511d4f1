"""The linear SVM on sparse rows, by the sweeps of `solvers.sweeps`."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from math import inf, sqrt
from typing import cast

from ...predictors.vectors import EPSILON, subtract, times
from ...textbook.linalg import Vector, norm
from ..design import SparseDesign
from ..heavy_columns import HeavyColumns
from ..matrices import cholesky, solve_factored, weighted_gram
from ..sweeps import CoordinateAscent
from .problem import Point, SVMProblem

# Times the best step. Under 2 a step still gains, and a quarter fewer are needed.
_OVERRELAXATION = 1.6
_CUT = 0.1  # measuring the gap costs several sweeps, so wait until the violation has fallen so far
_MAX_SWEEPS = 300  # between measurements all the same, so that a stall is seen
_MAX_PASSES = 7  # over the twins, after each sweep
_MAX_DRIFT = 10  # violations. Once the scores have drifted so far, an inactive row may not be.


def sweeps(
    problem: SVMProblem, start: Vector, tol: float, budget: float
) -> Iterator[tuple[int, Point]]:
    """Yield a point after each round, with the number of steps in it."""
    # Arrays, since a list of floats lies all over memory, and these are read in a random order.
    y, low, high, a = (array("d", v) for v in (problem.y, problem.low, problem.high, start))
    b = problem.assess(a).b if any(a) else 0.0
    data = cast(SparseDesign, problem.K.data)
    ascent = CoordinateAscent(data, problem.has_intercept, problem.C, a, b)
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
        active, steps, drift = list(range(len(y))), 0, 0.0
        for _ in range(_MAX_SWEEPS):
            rows = ascent.shuffled(active)[: int(min(budget - steps, len(active)))]
            active, slopes = [], [0.0]
            ascent.sweep(rows, step)
            steps += len(rows)
            violation = norm(slopes) / sqrt(len(slopes))  # the largest would grow with the data
            if ascent.heavy:
                _step_between_twins(problem, a, ascent, ascent.heavy)
                if (lag := ascent.lag()) >= violation:  # to catch up sooner can set off a swing
                    ascent.catch_up()
                    violation, drift = lag, drift + lag
                if drift > _MAX_DRIFT * violation:
                    active, drift = list(range(len(y))), 0.0
            else:
                ascent.catch_up()
            if violation <= goal or steps >= budget:
                break
        point = _assessed(problem, a, ascent)
        yield steps, point
        budget -= steps
        wanted = 0.5 * min(tol / point.gap, 1) if point.gap > 0 else 0
        goal = min(goal, violation) * max(_CUT, wanted)


def _step_between_twins(
    problem: SVMProblem, a: array[float], ascent: CoordinateAscent, heavy: HeavyColumns
) -> None:
    """SMO's step, since single steps would only creep along the flat line between two twins.

    The pairs pull on the same few coefficients, so more of those need more passes.
    """
    y, low, high, beta = problem.y, problem.low, problem.high, ascent.beta
    groups = (ascent.shuffled(n for n in twins if low[n] < a[n] < high[n]) for twins in heavy.twins)
    pairs = [(i, j, heavy.difference(i, j)) for free in groups for i, j in zip(free, free[1:])]
    for _ in range(min(2 * len(heavy.places) - 1, _MAX_PASSES)):
        for i, j, difference in pairs:
            slope = y[i] - y[j] - sum(beta[place] * d for place, d in difference.items())
            t = slope / (sum(d * d for d in difference.values()) or EPSILON)
            t = min(max(t, low[i] - a[i], a[j] - high[j]), high[i] - a[i], a[j] - low[j])
            a[i], a[j] = min(max(a[i] + t, low[i]), high[i]), min(max(a[j] - t, low[j]), high[j])
            for place, d in difference.items():
                beta[place] += t * d


def _assessed(problem: SVMProblem, a: Vector, ascent: CoordinateAscent) -> Point:
    """The plane, with a feasible a that has sum_n a_n x_nj = beta_j in any heavy column j.

    The dual pays the square of any difference, which a heavy column magnifies. Least squares
    spreads the correction over the free rows, each in proportion to its room.
    """
    if not ascent.heavy:
        return problem.assess(problem.balanced(a))
    (beta, _), low, high = ascent.plane(), problem.low, problem.high
    columns = [*ascent.heavy.columns, *[[1.0] * len(a)] * problem.has_intercept]
    wanted = [beta[j] for j in ascent.heavy.places] + [0.0] * problem.has_intercept
    free, repaired = problem.free(a), list(a)
    room = [min(a[n] - low[n], high[n] - a[n]) for n in free]
    in_free = [[column[n] for n in free] for column in columns]
    t = solve_factored(cholesky(weighted_gram(in_free, room)), subtract(wanted, times(columns, a)))
    for n, room_n, change in zip(free, room, times(zip(*in_free), t)):
        repaired[n] = min(max(a[n] + room_n * change, low[n]), high[n])
    return problem.assess(problem.balanced(repaired), beta=beta)

"""The soft margin for every lam > 0, exactly.

While the same rows are free, held at zero and held at C, the optimal a is linear in C. So
the path is made of straight pieces. Each is found by solving at one C, and asking how far
that solution's pattern holds. No rule for ties is needed: the active-set method settles them.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from ...textbook.kernels import Linear
from ...textbook.linalg import Matrix, Real, Vector, as_fraction, plus_multiple
from .active_set import active_set, exact_direction
from .exact import IntegerForm
from .problem import SVMProblem


class Piece(NamedTuple):
    """beta = base + C slope, from C = least to C = most."""

    least: Real
    most: Real
    base: list[Real]
    slope: list[Real]


def pieces(X: Matrix, y: Vector, has_intercept: bool, C: Real, start: Vector) -> Iterator[Piece]:
    """The pieces from C = inf down to C = 0. `start` is a float answer at the given C.

    Neighbours can lie on one line, since a can turn where beta does not.
    """
    form = IntegerForm(X, Linear())
    a = form.start(form.problem(y, [C] * len(y), has_intercept), start)
    covered: Real = inf
    growth = 4
    while covered > 0:
        problem = form.problem(y, [C] * len(y), has_intercept)
        *_, state = active_set(problem, a)
        a = state.a
        velocity, down, up = _pattern(problem, a, state.r, C)
        most = inf if up == inf else C + up
        if most >= covered:
            beta = [form.denominator * v for v in form.K.data.transposed_times(a)]
            slope = [form.denominator * v for v in form.K.data.transposed_times(velocity)]
            yield Piece(C - down, covered, plus_multiple(beta, -C, slope), slope)
            covered = C - down
            following = covered * (1 - as_fraction(2**-16))
        elif covered == inf:
            following, growth = most * growth, growth**2
        else:  # a piece lies between this one and those covered
            following = (most + covered) / 2
        a, C = [a_n * following / C for a_n in a], following


def _pattern(problem: SVMProblem, a: Vector, r: Vector, C: Real) -> tuple[list[Real], Real, Real]:
    """da/dC, and how far C can go down and up before the solution's pattern changes."""
    free = problem.free(a)
    velocity = [a_n / C for a_n in a]  # right for the held rows; the free keep their margins
    if free:
        changes, _ = exact_direction(problem, free, [-f for f in problem.K.times(velocity)])
        for n, change in changes.items():
            velocity[n] += change
    drift = [-f for f in problem.K.times(velocity)]  # dr/dC
    b = b_drift = as_fraction(0)
    if problem.has_intercept:  # it follows a free row, or failing that a row at its limit
        anchor = free[0] if free else r.index(problem.intercept_bounds(a, r)[0])
        b, b_drift = r[anchor], drift[anchor]
    conditions = [(C, as_fraction(1))]  # each a quantity that must stay at least zero, and its rate
    for n, (a_n, low, high) in enumerate(zip(a, problem.low, problem.high)):
        if a_n == low:
            conditions.append((b - r[n], b_drift - drift[n]))
        elif a_n == high:
            conditions.append((r[n] - b, drift[n] - b_drift))
        else:
            conditions += [(a_n - low, velocity[n] - low / C), (high - a_n, high / C - velocity[n])]
    down = min(value / rate for value, rate in conditions if rate > 0)
    up = min((-value / rate for value, rate in conditions if rate < 0), default=inf)
    return velocity, down, up

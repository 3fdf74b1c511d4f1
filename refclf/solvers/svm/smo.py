"""Sequential minimal optimisation, tuned. `textbook.dual` has the plain version and its derivation.

`problem` states the dual and the symbols. `smo` keeps the residuals up to date and picks a better
partner, and `shrinking` runs it on the rows that still matter.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from math import inf

from ...predictors.vectors import EPSILON, subtract
from ...textbook.linalg import Real, Vector, plus_multiple
from .problem import Dual, Point, SVMProblem

# A round costs a pass over every row, so it aims to cut the violation by this factor at once.
_ROUND_FACTOR = 0.1
# Near tol the gap falls with the violation. Aim this far past it, so as not to fall short.
_OVERSHOOT = 0.7
# Copying out the rows that can still move pays if it leaves under this fraction, of enough rows.
_SHRINK_FRACTION, _SHRINK_ROWS = 0.4, 20
_BATCH = 40  # steps between looks at which rows are inactive; one look costs about three steps


def smo(dual: Dual, a: list[Real], r: list[Real]) -> Iterator[Real]:
    """Improve a and its residuals r in place, yielding the violation that each step removed.

    A step moves t from a_j to a_i, which keeps sum(a). That raises D by
    t (r_i - r_j) - t^2 eta / 2, with eta = K_ii + K_jj - 2 K_ij.
    """
    K, low, high = dual.K, dual.low, dual.high
    rising = {n: None for n, a_n in enumerate(a) if a_n < high[n]}  # dicts, as ordered sets
    falling = {n: None for n, a_n in enumerate(a) if a_n > low[n]}
    while rising:
        i = max(rising, key=r.__getitem__)
        K_i = K.row(i)
        j = _second_order_partner(i, K_i, K.diagonal, r, falling)
        if j is None:
            return
        K_j, violation = K.row(j), r[i] - r[j]
        t = _step(violation, K_i[i] + K_j[j] - 2 * K_i[j], min(high[i] - a[i], a[j] - low[j]))
        if t == inf:
            return
        a[i], a[j] = _moved(a[i], t, high[i]), _moved(a[j], -t, low[j])
        r[:] = [r_n - t * (k_i - k_j) for r_n, k_i, k_j in zip(r, K_i, K_j)]
        falling[i] = rising[j] = None
        if a[i] == high[i]:
            del rising[i]
        if a[j] == low[j]:
            del falling[j]
        yield violation


def coordinate_ascent(dual: Dual, a: list[Real], r: list[Real]) -> Iterator[Real]:
    """`smo` without an intercept: sum(a) is free, so one variable can move alone."""
    K, low, high = dual.K, dual.low, dual.high
    while True:
        violations = [
            (r_n if a_n < hi else 0) if r_n > 0 else (-r_n if a_n > lo else 0)
            for r_n, a_n, lo, hi in zip(r, a, low, high)
        ]
        violation = max(violations)
        i = violations.index(violation)
        sign, bound = (1, high[i]) if r[i] > 0 else (-1, low[i])
        t = _step(violation, K.diagonal[i], abs(bound - a[i]))
        if not violation > 0 or t == inf:
            return
        a[i] = _moved(a[i], sign * t, bound)
        r[:] = plus_multiple(r, -sign * t, K.row(i))
        yield violation


def _second_order_partner(
    i: int, K_i: Vector, diagonal: Vector, r: Vector, falling: Iterable[int]
) -> int | None:
    """The j whose step would raise D most, bounds aside: by (r_i - r_j)^2 / (2 eta)."""
    r_i, K_ii, best, partner = r[i], diagonal[i], 0.0, None
    for j in falling:
        if r[j] < r_i:
            rise, K_ij = r_i - r[j], K_i[j]
            eta = K_ii + diagonal[j] - K_ij - K_ij
            if rise * rise > best * eta:
                if eta <= 0:  # the two points coincide, and only the bounds stop the step
                    return j
                best, partner = rise * rise / eta, j
    return partner


def _step(slope: Real, curvature: Real, room: Real) -> Real:
    """The t in [0, room] that maximises t slope - t^2 curvature / 2."""
    return min(slope / curvature, room) if curvature > 0 else room


def _moved(a_n: Real, t: Real, bound: Real) -> Real:
    """a_n + t, landing on the bound exactly if it gets there."""
    return bound if abs(t) >= abs(bound - a_n) else a_n + t


def shrinking(
    problem: SVMProblem, start: Vector, tol: float, budget: float, is_watched: bool = False
) -> Iterator[tuple[int, Point]]:
    """Run SMO in rounds. Each aims to cut the violation tenfold, or by enough to reach tol.

    If it `is_watched`, the first rounds are short, so that a plot can show its course.
    """
    a, r, made = list(start), problem.residuals(start), 0
    point = problem.assess(list(a), r)
    yield 0, point
    while made < budget:
        least, most = problem.intercept_bounds(a, r)
        if not least - most > 8 * EPSILON * max(1, abs(least)):
            return
        wanted = _OVERSHOOT * min(tol / point.gap, 1) if point.gap > 0 else 0
        factor = max(wanted, _ROUND_FACTOR)
        length = min(budget - made, len(a) // 2 + 100, made // 4 + 1 if is_watched else inf)
        steps = _descend(problem, a, r, (least - most) * factor, int(length))
        if not steps:
            return
        made += steps
        point = problem.assess(list(a), r)
        yield steps, point


def _descend(dual: Dual, a: list[Real], r: list[Real], goal: float, budget: int) -> int:
    """Step until the violation is below the goal, and return the number of steps."""
    loop = smo if dual.has_intercept else coordinate_ascent
    steps = 0
    while steps < budget:
        least, most = dual.intercept_bounds(a, r)
        if not least - most > goal:
            break
        # A row is inactive if it is at a bound, and its residual holds it there at the likeliest b.
        b = (least + most) / 2 if dual.has_intercept else 0
        rows = enumerate(zip(a, r, dual.low, dual.high))
        active = [
            n
            for n, (a_n, r_n, lo, hi) in rows
            if (a_n < hi and r_n >= b) or (a_n > lo and r_n <= b)
        ]
        if len(a) > _SHRINK_ROWS and 0 < len(active) < _SHRINK_FRACTION * len(a):
            part, change = [a[n] for n in active], [0.0] * len(a)
            residuals = [r[n] for n in active]
            made = _descend(dual.restricted(active), part, residuals, goal, budget - steps)
            for n, a_n in zip(active, part):
                change[n], a[n] = a_n - a[n], a_n
            r[:] = subtract(r, dual.K.times(change))
        else:
            made = sum(1 for _ in islice(loop(dual, a, r), min(_BATCH, budget - steps)))
        if not made:
            break
        steps += made
    return steps

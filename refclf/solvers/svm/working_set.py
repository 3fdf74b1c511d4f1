"""The method of `active_set`, tuned for floats. It finishes a fit, and takes over if SMO stalls.

Three things make it quick. The Cholesky factor of the moving rows is updated, and not rebuilt. A
row can be held where it is, between its bounds, so a rough start does not make that factor large.
And rows are released in batches, between which only the moving rows' residuals are needed.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import fsum, hypot, inf, sqrt

from ...predictors.vectors import subtract
from ...textbook.linalg import Real, Vector, dot, plus_multiple
from ..matrices import solve_lower, solve_upper
from .active_set import State, most_violating, room
from .problem import Dual

_BATCH = 16  # a pass over all residuals costs about as much as the steps for this many rows
_FEW = 100  # so many free rows are settled together at the start, which polishes a good one


def working_set(dual: Dual, start: Vector) -> Iterator[State]:
    """Yield the state before each batch. The last has a ray, or is as good as floats allow."""
    a = list(start)
    r = dual.residuals(start)
    factor = Factor(dual)
    moving: list[int] = []
    noise = NOISE * max(map(abs, dual.y))
    batch = _BATCH
    steps = 0
    best = -inf
    unsettled = dual.free(a) if len(dual.free(a)) <= _FEW else []
    while True:
        value = dual.value(a, r)
        if not value > best and batch == 1:  # only rounding can stop one row from raising D
            yield State(a, r, steps=steps, size=len(moving))
            return
        batch, best = _BATCH if value > best else 1, max(value, best)
        released = unsettled or most_violating(dual, a, r, moving, batch, noise)
        unsettled = []
        yield State(a, r, optimal=not released, steps=steps, size=len(moving))
        if not released:
            return
        before, a = a, list(a)
        residuals = {n: r[n] for n in moving + released}
        steps, ray = _settle(dual, factor, a, residuals)
        if ray:
            yield State(before, r, ray=[ray.get(n, 0) for n in range(len(a))], steps=steps)
            return
        moving = [n for n in residuals if dual.low[n] < a[n] < dual.high[n]]
        r = subtract(r, dual.K.times(subtract(a, before)))


def _settle(
    dual: Dual, factor: Factor, a: list[Real], r: dict[int, Real]
) -> tuple[int, dict[int, Real] | None]:
    """Maximise D over the rows of r, in place, removing those that reach a bound.

    Return the number of steps, and a ray if D has no maximum.
    """
    steps = 0
    while r:
        steps += 1
        d, is_flat = factor.direction(r)
        t, blocker = room(dual, a, d)
        if is_flat and t == inf:
            return steps, d
        if not is_flat and not t < 1:
            _advance(dual, a, d, 1)
            break
        if blocker is None:  # floats have overflowed
            break
        if t > 0:
            _advance(dual, a, d, t)
        a[blocker] = dual.high[blocker] if d[blocker] > 0 else dual.low[blocker]
        del r[blocker]
        if t > 0 and not is_flat:  # the step took each residual that fraction of the way to b
            r.update({n: (1 - t) * r_n for n, r_n in r.items()})  # an offset in b changes no step
    return steps, None


def _advance(dual: Dual, a: list[Real], d: dict[int, Real], t: Real) -> None:
    """a + t d. What lands within rounding of a bound is put on it."""
    largest = max((abs(a[n]) + abs(t * d_n) for n, d_n in d.items()), default=0)
    for n, d_n in d.items():
        a[n] += t * d_n
        near = NOISE * min(largest, dual.high[n] - dual.low[n])
        if a[n] <= dual.low[n] + near:
            a[n] = dual.low[n]
        elif a[n] >= dual.high[n] - near:
            a[n] = dual.high[n]


NOISE = 1e-11  # an entry this much smaller than the largest is taken for rounding
FLAT = 1e-13  # a pivot this much smaller than its diagonal entry is within the factor's rounding


class Factor:
    """L L' = K + c 1 1' on some rows.

    With an intercept each step has sum(d) = 0, so adding c to every entry changes no step. It
    makes the matrix definite exactly when the step is unique. Without an intercept c = 0.
    """

    def __init__(self, dual: Dual) -> None:
        self.K = dual.K
        self.rows: list[int] = []
        self.c = 0.0
        if dual.has_intercept:  # any c > 0 serves; one like the entries of K rounds least
            diagonal = sorted(dual.K.diagonal)
            self.c = diagonal[len(diagonal) // 2] or diagonal[-1] or 1.0
        self.L: list[list[float]] = []
        self.ones: list[float] = []  # L^-1 1

    def direction(self, r: dict[int, Real]) -> tuple[dict[int, Real], bool]:
        """The step in the rows of r to the maximum of D, or a line along which D is linear."""
        for place in reversed([i for i, n in enumerate(self.rows) if n not in r]):
            self._drop(place)
        known = set(self.rows)
        for n in [n for n in r if n not in known]:
            if null := self._add(n):
                sign = 1 if dot([r[m] for m in null], list(null.values())) > 0 else -1
                return {m: sign * d for m, d in null.items()}, True
        # Solve (K + c 1 1') d = r - b 1, with the b that makes sum(d) = 0.
        first = r[self.rows[0]] if self.c else 0.0
        u = solve_lower(self.L, [r[n] - first for n in self.rows])
        if self.c:
            u = plus_multiple(u, -dot(u, self.ones) / dot(self.ones, self.ones), self.ones)
        d = solve_upper(self.L, u)
        if self.c:
            d[0] -= fsum(d)
        return {n: d_n for n, d_n in zip(self.rows, d) if d_n}, False

    def _add(self, n: int) -> dict[int, Real] | None:
        """Add a row. If it depends on the others, give instead the combination that vanishes."""
        left = solve_lower(self.L, [k + self.c for k in self.K.entries(n, self.rows)])
        square = self.K.diagonal[n] + self.c
        pivot = square - dot(left, left)
        if not pivot > FLAT * square:
            d = [*(-d_m for d_m in solve_upper(self.L, left)), 1.0]
            noise = NOISE * max(map(abs, d))
            null = {m: d_m for m, d_m in zip([*self.rows, n], d) if abs(d_m) > noise}
            if self.c:
                null[max(null, key=lambda m: abs(null[m]))] -= fsum(null.values())
            return null
        self.rows.append(n)
        self.L.append([*left, sqrt(pivot)])
        self.ones.append((1 - dot(left, self.ones)) / sqrt(pivot))
        return None

    def _drop(self, place: int) -> None:
        """Without that row, L has one entry too many in each later row. Rotations remove them."""
        del self.rows[place], self.L[place]
        rotations: list[tuple[float, float]] = []
        for row in [*self.L[place:], self.ones]:
            carry = row[place]
            for j, (cos, sin) in enumerate(rotations, start=place):
                following = row[j + 1]
                row[j] = cos * carry + sin * following
                carry = cos * following - sin * carry
            last = row.pop()
            if row is not self.ones:
                row[-1] = length = hypot(carry, last)
                rotations.append((carry / length, last / length))

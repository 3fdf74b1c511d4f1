"""The Cholesky factor of the free rows, updated as they come and go. For floats."""

from __future__ import annotations

from math import fsum, hypot, sqrt

from ...textbook.linalg import Real, dot, plus_multiple
from ..matrices import solve_lower, solve_upper
from .problem import Dual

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

"""Which columns add nothing, and a well-conditioned basis for the rest.

A Gram matrix squares the conditioning, so it cannot tell a small difference from none. It only
picks out the columns that are nearly explained by earlier ones. Each of those is replaced by
its residual, worked out on the columns themselves, and is left out only if that is rounding.
"""

from __future__ import annotations

from math import sqrt

from ..models.vectors import subtract, times
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, Vector, combination, dot, norm
from .coordinates import Coordinates
from .matrices import solve_factored, solve_lower, weighted_gram

# A residual is rounding if it is this small beside the numbers that make the column up, which
# allows for their being written with 15 digits, and beside the column's own spread. Both are
# half of what the checker allows, so that it accepts whatever is left out here.
_OF_SIZE, _OF_SPREAD = 2.0**-47, 2.0**-21
# With less of its squared length left than this, a column would cost Newton's method 4 digits.
_WEAK = 1e-4


class Basis:
    """`columns` span what the centred columns and the intercept span, and are far from dependent.

    Column i is sum_j mixes[i][j] u_j, where u lists the coordinates' columns and then a column of
    ones. With an intercept, the first is that column of ones. `collinear` maps each column that
    was left out to those that make it up.

    >>> Basis(Coordinates([[1, 0, 0], [0, 1, 2]], centre=False, scale=True), False).collinear
    {2: [1]}
    """

    def __init__(self, coordinates: Coordinates, has_intercept: bool) -> None:
        self.coordinates, self.has_intercept = coordinates, has_intercept
        p, n = len(coordinates.columns), len(coordinates.columns[0])
        self._given = [*coordinates.columns, [1.0] * n]
        uncentred = zip(coordinates.columns, coordinates.centre, coordinates.scale)
        self._sizes = [norm([x + c / s for x in column]) for column, c, s in uncentred]
        self.columns: list[Vector] = []
        self.mixes: list[Vector] = []
        self.collinear: dict[int, list[int]] = {}
        self._L: list[list[float]] = []
        G = weighted_gram(self._given)
        order: list[int] = []
        for j in [p, *range(p)] if has_intercept else range(p):
            column = self._given[j]
            products = [
                G[i][j] if b is self._given[i] else dot(b, column)
                for i, b in zip(order, self.columns)
            ]
            if self._admit(j, products, G[j][j]):
                order.append(j)
        self.kept = [j for j in order if j < p]
        self.is_plain = not self.collinear and all(sum(map(bool, mix)) == 1 for mix in self.mixes)
        if not order:  # a column of zeros stands in
            self.columns, self.mixes = [[0.0] * n], [[0.0] * (p + 1)]

    def unmixed(self, theta: Vector) -> Matrix:
        """For each class but the first, the coefficients of u, from those of the `columns`."""
        width = len(self.mixes)
        return [combination(theta[i : i + width], self.mixes) for i in range(0, len(theta), width)]

    def planes(self, thetas: Matrix) -> list[Hyperplane]:
        """Those, in terms of x. Of more than two classes, the first gets the zero plane."""
        if len(thetas) > 1:
            thetas = [[0 * abs(t) for t in thetas[0]], *thetas]
        return [self.coordinates.plane(theta[:-1], theta[-1]) for theta in thetas]

    def _admit(self, j: int, products: Vector, square: float) -> bool:
        """Add column j, or its residual. False if it adds nothing."""
        column: Vector = self._given[j]
        mix: Vector = [float(i == j) for i in range(len(self._given))]
        left = solve_lower(self._L, products)
        if not square - dot(left, left) > _WEAK * square:
            column, mix = self._residual(column, mix)
            length = norm(column)
            size = dot([abs(c) for c in mix], self._sizes)
            if length <= min(_OF_SIZE * size, _OF_SPREAD * sqrt(square)):
                shares = enumerate(zip(mix[:-1], self._given))
                self.collinear[j] = [
                    i
                    for i, (c, u) in shares
                    if i != j and abs(c) * norm(u) > _OF_SPREAD * sqrt(square)
                ]
                return False
            column = [x / length for x in column]
            mix = [c / length for c in mix]
            left = solve_lower(self._L, times(self.columns, column))
            square = 1.0
        self._L.append([*left, sqrt(square - dot(left, left))])
        self.columns.append(column)
        self.mixes.append(mix)
        return True

    def _residual(self, column: Vector, mix: Vector) -> tuple[Vector, Vector]:
        """Least squares, and twice more on what its rounding left."""
        for _ in range(3 if self.columns else 0):
            c = solve_factored(self._L, times(self.columns, column))
            column = subtract(column, combination(c, self.columns))
            mix = subtract(mix, combination(c, self.mixes))
        return column, mix

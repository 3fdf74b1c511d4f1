"""Columns made easier for floats: centred and scaled, and then replaced by a well-conditioned
basis.

A Gram matrix squares the conditioning, so it cannot tell a small difference from none. It is used
only to pick out the columns that earlier ones nearly explain. Each of those is replaced by its
residual, worked out on the columns themselves, and is left out only if that residual is rounding
error.
"""

from __future__ import annotations

from math import frexp, ldexp, sqrt

from ..predictors.scores import unscaled
from ..predictors.vectors import subtract, times, transpose
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, Real, Vector, combination, dot, norm
from .matrices import cholesky, solve_factored, solve_lower, solve_upper, weighted_gram


def is_wide(rows: int, columns: int) -> bool:
    """Whether to work in the span of the rows. That costs accuracy, so not for a small gain."""
    return columns > max(rows, 60)


class Coordinates:
    """u = (x - centre) / scale, for each column.

    Centring is free if there is an intercept, and scaling if there is no penalty. The centre
    is a median and the scale a power of two, so that small integers stay exact.
    """

    def __init__(self, X: Matrix, *, centre: bool, scale: bool) -> None:
        columns: Matrix = transpose(X)
        self.centre = [sorted(column)[len(X) // 2] if centre else 0.0 for column in columns]
        columns = [[x - c for x in column] for column, c in zip(columns, self.centre)]
        self.scale = [ldexp(1, frexp(norm(column))[1]) if scale else 1.0 for column in columns]
        if scale:
            columns = [[x / s for x in column] for column, s in zip(columns, self.scale)]
        self.columns: Matrix = columns
        self._span: tuple[Matrix, Matrix] | None = None

    def keep_to_span_of_rows(self) -> None:
        """With more columns than rows, change to an orthonormal basis for the rows.

        A penalised beta is a combination of the rows, so nothing is lost. If L L' holds the
        rows' inner products, the rows of L are their coordinates in such a basis.
        """
        n = len(self.columns[0])
        if is_wide(n, len(self.columns)):
            L = cholesky(weighted_gram(transpose(self.columns)))
            self._span = self.columns, L
            self.columns = transpose([*row, *[0.0] * (n - len(row))] for row in L)

    @property
    def is_reduced(self) -> bool:
        return self._span is not None

    def out_of_span(self, beta: Vector) -> Vector:
        """The coefficients of u, from those of the `columns`."""
        return times(self._span[0], solve_upper(self._span[1], beta)) if self._span else beta

    def plane(self, beta: Vector, b: Real) -> Hyperplane:
        """The plane b + beta . u = 0, in terms of x. It is exact if b is a Fraction."""
        return unscaled(Hyperplane(beta, b), self.centre, self.scale)

    def planes(self, thetas: Matrix) -> list[Hyperplane]:
        """From (beta, b) for each class but the first. Of many classes, the first gets zero."""
        if len(thetas) > 1:
            thetas = [[0 * abs(t) for t in thetas[0]], *thetas]
        return [self.plane(theta[:-1], theta[-1]) for theta in thetas]


# A residual is rounding if it is this small beside the numbers that make the column up, which
# allows for their being written with 15 digits, and beside the column's own spread. Both are
# half of what the checker allows, so that it accepts whatever is left out here.
_OF_SIZE, _OF_SPREAD = 2.0**-47, 2.0**-21
# With less of its squared length left than this, a column would cost Newton's method 4 digits.
_NEARLY_DEPENDENT = 1e-4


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

    def _admit(self, j: int, products: Vector, square: float) -> bool:
        """Add column j, or its residual. False if it adds nothing."""
        column: Vector = self._given[j]
        mix: Vector = [float(i == j) for i in range(len(self._given))]
        left = solve_lower(self._L, products)
        if not square - dot(left, left) > _NEARLY_DEPENDENT * square:
            column, mix = self._residual(column, mix)
            length = norm(column)
            size = dot([abs(c) for c in mix], self._sizes)
            if length <= min(_OF_SIZE * size, _OF_SPREAD * sqrt(square)):
                parts = enumerate(zip(mix[:-1], self._given))
                terms = {i: abs(c) * norm(u) for i, (c, u) in parts if i != j}
                self.collinear[j] = [i for i in terms if terms[i] > _OF_SPREAD * sqrt(square)]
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

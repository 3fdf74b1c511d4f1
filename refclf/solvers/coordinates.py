"""Changes of coordinates that leave a linear fit the same, and make it easier for floats."""

from __future__ import annotations

from collections.abc import Sequence
from math import frexp, ldexp

from ..models.scores import unscaled
from ..models.vectors import times, transpose
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, Real, Vector, as_fraction, norm
from .matrices import cholesky, solve_upper, weighted_gram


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
        if len(self.columns) > max(n, 60):  # it costs accuracy, so not where the gain is small
            L = cholesky(weighted_gram(transpose(self.columns)))
            self._span = self.columns, L
            self.columns = transpose([*row, *[0.0] * (n - len(row))] for row in L)

    @property
    def is_reduced(self) -> bool:
        return self._span is not None

    def plane(self, beta: Vector, b: Real) -> Hyperplane:
        """The plane b + beta . u = 0, in terms of x. It is exact if b is a Fraction."""
        if self._span:
            beta = times(self._span[0], solve_upper(self._span[1], beta))
        return unscaled(Hyperplane(beta, b), self.centre, self.scale)

    def exactly(self, x: Vector, columns: Sequence[int]) -> list[Real]:
        """Some entries of u, without rounding."""
        return [
            (as_fraction(x[j]) - as_fraction(self.centre[j])) / as_fraction(self.scale[j])
            for j in columns
        ]

"""A logistic problem's margins as a matrix of integers, for exact work on separation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import cast

from ...predictors.vectors import SparseRow, cells_of, row_dot, transpose
from ...textbook.linalg import Matrix, Real, Vector, as_fraction
from ..columns import Coordinates
from ..design import is_sparse
from ..svm.bareiss import over_common_denominator


class MarginMatrix:
    """The integer Z for which the margins are Z v: a row for each row of X and each wrong class.

    Its columns are any intercept and then some of the coordinates' columns, for each class but the
    first. Each is multiplied by its entry of `units`, which makes it whole.
    """

    def __init__(
        self,
        X: Matrix,
        y: Sequence[int],
        coordinates: Coordinates,
        kept: Sequence[int],
        has_intercept: bool,
    ) -> None:
        self.y, self.K, self.p = y, max(y) + 1, len(X[0])
        self.places = [self.p] * has_intercept + list(kept)  # in a theta, whose intercept is last
        ones = [1] * has_intercept
        if is_sparse(X):
            self._rows, units = _whole_sparse_rows(X, ones)
        else:
            self._rows, units = _whole_dense_rows(X, coordinates, kept, ones)
        self.units = [*map(as_fraction, ones), *units] * (self.K - 1)

    def __len__(self) -> int:
        return len(self.y) * (self.K - 1)

    def rows(self, places: Iterable[int]) -> Iterator[list[int]]:
        for i in places:
            n, k = divmod(i, self.K - 1)
            x, own, z = cast("Sequence[int]", self._rows[n]), self.y[n], list[int]()
            wrong = k + (k >= own)
            for c in range(1, self.K):
                z += x if c == own else [-x_j for x_j in x] if c == wrong else [0] * len(x)
            yield z

    def stored_rows(self) -> list[dict[int, int]]:
        """Each row's cells that are not zero, by column."""
        width, rows = len(self.places), []
        for x, own in zip(self._rows, self.y):
            cells = [(j, int(z)) for j, z in zip(*cells_of(x)) if z]
            for wrong in (k for k in range(self.K) if k != own):
                blocks = [((c - 1) * width, sign) for c, sign in ((own, 1), (wrong, -1)) if c]
                rows.append({start + j: sign * z for start, sign in blocks for j, z in cells})
        return rows

    def margins(self, v: Sequence[int]) -> list[int]:
        width, zero = len(self.places), [0] * len(self.y)
        parts = [v[i : i + width] for i in range(0, len(v), width)]
        scores = zip(zero, *([row_dot(x, part) for x in self._rows] for part in parts))
        return [f[y] - f[k] for f, y in zip(scores, self.y) for k in range(self.K) if k != y]

    def in_floats(self, places: Iterable[int]) -> list[list[float]]:
        """Those rows in the coordinates' own units."""
        ratios = [unit.as_integer_ratio() for unit in self.units]
        return [[z_j * q / p for z_j, (p, q) in zip(z, ratios)] for z in self.rows(places)]

    def vector_of(self, thetas: Matrix) -> list[int]:
        """A v whose margins are a positive multiple of those of these coefficients."""
        entries = [as_fraction(theta[j]) for theta in thetas for j in self.places]
        return over_common_denominator(t / unit for t, unit in zip(entries, self.units))[0]

    def thetas_of(self, v: Vector) -> Matrix:
        entries = (v_j * unit for v_j, unit in zip(v, self.units))
        by_class = [dict(zip(self.places, entries)) for _ in range(self.K - 1)]
        return [[theta.get(j, 0) for j in range(self.p + 1)] for theta in by_class]


def _whole_dense_rows(
    X: Matrix, coordinates: Coordinates, kept: Sequence[int], ones: list[int]
) -> tuple[Matrix, list[Real]]:
    """The rows as integers, after any one for an intercept, and the unit of each kept column."""
    columns, units, given = [ones * len(X)] * len(ones), [], transpose(X)
    for j in kept:
        (centre, *cells), denominator = over_common_denominator([coordinates.centre[j], *given[j]])
        columns.append([cell - centre for cell in cells])
        units.append(denominator * as_fraction(coordinates.scale[j]))
    return transpose(columns), units


def _whole_sparse_rows(X: Matrix, ones: list[int]) -> tuple[Matrix, list[Real]]:
    """Likewise for sparse rows, which are neither centred nor scaled."""
    stored, p, shift = [cells_of(x) for x in X], len(X[0]), len(ones)
    numerators, denominator = over_common_denominator(v for _, values in stored for v in values)
    cells, rows = iter(numerators), []
    for indices, _ in stored:
        places = (*range(shift), *(j + shift for j in indices))
        rows.append(SparseRow(places, (*ones, *islice(cells, len(indices))), p + shift))
    return rows, [as_fraction(denominator)] * p

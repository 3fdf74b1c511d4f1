"""Columns of numbers far larger than the rest, such as a length or a year beside word counts.

They would make every step of coordinate ascent tiny. So their coefficients w are held near an
anchor w_0 by a term (w - w_0)' M (w - w_0) / 2, where M is a large multiple of H' H for those
columns H. With L L' = I + M and u = L' w, that is an ordinary problem in the small columns H L^-T,
except that u is offset by L^-1 M w_0. Moving the anchor up to w from time to time is the proximal
point method, which ends at the true optimum.
"""

from __future__ import annotations

from functools import cached_property
from math import sqrt

from ..predictors.vectors import SparseRow, cells_of, subtract, transpose
from ..textbook.linalg import Matrix, Vector, dot, norm
from .design import SparseDesign
from .matrices import cholesky, solve_lower, solve_upper, weighted_gram

_HEAVY = 0.5  # a column is heavy if its squares are this much of all the lighter columns' together
_MOST_HEAVY = 100  # each is then stored in every row
# A shrunk column's sum of squares is this share of the light columns'; at 0.1 some fits took five
# times the steps. Too small a sum would pin w, so it is at least that of a few rows, and 1 / C.
_SHARE, _LEAST_ROWS = 0.005, 4


def heavy_places(data: SparseDesign) -> tuple[list[int], float]:
    """The heavy columns, and the sum of the squares in all the others."""
    squares = [0.0] * data.width
    for _, indices, values in data.cells:
        for j, x_j in zip(indices, values):
            squares[j] += x_j * x_j
    order = sorted(range(data.width), key=squares.__getitem__)
    fewest_light, light = max(data.width - _MOST_HEAVY, data.width // 2), 0.0
    for k, j in enumerate(order):
        if k >= fewest_light and squares[j] > _HEAVY * light > 0:
            return sorted(order[k:]), light
        light += squares[j]
    return [], light


class HeavyColumns:
    """`data` has the shrunk columns in their `places`. `columns` are the true ones, less any means
    that the intercept takes up.
    """

    def __init__(
        self, data: SparseDesign, places: list[int], light: float, has_intercept: bool, C: float
    ) -> None:
        N, self.places = len(data.rows), places
        columns = [[x[j] for x in data.rows] for j in places]
        self._means = [sum(column) / N * has_intercept for column in columns]
        self.columns: Matrix = [[x - m for x in column] for column, m in zip(columns, self._means)]
        shrunk_squares = max(light * _SHARE, light * _LEAST_ROWS / N, 1 / C)
        A = [[g / shrunk_squares for g in row] for row in weighted_gram(self.columns)]
        for i, row in enumerate(A):
            row[i] += 1 + 1e-10 * row[i]  # so that rounding leaves it definite
        self._L = cholesky(A, 0)
        self._anchor = [0.0] * len(places)  # L' w_0
        self._shrunk = [solve_lower(self._L, h) for h in transpose(self.columns)]
        self._size = sqrt(shrunk_squares / N)  # of an entry of a shrunk column, at most
        stored = (dict(zip(*cells_of(x))) for x in data.rows)
        cells = ({**x, **dict(zip(places, h))} for x, h in zip(stored, self._shrunk))
        self.data = SparseDesign([SparseRow.of(x, data.width) for x in cells])

    def lag(self, beta: Vector) -> float:
        """About how far `catch_up` would move a score."""
        return self._size * norm(self._change_in_offset(beta))

    def catch_up(self, beta: list[float]) -> None:
        """Move the anchor to w."""
        changes, self._anchor = self._change_in_offset(beta), [beta[j] for j in self.places]
        for j, change in zip(self.places, changes):
            beta[j] += change

    def _change_in_offset(self, beta: Vector) -> list[float]:
        """L^-1 M (w - w_0), which is (I - L^-1 L^-T) times the move in u."""
        move = subtract([beta[j] for j in self.places], self._anchor)
        return subtract(move, solve_lower(self._L, solve_upper(self._L, move)))

    def true_plane(self, beta: Vector, b: float) -> tuple[list[float], float]:
        coef, w = list(beta), solve_upper(self._L, [beta[j] for j in self.places])
        for j, w_j in zip(self.places, w):
            coef[j] = w_j
        return coef, b - dot(w, self._means)

    @cached_property
    def twins(self) -> list[list[int]]:
        """The groups of rows that differ only in the heavy columns."""
        groups: dict[tuple[tuple[int, float], ...], list[int]] = {}
        places = set(self.places)
        for n, x in enumerate(self.data.rows):
            others = tuple(cell for cell in zip(*cells_of(x)) if cell[0] not in places)
            groups.setdefault(others, []).append(n)
        return [rows for rows in groups.values() if rows[1:]]

    def difference(self, i: int, j: int) -> dict[int, float]:
        """x_i - x_j for two twins, by place."""
        return dict(zip(self.places, subtract(self._shrunk[i], self._shrunk[j])))

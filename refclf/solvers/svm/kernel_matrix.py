"""The matrix K[i][j] = k(x_i, x_j), computed a row at a time and cached within a bound."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence
from functools import cached_property
from operator import itemgetter
from struct import pack

from ...predictors.kernels import kernel_row
from ...predictors.vectors import cells_of, row_dot
from ...textbook.kernels import Kernel, Linear
from ...textbook.linalg import Matrix, Real, Vector, as_fraction, plus_multiple
from ..design import Design, design_of
from .bareiss import over_common_denominator


class KernelMatrix:
    """All that a dual solver sees of the data. Integers or fractions make it exact."""

    def __init__(self, kernel: Kernel, X: Matrix, cache_size: float = 200) -> None:
        self.kernel, self.X, self.cache_size = kernel, X, cache_size
        self.is_linear = kernel == Linear()
        self.is_exact = not isinstance(X[0][0], float)
        self.evaluations = 0
        self._whole: tuple[KernelMatrix, Sequence[int], Callable[[Vector], Vector]] | None = None
        self._rows: dict[int, Vector] = {}  # the least recently used comes first
        # Half of the cache is left for `restricted`. A list is faster to read than an array,
        # but takes 32 bytes an entry for 8.
        self._capacity = max(2, int(cache_size * 1e6 / 2 / (8 * len(X))))
        self._max_list_rows = (self._capacity - len(X)) // 3

    @cached_property
    def diagonal(self) -> list[Real]:
        stored = (cells_of(x)[1] for x in self.X)
        return [kernel_row(self.kernel, values, [values])[0] for values in stored]

    @cached_property
    def data(self) -> Design:
        return design_of(self.X)

    @property
    def rank_bound(self) -> int:
        """The rank of K is at most the number of rows, and of features."""
        return int(min(len(self.X), self.kernel.dimension(len(self.X[0]))))

    def row(self, i: int) -> Vector:
        row = self._rows.pop(i, None)
        if row is None:
            row = self._compute(i)
            if len(self._rows) >= self._max_list_rows and not self.is_exact:
                row = array("d", pack(f"{len(row)}d", *row))
            if len(self._rows) >= self._capacity:
                del self._rows[next(iter(self._rows))]
        self._rows[i] = row
        return row

    def entries(self, i: int, rows: Sequence[int]) -> list[Real]:
        """K[i][j] for j in rows."""
        if self.is_linear:
            x = list(self.X[i])
            return [row_dot(self.X[j], x) for j in rows]
        return list(map(self.row(i).__getitem__, rows))

    def block(self, rows: Sequence[int]) -> list[list[Real]]:
        return [self.entries(i, rows) for i in rows]

    def times(self, a: Vector) -> list[Real]:
        """K a: the score that sum_n a_n phi(x_n) gives to each row."""
        if self.is_exact:
            numerators, denominator = over_common_denominator(a)
            return [as_fraction(f) / denominator for f in self._times(numerators)]
        return self._times(a)

    def restricted(self, rows: Sequence[int]) -> KernelMatrix:
        """The matrix of some rows alone. It copies from this one what it can."""
        part = KernelMatrix(self.kernel, [self.X[i] for i in rows], self.cache_size / 2)
        part._whole = self, rows, itemgetter(*rows) if len(rows) > 1 else lambda v: [v[rows[0]]]
        part.diagonal = [self.diagonal[i] for i in rows]
        return part

    def _times(self, a: Vector) -> list[Real]:
        if self.is_linear:
            return self.data.times(self.data.transposed_times(a))
        used = [n for n, a_n in enumerate(a) if a_n]
        used.sort(key=lambda n: n not in self._rows)  # cached rows first, before any is evicted
        f: list[Real] = [0] * len(a)
        # Four rows a pass: most of a pass's time goes on the loop, not on the arithmetic.
        while len(used) % 4:
            f = plus_multiple(f, a[used[0]], self.row(used.pop(0)))
        for four in zip(used[::4], used[1::4], used[2::4], used[3::4]):
            (s, t, u, v), (W, X, Y, Z) = [a[n] for n in four], map(self.row, four)
            f = [f_n + s * w + t * x + u * y + v * z for f_n, w, x, y, z in zip(f, W, X, Y, Z)]
        return f

    def _compute(self, i: int) -> Vector:
        if self._whole:
            whole, rows, pick = self._whole
            # The whole row will be needed too, so compute that if it can be kept.
            if rows[i] in whole._rows or len(whole._rows) < whole._capacity:
                return pick(whole.row(rows[i]))
        self._count(len(self.X))
        if self.is_linear:
            return self.data.times(list(self.X[i]))
        return kernel_row(self.kernel, self.X[i], self.X)

    def _count(self, evaluations: int) -> None:
        self.evaluations += evaluations
        if self._whole:
            self._whole[0]._count(evaluations)

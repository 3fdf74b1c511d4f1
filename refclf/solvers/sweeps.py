"""Dual coordinate ascent on sparse rows: the sweep that the SVM and logistic regression share.

Keeping beta = sum_n a_n x_n makes a step in one a_n cost only that row's stored cells. A free
intercept demands sum(a) = 0, which no single step could keep. So the sweeps maximise

    D - b sum(a) - rho sum(a)^2 / 2

and after each, b <- b + rho sum(a): the method of multipliers. b tends to the intercept.
`heavy_columns` treats any columns of large numbers in much the same way.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable
from operator import mul
from random import Random

from ..textbook.linalg import Vector
from .design import SparseDesign
from .heavy_columns import HeavyColumns, heavy_places

_STIFFNESS = 0.1  # rho, as a fraction of the mean ||x||^2; more shortens each step, less slows b


class CoordinateAscent:
    """A step of t in a_n raises row n's score by t `curvatures[n]`."""

    def __init__(
        self, data: SparseDesign, has_intercept: bool, C: Vector, a: Vector, b: float = 0.0
    ) -> None:
        places, light = heavy_places(data)
        self.heavy = HeavyColumns(data, places, light, has_intercept, max(C)) if places else None
        data = self.heavy.data if self.heavy else data
        self._cells, self._random = data.cells, Random(0).random
        self._rho = (_STIFFNESS * light / len(a) or 1.0) if has_intercept else 0.0
        squares = (sum(map(mul, values, values)) for _, _, values in data.cells)
        self.curvatures = array("d", [square + self._rho for square in squares])
        self.beta, self._b, self._total = data.transposed_times(a), b, sum(a)

    def plane(self) -> tuple[list[float], float]:
        """beta and b, in the data's own columns."""
        return self.heavy.true_plane(self.beta, self._b) if self.heavy else (self.beta, self._b)

    def shuffled(self, rows: Iterable[int]) -> list[int]:
        random = self._random
        return sorted(rows, key=lambda _: random())

    def sweep(self, rows: Iterable[int], step: Callable[[int, float], float]) -> None:
        """`step(n, f)` is given a row and its score, and returns the change in a_n."""
        cells, beta, b, rho, total = self._cells, self.beta, self._b, self._rho, self._total
        for n in rows:
            pick, indices, values = cells[n]
            if change := step(n, sum(map(mul, pick(beta), values)) + b + rho * total):
                for j, x_j in zip(indices, values):
                    beta[j] += change * x_j
                total += change
        self._total = total

    def lag(self) -> float:
        """About how far `catch_up` would move a score."""
        return abs(self._rho * self._total) + (self.heavy.lag(self.beta) if self.heavy else 0)

    def catch_up(self) -> None:
        self._b += self._rho * self._total
        if self.heavy:
            self.heavy.catch_up(self.beta)

"""How a model of many features is seen in two: on the plane that lies nearest to the data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations
from math import fsum
from random import Random
from typing import Any, TypeVar

from ..inputs.rows import Rows
from ..models.vectors import times
from ..solvers.matrices import cholesky, solve_factored, weighted_gram
from ..textbook.linalg import Vector, dot, norm
from .outlines import Point

_CELLS_AT_ONCE = 200_000
Answer = TypeVar("Answer")
Predictor = Callable[[list[list[Any]]], list[Answer]]


class Slice:
    """Each hidden number follows the shown ones by least squares. Text takes its commonest level.

    A number held at its overall mean would leave the data, where features are correlated.
    """

    def __init__(self, rows: Sequence[Sequence[Any]], shown: list[int]) -> None:
        self.shown, self.columns = shown, list(zip(*rows))
        self.middle = [_typical(column) for column in self.columns]
        axes = [self._deviations(j) for j in shown]
        L = cholesky(weighted_gram(axes))
        self.slopes = [
            None if isinstance(middle, str) else solve_factored(L, times(axes, self._deviations(j)))
            for j, middle in enumerate(self.middle)
        ]

    def _deviations(self, j: int) -> list[float]:
        return [float(x) - self.middle[j] for x in self.columns[j]]

    def row(self, point: Point) -> list[Any]:
        offsets = [value - self.middle[j] for j, value in zip(self.shown, point)]
        row = [
            m if slopes is None else m + dot(slopes, offsets)
            for m, slopes in zip(self.middle, self.slopes)
        ]
        for j, value in zip(self.shown, point):
            row[j] = value
        return row

    def asking(self, predict: Predictor[Answer]) -> Callable[[list[Point]], list[Answer]]:
        """`predict` for points of the picture, a few at a time so that wide rows fit in memory."""
        size = max(1, _CELLS_AT_ONCE // len(self.middle))

        def ask(points: list[Point]) -> list[Answer]:
            batches = (points[i : i + size] for i in range(0, len(points), size))
            return [answer for batch in batches for answer in predict([*map(self.row, batch)])]

        return ask


def _typical(column: Sequence[Any]) -> Any:
    if isinstance(column[0], str):
        return Counter(column).most_common(1)[0][0]
    return fsum(map(float, column)) / len(column)


def spaced_rows(rows: Rows, most: int) -> Rows:
    """Enough rows to judge from, within a bound on their cells."""
    count = min(len(rows), most, max(20, 5 * _CELLS_AT_ONCE // len(rows[0])))
    return Rows(tuple(rows[n]) for n in sorted(Random(0).sample(range(len(rows)), count)))


def best_features(rows: Rows, predict: Predictor[Any]) -> list[int]:
    """Two numeric columns in whose slice the model says most nearly what it says of the rows."""
    numeric = [j for j, cell in enumerate(rows[0]) if not isinstance(cell, str)]
    if len(numeric) <= 2:
        return numeric
    sample = spaced_rows(rows, 200)
    guesses = predict(sample)
    columns = list(zip(*sample))
    telling = sorted(numeric, key=lambda j: -_share_between_classes(columns[j], guesses))

    def agreement(pair: tuple[int, int]) -> int:
        points = [(float(x[pair[0]]), float(x[pair[1]])) for x in sample]
        return sum(
            a == b for a, b in zip(Slice(sample, list(pair)).asking(predict)(points), guesses)
        )

    return sorted(max(combinations(telling[: 4 if len(numeric) < 1000 else 2], 2), key=agreement))


def _share_between_classes(column: Vector, guesses: list[Any]) -> float:
    """Of the column's variance."""
    mean = fsum(column) / len(column)
    totals = dict.fromkeys(guesses, 0.0)
    deviations = [float(x) - mean for x in column]
    size = norm(deviations) or 1
    for d, guess in zip(deviations, guesses):
        totals[guess] += d / size
    return fsum(totals[guess] ** 2 / count for guess, count in Counter(guesses).items())

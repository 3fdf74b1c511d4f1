"""How rows of many columns are shown in two: which columns, and what the others are held at."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from math import fsum, isfinite
from random import Random
from typing import Any, TypeVar

from ..errors import InputError, listing
from ..inputs.encoder import Encoder
from ..inputs.labels import as_labels, sorted_classes
from ..inputs.rows import RowMetadata, Rows, as_numbers
from ..predictors.vectors import times
from ..solvers.matrices import cholesky, solve_factored, weighted_gram
from ..textbook.linalg import Vector, dot, norm
from .outlines import Point
from .svg import HEIGHT, WIDTH, Axis, Canvas

_MAX_RINGS = 150  # more would black out the points under them
_LAYER = 100  # points that are drawn before the next class has its turn


class View:
    """Labelled rows, seen in one or two of their numeric columns."""

    def __init__(
        self, rows: Rows, y: Iterable[Any], features: Sequence[Any] | None, most: int = 1200
    ) -> None:
        if not rows:
            raise InputError("X is empty; there is nothing to draw")
        self.rows, self.labels = rows, as_labels(y, len(rows))
        self.names = rows.metadata.columns or [f"x{j}" for j in range(len(rows[0]))]
        is_by_name = any(isinstance(f, str) for f in features or ())
        is_plain = not rows.metadata.columns and len(self.names) <= 2 and not is_by_name
        self._titles = ["x1", "x2"] if is_plain else self.names  # as the notes count
        numeric = [j for j, cell in enumerate(rows[0]) if not isinstance(cell, str)]
        self.shown: list[int] = numeric[:2]
        if features is not None:
            self.shown = [self.names.index(f) if f in self.names else f for f in features]
        is_pair = len(self.shown) in (1, 2) and len(set(self.shown)) == len(self.shown)
        if not is_pair or not set(self.shown) <= set(numeric):
            raise InputError(
                "a plot takes two numeric features, by name or index; here are "
                f"{listing(repr(self.names[j]) for j in numeric) or 'none'}"
            )
        cells = as_numbers(Rows(tuple(x[j] for j in self.shown) for x in rows))
        classes = sorted_classes(self.labels)
        self.points: list[Point] = [
            (x[0], x[1] if x[1:] else classes.index(c)) for x, c in zip(cells, self.labels)
        ]
        # A random choice, since every kth row could be all of one class.
        self.drawn = sorted(Random(0).sample(range(len(rows)), min(len(rows), most)))

    def canvas(self, title: str, also: Sequence[Point] = ()) -> Canvas:
        xs, ys = zip(*self.points, *also)
        x = Axis.around(self._titles[self.shown[0]], xs)
        if len(self.shown) == 1:
            names = [str(label) for label in sorted_classes(self.labels)]
            canvas = Canvas(title, x, Axis("class", -1, len(names), names=names))
        else:
            y = Axis.around(self._titles[self.shown[1]], ys)
            canvas = Canvas(title, *_squared(x, y))
        if len(self.drawn) < len(self.rows):
            canvas.notes.append(f"{len(self.drawn):,} of the {len(self.rows):,} rows are drawn.")
        return canvas

    def scatter(self, canvas: Canvas, classes: list[Any]) -> None:
        """The classes take turns, so that in a crowd the last does not hide the others."""
        others = [label for label in sorted_classes(self.labels) if label not in classes]
        groups = [
            (label, [self.points[n] for n in self.drawn if self.labels[n] == label])
            for label in classes + others
        ]
        layers = len(self.drawn) // _LAYER + 1
        for layer in range(layers):
            for k, (label, points) in enumerate(groups):
                canvas.points(points[layer::layers], k, "" if layer else str(label) or " ")

    def ring(self, canvas: Canvas, rows: Iterable[int], label: str) -> None:
        chosen = sorted(set(rows) & set(self.drawn))
        if len(chosen) <= _MAX_RINGS:
            canvas.rings([self.points[n] for n in chosen], label)
        else:
            canvas.notes.append(f"Too many to ring: {len(chosen):,} points drawn ({label}).")


def _squared(x: Axis, y: Axis) -> tuple[Axis, Axis]:
    """The same scale on both axes if they are nearly alike, so that right angles look right."""
    ratio = (x.high - x.low) / WIDTH / ((y.high - y.low) / HEIGHT)
    if not 1 / 4 < ratio < 4:
        return x, y
    narrow = y if ratio > 1 else x
    room = (narrow.high - narrow.low) * (max(ratio, 1 / ratio) - 1) / 2
    wider = replace(narrow, low=narrow.low - room, high=narrow.high + room)
    if not isfinite(wider.high - wider.low):
        return x, y
    return (x, wider) if ratio > 1 else (wider, y)


def with_missing_filled(rows: Rows, encoder: Encoder | None) -> Rows:
    """A missing cell is drawn where the model puts it."""
    if not encoder or not encoder.fill:
        return rows
    return Encoder([None] * len(encoder.fill), fill=encoder.fill).encode(rows)


_CELLS_AT_ONCE = 200_000
Answer = TypeVar("Answer")
BatchFunction = Callable[[list[list[Any]]], list[Answer]]


class Slice:
    """A plane through the data, on which a model of many features is drawn.

    Each hidden number follows the shown ones by least squares, and text takes its commonest level.
    A number held at its overall mean would leave the data where features are correlated.
    """

    def __init__(self, rows: Rows, shown: list[int]) -> None:
        self.metadata = RowMetadata(rows.metadata.columns)  # a model may need the names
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

    def at_points(self, predict: BatchFunction[Answer]) -> Callable[[list[Point]], list[Answer]]:
        """`predict` for points of the picture, a few at a time so that wide rows fit in memory."""
        size = max(1, _CELLS_AT_ONCE // len(self.middle))

        def evaluate(points: list[Point]) -> list[Answer]:
            batches = (points[i : i + size] for i in range(0, len(points), size))
            tables = (Rows(map(self.row, batch), self.metadata) for batch in batches)
            return [answer for table in tables for answer in predict(table)]

        return evaluate


def _typical(column: Sequence[Any]) -> Any:
    if isinstance(column[0], str):
        return Counter(column).most_common(1)[0][0]
    return fsum(map(float, column)) / len(column)


def sample_rows(rows: Rows, most: int) -> Rows:
    """Enough rows to judge from, within a bound on their cells."""
    count = min(len(rows), most, max(20, 5 * _CELLS_AT_ONCE // len(rows[0])))
    chosen = sorted(Random(0).sample(range(len(rows)), count))
    return Rows((tuple(rows[n]) for n in chosen), RowMetadata(rows.metadata.columns))


def best_features(rows: Rows, predict: BatchFunction[Any]) -> list[int]:
    """The two numeric columns whose slice agrees best with the model's predictions for the rows."""
    numeric = [j for j, cell in enumerate(rows[0]) if not isinstance(cell, str)]
    if len(numeric) <= 2:
        return numeric
    sample = sample_rows(rows, 200)
    guesses = predict(sample)
    columns = list(zip(*sample))
    informative = sorted(numeric, key=lambda j: -_variance_between_classes(columns[j], guesses))

    def agreement(pair: tuple[int, int]) -> int:
        points = [(float(x[pair[0]]), float(x[pair[1]])) for x in sample]
        in_slice = Slice(sample, list(pair)).at_points(predict)(points)
        return sum(a == b for a, b in zip(in_slice, guesses))

    candidates = informative[: 4 if len(numeric) < 1000 else 2]
    return sorted(max(combinations(candidates, 2), key=agreement))


def _variance_between_classes(column: Vector, guesses: list[Any]) -> float:
    """The proportion of the column's variance that lies between the predicted classes."""
    mean = fsum(column) / len(column)
    totals = dict.fromkeys(guesses, 0.0)
    deviations = [float(x) - mean for x in column]
    size = norm(deviations) or 1
    for d, guess in zip(deviations, guesses):
        totals[guess] += d / size
    return fsum(totals[guess] ** 2 / count for guess, count in Counter(guesses).items())

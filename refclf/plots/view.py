"""Labelled rows, seen in two of their numeric columns."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import isfinite
from random import Random
from typing import Any

from ..errors import InputError, listing
from ..inputs import Rows
from ..inputs.encoder import Encoder
from ..inputs.labels import as_labels, sorted_classes
from ..inputs.rows import as_numbers
from .outlines import Point
from .svg import HEIGHT, WIDTH, Axis, Canvas

_MOST_RINGS = 150  # more would black out the points under them
_LAYER = 100  # points that are drawn before the next class has its turn


class View:
    def __init__(
        self, rows: Rows, y: Iterable[Any], features: Sequence[Any] | None, most: int = 1200
    ) -> None:
        if not rows:
            raise InputError("X is empty; there is nothing to draw")
        self.rows, self.labels = rows, as_labels(y, len(rows))
        self.names = rows.origin.columns or [f"x{j}" for j in range(len(rows[0]))]
        is_by_name = any(isinstance(f, str) for f in features or ())
        is_plain = not rows.origin.columns and len(self.names) <= 2 and not is_by_name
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
        if len(chosen) <= _MOST_RINGS:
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


def with_gaps_filled(rows: Rows, encoder: Encoder | None) -> Rows:
    """A missing cell is drawn where the model puts it."""
    if not encoder or not encoder.fill:
        return rows
    return Encoder([None] * len(encoder.fill), fill=encoder.fill).encode(rows)

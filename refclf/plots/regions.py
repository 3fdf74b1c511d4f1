"""Pictures of data in the plane: a classifier's regions, and two hulls that meet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import fsum
from typing import Any

from ..errors import InputError, NotSeparableError, listing
from ..estimators.svm import SVM
from ..inputs import Rows, as_labels, as_numbers, as_rows, sorted_classes
from ..kernels import Linear
from ..preprocessing import parts
from ..text import number
from .outlines import Point, Survey, convex_hull
from .svg import HEIGHT, WIDTH, Axis, Canvas, Figure, colour_of

_MOST_POINTS = 1200


class _View:
    """Labelled rows, seen in two of their numeric columns."""

    def __init__(self, rows: Rows, y: Iterable[Any], features: Sequence[Any] | None) -> None:
        if not rows:
            raise InputError("X is empty; there is nothing to draw")
        self.rows, self.labels = rows, as_labels(y, len(rows))
        self.names = rows.origin.columns or [f"x{j}" for j in range(len(rows[0]))]
        numeric = [j for j, cell in enumerate(rows[0]) if not isinstance(cell, str)]
        self.shown: list[Any] = (
            numeric[:2]
            if features is None
            else [self.names.index(f) if f in self.names else f for f in features]
        )
        if not 0 < len(set(self.shown)) == len(self.shown) <= 2 or not set(self.shown) <= set(
            numeric
        ):
            raise InputError(
                "a plot takes two numeric features, by name or index; here are "
                f"{listing(repr(self.names[j]) for j in numeric) or 'none'}"
            )
        cells = as_numbers(Rows(tuple(x[j] for j in self.shown) for x in rows))
        classes = sorted_classes(self.labels)
        self.points: list[Point] = [
            (x[0], x[1] if x[1:] else classes.index(c)) for x, c in zip(cells, self.labels)
        ]
        self.drawn = range(0, len(rows), len(rows) // _MOST_POINTS + 1)

    def canvas(self, title: str, also: Sequence[Point] = (), is_square: bool = False) -> Canvas:
        xs, ys = zip(*self.points, *also)
        x = Axis.around(self.names[self.shown[0]], xs)
        if len(self.shown) == 1:
            names = [str(label) for label in sorted_classes(self.labels)]
            canvas = Canvas(title, x, Axis("class", -1, len(names), names=names))
        else:
            y = Axis.around(self.names[self.shown[1]], ys)
            canvas = Canvas(title, *(_squared(x, y) if is_square else (x, y)))
        if self.drawn.step > 1:
            canvas.notes.append(f"One row in {self.drawn.step} is drawn.")
        return canvas

    def scatter(self, canvas: Canvas, classes: list[Any]) -> None:
        others = [label for label in sorted_classes(self.labels) if label not in classes]
        for k, label in enumerate(classes + others):
            canvas.points(
                [self.points[n] for n in self.drawn if self.labels[n] == label],
                k,
                str(label) or " ",
            )

    def filled(self, typical: list[Any], points: list[Point]) -> list[list[Any]]:
        """Whole rows: the points in the shown columns, and typical values elsewhere."""
        rows = [list(typical) for _ in points]
        for row, point in zip(rows, points):
            for j, value in zip(self.shown, point):
                row[j] = value
        return rows


def _squared(x: Axis, y: Axis) -> tuple[Axis, Axis]:
    """The same scale on both axes if they are nearly alike, so that right angles look right."""
    ratio = (x.high - x.low) / WIDTH / ((y.high - y.low) / HEIGHT)
    if not 0.4 < ratio < 2.5:
        return x, y
    narrow = y if ratio > 1 else x
    room = (narrow.high - narrow.low) * (max(ratio, 1 / ratio) - 1) / 2
    wider = replace(narrow, low=narrow.low - room, high=narrow.high + room)
    return (x, wider) if ratio > 1 else (wider, y)


def boundary(
    fitted: Any, X: Iterable[Any], y: Iterable[Any], features: Sequence[Any] | None = None
) -> Figure:
    """A fitted classifier's regions. An SVM also shows its margins, support vectors and slacks.

    `features` are two columns, by name or index; by default the first two numeric ones.
    """
    layout, encoder, inner = parts(fitted)
    rows = layout.arrange(X)
    view = _View(Rows(rows, replace(rows.origin, columns=layout.names)), y, features)
    fitted.predict(rows)  # it names any cell that the model cannot take
    canvas, classes = (
        view.canvas(type(inner).__name__, is_square=hasattr(fitted, "hyperplane_")),
        layout.classes,
    )
    typical = [
        Counter(c).most_common(1)[0][0] if isinstance(c[0], str) else fsum(map(float, c)) / len(c)
        for c in zip(*rows)
    ]
    if hidden := [name for j, name in enumerate(view.names) if j not in view.shown]:
        held = "their means" + " or commonest levels" * any(encoder.levels)
        canvas.notes.append(
            f"A slice, with the other features held at {held}: {listing(hidden, 4)}. Points are "
            "projected onto it, so a point in another class's region need not be a mistake."
        )
    survey = Survey(lambda points: fitted.predict(view.filled(typical, points)), canvas.x, canvas.y)
    outlines = [survey.outline(lambda guess: guess == label) for label in classes]  # noqa: B023
    for k, loops in enumerate(outlines):
        canvas.area(loops, colour_of(k))
    canvas.line([loop for loops in outlines[1:] for loop in loops], width=1.5, label="boundary")
    is_training_data = len(rows) == (layout.whole or sum(layout.counts or []))
    if isinstance(inner, SVM) and len(classes) == 2:
        scores = Survey(
            lambda points: fitted.decision_function(view.filled(typical, points)),
            canvas.x,
            canvas.y,
        )
        canvas.line(
            scores.outline(lambda f: f > 1) + scores.outline(lambda f: f < -1),
            dashes="6 4",
            width=1,
            label="margins",
        )
        if hasattr(fitted, "hyperplane_") and len(view.shown) == 2 == inner.n_features_in_:
            canvas.line(
                _slack_segments(fitted, view, encoder.spread or [1, 1]),
                "#666666",
                width=1.2,
                label="slack",
            )
    view.scatter(canvas, classes)
    if isinstance(inner, SVM) and is_training_data:
        canvas.rings([view.points[n] for n in inner.support_ if n in view.drawn], "support vector")
    return canvas.figure()


def _slack_segments(fitted: Any, view: _View, spread: Sequence[float]) -> list[list[Point]]:
    """From each point inside its margin to that margin, by the way that the SVM finds shortest."""
    plane, classes, segments = fitted.hyperplane_, fitted.classes_, []
    coef = [float(plane.coef[j]) for j in view.shown]
    way = [c * spread[j] ** 2 for c, j in zip(coef, view.shown)]
    rate = coef[0] * way[0] + coef[1] * way[1]
    for n in view.drawn:
        sign, (u, v) = 1 if view.labels[n] == classes[1] else -1, view.points[n]
        slack = 1 - sign * (coef[0] * u + coef[1] * v + float(plane.intercept))
        if slack > 1e-6 and rate and view.labels[n] in classes:
            segments.append(
                [(u, v), (u + sign * slack * way[0] / rate, v + sign * slack * way[1] / rate)]
            )
    return segments


def witness(
    error: NotSeparableError,
    X: Iterable[Any],
    y: Iterable[Any],
    features: Sequence[Any] | None = None,
) -> Figure:
    """Why there is no hard margin: the convex hulls of the two classes, and a point in both."""
    if not isinstance(error, NotSeparableError) or not isinstance(error._setting.kernel, Linear):
        raise InputError(
            "only the NotSeparableError of a linear kernel can be drawn in the data's own space"
        )
    view, has_intercept = _View(as_rows(X), y, features), error._setting.has_intercept
    if len(view.rows) != len(error.weights):
        raise InputError(
            f"X has {len(view.rows)} rows; give the {len(error.weights)} that were fitted"
        )
    groups = [[n for n, label in enumerate(view.labels) if label == c] for c in error.classes]
    used = [n for n, weight in enumerate(error.weights) if weight]
    if has_intercept:
        hulls = [[view.points[n] for n in group] for group in groups]
        u, v = (
            fsum(float(error.weights[n]) * view.points[n][axis] for n in groups[0])
            for axis in (0, 1)
        )
        canvas, common = view.canvas("Not separable: the convex hulls meet"), (u, v)
        canvas.notes.append(
            f"The point ({number(u, 4)}{f', {number(v, 4)}' * (len(view.shown) - 1)}) is a "
            "weighted mean of the ringed points of each class."
        )
    else:
        hulls = [
            [
                (sign * view.points[n][0], sign * view.points[n][1])
                for sign, group in zip((-1, 1), groups)
                for n in group
            ]
        ]
        canvas, common = view.canvas("Not separable through the origin", hulls[0]), (0, 0)
        canvas.notes.append(
            f"With the points of {error.classes[0]} reflected through the origin, the hull "
            "contains the origin."
        )
    for k, points in enumerate(hulls):
        colour = colour_of(k) if has_intercept else "#666666"
        canvas.area([convex_hull(points)], colour, 0.18)
        canvas.line(
            [convex_hull(points)],
            colour,
            width=1.5,
            label=f"hull of {error.classes[k]}" if has_intercept else "hull of y x",
        )
    view.scatter(canvas, list(error.classes))
    canvas.rings([view.points[n] for n in used], "has weight")
    canvas.cross(common, "common point" if has_intercept else "origin")
    if len(view.names) > 2:
        canvas.notes.append(
            f"Two of the {len(view.names)} features are shown; the same weights serve for all of "
            "them."
        )
    return canvas.figure()

"""A classifier's regions, margins, support vectors and slacks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import fsum
from typing import Any

from ..errors import listing
from ..estimators.pipeline import parts
from ..estimators.svm import SVM
from ..inputs import Rows
from .outlines import Point, Survey
from .svg import Figure, colour_of
from .view import View


def boundary(
    fitted: Any, X: Iterable[Any], y: Iterable[Any], features: Sequence[Any] | None = None
) -> Figure:
    """A fitted classifier's regions. An SVM also shows its margins, support vectors and slacks.

    `features` are two columns, by name or index; by default the first two numeric ones.
    """
    layout, encoder, inner = parts(fitted)
    rows = layout.arrange(X)
    view = View(Rows(rows, replace(rows.origin, columns=layout.names)), y, features)
    fitted.predict(rows)  # it names any cell that the model cannot take
    canvas, classes = (
        view.canvas(type(inner).__name__, is_square=hasattr(fitted, "hyperplane_")),
        layout.classes,
    )
    typical = [_typical(column) for column in zip(*rows)]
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


def _typical(column: Sequence[Any]) -> Any:
    """The mean of numbers, or the commonest level of text."""
    if isinstance(column[0], str):
        return Counter(column).most_common(1)[0][0]
    return fsum(map(float, column)) / len(column)


def _slack_segments(fitted: Any, view: View, spread: Sequence[float]) -> list[list[Point]]:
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

"""A rule's regions, with a plane's margins, an SVM's support vectors, or a probability curve."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import isfinite, isqrt
from operator import eq
from typing import Any

from ..errors import InputError, listing
from ..estimators.base import record_of
from ..estimators.record import Record
from ..estimators.svm_fit import SVMRecord
from ..inputs.labels import MAX_CLASSES, as_labels, sorted_classes
from ..inputs.rows import Rows, as_rows
from ..models.sparse import cells_of
from ..text import number
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Real, Vector, norm
from .outlines import CELLS, Point, Survey
from .slices import Predictor, Slice, best_features, spaced_rows
from .svg import DASHES, Axis, Canvas, Figure, colour_of
from .view import View, with_gaps_filled

_WORK = 3_000_000  # products for one survey; a wide or many-class model gets a coarser grid
_MOST_SLACKS = 300  # rows; the segments of more would run together


def points(
    X: Iterable[Any],
    y: Iterable[Any],
    features: Sequence[Any] | None = None,
    *,
    title: str | None = None,
) -> Figure:
    """The data alone. `features` are two columns, by name or index; by default the first two."""
    view = View(as_rows(X), y, features)
    canvas = view.canvas("The data")
    view.scatter(canvas, sorted_classes(view.labels))
    return canvas.figure(title)


def boundary(
    fitted: Any,
    X: Iterable[Any],
    y: Iterable[Any],
    features: Sequence[Any] | None = None,
    *,
    title: str | None = None,
) -> Figure:
    """The regions of a fitted classifier, a `Hyperplane`, or a function from a row to a label.

    An SVM also shows its margins, support vectors and slacks, and a `Hyperplane` its margin or its
    mistakes. `features` are two columns, by name or index; by default, two that show the rule well.
    A list of `Hyperplane`s is drawn as lines alone.
    """
    if isinstance(fitted, (list, tuple, Iterator)):
        return _lines(list(fitted), View(as_rows(X), y, features)).figure(title)
    record = None if isinstance(fitted, Hyperplane) or callable(fitted) else record_of(fitted)
    rows = _as_the_model_reads(X, record) if record else as_rows(X)
    labels = as_labels(y)
    classes = record.layout.classes if record else sorted_classes(labels)
    predict = _predictor(fitted, classes)
    if features is None and rows:
        features = best_features(rows, predict)
    view = View(rows, labels, features)
    cut = Slice(spaced_rows(rows, 2000), view.shown)

    is_flat = isinstance(fitted, Hyperplane) or bool(record and record.planes())
    is_whole_plane = is_flat and len(view.shown) == 2 == len(view.names)
    name = record.kind.__name__ if record else "A hyperplane" if is_flat else "A rule's regions"
    canvas = view.canvas(name)
    has_curve = len(view.shown) == 1 and len(classes) == 2 and hasattr(fitted, "predict_proba")
    if has_curve:
        canvas.y = Axis(f"probability of {classes[1]}", -0.08, 1.08)
        view.points = [(u, float(c == classes[1])) for (u, _), c in zip(view.points, labels)]
    if hidden := [name for j, name in enumerate(view.names) if j not in view.shown]:
        canvas.notes.append(
            f"A slice. The other features ({listing(hidden, 4)}) are held at their means given "
            "what is shown, by least squares, or at their commonest level. So a point in another "
            "class's region need not be a mistake."
        )

    def survey(ask: Predictor[Any]) -> Survey[Any]:
        return Survey(cut.asking(ask), canvas.x, canvas.y, _cells(len(view.names), len(classes)))

    guesses = _regions(canvas, survey(predict), classes)
    if has_curve:
        _draw_probability(canvas, cut.asking(fitted.predict_proba))
    elif isinstance(record, SVMRecord) and len(record.result) == 1:
        draw_margins(canvas, survey(fitted.decision_function), 1)
        if is_whole_plane and len(rows) <= _MOST_SLACKS:
            segments = _slack_segments(fitted, view, record.encoder.spread or [1, 1])
            canvas.line(segments, "#666666", width=1.2, label="slack")
    view.scatter(canvas, guesses)
    if isinstance(fitted, Hyperplane):
        _mark_plane(canvas, fitted, view, cut)
    elif isinstance(record, SVMRecord):
        view.ring(canvas, _support_among(rows, fitted, record), "support vector")
    return canvas.figure(title)


def _lines(planes: Sequence[Any], view: View) -> Canvas:
    if not planes or not all(isinstance(plane, Hyperplane) for plane in planes):
        raise InputError("a list to draw must hold one or more Hyperplanes")
    if not all(isfinite(v) for plane in planes for v in (*plane.coef, plane.intercept)):
        raise InputError("a plane to draw must hold finite numbers")
    if len(view.shown) < len(view.names):
        raise InputError("several lines are drawn only on data of one or two numeric features")
    canvas, cut = view.canvas("Hyperplanes"), Slice(view.rows, view.shown)
    for k, plane in enumerate(planes):
        ask = cut.asking(partial(_values, plane))
        line = Survey(ask, canvas.x, canvas.y).outline(lambda f: f > 0)
        canvas.line(line, colour_of(k + 2), DASHES[k % len(DASHES)], label=f"plane {k + 1}")
    view.scatter(canvas, sorted_classes(view.labels))
    return canvas


def _values(plane: Hyperplane, rows: list[list[Any]]) -> list[Real]:
    return [plane.value(x) for x in rows]


def _support_among(rows: Rows, fitted: Any, record: SVMRecord) -> list[int]:
    """They are found by value, since these rows need not be those of the fit."""
    inner = getattr(fitted, "estimator_", fitted)
    points = record.encode(rows)
    if hasattr(inner, "support_vectors_"):
        vectors = {_stored(x) for x in inner.support_vectors_}
        return [n for n, x in enumerate(points) if _stored(x) in vectors]
    # A linear model's file has no rows. A row is its support vector if it has the same margin.
    return sorted(
        {
            n
            for fit in (record.result if len(points) == record.layout.n_rows else [])
            for n, alpha_n, xi in zip(fit.rows, fit.alpha, fit.slacks)
            if alpha_n and abs(abs(fit.machine.value(points[n])) - abs(1 - xi)) < 1e-3
        }
    )


def _stored(x: Vector) -> tuple[tuple[int, float], ...]:
    return tuple((j, float(x_j)) for j, x_j in zip(*cells_of(x)) if x_j)


def _as_the_model_reads(X: Iterable[Any], record: Record[Any]) -> Rows:
    rows = with_gaps_filled(record.outer.arrange(as_rows(X)), record.encoder)
    rows.origin = replace(rows.origin, columns=record.outer.columns)
    record.encode(rows)  # it names any cell that the model cannot take
    return rows


def _cells(width: int, classes: int) -> int:
    pairs = max(classes * (classes - 1) // 2, 1)
    return max(14, min(CELLS, isqrt(_WORK // (width * pairs + 3 * classes**2))))


def _draw_probability(canvas: Canvas, ask: Callable[[list[Point]], list[list[float]]]) -> None:
    xs = [canvas.x.low + (canvas.x.high - canvas.x.low) * i / 200 for i in range(201)]
    chances = [p[1] for p in ask([(u, 0.0) for u in xs])]
    canvas.line([zip(xs, chances)], colour_of(2), width=2.4, label="probability")


def _predictor(rule: Any, classes: list[Any]) -> Predictor[Any]:
    if isinstance(rule, Hyperplane):
        if len(classes) != 2:
            raise InputError(f"a Hyperplane parts two classes, and y has {len(classes)}")
        return lambda rows: [classes[rule.side(x) > 0] for x in rows]
    return (lambda rows: [rule(list(x)) for x in rows]) if callable(rule) else rule.predict


def _regions(canvas: Canvas, survey: Survey[Any], classes: list[Any]) -> list[Any]:
    """Shade each guess's region. Return the classes, and then any guesses that are none."""
    guesses = list(dict.fromkeys([*classes, *survey.answers.values()]))
    if len(guesses) > MAX_CLASSES:
        raise InputError(
            "the rule gives a different answer at almost every point; it must give a label"
        )
    outlines = [survey.outline(partial(eq, guess)) for guess in guesses]
    for k, loops in enumerate(outlines):
        canvas.area(loops, colour_of(k), label="" if k < len(classes) else str(guesses[k]))
    canvas.line([loop for loops in outlines[1:] for loop in loops], width=1.5, label="boundary")
    return guesses


def draw_margins(canvas: Canvas, scores: Survey[Real], level: Real) -> None:
    loops = scores.outline(lambda f: f > level) + scores.outline(lambda f: f < -level)
    canvas.line(loops, dashes="6 4", width=1, label="margins")


def _mark_plane(canvas: Canvas, plane: Hyperplane, view: View, cut: Slice) -> None:
    """The margin of a plane that separates, and otherwise the rows that it gets wrong."""
    positive = sorted_classes(view.labels)[1]
    margins = [
        plane.value(x) * (1 if label == positive else -1)
        for x, label in zip(view.rows, view.labels)
    ]
    least = min(margins)
    if least <= 0:
        view.ring(canvas, [n for n, m in enumerate(margins) if m <= 0], "not on its side")
        return
    scores = cut.asking(partial(_values, plane))
    draw_margins(canvas, Survey(scores, canvas.x, canvas.y), least)
    view.ring(canvas, [n for n, m in enumerate(margins) if m <= least * (1 + 1e-9)], "nearest")
    margin = number(least / norm(plane.coef), 4)
    canvas.notes.append(f"The plane separates, with a margin of {margin}.")


def _slack_segments(fitted: Any, view: View, spread: Sequence[float]) -> list[list[Point]]:
    """From each point inside its margin to that margin, by the way that the SVM finds shortest."""
    plane, classes, segments = fitted.hyperplane_, fitted.classes_, []
    coef = [float(plane.coef[j]) for j in view.shown]
    way = [c * spread[j] ** 2 for c, j in zip(coef, view.shown)]
    rate = coef[0] * way[0] + coef[1] * way[1]
    for n in view.drawn:
        sign = 1 if view.labels[n] == classes[1] else -1
        u, v = view.points[n]
        slack = 1 - sign * (coef[0] * u + coef[1] * v + float(plane.intercept))
        if slack > 1e-6 and rate and view.labels[n] in classes:
            segments.append(
                [(u, v), (u + sign * slack * way[0] / rate, v + sign * slack * way[1] / rate)]
            )
    return segments

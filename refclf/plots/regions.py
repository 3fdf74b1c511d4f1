"""A rule's regions, with a plane's margins, an SVM's support vectors, or a probability curve."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import isfinite, isqrt
from operator import eq
from typing import Any

from ..errors import InputError, listing
from ..estimators.base import model_of
from ..estimators.fitted import FittedModel
from ..estimators.svm_pairs import FittedSVM
from ..inputs.labels import MAX_CLASSES, as_labels, sorted_classes
from ..inputs.rows import Data, Rows, as_rows
from ..predictors.vectors import cells_of
from ..text import number
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Real, Vector, norm
from .outlines import CELLS, Grid, Point
from .svg import DASHES, Axis, Canvas, Figure, colour_of
from .view import BatchFunction, Slice, View, best_features, sample_rows, with_missing_filled

_WORK = 3_000_000  # products for one survey; a wide or many-class model gets a coarser grid
_MAX_SLACKS = 300  # rows; the segments of more would run together


def points(
    X: Data, y: Iterable[Any], features: Sequence[Any] | None = None, *, title: str | None = None
) -> Figure:
    """Return a `Figure` of the data alone.

    Args:
        X: The rows, in any form that `fit` takes.
        y: The label of each row.
        features: The one or two columns to draw, by name or by index from 0. By default, the first
            two.
        title: A title in place of the usual one.
    """
    view = View(as_rows(X), y, features)
    canvas = view.canvas("The data")
    view.scatter(canvas, sorted_classes(view.labels))
    return canvas.figure(title)


def boundary(
    fitted: Any,
    X: Data,
    y: Iterable[Any],
    features: Sequence[Any] | None = None,
    *,
    title: str | None = None,
) -> Figure:
    """Return a `Figure` of the region in which a rule predicts each class, over the data.

    An SVM also shows its margins, support vectors and slacks, and a `Hyperplane` shows its margin
    or its mistakes.

    Args:
        fitted: A fitted classifier, a `Hyperplane`, or a function from a row to a label. A list of
            `Hyperplane`s is drawn as lines alone.
        X: The rows, in any form that `fit` takes.
        y: The label of each row.
        features: The one or two columns to draw, by name or by index from 0. By default, two that
            show the rule well.
        title: A title in place of the usual one.
    """
    if isinstance(fitted, (list, tuple, Iterator)):
        return _lines(list(fitted), View(as_rows(X), y, features)).figure(title)
    model = None if isinstance(fitted, Hyperplane) or callable(fitted) else model_of(fitted)
    rows = _as_the_model_reads(X, model) if model else as_rows(X)
    labels = as_labels(y)
    classes = model.schema.classes if model else sorted_classes(labels)
    predict = _predictor(fitted, classes)
    if features is None and rows:
        features = best_features(rows, predict)
    view = View(rows, labels, features)
    plane_slice = Slice(sample_rows(rows, 2000), view.shown)

    canvas = _titled_canvas(view, fitted, model)
    has_curve = len(view.shown) == 1 and len(classes) == 2 and hasattr(fitted, "predict_proba")
    if has_curve:
        canvas.y = Axis(f"probability of {classes[1]}", -0.08, 1.08)
        view.points = [(u, float(c == classes[1])) for (u, _), c in zip(view.points, labels)]

    def grid(evaluate: BatchFunction[Any]) -> Grid[Any]:
        cells = _cells(len(view.names), len(classes))
        return Grid(plane_slice.at_points(evaluate), canvas.x, canvas.y, cells)

    guesses = _regions(canvas, grid(predict), classes)
    if has_curve:
        _draw_probability(canvas, plane_slice.at_points(fitted.predict_proba))
    elif isinstance(model, FittedSVM) and len(model.result) == 1:
        draw_margins(canvas, grid(fitted.decision_function), 1)
        is_whole_plane = model.planes() and len(view.shown) == 2 == len(view.names)
        if is_whole_plane and len(rows) <= _MAX_SLACKS:
            segments = _slack_segments(fitted, view, model.encoder.spread or [1, 1])
            canvas.line(segments, "#666666", width=1.2, label="slack")
    view.scatter(canvas, guesses)
    if isinstance(fitted, Hyperplane):
        _mark_plane(canvas, fitted, view, plane_slice)
    elif isinstance(model, FittedSVM):
        view.ring(canvas, _support_among(rows, labels, fitted, model), "support vector")
    return canvas.figure(title)


def _titled_canvas(view: View, rule: object, model: FittedModel[Any] | None) -> Canvas:
    """It names the rule, and says so if the picture is only a slice."""
    unfitted = "A hyperplane" if isinstance(rule, Hyperplane) else "A rule's regions"
    canvas = view.canvas(model.estimator_class.__name__ if model else unfitted)
    if hidden := [name for j, name in enumerate(view.names) if j not in view.shown]:
        canvas.notes.append(
            f"A slice. The other features ({listing(hidden, 4)}) are held at their means given "
            "what is shown, by least squares, or at their commonest level. So a point in another "
            "class's region need not be a mistake."
        )
    return canvas


def _lines(planes: Sequence[Any], view: View) -> Canvas:
    if not planes or not all(isinstance(plane, Hyperplane) for plane in planes):
        raise InputError("a list to draw must hold one or more Hyperplanes")
    if not all(isfinite(v) for plane in planes for v in (*plane.coef, plane.intercept)):
        raise InputError("a plane to draw must hold finite numbers")
    if len(view.shown) < len(view.names):
        raise InputError("several lines are drawn only on data of one or two numeric features")
    canvas, plane_slice = view.canvas("Hyperplanes"), Slice(view.rows, view.shown)
    for k, plane in enumerate(planes):
        evaluate = plane_slice.at_points(partial(_values, plane))
        line = Grid(evaluate, canvas.x, canvas.y).outline(lambda f: f > 0)
        canvas.line(line, colour_of(k + 2), DASHES[k % len(DASHES)], label=f"plane {k + 1}")
    view.scatter(canvas, sorted_classes(view.labels))
    return canvas


def _values(plane: Hyperplane, rows: list[list[Any]]) -> list[Real]:
    return [plane.value(x) for x in rows]


def _support_among(rows: Rows, y: list[Any], fitted: Any, model: FittedSVM) -> list[int]:
    """The rows that are support vectors.

    They are found by value, since X need not be training's.
    """
    inner = getattr(fitted, "estimator_", fitted)
    points = model.encode(rows)
    if hasattr(inner, "support_vectors_"):
        vectors = {_stored(x) for x in inner.support_vectors_}
        return [n for n, x in enumerate(points) if _stored(x) in vectors]
    # A linear model's file has only their indices, which fit these rows if the margins agree.
    if len(points) != model.schema.n_rows:
        return []
    for (_, positive), fit in zip(model.label_pairs(), model.result):
        for n, alpha_n in zip(fit.rows, fit.alpha):
            margin = fit.machine.value(points[n]) * (1 if y[n] == positive else -1)
            if (margin > 1.01) if alpha_n else (margin < 0.99):
                return []
    return model.support


def _stored(x: Vector) -> tuple[tuple[int, float], ...]:
    return tuple((j, float(x_j)) for j, x_j in zip(*cells_of(x)) if x_j)


def _as_the_model_reads(X: Data, model: FittedModel[Any]) -> Rows:
    rows = with_missing_filled(model.input_schema.arrange(as_rows(X)), model.encoder)
    rows.metadata = replace(rows.metadata, columns=model.input_schema.columns)
    model.encode(rows)  # it names any cell that the model cannot take
    return rows


def _cells(width: int, classes: int) -> int:
    pairs = max(classes * (classes - 1) // 2, 1)
    return max(14, min(CELLS, isqrt(_WORK // (width * pairs + 3 * classes**2))))


def _draw_probability(canvas: Canvas, evaluate: Callable[[list[Point]], list[list[float]]]) -> None:
    xs = [canvas.x.low + (canvas.x.high - canvas.x.low) * i / 200 for i in range(201)]
    chances = [p[1] for p in evaluate([(u, 0.0) for u in xs])]
    canvas.line([zip(xs, chances)], colour_of(2), width=2.4, label="probability")


def _predictor(rule: Any, classes: list[Any]) -> BatchFunction[Any]:
    if isinstance(rule, Hyperplane):
        if len(classes) != 2:
            raise InputError(f"a Hyperplane parts two classes, and y has {len(classes)}")
        return lambda rows: [classes[rule.side(x) > 0] for x in rows]
    return (lambda rows: [rule(list(x)) for x in rows]) if callable(rule) else rule.predict


def _regions(canvas: Canvas, grid: Grid[Any], classes: list[Any]) -> list[Any]:
    """Shade each guess's region. Return the classes, and then any guesses that are none."""
    guesses = list(dict.fromkeys([*classes, *grid.answers.values()]))
    if len(guesses) > MAX_CLASSES:
        raise InputError(
            "the rule gives a different answer at almost every point; it must give a label"
        )
    outlines = [grid.outline(partial(eq, guess)) for guess in guesses]
    for k, loops in enumerate(outlines):
        canvas.area(loops, colour_of(k), label="" if k < len(classes) else str(guesses[k]))
    canvas.line([loop for loops in outlines[1:] for loop in loops], width=1.5, label="boundary")
    return guesses


def draw_margins(canvas: Canvas, scores: Grid[Real], level: Real) -> None:
    loops = scores.outline(lambda f: f > level) + scores.outline(lambda f: f < -level)
    canvas.line(loops, dashes="6 4", width=1, label="margins")


def _mark_plane(canvas: Canvas, plane: Hyperplane, view: View, plane_slice: Slice) -> None:
    """The margin of a plane that separates, and otherwise the rows that it gets wrong."""
    positive = sorted_classes(view.labels)[1]
    signs = [1 if label == positive else -1 for label in view.labels]
    margins = [sign * plane.value(x) for x, sign in zip(view.rows, signs)]
    least = min(margins)
    if least <= 0:
        view.ring(canvas, [n for n, m in enumerate(margins) if m <= 0], "not on its side")
        return
    scores = plane_slice.at_points(partial(_values, plane))
    draw_margins(canvas, Grid(scores, canvas.x, canvas.y), least)
    view.ring(canvas, [n for n, m in enumerate(margins) if m <= least * (1 + 1e-9)], "nearest")
    margin = number(least / norm(plane.coef), 4)
    canvas.notes.append(f"The plane separates, with a margin of {margin}.")


def _slack_segments(fitted: Any, view: View, spread: Sequence[float]) -> list[list[Point]]:
    """From each point inside its margin to that margin, by the way that the SVM finds shortest."""
    plane, classes, segments = fitted.hyperplane_, fitted.classes_, []
    coef = [float(plane.coef[j]) for j in view.shown]
    direction = [c * spread[j] ** 2 for c, j in zip(coef, view.shown)]
    rate = coef[0] * direction[0] + coef[1] * direction[1]
    for n in view.drawn:
        sign = 1 if view.labels[n] == classes[1] else -1
        u, v = view.points[n]
        slack = 1 - sign * (coef[0] * u + coef[1] * v + float(plane.intercept))
        if slack > 1e-6 and rate and view.labels[n] in classes:
            du, dv = (sign * slack * d / rate for d in direction)
            segments.append([(u, v), (u + du, v + dv)])
    return segments

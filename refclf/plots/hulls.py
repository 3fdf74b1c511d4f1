"""The picture of a proof that there is no hard margin."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import fsum
from typing import Any

from ..errors import InputError, NotSeparableError
from ..estimators.refusals import fit_settings_of
from ..inputs.rows import Data, as_rows
from ..text import number
from ..textbook.kernels import Linear
from .outlines import Point, convex_hull
from .svg import Canvas, Figure, colour_of
from .view import View, with_missing_filled


def witness(
    error: NotSeparableError,
    X: Data,
    y: Iterable[Any],
    features: Sequence[Any] | None = None,
    *,
    title: str | None = None,
) -> Figure:
    """Return a `Figure` of why no hard margin exists: the classes' convex hulls share a point.

    Args:
        error: What a linear `HardMarginSVM` raised.
        X: The rows that it was given.
        y: The label of each row.
        features: The one or two columns to draw, by name or by index from 0.
        title: A title in place of the usual one.
    """
    if not isinstance(error, NotSeparableError) or fit_settings_of(error).kernel != Linear():
        raise InputError(
            "only the NotSeparableError of a linear kernel can be drawn in the data's own space"
        )
    setting, rows = fit_settings_of(error), as_rows(X)
    has_intercept, encoder = setting.has_intercept, setting.encoder
    if encoder and encoder.centre and not has_intercept:  # the origin is that of the scaled columns
        rows = encoder.encode(rows)
    view = View(with_missing_filled(rows, encoder), y, features)
    if len(view.rows) != len(error.weights):
        raise InputError(
            f"X has {len(view.rows)} rows; give the {len(error.weights)} that were fitted"
        )
    groups = [[n for n, label in enumerate(view.labels) if label == c] for c in error.classes]
    canvas, common = (_two_hulls if has_intercept else _signed_hull)(view, error, groups)
    used = [n for n, weight in enumerate(error.weights) if weight]
    view.scatter(canvas, list(error.classes))
    canvas.rings([view.points[n] for n in used], "has weight")
    canvas.cross(common, "common point" if has_intercept else "origin")
    if len(view.names) > 2:
        canvas.notes.append(
            f"Two of the {len(view.names)} features are shown; the same weights serve for all of "
            "them."
        )
    return canvas.figure(title)


def _two_hulls(
    view: View, error: NotSeparableError, groups: list[list[int]]
) -> tuple[Canvas, Point]:
    canvas = view.canvas("Not separable: the convex hulls meet")
    for k, (label, group) in enumerate(zip(error.classes, groups)):
        _hull(canvas, [view.points[n] for n in group], colour_of(k), f"hull of {label}")
    u, v = (fsum(float(error.weights[n]) * view.points[n][i] for n in groups[0]) for i in (0, 1))
    place = ", ".join(number(c, 4) for c in (u, v)[: len(view.shown)])
    canvas.notes.append(
        f"The point ({place}) is a weighted mean of the ringed points of each class."
    )
    return canvas, (u, v)


def _signed_hull(
    view: View, error: NotSeparableError, groups: list[list[int]]
) -> tuple[Canvas, Point]:
    first, second = ([view.points[n] for n in group] for group in groups)
    points = [(-u, -v) for u, v in first] + second
    canvas = view.canvas("Not separable through the origin", points)
    _hull(canvas, points, "#666666", "hull of y x")
    canvas.notes.append(
        f"With the points of {error.classes[0]} reflected through the origin, the hull contains "
        "the origin."
    )
    return canvas, (0, 0)


def _hull(canvas: Canvas, points: list[Point], colour: str, label: str) -> None:
    canvas.area([convex_hull(points)], colour, 0.18)
    canvas.line([convex_hull(points)], colour, width=1.5, label=label)

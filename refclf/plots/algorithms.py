"""The textbook's algorithms at work, a panel a step."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, Union

from ..errors import InputError, TooLargeError
from ..inputs.labels import sorted_classes
from ..inputs.rows import Data, as_numbers, as_rows
from ..text import number
from ..textbook.dual import CoordinateStep, SMOStep
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, Real, Vector
from ..textbook.logistic import NewtonStep
from ..textbook.perceptron import PerceptronStep
from ..textbook.soft_margin import SubgradientStep
from .outlines import Grid, Point
from .regions import draw_margins
from .svg import Axis, Canvas, Figure, colour_of, strip
from .view import View

_MAX_PANELS, _MAX_STEPS, _MAX_POINTS = 12, 100_000, 100
_PANEL = 180, 150
Step = Union[PerceptronStep, SubgradientStep, NewtonStep, CoordinateStep, SMOStep, Hyperplane]
_TITLES = {
    PerceptronStep: "The perceptron",
    SubgradientStep: "Subgradient descent",
    NewtonStep: "Newton's method",
    CoordinateStep: "Coordinate ascent",
    SMOStep: "SMO",
    Hyperplane: "A plane at each step",
}


def steps(steps: Iterable[Step], X: Data, y: Iterable[Any], *, title: str | None = None) -> Figure:
    """Return a `Figure` with the boundary after each step, and rings on the rows that moved it.

    Of more than twelve steps it draws the first few, the last, and some between.

    Args:
        steps: The steps of a `textbook` algorithm, or a list of your own `Hyperplane`s.
        X: The rows that the steps were made on, in one or two columns.
        y: The label of each row.
        title: A title in place of the usual one.
    """
    taken = list(islice(steps, _MAX_STEPS + 1)) if isinstance(steps, Iterable) else []
    if not taken or not all(type(step) in _TITLES for step in taken):
        raise InputError(
            "plots.steps draws a list of one or more steps from refclf.textbook, or Hyperplanes"
        )
    if len(taken) > _MAX_STEPS:
        raise TooLargeError(f"there are over {_MAX_STEPS:,} steps; take some with itertools.islice")
    view = View(as_numbers(as_rows(X)), y, None, most=_MAX_POINTS)
    if len(view.names) > 2 or len(classes := sorted_classes(view.labels)) != 2:
        raise InputError("plots.steps is for two classes, in one or two features")
    signs = [1 if label == classes[1] else -1 for label in view.labels]
    whole = view.canvas("", _room_around(view))
    panels = []
    for t in _chosen(len(taken)):
        step, before = taken[t], taken[t - 1] if t else None
        moved, caption = _what_moved(step, before, view.rows, signs)
        panel = Canvas(f"step {t + 1}{caption}", whole.x, whole.y, _PANEL)
        has_margins = isinstance(step, (SubgradientStep, CoordinateStep, SMOStep))
        _draw_scores(panel, _scores_of(step, view.rows, signs), len(view.shown), has_margins)
        view.scatter(panel, classes)
        view.ring(panel, moved, "moved it")
        panels.append(panel)
    ranges = [
        f"{direction}: {axis.label} from {number(axis.low, 3)} to {number(axis.high, 3)}."
        for direction, axis in [("Across", whole.x), ("Up", whole.y)][: len(view.shown)]
    ]
    notes = [" ".join([*ranges, "A panel of one colour has no boundary in view."]), *whole.notes]
    return strip(_TITLES[type(taken[0])] if title is None else title, panels, notes)


def _room_around(view: View) -> list[Point]:
    """Two corners beyond the points, since the first boundaries often miss them all."""
    xs, ys = zip(*view.points)
    x, y = Axis.around("x", xs, 0.25), Axis.around("y", ys, 0.25)
    return [(x.low, y.low), (x.high, y.high)]


def _chosen(count: int) -> list[int]:
    """Which steps to draw. Most happens early, so the gaps between them grow."""
    chosen = [0]
    for k in range(1, min(count, _MAX_PANELS)):
        chosen.append(max(chosen[-1] + 1, round(count ** (k / (_MAX_PANELS - 1))) - 1))
    return chosen


def _what_moved(step: Step, before: Step | None, X: Matrix, y: list[int]) -> tuple[list[int], str]:
    if isinstance(step, Hyperplane):
        return [], ""
    if isinstance(step, CoordinateStep):
        return [step.row], f": row {step.row}\ndual {number(float(step.dual), 4)}"
    if isinstance(step, PerceptronStep):
        if step.row >= len(y):
            raise InputError("the steps are of other data; give the rows that they were made on")
        return [step.row], f"\nrow {step.row} was wrong"
    if isinstance(step, SMOStep):
        return [step.i, step.j], f": rows {step.i} and {step.j}\ndual {number(float(step.dual), 4)}"
    inside = []
    if isinstance(step, SubgradientStep):
        slacks = before.plane.slacks(X, y) if isinstance(before, SubgradientStep) else [1] * len(y)
        inside = [n for n, xi in enumerate(slacks) if xi > 0]
    return inside, f"\nobjective {number(float(step.objective), 4)}"


def _scores_of(step: Step, X: Matrix, y: list[int]) -> Callable[[Vector], Real]:
    if not isinstance(step, (CoordinateStep, SMOStep)):
        plane = step if isinstance(step, Hyperplane) else step.plane
        return Hyperplane(map(float, plane.coef), float(plane.intercept)).value
    if len(step.alpha) != len(y):
        raise InputError("the steps are of other data; give the rows that they were made on")
    terms = [(float(alpha_n) * y_n, x_n) for alpha_n, y_n, x_n in zip(step.alpha, y, X) if alpha_n]
    kernel, intercept = step.kernel, float(step.intercept) if isinstance(step, SMOStep) else 0.0
    return lambda x: intercept + sum(a_n * kernel(x, x_n) for a_n, x_n in terms)


def _draw_scores(panel: Canvas, f: Callable[[Vector], Real], width: int, has_margins: bool) -> None:
    grid = Grid(lambda points: [f(point[:width]) for point in points], panel.x, panel.y, 20)
    positive = grid.outline(lambda value: value > 0)
    panel.area(grid.outline(lambda value: value <= 0), colour_of(0))
    panel.area(positive, colour_of(1))
    panel.line(positive, width=1.5, label="boundary")
    if has_margins:
        draw_margins(panel, grid, 1)

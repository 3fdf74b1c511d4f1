"""Curves and grids: the path, the losses, convergence, ROC and tuning."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from math import inf, isfinite, log, log10
from typing import Any

from .. import metrics
from ..errors import InputError
from ..estimators.base import Estimator, model_of
from ..estimators.logistic import FittedLogistic
from ..estimators.path import SoftMarginPath
from ..estimators.svm_pairs import FittedSVM
from ..inputs.labels import as_labels
from ..inputs.rows import as_items
from ..model_selection import GridSearch, score_name
from ..text import number
from ..textbook.losses import cross_entropy_from_logit, hinge
from .svg import DASHES, Axis, Canvas, Figure, colour_of

_NEWTON = "Newton (estimate)"


def path(solution: SoftMarginPath, *, title: str | None = None) -> Figure:
    """Return a `Figure` of the coefficients against lam, which marks where soft becomes hard.

    Args:
        solution: What `soft_margin_path` returned.
        title: A title in place of the usual one.
    """
    if not isinstance(solution, SoftMarginPath):
        raise InputError("plots.path draws the result of soft_margin_path")
    turns = [float(lam) for lam in solution.breakpoints] or [1.0]
    low, high = turns[0] / 10, turns[-1] * 30
    even = [10 ** (log10(low) + (log10(high) - log10(low)) * i / 120) for i in range(121)]
    lams = sorted(even + turns[:: len(turns) // 100 + 1])
    planes = [solution.at(lam) for lam in lams]
    curves = [
        [float(v) for v in values] for values in zip(*([*f.coef, f.intercept] for f in planes))
    ]
    y = Axis.around("coefficient", [0, *(v for curve in curves for v in curve)])
    canvas = Canvas("The soft margin as lam falls", Axis("lam", low, high, is_log=True), y)
    for k, (name, curve) in enumerate(zip(solution.features, curves)):
        canvas.line([zip(lams, curve)], colour_of(k), DASHES[k % len(DASHES)], 2.2, name)
    if any(curves[-1]):
        canvas.line([zip(lams, curves[-1])], "#777777", width=1.2, label="intercept")
    if (threshold := solution.threshold) is None:
        canvas.notes.append("The classes are not separable, so no lam gives a hard margin.")
    else:
        is_short = max(threshold.as_integer_ratio()) < 1000
        shown = str(threshold) if is_short else number(float(threshold), 4)
        upright = [(turns[0], y.low), (turns[0], y.high)]
        canvas.line([upright], dashes="4 4", width=1.2, label=f"lam = {shown}")
        canvas.notes.append(
            f"At lam = {shown} and below, the soft margin is exactly the hard margin."
        )
    return canvas.figure(title)


def losses(*, title: str | None = None) -> Figure:
    """Return a `Figure` of the zero-one loss, and of the two convex losses that lie above it.

    Args:
        title: A title in place of the usual one.
    """
    x, y = Axis("margin, y f(x)", -3, 3), Axis("loss", -0.2, 4.2)
    canvas = Canvas("Losses against the margin", x, y)
    margins = [i / 20 for i in range(-60, 61)]
    canvas.line([[(-3, 1), (0, 1), (0, 0), (3, 0)]], width=2.2, label="zero-one")
    canvas.line([[(m, hinge(m)) for m in margins]], colour_of(0), DASHES[1], 2.2, "hinge")
    bits = [(m, cross_entropy_from_logit(m, 1) / log(2)) for m in margins]
    canvas.line([bits], colour_of(1), DASHES[2], 2.2, "cross-entropy, in bits")
    return canvas.figure(title)


def convergence(*fitted: Estimator, title: str | None = None) -> Figure:
    """Return a `Figure` of the duality gap against the number of steps.

    Args:
        fitted: One or more fitted SVMs or logistic regressions.
        title: A title in place of the usual one.
    """
    runs = [run for predictor in fitted for run in _histories(predictor)]
    curves = [_measured(history) for _, history in runs]
    if not any(curves):
        raise InputError("there is no step with a finite gap to draw")
    steps, gaps = zip(*(point for curve in curves for point in curve))
    x = Axis("steps", 0.8, max(*steps, 10) * 1.3, is_log=True)
    y = Axis("relative duality gap", min(*gaps, 0.01) / 3, max(*gaps, 1) * 3, is_log=True)
    canvas = Canvas("Convergence", x, y)
    for k, ((name, _), curve) in enumerate(zip(runs, curves)):
        neighbours = [(a, b) for a, b in zip(curve, curve[1:]) if b[0] == a[0] + 1]
        canvas.line(neighbours, colour_of(k), width=1.5)
        canvas.points(curve, k, name)
    canvas.notes.append(
        "Each marker is a new least gap. A line joins only steps that follow each other."
    )
    if any(name == _NEWTON for name, _ in runs):
        canvas.notes.append(
            "Newton's method measures no gap on the way: its markers are the decrease that each "
            "step promised."
        )
    if min(gaps) == 1e-16:
        canvas.notes.append("A gap below 1e-16, or of exactly zero, is drawn at 1e-16.")
    return canvas.figure(title)


def _histories(fitted: Any) -> list[tuple[str, list[tuple[int, float]]]]:
    model = model_of(fitted)
    if isinstance(model, FittedLogistic):
        return [(_NEWTON, model.result.history)]
    if not isinstance(model, FittedSVM):
        raise InputError(
            f"a {model.estimator_class.__name__} has no gap to draw; SVMs and logistic fits do"
        )
    names = model.headings() if len(model.result) > 1 else [model.result[0].solver]
    return [(name, fit.history) for name, fit in zip(names, model.result)]


def _measured(history: list[tuple[int, float]]) -> list[tuple[int, float]]:
    """The gap at each step. A later entry for the same step is the polishing, not the solver."""
    first = {step: max(gap, 1e-16) for step, gap in reversed(history) if gap < inf}
    after_steps = sorted((step, gap) for step, gap in first.items() if step)
    return after_steps or [(1, gap) for gap in first.values()]


def roc(
    y: Iterable[Any], scores: Iterable[Any], positive: Any, *, title: str | None = None
) -> Figure:
    """Return a `Figure` of the ROC curve.

    Args:
        y: The true label of each row.
        scores: A number for each row, which is higher where the positive class is more likely. For
            several curves, a mapping from each one's name to its scores.
        positive: The class that counts as positive.
        title: A title in place of the usual one.
    """
    labels = as_labels(y)
    x_axis = Axis("false positive rate", -0.02, 1.02)
    y_axis = Axis("true positive rate", -0.02, 1.02)
    canvas = Canvas(f"ROC, positive class {positive}", x_axis, y_axis)
    named = scores if isinstance(scores, Mapping) else {"AUC": scores}
    for k, (name, given) in enumerate(named.items()):
        values = as_items(given, "scores")
        visible = dict.fromkeys(
            (round(u, 3), round(v, 3)) for u, v in metrics.roc_curve(labels, values, positive)
        )
        label = f"{str(name)[:15]} {metrics.auc(labels, values, positive):.4f}"
        canvas.line([visible], colour_of(k), DASHES[k % len(DASHES)], 2.2, label)
    canvas.line([[(0, 0), (1, 1)]], "#777777", "4 4", 1, "chance")
    if named is scores:
        canvas.notes.append("The number beside each name is the area under its curve (AUC).")
    return canvas.figure(title)


def tuning(search: GridSearch[Any], *, title: str | None = None) -> Figure:
    """Return a `Figure` of the score at each point of a grid, with a frame round the best.

    Args:
        search: What `grid_search` returned.
        title: A title in place of the usual one.
    """
    if not isinstance(search, GridSearch) or not search.best.params:
        raise InputError("plots.tuning draws the result of grid_search over at least one argument")
    names = sorted(
        search.best.params,
        key=lambda name: len({repr(r.params[name]) for r in search.results}) == 1,
    )
    places = [
        (number(r.params[names[0]], 3), ", ".join(number(r.params[name], 3) for name in names[1:]))
        for r in search.results
    ]
    across, up = (list(dict.fromkeys(side)) for side in zip(*places))
    x = Axis(names[0], -0.5, len(across) - 0.5, names=across)
    y = Axis(", ".join(names[1:]), -0.5, len(up) - 0.5, names=up)
    score, note = score_name(search)
    canvas = Canvas(f"Cross-validated {score}{note}", x, y)
    finite = [r.mean for r in search.results if isfinite(r.mean)]
    spread = max(finite, default=0) - min(finite, default=0) or 1
    best_last = sorted(zip(search.results, places), key=lambda item: item[0] is search.best)
    for result, (a, b) in best_last:
        i, j = across.index(a), up.index(b)
        cell = [
            (i + di / 2, j + dj / 2) for di, dj in ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))
        ]
        canvas.area([cell], "#ffffff", 1)
        if isfinite(result.mean):
            opacity = 0.54 - 0.5 * abs(result.mean - search.best.mean) / spread
            canvas.area([cell], colour_of(0), opacity)
        if max(len(across), len(up)) <= 12:
            style = 'font-weight="bold"' if result is search.best else ""
            canvas.write((i, j), "failed" if result.failure else f"{result.mean:.3f}", style)
    canvas.line([cell], width=3, label="best")
    canvas.notes.append(f"The mean over {len(search.best.scores)} folds; darker is better.")
    return canvas.figure(title)

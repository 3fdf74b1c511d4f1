"""Curves and grids: the path, the losses, convergence, ROC and tuning."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf, log, log10
from typing import Any

from ..errors import InputError
from ..estimators.limit import SoftMarginPath
from ..estimators.logistic import LogisticRegression
from ..estimators.pipeline import parts
from ..estimators.svm import SVM
from ..estimators.text import number
from ..evaluation import metrics
from ..evaluation.selection import GridSearch
from ..inputs.rows import as_labels, as_list
from ..textbook.losses import cross_entropy_from_logit, hinge
from .svg import DASHES, Axis, Canvas, Figure, colour_of


def path(solution: SoftMarginPath) -> Figure:
    """The coefficients of `soft_margin_path` against lam, and where soft becomes hard."""
    if not isinstance(solution, SoftMarginPath):
        raise InputError("plots.path draws the result of soft_margin_path")
    turns = [float(lam) for lam in solution.breakpoints] or [1.0]
    low, high = turns[0] / 10, turns[-1] * 30
    lams = sorted(
        [10 ** (log10(low) + (log10(high) - log10(low)) * i / 120) for i in range(121)]
        + turns[:: len(turns) // 100 + 1]
    )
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
        shown = (
            str(threshold)
            if threshold.denominator < 1000 > threshold.numerator
            else number(float(threshold), 4)
        )
        canvas.line(
            [[(turns[0], y.low), (turns[0], y.high)]],
            dashes="4 4",
            width=1.2,
            label=f"lam = {shown}",
        )
        canvas.notes.append(
            f"At lam = {shown} and below, the soft margin is exactly the hard margin."
        )
    return canvas.figure()


def losses() -> Figure:
    """Zero-one loss, and the two convex losses that lie above it."""
    canvas = Canvas(
        "Losses against the margin", Axis("margin, y f(x)", -3, 3), Axis("loss", -0.2, 4.2)
    )
    margins = [i / 20 for i in range(-60, 61)]
    canvas.line([[(-3, 1), (0, 1), (0, 0), (3, 0)]], width=2.2, label="zero-one")
    canvas.line([[(m, hinge(m)) for m in margins]], colour_of(0), DASHES[1], 2.2, "hinge")
    canvas.line(
        [[(m, cross_entropy_from_logit(m, 1) / log(2)) for m in margins]],
        colour_of(1),
        DASHES[2],
        2.2,
        "cross-entropy, in bits",
    )
    return canvas.figure()


def convergence(*fitted: Any) -> Figure:
    """How the gap fell, for one or more fitted SVMs or logistic regressions."""
    runs = []
    for inner in (parts(model)[2] for model in fitted):
        if isinstance(inner, SVM):
            headings = inner._headings() if len(inner._result) > 1 else [""]
            runs += [
                (heading or fit.solver, fit.history)
                for heading, fit in zip(headings, inner._result)
            ]
        elif isinstance(inner, LogisticRegression):
            runs.append(("Newton (estimate)", inner._result.history))
        else:
            raise InputError(
                f"a {type(inner).__name__} has no gap to draw; SVMs and logistic regression do"
            )
    curves = [
        [(max(step, 1), max(gap, 1e-16)) for step, gap in history if gap < inf]
        for _, history in runs
    ]
    if not any(curves):
        raise InputError("there is no step with a finite gap to draw")
    steps, gaps = zip(*(point for curve in curves for point in curve))
    x, y = (
        Axis("steps", 0.8, max(*steps, 10) * 1.3, is_log=True),
        Axis("relative duality gap", min(*gaps, 0.01) / 3, max(*gaps, 1) * 3, is_log=True),
    )
    canvas = Canvas("Convergence", x, y)
    for k, ((name, _), curve) in enumerate(zip(runs, curves)):
        canvas.line([curve] * bool(curve), colour_of(k), width=1.5)
        canvas.points(curve[:: len(curve) // 20 + 1], k, name)
    if min(gaps) == 1e-16:
        canvas.notes.append("A gap below 1e-16, or of exactly zero, is drawn at 1e-16.")
    return canvas.figure()


def roc(y: Iterable[Any], scores: Iterable[Any], positive: Any) -> Figure:
    """The ROC curve of scores that rise with the class `positive`."""
    labels, values = as_labels(y), as_list(scores, "scores")
    curve = metrics.roc_curve(labels, values, positive)
    canvas = Canvas(
        f"ROC, positive class {positive}",
        Axis("false positive rate", -0.02, 1.02),
        Axis("true positive rate", -0.02, 1.02),
    )
    visible = dict.fromkeys((round(u, 3), round(v, 3)) for u, v in curve)
    canvas.line(
        [visible], colour_of(0), width=2.2, label=f"AUC {metrics.auc(labels, values, positive):.4f}"
    )
    canvas.line([[(0, 0), (1, 1)]], "#777777", "4 4", 1, "chance")
    return canvas.figure()


def tuning(search: GridSearch) -> Figure:
    """The accuracy at each point of a grid search. The best has a frame."""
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
    x, y = (
        Axis(names[0], -0.5, len(across) - 0.5, names=across),
        Axis(", ".join(names[1:]), -0.5, len(up) - 0.5, names=up),
    )
    canvas, worst = Canvas("Cross-validated accuracy", x, y), min(r.mean for r in search.results)
    for result, (a, b) in sorted(
        zip(search.results, places), key=lambda item: item[0] is search.best
    ):
        i, j = across.index(a), up.index(b)
        cell = [
            (i + di / 2, j + dj / 2) for di, dj in ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))
        ]
        canvas.area([cell], "#ffffff", 1)
        canvas.area(
            [cell],
            colour_of(0),
            0.04 + 0.5 * (result.mean - worst) / (search.best.mean - worst or 1),
        )
        if len(across) <= 12 >= len(up):
            canvas.write(
                (i, j), f"{result.mean:.3f}", 'font-weight="bold"' * (result is search.best)
            )
    canvas.line([cell], width=3, label="best")
    canvas.notes.append(f"The mean over {len(search.best.scores)} folds; darker is better.")
    return canvas.figure()

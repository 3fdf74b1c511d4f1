"""Platt's calibration: a logistic regression of the labels on an SVM's scores."""

from __future__ import annotations

from itertools import islice

from ...predictors.one_vs_one import Sigmoid
from ...textbook.linalg import Vector
from ..design import Design
from .newton import newton
from .problem import LogisticProblem


def fit_sigmoid(scores: Vector, y: Vector, weights: Vector) -> Sigmoid:
    """Fit P(y = +1) = Expit(slope f + offset).

    In a class of n rows, each label is given a probability of 1 / (n + 2) of being wrong, so that
    the fit exists even if the scores separate. A row therefore enters twice, once with each label.
    """
    counts: dict[float, float] = {
        sign: sum(w for w, y_n in zip(weights, y) if y_n == sign) for sign in (-1, 1)
    }
    smoothing = [1 / (counts[y_n] + 2) for y_n in y]
    own_label = [w * (1 - d) for w, d in zip(weights, smoothing)]
    other_label = [w * d for w, d in zip(weights, smoothing)]
    problem = LogisticProblem(
        data=Design([(float(f), 1.0) for f in scores] * 2),
        y=[int(y_n > 0) for y_n in y] + [int(y_n < 0) for y_n in y],
        weights=own_label + other_label,
        lam=0.0,
        has_intercept=True,
    )
    for step in islice(newton(problem), 100):
        if step.shift < 1e-8:
            break
    return Sigmoid(*step.theta)

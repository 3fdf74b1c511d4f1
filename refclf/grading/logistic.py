"""Grading the planes of a logistic regression."""

from __future__ import annotations

from ..checker.likelihood import Likelihood
from ..checker.margin import relative_distance
from ..checker.problem import TrainingProblem
from ..checker.verdict import Verdict
from ..errors import InputError
from ..estimators.fitted import FittedModel
from ..inputs.rows import RowMetadata
from ..predictors.fits import LogisticFit
from ..predictors.scores import LinearScores
from ..predictors.vectors import argmax, subtract
from ..text import rounded
from ..textbook.hyperplane import Hyperplane
from .answers import Answer
from .verdicts import (
    between,
    clamped,
    intercept_faults,
    rounding_of,
    verdict_for,
    with_wrong_intercept,
)


def grade_logistic(
    answer: Answer,
    best: FittedModel[LogisticFit],
    training: TrainingProblem,
    tol: float,
    metadata: RowMetadata,
) -> Verdict:
    planes = [machine for machine in answer.machines if isinstance(machine, Hyperplane)]
    if len(planes) != len(best.result.planes):
        raise InputError(
            "the answer to a logistic regression is a Hyperplane, or for more than two classes a "
            "list with a Hyperplane for each"
        )
    rows, X, y, weights = training.part(best.schema.classes)
    optimum = Likelihood(best.result.planes, X, y, weights, training.lam, training.has_intercept)
    bounds = optimum.bounds(best.result.omitted)
    value = Likelihood(planes, X, y, weights, training.lam, has_intercept=True).objective()
    findings = [
        f"your objective is {rounded(value[1])}, and the best possible is "
        f"{between([bounds.dual, bounds.primal])}"
    ]
    faults = intercept_faults(planes, training)
    ours = LinearScores(best.result.planes)
    theirs = LinearScores([Hyperplane(map(clamped, f.coef), clamped(f.intercept)) for f in planes])
    shifts = [
        max(map(abs, subtract(*(f.probabilities(f.raw_scores(x)) for f in (theirs, ours)))))
        for x in X
    ]
    advice = [
        f"your probabilities are off by up to {max(shifts):.2g}, in "
        f"{metadata.name_rows([rows[argmax(shifts)]])}"
    ]
    gap = relative_distance(value, (bounds.dual, bounds.primal))
    decimals = rounding_of(planes[0], best.result.planes[0], False) if len(planes) == 1 else 0
    verdict = verdict_for(gap, tol, faults, findings, advice, bounds.assumptions, decimals)
    if verdict.ok or not training.has_intercept:
        return verdict
    right = [f.intercept for f in best.result.planes]
    mended = [Hyperplane(f.coef, b) for f, b in zip(planes, right)]
    value = Likelihood(mended, X, y, weights, training.lam, has_intercept=True).objective()
    if decimals or relative_distance(value, (bounds.dual, bounds.primal)) > tol:
        return verdict
    return with_wrong_intercept(verdict, [f.intercept for f in planes], right, "coefficients")

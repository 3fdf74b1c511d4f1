"""Probabilities for an SVM, by Platt's sigmoid."""

from __future__ import annotations

from ..inputs.folds import others, stratified_folds
from ..models.machines import Machine, Sigmoid
from ..models.sparse import score
from ..solvers.logistic.platt import fit_sigmoid
from ..solvers.svm.pair import PairProblem
from ..solvers.svm.policy import Settings, WarmStart, solve_in_floats
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Vector

FOLDS = 5


def calibrate(
    pair: PairProblem, machine: Machine, weights: Vector, settings: Settings, seed: int
) -> Sigmoid:
    """Fit the sigmoid to scores on held-out rows, since those on training rows are too sure.

    Scores that do not rise with the label say nothing about it, and get a slope of zero.
    """
    weights = [float(w) for w in weights]
    scores = [0.0] * len(pair.y)
    if min(pair.y.count(-1), pair.y.count(1)) < FOLDS:
        scores = [_value(machine, x) for x in pair.X]
    else:
        for held in stratified_folds(pair.y, FOLDS, seed):
            rest = pair.restricted(others(held, len(scores)))
            part = solve_in_floats(rest, settings, WarmStart())
            for n in held:
                scores[n] = _value(part.machine, pair.X[n])
    sigmoid = fit_sigmoid(scores, pair.y, weights)
    return sigmoid if sigmoid.slope > 0 else fit_sigmoid([0.0] * len(scores), pair.y, weights)


def _value(machine: Machine, x: Vector) -> float:
    return float(score(machine, x) if isinstance(machine, Hyperplane) else machine.value(x))

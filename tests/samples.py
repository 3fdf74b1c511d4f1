"""Small data, and one fitted model of each kind, for the suites that run over them all."""

import random
from functools import cache
from pathlib import Path

from refclf import (
    HardMarginSVM,
    KernelDensityClassifier,
    LinearDiscriminant,
    LogisticRegression,
    NaiveBayes,
    Perceptron,
    Pipeline,
    QuadraticDiscriminant,
    SoftMarginSVM,
)

ROOT = Path(__file__).parents[1]


def blobs(classes=2, rows=12, spread=1.0, width=2, seed=0):
    """Rows around the corners of a polygon, in quarters. A spread below 0.5 keeps them apart."""
    draw, corners = random.Random(seed).random, [(0, 0), (2, 1), (0, 3), (3, 4)]
    y = [k for _ in range(rows) for k in range(classes)]
    centres = ([*corners[k], *[0] * (width - 2)] for k in y)
    X = [
        [round(4 * (c + spread * (draw() + draw() + draw() - 1.5) * 2)) / 4 for c in centre]
        for centre in centres
    ]
    return X, ["abcd"[k] for k in y]


POLY = {"kernel": "poly", "degree": 2, "coef0": 1}
KINDS = {
    "perceptron": lambda: Perceptron(),
    "logistic": lambda: LogisticRegression(),
    "logistic-penalised": lambda: LogisticRegression(C=2, class_weight={"a": 2}),
    "hard": lambda: HardMarginSVM(),
    "hard-rbf": lambda: HardMarginSVM(kernel="rbf", gamma=0.5),
    "hard-exact": lambda: HardMarginSVM(exact=True),
    "soft": lambda: SoftMarginSVM(lam=0.25),
    "soft-origin": lambda: SoftMarginSVM(fit_intercept=False, solver="smo"),
    "soft-poly": lambda: SoftMarginSVM(gamma=0.5, **POLY),
    "soft-poly-exact": lambda: SoftMarginSVM(gamma=0.5, exact=True, **POLY),
    "soft-calibrated": lambda: SoftMarginSVM(kernel="rbf", gamma=0.5, probability=True),
    "naive-bayes": lambda: NaiveBayes(),
    "lda": lambda: LinearDiscriminant(),
    "qda": lambda: QuadraticDiscriminant(shrinkage=0.1),
    "kde": lambda: KernelDensityClassifier(),
    "pipeline": lambda: Pipeline(SoftMarginSVM(kernel="rbf", gamma=0.5), scale="standard"),
}


def data_for(kind, classes=2):
    """Apart for the models that need that, and overlapping for the rest."""
    return blobs(classes, spread=0.25 if kind.startswith(("hard", "perceptron")) else 1.5)


@cache
def fitted(kind, classes=2):
    """A model that tests share, so they must not change it."""
    return KINDS[kind]().fit(*data_for(kind, classes))


def flat(values):
    return [float(v) for row in values for v in (row if isinstance(row, (list, tuple)) else [row])]

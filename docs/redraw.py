"""Redraw every figure in the docs: `python3 -m docs.redraw`, from the top of a clone."""

from math import cos, sin
from pathlib import Path
from random import Random

import refclf
from refclf import datasets, plots


def rings():
    draw = Random(0).random
    polar = [(6.3 * draw(), n % 2 + 0.2 + 1.3 * draw()) for n in range(120)]
    return [[r * cos(t), r * sin(t)] for t, r in polar], ["inner", "outer"] * 60


def figures():
    exercise, overlap = datasets.load("islr-9-3"), datasets.load("nonseparable")
    iris = datasets.load("iris", features=["petal_length", "petal_width"])
    X, y = rings()
    rbf = refclf.SoftMarginSVM(kernel="rbf", gamma=0.5, C=10)
    solvers = [
        refclf.SoftMarginSVM(C=10, solver=s, tol=tol)
        for s, tol in [("subgradient", 1e-3), ("smo", 1e-9), ("interior-point", 1e-9)]
    ]
    sepals = datasets.load("iris", features=["sepal_length", "sepal_width"])
    logistic = refclf.LogisticRegression().fit(sepals.X[50:], sepals.y[50:])
    grid = {"C": [0.01, 0.1, 1, 10, 100], "gamma": [0.01, 0.1, 1, 10]}
    yield "losses", plots.losses()
    yield "qda", plots.boundary(refclf.QuadraticDiscriminant().fit(iris.X, iris.y), iris.X, iris.y)
    yield (
        "soft-margin",
        plots.boundary(
            refclf.SoftMarginSVM(lam=1).fit(exercise.X, exercise.y), exercise.X, exercise.y
        ),
    )
    yield (
        "hard-margin",
        plots.boundary(refclf.HardMarginSVM().fit(exercise.X, exercise.y), exercise.X, exercise.y),
    )
    yield "path", plots.path(refclf.soft_margin_path(exercise.X, exercise.y))
    yield "rbf", plots.boundary(rbf.fit(X, y), X, y)
    yield (
        "convergence",
        plots.convergence(*(model.fit(sepals.X[50:], sepals.y[50:]) for model in solvers)),
    )
    yield "roc", plots.roc(sepals.y[50:], logistic.decision_function(sepals.X[50:]), "virginica")
    yield "tuning", plots.tuning(refclf.grid_search(rbf, grid, X, y))
    try:
        refclf.HardMarginSVM().fit(overlap.X, overlap.y)
    except refclf.NotSeparableError as error:
        yield "witness", plots.witness(error, overlap.X, overlap.y)


if __name__ == "__main__":
    for name, figure in figures():
        figure.save(Path(__file__).parent / "figures" / f"{name}.svg")

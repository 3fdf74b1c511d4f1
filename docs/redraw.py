"""Redraw every figure in the docs: `python3 -m docs.redraw`, from the top of a clone."""

from itertools import islice
from math import cos, log, sin
from pathlib import Path
from random import Random

import refclf
from refclf import datasets, plots, textbook


def rings():
    draw = Random(0).random
    polar = [(6.3 * draw(), n % 2 + 0.2 + 1.3 * draw()) for n in range(120)]
    return [[r * cos(t), r * sin(t)] for t, r in polar], ["inner", "outer"] * 60


def seven_points():
    data = datasets.load("islr-9-3")
    X, y = data.X, data.y
    yield "points", plots.points(X, y)
    lines = [([-1, 1], 0.5), ([-1.2, 1], 0.9), ([-0.8, 1], -0.1)]
    yield "lines", plots.boundary([refclf.Hyperplane(*line) for line in lines], X, y)
    yield "perceptron", plots.steps(textbook.perceptron_steps(X, y), X, y)
    yield "subgradient", plots.steps(islice(textbook.subgradient_steps(X, y, lam=1), 300), X, y)
    exact = datasets.load("islr-9-3", exact=True).X  # floats would break a tie the other way
    yield "smo", plots.steps(textbook.smo_steps(exact, y, C=1), X, y)
    yield "soft-margin", plots.boundary(refclf.SoftMarginSVM(lam=1).fit(X, y), X, y)
    yield "hard-margin", plots.boundary(refclf.HardMarginSVM().fit(X, y), X, y)
    yield "wrong", plots.boundary(refclf.Hyperplane([0, 1], -2.5), X, y)
    yield "path", plots.path(refclf.soft_margin_path(X, y))


def bayes():
    def rule(x):
        return 1 if x[0] ** 2 + x[1] ** 2 < 9 / 4 * log(9) else 3

    draw, y = Random(0).gauss, [1, 3] * 100
    return plots.boundary(rule, [[draw(0, sd), draw(0, sd)] for sd in y], y, title="The Bayes rule")


def logistic_curve():
    X, y = [[1], [2], [3], [4], [5], [6]], [0, 0, 1, 0, 1, 1]
    return plots.boundary(refclf.LogisticRegression().fit(X, y), X, y)


def figures():
    overlap = datasets.load("nonseparable")
    X, y = rings()
    rbf = refclf.SoftMarginSVM(kernel="rbf", gamma=0.5, C=10)
    solvers = [
        refclf.SoftMarginSVM(C=10, solver=s, tol=tol, max_iter=20_000)
        for s, tol in [("subgradient", 1e-3), ("smo", 1e-9), ("interior-point", 1e-9)]
    ]
    sepals = datasets.load("iris", features=["sepal_length", "sepal_width"])
    logistic = refclf.LogisticRegression().fit(sepals.X[50:], sepals.y[50:])
    grid = {"C": [0.01, 0.1, 1, 10, 100], "gamma": [0.01, 0.1, 1, 10]}
    yield "losses", plots.losses()
    yield "logistic", logistic_curve()
    yield "bayes", bayes()
    yield from seven_points()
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

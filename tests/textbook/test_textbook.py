"""The textbook as software: what it takes, what it gives back, and what it needs."""

import copy
import shutil
import subprocess
import sys
from fractions import Fraction as F
from itertools import islice
from math import inf, log, nan

import pytest
from pytest import approx

import refclf
from refclf import InputError, textbook
from refclf.textbook import (
    RBF,
    Hyperplane,
    Linear,
    Polynomial,
    bayes_decision,
    dual_objective,
    kl_divergence,
    logistic_objective,
    maximal_margin,
    newton_steps,
    perceptron_steps,
    posterior,
    smo_steps,
    soft_margin_objective,
    subgradient_steps,
)

from ..samples import ROOT

X = [[3, 4], [2, 2], [4, 4], [1, 4], [2, 1], [4, 3], [4, 1]]  # ISLR's exercise 9.3
Y = [1, 1, 1, 1, -1, -1, -1]
STEPS = {
    "perceptron": perceptron_steps,
    "subgradient": lambda X, y: subgradient_steps(X, y, 1),
    "smo": lambda X, y: smo_steps(X, y, 1),
    "hard smo": lambda X, y: smo_steps(X, y, inf),
    "newton": lambda X, y: newton_steps(X, [0 if y_n == -1 else y_n for y_n in y], 1),
}


def test_worked_answers_are_reproduced():
    *_, last = steps = list(perceptron_steps(X, Y))
    assert (len(steps), last.plane) == (7, Hyperplane([-3, 4], -1))
    assert maximal_margin(X, Y) == Hyperplane([-2, 2], 1)
    assert maximal_margin(X, Y, fit_intercept=False) == Hyperplane([F(-5, 2), 3])
    assert maximal_margin([[0], [1], [2]], [1, -1, 1]) is None
    *_, last = smo_steps(X, Y, 1)
    assert [*last.alpha, last.intercept] == approx([0, 1, 9 / 13, 0, 9 / 13, 1, 0, -11 / 13])
    best = Hyperplane([F(-8, 13), F(14, 13)], F(-11, 13))
    assert soft_margin_objective(best, X, Y, F(1, 2)) == F(34, 13) == approx(last.dual)
    *_, last = newton_steps([[0], [0], [1], [1], [1]], [0, 1, 0, 1, 1])
    assert [*last.plane.coef, last.objective] == approx([log(2), log(27)])


def test_xor_with_a_kernel():
    corners, y, square = [[1, 1], [-1, -1], [1, -1], [-1, 1]], [-1, -1, 1, 1], Polynomial(2, 1, 1)
    *_, last = smo_steps(corners, y, inf, square)
    assert last.alpha == approx([1 / 8] * 4)
    assert dual_objective([F(1, 8)] * 4, corners, y, square) == F(1, 4)


@pytest.mark.parametrize("name", ["perceptron", "subgradient", "smo", "hard smo"])
@pytest.mark.parametrize("kind", [F, float])
def test_the_kind_of_number_is_kept(name, kind):
    rows = [[kind(v) for v in x] for x in X]
    for step in islice(STEPS[name](rows, Y), 4):
        plane = getattr(step, "plane", None) or Hyperplane(step.alpha, step.intercept)
        assert {type(v) for v in [*plane.coef, plane.intercept]} == {kind}
    assert {type(v) for v in maximal_margin(rows, Y).coef} == {kind}


@pytest.mark.parametrize("name", STEPS)
def test_steps_share_nothing_with_the_caller(name):
    rows, labels, seen = copy.deepcopy(X), list(Y), []
    for step in islice(STEPS[name](rows, labels), 4):
        seen.append(copy.deepcopy(step))
        (step.plane.coef if hasattr(step, "plane") else step.alpha).clear()
    assert (rows, labels) == (X, Y)
    assert seen == list(islice(STEPS[name](X, Y), 4))


@pytest.mark.parametrize("steps", [*STEPS.values(), lambda X, y: iter([maximal_margin(X, y)])])
@pytest.mark.parametrize(
    ("rows", "labels", "message"),
    [
        ([], [], "0 rows"),
        ([[1], [2]], [1], "2 rows and y 1"),
        ([[1], [2, 3]], [1, -1], "row 1 of X has 2"),
        ([[1], ["2"]], [1, -1], "row 1 of X holds a str"),
        ([[1], [nan]], [1, -1], "finite"),
        ([1, 2], [1, -1], "row 0 of X is of type int"),
        ([{0: 1}, {0: 2}], [1, -1], "of type dict"),
        ([[1], [2]], [1, 2], "y is 2 in row 1"),
    ],
)
def test_bad_data_is_refused_with_its_cause(steps, rows, labels, message):
    with pytest.raises(InputError, match=message):
        next(steps(rows, labels))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: next(subgradient_steps(X, Y, 0)), "lam is 0"),
        (lambda: next(smo_steps(X, Y, -1)), "C is -1"),
        (lambda: next(smo_steps(X, Y, 1, "rbf")), "kernel is 'rbf'"),
        (lambda: next(smo_steps(X, [1] * 7, 1)), "needs both"),
        (lambda: next(newton_steps([[1], [1], [1]], [0, 1, 1])), "constant"),
        (lambda: logistic_objective(Hyperplane([1, 1]), X, Y), "labels 0, 1"),
        (lambda: dual_objective([1], X, Y), "alpha has 1"),
        (lambda: maximal_margin([[n, 0] for n in range(99)], [1] * 98 + [-1]), "limit"),
        (lambda: posterior(0, {"a": 1}, {}), "no function"),
        (lambda: posterior(0, {"a": 1}, {"a": lambda x: 0}), "no posterior"),
        (lambda: bayes_decision({-1: 0.01, 1: 0.99}, [[0, 1], [1, 0]]), "use mappings"),
        (lambda: bayes_decision([0.2, 0.8]), "posterior is of type list"),
        (lambda: kl_divergence(0.3, 0.5), "q is of type float"),
        (lambda: Hyperplane([10, 20]).value({0: 5.0, 1: 7.0}), "of type dict"),
        (lambda: Linear()({0: 5.0}, [1]), "of type dict"),
        (lambda: RBF()([1], {0: 5.0}), "of type dict"),
    ],
)
def test_bad_calls_are_refused_with_their_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_formulas_exist_once():
    shared = set(textbook.__all__) & set(refclf.__all__)
    assert len(shared) == 12
    assert all(getattr(textbook, name) is getattr(refclf, name) for name in shared)


def test_the_folder_and_errors_are_a_whole_library(tmp_path):
    shutil.copytree(ROOT / "refclf/textbook", tmp_path / "little/textbook")
    shutil.copy(ROOT / "refclf/errors.py", tmp_path / "little")
    code = "from little.textbook import *; print(*maximal_margin([[0], [4]], [-1, 1]).coef)"
    command = [sys.executable, "-E", "-S", "-c", code]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "1/2\n"

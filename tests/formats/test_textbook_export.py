"""The textbook as one module, on a bare CPython and on MicroPython."""

import ast
import doctest
import pkgutil
import subprocess
import sys
from importlib import import_module
from random import Random

import pytest
from pytest import approx

from refclf import HardMarginSVM, LogisticRegression, SoftMarginSVM, export_textbook, textbook

draw = Random(0).gauss
y = [-1, 1] * 30
X = [[draw(y_n / 2, 1) for _ in range(4)] for y_n in y]
APART = [[x[0] + 4 * y_n, x[1]] for x, y_n in zip(X[:8], y)]


@pytest.fixture(params=["cpython", "micropython"])
def run(request, program, tmp_path):
    """What a script prints. MicroPython has a heap of 256 KB."""
    is_small = request.param == "micropython"
    python = [program("micropython"), "-X", "heapsize=256K"] if is_small else [sys.executable, "-S"]
    (tmp_path / "book.py").write_text(export_textbook())

    def printed(script):
        (tmp_path / "job.py").write_text(f"from book import *\n{script}")
        done = subprocess.run([*python, "job.py"], cwd=tmp_path, text=True, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    printed.is_small = is_small
    return printed


def value(run, lines, result):
    return ast.literal_eval(run(f"X, y, APART = {X}, {y}, {APART}\n{lines}\nprint({result})"))


@pytest.mark.parametrize("steps", ["smo_steps", "coordinate_steps"])
def test_an_rbf_svm_agrees_with_the_library(run, steps):
    b = "s.intercept" if steps == "smo_steps" else "0"
    scores = value(
        run,
        f"for s in {steps}(X, y, 1, RBF(0.25)): pass",
        f"[kernel_score(x, s.alpha, X, y, s.kernel, {b}) for x in X]",
    )
    model = SoftMarginSVM(kernel="rbf", gamma=0.25, tol=1e-12, fit_intercept=b != "0").fit(X, y)
    # A gap of 1e-12 P bounds ||beta - best||^2 / 2, and P < 60.
    assert scores == approx(model.decision_function(X), abs=(2 * 60e-12) ** 0.5)


def test_the_other_algorithms_match_the_estimators(run):
    lines = """
for newton in newton_steps(X, [(y_n + 1) // 2 for y_n in y], 0.5): pass
for perceptron in perceptron_steps(APART, y[:8]): pass
for _, slow in zip(range(50), subgradient_steps(X, y, 1)): pass
planes = newton.plane, perceptron.plane, slow.plane, maximal_margin(APART, y[:8])"""
    newton, perceptron, slow, widest = value(run, lines, "[p.coef + [p.intercept] for p in planes]")
    _, own = [*zip(range(50), textbook.subgradient_steps(X, y, 1))][-1]
    logistic, hard = LogisticRegression(C=1, tol=1e-14).fit(X, y), HardMarginSVM(exact=True)
    hard.fit(APART, y[:8])
    assert newton == approx([*logistic.coef_, logistic.intercept_], abs=1e-6)
    assert textbook.Hyperplane(perceptron[:2], perceptron[2]).separates(APART, y[:8])
    assert slow == approx([*own.plane.coef, own.plane.intercept])
    assert widest == approx([*hard.coef_, hard.intercept_], rel=1e-14)


@pytest.mark.parametrize("size", [1e-300, 1e33, 1e200])
def test_the_widest_plane_at_any_scale(run, size):
    (beta,) = value(run, "", f"maximal_margin([[{size}], [0]], [1, -1]).coef")
    assert beta == approx(2 / size, rel=1e-14, abs=0)


def test_what_cannot_be_used_is_refused_with_its_cause(run):
    script = """
print(maximal_margin([[0], [1], [2]], [1, -1, 1]))
for X, y in ([["a"]], [1]), ([[1.5]], [0]), (5, [1]):
    try: next(perceptron_steps(X, y))
    except InputError as error: print(error)"""
    assert run(script).splitlines() == [
        "None",
        "row 0 of X holds a str; it must hold numbers",
        "y is 0 in row 0; use the labels -1, 1",
        "X is of type int; it must be a sequence",
    ]


def test_the_doctests_hold_in_the_one_file_textbook(run):
    """MicroPython has no Fractions to give, and its dicts have no order."""
    script, wanted = ["from book import combination, dot, solve, class_frequencies"], ""
    for found in pkgutil.iter_modules(textbook.__path__):
        for test in doctest.DocTestFinder().find(import_module(f"refclf.textbook.{found.name}")):
            words = test.name + test.docstring
            if run.is_small and any(w in words for w in ("import Fraction", "maximal_", "prior")):
                continue
            script.append("from book import *")  # an example may have reused a name
            for example in test.examples:
                tree = ast.parse(example.source).body[0]
                is_shown = isinstance(tree, ast.Expr) and not example.source.startswith("print")
                script.append(f"print(repr(({ast.unparse(tree)})))" if is_shown else example.source)
                wanted += example.want
    assert wanted.count("\n") > 20
    assert run("\n".join(script)) == wanted

"""Marking someone else's answer."""

import subprocess
from fractions import Fraction as F
from math import inf, log, sqrt
from pathlib import Path

import pytest
from pytest import approx

from refclf import (
    HardMarginSVM,
    Hyperplane,
    InputError,
    LogisticRegression,
    NaiveBayes,
    Perceptron,
    SoftMarginSVM,
    datasets,
    from_sklearn,
    grade,
    kernels,
)
from refclf.textbook import newton_steps, smo_steps, soft_margin_objective

from ..samples import blobs, data_for, fitted

X = [[3, 4], [2, 2], [4, 4], [1, 4], [2, 1], [4, 3], [4, 1]]  # ISLR's exercise 9.3
Y = [1, 1, 1, 1, -1, -1, -1]
ALPHA = [0, 1, 9 / 13, 0, 9 / 13, 1, 0]  # at C = 1


@pytest.mark.parametrize("scale", [2, F(1, 7), 1 / sqrt(2), 1e6])
@pytest.mark.parametrize("exact", [True, False])
def test_the_hard_margin_at_any_scale(scale, exact):
    verdict = grade(Hyperplane([-scale, scale], scale / 2), HardMarginSVM(exact=exact), X, Y)
    assert verdict.ok
    assert verdict.gap < 1e-12
    assert "your margin is 0.353553" in str(verdict)


@pytest.mark.parametrize(
    ("plane", "gap", "lesson"),
    [
        (Hyperplane([-1, 1], 0.25), 0.75, "rows 1, 2: nearest to your plane"),
        (Hyperplane([-1, 1], -0.5), 1, "rows 1, 2: on the plane or on the wrong side"),
        (Hyperplane([1, -1], -0.5), 1, "every sign turned round"),
        (Hyperplane([0, 0], 0), 1, "does not separate"),
    ],
)
def test_wrong_planes_fail_with_findings(plane, gap, lesson):
    verdict = grade(plane, HardMarginSVM(), X, Y)
    assert not verdict.ok
    assert verdict.gap == approx(gap, abs=1e-9)
    assert lesson in str(verdict)


@pytest.mark.parametrize(
    "plane", [Hyperplane([-1, 1]), Hyperplane([-0.6, 1.1], -0.8), Hyperplane([0, 0], 9)]
)
def test_the_gap_is_a_bound_and_tight(plane):
    exact = Hyperplane(map(F, plane.coef), F(plane.intercept))
    truth = 1 - F(34, 13) / soft_margin_objective(exact, X, Y, F(1, 2))
    assert truth <= grade(plane, SoftMarginSVM(), X, Y).gap <= truth + 1e-9


def test_rounded_answers_pass_at_a_fitting_tol():
    for answer in (Hyperplane([-0.62, 1.08], -0.85), [round(a, 2) for a in ALPHA]):
        assert [grade(answer, SoftMarginSVM(), X, Y, tol).ok for tol in (0.01, 1e-9)] == [
            True,
            False,
        ]


@pytest.mark.parametrize(
    ("alpha", "lesson"),
    [
        ([0, 1.5, 0.7, 0, 0.7, 1.5, 0], "rows 1, 5: alpha is outside its box"),
        ([0, 1, 0.7, 0, 0.1, 1, 0], "the sum of alpha y is 0.6"),
        ([0, 0.2, 0, 0, 0.2, 0, 0], "inside the margin, and yet alpha is below C"),
        ([0, 0, 0, 1, 0, 0, 1], "rows 3, 6: beyond the margin, and yet alpha is above 0"),
        ([0] * 7, "your dual objective is 0, and the best possible is 2.61538"),
    ],
)
def test_wrong_alphas_fail_with_findings(alpha, lesson):
    verdict = grade(alpha, SoftMarginSVM(), X, Y)
    assert not verdict.ok
    assert lesson in str(verdict)


def test_the_textbook_passes():
    *_, last = smo_steps(X, Y, 2, kernels.RBF(0.5))
    assert grade(last.alpha, SoftMarginSVM(C=2, kernel="rbf", gamma=0.5), X, Y).ok
    *_, last = smo_steps(X, Y, inf)
    assert grade(last.alpha, HardMarginSVM(), X, Y).ok
    first, *_, last = newton_steps(X, [int(y_n > 0) for y_n in Y], lam=1)
    assert grade(last.plane, LogisticRegression(lam=1), X, Y).ok
    verdict = grade(first.plane, LogisticRegression(lam=1), X, Y)
    assert verdict.gap == approx(1 - last.objective / first.objective, abs=1e-9)
    assert not verdict.ok


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "kind", ["soft", "hard-rbf", "soft-poly-exact", "soft-origin", "logistic", "logistic-penalised"]
)
def test_our_own_fits_pass(kind, classes):
    model = fitted(kind, classes)
    assert grade(model, type(model)(**model.get_params()), *data_for(kind, classes)).ok


def test_an_answer_to_another_problem_fails():
    assert not grade(fitted("soft", 3), SoftMarginSVM(C=0.01), *data_for("soft", 3)).ok
    verdict = grade(Hyperplane([-2, 2], 1), HardMarginSVM(fit_intercept=False), X, Y)
    assert "has an intercept" in verdict.reason
    assert "no solution" in grade(Hyperplane([1, 1]), HardMarginSVM(), *blobs(spread=2)).reason


@pytest.mark.parametrize(
    ("answer", "problem", "message"),
    [
        (Hyperplane([1]), SoftMarginSVM(), "1 coefficient; give one for each of the 2"),
        ([1, 2], SoftMarginSVM(), "2 alphas; give one for each of the 7"),
        ("plane", SoftMarginSVM(), "of type str"),
        (Hyperplane([1, inf]), SoftMarginSVM(), "finite"),
        (Hyperplane([1, 1]), SoftMarginSVM(kernel="rbf"), "give alphas"),
        (ALPHA, LogisticRegression(C=1), "a plane is a Hyperplane"),
        (ALPHA, NaiveBayes(), "unfitted SVM"),
        (NaiveBayes().fit(X, Y), SoftMarginSVM(), "generative"),
    ],
)
def test_answers_of_the_wrong_shape_are_refused(answer, problem, message):
    with pytest.raises(InputError, match=message):
        grade(answer, problem, X, Y)


def test_scikit_learn_stops_short_on_raw_columns():
    SVC = pytest.importorskip("sklearn.svm").SVC
    data = datasets.load("breast-cancer")
    theirs = SVC(kernel="linear", C=1).fit(data.X, data.y)
    verdict = grade(from_sklearn(theirs), SoftMarginSVM(C=1), data.X, data.y)
    assert theirs.fit_status_ == 0
    assert not verdict.ok
    assert 0.01 < verdict.gap < 0.04


@pytest.mark.parametrize("kernel", ["-t 0", "-t 2 -g 0.1"])
def test_a_libsvm_model_from_the_command_line(cli, program, kernel):
    rows, labels = blobs(3, spread=1.5)
    lines = [f"{'abc'.index(c)} 1:{a} 2:{b}\n" for (a, b), c in zip(rows, labels)]
    Path("train").write_text("".join(lines) + "0 1:-9 2:-9 7:0.01\n")
    subprocess.run(
        [program("svm-train"), "-q", "-c", "10", *kernel.split(), "train", "model"], check=True
    )
    statuses = [
        cli(f"verify model train {flags}")[0]
        for flags in ("-C 10 --tol 0.01", "-C 0.1 --tol 0.01", "")
    ]
    assert statuses == [0, 1, 1]
    assert "-C" in cli("verify model train")[1]


def test_an_example_has_rows_and_no_lines():
    data = datasets.load("islr-9-3")
    verdict = grade(Hyperplane([0, 1], -2.5), HardMarginSVM(), data.X, data.y)
    assert verdict.findings == (
        "rows 1, 5: on the plane or on the wrong side of it",
        "the widest possible margin is 0.353553",
        "the coefficients are at fault: they fail even with the best intercept for them",
    )


SIX, LABELS = [[1, 1], [2, 1], [1, 2], [4, 4], [5, 4], [4, 5]], [-1, -1, -1, 1, 1, 1]
BEST = [0, 0.08, 0.08, 0.16, 0, 0]  # whose plane is 0.4, 0.4 and -2.2


@pytest.mark.parametrize(
    "answer",
    [BEST, [[a] for a in BEST], [BEST], (BEST, -2.2), ([0.4, 0.4], -2.2), ([[0.4], [0.4]], [-2.2])],
)
def test_the_forms_that_students_have_pass(answer):
    assert grade(answer, SoftMarginSVM(), SIX, LABELS)


def test_alphas_alone_say_that_no_intercept_was_checked():
    assert grade(BEST, SoftMarginSVM(), SIX, LABELS).reason.endswith("so none was checked")
    assert "checked" not in str(grade(BEST, SoftMarginSVM(), SIX, LABELS, intercept=-2.2))


@pytest.mark.parametrize("problem", [SoftMarginSVM(), HardMarginSVM(), SoftMarginSVM(exact=True)])
@pytest.mark.parametrize("numbers", [BEST, [0.4, 0.4]])
def test_a_wrong_intercept_is_named_with_the_right_one(problem, numbers):
    verdict = grade((numbers, 2.2), problem, SIX, LABELS)
    assert not verdict.ok
    assert verdict.reason.endswith("the intercept does not: it is 2.2, and should be -2.2")
    assert "the other sign" in verdict.findings[0]


def test_the_intercept_of_a_kernel_machine_is_graded():
    problem = SoftMarginSVM(C=10, kernel="poly", degree=2, gamma=1, coef0=1)
    data = [[-1], [0], [1]], [1, -1, 1]
    assert grade([1, 2, 1], problem, *data, intercept=-1)
    assert grade([1, 2, 1], problem, *data, intercept=-1 / 3).reason.endswith("should be -1")


def test_the_intercept_of_a_logistic_regression_is_named():
    best = LogisticRegression(C=1).fit(X, Y)
    assert "intercept does not" in grade((best.coef_, 9), LogisticRegression(C=1), X, Y).reason


def test_a_plane_for_each_class():
    counts = {0: [4, 2, 1], 1: [1, 2, 4]}
    rows = [([x], k) for x, row in counts.items() for k, n in enumerate(row) for _ in range(n)]
    right = [Hyperplane([log(n1 / n0)], log(n0)) for n0, n1 in zip(*counts.values())]
    assert grade(right, LogisticRegression(), *zip(*rows))
    assert not grade(right[::-1], LogisticRegression(), *zip(*rows))


def test_any_plane_that_separates_is_a_perceptrons_answer():
    assert grade(Hyperplane([1, 1], -4), Perceptron(), SIX, LABELS)
    on_a_row = grade(Hyperplane([1, 1], -3), Perceptron(), SIX, LABELS)
    assert on_a_row.reason.endswith("strictly between -8 and -3")
    assert not grade(Hyperplane([1, 1], -4), Perceptron(fit_intercept=False), SIX, LABELS)


def test_a_pair_that_may_be_alphas_or_coefficients_is_refused():
    with pytest.raises(InputError, match="may be alphas or coefficients"):
        grade(([1, 1], 0), SoftMarginSVM(), [[1, 0], [0, 1]], [1, -1])

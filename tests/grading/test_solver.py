"""`grade_solver` passes what is right, blames no slow method, and names only a true mistake."""

import signal
from functools import partial

import pytest

from refclf import InputError, LogisticRegression, Perceptron, SoftMarginSVM, grade, grade_solver
from refclf.grading import solver

from .students import RIGHT, SLOW, SVM, WRONG, gradient_descent, subgradient


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_solver_passes(name):
    verdict = grade_solver(*RIGHT[name])
    assert verdict.ok, verdict
    assert verdict.X is None


@pytest.mark.parametrize("name", SLOW)
def test_a_slow_solver_is_told_that_it_is_close(name):
    assert grade_solver(*SLOW[name]).reason.startswith("it is close")


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_solver_fails_on_small_data(name):
    solve, problem, words = WRONG[name]
    verdict = grade_solver(solve, problem)
    assert not verdict.ok
    assert words in verdict.reason if words else "another problem" not in verdict.reason
    assert len(verdict.X) <= 4
    if "raises" not in verdict.reason:
        assert not grade(solve(verdict.X, verdict.y), problem, verdict.X, verdict.y, tol=0.005)


@pytest.mark.parametrize("steps", [10, 40, 160])
@pytest.mark.parametrize(("lam", "rate"), [(0.1, 0.003), (2, 0.03)])
def test_stopping_early_is_not_taken_for_a_larger_penalty(steps, lam, rate):
    for solve, kind in (subgradient, SoftMarginSVM), (gradient_descent, LogisticRegression):
        verdict = grade_solver(partial(solve, steps=steps, lam=lam, rate=rate), kind(lam=lam))
        assert "another problem" not in verdict.reason


def test_an_error_comes_with_the_data_that_caused_it():
    verdict = grade_solver(*WRONG["smo, eta of 0"][:2])
    assert "ZeroDivisionError" in verdict.reason
    assert verdict.X[0] == verdict.X[1]


def test_a_solver_may_change_its_data():
    def solve(X, y):
        answer = SoftMarginSVM(lam=SVM.lam).fit(X, y)
        X[0].append(1.0)
        y.clear()
        return answer

    assert grade_solver(solve, SVM)


@pytest.mark.parametrize("answer", [None, [1, 2], ([float("nan")] * 2, 0), "w"])
def test_an_answer_that_cannot_be_graded_is_a_failure(answer):
    assert "cannot be graded" in grade_solver(lambda X, y: answer, SVM).reason


@pytest.mark.skipif(not hasattr(signal, "SIGVTALRM"), reason="there is no such timer")
def test_a_loop_that_never_ends_is_stopped(monkeypatch):
    def solve(X, y):
        while True:
            sum(y)

    monkeypatch.setattr(solver, "MOST_SECONDS", 0.05)
    assert "may never end" in grade_solver(solve, Perceptron()).reason


def test_a_gamma_that_depends_on_the_data_is_refused():
    with pytest.raises(InputError, match="gamma"):
        grade_solver(subgradient, SoftMarginSVM(kernel="rbf"))

"""`grade`: check anyone's answer to a stated problem, and say what is wrong with it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, SupportsFloat

from ..checker.arithmetic import Rejected
from ..checker.verdict import Verdict
from ..errors import InputError, NotSeparableError, SeparationError, listing
from ..estimators.base import Estimator, clone, fit_copy, model_of, refuse_own_methods
from ..estimators.logistic import LogisticRegression
from ..estimators.perceptron import Perceptron
from ..estimators.svm import SVM
from ..estimators.svm_pairs import FittedSVM
from ..inputs import arguments
from ..inputs.labels import as_labels
from ..inputs.rows import Data, Rows
from ..verification import training_problem
from .answers import as_answer
from .logistic import grade_logistic
from .perceptron import grade_perceptron
from .svm import grade_svm


def grade(
    answer: Any,
    problem: Any,
    X: Data,
    y: Iterable[Any],
    tol: float = 1e-6,
    *,
    intercept: SupportsFloat | None = None,
) -> Verdict:
    """Return a `Verdict` on how far an answer is from the optimum, with `findings` on what is
    wrong.

    Args:
        answer: A `Hyperplane`, a pair of coefficients and an intercept, a list of alphas, a pair of
            alphas and an intercept, or a fitted or imported model. For a logistic regression of
            several classes, it may be a list with a `Hyperplane` for each. A model that scales its
            columns is graded on the scaled ones.
        problem: An unfitted SVM, `LogisticRegression` or `Perceptron`, whose arguments state the
            problem.
        X: The rows, in any form that `fit` takes.
        y: The label of each row.
        tol: The largest relative error in the objective to accept.
        intercept: The intercept that goes with a list of alphas. Without it, none is checked.

    >>> from refclf import HardMarginSVM, Hyperplane
    >>> X, y = [[0], [4]], [-1, 1]
    >>> [grade(Hyperplane([1], b), HardMarginSVM(), X, y).ok for b in (-2, -1)]
    [True, False]
    """
    tol = arguments.tolerance(tol, or_zero=True)
    check_problem(problem)
    given, rows, words = as_answer(answer, intercept, problem, X)
    labels = as_labels(y, len(rows))
    rows = Rows(rows, replace(rows.metadata, keys=None))  # so that the fit keeps every column
    try:
        solved, _ = fit_copy(to_the_optimum(problem), rows, labels, None, {})
    except (NotSeparableError, SeparationError) as error:
        return Verdict(False, None, f"the problem has no solution ({error})")
    best, training = model_of(solved), training_problem(solved, rows, labels, None)
    training.words[:0] = words
    if isinstance(answer, Estimator) and answer.classes_ != solved.classes_:
        raise InputError(
            f"the data have the classes {listing(solved.classes_)}, and the answer "
            f"{listing(answer.classes_)}"
        )
    try:
        if isinstance(problem, Perceptron):
            statement = training.statement("any plane that separates", best.schema.classes)
            return replace(grade_perceptron(given, training, rows.metadata), problem=statement)
        if isinstance(best, FittedSVM):
            predictor = training.describe_svm(best.kernel)
            verdict = grade_svm(given, best, training, tol, rows.metadata)
        else:
            predictor = training.describe_logistic()
            verdict = grade_logistic(given, best, training, tol, rows.metadata)
    except Rejected as reason:
        return Verdict(False, None, f"no bound on the optimum could be proved: {reason}")
    except OverflowError:
        return Verdict(
            False, None, "the answer's scores pass the range of floats; has it diverged?"
        )
    if not verdict.ok and given.alphas is not None and len(rows) - len(rows[0]) in (0, 1):
        reading = "the answer was read as alphas; if it is a plane, give it as a Hyperplane"
        verdict = replace(verdict, findings=(*verdict.findings, reading))
    return replace(verdict, problem=training.statement(predictor, best.schema.classes), tol=tol)


def check_problem(problem: Any) -> None:
    if not isinstance(problem, (SVM, LogisticRegression, Perceptron)):
        raise InputError(
            f"problem is {problem!r}; use an unfitted SVM, LogisticRegression or Perceptron"
        )
    refuse_own_methods(problem, "grade", "fit")


def to_the_optimum(problem: Estimator) -> Estimator:
    """A copy of the problem that will be solved as accurately as possible."""
    max_iter = None if isinstance(problem, SVM) else 200
    effort = {"tol": 1e-9, "solver": "auto", "probability": False, "max_iter": max_iter}
    effort["max_epochs"] = 1  # a perceptron's own fit only tells us the classes and the columns
    twin = clone(problem)
    vars(twin).update({name: effort[name] for name in effort.keys() & problem._arguments()})
    return twin

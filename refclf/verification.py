"""`verify`: give the checker a fit, or a refusal to fit, together with the caller's data."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from math import inf
from typing import Any

from .checker import claims
from .checker.arithmetic import Rejected, require
from .checker.problem import Encoding, TrainingProblem
from .checker.verdict import Verdict
from .errors import InputError, NotSeparableError, SeparationError, listing
from .estimators.base import PREDICTING, Estimator, model_of, overridden
from .estimators.imported import FittedImport
from .estimators.logistic import FittedLogistic
from .estimators.perceptron import FittedPerceptron
from .estimators.pipeline import Pipeline
from .estimators.refusals import fit_settings_of, ties_of
from .estimators.svm_pairs import FittedSVM
from .inputs import arguments
from .inputs.encoder import Encoder
from .inputs.labels import as_labels, as_weights, sorted_classes
from .inputs.rows import Data, Rows, as_items, as_mapping, as_rows


def verify(
    fitted_or_error: Estimator | NotSeparableError | SeparationError,
    X: Data,
    y: Iterable[Any],
    sample_weight: Iterable[Any] | None = None,
    *,
    tol: float | None = None,
) -> Verdict:
    """Return a `Verdict` on whether a fit solves its training problem, in exact arithmetic.

    Args:
        fitted_or_error: A fitted SVM, logistic regression or perceptron, alone or in a `Pipeline`;
            or the `NotSeparableError` or `SeparationError` that a fit raised.
        X: The training rows, in their original order.
        y: The label of each row.
        sample_weight: The weights that the fit was given, if any.
        tol: The largest relative duality gap to accept. By default it is the model's own.

    >>> from refclf import HardMarginSVM
    >>> model = HardMarginSVM(exact=True).fit([[0], [2]], [0, 1])
    >>> verify(model, [[0], [2]], [0, 1]).ok, verify(model, [[0], [3]], [0, 1]).ok
    (True, False)
    """
    # To pass something that makes no claim is an error, and not a negative verdict.
    if isinstance(fitted_or_error, (NotSeparableError, SeparationError)):
        fit_settings_of(fitted_or_error)
    else:
        model_of(fitted_or_error)
    tol = None if tol is None else arguments.tolerance(tol, or_zero=True)
    rows = as_rows(X)
    labels = as_labels(y, len(rows))
    weights = None if sample_weight is None else as_items(sample_weight, "sample_weight")
    as_weights(weights, len(rows))
    try:
        if isinstance(fitted_or_error, Estimator):
            return _verify_fit(fitted_or_error, rows, labels, weights, tol)
        return _verify_refusal(fitted_or_error, rows, labels, weights)
    except (Rejected, InputError) as reason:
        return Verdict(False, None, str(reason))
    except (ArithmeticError, ValueError, TypeError):
        return Verdict(False, None, "a value in the claim, or computed from it, is not finite")


def training_problem(
    fitted: Estimator, rows: Rows, labels: list[Any], weights: list[Any] | None
) -> TrainingProblem:
    """The problem that the arguments state now, so that a change since the fit is noticed."""
    model = model_of(fitted)
    given = (fitted.estimator_ if isinstance(fitted, Pipeline) else fitted)._arguments()
    given["class_weight"] = as_mapping(given.get("class_weight"))
    sorted_classes(labels)
    is_soft_margin = isinstance(model, FittedSVM) and not model.is_hard
    problem = TrainingProblem(rows, labels, weights, given, default_C=1 if is_soft_margin else inf)
    scale = "none"
    if isinstance(fitted, Pipeline):
        require(bool(fitted.impute) == bool(model.encoder.fill), "impute has changed since the fit")
        has_no_penalty = isinstance(model, FittedLogistic) and not problem.lam
        if model.encoder.centre or not has_no_penalty:  # without one, scaling changes nothing
            scale = fitted.scale
    try:
        problem.encode_checking(Encoding(*model.encoder.parts), scale)
    except (ValueError, TypeError):
        model.encode(rows.part(problem.kept))  # this raises an error that names the cell
        raise
    return problem


def _verify_fit(
    fitted: Estimator, rows: Rows, labels: list[Any], weights: list[Any] | None, tol: float | None
) -> Verdict:
    model = model_of(fitted)
    if isinstance(model, FittedImport):
        raise Rejected(
            "an imported model carries no certificate; grade, or refclf verify with -C, checks it "
            "against a problem"
        )
    require(
        isinstance(model, (FittedSVM, FittedLogistic, FittedPerceptron)),
        f"a {model.estimator_class.__name__} carries no certificate; SVMs, logistic regression "
        "and the perceptron do",
    )
    problem = training_problem(fitted, model.select_columns(rows), labels, weights)
    classes = model.schema.classes
    is_one_pair = model.schema.n_rows_given == len(labels) and len(classes) == 2
    require(
        classes == problem.classes or (is_one_pair and set(classes) < set(problem.classes)),
        f"the data have the classes {listing(problem.classes)}, and the model {listing(classes)}",
    )
    try:
        if isinstance(model, FittedSVM):
            name = problem.describe_svm(model.kernel)
            verdict = claims.check_svm(problem, model.result, classes, tol)
        elif isinstance(model, FittedLogistic):
            name = problem.describe_logistic()
            verdict = claims.check_logistic(problem, model.result, classes, tol)
        else:
            name = "a separating plane for each pair of classes"
            verdict = claims.check_perceptron(problem, model.result, classes)
    except Rejected as reason:
        verdict = Verdict(False, None, str(reason))
    if classes != problem.classes:
        pair = f"for {classes[0]!r} against {classes[1]!r} alone"
        verdict = replace(verdict, reason=f"{pair}, {verdict.reason}")
    unchecked = [claims.UNCHECKED.format("the loss matrix is")] if model.loss else []
    if overridden(fitted, *PREDICTING):
        unchecked.append(claims.UNCHECKED.format("the subclass's own predictions are"))
    assumed = (*verdict.assumptions, *unchecked)
    return replace(verdict, problem=problem.statement(name, classes), assumptions=assumed)


def _verify_refusal(
    error: NotSeparableError | SeparationError, rows: Rows, labels: list[Any], weights: Any
) -> Verdict:
    settings = fit_settings_of(error)
    if settings.fold and settings.fold[1] == len(rows):
        return _verify_in_fold(error, settings.fold[0], rows, labels)
    rows = settings.schema.arrange(rows) if settings.schema else rows
    sorted_classes(labels)
    problem = TrainingProblem(rows, labels, weights, {"fit_intercept": settings.has_intercept})
    problem.encode_exactly(Encoding(*(settings.encoder or Encoder([None] * len(rows[0]))).parts))
    if isinstance(error, NotSeparableError):
        return claims.check_not_separable(problem, error, settings.kernel)
    return claims.check_no_maximum(problem, error, ties_of(error), settings.omitted)


def _verify_in_fold(
    error: NotSeparableError | SeparationError, kept: list[int], rows: Rows, labels: list[Any]
) -> Verdict:
    """A fold's refusal is checked on the rows that the fold was fitted on."""
    own = copy(error)
    own._setting = replace(fit_settings_of(error), fold=None)
    if isinstance(own, NotSeparableError):
        own.weights = [own.weights[n] for n in kept]
    verdict = _verify_refusal(own, rows.part(kept), [labels[n] for n in kept], None)
    where = f"on the {len(kept):,} of the {len(rows):,} rows that one fold was fitted on"
    ending = ", and so none does on all the rows" if isinstance(own, NotSeparableError) else ""
    return replace(verdict, reason=f"{where}, {verdict.reason}{ending}")

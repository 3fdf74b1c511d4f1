"""`verify`: put a fit, or a refusal, and the caller's data before the checker."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from typing import Any

from ..check import claims
from ..check.arithmetic import Rejected, require
from ..check.posed import Posed
from ..check.verdict import Verdict
from ..errors import InputError, NotSeparableError, SeparationError, listing
from ..estimators.base import has_own_predictions, record_of
from ..estimators.logistic_fit import LogisticRecord
from ..estimators.params import settings_of
from ..estimators.perceptron import PerceptronRecord
from ..estimators.record import Record
from ..estimators.refusals import setting_of, ties_of
from ..estimators.svm_fit import SVMRecord
from ..inputs import arguments
from ..inputs.encoder import Encoder
from ..inputs.labels import as_labels, as_weights, sorted_classes
from ..inputs.rows import Rows, as_items, as_mapping, as_rows
from ..solvers.cost import with_memory


def verify(
    fitted_or_error: Any,
    X: Iterable[Any],
    y: Iterable[Any],
    sample_weight: Iterable[Any] | None = None,
    *,
    tol: float | None = None,
) -> Verdict:
    """Check a fitted model, a `NotSeparableError` or a `SeparationError` against the data.

    `tol` is the pass mark for the gap. By default it is the model's own.

    >>> from refclf import HardMarginSVM
    >>> model = HardMarginSVM(exact=True).fit([[0], [2]], [0, 1])
    >>> verify(model, [[0], [2]], [0, 1]).ok, verify(model, [[0], [3]], [0, 1]).ok
    (True, False)
    """
    is_refusal = isinstance(fitted_or_error, (NotSeparableError, SeparationError))
    # What is no claim at all is an error, not a no.
    if is_refusal:
        setting_of(fitted_or_error)
    else:
        record_of(fitted_or_error)
    tol = None if tol is None else arguments.tolerance(tol, or_zero=True)
    rows = as_rows(X)
    labels = as_labels(y, len(rows))
    weights = None if sample_weight is None else as_items(sample_weight, "sample_weight")
    as_weights(weights, len(rows))
    with with_memory(1400 * len(rows) + (105 if rows.is_sparse else 55) * rows.n_stored):
        try:
            if is_refusal:
                return _verify_refusal(fitted_or_error, rows, labels, weights)
            return _verify_fit(fitted_or_error, rows, labels, weights, tol)
        except (Rejected, InputError) as reason:
            return Verdict(False, None, str(reason))
        except (ArithmeticError, ValueError, TypeError):
            return Verdict(
                False, None, "a value in the claim, or computed from it, is no finite number"
            )


def pose(fitted: Any, rows: Rows, labels: list[Any], weights: Any) -> Posed:
    """The problem is the one that the arguments state now, so one changed since the fit counts."""
    record, given = record_of(fitted), settings_of(getattr(fitted, "estimator_", fitted))
    given["class_weight"] = as_mapping(given.get("class_weight"))
    sorted_classes(labels)
    is_soft = isinstance(record, SVMRecord) and not record.is_hard
    posed = Posed(rows, labels, weights, given, *[1] * is_soft)
    scale = "none"
    if record.preparation:
        require(
            bool(fitted.impute) == bool(record.encoder.fill), "impute has changed since the fit"
        )
        has_no_penalty = isinstance(record, LogisticRecord) and not posed.lam
        if record.encoder.centre or not has_no_penalty:  # without one, scaling changes nothing
            scale = fitted.scale
    try:
        posed.encode(*record.encoder.parts, scale)
    except (ValueError, TypeError):
        record.encode(rows.part(posed.kept))  # it names the cell
        raise
    return posed


def _claim_of(record: Record[Any]) -> Any:
    if isinstance(record, SVMRecord):
        return claims.check_svm, lambda posed: posed.svm_words(record.kernel)
    if isinstance(record, LogisticRecord):
        return claims.check_logistic, Posed.logistic_words
    if isinstance(record, PerceptronRecord):
        return claims.check_perceptron, lambda _: "a separating plane for each pair of classes"
    name = record.kind.__name__
    raise Rejected(
        "an imported model carries no certificate; grade, or refclf verify with -C, checks it "
        "against a problem"
        if name == "ImportedModel"
        else f"a {name} carries no certificate; SVMs, logistic regression and the perceptron do"
    )


def _verify_fit(
    fitted: Any, rows: Rows, labels: list[Any], weights: Any, tol: float | None
) -> Verdict:
    record = record_of(fitted)
    check, words = _claim_of(record)
    posed, classes = pose(fitted, record.cells(rows), labels, weights), record.layout.classes
    is_part = record.layout.whole == len(labels) and len(classes) == 2
    require(
        classes == posed.classes or (is_part and set(classes) < set(posed.classes)),
        f"the data have the classes {listing(posed.classes)}, and the model {listing(classes)}",
    )
    try:
        verdict: Verdict = check(posed, record.result, classes, tol)
    except Rejected as reason:
        verdict = Verdict(False, None, str(reason))
    if classes != posed.classes:
        pair = f"for {classes[0]!r} against {classes[1]!r} alone"
        verdict = replace(verdict, reason=f"{pair}, {verdict.reason}")
    unchecked = [claims.UNCHECKED.format("the loss matrix is")] if record.loss else []
    if has_own_predictions(fitted):
        unchecked.append(claims.UNCHECKED.format("the subclass's own predictions are"))
    assumed = (*verdict.assumptions, *unchecked)
    return replace(verdict, problem=posed.statement(words(posed), classes), assumptions=assumed)


def _verify_refusal(
    error: NotSeparableError | SeparationError, rows: Rows, labels: list[Any], weights: Any
) -> Verdict:
    setting = setting_of(error)
    if setting.fold and setting.fold[1] == len(rows):
        return _verify_in_fold(error, setting.fold[0], rows, labels)
    rows = setting.layout.arrange(rows) if setting.layout else rows
    sorted_classes(labels)
    posed = Posed(rows, labels, weights, {"fit_intercept": setting.has_intercept})
    posed.encode(*(setting.encoder or Encoder([None] * len(rows[0]))).parts, scale=None)
    if isinstance(error, NotSeparableError):
        return claims.check_not_separable(posed, error, setting.kernel)
    return claims.check_no_maximum(posed, error, ties_of(error), setting.omitted)


def _verify_in_fold(
    error: NotSeparableError | SeparationError, kept: list[int], rows: Rows, labels: list[Any]
) -> Verdict:
    """A fold's refusal is checked on the rows that the fold was fitted on."""
    own = copy(error)
    own._setting = replace(setting_of(error), fold=None)
    if isinstance(own, NotSeparableError):
        own.weights = [own.weights[n] for n in kept]
    verdict = _verify_refusal(own, rows.part(kept), [labels[n] for n in kept], None)
    where = f"on the {len(kept):,} of the {len(rows):,} rows that one fold was fitted on"
    ending = ", and so none does on all the rows" if isinstance(own, NotSeparableError) else ""
    return replace(verdict, reason=f"{where}, {verdict.reason}{ending}")

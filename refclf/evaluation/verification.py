"""`verify`: put a fit, or a refusal, and the caller's data before the checker."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import inf
from typing import Any, NamedTuple, cast

from ..check.arithmetic import Bounds, Rejected, require
from ..check.columns import COLLINEAR
from ..check.likelihood import logistic_bounds
from ..check.margin import check_overlap, check_separator, measure_svm
from ..check.separation import check_separation
from ..check.statement import check_kernel
from ..errors import InputError, NotSeparableError, SeparationError, listing
from ..estimators.base import record_of
from ..estimators.logistic_fit import LogisticFit, LogisticRecord
from ..estimators.margin_fit import MarginFit, SVMRecord
from ..estimators.perceptron import PerceptronRecord
from ..estimators.refusals import planes_meant, setting_of, ties_of
from ..inputs import arguments
from ..inputs.encoder import Encoder
from ..inputs.labels import as_labels, as_weights
from ..inputs.rows import Rows, as_items, as_rows
from ..models.machines import kernel_of
from ..models.vectors import is_fraction
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import Custom
from .posed import Posed, encoded
from .verdict import Verdict, at_most

PROVABLE = 1e-9  # rounding in exp and in stored floats keeps a proved gap from going much lower
STATED = 1e-6  # the most by which rounding may flatter the gap that a fit states
_UNCHECKED = "{} right; the certificate does not cover that"
_FRACTIONS = "you predict with the model itself: it holds fractions, which its attributes round"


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


def _verify_fit(
    fitted: Any, rows: Rows, labels: list[Any], weights: Any, tol: float | None
) -> Verdict:
    """The problem is the one that the arguments state now, so one changed since the fit counts."""
    record = record_of(fitted)
    if not isinstance(record, (SVMRecord, LogisticRecord, PerceptronRecord)):
        name = record.kind.__name__
        raise Rejected(
            "an imported model carries no certificate; grade, or refclf verify with -C, checks "
            "it against a problem"
            if name == "ImportedModel"
            else f"a {name} carries no certificate; SVMs, logistic regression and the perceptron do"
        )
    given = getattr(fitted, "estimator_", fitted).get_params(deep=False)
    X, words = encoded(record.outer.arrange(rows), record.encoder, bool(given.get("exact")))
    require(
        not any(X.origin.surplus or []), "the data have features that the model was not fitted on"
    )
    posed = Posed.of(X, labels, weights, given, words)
    classes = record.layout.classes
    is_part = record.layout.whole == len(labels) and len(classes) == 2
    require(
        classes == posed.classes or (is_part and set(classes) < set(posed.classes)),
        f"the data have the classes {listing(posed.classes)}, and the model {listing(classes)}",
    )
    if isinstance(record, PerceptronRecord):
        model = "a separating plane for each pair of classes"
        check = partial(_check_perceptron, record)
    else:
        mark = _PassMark(_own_tol(posed) if tol is None else tol, is_own=tol is None)
        if isinstance(record, SVMRecord):
            model = posed.svm_words(record.kernel)
            check = partial(_check_svm, record, mark)
        else:
            model = posed.logistic_words()
            check = partial(_check_logistic, record, mark)
    try:
        verdict = check(posed)
    except Rejected as reason:
        verdict = Verdict(False, None, str(reason))
    if classes != posed.classes:
        pair = f"for {classes[0]!r} against {classes[1]!r} alone"
        verdict = replace(verdict, reason=f"{pair}, {verdict.reason}")
    unchecked = [_UNCHECKED.format("the loss matrix is")] if record.loss else []
    assumed = (*verdict.assumptions, *unchecked)
    return replace(verdict, problem=posed.statement(model, classes), assumptions=assumed)


def _own_tol(posed: Posed) -> float:
    tol = float(posed.number(posed.arguments["tol"]))
    require(0 < tol < 1, "the model's tol is not between 0 and 1, so give a pass mark of your own")
    return 0 if posed.is_exact else max(tol, PROVABLE)


class _PassMark(NamedTuple):
    tol: float
    is_own: bool

    def judge(
        self,
        bounds: Bounds,
        gap: Fraction,
        fit: MarginFit | LogisticFit,
        misstated: Fraction,
        exact: bool,
    ) -> Verdict:
        """Hold the proved gap to tol, and to what the fit states about itself.

        `misstated` is the error in its stated results, as it would count in the objective.
        """
        shown = float(min(gap, Fraction(10) ** 300))
        ok = False
        if gap > self.tol:
            reason = f"the duality gap is {shown:.2g}, above the tolerance of {self.tol:g}"
        elif self.is_own and not fit.converged:
            reason = "the fit says that it did not converge"
        elif gap > 2 * fit.gap + STATED:
            reason = f"the duality gap is {shown:.2g}, and the fit states {float(fit.gap):.2g}"
        elif misstated > (0 if exact and not gap else Fraction(20 * STATED) * bounds.primal):
            reason = "the objective, norm or slacks on these data are not those that the fit states"
        else:
            near = f"the objective is within a share of {at_most(gap)} of the least possible"
            ok = True
            reason = near if gap else "the fit is exactly optimal"
        return Verdict(
            ok, cast(float, gap) if exact else shown, reason, bounds.assumptions, tol=self.tol
        )


def _check_svm(record: SVMRecord, mark: _PassMark, posed: Posed) -> Verdict:
    check_kernel(record.kernel, posed.arguments, posed.X, posed.number)
    verdicts = []
    for classes, fit in zip(record.label_pairs(), record.result):
        require(kernel_of(fit.machine) == record.kernel, "the pairs have different kernels")
        require(
            not fit.sigmoid or record.arguments.get("probability"),
            "the model is calibrated, and its arguments say not",
        )
        require(not fit.sigmoid or fit.sigmoid.slope >= 0, "the calibration turns the scores round")
        try:
            verdict = _check_pair(fit, posed, classes, mark)
        except Rejected as rejection:
            verdict = Verdict(False, None, f"{rejection} (it needs its training rows, in order)")
        if not verdict.ok and len(record.result) > 1:
            pair = f"for {classes[0]!r} against {classes[1]!r}"
            return replace(verdict, reason=f"{pair}, {verdict.reason}")
        verdicts.append(verdict)
    worst = max(verdicts, key=lambda verdict: verdict.gap or 0)
    notes = list(worst.assumptions)
    if record.model.has_probabilities:
        notes.append(_UNCHECKED.format("Platt's calibration is"))
    if not posed.is_exact and any(is_fraction(fit.machine.intercept) for fit in record.result):
        notes.append(_FRACTIONS)
    reason = f"for each pair of classes, {worst.reason}" if len(verdicts) > 1 else worst.reason
    return replace(worst, reason=reason, assumptions=tuple(notes))


def _check_pair(fit: MarginFit, posed: Posed, classes: Sequence[Any], mark: _PassMark) -> Verdict:
    rows, X, y, C = posed.pair(classes)
    require(rows == fit.rows, "the model was fitted on other rows")
    found = measure_svm(fit.machine, fit.alpha, X, y, C, posed.has_intercept)
    misstated = abs(Fraction(fit.squared_norm) - found.squared_norm) / 2
    off = abs(Fraction(fit.primal) - found.bounds.primal)
    if inf in C:  # a stated plane is scaled to its nearest point, which the gap allows for
        misstated += max(off - 3 * found.gap * found.bounds.primal, Fraction(0))
    else:
        misstated += off
        for C_n, xi, m in zip(C, fit.slacks, found.margins):
            if xi or m < 1:
                misstated += Fraction(C_n) * abs(Fraction(xi) - max(1 - m, Fraction(0)))
    return mark.judge(found.bounds, found.gap, fit, misstated, posed.is_exact)


def _check_logistic(record: LogisticRecord, mark: _PassMark, posed: Posed) -> Verdict:
    fit, lam = record.result, posed.lam
    require(
        not (lam and fit.standard_errors),
        "the model has standard errors, which a penalised fit has not",
    )
    _, X, y, weights = posed.part(record.layout.classes)
    bounds = logistic_bounds(fit.planes, X, y, weights, lam, posed.has_intercept, fit.omitted)
    if fit.standard_errors:
        unchecked = _UNCHECKED.format("the standard errors are")
        bounds = bounds._replace(assumptions=(*bounds.assumptions, unchecked))
    misstated = abs(Fraction(fit.objective) - bounds.primal)
    return mark.judge(bounds, bounds.gap, fit, misstated, exact=False)


def _check_perceptron(record: PerceptronRecord, posed: Posed) -> Verdict:
    for classes, fit in zip(record.label_pairs(), record.result):
        _, X, y, _ = posed.pair(classes)
        require(isinstance(fit.machine, Hyperplane), "a perceptron has no kernel")
        check_separator(cast(Hyperplane, fit.machine), X, y, posed.has_intercept)
    require(record.converged, "the fit says that it did not converge")
    rows = "every row" if all(posed.weights) else "every row that has weight"
    return Verdict(True, None, f"{rows} is strictly on its own side")


def _verify_refusal(
    error: NotSeparableError | SeparationError, rows: Rows, labels: list[Any], weights: Any
) -> Verdict:
    setting = setting_of(error)
    encoder = setting.encoder or Encoder([None] * (len(rows[0]) if rows else 0))
    X, words = encoded(rows, encoder, exact=False, is_refusal=True)
    posed = Posed.of(X, labels, weights, {"fit_intercept": setting.has_intercept}, words)
    plane = planes_meant(setting.kernel, setting.has_intercept)
    if isinstance(error, NotSeparableError):
        require(
            len(error.weights) == len(X),
            f"there are {len(error.weights)} weights for {len(X)} rows",
        )
        used, points, y, _ = posed.pair(error.classes)
        u = [error.weights[n] for n in used]
        require(
            sum(map(bool, u)) == sum(map(bool, error.weights)), "a row outside the pair has weight"
        )
        if isinstance(setting.kernel, Custom):  # it is only ever given floats
            points = [tuple(map(float, x)) for x in points]
        assumed = check_overlap(setting.kernel, u, points, y, setting.has_intercept)
        scaled = " in the scaled columns" if encoder.centre else ""
        reason = f"no {plane} separates {error.classes[0]!r} from {error.classes[1]!r}{scaled}"
        problem = posed.statement(posed.svm_words(setting.kernel), error.classes)
        return Verdict(True, None, reason, assumed, problem)
    planes = error.direction if isinstance(error.direction, list) else [error.direction]
    _, points, y, _ = posed.part(error.classes)
    check_separation(planes, ties_of(error), points, y, setting.has_intercept, setting.omitted)
    kind = "completely" if error.complete else "quasi-completely"
    which = "the classes"
    if list(error.classes) != posed.classes:
        which += f" {listing(map(repr, error.classes))}"
    origin = "" if setting.has_intercept else " through the origin"
    reason = f"{which} are {kind} separated{origin}, so the likelihood has no maximum"
    assumed = (COLLINEAR,) if setting.omitted and not error.complete else ()
    problem = posed.statement(posed.logistic_words(), error.classes)
    return Verdict(True, None, reason, assumed, problem)

"""`verify`: put a fit, or a refusal, and the caller's data before the checker."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf
from typing import Any

from ..check.arithmetic import Bounds, Rejected, require
from ..check.likelihood import check_separation
from ..check.margin import check_overlap, check_separator
from ..errors import InputError, NotSeparableError, SeparationError, listing
from ..estimators.kernel_choice import choose_kernel
from ..estimators.logistic import LogisticFit, LogisticRegression
from ..estimators.margin_fit import PROVABLE_GAP, STATED_GAP, MarginFit, measure
from ..estimators.pairwise import two_class_parts
from ..estimators.perceptron import Perceptron
from ..estimators.pipeline import parts
from ..estimators.svm import SVM
from ..inputs import arguments
from ..inputs.rows import Training, as_labels, as_numbers, as_rows, as_weights
from ..solvers.svm.task import Task
from ..textbook.kernels import AnyKernel
from ..textbook.linalg import Real

_UNCHECKED = "{} right; the certificate does not cover that"
_FRACTIONS = "you predict with the model itself: it holds fractions, which its attributes round"


@dataclass(frozen=True)
class Verdict:
    """Whether a claim holds on some data. `gap` is a proved bound, where there is one."""

    ok: bool
    gap: Real | None
    reason: str
    assumptions: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        assumed = "".join(f"\nAssumed: {assumption}." for assumption in self.assumptions)
        return f"{'Verified' if self.ok else 'NOT verified'}: {self.reason}.{assumed}"


def verify(
    fitted_or_error: Any,
    X: Iterable[Any],
    y: Iterable[Any],
    sample_weight: Iterable[Any] | None = None,
) -> Verdict:
    """Check a fitted model, a `NotSeparableError` or a `SeparationError` against the data.

    >>> from refclf import HardMarginSVM
    >>> model = HardMarginSVM(exact=True).fit([[0], [2]], [0, 1])
    >>> verify(model, [[0], [2]], [0, 1]).ok, verify(model, [[0], [3]], [0, 1]).ok
    (True, False)
    """
    claim = fitted_or_error
    if isinstance(claim, (NotSeparableError, SeparationError)):
        if not hasattr(claim, "_setting"):
            raise InputError("this error carries no proof; pass one that fit raised")
        encode, exact = claim._setting.encode or as_rows, claim._setting.exact
    else:
        layout, encoder, claim = parts(claim)
        encode, exact = lambda rows: encoder.encode(layout.arrange(rows)), claim._is_exact()
    rows = as_rows(X)
    labels = as_labels(y, len(rows))
    weights = as_weights(sample_weight, len(rows), exact)
    try:
        return _check(claim, Training.of(as_numbers(encode(rows), exact), labels, weights, exact))
    except (Rejected, InputError) as reason:
        return Verdict(False, None, str(reason))
    except (OverflowError, ValueError):
        return Verdict(False, None, "a number in the claim, or computed from it, is not finite")


def _check(claim: Any, data: Training) -> Verdict:
    if isinstance(claim, NotSeparableError):
        return _check_not_separable(claim, data)
    if isinstance(claim, SeparationError):
        return _check_separated(claim, data)
    require(
        isinstance(claim, (SVM, LogisticRegression, Perceptron)),
        f"a {type(claim).__name__} carries no certificate; SVMs, logistic regression and the "
        "perceptron do",
    )
    classes, is_pair = claim.classes_, claim._layout.whole is not None
    require(
        set(classes) <= set(data.classes) if is_pair else classes == data.classes,
        f"the data have the classes {listing(data.classes)}, and the model {listing(classes)}",
    )
    data.weigh_classes(getattr(claim, "class_weight", None))
    if isinstance(claim, SVM):
        return _check_svm(claim, data)
    return (
        _check_logistic(claim, data)
        if isinstance(claim, LogisticRegression)
        else _check_perceptron(claim, data)
    )


def _check_svm(svm: SVM, data: Training) -> Verdict:
    kernel = choose_kernel(svm.kernel, svm.gamma, svm.degree, svm.coef0, data.X, data.exact)
    tasks = {pair: (rows, task) for pair, rows, task in svm._tasks(data, svm._kernel())}
    verdicts = []
    for (pair, member), fit in zip(svm.pairs_.items(), svm._result):
        rows, task = tasks[pair]
        try:
            require(rows == fit.rows, "the model was fitted on other rows")
            require(member._kernel() == task.kernel, "the pairs have different kernels")
            require(
                _is_same_kernel(kernel, task.kernel),
                "the kernel is not the one that the arguments and these data give",
            )
            verdict = _check_pair(fit, task, 0 if data.exact else _tolerance(svm.tol))
        except Rejected as reason:
            verdict = Verdict(False, None, f"{reason} (it needs its training rows, in order)")
        if not verdict.ok and len(svm._result) > 1:
            return replace(verdict, reason=f"for {pair[0]!r} against {pair[1]!r}, {verdict.reason}")
        verdicts.append(verdict)
    worst = max(verdicts, key=lambda verdict: verdict.gap or 0)
    notes = [_UNCHECKED.format("Platt's calibration is")] * bool(svm._result[0].sigmoid)
    notes += [_FRACTIONS] * (svm._model().is_exact and not data.exact)
    return replace(worst, assumptions=(*worst.assumptions, *notes))


def _is_same_kernel(asked: AnyKernel, held: AnyKernel) -> bool:
    """The same, but for the rounding in gamma="scale", which differs between Pythons."""
    settings = zip(vars(asked).values(), vars(held).values())
    return type(asked) is type(held) and all(
        a == b or abs(a - b) * 2**30 <= abs(a) for a, b in settings if not callable(a)
    )


def _check_pair(fit: MarginFit, task: Task, tol: float) -> Verdict:
    found = measure(fit.machine, fit.alpha, task)
    misstated = abs(Fraction(fit.squared_norm) - found.squared_norm) / 2
    if inf not in task.C:
        rows = zip(task.C, fit.slacks, found.margins)
        misstated += sum(
            Fraction(C_n) * abs(Fraction(xi) - (1 - m) * (m < 1)) for C_n, xi, m in rows
        )
    return _judge(found.bounds, found.gap, tol, fit, fit.primal, misstated)


def _check_logistic(model: LogisticRegression, data: Training) -> Verdict:
    fit = model._result
    bounds = model._bounds(data, fit.planes, fit.omitted)
    if fit.standard_errors:
        bounds = bounds._replace(
            assumptions=(*bounds.assumptions, _UNCHECKED.format("the standard errors are"))
        )
    return _judge(bounds, bounds.gap, _tolerance(model.tol), fit, fit.objective, 0)


def _tolerance(tol: Any) -> float:
    require(arguments.positive("tol", tol) < 1, "with a tol of 1 or more there is nothing to check")
    return max(float(tol), PROVABLE_GAP)


def _judge(
    bounds: Bounds,
    gap: Fraction,
    tol: float,
    fit: MarginFit | LogisticFit,
    objective: Real,
    misstated: Real,
) -> Verdict:
    """Hold the proved gap to tol, and to what the fit states about itself.

    `misstated` is the error in its other stated results, as it would count in the objective.
    """
    shown = float(min(gap, Fraction(10) ** 300))
    if gap > tol:
        reason = f"the duality gap is {shown:.2g}, above the tolerance of {tol:g}"
    elif not fit.converged:
        reason = "the fit says that it did not converge"
    elif gap > 2 * fit.gap + STATED_GAP:
        reason = f"the duality gap is {shown:.2g}, and the fit states {float(fit.gap):.2g}"
    elif (
        abs(Fraction(objective) - bounds.primal) + misstated
        > Fraction(tol and 20 * (shown + STATED_GAP)) * bounds.primal
    ):
        reason = "the objective, norm or slacks on these data are not those that the fit states"
    else:
        near = f"the objective is within a share of {shown:.1e} of the least possible"
        return Verdict(
            True,
            shown if tol else gap,
            near if gap else "the fit is exactly optimal",
            bounds.assumptions,
        )
    return Verdict(False, shown if tol else gap, reason, bounds.assumptions)


def _check_perceptron(model: Perceptron, data: Training) -> Verdict:
    members = model.pairs_
    for pair, rows, y in two_class_parts(data):
        if pair in members:
            check_separator(
                members[pair].hyperplane_, [data.X[n] for n in rows], y, model.fit_intercept
            )
    require(model.converged_, "the fit says that it did not converge")
    return Verdict(True, None, "every row is strictly on its own side")


def _check_not_separable(error: NotSeparableError, data: Training) -> Verdict:
    require(
        len(error.weights) == len(data.y),
        f"there are {len(error.weights)} weights for {len(data.y)} rows",
    )
    found = [(rows, y) for pair, rows, y in two_class_parts(data) if pair == tuple(error.classes)]
    require(found, f"the data lack one of the classes {listing(error.classes)}")
    (rows, y), setting = found[0], error._setting
    u = [error.weights[n] for n in rows]
    require(sum(map(bool, u)) == sum(map(bool, error.weights)), "a row outside the pair has weight")
    assumed = check_overlap(setting.kernel, u, [data.X[n] for n in rows], y, setting.has_intercept)
    return Verdict(
        True,
        None,
        f"no hyperplane separates {error.classes[0]!r} from {error.classes[1]!r}",
        assumed,
    )


def _check_separated(error: SeparationError, data: Training) -> Verdict:
    require(
        list(error.classes) == data.classes, f"the data have the classes {listing(data.classes)}"
    )
    planes = error.direction if isinstance(error.direction, list) else [error.direction]
    rows = [n for n, w in enumerate(data.weights) if w]
    X, y = [data.X[n] for n in rows], [data.y[n] for n in rows]
    check_separation(
        planes, None if error.complete else error._ties or [], X, y, error._setting.has_intercept
    )
    kind = "completely" if error.complete else "quasi-completely"
    return Verdict(
        True, None, f"the classes are {kind} separated, so the likelihood has no maximum"
    )

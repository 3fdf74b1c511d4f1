"""`verify`: put a fit, or a refusal, and the caller's data before the checker."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from .check.arithmetic import Rejected, require
from .check.likelihood import check_separation
from .check.margin import check_overlap, check_separator
from .errors import InputError, NotSeparableError, SeparationError, listing
from .estimators.logistic import LogisticRegression
from .estimators.margin_fit import PROVABLE_GAP, checked_gap
from .estimators.pairwise import two_class_parts
from .estimators.perceptron import Perceptron
from .estimators.svm import SVM
from .inputs import Training, as_labels, as_numbers, as_rows, as_weights
from .linalg import Real
from .preprocessing import parts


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
    tasks = {pair: (rows, task) for pair, rows, task in svm._tasks(data, svm._kernel())}
    gaps, assumed = [], ()
    for (pair, member), fit in zip(svm.pairs_.items(), svm._result):
        rows, task = tasks[pair]
        try:
            require(rows == fit.rows, "the model was fitted on other rows")
            require(member._kernel() == task.kernel, "the pairs have different kernels")
            gap, bounds = checked_gap(fit.machine, fit.alpha, task)
        except Rejected as reason:
            raise Rejected(f"for {pair[0]!r} against {pair[1]!r}, {reason}") from None
        gaps.append((gap, bounds.primal, fit.primal, fit.converged, pair))
        assumed = bounds.assumptions  # type: ignore[assignment]
    tol = 0 if svm._is_exact() else max(svm.tol, PROVABLE_GAP)
    worst, *_, pair = max(gaps, key=lambda row: row[0])
    where = f" for {pair[0]!r} against {pair[1]!r}" * (len(gaps) > 1)
    return _judge(svm._shown(worst), tol, where, [row[1:4] for row in gaps], assumed)


def _check_logistic(model: LogisticRegression, data: Training) -> Verdict:
    fit = model._result
    bounds = model._bounds(data, fit.planes, fit.omitted)
    claims = [(bounds.primal, fit.objective, fit.converged)]
    return _judge(float(bounds.gap), max(model.tol, PROVABLE_GAP), "", claims, bounds.assumptions)


def _judge(
    gap: Real,
    tol: Real,
    where: str,
    claims: list[tuple[Real, Real, bool]],
    assumed: tuple[str, ...],
) -> Verdict:
    """`claims` holds each true objective, the one that the fit states, and whether it converged."""
    if gap > tol:
        return Verdict(
            False,
            gap,
            f"the duality gap{where} is {float(gap):.2g}, above the tolerance of {float(tol):g}",
            assumed,
        )
    if not all(converged for *_, converged in claims):
        return Verdict(False, gap, "the fit says that it did not converge", assumed)
    # A stated objective has its own rounding, so allow it a little more than the gap.
    if any(abs(Fraction(stated) / true - 1) > 10 * tol for true, stated, _ in claims):
        return Verdict(
            False, gap, "the objective on these data is not the one that the fit states", assumed
        )
    reason = (
        f"the objective is within a share of {float(gap):.1e} of the least possible"
        if gap
        else "the fit is exactly optimal"
    )
    return Verdict(True, gap, reason, assumed)


def _check_perceptron(model: Perceptron, data: Training) -> Verdict:
    members = model.pairs_
    for pair, rows, y in two_class_parts(data):
        if pair in members:
            check_separator(members[pair].hyperplane_, [data.X[n] for n in rows], y)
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

"""The pass rule: whether a fit, or a refusal to fit, is right about a training problem."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from math import inf
from typing import Any, NamedTuple, cast

from ..errors import NotSeparableError, SeparationError, listing
from ..predictors.fits import LogisticFit, MarginFit, PairFit
from ..predictors.kernels import describe_hyperplanes
from ..predictors.one_vs_one import kernel_of
from ..predictors.vectors import SparseRow, narrowed, stored_columns
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import Custom, Kernel
from ..textbook.linalg import Vector
from .arithmetic import Bounds, Rejected, require
from .columns import COLLINEAR
from .likelihood import Likelihood, check_separation
from .margin import check_overlap, check_separator, measure_svm
from .problem import TrainingProblem, check_kernel
from .verdict import Verdict, at_most

PROVABLE = 1e-9  # rounding in exp and in stored floats keeps a proved gap from going much lower
STATED = 1e-6  # the most by which rounding may flatter the gap that a fit states
UNCHECKED = "{} right; the certificate does not cover that"
_FRACTIONS = "you predict with the model itself: it holds fractions, which its attributes round"


def _pass_mark(problem: TrainingProblem, tol: float | None) -> _PassMark:
    """The largest gap to accept: the caller's tol, or else the model's own."""
    if tol is not None:
        return _PassMark(tol, is_own=False)
    tol = float(problem.number(problem.arguments["tol"]))
    require(0 < tol < 1, "the model's tol is not between 0 and 1, so give a pass mark of your own")
    return _PassMark(0 if problem.is_exact else max(tol, PROVABLE), is_own=True)


class _PassMark(NamedTuple):
    tol: float
    is_own: bool

    def apply(
        self,
        bounds: Bounds,
        gap: Fraction,
        fit: MarginFit | LogisticFit,
        misstated: Fraction,
        exact: bool,
    ) -> Verdict:
        """Compare the proved gap with tol, and with what the fit states about itself.

        `misstated` is the error in the fit's stated results, measured as it would count in the
        objective.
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
            near = (
                f"the objective is within a relative error of {at_most(gap)} of the least possible"
            )
            ok = True
            reason = near if gap else "the fit is exactly optimal"
        proved = cast(float, gap) if exact else shown
        return Verdict(ok, proved, reason, bounds.assumptions, tol=self.tol)


def check_svm(
    problem: TrainingProblem, fits: list[MarginFit], labels: list[Any], tol: float | None
) -> Verdict:
    kernel, mark = kernel_of(fits[0].machine), _pass_mark(problem, tol)
    check_kernel(kernel, problem.arguments, problem.X, problem.number)
    verdicts = []
    for classes, fit in zip(combinations(labels, 2), fits):
        require(kernel_of(fit.machine) == kernel, "the pairs have different kernels")
        require(
            not fit.sigmoid or problem.arguments.get("probability"),
            "the model is calibrated, and its arguments say not",
        )
        require(not fit.sigmoid or fit.sigmoid.slope >= 0, "the calibration turns the scores round")
        try:
            verdict = _check_pair(fit, problem, classes, mark)
        except Rejected as rejection:
            verdict = Verdict(False, None, f"{rejection} (it needs its training rows, in order)")
        if not verdict.ok and len(fits) > 1:
            pair = f"for {classes[0]!r} against {classes[1]!r}"
            return replace(verdict, reason=f"{pair}, {verdict.reason}")
        verdicts.append(verdict)
    worst = max(verdicts, key=lambda verdict: verdict.gap or 0)
    notes = list(worst.assumptions)
    if fits[0].sigmoid:
        notes.append(UNCHECKED.format("Platt's calibration is"))
    if not problem.is_exact and any(
        not isinstance(fit.machine.intercept, (int, float)) for fit in fits
    ):
        notes.append(_FRACTIONS)
    reason = f"for each pair of classes, {worst.reason}" if len(verdicts) > 1 else worst.reason
    return replace(worst, reason=reason, assumptions=tuple(notes))


def _check_pair(
    fit: MarginFit, problem: TrainingProblem, classes: Sequence[Any], mark: _PassMark
) -> Verdict:
    rows, X, y, C = problem.pair(classes)
    require(rows == fit.rows, "the model was fitted on other rows")
    found = measure_svm(fit.machine, fit.alpha, X, y, C, problem.has_intercept)
    misstated = abs(Fraction(fit.squared_norm) - found.squared_norm) / 2
    off = abs(Fraction(fit.primal) - found.bounds.primal)
    if inf in C:  # a stated plane is scaled to its nearest point, which the gap allows for
        misstated += max(off - 3 * found.gap * found.bounds.primal, Fraction(0))
    else:
        misstated += off
        if fit.total_slack is not None:
            total = sum(1 - m for m in found.margins if m < 1)
            misstated += Fraction(min(C)) * abs(Fraction(fit.total_slack) - total)
        for C_n, xi, m in zip(C, fit.slacks, found.margins):
            if xi or m < 1:
                misstated += Fraction(C_n) * abs(Fraction(xi) - max(1 - m, Fraction(0)))
    return mark.apply(found.bounds, found.gap, fit, misstated, problem.is_exact)


def check_logistic(
    problem: TrainingProblem, fit: LogisticFit, labels: list[Any], tol: float | None
) -> Verdict:
    lam, planes, mark = problem.lam, fit.planes, _pass_mark(problem, tol)
    require(
        not (lam and fit.standard_errors),
        "the model has standard errors, which a penalised fit has not",
    )
    _, X, y, weights = problem.part(labels)
    if lam and type(X[0]) is SparseRow:  # a column in which all is zero adds nothing
        require(
            all(len(f.coef) == len(X[0]) for f in planes), "the model and the data differ in size"
        )
        rows = cast(list[SparseRow], X)
        with_coefficient = {j for f in planes for j, c in enumerate(f.coef) if c}
        used = sorted(with_coefficient.union(stored_columns(rows)))
        X, planes = (
            narrowed(rows, used),
            [Hyperplane([f.coef[j] for j in used], f.intercept) for f in planes],
        )
    bounds = Likelihood(planes, X, y, weights, lam, problem.has_intercept).bounds(fit.omitted)
    if fit.standard_errors:
        unchecked = UNCHECKED.format("the standard errors are")
        bounds = bounds._replace(assumptions=(*bounds.assumptions, unchecked))
    misstated = abs(Fraction(fit.objective) - bounds.primal)
    return mark.apply(bounds, bounds.gap, fit, misstated, exact=False)


def check_perceptron(problem: TrainingProblem, fits: list[PairFit], labels: list[Any]) -> Verdict:
    for classes, fit in zip(combinations(labels, 2), fits):
        _, X, y, _ = problem.pair(classes)
        require(isinstance(fit.machine, Hyperplane), "a perceptron has no kernel")
        check_separator(cast(Hyperplane, fit.machine), X, y, problem.has_intercept)
    require(all(fit.converged for fit in fits), "the fit says that it did not converge")
    rows = "every row" if all(problem.weights) else "every row that has weight"
    return Verdict(True, None, f"{rows} is strictly on its own side")


def check_not_separable(
    problem: TrainingProblem, error: NotSeparableError, kernel: Kernel
) -> Verdict:
    n_rows, (first, second) = len(problem.labels), error.classes
    require(
        len(error.weights) == n_rows, f"there are {len(error.weights)} weights for {n_rows} rows"
    )
    used, X, y, _ = problem.pair(error.classes)
    u = [error.weights[n] for n in used]
    require(sum(map(bool, u)) == sum(map(bool, error.weights)), "a row outside the pair has weight")
    if isinstance(kernel, Custom):  # it is only ever given floats
        X = [tuple(map(float, x)) for x in X]
    assumed = check_overlap(kernel, u, X, y, problem.has_intercept)
    scaled = " in the scaled columns" if problem.is_scaled else ""
    planes = describe_hyperplanes(kernel, problem.has_intercept)
    reason = f"no {planes} separates {first!r} from {second!r}"
    statement = problem.statement(problem.describe_svm(kernel), error.classes)
    return Verdict(True, None, reason + scaled, assumed, statement)


def check_no_maximum(
    problem: TrainingProblem, error: SeparationError, ties: Vector | None, omitted: Sequence[int]
) -> Verdict:
    planes = error.direction if isinstance(error.direction, list) else [error.direction]
    _, X, y, _ = problem.part(error.classes)
    check_separation(planes, ties, X, y, problem.has_intercept, omitted)
    kind = "completely" if error.complete else "quasi-completely"
    which = "the classes"
    if list(error.classes) != problem.classes:
        which += f" {listing(map(repr, error.classes))}"
    origin = "" if problem.has_intercept else " through the origin"
    reason = f"{which} are {kind} separated{origin}, so the likelihood has no maximum"
    assumed = (COLLINEAR,) if omitted and not error.complete else ()
    return Verdict(
        True, None, reason, assumed, problem.statement(problem.describe_logistic(), error.classes)
    )

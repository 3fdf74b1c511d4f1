"""`grade`: mark anyone's answer to a stated problem."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ..check.answers import share_apart
from ..check.arithmetic import Rejected
from ..check.likelihood import Likelihood
from ..check.posed import Posed
from ..check.verdict import Verdict
from ..errors import InputError, NotSeparableError, SeparationError, counted, listing
from ..estimators.base import (
    Estimator,
    assigned,
    exported_record,
    fit_copy,
    record_of,
    refuse_own_methods,
)
from ..estimators.logistic import LogisticRegression
from ..estimators.params import clone, settings_of
from ..estimators.record import Record
from ..estimators.svm import SVM
from ..estimators.svm_fit import SVMRecord
from ..inputs import arguments
from ..inputs.encoder import Encoder
from ..inputs.labels import as_labels
from ..inputs.layout import ByAnyIndex
from ..inputs.rows import Origin, Rows
from ..inputs.training import training_rows
from ..models.densities import Generative
from ..models.fits import LogisticFit
from ..models.kernels import describe_kernel
from ..models.machines import Machine, Voting, kernel_of
from ..models.scores import LinearScores
from ..models.vectors import argmax, subtract
from ..text import rounded
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import AnyKernel
from ..textbook.linalg import Real, Vector
from .marking import PairMarking, between, clamped, intercept_faults, marked, rounding_of
from .verification import pose


def grade(
    answer: Any, problem: Any, X: Iterable[Any], y: Iterable[Any], tol: float = 1e-6
) -> Verdict:
    """How far an answer's objective is from the optimum, and which rows show what is wrong.

    `problem` is an unfitted SVM or logistic regression. `answer` is a `Hyperplane`, a list of
    alphas, or a fitted or imported model. A model that scales is graded on its scaled columns.

    >>> from refclf import HardMarginSVM, Hyperplane
    >>> X, y = [[0], [4]], [-1, 1]
    >>> [grade(Hyperplane([1], b), HardMarginSVM(), X, y).ok for b in (-2, -1)]
    [True, False]
    """
    tol = arguments.tolerance(tol, or_zero=True)
    if not isinstance(problem, (SVM, LogisticRegression)):
        raise InputError(f"problem is {problem!r}; use an unfitted SVM or LogisticRegression")
    refuse_own_methods(problem, "grade", "fit")
    rows, words, machines = _columns_and_machines(answer, X)
    labels = as_labels(y, len(rows))
    rows = Rows(rows, replace(rows.origin, keys=None))  # so that the fit keeps every column
    try:
        solved, _ = fit_copy(_to_the_optimum(problem), rows, labels, None, {})
    except (NotSeparableError, SeparationError) as error:
        return Verdict(False, None, f"the problem has no solution ({error})")
    best, posed = record_of(solved), pose(solved, rows, labels, None)
    posed.words[:0] = words
    if isinstance(answer, Estimator) and answer.classes_ != solved.classes_:
        raise InputError(
            f"the data have the classes {listing(solved.classes_)}, and the answer "
            f"{listing(answer.classes_)}"
        )
    try:
        if isinstance(best, SVMRecord):
            model = posed.svm_words(best.kernel)
            verdict = _grade_svm(answer, machines, best, posed, tol, rows.origin)
        else:
            model = posed.logistic_words()
            verdict = _grade_logistic(machines, best, posed, tol, rows.origin)
    except Rejected as reason:
        return Verdict(False, None, f"no bound on the optimum could be proved: {reason}")
    except OverflowError:
        return Verdict(
            False, None, "the answer's scores pass the range of floats; has it diverged?"
        )
    return replace(verdict, problem=posed.statement(model, best.layout.classes), tol=tol)


def _columns_and_machines(answer: Any, X: Any) -> tuple[Rows, list[str], Sequence[Machine] | None]:
    """The columns that the answer is about, words for them, and its machines if it has any."""
    if isinstance(answer, Hyperplane):
        rows = training_rows(X)
        if len(answer.coef) != len(rows[0]):
            raise InputError(
                f"the answer has {counted(len(answer.coef), 'coefficient')}; give one for each "
                f"of the {len(rows[0])} columns"
            )
        coef = assigned(answer.coef, "coef", exact=True)
        (intercept,) = assigned([answer.intercept], "intercept", exact=True)
        return rows, [], [Hyperplane(coef, intercept)]
    if not hasattr(answer, "predict"):
        return training_rows(X), [], None
    record = exported_record(answer, "grade")
    model, layout = record.model, record.layout
    if isinstance(model, Generative):
        raise InputError(
            "the answer is a generative model; grade takes a plane, alphas, an SVM or a "
            "logistic regression"
        )
    machines: Sequence[Machine]
    machines = model.planes if isinstance(model, LinearScores) else model.machines
    if (
        layout.lookup == ByAnyIndex()
    ):  # its file shows only the features that its support vectors use
        rows = training_rows(X)
        names = rows.origin.columns or []
        indices: Sequence[int] = range(layout.indices[0], layout.indices[0] + len(rows[0]))
        if names and all(map(str.isdecimal, names)):
            indices = [*map(int, names)]
        if not set(layout.indices) <= set(indices):
            raise InputError("the answer has features that the data lack; give its training data")
        return rows, [], [_spread_out(machine, layout.indices, indices) for machine in machines]
    is_prepared = record.encoder != Encoder([None] * layout.width)
    words = ["the columns as the answer encodes and scales them"] if is_prepared else []
    if (cells := record.cells(X)).has_unseen:
        raise InputError(
            "the data have features that the answer was not fitted on; fit it on these"
        )
    return record.encode(cells), words, machines


def _spread_out(machine: Machine, own: Sequence[int], indices: Sequence[int]) -> Machine:
    def spread(v: Vector) -> tuple[Real, ...]:
        cells = dict(zip(own, v))
        return tuple(cells.get(index, 0.0) for index in indices)

    if isinstance(machine, Hyperplane):
        return Hyperplane(spread(machine.coef), machine.intercept)
    return replace(machine, vectors=[*map(spread, machine.vectors)])


def _to_the_optimum(problem: SVM | LogisticRegression) -> Estimator:
    """The same problem, with all effort spent on it."""
    max_iter = None if isinstance(problem, SVM) else 200
    effort = {"tol": 1e-9, "solver": "auto", "probability": False, "max_iter": max_iter}
    twin = clone(problem)
    vars(twin).update({name: effort[name] for name in effort.keys() & settings_of(problem)})
    return twin


def _grade_logistic(
    machines: Sequence[Machine] | None,
    best: Record[LogisticFit],
    posed: Posed,
    tol: float,
    origin: Origin,
) -> Verdict:
    planes = [machine for machine in machines or [] if isinstance(machine, Hyperplane)]
    if len(planes) != len(best.result.planes):
        raise InputError(
            "the answer to a logistic regression is a Hyperplane, or for more than two classes a "
            "model with a plane for each"
        )
    rows, X, y, weights = posed.part(best.layout.classes)
    optimum = Likelihood(best.result.planes, X, y, weights, posed.lam, posed.has_intercept)
    bounds = optimum.bounds(best.result.omitted)
    value = Likelihood(planes, X, y, weights, posed.lam, has_intercept=True).objective()
    findings = [
        f"your objective is {rounded(value[1])}, and the best possible is "
        f"{between([bounds.dual, bounds.primal])}"
    ]
    faults = intercept_faults(planes, posed)
    ours = LinearScores(best.result.planes)
    theirs = LinearScores([Hyperplane(map(clamped, f.coef), clamped(f.intercept)) for f in planes])
    shifts = [
        max(map(abs, subtract(*(f.probabilities(f.raw(x)) for f in (theirs, ours))))) for x in X
    ]
    advice = [
        f"your probabilities are off by up to {max(shifts):.2g}, in "
        f"{origin.name_rows([rows[argmax(shifts)]])}"
    ]
    gap = share_apart(value, (bounds.dual, bounds.primal))
    decimals = rounding_of(planes[0], best.result.planes[0], False) if len(planes) == 1 else 0
    return marked(gap, tol, faults, findings, advice, bounds.assumptions, decimals)


def _grade_svm(
    answer: Any,
    machines: Sequence[Machine] | None,
    best: SVMRecord,
    posed: Posed,
    tol: float,
    origin: Origin,
) -> Verdict:
    n_pairs = len(best.result)
    has_votes = n_pairs == 1 or (machines and isinstance(record_of(answer).model, Voting))
    if len(machines or [None]) != n_pairs or not has_votes:
        raise InputError(
            f"the data have {len(best.layout.classes)} classes, so the answer must be a model "
            "with a machine for each pair"
        )
    verdicts = []
    for place, (classes, fit) in enumerate(zip(best.label_pairs(), best.result)):
        marking = PairMarking(posed, classes, fit, tol, origin)
        if machines:
            verdict = marking.of_machine(_with_kernel(machines[place], best.kernel))
        else:
            verdict = marking.of_alphas(assigned(answer, "the answer", exact=True), best.kernel)
        if n_pairs > 1:
            pair = f"for {classes[0]!r} against {classes[1]!r}, the worst pair"
            verdict = replace(verdict, reason=f"{pair}, {verdict.reason}")
        verdicts.append(verdict)
    return max(verdicts, key=lambda verdict: (not verdict.ok, verdict.gap))


def _with_kernel(machine: Machine, kernel: AnyKernel) -> Machine:
    """The machine with the problem's kernel. Its own may differ as single precision does."""
    own = kernel_of(machine)
    pairs = zip(vars(own).values(), vars(kernel).values())
    are_close = (a == b or (not callable(a) and abs(a - b) <= 1e-6 * b) for a, b in pairs)
    if type(own) is not type(kernel) or not all(are_close):
        raise InputError(
            f"the answer's kernel is {describe_kernel(own)}, and the problem's is "
            f"{describe_kernel(kernel)}; make them the same, or give alphas"
        )
    return machine if isinstance(machine, Hyperplane) else replace(machine, kernel=kernel)

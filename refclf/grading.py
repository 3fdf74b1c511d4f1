"""`grade`: check anyone's answer to a stated problem, and say what is wrong with it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from math import inf, nextafter, sqrt
from typing import Any

from .checker.arithmetic import Rejected
from .checker.likelihood import Likelihood
from .checker.margin import dual_value, measure_svm, primal_value, relative_distance
from .checker.problem import TrainingProblem
from .checker.verdict import Verdict, at_most
from .errors import InputError, NotSeparableError, SeparationError, counted, listing
from .estimators.base import (
    Estimator,
    clone,
    fit_copy,
    model_of,
    plain_model_of,
    refuse_own_methods,
)
from .estimators.fitted import FittedModel
from .estimators.logistic import LogisticRegression
from .estimators.svm import SVM
from .estimators.svm_pairs import FittedSVM
from .inputs import arguments
from .inputs.arguments import finite_numbers
from .inputs.encoder import Encoder
from .inputs.folds import complement
from .inputs.labels import as_labels
from .inputs.rows import Data, RowMetadata, Rows
from .inputs.schema import ByAnyIndex
from .inputs.training import training_rows
from .predictors.fits import LogisticFit, MarginFit
from .predictors.kernels import describe_kernel
from .predictors.one_vs_one import Machine, OneVsOne, kernel_of
from .predictors.scores import LinearScores
from .predictors.vectors import argmax, subtract
from .solvers.svm.kernel_matrix import KernelMatrix
from .solvers.svm.problem import PairProblem, SVMProblem
from .text import rounded
from .textbook.hyperplane import Hyperplane
from .textbook.kernels import Kernel
from .textbook.linalg import Real, Vector, as_fraction, dot
from .verification import training_problem


def grade(answer: Any, problem: Any, X: Data, y: Iterable[Any], tol: float = 1e-6) -> Verdict:
    """Return a `Verdict` on how far an answer is from the optimum, with `findings` on what is
    wrong.

    Args:
        answer: A `Hyperplane`, a list of alphas, or a fitted or imported model. A model that scales
            its columns is graded on the scaled ones.
        problem: An unfitted SVM or `LogisticRegression`, whose arguments state the problem.
        X: The rows, in any form that `fit` takes.
        y: The label of each row.
        tol: The largest relative error in the objective to accept.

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
    rows = Rows(rows, replace(rows.metadata, keys=None))  # so that the fit keeps every column
    try:
        solved, _ = fit_copy(_to_the_optimum(problem), rows, labels, None, {})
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
        if isinstance(best, FittedSVM):
            predictor = training.describe_svm(best.kernel)
            verdict = _grade_svm(answer, machines, best, training, tol, rows.metadata)
        else:
            predictor = training.describe_logistic()
            verdict = _grade_logistic(machines, best, training, tol, rows.metadata)
    except Rejected as reason:
        return Verdict(False, None, f"no bound on the optimum could be proved: {reason}")
    except OverflowError:
        return Verdict(
            False, None, "the answer's scores pass the range of floats; has it diverged?"
        )
    return replace(verdict, problem=training.statement(predictor, best.schema.classes), tol=tol)


def _columns_and_machines(answer: Any, X: Any) -> tuple[Rows, list[str], Sequence[Machine] | None]:
    """The rows as the answer sees them, a description of that, and the answer's planes
    or machines.
    """
    if isinstance(answer, Hyperplane):
        rows = training_rows(X)
        if len(answer.coef) != len(rows[0]):
            raise InputError(
                f"the answer has {counted(len(answer.coef), 'coefficient')}; give one for each "
                f"of the {len(rows[0])} columns"
            )
        coef = finite_numbers(answer.coef, "coef", exact=True)
        (intercept,) = finite_numbers([answer.intercept], "intercept", exact=True)
        return rows, [], [Hyperplane(coef, intercept)]
    if not hasattr(answer, "predict"):
        return training_rows(X), [], None
    model = plain_model_of(answer, "grade")
    predictor, schema = model.predictor, model.schema
    if not isinstance(predictor, (LinearScores, OneVsOne)):
        raise InputError(
            "the answer is a generative model; grade takes a plane, alphas, an SVM or a "
            "logistic regression"
        )
    machines: Sequence[Machine] = predictor.machines
    if (
        schema.lookup == ByAnyIndex()
    ):  # its file shows only the features that its support vectors use
        rows = training_rows(X)
        names = rows.metadata.columns or []
        indices: Sequence[int] = range(schema.indices[0], schema.indices[0] + len(rows[0]))
        if names and all(map(str.isdecimal, names)):
            indices = [*map(int, names)]
        if not set(schema.indices) <= set(indices):
            raise InputError("the answer has features that the data lack; give its training data")
        return rows, [], [_spread_out(machine, schema.indices, indices) for machine in machines]
    is_prepared = model.encoder != Encoder([None] * schema.width)
    words = ["the columns as the answer encodes and scales them"] if is_prepared else []
    if (cells := model.select_columns(X)).unseen:
        raise InputError(
            "the data have features that the answer was not fitted on; fit it on these"
        )
    return model.encode(cells), words, machines


def _spread_out(machine: Machine, own: Sequence[int], indices: Sequence[int]) -> Machine:
    def spread(v: Vector) -> tuple[Real, ...]:
        cells = dict(zip(own, v))
        return tuple(cells.get(index, 0.0) for index in indices)

    if isinstance(machine, Hyperplane):
        return Hyperplane(spread(machine.coef), machine.intercept)
    return replace(machine, vectors=[*map(spread, machine.vectors)])


def _to_the_optimum(problem: SVM | LogisticRegression) -> Estimator:
    """A copy of the problem that will be solved as accurately as possible."""
    max_iter = None if isinstance(problem, SVM) else 200
    effort = {"tol": 1e-9, "solver": "auto", "probability": False, "max_iter": max_iter}
    twin = clone(problem)
    vars(twin).update({name: effort[name] for name in effort.keys() & problem._arguments()})
    return twin


def _grade_logistic(
    machines: Sequence[Machine] | None,
    best: FittedModel[LogisticFit],
    training: TrainingProblem,
    tol: float,
    metadata: RowMetadata,
) -> Verdict:
    planes = [machine for machine in machines or [] if isinstance(machine, Hyperplane)]
    if len(planes) != len(best.result.planes):
        raise InputError(
            "the answer to a logistic regression is a Hyperplane, or for more than two classes a "
            "model with a plane for each"
        )
    rows, X, y, weights = training.part(best.schema.classes)
    optimum = Likelihood(best.result.planes, X, y, weights, training.lam, training.has_intercept)
    bounds = optimum.bounds(best.result.omitted)
    value = Likelihood(planes, X, y, weights, training.lam, has_intercept=True).objective()
    findings = [
        f"your objective is {rounded(value[1])}, and the best possible is "
        f"{between([bounds.dual, bounds.primal])}"
    ]
    faults = intercept_faults(planes, training)
    ours = LinearScores(best.result.planes)
    theirs = LinearScores([Hyperplane(map(clamped, f.coef), clamped(f.intercept)) for f in planes])
    shifts = [
        max(map(abs, subtract(*(f.probabilities(f.raw_scores(x)) for f in (theirs, ours)))))
        for x in X
    ]
    advice = [
        f"your probabilities are off by up to {max(shifts):.2g}, in "
        f"{metadata.name_rows([rows[argmax(shifts)]])}"
    ]
    gap = relative_distance(value, (bounds.dual, bounds.primal))
    decimals = rounding_of(planes[0], best.result.planes[0], False) if len(planes) == 1 else 0
    return verdict_for(gap, tol, faults, findings, advice, bounds.assumptions, decimals)


def _grade_svm(
    answer: Any,
    machines: Sequence[Machine] | None,
    best: FittedSVM,
    training: TrainingProblem,
    tol: float,
    metadata: RowMetadata,
) -> Verdict:
    n_pairs = len(best.result)
    has_votes = n_pairs == 1 or (machines and isinstance(model_of(answer).predictor, OneVsOne))
    if len(machines or [None]) != n_pairs or not has_votes:
        raise InputError(
            f"the data have {len(best.schema.classes)} classes, so the answer must be a model "
            "with a machine for each pair"
        )
    verdicts = []
    for place, (classes, fit) in enumerate(zip(best.label_pairs(), best.result)):
        grader = PairGrader(training, classes, fit, tol, metadata)
        if machines:
            verdict = grader.of_machine(_with_kernel(machines[place], best.kernel))
        else:
            alphas = finite_numbers(answer, "the answer", exact=True)
            verdict = grader.of_alphas(alphas, best.kernel)
        if n_pairs > 1:
            pair = f"for {classes[0]!r} against {classes[1]!r}, the worst pair"
            verdict = replace(verdict, reason=f"{pair}, {verdict.reason}")
        verdicts.append(verdict)
    return max(verdicts, key=lambda verdict: (not verdict.ok, verdict.gap))


def _with_kernel(machine: Machine, kernel: Kernel) -> Machine:
    """The machine with the problem's own kernel, which may differ from its own by rounding."""
    own = kernel_of(machine)
    pairs = zip(vars(own).values(), vars(kernel).values())
    are_close = (a == b or (not callable(a) and abs(a - b) <= 1e-6 * b) for a, b in pairs)
    if type(own) is not type(kernel) or not all(are_close):
        raise InputError(
            f"the answer's kernel is {describe_kernel(own)}, and the problem's is "
            f"{describe_kernel(kernel)}; make them the same, or give alphas"
        )
    return machine if isinstance(machine, Hyperplane) else replace(machine, kernel=kernel)


_HUGE = Fraction(10) ** 100


def intercept_faults(machines: Sequence[Machine], training: TrainingProblem) -> list[str]:
    if any(machine.intercept for machine in machines) and not training.has_intercept:
        return ["the answer has an intercept, and the problem has none"]
    return []


def between(ends: Iterable[float | Fraction]) -> str:
    """A value that lies between these ends, in words: the value itself if they agree."""
    low, high = sorted(ends)
    if high - low <= high / 500_000:
        return rounded(high)
    return f"between {rounded(low)} and {rounded(high)}" if low > 0 else f"at most {rounded(high)}"


def clamped(value: float | Fraction) -> float:
    """The value as a float that is small enough to compute advice from."""
    return float(min(max(Fraction(value), -_HUGE), _HUGE))


def rounding_of(answer: Machine, best: Machine, at_any_scale: bool) -> int:
    """To how many decimals the answer is the optimum rounded; 0 if it is not."""
    if not (isinstance(answer, Hyperplane) and isinstance(best, Hyperplane) and any(best.coef)):
        return 0
    planes = [best, best.normalized()] if at_any_scale else [best]
    given = [clamped(v) for v in (*answer.coef, answer.intercept)]
    return max(_decimals(given, [*f.coef, f.intercept]) for f in planes)


def _decimals(given: Vector, best: Vector) -> int:
    places = next((k for k in range(10) if all(round(v, k) == v for v in given)), 0)
    return places if [*given] == [round(float(v), places) for v in best] else 0


def verdict_for(
    gap: Fraction,
    tol: float,
    faults: list[str],
    findings: list[str],
    advice: list[str],
    assumed: tuple[str, ...],
    decimals: int = 0,
) -> Verdict:
    """The verdict on an answer. `faults` fail it whatever its gap, and `advice` is shown if it
    fails.
    """
    if decimals and not faults and gap < 0.9:
        rounding = f"it is the optimum, rounded to {counted(decimals, 'decimal')}"
        advice = [f"{rounding}, and passes with tol={at_most(gap, 1)}"]
    bound = inf if gap > _HUGE else nextafter(float(gap), inf) if float(gap) < gap else float(gap)
    if not faults and gap <= tol:
        near = f"the objective is within a relative error of {at_most(gap)} of the optimum"
        reason = near if gap else "the answer is exactly optimal"
        return Verdict(True, bound, reason, assumed, findings=tuple(findings))
    far = f"the objective is off the optimum by a relative error of up to {at_most(gap)}"
    reason = faults[0] if faults else far
    return Verdict(False, bound, reason, assumed, findings=(*faults[1:], *findings, *advice))


class PairGrader:
    """Grades answers for one pair of classes, against the proved optimum."""

    def __init__(
        self,
        training: TrainingProblem,
        classes: Sequence[Any],
        best: MarginFit,
        tol: float,
        metadata: RowMetadata,
    ) -> None:
        self.training, self.best, self.tol, self.metadata = training, best, tol, metadata
        self.rows, self.X, self.y, self.C = training.pair(classes)
        self.is_hard = inf in self.C
        found = measure_svm(
            best.machine, best.alpha, self.X, self.y, self.C, training.has_intercept
        )
        self.optimum = found.bounds.dual, found.bounds.primal
        self.assumed, self.best_margins = found.bounds.assumptions, found.margins

    def of_machine(self, machine: Machine) -> Verdict:
        value, exact = primal_value(machine, self.X, self.y, self.C)
        faults = intercept_faults([machine], self.training)
        wrong = self._wrong_rows(exact)
        widest = between(map(self._margin, self.optimum))
        if value is None:
            hint = ["with every sign turned round it would separate"] if max(exact) < 0 else []
            faults.append("the answer does not separate the classes")
            findings = [*wrong, *hint, f"the widest possible margin is {widest}"]
            return verdict_for(Fraction(1), self.tol, faults, findings, [], self.assumed)
        unit = min(exact) if self.is_hard else 1
        margins = [clamped(m / unit) for m in exact]
        if self.is_hard:
            yours = rounded(self._margin(value[1]))
            findings = [
                f"your margin is {yours}, and the widest possible is {widest}",
                self._objectives(value[1], "||beta||^2 / 2, with the nearest row at 1,"),
            ]
            advice = self._named([m <= 1 + 1e-9 for m in margins], "nearest to your plane")
        else:
            findings = [self._objectives(value[1] / Fraction(self.training.C), "objective")]
            advice = wrong
        advice += self._broken_conditions(margins, self.best.alpha, "at the optimum")
        gap = relative_distance(value, self.optimum)
        decimals = rounding_of(machine, self.best.machine, self.is_hard)
        return verdict_for(gap, self.tol, faults, findings, advice, self.assumed, decimals)

    def _wrong_rows(self, margins: Sequence[Fraction | float]) -> list[str]:
        """A row that the optimum gets wrong too is not the answer's fault."""
        flags = [m <= 0 < best for m, best in zip(margins, self.best_margins)]
        return self._named(flags, "on the plane or on the wrong side of it")

    def of_alphas(self, given: Vector, kernel: Kernel) -> Verdict:
        if len(given) != len(self.training.labels):
            raise InputError(
                f"the answer has {counted(len(given), 'alpha')}; give one for each of the "
                f"{len(self.training.labels)} rows, or a plane as a Hyperplane"
            )
        alpha = [given[n] for n in self.rows]
        slack = as_fraction(self.tol) * max(map(abs, alpha))
        faults = self._named(
            [not -slack <= a_n or a_n - slack > C_n for a_n, C_n in zip(alpha, self.C)],
            "alpha is outside its box, from 0 to C",
        )
        if any(given[n] for n in complement(self.rows, len(given))):
            faults.append("a row of weight zero has an alpha")
        excess = dot(alpha, self.y)
        if self.training.has_intercept and abs(excess) > as_fraction(self.tol) * sum(
            map(abs, alpha)
        ):
            faults.append(
                f"the sum of alpha y is {rounded(excess)}, and with an intercept it must be 0"
            )
        value = dual_value(alpha, kernel, self.X, self.y)
        findings = [
            f"your dual objective is {rounded(value[0])}, and the best possible is "
            f"{between(self.optimum)}"
        ]
        alpha = [*map(clamped, alpha)]
        margins = self._margins_of(alpha, kernel)
        advice = self._wrong_rows(margins)
        advice += self._broken_conditions(margins, alpha, "yet")
        gap = relative_distance(value, self.optimum)
        decimals = _decimals(alpha, self.best.alpha)
        return verdict_for(gap, self.tol, faults, findings, advice, self.assumed, decimals)

    def _margins_of(self, alpha: Vector, kernel: Kernel) -> Vector:
        """The margins under the plane that these alphas give, with the best intercept for it."""
        has_intercept = self.training.has_intercept
        pair = PairProblem(self.X, self.y, self.C, kernel, has_intercept).converted(float)
        problem = SVMProblem.of(KernelMatrix(pair.kernel, pair.X), pair.y, pair.C, has_intercept)
        return problem.assess([float(a_n * y_n) for a_n, y_n in zip(alpha, self.y)]).margins

    def _broken_conditions(self, margins: Vector, alpha: Vector, whose: str) -> list[str]:
        """An objective that is off by tol can have margins and alphas off by about its root."""
        near = min(sqrt(max(self.tol, 1e-12)), 0.05)
        rows = list(zip(margins, alpha, self.C))
        inside = [m < 1 - near and a_n < (1 - near) * C_n for m, a_n, C_n in rows]
        beyond = [m > 1 + near and a_n > near * max(alpha) for m, a_n, _ in rows]
        and_yet = "" if self.is_hard else f", and {whose} alpha is below C"
        return [
            *self._named(inside, f"inside the margin{and_yet}"),
            *self._named(beyond, f"beyond the margin, and {whose} alpha is above 0"),
        ]

    def _objectives(self, value: Fraction, name: str) -> str:
        unit = 1 if self.is_hard else Fraction(self.training.C)
        best = between(end / unit for end in self.optimum)
        return f"your {name} is {rounded(value)}, and the best possible is {best}"

    def _margin(self, value: Fraction) -> float:
        return sqrt(1 / (2 * max(value, _HUGE**-3)))

    def _named(self, flags: list[bool], what: str) -> list[str]:
        rows = [n for n, flag in zip(self.rows, flags) if flag]
        return [f"{self.metadata.name_rows(rows)}: {what}"] if rows else []

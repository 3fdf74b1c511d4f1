"""Grading the plane, the machines or the alphas of an SVM."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from math import inf, sqrt
from typing import Any

from ..checker.arithmetic import IntegerMatrix, integers
from ..checker.margin import dual_value, measure_svm, primal_value, relative_distance
from ..checker.problem import TrainingProblem
from ..checker.verdict import Verdict, at_most
from ..errors import InputError
from ..estimators.svm_pairs import FittedSVM
from ..inputs.folds import complement
from ..inputs.rows import RowMetadata
from ..predictors.fits import MarginFit
from ..predictors.kernels import describe_kernel
from ..predictors.one_vs_one import KernelMachine, Machine, kernel_of
from ..solvers.svm.kernel_matrix import KernelMatrix
from ..solvers.svm.problem import PairProblem, SVMProblem
from ..text import rounded
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import Kernel, Linear
from ..textbook.linalg import Real, Vector, as_fraction, dot
from .answers import Answer
from .verdicts import (
    HUGE,
    between,
    clamped,
    decimals_of,
    intercept_faults,
    rounding_of,
    verdict_for,
    with_wrong_intercept,
)


def grade_svm(
    answer: Answer, best: FittedSVM, training: TrainingProblem, tol: float, metadata: RowMetadata
) -> Verdict:
    n_pairs = len(best.result)
    if n_pairs == 1 and answer.machines[1:]:
        raise InputError("the data have two classes, so the answer is one plane")
    if n_pairs > 1 and not (answer.votes and len(answer.machines) == n_pairs):
        raise InputError(
            f"the data have {len(best.schema.classes)} classes, so the answer must be a model "
            "with a machine for each pair"
        )
    verdicts = []
    for place, (classes, fit) in enumerate(zip(best.label_pairs(), best.result)):
        grader = PairGrader(training, classes, fit, tol, metadata)
        if answer.alphas is None:
            verdict = grader.of_machine(_with_kernel(answer.machines[place], best.kernel))
        else:
            verdict = grader.of_dual(answer.alphas, answer.intercept)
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
        self.is_hard, self.kernel = inf in self.C, kernel_of(best.machine)
        found = measure_svm(
            best.machine, best.alpha, self.X, self.y, self.C, training.has_intercept
        )
        self.optimum = found.bounds.dual, found.bounds.primal
        self.assumed, self.best_margins = found.bounds.assumptions, found.margins

    def of_machine(self, machine: Machine) -> Verdict:
        verdict = self._of_machine(machine)
        if verdict.ok or not self.training.has_intercept or "rounded" in "".join(verdict.findings):
            return verdict
        right = self._best_intercept(machine)
        if self._of_machine(replace(machine, intercept=right)).ok:
            return with_wrong_intercept(verdict, [machine.intercept], [right], "coefficients")
        finding = "the coefficients are at fault: they fail even with the best intercept for them"
        return replace(verdict, findings=(*verdict.findings, finding))

    def of_dual(self, alphas: Vector, intercept: Real | None) -> Verdict:
        """The intercept is held to the best one for these alphas, and not to the optimum's."""
        verdict = self._of_alphas(alphas)
        if not self.training.has_intercept:
            fault = "the answer has an intercept, and the problem has none"
            return replace(verdict, ok=False, reason=fault) if intercept else verdict
        if intercept is None:
            unchecked = "no intercept was given, so none was checked"
            if verdict.ok:
                return replace(verdict, reason=f"{verdict.reason}; {unchecked}")
            return replace(verdict, findings=(*verdict.findings, unchecked))
        machine = self._machine([alphas[n] for n in self.rows], intercept)
        right = self._best_intercept(machine)
        given, best = (
            primal_value(replace(machine, intercept=b), self.X, self.y, self.C)[0]
            for b in (intercept, right)
        )
        gap = max(1 - best[1] / given[1], Fraction(0)) if given and best else Fraction(bool(best))
        worst = max(verdict.gap or 0, float(gap))
        if not verdict.ok:
            return replace(verdict, gap=worst)
        if gap <= self.tol:
            also = (
                f"the intercept is within a relative error of {at_most(gap)} of the best for them"
            )
            return replace(verdict, gap=worst, findings=(*verdict.findings, also))
        failed = replace(verdict, ok=False, gap=worst)
        return with_wrong_intercept(failed, [intercept], [right], "alphas")

    def _machine(self, alpha: Vector, intercept: Real) -> Machine:
        a = [alpha_n * y_n for alpha_n, y_n in zip(alpha, self.y)]
        if self.kernel != Linear():
            return KernelMachine(self.kernel, [tuple(x) for x in self.X], a, intercept)
        matrix, (k, d) = IntegerMatrix(self.X), integers(a)
        beta = [Fraction(v, d * matrix.denominator) for v in matrix.transposed_times(k)]
        return Hyperplane(beta, intercept)

    def _best_intercept(self, machine: Machine) -> Real:
        _, margins = primal_value(replace(machine, intercept=0), self.X, self.y, self.C)
        return self.in_floats.best_intercept(
            [y_n * (1 - clamped(m)) for y_n, m in zip(self.y, margins)]
        )

    def _of_machine(self, machine: Machine) -> Verdict:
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

    def _of_alphas(self, given: Vector) -> Verdict:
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
        value = dual_value(alpha, self.kernel, self.X, self.y)
        findings = [
            f"your dual objective is {rounded(value[0])}, and the best possible is "
            f"{between(self.optimum)}"
        ]
        alpha = [*map(clamped, alpha)]
        margins = self.in_floats.assess([a_n * y_n for a_n, y_n in zip(alpha, self.y)]).margins
        advice = self._wrong_rows(margins)
        advice += self._broken_conditions(margins, alpha, "yet")
        gap = relative_distance(value, self.optimum)
        decimals = decimals_of(alpha, self.best.alpha)
        return verdict_for(gap, self.tol, faults, findings, advice, self.assumed, decimals)

    @cached_property
    def in_floats(self) -> SVMProblem:
        """For advice, on which no verdict rests."""
        has_intercept = self.training.has_intercept
        pair = PairProblem(self.X, self.y, self.C, self.kernel, has_intercept)
        pair = pair.converted(float) if self.training.is_exact else pair
        return SVMProblem.of(KernelMatrix(pair.kernel, pair.X), pair.y, pair.C, has_intercept)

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
        return sqrt(1 / (2 * max(value, HUGE**-3)))

    def _named(self, flags: list[bool], what: str) -> list[str]:
        rows = [n for n, flag in zip(self.rows, flags) if flag]
        return [f"{self.metadata.name_rows(rows)}: {what}"] if rows else []

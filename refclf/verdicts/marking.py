"""Marking an answer to one two-class SVM, in words that say what is wrong with it."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import inf, nextafter, sqrt
from typing import Any

from ..check.answers import dual_value, primal_value, share_apart
from ..check.margin import measure_svm
from ..check.posed import Posed
from ..check.verdict import Verdict, at_most
from ..errors import InputError, counted
from ..inputs.folds import others
from ..inputs.rows import Origin
from ..models.fits import MarginFit
from ..models.machines import Machine
from ..solvers.svm.kernel_matrix import KernelMatrix
from ..solvers.svm.pair import PairProblem
from ..solvers.svm.problem import SVMProblem
from ..text import number
from ..textbook.kernels import AnyKernel
from ..textbook.linalg import Vector, dot


def intercept_faults(machines: Sequence[Machine], posed: Posed) -> list[str]:
    if any(machine.intercept for machine in machines) and not posed.has_intercept:
        return ["the answer has an intercept, and the problem has none"]
    return []


def marked(
    gap: Fraction,
    tol: float,
    faults: list[str],
    findings: list[str],
    advice: list[str],
    assumed: tuple[str, ...],
) -> Verdict:
    """`faults` fail an answer whatever its objective. `advice` is for one that fails."""
    bound = nextafter(float(gap), inf) if float(gap) < gap else float(gap)
    if not faults and gap <= tol:
        near = f"the objective is within a share of {at_most(gap)} of the optimum"
        reason = near if gap else "the answer is exactly optimal"
        return Verdict(True, bound, reason, assumed, findings=tuple(findings))
    far = f"the objective is off the optimum by a share of up to {at_most(gap)}"
    reason = faults[0] if faults else far
    return Verdict(False, bound, reason, assumed, findings=(*faults[1:], *findings, *advice))


class PairMarking:
    """One pair of classes, with its proved optimum."""

    def __init__(
        self, posed: Posed, classes: Sequence[Any], best: MarginFit, tol: float, origin: Origin
    ) -> None:
        self.posed, self.best, self.tol, self.origin = posed, best, tol, origin
        self.rows, self.X, self.y, self.C = posed.pair(classes)
        self.is_hard = inf in self.C
        found = measure_svm(best.machine, best.alpha, self.X, self.y, self.C, posed.has_intercept)
        self.optimum = found.bounds.dual, found.bounds.primal
        self.assumed = found.bounds.assumptions

    def of_machine(self, machine: Machine) -> Verdict:
        value, exact = primal_value(machine, self.X, self.y, self.C)
        faults = intercept_faults([machine], self.posed)
        wrong = self._named([m <= 0 for m in exact], "on the plane or on the wrong side of it")
        widest = number(self._margin(self.optimum[1]))
        if value is None:
            hint = ["with every sign turned round it would separate"] if max(exact) < 0 else []
            faults.append("the answer does not separate the classes")
            findings = [*wrong, *hint, f"the widest possible margin is {widest}"]
            return marked(Fraction(1), self.tol, faults, findings, [], self.assumed)
        unit = min(exact) if self.is_hard else 1
        margins = [float(m / unit) for m in exact]
        if self.is_hard:
            yours = number(self._margin(value[1]))
            findings = [
                f"your margin is {yours}, and the widest possible is {widest}",
                self._objectives(value[1], "||beta||^2 / 2, with the nearest row at 1,"),
            ]
            advice = self._named([m <= 1 + 1e-9 for m in margins], "nearest to your plane")
        else:
            findings = [self._objectives(value[1] / Fraction(self.posed.C), "objective")]
            advice = wrong
        advice += self._broken_conditions(margins, self.best.alpha, "at the optimum")
        gap = share_apart(value, self.optimum)
        return marked(gap, self.tol, faults, findings, advice, self.assumed)

    def of_alphas(self, given: Vector, kernel: AnyKernel) -> Verdict:
        if len(given) != len(self.posed.labels):
            raise InputError(
                f"the answer has {counted(len(given), 'alpha')}; give one for each of the "
                f"{len(self.posed.labels)} rows, or a plane as a Hyperplane"
            )
        alpha = [given[n] for n in self.rows]
        slack = self.tol * max(map(abs, alpha))
        faults = self._named(
            [not -slack <= a_n <= C_n + slack for a_n, C_n in zip(alpha, self.C)],
            "alpha is outside its box, from 0 to C",
        )
        if any(given[n] for n in others(self.rows, len(given))):
            faults.append("a row of weight zero has an alpha")
        excess = dot(alpha, self.y)
        if self.posed.has_intercept and abs(excess) > self.tol * sum(map(abs, alpha)):
            faults.append(
                f"the sum of alpha y is {number(float(excess))}, and with an intercept it must be 0"
            )
        value = dual_value(alpha, kernel, self.X, self.y)
        findings = [
            f"your dual objective is {number(float(value[0]))}, and the best possible is "
            f"{number(float(self.optimum[1]))}"
        ]
        margins = self._margins_of(alpha, kernel)
        advice = self._named([m <= 0 for m in margins], "on the plane or on the wrong side of it")
        advice += self._broken_conditions(margins, alpha, "yet")
        gap = share_apart(value, self.optimum)
        return marked(gap, self.tol, faults, findings, advice, self.assumed)

    def _margins_of(self, alpha: Vector, kernel: AnyKernel) -> Vector:
        """Under the plane that these alphas give, with the best intercept for it."""
        has_intercept = self.posed.has_intercept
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
        best = self.optimum[1] if self.is_hard else self.optimum[1] / Fraction(self.posed.C)
        return (
            f"your {name} is {number(float(value))}, and the best possible is {number(float(best))}"
        )

    def _margin(self, value: Fraction) -> float:
        return sqrt(1 / (2 * value)) if value else inf

    def _named(self, flags: list[bool], what: str) -> list[str]:
        rows = [n for n, flag in zip(self.rows, flags) if flag]
        return [f"{self.origin.name_rows(rows)}: {what}"] if rows else []

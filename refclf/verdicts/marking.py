"""Marking an answer to one two-class SVM, in words that say what is wrong with it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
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
from ..text import rounded
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import AnyKernel
from ..textbook.linalg import Vector, as_fraction, dot

_HUGE = Fraction(10) ** 100


def intercept_faults(machines: Sequence[Machine], posed: Posed) -> list[str]:
    if any(machine.intercept for machine in machines) and not posed.has_intercept:
        return ["the answer has an intercept, and the problem has none"]
    return []


def between(ends: Iterable[float | Fraction]) -> str:
    """A value that is known to lie between these: the value itself, only if they agree."""
    low, high = sorted(ends)
    if high - low <= high / 500_000:
        return rounded(high)
    return f"between {rounded(low)} and {rounded(high)}" if low > 0 else f"at most {rounded(high)}"


def clamped(value: float | Fraction) -> float:
    """As a float that advice can be computed from."""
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


def marked(
    gap: Fraction,
    tol: float,
    faults: list[str],
    findings: list[str],
    advice: list[str],
    assumed: tuple[str, ...],
    decimals: int = 0,
) -> Verdict:
    """`faults` fail an answer whatever its objective. `advice` is for one that fails."""
    if decimals and not faults and gap < 0.9:
        rounding = f"it is the optimum, rounded to {counted(decimals, 'decimal')}"
        advice = [f"{rounding}, and passes with tol={at_most(gap, 1)}"]
    bound = inf if gap > _HUGE else nextafter(float(gap), inf) if float(gap) < gap else float(gap)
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
        self.assumed, self.best_margins = found.bounds.assumptions, found.margins

    def of_machine(self, machine: Machine) -> Verdict:
        value, exact = primal_value(machine, self.X, self.y, self.C)
        faults = intercept_faults([machine], self.posed)
        wrong = self._wrong_rows(exact)
        widest = between(map(self._margin, self.optimum))
        if value is None:
            hint = ["with every sign turned round it would separate"] if max(exact) < 0 else []
            faults.append("the answer does not separate the classes")
            findings = [*wrong, *hint, f"the widest possible margin is {widest}"]
            return marked(Fraction(1), self.tol, faults, findings, [], self.assumed)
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
            findings = [self._objectives(value[1] / Fraction(self.posed.C), "objective")]
            advice = wrong
        advice += self._broken_conditions(margins, self.best.alpha, "at the optimum")
        gap = share_apart(value, self.optimum)
        decimals = rounding_of(machine, self.best.machine, self.is_hard)
        return marked(gap, self.tol, faults, findings, advice, self.assumed, decimals)

    def _wrong_rows(self, margins: Sequence[Fraction | float]) -> list[str]:
        """A row that the optimum gets wrong too is no fault of the answer's."""
        flags = [m <= 0 < best for m, best in zip(margins, self.best_margins)]
        return self._named(flags, "on the plane or on the wrong side of it")

    def of_alphas(self, given: Vector, kernel: AnyKernel) -> Verdict:
        if len(given) != len(self.posed.labels):
            raise InputError(
                f"the answer has {counted(len(given), 'alpha')}; give one for each of the "
                f"{len(self.posed.labels)} rows, or a plane as a Hyperplane"
            )
        alpha = [given[n] for n in self.rows]
        slack = as_fraction(self.tol) * max(map(abs, alpha))
        faults = self._named(
            [not -slack <= a_n or a_n - slack > C_n for a_n, C_n in zip(alpha, self.C)],
            "alpha is outside its box, from 0 to C",
        )
        if any(given[n] for n in others(self.rows, len(given))):
            faults.append("a row of weight zero has an alpha")
        excess = dot(alpha, self.y)
        if self.posed.has_intercept and abs(excess) > as_fraction(self.tol) * sum(map(abs, alpha)):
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
        gap = share_apart(value, self.optimum)
        decimals = _decimals(alpha, self.best.alpha)
        return marked(gap, self.tol, faults, findings, advice, self.assumed, decimals)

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
        unit = 1 if self.is_hard else Fraction(self.posed.C)
        best = between(end / unit for end in self.optimum)
        return f"your {name} is {rounded(value)}, and the best possible is {best}"

    def _margin(self, value: Fraction) -> float:
        return sqrt(1 / (2 * max(value, _HUGE**-3)))

    def _named(self, flags: list[bool], what: str) -> list[str]:
        rows = [n for n, flag in zip(self.rows, flags) if flag]
        return [f"{self.origin.name_rows(rows)}: {what}"] if rows else []

"""What the verdicts on all kinds of answer have in common."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from math import inf, nextafter

from ..checker.problem import TrainingProblem
from ..checker.verdict import Verdict, at_most
from ..errors import counted
from ..predictors.one_vs_one import Machine
from ..text import rounded
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Vector

HUGE = Fraction(10) ** 100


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
    return float(min(max(Fraction(value), -HUGE), HUGE))


def rounding_of(answer: Machine, best: Machine, at_any_scale: bool) -> int:
    """To how many decimals the answer is the optimum rounded; 0 if it is not."""
    if not (isinstance(answer, Hyperplane) and isinstance(best, Hyperplane) and any(best.coef)):
        return 0
    planes = [best, best.normalized()] if at_any_scale else [best]
    given = [clamped(v) for v in (*answer.coef, answer.intercept)]
    return max(decimals_of(given, [*f.coef, f.intercept]) for f in planes)


def decimals_of(given: Vector, best: Vector) -> int:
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
    bound = inf if gap > HUGE else nextafter(float(gap), inf) if float(gap) < gap else float(gap)
    if not faults and gap <= tol:
        near = f"the objective is within a relative error of {at_most(gap)} of the optimum"
        reason = near if gap else "the answer is exactly optimal"
        return Verdict(True, bound, reason, assumed, findings=tuple(findings))
    far = f"the objective is off the optimum by a relative error of up to {at_most(gap)}"
    reason = faults[0] if faults else far
    return Verdict(False, bound, reason, assumed, findings=(*faults[1:], *findings, *advice))


def with_wrong_intercept(verdict: Verdict, given: Vector, right: Vector, piece: str) -> Verdict:
    """The verdict on an answer that fails, and that would pass with the right intercepts."""
    theirs, ours = (", ".join(map(rounded, values)) for values in (given, right))
    reason = f"the {piece} pass, and the intercept does not: it is {theirs}, and should be {ours}"
    has_other_sign = all(abs(b + c) <= abs(c) / 100 for b, c in zip(given, right))
    sign = ["that is the other sign; the score adds the intercept, as in beta . x + b"]
    return replace(verdict, reason=reason, findings=(*sign * has_other_sign, *verdict.findings))

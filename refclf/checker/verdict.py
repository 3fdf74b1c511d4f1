"""What `verify` and `grade` give."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from fractions import Fraction

from ..text import as_html, printable


@dataclass(frozen=True)
class Verdict:
    """Whether a claim holds. It is true if it does, and it prints as a short report.

    Attributes:
        ok: Whether the claim holds.
        gap: A proved bound on the relative error in the objective, where there is one.
        reason: Why the claim does or does not hold, in a sentence.
        assumptions: What was not checked.
        problem: The problem that the claim was checked against.
        tol: The largest gap that passes.
        findings: More detail about a graded answer, such as the rows that show what is wrong.
    """

    ok: bool
    gap: float | None
    reason: str
    assumptions: tuple[str, ...] = ()
    problem: str = ""
    tol: float | None = None
    findings: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.ok

    def _repr_html_(self) -> str:
        return as_html(str(self))

    def __str__(self) -> str:
        lines = [f"{'Verified' if self.ok else 'NOT verified'}: {self.reason}"]
        lines += [f"- {finding}" for finding in self.findings]
        if self.problem:
            lines.append(f"Problem: {self.problem}")
        if self.tol is not None:
            loose = ", which is loose" if self.tol > 0.05 else ""
            mark = f"a gap of at most {self.tol:g}{loose}" if self.tol else "no gap"
            lines.append(f"Pass mark: {mark}")
        lines += [f"Assumed: {assumption}" for assumption in self.assumptions]
        return "\n".join(f"{printable(line)}." for line in lines)


def at_most(gap: float | Fraction, digits: int = 2) -> str:
    """A bound in a few digits, rounded up so that it is still a bound.

    >>> at_most(0.01201), at_most(Fraction(1, 3 * 10**9))
    ('0.013', '3.4e-10')
    """
    top, bottom = gap.as_integer_ratio()
    return f"{Context(prec=digits, rounding=ROUND_CEILING).divide(top, bottom):.{digits}g}"

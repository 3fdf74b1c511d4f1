"""Grading a perceptron's plane. Any that separates is right."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from ..checker.arithmetic import IntegerMatrix
from ..checker.margin import plane_scores
from ..checker.problem import TrainingProblem
from ..checker.verdict import Verdict
from ..errors import InputError
from ..inputs.rows import RowMetadata
from ..text import rounded
from ..textbook.hyperplane import Hyperplane
from .answers import Answer
from .verdicts import intercept_faults


def grade_perceptron(answer: Answer, training: TrainingProblem, metadata: RowMetadata) -> Verdict:
    plane, *others = answer.machines
    if others or not isinstance(plane, Hyperplane) or len(training.classes) != 2:
        raise InputError("a perceptron is graded on two classes, and its answer is a Hyperplane")
    rows, X, y, _ = training.pair(training.classes)
    f = plane_scores(plane, IntegerMatrix(X))
    wrong = [n for n, f_n, y_n in zip(rows, f, y) if y_n * (f_n + Fraction(plane.intercept)) <= 0]
    if faults := intercept_faults([plane], training):
        return Verdict(False, None, faults[0])
    if not wrong:
        return Verdict(True, None, "every row is strictly on its own side of the plane")
    finding = f"{metadata.name_rows(wrong)}: on the plane or on the wrong side of it"
    verdict = Verdict(False, None, "the answer does not separate the classes", findings=(finding,))
    above = min(f_n for f_n, y_n in zip(f, y) if y_n > 0)
    below = max(f_n for f_n, y_n in zip(f, y) if y_n < 0)
    if not training.has_intercept or above <= below:
        return verdict
    reason = (
        f"the coefficients pass, and the intercept does not: it is {rounded(plane.intercept)}, and "
        f"should lie strictly between {rounded(-above)} and {rounded(-below)}"
    )
    return replace(verdict, reason=reason)

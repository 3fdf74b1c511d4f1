"""Checking other people's work. Each file uses only those above it.

answers                     the forms in which an answer may be handed in
verdicts                    what all verdicts have in common
svm, logistic, perceptron   grading each kind of answer
one_answer                  `grade`
examples                    the small data sets on which a solver is tried, and smaller ones
mistakes                    the nearby problems that common mistakes solve
solver                      `grade_solver`
"""

from .one_answer import grade
from .solver import grade_solver

__all__ = ["grade", "grade_solver"]

"""Prove a statement about a plain function for all real numbers, or find where it fails.

>>> from refclf import hinge, prove
>>> prove(lambda m: hinge(m) >= 1 - m).status
'proved'
>>> prove(lambda m: hinge(m) > 0).counterexample
{'m': Fraction(1, 1)}

A proof rests on `core` and, for data of any size, on `any_size`. `search` finds it.
docs/prover.md is the manual.
"""

from .prover import Outcome, prove, theorem
from .sized_words import any_rows, any_vector, attained, by_induction, each_row, termwise
from .words import assume, at_least_zero, derivative, either, positive, probability, real, vector

__all__ = [
    "Outcome",
    "any_rows",
    "any_vector",
    "assume",
    "at_least_zero",
    "attained",
    "by_induction",
    "derivative",
    "each_row",
    "either",
    "positive",
    "probability",
    "prove",
    "real",
    "termwise",
    "theorem",
    "vector",
]

"""Prove a statement about a plain function for all real numbers, or find where it fails.

>>> from refclf import hinge, prove
>>> prove(lambda m: hinge(m) >= 1 - m).status
'proved'
>>> prove(lambda m: hinge(m) > 0).counterexample
{'m': Fraction(1, 1)}

`trusted` is what a proof rests on. docs/prover.md is the manual.
"""

from .prover import Outcome, prove, theorem
from .words import assume, at_least_zero, derivative, either, positive, probability, real, vector

__all__ = [
    "Outcome",
    "assume",
    "at_least_zero",
    "derivative",
    "either",
    "positive",
    "probability",
    "prove",
    "real",
    "theorem",
    "vector",
]

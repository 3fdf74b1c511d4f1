"""The true exp, log and sqrt, and `derivative`, under the names that older theorems import."""

from refclf.theorems import derivative
from refclf.theorems.trusted import exp, log, sqrt

__all__ = ["derivative", "exp", "log", "sqrt"]

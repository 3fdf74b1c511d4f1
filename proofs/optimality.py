"""The one identity behind the SVM's theorems, and the premises that they share.

For any plane f and any feasible alpha, with beta* = sum_n alpha_n y_n x_n:

    C objective(f) - D(alpha) = ||beta - beta*||^2 / 2 + sum_n (C - alpha_n) xi_n
                                                       + sum_n alpha_n max(m_n - 1, 0)
"""

from refclf import Hyperplane

from .exact import combination, margins, signed
from .theorems import assume, at_least_zero, real, vector


def dual_point(y, intercept):
    """Any alpha >= 0, with sum_n alpha_n y_n = 0 if there is an intercept. y starts with -1."""
    others = vector("alpha", len(y) - 1, at_least_zero)
    first = sum(signed(others, y[1:])) if intercept else at_least_zero("alpha")
    assume(first >= 0)
    return [first, *others]


def plane_of(alpha, X, y, intercept=0):
    return Hyperplane(combination(signed(alpha, y), X), intercept)


def hard_optimum(X, y, intercept):
    """A plane and alphas that meet the hard margin's optimality conditions."""
    alpha = dual_point(y, intercept)
    best = plane_of(alpha, X, y, real("b") if intercept else 0)
    for alpha_n, m in zip(alpha, margins(best, X, y)):
        assume(m == 1 or (m > 1 and alpha_n == 0))
    return best, alpha


def away(plane, other):
    return [a - b for a, b in zip(plane.coef, other.coef)]


def gap_terms(plane, alpha, X, y, C):
    """The products on the right of the identity."""
    rows = zip(alpha, margins(plane, X, y))
    return [(C - alpha_n, 1 - m) if m < 1 else (alpha_n, m - 1) for alpha_n, m in rows]

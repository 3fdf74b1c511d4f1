"""The covariance of maximum-likelihood estimates, which is the inverse of the Hessian."""

from __future__ import annotations

from math import inf

from ...textbook.linalg import Matrix, norm
from ..columns import Basis
from ..matrices import cholesky, solve_lower, weighted_gram


def errors_and_covariance(H: Matrix, basis: Basis) -> tuple[list[list[float]], list[list[float]]]:
    """Class by class, intercept first. Of more than two classes the first has no estimates.

    An estimate is c . theta for some c. Two have the covariance c' H^-1 d, and if H = L L' that is
    the inner product of L^-1 c and L^-1 d. A column that was left out has an infinite variance.
    """
    L, units = cholesky(H, 0), [basis.coordinates.plane(mix[:-1], mix[-1]) for mix in basis.mixes]
    terms = {-1: [unit.intercept for unit in units]} if basis.has_intercept else {}
    terms.update(enumerate(map(list, zip(*(unit.coef for unit in units)))))
    estimates = [(start, j) for start in range(0, len(L), len(units)) for j in terms]
    roots = [solve_lower(L, [*[0.0] * start, *terms[j], *[0.0] * len(L)]) for start, j in estimates]
    covariance, flat = weighted_gram(roots), [*map(norm, roots)]
    for i, (_, j) in enumerate(estimates):
        if j in basis.collinear:
            covariance[i][i] = flat[i] = inf
    errors = [flat[i : i + len(terms)] for i in range(0, len(flat), len(terms))]
    return errors if len(errors) == 1 else [[0.0] * len(terms), *errors], covariance

"""Logistic regression without a penalty: the maximum of the likelihood, and its standard errors."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf

from ...predictors.vectors import SparseRow
from ...textbook.linalg import Matrix, Vector, norm
from ..columns import Basis, Coordinates
from ..cost import check_matrix_work
from ..design import Design, is_sparse
from ..matrices import cholesky, solve_lower, weighted_gram
from .margin_matrix import MarginMatrix
from .newton import SETTLED, Estimate, IterationLog, loses_digits, newton
from .peeling import separation_by_peeling
from .problem import problem_of
from .separation import SeparationDetector, Unbounded, seems_unbounded, unbounded_along

_SLIGHT_PENALTY = 1e-12  # keeps each step defined
_WIDE_STEPS = 20  # separated margins have grown by about as many, and the rest have settled


class MaximumLikelihood:
    """The fit, in a basis that leaves out the collinear columns."""

    def __init__(
        self,
        X: Matrix,
        y: Sequence[int],
        weights: Vector,
        has_intercept: bool,
        unrounded: Matrix | None = None,
    ) -> None:
        check_matrix_work(len(X), (len(X[0]) + 1) * max(y), rounds=10)
        coordinates = Coordinates(X, centre=has_intercept, scale=True)
        basis = self.basis = Basis(coordinates, has_intercept)
        self.problem = problem_of(Design.of_columns(basis.columns), y, weights, 0.0, False)
        self._detector = SeparationDetector(
            unrounded or X, y, has_intercept, coordinates, basis.kept, basis.unmixed
        )

    def solve(self, max_iter: int) -> Estimate | Unbounded:
        problem, basis, iterations = self.problem, self.basis, IterationLog(max_iter)
        has_maximum = not basis.kept
        for step in iterations.follow(newton(problem)):
            if not has_maximum and (unbounded := self._detector.shown_by(step)):
                return unbounded
            if not has_maximum and seems_unbounded(step):
                if unbounded := self._detector.search():
                    return unbounded
                has_maximum = True
        planes = basis.coordinates.planes(basis.unmixed(step.theta))
        can_trust_gap = (
            basis.is_plain and step.shift <= SETTLED and not loses_digits(problem, step, planes)
        )
        gap = step.shift**2 if can_trust_gap else None
        errors = errors_and_covariance(problem.hessian(step.margins), basis)
        return Estimate(planes, step.primal, gap, iterations.history, *errors)


def separation_of_sparse_rows(X: Matrix, y: Sequence[int], has_intercept: bool) -> Unbounded | None:
    """That of rows which are sparse, or are mostly zeros, if it is plain to see."""
    p = len(X[0])
    if not is_sparse(X):
        if 10 * sum(p - x.count(0) for x in X) > len(X) * p:
            return None
        X = [*map(SparseRow.of_dense, X)]
    as_given = Coordinates([[0.0] * p], centre=False, scale=False)
    found = separation_by_peeling(MarginMatrix(X, y, as_given, range(p), has_intercept))
    return unbounded_along(*found, as_given) if found else None


def separation_of_wide_rows(
    X: Matrix, y: Sequence[int], has_intercept: bool, unrounded: Matrix | None
) -> Unbounded | None:
    """More columns than rows nearly always separate. Newton shows it in the span of the rows."""
    N, p = len(X), len(X[0])
    check_matrix_work(N, (N + 1) * max(y), rounds=2)
    coordinates = Coordinates(X, centre=has_intercept, scale=True)
    coordinates.keep_to_span_of_rows()
    data = Design.of_columns(coordinates.columns)
    problem = problem_of(data, y, [1.0] * N, _SLIGHT_PENALTY, has_intercept)

    def unmixed(theta: Vector) -> Matrix:
        width = problem.data.width
        parts = [[*theta[i : i + width], 0.0] for i in range(0, len(theta), width)]
        return [[*coordinates.out_of_span(t[: data.width]), t[data.width]] for t in parts]

    detector = SeparationDetector(unrounded or X, y, has_intercept, coordinates, range(p), unmixed)
    steps = IterationLog(_WIDE_STEPS).follow(newton(problem))
    return next(filter(None, map(detector.shown_by, steps)), None)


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

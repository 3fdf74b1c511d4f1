"""When the likelihood has no maximum: an exact direction along which it rises for ever."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from math import inf
from typing import NamedTuple

from ...errors import TooLargeError
from ...predictors.vectors import argmax, score
from ...textbook.hyperplane import Hyperplane
from ...textbook.kernels import Linear
from ...textbook.linalg import Matrix, Real, Vector, as_fraction
from ..columns import Basis
from ..svm.exact import IntegerForm, within_budget
from ..svm.kernel_matrix import KernelMatrix
from ..svm.overlap import SEARCH_SECONDS, confirm, separator_or_ray, too_large
from ..svm.problem import Dual, SVMProblem
from .newton import NewtonStep
from .problem import LogisticProblem

MAX_EXACT_CELLS = 5_000_000  # about 1 GB as fractions


class Unbounded(NamedTuple):
    """Planes under which every margin is >= 0 and some are > 0.

    If some margins are zero, `ties` are weights which show that no planes make them all positive.
    """

    planes: list[Hyperplane]
    ties: Vector | None


class SeparationDetector(NamedTuple):
    """Watches Newton's steps for signs of separation, and then decides on the caller's exact X."""

    problem: LogisticProblem
    basis: Basis
    X: Matrix
    is_rounded: bool  # the problem's floats only approximate X

    def seems_unbounded(self, step: NewtonStep) -> bool:
        """Without a maximum, each step moves some margin by 1 or more, for an ever smaller gain."""
        is_in_vain = step.shift > 0.1 and step.predicted_decrease < 1e-10
        return step.singular or is_in_vain or self._separates(step)

    def direction(self, step: NewtonStep) -> Unbounded | None:
        """An exact direction in which the likelihood rises for ever, if there is one."""
        basis, y = self.basis, self.problem.y
        has_two_sides = basis.has_intercept and max(y) == 1
        if has_two_sides and (plane := separating_column(self.X, y, basis.kept)):
            return Unbounded([plane], None)
        found = (basis.unmixed(step.theta), None) if self._separates(step) else self._search()
        if found is None:
            return None
        planes = self._exact_planes(found[0])
        size = max(abs(beta_j) for plane in planes for beta_j in plane.coef)
        planes = [Hyperplane([c / size for c in f.coef], f.intercept / size) for f in planes]
        return Unbounded(planes, found[1])

    def _separates(self, step: NewtonStep) -> bool:
        """Whether every margin is positive by far more than its rounding. No entry is above 1."""
        if not min(step.margins) > 0:
            return False
        thetas = self.basis.unmixed(step.theta)
        size = sum(abs(t) for theta in thetas for t in theta)
        is_clear = min(self.problem.margins(step.theta)) > 1e-9 * size
        if not (is_clear and self.is_rounded):
            return is_clear
        planes = self._exact_planes(thetas)
        first = [0] if len(planes) == 1 else []  # of two classes, the first scores zero
        scores = ([*first, *(score(plane, x) for plane in planes)] for x in self.X)
        return all(f.count(max(f)) == 1 and argmax(f) == c for f, c in zip(scores, self.problem.y))

    def _exact_planes(self, thetas: Matrix) -> list[Hyperplane]:
        return self.basis.planes([[*map(as_fraction, theta)] for theta in thetas])

    def _search(self) -> tuple[Matrix, Vector | None] | None:
        """`find_separation` in the columns that were kept, with a zero for each of the others."""
        basis, y, p = self.basis, self.problem.y, len(self.X[0])
        ones = [as_fraction(1)] * basis.has_intercept
        try:
            Z = margin_matrix(self.X, y, lambda x: basis.coordinates.exactly(x, basis.kept) + ones)
            found = find_separation(Z)
        except TooLargeError as error:
            raise TooLargeError(f"the classes seem separated, but {error}") from None
        if found is None:
            return None
        entries, used = iter(found[0]), {*basis.kept, *[p] * basis.has_intercept}
        thetas = [[next(entries) if j in used else 0 for j in range(p + 1)] for _ in range(max(y))]
        return thetas, found[1]


def find_separation(Z: Matrix) -> tuple[list[Real], list[Real] | None] | None:
    """The direction in which a likelihood rises for ever, and any ties; None if it has a maximum.

    The margins are Z theta. Let d be the shortest of the vectors sum_n u_n z_n with all
    u_n >= 1. If d = 0 there is a maximum. Otherwise, as no u_n can usefully grow, every
    z_n . d >= 0.
    """
    form, ones = IntegerForm(Z, Linear()), [1] * len(Z)
    rounded = KernelMatrix(Linear(), [[float(z_j) for z_j in z] for z in Z])
    extra: Vector = [0.0] * len(Z)  # u - 1
    for K in (rounded, form.K):
        dual = Dual(K, [-f for f in K.times(ones)], [0] * len(Z), [inf] * len(Z), False)
        (state,) = deque(within_budget(dual, extra, SEARCH_SECONDS), maxlen=1)
        extra = [as_fraction(a_n) for a_n in state.a]
    if not state.optimal:
        raise too_large()
    if not any(state.r):
        return None
    found = separator_or_ray(SVMProblem.of(rounded, ones, [inf] * len(Z), False), [0.0] * len(Z))
    state = confirm(form, ones, False, found)
    u = [1 + a_n for a_n in extra] if state.ray else state.a
    return form.K.data.transposed_times(u), state.ray


def margin_matrix(X: Matrix, y: Sequence[int], exactly: Callable[[Vector], Vector]) -> Matrix:
    """The Z for which the margins are Z theta: a row for each row of X and each wrong class."""
    K, width = max(y) + 1, len(exactly(X[0]))
    if len(X) * (K - 1) ** 2 * width > MAX_EXACT_CELLS:
        raise too_large()
    Z = []
    for u, y_n in zip(map(exactly, X), y):
        blocks = {1: u, -1: [-u_j for u_j in u], 0: [as_fraction(0)] * width}
        for k in range(K):
            if k != y_n:
                Z.append([z for c in range(1, K) for z in blocks[(c == y_n) - (c == k)]])
    return Z


def separating_column(X: Matrix, y: Sequence[int], columns: Iterable[int]) -> Hyperplane | None:
    """A column that separates two classes alone, which is the most useful thing to name."""
    for j, sign in product(columns, (1, -1)):
        below = max(sign * x[j] for x, y_n in zip(X, y) if y_n == 0)
        above = min(sign * x[j] for x, y_n in zip(X, y) if y_n == 1)
        if below < above:
            coef = [as_fraction(sign if i == j else 0) for i in range(len(X[0]))]
            return Hyperplane(coef, -(as_fraction(below) + as_fraction(above)) / 2)
    return None

"""When the likelihood has no maximum: an exact direction along which it rises for ever."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import inf
from operator import truediv
from typing import NamedTuple

from ...errors import TooLargeError
from ...predictors.vectors import subtract
from ...textbook.hyperplane import Hyperplane
from ...textbook.kernels import Linear
from ...textbook.linalg import Matrix, Real, Vector, as_fraction
from ..columns import Coordinates
from ..svm.exact import IntegerForm, within_budget
from ..svm.kernel_matrix import KernelMatrix
from ..svm.overlap import SEARCH_SECONDS, confirm, homogeneous_separator_or_ray, too_large
from ..svm.problem import Dual
from .margin_matrix import MarginMatrix
from .newton import NewtonStep
from .quasi import quasi_separation, settled_rows

MAX_EXACT_CELLS = 5_000_000  # about 1 GB as fractions


class Unbounded(NamedTuple):
    """Planes under which every margin is >= 0 and some are > 0.

    If some margins are zero, `ties` are weights which show that no planes make them all positive.
    """

    planes: list[Hyperplane]
    ties: Vector | None


@dataclass
class SeparationDetector:
    """Watches Newton's steps for signs of separation, and then decides on the caller's exact X.

    Newton may work in another basis. `unmixed` gives each class's coefficients in the coordinates,
    of which only the `kept` columns are in use.
    """

    X: Matrix
    y: Sequence[int]
    has_intercept: bool
    coordinates: Coordinates
    kept: Sequence[int]
    unmixed: Callable[[Vector], Matrix]
    _before: NewtonStep | None = None
    _tries_left: int = 8  # at quasi-complete separation; each costs about as much as a step

    def shown_by(self, step: NewtonStep) -> Unbounded | None:
        """The direction that this step and the one before it point to, if there is one."""
        before, self._before = self._before, step
        if min(step.margins) > 0:
            thetas = self.unmixed(step.theta)
            if min(self._Z.margins(self._Z.vector_of(thetas))) > 0:
                return self._along_one_column() or unbounded_along(thetas, None, self.coordinates)
        elif before and self._tries_left and (settled := settled_rows(before, step)):
            self._tries_left -= 1
            guesses = map(self.unmixed, (subtract(step.theta, before.theta), step.theta))
            if found := quasi_separation(self._Z, settled, guesses):
                return unbounded_along(*found, self.coordinates)
        return None

    def search(self) -> Unbounded | None:
        """Decide in fractions, which is slow but needs no help from Newton."""
        if unbounded := self._along_one_column():
            return unbounded
        try:
            found = find_separation(self._Z)
        except TooLargeError as error:
            raise TooLargeError(f"the classes seem separated, but {error}") from None
        return unbounded_along(*found, self.coordinates) if found else None

    @cached_property
    def _Z(self) -> MarginMatrix:
        return MarginMatrix(self.X, self.y, self.coordinates, self.kept, self.has_intercept)

    def _along_one_column(self) -> Unbounded | None:
        if not self.has_intercept or max(self.y) > 1:
            return None
        plane = separating_column(self.X, self.y, self.kept)
        return Unbounded([plane], None) if plane else None


def unbounded_along(thetas: Matrix, ties: Vector | None, coordinates: Coordinates) -> Unbounded:
    """The direction in terms of x, with a largest coefficient of 1."""
    planes = coordinates.planes([[*map(as_fraction, theta)] for theta in thetas])
    size = max(abs(beta_j) for plane in planes for beta_j in plane.coef)
    planes = [Hyperplane([c / size for c in f.coef], f.intercept / size) for f in planes]
    return Unbounded(planes, ties)


def seems_unbounded(step: NewtonStep) -> bool:
    """Without a maximum, each step moves some margin by 1 or more, for an ever smaller gain."""
    return step.singular or (step.shift > 0.1 and step.predicted_decrease < 1e-10)


def find_separation(margins: MarginMatrix) -> tuple[Matrix, list[Real] | None] | None:
    """The direction in which a likelihood rises for ever, and any ties; None if it has a maximum.

    The margins are Z theta. Let d be the shortest of the vectors sum_n u_n z_n with all
    u_n >= 1. If d = 0 there is a maximum. Otherwise, as no u_n can usefully grow, every
    z_n . d >= 0.
    """
    N, units = len(margins), margins.units
    if N * len(units) > MAX_EXACT_CELLS:
        raise too_large()
    Z = [list(map(truediv, z, units)) for z in margins.rows(range(N))]
    form, ones = IntegerForm(Z, Linear()), [1] * N
    rounded = KernelMatrix(Linear(), margins.in_floats(range(N)))
    extra: Vector = [0.0] * N  # u - 1
    for K in (rounded, form.K):
        dual = Dual(K, [-f for f in K.times(ones)], [0] * N, [inf] * N, False)
        (state,) = deque(within_budget(dual, extra, SEARCH_SECONDS), maxlen=1)
        extra = [as_fraction(a_n) for a_n in state.a]
    if not state.optimal:
        raise too_large()
    if not any(state.r):
        return None
    found = homogeneous_separator_or_ray(rounded.X)
    state = confirm(form, ones, False, found)
    u = [1 + a_n for a_n in extra] if state.ray else state.a
    v = list(map(truediv, form.K.data.transposed_times(u), units))
    return margins.thetas_of(v), state.ray


def separating_column(X: Matrix, y: Sequence[int], columns: Iterable[int]) -> Hyperplane | None:
    """A column that separates two classes alone, which is the most useful thing to name."""
    for j, sign in product(columns, (1, -1)):
        below = max(sign * x[j] for x, y_n in zip(X, y) if y_n == 0)
        above = min(sign * x[j] for x, y_n in zip(X, y) if y_n == 1)
        if below < above:
            coef = [as_fraction(sign if i == j else 0) for i in range(len(X[0]))]
            return Hyperplane(coef, -(as_fraction(below) + as_fraction(above)) / 2)
    return None

"""When the likelihood has no maximum: an exact direction along which it rises for ever."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from math import inf
from typing import NamedTuple

from ...textbook.hyperplane import Hyperplane
from ...textbook.kernels import Linear
from ...textbook.linalg import Matrix, Real, Vector, as_fraction
from ..svm.exact import IntegerForm, within_budget
from ..svm.kernel_matrix import KernelMatrix
from ..svm.overlap import SEARCH_SECONDS, confirm, separator_or_ray, too_large
from ..svm.problem import Dual, SVMProblem

MAX_EXACT_CELLS = 5_000_000  # about 1 GB as fractions


class Separation(NamedTuple):
    """A d with every z . d >= 0 and some > 0. Unless all are, `ties` shows that none has."""

    direction: list[Real]
    ties: list[Real] | None


def find_separation(Z: Matrix) -> Separation | None:
    """The direction in which a logistic likelihood rises for ever, or None if it has a maximum.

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
    return Separation(form.K.data.transposed_times(u), state.ray)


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

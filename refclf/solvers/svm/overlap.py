"""Is there a separating plane? Either answer is found in floats, and confirmed in fractions.

Both questions here are the hard-margin dual in disguise. A ray along which it rises for ever
has sum_n alpha_n y_n x_n = 0 with alpha >= 0, which shows that no plane separates.
"""

from __future__ import annotations

from collections import deque
from fractions import Fraction
from math import inf
from typing import NamedTuple

from ...errors import TooLargeError
from ...models.vectors import EPSILON, times, transpose
from ...textbook.kernels import RBF, Custom, Linear
from ...textbook.linalg import Matrix, Real, Vector, dot
from ..coordinates import Coordinates
from .active_set import State
from .exact import IntegerForm, within_budget
from .kernel_matrix import KernelMatrix
from .problem import Dual, SVMProblem
from .task import Inseparable, Task

MAX_EXACT_CELLS = 5_000_000
_SECONDS = 40


def find_inseparable(task: Task) -> Inseparable | None:
    """A proof that there is no hard margin, if a search in floats leads to one.

    With the RBF kernel, distinct points are always separable.
    """
    ray = _coincident_ray(task.X, task.y)
    if ray or isinstance(task.kernel, RBF):
        return Inseparable(ray) if ray else None
    rounded = task.rounded()
    X = rounded.X
    if isinstance(task.kernel, Linear):  # the scale of a column has no bearing on the answer
        coordinates = Coordinates(X, centre=task.has_intercept, scale=True)
        coordinates.keep_to_span_of_rows()
        X = transpose(coordinates.columns)
    problem = SVMProblem.of(KernelMatrix(rounded.kernel, X), task.y, task.C, task.has_intercept)
    found = separator_or_ray(problem, [0.0] * len(X))
    if found.ray is None:
        return None
    if isinstance(task.kernel, Custom):  # its values are all that we know, and they are rounded
        ray = problem.balanced([Fraction(d) for d in found.ray])
        return Inseparable(ray) if _cancels(problem.K, ray) else None
    try:
        ray = _confirm(IntegerForm(task.X, task.kernel), task.y, task.has_intercept, found).ray
    except TooLargeError as error:
        raise TooLargeError(
            f"the classes seem to overlap, but {error}; fit a soft margin"
        ) from None
    return Inseparable(ray) if ray else None


def _cancels(K: KernelMatrix, ray: Vector) -> bool:
    """Whether ||sum_n ray_n phi(x_n)||^2 is no more than the rounding in the kernel's values."""
    rows = [n for n, d in enumerate(ray) if d]
    d, block = [ray[n] for n in rows], [[Fraction(k) for k in row] for row in K.block(rows)]
    size = max(K.diagonal[n] for n in rows) * sum(map(abs, d)) ** 2
    return bool(dot(d, times(block, d)) <= 16 * EPSILON * size)


def separator_or_ray(problem: SVMProblem, start: Vector) -> State:
    """Run the hard-margin dual until it separates the rows, finds a ray, or gives up."""
    for state in within_budget(problem, start, _SECONDS):
        if separates(problem, state):
            break
    return state


def separates(problem: SVMProblem, state: State) -> bool:
    b = problem.best_intercept(state.r)
    return all(y_n * (r_n - b) < 1 for y_n, r_n in zip(problem.y, state.r))


def _confirm(form: IntegerForm, y: Vector, has_intercept: bool, found: State) -> State:
    """The exact separator or ray, starting from what floats found."""
    problem = form.problem(y, [inf] * len(y), has_intercept)
    state = separator_or_ray(problem, form.start(problem, found.ray or found.a))
    if not (state.ray or separates(problem, state)):
        raise too_large()
    return state


def _coincident_ray(X: Matrix, y: Vector) -> list[Real] | None:
    """The ray through a point that has both labels, if there is one. It serves any kernel."""
    first: dict[tuple[Real, ...], int] = {}
    for n, x in enumerate(X):
        twin = first.setdefault(tuple(x), n)
        if y[twin] != y[n]:
            return [y_m * (m in (n, twin)) for m, y_m in enumerate(y)]
    return None


class Separation(NamedTuple):
    """A d with every z . d >= 0 and some > 0. Unless all are, `ties` shows that none has."""

    direction: list[Fraction]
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
        (state,) = deque(within_budget(dual, extra, _SECONDS), maxlen=1)
        extra = [Fraction(a_n) for a_n in state.a]
    if not state.optimal:
        raise too_large()
    if not any(state.r):
        return None
    found = separator_or_ray(SVMProblem.of(rounded, ones, [inf] * len(Z), False), [0.0] * len(Z))
    state = _confirm(form, ones, False, found)
    u = [1 + a_n for a_n in extra] if state.ray else state.a
    return Separation(times(form.K.columns, u), state.ray)


def too_large() -> TooLargeError:
    return TooLargeError("the problem is too large to settle in exact arithmetic")

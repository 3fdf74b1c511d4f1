"""Is there a separating plane? Either answer is found in floats, and confirmed in fractions.

The question is the hard-margin dual in disguise. A ray along which it rises for ever has
sum_n alpha_n y_n x_n = 0 with alpha >= 0, which shows that no plane separates.
"""

from __future__ import annotations

from dataclasses import replace
from math import gcd, inf
from typing import cast

from ...errors import TooLargeError
from ...predictors.vectors import EPSILON, SparseRow, cells_of, stored_columns, times, transpose
from ...textbook.kernels import Custom, Linear
from ...textbook.linalg import Matrix, Real, Vector, as_fraction, dot
from ..columns import Coordinates
from ..design import FEW_CELLS, dense_if_small, is_sparse
from ..null_space import exact_ray
from .active_set import State
from .bareiss import over_common_denominator
from .exact import IntegerForm, within_budget
from .kernel_matrix import KernelMatrix
from .problem import Inseparable, PairProblem, SVMProblem
from .sweeps import sweeps

SEARCH_SECONDS = 40  # of counted work for each search
_SEARCH_STEPS_PER_ROW = 100  # word counts that can be separated take under 20
_FIRST_SUSPECTS = 16


def find_inseparable(pair: PairProblem) -> Inseparable | None:
    """A proof that there is no hard margin, on the caller's own numbers, if floats lead to one."""
    is_opaque = isinstance(pair.kernel, Custom)  # it sees only floats, and we only its values
    X = pair.X if is_opaque else pair.unrounded or pair.X
    if ray := coincident_ray(X, pair.y):
        return Inseparable(ray)
    if not (pair.is_rational or is_opaque):  # the RBF kernel separates any distinct points
        return None
    if is_sparse(dense_if_small(X)):
        return _find_in_sparse_rows(pair)
    X, rounded = [*map(tuple, X)], pair.converted(float)
    if pair.is_linear:  # neither a column's scale nor, with an intercept, its offset matters
        if type(X[0][0]) is not float:
            X = transpose(_simplest(column, pair.has_intercept) for column in transpose(X))
        floats = [[*map(float, x)] for x in X]
        coordinates = Coordinates(floats, centre=pair.has_intercept, scale=True)
        coordinates.keep_to_span_of_rows()
        rounded = replace(rounded, X=transpose(coordinates.columns))
    K = KernelMatrix(rounded.kernel, rounded.X)
    problem = SVMProblem.of(K, pair.y, pair.C, pair.has_intercept)
    found = separator_or_ray(problem, [0.0] * len(X))
    if found.ray is None:
        return None
    if is_opaque:
        ray = problem.balanced([as_fraction(d) for d in found.ray])
        return Inseparable(ray) if _cancels(problem.K, ray) else None
    if pair.is_linear and (ray := _nearby_ray(X, pair, found.ray)):
        return Inseparable(ray)
    try:
        ray = confirm(IntegerForm(X, pair.kernel), pair.y, pair.has_intercept, found).ray
    except TooLargeError as error:
        raise TooLargeError(
            f"the classes seem to overlap, but {error}; fit a soft margin"
        ) from None
    return Inseparable(ray) if ray else None


def _find_in_sparse_rows(pair: PairProblem) -> Inseparable | None:
    """Sweeps soon separate the rows, or else pile their alphas on those that overlap.

    A ray in some rows is one for all. So the dense search takes those first, and then ever more.
    """
    N = len(pair.y)
    problem = SVMProblem.of(KernelMatrix(pair.kernel, pair.X), pair.y, pair.C, pair.has_intercept)
    for _, point in sweeps(problem, [0.0] * N, 0, _SEARCH_STEPS_PER_ROW * N):
        if point.primal < inf:
            return None
    suspects = sorted(range(N), key=lambda n: -abs(point.a[n]))
    for count in (_FIRST_SUSPECTS << k for k in range((N // _FIRST_SUSPECTS).bit_length() + 1)):
        part = pair.restricted(rows := suspects[:count])
        columns = stored_columns(cast("list[SparseRow]", part.X)) or [0]
        if len(rows) * len(columns) > FEW_CELLS:
            break
        given = [[(pair.unrounded or pair.X)[n][j] for j in columns] for n in rows]
        floats = [[*map(float, x)] for x in given]
        part = replace(part, X=floats, unrounded=pair.unrounded and given)
        if len(set(part.y)) > 1 and (found := find_inseparable(part)):
            ray = dict(zip(rows, found.ray))
            return Inseparable([ray.get(n, 0) for n in range(N)])
    return None


def _nearby_ray(X: Matrix, pair: PairProblem, ray: Vector) -> list[Real] | None:
    """An exact ray in the rows of one that floats found, if they hold one."""

    def signed_rows(used: list[int]) -> list[list[int]]:
        columns = [over_common_denominator(column)[0] for column in transpose(X[n] for n in used)]
        columns += [[1] * len(used)] * pair.has_intercept
        return [[int(pair.y[n]) * x_j for x_j in x] for n, x in zip(used, zip(*columns))]

    u = exact_ray(ray, signed_rows)
    return [int(y_n) * u_n for y_n, u_n in zip(pair.y, u)] if u else None


def _simplest(column: Vector, may_shift: bool) -> Vector:
    """The column without the offset and the common factor that would lengthen exact work."""
    cells, _ = over_common_denominator(column)
    if may_shift:
        cells = [k - cells[0] for k in cells]
    factor = gcd(*cells) or 1
    cells = [k // factor for k in cells]
    return cells if max(map(abs, cells)).bit_length() < 1000 else column  # floats end at 1024 bits


def _cancels(K: KernelMatrix, ray: Vector) -> bool:
    """Whether ||sum_n ray_n phi(x_n)||^2 is no more than the rounding in the kernel's values."""
    rows = [n for n, d in enumerate(ray) if d]
    d = [ray[n] for n in rows]
    block = [[as_fraction(k) for k in row] for row in K.block(rows)]
    size = max(K.diagonal[n] for n in rows) * sum(map(abs, d)) ** 2
    return bool(dot(d, times(block, d)) <= 16 * EPSILON * size)


def separator_or_ray(problem: SVMProblem, start: Vector) -> State:
    """Run the hard-margin dual until it separates the rows, finds a ray, or gives up."""
    for state in within_budget(problem, start, SEARCH_SECONDS):
        if separates(problem, state):
            break
    return state


def homogeneous_separator_or_ray(Z: Matrix) -> State:
    """The same search, for a v with z . v > 0 in every row z. That v is sum_n a_n z_n."""
    N = len(Z)
    problem = SVMProblem.of(KernelMatrix(Linear(), Z), [1] * N, [inf] * N, has_intercept=False)
    return separator_or_ray(problem, [0.0] * N)


def separates(problem: SVMProblem, state: State) -> bool:
    b = problem.best_intercept(state.r)
    return all(y_n * (r_n - b) < 1 for y_n, r_n in zip(problem.y, state.r))


def confirm(form: IntegerForm, y: Vector, has_intercept: bool, found: State) -> State:
    """The exact separator or ray, starting from what floats found."""
    problem = form.problem(y, [inf] * len(y), has_intercept)
    state = separator_or_ray(problem, form.start(problem, found.ray or found.a))
    if not (state.ray or separates(problem, state)):
        raise too_large()
    return state


def coincident_ray(X: Matrix, y: Vector) -> list[Real] | None:
    """The ray through a point that has both labels, if there is one. It serves any kernel."""
    first: dict[tuple[object, ...], int] = {}
    for n, x in enumerate(X):
        twin = first.setdefault(_nonzero_cells(x) if is_sparse(X) else tuple(x), n)
        if y[twin] != y[n]:
            return [y_m if m in (n, twin) else 0 for m, y_m in enumerate(y)]
    return None


def _nonzero_cells(x: Vector) -> tuple[tuple[int, Real], ...]:
    return tuple(cell for cell in zip(*cells_of(x)) if cell[1])


def too_large() -> TooLargeError:
    return TooLargeError("the problem is too large to settle in exact arithmetic")

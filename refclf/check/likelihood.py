"""Check a logistic regression. Labels y are 0 .. K-1.

A model is one plane a class; of two classes, the first has the zero plane. The dual point
is the model's own probabilities q, made exactly feasible. For any feasible q,

    objective >= sum_n w_n H(q_n) - sum_k ||v_k||^2 / (4 lam)
    v_k = sum_n w_n (I(y_n = k) - q_nk) x_n

where feasible means that v is zero in every coordinate that has no penalty.
"""

from __future__ import annotations

import copy
from collections.abc import Collection, Sequence
from contextlib import suppress
from fractions import Fraction
from math import exp, fsum, log, log1p
from operator import mul

from ..textbook.hyperplane import Hyperplane
from .arithmetic import (
    Bounds,
    IntegerMatrix,
    Integers,
    Numbers,
    Rejected,
    Rows,
    inner,
    integer_rows,
    integers,
    require,
    squared_length,
)
from .columns import COLLINEAR, enclose, free_columns, integer_gram

_MOST_REPAIRED = 200  # columns; the repair solves a dense system in them
_ASSUMED = "math.exp, math.log and math.log1p are accurate to 2 units in the last place"


def logistic_bounds(
    planes: Sequence[Hyperplane],
    X: Rows,
    y: Sequence[int],
    w: Sequence[float],
    lam: float,
    has_intercept: bool,
    omitted: Collection[int],
) -> Bounds:
    """Bounds on sum_n w_n cross-entropy + lam ||beta||^2. `omitted` columns are held at zero."""
    matrix = IntegerMatrix(X)
    loss, q = _loss_and_shares(planes, matrix, y, w, has_intercept)
    K, columns = len(q[0]), range(matrix.width)
    weights, w_unit = integers(w)
    shares, q_unit = integer_rows(q)
    u = [[w_n * q_k for q_k in q_n] for w_n, q_n in zip(weights, shares)]  # w q, for wrong classes
    unit = matrix.denominator * w_unit * q_unit

    def entropy(s: Numbers) -> Fraction:
        """sum_n w_n H(q_n), once the wrong shares in the rows of class c are scaled by s[c]."""
        scaled = ([float(s[c]) * q_k for q_k in q_n] for q_n, c in zip(q, y))
        return Fraction(fsum(w_n * _entropy(q_n) for w_n, q_n in zip(w, scaled)))

    require(not any(f.coef[j] for f in planes for j in omitted), "an omitted column is in use")
    require(not (lam and omitted), "a fit with a penalty leaves out no column")
    primal = loss + Fraction(lam) * sum(squared_length(plane.coef) for plane in planes)
    if not lam:
        H = entropy([1] * K)
        dual = H * (1 - 2 * _repair(free_columns(X, columns, omitted, has_intercept), y, u))
    else:
        factors, s_unit = integers(_balancing_factors(u, y) if has_intercept else [1] * K)
        H = entropy([Fraction(s, s_unit) for s in factors])
        squares = _squared_pulls(matrix, y, u, factors, len(planes))
        weight = 1 / (4 * Fraction(lam) * (unit * s_unit) ** 2)
        dual = H - sum(squares) * weight
        # In a column of huge numbers the rounding in beta leaves a huge v, though the penalty
        # there is negligible. It is then better to treat the column as having none.
        notable = int(loss / weight / 2**30)
        negligible = float(loss) / lam / 2**20
        large = [j for j in columns if squares[j] > notable]
        large = [j for j in large if sum(f.coef[j] * f.coef[j] for f in planes) < negligible]
        if 0 < len(large) <= _MOST_REPAIRED and (primal - dual) * 2**30 > primal:
            with suppress(Rejected):
                epsilon = _repair(free_columns(X, large, (), has_intercept), y, u)
                left = _squares_after(matrix, y, u, epsilon, large, len(planes))
                H = max(H, whole := entropy([1] * K))
                dual = max(dual, whole * (1 - 2 * epsilon) - left / (4 * Fraction(lam) * unit**2))
    rounding = _rounding(loss + H, K, w)
    assumed = (_ASSUMED, COLLINEAR) if omitted else (_ASSUMED,)
    return Bounds(primal + rounding, dual - rounding, assumed)


def logistic_objective_bounds(
    planes: Sequence[Hyperplane],
    X: Rows,
    y: Sequence[int],
    w: Sequence[float],
    lam: float,
    has_intercept: bool,
) -> tuple[Fraction, Fraction]:
    """The least and the most that the objective of any planes can be."""
    loss, q = _loss_and_shares(planes, IntegerMatrix(X), y, w, has_intercept)
    value = loss + Fraction(lam) * sum(squared_length(plane.coef) for plane in planes)
    return value - _rounding(loss, len(q[0]), w), value + _rounding(loss, len(q[0]), w)


def _rounding(total: Fraction, K: int, w: Sequence[float]) -> Fraction:
    """Sums of logarithms are right to a share K 2^-40, apart from terms that underflow."""
    return K * (total / 2**40 + (2 * Fraction(fsum(w)) + len(w)) / 2**980)


def class_scores(
    planes: Sequence[Hyperplane], matrix: IntegerMatrix, y: Sequence[int], has_intercept: bool
) -> tuple[Integers, int]:
    """For each row the score of each class, as integers, and their denominator."""
    require(
        has_intercept or not any(f.intercept for f in planes),
        "the model has an intercept, and should not",
    )
    require(len(planes) == (max(y) + 1 if max(y) > 1 else 1), "the planes do not match the classes")
    thetas, e = integer_rows([(*plane.coef, plane.intercept) for plane in planes])
    d = matrix.denominator
    by_class = [[f + d * theta[-1] for f in matrix.times(theta[:-1])] for theta in thetas]
    if len(planes) == 1:
        by_class.insert(0, [0] * len(y))
    return [list(f) for f in zip(*by_class)], d * e


def _loss_and_shares(
    planes: Sequence[Hyperplane],
    matrix: IntegerMatrix,
    y: Sequence[int],
    w: Sequence[float],
    has_intercept: bool,
) -> tuple[Fraction, list[list[float]]]:
    """The weighted loss, and each row's q for the wrong classes.

    Any q would be sound. These are all positive, and in each row sum to safely less than 1.
    """
    losses, q = [], []
    scores, unit = class_scores(planes, matrix, y, has_intercept)
    for exact, c in zip(scores, y):
        f = [(f_k - exact[c]) / unit for f_k in exact]
        *others, top = sorted(f)
        rest = fsum([exp(f_k - top) for f_k in others])
        losses.append(top + log1p(rest))
        scale = (1 - 2.0**-48) / (1 + rest)
        q.append([exp(f_k - top) * scale * (k != c) for k, f_k in enumerate(f)])
    floor = max(max(map(max, q)) * 2.0**-100, 2.0**-1000)
    q = [[max(q_k, floor) * (k != c) for k, q_k in enumerate(q_n)] for q_n, c in zip(q, y)]
    return Fraction(fsum(map(mul, w, losses))), q


def _squared_pulls(
    matrix: IntegerMatrix, y: Sequence[int], u: Integers, s: Sequence[int], n_planes: int
) -> list[int]:
    """sum_k v_kj^2 for each column j, once the rows of class c are scaled by s[c]."""
    return [inner(v_j, v_j) for v_j in zip(*_pulls(matrix, y, u, s, n_planes))]


def _pulls(
    matrix: IntegerMatrix, y: Sequence[int], u: Integers, s: Sequence[int], n_planes: int
) -> Integers:
    """v_k, for each class that has a plane."""
    return [
        matrix.transposed_times([s[c] * (sum(u_n) if c == k else -u_n[k]) for u_n, c in zip(u, y)])
        for k in range(len(s) - n_planes, len(s))
    ]


def _squares_after(
    matrix: IntegerMatrix,
    y: Sequence[int],
    u: Integers,
    epsilon: Fraction,
    free: list[int],
    n_planes: int,
) -> Fraction:
    """A bound on sum_k ||v_k||^2 after `_repair`, which moves no share by over 2 epsilon of it."""
    absolute = copy.copy(matrix)
    absolute.rows = [(indices, [abs(x) for x in values]) for indices, values in matrix.rows]
    reach = absolute.transposed_times([sum(u_n) for u_n in u])
    others = set(range(matrix.width)).difference(free)
    v = _pulls(matrix, y, u, [1] * len(u[0]), n_planes)
    return Fraction(sum((abs(v_k[j]) + 2 * epsilon * reach[j]) ** 2 for v_k in v for j in others))


def _entropy(wrong: list[float]) -> float:
    """H(q), given the shares of the wrong classes. The true class has the rest."""
    total = fsum(wrong)
    return -fsum([q * log(q) for q in wrong if q]) - (1 - total) * log1p(-total)


def _balancing_factors(u: Integers, y: Sequence[int]) -> list[Fraction]:
    """A factor of at most 1 for each class's rows, after which each class gives as much as it gets.

    That makes v zero in the intercepts. The factors are the stationary distribution of the
    flows between classes, found by taking the classes out one at a time.
    """
    K = len(u[0])
    flow = [
        [Fraction(sum(u_n[k] for u_n, y_n in zip(u, y) if y_n == c)) for k in range(K)]
        for c in range(K)
    ]
    for k in reversed(range(1, K)):
        for c in range(k):
            flow[c][k] /= sum(flow[k][:k])
            flow[c][:k] = [
                direct + flow[c][k] * onward for direct, onward in zip(flow[c], flow[k][:k])
            ]
    s = [Fraction(1)]
    for k in range(1, K):
        s.append(inner(s, [flow[c][k] for c in range(k)]))
    return [s_k / max(s) for s_k in s]


def _repair(columns: Integers, y: Sequence[int], u: Integers) -> Fraction:
    """An epsilon < 1/2 such that some feasible q' has H(q') >= (1 - 2 epsilon) H(q) in each row.

    With one z = x (e_y - e_k) for each row and wrong class, v = sum u z. If t solves G t = v,
    where G = sum u z z', then u (1 - z . t) makes v zero. Let epsilon be the largest |z . t|.
    Divided by 1 + epsilon, each wrong share lies from (1 - 2 epsilon) q to q. So q' is
    (1 - 2 epsilon) q plus 2 epsilon times some distribution, and H is concave.
    """
    if not columns:
        return Fraction(0)
    K = len(u[0])
    wrong = [(n, k) for n, y_n in enumerate(y) for k in range(K) if k != y_n]
    Z = [
        [column[n] * ((c == y[n]) - (c == k)) for n, k in wrong]
        for c in range(1, K)
        for column in columns
    ]
    weighted = [[u[n][k] * z_i for (n, k), z_i in zip(wrong, z)] for z in Z]
    G, v = integer_gram(weighted, Z), [sum(uz) for uz in weighted]
    (t, radii), unit = integer_rows(enclose(G, v))
    epsilon = Fraction(max(abs(inner(z, t)) + inner([*map(abs, z)], radii) for z in zip(*Z)), unit)
    require(2 * epsilon < 1, "the coefficients are not near a maximum of the likelihood")
    return epsilon

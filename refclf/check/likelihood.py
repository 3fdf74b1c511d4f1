"""Check a logistic regression, or a claim that it has no maximum. Labels y are 0 .. K-1.

A model is one plane a class; of two classes, the first has the zero plane. The dual point
is the model's own probabilities q, made exactly feasible. For any feasible q,

    objective >= sum_n w_n H(q_n) - sum_k ||v_k||^2 / (4 lam)
    v_k = sum_n w_n (I(y_n = k) - q_nk) x_n

where feasible means that v is zero in every coordinate that has no penalty.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import exp, fsum, log, log1p
from typing import Any

from ..textbook.hyperplane import Hyperplane
from .arithmetic import (
    Bounds,
    Numbers,
    Rejected,
    Rows,
    inner,
    integer_rows,
    integers,
    products,
    require,
)

_ASSUMED = "math.exp, math.log and math.log1p are accurate to 2 units in the last place"
_COLLINEAR = (
    "a column that others give to within 2^-40 of their size is collinear, and adds nothing"
)
Integers = list[list[int]]


def logistic_bounds(
    planes: Sequence[Hyperplane],
    X: Rows,
    y: Sequence[int],
    w: Numbers,
    lam: Any,
    has_intercept: bool,
    omitted: Sequence[int],
) -> Bounds:
    """Bounds on sum_n w_n cross-entropy + lam ||beta||^2. `omitted` columns are held at zero."""
    rows, d, scores, unit = _scores(planes, X, y, has_intercept)
    K = len(scores[0])
    losses, q = _losses_and_shares(
        [[(f_k - f[c]) / unit for f_k in f] for f, c in zip(scores, y)], y
    )
    (weights, w_unit), (shares, q_unit) = integers(w), integer_rows(q)
    u = [[w_n * q_k for q_k in q_n] for w_n, q_n in zip(weights, shares)]  # w q, for wrong classes

    def entropy(s: Numbers) -> Fraction:
        """sum_n w_n H(q_n), once the wrong shares in the rows of class c are scaled by s[c]."""
        scaled = ([float(s[c]) * q_k for q_k in q_n] for q_n, c in zip(q, y))
        return Fraction(fsum(w_n * _entropy(q_n) for w_n, q_n in zip(w, scaled)))

    loss = Fraction(fsum(w_n * loss_n for w_n, loss_n in zip(w, losses)))
    squared_norm = sum(Fraction(beta_j) ** 2 for plane in planes for beta_j in plane.coef)
    primal, entropies, duals = loss + Fraction(lam) * squared_norm, [], []
    if lam:
        s = _balancing_factors(u, y) if has_intercept else [Fraction(1)] * K
        v = _pull(rows, y, u, s)[K - len(planes) :]
        squares = Fraction(sum(v_j**2 for v_k in v for v_j in v_k), (d * w_unit * q_unit) ** 2)
        entropies.append(entropy(s))
        duals.append(entropies[-1] - squares / (4 * Fraction(lam)))
    # The least loss without a penalty is a bound too, and the better one if lam is negligible.
    if not lam or Fraction(lam) * squared_norm * 2**20 < loss < (primal - duals[0]) * 2**30:
        try:
            epsilon = _repair(_free_columns(rows, planes, has_intercept, omitted), y, u)
            entropies.append(entropy([1] * K))
            duals.append(entropies[-1] * (1 - 2 * epsilon))
        except Rejected:
            if not lam:
                raise
    # The sums of logarithms are right to a share K 2^-40, apart from terms that underflow.
    underflow = (Fraction(sum(weights), w_unit) + len(w)) / 2**980
    rounding = K * ((loss + max(entropies)) / 2**40 + underflow)
    return Bounds(
        primal + rounding, max(duals) - rounding, (_ASSUMED, *[_COLLINEAR] * bool(omitted))
    )


def _scores(
    planes: Sequence[Hyperplane], X: Rows, y: Sequence[int], has_intercept: bool
) -> tuple[Integers, int, Integers, int]:
    """The rows (x, 1) and the score of each class, as integers, each with its denominator."""
    require(
        has_intercept or not any(f.intercept for f in planes),
        "the model has an intercept, and should not",
    )
    require(len(planes) == (max(y) + 1 if max(y) > 1 else 1), "the planes do not match the classes")
    rows, d = integer_rows([(*x, 1) for x in X])
    thetas, e = integer_rows([(*plane.coef, plane.intercept) for plane in planes])
    baseline = [0] * (len(planes) == 1)
    return rows, d, [baseline + [inner(theta, x) for theta in thetas] for x in rows], d * e


def _losses_and_shares(scores: Rows, y: Sequence[int]) -> tuple[list[float], list[list[float]]]:
    """Each row's loss, given scores with f[y] = 0; and its q for the wrong classes.

    Any q would be sound. These are all positive, and in each row sum to safely less than 1.
    """
    losses, q = [], []
    for f, c in zip(scores, y):
        *others, top = sorted(f)
        rest = fsum([exp(f_k - top) for f_k in others])
        losses.append(top + log1p(rest))
        scale = (1 - 2.0**-48) / (1 + rest)
        q.append([exp(f_k - top) * scale * (k != c) for k, f_k in enumerate(f)])
    floor = max(max(map(max, q)) * 2.0**-100, 2.0**-1000)
    return losses, [
        [max(q_k, floor) * (k != c) for k, q_k in enumerate(q_n)] for q_n, c in zip(q, y)
    ]


def _pull(rows: Integers, y: Sequence[int], u: Integers, s: Numbers) -> list[list[Fraction]]:
    """v_k for each class, without its intercept, once the rows of class c are scaled by s[c]."""
    (factors, unit), columns, v = integers(s), list(zip(*rows))[:-1], []
    for k in range(len(s)):
        pulls = [factors[c] * (sum(u_n) if c == k else -u_n[k]) for u_n, c in zip(u, y)]
        v.append([Fraction(inner(column, pulls), unit) for column in columns])
    return v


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


def _free_columns(
    rows: Integers, planes: Sequence[Hyperplane], has_intercept: bool, omitted: Sequence[int]
) -> Integers:
    """Columns that span the model's scores, after checking that the omitted ones add nothing."""
    *raw, ones = map(list, zip(*rows))
    medians = [sorted(column)[len(rows) // 2] * has_intercept for column in raw]
    centred = [[x - median for x in column] for column, median in zip(raw, medians)]
    kept = [j for j, column in enumerate(centred) if j not in omitted and any(column)]
    columns = [centred[j] for j in kept] + [ones] * has_intercept
    G = _gram(columns, columns) if omitted else []
    for j in omitted:
        require(not any(plane.coef[j] for plane in planes), "an omitted column is in use")
        rest, size = [Fraction(x) for x in centred[j]], Fraction(max(map(abs, raw[j])))
        for _ in range(2 * bool(columns)):  # least squares, and again on what its rounding left
            left, unit = integers(rest)
            c = [c_i / unit for c_i in _enclose(G, [inner(column, left) for column in columns])[0]]
            rest = [x - fitted for x, fitted in zip(rest, products(zip(*columns), 1, c))]
            size += sum(abs(c_i) * max(map(abs, raw[i])) for c_i, i in zip(c, kept))
        require(max(map(abs, rest)) * 2**40 <= size, "an omitted column is not quite collinear")
    return columns


def _gram(weighted: Integers, columns: Integers) -> Integers:
    lower = [[inner(wz, z) for z in columns[: i + 1]] for i, wz in enumerate(weighted)]
    return [[lower[max(i, j)][min(i, j)] for j in range(len(lower))] for i in range(len(lower))]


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
    (t, radii), unit = integer_rows(_enclose(_gram(weighted, Z), [sum(uz) for uz in weighted]))
    epsilon = Fraction(max(abs(inner(z, t)) + inner([*map(abs, z)], radii) for z in zip(*Z)), unit)
    require(2 * epsilon < 1, "the coefficients are not near a maximum of the likelihood")
    return epsilon


def _enclose(G: Integers, v: list[int]) -> tuple[list[Fraction], list[Fraction]]:
    """Centres and radii that enclose the solution of G t = v, for a symmetric G.

    For any R with rho = ||I - R G|| < 1, it lies within ||R v|| rho / (1 - rho) of R v. So
    R, found in floats after scaling G to a unit diagonal, need not be trusted.
    """
    size, singular = range(len(G)), "the likelihood is too flat to show that it has a maximum"
    s = [2 ** (G[i][i].bit_length() // 2) for i in size]
    scaled, unit = integer_rows([[Fraction(G[i][j], s[i] * s[j]) for j in size] for i in size])
    work = [[g / unit for g in scaled[i]] + [float(i == j) for j in size] for i in size]
    for i in size:  # Gauss-Jordan elimination
        require(work[i][i] > 0, singular)
        top = [x / work[i][i] for x in work[i]]
        work = [
            top if k == i else [x - row[i] * t for x, t in zip(row, top)]
            for k, row in enumerate(work)
        ]
    R, r_unit = integer_rows([row[len(G) :] for row in work])
    one = unit * r_unit
    rho = Fraction(
        max(sum(abs((i == j) * one - inner(R[i], scaled[j])) for j in size) for i in size), one
    )
    require(2 * rho < 1, singular)
    t = [inner(row, [Fraction(v_j, s_j) for v_j, s_j in zip(v, s)]) / r_unit for row in R]
    radius = 2 * rho * max(map(abs, t))
    return [t_j / s_j for t_j, s_j in zip(t, s)], [radius / s_j for s_j in s]


def check_separation(
    planes: Sequence[Hyperplane],
    ties: Numbers | None,
    X: Rows,
    y: Sequence[int],
    has_intercept: bool,
) -> None:
    """Check that moving along the planes lowers some row's loss and raises none.

    Without `ties` it must lower every row's. With them, they must show that no planes can:
    they weight the rows and wrong classes so that the margins of any planes sum to zero.
    """
    rows, _, scores, _ = _scores(planes, X, y, has_intercept)
    K = len(scores[0])
    wrong = [(n, k) for n, y_n in enumerate(y) for k in range(K) if k != y_n]
    margins = [scores[n][y[n]] - scores[n][k] for n, k in wrong]
    require(min(margins) >= 0, "the direction puts a row on the wrong side")
    require(max(margins) > 0, "the direction changes no probability")
    if ties is None:
        require(min(margins) > 0, "the separation is not complete: a row lies on the boundary")
        return
    require(
        len(ties) == len(wrong) and min(ties) >= 0 and any(ties),
        "the ties are no weights for these rows",
    )
    used = [(n, k, u) for (n, k), u in zip(wrong, integers(ties)[0]) if u]
    for c in range(K):
        for j in range(len(X[0]) + has_intercept):
            total = sum(u * rows[n][j] * ((c == y[n]) - (c == k)) for n, k, u in used)
            require(total == 0, "nothing shows that the separation is only quasi-complete")

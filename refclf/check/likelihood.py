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

from ..hyperplane import Hyperplane
from .arithmetic import Bounds, Numbers, Rows, inner, integer_rows, integers, require

_ASSUMED = "math.exp, math.log and math.log1p are accurate to 2 units in the last place"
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
    rows, d, scores, unit = _scores(planes, X, has_intercept)
    K, assumed = len(scores[0]), [_ASSUMED]
    losses, q = zip(
        *(_softmax([(f_k - f[y_n]) / unit for f_k in f], y_n) for f, y_n in zip(scores, y))
    )
    floor = max(max(map(max, q)) * 2.0**-100, 2.0**-1000)  # every wrong class gets some share
    q = tuple(
        [0.0 if k == y_n else max(q_k, floor) for k, q_k in enumerate(q_n)]
        for q_n, y_n in zip(q, y)
    )
    (weights, w_unit), (shares, q_unit) = integers(w), integer_rows(q)
    u = [[w_n * q_k for q_k in q_n] for w_n, q_n in zip(weights, shares)]  # w q, for wrong classes
    penalty = Fraction(lam) * sum(
        Fraction(beta_j) ** 2 for plane in planes for beta_j in plane.coef
    )
    kept = _balancing_factors(u, y) if lam and has_intercept else [Fraction(1)] * K
    factors = [float(s) for s in kept]
    loss = Fraction(fsum(w_n * loss_n for w_n, loss_n in zip(w, losses)))
    entropy = Fraction(
        fsum(w_n * _entropy([factors[y_n] * q_k for q_k in q_n]) for w_n, q_n, y_n in zip(w, q, y))
    )
    rounding = (loss + entropy) * K / 2**40 + Fraction(
        K * (sum(weights) + len(w) * w_unit), w_unit * 2**980
    )
    if lam:
        s, s_unit = integers(kept)
        columns = list(zip(*rows))[:-1]
        pulls = (
            [s[y_n] * (sum(u_n) if y_n == k else -u_n[k]) for u_n, y_n in zip(u, y)]
            for k in range(K - len(planes), K)
        )
        squares = sum(inner(column, pull) ** 2 for pull in pulls for column in columns)
        dual = entropy - Fraction(squares, (d * w_unit * q_unit * s_unit) ** 2) / (
            4 * Fraction(lam)
        )
    else:
        require(
            not any(plane.coef[j] for plane in planes for j in omitted), "an omitted column is used"
        )
        dual = entropy * (1 - 2 * _repair(_centred(rows, has_intercept), y, u, omitted))
        assumed += ["the collinear columns, whose coefficients are zero, add nothing"] * bool(
            omitted
        )
    return Bounds(loss + penalty + rounding, dual - rounding, tuple(assumed))


def _scores(
    planes: Sequence[Hyperplane], X: Rows, has_intercept: bool
) -> tuple[Integers, int, Integers, int]:
    """The rows (x, 1) and the score of each class, as integers, each with its denominator."""
    require(
        has_intercept or not any(f.intercept for f in planes),
        "the model has an intercept, and should not",
    )
    rows, d = integer_rows([(*x, 1) for x in X])
    thetas, e = integer_rows([(*plane.coef, plane.intercept) for plane in planes])
    baseline = [0] * (len(planes) == 1)
    return rows, d, [baseline + [inner(theta, x) for theta in thetas] for x in rows], d * e


def _softmax(f: list[float], y: int) -> tuple[float, list[float]]:
    """The loss, given scores with f[y] = 0; and the wrong classes' q, with a sum safely below 1."""
    *others, top = sorted(f)
    rest = fsum([exp(f_k - top) for f_k in others])
    scale = (1 - 2.0**-48) / (1 + rest)
    return top + log1p(rest), [0.0 if k == y else exp(f_k - top) * scale for k, f_k in enumerate(f)]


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


def _centred(rows: Integers, has_intercept: bool) -> Integers:
    """The columns that have a coefficient. An intercept lets us shift the others."""
    *columns, ones = map(list, zip(*rows))
    if not has_intercept:
        return columns
    medians = [sorted(column)[len(rows) // 2] for column in columns]
    return [[x - median for x in column] for column, median in zip(columns, medians)] + [ones]


def _repair(columns: Integers, y: Sequence[int], u: Integers, omitted: Sequence[int]) -> Fraction:
    """An epsilon < 1/2 such that changing each u by that share of itself, at most, makes v zero.

    With one z = x (e_y - e_k) for each row and wrong class, v = sum u z. If t solves G t = v,
    where G = sum u z z', then u (1 - z . t) will do, and epsilon is the largest |z . t|.
    """
    K, t_columns = len(u[0]), []
    wrong = [(n, k) for n, y_n in enumerate(y) for k in range(K) if k != y_n]
    mass = [u[n][k] for n, k in wrong]
    for c in range(1, K):
        for j, column in enumerate(columns):
            z = [column[n] * ((c == y[n]) - (c == k)) for n, k in wrong]
            if j in omitted:
                require(
                    abs(inner(mass, z)) * 2**16 <= inner(mass, [abs(z_i) for z_i in z]),
                    "an omitted column would improve the fit",
                )
            else:
                t_columns.append(z)
    if not t_columns:
        return Fraction(0)
    weighted = [[u_i * z_i for u_i, z_i in zip(mass, z)] for z in t_columns]
    lower = [[inner(uz, z) for z in t_columns[: i + 1]] for i, uz in enumerate(weighted)]
    G = [[lower[max(i, j)][min(i, j)] for j in range(len(lower))] for i in range(len(lower))]
    t, radii = _enclose(G, [sum(uz) for uz in weighted])
    (t_k, radii_k), unit = integer_rows([t, radii])
    moves = (abs(inner(z, t_k)) + inner([abs(z_j) for z_j in z], radii_k) for z in zip(*t_columns))
    epsilon = Fraction(max(moves), unit)
    require(2 * epsilon < 1, "the coefficients are not near a maximum of the likelihood")
    return epsilon


def _enclose(G: Integers, v: list[int]) -> tuple[list[Fraction], list[Fraction]]:
    """Centres and radii that enclose the solution of G t = v.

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
    rows, _, scores, _ = _scores(planes, X, has_intercept)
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

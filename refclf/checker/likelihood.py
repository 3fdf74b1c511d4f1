"""Check a logistic regression. Labels y are 0 .. K-1.

A model is one plane a class; of two classes, the first has the zero plane. The dual point
is the model's own probabilities q, made exactly feasible. For any feasible q,

    P >= D = H - ||v||^2 / (4 lam)
    H = sum_n w_n H(q_n)
    v_k = sum_n w_n (I(y_n = k) - q_nk) x_n

where feasible means that v is zero in every coordinate that has no penalty.
"""

from __future__ import annotations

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

_MAX_REPAIRED = 200  # columns; the repair solves a dense system in them
_ASSUMED = "math.exp, math.log and math.log1p are accurate to 2 units in the last place"


class Likelihood:
    """Some planes on the data: their `loss`, and the probabilities q that they give the wrong
    classes.
    """

    def __init__(
        self,
        planes: Sequence[Hyperplane],
        X: Rows,
        y: Sequence[int],
        w: Sequence[float],
        lam: float,
        has_intercept: bool,
    ) -> None:
        self.planes, self.X, self.y, self.w = planes, X, y, w
        self.lam, self.has_intercept, self.matrix = Fraction(lam), has_intercept, IntegerMatrix(X)
        scores, unit = class_scores(planes, self.matrix, y, has_intercept)
        losses, self.q = _losses_and_probabilities(scores, unit, y)
        self.loss, self.K = Fraction(fsum(map(mul, w, losses))), len(self.q[0])
        (weights, w_unit), (probabilities, q_unit) = integers(w), integer_rows(self.q)
        self.u = [[w_n * q_k for q_k in q_n] for w_n, q_n in zip(weights, probabilities)]  # w q
        self.unit = self.matrix.denominator * w_unit * q_unit  # of u x, and so of v

    def objective(self) -> tuple[Fraction, Fraction]:
        """The least and the most that sum_n w_n cross-entropy + lam ||beta||^2 can be."""
        value = self.loss + self.lam * sum(squared_length(f.coef) for f in self.planes)
        return value - self._rounding(self.loss), value + self._rounding(self.loss)

    def bounds(self, omitted: Collection[int] = ()) -> Bounds:
        """P, and the better D. The `omitted` columns are held at zero."""
        is_used = any(f.coef[j] for f in self.planes for j in omitted)
        require(not is_used, "an omitted column is in use")
        require(not (self.lam and omitted), "a fit with a penalty leaves out no column")
        _, P = self.objective()
        if not self.lam:
            D = self._dual_after_repair(range(self.matrix.width), omitted)
        else:
            D, huge = self._dual_after_balancing()
            if 0 < len(huge) <= _MAX_REPAIRED and (P - D) * 2**30 > P:
                with suppress(Rejected):
                    if free := self._worth_repair(huge, (P - D) / P):
                        D = max(D, self._dual_after_repair(free, ()))
        return Bounds(P, D, (_ASSUMED, COLLINEAR) if omitted else (_ASSUMED,))

    def _dual_after_balancing(self) -> tuple[Fraction, list[int]]:
        """D = H - ||v||^2 / (4 lam), where the factors s make v zero in the intercepts.

        Also the columns that are better treated as having no penalty: in one of huge numbers, the
        rounding in beta leaves a huge v, though the penalty there is negligible.
        """
        factors = _balancing_factors(self.u, self.y) if self.has_intercept else [1] * self.K
        s, s_unit = integers(factors)
        squares = [inner(v_j, v_j) for v_j in zip(*self._v(s))]
        divisor = 4 * self.lam * (self.unit * s_unit) ** 2
        notable, negligible = int(self.loss * divisor / 2**30), self.loss / self.lam / 2**20
        huge = [
            j
            for j, square in enumerate(squares)
            if square > notable and sum(f.coef[j] * f.coef[j] for f in self.planes) < negligible
        ]
        return self._H(factors) - sum(squares) / divisor, huge

    def _worth_repair(self, columns: list[int], gap: Fraction) -> list[int]:
        """To make v_kj zero takes 2 epsilon >= |v_kj| / reach_j, and leaves a gap of that much."""
        v, reach = self._v([1] * self.K), self._reach()
        return [j for j in columns if all(abs(v_k[j]) < gap * reach[j] for v_k in v)]

    def _dual_after_repair(self, free: Sequence[int], omitted: Collection[int]) -> Fraction:
        """D = (1 - 2 epsilon) H - ||v||^2 / (4 lam), where `_repair` makes v zero in free columns.

        That moves no probability by over 2 epsilon of itself. So in any other column it moves v_kj
        by at most 2 epsilon reach_j.
        """
        epsilon = _repair(free_columns(self.X, free, omitted, self.has_intercept), self.y, self.u)
        D = (1 - 2 * epsilon) * self._H(ones := [1] * self.K)
        if others := set(range(self.matrix.width)).difference(free):
            reach = self._reach()
            most = (abs(v_k[j]) + 2 * epsilon * reach[j] for v_k in self._v(ones) for j in others)
            D -= sum(v_kj * v_kj for v_kj in most) / (4 * self.lam * self.unit**2)
        return D

    def _H(self, s: Numbers) -> Fraction:
        """At most sum_n w_n H(q_n), once the wrong-class probabilities in class c's rows are
        scaled by s[c].
        """
        factors = [*map(float, s)]
        scaled = ([factors[c] * q_k for q_k in q_n] for q_n, c in zip(self.q, self.y))
        H = Fraction(fsum(w_n * _entropy(q_n) for w_n, q_n in zip(self.w, scaled)))
        return H - self._rounding(H)

    def _v(self, s: Sequence[int]) -> Integers:
        """v_k for each class that has a plane, with the probabilities scaled likewise."""
        rows = list(zip(self.u, self.y))
        return [
            self.matrix.transposed_times([s[c] * (sum(u) if c == k else -u[k]) for u, c in rows])
            for k in range(self.K - len(self.planes), self.K)
        ]

    def _reach(self) -> list[int]:
        """reach_j = sum_nk u_nk |x_nj|"""
        return self.matrix.absolute().transposed_times([sum(u_n) for u_n in self.u])

    def _rounding(self, total: Fraction) -> Fraction:
        """Sums of logarithms are right to a relative error of K 2^-40, apart from terms
        that underflow.
        """
        return self.K * (total / 2**40 + (2 * Fraction(fsum(self.w)) + len(self.w)) / 2**980)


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


def _losses_and_probabilities(
    scores: Integers, unit: int, y: Sequence[int]
) -> tuple[list[float], list[list[float]]]:
    """Each row's loss, and its q for the wrong classes.

    Any q would be sound. These are all positive, and in each row sum to safely less than 1.
    """
    losses, q = [], []
    for exact, c in zip(scores, y):
        f = [(f_k - exact[c]) / unit for f_k in exact]
        *others, top = sorted(f)
        rest = fsum([exp(f_k - top) for f_k in others])
        losses.append(top + log1p(rest))
        scale = (1 - 2.0**-48) / (1 + rest)
        q.append([exp(f_k - top) * scale * (k != c) for k, f_k in enumerate(f)])
    floor = max(max(map(max, q)) * 2.0**-100, 2.0**-1000)
    q = [[max(q_k, floor) * (k != c) for k, q_k in enumerate(q_n)] for q_n, c in zip(q, y)]
    return losses, q


def _entropy(wrong: list[float]) -> float:
    """H(q), given the probabilities of the wrong classes. The true class has the rest."""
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
    Divided by 1 + epsilon, each of them lies from (1 - 2 epsilon) q to q. So q' is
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


def check_separation(
    planes: Sequence[Hyperplane],
    ties: Numbers | None,
    X: Rows,
    y: Sequence[int],
    has_intercept: bool,
    omitted: Collection[int] = (),
) -> None:
    """Check that moving along the planes lowers some row's loss and raises none.

    Without `ties` it must lower every row's. With them, they must show that no planes can:
    they weight the rows and wrong classes so that the margins of any planes sum to zero,
    `omitted` columns aside.
    """
    scores, _ = class_scores(planes, IntegerMatrix(X), y, has_intercept)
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
    if omitted:
        free_columns(X, range(len(X[0])), omitted, has_intercept)  # it rejects any not collinear
    used = [(n, k, u) for (n, k), u in zip(wrong, integers(ties)[0]) if u]
    tied = IntegerMatrix([X[n] for n, _, _ in used])
    for c in range(K):
        signed = [u * ((c == y[n]) - (c == k)) for n, k, u in used]
        totals = [t for j, t in enumerate(tied.transposed_times(signed)) if j not in omitted]
        require(
            not any(totals) and (sum(signed) == 0 or not has_intercept),
            "nothing shows that the separation is only quasi-complete",
        )

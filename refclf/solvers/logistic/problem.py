"""4.2.1: logistic regression, for two classes and for more.

    primal   minimise  P = sum_n w_n L(f_n, y_n) + lam ||beta||^2

With an intercept the last column is all ones, and its coefficient is not penalised. `theta` is
all the coefficients in one vector.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import fsum
from operator import mul

from ...predictors.vectors import times, transpose
from ...textbook.hyperplane import Hyperplane
from ...textbook.linalg import dot, plus_multiple, solve
from ...textbook.links import expit, log_sum_exp, softmax, softplus
from ...textbook.losses import entropy
from ..design import Design, WithOnes
from ..matrices import weighted_gram

Floats = Sequence[float]


@dataclass(frozen=True)
class LogisticProblem:
    """Two classes, y in 0, 1: L = -y f + log(1 + e^f) with f = theta . x.

    In terms of the margin m = (2 y - 1) f, that is L = softplus(-m).
    """

    data: Design
    y: Sequence[int]
    weights: Floats
    lam: float
    has_intercept: bool

    @property
    def size(self) -> int:
        """The length of theta."""
        return self.data.width

    @cached_property
    def penalties(self) -> list[float]:
        """The lam of each column."""
        return [self.lam] * (self.data.width - self.has_intercept) + [0.0] * self.has_intercept

    def margins(self, theta: Floats) -> list[float]:
        """How far each row's own class scores above the other. It is linear in theta."""
        return [f if y_n else -f for f, y_n in zip(self.data.times(theta), self.y)]

    def primal(self, theta: Floats, margins: Floats) -> float:
        loss = fsum([w * softplus(-m) for w, m in zip(self.weights, margins)])
        return loss + fsum(lam * t * t for lam, t in zip(self.penalties, theta))

    def objective(self, theta: Floats) -> float:
        return self.primal(theta, self.margins(theta))

    def gap(self, theta: Floats) -> float:
        """(P - D) / P"""
        primal = self.primal(theta, margins := self.margins(theta))
        return 1 - self.dual(margins) / primal if primal else 0.0

    def planes(self, theta: Floats) -> list[Hyperplane]:
        p = self.data.width - self.has_intercept
        return [Hyperplane(t[:p], t[p] if self.has_intercept else 0.0) for t in self.centred(theta)]

    def centred(self, theta: Floats) -> list[Floats]:
        """The coefficients of each plane."""
        return [theta]

    def gradient(self, theta: Floats, margins: Floats) -> list[float]:
        """sum_n w_n (Expit(f_n) - y_n) x_n + 2 lam beta"""
        errors = [(-w if y else w) * expit(-m) for w, y, m in zip(self.weights, self.y, margins)]
        slopes = self.data.transposed_times(errors)
        return [g + 2 * lam * t for g, lam, t in zip(slopes, self.penalties, theta)]

    def hessian(self, margins: Floats) -> list[list[float]]:
        """sum_n w_n Expit(f_n) (1 - Expit(f_n)) x_n x_n' + 2 lam I"""
        H = weighted_gram(self.data.columns, self._curvatures(margins))
        for j, lam in enumerate(self.penalties):
            H[j][j] += 2 * lam
        return H

    def hessian_operator(
        self, margins: Floats
    ) -> tuple[Callable[[Floats], list[float]], list[float]]:
        """The function v -> H v, and the diagonal of H, without forming H."""
        curvatures = self._curvatures(margins)

        def product(v: Floats) -> list[float]:
            curved = self.data.transposed_times(list(map(mul, curvatures, self.data.times(v))))
            return [h + 2 * lam * v_j for h, lam, v_j in zip(curved, self.penalties, v)]

        return product, plus_multiple(self.data.squares_times(curvatures), 2, self.penalties)

    def _curvatures(self, margins: Floats) -> list[float]:
        smaller = [expit(-abs(m)) for m in margins]
        return [w * p * (1 - p) for w, p in zip(self.weights, smaller)]

    def dual(self, margins: Floats) -> float:
        """A lower bound on P, for lam > 0.

            D(a) = sum_n w_n H(a_n) - ||sum_n w_n a_n (2 y_n - 1) x_n||^2 / (4 lam)

        for any a in [0, 1], as long as both classes have the same total w a if there is an
        intercept. At the optimum a_n = Expit(-m_n), the probability of the wrong class.
        """
        a = [expit(-m) for m in margins]
        if self.has_intercept:
            mass = [w * a_n for w, a_n in zip(self.weights, a)]
            totals = [fsum(u for u, y in zip(mass, self.y) if y == k) for k in (0, 1)]
            a = [a_n and a_n * (min(totals) / totals[y]) for a_n, y in zip(a, self.y)]
        signed = [(w if y else -w) * a_n for w, y, a_n in zip(self.weights, self.y, a)]
        v = self.data.transposed_times(signed)[: self.data.width - self.has_intercept]
        total = dot(self.weights, [entropy((a_n, 1 - a_n)) for a_n in a])
        return float(total - dot(v, v) / (4 * self.lam))


@dataclass(frozen=True)
class MultinomialProblem(LogisticProblem):
    """K classes, y in 0 .. K-1: L = -f_y + log sum_k e^f_k with f_k = theta_k . x.

    Adding one vector to every theta_k changes no probability, so theta_0 is held at zero and
    theta lists the others. The penalty is the least over all such shifts:
    lam sum_k ||beta_k - mean beta||^2.
    """

    K: int

    @property
    def size(self) -> int:
        return (self.K - 1) * self.data.width

    def by_class(self, theta: Floats) -> list[Floats]:
        p = self.data.width
        return [[0.0] * p, *(theta[k * p : (k + 1) * p] for k in range(self.K - 1))]

    def centred(self, theta: Floats) -> list[Floats]:
        """theta_k - mean theta, for each class."""
        thetas = self.by_class(theta)
        totals = [fsum(column) for column in transpose(thetas)]
        return [plus_multiple(theta_k, -1 / self.K, totals) for theta_k in thetas]

    def margins(self, theta: Floats) -> list[float]:
        """f_y - f_k for each row, and in it each other class k."""
        scores = zip([0.0] * len(self.y), *map(self.data.times, self.by_class(theta)[1:]))
        return [f[y] - f[k] for f, y in zip(scores, self.y) for k in range(self.K) if k != y]

    def primal(self, theta: Floats, margins: Floats) -> float:
        loss = fsum(w * log_sum_exp(f) for w, f in zip(self.weights, self._scores(margins)))
        squares = ([t * t for t in theta_k] for theta_k in self.centred(theta))
        return loss + fsum(times(squares, self.penalties))

    def gradient(self, theta: Floats, margins: Floats) -> list[float]:
        """For class k: sum_n w_n (p_nk - I(y_n = k)) x_n + 2 lam (beta_k - mean beta)"""
        errors, centred = transpose(self._errors(margins)), self.centred(theta)
        gradient = []
        for k in range(1, self.K):
            slopes = self.data.transposed_times(list(map(mul, self.weights, errors[k])))
            gradient += [g + 2 * lam * t for g, lam, t in zip(slopes, self.penalties, centred[k])]
        return gradient

    def hessian(self, margins: Floats) -> list[list[float]]:
        """For classes k, j: sum_n w_n p_nk (I(k = j) - p_nj) x_n x_n' + 2 lam (I(k = j) - 1/K) I"""
        P = [softmax(f) for f in self._scores(margins)]
        blocks = {}
        others = range(1, self.K)
        for k in others:
            for j in range(1, k + 1):
                rows = zip(self.weights, P)
                curvature = [w * p[k] * (_rest(p, k) if k == j else p[j]) for w, p in rows]
                G = weighted_gram(self.data.columns, curvature)
                block = blocks[k, j] = blocks[j, k] = G if k == j else [[-g for g in r] for r in G]
                for i, lam in enumerate(self.penalties):
                    block[i][i] += 2 * lam * ((k == j) - 1 / self.K)
        inside = range(self.data.width)
        return [[h for j in others for h in blocks[k, j][i]] for k in others for i in inside]

    def hessian_operator(
        self, margins: Floats
    ) -> tuple[Callable[[Floats], list[float]], list[float]]:
        P = [softmax(f) for f in self._scores(margins)]
        others = range(1, self.K)

        def product(v: Floats) -> list[float]:
            moves = list(zip([0.0] * len(P), *map(self.data.times, self.by_class(v)[1:])))
            means = list(map(dot, P, moves))
            centred = self.centred(v)
            result = []
            for k in others:
                rows = zip(self.weights, P, moves, means)
                changes = [w * p[k] * (f[k] - mean) for w, p, f, mean in rows]
                curved = self.data.transposed_times(changes)
                result += [h + 2 * lam * t for h, lam, t in zip(curved, self.penalties, centred[k])]
            return result

        diagonal = []
        for k in others:
            curvatures = [w * p[k] * _rest(p, k) for w, p in zip(self.weights, P)]
            curved = self.data.squares_times(curvatures)
            diagonal += plus_multiple(curved, 2 - 2 / self.K, self.penalties)
        return product, diagonal

    def dual(self, margins: Floats) -> float:
        """D(q) = sum_n w_n H(q_n) - sum_k ||sum_n w_n (q_nk - I(y_n = k)) x_n||^2 / (4 lam)

        At the optimum, q_n is the row's probabilities.
        """
        errors = self._errors(margins)
        if self.has_intercept:
            factors = self._balancing_factors(errors)
            errors = [[factors[y] * e for e in row] for row, y in zip(errors, self.y)]
        Q = ([max(e + (k == y), 0) for k, e in enumerate(row)] for row, y in zip(errors, self.y))
        weighted = [list(map(mul, self.weights, column)) for column in transpose(errors)]
        p = self.data.width - self.has_intercept
        v = [v_j for column in weighted for v_j in self.data.transposed_times(column)[:p]]
        return float(dot(self.weights, [*map(entropy, Q)]) - dot(v, v) / (4 * self.lam))

    def _errors(self, margins: Floats) -> list[list[float]]:
        """p_nk - I(y_n = k) for each row and class."""
        rows = zip(map(softmax, self._scores(margins)), self.y)
        return [[*p[:y], -_rest(p, y), *p[y + 1 :]] for p, y in rows]

    def _balancing_factors(self, errors: list[list[float]]) -> list[float]:
        """One in [0, 1] for each class's rows, so that the weighted errors sum to zero."""
        totals = [[0.0] * self.K for _ in range(self.K)]
        for w, row, y in zip(self.weights, errors, self.y):
            totals[y] = plus_multiple(totals[y], w, row)
        factors = solve([[1.0] * self.K, *transpose(totals)[1:]], [1.0] + [0.0] * (self.K - 1))
        if not factors or not min(factors) >= 0:
            return [0.0] * self.K  # no errors at all are balanced too
        return [s / max(factors) for s in factors]

    def _scores(self, margins: Floats) -> list[list[float]]:
        """f_k - f_y for each row and class."""
        rest = iter(margins)
        return [[0.0 if k == y else -next(rest) for k in range(self.K)] for y in self.y]


def problem_of(
    data: Design, y: Sequence[int], weights: Floats, lam: float, has_intercept: bool
) -> LogisticProblem:
    data = WithOnes(data) if has_intercept else data
    if max(y) == 1:
        return LogisticProblem(data, y, weights, lam, has_intercept)
    return MultinomialProblem(data, y, weights, lam, has_intercept, max(y) + 1)


def _rest(p: list[float], k: int) -> float:
    """1 - p_k, without the cancellation."""
    return sum(p[:k]) + sum(p[k + 1 :])

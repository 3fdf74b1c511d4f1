"""A primal-dual interior-point method (Mehrotra's) for the linear SVM.

With z_n = y_n (x_n, 1) and theta = (beta, b), the optimum is where

    (beta, 0) = sum_n alpha_n z_n        alpha_n + mu_n = C_n
    z_n . theta + xi_n - 1 = s_n         alpha_n s_n = 0,  mu_n xi_n = 0

with alpha, mu, s and xi all at least zero. The hard margin has no mu and no xi. Each step is
Newton's for these equations, with the products aimed at a small positive number, not zero.
It solves one system of size p + 1, which makes it indifferent to the scale of each column.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from operator import mul

from ...predictors.vectors import EPSILON, times
from ...textbook.linalg import dot, plus_multiple
from ..design import WithOnes
from ..matrices import cholesky, solve_factored, weighted_gram
from .problem import Point, SVMProblem

Floats = list[float]
Direction = tuple[Floats, Floats, Floats]  # the changes in theta, multipliers and slacks
_STEP_TO_BOUNDARY = 0.995  # of the way to the boundary, since on it the next step could not move


def interior_point(problem: SVMProblem) -> Iterator[tuple[int, Point]]:
    """Yield a point after each step, until the products alpha s and mu xi are lost in rounding."""
    N, p = len(problem.y), problem.K.data.width
    theta = [0.0] * (p + problem.has_intercept)
    if problem.is_hard:
        multipliers = [1 / max(problem.K.diagonal)] * N  # alpha
    else:
        multipliers = [C_n / 2 for C_n in problem.C] * 2  # alpha, then mu
    slacks = [1.0] * len(multipliers)  # s, then xi
    while True:
        direction = _newton_system(problem, theta, multipliers, slacks)
        products = list(map(mul, multipliers, slacks))
        # Predict: aim at zero products, and see how far that gets.
        _, dm, ds = direction([-product for product in products])
        t = min(_room(multipliers, dm), _room(slacks, ds))
        left = dot(plus_multiple(multipliers, t, dm), plus_multiple(slacks, t, ds))
        reached = left / sum(products)
        # Correct: aim higher if it did not get far, and allow for the second-order term.
        aim = reached**3 * sum(products) / len(products)
        d_theta, dm, ds = direction([aim - c - u * v for c, u, v in zip(products, dm, ds)])
        t = _STEP_TO_BOUNDARY * min(_room(multipliers, dm), _room(slacks, ds))
        theta = plus_multiple(theta, t, d_theta)
        multipliers = plus_multiple(multipliers, t, dm)
        slacks = plus_multiple(slacks, t, ds)
        point = problem.assess(_snapped(problem, multipliers, slacks), beta=theta[:p])
        yield 1, point
        if not dot(multipliers, slacks) > EPSILON**1.25 * sum(multipliers[:N]):
            return


def _newton_system(
    problem: SVMProblem, theta: Floats, multipliers: Floats, slacks: Floats
) -> Callable[[Floats], Direction]:
    """Factor the system once, for any wanted change c in the products.

    Eliminating s, xi and mu leaves d_alpha = D (h - Z d_theta) and

        (I + Z' D Z) d_theta = Z' (alpha + D h) - (beta, 0)

    with 1 / D = s / alpha + xi / mu and h = 1 + s - xi - Z theta + c_s / alpha - c_xi / mu.
    """
    y, N, p = problem.y, len(problem.y), problem.K.data.width
    data = WithOnes(problem.K.data) if problem.has_intercept else problem.K.data

    def Z_times(v: Floats) -> Floats:
        return list(map(mul, y, data.times(v)))

    alpha, s = multipliers[:N], slacks[:N]
    mu, xi = multipliers[N:] or [1.0] * N, slacks[N:] or [0.0] * N
    D = [1 / (s_n / a_n + xi_n / mu_n) for s_n, a_n, xi_n, mu_n in zip(s, alpha, xi, mu)]
    shortfall = [1 + s_n - xi_n - m for s_n, xi_n, m in zip(s, xi, Z_times(theta))]
    A = weighted_gram(data.columns, D)
    for j in range(p):
        A[j][j] += 1
    L = cholesky(A, tolerance=EPSILON)

    def direction(c: Floats) -> Direction:
        rows = zip(shortfall, c, alpha, c[N:] or xi, mu)
        h = [e + c_s / a_n - c_xi / mu_n for e, c_s, a_n, c_xi, mu_n in rows]
        terms = [y_n * (a_n + D_n * h_n) for y_n, a_n, D_n, h_n in zip(y, alpha, D, h)]
        right = times(data.columns, terms)
        right[:p] = plus_multiple(right, -1, theta[:p])
        d_theta = solve_factored(L, right)
        dm = [D_n * (h_n - move) for D_n, h_n, move in zip(D, h, Z_times(d_theta))]
        if len(multipliers) > N:
            dm += [-d for d in dm]
        return d_theta, dm, [(c_n - v * d) / u for c_n, v, d, u in zip(c, slacks, dm, multipliers)]

    return direction


def _room(v: Floats, dv: Floats) -> float:
    """The longest step, up to 1, that keeps v from going below zero."""
    return min([-v_n / d for v_n, d in zip(v, dv) if d < -v_n], default=1.0)


def _snapped(problem: SVMProblem, multipliers: Floats, slacks: Floats) -> Floats:
    """A feasible a in which, of each product, the factor that is vanishing is exactly zero."""
    N = len(problem.y)
    largest = max(multipliers[:N])
    alpha = [
        a_n if a_n > s_n * min(largest, C_n) else 0.0
        for a_n, s_n, C_n in zip(multipliers, slacks, problem.C)
    ]
    for n, (mu_n, xi_n, C_n) in enumerate(zip(multipliers[N:], slacks[N:], problem.C)):
        if mu_n < xi_n * C_n or alpha[n] > C_n:
            alpha[n] = C_n
    return problem.balanced(list(map(mul, alpha, problem.y)))

"""Check a two-class SVM, another's answer to one, or a claim that no hard margin exists.

The labels y are -1 and +1.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from math import dist, exp, fsum, inf, sqrt
from typing import Any, NamedTuple

from ..predictors.one_vs_one import Machine, kernel_of
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import RBF, Custom, Kernel, Linear, Polynomial
from .arithmetic import (
    Bounds,
    IntegerMatrix,
    Number,
    Numbers,
    Rows,
    inner,
    integer_rows,
    integers,
    products,
    require,
    squared_length,
)

Sums = tuple[list[Fraction], Fraction]
_EPSILON = Fraction(1, 2**52)
_MAX_IN_DECIMALS = 100_000  # kernel values: a few seconds


class Measurement(NamedTuple):
    """A model's objective and margins on the data, to within the rounding of its kernel."""

    bounds: Bounds  # on ||beta||^2 / 2 + sum_n C_n hinge(m_n)
    gap: Fraction
    squared_norm: Fraction
    margins: list[Fraction]


def measure_svm(
    model: Machine, alpha: Numbers, X: Rows, y: Sequence[int], C: Numbers, has_intercept: bool
) -> Measurement:
    """The model gives the primal value, and alpha the dual. The hard margin has C_n = inf."""
    require(len(alpha) == len(X), f"there are {len(alpha)} alphas for {len(X)} rows")
    require(all(0 <= a_n <= C_n for a_n, C_n in zip(alpha, C)), "an alpha lies outside [0, C]")
    require(has_intercept or model.intercept == 0, "the model has an intercept, and should not")
    a = [y_n * Fraction(alpha_n) for y_n, alpha_n in zip(y, alpha)]
    feasible = _balanced(a) if has_intercept else a
    f, error, primal_square, dual_square = _scores_and_squares(model, a, feasible, X)
    b = Fraction(model.intercept)
    margins = [y_n * (f_n + b) - error for y_n, f_n in zip(y, f)]  # each at most the true one
    primal, misfit = primal_square / 2, Fraction(0)
    if inf in C:
        # Scaled up by 1 / nearest, the plane meets every constraint. Its claim is that nearest = 1.
        nearest = min(margins)
        require(nearest > 0, "the model does not separate the classes")
        primal = primal / min(nearest, Fraction(1)) ** 2
        misfit = abs(nearest - 1)
    else:
        primal += sum(Fraction(C_n) * (1 - m) for C_n, m in zip(C, margins) if m < 1)
    dual = sum(map(abs, feasible)) - dual_square / 2
    require(primal > 0 and dual <= primal, "the kernel is not positive semidefinite")
    bounds = Bounds(primal, dual, _rule_for(kernel_of(model)).assumptions)
    return Measurement(bounds, max(bounds.gap, misfit), primal_square, margins)


def _scores_and_squares(
    model: Machine, a: Sequence[Fraction], feasible: Sequence[Fraction], X: Rows
) -> tuple[list[Fraction], Fraction, Fraction, Fraction]:
    """beta . phi(x_n); a bound on its error; and upper bounds on ||beta||^2 and on the dual's."""
    if isinstance(model, Hyperplane):
        matrix, (k, e) = IntegerMatrix(X), integers(feasible)
        dual_square = squared_length(matrix.transposed_times(k)) / (matrix.denominator * e) ** 2
        return plane_scores(model, matrix), Fraction(0), squared_length(model.coef), dual_square
    support = [n for n, a_n in enumerate(a) if a_n]
    require(model.weights == [a[n] for n in support], "the model's weights are not alpha y")
    require(model.vectors == [tuple(X[n]) for n in support], "a support vector is not its row")
    f, error = kernel_sums(model.kernel, model.vectors, model.weights, X)
    primal_square = dual_square = inner(a, f) + error * sum(map(abs, a))
    for n in support:  # ||beta - cut phi(x_n)||^2, at the one row that balancing changed
        if cut := a[n] - feasible[n]:
            (k_nn,), _ = kernel_sums(model.kernel, [X[n]], [1], [X[n]])
            dual_square += cut * cut * k_nn - 2 * cut * f[n] + 2 * abs(cut) * error
    return f, error, primal_square, dual_square


def plane_scores(plane: Hyperplane, matrix: IntegerMatrix) -> list[Fraction]:
    """beta . x_n"""
    beta, d = integers(plane.coef)
    return [Fraction(f, d * matrix.denominator) for f in matrix.times(beta)]


def _balanced(a: list[Fraction]) -> list[Fraction]:
    """A dual point needs sum(a) = 0. Take what rounding left over from the largest entry."""
    excess = Fraction(sum(a))
    require(abs(excess) * 2**30 <= sum(map(abs, a)), "the alphas of the classes do not balance")
    n = a.index(max(a) if excess > 0 else min(a))
    require(abs(excess) <= abs(a[n]), "the alphas of the classes do not balance")
    return [*a[:n], a[n] - excess, *a[n + 1 :]]


def kernel_sums(kernel: Kernel, vectors: Rows, a: Numbers, X: Rows) -> Sums:
    """sum_i a_i k(x, vectors_i) for each x, and a bound on the error of each."""
    return _rule_for(kernel).sums(kernel, vectors, a, X)


def _rule_for(kernel: Kernel) -> _KernelRule:
    require(type(kernel) in _RULES, "the checker has no rule for this kernel")
    return _RULES[type(kernel)]


def _polynomial_sums(kernel: Polynomial, vectors: Rows, a: Numbers, X: Rows) -> Sums:
    require(
        kernel.gamma > 0 and kernel.coef0 >= 0 and kernel.degree >= 1,
        "the kernel is not positive semidefinite",
    )
    rows, d = integer_rows([*X, *vectors])
    ((gamma, coef0),), common = integer_rows([[Fraction(kernel.gamma) / d**2, kernel.coef0]])
    K = (
        [(gamma * inner(x, v) + coef0) ** kernel.degree for v in rows[len(X) :]]
        for x in rows[: len(X)]
    )
    return products(K, common**kernel.degree, a), Fraction(0)


def _custom_sums(kernel: Custom, vectors: Rows, a: Numbers, X: Rows) -> Sums:
    values, d = integer_rows([[float(kernel.function(x, v)) for v in vectors] for x in X])
    return products(values, d, a), Fraction(0)


def _rbf_sums(kernel: RBF, vectors: Rows, a: Numbers, X: Rows) -> Sums:
    require(0 < kernel.gamma < inf, "gamma is not positive")
    f = [_rbf_sum(kernel.gamma, vectors, a, x) for x in X]
    # Rounding moves each kernel value by under 5 epsilon, and the sum by 1 more.
    error = 10 * _EPSILON * sum(abs(Fraction(a_i)) for a_i in a) + Fraction(len(a), 2**1074)
    could_fail_a_fit = 1e-7 < error < 1e-4
    if could_fail_a_fit and len(X) * len(a) <= _MAX_IN_DECIMALS:
        return _rbf_sums_in_decimals(kernel.gamma, vectors, a, X), error / 10**20
    return [Fraction(f_n) for f_n in f], error


class _KernelRule(NamedTuple):
    sums: Callable[[Any, Rows, Numbers, Rows], Sums]
    assumptions: tuple[str, ...]  # what the bound on the error rests on


_RULES = {
    Linear: _KernelRule(lambda _, *rest: _polynomial_sums(Polynomial(degree=1), *rest), ()),
    Polynomial: _KernelRule(_polynomial_sums, ()),
    RBF: _KernelRule(
        _rbf_sums, ("math.dist is accurate to 3 units in the last place, and math.exp to 2",)
    ),
    Custom: _KernelRule(
        _custom_sums,
        ("the kernel is positive semidefinite, and the values that it returns are exact",),
    ),
}


def _rbf_sum(gamma: float, vectors: Rows, a: Numbers, x: Numbers) -> float:
    distances = [dist(x, v) for v in vectors]
    return fsum([a_i * exp(-gamma * d * d) for a_i, d in zip(a, distances)])


def _rbf_sums_in_decimals(gamma: float, vectors: Rows, a: Numbers, X: Rows) -> list[Fraction]:
    """With 50 digits, which leaves far under 10^-20 of the error in doubles."""
    with localcontext(Context(prec=50)):
        points = [[*map(_decimal, v)] for v in vectors]
        rate = -_decimal(gamma)
        weights, sums = [*map(_decimal, a)], []
        for row in X:
            x = [*map(_decimal, row)]
            squares = (sum((x_j - v_j) * (x_j - v_j) for x_j, v_j in zip(x, v)) for v in points)
            sums.append(Fraction(sum(a_i * (rate * d).exp() for a_i, d in zip(weights, squares))))
    return sums


def _decimal(value: Number) -> Decimal:
    if isinstance(value, float):
        return Decimal(value)
    return Decimal(value.numerator) / value.denominator


def check_overlap(
    kernel: Kernel, u: Numbers, X: Rows, y: Sequence[int], has_intercept: bool
) -> tuple[str, ...]:
    """Check that sum_n u_n y_n phi(x_n) = 0 with u >= 0, and return what that assumed.

    Then sum_n u_n m_n = 0 for every plane, so no plane has every m_n > 0.
    """
    require(len(u) == len(X), f"there are {len(u)} weights for {len(X)} rows")
    require(min(u) >= 0, "a weight is negative")
    used = [n for n, u_n in enumerate(u) if u_n]
    points = [tuple(X[n]) for n in used]
    a = [y[n] * Fraction(u[n]) for n in used]
    if has_intercept:
        require(sum(a) == 0 and sum(map(abs, a)) == 2, "the weights do not sum to 1 in each class")
    else:
        require(sum(map(abs, a)) == 1, "the weights do not sum to 1")
    if all(sum(a_i for a_i, v in zip(a, points) if v == x) == 0 for x in points):
        return ()  # they cancel point by point, whatever the kernel
    sums, error = kernel_sums(kernel, points, a, points)
    require(not error, "the weighted rows do not cancel")  # rounded values cannot show a zero
    squared_distance = inner(a, sums)
    if isinstance(kernel, Custom):
        size = max(Fraction(float(kernel.function(x, x))) for x in points)
        require(squared_distance * 2**46 <= size, "the weighted rows do not cancel")
        if not squared_distance:
            return _RULES[Custom].assumptions
        blur = f"means {sqrt(abs(squared_distance)):.1e} apart in feature space count as equal"
        return (*_RULES[Custom].assumptions, blur)
    require(squared_distance == 0, "the weighted rows do not cancel")
    return ()


def check_separator(plane: Hyperplane, X: Rows, y: Sequence[int], has_intercept: bool) -> None:
    """Check that every row is strictly on its own side."""
    require(has_intercept or plane.intercept == 0, "the model has an intercept, and should not")
    scores = [f + Fraction(plane.intercept) for f in plane_scores(plane, IntegerMatrix(X))]
    require(
        all(y_n * f > 0 for y_n, f in zip(y, scores)), "the plane does not separate the classes"
    )


Interval = tuple[Fraction, Fraction]


def primal_value(
    model: Machine, X: Rows, y: Sequence[int], C: Numbers
) -> tuple[Interval | None, list[Fraction]]:
    """||beta||^2 / 2 + sum_n C_n hinge(m_n), and the margins.

    For the hard margin the plane is first scaled so that its least margin is 1. It has no value
    unless it separates.
    """
    if isinstance(model, Hyperplane):
        f, error = plane_scores(model, IntegerMatrix(X)), Fraction(0)
        square = squared_length(model.coef)
    else:
        f, error = kernel_sums(model.kernel, model.vectors, model.weights, X)
        square = _squared_norm(model.kernel, model.vectors, model.weights)
    blur = error * sum(abs(Fraction(w)) for w in getattr(model, "weights", []))
    margins = [y_n * (f_n + Fraction(model.intercept)) for y_n, f_n in zip(y, f)]

    def value(sign: int) -> Fraction:
        """With every rounding error in the model's favour, or against it."""
        if inf in C:
            return (square + sign * blur) / 2 / (min(margins) - sign * error) ** 2
        slacks = (
            Fraction(C_n) * max(1 - m + sign * error, Fraction(0)) for C_n, m in zip(C, margins)
        )
        return (square + sign * blur) / 2 + sum(slacks)

    return (None if inf in C and min(margins) <= error else (value(-1), value(1))), margins


def dual_value(alpha: Numbers, kernel: Kernel, X: Rows, y: Sequence[int]) -> Interval:
    """sum_n alpha_n - ||sum_n alpha_n y_n phi(x_n)||^2 / 2, whether or not alpha is feasible."""
    used = [n for n, alpha_n in enumerate(alpha) if alpha_n] or [0]
    a = [y[n] * alpha[n] for n in used]
    vectors = [X[n] for n in used]
    error = Fraction(0) if kernel == Linear() else kernel_sums(kernel, vectors, a, vectors[:1])[1]
    value = sum(Fraction(alpha_n) for alpha_n in alpha) - _squared_norm(kernel, vectors, a) / 2
    blur = error * sum(abs(Fraction(a_n)) for a_n in a) / 2
    return value - blur, value + blur


def _squared_norm(kernel: Kernel, vectors: Rows, a: Numbers) -> Fraction:
    if not vectors:
        return Fraction(0)
    if kernel == Linear():
        matrix, (k, d) = IntegerMatrix(vectors), integers(a)
        return squared_length(matrix.transposed_times(k)) / (matrix.denominator * d) ** 2
    return inner([Fraction(a_n) for a_n in a], kernel_sums(kernel, vectors, a, vectors)[0])


def relative_distance(answer: Interval, optimum: Interval) -> Fraction:
    """A bound on how far an answer is from a positive optimum, relative to the
    larger of the two.
    """
    short = 1 - answer[0] / optimum[1]
    return max(short, 1 - max(optimum[0], Fraction(0)) / answer[1]) if answer[1] > 0 else short

"""What someone else's answer to an SVM is worth: the least and the most that it can be."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import inf

from ..models.machines import Machine
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import AnyKernel, Linear
from .arithmetic import IntegerMatrix, Numbers, Rows, inner, integers, squared_length
from .margin import kernel_sums, plane_scores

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


def dual_value(alpha: Numbers, kernel: AnyKernel, X: Rows, y: Sequence[int]) -> Interval:
    """sum_n alpha_n - ||sum_n alpha_n y_n phi(x_n)||^2 / 2, whether or not alpha is feasible."""
    used = [n for n, alpha_n in enumerate(alpha) if alpha_n] or [0]
    a = [y[n] * alpha[n] for n in used]
    vectors = [X[n] for n in used]
    _, error = kernel_sums(kernel, vectors, a, vectors[:1])
    value = sum(Fraction(alpha_n) for alpha_n in alpha) - _squared_norm(kernel, vectors, a) / 2
    blur = error * sum(abs(Fraction(a_n)) for a_n in a) / 2
    return value - blur, value + blur


def _squared_norm(kernel: AnyKernel, vectors: Rows, a: Numbers) -> Fraction:
    if not vectors:
        return Fraction(0)
    if kernel == Linear():
        matrix, (k, d) = IntegerMatrix(vectors), integers(a)
        return squared_length(matrix.transposed_times(k)) / (matrix.denominator * d) ** 2
    return inner([Fraction(a_n) for a_n in a], kernel_sums(kernel, vectors, a, vectors)[0])


def share_apart(answer: Interval, optimum: Interval) -> Fraction:
    """A bound on how far an answer is from a positive optimum, as a share of the larger."""
    short = 1 - answer[0] / optimum[1]
    return max(short, 1 - max(optimum[0], Fraction(0)) / answer[1]) if answer[1] > 0 else short

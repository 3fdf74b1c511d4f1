"""The words of `refclf.theorems`, and a few more for data of a fixed size."""

from math import prod

from refclf import Hyperplane
from refclf.theorems import (
    assume,
    at_least_zero,
    derivative,
    either,
    positive,
    probability,
    real,
    theorem,
    vector,
)

__all__ = [
    "any_plane",
    "assume",
    "at_least_zero",
    "derivative",
    "distribution",
    "either",
    "is_sum_of_nonnegative",
    "points",
    "positive",
    "probability",
    "real",
    "theorem",
    "vector",
]


def points(N, p):
    return vector("x", N, lambda name: vector(name, p))


def any_plane(p, intercept=True):
    return Hyperplane(vector("beta", p), real("intercept") if intercept else 0)


def distribution(name, size):
    shares = [at_least_zero(f"{name}_{k}") for k in range(size - 1)]
    assume(sum(shares) <= 1)
    return [*shares, 1 - sum(shares)]


def is_sum_of_nonnegative(value, products=(), squares=()):
    """Whether value = sum of products + sum of weight x^2, with no product or weight below zero."""
    products, squares = [list(factors) for factors in products], list(squares)
    total = sum(map(prod, products)) + sum(weight * x * x for weight, x in squares)
    signs_are_known = all(
        all(f >= 0 for f in factors) or any(f == 0 for f in factors) for factors in products
    )
    return value == total and signs_are_known and all(weight >= 0 for weight, _ in squares)

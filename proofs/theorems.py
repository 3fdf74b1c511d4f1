"""Theorems about data of a fixed size, which note that size in the ledger."""

from functools import wraps
from inspect import Signature
from math import prod

from refclf import Hyperplane
from refclf.theorems import assume, at_least_zero, prove, real
from refclf.theorems import vector as _vector

from . import ledger


def theorem(statement):
    """`refclf.theorems.theorem`, with an entry in the ledger."""

    @wraps(statement)
    def test():
        ledger.note(prove(statement), ledger.ALL_REALS)

    test.__signature__ = Signature()
    return test


def vector(name, size, each=real):
    return _vector(name, ledger.size(length=size), each)


def points(N, p):
    return vector("x", ledger.size(N=N), lambda name: vector(name, ledger.size(p=p)))


def any_plane(p, intercept=True):
    return Hyperplane(vector("beta", ledger.size(p=p)), real("intercept") if intercept else 0)


def distribution(name, size):
    shares = [at_least_zero(f"{name}_{k}") for k in range(ledger.size(classes=size) - 1)]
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

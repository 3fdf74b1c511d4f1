"""The words in which a theorem is written. `symbolic` does the work."""

from contextlib import ExitStack
from fractions import Fraction
from functools import wraps
from math import prod
from random import Random
from unittest.mock import patch

from refclf import Hyperplane
from refclf.textbook import kernels, linalg, links, losses

from .symbolic import (
    AT_LEAST_ZERO,
    POSITIVE,
    Impossible,
    Symbol,
    World,
    atom,
    every_path,
    exp,
    log,
    sqrt,
)

_UNROUNDED = {
    "exp": exp,
    "log": log,
    "sqrt": sqrt,
    "log1p": lambda x: log(1 + x),
    "fsum": sum,
    "hypot": lambda *v: sqrt(sum(v_j * v_j for v_j in v)),
    "dist": lambda u, v: sqrt(sum((a - b) * (a - b) for a, b in zip(u, v))),
}


class _Example(World):
    """Small numbers in place of the names, to show that the premises can be met."""

    def __init__(self, random):
        super().__init__([])
        self.random = random

    def choose(self, count):
        return self.random.randrange(count)


def theorem(statement):
    """A test that proves its body, with the functions of `math` replaced by the true ones."""

    @wraps(statement)
    def test():
        theorem.has_premise = False
        with ExitStack() as stack:
            for module in (kernels, linalg, links, losses):
                own = {name: f for name, f in _UNROUNDED.items() if hasattr(module, name)}
                stack.enter_context(patch.multiple(module, **own))
            assert every_path(statement), "no path reaches the end"
            assert not theorem.has_premise or _has_example(statement), (
                "no numbers were found to meet the premises"
            )

    return test


def _has_example(statement):
    random = Random(0)
    for _ in range(30_000):
        World.now = _Example(random)
        try:
            statement()
            return True
        except Impossible:
            pass
    return False


def assume(premise):
    theorem.has_premise = True
    if not premise:
        raise Impossible


def _named(name, signs, examples):
    if isinstance(World.now, _Example):
        return Fraction(World.now.random.choice(examples))
    if signs:
        World.now.learn(atom(name).top, signs)
    return atom(name)


def real(name):
    return _named(name, None, [-1, 0, 0, 1, 1, 2])


def positive(name):
    return _named(name, POSITIVE, [0.5, 1, 2])


def at_least_zero(name):
    return _named(name, AT_LEAST_ZERO, [0, 0.5, 1, 2])


def probability(name):
    """Strictly between 0 and 1."""
    p = _named(name, POSITIVE, [0.25, 0.5])
    if isinstance(p, Symbol):
        World.now.learn((1 - p).top, POSITIVE)
    return p


def either(*options):
    """Each of these in turn."""
    return options[World.now.choose(len(options))]


def vector(name, size, each=real):
    return [each(f"{name}_{j}") for j in range(size)]


def points(N, p):
    return [vector(f"x{n}", p) for n in range(N)]


def any_plane(p, intercept=True):
    return Hyperplane(vector("beta", p), real("intercept") if intercept else 0)


def distribution(name, size):
    shares = [_named(f"{name}_{k}", AT_LEAST_ZERO, [0, 0.25, 0.5]) for k in range(size - 1)]
    assume(sum(shares) <= 1)
    return [*shares, 1 - sum(shares)]


def is_sum_of_nonnegative(value, products=(), squares=()):
    """Whether value = sum of products + sum of weight x^2, with no product or weight below zero."""
    total = sum(map(prod, products)) + sum(weight * x * x for weight, x in squares)
    signs_are_known = all(
        all(f >= 0 for f in factors) or any(f == 0 for f in factors) for factors in products
    )
    return value == total and signs_are_known and all(weight >= 0 for weight, _ in squares)

"""What theorems start from: data, planes, optima, and the one axiom.

For any size, each of these is a few assumptions. On fractions it is built, by refclf where refclf
has a function for it, and those same assumptions are asserted.
"""

from fractions import Fraction
from math import comb, prod

from refclf import Hyperplane
from refclf.textbook import Polynomial, dual_objective, maximal_margin, soft_margin_objective
from refclf.textbook.linalg import plus_multiple
from refclf.theorems import (
    any_rows,
    any_vector,
    assume,
    at_least_zero,
    each_row,
    either,
    positive,
    probability,
    real,
)
from refclf.theorems.core.algebra import as_atom
from refclf.theorems.core.reals import Real, paused
from refclf.theorems.search.searcher import unwatched
from refclf.theorems.sized_words import any_map, each_class, sampled_size

from . import ledger
from .exact import SQUARE, combination, foot, inner, phi, signed, soft, square


def given_that(premise):
    if sampled_size():
        assert premise
    else:
        assume(premise)


# Numbers


def summing_to_one(shares):
    if sampled_size():
        assume(sum(shares) > 0)
        return [share / sum(shares) for share in shares]
    assume(sum(shares) == 1)
    assume(all(share <= 1 for share in shares))
    return shares


def row_distribution(name, each=at_least_zero):
    """A probability for each row."""
    return summing_to_one(each_row(name, each))


def class_distribution(name):
    """A probability for each class."""
    shares = each_class(name, at_least_zero)
    return dict(zip(shares, summing_to_one(list(shares.values()))))


def outcomes(p):
    """N, and the chance of each count of a class among N draws."""
    if not sampled_size():
        return positive("N"), row_distribution("chance"), each_row("k")
    N = sampled_size().rows
    chances = [comb(N, k) * p**k * (1 - p) ** (N - k) for k in range(N + 1)]
    return N, chances, [Fraction(k) for k in range(N + 1)]


def up_to(name, bound):
    """Any real above 0 and at most the bound."""
    if sampled_size():
        return bound * either(1, probability(name))
    assume((x := positive(name)) <= bound)
    return x


# Planes and data


def any_plane(name="beta", intercept=True):
    return Hyperplane(any_vector(name), real(f"{name}_b") if intercept else 0)


def true_plane(name="beta", intercept=True):
    """One whose beta is not zero, so that it really is a plane."""
    plane = any_plane(name, intercept)
    assume(any(plane.coef))
    return plane


def point_on(plane, name):
    if sampled_size():
        return foot(plane, any_vector(name))
    assume(plane.value(x := any_vector(name)) == 0)
    return x


def perpendicular_to(u, name):
    """A vector that is not zero. A theorem that takes one is about p of 2 or more."""
    v = point_on(Hyperplane(u), name)
    assume(any(v))
    return v


def any_row(name):
    """The number of any one row."""
    scores = each_row(name)
    return max(range(len(scores)), key=lambda n: scores[n])


def data_on_the_sides_of(plane):
    """Points off the plane, each labelled by its side."""
    X = each_row("x", any_vector)
    f = [inner(plane.coef, x) + plane.intercept for x in X]
    assume(all(f_n != 0 for f_n in f))
    return X, [1 if f_n > 0 else -1 for f_n in f]


def data_separated_by(plane):
    X, y = data_on_the_sides_of(plane) if sampled_size() else any_rows()
    given_that(plane.separates(X, y))
    return X, y


def separable_data(intercept):
    """For any size these are any data: the `HardMargin` that follows assumes a separating plane."""
    return data_separated_by(any_plane("some", intercept)) if sampled_size() else any_rows()


def balanced_data(intercept):
    """X, y and weights u >= 0 with sum u y x = 0 and, for an intercept, sum u y = 0."""
    X, y = any_rows()
    u = each_row("u", at_least_zero)
    if sampled_size():  # one more row balances the others
        excess = inner(u, y) if intercept else Fraction(1)
        assume(excess != 0)
        X = [*X, [x_j / excess for x_j in combination(signed(u, y), X)]]
        y, u = [*y, -1 if excess > 0 else 1], [*u, abs(excess)]
    given_that(not any(combination(signed(u, y), X)))
    given_that(not intercept or inner(u, y) == 0)
    assume(sum(u) > 0)
    return X, y, u


class Inseparable:
    """Data `X`, `y` that no plane separates; or, with no intercept, none through the origin."""

    def __init__(self, intercept):
        self.X, self.y = balanced_data(intercept)[:2] if sampled_size() else any_rows()
        self.has_intercept = intercept

    def is_not_separated_by(self, plane):
        assert self.has_intercept or plane.intercept == 0
        given_that(not plane.separates(self.X, self.y))


def points_with_no_slack(plane, y):
    Z = each_row("z", any_vector)
    if sampled_size():
        steps = [y_n * xi / square(plane.coef) for y_n, xi in zip(y, plane.slacks(Z, y))]
        Z = [plus_multiple(z, t, plane.coef) for z, t in zip(Z, steps)]
    given_that(has_no_slack(plane, Z, y))
    return Z


def data_with_no_slack(plane):
    y = any_rows()[1]
    return points_with_no_slack(plane, y), y


def bound_on(values, name):
    """Any real above 0 that is at least each of the values."""
    bound = max(values) + at_least_zero(name) if sampled_size() else positive(name)
    given_that(all(value <= bound for value in values))
    return bound


class any_kernel:
    """k(x, z) = phi(x) . phi(z), for any phi. On fractions it is (1 + x . z)^2."""

    def features(self, x):
        return phi(x) if sampled_size() else any_map("phi", x)

    def __call__(self, x, z):
        if sampled_size():
            return Polynomial(2, 1, 1)(x, z)
        return inner(self.features(x), self.features(z))


# Optima, by their definitions. These do not assume that there is one: they say "let it be one".
# Each method adds a premise: the definition, applied to one rival.


def has_no_slack(plane, X, y, kept=None):
    rows = zip(plane.slacks(X, y), kept or [True for _ in y])
    return all(xi == 0 or not is_kept for xi, is_kept in rows)


def _as_fractions(x):
    if isinstance(x, Real):  # perhaps with a squared root in it
        roots = (Fraction(as_atom(f).argument.c) ** (k // 2) for f, k in x.value.powers)
        exact = prod(roots, start=Fraction(x.value.c))
        assert exact == x
        return exact
    return [_as_fractions(v) for v in x] if isinstance(x, list) else x


def _fitted(fit, X, y, *arguments, **keywords):
    assume(len(set(y)) == 2)
    with unwatched():
        arguments = _as_fractions([X, y, *arguments])
        with paused():  # the estimators compute in floats on the way
            return fit(*arguments, **keywords)


class HardMargin:
    """A `plane` that has no slack, and is no longer than any other such. It heeds the rows kept."""

    def __init__(self, X, y, intercept, name="w", kept=None, is_a_plane=True):
        self.X, self.y, self.kept, self.has_intercept = X, y, kept, intercept
        if sampled_size():
            rows = [n for n in range(len(y)) if not kept or kept[n]]
            self.plane = _fitted(
                maximal_margin, [X[n] for n in rows], [y[n] for n in rows], intercept
            )
        else:
            self.plane = any_plane(name, intercept)
        if is_a_plane:  # which `mmc-iff` derives from there being both classes
            given_that(any(self.plane.coef))
        given_that(has_no_slack(self.plane, X, y, kept))

    def is_no_longer_than(self, rival):
        assert self.has_intercept or rival.intercept == 0
        assert has_no_slack(rival, self.X, self.y, self.kept)
        given_that(square(self.plane.coef) <= square(rival.coef))


class SoftMargin:
    """A `plane` whose soft-margin objective is no higher than that of any other."""

    def __init__(self, X, y, lam, intercept=False, name="beta"):
        self.problem, self.has_intercept = (X, y, lam), intercept
        if sampled_size():
            self.plane = _fitted(soft, X, y, lam, intercept).hyperplane_
        else:
            self.plane = any_plane(name, intercept)

    def is_no_worse_than(self, rival):
        assert self.has_intercept or rival.intercept == 0
        X, y, lam = self.problem
        own, other = (soft_margin_objective(f, X, y, lam) for f in (self.plane, rival))
        given_that(own <= other)


def feasible_alpha(y, C, intercept, name="alpha"):
    """0 <= alpha_n <= C and, for an intercept, sum_n alpha_n y_n = 0."""
    alpha = each_row(name, at_least_zero)
    if sampled_size():
        alpha = [min(alpha_n, C) for alpha_n in alpha]
        totals = {c: sum(a for a, y_n in zip(alpha, y) if y_n == c) for c in (-1, 1)}
        if intercept:
            alpha = [a and a * min(totals.values()) / totals[y_n] for a, y_n in zip(alpha, y)]
    given_that(all(alpha_n <= C for alpha_n in alpha))
    given_that(not intercept or inner(alpha, y) == 0)
    return alpha


class BestAlpha:
    """An `alpha` from 0 to C whose dual objective is at least that of any other."""

    def __init__(self, X, y, C, *kernel):
        self.problem, self.C = (X, y, *kernel), C
        if sampled_size():
            self.alpha = _fitted(
                soft, X, y, 1 / (2 * C), False, **(SQUARE if kernel else {})
            ).alpha_
        else:
            self.alpha = feasible_alpha(y, C, intercept=False)

    def is_no_worse_than(self, rival):
        assert all(0 <= alpha_n <= self.C for alpha_n in rival)
        own, other = (dual_objective(alpha, *self.problem) for alpha in (self.alpha, rival))
        given_that(own >= other)


# The axiom


def a_hard_margin_exists(X, y, feasible):
    """The axiom [optimum-exists]: if some plane has no slack, one such plane is the shortest."""
    assert has_no_slack(feasible, X, y)
    if sampled_size():
        ledger.NOTES["axiom"] = True
    return HardMargin(X, y, intercept=True, is_a_plane=False)

"""What theorems start from: data, planes, optima, and the one axiom.

For any size, each of these is a few assumptions. On fractions it is built, by refclf where refclf
has a function for it, and those same assumptions are asserted.
"""

from fractions import Fraction
from itertools import islice
from math import comb, inf, prod

from refclf import Hyperplane
from refclf.textbook import (
    Polynomial,
    dual_objective,
    maximal_margin,
    perceptron_steps,
    soft_margin_objective,
)
from refclf.textbook.linalg import plus_multiple
from refclf.theorems import assume, at_least_zero, either, positive, probability, real
from refclf.theorems.trusted import as_atom, as_real, within

from . import ledger
from .any_size import (
    any_vector,
    each_class,
    each_row,
    features_of,
    sampled_size,
    shown_of_every_row,
)
from .exact import SQUARE, combination, foot, hard, inner, margins, phi, signed, soft, square


def given_that(premise):
    if sampled_size():
        assert premise
    else:
        assume(premise)


# Numbers


def label(name):
    return either(-1, 1)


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
    return dict(enumerate(summing_to_one(list(each_class(name, at_least_zero).values()))))


def outcomes(p):
    """N, and the chance of each count of a class among N draws."""
    if not sampled_size():
        return positive("N"), row_distribution("chance"), each_row("k")
    N = sampled_size().N
    chances = [comb(N, k) * p**k * (1 - p) ** (N - k) for k in range(N + 1)]
    return N, chances, [Fraction(k) for k in range(N + 1)]


def up_to(name, bound):
    """Any real above 0 and at most the bound."""
    if sampled_size():
        x = as_real(bound).value  # a fraction, though perhaps one with a squared root in it
        roots = (Fraction(as_atom(f).argument.c) ** (k // 2) for f, k in x.powers)
        exact = prod(roots, start=x.c)
        assert exact == bound
        return exact * either(Fraction(1), probability(name))
    assume((x := positive(name)) <= bound)
    return x


# Planes and data


def any_plane(name="beta", intercept=True):
    return Hyperplane(any_vector(name), real(f"{name}_b") if intercept else 0)


def true_plane(name="beta", intercept=True):
    """One whose beta is not zero."""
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


def any_rows():
    return each_row("x", any_vector), each_row("y", label)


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
    """That a plane separates them will follow from their having a hard margin."""
    return data_separated_by(any_plane("some", intercept)) if sampled_size() else any_rows()


def balanced_data(intercept):
    """X, y and weights u >= 0 with sum u y x = 0 and, for an intercept, sum u y = 0."""
    X, y = any_rows()
    u = each_row("u", at_least_zero)
    if sampled_size():  # one more row balances the others
        excess = inner(u, y) if intercept else 1
        assume(excess != 0)
        X = [*X, [x_j / excess for x_j in combination(signed(u, y), X)]]
        y, u = [*y, -1 if excess > 0 else 1], [*u, abs(excess)]
    given_that(not any(combination(signed(u, y), X)))
    given_that(not intercept or inner(u, y) == 0)
    assume(sum(u) > 0)
    return X, y, u


def points_with_no_slack(plane, y):
    Z = each_row("z", any_vector)
    if sampled_size():
        steps = [y_n * xi / square(plane.coef) for y_n, xi in zip(y, plane.slacks(Z, y))]
        Z = [plus_multiple(z, t, plane.coef) for z, t in zip(Z, steps)]
    given_that(has_no_slack(plane, Z, y))
    return Z


def moved_points(plane, X):
    """Each goes anywhere. On fractions it goes towards the plane, which keeps them separable."""
    if not sampled_size():
        return each_row("z", any_vector)
    shares = each_row("t", probability)
    return [
        plus_multiple(x, -t * plane.value(x) / square(plane.coef), plane.coef)
        for x, t in zip(X, shares)
    ]


def perceptron_under_way():
    """w; a row x, y with no slack under it; R^2 >= ||x||^2; and k updates, which led to beta."""
    w = true_plane("w", intercept=False)
    if not sampled_size():
        x, y, R2 = any_vector("x"), label("y"), positive("R2")
        assume(y * w.value(x) >= 1 and square(x) <= R2)
        return w.coef, x, y, R2, at_least_zero("k"), any_vector("beta")
    y = each_row("y", label)
    X = points_with_no_slack(w, y)
    steps = list(islice(perceptron_steps(X, y, fit_intercept=False), either(1, 2, 5)))
    return w.coef, X[-1], y[-1], max(map(square, X)), len(steps), steps[-1].plane.coef


class any_kernel:
    """k(x, z) = phi(x) . phi(z), for any phi. On fractions it is (1 + x . z)^2."""

    def features(self, x):
        return phi(x) if sampled_size() else features_of(x)

    def __call__(self, x, z):
        if sampled_size():
            return Polynomial(2, 1, 1)(x, z)
        return inner(self.features(x), self.features(z))


# Optima, by their definitions. These do not assume that there is one: they say "let it be one".


def has_no_slack(plane, X, y, kept=None):
    rows = zip(plane.slacks(X, y), kept or [True for _ in y])
    return all(xi == 0 or not is_kept for xi, is_kept in rows)


def _fitted(fit, X, y, *arguments, **keywords):
    assume(len(set(y)) == 2)
    with within(None):  # the estimators compute in floats on the way
        return fit(X, y, *arguments, **keywords)


class HardMargin:
    """A `plane` that has no slack, and is no longer than any other such. It heeds the rows kept."""

    def __init__(self, X, y, intercept, name="w", kept=None):
        self.X, self.y, self.kept, self.has_intercept = X, y, kept, intercept
        if sampled_size():
            rows = [n for n in range(len(y)) if not kept or kept[n]]
            self.plane = _fitted(
                maximal_margin, [X[n] for n in rows], [y[n] for n in rows], intercept
            )
        else:
            self.plane = any_plane(name, intercept)
        given_that(any(self.plane.coef))  # which follows if there are both classes
        given_that(has_no_slack(self.plane, X, y, kept))

    def is_no_longer_than(self, rival):
        assert self.has_intercept or rival.intercept == 0
        assert has_no_slack(rival, self.X, self.y, self.kept)
        shown_of_every_row(rival)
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
        shown_of_every_row(rival)
        X, y, lam = self.problem
        own, other = (soft_margin_objective(f, X, y, lam) for f in (self.plane, rival))
        assert own == sum(self.plane.slacks(X, y)) + lam * square(self.plane.coef)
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


def best_alpha(X, y, C, rival, *kernel):
    """Any feasible alpha, through the origin, whose dual objective is at least the rival's."""
    assert all(0 <= alpha_n <= C for alpha_n in rival)
    if sampled_size():
        settings = SQUARE if kernel else {}
        alpha = _fitted(soft, X[::-1], y[::-1], 1 / (2 * C), False, **settings).alpha_[::-1]
    else:
        alpha = feasible_alpha(y, C, False, "best")
    given_that(dual_objective(alpha, X, y, *kernel) >= dual_objective(rival, X, y, *kernel))
    return alpha


# The axiom


def optimum_with_multipliers(X, y, C, intercept, feasible=None):
    """The axiom [optimum-exists]: some plane and alpha meet the conditions of Karush, Kuhn and
    Tucker. For the hard margin, C = inf, that takes a `feasible` plane, with no slack.

        beta = sum_n alpha_n y_n x_n, with alpha feasible
        alpha_n = C where m_n < 1, and alpha_n = 0 where m_n > 1
    """
    ledger.NOTES["axiom"] = True
    if inf == C:
        assert feasible
        assert intercept or feasible.intercept == 0
        assert has_no_slack(feasible, X, y)
        shown_of_every_row(feasible)
    if not sampled_size():
        alpha = feasible_alpha(y, C, intercept)
        plane = Hyperplane(combination(signed(alpha, y), X), real("b") if intercept else 0)
    elif inf == C:
        alpha = _fitted(hard, X, y, intercept).alpha_
        plane = _fitted(maximal_margin, X, y, intercept)
    else:
        model = _fitted(soft, X, y, 1 / (2 * C), intercept)
        alpha, plane = model.alpha_, model.hyperplane_
    if sampled_size():
        assert plane.coef == combination(signed(alpha, y), X)
        assert all(0 <= alpha_n <= C for alpha_n in alpha)
        assert not intercept or inner(alpha, y) == 0
    for alpha_n, m in zip(alpha, margins(plane, X, y)):
        given_that(m == 1 or alpha_n == (C if m < 1 else 0))
    return plane, alpha

"""9.1: hyperplanes and the maximal margin classifier, with an intercept."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refclf import Hyperplane, NotSeparableError, hard_margin_threshold
from refclf.textbook import soft_margin_objective

from .exact import EPS, assert_kkt, combination, hard, inner, margins, signed, soft, squared_margin
from .optimality import away, gap_terms, hard_optimum
from .strategies import any_data, overlapping, rationals, separable, vectors, with_plane
from .symbolic import sqrt
from .theorems import (
    any_plane,
    assume,
    either,
    is_sum_of_nonnegative,
    points,
    positive,
    probability,
    real,
    theorem,
    vector,
)

HALF = Fraction(1, 2)


def foot(plane, x):
    """The point of the plane that is nearest to x."""
    t = Fraction(1) * plane.value(x) / inner(plane.coef, plane.coef)
    return [x_j - t * beta_j for x_j, beta_j in zip(x, plane.coef)]


def squared_distance(u, v):
    return sum((a - b) ** 2 for a, b in zip(u, v))


def is_root(value, square):
    """Whether value |value| = square, given a norm, a division and conversions: 4 roundings."""
    return abs(Fraction(value) * abs(Fraction(value)) - square) <= 2 * 4 * EPS * abs(square)


def true_plane(p):
    plane = any_plane(p)
    assume(inner(plane.coef, plane.coef) > 0)
    return plane


def is_shortest(best, alpha, rival, X, y):
    """Whether a rival with no slack on the support vectors has the longer beta, or the same."""
    longer = (inner(rival.coef, rival.coef) - inner(best.coef, best.coef)) / 2
    beyond = [(a, m - 1) for a, m in zip(alpha, margins(rival, X, y))]
    vanishing = [(a, 1 - m) for a, m in zip(alpha, margins(best, X, y))]
    return is_sum_of_nonnegative(longer, beyond + vanishing, [(HALF, d) for d in away(rival, best)])


@theorem
def test_svm_generalises():
    """9.1; holds; proved for all reals, N = 2, p = 2
    The soft margin extends the maximal margin: for a small lam it is that plane.
    """
    X, y, C = points(2, 2), [-1, 1], positive("C")
    w, alpha = hard_optimum(X, y, intercept=True)
    assume(all(alpha_n <= C for alpha_n in alpha))
    other, lam = any_plane(2), 1 / (2 * C)
    excess = C * (soft_margin_objective(other, X, y, lam) - soft_margin_objective(w, X, y, lam))
    vanishing = [(a, 1 - m) for a, m in zip(alpha, margins(w, X, y))]
    squares = [(HALF, d) for d in away(other, w)]
    assert is_sum_of_nonnegative(excess, gap_terms(other, alpha, X, y, C) + vanishing, squares)


@given(separable(), overlapping())
def test_svm_generalises_sampled(apart, mixed):
    assert soft(*apart, hard_margin_threshold(*apart)).hyperplane_ == hard(*apart).hyperplane_
    assert_kkt(soft(*mixed, HALF), *mixed, 1)


@theorem
def test_mmc_needs_linear():
    """9.1; holds; proved for all reals, N = 3, p = 2
    With a point of one class between two of the other, no plane has a positive margin.
    """
    (u, v), plane, t = points(2, 2), any_plane(2), probability("t")
    between = [(1 - t) * a + t * b for a, b in zip(u, v)]
    m = margins(plane, [u, v, between], [1, 1, -1])
    assert (1 - t) * m[0] + t * m[1] + m[2] == 0  # so they cannot all be positive


@given(with_plane(overlapping()))
def test_mmc_needs_linear_sampled(case):
    X, y, plane = case
    assert not plane.separates(X, y)
    with pytest.raises(NotSeparableError):
        hard(X, y)


@theorem
def test_hyperplane_equation():
    """9.1.1; holds in context; proved for all reals, p = 2
    beta_0 + beta.x = 0 describes a flat of one dimension less, provided that beta is not 0.
    """
    plane, (u, v), s = true_plane(2), points(2, 2), real("s")
    u, v = foot(plane, u), foot(plane, v)
    assert plane.value([a + s * (b - a) for a, b in zip(u, v)]) == 0  # it holds whole lines
    # And each line along beta meets it exactly once.
    assert plane.value([a + s * b for a, b in zip(u, plane.coef)]) == s * inner(
        plane.coef, plane.coef
    )


def test_hyperplane_equation_counterexample():
    for x in ([0, 0], [1, 2], [-5, 3]):
        assert (Hyperplane([0, 0]).side(x), Hyperplane([0, 0], 1).side(x)) == (0, 1)  # all, or none


@given(with_plane(any_data()), rationals)
def test_hyperplane_equation_sampled(case, s):
    X, _, plane = case
    u, v = foot(plane, X[0]), foot(plane, X[1])
    assert plane.value([a + s * (b - a) for a, b in zip(u, v)]) == 0  # it holds whole lines
    # And each line along beta meets it exactly once.
    assert (plane.value([a + s * b for a, b in zip(u, plane.coef)]) == 0) == (s == 0)


@theorem
def test_hyperplane_sides():
    """9.1.1; holds; proved for all reals, p = 2
    The sign of beta_0 + beta.x gives the side: a segment crosses the plane only if it changes.
    """
    plane, (u, v), t = any_plane(2), points(2, 2), probability("t")
    side, f = plane.side(u), plane.value([(1 - t) * a + t * b for a, b in zip(u, v)])
    assume(side == plane.side(v))
    assert is_sum_of_nonnegative(
        side * f, [(1 - t, side * plane.value(u)), (t, side * plane.value(v))]
    )


def test_hyperplane_sides_example():
    assert [Hyperplane([1]).side([x]) for x in (-1, -HALF, 0, HALF, 1)] == [-1, -1, 0, 1, 1]


@given(with_plane(any_data()), rationals)
def test_hyperplane_sides_sampled(case, s):
    X, _, plane = case
    assert plane.side([a + s * b for a, b in zip(foot(plane, X[0]), plane.coef)]) == (s > 0) - (
        s < 0
    )
    (u, v), t = X[:2], 1 / (1 + s * s)
    if plane.side(u) == plane.side(v):
        assert plane.side([a + t * (b - a) for a, b in zip(u, v)]) == plane.side(u)


@theorem
def test_separation_combined():
    """9.1.2; holds; proved for all reals, N = 2, p = 2
    f > 0 on one class and f < 0 on the other is the same as y f > 0 on both.
    """
    X, y, plane = points(2, 2), [either(-1, 1), either(-1, 1)], any_plane(2)
    by_class = all(plane.value(x) > 0 if y_n == 1 else plane.value(x) < 0 for x, y_n in zip(X, y))
    assert plane.separates(X, y) == by_class


def test_separation_combined_example():
    assert [Hyperplane([1]).separates([[x]], [1]) for x in (-HALF, 0, HALF)] == [False, False, True]


@given(with_plane(st.one_of(separable(), any_data())))
def test_separation_combined_sampled(case):
    X, y, plane = case
    by_class = all(plane.value(x) > 0 if y_n == 1 else plane.value(x) < 0 for x, y_n in zip(X, y))
    assert plane.separates(X, y) == by_class


@theorem
def test_side_classifier():
    """9.1.2; holds; proved for all reals, p = 2
    Classifying by side gives a linear boundary: the score is affine, and its sign decides.
    """
    plane, (u, v), s = any_plane(2), points(2, 2), real("s")
    f = plane.value(x := [a + s * (b - a) for a, b in zip(u, v)])
    assert f == plane.value(u) + s * (plane.value(v) - plane.value(u))
    assert plane.side(x) * f == abs(f)


@given(separable(), rationals)
def test_side_classifier_sampled(data, s):
    model, (u, v) = hard(*data), data.X[:2]
    between = [a + s * (b - a) for a, b in zip(u, v)]
    f_u, f_v, f = model.decision_function([u, v, between])
    assert f == f_u + s * (f_v - f_u)
    assert model.predict([between]) == [model.hyperplane_.side(between) or -1]


@theorem
def test_infinitely_many():
    """9.1.3; holds; proved for all reals, N = 2, p = 2
    One separator gives infinitely many: shift beta_0 by anything less than the least margin.
    """
    X, y, plane, shift = points(2, 2), [-1, 1], any_plane(2), real("shift")
    assume(all(abs(shift) < m for m in margins(plane, X, y)))
    assert Hyperplane(plane.coef, plane.intercept + shift).separates(X, y)


@given(separable(), st.integers(2, 10**9))
def test_infinitely_many_sampled(data, k):
    plane = hard(*data).hyperplane_
    for shift in (1 - Fraction(1, k), Fraction(1, k) - 1):
        assert Hyperplane(plane.coef, plane.intercept + shift).separates(*data)


@theorem
def test_mmc_farthest():
    """9.1.3; holds in context; proved for all reals, N = 2, p = 2
    The optimal plane is the farthest from the data, among those that separate.
    """
    X, y, rival = points(2, 2), [-1, 1], any_plane(2)
    best, alpha = hard_optimum(X, y, intercept=True)
    assume(not any(rival.slacks(X, y)))  # any separator, scaled so that its margin is 1 / ||beta||
    assert is_shortest(best, alpha, rival, X, y)


def test_mmc_farthest_counterexample():
    X, y, far = [[-1], [1]], [-1, 1], Hyperplane([1], -100)
    assert min(abs(far.signed_distance(x)) for x in X) == 99 > hard(X, y).margin_ == 1


@given(separable(), vectors(4, rationals))
def test_mmc_farthest_sampled(data, nudge):
    best = hard(*data)
    # No |x| is above 6, so this changes no margin by as much as 1.
    rival = Hyperplane(
        [b + d / 500 for b, d in zip(best.coef_, nudge)], best.intercept_ + nudge[3] / 500
    )
    assert rival.separates(*data)
    assert min(squared_distance(x, foot(rival, x)) for x in data.X) <= best.squared_margin_


@given(separable(), st.integers(2, 9))
def test_sv_move(data, k):
    """9.1.3; wrong; refuted, then sampled, in fractions
    Printed: moving a support vector moves the plane. It need not, unless it enters the margin.
    """
    model, X = hard(*data), list(data.X)
    n = model.support_[0]
    X[n] = [a + (b - a) / k for a, b in zip(X[n], foot(model.hyperplane_, X[n]))]
    assert hard(X, data.y).hyperplane_ != model.hyperplane_


def test_sv_move_counterexample():
    y = [-1, 1, 1]
    before, after = hard([[0, 0], [2, -1], [2, 1]], y), hard([[0, 0], [2, -1], [2, 2]], y)
    assert before.alpha_ == [HALF, HALF / 2, HALF / 2] and before.hyperplane_ == after.hyperplane_


@theorem
def test_sv_only():
    """9.1.3; holds; proved for all reals, N = 3, p = 1
    The support vectors alone give the same plane: a rival that heeds only them does no better.
    """
    X, y, rival = points(3, 1), [-1, 1, either(-1, 1)], any_plane(1)
    best, alpha = hard_optimum(X, y, intercept=True)
    support = [n for n in range(3) if alpha[n] > 0]
    assume(support and not any(rival.slacks([X[n] for n in support], [y[n] for n in support])))
    assert is_shortest(best, alpha, rival, X, y)


@given(separable())
def test_sv_only_sampled(data):
    model = hard(*data)
    X, y = ([v[n] for n in model.support_] for v in data)
    assert hard(X, y).hyperplane_ == model.hyperplane_


@theorem
def test_non_sv_move():
    """9.1.3; holds; proved for all reals, N = 3, p = 2
    The other points can go anywhere on their own side of the margin, and the plane stays.
    """
    X, y, rival = points(2, 2), [-1, 1], any_plane(2)
    best, alpha = hard_optimum(X, y, intercept=True)
    X, y = [*X, vector("anywhere", 2)], [*y, either(-1, 1)]
    assume(not any(best.slacks(X, y)) and not any(rival.slacks(X, y)))
    assert is_shortest(best, [*alpha, 0], rival, X, y)


def test_non_sv_move_example():
    planes = [hard([[-1], [1], [t]], [-1, 1, 1]).hyperplane_ for t in (3, 1, HALF)]
    assert planes == [
        Hyperplane([1]),
        Hyperplane([1]),
        Hyperplane([Fraction(4, 3)], Fraction(1, 3)),
    ]


@given(separable(), vectors(3), rationals.map(abs))
def test_non_sv_move_sampled(data, place, beyond):
    model, X = hard(*data), list(data.X)
    base = foot(model.hyperplane_, place[: len(X[0])])
    reach = (1 + beyond) * model.squared_margin_
    for n in set(range(len(X))) - set(model.support_):
        X[n] = [a + data.y[n] * reach * b for a, b in zip(base, model.coef_)]
    assert hard(X, data.y).hyperplane_ == model.hyperplane_


@theorem
def test_mmc_programme():
    """9.1.4; conditional; proved for all reals, p = 2
    If the best M is positive, maximising it at ||beta|| = 1 is minimising ||beta / M||.
    """
    x, y, unit, M = vector("x", 2), either(-1, 1), any_plane(2), positive("M")
    scaled = Hyperplane([beta_j / M for beta_j in unit.coef], unit.intercept / M)
    assert (y * unit.value(x) >= M) == (scaled.slacks([x], [y]) == [0])
    assert inner(scaled.coef, scaled.coef) * M * M == inner(unit.coef, unit.coef)


def test_mmc_programme_counterexample():
    # With one class, beta_0 makes M as large as one likes.
    assert [Hyperplane([1], b).margin([[0]], [1]) for b in (1, 10, 100)] == [1, 10, 100]


@given(with_plane(separable()))
def test_mmc_programme_sampled(case):
    X, y, rival = case
    model = hard(X, y)
    assert_kkt(model, X, y, float("inf"))
    assert squared_margin(rival, X, y) <= model.squared_margin_ == 1 / sum(model.alpha_)


@theorem
def test_mmc_constraint():
    """9.1.4; holds; proved for all reals, p = 2
    With M > 0, every point is on its own side and at least M away.
    """
    plane, x, y, z = true_plane(2), vector("x", 2), either(-1, 1), vector("z", 2)
    z, square = foot(plane, z), inner(plane.coef, plane.coef)  # z is any point of the plane
    (a, b), (u, v) = plane.coef, [x_j - z_j for x_j, z_j in zip(x, z)]
    spare = squared_distance(x, z) * square - plane.value(x) ** 2
    assert is_sum_of_nonnegative(
        spare, squares=[(1, a * v - b * u)]
    )  # none is nearer than |f| / ||beta||
    assert not y * plane.value(x) > 0 or plane.side(x) == y


@given(separable())
def test_mmc_constraint_sampled(data):
    model = hard(*data)
    for x, y_n in zip(*data):
        assert model.hyperplane_.side(x) == y_n
        assert squared_distance(x, foot(model.hyperplane_, x)) >= model.squared_margin_ > 0


@theorem
def test_unit_distance():
    """9.1.4; holds in context; proved for all reals, p = 2
    With ||beta|| = 1, y f(x) is the distance to the plane, for a point on its own side.
    """
    plane, x = true_plane(2), vector("x", 2)
    unit = plane.normalized()
    assert inner(unit.coef, unit.coef) == 1 and unit.value(x) == plane.signed_distance(x)
    assert unit.value(x) ** 2 == squared_distance(x, foot(plane, x))


def test_unit_distance_counterexample():
    assert margins(Hyperplane([1]), [[1]], [-1]) == [-1] != [Hyperplane([1]).signed_distance([1])]


@given(with_plane(any_data()))
def test_unit_distance_sampled(case):
    X, _, plane = case
    unit, length = plane.normalized(), inner(plane.coef, plane.coef)
    for new, old in zip([*unit.coef, unit.intercept], [*plane.coef, plane.intercept]):
        assert is_root(new, Fraction(old * abs(old), length))
    for x in X:
        assert is_root(
            plane.signed_distance(x), plane.side(x) * squared_distance(x, foot(plane, x))
        )


@theorem
def test_m_is_margin():
    """9.1.4; holds in context; proved for all reals, N = 2, p = 2
    The largest M that a plane allows is its least distance to the data.
    """
    X, y, plane = points(2, 2), [-1, 1], true_plane(2)
    length = sqrt(inner(plane.coef, plane.coef))
    spare = [y_n * plane.signed_distance(x) - plane.margin(X, y) for x, y_n in zip(X, y)]
    m = margins(plane, X, y)
    assert [s * length for s in spare] == [m_n - min(m) for m_n in m]  # none below 0, and one at it


def test_m_is_margin_counterexample():
    X, y, plane = [[-1], [1]], [-1, 1], Hyperplane([1])
    assert all(m >= HALF for m in margins(plane, X, y)) and plane.margin(X, y) == 1


@given(separable())
def test_m_is_margin_sampled(data):
    model = hard(*data)
    least = min(squared_distance(x, foot(model.hyperplane_, x)) for x in data.X)
    assert model.squared_margin_ == least
    assert is_root(model.margin_, least) and is_root(model.hyperplane_.margin(*data), least)


@given(any_data(), st.booleans())
def test_mmc_iff(data, intercept):
    """9.1.5; holds in context; sampled, in fractions
    A solution with M > 0 exists exactly when a separator does. One with M <= 0 always exists.
    """
    try:
        assert hard(*data, intercept).hyperplane_.separates(*data)
    except NotSeparableError as error:
        # Every plane then has sum_n u_n m_n = 0, so none separates.
        u = error.weights
        assert min(u) >= 0 and sum(u) == 1 + intercept
        assert not any(combination(signed(u, data.y), data.X))
        assert not intercept or inner(u, data.y) == 0


def test_mmc_iff_counterexample():
    X, y = [[-1], [0], [1]], [1, -1, 1]
    found = {
        (b1, k): Hyperplane([b1], Fraction(k, 4)).margin(X, y)
        for b1 in (-1, 1)
        for k in range(-8, 9)
    }
    assert max(found.values()) == found[1, 2] == found[-1, 2] == -HALF

"""9.1: hyperplanes and the maximal margin classifier, with an intercept."""

from fractions import Fraction

import pytest
from hypothesis import strategies as st

from refclf import Hyperplane, NotSeparableError, hard_margin_threshold

from .exact import EPS, assert_kkt, combination, hard, inner, margins, signed, soft, squared_margin
from .strategies import any_data, for_all, overlapping, rationals, separable, vectors, with_plane

HALF = Fraction(1, 2)


def foot(plane, x):
    """The point of the plane that is nearest to x."""
    t = Fraction(plane.value(x)) / inner(plane.coef, plane.coef)
    return [x_j - t * beta_j for x_j, beta_j in zip(x, plane.coef)]


def squared_distance(u, v):
    return sum((a - b) ** 2 for a, b in zip(u, v))


def is_root(value, square):
    """Whether value |value| = square, given a norm, a division and conversions: 4 roundings."""
    return abs(Fraction(value) * abs(Fraction(value)) - square) <= 2 * 4 * EPS * abs(square)


def test_svm_generalises():
    """9.1; holds; exact on generated cases
    The soft margin extends the maximal margin: it equals it for small lam, and always exists.
    """

    @for_all(separable(), overlapping())
    def _(apart, mixed):
        assert soft(*apart, hard_margin_threshold(*apart)).hyperplane_ == hard(*apart).hyperplane_
        assert_kkt(soft(*mixed, HALF), *mixed, 1)


def test_mmc_needs_linear():
    """9.1; holds; exact on generated cases
    The maximal margin classifier needs classes that a linear boundary separates.
    """

    @for_all(with_plane(overlapping()))
    def _(case):
        X, y, plane = case
        assert not plane.separates(X, y)
        with pytest.raises(NotSeparableError):
            hard(X, y)


def test_hyperplane_equation():
    """9.1.1; conditional; exact on generated cases
    beta_0 + beta.x = 0 describes a flat of one dimension less, provided that beta is not 0.
    """

    @for_all(with_plane(any_data()), rationals)
    def _(case, s):
        X, _, plane = case
        u, v = foot(plane, X[0]), foot(plane, X[1])
        assert plane.value([a + s * (b - a) for a, b in zip(u, v)]) == 0  # it holds whole lines
        # And each line along beta meets it exactly once.
        assert (plane.value([a + s * b for a, b in zip(u, plane.coef)]) == 0) == (s == 0)

    for x in ([0, 0], [1, 2], [-5, 3]):
        assert (Hyperplane([0, 0]).side(x), Hyperplane([0, 0], 1).side(x)) == (0, 1)  # all, or none


def test_hyperplane_sides():
    """9.1.1; holds; exact on generated cases
    The sign of beta_0 + beta.x gives the side: a segment crosses the plane only if it changes.
    """

    @for_all(with_plane(any_data()), rationals)
    def _(case, s):
        X, _, plane = case
        assert plane.side([a + s * b for a, b in zip(foot(plane, X[0]), plane.coef)]) == (s > 0) - (
            s < 0
        )
        (u, v), t = X[:2], 1 / (1 + s * s)
        if plane.side(u) == plane.side(v):
            assert plane.side([a + t * (b - a) for a, b in zip(u, v)]) == plane.side(u)

    assert [Hyperplane([1]).side([x]) for x in (-1, -HALF, 0, HALF, 1)] == [-1, -1, 0, 1, 1]


def test_separation_combined():
    """9.1.2; holds; exact on generated cases
    f > 0 on one class and f < 0 on the other is the same as y f > 0 on both.
    """

    @for_all(with_plane(st.one_of(separable(), any_data())))
    def _(case):
        X, y, plane = case
        by_class = all(
            plane.value(x) > 0 if y_n == 1 else plane.value(x) < 0 for x, y_n in zip(X, y)
        )
        assert plane.separates(X, y) == by_class

    assert [Hyperplane([1]).separates([[x]], [1]) for x in (-HALF, 0, HALF)] == [False, False, True]


def test_side_classifier():
    """9.1.2; holds; exact on generated cases
    Classifying by side gives a linear boundary: the score is affine, and its sign decides.
    """

    @for_all(separable(), rationals)
    def _(data, s):
        model, (u, v) = hard(*data), data.X[:2]
        between = [a + s * (b - a) for a, b in zip(u, v)]
        f_u, f_v, f = model.decision_function([u, v, between])
        assert f == f_u + s * (f_v - f_u)
        assert model.predict([between]) == [model.hyperplane_.side(between) or -1]


def test_infinitely_many():
    """9.1.3; holds; exact on generated cases
    One separator gives infinitely many: shift beta_0 by anything less than the least margin.
    """

    @for_all(separable(), st.integers(2, 10**9))
    def _(data, k):
        plane = hard(*data).hyperplane_
        for shift in (1 - Fraction(1, k), Fraction(1, k) - 1):
            assert Hyperplane(plane.coef, plane.intercept + shift).separates(*data)


def test_mmc_farthest():
    """9.1.3; conditional; exact on generated cases
    The optimal plane is the farthest from the data, among those that separate.
    """

    @for_all(separable(), vectors(4, rationals))
    def _(data, nudge):
        best = hard(*data)
        # No |x| is above 6, so this changes no margin by as much as 1.
        rival = Hyperplane(
            [b + d / 500 for b, d in zip(best.coef_, nudge)], best.intercept_ + nudge[3] / 500
        )
        assert rival.separates(*data)
        assert min(squared_distance(x, foot(rival, x)) for x in data.X) <= best.squared_margin_

    X, y, far = [[-1], [1]], [-1, 1], Hyperplane([1], -100)
    assert min(abs(far.signed_distance(x)) for x in X) == 99 > hard(X, y).margin_ == 1


def test_sv_move():
    """9.1.3; wrong; refuted, then exact on generated cases
    Printed: moving a support vector moves the plane. It need not, unless it enters the margin.
    """
    y = [-1, 1, 1]
    before, after = hard([[0, 0], [2, -1], [2, 1]], y), hard([[0, 0], [2, -1], [2, 2]], y)
    assert before.alpha_ == [HALF, HALF / 2, HALF / 2] and before.hyperplane_ == after.hyperplane_

    @for_all(separable(), st.integers(2, 9))
    def _(data, k):
        model, X = hard(*data), list(data.X)
        n = model.support_[0]
        X[n] = [a + (b - a) / k for a, b in zip(X[n], foot(model.hyperplane_, X[n]))]
        assert hard(X, data.y).hyperplane_ != model.hyperplane_


def test_sv_only():
    """9.1.3; holds; exact on generated cases
    The support vectors alone give the same plane.
    """

    @for_all(separable())
    def _(data):
        model = hard(*data)
        X, y = ([v[n] for n in model.support_] for v in data)
        assert hard(X, y).hyperplane_ == model.hyperplane_


def test_non_sv_move():
    """9.1.3; holds; exact on generated cases
    The other points can go anywhere on their own side of the margin, and the plane stays.
    """

    @for_all(separable(), vectors(3), rationals.map(abs))
    def _(data, place, beyond):
        model, X = hard(*data), list(data.X)
        base, reach = (
            foot(model.hyperplane_, place[: len(X[0])]),
            (1 + beyond) * model.squared_margin_,
        )
        for n in set(range(len(X))) - set(model.support_):
            X[n] = [a + data.y[n] * reach * b for a, b in zip(base, model.coef_)]
        assert hard(X, data.y).hyperplane_ == model.hyperplane_

    planes = [hard([[-1], [1], [t]], [-1, 1, 1]).hyperplane_ for t in (3, 1, HALF)]
    assert planes == [
        Hyperplane([1]),
        Hyperplane([1]),
        Hyperplane([Fraction(4, 3)], Fraction(1, 3)),
    ]


def test_mmc_programme():
    """9.1.4; conditional; exact on generated cases
    Maximising M with ||beta|| = 1 gives the optimal plane, if both classes are there and apart.
    """

    @for_all(with_plane(separable()))
    def _(case):
        X, y, rival = case
        model = hard(X, y)
        assert_kkt(model, X, y, float("inf"))
        assert squared_margin(rival, X, y) <= model.squared_margin_ == 1 / sum(model.alpha_)

    # With one class, beta_0 makes M as large as one likes.
    assert [Hyperplane([1], b).margin([[0]], [1]) for b in (1, 10, 100)] == [1, 10, 100]


def test_mmc_constraint():
    """9.1.4; holds; exact on generated cases
    With M > 0, every point is on its own side and at least M away.
    """

    @for_all(separable())
    def _(data):
        model = hard(*data)
        for x, y_n in zip(*data):
            assert model.hyperplane_.side(x) == y_n
            assert squared_distance(x, foot(model.hyperplane_, x)) >= model.squared_margin_ > 0


def test_unit_distance():
    """9.1.4; conditional; floats within a derived bound
    With ||beta|| = 1, y f(x) is the distance to the plane, for a point on its own side.
    """

    @for_all(with_plane(any_data()))
    def _(case):
        X, _, plane = case
        unit, length = plane.normalized(), inner(plane.coef, plane.coef)
        for new, old in zip([*unit.coef, unit.intercept], [*plane.coef, plane.intercept]):
            assert is_root(new, Fraction(old * abs(old), length))
        for x in X:
            assert is_root(
                plane.signed_distance(x), plane.side(x) * squared_distance(x, foot(plane, x))
            )

    assert margins(Hyperplane([1]), [[1]], [-1]) == [-1] != [Hyperplane([1]).signed_distance([1])]


def test_m_is_margin():
    """9.1.4; conditional; exact on generated cases
    M is the least distance to the plane, at the optimum. A feasible M is only a lower bound.
    """

    @for_all(separable())
    def _(data):
        model = hard(*data)
        least = min(squared_distance(x, foot(model.hyperplane_, x)) for x in data.X)
        assert model.squared_margin_ == least
        assert is_root(model.margin_, least) and is_root(model.hyperplane_.margin(*data), least)

    X, y, plane = [[-1], [1]], [-1, 1], Hyperplane([1])
    assert all(m >= HALF for m in margins(plane, X, y)) and plane.margin(X, y) == 1


def test_mmc_iff():
    """9.1.5; conditional; exact on generated cases
    A solution with M > 0 exists exactly when a separator does. One with M <= 0 always exists.
    """

    @for_all(any_data(), st.booleans())
    def _(data, intercept):
        try:
            assert hard(*data, intercept).hyperplane_.separates(*data)
        except NotSeparableError as error:
            # Every plane then has sum_n u_n m_n = 0, so none separates.
            u = error.weights
            assert min(u) >= 0 and sum(u) == 1 + intercept
            assert not any(combination(signed(u, data.y), data.X))
            assert not intercept or inner(u, data.y) == 0

    X, y = [[-1], [0], [1]], [1, -1, 1]
    found = {
        (b1, k): Hyperplane([b1], Fraction(k, 4)).margin(X, y)
        for b1 in (-1, 1)
        for k in range(-8, 9)
    }
    assert max(found.values()) == found[1, 2] == found[-1, 2] == -HALF

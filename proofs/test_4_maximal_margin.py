"""9.1: hyperplanes and the maximal margin classifier, with an intercept."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refclf import Hyperplane, NotSeparableError, hard_margin_threshold
from refclf.textbook.linalg import norm, plus_multiple
from refclf.theorems import assume, each_row, either, positive, probability, real

from .any_size import any_vector, attained, for_any_size, sampled_size
from .exact import (
    EPS,
    assert_kkt,
    combination,
    foot,
    hard,
    inner,
    margins,
    minus,
    signed,
    soft,
    square,
    squared_margin,
)
from .lemmas import (
    margin_of,
    no_room,
    no_shortcut,
    only_the_margin_counts,
    same_plane,
    scaled_to_no_slack,
    soft_is_hard,
    times,
    widest_unit_plane,
)
from .premises import (
    HardMargin,
    Inseparable,
    SoftMargin,
    a_hard_margin_exists,
    any_rows,
    data_on_the_sides_of,
    data_separated_by,
    given_that,
    has_no_slack,
    point_on,
    points_with_no_slack,
    separable_data,
    true_plane,
    up_to,
)
from .strategies import any_data, overlapping, rationals, separable, vectors, with_plane

HALF = Fraction(1, 2)


def squared_distance(u, v):
    return sum((a - b) ** 2 for a, b in zip(u, v))


def is_root(value, square):
    """Whether value |value| = square, given a norm, a division and conversions: 4 roundings."""
    return abs(Fraction(value) * abs(Fraction(value)) - square) <= 2 * 4 * EPS * abs(square)


@for_any_size
def test_svm_generalises():
    """9.1; holds
    The soft margin extends the maximal margin: once lam <= M^2 / 2 it is that plane.
    """
    X, y = separable_data(intercept=True)
    hard = HardMargin(X, y, intercept=True)
    lam = up_to("lam", margin_of(hard) ** 2 / 2)
    soft = SoftMargin(X, y, lam, intercept=True)
    soft_is_hard(hard, soft, lam)
    same_plane(hard, soft.plane)
    assert soft.plane == hard.plane


@given(separable(), overlapping())
def test_svm_generalises_sampled(apart, mixed):
    assert soft(*apart, hard_margin_threshold(*apart)).hyperplane_ == hard(*apart).hyperplane_
    assert_kkt(soft(*mixed, HALF), *mixed, 1)


@for_any_size
def test_mmc_needs_linear():
    """9.1; holds
    If no plane separates the classes, no plane has a margin M > 0, and each has some slack.
    """
    data, plane = Inseparable(intercept=True), true_plane()
    data.is_not_separated_by(plane)
    assert plane.margin(data.X, data.y) <= 0
    assert not has_no_slack(plane, data.X, data.y)


@given(with_plane(overlapping()))
def test_mmc_needs_linear_sampled(case):
    X, y, plane = case
    assert not plane.separates(X, y)
    with pytest.raises(NotSeparableError):
        hard(X, y)


@for_any_size
def test_hyperplane_equation():
    """9.1.1; holds in context
    If beta is not 0, beta_0 + beta.x = 0 describes a flat of one dimension less than the space.
    """
    plane, x, s = true_plane(), any_vector("x"), real("s")
    u, v = point_on(plane, "u"), point_on(plane, "v")
    assert plane.value(plus_multiple(u, s, minus(v, u))) == 0  # it holds whole lines
    # And each line along beta meets it exactly once.
    there = -(plane.intercept + inner(plane.coef, x)) / square(plane.coef)
    for t in (s, there):
        assert (plane.value(plus_multiple(x, t, plane.coef)) == 0) == (t == there)


def test_hyperplane_equation_counterexample():
    for x in ([0, 0], [1, 2], [-5, 3]):
        assert (Hyperplane([0, 0]).side(x), Hyperplane([0, 0], 1).side(x)) == (0, 1)  # all, or none


@for_any_size
def test_hyperplane_sides():
    """9.1.1; holds
    There are two sides, and a segment keeps off the plane just when its ends have the same sign.
    """
    plane, u, v, t = true_plane(), any_vector("u"), any_vector("v"), probability("t")
    z, s = point_on(plane, "z"), positive("s")
    assert [plane.side(plus_multiple(z, k * s, plane.coef)) for k in (-1, 0, 1)] == [-1, 0, 1]
    if plane.side(u) * plane.side(v) == -1:
        t = plane.value(u) / (plane.value(u) - plane.value(v))
        assert 0 < t < 1
        assert plane.side(plus_multiple(u, t, minus(v, u))) == 0
    elif plane.side(u) == plane.side(v):
        assert plane.side(plus_multiple(u, t, minus(v, u))) == plane.side(u)


def test_hyperplane_sides_example():
    assert [Hyperplane([1]).side([x]) for x in (-1, -HALF, 0, HALF, 1)] == [-1, -1, 0, 1, 1]


@for_any_size
def test_separation_combined():
    """9.1.2; holds
    f > 0 on one class and f < 0 on the other is the same as y f > 0 on both.
    """
    plane, (X, y) = true_plane(), any_rows()
    by_class = all(plane.value(x) > 0 if y_n == 1 else plane.value(x) < 0 for x, y_n in zip(X, y))
    assert plane.separates(X, y) == by_class


def test_separation_combined_example():
    assert [Hyperplane([1]).separates([[x]], [1]) for x in (-HALF, 0, HALF)] == [False, False, True]


@given(with_plane(st.one_of(separable(), any_data())))
def test_separation_combined_sampled(case):
    X, y, plane = case
    by_class = all(plane.value(x) > 0 if y_n == 1 else plane.value(x) < 0 for x, y_n in zip(X, y))
    assert plane.separates(X, y) == by_class


@for_any_size
def test_side_classifier():
    """9.1.2; holds
    Classifying by side gives a linear boundary: the class changes where a line meets the plane.
    """
    plane, d, s = true_plane(), any_vector("d"), real("s")
    z, rate = point_on(plane, "z"), inner(plane.coef, d)
    assert plane.side(plus_multiple(z, s, d)) == (1 if s * rate > 0 else -1 if s * rate < 0 else 0)


@given(separable(), rationals)
def test_side_classifier_sampled(data, s):
    model, (u, v) = hard(*data), data.X[:2]
    between = [a + s * (b - a) for a, b in zip(u, v)]
    f_u, f_v, f = model.decision_function([u, v, between])
    assert f == f_u + s * (f_v - f_u)
    assert model.predict([between]) == [model.hyperplane_.side(between) or -1]


@for_any_size
def test_infinitely_many():
    """9.1.3; holds
    One separator gives infinitely many: shift beta_0 by anything less than the least m_n.
    """
    plane = true_plane()
    X, y = data_separated_by(plane)
    least = min(margins(plane, X, y))
    assert attained(least) > 0
    shifted = Hyperplane(plane.coef, plane.intercept + (shift := least * probability("share")))
    assert shifted.value(point_on(plane, "z")) == shift > 0  # so each is another plane
    assert shifted.separates(X, y)


@given(separable(), st.integers(2, 10**9))
def test_infinitely_many_sampled(data, k):
    plane = hard(*data).hyperplane_
    for shift in (1 - Fraction(1, k), Fraction(1, k) - 1):
        assert Hyperplane(plane.coef, plane.intercept + shift).separates(*data)


@for_any_size
def test_mmc_farthest():
    """9.1.3; holds in context
    No plane that separates the data is farther from its nearest point than the hard margin is.
    """
    rival = true_plane("rival")
    X, y = data_separated_by(rival)
    hard = HardMargin(X, y, intercept=True)
    M = widest_unit_plane(hard, rival)
    assert rival.margin(X, y) <= M == hard.plane.margin(X, y)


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


@for_any_size
def test_sv_move():
    """9.1.3; wrong
    Printed: moving a support vector moves the plane. It need not. But let some rows of class +1
    take one step straight towards the plane, and stop short of it. If one of them is a support
    vector, the margin narrows and the boundary moves.
    """
    X, y = separable_data(intercept=True)
    before = HardMargin(X, y, intercept=True)
    w, left = before.plane, probability("left")  # a support vector that steps has m_n = left
    is_chosen = each_row("is_chosen", lambda name: either(True, False))
    steps = [1 - left if chosen and y_n == 1 else 0 for chosen, y_n in zip(is_chosen, y)]
    moved = [plus_multiple(x, -step / square(w.coef), w.coef) for x, step in zip(X, steps)]
    after = HardMargin(moved, y, intercept=True, name="u")
    u = after.plane
    no_shortcut(after, times(1 / left, w))  # which has no slack on the moved rows
    assert inner(u.coef, w.coef) > 0  # so a row that steps back gains under u too
    no_shortcut(before, u)
    if square(u.coef) <= square(w.coef):
        same_plane(before, u)
    assume(any(step > 0 and m == 1 for step, m in zip(steps, margins(w, X, y))))
    assert square(u.coef) > square(w.coef)  # the margin narrows
    c = real("c")
    if u == times(c, w):  # then class -1 would have c - 1 to spare, and u could shrink
        no_room(after, (c - 1) / 2, u.intercept + (c - 1) / 2)
    assert u != times(c, w)


@given(separable(), st.integers(2, 9))
def test_sv_move_sampled(data, k):
    model, X = hard(*data), list(data.X)
    n = model.support_[0]
    X[n] = [a + (b - a) / k for a, b in zip(X[n], foot(model.hyperplane_, X[n]))]
    assert hard(X, data.y).hyperplane_ != model.hyperplane_


def test_sv_move_counterexample():
    y = [-1, 1, 1]
    before, after = hard([[0, 0], [2, -1], [2, 1]], y), hard([[0, 0], [2, -1], [2, 2]], y)
    assert before.alpha_ == [HALF, HALF / 2, HALF / 2] and before.hyperplane_ == after.hyperplane_


@for_any_size
def test_sv_only():
    """9.1.3; holds
    The support vectors, the rows that lie on the margin, give the same plane by themselves.
    """
    X, y = separable_data(intercept=True)
    hard = HardMargin(X, y, intercept=True)
    is_support = [m == 1 for m in margins(hard.plane, X, y)]
    alone = HardMargin(X, y, intercept=True, name="u", kept=is_support, is_a_plane=False)
    alone.is_no_longer_than(hard.plane)
    only_the_margin_counts(hard, alone.plane)
    assert alone.plane == hard.plane


@given(separable())
def test_sv_only_sampled(data):
    model = hard(*data)
    X, y = ([v[n] for n in model.support_] for v in data)
    assert hard(X, y).hyperplane_ == model.hyperplane_


@for_any_size
def test_non_sv_move():
    """9.1.3; holds
    The rows that are not support vectors can go anywhere that keeps m_n >= 1, and the plane stays.
    """
    X, y = separable_data(intercept=True)
    hard = HardMargin(X, y, intercept=True)
    rows = zip(X, points_with_no_slack(hard.plane, y), margins(hard.plane, X, y))
    after = HardMargin([x if m == 1 else z for x, z, m in rows], y, intercept=True, name="u")
    after.is_no_longer_than(hard.plane)
    only_the_margin_counts(hard, after.plane)
    assert after.plane == hard.plane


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


@for_any_size
def test_mmc_programme():
    """9.1.4; conditional
    If w is the hard margin, then no unit plane allows a larger M than w / ||w||.
    """
    X, y = separable_data(intercept=True)
    hard, rival = HardMargin(X, y, intercept=True), true_plane("rival")
    M = widest_unit_plane(hard, rival)
    assert min(margins(rival, X, y)) / norm(rival.coef) <= M == hard.plane.margin(X, y)


def test_mmc_programme_counterexample():
    # With one class, beta_0 makes M as large as one likes.
    assert [Hyperplane([1], b).margin([[0]], [1]) for b in (1, 10, 100)] == [1, 10, 100]


@given(with_plane(separable()))
def test_mmc_programme_sampled(case):
    X, y, rival = case
    model = hard(X, y)
    assert_kkt(model, X, y, float("inf"))
    assert squared_margin(rival, X, y) <= model.squared_margin_ == 1 / sum(model.alpha_)


@for_any_size
def test_mmc_constraint():
    """9.1.4; holds
    With M > 0, every point is on its own side, and at least M from each point of the plane.
    """
    plane = true_plane()
    (X, y), z = data_separated_by(plane), point_on(plane, "z")
    M = plane.margin(X, y)
    assert attained(M) > 0
    for x, y_n in zip(X, y):
        near = foot(plane, x)
        assert plane.side(x) == y_n
        assert square(minus(x, z)) == square(minus(x, near)) + square(minus(near, z))  # Pythagoras
        assert square(minus(x, z)) >= square(minus(x, near)) >= M * M


@given(separable())
def test_mmc_constraint_sampled(data):
    model = hard(*data)
    for x, y_n in zip(*data):
        assert model.hyperplane_.side(x) == y_n
        assert squared_distance(x, foot(model.hyperplane_, x)) >= model.squared_margin_ > 0


@for_any_size
def test_unit_distance():
    """9.1.4; holds in context
    With ||beta|| = 1, y f(x) is the distance to the plane, for a point on its own side.
    """
    plane, x = true_plane(), any_vector("x")
    unit, near, z = plane.normalized(), foot(plane, x), point_on(plane, "z")
    assert square(unit.coef) == 1
    assert plane.value(near) == 0
    assert square(minus(x, z)) == square(minus(x, near)) + square(minus(near, z))  # none is nearer
    assert unit.value(x) == plane.signed_distance(x) == plane.side(x) * norm(minus(x, near))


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


@for_any_size
def test_m_is_margin():
    """9.1.4; holds in context
    The largest M that a plane allows is its least signed distance to the data.
    """
    (X, y), plane = any_rows(), true_plane()
    M, distances = plane.margin(X, y), [y_n * plane.signed_distance(x) for x, y_n in zip(X, y)]
    assert all(distance >= M for distance in distances)
    assert attained(M) >= min(distances)
    assert attained(min(distances)) >= M
    assert min(distances) == M


def test_m_is_margin_counterexample():
    X, y, plane = [[-1], [1]], [-1, 1], Hyperplane([1])
    assert all(m >= HALF for m in margins(plane, X, y)) and plane.margin(X, y) == 1


@given(separable())
def test_m_is_margin_sampled(data):
    model = hard(*data)
    least = min(squared_distance(x, foot(model.hyperplane_, x)) for x in data.X)
    assert model.squared_margin_ == least
    assert is_root(model.margin_, least) and is_root(model.hyperplane_.margin(*data), least)


@for_any_size
def test_mmc_iff():
    """9.1.5; holds in context
    With both classes, a solution with M > 0 exists exactly when a separator does.
    """
    plane = true_plane()
    if either("from a separator", "to a separator") == "from a separator":
        X, y = data_separated_by(plane)
        assume(-1 in y and 1 in y)
        hard = a_hard_margin_exists(X, y, scaled_to_no_slack(plane, X, y))
        assert any(hard.plane.coef)  # or else beta_0 would be at least 1, and at most -1
        M = widest_unit_plane(hard, rival := true_plane("rival"))
        assert rival.margin(X, y) <= hard.plane.margin(X, y) == M > 0
    else:
        X, y = data_on_the_sides_of(plane) if sampled_size() else any_rows()
        given_that(plane.margin(X, y) > 0)
        assert plane.separates(X, y)


@given(any_data(), st.booleans())
def test_mmc_iff_sampled(data, intercept):
    try:
        assert hard(*data, intercept).hyperplane_.separates(*data)
    except NotSeparableError as error:
        # Every plane then has sum_n u_n m_n = 0, so none separates.
        u = error.weights
        assert min(u) >= 0
        assert sum(u) == 1 + intercept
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

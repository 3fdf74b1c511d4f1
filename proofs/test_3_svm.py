"""4.2.2: support vector machines, through the origin as in the notes."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refclf import (
    Hyperplane,
    NotSeparableError,
    hard_margin_threshold,
    hinge,
    soft_margin_path,
    zero_one_loss,
)
from refclf.textbook import Polynomial, dual_objective, soft_margin_objective

from .exact import (
    assert_kkt,
    combination,
    hard,
    inner,
    margins,
    objective,
    signed,
    soft,
    squared_margin,
)
from .optimality import away, dual_point, gap_terms, hard_optimum, plane_of
from .strategies import (
    any_data,
    dimensions,
    lams,
    nonzero_vectors,
    overlapping,
    rationals,
    separable,
    vectors,
    with_intercept_or_not,
    with_plane,
)
from .theorems import (
    any_plane,
    assume,
    at_least_zero,
    either,
    is_sum_of_nonnegative,
    points,
    positive,
    theorem,
    vector,
)

HALF = Fraction(1, 2)


SQUARE = {"kernel": "poly", "degree": 2, "gamma": 1, "coef0": 1}


def phi(x):
    """A feature map of (1 + x.z)^2. Listing a feature twice stands in for a factor sqrt(2)."""
    return [a * b for a in (1, *x) for b in (1, *x)]


@theorem
def test_sign_rule():
    """4.2.2; conditional; proved for all reals, p = 2
    The sign of x.beta is a label, unless it is zero. Then a tie rule must choose.
    """
    plane, x = any_plane(2, intercept=False), vector("x", 2)
    f = inner(plane.coef, x)
    assert plane.side(x) == (1 if f > 0 else -1 if f < 0 else 0)


def test_sign_rule_counterexample():
    assert soft([[1], [1]], [1, -1], 1, intercept=False).hyperplane_.side([1]) == 0


@given(any_data(), lams)
def test_sign_rule_sampled(data, lam):
    model = soft(*data, lam, intercept=False)
    for x, guess in zip(data.X, model.predict(data.X)):
        assert guess == (model.hyperplane_.side(x) or -1)


@theorem
def test_normal_vector():
    """4.2.2; holds; proved for all reals, p = 2
    beta is perpendicular to the line between two points of the boundary, where f = 0 at both.
    """
    plane, (u, v) = any_plane(2), points(2, 2)
    assert inner(plane.coef, [a - b for a, b in zip(u, v)]) == plane.value(u) - plane.value(v)


@given(with_plane(any_data()))
def test_normal_vector_sampled(case):
    X, _, plane = case
    beta = plane.coef
    u, v = (
        [x_j - Fraction(plane.value(x)) * b / inner(beta, beta) for x_j, b in zip(x, beta)]
        for x in X[:2]
    )
    assert plane.side(u) == plane.side(v) == 0
    assert inner(beta, [a - b for a, b in zip(u, v)]) == 0


@theorem
def test_origin_infinitely_many():
    """4.2.2; conditional; proved for all reals, p = 2
    One separator through the origin gives infinitely many, if p is 2 or more.
    """
    x, y, plane, t = vector("x", 2), either(-1, 1), any_plane(2, intercept=False), positive("t")
    a, b = plane.coef
    turned = Hyperplane([a - t * b, b + t * a])
    assume(plane.separates([x], [y]))
    # A row stays on its side while t is below a positive bound. Take the least over the rows.
    change = y * t * (a * x[1] - b * x[0])
    assume(abs(change) < y * plane.value(x))
    assert y * turned.value(x) == y * plane.value(x) + change > 0
    assert a * turned.coef[1] - b * turned.coef[0] == t * (a * a + b * b)  # a new plane for each t


def test_origin_infinitely_many_counterexample():
    # With p = 1 every beta > 0 separates these points, and they all give the same plane, {0}.
    for beta in (1, 2, 3):
        assert Hyperplane([beta]).separates([[-1], [1]], [-1, 1])
        assert [x for x in range(-3, 4) if Hyperplane([beta]).side([x]) == 0] == [0]


@given(separable(through_origin=True, p=2), st.integers(1, 10**9))
def test_origin_infinitely_many_sampled(data, k):
    a, b = hard(*data, intercept=False).coef_
    # Every margin is at least 1, so a turn that moves each by less keeps them positive.
    turn = Fraction(1, k) / (1 + max(abs(a * x2 - b * x1) for x1, x2 in data.X))
    turned = Hyperplane([a - turn * b, b + turn * a])
    assert turned.separates(*data)
    assert a * turned.coef[1] != b * turned.coef[0]  # another plane, for each k


@theorem
def test_hard_margin_origin():
    """4.2.2; holds in context; proved for all reals, N = 2, p = 2
    A plane that meets the optimality conditions is the widest separator, and the only one.
    """
    X, y, rival = points(2, 2), [-1, 1], any_plane(2, intercept=False)
    best, alpha = hard_optimum(X, y, intercept=False)
    assume(not any(rival.slacks(X, y)))  # any separator, scaled so that its margin is 1 / ||beta||
    longer = (inner(rival.coef, rival.coef) - inner(best.coef, best.coef)) / 2
    beyond = [(a, m - 1) for a, m in zip(alpha, margins(rival, X, y))]
    vanishing = [(a, 1 - m) for a, m in zip(alpha, margins(best, X, y))]
    assert is_sum_of_nonnegative(longer, beyond + vanishing, [(HALF, d) for d in away(rival, best)])


def test_hard_margin_origin_counterexample():
    assert max(Hyperplane([beta]).margin([[1], [2]], [-1, 1]) for beta in (-1, 1)) == -1


@given(with_plane(separable(through_origin=True)))
def test_hard_margin_origin_sampled(case):
    X, y, rival = case
    model = hard(X, y, intercept=False)
    assert_kkt(model, X, y, float("inf"))
    assert model.squared_margin_ == squared_margin(model.hyperplane_, X, y) > 0
    assert model.squared_margin_ >= squared_margin(Hyperplane(rival.coef), X, y)


@theorem
def test_hard_needs_separable():
    """4.2.2; holds in context; proved for all reals, N = 3, p = 2
    If the rows balance at the origin, no plane through it has gamma > 0.
    """
    X, y, plane = points(2, 2), [-1, 1], any_plane(2, intercept=False)
    u = vector("u", 2, positive)
    X.append([-x_j for x_j in combination(signed(u, y), X)])  # so the three rows balance at 0
    assert inner([*u, 1], margins(plane, X, [*y, 1])) == 0  # and the margins cannot all be positive


def test_hard_needs_separable_counterexample():
    gammas = {beta: Hyperplane([beta]).margin([[1], [2]], [-1, 1]) for beta in (-1, 1)}
    assert gammas == {1: -1, -1: -2}  # the printed programme happily returns beta = 1


@given(with_plane(overlapping()))
def test_hard_needs_separable_sampled(case):
    X, y, rival = case
    with pytest.raises(NotSeparableError) as refusal:
        hard(X, y, intercept=False)
    assert inner(refusal.value.weights, margins(Hyperplane(rival.coef), X, y)) == 0


@theorem
def test_soft_objective():
    """4.2.2; holds in context; proved for all reals, N = 2, p = 2
    For lam > 0 at most one beta is best: midway between any two is better than their mean.
    """
    X, y, lam = points(2, 2), [-1, 1], positive("lam")
    f, g = (Hyperplane(vector(name, 2)) for name in "fg")
    middle = Hyperplane([(a + b) / 2 for a, b in zip(f.coef, g.coef)])
    saved = sum(soft_margin_objective(h, X, y, lam) for h in (f, g)) - 2 * soft_margin_objective(
        middle, X, y, lam
    )
    bends = [[a + b - 2 * c] for a, b, c in zip(*(h.slacks(X, y) for h in (f, g, middle)))]
    assert is_sum_of_nonnegative(saved, bends, [(lam / 2, d) for d in away(f, g)])


def test_soft_objective_counterexample():
    assert [sum(Hyperplane([beta]).slacks([[1]], [1])) for beta in (1, 2, 3)] == [
        0,
        0,
        0,
    ]  # lam = 0


@given(with_plane(any_data()), lams)
def test_soft_objective_sampled(case, lam):
    X, y, rival = case
    model = soft(X, y, lam, intercept=False)
    away = [a - b for a, b in zip(rival.coef, model.coef_)]
    assert model.objective_ == objective(model.hyperplane_, X, y, lam)
    assert objective(Hyperplane(rival.coef), X, y, lam) >= model.objective_ + lam * inner(
        away, away
    )


@theorem
def test_soft_tradeoff():
    """4.2.2; holds; proved for all reals, N = 2, p = 2
    As lam grows, ||beta|| never rises and the total slack never falls.
    """
    X, y, lam, more = points(2, 2), [-1, 1], positive("lam"), positive("more")
    f, g = (Hyperplane(vector(name, 2)) for name in "fg")
    # If f is best at lam and g at lam + more, neither of these is negative.
    first = soft_margin_objective(g, X, y, lam) - soft_margin_objective(f, X, y, lam)
    second = soft_margin_objective(f, X, y, lam + more) - soft_margin_objective(g, X, y, lam + more)
    assert more * (inner(f.coef, f.coef) - inner(g.coef, g.coef)) == first + second
    assert more * (sum(g.slacks(X, y)) - sum(f.slacks(X, y))) == (lam + more) * first + lam * second


@given(any_data(), lams, lams, st.booleans())
def test_soft_tradeoff_sampled(data, lam, more, intercept):
    before, after = soft(*data, lam, intercept), soft(*data, lam + more, intercept)
    assert inner(after.coef_, after.coef_) <= inner(before.coef_, before.coef_)
    assert sum(after.slacks_) >= sum(before.slacks_)


@theorem
def test_slack_form():
    """4.2.2; holds; proved for all reals, N = 2, p = 2
    Minimising ||beta||^2 + sum(xi) / lam under the constraints gives the same beta.
    """
    X, y, plane, lam = points(2, 2), [-1, 1], any_plane(2, intercept=False), positive("lam")
    xi, least = vector("xi", 2, at_least_zero), plane.slacks(X, y)
    for m, xi_n, least_n in zip(margins(plane, X, y), xi, least):
        assume(m >= 1 - xi_n)
        assert xi_n >= least_n >= 0 and m >= 1 - least_n  # the hinge is the least feasible slack
    assert (
        inner(plane.coef, plane.coef) + sum(least) / lam
        == soft_margin_objective(plane, X, y, lam) / lam
    )


@given(with_plane(any_data()), lams, vectors(20, rationals.map(abs)))
def test_slack_form_sampled(case, lam, spare):
    X, y, rival = case
    model, rival = soft(X, y, lam, intercept=False), Hyperplane(rival.coef)
    assert all(
        m >= 1 - xi and xi >= 0 for m, xi in zip(margins(model.hyperplane_, X, y), model.slacks_)
    )
    least = inner(model.coef_, model.coef_) + sum(model.slacks_) / lam
    assert least == model.objective_ / lam
    feasible = [xi + more for xi, more in zip(rival.slacks(X, y), spare)]
    assert least <= inner(rival.coef, rival.coef) + sum(feasible) / lam


@theorem
def test_soft_limit():
    """4.2.2; wrong; refuted, then proved for all reals, N = 3, p = 2
    The notes expect beta_soft to tend to beta_hard. It reaches beta_hard / M, at a lam > 0.
    """
    X, y, C = points(3, 2), [-1, 1, 1], positive("C")
    w, alpha = hard_optimum(X, y, intercept=False)
    assume(all(alpha_n <= C for alpha_n in alpha))  # that is, lam = 1 / (2 C) is small enough
    other, lam = any_plane(2, intercept=False), 1 / (2 * C)
    excess = C * (soft_margin_objective(other, X, y, lam) - soft_margin_objective(w, X, y, lam))
    vanishing = [(a, 1 - m) for a, m in zip(alpha, margins(w, X, y))]
    squares = [(HALF, d) for d in away(other, w)]
    assert is_sum_of_nonnegative(excess, gap_terms(other, alpha, X, y, C) + vanishing, squares)


def test_soft_limit_counterexample():
    X, y = [[2], [-2]], [1, -1]
    assert hard(X, y, intercept=False).hyperplane_.normalized().coef == [1]
    assert all(soft(X, y, Fraction(4, 10**k), intercept=False).coef_ == [HALF] for k in range(9))


@given(with_intercept_or_not(), st.integers(2, 10**9))
def test_soft_limit_sampled(case, k):
    X, y, intercept = case
    limit, threshold = hard(X, y, intercept), hard_margin_threshold(X, y, intercept)
    w, M2 = limit.coef_, limit.squared_margin_
    # M w is the unit vector that solves the notes' programme, so w = beta_hard / M.
    assert M2 * inner(w, w) == 1 and squared_margin(limit.hyperplane_, X, y) == M2
    # The soft margin is w exactly at the threshold and below, and at no lam above.
    assert threshold >= (M2 if intercept else M2 / 2) > 0
    for lam in (threshold, threshold / k):
        assert soft(X, y, lam, intercept).hyperplane_ == limit.hyperplane_
    assert soft(X, y, threshold * (1 + Fraction(1, k)), intercept).coef_ != w


@theorem
def test_slack_vanishes():
    """4.2.2; holds; proved for all reals, N = 2, p = 2
    If w separates with no slack, the best total slack is at most lam ||w||^2, so it goes to zero.
    """
    X, y, lam = points(2, 2), [-1, 1], positive("lam")
    w, f = (Hyperplane(vector(name, 2)) for name in "wf")
    assume(not any(w.slacks(X, y)))
    worse = soft_margin_objective(w, X, y, lam) - soft_margin_objective(f, X, y, lam)
    assume(worse >= 0)  # as it is if f is best
    room = lam * inner(w.coef, w.coef) - sum(f.slacks(X, y))
    assert is_sum_of_nonnegative(room, [[worse]], [(lam, beta_j) for beta_j in f.coef])


@given(separable(through_origin=True), st.integers(1, 1000))
def test_slack_vanishes_sampled(data, k):
    path = soft_margin_path(*data, fit_intercept=False)
    assert path.threshold == hard_margin_threshold(*data, fit_intercept=False)
    assert not any(path.at(path.threshold / k).slacks(*data))
    assert any(path.at(path.threshold + Fraction(1, k)).slacks(*data))


@theorem
def test_slack_positive():
    """4.2.2; holds; proved for all reals, p = 2
    A slack is positive exactly when its point is inside the margin, and then it is 1 - m.
    """
    x, y, plane = vector("x", 2), either(-1, 1), any_plane(2)
    (xi,), (m,) = plane.slacks([x], [y]), margins(plane, [x], [y])
    assert xi == 1 - m > 0 if m < 1 else xi == 0


def test_slack_positive_example():
    assert [hinge(m) for m in (0, HALF, 1, 1 + HALF, 2)] == [1, HALF, 0, 0, 0]


@given(with_plane(any_data()))
def test_slack_positive_sampled(case):
    X, y, plane = case
    assert plane.slacks(X, y) == [1 - m if m < 1 else 0 for m in margins(plane, X, y)]


@theorem
def test_slack_above_one():
    """4.2.2; conditional; proved for all reals, p = 2
    A mistake has slack above 1 if it is off the plane. On the plane its slack is just 1.
    """
    x, y, plane = vector("x", 2), either(-1, 1), any_plane(2)
    (xi,) = plane.slacks([x], [y])
    assert (xi > 1) == (plane.side(x) == -y)
    assert (xi == 1) == (plane.side(x) == 0)


def test_slack_above_one_counterexample():
    model = soft([[1], [1]], [1, -1], 1, intercept=False)
    assert model.slacks_ == [1, 1] and model.score([[1], [1]], [1, -1]) == HALF


@given(with_plane(any_data()))
def test_slack_above_one_sampled(case):
    X, y, plane = case
    assert [xi > 1 for xi in plane.slacks(X, y)] == [plane.side(x) == -y_n for x, y_n in zip(X, y)]


@theorem
def test_slack_sum():
    """4.2.2; holds; proved for all reals, N = 2, p = 2
    The sum of slacks totals the margin violations, and so bounds the number of mistakes.
    """
    X, y, plane = points(2, 2), [-1, 1], any_plane(2)
    mistakes = [zero_one_loss(plane.side(x), y_n) for x, y_n in zip(X, y)]
    assert sum(plane.slacks(X, y)) == sum(1 - m for m in margins(plane, X, y) if m < 1)
    assert all(xi >= mistake for xi, mistake in zip(plane.slacks(X, y), mistakes))


@given(any_data(), lams)
def test_slack_sum_sampled(data, lam):
    model = soft(*data, lam, intercept=False)
    assert sum(model.slacks_) == sum(1 - m for m in margins(model.hyperplane_, *data) if m < 1)
    assert sum(model.slacks_) >= sum(map(zero_one_loss, model.predict(data.X), data.y))


@theorem
def test_representer():
    """4.2.2; holds; proved for all reals, N = 2, p = 2
    Where the duality gap is zero, so is each of its terms, and beta = sum_n alpha_n y_n x_n.
    """
    X, y, plane, C = points(2, 2), [-1, 1], any_plane(2, intercept=False), positive("C")
    alpha = dual_point(y, intercept=False)
    assume(all(alpha_n <= C for alpha_n in alpha))
    gap = C * soft_margin_objective(plane, X, y, 1 / (2 * C)) - dual_objective(alpha, X, y)
    squares = [(HALF, d) for d in away(plane, plane_of(alpha, X, y))]
    assert is_sum_of_nonnegative(gap, gap_terms(plane, alpha, X, y, C), squares)


@given(any_data(), lams)
def test_representer_sampled(data, lam):
    model = soft(*data, lam, intercept=False)
    assert model.coef_ == combination(signed(model.alpha_, data.y), data.X)
    assert_kkt(model, *data, 1 / (2 * lam))


@theorem
def test_alpha_only_if():
    """4.2.2; holds; proved for all reals, p = 2
    Where a row's term of the duality gap is zero, alpha_n > 0 only if m_n <= 1.
    """
    x = vector("x", 2)
    y = either(-1, 1)
    plane = any_plane(2)
    C = positive("C")
    alpha = positive("alpha")
    ((first, second),) = gap_terms(plane, [alpha], [x], [y], C)
    assume(first == 0 or second == 0)
    assert y * plane.value(x) <= 1


@given(any_data(), lams, st.booleans())
def test_alpha_only_if_sampled(data, lam, intercept):
    model = soft(*data, lam, intercept)
    assert model.support_ and all(margins(model.hyperplane_, *data)[n] <= 1 for n in model.support_)


@theorem
def test_alpha_iff():
    """4.2.2; wrong; refuted, then proved for all reals, p = 2
    Printed: m_n <= 1 also implies alpha_n != 0. Only m_n < 1 does, and then alpha_n = C.
    """
    x = vector("x", 2)
    y = either(-1, 1)
    plane = any_plane(2)
    C = positive("C")
    alpha = at_least_zero("alpha")
    ((first, second),), m = gap_terms(plane, [alpha], [x], [y], C), y * plane.value(x)
    # The row's term of the duality gap is zero in exactly these cases.
    assert (first == 0 or second == 0) == (m == 1 or alpha == (C if m < 1 else 0))


def test_alpha_iff_counterexample():
    X, y = [[1, 0], [-1, -1]], [1, -1]  # independent points, so alpha is unique
    model = soft(X, y, HALF, intercept=False)
    assert margins(model.hyperplane_, X, y) == [1, 1] and model.alpha_ == [1, 0]


@given(any_data(), lams)
def test_alpha_iff_sampled(data, lam):
    model = soft(*data, lam, intercept=False)
    for alpha, m in zip(model.alpha_, margins(model.hyperplane_, *data)):
        assert m == 1 or alpha == (1 / (2 * lam) if m < 1 else 0)


@theorem
def test_kernel_representer():
    """4.2.2; holds; proved for all reals, N = 2, p = 2, degree 2
    In feature space beta = sum_n alpha_n y_n phi(x_n), with alpha solved afresh.
    """
    X, y, alpha = points(2, 2), [-1, 1], vector("alpha", 2)
    mapped = [phi(x) for x in X]
    beta = combination(signed(alpha, y), mapped)
    # The dual with the kernel is the plain dual of the features, to which `representer` applies.
    assert dual_objective(alpha, X, y, Polynomial(2, 1, 1)) == sum(alpha) - inner(beta, beta) / 2
    assert dual_objective(alpha, mapped, y) == sum(alpha) - inner(beta, beta) / 2


def test_kernel_representer_example():
    xor = [[1, 1], [-1, -1], [1, -1], [-1, 1]], [-1, -1, 1, 1]
    assert soft(*xor, HALF, False).alpha_ == [1] * 4
    assert soft(*xor, HALF, False, **SQUARE).alpha_ == [Fraction(1, 8)] * 4


@given(any_data(), lams)
def test_kernel_representer_sampled(data, lam):
    mapped, alpha = [phi(x) for x in data.X], soft(*data, lam, False, **SQUARE).alpha_
    assert soft(mapped, data.y, lam, False).coef_ == combination(signed(alpha, data.y), mapped)


@theorem
def test_kernel_prediction():
    """4.2.2; wrong; refuted, then proved for all reals, N = 2, p = 2, degree 2
    Printed: the prediction is sum_n alpha_n y_n k(x, x_n). It is the sign of that sum.
    """
    X, y, alpha, x = points(2, 2), [-1, 1], vector("alpha", 2), vector("x", 2)
    plane = plane_of(alpha, [phi(x_n) for x_n in X], y)
    total = inner(signed(alpha, y), Polynomial(2, 1, 1).row(x, X))
    assert plane.value(phi(x)) == total
    assert plane.side(phi(x)) * total == abs(total)


def test_kernel_prediction_counterexample():
    model = soft([[1], [-1]], [1, -1], HALF, intercept=False)
    assert (model.predict([[2]]), model.decision_function([[2]])) == ([1], [2])


@given(dimensions.flatmap(lambda p: st.tuples(any_data(p), nonzero_vectors(p))), lams)
def test_kernel_prediction_sampled(case, lam):
    (X, y), x = case
    model, k = soft(X, y, lam, False, **SQUARE), Polynomial(degree=2, coef0=1)
    total = inner(signed(model.alpha_, y), [k(x, x_n) for x_n in X])
    assert total == inner(phi(x), combination(signed(model.alpha_, y), [*map(phi, X)]))
    assert model.decision_function([x]) == [total]
    assert model.predict([x]) == [1 if total > 0 else -1]

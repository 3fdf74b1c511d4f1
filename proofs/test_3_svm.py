"""4.2.2: support vector machines, through the origin as in the notes."""

from fractions import Fraction

import pytest
from hypothesis import strategies as st

from refclf import (
    Hyperplane,
    NotSeparableError,
    hard_margin_threshold,
    hinge,
    soft_margin_path,
    zero_one_loss,
)
from refclf.kernels import Polynomial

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
from .strategies import (
    any_data,
    dimensions,
    for_all,
    lams,
    nonzero_vectors,
    overlapping,
    rationals,
    separable,
    vectors,
    with_intercept_or_not,
    with_plane,
)

HALF = Fraction(1, 2)
SQUARE = {"kernel": "poly", "degree": 2, "gamma": 1, "coef0": 1}


def phi(x):
    """A feature map of (1 + x.z)^2. Listing a feature twice stands in for a factor sqrt(2)."""
    return [a * b for a in (1, *x) for b in (1, *x)]


def test_sign_rule():
    """4.2.2; conditional; exact on generated cases
    The sign of x.beta is a label, unless it is zero. Then a tie rule must choose.
    """

    @for_all(any_data(), lams)
    def _(data, lam):
        model = soft(*data, lam, intercept=False)
        for x, guess in zip(data.X, model.predict(data.X)):
            assert guess == (model.hyperplane_.side(x) or -1)

    assert soft([[1], [1]], [1, -1], 1, intercept=False).hyperplane_.side([1]) == 0


def test_normal_vector():
    """4.2.2; holds; exact on generated cases
    beta is perpendicular to the line between any two points of the boundary.
    """

    @for_all(with_plane(any_data()))
    def _(case):
        X, _, plane = case
        beta = plane.coef
        u, v = (
            [x_j - Fraction(plane.value(x)) * b / inner(beta, beta) for x_j, b in zip(x, beta)]
            for x in X[:2]
        )
        assert plane.side(u) == plane.side(v) == 0
        assert inner(beta, [a - b for a, b in zip(u, v)]) == 0


def test_origin_infinitely_many():
    """4.2.2; conditional; exact on generated cases
    There are infinitely many separators, if one passes through the origin and p is 2 or more.
    """

    @for_all(separable(through_origin=True, p=2), st.integers(1, 10**9))
    def _(data, k):
        a, b = hard(*data, intercept=False).coef_
        # Every margin is at least 1, so a turn that moves each by less keeps them positive.
        turn = Fraction(1, k) / (1 + max(abs(a * x2 - b * x1) for x1, x2 in data.X))
        turned = Hyperplane([a - turn * b, b + turn * a])
        assert turned.separates(*data)
        assert a * turned.coef[1] != b * turned.coef[0]  # another plane, for each k

    assert hard([[1], [2]], [-1, 1]).hyperplane_.separates([[1], [2]], [-1, 1])
    with pytest.raises(NotSeparableError):
        hard([[1], [2]], [-1, 1], intercept=False)
    assert all(Hyperplane([beta]).side([0]) == 0 for beta in (1, 2, 3))  # for p = 1 all are {0}


def test_hard_margin_origin():
    """4.2.2; conditional; exact on generated cases
    Maximising gamma over unit beta gives the widest separator, if there is any.
    """

    @for_all(with_plane(separable(through_origin=True)))
    def _(case):
        X, y, rival = case
        model = hard(X, y, intercept=False)
        assert_kkt(model, X, y, float("inf"))
        assert model.squared_margin_ == squared_margin(model.hyperplane_, X, y) > 0
        assert model.squared_margin_ >= squared_margin(Hyperplane(rival.coef), X, y)

    assert max(Hyperplane([beta]).margin([[1], [2]], [-1, 1]) for beta in (-1, 1)) == -1


def test_hard_needs_separable():
    """4.2.2; conditional; exact on generated cases
    The hard margin needs separable data, once gamma > 0 is demanded. As printed it does not.
    """

    @for_all(with_plane(overlapping()))
    def _(case):
        X, y, rival = case
        with pytest.raises(NotSeparableError) as refusal:
            hard(X, y, intercept=False)
        assert inner(refusal.value.weights, margins(Hyperplane(rival.coef), X, y)) == 0

    gammas = {beta: Hyperplane([beta]).margin([[1], [2]], [-1, 1]) for beta in (-1, 1)}
    assert gammas == {1: -1, -1: -2}  # the printed programme happily returns beta = 1


def test_soft_objective():
    """4.2.2; conditional; exact on generated cases
    For lam > 0 one beta is best: any other costs at least lam times its squared distance more.
    """

    @for_all(with_plane(any_data()), lams)
    def _(case, lam):
        X, y, rival = case
        model = soft(X, y, lam, intercept=False)
        away = [a - b for a, b in zip(rival.coef, model.coef_)]
        assert model.objective_ == objective(model.hyperplane_, X, y, lam)
        assert objective(Hyperplane(rival.coef), X, y, lam) >= model.objective_ + lam * inner(
            away, away
        )

    assert [sum(Hyperplane([beta]).slacks([[1]], [1])) for beta in (1, 2, 3)] == [
        0,
        0,
        0,
    ]  # lam = 0


def test_soft_tradeoff():
    """4.2.2; holds; exact on generated cases
    As lam grows, ||beta|| never rises and the total slack never falls.
    """

    @for_all(any_data(), lams, lams, st.booleans())
    def _(data, lam, more, intercept):
        before, after = soft(*data, lam, intercept), soft(*data, lam + more, intercept)
        assert inner(after.coef_, after.coef_) <= inner(before.coef_, before.coef_)
        assert sum(after.slacks_) >= sum(before.slacks_)


def test_slack_form():
    """4.2.2; holds; exact on generated cases
    Minimising ||beta||^2 + sum(xi) / lam under the constraints gives the same beta.
    """

    @for_all(with_plane(any_data()), lams, vectors(12, rationals.map(abs)))
    def _(case, lam, spare):
        X, y, rival = case
        model, rival = soft(X, y, lam, intercept=False), Hyperplane(rival.coef)
        assert all(
            m >= 1 - xi and xi >= 0
            for m, xi in zip(margins(model.hyperplane_, X, y), model.slacks_)
        )
        least = inner(model.coef_, model.coef_) + sum(model.slacks_) / lam
        assert least == model.objective_ / lam
        feasible = [xi + more for xi, more in zip(rival.slacks(X, y), spare)]
        assert least <= inner(rival.coef, rival.coef) + sum(feasible) / lam


def test_soft_limit():
    """4.2.2; wrong; refuted, then exact on generated cases
    Printed: beta_soft tends to the unit vector beta_hard. It reaches beta_hard / M, at a lam > 0.
    """
    X, y = [[2], [-2]], [1, -1]
    assert hard(X, y, intercept=False).hyperplane_.normalized().coef == [1]
    assert all(soft(X, y, Fraction(4, 10**k), intercept=False).coef_ == [HALF] for k in range(9))

    @for_all(with_intercept_or_not(), st.integers(2, 10**9))
    def _(case, k):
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


def test_slack_vanishes():
    """4.2.2; holds; exact on generated cases
    On separable data the slacks go to zero with lam. They are zero from the threshold down.
    """

    @for_all(separable(through_origin=True), st.integers(1, 1000))
    def _(data, k):
        path = soft_margin_path(*data, fit_intercept=False)
        assert path.threshold == hard_margin_threshold(*data, fit_intercept=False)
        assert not any(path.at(path.threshold / k).slacks(*data))
        assert any(path.at(path.threshold + Fraction(1, k)).slacks(*data))


def test_slack_positive():
    """4.2.2; holds; exact on generated cases
    A slack is positive exactly when its point is inside the margin, and then it is 1 - m.
    """

    @for_all(with_plane(any_data()))
    def _(case):
        X, y, plane = case
        assert plane.slacks(X, y) == [1 - m if m < 1 else 0 for m in margins(plane, X, y)]

    assert [hinge(m) for m in (0, HALF, 1, 1 + HALF, 2)] == [1, HALF, 0, 0, 0]


def test_slack_above_one():
    """4.2.2; conditional; exact on generated cases
    A mistake has slack above 1 if it is off the plane. On the plane its slack is just 1.
    """

    @for_all(with_plane(any_data()))
    def _(case):
        X, y, plane = case
        assert [xi > 1 for xi in plane.slacks(X, y)] == [
            plane.side(x) == -y_n for x, y_n in zip(X, y)
        ]

    model = soft([[1], [1]], [1, -1], 1, intercept=False)
    assert model.slacks_ == [1, 1] and model.score([[1], [1]], [1, -1]) == HALF


def test_slack_sum():
    """4.2.2; holds; exact on generated cases
    The sum of slacks totals the margin violations, and so bounds the number of mistakes.
    """

    @for_all(any_data(), lams)
    def _(data, lam):
        model = soft(*data, lam, intercept=False)
        assert sum(model.slacks_) == sum(1 - m for m in margins(model.hyperplane_, *data) if m < 1)
        assert sum(model.slacks_) >= sum(map(zero_one_loss, model.predict(data.X), data.y))


def test_representer():
    """4.2.2; holds; exact on generated cases
    beta_soft = sum_n alpha_n y_n x_n, with each alpha from 0 to C.
    """

    @for_all(any_data(), lams)
    def _(data, lam):
        model = soft(*data, lam, intercept=False)
        assert model.coef_ == combination(signed(model.alpha_, data.y), data.X)
        assert_kkt(model, *data, 1 / (2 * lam))


def test_alpha_only_if():
    """4.2.2; holds; exact on generated cases
    alpha_n is not zero only if m_n <= 1.
    """

    @for_all(any_data(), lams, st.booleans())
    def _(data, lam, intercept):
        model = soft(*data, lam, intercept)
        assert model.support_ and all(
            margins(model.hyperplane_, *data)[n] <= 1 for n in model.support_
        )


def test_alpha_iff():
    """4.2.2; wrong; refuted, then exact on generated cases
    Printed: m_n <= 1 also implies alpha_n != 0. Only m_n < 1 does, and then alpha_n = C.
    """
    X, y = [[1, 0], [-1, -1]], [1, -1]  # independent points, so alpha is unique
    model = soft(X, y, HALF, intercept=False)
    assert margins(model.hyperplane_, X, y) == [1, 1] and model.alpha_ == [1, 0]

    @for_all(any_data(), lams)
    def _(data, lam):
        model = soft(*data, lam, intercept=False)
        for alpha, m in zip(model.alpha_, margins(model.hyperplane_, *data)):
            assert m == 1 or alpha == (1 / (2 * lam) if m < 1 else 0)


def test_kernel_representer():
    """4.2.2; holds; exact on generated cases
    In feature space beta = sum_n alpha_n y_n phi(x_n), with alpha solved afresh.
    """

    @for_all(any_data(), lams)
    def _(data, lam):
        mapped, alpha = [phi(x) for x in data.X], soft(*data, lam, False, **SQUARE).alpha_
        assert soft(mapped, data.y, lam, False).coef_ == combination(signed(alpha, data.y), mapped)

    xor = [[1, 1], [-1, -1], [1, -1], [-1, 1]], [-1, -1, 1, 1]
    assert soft(*xor, HALF, False).alpha_ == [1] * 4
    assert soft(*xor, HALF, False, **SQUARE).alpha_ == [Fraction(1, 8)] * 4


def test_kernel_prediction():
    """4.2.2; wrong; refuted, then exact on generated cases
    Printed: the prediction is sum_n alpha_n y_n k(x, x_n). It is the sign of that sum.
    """
    model = soft([[1], [-1]], [1, -1], HALF, intercept=False)
    assert (model.predict([[2]]), model.decision_function([[2]])) == ([1], [2])

    @for_all(dimensions.flatmap(lambda p: st.tuples(any_data(p), nonzero_vectors(p))), lams)
    def _(case, lam):
        (X, y), x = case
        model, k = soft(X, y, lam, False, **SQUARE), Polynomial(degree=2, coef0=1)
        total = inner(signed(model.alpha_, y), [k(x, x_n) for x_n in X])
        assert total == inner(phi(x), combination(signed(model.alpha_, y), [*map(phi, X)]))
        assert model.decision_function([x]) == [total]
        assert model.predict([x]) == [1 if total > 0 else -1]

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
from refclf.textbook import Polynomial, kernel_score, soft_margin_objective
from refclf.textbook.linalg import norm
from refclf.theorems import at_least_zero, positive, real

from .any_size import any_vector, attained, each_row, for_any_size, termwise
from .exact import (
    SQUARE,
    assert_kkt,
    combination,
    hard,
    inner,
    margins,
    minus,
    objective,
    phi,
    signed,
    soft,
    square,
    squared_margin,
)
from .lemmas import (
    best_alpha_and_its_plane,
    duality_gap,
    margin_of,
    plus,
    soft_is_hard,
    soft_margin_and_best_alpha,
    times,
    widest_unit_plane,
)
from .premises import (
    HardMargin,
    Inseparable,
    SoftMargin,
    any_kernel,
    any_plane,
    any_rows,
    data_separated_by,
    has_no_slack,
    perpendicular_to,
    point_on,
    separable_data,
    true_plane,
    up_to,
)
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

HALF = Fraction(1, 2)


@for_any_size
def test_sign_rule():
    """4.2.2; conditional
    The sign of x.beta is a label, unless it is zero. Then a tie rule must choose.
    """
    plane = true_plane(intercept=False)
    for x in (any_vector("x"), point_on(plane, "z")):
        f = inner(plane.coef, x)
        assert plane.side(x) == (1 if f > 0 else -1 if f < 0 else 0)


def test_sign_rule_counterexample():
    assert soft([[1], [1]], [1, -1], 1, intercept=False).hyperplane_.side([1]) == 0


@given(any_data(), lams)
def test_sign_rule_sampled(data, lam):
    model = soft(*data, lam, intercept=False)
    for x, guess in zip(data.X, model.predict(data.X)):
        assert guess == (model.hyperplane_.side(x) or -1)


@for_any_size
def test_normal_vector():
    """4.2.2; holds
    beta is perpendicular to the line between any two points of the boundary.
    """
    plane, u, v = any_plane(), any_vector("u"), any_vector("v")
    assert (plane.value(u) == 0) == (inner(plane.coef, u) == -plane.intercept)
    assert inner(plane.coef, minus(u, v)) == plane.value(u) - plane.value(v)  # 0, if both are 0


@for_any_size
def test_origin_infinitely_many():
    """4.2.2; conditional
    If p is 2 or more, each small turn of a separator through the origin is another separator.
    """
    plane = true_plane(intercept=False)
    (X, y), d = data_separated_by(plane), Hyperplane(perpendicular_to(plane.coef, "d"))
    least, most = min(margins(plane, X, y)), sum(abs(m) for m in margins(d, X, y))
    assert attained(least) > 0
    assert termwise(most) >= 0
    t, other = up_to("t", least / (1 + most)), real("other")
    # This point is on the plane that is turned by t, and on no other of them.
    z = plus(times(t * square(d.coef), plane), -square(plane.coef), d).coef
    assert plus(plane, t, d).value(z) == 0
    assert (plus(plane, other, d).value(z) == 0) == (other == t)
    assert plus(plane, t, d).separates(X, y)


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


@for_any_size
def test_hard_margin_origin():
    """4.2.2; holds in context
    If w is the hard margin, then w / ||w||, and no other unit vector, has the largest gamma.
    """
    X, y = separable_data(intercept=False)
    hard, rival = HardMargin(X, y, intercept=False), true_plane("rival", intercept=False)
    M = widest_unit_plane(hard, rival)
    assert min(margins(rival, X, y)) / norm(rival.coef) <= M == hard.plane.margin(X, y)


def test_hard_margin_origin_counterexample():
    assert max(Hyperplane([beta]).margin([[1], [2]], [-1, 1]) for beta in (-1, 1)) == -1


@given(with_plane(separable(through_origin=True)))
def test_hard_margin_origin_sampled(case):
    X, y, rival = case
    model = hard(X, y, intercept=False)
    assert_kkt(model, X, y, float("inf"))
    assert model.squared_margin_ == squared_margin(model.hyperplane_, X, y) > 0
    assert model.squared_margin_ >= squared_margin(Hyperplane(rival.coef), X, y)


@for_any_size
def test_hard_needs_separable():
    """4.2.2; holds in context
    If no plane through the origin separates the data, none has gamma > 0, and each has some slack.
    """
    data, plane = Inseparable(intercept=False), true_plane(intercept=False)
    data.is_not_separated_by(plane)
    assert plane.margin(data.X, data.y) <= 0
    assert not has_no_slack(plane, data.X, data.y)


def test_hard_needs_separable_counterexample():
    gammas = {beta: Hyperplane([beta]).margin([[1], [2]], [-1, 1]) for beta in (-1, 1)}
    assert gammas == {1: -1, -1: -2}  # the printed programme happily returns beta = 1


@given(with_plane(overlapping()))
def test_hard_needs_separable_sampled(case):
    X, y, rival = case
    with pytest.raises(NotSeparableError) as refusal:
        hard(X, y, intercept=False)
    assert inner(refusal.value.weights, margins(Hyperplane(rival.coef), X, y)) == 0


@for_any_size
def test_soft_objective():
    """4.2.2; holds in context
    For lam > 0 one beta minimises the objective, and any other is worse by lam ||other - beta||^2.
    Weaker form: beta is made from an alpha that maximises the dual, which is taken to exist.
    """
    (X, y), lam, other = any_rows(), positive("lam"), any_plane("other", intercept=False)
    alpha, beta = best_alpha_and_its_plane(X, y, 1 / (2 * lam))
    gap = duality_gap(other, alpha, X, y, 1 / (2 * lam))
    assert gap >= square(minus(other.coef, beta.coef)) / 2
    least, value = (soft_margin_objective(f, X, y, lam) for f in (beta, other))
    assert value >= least + lam * square(minus(other.coef, beta.coef))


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


@for_any_size
def test_soft_tradeoff():
    """4.2.2; holds
    As lam grows, ||beta|| never rises and the total slack never falls.
    """
    (X, y), lam, more = any_rows(), positive("lam"), positive("more")
    before, after = SoftMargin(X, y, lam, name="f"), SoftMargin(X, y, lam + more, name="g")
    before.is_no_worse_than(after.plane)
    after.is_no_worse_than(before.plane)
    assert square(after.plane.coef) <= square(before.plane.coef)
    assert sum(after.plane.slacks(X, y)) >= sum(before.plane.slacks(X, y))


@given(any_data(), lams, lams, st.booleans())
def test_soft_tradeoff_sampled(data, lam, more, intercept):
    before, after = soft(*data, lam, intercept), soft(*data, lam + more, intercept)
    assert inner(after.coef_, after.coef_) <= inner(before.coef_, before.coef_)
    assert sum(after.slacks_) >= sum(before.slacks_)


@for_any_size
def test_slack_form():
    """4.2.2; holds
    The soft margin, with its slacks, minimises ||beta||^2 + sum(xi) / lam under the constraints.
    """
    (X, y), lam, rival = any_rows(), positive("lam"), any_plane("rival", intercept=False)
    soft = SoftMargin(X, y, lam)
    beta, own = soft.plane, soft.plane.slacks(X, y)
    assert all(xi >= 0 and m >= 1 - xi for xi, m in zip(own, margins(beta, X, y)))
    # These are all the xi with xi >= 0 and m >= 1 - xi.
    xi = [max(1 - m, 0) + e for m, e in zip(margins(rival, X, y), each_row("e", at_least_zero))]
    assert termwise(sum(xi)) >= sum(rival.slacks(X, y))
    soft.is_no_worse_than(rival)
    assert square(beta.coef) + sum(own) / lam <= square(rival.coef) + sum(xi) / lam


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


@for_any_size
def test_soft_limit():
    """4.2.2; wrong
    The notes expect beta_soft to tend to beta_hard. It is beta_hard / M once lam <= M^2 / 2.
    """
    X, y = separable_data(intercept=False)
    hard = HardMargin(X, y, intercept=False)
    M, beta_hard = margin_of(hard), hard.plane.normalized()
    lam = up_to("lam", M * M / 2)
    soft = SoftMargin(X, y, lam)
    soft_is_hard(hard, soft, lam)
    assert soft.plane == times(1 / M, beta_hard)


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


@for_any_size
def test_slack_vanishes():
    """4.2.2; holds
    If w has no slack, the soft margin's total slack is at most lam ||w||^2, which goes to zero.
    """
    X, y = separable_data(intercept=False)
    w, lam = HardMargin(X, y, intercept=False).plane, positive("lam")
    soft = SoftMargin(X, y, lam)
    soft.is_no_worse_than(w)
    assert lam * square(soft.plane.coef) >= 0
    assert sum(soft.plane.slacks(X, y)) <= lam * square(w.coef)


@given(separable(through_origin=True), st.integers(1, 1000))
def test_slack_vanishes_sampled(data, k):
    path = soft_margin_path(*data, fit_intercept=False)
    assert path.threshold == hard_margin_threshold(*data, fit_intercept=False)
    assert not any(path.at(path.threshold / k).slacks(*data))
    assert any(path.at(path.threshold + Fraction(1, k)).slacks(*data))


@for_any_size
def test_slack_positive():
    """4.2.2; holds
    A slack is positive exactly when its point is inside the margin, and then it is 1 - m.
    """
    (X, y), plane = any_rows(), any_plane()
    for xi, m in zip(plane.slacks(X, y), margins(plane, X, y)):
        assert xi == 1 - m > 0 if m < 1 else xi == 0


def test_slack_positive_example():
    assert [hinge(m) for m in (0, HALF, 1, 1 + HALF, 2)] == [1, HALF, 0, 0, 0]


@for_any_size
def test_slack_above_one():
    """4.2.2; conditional
    A mistake has slack above 1 if it is off the plane. On the plane its slack is just 1.
    """
    (X, y), plane = any_rows(), any_plane()
    for xi, x, y_n in zip(plane.slacks(X, y), X, y):
        assert (xi == 1) == (plane.side(x) == 0)
        assert (xi > 1) == (plane.side(x) == -y_n)


def test_slack_above_one_counterexample():
    model = soft([[1], [1]], [1, -1], 1, intercept=False)
    assert model.slacks_ == [1, 1] and model.score([[1], [1]], [1, -1]) == HALF


@for_any_size
def test_slack_sum():
    """4.2.2; holds
    The sum of slacks totals the margin violations, and so bounds the number of mistakes.
    """
    (X, y), plane = any_rows(), any_plane()
    mistakes = sum(zero_one_loss(plane.side(x), y_n) for x, y_n in zip(X, y))
    assert termwise(sum(plane.slacks(X, y))) >= mistakes
    assert termwise(sum(plane.slacks(X, y))) == sum(max(1 - m, 0) for m in margins(plane, X, y))


@given(any_data(), lams)
def test_slack_sum_sampled(data, lam):
    model = soft(*data, lam, intercept=False)
    assert sum(model.slacks_) == sum(1 - m for m in margins(model.hyperplane_, *data) if m < 1)
    assert sum(model.slacks_) >= sum(map(zero_one_loss, model.predict(data.X), data.y))


@for_any_size
def test_representer():
    """4.2.2; holds
    The soft margin's beta is sum_n alpha_n y_n x_n, for any alpha that maximises the dual.
    Weaker form: an alpha that maximises the dual is taken to exist.
    """
    (X, y), C = any_rows(), positive("C")
    plane, alpha = soft_margin_and_best_alpha(X, y, C)
    assert plane.coef == combination(signed(alpha, y), X)


@given(any_data(), lams)
def test_representer_sampled(data, lam):
    model = soft(*data, lam, intercept=False)
    assert model.coef_ == combination(signed(model.alpha_, data.y), data.X)
    assert_kkt(model, *data, 1 / (2 * lam))


@for_any_size
def test_alpha_only_if():
    """4.2.2; holds
    If alpha maximises the dual, then alpha_n != 0 only where m_n <= 1.
    """
    X, y = any_rows()
    plane, alpha = soft_margin_and_best_alpha(X, y, positive("C"))
    assert all(alpha_n == 0 or m <= 1 for alpha_n, m in zip(alpha, margins(plane, X, y)))


@given(any_data(), lams, st.booleans())
def test_alpha_only_if_sampled(data, lam, intercept):
    model = soft(*data, lam, intercept)
    assert model.support_ and all(margins(model.hyperplane_, *data)[n] <= 1 for n in model.support_)


@for_any_size
def test_alpha_iff():
    """4.2.2; wrong
    Printed: m_n <= 1 also implies alpha_n != 0. Only m_n < 1 does, and then alpha_n = C.
    """
    (X, y), C = any_rows(), positive("C")
    plane, alpha = soft_margin_and_best_alpha(X, y, C)
    assert all(m >= 1 or alpha_n == C for alpha_n, m in zip(alpha, margins(plane, X, y)))


def test_alpha_iff_counterexample():
    X, y = [[1, 0], [-1, -1]], [1, -1]  # independent points, so alpha is unique
    model = soft(X, y, HALF, intercept=False)
    assert margins(model.hyperplane_, X, y) == [1, 1] and model.alpha_ == [1, 0]


@given(any_data(), lams)
def test_alpha_iff_sampled(data, lam):
    model = soft(*data, lam, intercept=False)
    for alpha, m in zip(model.alpha_, margins(model.hyperplane_, *data)):
        assert m == 1 or alpha == (1 / (2 * lam) if m < 1 else 0)


@for_any_size
def test_kernel_representer():
    """4.2.2; holds
    In feature space beta = sum_n alpha_n y_n phi(x_n), for any alpha that maximises k's dual.
    Weaker form: an alpha that maximises the dual is taken to exist, and phi has finitely many
    features.
    """
    (X, y), C, k = any_rows(), positive("C"), any_kernel()
    plane, alpha = soft_margin_and_best_alpha(X, y, C, k)
    assert plane.coef == combination(signed(alpha, y), [k.features(x) for x in X])


def test_kernel_representer_example():
    xor = [[1, 1], [-1, -1], [1, -1], [-1, 1]], [-1, -1, 1, 1]
    assert soft(*xor, HALF, False).alpha_ == [1] * 4
    assert soft(*xor, HALF, False, **SQUARE).alpha_ == [Fraction(1, 8)] * 4


@given(any_data(), lams)
def test_kernel_representer_sampled(data, lam):
    mapped, alpha = [phi(x) for x in data.X], soft(*data, lam, False, **SQUARE).alpha_
    assert soft(mapped, data.y, lam, False).coef_ == combination(signed(alpha, data.y), mapped)


@for_any_size
def test_kernel_prediction():
    """4.2.2; wrong
    Printed: the prediction is sum_n alpha_n y_n k(x, x_n). It is the sign of that sum.
    """
    (X, y), alpha, x, k = any_rows(), each_row("alpha"), any_vector("new"), any_kernel()
    plane = Hyperplane(combination(signed(alpha, y), [k.features(x_n) for x_n in X]), real("b"))
    score = kernel_score(x, alpha, X, y, k, plane.intercept)
    assert termwise(plane.value(k.features(x))) == score
    assert plane.side(k.features(x)) == (1 if score > 0 else -1 if score < 0 else 0)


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

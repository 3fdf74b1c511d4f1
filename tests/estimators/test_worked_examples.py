"""Small problems whose answers are known exactly."""

from fractions import Fraction as F
from math import log

import pytest
from pytest import approx

from refclf import (
    ConvergenceWarning,
    DataWarning,
    HardMarginSVM,
    Hyperplane,
    InputError,
    LinearDiscriminant,
    LogisticRegression,
    NotSeparableError,
    Perceptron,
    SeparationError,
    SoftMarginSVM,
    datasets,
    hard_margin_threshold,
    soft_margin_path,
    verify,
)
from refclf.estimators.base import model_of

SQUARE = {"kernel": "poly", "degree": 2, "gamma": 1, "coef0": 1}


def example(name):
    data = datasets.load(name, exact=True)
    return data.X, data.y


@pytest.mark.parametrize(
    ("name", "intercept", "plane", "squared_margin", "threshold", "alpha"),
    [
        ("islr-9-3", True, ([-2, 2], 1), F(1, 8), F(1, 5), None),
        (
            "islr-9-3",
            False,
            ([F(-5, 2), 3], 0),
            F(4, 61),
            F(2, 39),
            [0, F(39, 4), 0, 0, 0, F(11, 2), 0],
        ),
        ("origin", False, ([F(1, 2), F(1, 4)], 0), F(16, 5), F(8, 3), [F(1, 8), 0, F(3, 16), 0]),
        (
            "origin",
            True,
            ([F(6, 13), F(4, 13)], F(-1, 13)),
            F(13, 4),
            F(13, 4),
            [F(2, 13), 0, F(2, 13), 0],
        ),
        ("square", True, ([1, 0], -1), 1, 2, None),
    ],
)
def test_hard_margins_match_exact_answers(name, intercept, plane, squared_margin, threshold, alpha):
    X, y = example(name)
    model = HardMarginSVM(exact=True, fit_intercept=intercept).fit(X, y)
    assert (model.hyperplane_, model.squared_margin_) == (Hyperplane(*plane), squared_margin)
    assert model.alpha_ == (alpha or model.alpha_)
    assert sum(model.alpha_) == 1 / F(squared_margin)
    assert (
        hard_margin_threshold(X, y, intercept)
        == soft_margin_path(X, y, intercept).threshold
        == threshold
    )
    rounded = HardMarginSVM(fit_intercept=intercept).fit(X, y)
    assert [*rounded.coef_, rounded.intercept_] == approx([*plane[0], plane[1]], abs=1e-12)


@pytest.mark.parametrize(
    ("name", "intercept", "lam", "plane", "alpha", "objective"),
    [
        (
            "islr-9-3",
            True,
            F(1, 2),
            ([F(-8, 13), F(14, 13)], F(-11, 13)),
            [0, 1, F(9, 13), 0, F(9, 13), 1, 0],
            F(34, 13),
        ),
        ("origin", False, 4, ([F(3, 8), F(1, 4)], 0), [F(1, 8), 0, F(1, 8), 0], F(19, 16)),
        ("square", True, 4, ([F(1, 2), 0], F(-1, 2)), [F(1, 8)] * 4, 3),
        ("nonseparable", True, F(1, 10), ([1, -1], 1), [3, 3, 0, 5, 1], F(11, 5)),
    ],
)
def test_soft_margins_match_exact_answers(name, intercept, lam, plane, alpha, objective):
    X, y = example(name)
    model = SoftMarginSVM(lam=lam, exact=True, fit_intercept=intercept).fit(X, y)
    assert (model.hyperplane_, model.alpha_, model.objective_) == (
        Hyperplane(*plane),
        alpha,
        objective,
    )
    assert {
        type(v) for v in (*model.coef_, *model.alpha_, *model.slacks_, model.gap_, model.objective_)
    } == {F}
    for solver in ("smo", "interior-point"):
        rounded = SoftMarginSVM(lam=lam, fit_intercept=intercept, solver=solver).fit(X, y)
        assert [*rounded.alpha_, rounded.intercept_] == approx([*alpha, plane[1]], abs=1e-12)
        assert rounded.support_ == model.support_
        assert model_of(rounded).result[0].solver == solver


def test_a_kernel_separates_xor():
    X, y = example("xor")
    for intercept in (True, False):
        model = HardMarginSVM(exact=True, fit_intercept=intercept, **SQUARE).fit(X, y)
        assert (model.alpha_, model.squared_margin_, model.decision_function([[3, 5]])) == (
            [F(1, 8)] * 4,
            2,
            [-15],
        )
    soft = SoftMarginSVM(lam=8, exact=True, **SQUARE).fit(X, y)
    assert (soft.alpha_, soft.objective_, soft.intercept_) == ([F(1, 16)] * 4, 3, 0)


@pytest.mark.parametrize(
    ("X", "y", "intercept", "weights", "named"),
    [
        (*example("xor"), True, [F(1, 2)] * 4, "rows 0, 1 is also a weighted mean of rows 2, 3"),
        (*example("nonseparable"), True, [F(1, 2), F(1, 2), 0, 1, 0], "row 3 is also .* rows 0, 1"),
        ([[1], [2]], [-1, 1], False, [F(2, 3), F(1, 3)], "rows 0, 1 balance at the origin"),
        ([[1], [0], [1]], [0, 0, 1], True, [1, 0, 1], "row 0 is also a weighted mean of row 2"),
    ],
)
def test_overlap_comes_with_the_known_weights(X, y, intercept, weights, named):
    with pytest.raises(NotSeparableError, match=named) as refusal:
        HardMarginSVM(fit_intercept=intercept).fit(X, y)
    assert refusal.value.weights == weights
    assert verify(refusal.value, X, y).ok


def test_iris_petals_in_decimals():
    data = datasets.load("iris", features=["petal_length", "petal_width"], exact=True)
    model = HardMarginSVM(exact=True).fit(data.X[:100], data.y[:100])
    assert model.hyperplane_ == Hyperplane([F(22, 17), F(14, 17)], F(-322, 85))


def test_path_without_a_hard_margin():
    path = soft_margin_path(*example("nonseparable"))
    assert (path.threshold, path.breakpoints[0], path.at(F(1, 10**9))) == (
        None,
        F(1, 2),
        Hyperplane([1, -1], 1),
    )
    with pytest.raises(NotSeparableError):
        hard_margin_threshold(*example("nonseparable"))


def test_a_point_on_the_margin_can_have_no_alpha():
    model = SoftMarginSVM(lam=0.5, fit_intercept=False).fit([[1, 0], [-1, -1]], [1, -1])
    assert model.support_ == [0]
    assert model.alpha_[1] == 0


def test_a_large_constant_column_changes_nothing():
    X, y = [[3, 70000], [4, 70000], [6, 70000], [7, 70000]], [0, 0, 1, 1]
    model = SoftMarginSVM(kernel="poly", degree=2, gamma=1.0).fit(X, y)
    assert model.support_ == [1, 2]
    assert model.intercept_ == approx(-4.999999975510204, rel=1e-15)
    assert model.decision_function([[4.5, 70000], [5.5, 70000]]) == approx(
        [-0.5000000007653062, 0.4999999992346939], rel=1e-15
    )
    assert "fractions" in str(verify(model, X, y))
    assert type(model.alpha_[1]) is float


def test_a_thin_gap_is_found():
    model = HardMarginSVM().fit([[0, 0], [0, 1], [2**-20, 0.5], [1, 0.5]], [0, 0, 1, 1])
    assert model.decision_function([[0, 0.5], [2**-20, 0.5]]) == approx([-1, 1], abs=1e-6)
    assert model.alpha_ == approx([2**40, 2**40, 2**41, 0], rel=1e-6)
    assert model.support_ == [0, 1, 2]


@pytest.mark.parametrize("model", [HardMarginSVM(), SoftMarginSVM(C=1e30)])
def test_columns_of_wildly_different_size(model):
    X, y = [[0, 1e9], [0, -2e9], [2e-9, 0], [3e-9, 5e9]], [0, 0, 1, 1]
    assert model.fit(X, y).coef_[0] == approx(1e9, rel=1e-6)
    assert verify(model, X, y).ok


@pytest.mark.parametrize(
    ("X", "y", "C", "alpha", "plane"),
    [
        ([[1], [3], [0], [5]], [0, 1, 0, 1], 10, [0.5, 0.5, 0, 0], [1, -2]),
        ([[0], [1], [4], [6]], [0, 0, 1, 1], 1, [0, 2 / 9, 2 / 9, 0], [2 / 3, -5 / 3]),
        ([[-3], [2]], [0, 1], 1, [0.08, 0.08], [0.4, 0.2]),
    ],
)
def test_scores_and_calibration_favour_the_later_class(X, y, C, alpha, plane):
    model = SoftMarginSVM(C=C, probability=True).fit(X, y)
    assert [*model.alpha_, *model.coef_, model.intercept_] == approx([*alpha, *plane], abs=1e-13)
    rising = [p[1] for p in model.predict_proba([[x] for x in range(-3, 7)])]
    assert rising == sorted(set(rising))
    assert model.predict(X) == y


def test_a_three_way_tie_is_broken():
    model = SoftMarginSVM(C=100).fit(
        [[0, 0], [0, 3], [4, 0], [7, 1], [3, 5], [5, 4]], [0, 0, 1, 1, 2, 2]
    )
    scores = {pair: fit.decision_function([[2.5, 1.75]])[0] for pair, fit in model.pairs_.items()}
    assert scores == approx({(0, 1): 1 / 4, (0, 2): -3 / 13, (1, 2): 5 / 22})
    assert [round(f) for f in model.decision_function([[2.5, 1.75]])[0]] == [1, 1, 1]
    assert model.predict([[2.5, 1.75]]) == [1]


def test_an_indefinite_kernel_is_refused():
    with pytest.raises(InputError, match="not positive semidefinite"):
        SoftMarginSVM(kernel=lambda x, z: 1 if x == z else 3).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize(
    ("x", "y", "complete", "direction"),
    [
        ([1, 2, 3, 5, 6, 8], [0, 0, 0, 1, 1, 1], True, ([1], -4)),
        ([0, 0, 1], [0, 1, 1], False, ([1], 0)),
    ],
)
def test_separation_is_reported_with_a_direction(x, y, complete, direction):
    with pytest.raises(SeparationError, match=r"column 0.*penalty") as refusal:
        LogisticRegression().fit([[v] for v in x], y)
    assert (refusal.value.complete, refusal.value.direction) == (complete, Hyperplane(*direction))


def test_a_finite_maximum_is_found():
    model = LogisticRegression().fit([[0], [0], [1], [1], [1]], [0, 1, 0, 1, 1])
    assert [model.intercept_, *model.coef_, model.objective_] == approx(
        [0, log(2), log(27)], abs=1e-13
    )
    assert model.standard_errors_ == approx(
        [2**0.5, 3.5**0.5], rel=1e-13
    )  # sqrt of the sum of 1 / count


def test_timestamps_fit_despite_their_offset():
    X, y = [[1700000000 + 60 * n] for n in range(8)], [0, 0, 0, 1, 0, 1, 1, 1]
    model = LogisticRegression(C=1).fit(X, y)
    assert [*model.coef_, model.intercept_] == approx(
        [0.021367163985799565, -36324183.2629637], rel=1e-12
    )
    assert model.predict_proba(X)[0][1] == approx(0.011127956070870165, rel=1e-7)
    assert verify(model, X, y).ok


def test_a_redundant_indicator_is_left_out():
    X, y = [[1, 0]] * 4 + [[0, 1]] * 5, [1, 0, 0, 0, 1, 1, 1, 0, 0]
    with pytest.warns(DataWarning, match="rank 2 of 3.*column 1 follows from column 0"):
        model = LogisticRegression().fit(X, y)
    assert [p[1] for p in model.predict_proba([[1, 0], [0, 1]])] == approx([0.25, 0.6], rel=1e-12)
    assert "collinear" in str(verify(model, X, y))
    assert verify(model, X, y).ok
    assert "NA" in model.summary()


def test_a_small_difference_between_columns_can_separate():
    X, y = [[a, a + 1e-6 * (a % 2)] for a in range(6)], [0, 1] * 3
    with pytest.raises(SeparationError, match="complete separation") as refusal:
        LogisticRegression().fit(X, y)
    assert verify(refusal.value, X, y).ok


def test_a_penalised_logic_gate_has_the_known_answer():
    model = LogisticRegression(C=1).fit(
        [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0]], [0, 0, 0, 0, 1]
    )
    assert [*model.coef_, model.intercept_] == approx(
        [0.4830839955415067, 0.4830839955415067, -0.12780154322012477, -1.7927368256995684],
        rel=1e-12,
    )
    assert "lam = 0.5 (C = 1)" in model.summary()


def test_the_perceptron_has_the_known_answer():
    model = Perceptron().fit(*example("islr-9-3"))
    assert (model.hyperplane_, model.n_updates_) == (Hyperplane([-3, 4], -1), 7)
    assert "34" in Perceptron().fit([[n] for n in range(1, 7)], [0, 0, 0, 0, 1, 1]).summary()
    with pytest.warns(ConvergenceWarning, match="max_epochs"):
        assert not Perceptron(max_epochs=5).fit(*example("xor")).converged_
    X = [[0.1, -0.2, 0.1], [0.8, 0.2, 0.2]]  # a margin here is positive by rounding alone
    assert verify(Perceptron().fit(X, [0, 1]), X, [0, 1]).ok


def test_no_spread_within_classes():
    with pytest.warns(DataWarning, match="column 0"):
        model = LinearDiscriminant(variance="ml").fit(
            [[0, 1], [0, 2], [0, 4], [1, 2], [1, 3], [1, 5]], [0, 0, 0, 1, 1, 1]
        )
    assert model.predict_proba([[0, 5], [1, 1]]) == [[1, 0], [0, 1]]

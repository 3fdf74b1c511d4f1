"""What is particular to each estimator, and the work that its solver does."""

from concurrent.futures import ProcessPoolExecutor
from math import exp, inf, log, pi, sqrt

import pytest
from pytest import approx

import refclf
from refclf import (
    ConvergenceWarning,
    DataWarning,
    HardMarginSVM,
    InputError,
    KernelDensityClassifier,
    LinearDiscriminant,
    LogisticRegression,
    NaiveBayes,
    NotSeparableError,
    Pipeline,
    QuadraticDiscriminant,
    SoftMarginSVM,
    TooLargeError,
    datasets,
    verify,
)
from refclf.estimators.base import model_of
from refclf.kernels import RBF, Polynomial
from refclf.predictors.one_vs_one import couple, pairs
from refclf.solvers import cost
from refclf.solvers.logistic.platt import fit_sigmoid
from refclf.solvers.svm.kernel_matrix import KernelMatrix

from .. import stress
from ..samples import blobs, fitted, flat


@pytest.fixture(scope="module")
def cancer():
    return datasets.load("breast-cancer")


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (SoftMarginSVM(lam=1, C=1), "not both"),
        (SoftMarginSVM(lam=-1), "lam is -1"),
        (SoftMarginSVM(C=inf), "HardMarginSVM"),
        (SoftMarginSVM(C=1e-320), "too extreme"),
        (SoftMarginSVM(kernel="sigmoid"), "kernel is 'sigmoid'"),
        (SoftMarginSVM(kernel="rbf", gamma=0), "gamma is 0"),
        (SoftMarginSVM(kernel="rbf", exact=True), "linear or polynomial"),
        (SoftMarginSVM(kernel="rbf", solver="interior-point"), "linear kernel"),
        (SoftMarginSVM(kernel="poly", coef0=-1), "semidefinite"),
        (SoftMarginSVM(kernel="poly", degree=2.5), "degree is 2.5"),
        (SoftMarginSVM(kernel=lambda x, z: x[0] - z[1]), "not symmetric"),
        (SoftMarginSVM(kernel=lambda x, z: None), "kernel returned None"),
        (SoftMarginSVM(class_weight={"z": 1}), "class_weight names 'z'"),
        (SoftMarginSVM(fit_intercept="no"), "fit_intercept is 'no'"),
        (LogisticRegression(tol=0), "tol is 0"),
        (NaiveBayes(priors=[0.5, 0.6]), "priors sums to 1.1"),
        (NaiveBayes(priors={"a": 1}), "one entry for each"),
        (LinearDiscriminant(shrinkage=2), "shrinkage is 2"),
        (KernelDensityClassifier(bandwidth=-1), "bandwidth is -1"),
        (Pipeline(NaiveBayes(), "unit"), "scale is 'unit'"),
    ],
)
def test_bad_arguments_are_refused_by_name(model, message):
    with pytest.raises(InputError, match=message):
        model.fit(*blobs())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: refclf.logit(1.5), "p is 1.5"),
        (lambda: refclf.logit(-0.5), "p is -0.5"),
        (lambda: refclf.softmax([]), "empty"),
        (lambda: refclf.cross_entropy(0.5, -1), "y is -1"),
        (lambda: refclf.cross_entropy_from_logit(0.5, 2), "y is 2"),
        (lambda: refclf.kl_divergence([1], [0.5, 0.5]), "q has 1"),
        (lambda: refclf.bayes_decision({"a": 0.2}), "sums to 0.2"),
        (lambda: refclf.expected_loss("a", {"a": 1}, {}), r"loss\['a'\]\['a'\]"),
        (lambda: refclf.Hyperplane([0]).margin([[1]], [1]), "coef is zero"),
        (lambda: refclf.Hyperplane([1]).slacks([[1]], [0]), "y is 0 in row 0"),
        (lambda: refclf.Hyperplane([1]).value([1, 2]), "x has 2 entries"),
        (lambda: RBF()([1], [1, 2]), "must be equal"),
        (lambda: Polynomial(coef0=-1), "coef0 is -1"),
        (lambda: Polynomial(2.5), "degree is 2.5"),
        (lambda: refclf.kernels.RBF(-1), "gamma is -1"),
        (lambda: refclf.soft_margin_path(*blobs(3)), "3 classes"),
        (lambda: fitted("soft", 3).coef_, "pairs_"),
        (lambda: fitted("soft-poly").coef_, "linear kernel"),
        (lambda: fitted("soft").predict_proba, "probability=True"),
        (lambda: fitted("logistic-penalised").deviance_, "without a penalty"),
        (lambda: fitted("qda").predict([[1e300, 0]]), "row 0 passes the range"),
    ],
)
def test_bad_calls_are_refused_with_their_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_pairs_index_the_whole_training_set():
    (X, y), model = blobs(3, spread=1.5), fitted("soft", 3)
    for (a, b), pair in model.pairs_.items():
        rows = [n for n, label in enumerate(y) if label in (a, b)]
        alone = SoftMarginSVM(lam=0.25).fit([X[n] for n in rows], [y[n] for n in rows])
        assert (pair.classes_, pair.coef_, pair.support_) == (
            [a, b],
            alone.coef_,
            [rows[n] for n in alone.support_],
        )
        assert [pair.alpha_[n] for n in rows] == alone.alpha_
        assert len(pair.alpha_) == len(y)
        assert verify(pair, X, y).ok
    assert model.gap_ == max(pair.gap_ for pair in model.pairs_.values())


def test_errors_name_their_pair_and_cross_processes():
    data = datasets.load("iris")
    with ProcessPoolExecutor(1) as pool:
        error = pool.submit(Pipeline(HardMarginSVM(), "standard").fit, data.X, data.y).exception()
    assert error.classes == ("versicolor", "virginica")
    assert verify(error, data.X, data.y).ok


def test_separation_of_three_classes_is_proved():
    data = datasets.load("iris")
    with pytest.raises(refclf.SeparationError) as refusal:
        LogisticRegression().fit(data.X, data.y)
    assert len(refusal.value.direction) == 3
    assert not refusal.value.complete
    assert verify(refusal.value, data.X, data.y).ok


def test_multinomial_coefficients_follow_the_conventions():
    free, penalised = fitted("logistic", 3), fitted("logistic-penalised", 3)
    assert (free.coef_[0], free.intercept_[0], free.standard_errors_[0]) == ([0, 0], 0, [0, 0, 0])
    assert [sum(column) for column in zip(*penalised.coef_)] == approx([0, 0], abs=1e-14)


def test_multinomial_standard_errors_are_right():
    counts = {
        0: (2, 3, 4),
        1: (5, 1, 2),
    }  # a saturated model, whose variances are sums of 1 / count
    X, y = zip(
        *(
            ([x], k)
            for x, row in counts.items()
            for k, count in enumerate(row)
            for _ in range(count)
        )
    )
    model = LogisticRegression().fit(X, y)
    for k in (1, 2):
        at_0, at_1 = (1 / row[0] + 1 / row[k] for row in counts.values())
        assert model.standard_errors_[k] == approx([sqrt(at_0), sqrt(at_0 + at_1)], rel=1e-12)


def test_balanced_weights_give_each_class_the_same_total():
    X, y = blobs(spread=1.5)
    X, y = X + X[::2], y + y[::2]
    by_class = SoftMarginSVM(class_weight="balanced").fit(X, y)
    assert (
        by_class.alpha_ == SoftMarginSVM().fit(X, y, [0.75 if c == "a" else 1.5 for c in y]).alpha_
    )


@pytest.mark.parametrize("solver", ["auto", "smo", "interior-point", "subgradient"])
def test_a_short_budget_is_reported(solver):
    X, y = blobs(spread=1.5)
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        model = SoftMarginSVM(solver=solver, max_iter=2).fit(X, y)
    assert not model.converged_
    assert model.gap_ > model.tol
    assert "NO" in model.summary()
    assert model_of(model).result[0].steps == 2
    assert not verify(model, X, y).ok


def test_a_warning_made_an_error_spoils_no_fit():
    model = LogisticRegression(C=1).fit(*blobs())
    coef = list(model.coef_)
    with pytest.raises(ConvergenceWarning, match="max_iter"):
        model.set_params(max_iter=1).fit(*blobs(3))
    assert model.coef_ == coef


@pytest.mark.parametrize(
    ("params", "steps"), [({}, 150), ({"fit_intercept": False}, 700), ({"kernel": "rbf"}, 100)]
)
def test_subgradient_descent_reaches_a_loose_tol(params, steps):
    X, y = blobs(spread=1.5)
    model = SoftMarginSVM(solver="subgradient", tol=0.02, **params).fit(X, y)
    assert model_of(model).result[0].steps <= steps
    assert verify(model, X, y).ok


@pytest.mark.parametrize(
    ("C", "intercept", "steps", "rows"),
    [(1, True, 400, 135), (10, True, 900, 105), (1, False, 2000, 140)],
)
def test_smo_takes_few_steps(cancer, C, intercept, steps, rows):
    model = Pipeline(SoftMarginSVM(kernel="rbf", C=C, fit_intercept=intercept), "standard").fit(
        cancer.X, cancer.y
    )
    fit = model_of(model.estimator_).result[0]
    assert fit.steps <= steps
    assert len(model.support_) * 569 <= fit.kernel_evaluations <= rows * 569


def test_newton_s_method_takes_few_steps(cancer):
    model = Pipeline(LogisticRegression(C=1), "standard").fit(cancer.X, cancer.y)
    assert len(model_of(model).result.history) <= 10


def test_a_small_cache_costs_work_and_not_accuracy():
    X, y = blobs(rows=80, spread=1.5)
    roomy, tight = (SoftMarginSVM(kernel="rbf", cache_size=size).fit(X, y) for size in (200, 0.01))
    assert tight.objective_ == approx(roomy.objective_, rel=2e-6)
    assert (
        model_of(tight).result[0].kernel_evaluations > model_of(roomy).result[0].kernel_evaluations
    )
    K = KernelMatrix(RBF(), X, cache_size=0.1)
    assert [list(K.row(n)) for n in range(160)] == refclf.kernels.gram(RBF(), X)
    assert 8 * 160 * len(K._rows) <= 0.1e6


def test_the_active_set_rescues_a_stalled_smo():
    X, y = blobs(rows=60, spread=1.5)
    X = [[a, 1000 * b] for a, b in X]
    model = SoftMarginSVM(solver="smo", C=10).fit(X, y)
    assert model.objective_ == approx(
        SoftMarginSVM(C=10, exact=True).fit(X, y).objective_, rel=1e-6
    )


def test_a_callable_kernel_fits_as_the_built_in_one():
    X, y = blobs(spread=1.5)
    own = SoftMarginSVM(
        kernel=lambda x, z: exp(-((x[0] - z[0]) ** 2 + (x[1] - z[1]) ** 2) / 2)
    ).fit(X, y)
    assert own.decision_function(X) == approx(
        fitted("soft-calibrated").decision_function(X), abs=1e-9
    )
    assert verify(own, X, y).ok
    assert "semidefinite" in str(verify(own, X, y))
    with pytest.raises(NotSeparableError) as refusal:
        HardMarginSVM(kernel=lambda x, z: x[0] * z[0]).fit([[0.1], [0.2], [0.7]], [0, 1, 0])
    assert verify(refusal.value, [[0.1], [0.2], [0.7]], [0, 1, 0]).ok
    assert not verify(refusal.value, [[0.1], [0.8], [0.7]], [0, 1, 0]).ok


@pytest.mark.parametrize("model", [SoftMarginSVM(), HardMarginSVM(), LogisticRegression(C=1)])
def test_more_columns_than_rows_can_be_fitted(model):
    X, y = blobs(3, rows=4, width=300)
    assert verify(model.fit(X, y), X, y).ok
    assert model.score(X, y) == 1
    assert isinstance(model, LogisticRegression) or {
        fit.solver for fit in model_of(model).result
    } == {"interior-point"}


@pytest.mark.parametrize(
    "model",
    [
        LogisticRegression(),
        NaiveBayes(),
        LinearDiscriminant(),
        QuadraticDiscriminant(shrinkage=0.3),
        KernelDensityClassifier(),
    ],
)
def test_units_and_offsets_change_no_probability(model):
    X, y = blobs(3, spread=1.5)
    expected, moved = model.fit(X, y).predict_proba(X), [[a * 1e-120, b + 1e9] for a, b in X]
    assert flat(model.fit(moved, y).predict_proba(moved)) == approx(
        flat(expected), abs=1e-6
    )  # an ulp of 1e9 is 1e-7


@pytest.mark.parametrize(
    "model", [LogisticRegression(), LinearDiscriminant(), QuadraticDiscriminant()]
)
def test_collinear_columns_change_no_probability(model):
    X, y = blobs(3, spread=1.5)
    expected, wider = model.fit(X, y).predict_proba(X), [[a, b, 0.1 * a + 0.3 * b, 5] for a, b in X]
    with pytest.warns(
        DataWarning, match="column 2 follows from columns 0, 1; column 3 is constant"
    ):
        assert flat(model.fit(wider, y).predict_proba(wider)) == approx(flat(expected), abs=1e-12)


def test_a_negligible_penalty_is_still_proved():
    X, y = blobs(spread=1.5)
    X = [[a * 1e20, b * 1e20] for a, b in X]
    assert verify(LogisticRegression(C=1).fit(X, y), X, y).ok


def test_densities_match_a_hand_calculation():
    def normal(x, mean, variance):
        return exp(-((x - mean) ** 2) / (2 * variance)) / sqrt(2 * pi * variance)

    X, y = [[0], [2], [4], [5], [9], [20], [22]], "aabbbcc"
    expected = {
        NaiveBayes(): [normal(3, 1, 2), normal(3, 6, 7), normal(3, 21, 2)],
        QuadraticDiscriminant(variance="ml"): [
            normal(3, 1, 1),
            normal(3, 6, 14 / 3),
            normal(3, 21, 1),
        ],
        LinearDiscriminant(): [normal(3, mean, 18 / 4) for mean in (1, 6, 21)],
        KernelDensityClassifier(bandwidth=2): [
            sum(normal(3, m, 4) for m in ms) / len(ms) for ms in ((0, 2), (4, 5, 9), (20, 22))
        ],
    }
    for model, densities in expected.items():
        joint = [log(count / 7 * density) for count, density in zip((2, 3, 2), densities)]
        assert model.fit(X, list(y)).decision_function([[3]]) == [approx(joint, rel=1e-13)]


def test_calibration_uses_platt_s_targets():
    sigmoid = fit_sigmoid([-1, -1, -1, 2], [-1, -1, -1, 1], [1] * 4)
    assert [refclf.expit(sigmoid.slope * f + sigmoid.offset) for f in (-1, 2)] == approx(
        [1 / 5, 2 / 3], rel=1e-12
    )


def test_coupling_recovers_consistent_probabilities():
    p = [0.1, 0.2, 0.3, 0.4]
    assert couple([log(p[j] / p[i]) for i, j in pairs(4)], [0, 1, 2, 3], 1e-13) == approx(
        p, abs=1e-12
    )


def test_pipeline_coefficients_are_in_the_data_units():
    X, y = blobs(spread=1.5)
    X = [[a * 100 + 7, "uvw"[n % 3], b] for n, (a, b) in enumerate(X)]
    model = Pipeline(SoftMarginSVM(), "minmax").fit(X, y)
    by_hand = [model.hyperplane_.value([a, level == "v", level == "w", b]) for a, level, b in X]
    assert by_hand == approx(model.decision_function(X), abs=1e-12)
    assert "x1=v" in model.summary()
    assert "applied to the scaled columns" in model.summary()
    with pytest.raises(InputError, match="row 0 has 'z' in column 1"):
        model.predict([[1, "z", 2]])
    with pytest.raises(InputError, match="cannot be set"):
        model.coef_ = [0] * 4


def test_work_past_a_limit_is_refused():
    with pytest.raises(TooLargeError, match="5,000 rows"):
        HardMarginSVM(exact=True).fit([[n] for n in range(5001)], [n % 2 for n in range(5001)])
    with pytest.raises(TooLargeError, match="100 dimensions"):
        SoftMarginSVM(exact=True).fit(*blobs(rows=51, width=101))
    with pytest.raises(TooLargeError, match="500 rows"):
        refclf.soft_margin_path(*blobs(rows=251))
    with pytest.raises(TooLargeError, match="200 classes"):
        NaiveBayes().fit([[n] for n in range(201)], range(201))
    with pytest.raises(TooLargeError, match="side 5,001"):
        LogisticRegression().fit([[1.0] * 5000] * 2, [0, 1])
    with pytest.warns(refclf.SlowFitWarning, match="hours"):
        cost.warn_if_slow(cost.kernel_values(1_000_000**2, 20))


def test_hostile_problems_verify_or_are_refused():
    endings = [stress.outcome(*stress.problem(seed, most_rows=30)) for seed in range(300)]
    assert endings.count("verified") > 150  # it must not pass by refusing everything


@pytest.mark.filterwarnings("ignore::refclf.errors.DataWarning")
@pytest.mark.parametrize("seed", range(40))
def test_random_jobs_agree_from_file_to_prediction(seed, tmp_path):
    stress.job(seed, tmp_path)

"""Against scikit-learn and statsmodels, and inside scikit-learn. These need the extra "peers"."""

import pickle
import warnings

import pytest

import refclf
from refclf import InputError, as_sklearn, export_python, from_sklearn, load, save

from ..samples import KINDS, blobs, flat

try:
    import numpy as np
    import pandas
    import sklearn
    import statsmodels.api as statsmodels
    from scipy import sparse
    from sklearn import (
        base,
        calibration,
        datasets,
        discriminant_analysis,
        ensemble,
        linear_model,
        model_selection,
        naive_bayes,
        preprocessing,
        svm,
    )
    from sklearn.pipeline import make_pipeline
    from sklearn.utils.estimator_checks import check_estimator
except ImportError:
    pytest.skip("install the extra 'peers'", allow_module_level=True)

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")
LDA = discriminant_analysis.LinearDiscriminantAnalysis
QDA = discriminant_analysis.QuadraticDiscriminantAnalysis


def generated(classes=2, seed=0):
    X, y = datasets.make_classification(
        90,
        4,
        n_informative=3,
        n_redundant=0,
        n_classes=classes,
        flip_y=0.2,
        n_clusters_per_class=1,
        random_state=seed,
    )
    return X * [1, 2, 0.5, 1] + [0, 3, -1, 0], np.array(["u", "v", "w", "x"])[y]


def assert_close(ours, theirs, tolerance):
    np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)


IMPORTS = [
    svm.SVC(),
    svm.SVC(kernel="linear", probability=True, random_state=0),
    svm.SVC(kernel="poly", degree=2, coef0=-0.5),
    svm.SVC(break_ties=True),
    svm.LinearSVC(fit_intercept=False),
    linear_model.LogisticRegression(),
    linear_model.Perceptron(),
    naive_bayes.GaussianNB(),
    LDA(),
    QDA(reg_param=0.1),
    make_pipeline(preprocessing.StandardScaler(), svm.SVC(probability=True, random_state=0)),
    make_pipeline(
        preprocessing.MinMaxScaler(), preprocessing.StandardScaler(with_mean=False), LDA()
    ),
]


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("theirs", IMPORTS, ids=lambda model: " ".join(str(model).split())[:60])
def test_converted_models_answer_as_scikit_learn_does(theirs, classes, tmp_path):
    theirs, X = base.clone(theirs).fit(*generated(classes)), generated(classes, seed=1)[0]
    refclf.save(from_sklearn(theirs), tmp_path / "model.json")
    ours = refclf.load(tmp_path / "model.json")
    exec(refclf.export_python(ours), exported := {})
    assert ours.predict(X) == exported["predict"](X.tolist()) == theirs.predict(X).tolist()
    for method in ("decision_function", "predict_proba"):
        if hasattr(theirs, method):
            assert_close(getattr(ours, method)(X), getattr(theirs, method)(X), 1e-9)
            assert_close(exported[method](X.tolist()), getattr(ours, method)(X), 1e-12)


@pytest.mark.parametrize(
    ("theirs", "name"),
    [
        (ensemble.ExtraTreesClassifier(2), "ExtraTreesClassifier"),
        (svm.SVC(kernel="sigmoid"), "sigmoid"),
        (svm.SVC(decision_function_shape="ovo"), "ovo"),
        (make_pipeline(preprocessing.Normalizer(), svm.SVC()), "Normalizer"),
        (make_pipeline(preprocessing.MinMaxScaler(clip=True), svm.SVC()), "clip"),
    ],
)
def test_what_cannot_be_converted(theirs, name):
    with pytest.raises(InputError, match=name):
        from_sklearn(theirs.fit(*generated(3)))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("classes", [2, 3])
def test_same_answers_as_scikit_learn(classes, seed):
    (X, y), weights = generated(classes, seed), 1 + np.arange(90) % 3 / 2
    for kernel in ("linear", "poly", "rbf"):
        ours = refclf.SoftMarginSVM(kernel=kernel, coef0=1, degree=2).fit(X, y, weights)
        theirs = svm.SVC(kernel=kernel, coef0=1, degree=2, tol=1e-10).fit(X, y, weights)
        assert_close(
            ours.decision_function(X), theirs.decision_function(X), 1e-3
        )  # its cache is in single precision
    theirs = linear_model.LogisticRegression(C=2, solver="newton-cholesky", tol=1e-12).fit(
        X, y, weights
    )
    assert_close(
        np.atleast_2d(refclf.LogisticRegression(C=2).fit(X, y, weights).coef_), theirs.coef_, 1e-8
    )
    pairs = [
        (refclf.NaiveBayes, naive_bayes.GaussianNB(var_smoothing=0)),
        (refclf.LinearDiscriminant, LDA(solver="lsqr")),
    ]
    for kind, theirs in pairs:
        assert_close(
            kind(variance="ml").fit(X, y).predict_proba(X), theirs.fit(X, y).predict_proba(X), 1e-10
        )
    for k, covariance in enumerate(refclf.QuadraticDiscriminant().fit(X, y).covariances_):
        assert_close(covariance, np.cov(X[y == "uvw"[k]].T), 1e-12)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("classes", [2, 3])
def test_same_answers_as_statsmodels(classes, seed):
    X, y = generated(classes, seed)
    ours = refclf.LogisticRegression().fit(X, y)
    theirs = statsmodels.MNLogit(y, statsmodels.add_constant(X)).fit(disp=False, tol=1e-12)
    estimates = np.column_stack([np.atleast_1d(ours.intercept_), np.atleast_2d(ours.coef_)])
    assert_close(estimates[1 - classes :], np.array(theirs.params).T, 1e-9)
    assert_close(np.atleast_2d(ours.standard_errors_)[1 - classes :], np.array(theirs.bse).T, 1e-9)
    assert_close(ours.covariance_, np.array(theirs.cov_params()), 1e-9)
    assert_close(np.atleast_2d(ours.p_values_)[1 - classes :], np.array(theirs.pvalues).T, 1e-9)
    assert_close(ours.aic_, theirs.aic, 1e-12)
    assert f"{theirs.aic:.2f}" in ours.summary()
    assert f"{np.array(theirs.pvalues)[1, 0]:.3g}" in ours.summary()


def test_arrays_and_frames_in_the_formulas():
    frame = pandas.DataFrame([[1.0, 2], [3, 4]], columns=[2022, 2023])
    plane = refclf.Hyperplane(np.array([1.0, 0]))
    assert refclf.kernels.gram(refclf.kernels.Linear(), frame) == [[5, 11], [11, 25]]
    assert plane.margin(frame, np.ones(2)) == 1
    assert type(plane.value(np.ones(2))) is float
    model = refclf.SoftMarginSVM().fit(frame * [1, 5], pandas.DataFrame({"y": [0, 1]}))
    assert model.decision_function(frame[[2023, 2022]]) == model.decision_function(frame)


def test_frames_are_matched_by_name():
    X, y = generated()
    frame = pandas.DataFrame(X, columns=list("abcd")).assign(e=["s", "t", "u"] * 30)
    model = refclf.Pipeline(refclf.LogisticRegression()).fit(frame, pandas.Series(y))
    assert model.predict_proba(frame[list("edcba")]) == model.predict_proba(frame.values.tolist())
    assert "e=t" in model.summary()
    assert type(model.classes_[0]) is str


@pytest.mark.parametrize("kind", ["soft", "logistic", "qda", "kde", "pipeline"])
def test_inside_scikit_learn_as_they_are(kind):
    X, y = generated()
    pipeline = make_pipeline(preprocessing.StandardScaler(), base.clone(KINDS[kind]()))
    for scoring in ("accuracy", "roc_auc"):
        assert (
            model_selection.cross_val_score(
                pipeline, X, y, cv=3, scoring=scoring, error_score="raise"
            ).mean()
            > 0.5
        )
    assert list(pickle.loads(pickle.dumps(pipeline.fit(X, y))).predict(X)) == list(
        pipeline.predict(X)
    )


def test_searches_and_uses_that_need_arrays():
    X, y = generated()
    plain = model_selection.GridSearchCV(
        refclf.LogisticRegression(), {"C": [1e-6, 1]}, error_score="raise"
    ).fit(X, y)
    adapted = as_sklearn(refclf.LogisticRegression())
    by_loss = model_selection.GridSearchCV(
        adapted, {"C": [1e-6, 1]}, scoring="neg_log_loss", error_score="raise"
    ).fit(X, y)
    assert plain.best_params_ == by_loss.best_params_ == {"C": 1}
    assert model_selection.cross_val_predict(adapted, X, y, method="predict_proba").shape == (90, 2)
    assert (
        calibration.CalibratedClassifierCV(as_sklearn(refclf.SoftMarginSVM())).fit(X, y).score(X, y)
        > 0.5
    )
    assert as_sklearn(plain.best_estimator_).predict(X).tolist() == plain.predict(X)


# Each estimator, with the checks that it fails on purpose. docs/embedding.md gives the reasons.
WEIGHTS = "check_sample_weight_equivalence_on_dense_data"
CHECKED = {
    refclf.Perceptron(max_epochs=30): {WEIGHTS, WEIGHTS.replace("dense", "sparse")},
    refclf.LogisticRegression(C=1): set(),
    refclf.SoftMarginSVM(): set(),
    refclf.SoftMarginSVM(kernel="rbf", gamma=0.5, probability=True): {WEIGHTS},
    refclf.NaiveBayes(): set(),
    refclf.LinearDiscriminant(): set(),
    refclf.QuadraticDiscriminant(): {WEIGHTS},
    refclf.QuadraticDiscriminant(shrinkage=0.1): set(),
    refclf.KernelDensityClassifier(): set(),
    refclf.Pipeline(refclf.LogisticRegression(C=1), "standard"): {WEIGHTS},
    refclf.HardMarginSVM(): set(),
    refclf.LogisticRegression(): set(),
}


@pytest.mark.parametrize("estimator", CHECKED, ids=repr)
def test_scikit_learn_s_checks_pass_but_for_those_listed(estimator):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        results = check_estimator(as_sklearn(estimator), on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    # Where no answer exists we say so, and scikit-learn's checks expect a model.
    impossible = (refclf.NotSeparableError, refclf.SeparationError)
    others = {
        name: e for name, e in failed.items() if not isinstance(e.__context__ or e, impossible)
    }
    assert others.keys() <= CHECKED[estimator], others
    assert len(results) > 50


def test_the_adapter_keeps_names_and_types():
    X, y = generated()
    frame = pandas.DataFrame(X, columns=list("abcd"))
    outside = refclf.LogisticRegression().fit(frame, y)
    inside = as_sklearn(refclf.LogisticRegression()).fit(frame, y)
    reversed_columns, expected = frame[list("dcba")], outside.predict(frame)
    assert as_sklearn(outside).predict(reversed_columns).tolist() == expected
    assert inside.estimator_.predict(reversed_columns) == expected
    data = refclf.datasets.load("penguins")
    adapted = as_sklearn(refclf.Pipeline(refclf.LinearDiscriminant()))
    assert (
        model_selection.cross_val_score(adapted, list(data.X), data.y, error_score="raise").mean()
        > 0.8
    )


def test_metadata_routing_and_bagging():
    X, y = generated()
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(
            preprocessing.StandardScaler(), as_sklearn(refclf.LogisticRegression())
        )
        assert pipeline.fit(X, y).score(X, y) > 0.5
    y[0] = "x"
    bagged = ensemble.BaggingClassifier(as_sklearn(refclf.LogisticRegression(C=1)), random_state=0)
    assert bagged.fit(X, y).predict_proba(X).shape == (90, 3)


def test_polars_frames_are_read_by_row():
    polars = pytest.importorskip("polars")
    frame = polars.DataFrame({"a": [0.0, 1.0], "b": [5.0, 9.0]})
    model = refclf.SoftMarginSVM().fit(frame, polars.Series([0, 1]))
    assert model.coef_ == refclf.SoftMarginSVM().fit([[0, 5], [1, 9]], [0, 1]).coef_
    assert model.decision_function(frame.select("b", "a")) == model.decision_function(frame)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("fit", "name"),
    [
        (lambda X, y: svm.SVC(kernel=lambda A, B: A @ B.T).fit(X, y), "callable"),
        (lambda X, y: svm.SVC().fit(X, y, (y != "v") * 1.0), "weight zero"),
        (lambda X, y: LDA(priors=[0, 0.5, 0.5]).fit(X, y), "prior of zero"),
        (lambda X, y: svm.SVC(kernel="poly", degree=101, gamma=0.01).fit(X, y), "degree=101"),
        (lambda X, y: linear_model.LogisticRegression().fit(X.astype("float32"), y), "float32"),
    ],
)
def test_fits_that_cannot_be_converted(fit, name):
    theirs = fit(*generated(3))
    with pytest.raises(InputError, match=name):
        from_sklearn(theirs)


@pytest.mark.parametrize("classes", [2, 3])
def test_counting_equals_scikit_learn(classes):
    X, y = generated(classes)
    counts, weights = abs(X).astype(int), 1 + np.arange(90) % 3 / 2
    for density, kind in [
        ("bernoulli", naive_bayes.BernoulliNB),
        ("multinomial", naive_bayes.MultinomialNB),
    ]:
        theirs = kind(alpha=0.5).fit(counts, y, weights)
        ours = refclf.NaiveBayes(density=density, smoothing=0.5).fit(
            sparse.csr_matrix(counts), y, weights
        )
        for model in (ours, from_sklearn(theirs)):
            assert_close(model.predict_proba(counts), theirs.predict_proba(counts), 1e-12)
    codes = preprocessing.OrdinalEncoder().fit_transform(counts)
    words = codes.astype(str).tolist()
    theirs = naive_bayes.CategoricalNB().fit(codes, y)
    assert_close(
        refclf.Pipeline(refclf.NaiveBayes()).fit(words, y).predict_proba(words),
        theirs.predict_proba(codes),
        1e-12,
    )


def other_estimators():
    def calibrated(estimator, **options):
        return calibration.CalibratedClassifierCV(estimator, **{"ensemble": False, **options})

    def scaled(estimator):
        return make_pipeline(preprocessing.StandardScaler(), estimator)

    search = model_selection.GridSearchCV(scaled(svm.SVC()), {"svc__C": [1, 10]})
    return {
        "calibrated": (calibrated(svm.SVC()), 2),
        "calibrated pipeline": (calibrated(scaled(svm.LinearSVC())), 2),
        "calibrated search": (scaled(calibrated(search)), 2),
        "search": (search, 3),
        "nu": (svm.NuSVC(nu=0.4), 3),
        "sgd": (linear_model.SGDClassifier(random_state=0), 3),
        "logistic sgd": (linear_model.SGDClassifier("log_loss", random_state=0), 2),
        "ridge": (linear_model.RidgeClassifier(), 2),
        "ridge of three": (linear_model.RidgeClassifierCV(fit_intercept=False), 3),
        "ensemble=False": (calibrated(svm.SVC(), ensemble=True), 2),
        "method='sigmoid'": (calibrated(svm.SVC(), method="isotonic"), 2),
        "more than two classes": (calibrated(svm.SVC()), 3),
        "refit=False": (model_selection.GridSearchCV(svm.SVC(), {"C": [1]}, refit=False), 2),
        "loss='log_loss' on 3": (linear_model.SGDClassifier("log_loss"), 3),
    }


@pytest.mark.parametrize("number", range(14))
def test_wrappers_and_other_linear_models_convert_or_are_refused_by_name(number, tmp_path):
    name, (theirs, classes) = list(other_estimators().items())[number]
    X, y = blobs(classes, rows=20, spread=1.5)
    theirs.fit(np.array(X, dtype=float), np.array(["abc".index(c) for c in y], dtype="float32"))
    if number >= 9:
        with pytest.raises(InputError, match=name):
            from_sklearn(theirs)
        return
    save(from_sklearn(theirs), tmp_path / "model.json")
    ours = load(tmp_path / "model.json")
    exec(export_python(ours), module := {})
    assert ours.predict(X) == module["predict"](X) == theirs.predict(X).tolist()
    assert hasattr(ours, "predict_proba") == hasattr(theirs, "predict_proba")
    if hasattr(theirs, "predict_proba"):
        for probabilities in ours.predict_proba(X), module["predict_proba"](X):
            assert flat(probabilities) == pytest.approx(theirs.predict_proba(X).ravel(), abs=1e-9)

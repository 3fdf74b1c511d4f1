"""Rows as mappings, LIBSVM files and SciPy matrices stay sparse, and reach the dense optimum."""

import io
import random
from collections import Counter
from dataclasses import replace

import pytest
from pytest import approx

from refclf import (
    ConvergenceWarning,
    HardMarginSVM,
    InputError,
    LinearDiscriminant,
    LogisticRegression,
    NaiveBayes,
    Perceptron,
    Pipeline,
    SoftMarginSVM,
    TooLargeError,
    cross_validate,
    datasets,
    export_python,
    grade,
    load,
    read_table,
    save,
    verify,
)
from refclf.estimators.base import clone, model_of
from refclf.estimators.svm_pairs import convergence_warning
from refclf.kernels import Linear
from refclf.predictors.vectors import SparseRow
from refclf.solvers.logistic import penalised
from refclf.solvers.logistic.problem import MultinomialProblem
from refclf.solvers.svm.policy import Settings
from refclf.solvers.svm.problem import PairProblem

from ..samples import blobs, flat

MODELS = [
    SoftMarginSVM(),
    SoftMarginSVM(fit_intercept=False, probability=True, class_weight="balanced"),
    SoftMarginSVM(solver="smo"),
    LogisticRegression(C=1),
    Perceptron(),
    NaiveBayes(density="bernoulli"),
    NaiveBayes(density="multinomial"),
]


def corpus(rows=60, words=400, classes=2, seed=0):
    r = random.Random(seed)
    y = [n % classes for n in range(rows)]
    texts = [
        [f"w{r.randrange(words)}" for _ in range(9)] + [f"c{c}{r.randrange(4)}"] * 2 for c in y
    ]
    return [Counter(text) for text in texts], y


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("estimator", MODELS, ids=repr)
def test_sparse_and_dense_agree(estimator, classes, tmp_path):
    X, y = corpus(classes=classes)
    save(clone(estimator).fit(X, y), tmp_path / "model.json")
    model = load(tmp_path / "model.json")
    table = [[x[name] for name in model.feature_names_] for x in X]
    dense = clone(estimator).fit(table, y)
    # A gap of 1e-6 leaves beta free by about its square root.
    assert flat(model.decision_function(X)) == approx(
        flat(dense.decision_function(table)), abs=1e-2
    )
    if hasattr(model, "gap_"):
        assert grade(model, estimator, X, y, tol=2e-6).ok
    assert isinstance(model, NaiveBayes) or (verify(model, X, y).ok and verify(model, table, y).ok)
    new = [{**x, "never seen": 3} for x in corpus(seed=1, classes=classes)[0]] + [{}]
    exec(export_python(model), exported := {})
    assert flat(exported["decision_function"](new)) == approx(
        flat(model.decision_function(new)), abs=1e-12
    )
    assert exported["predict"](table) == model.predict(table)
    assert "strongest" in model.summary()


@pytest.mark.parametrize("estimator", [MODELS[0], *MODELS[3:5], MODELS[-1]], ids=repr)
def test_no_row_is_ever_filled_in(estimator, tmp_path, monkeypatch):
    X, y = corpus(rows=400, words=10**9)
    monkeypatch.setattr(SparseRow, "__iter__", None)
    model = Pipeline(estimator).fit(X, y)
    assert verify(model, X, y).ok != isinstance(estimator, NaiveBayes)
    save(model, tmp_path / "model.json")
    assert len(export_python(load(tmp_path / "model.json"))) < 100 * model.n_features_in_
    assert cross_validate(model, X, y, folds=2).mean > 0.9


def test_a_wide_libsvm_file_reads_as_lists_would():
    data = read_table(io.BytesIO(b"1 2:5 999999:1\n0 1:3\n" * 20))
    x = data.X[0]
    assert (len(x), x[0], x[1], x[-1], x[:3], sum(x)) == (999999, 0, 5, 1, [0, 5, 0], 6)
    for model in (NaiveBayes(), SoftMarginSVM(kernel="rbf"), Pipeline(SoftMarginSVM(), "standard")):
        with pytest.raises(TooLargeError, match="needs dense rows"):
            model.fit(data.X, data.y)
    with pytest.raises(TooLargeError, match="without a penalty needs dense rows"):
        LogisticRegression().fit(data.X, [0, 0, 1, 1] * 10)  # which no column separates


def test_a_mapping_is_a_record_to_a_model_of_a_table():
    data = datasets.load("penguins")
    model = Pipeline(LinearDiscriminant()).fit(data.X, data.y)
    records = [{**dict(zip(data.features, x)), "note": "spare"} for x in data.X[:9]]
    exec(export_python(model), exported := {})
    assert model.predict_proba(records) == model.predict_proba(data.X[:9])
    assert exported["predict"](records) == model.predict(records)
    with pytest.raises(InputError, match="row 0 lacks 'island'"):
        model.predict([{"year": 2008}])
    with pytest.raises(InputError, match="no names"):
        SoftMarginSVM().fit([[0], [1]], [0, 1]).predict([{0: 1}])


def test_a_penalty_lifts_the_limit_on_unknowns(monkeypatch):
    X, y = blobs(3, rows=20, spread=1.5, width=12)
    X = [[1000 * x[0] + 1e6, *x[1:]] for x in X]
    direct = LogisticRegression(C=1).fit(X, y)
    monkeypatch.setattr(penalised, "MAX_UNKNOWNS", 10)
    monkeypatch.delattr(MultinomialProblem, "hessian")
    model = LogisticRegression(C=1).fit(X, y)
    assert verify(model, X, y).ok
    assert model.objective_ == approx(direct.objective_, rel=1e-6)


@pytest.mark.parametrize(
    ("estimator", "objective"), [(MODELS[0], 28.64394), (MODELS[3], 205.3964)], ids=repr
)
def test_a_spam_filter_reaches_the_known_objective(shared, estimator, objective):
    data = read_table(shared / "data/sms_spam.svm")
    model = clone(estimator).fit(data.X, data.y)
    assert model.objective_ == approx(objective, rel=1.3e-6)
    assert verify(model, data.X, data.y).ok


@pytest.mark.parametrize(
    ("C", "gamma", "objective"), [(1e4, 0.01, 1454494.131), (2**15, 2**-7, 4411818.518)]
)
def test_a_large_C_does_not_stall(shared, C, gamma, objective):
    data = read_table(shared / "data/SAheart.data")
    model = Pipeline(SoftMarginSVM(kernel="rbf", C=C, gamma=gamma), "standard").fit(data.X, data.y)
    upper = C * model.objective_  # the optimum is given to three decimals
    assert upper * (1 - model.gap_) - 1e-3 <= objective <= upper + 1e-3
    assert model.converged_
    assert model_of(model).result[0].steps < 5000


def test_the_hard_margin_on_raw_columns(shared):
    heart, penguins = read_table(shared / "data/Heart.csv"), datasets.load("penguins", "sex")
    model = Pipeline(HardMarginSVM(kernel="rbf"))
    assert verify(model.fit(heart.X, heart.y), heart.X, heart.y).ok
    with pytest.warns(ConvergenceWarning, match="scale the columns, or use a soft margin"):
        model.fit(penguins.X, penguins.y)  # its alphas would pass what doubles can resolve
    with pytest.warns(ConvergenceWarning, match="; use a soft margin"):
        model.set_params(scale="standard", gamma=1e-9).fit(penguins.X, penguins.y)


@pytest.mark.parametrize(("gap", "advice"), [(0.5, "lower C, or loosen tol"), (1, "lower C")])
def test_a_looser_tol_is_advised_only_where_one_could_do(gap, advice):
    X, y = [[-1.0], [1.0]], [-1, 1]
    fit = replace(model_of(SoftMarginSVM().fit(X, y)).result[0], gap=gap)
    warning = convergence_warning(
        (-1, 1), PairProblem(X, y, [1, 1], Linear(), True), fit, Settings()
    )
    assert str(warning).endswith(f"; {advice}")


def test_a_bad_cell_in_a_list_is_named_by_the_models_column():
    rows = [{"age": n, "city": "ab"[n % 2]} for n in range(6)]
    model = Pipeline(LogisticRegression(C=1), "standard").fit(rows, [0, 0, 0, 1, 1, 1])
    with pytest.raises(InputError, match="column 'age'"):
        model.predict([[float("inf"), "a"]])

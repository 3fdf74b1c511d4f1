"""Results that others have printed for public data sets."""

import json
from decimal import Decimal

import pytest
from pytest import approx

import refclf
from refclf import (
    LinearDiscriminant,
    LogisticRegression,
    NaiveBayes,
    Pipeline,
    QuadraticDiscriminant,
    SoftMarginSVM,
    datasets,
    read_table,
    read_table_for,
    verify,
)
from refclf.estimators.base import model_of
from refclf.metrics import confusion

from ..samples import flat

LAGS = ["Lag1", "Lag2", "Lag3", "Lag4", "Lag5", "Volume"]
HEART = ["sbp", "tobacco", "ldl", "famhist", "obesity", "alcohol", "age"]


@pytest.fixture
def published(shared):
    def find(name):
        entry = next(
            e
            for e in json.loads((shared / "data/published.json").read_text())["results"]
            if e["id"] == name
        )
        return shared / "data" / entry["file"], entry["published"]

    return find


def assert_as_printed(ours, printed, rel=0.0):
    """Within half a unit of the last digit that was printed."""
    ours, printed = (flat(v if isinstance(v, list) else [v]) for v in (ours, printed))
    assert len(ours) == len(printed)
    for a, b in zip(ours, printed):
        assert abs(a - b) <= 0.5 * 10.0 ** Decimal(repr(b)).as_tuple().exponent + rel * abs(b)


@pytest.mark.parametrize(
    ("name", "scale", "params"),
    [
        ("heart_default", "none", {}),
        ("svmguide1_raw", "none", {}),
        ("svmguide1_scaled", "minmax", {}),
        ("svmguide1_tuned", "minmax", {"C": 2, "gamma": 2}),
        ("svmguide3_raw", "none", {}),
        ("svmguide3_weighted", "none", {"class_weight": {1: 3.1993}}),
        ("a1a", "none", {}),
    ],
)
def test_libsvm_s_published_results_are_reproduced(published, name, scale, params):
    path, facts = published(name)
    data = read_table(path)
    model = Pipeline(
        SoftMarginSVM(**{"kernel": "rbf", "gamma": "auto", "tol": 1e-8, **params}), scale
    ).fit(data.X, data.y)
    if "obj" in facts:  # LIBSVM prints its dual value, which is far nearer than its primal
        assert model.objective_ == approx(-facts["obj"], rel=2e-6)
        assert abs(model.intercept_ + facts["rho"]) <= 0.0015
        distinct = len({tuple(x) for x in data.X})  # where rows repeat, the dual is not unique
        assert abs(len(model.support_) - facts["nSV"]) <= 6 + len(data.y) - distinct
    if "correct" in facts:
        test = read_table_for(model, path.with_suffix(".t") if "svmguide" in name else path)
        right = round(model.score(test.X, test.y) * len(test.y))
        assert abs(right - facts["correct"]) <= ("svmguide" in name)  # one test row is that close


def test_libsvm_stopped_short_on_raw_columns(published):
    path, facts = published("svmguide1_linear")
    data, test = read_table(path), read_table(path.with_suffix(".t"))
    model = SoftMarginSVM().fit(data.X, data.y)
    assert verify(model, data.X, data.y).gap < 1e-9  # so this is the optimum, and LIBSVM's is not
    assert (round(model.objective_, 4), facts["obj"]) == (376.3765, -376.23454)
    assert (round(model.score(test.X, test.y) * 4000), facts["correct"]) == (3825, 3827)


@pytest.mark.parametrize(
    ("name", "target", "features"),
    [
        ("smarket_logit", "Direction", LAGS),
        ("saheart_t42", "chd", HEART),
        ("saheart_R", "chd", HEART),
        ("saheart_t43", "chd", ["tobacco", "ldl", "famhist", "age"]),
        ("penguins", "sex", ["body_mass_g"]),
        ("banknote", None, None),
        ("spambase", None, None),
    ],
)
def test_published_glm_tables_are_reproduced(published, name, target, features):
    path, facts = published(name)
    data = read_table(path, target, features=features)
    model = Pipeline(LogisticRegression()).fit(data.X, data.y)
    if "coef" in facts:
        assert_as_printed([model.intercept_, *model.coef_], facts["coef"])
        assert_as_printed(model.standard_errors_, facts["se"], rel=7e-5)  # R stops a step early
    lines = {
        line[:16].strip(): line[16:].split()[0]
        for line in model.summary().split("\n\n")[1].splitlines()
    }
    for key, label in (
        ("deviance", "deviance"),
        ("null_deviance", "null deviance"),
        ("aic", "AIC"),
    ):
        if key in facts:
            assert_as_printed(float(lines[label]), facts[key], rel=0.005 / facts[key])
    if "confusion" in facts:
        assert confusion(data.y, model.predict(data.X)) == facts["confusion"]
    assert verify(model, data.X, data.y).ok


@pytest.mark.parametrize(
    ("name", "model", "width"),
    [
        ("smarket_logit_holdout6", LogisticRegression(), 6),
        ("smarket_logit_holdout2", LogisticRegression(), 2),
        ("smarket_lda", LinearDiscriminant(), 2),
        ("smarket_qda", QuadraticDiscriminant(), 2),
        ("smarket_nb", NaiveBayes(variance="ml"), 2),
    ],
)
def test_the_smarket_holdout_is_reproduced(published, name, model, width):
    path, facts = published(name)
    data = read_table(path, features=LAGS[:width])
    model.fit(data.X[:998], data.y[:998])  # the years before 2005
    assert confusion(data.y[998:], model.predict(data.X[998:])) == facts["confusion"]
    ours = {
        "priors": lambda: model.priors_,
        "means": lambda: model.means_,
        "cov_Down": lambda: model.covariances_[0],
        "var": lambda: model.variances_,
        "p_up_first5": lambda: [p[1] for p in model.predict_proba(data.X[998:1003])],
    }
    for key in ours.keys() & facts.keys():
        assert_as_printed(ours[key](), facts[key], rel=2e-9)  # scikit-learn adds 1e-9 to variances


@pytest.mark.parametrize(
    ("name", "model"), [("vowel_lda", LinearDiscriminant()), ("vowel_qda", QuadraticDiscriminant())]
)
def test_the_vowel_error_rates_are_reproduced(published, name, model):
    path, facts = published(name)
    data = read_table(path, "y", drop=["is_train"])
    model.fit(data.X[:528], data.y[:528])
    errors = [
        1 - model.score(data.X[part], data.y[part]) for part in (slice(528), slice(528, None))
    ]
    assert_as_printed(errors, facts["train_test_error"])


def test_endometrial_is_quasi_separated(published):
    path, facts = published("endometrial")
    data = read_table(path)
    with pytest.raises(refclf.SeparationError, match=r"quasi-complete.*column 'NV',") as refusal:
        LogisticRegression().fit(data.X, data.y)
    assert verify(refusal.value, data.X, data.y).ok
    X, y = zip(*((x[1:], label) for x, label in zip(data.X, data.y) if not x[0]))
    model = LogisticRegression().fit(X, y)
    assert_as_printed(
        [model.intercept_, *model.coef_, *model.standard_errors_, model.deviance_],
        [*facts["coef_finite"], *facts["se_finite"], facts["deviance"]],
    )


def test_separability_of_public_data_is_decided(shared):
    sonar, banknote, ionosphere = (
        read_table(shared / "data" / f"{name}.csv")
        for name in ("sonar", "banknote_authentication", "ionosphere")
    )
    assert verify(refclf.HardMarginSVM().fit(sonar.X, sonar.y), sonar.X, sonar.y).ok
    with pytest.raises(refclf.NotSeparableError) as overlap:
        refclf.HardMarginSVM().fit(banknote.X, banknote.y)
    with pytest.raises(refclf.SeparationError, match="quasi") as quasi:
        LogisticRegression().fit(ionosphere.X, ionosphere.y)
    assert verify(overlap.value, banknote.X, banknote.y).ok
    assert verify(quasi.value, ionosphere.X, ionosphere.y).ok


def test_published_iris_results_are_reproduced():
    data = datasets.load("iris")
    model = Pipeline(SoftMarginSVM(kernel="rbf", gamma=0.25), "standard").fit(data.X, data.y)
    assert [sum(n // 50 == k for n in model.support_) for k in range(3)] == [8, 22, 21]
    assert confusion(data.y, model.predict(data.X)) == [[50, 0, 0], [0, 48, 2], [0, 2, 48]]


@pytest.mark.parametrize(("C", "optimum", "steps"), [(1, 48.875726, 25), (1000, 21734.767, 55)])
def test_raw_cancer_reaches_the_optimum(C, optimum, steps):
    data = datasets.load("breast-cancer")
    model = SoftMarginSVM(C=C).fit(data.X, data.y)
    assert_as_printed(C * model.objective_, optimum)
    assert model.gap_ < 1e-7
    assert len(model.support_) < 60
    assert model_of(model).result[0].solver == "interior-point"
    assert model_of(model).result[0].steps <= steps


def test_cancer_is_separable():
    data = datasets.load("breast-cancer")
    model = refclf.HardMarginSVM().fit(data.X, data.y)
    assert verify(model, data.X, data.y).ok
    assert model_of(model).result[0].solver == "interior-point"

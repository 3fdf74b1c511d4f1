"""Losses, missing cells, counting, and the attributes that a program reads."""

from collections import Counter
from math import log, nan

import pytest
from pytest import approx

from refclf import (
    DataWarning,
    Hyperplane,
    InputError,
    LinearDiscriminant,
    LogisticRegression,
    NaiveBayes,
    Pipeline,
    SoftMarginSVM,
    bayes_decision,
    cross_validate,
    export_libsvm,
    export_python,
    load,
    metrics,
    save,
    softmax,
    verify,
)
from refclf.inputs.folds import complement, stratified_folds

from ..samples import blobs, data_for, fitted, flat

LOSS = {"a": {"a": 0, "b": 4}, "b": {"a": 1, "b": 0}, "ask": {"a": 0.6, "b": 0.6}}
GAPPY = [[1, "u"], [None, "v"], [4, None], [nan, "u"], [9, "v"], [2, "u"]], list("ababba")


def everywhere(model, X, folder):
    """What the model predicts, after checking that its file and its export agree."""
    save(model, folder / "model.json")
    again = load(folder / "model.json")
    exec(export_python(again), exported := {})
    assert model.predict(X) == again.predict(X) == exported["predict"](X)
    assert flat(exported["predict_proba"](X)) == approx(flat(model.predict_proba(X)), abs=1e-12)
    assert again.summary() == model.summary()
    return model.predict(X)


@pytest.mark.parametrize(
    "estimator", [LogisticRegression(), SoftMarginSVM(probability=True), NaiveBayes()], ids=repr
)
def test_a_loss_makes_predict_the_bayes_rule(estimator, tmp_path):
    X, y = blobs(rows=30, spread=1.2)
    model = Pipeline(estimator, loss=LOSS).fit(X, y)
    guesses = everywhere(model, X, tmp_path)
    assert guesses == [bayes_decision(dict(zip("ab", p)), LOSS) for p in model.predict_proba(X)]
    assert set(guesses) == {"a", "b", "ask"}
    assert "loss of guess" in model.summary()
    result = metrics.evaluate(model, X, y)
    assert result.mean_loss == approx(sum(LOSS[g][c] for g, c in zip(guesses, y)) / 60)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Pipeline(SoftMarginSVM(), loss=LOSS), "probability=True"),
        (Pipeline(NaiveBayes(), loss={"a": LOSS["a"]}), "missing"),
        (Pipeline(NaiveBayes(), loss=[[0, 1], [1, 0]]), "use mappings"),
        (Pipeline(NaiveBayes(), loss={**LOSS, "b": {"a": nan, "b": 0}}), "finite"),
        (NaiveBayes(density="poisson"), "density is"),
        (NaiveBayes(density="multinomial"), "cannot be negative"),
    ],
)
def test_what_cannot_be_used_is_refused_with_its_cause(model, message):
    with pytest.raises(InputError, match=message):
        model.fit(*blobs())


def test_libsvm_files_hold_no_loss_or_filling():
    X, y = blobs()[0], [0, 1] * 12
    for options, words in [({"loss": [[0, 4], [1, 0]]}, "losses"), ({"impute": True}, "fillings")]:
        with pytest.raises(InputError, match=words):
            export_libsvm(Pipeline(SoftMarginSVM(probability=True), **options).fit(X, y))


def test_missing_values_are_filled_from_training(tmp_path):
    X, y = GAPPY
    model = Pipeline(LogisticRegression(C=1), "standard", impute=True).fit(X, y)
    by_hand = [[1, "u"], [3, "v"], [4, "w"], [3, "u"], [9, "v"], [2, "u"]]
    assert model.coef_ == Pipeline(LogisticRegression(C=1), "standard").fit(by_hand, y).coef_
    assert model.feature_names_ == ["x0", "x1=v", "x1=(missing)"]
    assert len(everywhere(model, [*X, [None, None]], tmp_path)) == 7
    verdict = verify(model, X, y)
    assert verdict.ok
    assert "the filled table, in which 3 missing cells" in verdict.problem
    assert "median" in verify(model, [[7, "u"], *X[1:]], y).reason
    with pytest.raises(InputError, match="impute=True"):
        Pipeline(LogisticRegression(C=1)).fit(X, y)


def test_each_fold_learns_its_own_filling():
    X, y = blobs(spread=1.5)
    X = [[None if n % 3 == 0 else a**3, b] for n, (a, b) in enumerate(X)]
    model, by_hand = Pipeline(LogisticRegression(C=1), impute=True), []
    for held in stratified_folds(y, 3, 0):
        kept = complement(held, len(y))
        model.fit([X[n] for n in kept], [y[n] for n in kept])
        by_hand.append(metrics.evaluate(model, [X[n] for n in held], [y[n] for n in held]).log_loss)
    assert cross_validate(model, X, y, folds=3, scoring="log_loss").scores == by_hand


@pytest.mark.parametrize(
    ("density", "odds"),
    [
        ("multinomial", (1 / 5) ** 2 * (4 / 5) / ((4 / 6) ** 2 * (2 / 6)) / 2),
        ("bernoulli", (1 / 3) * (2 / 3) / ((3 / 4) * (2 / 4)) / 2),
    ],
)
def test_naive_bayes_counts_match_a_hand_calculation(density, odds, tmp_path):
    X, y = [[2, 0], [1, 1], [0, 3]], ["a", "a", "b"]
    model = NaiveBayes(density=density).fit(X, y)
    assert model.decision_function([[2, 1]]) == approx([log(odds)])
    assert everywhere(model, X, tmp_path) == y
    words = NaiveBayes(density=density).fit([Counter("uu"), Counter("uv"), Counter("vvv")], y)
    assert words.decision_function([Counter("uuvz")]) == approx([log(odds)])
    bare = NaiveBayes(density=density, smoothing=0).fit(X, y)  # no b has the first word
    assert bare.predict_proba([[1, 1]]) == [[1, 0]]
    assert everywhere(bare, X, tmp_path) == y


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_a_text_column_is_counted_by_level_however_it_is_spelt(scale, tmp_path):
    y = list("aaabbbb")
    for rare in ("apprentice", "volunteer"):
        X = [
            [1, rare],
            [2, "clerk"],
            [4, "clerk"],
            [3, "clerk"],
            [5, "driver"],
            [6, "driver"],
            [9, "driver"],
        ]
        model = Pipeline(NaiveBayes(), scale).fit(X, y)
        (numeric,) = NaiveBayes().fit([x[:1] for x in X], y).decision_function([[4]])
        assert model.decision_function([[4, "clerk"]]) == approx([numeric + log((2 / 7) / (3 / 6))])
        assert len(model.means_[0]) == len(model.variances_[0]) == 3
        everywhere(model, X, tmp_path)


def test_a_normal_density_on_zeros_and_ones_names_the_remedy():
    with pytest.warns(DataWarning, match="density='bernoulli'"):
        NaiveBayes().fit([[0, 1], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]], list("aaabbb"))


@pytest.mark.parametrize("classes", [2, 3])
def test_lda_has_planes_in_the_data_units(classes):
    X, y = blobs(classes, spread=1.5)
    model = Pipeline(LinearDiscriminant(), "standard").fit(X, y)
    coef, intercept = ([v] if classes == 2 else v for v in (model.coef_, model.intercept_))
    scores = [[Hyperplane(*plane).value(x) for plane in zip(coef, intercept)] for x in X]
    assert flat(softmax(f if f[1:] else [0, *f]) for f in scores) == approx(
        flat(model.predict_proba(X))
    )


@pytest.mark.parametrize("kind", ["soft", "hard-exact", "soft-poly", "pipeline"])
@pytest.mark.parametrize("classes", [2, 3])
def test_support_vectors_are_the_training_rows(kind, classes, tmp_path):
    save(fitted(kind, classes), tmp_path / "model.json")
    model, (X, _) = fitted(kind, classes), data_for(kind, classes)
    assert flat(model.support_vectors_) == approx(flat(X[n] for n in model.support_))
    loaded = load(tmp_path / "model.json")
    assert loaded.support_ == model.support_
    is_linear = kind in ("soft", "hard-exact")
    assert getattr(loaded, "support_vectors_", None) == (
        None if is_linear else model.support_vectors_
    )


def test_gamma_and_the_soft_margin():
    model = SoftMarginSVM(kernel="rbf").fit([[0], [4]], [0, 1])
    assert model.gamma_ == 1 / 4
    assert not hasattr(fitted("soft"), "gamma_")
    assert SoftMarginSVM(C=9).fit([[0], [4]], [0, 1]).margin_ == approx(2)

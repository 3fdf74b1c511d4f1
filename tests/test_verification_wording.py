"""Verdicts and scores that say no more than was shown."""

import warnings
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from random import Random

import pytest
from pytest import approx

from refclf import (
    HardMarginSVM,
    Hyperplane,
    InputError,
    LogisticRegression,
    NaiveBayes,
    Pipeline,
    SoftMarginSVM,
    TooLargeError,
    cross_validate,
    datasets,
    grade,
    metrics,
    verify,
)
from refclf.cli import main
from refclf.inputs.folds import complement, grouped_folds


def visits(seed=0):
    """Forty patients, of one to five visits each."""
    random, X, y, groups = Random(seed), [], [], []
    for patient in range(40):
        centre = random.gauss(patient % 2, 1)
        for _ in range(1 + patient % 5):
            X.append([centre + random.gauss(0, 0.3), random.random()])
            y.append("ill" if patient % 2 else "well")
            groups.append(f"p{patient}")
    return X, y, groups


@pytest.mark.parametrize("C", [1e8, 1e12, 1e16, 1e20, 1e30])
@pytest.mark.parametrize("seed", range(4))
def test_converged_means_verified_at_any_C(C, seed):
    random = Random(seed)
    X, y = [[random.gauss(0, 1), random.gauss(0, 1)] for _ in range(6)], [0, 1] * 3
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        model = SoftMarginSVM(kernel="rbf", gamma=0.001, C=C).fit(X, y)
    assert verify(model, X, y).ok == model.converged_ == (not said)


def test_an_exact_filling_is_not_rounded():
    X = [[Fraction(1, 10)], [Fraction(1, 3)], [None], [Fraction(2)]]
    model = Pipeline(SoftMarginSVM(exact=True), impute=True).fit(X, [0, 0, 1, 1])
    assert model.decision_function([[None]]) == model.decision_function([X[1]])
    assert model.decision_function([[Decimal("sNaN")]]) == model.decision_function([X[1]])
    assert verify(model, X, [0, 0, 1, 1]).ok


def test_any_finite_answer_gets_a_mark():
    data = datasets.load("islr-9-3")
    for problem in (SoftMarginSVM(), LogisticRegression(C=1)):
        verdict = grade(Hyperplane([1e300, -1e300], 1e300), problem, data.X, data.y)
        assert not verdict.ok
        assert "<" in verdict._repr_html_()


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (Hyperplane([-0.707, 0.707], 0.354), HardMarginSVM()),
        ([0, 1, 0.69, 0, 0.69, 1, 0], SoftMarginSVM()),
    ],
)
def test_a_rounded_optimum_is_told_a_tol_that_passes(answer, problem):
    data = datasets.load("islr-9-3")
    verdict = grade(answer, problem, data.X, data.y)
    (tol,) = (float(text.split("tol=")[1]) for text in verdict.findings if "tol=" in text)
    assert not verdict.ok
    assert grade(answer, problem, data.X, data.y, tol).ok


@pytest.mark.parametrize("seed", range(3))
def test_grouped_folds_are_as_even_as_scikit_learns(seed):
    peer = pytest.importorskip("sklearn.model_selection").StratifiedGroupKFold(5)
    X, y, groups = visits(seed)
    ours = grouped_folds(y, groups, [0.2] * 5, seed)
    assert sorted(n for fold in ours for n in fold) == list(range(len(y)))
    assert sum(len({groups[n] for n in fold}) for fold in ours) == 40

    def unevenness(folds):
        counts = [Counter(y[n] for n in fold) for fold in folds]
        return max(abs(own[c] - y.count(c) / 5) for own in counts for c in set(y))

    assert unevenness(ours) <= unevenness([test for _, test in peer.split(X, y, groups)])


@pytest.mark.parametrize("scoring", ["accuracy", "balanced_accuracy", "f1", "auc", "log_loss"])
def test_each_grouped_score_is_scikit_learns(scoring):
    peer = pytest.importorskip("sklearn.metrics")
    X, y, groups = visits()
    ours = cross_validate(NaiveBayes(), X, y, scoring=scoring, groups=groups, positive="ill")
    for score, fold in zip(ours.scores, grouped_folds(y, groups, [0.2] * 5, 0)):
        rest = complement(fold, len(y))
        model = NaiveBayes().fit([X[n] for n in rest], [y[n] for n in rest])
        ill = [y[n] == "ill" for n in fold]
        p = [row[0] for row in model.predict_proba([X[n] for n in fold])]
        guesses = [q > 0.5 for q in p]
        theirs = {
            "accuracy": peer.accuracy_score(ill, guesses),
            "balanced_accuracy": peer.balanced_accuracy_score(ill, guesses),
            "f1": peer.f1_score(ill, guesses),
            "auc": peer.roc_auc_score(ill, p),
            "log_loss": peer.log_loss(ill, p),
        }
        assert score == approx(theirs[scoring])


def test_no_metric_answers_in_silence():
    with pytest.raises(InputError, match="both as text"):
        metrics.accuracy(["0", "1"], [0, 1])
    X, y = [[n] for n in range(23)], [0] * 10 + [1] * 10 + [2] * 3
    with pytest.raises(InputError, match="each class in every fold"):
        cross_validate(SoftMarginSVM(), X, y, scoring="balanced_accuracy")


def test_another_loss_needs_no_new_fit():
    X, y, _ = visits()
    loss = {"ill": {"ill": 0, "well": 1}, "well": {"ill": 9, "well": 0}}
    plain, costly = (Pipeline(NaiveBayes(), loss=own).fit(X, y) for own in (None, loss))
    assert plain.with_loss(loss).predict(X) == costly.predict(X) != plain.predict(X)
    assert costly.with_loss(None).predict(X) == plain.predict(X)


def test_the_flags_give_the_librarys_scores(tmp_path, capsys):
    X, y, groups = visits()
    lines = [f"{g},{a!r},{b!r},{label}\n" for g, (a, b), label in zip(groups, X, y)]
    (path := tmp_path / "visits.csv").write_text("".join(["a,b,c,d\n", "who,u,v,state\n", *lines]))
    flags = "--model logistic -C 1 --groups who --positive ill --scoring f1 --skip 1"
    with pytest.raises(SystemExit, match="0"):
        main(["tune", str(path), *flags.split()])
    own = cross_validate(LogisticRegression(C=1), X, y, scoring="f1", groups=groups, positive="ill")
    out = capsys.readouterr().out
    assert f"{own.mean:.4f}" in out
    assert "positive class: ill" in out


@pytest.mark.parametrize("has_lengths", [False, True])
@pytest.mark.parametrize("C", [1e-6, 1e-3, 1, 1e2, 1e4])
def test_sparse_logistic_regression_converges(C, has_lengths):
    random, X, y = Random(1), [], [n % 3 // 2 for n in range(600)]
    for label in y:
        words = Counter(f"w{int(3000 * random.random() ** (3 - label))}" for _ in range(12))
        X.append({**words, "length": random.randrange(20, 900)} if has_lengths else words)
    model = LogisticRegression(C=C).fit(X, y)
    assert model.converged_
    assert verify(model, X, y).ok


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize(("rows", "longest"), [(60, 5e4), (30, 1e6)])
def test_one_length_that_dwarfs_the_counts(rows, longest, intercept):
    X = [
        {**{f"w{n}-{j}": 1 for j in range(4)}, "length": longest // (n + 1) ** 2}
        for n in range(rows)
    ]
    y = [1, 0] * (rows // 2)
    assert verify(LogisticRegression(C=1, fit_intercept=intercept).fit(X, y), X, y).ok


def test_too_many_planes_are_refused_at_once():
    X = [{f"w{n}-{j}": 1 for j in range(10)} for n in range(400)]
    with pytest.raises(TooLargeError, match="19,900 full planes"):
        SoftMarginSVM().fit(X, [n % 200 for n in range(400)])

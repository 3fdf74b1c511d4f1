"""Data that are nearly collinear, too wide, lopsided or pure noise."""

import random
import struct
import threading
from decimal import Decimal
from math import log

import pytest
from pytest import approx

from refclf import (
    ConvergenceWarning,
    DataWarning,
    HardMarginSVM,
    InputError,
    LinearDiscriminant,
    LogisticRegression,
    NaiveBayes,
    Perceptron,
    Pipeline,
    QuadraticDiscriminant,
    SeparationError,
    SoftMarginSVM,
    expit,
    grid_search,
    load,
    metrics,
    save,
    verify,
)

from ..samples import blobs, flat


def times(unit=1.0):
    """A start and an end, spread over a year and a few seconds apart. Their difference matters."""
    r = random.Random(0)
    durations = [r.randint(1, 19) for _ in range(300)]
    starts = [1.7e9 + r.randrange(31_000_000) for _ in durations]
    y = [int(r.random() < expit((d - 10) / 3)) for d in durations]
    return (
        [[s * unit, (s + d) * unit] for s, d in zip(starts, durations)],
        [[s, d] for s, d in zip(starts, durations)],
        y,
    )


@pytest.mark.parametrize("unit", [1.0, 1e3, 1e9])
@pytest.mark.parametrize("kind", [LogisticRegression, LinearDiscriminant, QuadraticDiscriminant])
def test_a_small_difference_between_columns_is_kept(kind, unit):
    ends, durations, y = times(unit)
    model = kind().fit(ends, y)
    # A score is a difference of terms near 1.7e9 / 3, whose ulp is 1e-7.
    assert flat(model.predict_proba(ends)) == approx(
        flat(kind().fit(durations, y).predict_proba(durations)), abs=1e-6
    )
    assert kind is not LogisticRegression or verify(model, ends, y).ok


def single(value):
    return struct.unpack("f", struct.pack("f", value))[0]


@pytest.mark.parametrize(
    "row",
    [
        lambda a, b: [round(40 * a, 6), round(72 * a + 32, 6)],
        lambda a, b: [single(a / 2), single(b / 2), single(1 - a / 2 - b / 2)],
    ],
    ids=["Fahrenheit", "shares"],
)
def test_columns_that_agree_to_a_few_digits_are_proved(row):
    r = random.Random(0)
    points = [(r.random(), r.random()) for _ in range(200)]
    X, y = [row(*point) for point in points], [int(r.random() < a) for a, _ in points]
    assert verify(LogisticRegression().fit(X, y), X, y).ok


def test_quasi_separation_beside_a_collinear_column():
    X = [[1, 2.54, 0], [2, 5.08, 0], [3, 7.62, 0], [5, 12.7, 0], [7, 17.78, 0], [2, 5.08, 1]]
    with pytest.raises(SeparationError) as refusal:
        LogisticRegression().fit(X, [0, 1] * 3)
    assert verify(refusal.value, X, [0, 1] * 3).ok


@pytest.mark.parametrize("classes", [2, 3])
def test_a_penalty_beside_nanosecond_times(classes):
    X, y = blobs(classes, spread=1.5)
    X = [[a, 1.7e18 + 1e15 * b] for a, b in X]
    assert verify(LogisticRegression(C=1).fit(X, y), X, y).gap < 1e-9


@pytest.mark.parametrize("kind", [LinearDiscriminant, QuadraticDiscriminant])
def test_wide_data_do_not_depend_on_the_order_of_columns(kind):
    r = random.Random(0)
    y = [0, 1] * 60
    X = [[r.gauss(2 * c * (j >= 60), 1) for j in range(80)] for c in y]
    with pytest.warns(DataWarning, match="shrinkage"):
        models = [kind().fit([x[::step] for x in X[:40]], y[:40]) for step in (1, -1)]
    forward, backward = (m.predict([x[::step] for x in X[40:]]) for m, step in zip(models, (1, -1)))
    assert forward == backward
    assert metrics.accuracy(y[40:], forward) > 0.9


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.filterwarnings("ignore:.*in calibration")
def test_calibration_is_unsure_of_noise(seed):
    r = random.Random(seed)
    X, y = [[r.gauss(0, 1) for _ in range(20)] for _ in range(280)], [0, 1] * 140
    model = SoftMarginSVM(kernel="rbf", probability=True).fit(X[:80], y[:80])
    assert metrics.evaluate(model, X[80:], y[80:]).log_loss < 1.1 * log(2)


def test_calibration_says_what_it_did():
    X, y = [[n] for n in range(20)], [0, 1] * 10
    with pytest.warns(DataWarning, match="same for every row"):
        model = SoftMarginSVM(kernel="rbf", gamma=1, probability=True).fit(X, y)
    assert flat(model.predict_proba(X)) == approx([0.5] * 40)
    assert "on training scores" in SoftMarginSVM(probability=True).fit([[0], [1]], [0, 1]).summary()


def test_exact_work_keeps_to_max_iter():
    X, y = blobs(rows=30, spread=1.5)
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        model = SoftMarginSVM(exact=True, max_iter=1).fit(X, y)
    assert model.gap_ > 0
    assert not verify(model, X, y).ok
    assert SoftMarginSVM(exact=True, max_iter=100).fit(X, y).gap_ == 0


def test_the_log_loss_is_finite_where_a_probability_underflows():
    model = LogisticRegression(C=1).fit([[-1], [1]], [0, 1])
    (f,) = model.decision_function([[1e4]])
    assert metrics.evaluate(model, [[1e4]], [0]).log_loss == f > 745


@pytest.mark.parametrize(
    "model",
    [SoftMarginSVM(), HardMarginSVM(), LogisticRegression(C=1), Perceptron(), NaiveBayes()],
    ids=repr,
)
def test_a_class_of_weight_zero_takes_no_part(model, tmp_path):
    X, y, weights = [[0], [1], [2], [5], [6], [7], [12]], list("aaabbbc"), [1] * 6 + [0]
    save(model.fit(X, y, weights), tmp_path / "model.json")
    again = load(tmp_path / "model.json")
    assert (again.classes_, again.predict(X)) == (["a", "b"], list("aaabbbb"))
    assert len(getattr(again, "alpha_", X)) == 7
    assert isinstance(model, NaiveBayes) or verify(again, X, y, weights).ok


@pytest.mark.parametrize("kind", [NaiveBayes, LinearDiscriminant, QuadraticDiscriminant])
def test_weights_that_sum_to_one(kind):
    X, y = blobs(spread=1.5)
    shares = kind().fit(X, y, [1 / 24] * 24)
    assert flat(shares.predict_proba(X)) == approx(flat(kind().fit(X, y).predict_proba(X)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: NaiveBayes().fit([[0.0] * 5001] * 5000, [0, 1] * 2500), "25,000,000 stored cells"),
        (lambda: SoftMarginSVM(exact=True).fit([[Decimal("1e-999999999")], [1]], [0, 1]), "limit"),
        (lambda: LogisticRegression(max_iter=10**20).fit(*blobs()), "max_iter is"),
        (lambda: Perceptron(max_epochs=10**20).fit(*blobs()), "max_epochs is"),
        (lambda: SoftMarginSVM(tol=5).fit(*blobs()), "tol is 5"),
        (lambda: grid_search(SoftMarginSVM(), {"C": range(1, 10**8)}, *blobs()), "limit"),
        (lambda: metrics.recall(["Yes", "No"], ["Yes", "No"], "yes"), "positive is 'yes'"),
        (lambda: metrics.precision([0, 1], [0, 1], "1"), "positive is '1'"),
    ],
)
def test_what_cannot_be_used_is_refused_with_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("y", "words"),
    [
        ([0.1, 0.25, 0.5, 0.7, 0.8, 0.9], "proportions"),
        ([1.5, 2.2, 3.1, 7.4, 8.8, 9.3], "continuous"),
    ],
)
def test_labels_that_are_no_classes(y, words):
    X = [[n] for n in range(6)]
    with pytest.raises(InputError, match=words):
        LogisticRegression(C=1).fit(X, y)
    assert LogisticRegression(C=1).fit(X, [*map(str, y)]).converged_


def test_a_refit_is_seen_whole_or_not_at_all():
    """The rows arrive one by one, and the refit happens in another thread between two of them."""
    model = Pipeline(SoftMarginSVM(), "standard").fit([[0], [1], [9]], ["a", "b", "c"])

    def rows():
        yield [0]
        refit = threading.Thread(target=model.fit, args=([[5], [-5]], ["x", "y"]))
        refit.start()
        refit.join()
        yield [9]

    assert (model.predict(rows())[1], model.predict([[9]])) == ("c", ["x"])


def test_assigning_to_a_part_reaches_the_whole():
    X, y = blobs(3, spread=0.25)
    model = Pipeline(SoftMarginSVM()).fit(X, y)
    for pair in [("a", "c"), ("b", "c")]:
        model.estimator_.pairs_[pair].intercept_ = 1e3
    assert set(model.predict(X)) == {"c"}


def test_a_label_cannot_forge_a_line_of_a_summary():
    labels = ["a\nconverged        yes", "b\x1b[2J"]
    summary = NaiveBayes().fit([[0], [1], [5], [7]], sorted(labels * 2)).summary()
    assert "\nconverged" not in summary
    assert "\x1b" not in summary

"""Choosing by each score, and getting through what one fold or one point cannot fit."""

import re
import tracemalloc
from math import cos, isnan, sin
from pathlib import Path

import pytest
from pytest import approx

from refclf import (
    DataWarning,
    HardMarginSVM,
    InputError,
    LogisticRegression,
    NaiveBayes,
    NotSeparableError,
    Pipeline,
    SoftMarginSVM,
    cross_validate,
    datasets,
    grid_search,
    metrics,
    plots,
    verify,
)
from refclf.inputs.folds import complement, stratified_folds

from .samples import blobs

RINGS = (
    [[r * cos(n / 3), r * sin(n / 3)] for r in (1, 3) for n in range(20)],
    ["in"] * 20 + ["out"] * 20,
)


def test_new_metrics_by_hand():
    y, guesses = [1, 1, 1, 0, 0], [1, 0, 0, 1, 0]
    assert (metrics.f1(y, guesses, 1), metrics.balanced_accuracy(y, guesses)) == approx(
        (2 / 5, 5 / 12)
    )
    points = metrics.operating_points(y, [0.75, 0.5, 0.25, 0.5, 0.25], 1)
    assert points == [(0.625, 1 / 3, 0, 1), (0.375, 2 / 3, 1 / 2, 2 / 3), (0.125, 1, 1, 3 / 5)]


@pytest.mark.parametrize(
    "scoring", ["accuracy", "balanced_accuracy", "f1", "auc", "log_loss", "loss"]
)
def test_a_search_can_choose_by_each_score(scoring):
    X, y = blobs(rows=20, spread=1.5)
    X, y = X + X[::2], y + y[::2]
    model = Pipeline(LogisticRegression(), loss={"a": {"a": 0, "b": 3}, "b": {"a": 1, "b": 0}})
    search = grid_search(model, {"C": [1e-4, 0.01, 1]}, X, y, folds=3, scoring=scoring)
    means = [result.mean for result in search.results]
    assert search.best.mean == (min if "loss" in scoring else max)(means)
    held = stratified_folds(y, 3, 0)[0]
    kept = complement(held, len(y))
    model.set_params(C=1).fit([X[n] for n in kept], [y[n] for n in kept])
    result = metrics.evaluate(model, [X[n] for n in held], [y[n] for n in held])
    assert search.results[2].scores[0] == getattr(
        result, "mean_loss" if scoring == "loss" else scoring
    )
    for text in (search.summary(), plots.tuning(search).svg):
        assert ("positive class: b" in text) == (scoring in ("f1", "auc"))


@pytest.mark.parametrize(
    ("scoring", "classes", "message"),
    [("auc", 3, "two classes"), ("recall", 2, "scoring is"), ("log_loss", 2, "probability=True")],
)
def test_a_score_that_cannot_be_had(scoring, classes, message):
    with pytest.raises(InputError, match=message):
        cross_validate(SoftMarginSVM(), *blobs(classes), scoring=scoring)


def test_a_point_that_fails_is_reported_and_the_search_goes_on():
    model = HardMarginSVM(kernel="poly", gamma=1, coef0=1)
    with pytest.warns(DataWarning, match="degree=1 failed in fold 1 of 5"):
        search = grid_search(model, {"degree": [1, 2]}, *RINGS)
    assert (search.best.params, search.best.mean) == ({"degree": 2}, 1)
    assert isnan(search.results[0].mean)
    assert "not separable" in search.results[0].failure
    assert "not separable" in search.summary()
    assert ">failed<" in plots.tuning(search).svg


def test_an_error_in_a_fold_speaks_of_the_whole_data():
    with pytest.raises(
        NotSeparableError, match=r"degree=1 failed in fold 1 of 5, fitted on 32 of the 40"
    ) as refusal:
        grid_search(HardMarginSVM(kernel="poly"), {"degree": [1]}, *RINGS)
    named = {int(n) for n in re.findall(r"\d+", str(refusal.value).split("because")[1])}
    assert named == {n for n, u in enumerate(refusal.value.weights) if u}
    assert verify(refusal.value, *RINGS).ok


@pytest.mark.parametrize(
    "flags", ["", "--model naive-bayes", "--model logistic -C 1,2 --class-weight c=2"]
)
def test_what_fit_accepts_tune_gets_through(cli, flags):
    Path("d.csv").write_text(
        "x,y\n" + "".join(f"{n * n},{c}\n" for n, c in enumerate("aaaabbbbcc"))
    )
    assert cli(f"tune d.csv {flags}")[0] == cli("tune square")[0] == 0


def test_advice_names_flags(cli):
    Path("d.csv").write_text("x,y\n1,a\n2,a\n9,b\n")
    assert "--variance ml" in cli("fit d.csv --model qda")[2]
    assert cli("fit d.csv --model qda --variance ml")[0] == 0


def test_leaving_one_out_holds_one_fold_at_a_time():
    tracemalloc.start()
    hands = stratified_folds([0, 1] * 5000, 10_000, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(hands) == 10_000
    assert peak < 10e6


def test_a_split_keeps_shares_and_names():
    data = datasets.load("penguins")
    train, test = data.split(test=0.2, seed=1)
    assert all(abs(test.y.count(c) - 0.2 * data.y.count(c)) < 1 for c in set(data.y))
    assert sorted(zip(train.X + test.X, train.y + test.y)) == sorted(zip(data.X, data.y))
    assert test.X == data.split(0.2, 1)[1].X != data.split(0.2, 2)[1].X
    assert "bill_length_mm" in Pipeline(NaiveBayes()).fit(train.X, train.y).feature_names_
    with pytest.raises(InputError, match="test is 1"):
        data.split(1.0)
    assert [len(data.split(count)[1].y) for count in (1, 2, 100)] == [1, 2, 100]

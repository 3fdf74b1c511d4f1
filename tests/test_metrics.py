"""What is not a prediction of these labels is refused, by every function that scores."""

import re

import pytest

from refclf import (
    HardMarginSVM,
    InputError,
    LogisticRegression,
    NotSeparableError,
    Pipeline,
    SeparationError,
    cross_validate,
    grid_search,
    metrics,
    verify,
)

from .samples import blobs, data_for, fitted

Y = [0, 1, 1, 0, 1, 0]
SCORES = [metrics.accuracy, metrics.balanced_accuracy, metrics.confusion]
SCORES += [lambda y, p, f=f: f(y, p, 1) for f in (metrics.precision, metrics.recall, metrics.f1)]


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize(
    "predicted",
    [
        [[label] for label in Y],
        [0.08, 0.91, 0.77, 0.31, 0.64, 0.12],
        [0.0, 1.0, 1.0, 0.5, 1.0, 0.0],
        [-7, 3, 12, -2, 5, -4],
        [2 * label - 1 for label in Y],
        [label + 1 for label in Y],
        [str(label) for label in Y],
        Y[1:],
    ],
)
def test_metrics_refuse_it_on_either_side(score, predicted):
    for arguments in ((Y, predicted), (predicted, Y)):
        with pytest.raises(InputError):
            score(*arguments)


@pytest.mark.parametrize("y", [["0", "1"], [-1, 1], [0.2, 0.9], [5, 6], [[0], [1]]])
def test_a_model_refuses_labels_that_cannot_be_its_own(y):
    model = LogisticRegression(C=1).fit([[0], [1]], [0, 1])
    for score in (model.score, lambda X, y: metrics.evaluate(model, X, y)):
        with pytest.raises(InputError):
            score([[0], [1]], y)


def test_a_small_batch_may_lack_classes():
    assert metrics.accuracy(["a"], ["b"]) == 0
    assert metrics.accuracy([0, 0, 1], [0, 2, 3]) == 1 / 3
    assert metrics.accuracy([1, 1], [1, 2.5]) == 0.5


def test_log_loss_takes_only_distributions():
    with pytest.raises(InputError, match="row 1 of probabilities"):
        metrics.log_loss([0, 1], [[0.5, 0.5], [0.9, 0.9]], [0, 1])
    assert metrics.log_loss([0], [[0.333] * 3], [0, 1, 2]) == pytest.approx(1.0996, abs=1e-4)


def test_one_of_three_classes_can_be_positive():
    model, (X, y) = fitted("lda", 3), data_for("lda", 3)
    result = metrics.evaluate(model, X, y, positive="b")
    assert (result.positive, result.f1) == ("b", metrics.f1(y, model.predict(X), "b"))
    assert result.auc == metrics.auc(y, [p[1] for p in model.predict_proba(X)], "b")


def test_weights_that_are_counts_count_in_the_degrees_of_freedom():
    def freedom(weights):
        model = LogisticRegression().fit([[0], [0], [1], [1]], [0, 1, 0, 1], weights)
        return re.findall(r"on (\d+) degrees", model.summary())

    assert (freedom([30, 10, 15, 25]), freedom([0.3, 0.1, 0.2, 0.4])) == (["79", "78"], [])


def test_results_print_as_tables():
    X, y = blobs()
    search = grid_search(LogisticRegression(), {"C": [1]}, X, y)
    for result in (search, metrics.evaluate(search.best_estimator, X, y)):
        assert str(result) == result.summary()


@pytest.mark.parametrize("estimator", [HardMarginSVM(), LogisticRegression()])
def test_a_refusal_in_a_fold_verifies_against_the_whole_data(estimator):
    X = [{"a": 1}, {"a": 1}, {"b": 1}, {"c": 1}, {"d": 2}, {"e": 1}, {"a": 1}, {"a": 1}]
    for model in (estimator, Pipeline(estimator)):
        with pytest.raises((NotSeparableError, SeparationError)) as refusal:
            cross_validate(model, X, [0, 1] * 4, folds=2)
        verdict = verify(refusal.value, X, [0, 1] * 4)
        assert verdict.ok
        assert "4 of the 8 rows" in verdict.reason

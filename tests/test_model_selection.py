from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from math import inf, log

import pytest
from pytest import approx

from refclf import (
    ConvergenceWarning,
    DataWarning,
    InputError,
    LogisticRegression,
    Perceptron,
    Pipeline,
    SoftMarginSVM,
    cross_validate,
    grid_search,
    metrics,
)
from refclf.estimators.base import fit_copy
from refclf.estimators.svm import SVM
from refclf.inputs.folds import complement, stratified_folds

from .samples import blobs, fitted

GRID = {"C": [0.1, 1, 10], "gamma": [0.1, 1]}


def search(**options):
    return grid_search(
        Pipeline(SoftMarginSVM(kernel="rbf"), "standard"),
        GRID,
        *blobs(spread=1.5),
        folds=3,
        **options,
    )


def test_metrics_match_a_hand_calculation():
    y, guess = list("aaabb"), list("abbbc")
    assert metrics.confusion(y, guess) == [[1, 2, 0], [0, 1, 1], [0, 0, 0]]
    assert (
        metrics.accuracy(y, guess),
        metrics.precision(y, guess, "b"),
        metrics.recall(y, guess, "b"),
    ) == (0.4, 1 / 3, 0.5)
    assert metrics.recall(y, guess, "c") is None
    assert metrics.log_loss(["b", "a"], [[0.5, 0.5], [0.25, 0.75]], ["a", "b"]) == approx(
        log(8) / 2
    )
    assert metrics.log_loss(["a"], [[0, 1]], ["a", "b"]) == inf
    assert metrics.roc_curve([0, 1, 0, 1], [1, 2, 2, 3], 1) == [(0, 0), (0, 0.5), (0.5, 1), (1, 1)]
    assert (
        metrics.auc([0, 1, 0, 1], [1, 2, 2, 3], 1),
        metrics.auc([0, 1, 0, 1], [1, 2, 2, 3], 0),
    ) == (7 / 8, 1 / 8)


def test_evaluate_with_a_label_that_the_model_lacks():
    X, y = blobs(3, spread=1.5)
    result = metrics.evaluate(fitted("logistic"), X, y)
    assert (result.classes, result.log_loss, result.auc, result.recall[2]) == (
        ["a", "b", "c"],
        None,
        None,
        0,
    )
    with pytest.raises(InputError, match="both as text, or both as numbers"):
        metrics.evaluate(fitted("logistic"), X, [0] * len(y))


def test_folds_are_stratified_and_seeded():
    y = ["a"] * 13 + ["b"] * 7
    hands = stratified_folds(y, 5, seed=1)
    folds = [(complement(held, 20), held) for held in hands]
    assert sorted(n for _, held in folds for n in held) == list(range(20))
    assert all(sorted(kept + held) == list(range(20)) and len(held) == 4 for kept, held in folds)
    assert {[y[n] for n in held].count("b") for _, held in folds} == {1, 2}
    assert hands == stratified_folds(y, 5, seed=1) != stratified_folds(y, 5, seed=2)


def test_each_fold_learns_its_own_scaling():
    X, y = blobs(spread=1.5)
    X[0][0] = 1000  # so that scaling on all rows would give other answers
    model, by_hand = Pipeline(SoftMarginSVM(kernel="rbf", gamma=1), "minmax"), []
    for held in stratified_folds(y, 4, 0):
        kept = complement(held, len(y))
        by_hand.append(
            model.fit([X[n] for n in kept], [y[n] for n in kept]).score(
                [X[n] for n in held], [y[n] for n in held]
            )
        )
    assert cross_validate(model, X, y, folds=4).scores == by_hand


def test_a_rare_level_is_no_error():
    X, y = blobs(spread=1.5)
    X = [[*x, "common" if n else "rare"] for n, x in enumerate(X)]
    assert cross_validate(Pipeline(LogisticRegression(C=1)), X, y).mean > 0.5


def test_grid_search_agrees_with_separate_runs():
    found = search()
    for result in found.results:
        alone = Pipeline(SoftMarginSVM(kernel="rbf", **result.params), "standard")
        assert cross_validate(alone, *blobs(spread=1.5), folds=3).scores == result.scores
    assert len(found.results) == 6
    assert found.best.mean == max(r.mean for r in found.results)
    assert found.best.params["C"] == found.best_estimator.estimator_.C
    assert "best" in found.summary()


def test_fits_along_C_share_kernel_values():
    memory, (X, y) = {}, blobs(rows=60, spread=1.5)
    for C in (0.1, 1, 10):
        fit_copy(SoftMarginSVM(kernel="rbf", C=C), X, y, None, memory)
    assert memory[SVM].K.evaluations <= 120 * 120


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_any_executor_gives_the_same(pool):
    with pool(2) as executor:
        assert search(executor=executor).results == search().results


def test_a_dask_cluster_gives_the_same():
    distributed = pytest.importorskip("distributed", reason="install the extra 'cluster'")
    with distributed.Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        assert search(executor=client.get_executor()).results == search().results


def test_warnings_and_errors_in_folds():
    with pytest.warns(ConvergenceWarning, match="5 warnings in the folds"):
        cross_validate(Perceptron(max_epochs=2), *blobs(spread=2))
    with pytest.warns(DataWarning, match="rows of 'c' stayed in training"):
        assert (
            cross_validate(SoftMarginSVM(), [[0], [1], [8], [9], [20]], list("aabbc")).scores
            == [1] * 4
        )
    with pytest.raises(InputError, match="folds is 1"):
        cross_validate(Perceptron(), *blobs(), folds=1)

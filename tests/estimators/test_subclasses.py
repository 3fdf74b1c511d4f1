"""Subclasses whose constructors and predictions are their own."""

import pytest

from refclf import (
    InputError,
    LogisticRegression,
    Pipeline,
    SoftMarginSVM,
    cross_validate,
    datasets,
    export_libsvm,
    export_python,
    grade,
    grid_search,
)

IRIS = datasets.load("iris")


class Renamed(SoftMarginSVM):
    def __init__(self, cost=2, **rest):
        super().__init__(C=cost, **rest)


class Contrary(SoftMarginSVM):
    def predict(self, X):
        return [1 - label for label in super().predict(X)]


def test_a_search_sets_the_parent_s_arguments_and_refuses_the_constructor_s_own():
    def means(estimator, name):
        search = grid_search(estimator, {name: [1e-3, 5]}, IRIS.X, IRIS.y, folds=3)
        return [result.mean for result in search.results], search.best_estimator.C

    assert means(Renamed(kernel="rbf"), "C") == means(SoftMarginSVM(kernel="rbf"), "C")
    with pytest.raises(InputError, match="no argument 'cost' that a fit would read"):
        means(Renamed(), "cost")
    assert repr(Renamed()) == "Renamed()"


def test_scikit_learn_clones_it_whole_and_unfitted():
    twin = pytest.importorskip("sklearn.base").clone(Renamed(3, gamma=50).fit(IRIS.X, IRIS.y))
    assert (twin.C, twin.gamma, hasattr(twin, "classes_")) == (3, 50, False)


class Lopsided(LogisticRegression):
    def fit(self, X, y, sample_weight=None):
        return super().fit(X, y, [1e6 if label else 1 for label in y])


X, Y = [[n] for n in range(10)], [0] * 5 + [1] * 5


def test_cross_validation_calls_a_subclass_s_own_methods():
    plain = cross_validate(SoftMarginSVM(), X, Y).scores
    assert cross_validate(Contrary(), X, Y).scores == [1 - score for score in plain]
    assert cross_validate(Lopsided(C=1e-4), X, Y).mean == 0.5  # it calls every row 1
    assert grid_search(Lopsided(), {"C": [1e-4]}, X, Y).best.mean == 0.5


@pytest.mark.parametrize(
    "use",
    [
        lambda: export_python(Contrary().fit(X, Y)),
        lambda: export_libsvm(Contrary().fit(X, Y)),
        lambda: Pipeline(Contrary()).fit(X, Y),
        lambda: Pipeline(Lopsided(C=1)).fit(X, Y),
        lambda: grade(Contrary().fit(X, Y), SoftMarginSVM(), X, Y),
        lambda: grade(LogisticRegression(C=1).fit(X, Y), Lopsided(C=1), X, Y),
    ],
)
def test_what_cannot_call_them_refuses_the_subclass(use):
    with pytest.raises(InputError, match="has its own"):
        use()

"""Subclasses whose constructors and predictions are their own."""

import pytest

from refclf import RefclfWarning, SoftMarginSVM, datasets, export_python, grid_search

IRIS = datasets.load("iris")


class Renamed(SoftMarginSVM):
    def __init__(self, cost=2, **rest):
        super().__init__(C=cost, **rest)


class Contrary(SoftMarginSVM):
    def predict(self, X):
        return [1 - label for label in super().predict(X)]


@pytest.mark.parametrize("name", ["cost", "C"])
def test_a_search_reaches_its_own_arguments_and_its_parents(name):
    def means(estimator, name):
        search = grid_search(estimator, {name: [1e-3, 5]}, IRIS.X, IRIS.y, folds=3)
        return [result.mean for result in search.results], search.best_estimator.C

    assert means(Renamed(kernel="rbf"), name) == means(SoftMarginSVM(kernel="rbf"), "C")
    assert repr(Renamed()) == "Renamed()"


def test_scikit_learn_clones_it_whole_and_unfitted():
    twin = pytest.importorskip("sklearn.base").clone(Renamed(3, gamma=50).fit(IRIS.X, IRIS.y))
    assert (twin.C, twin.gamma, hasattr(twin, "classes_")) == (3, 50, False)


def test_an_export_says_what_it_leaves_behind():
    with pytest.warns(RefclfWarning, match="Contrary's own methods"):
        export_python(Contrary().fit([[0], [1]], [0, 1]))

"""`as_sklearn`: arrays in and out, for the parts of scikit-learn that insist on them."""

from __future__ import annotations

from typing import Any

from ..errors import InputError
from ..estimators.base import Estimator
from ..estimators.params import Wrapper
from ..estimators.pipeline import Pipeline


def as_sklearn(estimator: Estimator) -> Any:
    """A refclf estimator, fitted or not, whose `classes_` and results are NumPy arrays."""
    if not isinstance(estimator, Estimator):
        raise InputError(f"estimator is {estimator!r}; use one of refclf's")
    adapter = SklearnAdapter(estimator)
    if estimator.__sklearn_is_fitted__():
        adapter._adopt(estimator)
    return adapter


class SklearnAdapter(Wrapper):
    """It checks its input as scikit-learn does, and fits a copy: `estimator_`."""

    def __init__(self, estimator: Estimator) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        from sklearn.utils.multiclass import check_classification_targets
        from sklearn.utils.validation import validate_data

        X, y = validate_data(self, X, y, dtype=self._dtype())
        check_classification_targets(y)
        if hasattr(sample_weight, "__array__"):
            sample_weight = sample_weight.__array__()
        self._adopt(self.estimator._clone().fit(X, y, sample_weight))
        return self

    def predict(self, X: Any) -> Any:
        return self._call("predict", X).astype(self.classes_.dtype)

    def decision_function(self, X: Any) -> Any:
        return self._call("decision_function", X).astype(float)

    @property
    def predict_proba(self) -> Any:
        getattr(self, "estimator_", self.estimator)._require_probabilities()

        def predict_proba(X: Any) -> Any:
            return self._call("predict_proba", X)

        return predict_proba

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        from sklearn.metrics import accuracy_score

        return float(accuracy_score(y, self.predict(X), sample_weight=sample_weight))

    def summary(self) -> str:
        return str(getattr(self, "estimator_", self.estimator).summary())

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "estimator_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = self._dtype() is None
        return tags

    def _adopt(self, fitted: Estimator) -> None:
        import numpy

        self.estimator_, self.n_features_in_ = fitted, fitted.n_features_in_
        self.classes_ = numpy.array(fitted.classes_)

    def _dtype(self) -> Any:
        return None if isinstance(self.estimator, Pipeline) else "numeric"  # a Pipeline takes text

    def _call(self, method: str, X: Any) -> Any:
        import numpy
        from sklearn.utils.validation import check_is_fitted, validate_data

        check_is_fitted(self)
        rows = validate_data(self, X, reset=False, dtype=self._dtype())
        return numpy.array(getattr(self.estimator_, method)(rows))

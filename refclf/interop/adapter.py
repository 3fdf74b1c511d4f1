"""`as_sklearn`: arrays in and out, for the parts of scikit-learn that insist on them."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from ..errors import InputError
from ..estimators.base import Estimator, clone, model_of
from ..estimators.pipeline import Pipeline, nested_params, set_nested_params
from ..inputs.rows import RowMetadata, as_rows
from ..migrations import upgrade_pickle
from ..predictors.vectors import SparseRow


def as_sklearn(estimator: Estimator) -> SklearnAdapter:
    """Return a wrapper whose `classes_` and results are NumPy arrays, as parts of scikit-learn
    need.

    Args:
        estimator: Any of refclf's estimators, fitted or not.
    """
    if not isinstance(estimator, Estimator):
        raise InputError(f"estimator is {estimator!r}; use one of refclf's")
    adapter = SklearnAdapter(estimator)
    if estimator.__sklearn_is_fitted__():
        adapter._adopt(estimator)
    return adapter


def _go_by_name(X: Any) -> bool:
    """Rows that an array cannot hold. refclf reads and checks them itself."""
    return isinstance(X, list) and any(hasattr(x, "keys") or type(x) is SparseRow for x in X[:1])


class SklearnAdapter:
    """A wrapper that checks its input as scikit-learn does, and fits a copy as `estimator_`."""

    __setstate__ = upgrade_pickle

    def __init__(self, estimator: Estimator) -> None:
        self.estimator = estimator

    def __repr__(self) -> str:
        return f"SklearnAdapter(estimator={self.estimator!r})"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"estimator": self.estimator, **(nested_params(self.estimator) if deep else {})}

    def set_params(self, **params: Any) -> SklearnAdapter:
        self.estimator = params.pop("estimator", self.estimator)
        set_nested_params(self.estimator, params)
        return self

    def get_metadata_routing(self) -> Any:
        return self.estimator.get_metadata_routing()

    def set_fit_request(self, *, sample_weight: bool | str | None = True) -> SklearnAdapter:
        self.estimator.set_fit_request(sample_weight=sample_weight)
        return self

    def set_score_request(self, *, sample_weight: bool | str | None = True) -> SklearnAdapter:
        self.estimator.set_score_request(sample_weight=sample_weight)
        return self

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        from sklearn.utils.multiclass import check_classification_targets
        from sklearn.utils.validation import validate_data

        if _go_by_name(X):
            y = validate_data(self, y=y)
        else:
            X, y = validate_data(self, self._keeping_types(X), y, **self._accepted())
        check_classification_targets(y)
        if hasattr(sample_weight, "__array__"):
            sample_weight = sample_weight.__array__()
        rows = as_rows(X)
        if hasattr(self, "feature_names_in_"):
            rows.metadata = RowMetadata(list(self.feature_names_in_))
        self._adopt(clone(self.estimator).fit(rows, y, sample_weight))
        return self

    def predict(self, X: Any) -> Any:
        guesses = self._call("predict", X)  # a loss matrix can add guesses that are not classes
        return guesses if model_of(self.estimator_).loss else guesses.astype(self.classes_.dtype)

    def decision_function(self, X: Any) -> Any:
        return self._call("decision_function", X).astype(float)

    @property
    def predict_proba(self) -> Any:
        _ = getattr(self, "estimator_", self.estimator).predict_proba  # it raises if there are none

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
        tags = self.estimator.__sklearn_tags__()
        accepted = self._accepted()
        tags.input_tags.string = accepted["dtype"] is None
        tags.input_tags.allow_nan = accepted["ensure_all_finite"] is not True
        tags.input_tags.sparse = bool(accepted["accept_sparse"])
        params = self.get_params().items()
        tags.input_tags.positive_only = any(
            name.endswith("density") and v != "gaussian" for name, v in params
        )
        return tags

    def _adopt(self, fitted: Estimator) -> None:
        import numpy

        self.estimator_, self.n_features_in_ = fitted, fitted.n_features_in_
        self.classes_ = numpy.array(fitted.classes_)

    def _accepted(self) -> dict[str, Any]:
        """scikit-learn's options for checking X. A Pipeline takes text and missing values."""
        is_pipeline = isinstance(self.estimator, Pipeline)
        takes_sparse = False
        with suppress(InputError):  # fit reports bad arguments
            takes_sparse = self.estimator._requirements().takes_sparse
        is_scaled = getattr(self.estimator, "scale", "none") != "none"
        return {
            "dtype": None if is_pipeline else "numeric",
            "ensure_all_finite": "allow-nan" if getattr(self.estimator, "impute", False) else True,
            "accept_sparse": "csr" if takes_sparse and not is_scaled else False,
        }

    def _keeping_types(self, X: Any) -> Any:
        """NumPy would turn numbers beside text into text, and categories of digits into numbers."""
        import numpy

        if not isinstance(self.estimator, Pipeline):
            return X
        if hasattr(X, "itertuples"):
            return X.astype(object).where(X.notna(), numpy.nan)
        return numpy.array(X, dtype=object) if isinstance(X, (list, tuple)) else X

    def _call(self, method: str, X: Any) -> Any:
        import numpy
        from sklearn.utils.validation import check_is_fitted, validate_data

        check_is_fitted(self)
        # A model that was fitted outside knows its columns, and matches a frame's by name.
        if _go_by_name(X) or (hasattr(X, "columns") and not hasattr(self, "feature_names_in_")):
            rows = X
        else:
            accepted = {**self._accepted(), "accept_sparse": "csr"}  # every model scores them
            rows = validate_data(self, self._keeping_types(X), reset=False, **accepted)
        return numpy.array(getattr(self.estimator_, method)(rows))

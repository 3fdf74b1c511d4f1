"""`Estimator`, which every model derives from, and the route that every fit takes.

    fit:      X -> rows -> training set -> encode -> solve -> fitted model
    predict:  X -> rows -> select columns -> encode -> scores -> label

The first route is `fit_copy`, below. The second is `FittedModel.answer_rows`.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from copy import copy
from functools import lru_cache
from inspect import Signature, signature
from typing import Any, TypeVar

from ..errors import (
    InputError,
    NotFittedError,
    NotSeparableError,
    RefclfWarning,
    SeparationError,
    TooLargeError,
    UnavailableError,
    listing,
)
from ..inputs.labels import as_weights, paired_predictions
from ..inputs.rows import Data, refuse_too_many_cells
from ..inputs.schema import Schema
from ..inputs.training import InputRequirements, TrainingSet, training_rows
from ..migrations import serve_stored_names, upgrade_pickle
from ..textbook.linalg import dot
from .fitted import FittedModel, Preprocessing, base_class_of, snapshot
from .refusals import fit_settings_of

_signature: Callable[[type], Signature] = lru_cache(signature)  # it is slow
Self = TypeVar("Self", bound="Estimator")
FitCache = dict[object, Any]  # what one fit leaves for later fits on the same rows
PREDICTING = "predict", "predict_proba", "decision_function"


def fit_copy(
    estimator: Self, X: Data, y: Iterable[Any], weights: Iterable[Any] | None, cache: FitCache
) -> tuple[Self, list[RefclfWarning]]:
    """Return a fitted copy of the estimator, and the warnings of its fit."""
    fitted, requirements = clone(estimator), estimator._requirements()
    rows = training_rows(X)
    data = TrainingSet.of(rows, y, requirements, weights)
    classifier, preprocessing, data, cache = fitted._preprocess(data, cache)
    try:
        data = data.in_numbers(requirements)
        _refuse_too_many_planes(classifier, data)
        result = classifier._solve(data, cache)  # this also bounds its gap, if it has one
    except (NotSeparableError, SeparationError) as refusal:
        if preprocessing:  # `verify` will need to encode the rows in the same way
            settings = fit_settings_of(refusal)
            settings.encoder, settings.schema = preprocessing.encoder, preprocessing.schema
        raise
    except (OverflowError, ZeroDivisionError):
        raise InputError(
            "the numbers in this fit pass the range of floats; scale the columns"
        ) from None
    except MemoryError:
        raise TooLargeError("this fit ran out of memory; use fewer rows or columns") from None
    classifier._set_result(data.schema(), result)
    if preprocessing:
        fitted._state = preprocessing, classifier
    return fitted, data.warnings


def _refuse_too_many_planes(classifier: Estimator, data: TrainingSet) -> None:
    """Sparse rows can be far wider than their stored cells suggest, and planes are dense."""
    if data.X.is_sparse and (planes := classifier._count_planes(len(data.classes))) > 2:
        cause = f"a model holds {planes:,} full planes for these classes, and with those "
        refuse_too_many_cells(planes * len(data.X[0]), cause)


class Estimator:
    """A classifier with scikit-learn's interface.

    The constructor stores its arguments as they are, and `fit` checks them.
    """

    _state: object = None  # all that was learnt, so that one assignment replaces it
    _model_type: type[FittedModel[Any]]
    _title: str
    __setstate__ = upgrade_pickle

    def fit(
        self: Self, X: Data, y: Iterable[Any], sample_weight: Iterable[Any] | None = None
    ) -> Self:
        """Learn from labelled rows, and return this estimator. A fit that fails changes nothing.

        Args:
            X: The rows: lists, mappings, a NumPy array, a data frame or a sparse matrix.
            y: One label for each row. Labels can be any values that can be sorted and hashed.
            sample_weight: One weight for each row, which counts as that many copies of the row.
        """
        fitted, raised = fit_copy(self, X, y, sample_weight, {})
        for warning in raised:
            warnings.warn(warning, stacklevel=2)
        self._state = fitted._state
        return self

    def predict(self, X: Data) -> list[Any]:
        """Return the predicted label of each row.

        Args:
            X: Rows with the columns of the training data. Put a single row in a list.
        """
        model = self._model
        return model.answer_rows(X, model.label)

    def decision_function(self, X: Data) -> list[Any]:
        """Return the score of each row.

        With two classes a score is one number, which is positive for `classes_[1]`. With more, it
        is a list with a number for each class.

        Args:
            X: Rows with the columns of the training data.
        """
        model = self._model
        return model.answer_rows(X, model.score)

    @property
    def predict_proba(self) -> Callable[[Data], list[list[float]]]:
        """predict_proba(X): Return, for each row of X, the probability of each of `classes_`.

        A model without probabilities does not have this method, so `hasattr` can test for it.
        """
        self._require_probabilities()

        def predict_proba(X: Data) -> list[list[float]]:
            """Return, for each row, the probability of each class in `classes_`.

            Args:
                X: Rows with the columns of the training data.
            """
            model = self._model
            return model.answer_rows(X, model.predictor.probabilities)

        return predict_proba

    def score(self, X: Data, y: Iterable[Any], sample_weight: Iterable[Any] | None = None) -> float:
        """Return the accuracy: the proportion of rows that are predicted correctly.

        Args:
            X: Rows with the columns of the training data.
            y: The true label of each row.
            sample_weight: How much each row counts. By default each counts once.
        """
        pairs = paired_predictions(y, self.predict(X), self.classes_)
        weights = as_weights(sample_weight, len(pairs))
        if not any(weights):
            raise InputError("there is nothing to score: every weight is zero")
        return dot(weights, [float(truth == guess) for truth, guess in pairs]) / sum(weights)

    def summary(self) -> str:
        """Return a description of the fit, with its settings and coefficients, ready to print."""
        return self._model.summary()

    @property
    def classes_(self) -> list[Any]:
        """The labels that training saw, in sorted order."""
        return list(self._model.schema.classes)

    @property
    def n_features_in_(self) -> int:
        """The number of columns that a row must have."""
        return self._model.input_schema.width

    @property
    def feature_names_(self) -> list[str]:
        """The names of the columns that the model sees, in the order of `coef_`."""
        return list(self._model.schema.names)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the arguments of the constructor, by name.

        Args:
            deep: Whether a `Pipeline` adds those of its estimator, as `estimator__name`.
        """
        return {name: getattr(self, name) for name in _defaults(type(self)) if hasattr(self, name)}

    def set_params(self: Self, **params: Any) -> Self:
        """Change some arguments for the next fit, and return this estimator.

        Args:
            params: The new values, under the names that the constructor gives them.
        """
        known = self._base_defaults()
        if overridden(self, "fit", *PREDICTING):  # only those could read a subclass's own arguments
            known = {**_defaults(type(self)), **known}
        if unknown := [name for name in params if name not in known]:
            raise InputError(
                f"{type(self).__name__} has no argument {unknown[0]!r} that a fit would read; it "
                f"has {', '.join(known)}"
            )
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        defaults, params = _defaults(type(self)), self.get_params(deep=False)
        changed = (f"{k}={v!r}" for k, v in params.items() if repr(v) != repr(defaults[k]))
        return f"{type(self).__name__}({', '.join(changed)})"

    # What each kind of estimator supplies

    def _requirements(self) -> InputRequirements:
        return InputRequirements(type(self).__name__)

    def _preprocess(
        self, data: TrainingSet, cache: FitCache
    ) -> tuple[Estimator, Preprocessing | None, TrainingSet, FitCache]:
        """The classifier to fit, and its data. Only a `Pipeline` has anything to do here."""
        return self, None, data, cache

    def _solve(self, data: TrainingSet, cache: FitCache) -> object:
        """Return the `result` of the fitted model."""
        raise NotImplementedError

    def _count_planes(self, n_classes: int) -> int:
        """The number of vectors, each as wide as a row, that a fit keeps.

        Each class has its coefficients, and a solver holds two working copies of them.
        """
        return 3 * n_classes if n_classes > 2 else 1

    def _require_probabilities(self) -> None:
        """Raise UnavailableError if the model has none."""

    # What they all use

    @property
    def _model(self) -> FittedModel[Any]:
        if not isinstance(model := self._state, FittedModel):
            raise self._not_fitted()
        return model

    def _set_result(self, schema: Schema, result: object) -> None:
        """Become the fitted model with this result, which the present arguments led to."""
        predictor = self._model_type.predictor_of(result, schema)
        arguments = snapshot(self._arguments())
        self._state = self._model_type(type(self), arguments, schema, predictor, result)

    def _base_defaults(self) -> dict[str, Any]:
        return _defaults(base_class_of(type(self)))

    def _arguments(self) -> dict[str, Any]:
        """The arguments of refclf's own class, whatever a subclass's constructor takes."""
        return {name: getattr(self, name) for name in self._base_defaults()}

    def _not_fitted(self) -> NotFittedError:
        return NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")

    def _without_probabilities(self, remedy: str) -> UnavailableError:
        return UnavailableError(f"this {type(self).__name__} has no predict_proba: {remedy}")

    # Hooks that scikit-learn calls

    def __sklearn_is_fitted__(self) -> bool:
        return self._state is not None

    def __sklearn_clone__(self: Self) -> Self:
        return clone(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())

    def get_metadata_routing(self) -> Any:
        """Return the request that scikit-learn's metadata routing reads: take sample_weight."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        for method in ("fit", "score"):
            asked = getattr(vars(self).get("_metadata_request", request), method).requests
            getattr(request, method).add_request(
                param="sample_weight", alias=asked.get("sample_weight", True)
            )
        return request

    def set_fit_request(self: Self, *, sample_weight: bool | str | None = True) -> Self:
        """Tell scikit-learn's metadata routing what `fit` takes, and return this estimator.

        Args:
            sample_weight: Whether to pass the weights on, or the name under which they come.
        """
        return self._with_request("fit", sample_weight)

    def set_score_request(self: Self, *, sample_weight: bool | str | None = True) -> Self:
        """Tell scikit-learn's metadata routing what `score` takes, and return this estimator.

        Args:
            sample_weight: Whether to pass the weights on, or the name under which they come.
        """
        return self._with_request("score", sample_weight)

    def _with_request(self: Self, method: str, alias: object) -> Self:
        request = vars(self)["_metadata_request"] = self.get_metadata_routing()  # clone keeps it
        getattr(request, method).add_request(param="sample_weight", alias=alias)
        return self


def _defaults(estimator_class: type) -> dict[str, object]:
    """The arguments of a constructor, with their defaults."""
    parameters = _signature(estimator_class).parameters.values()
    return {p.name: p.default for p in parameters if not p.kind.name.startswith("VAR")}


def clone(estimator: Self) -> Self:
    """An unfitted copy. It calls no constructor, since a subclass's may take other arguments."""
    twin = copy(estimator)
    for name, value in vars(estimator).items():
        if name == "_state" or (name.endswith("_") and name not in _defaults(type(estimator))):
            del vars(twin)[name]
        elif isinstance(value, Estimator) and name in vars(twin):
            vars(twin)[name] = clone(value)
    return twin


def model_of(fitted: object) -> FittedModel[Any]:
    """All that an estimator has learnt."""
    if not isinstance(fitted, Estimator):
        raise InputError(
            f"{type(fitted).__name__} is not a refclf estimator; from_sklearn converts "
            "scikit-learn's"
        )
    return fitted._model


def overridden(estimator: Estimator, *methods: str) -> list[str]:
    """Those of the methods that a caller's subclass has replaced with its own."""
    own, base = type(estimator), base_class_of(type(estimator))
    return [name for name in methods if getattr(own, name) is not getattr(base, name)]


def refuse_own_methods(estimator: Estimator, feature: str, *methods: str) -> None:
    """Refuse a subclass whose own methods this `feature` would not call."""
    if own := overridden(estimator, *methods):
        raise InputError(
            f"{type(estimator).__name__} has its own {listing(own)}, which {feature} cannot use; "
            f"call it yourself, or use a plain {base_class_of(type(estimator)).__name__}"
        )


def plain_model_of(fitted: Estimator, feature: str = "an export") -> FittedModel[Any]:
    """`model_of`, for a `feature` that cannot keep a subclass's own way of predicting."""
    model = model_of(fitted)
    for estimator in (fitted, getattr(fitted, "estimator_", fitted)):
        refuse_own_methods(estimator, feature, *PREDICTING)
    return model


serve_stored_names(__name__)

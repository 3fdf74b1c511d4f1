"""What every estimator shares. `fit` makes a `Record`, and the rest only reads it."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Generic, TypeVar

from ..errors import InputError, NotFittedError, RefclfWarning, UnavailableError, listing
from ..inputs.labels import as_weights, paired_predictions
from ..inputs.layout import Layout
from ..inputs.rows import as_items, refuse_too_many_cells
from ..inputs.training import Needs, Training
from ..inputs.values import as_number
from ..solvers.cost import with_memory
from ..textbook.linalg import Real, dot
from .params import Configurable, clone, family_of, settings_of
from .record import Record

Self = TypeVar("Self", bound="Estimator")
Kept = TypeVar("Kept", bound=Record[Any])
PREDICTING = "predict", "predict_proba", "decision_function"
Memory = dict[object, Any]  # what fits on the same rows leave to each other


class Estimator(Configurable):
    """Fit, predict and score, on a caller's own rows and labels."""

    _state: object = None  # all that was learnt, so that one assignment replaces it

    def fit(
        self: Self, X: Iterable[Any], y: Iterable[Any], sample_weight: Iterable[Any] | None = None
    ) -> Self:
        """Learn from the rows of X and their labels. A fit that fails changes nothing."""
        fitted, raised = fit_copy(self, X, y, sample_weight, {})
        for warning in raised:
            warnings.warn(warning, stacklevel=2)
        self._state = fitted._state
        return self

    def predict(self, X: Iterable[Any]) -> list[Any]:
        """The label of each row."""
        return (record := self._record).each(X, record.label)

    def decision_function(self, X: Iterable[Any]) -> list[Any]:
        """With two classes, a score that is positive for `classes_[1]`; otherwise one a class."""
        return (record := self._record).each(X, record.score)

    @property
    def predict_proba(self) -> Callable[[Iterable[Any]], list[list[float]]]:
        """predict_proba(X): for each row, the probability of each class in `classes_`."""
        self._require_probabilities()  # in a property, so that hasattr tells the truth

        def predict_proba(X: Iterable[Any]) -> list[list[float]]:
            return (record := self._record).each(X, record.model.probabilities)

        return predict_proba

    def score(
        self, X: Iterable[Any], y: Iterable[Any], sample_weight: Iterable[Any] | None = None
    ) -> float:
        """The share of rows that are predicted right."""
        pairs = paired_predictions(y, self.predict(X), self.classes_)
        weights = as_weights(sample_weight, len(pairs))
        if not any(weights):
            raise InputError("there is nothing to score: every weight is zero")
        return dot(weights, [float(truth == guess) for truth, guess in pairs]) / sum(weights)

    def summary(self) -> str:
        """The fit, as text for a person."""
        return self._record.summary()

    @property
    def classes_(self) -> list[Any]:
        return list(self._record.layout.classes)

    @property
    def n_features_in_(self) -> int:
        return self._record.outer.width

    @property
    def feature_names_(self) -> list[str]:
        """The columns that the model sees, which are those of `coef_`."""
        return list(self._record.layout.names)

    def __sklearn_is_fitted__(self) -> bool:
        return self._state is not None

    @property
    def _record(self) -> Record[Any]:
        raise NotImplementedError

    def _needs(self) -> Needs:
        raise NotImplementedError

    def _train(self, data: Training, memory: Memory) -> None:
        """Set `_state`."""
        raise NotImplementedError

    def _require_probabilities(self) -> None:
        """Raise UnavailableError, if the model has none."""

    def _not_fitted(self) -> NotFittedError:
        return NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")


class Classifier(Estimator, Generic[Kept]):
    """An estimator on rows of numbers. Its state is its record."""

    _record_type: type[Kept]
    _title: str
    _state: Kept | None = None

    def _learn(self, data: Training, memory: Memory) -> object:
        """The record's result."""
        raise NotImplementedError

    @property
    def _record(self) -> Kept:
        if (record := self._state) is None:
            raise self._not_fitted()
        return record

    def _needs(self) -> Needs:
        return Needs(type(self).__name__)

    def _train(self, data: Training, memory: Memory) -> None:
        data, K = data.in_numbers(self._needs()), len(data.classes)
        in_planes = (planes := self._planes_for(K)) * len(data.X[0])
        if planes > 2 and data.X.is_sparse:
            what = f"a model holds {planes:,} full planes for these classes, and with those "
            refuse_too_many_cells(in_planes, what)
        try:
            with with_memory(self._bytes_for(len(data.X), data.X.n_stored, K) + 40 * in_planes):
                restore(self, data.layout(), self._learn(data, memory))
        except (OverflowError, ZeroDivisionError):
            raise InputError(
                "the numbers in this fit pass the range of floats; scale the columns"
            ) from None

    def _bytes_for(self, rows: int, cells: int, classes: int) -> float:
        """What a fit takes beyond its data, as measured by `tests.benchmarks memory`."""
        return 500 * rows + 80 * cells

    def _planes_for(self, n_classes: int) -> int:
        """How many vectors as wide as a row it keeps."""
        return 3 * n_classes if n_classes > 2 else 1

    def _without_probabilities(self, remedy: str) -> UnavailableError:
        return UnavailableError(f"this {type(self).__name__} has no predict_proba: {remedy}")

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle from before there were records holds a `_layout` and a `_result`."""
        state = dict(state)
        layout = state.pop("_layout", None)
        result = state.pop("_result", None)
        super().__setstate__(state)
        if layout:
            restore(self, layout, result)
        elif (record := self._state) and record.kind is not record.family:
            arguments = {**settings_of(self), **record.arguments}  # a subclass's may be too few
            self._state = replace(record, arguments={k: arguments[k] for k in settings_of(self)})


# How the rest of refclf deals with estimators, without adding to their public members.


def record_of(fitted: Any) -> Record[Any]:
    if not isinstance(fitted, Estimator):
        raise InputError(
            f"{type(fitted).__name__} is no refclf estimator; from_sklearn converts scikit-learn's"
        )
    return fitted._record


def needs_of(estimator: Estimator) -> Needs:
    return estimator._needs()


def fit_copy(
    estimator: Self, X: Any, y: Any, sample_weight: Any, memory: Memory
) -> tuple[Self, list[RefclfWarning]]:
    """A fitted copy, and its warnings. Fits on the same rows can share a `memory`."""
    fitted = clone(estimator)
    data = Training.of(X, y, fitted._needs(), sample_weight)
    fitted._train(data, memory)
    return fitted, data.warnings


def overridden(estimator: Estimator, *methods: str) -> list[str]:
    """Those of the methods that a caller's subclass has replaced with its own."""
    kind = type(estimator)
    return [name for name in methods if getattr(kind, name) is not getattr(family_of(kind), name)]


def has_own_predictions(fitted: Estimator) -> bool:
    """Whether it is of a subclass that may answer otherwise than its record does."""
    return bool(overridden(fitted, *PREDICTING))


def refuse_own_methods(estimator: Estimator, user: str, *methods: str) -> None:
    """Refuse a subclass whose own methods this `user` would not call."""
    if own := overridden(estimator, *methods):
        raise InputError(
            f"{type(estimator).__name__} has its own {listing(own)}, which {user} cannot use; call "
            f"it yourself, or use a plain {family_of(type(estimator)).__name__}"
        )


def exported_record(fitted: Estimator, user: str = "an export") -> Record[Any]:
    """Its record, unless it predicts by code of the caller's."""
    record = record_of(fitted)
    for estimator in (fitted, getattr(fitted, "estimator_", fitted)):
        refuse_own_methods(estimator, user, *PREDICTING)
    return record


def restore(classifier: Classifier[Any], layout: Layout, result: object) -> None:
    """Give a classifier the record of a result that its present arguments led to."""
    arguments = settings_of(classifier)
    classifier._state = classifier._record_type.of(type(classifier), arguments, layout, result)


def assigned(value: Any, name: str, exact: bool = False) -> list[Real]:
    """The numbers that a caller assigns to a fitted attribute."""
    numbers = [as_number(v, exact) for v in as_items(value, name)]
    if None in numbers:
        raise InputError(f"{name} must hold finite numbers")
    return [v for v in numbers if v is not None]

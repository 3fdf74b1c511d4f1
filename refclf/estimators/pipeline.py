"""The `Pipeline`: what comes before a classifier's fit, and after its probabilities."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..errors import InputError, UnavailableError
from ..inputs import arguments
from ..inputs.encoder import SCALES, Encoder, Scale
from ..inputs.labels import positive_class
from ..inputs.rows import as_items
from ..inputs.schema import ByName
from ..inputs.training import InputRequirements, TrainingSet
from ..inputs.values import as_number
from ..textbook.decision import LossMatrix, expected_loss
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Vector
from .base import PREDICTING, Estimator, FitCache, clone, refuse_own_methods
from .fitted import FittedModel, Preprocessing, one_or_all, snapshot


class Pipeline(Estimator):
    """A classifier together with the preparation of its columns, and its rule for deciding.

    A `Pipeline` learns how to fill missing values, turn text into indicator columns and scale, and
    then fits a copy of `estimator` to the result. That copy is `estimator_`. Its fitted attributes
    can be read from the pipeline, where coefficients are in the data's own units.

    Args:
        estimator: Any of refclf's classifiers.
        scale: "none"; "standard", for a mean of 0 and a standard deviation of 1 (dividing by
            n - 1); or "minmax", for the range -1 to 1.
        impute: Whether to fill missing values, which are None or NaN. A number becomes its
            column's median in training, and text becomes the level "(missing)", or the commonest
            level if no training row lacked it.
        loss: The cost of each decision, as `loss[guess][truth]`. With it, `predict` gives the guess
            of least expected loss under the model's probabilities.
        positive: The class that F1 and AUC refer to. By default it is the one that sorts last.

    >>> from refclf import SoftMarginSVM
    >>> X = [[150, "red"], [160, "blue"], [180, "red"], [190, "blue"]]
    >>> Pipeline(SoftMarginSVM(), scale="standard").fit(X, [0, 0, 1, 1]).predict([[185, "red"]])
    [1]
    """

    _state: tuple[Preprocessing, Estimator] | None = None

    def __init__(
        self,
        estimator: Estimator,
        scale: Scale = "none",
        *,
        impute: bool = False,
        loss: LossMatrix | None = None,
        positive: object = None,
    ) -> None:
        self.estimator = estimator
        self.scale = scale
        self.impute = impute
        self.loss = loss
        self.positive = positive

    @property
    def estimator_(self) -> Any:
        """The fitted classifier, which sees the prepared columns."""
        return self._stages()[1]

    @property
    def coef_(self) -> list[float] | Any:
        """The estimator's `coef_`, in the data's own units."""
        return one_or_all([plane.coef for plane in self._planes("coef_")])

    @property
    def intercept_(self) -> float | Any:
        """The estimator's `intercept_`, in the data's own units if it is linear."""
        planes = self._planes("intercept_")
        return one_or_all([f.intercept for f in planes]) if planes else self.estimator_.intercept_

    @property
    def hyperplane_(self) -> Hyperplane:
        """The estimator's `hyperplane_`, in the data's own units."""
        return self._planes("hyperplane_")[0]

    @property
    def support_vectors_(self) -> list[Vector]:
        """The estimator's `support_vectors_`, in the data's own units."""
        vectors: list[Vector] = self.estimator_.support_vectors_
        model = self._model
        if not model.encoder.centre or not model.encoder.spread:
            return vectors
        scaling = list(zip(model.encoder.centre, model.encoder.spread))
        return [[model.as_reported(c + s * v) for v, (c, s) in zip(u, scaling)] for u in vectors]

    @property
    def pairs_(self) -> dict[tuple[Any, Any], Pipeline]:
        """The estimator's `pairs_`, each in a pipeline with the same preparation."""
        whole, pipelines = self._stages()[0], {}
        for classes, fit in self.estimator_.pairs_.items():
            schema = replace(whole.schema, classes=list(classes))
            preprocessing = Preprocessing(whole.scale, schema, whole.encoder)
            pipelines[classes] = assemble_pipeline(fit, preprocessing)
        return pipelines

    if TYPE_CHECKING:  # with `__getattr__` in sight, a type checker would accept any name at all
        converged_: bool
        gap_: float
        objective_: float
        margin_: float
        alpha_: list[float]
        support_: list[int]
    else:

        def __getattr__(self, name: str) -> object:
            if _is_fitted_attribute(name):
                return getattr(self._stages()[1], name)
            return object.__getattribute__(self, name)  # it raises the real reason

        def __setattr__(self, name: str, value: object) -> None:
            if _is_fitted_attribute(name):  # it would hide the real one, and change no prediction
                raise UnavailableError(
                    f"a Pipeline's {name} cannot be set; set that of its estimator_"
                )
            super().__setattr__(name, value)

    def with_loss(self, loss: LossMatrix | None) -> Pipeline:
        """Return a fitted copy that decides by another loss. Nothing is fitted again.

        Args:
            loss: The new `loss[guess][truth]`, or None for the most probable class.
        """
        (preprocessing, inner), twin = self._stages(), clone(self)
        _check_loss(loss, inner)
        twin.loss = loss
        twin._state = replace(preprocessing, loss=loss_table(loss, inner.classes_)), copy(inner)
        return twin

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {**super().get_params(), **(nested_params(self.estimator) if deep else {})}

    def set_params(self, **params: Any) -> Pipeline:
        own_names = {*self._base_defaults(), *super().get_params()}
        super().set_params(**{name: params.pop(name) for name in own_names & params.keys()})
        set_nested_params(self.estimator, params)
        return self

    def _planes(self, attribute: str) -> list[Hyperplane]:
        getattr(self.estimator_, attribute)  # it raises the reason, if the estimator has none
        return list(self._model.planes_in_data_units().values())

    def _stages(self) -> tuple[Preprocessing, Estimator]:
        if (stages := self._state) is None:
            raise self._not_fitted()
        return stages

    @property
    def _model(self) -> FittedModel[Any]:
        preprocessing, inner = self._stages()
        return replace(inner._model, preprocessing=preprocessing)

    def _requirements(self) -> InputRequirements:
        if not isinstance(self.estimator, Estimator) or isinstance(self.estimator, Pipeline):
            raise InputError(f"estimator is {self.estimator!r}; use one of refclf's classifiers")
        return self.estimator._requirements()

    def _preprocess(
        self, data: TrainingSet, cache: FitCache
    ) -> tuple[Estimator, Preprocessing, TrainingSet, FitCache]:
        requirements = self._requirements()
        refuse_own_methods(self.estimator, "a Pipeline", "fit", *PREDICTING)
        positive = None if self.positive is None else positive_class(self.positive, data.classes)
        impute = arguments.flag("impute", self.impute)
        asked = arguments.choice("scale", self.scale, list(SCALES))
        _check_loss(self.loss, self.estimator)
        loss = loss_table(self.loss, data.classes)
        scale = asked if requirements.depends_on_scale else "none"
        if (key := repr((scale, impute, requirements))) not in cache:
            encoder = Encoder.learn(data, scale, impute, requirements)
            cache[key] = encoder, encoder.encode(data.X), {}
        encoder, X, inner_cache = cache[key]
        encoded = replace(data, X=X, lookup=ByName() if encoder.has_text else data.lookup)
        preprocessing = Preprocessing(asked, data.schema(), encoder, loss, positive)
        return clone(self.estimator), preprocessing, encoded, inner_cache

    def _require_probabilities(self) -> None:
        inner = self._state[1] if self._state else self.estimator
        _ = inner.predict_proba  # it raises the reason, if there are none


def nested_params(estimator: object) -> dict[str, Any]:
    """The arguments of a wrapped estimator, under scikit-learn's names for them."""
    params = estimator.get_params() if isinstance(estimator, Estimator) else {}
    return {f"estimator__{name}": value for name, value in params.items()}


def set_nested_params(estimator: Estimator, params: dict[str, Any]) -> None:
    """Set those arguments, which may also go by their plain names."""
    if params:
        estimator.set_params(**{name.removeprefix("estimator__"): v for name, v in params.items()})


def assemble_pipeline(inner: Estimator, preprocessing: Preprocessing) -> Pipeline:
    """A fitted pipeline, from its parts."""
    scale: Any = preprocessing.scale
    impute = preprocessing.encoder.fill is not None
    pipeline = Pipeline(clone(inner), scale, impute=impute, loss=snapshot(preprocessing.loss))
    pipeline.positive = preprocessing.positive
    pipeline._state = preprocessing, inner
    return pipeline


def _check_loss(loss: Any, estimator: Estimator) -> None:
    try:
        _ = loss is None or estimator.predict_proba
    except UnavailableError as error:
        raise InputError(f"a loss needs probabilities, and {error}") from None


def loss_table(loss: Any, classes: list[Any]) -> dict[Any, dict[Any, Any]] | None:
    """A caller's loss matrix, checked: a row for each class, then for any other guesses."""
    if loss is None:
        return None
    if not isinstance(loss, Mapping):
        loss = dict(enumerate(as_items(loss, "loss")))
    guesses = [*classes, *(guess for guess in loss if guess not in classes)]
    # A class that had no weight may yet be the truth, so its column stays.
    rows = [row if isinstance(row, Mapping) else () for row in loss.values()]
    truths = [*classes, *(c for c in loss if c not in classes and all(c in row for row in rows))]
    certainties = {c: {c: 1} for c in truths}  # under which the expected loss is one entry
    table = {
        g: {c: as_number(expected_loss(g, sure, loss)) for c, sure in certainties.items()}
        for g in guesses
    }
    if any(None in row.values() for row in table.values()):
        raise InputError("loss must hold finite numbers")
    return table


def _is_fitted_attribute(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")

"""The `Pipeline`: what comes before a classifier's fit, and after its probabilities."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import Any

from ..errors import InputError, NotSeparableError, SeparationError, UnavailableError
from ..inputs import arguments
from ..inputs.encoder import SCALES, Encoder, Scale
from ..inputs.labels import positive_class
from ..inputs.layout import ByName
from ..inputs.rows import as_items
from ..inputs.training import Needs, Training
from ..inputs.values import as_number
from ..textbook.decision import expected_loss
from .base import PREDICTING, Classifier, Estimator, Memory, needs_of, record_of, refuse_own_methods
from .params import Wrapper, clone, snapshot
from .record import Preparation, Record, one_or_all
from .refusals import setting_of

_IN_OWN_UNITS = ("coef_", "intercept_", "hyperplane_", "support_vectors_")


class Pipeline(Wrapper, Estimator):
    """Learn filling, indicator columns and scaling, then fit a copy of `estimator` to the result.

    That copy is `estimator_`. Its fitted attributes show through, with `coef_`, `intercept_`,
    `hyperplane_` and `support_vectors_` put back into the data's own units. With a
    `loss[guess][truth]`, `predict` is the Bayes rule on the model's probabilities.

    >>> from refclf import SoftMarginSVM
    >>> X = [[150, "red"], [160, "blue"], [180, "red"], [190, "blue"]]
    >>> Pipeline(SoftMarginSVM(), scale="standard").fit(X, [0, 0, 1, 1]).predict([[185, "red"]])
    [1]
    """

    _state: tuple[Preparation, Classifier[Any]] | None = None
    coef_: list[float] | Any  # with more than two classes, a list of them
    intercept_: float | Any

    def __init__(
        self,
        estimator: Classifier[Any],
        scale: Scale = "none",
        *,
        impute: bool = False,
        loss: Any = None,
        positive: Any = None,
    ) -> None:
        self.estimator = estimator
        self.scale = scale
        self.impute = impute
        self.loss = loss
        self.positive = positive

    @property
    def estimator_(self) -> Any:
        return self._stages()[1]

    def with_loss(self, loss: Any) -> Pipeline:
        """A fitted copy that decides by another loss, or with None by none. Nothing is refitted."""
        (preparation, inner), twin = self._stages(), clone(self)
        _check_loss(loss, inner)
        twin.loss = loss
        twin._state = replace(preparation, loss=loss_table(loss, inner.classes_)), copy(inner)
        return twin

    def __getattr__(self, name: str) -> Any:
        if name == "predict_proba":
            self._require_probabilities()
        if name == "_record":  # its NotFittedError is an AttributeError, and so leads here
            self._stages()
        if not _is_fitted_attribute(name):
            raise AttributeError(f"'Pipeline' object has no attribute {name!r}")
        preparation, inner = self._stages()
        value, encoder = getattr(inner, name), preparation.encoder
        if name == "pairs_":
            return {pair: around(fit, _for_pair(preparation, pair)) for pair, fit in value.items()}
        if name not in _IN_OWN_UNITS or not encoder.centre or not encoder.spread:
            return value
        record = self._record
        if name == "support_vectors_":
            scaling = list(zip(encoder.centre, encoder.spread))
            return [[record.shown(c + s * u_j) for u_j, (c, s) in zip(u, scaling)] for u in value]
        planes = list(record.own_planes().values())
        values = [
            {"hyperplane_": f, "coef_": f.coef, "intercept_": f.intercept}[name] for f in planes
        ]
        return one_or_all(values) if values else value

    def __setattr__(self, name: str, value: Any) -> None:
        if _is_fitted_attribute(name):  # it would hide the real one, and change no prediction
            raise UnavailableError(f"a Pipeline's {name} cannot be set; set that of its estimator_")
        super().__setattr__(name, value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle from before there were records holds the stages one by one."""
        state = dict(state)
        if "_inner" in state:
            preparation = Preparation(state["scale"], state.pop("_layout"), state.pop("_encoder"))
            state["_state"] = preparation, state.pop("_inner")
        super().__setstate__(state)

    def _stages(self) -> tuple[Preparation, Classifier[Any]]:
        if (stages := self._state) is None:
            raise self._not_fitted()
        return stages

    @property
    def _record(self) -> Record[Any]:
        preparation, inner = self._stages()
        return replace(record_of(inner), preparation=preparation)

    def _needs(self) -> Needs:
        if not isinstance(self.estimator, Classifier):
            raise InputError(f"estimator is {self.estimator!r}; use one of refclf's classifiers")
        return needs_of(self.estimator)

    def _train(self, data: Training, memory: Memory) -> None:
        needs = self._needs()
        refuse_own_methods(self.estimator, "a Pipeline", "fit", *PREDICTING)
        positive = None if self.positive is None else positive_class(self.positive, data.classes)
        impute = arguments.flag("impute", self.impute)
        asked = arguments.choice("scale", self.scale, list(SCALES))
        _check_loss(self.loss, self.estimator)
        scale = asked if needs.feels_scale else "none"
        if (key := repr((scale, impute, needs))) not in memory:
            encoder = Encoder.learn(data, scale, impute, needs)
            memory[key] = encoder, encoder.encode(data.X), {}
        encoder, encoded, inner_memory = memory[key]
        inner, layout = clone(self.estimator), data.layout()
        lookup = ByName() if encoder.has_text else data.lookup
        try:
            inner._train(replace(data, X=encoded, lookup=lookup), inner_memory)
        except (NotSeparableError, SeparationError) as error:
            setting_of(error).encoder, setting_of(error).layout = encoder, layout
            raise
        self._state = (
            Preparation(asked, layout, encoder, loss_table(self.loss, data.classes), positive),
            inner,
        )

    def _require_probabilities(self) -> None:
        inner = self._state[1] if self._state else self.estimator
        _ = inner.predict_proba  # it raises the reason, if there are none


def around(inner: Classifier[Any], preparation: Preparation) -> Pipeline:
    """A fitted pipeline, from its parts."""
    scale: Any = preparation.scale
    impute = preparation.encoder.fill is not None
    pipeline = Pipeline(clone(inner), scale, impute=impute, loss=snapshot(preparation.loss))
    pipeline.positive = preparation.positive
    pipeline._state = preparation, inner
    return pipeline


def _check_loss(loss: Any, estimator: Estimator) -> None:
    try:
        _ = loss is None or estimator.predict_proba
    except UnavailableError as error:
        raise InputError(f"a loss needs probabilities, and {error}") from None


def _for_pair(preparation: Preparation, classes: tuple[Any, Any]) -> Preparation:
    layout = replace(preparation.layout, classes=list(classes))
    return replace(preparation, layout=layout, loss=None, positive=None)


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

"""One-versus-one: a two-class fit for each pair of classes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any, TypeVar

from ..errors import InputError
from ..inputs.arguments import finite_numbers
from ..inputs.schema import Schema
from ..inputs.training import TrainingSet
from ..predictors.fits import PairFit
from ..predictors.one_vs_one import OneVsOne, pairs
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Real
from .base import Estimator, clone
from .fitted import FittedModel

Pair = TypeVar("Pair", bound=PairFit)


def two_class_parts(data: TrainingSet) -> Iterator[tuple[tuple[Any, Any], list[int], list[int]]]:
    """For each pair of classes: their labels, their rows, and for those rows y in -1, +1."""
    members = [data.rows_of(k) for k in range(len(data.classes))]
    for i, j in pairs(len(data.classes)):
        rows = sorted(members[i] + members[j])
        yield (data.classes[i], data.classes[j]), rows, [1 if data.y[n] == j else -1 for n in rows]


class FittedPairs(FittedModel[list[Pair]]):
    """A fitted model that has one result for each pair of classes."""

    @staticmethod
    def predictor_of(result: list[Pair], schema: Schema) -> OneVsOne:
        return OneVsOne([fit.machine for fit in result], list(range(len(schema.classes))))

    @property
    def converged(self) -> bool:
        return all(fit.converged for fit in self.result)

    def label_pairs(self) -> list[tuple[Any, Any]]:
        return list(combinations(self.schema.classes, 2))

    def headings(self) -> list[str]:
        return [f"{second} vs {first}" for first, second in self.label_pairs()]

    def planes(self) -> dict[str, Hyperplane]:
        headings = self.headings() if len(self.result) > 1 else ["coefficient"]
        machines = zip(headings, (fit.machine for fit in self.result))
        return {heading: plane for heading, plane in machines if isinstance(plane, Hyperplane)}

    def only_pair(self, name: str) -> Pair:
        """The fit of a two-class model. With more classes, there is no attribute of this name."""
        if len(self.result) > 1:
            raise self.unavailable(
                name, f"each pair of classes has its own; see pairs_[a, b].{name}"
            )
        return self.result[0]

    def list_as_reported(self, values: list[Real]) -> list[Real]:
        """`as_reported` for a list. Where no value changes, this is the model's own list."""
        is_as_shown = self.is_exact or not values or type(values[0]) is float
        return values if is_as_shown else [*map(self.as_reported, values)]


class PairwiseEstimator(Estimator):
    """An estimator that fits each pair of classes. With two, that fit's results are its own."""

    _model: FittedPairs[Any]
    _owner: PairwiseEstimator | None = None  # the estimator in whose `pairs_` this one is

    @property
    def pairs_(self) -> dict[tuple[Any, Any], Any]:
        """The two-class fit for each pair of labels, with row indices into the whole data."""
        model, members = self._model, {}
        schema = model.schema
        for (i, j), fit in zip(pairs(len(schema.classes)), model.result):
            classes = [schema.classes[i], schema.classes[j]]
            counts = schema.counts and [schema.counts[i], schema.counts[j]]
            own = replace(schema, classes=classes, counts=counts, n_rows_given=schema.n_rows)
            member = members[classes[0], classes[1]] = clone(self)
            member._state = replace(model, schema=own).with_result([fit])
            member._owner = self
        return members

    @property
    def converged_(self) -> bool:
        """Whether the fit reached its goal, for every pair of classes."""
        return self._model.converged

    @property
    def hyperplane_(self) -> Hyperplane:
        """The boundary of a linear model of two classes, as a `Hyperplane`."""
        return Hyperplane(self.coef_, self.intercept_)

    @property
    def coef_(self) -> list[float]:
        """beta, the coefficient of each feature, for a linear model of two classes."""
        model = self._model
        machine = model.only_pair("coef_").machine
        if not isinstance(machine, Hyperplane):
            raise model.unavailable("coef_", "only the linear kernel has one; see alpha_")
        return model.list_as_reported(machine.coef)

    @coef_.setter
    def coef_(self, coef: list[float]) -> None:
        coef = finite_numbers(coef, "coef_", self._model.is_exact)
        if len(coef) != len(self.coef_):
            raise InputError(f"coef_ has {len(coef)} entries; give one for each feature")
        self._change(self._model.only_pair("coef_"), machine=Hyperplane(coef, self.intercept_))

    @property
    def intercept_(self) -> float:
        """beta_0, the constant term of the score, for a model of two classes."""
        model = self._model
        return model.as_reported(model.only_pair("intercept_").machine.intercept)

    @intercept_.setter
    def intercept_(self, intercept: float) -> None:
        fit = self._model.only_pair("intercept_")
        (intercept,) = finite_numbers([intercept], "intercept_", self._model.is_exact)
        self._change(fit, machine=replace(fit.machine, intercept=intercept))

    def _count_planes(self, n_classes: int) -> int:
        return n_classes * (n_classes - 1) // 2

    def _change(self, old: PairFit, **changes: Any) -> None:
        """Change one pair's fit, both here and in the estimator whose `pairs_` this one is in."""
        new = replace(old, **changes)
        holder: PairwiseEstimator | None = self
        while holder:
            model = holder._model
            fits = [new if fit is old else fit for fit in model.result]
            holder._state = model.with_result(fits)
            holder = holder._owner

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_owner"}

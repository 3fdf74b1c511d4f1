"""One-versus-one: a two-class fit for each pair of classes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any, TypeVar

from ..errors import InputError
from ..inputs.layout import Layout
from ..inputs.training import Training
from ..models.fits import PairFit
from ..models.machines import Voting
from ..models.voting import pairs
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Real
from .base import Classifier, assigned
from .params import clone
from .record import Record

Pair = TypeVar("Pair", bound=PairFit)


def two_class_parts(data: Training) -> Iterator[tuple[tuple[Any, Any], list[int], list[int]]]:
    """For each pair of classes: their labels, their rows, and for those rows y in -1, +1."""
    members = [data.rows_of(k) for k in range(len(data.classes))]
    for i, j in pairs(len(data.classes)):
        rows = sorted(members[i] + members[j])
        yield (data.classes[i], data.classes[j]), rows, [1 if data.y[n] == j else -1 for n in rows]


class PairwiseRecord(Record[list[Pair]]):
    @staticmethod
    def model_of(result: list[Pair], layout: Layout) -> Voting:
        return Voting([fit.machine for fit in result], list(range(len(layout.classes))))

    @property
    def converged(self) -> bool:
        return all(fit.converged for fit in self.result)

    def label_pairs(self) -> list[tuple[Any, Any]]:
        return list(combinations(self.layout.classes, 2))

    def headings(self) -> list[str]:
        return [f"{second} vs {first}" for first, second in self.label_pairs()]

    def planes(self) -> dict[str, Hyperplane]:
        headings = self.headings() if len(self.result) > 1 else ["coefficient"]
        machines = zip(headings, (fit.machine for fit in self.result))
        return {heading: plane for heading, plane in machines if isinstance(plane, Hyperplane)}

    def only(self, name: str) -> Pair:
        if len(self.result) > 1:
            raise self.unavailable(
                name, f"each pair of classes has its own; see pairs_[a, b].{name}"
            )
        return self.result[0]

    def shown_list(self, values: list[Real]) -> list[Real]:
        """The stored list itself where possible, so that there is no second copy to go stale."""
        is_as_shown = self.is_exact or not values or type(values[0]) is float
        return values if is_as_shown else [*map(self.shown, values)]


Votes = TypeVar("Votes", bound=PairwiseRecord[Any])


class Pairwise(Classifier[Votes]):
    """With two classes there is one pair, and its results are the estimator's own."""

    _owner: Pairwise[Votes] | None = None  # the estimator in whose `pairs_` this one is

    @property
    def pairs_(self) -> dict[tuple[Any, Any], Any]:
        """The two-class fit for each pair of labels, with row indices into the whole data."""
        record, members = self._record, {}
        layout = record.layout
        for (i, j), fit in zip(pairs(len(layout.classes)), record.result):
            classes = [layout.classes[i], layout.classes[j]]
            counts = layout.counts and [layout.counts[i], layout.counts[j]]
            own = replace(layout, classes=classes, counts=counts, whole=layout.n_rows)
            member = members[classes[0], classes[1]] = clone(self)
            member._state = replace(record, layout=own).with_result([fit])
            member._owner = self
        return members

    @property
    def converged_(self) -> bool:
        return self._record.converged

    @property
    def hyperplane_(self) -> Hyperplane:
        return Hyperplane(self.coef_, self.intercept_)

    @property
    def coef_(self) -> list[float]:
        record = self._record
        machine = record.only("coef_").machine
        if not isinstance(machine, Hyperplane):
            raise record.unavailable("coef_", "only the linear kernel has one; see alpha_")
        return record.shown_list(machine.coef)

    @coef_.setter
    def coef_(self, coef: list[float]) -> None:
        coef = assigned(coef, "coef_", self._record.is_exact)
        if len(coef) != len(self.coef_):
            raise InputError(f"coef_ has {len(coef)} entries; give one for each feature")
        self._change(self._record.only("coef_"), machine=Hyperplane(coef, self.intercept_))

    @property
    def intercept_(self) -> float:
        record = self._record
        return record.shown(record.only("intercept_").machine.intercept)

    @intercept_.setter
    def intercept_(self, intercept: float) -> None:
        fit = self._record.only("intercept_")
        (intercept,) = assigned([intercept], "intercept_", self._record.is_exact)
        self._change(fit, machine=replace(fit.machine, intercept=intercept))

    def _planes_for(self, n_classes: int) -> int:
        return n_classes * (n_classes - 1) // 2

    def _change(self, old: PairFit, **changes: Any) -> None:
        """Swap in a record with one pair changed, here and in the estimator that has this pair."""
        new = replace(old, **changes)
        holder: Pairwise[Votes] | None = self
        while holder:
            record = holder._record
            fits = [new if fit is old else fit for fit in record.result]
            holder._state = record.with_result(fits)
            holder = holder._owner

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_owner"}

"""One-versus-one: a two-class fit for each pair of classes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from ..inputs.rows import Training, as_floats
from ..models import Machine, Voting
from ..models.voting import pairs
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Real
from .base import Classifier


@dataclass
class PairFit:
    machine: Machine
    converged: bool


Pair = TypeVar("Pair", bound=PairFit)


def two_class_parts(data: Training) -> Iterator[tuple[tuple[Any, Any], list[int], list[int]]]:
    """For each pair of classes: their labels, their rows, and for those rows y in -1, +1."""
    members = [data.rows_of(k) for k in range(len(data.classes))]
    for i, j in pairs(len(data.classes)):
        rows = sorted(members[i] + members[j])
        yield (data.classes[i], data.classes[j]), rows, [1 if data.y[n] == j else -1 for n in rows]


class Pairwise(Classifier[list[Pair]], Generic[Pair]):
    """With two classes there is one pair, and its results are the estimator's own."""

    @property
    def pairs_(self) -> dict[tuple[Any, Any], Any]:
        """The two-class fit for each pair of labels, with row indices into the whole data."""
        layout, members = self._fitted_layout(), {}
        for (i, j), fit in zip(pairs(len(layout.classes)), self._result):
            classes = layout.classes[i], layout.classes[j]
            member = members[classes] = self._clone()
            counts = layout.counts and [layout.counts[i], layout.counts[j]]
            member._layout = replace(
                layout,
                classes=list(classes),
                counts=counts,
                whole=layout.whole or sum(layout.counts or []),
            )
            member._result = [fit]
        return members

    @property
    def converged_(self) -> bool:
        return all(fit.converged for fit in self._fit())

    @property
    def hyperplane_(self) -> Hyperplane:
        return Hyperplane(self.coef_, self.intercept_)

    @property
    def coef_(self) -> list[Real]:
        machine = self._only("coef_").machine
        if not isinstance(machine, Hyperplane):
            raise self._unavailable("coef_", "only the linear kernel has one; see alpha_")
        return self._shown_list(machine.coef)

    @coef_.setter
    def coef_(self, coef: list[Real]) -> None:
        self._only("coef_").machine = replace(
            self.hyperplane_, coef=as_floats(coef, "coef_", self._is_exact())
        )

    @property
    def intercept_(self) -> Real:
        return self._shown(self._only("intercept_").machine.intercept)

    @intercept_.setter
    def intercept_(self, intercept: Real) -> None:
        fit = self._only("intercept_")
        fit.machine = replace(
            fit.machine, intercept=as_floats(intercept, "intercept_", self._is_exact())
        )

    def _only(self, name: str) -> Pair:
        if len(self._fit()) > 1:
            raise self._unavailable(
                name, f"each pair of classes has its own; see pairs_[a, b].{name}"
            )
        return self._result[0]

    def _shown_list(self, values: list[Real]) -> list[Real]:
        """The stored list itself where possible, so that there is no second copy to go stale."""
        return (
            values if self._is_exact() or type(values[0]) is float else [*map(self._shown, values)]
        )

    def _model(self) -> Voting:
        return Voting([fit.machine for fit in self._result], list(range(len(self._layout.classes))))

    def _headings(self) -> list[str]:
        classes = self._layout.classes
        return [f"{classes[j]} vs {classes[i]}" for i, j in pairs(len(classes))]

    def _planes(self) -> dict[str, Hyperplane]:
        headings = self._headings() if len(self._result) > 1 else ["coefficient"]
        machines = zip(headings, (fit.machine for fit in self._result))
        return {heading: plane for heading, plane in machines if isinstance(plane, Hyperplane)}

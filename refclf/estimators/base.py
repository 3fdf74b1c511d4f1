"""What every estimator shares: fitting, prediction, and the frame of a summary."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from math import hypot
from typing import Any, Generic, Optional, TypeVar

from ..errors import InputError, NotFittedError, RefclfWarning, UnavailableError, counted, listing
from ..inputs import Rows
from ..inputs.rows import Training, as_labels, as_numbers, as_rows, as_weights
from ..models import Model, Voting
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import RBF
from ..textbook.linalg import Real, dot
from .params import Configurable
from .text import facts, table

Self = TypeVar("Self", bound="Estimator")
Result = TypeVar("Result")
Units = Callable[[Hyperplane], Hyperplane]  # puts a plane into the units that a reader knows


@dataclass(frozen=True)
class Layout:
    """The classes and columns of the training data."""

    classes: list[Any]
    counts: Optional[list[int]]  # the rows in each class; unknown for an imported model
    width: int
    columns: Optional[list[str]] = None
    target: Optional[str] = None
    file_columns: Optional[list[str]] = None
    open_ended: bool = False  # a LIBSVM model file does not say how many features there are
    whole: Optional[int] = None  # for a member of `pairs_`: the rows of all the classes

    @property
    def names(self) -> list[str]:
        return self.columns or [f"x{j}" for j in range(self.width)]

    def arrange(self, X: Any) -> Rows:
        """X in the columns of the training data: by name where both have names."""
        rows = as_rows(X)
        given, wanted = rows.origin.columns, self.columns
        if self.open_ended and not all(name.isdecimal() for name in given or []):
            given = None  # LIBSVM's features have numbers, so other names go by position
        if given and wanted and given != wanted:
            if absent := [repr(name) for name in wanted if name not in given]:
                raise InputError(f"X lacks the columns {listing(absent)}, which the model needs")
            if len(set(wanted)) < len(wanted):
                raise InputError("some columns share a name; give them in the order of training")
            places = [given.index(name) for name in wanted]
            places += sorted(set(range(len(given))).difference(places)) * self.open_ended
            rows = Rows(
                (tuple(x[j] for j in places) for x in rows), replace(rows.origin, columns=wanted)
            )
        if rows and len(rows[0]) > self.width and self.open_ended:
            surplus = [hypot(*x[self.width :]) for x in as_numbers(Rows(rows))]
            rows = Rows((x[: self.width] for x in rows), replace(rows.origin, surplus=surplus))
        if rows and len(rows[0]) != self.width:
            raise InputError(
                f"X has {counted(len(rows[0]), 'column')}; give the {self.width} that the model "
                "was fitted on"
            )
        return rows


class Estimator(Configurable):
    """Fit, predict and score, on a caller's own rows and labels."""

    _layout: Layout

    def fit(
        self: Self, X: Iterable[Any], y: Iterable[Any], sample_weight: Iterable[Any] | None = None
    ) -> Self:
        """Learn from the rows of X and their labels. A fit that fails changes nothing."""
        fitted = self._clone()
        for warning in fitted._train(X, y, sample_weight, {}):
            warnings.warn(warning, stacklevel=2)
        vars(self).update({name: value for name, value in vars(fitted).items() if name[0] == "_"})
        return self

    def predict(self, X: Iterable[Any]) -> list[Any]:
        """The label of each row."""
        return [self._layout.classes[k] for k in self._apply("choose", X)]

    def decision_function(self, X: Iterable[Any]) -> list[Any]:
        """With two classes, a score that is positive for `classes_[1]`; otherwise one a class."""
        return [f[0] if len(f) == 1 else f for f in self._apply("scores", X)]

    @property
    def predict_proba(self) -> Callable[[Iterable[Any]], list[list[float]]]:
        """predict_proba(X): for each row, the probability of each class in `classes_`."""
        self._require_probabilities()  # in a property, so that hasattr tells the truth

        def predict_proba(X: Iterable[Any]) -> list[list[float]]:
            return self._apply("probabilities", X)

        return predict_proba

    def score(
        self, X: Iterable[Any], y: Iterable[Any], sample_weight: Iterable[Any] | None = None
    ) -> float:
        """The share of rows that are predicted right."""
        guesses = self.predict(X)
        right = [float(guess == label) for guess, label in zip(guesses, as_labels(y, len(guesses)))]
        weights = as_weights(sample_weight, len(guesses))
        if not any(weights):
            raise InputError("there is nothing to score: X is empty, or every weight is zero")
        return float(dot(weights, right) / sum(weights))

    def summary(self) -> str:
        """The fit, as text for a person."""
        raise NotImplementedError

    @property
    def classes_(self) -> list[Any]:
        return list(self._fitted_layout().classes)

    @property
    def n_features_in_(self) -> int:
        return self._fitted_layout().width

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_layout")

    def _train(
        self, X: Any, y: Any, sample_weight: Any, memory: dict[Any, Any]
    ) -> list[RefclfWarning]:
        """Fit, and return the warnings. Fits on the same rows may share one `memory`."""
        raise NotImplementedError

    def _apply(self, method: str, X: Any) -> list[Any]:
        """A method of the fitted model, on each row."""
        raise NotImplementedError

    def _require_probabilities(self) -> None:
        """Raise UnavailableError, if the model has none."""

    def _fitted_layout(self) -> Layout:
        if not hasattr(self, "_layout"):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")
        return self._layout


class Classifier(Estimator, Generic[Result]):
    """An estimator on rows of numbers. All that it learns is in `_layout` and `_result`."""

    _result: Result

    def summary(self) -> str:
        return self._summary(lambda plane: plane, [])

    def _learn(self, data: Training, memory: dict[Any, Any]) -> Result:
        raise NotImplementedError

    def _model(self) -> Model:
        raise NotImplementedError

    def _describe(self, units: Units) -> tuple[str, list[tuple[str, object]], list[str]]:
        """A title, some facts, and any tables."""
        raise NotImplementedError

    def _planes(self) -> dict[str, Hyperplane]:
        """The planes of a linear model, each under a heading."""
        return {}

    def _is_exact(self) -> bool:
        return False

    def _ignores_units(self) -> bool:
        """Whether scaling a column would change nothing but that column's coefficient."""
        return False

    def _fit(self) -> Result:
        self._fitted_layout()
        return self._result

    def _train(
        self, X: Any, y: Any, sample_weight: Any, memory: dict[Any, Any]
    ) -> list[RefclfWarning]:
        data = Training.of(X, y, sample_weight, self._is_exact())
        try:
            self._result = self._learn(data, memory)
        except (OverflowError, ZeroDivisionError):
            raise InputError(
                "the numbers in this fit pass the range of floats; scale the columns"
            ) from None
        counts, origin = [data.y.count(k) for k in range(len(data.classes))], data.X.origin
        self._layout = Layout(
            data.classes, counts, len(data.X[0]), origin.columns, origin.target, origin.file_columns
        )
        return data.warnings

    def _apply(self, method: str, X: Any) -> list[Any]:
        rows = as_numbers(self._fitted_layout().arrange(X), self._is_exact())
        model, surplus, results = self._model(), rows.origin.surplus, []
        if (
            surplus
            and isinstance(model, Voting)
            and isinstance(getattr(model.machines[0], "kernel", None), RBF)
        ):
            model, rows = (
                model.widened(),
                Rows(((*x, s) for x, s in zip(rows, surplus)), rows.origin),
            )
        function = getattr(model, method)
        try:
            for x in rows:
                results.append(
                    [self._shown(f) for f in function(x)] if method == "scores" else function(x)
                )
        except OverflowError:
            place = rows.origin.name_rows([len(results)])
            raise InputError(
                f"the score of {place} passes the range of floats; check its values"
            ) from None
        return results

    def _shown(self, value: Real) -> Real:
        """A float fit that fell back on fractions keeps them inside, and shows floats."""
        return value if self._is_exact() else float(value)

    def _summary(self, units: Units, notes: Sequence[tuple[str, object]]) -> str:
        layout = self._fitted_layout()
        title, details, tables = self._describe(units)
        size = counted(layout.width, "feature")
        classes: Iterable[object] = layout.classes
        if layout.counts:
            size = f"{counted(sum(layout.counts), 'row')}, {size}"
            classes = (f"{label} ({count:,})" for label, count in zip(classes, layout.counts))
        size += f", target {layout.target!r}" * bool(layout.target)
        lines = [("data", size), ("classes", listing(classes, 20)), *notes]
        if len(layout.classes) == 2:
            lines.append(("positive class", layout.classes[1]))
        return "\n\n".join([title, facts([*lines, *details]), *tables])

    def _coefficient_table(self, units: Units) -> list[str]:
        planes = {heading: units(plane) for heading, plane in self._planes().items()}
        if not 0 < len(planes) <= 10:
            return []
        columns = [[*map(self._shown, (plane.intercept, *plane.coef))] for plane in planes.values()]
        rows = list(zip(["(intercept)", *self._layout.names], *columns))
        rest = f"\n... and {len(rows) - 101} more features" if len(rows) > 101 else ""
        return [table([["", *planes], *rows[:101]]) + rest]

    def _unavailable(self, name: str, reason: str) -> UnavailableError:
        return UnavailableError(f"this {type(self).__name__} has no {name}: {reason}")

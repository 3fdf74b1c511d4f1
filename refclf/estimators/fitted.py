"""`FittedModel`: one fit, frozen. Predictions, summaries, files, plots and `verify` all read it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Generic, NamedTuple, Optional, TypeVar

from ..errors import InputError, UnavailableError, counted, listing
from ..inputs.encoder import SCALES, Encoder
from ..inputs.rows import Data, Rows, as_numbers
from ..inputs.schema import Schema
from ..migrations import PACKAGE, upgrade_pickle
from ..predictors.scores import Predictor
from ..text import facts, printable, table
from ..textbook.decision import bayes_decision
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Real, Vector

Result = TypeVar("Result")
Answer = TypeVar("Answer")
Same = TypeVar("Same", bound="FittedModel[Any]")
Facts = list[tuple[str, object]]

_MAX_FEATURES, _STRONGEST = 100, 20  # a summary lists all of so many, and of more the strongest


class Description(NamedTuple):
    """The part of a summary that is particular to one kind of model."""

    title: str
    facts: Facts
    tables: list[str]


@dataclass(frozen=True)
class Preprocessing:
    """What a `Pipeline` adds to a fit."""

    scale: str
    schema: Schema  # of the caller's columns
    encoder: Encoder
    loss: Optional[dict[Any, dict[Any, Any]]] = None  # loss[guess][truth]
    positive: Any = None  # the class that the caller named
    __setstate__ = upgrade_pickle


@dataclass(frozen=True)
class FittedModel(Generic[Result]):
    """All that a fit has learnt. Each kind of model has a subclass, which knows its `Result`."""

    estimator_class: type
    arguments: dict[str, Any]  # as they were at the time of the fit
    schema: Schema  # of the columns that the predictor sees
    predictor: Predictor
    result: Result
    preprocessing: Preprocessing | None = None
    what_scaling_affects: ClassVar[str] = "the fit"
    why_unscaled: ClassVar[str] = "without a penalty that would change nothing"
    __setstate__ = upgrade_pickle

    def answer_rows(self, X: Data, answer: Callable[[Vector], Answer]) -> list[Answer]:
        """The route of every prediction. `answer` is given the raw scores of each row in turn."""
        cells = self.select_columns(X)
        rows = self.encode(cells)
        predictor, points = self.predictor.prepare(rows, cells.unseen)
        answers: list[Answer] = []
        try:
            for x in points:
                answers.append(answer(predictor.raw_scores(x)))
        except OverflowError:
            place = rows.metadata.name_rows([len(answers)])
            raise InputError(
                f"the score of {place} passes the range of floats; check its values"
            ) from None
        return answers

    def select_columns(self, X: Data) -> Rows:
        """A caller's rows in the columns of the fit, with their text spelt as it was there."""
        return self.encoder.normalize_text(self.input_schema.arrange(X), self.input_schema.missing)

    def encode(self, rows: Rows) -> Rows:
        """Rows in those columns, as the numbers that the predictor takes."""
        if self.preprocessing:
            rows = self.preprocessing.encoder.encode(rows)
            rows.metadata = replace(rows.metadata, columns=self.schema.columns)
        return as_numbers(rows, self.is_exact)

    def label(self, raw: Vector) -> Any:
        if self.loss is None:
            return self.schema.classes[self.predictor.choose(raw)]
        posterior = dict(zip(self.schema.classes, self.predictor.probabilities(raw)))
        return bayes_decision(posterior, self.loss)

    def score(self, raw: Vector) -> Any:
        return one_or_all([self.as_reported(f) for f in self.predictor.scores(raw)])

    @staticmethod
    def predictor_of(result: Result, schema: Schema) -> Predictor:
        raise NotImplementedError

    def describe(self) -> Description:
        raise NotImplementedError

    def planes(self) -> dict[str, Hyperplane]:
        """The planes of a linear model, each under its heading in the summary."""
        return {}

    def with_result(self: Same, result: object) -> Same:
        return replace(self, predictor=self.predictor_of(result, self.schema), result=result)

    @property
    def base_class(self) -> type[Any]:
        """The class of refclf's whose `arguments` these are."""
        return base_class_of(self.estimator_class)

    @property
    def input_schema(self) -> Schema:
        """The columns that a caller gives, before any encoding."""
        return self.preprocessing.schema if self.preprocessing else self.schema

    @cached_property
    def encoder(self) -> Encoder:
        if self.preprocessing:
            return self.preprocessing.encoder
        return Encoder([None] * self.schema.width)

    @property
    def loss(self) -> dict[Any, dict[Any, Any]] | None:
        return self.preprocessing.loss if self.preprocessing else None

    @property
    def positive(self) -> Any:
        """The class that thresholds and scores are about, if the caller named one."""
        return self.preprocessing.positive if self.preprocessing else None

    @property
    def is_exact(self) -> bool:
        return bool(self.arguments.get("exact"))

    def as_reported(self, value: Real) -> Real:
        """A fit in floats that fell back on fractions keeps them inside, and reports floats."""
        return value if self.is_exact else float(value)

    def planes_in_data_units(self) -> dict[str, Hyperplane]:
        """`planes`, with any scaling of the columns undone."""
        planes = {heading: self.encoder.in_data_units(f) for heading, f in self.planes().items()}
        return {
            heading: Hyperplane(map(self.as_reported, f.coef), self.as_reported(f.intercept))
            for heading, f in planes.items()
        }

    def summary(self) -> str:
        schema, description = self.schema, self.describe()
        size = counted(schema.width, "feature")
        classes: Iterable[object] = schema.classes
        if schema.counts:
            size = f"{counted(sum(schema.counts), 'row')}, {size}"
            classes = (f"{label} ({count:,})" for label, count in zip(classes, schema.counts))
        if schema.target:
            size += f", target {schema.target!r}"
        lines: Facts = [("data", size), ("classes", listing(classes, 20))]
        lines += self._preprocessing_facts()
        is_binary, last = len(schema.classes) == 2, schema.classes[-1]
        if is_binary or self.positive is not None:
            lines.append(("positive class", last if self.positive is None else self.positive))
        if is_binary and self.positive not in (None, last):
            lines.append(("scores", f"coefficients and raw scores are in favour of {last}"))
        tables = [*self._loss_table(), *description.tables]
        parts = [printable(description.title), facts([*lines, *description.facts]), *tables]
        return "\n\n".join(parts)

    def coefficient_table(self) -> list[str]:
        planes = self.planes_in_data_units()
        if not 0 < len(planes) <= 10:
            return []
        columns = [plane.coef for plane in planes.values()]
        names = self.schema.names
        shown, rest = self.features_to_show([max(map(abs, row)) for row in zip(*columns)])
        intercepts = [plane.intercept for plane in planes.values()]
        rows: list[list[object]] = [["", *planes], ["(intercept)", *intercepts]]
        return [table(rows + [[names[j], *(coef[j] for coef in columns)] for j in shown]) + rest]

    def features_to_show(self, strengths: Vector) -> tuple[Sequence[int], str]:
        """All of a few features, or the strongest of many; and a line about the others."""
        p = len(strengths)
        if p <= _MAX_FEATURES:
            return range(p), ""
        strongest = sorted(range(p), key=lambda j: -strengths[j])[:_STRONGEST]
        return strongest, f"\n... the {_STRONGEST} strongest of {p:,} features"

    def _preprocessing_facts(self) -> Facts:
        if not self.preprocessing:
            return []
        scale, encoder = self.preprocessing.scale, self.preprocessing.encoder
        lines: Facts = []
        if encoder.fill:
            lines.append(
                ("missing cells", "a number becomes the training median, and text a level")
            )
        if encoder.centre is not None:
            how = "scaled" if scale == "none" else SCALES[scale]
            units = "; the coefficients are in the data's own units" if self.planes() else ""
            lines += [
                ("columns", how + units),
                ("", f"{self.what_scaling_affects} applied to the scaled columns"),
            ]
        elif scale != "none":
            lines.append(("columns", f"not scaled, since {self.why_unscaled}"))
        if self.loss:
            lines.append(("decision", "the guess of least expected loss"))
        return lines

    def _loss_table(self) -> list[str]:
        if not self.loss:
            return []
        classes = self.schema.classes
        rows = [[guess, *(row[c] for c in classes)] for guess, row in self.loss.items()]
        return [table([["loss of guess \\ truth", *classes], *rows])]

    def unavailable(self, name: str, reason: str) -> UnavailableError:
        return UnavailableError(f"this {self.estimator_class.__name__} has no {name}: {reason}")


def with_headings(planes: list[Hyperplane], classes: list[Any]) -> dict[str, Hyperplane]:
    """One plane for two classes, or one under the name of each class."""
    return dict(zip(map(str, classes) if len(planes) > 1 else ["coefficient"], planes))


def one_or_all(values: list[Answer]) -> Any:
    """With two classes a fitted attribute is one value, and with more it has one for each class."""
    return values[0] if len(values) == 1 else values


def base_class_of(estimator_class: type) -> type:
    """The class of refclf's that this one is, or that a caller derived it from."""
    return next(c for c in estimator_class.__mro__ if c.__module__.startswith(f"{PACKAGE}."))


def snapshot(value: Any) -> Any:
    """A copy of arguments, which later changes to a caller's lists and mappings do not reach."""
    if isinstance(value, Mapping):
        return {key: snapshot(item) for key, item in value.items()}
    value = value.tolist() if hasattr(value, "tolist") else value
    return [snapshot(item) for item in value] if isinstance(value, list) else value

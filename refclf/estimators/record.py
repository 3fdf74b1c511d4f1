"""One fit, frozen: what predictions, summaries, files, plots and `verify` all read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Optional, TypeVar

from ..errors import InputError, UnavailableError, counted, listing
from ..inputs.encoder import SCALES, Encoder
from ..inputs.layout import Layout
from ..inputs.rows import Rows, as_numbers
from ..models.kernels import KINDS
from ..models.machines import Voting
from ..text import facts, printable, table
from ..textbook.decision import bayes_decision
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Real, Vector
from .params import family_of, snapshot

if TYPE_CHECKING:  # an SVM need not load the densities
    from ..models.model import Model

Result = TypeVar("Result")
Answer = TypeVar("Answer")
Same = TypeVar("Same", bound="Record[Any]")
Facts = list[tuple[str, object]]

_MOST_FEATURES, _STRONGEST = 100, 20  # a summary lists all of so many, and of more the strongest


class Description(NamedTuple):
    title: str
    facts: Facts
    tables: list[str]


@dataclass(frozen=True)
class Preparation:
    """A Pipeline's part of a fit."""

    scale: str
    layout: Layout  # of the caller's columns
    encoder: Encoder
    loss: Optional[dict[Any, dict[Any, Any]]] = None  # loss[guess][truth]
    positive: Any = None  # the class that the caller named


@dataclass(frozen=True)
class Record(Generic[Result]):
    """Each family of estimators has a subclass, which knows its `Result`."""

    kind: type
    arguments: dict[str, Any]  # as they were at the time of the fit
    layout: Layout  # of the columns that the model sees
    model: Model
    result: Result
    preparation: Preparation | None = None
    scaled: ClassVar[str] = "the fit"  # what a Pipeline's scaling bears on
    why_unscaled: ClassVar[str] = "without a penalty that would change nothing"

    @classmethod
    def of(
        cls: type[Same], kind: type, arguments: dict[str, Any], layout: Layout, result: Any
    ) -> Same:
        return cls(kind, snapshot(arguments), layout, cls.model_of(result, layout), result)

    def with_result(self: Same, result: Any) -> Same:
        return replace(self, model=self.model_of(result, self.layout), result=result)

    @staticmethod
    def model_of(result: Result, layout: Layout) -> Model:
        raise NotImplementedError

    def describe(self) -> Description:
        raise NotImplementedError

    def planes(self) -> dict[str, Hyperplane]:
        """The planes of a linear model, each under a heading."""
        return {}

    @property
    def family(self) -> Any:
        """The estimator of refclf's whose `arguments` these are. `kind` may be a subclass."""
        return family_of(self.kind)

    @property
    def outer(self) -> Layout:
        """The columns that a caller gives."""
        return self.preparation.layout if self.preparation else self.layout

    @cached_property
    def encoder(self) -> Encoder:
        return self.preparation.encoder if self.preparation else Encoder([None] * self.layout.width)

    @property
    def loss(self) -> dict[Any, dict[Any, Any]] | None:
        return self.preparation.loss if self.preparation else None

    @property
    def positive(self) -> Any:
        """The class that thresholds and scores are about, if the caller named one."""
        return self.preparation.positive if self.preparation else None

    @property
    def is_exact(self) -> bool:
        return bool(self.arguments.get("exact"))

    def shown(self, value: Real) -> Real:
        """A float fit that fell back on fractions keeps them inside, and shows floats."""
        return value if self.is_exact else float(value)

    def own_planes(self) -> dict[str, Hyperplane]:
        """`planes`, in the data's own units."""
        planes = {heading: self.encoder.in_own_units(f) for heading, f in self.planes().items()}
        return {
            h: Hyperplane(map(self.shown, f.coef), self.shown(f.intercept))
            for h, f in planes.items()
        }

    def cells(self, X: Any) -> Rows:
        """A caller's rows in the columns of the fit, with their text spelt as it was there."""
        return self.encoder.spelt(self.outer.arrange(X), self.outer.missing)

    def encode(self, rows: Rows) -> Rows:
        """Those `cells`, as the model takes them."""
        if self.preparation:
            rows = self.preparation.encoder.encode(rows)
            rows.origin = replace(rows.origin, columns=self.layout.columns)
        return as_numbers(rows, self.is_exact)

    def each(self, X: Any, answer: Callable[[Vector], Answer]) -> list[Answer]:
        """An answer from the model's raw scores, for each row."""
        cells, model = self.cells(X), self.model
        rows = self.encode(cells)
        points: Iterable[Vector] = rows
        if (
            cells.has_unseen
            and isinstance(model, Voting)
            and KINDS[type(model.kernel)].feels_unseen
        ):
            model = model.widened()
            points = ((*x, given.unseen) for x, given in zip(rows, cells))
        elif rows.is_sparse and not model.takes_sparse_rows:
            points = map(tuple, rows)
        answers: list[Answer] = []
        try:
            for x in points:
                answers.append(answer(model.raw(x)))
        except OverflowError:
            place = rows.origin.name_rows([len(answers)])
            raise InputError(
                f"the score of {place} passes the range of floats; check its values"
            ) from None
        return answers

    def label(self, raw: Vector) -> Any:
        if self.loss is None:
            return self.layout.classes[self.model.choose(raw)]
        posterior = dict(zip(self.layout.classes, self.model.probabilities(raw)))
        return bayes_decision(posterior, self.loss)

    def score(self, raw: Vector) -> Any:
        return one_or_all([self.shown(f) for f in self.model.scores(raw)])

    def summary(self) -> str:
        layout, description = self.layout, self.describe()
        size = counted(layout.width, "feature")
        classes: Iterable[object] = layout.classes
        if layout.counts:
            size = f"{counted(sum(layout.counts), 'row')}, {size}"
            classes = (f"{label} ({count:,})" for label, count in zip(classes, layout.counts))
        if layout.target:
            size += f", target {layout.target!r}"
        lines: Facts = [
            ("data", size),
            ("classes", listing(classes, 20)),
            *self._preparation_facts(),
        ]
        is_binary, last = len(layout.classes) == 2, layout.classes[-1]
        if is_binary or self.positive is not None:
            lines.append(("positive class", last if self.positive is None else self.positive))
        if is_binary and self.positive not in (None, last):
            lines.append(("scores", f"coefficients and raw scores are in favour of {last}"))
        tables = [*self._loss_table(), *description.tables]
        return "\n\n".join(
            [printable(description.title), facts([*lines, *description.facts]), *tables]
        )

    def coefficient_table(self) -> list[str]:
        planes = self.own_planes()
        if not 0 < len(planes) <= 10:
            return []
        columns = [plane.coef for plane in planes.values()]
        names = self.layout.names
        shown, rest = self.features_to_show([max(map(abs, row)) for row in zip(*columns)])
        rows: list[list[object]] = [
            ["", *planes],
            ["(intercept)", *(f.intercept for f in planes.values())],
        ]
        return [table(rows + [[names[j], *(coef[j] for coef in columns)] for j in shown]) + rest]

    def features_to_show(self, strengths: Vector) -> tuple[Sequence[int], str]:
        """All of a few features, or the strongest of many; and a line about the others."""
        p = len(strengths)
        if p <= _MOST_FEATURES:
            return range(p), ""
        strongest = sorted(range(p), key=lambda j: -strengths[j])[:_STRONGEST]
        return strongest, f"\n... the {_STRONGEST} strongest of {p:,} features"

    def _preparation_facts(self) -> Facts:
        if not self.preparation:
            return []
        scale, encoder = self.preparation.scale, self.preparation.encoder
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
                ("", f"{self.scaled} applied to the scaled columns"),
            ]
        elif scale != "none":
            lines.append(("columns", f"not scaled, since {self.why_unscaled}"))
        if self.loss:
            lines.append(("decision", "the guess of least expected loss"))
        return lines

    def _loss_table(self) -> list[str]:
        if not self.loss:
            return []
        classes = self.layout.classes
        rows = [[guess, *(row[c] for c in classes)] for guess, row in self.loss.items()]
        return [table([["loss of guess \\ truth", *classes], *rows])]

    def unavailable(self, name: str, reason: str) -> UnavailableError:
        return UnavailableError(f"this {self.kind.__name__} has no {name}: {reason}")


def headed(planes: list[Hyperplane], classes: list[Any]) -> dict[str, Hyperplane]:
    """One plane for two classes, or one under the name of each class."""
    return dict(zip(map(str, classes) if len(planes) > 1 else ["coefficient"], planes))


def one_or_all(values: list[Answer]) -> Any:
    """With two classes a fitted attribute is one value, and with more it has one a class."""
    return values[0] if len(values) == 1 else values

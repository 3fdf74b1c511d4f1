"""What a generative classifier learns, and how it describes that."""

from __future__ import annotations

from dataclasses import dataclass
from math import log
from typing import cast

from ..inputs.layout import Layout
from ..models.densities import Counted, Gaussian, Generative
from ..models.vectors import subtract, times, transpose
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Vector, combination, dot
from .record import Description, Record, headed
from .text import table

_TITLES = {
    "NaiveBayes": "Naive Bayes",
    "LinearDiscriminant": "Linear discriminant analysis",
    "QuadraticDiscriminant": "Quadratic discriminant analysis",
    "KernelDensityClassifier": "Kernel density classifier",
}


@dataclass(frozen=True)
class GenerativeFit:
    model: Generative
    means: list[list[float]]
    # For each class a covariance, or one row of variances or bandwidths, or for counts nothing.
    spreads: list[list[list[float]]]


class GenerativeRecord(Record[GenerativeFit]):
    @staticmethod
    def model_of(result: GenerativeFit, layout: Layout) -> Generative:
        return result.model

    def describe(self) -> Description:
        names = self.layout.names
        by_feature = transpose(self.result.means)
        shown, rest = self.features_to_show([max(means) - min(means) for means in by_feature])
        rows: list[list[object]] = [
            ["", *self.layout.classes],
            ["prior", *self.result.model.priors],
        ]
        rows += [[f"mean {names[j]}", *by_feature[j]] for j in shown]
        settings = {name: value for name, value in self.arguments.items() if name != "priors"}
        if not isinstance(self.result.model.densities[0], Counted):
            settings.pop("smoothing", None)
        if settings.get("density", "gaussian") != "gaussian":
            del settings["variance"]
        elif "smoothing" in settings:
            settings["density"] = "gaussian, with each text column counted by level"
        title = next(
            _TITLES[kind.__name__] for kind in self.kind.__mro__ if kind.__name__ in _TITLES
        )
        tables = [table(rows) + rest, *self.coefficient_table()]
        return Description(
            f"{title} (4.2.1): prior times class density", [*settings.items()], tables
        )


class LinearDiscriminantRecord(GenerativeRecord):
    def planes(self) -> dict[str, Hyperplane]:
        """With one covariance S, the terms in x x' cancel between classes, which leaves planes:

        log P(x, c) = x' S^-1 mean_c - mean_c' S^-1 mean_c / 2 + log P(c) + (the same for all c)
        """
        priors, means = self.result.model.priors, self.result.means
        W = cast(Gaussian, self.result.model.densities[0]).whitener

        def plane(towards: Vector, through: Vector, offset: float) -> Hyperplane:
            beta = combination(times(W, towards), W) or [0.0] * len(towards)
            return Hyperplane(beta, offset - dot(beta, through))

        if len(means) == 2:  # the difference, taken first so that large means do not cancel later
            middle = [(a + b) / 2 for a, b in zip(*means)]
            planes = [plane(subtract(means[1], means[0]), middle, log(priors[1] / priors[0]))]
        else:
            planes = [plane(mean, [m / 2 for m in mean], log(p)) for mean, p in zip(means, priors)]
        return headed(planes, self.layout.classes)

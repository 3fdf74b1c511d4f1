"""Whether the parts of a loaded model fit together. ValueError says what does not."""

from __future__ import annotations

from typing import Any

from ..estimators.base import Classifier, Layout
from ..estimators.generative import Discriminant, GenerativeClassifier
from ..estimators.logistic import LogisticRegression
from ..estimators.pipeline import Encoder
from ..estimators.svm import SVM
from ..inputs.rows import MAX_CELLS, sorted_classes
from ..models import Gaussian, Generative, KernelMachine, LinearScores, Machine, Model
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import RBF, Polynomial
from ..textbook.linalg import Matrix


def _need(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"its {what} do not fit the rest")


def _all_of_length(rows: Matrix, length: int) -> bool:
    return all(len(row) == length for row in rows)


def check_layout(layout: Layout) -> None:
    K = len(layout.classes)
    _need(K > 1 and layout.classes == sorted_classes(layout.classes), "classes")
    counts = layout.counts
    _need(
        counts is None
        or (
            len(counts) == K
            and min(counts) > 0
            and max(sum(counts), layout.whole or 0) <= 100 * MAX_CELLS
        ),
        "counts",
    )
    _need(
        0 <= layout.width <= MAX_CELLS
        and (layout.columns is None or len(layout.columns) == layout.width),
        "columns",
    )


def check_encoder(encoder: Encoder, outer: Layout, inner: Layout) -> None:
    _need(
        len(encoder.levels) == outer.width
        and encoder.width == inner.width
        and outer.classes == inner.classes,
        "columns",
    )
    _need(all(v is None or 0 < len(v) == len(set(v)) for v in encoder.levels), "levels")
    if encoder.centre is not None or encoder.spread is not None:
        _need(
            _all_of_length([encoder.centre or [], encoder.spread or []], inner.width)
            and all(encoder.spread or []),
            "scales",
        )


def check_classifier(estimator: Classifier[Any]) -> None:
    layout, result = estimator._layout, estimator._result
    K, p = len(layout.classes), layout.width
    _check_model(estimator._model(), K, p)
    if isinstance(estimator, SVM):
        n = layout.whole or sum(layout.counts or [])
        for fit in result:
            _need(len(fit.rows) == len(fit.alpha) == len(fit.slacks) > 1, "alphas")
            _need(
                fit.rows == sorted(set(fit.rows)) and 0 <= fit.rows[0] <= fit.rows[-1] < n, "rows"
            )
    elif isinstance(estimator, LogisticRegression):
        errors = result.standard_errors
        _need(
            errors is None
            or (
                len(errors) == len(result.planes)
                and _all_of_length(errors, p + bool(estimator.fit_intercept))
            ),
            "standard errors",
        )
        _need(all(0 <= j < p for j in result.omitted), "omitted columns")
    elif isinstance(estimator, GenerativeClassifier):
        _need(len(result.means) == K and _all_of_length(result.means, p), "means")
        height = p if isinstance(estimator, Discriminant) else 1
        _need(
            len(result.spreads) == K
            and all(len(S) == height and _all_of_length(S, p) for S in result.spreads),
            "spreads",
        )


def _check_model(model: Model, K: int, p: int) -> None:
    if isinstance(model, LinearScores):
        _need(
            len(model.planes) == (K if K > 2 else 1)
            and _all_of_length([f.coef for f in model.planes], p),
            "coefficients",
        )
    elif isinstance(model, Generative):
        _need(len(model.priors) == len(model.densities) == K and min(model.priors) > 0, "priors")
        for d in model.densities:
            if isinstance(d, Gaussian):
                _need(_all_of_length([d.mean, *d.whitener], p), "densities")
            else:
                _need(
                    _all_of_length([d.origin, d.precisions, *d.centres], p)
                    and len(d.centres) == len(d.log_weights) > 0
                    and min(d.precisions) >= 0,
                    "densities",
                )
    else:
        _need(
            len(model.machines) == K * (K - 1) // 2 and sorted(model.order) == list(range(K)),
            "pairs",
        )
        _need(model.sigmoids is None or len(model.sigmoids) == len(model.machines), "sigmoids")
        _need(len({getattr(machine, "kernel", None) for machine in model.machines}) == 1, "kernels")
        for machine in model.machines:
            _check_machine(machine, p)


def _check_machine(machine: Machine, p: int) -> None:
    if isinstance(machine, Hyperplane):
        _need(len(machine.coef) == p, "coefficients")
    if isinstance(machine, KernelMachine):
        _need(
            len(machine.vectors) == len(machine.weights) and _all_of_length(machine.vectors, p),
            "support vectors",
        )
        kernel = machine.kernel
        _need(not isinstance(kernel, Polynomial) or 0 <= kernel.degree <= 100, "kernel settings")
        _need(not isinstance(kernel, RBF) or kernel.gamma >= 0, "kernel settings")

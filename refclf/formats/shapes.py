"""Whether the parts of a loaded model fit together. ValueError says what does not."""

from __future__ import annotations

from typing import Any

from ..estimators.generative import Discriminant
from ..estimators.generative_fit import GenerativeRecord
from ..estimators.logistic_fit import LogisticRecord
from ..estimators.record import Preparation, Record
from ..estimators.svm_fit import SVMRecord
from ..inputs.labels import sorted_classes
from ..inputs.layout import ByKey, Layout
from ..inputs.rows import MAX_CELLS
from ..models.densities import Counted, Density, Gaussian, Generative
from ..models.machines import KernelMachine, Machine, kernel_of
from ..models.model import Model
from ..models.scores import LinearScores
from ..models.sparse import cells_of
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import Polynomial
from ..textbook.linalg import Matrix


def _need(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"its {what} do not fit the rest")


def _all_of_length(rows: Matrix, length: int) -> bool:
    return all(len(row) == length for row in rows)


def check_layout(layout: Layout) -> None:
    K = len(layout.classes)
    _need(K > 1 and layout.classes == sorted_classes(layout.classes), "classes")
    if (counts := layout.counts) is not None:
        _need(len(counts) == K and min(counts) > 0, "counts")
        _need(max(sum(counts), layout.whole or 0) <= 100 * MAX_CELLS, "counts")
    _need(0 <= layout.width <= MAX_CELLS, "columns")
    _need(layout.columns is None or len(layout.columns) == layout.width, "columns")
    if isinstance(layout.lookup, ByKey):
        _need(layout.columns and set(layout.lookup.usual) <= set(layout.columns), "usual keys")
    _need(len(layout.indices) == layout.width, "indices")
    if layout.dialect and (marks := layout.dialect.marks) is not None:
        _need(len(marks) == len(layout.file_columns or []), "decimal marks")
        _need(set(marks) <= {None, ".", ","}, "decimal marks")


def check_preparation(preparation: Preparation, record: Record[Any]) -> None:
    encoder, outer, inner = preparation.encoder, preparation.layout, record.layout
    check_layout(outer)
    _need(preparation.loss is None or record.model.has_probabilities, "losses")
    _need(preparation.positive in (None, *inner.classes), "positive class and classes")
    if encoder.fill is not None:
        fits = (
            not isinstance(f, str) if v is None else f in v
            for f, v in zip(encoder.fill, encoder.levels)
        )
        _need(len(encoder.fill) == outer.width and all(fits), "fillings")
    _need(len(encoder.levels) == outer.width and encoder.width == inner.width, "columns")
    _need(outer.classes == inner.classes, "classes")
    _need(all(v is None or 0 < len(v) == len(set(v)) for v in encoder.levels), "levels")
    if encoder.centre is not None or encoder.spread is not None:
        centre, spread = encoder.centre or [], encoder.spread or []
        _need(_all_of_length([centre, spread], inner.width) and all(spread), "scales")


def check_record(record: Record[Any]) -> None:
    K, p = len(record.layout.classes), record.layout.width
    _check_model(record.model, K, p)
    if isinstance(record, SVMRecord):
        for fit in record.result:
            _need(len(fit.rows) == len(fit.alpha) == len(fit.slacks) > 1, "alphas")
            _need(fit.rows == sorted(set(fit.rows)), "rows")
            _need(0 <= fit.rows[0] <= fit.rows[-1] < record.layout.n_rows, "rows")
            _need(_all_of_length(fit.vectors or [], p), "support vectors")
            for x in fit.vectors or []:
                indices, values = cells_of(x)
                _need(len(indices) == len(values), "support vectors")
                _need(all(0 <= j < p for j in indices), "support vectors")
    elif isinstance(record, LogisticRecord):
        errors, covariance = record.result.standard_errors, record.result.covariance
        if errors is not None:
            _need(len(errors) == len(record.result.planes), "standard errors")
            _need(_all_of_length(errors, p) or _all_of_length(errors, p + 1), "standard errors")
        _need(_all_of_length(covariance or [], len(covariance or [])), "covariances")
        _need(all(0 <= j < p for j in record.result.omitted), "omitted columns")
    elif isinstance(record, GenerativeRecord):
        means, spreads = record.result.means, record.result.spreads
        _need(len(means) == K and _all_of_length(means, p), "means")
        heights = (p,) if issubclass(record.kind, Discriminant) else (0, 1)
        _need(len(spreads) == K, "spreads")
        _need(all(len(S) in heights and _all_of_length(S, p) for S in spreads), "spreads")


def _check_model(model: Model, K: int, p: int) -> None:
    if isinstance(model, LinearScores):
        _need(len(model.planes) == (K if K > 2 else 1), "coefficients")
        _need(_all_of_length([f.coef for f in model.planes], p), "coefficients")
    elif isinstance(model, Generative):
        _need(len(model.priors) == len(model.densities) == K and min(model.priors) > 0, "priors")
        _need(len({*map(type, model.densities)}) == 1, "densities")
        for density in model.densities:
            _check_density(density, p)
    else:
        _need(len(model.machines) == K * (K - 1) // 2, "pairs")
        _need(sorted(model.order) == list(range(K)), "pairs")
        _need(model.sigmoids is None or len(model.sigmoids) == len(model.machines), "sigmoids")
        _need(len({*map(kernel_of, model.machines)}) == 1, "kernels")
        for machine in model.machines:
            _check_machine(machine, p)


def _check_density(d: Density, p: int) -> None:
    if isinstance(d, Gaussian):
        _need(_all_of_length([d.mean, *d.whitener], p), "densities")
    elif isinstance(d, Counted):
        _check_machine(d.plane, p)
        if d.normal:
            _check_density(d.normal, p)
    else:
        _need(_all_of_length([d.origin, d.precisions, *d.centres], p), "densities")
        _need(len(d.centres) == len(d.log_weights) > 0 and min(d.precisions) >= 0, "densities")


def _check_machine(machine: Machine, p: int) -> None:
    if isinstance(machine, Hyperplane):
        _need(len(machine.coef) == p, "coefficients")
    if isinstance(machine, KernelMachine):
        _need(len(machine.vectors) == len(machine.weights), "support vectors")
        _need(_all_of_length(machine.vectors, p), "support vectors")
        settings = vars(machine.kernel)
        _need(0 <= settings.get("degree", 0) <= 100, "kernel settings")
        _need(
            isinstance(machine.kernel, Polynomial) or settings.get("gamma", 0) >= 0,
            "kernel settings",
        )

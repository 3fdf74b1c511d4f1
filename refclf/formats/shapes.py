"""Whether the parts of a loaded model fit together. ValueError says what does not."""

from __future__ import annotations

from typing import Any

from ..estimators.discriminant import Discriminant
from ..estimators.fitted import FittedModel, Preprocessing
from ..estimators.generative import FittedGenerative
from ..estimators.logistic import FittedLogistic
from ..estimators.svm_pairs import FittedSVM
from ..inputs.labels import sorted_classes
from ..inputs.rows import MAX_CELLS
from ..inputs.schema import ByKey, Schema
from ..predictors.densities import Counted, Density, Gaussian, Generative, WideGaussian
from ..predictors.one_vs_one import KernelMachine, Machine, OneVsOne, kernel_of
from ..predictors.scores import LinearScores, Predictor
from ..predictors.vectors import cells_of
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix


def _need(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"its {what} do not fit the rest")


def _all_of_length(rows: Matrix, length: int) -> bool:
    return all(len(row) == length for row in rows)


def check_schema(schema: Schema) -> None:
    K = len(schema.classes)
    _need(K > 1 and schema.classes == sorted_classes(schema.classes), "classes")
    if (counts := schema.counts) is not None:
        _need(len(counts) == K and min(counts) > 0, "counts")
        _need(max(sum(counts), schema.n_rows_given or 0) <= 100 * MAX_CELLS, "counts")
    _need(0 <= schema.width <= MAX_CELLS, "columns")
    _need(schema.columns is None or len(schema.columns) == schema.width, "columns")
    if isinstance(schema.lookup, ByKey):
        _need(schema.columns and set(schema.lookup.required) <= set(schema.columns), "usual keys")
    _need(len(schema.indices) == schema.width, "indices")
    if schema.dialect and (marks := schema.dialect.marks) is not None:
        _need(len(marks) == len(schema.file_columns or []), "decimal marks")
        _need(set(marks) <= {None, ".", ","}, "decimal marks")


def check_preprocessing(preprocessing: Preprocessing, model: FittedModel[Any]) -> None:
    encoder, input_schema, inner = preprocessing.encoder, preprocessing.schema, model.schema
    check_schema(input_schema)
    _need(preprocessing.loss is None or model.predictor.has_probabilities, "losses")
    _need(preprocessing.positive in (None, *inner.classes), "positive class and classes")
    if encoder.fill is not None:
        fits = (
            not isinstance(f, str) if v is None else f in v
            for f, v in zip(encoder.fill, encoder.levels)
        )
        _need(len(encoder.fill) == input_schema.width and all(fits), "fillings")
    _need(len(encoder.levels) == input_schema.width and encoder.width == inner.width, "columns")
    _need(input_schema.classes == inner.classes, "classes")
    _need(all(v is None or 0 < len(v) == len(set(v)) for v in encoder.levels), "levels")
    if encoder.centre is not None or encoder.spread is not None:
        centre, spread = encoder.centre or [], encoder.spread or []
        _need(_all_of_length([centre, spread], inner.width) and all(spread), "scales")


def check_model(model: FittedModel[Any]) -> None:
    K, p = len(model.schema.classes), model.schema.width
    _check_predictor(model.predictor, K, p)
    if isinstance(model, FittedSVM):
        for fit in model.result:
            _need(len(fit.rows) == len(fit.alpha) > 1, "alphas")
            _need(len(fit.slacks) == (len(fit.rows) if fit.total_slack is None else 0), "slacks")
            _need(fit.rows == sorted(set(fit.rows)), "rows")
            _need(0 <= fit.rows[0] <= fit.rows[-1] < model.schema.n_rows, "rows")
            _need(_all_of_length(fit.vectors or [], p), "support vectors")
            for x in fit.vectors or []:
                indices, values = cells_of(x)
                _need(len(indices) == len(values), "support vectors")
                _need(all(0 <= j < p for j in indices), "support vectors")
    elif isinstance(model, FittedLogistic):
        errors, covariance = model.result.standard_errors, model.result.covariance
        if errors is not None:
            _need(len(errors) == len(model.result.planes), "standard errors")
            _need(_all_of_length(errors, p) or _all_of_length(errors, p + 1), "standard errors")
        _need(_all_of_length(covariance or [], len(covariance or [])), "covariances")
        _need(all(0 <= j < p for j in model.result.omitted), "omitted columns")
    elif isinstance(model, FittedGenerative):
        means, spreads = model.result.means, model.result.spreads
        _need(len(means) == K and _all_of_length(means, p), "means")
        heights = range(p, p + 1) if issubclass(model.estimator_class, Discriminant) else range(2)
        if isinstance(model.result.predictor.densities[0], WideGaussian):
            heights = range(1, p + 2)
        _need(len(spreads) == K, "spreads")
        _need(all(len(S) in heights and _all_of_length(S, p) for S in spreads), "spreads")


def _check_predictor(predictor: Predictor, K: int, p: int) -> None:
    if isinstance(predictor, LinearScores):
        _need(len(predictor.planes) == (K if K > 2 else 1), "coefficients")
        _need(_all_of_length([f.coef for f in predictor.planes], p), "coefficients")
    elif isinstance(predictor, Generative):
        _need(
            len(predictor.priors) == len(predictor.densities) == K and min(predictor.priors) > 0,
            "priors",
        )
        _need(len({*map(type, predictor.densities)}) == 1, "densities")
        for density in predictor.densities:
            _check_density(density, p)
    else:
        assert isinstance(predictor, OneVsOne)
        _need(len(predictor.machines) == K * (K - 1) // 2, "pairs")
        _need(sorted(predictor.order) == list(range(K)), "pairs")
        _need(len(predictor.sigmoids or predictor.machines) == len(predictor.machines), "sigmoids")
        _need(predictor.sigmoids != [], "sigmoids")
        _need(len({*map(kernel_of, predictor.machines)}) == 1, "kernels")
        for machine in predictor.machines:
            _check_machine(machine, p)


def _check_density(d: Density, p: int) -> None:
    if isinstance(d, Gaussian):
        _need(_all_of_length([d.mean, *d.whitener], p), "densities")
    elif isinstance(d, WideGaussian):
        _need(_all_of_length([d.mean, d.precisions], p), "densities")
        _need(_all_of_length(d.directions, p + len(d.directions)), "densities")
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
        _need(settings.get("gamma", 0) >= 0 or "degree" in settings, "kernel settings")

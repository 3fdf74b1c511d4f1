"""`export_python`: a fitted model as one module that needs only `math` and `struct`."""

from __future__ import annotations

import re
import struct
from math import inf, log, pi
from typing import Any

from ..errors import InputError
from ..estimators.base import Estimator, plain_model_of
from ..estimators.fitted import FittedModel
from ..inputs.schema import ByIndex, ByKey
from ..predictors.densities import Counted, Density, Gaussian, Generative, KernelDensity
from ..predictors.kernels import KERNEL_TYPES, kernel_row
from ..predictors.one_vs_one import KernelMachine, OneVsOne
from ..predictors.scores import LinearScores, Predictor
from ..predictors.vectors import EPSILON
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, dot
from .runtime import PARTS, RUNTIME

_MAX_IN_DIGITS = 400  # a larger table is packed
_ROW = 100  # numbers. Vectors share a row, since each row costs a board some 80 bytes.

_HEAD = '''"""A fitted {kind}, exported by refclf.

predict(rows), decision_function(rows) and predict_proba(rows) take rows in the order of
FEATURES, or mappings with those names. Scores and probabilities follow CLASSES. The model is at
the end, as data.
"""
'''


def export_python(fitted: Estimator) -> str:
    """Return the source of a module that predicts as the model does, without refclf.

    The module has `predict`, `decision_function` and `predict_proba`.

    Args:
        fitted: Any fitted estimator, unless its kernel is your own function.
    """
    model = plain_model_of(fitted)
    scores = _scores(model)
    predictor = {**_reading(model), **_deciding(model), "scores": scores}
    data = {
        "CLASSES": tuple(model.input_schema.classes),
        "FEATURES": tuple(model.input_schema.names),
        "MODEL": predictor,
    }
    head = _HEAD.format(kind=re.sub(r"\W", "", model.estimator_class.__name__, flags=re.ASCII))
    parts = [code for name, code in PARTS.items() if name == scores[0] or predictor.get(name)]
    if isinstance(model.predictor, OneVsOne) and scores[0] == "machines":
        kind = KERNEL_TYPES[type(model.predictor.kernel)]
        parts.append(f"def kernel(x, z, {', '.join(kind.settings)}):\n    return {kind.source}\n")
    lines = "".join(f"{name} = {_literal(value)}\n" for name, value in data.items())
    return "\n\n".join([head + RUNTIME, *parts, f"{lines}KNOWN = set(FEATURES)\n"])


def _reading(model: FittedModel[Any]) -> dict[str, object]:
    schema, encoder = model.input_schema, model.encoder
    levels = {name: tuple(known) for name, known in zip(schema.names, encoder.levels) if known}
    unused = set(schema.file_columns or ()).difference(schema.names)
    return {
        "lookup": type(schema.lookup).__name__,
        "is_named": schema.columns is not None,
        "usual": tuple(schema.lookup.required if isinstance(schema.lookup, ByKey) else ()),
        "ignored": tuple(sorted(unused) if isinstance(schema.lookup, ByIndex) else ()),
        "missing": tuple(sorted(schema.missing)),
        "levels": levels,
        "loose": tuple(j for j, loose in enumerate(encoder.loose_levels) if loose),
        "fill": tuple(f if isinstance(f, str) else float(f) for f in encoder.fill or ()),
        "scaling": encoder.centre and encoder.spread and _table([encoder.centre, encoder.spread]),
    }


def _deciding(model: FittedModel[Any]) -> dict[str, object]:
    predictor, loss = model.predictor, model.loss or {}
    votes = predictor if isinstance(predictor, OneVsOne) else OneVsOne([], [])
    return {
        "has_probabilities": predictor.has_probabilities,
        "is_generative": isinstance(predictor, Generative),
        "order": tuple(votes.order),
        "rule": votes.rule,
        "sigmoids": [(s.slope, s.offset) for s in votes.sigmoids or []],
        "coupling": votes.sigmoids and votes.coupling_tolerance,
        "guesses": tuple(loss),
        "loss": _table([[row[c] for c in model.input_schema.classes] for row in loss.values()]),
    }


def _scores(model: FittedModel[Any]) -> list[object]:
    """The name of a function of the runtime, and the tables that it takes."""
    predictor, schema, encoder = model.predictor, model.input_schema, model.encoder
    is_wide = isinstance(schema.lookup, ByIndex) and schema.width > _MAX_IN_DIGITS
    is_plain = not (encoder.centre or encoder.fill or encoder.has_text)
    if (isinstance(schema.lookup, ByKey) or is_wide) and is_plain and predictor.takes_sparse_rows:
        return _by_name(predictor, schema.names)
    if isinstance(predictor, Generative):
        functions, constants, rows = zip(*map(_density, predictor.densities))
        joint = tuple(log(prior) + c for prior, c in zip(predictor.priors, constants))
        return ["densities", functions[0], joint, [*map(_table, rows)]]
    if isinstance(predictor, OneVsOne) and not _planes(predictor):
        return _machines(predictor)
    return ["planes", _table([(f.intercept, *f.coef) for f in _planes(predictor)])]


def _by_name(predictor: Predictor, names: list[str]) -> list[object]:
    """For a linear model whose rows are sparse."""
    threshold = None
    if isinstance(predictor, Generative):
        densities = [d for d in predictor.densities if isinstance(d, Counted)]
        planes = [
            Hyperplane(d.plane.coef, d.plane.intercept + log(p))
            for d, p in zip(densities, predictor.priors)
        ]
        threshold = densities[0].threshold
    else:
        planes = _planes(predictor)
    columns = zip(names, zip(*(plane.coef for plane in planes)))
    weights = {name: tuple(map(float, w)) for name, w in columns if any(w)}
    return ["by_name", tuple(float(plane.intercept) for plane in planes), weights, threshold]


def _planes(predictor: Predictor) -> list[Hyperplane]:
    assert isinstance(predictor, (LinearScores, OneVsOne))
    return [machine for machine in predictor.machines if isinstance(machine, Hyperplane)]


def _density(d: Density) -> tuple[str, float, Matrix]:
    """The function of the runtime for a density, the constant that it leaves out, and its table."""
    if isinstance(d, Gaussian):
        constant = -(d.log_determinant + len(d.whitener) * log(2 * pi)) / 2
        return "gaussian", constant, [d.mean, *d.whitener]
    if isinstance(d, KernelDensity):
        return "bumps", d.log_height, [d.origin, d.precisions, d.log_weights, *d.centres]
    _, constant, rows = _density(d.normal) if d.normal else ("", 0.0, [])
    cut = [] if d.threshold is None else [d.threshold]
    return "counts", constant, [cut, [d.plane.intercept, *d.plane.coef], *rows]


def _machines(predictor: OneVsOne) -> list[object]:
    vectors, places = predictor.pool
    terms: list[list[float]] = [[] for _ in vectors]
    machines = [m for m in predictor.machines if isinstance(m, KernelMachine)]
    for i, (machine, own) in enumerate(zip(machines, places)):
        _refuse_unfaithful(machine, predictor.is_exact)
        for n, weight in zip(own, machine.weights):
            terms[n] += [i, weight]
    rows: list[list[float]] = []
    for vector, own_terms in zip(vectors, terms):
        if not rows or len(rows[-1]) > _ROW:
            rows.append([])
        rows[-1] += [*vector, len(own_terms) / 2, *own_terms]
    settings = tuple(
        v if key == "degree" else float(v) for key, v in vars(predictor.kernel).items()
    )
    intercepts = tuple(float(m.intercept) for m in machines)
    return ["machines", settings, intercepts, _table(rows)]


def _refuse_unfaithful(machine: KernelMachine, is_exact: bool) -> None:
    if KERNEL_TYPES[type(machine.kernel)].source is None:
        raise InputError("a callable kernel cannot be exported; use 'linear', 'poly' or 'rbf'")
    if is_exact:
        sizes = [abs(w) for w in machine.weights]
        K = (kernel_row(machine.kernel, v, machine.vectors) for v in machine.vectors)
        terms = (dot(sizes, [abs(k) for k in row]) for row in K)
        if max(terms, default=0) > 1e-9 / EPSILON:
            raise InputError(
                "this model's scores need fractions, which an exported module lacks; scale the "
                "columns and fit again"
            )


def _table(rows: Matrix) -> list[object]:
    try:
        numbers = [[float(v) for v in row] for row in rows]
    except OverflowError:
        raise InputError(
            "a number in this model passes the range of floats; scale the columns and fit again"
        ) from None
    is_packed = sum(map(len, numbers)) > _MAX_IN_DIGITS
    return [struct.pack(f"<{len(row)}d", *row) if is_packed else tuple(row) for row in numbers]


def _literal(value: Any) -> str:
    """Data as a literal in ASCII, which no content can break out of."""
    if type(value) is list:
        return "[" + "".join(f"\n    {_literal(item)}," for item in value) + "]"
    if type(value) is dict:
        return "{" + "".join(f"\n    {_literal(k)}: {_literal(v)}," for k, v in value.items()) + "}"
    if type(value) is tuple:
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, str):
        return ascii(str.__str__(value))
    is_finite_float = type(value) is float and abs(value) < inf
    if value is None or type(value) in (int, bool, bytes) or is_finite_float:
        return repr(value)
    raise InputError(
        f"the label {value!r}, of type {type(value).__name__}, cannot be exported; use text or "
        "numbers"
    )

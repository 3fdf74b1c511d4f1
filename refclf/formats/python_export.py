"""`export_python`: a fitted model as one module that needs only `math` and `struct`."""

from __future__ import annotations

import re
import struct
from math import inf, log, pi
from typing import Any

from ..errors import InputError
from ..estimators.base import exported_record
from ..estimators.record import Record
from ..inputs.layout import ByIndex, ByKey
from ..models.densities import Counted, Density, Gaussian, GaussianBumps, Generative
from ..models.kernels import KINDS, kernel_row
from ..models.machines import KernelMachine, Voting
from ..models.model import Model
from ..models.scores import LinearScores
from ..models.vectors import EPSILON
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Matrix, dot
from .runtime import KERNELS, PARTS, RUNTIME

_MOST_IN_DIGITS = 400  # a larger table is packed
_ROW = 100  # numbers. Vectors share a row, since each row costs a board some 80 bytes.

_HEAD = '''"""A fitted {kind}, exported by refclf.

predict(rows), decision_function(rows) and predict_proba(rows) take rows in the order of
FEATURES, or mappings with those names. Scores and probabilities follow CLASSES. The model is at
the end, as data.
"""
'''


def export_python(fitted: Any) -> str:
    """The source of a module with `predict`, `decision_function` and `predict_proba`."""
    record = exported_record(fitted)
    scores = _scores(record)
    model = {**_reading(record), **_deciding(record), "scores": scores}
    data = {
        "CLASSES": tuple(record.outer.classes),
        "FEATURES": tuple(record.outer.names),
        "MODEL": model,
    }
    head = _HEAD.format(kind=re.sub(r"\W", "", record.kind.__name__, flags=re.ASCII))
    parts = [code for name, code in PARTS.items() if name == scores[0] or model.get(name)]
    lines = "".join(f"{name} = {_literal(value)}\n" for name, value in data.items())
    return "\n\n".join([head + RUNTIME, *parts, f"{lines}KNOWN = set(FEATURES)\n"])


def _reading(record: Record[Any]) -> dict[str, object]:
    layout, encoder = record.outer, record.encoder
    levels = {name: tuple(known) for name, known in zip(layout.names, encoder.levels) if known}
    unused = set(layout.file_columns or ()).difference(layout.names)
    return {
        "lookup": type(layout.lookup).__name__,
        "is_named": layout.columns is not None,
        "usual": tuple(layout.lookup.usual if isinstance(layout.lookup, ByKey) else ()),
        "ignored": tuple(sorted(unused) if isinstance(layout.lookup, ByIndex) else ()),
        "missing": tuple(sorted(layout.missing)),
        "levels": levels,
        "fill": tuple(f if isinstance(f, str) else float(f) for f in encoder.fill or ()),
        "scaling": encoder.centre and encoder.spread and _table([encoder.centre, encoder.spread]),
    }


def _deciding(record: Record[Any]) -> dict[str, object]:
    model, loss = record.model, record.loss or {}
    votes = model if isinstance(model, Voting) else Voting([], [])
    return {
        "has_probabilities": model.has_probabilities,
        "is_generative": isinstance(model, Generative),
        "order": tuple(votes.order),
        "rule": votes.rule,
        "sigmoids": [(s.slope, s.offset) for s in votes.sigmoids or []],
        "coupling": votes.sigmoids and votes.coupling_tolerance,
        "guesses": tuple(loss),
        "loss": _table([[row[c] for c in record.outer.classes] for row in loss.values()]),
    }


def _scores(record: Record[Any]) -> list[object]:
    """The name of a function of the runtime, and the tables that it takes."""
    model, layout, encoder = record.model, record.outer, record.encoder
    is_wide = isinstance(layout.lookup, ByIndex) and layout.width > _MOST_IN_DIGITS
    is_plain = not (encoder.centre or encoder.fill or encoder.has_text)
    if (isinstance(layout.lookup, ByKey) or is_wide) and is_plain and model.takes_sparse_rows:
        return _by_name(model, layout.names)
    if isinstance(model, Generative):
        functions, constants, rows = zip(*map(_density, model.densities))
        joint = tuple(log(prior) + c for prior, c in zip(model.priors, constants))
        return ["densities", functions[0], joint, [*map(_table, rows)]]
    if isinstance(model, Voting) and not _planes(model):
        return _machines(model)
    return ["planes", _table([(f.intercept, *f.coef) for f in _planes(model)])]


def _by_name(model: Model, names: list[str]) -> list[object]:
    """For a linear model whose rows are sparse."""
    threshold = None
    if isinstance(model, Generative):
        densities = [d for d in model.densities if isinstance(d, Counted)]
        planes = [
            Hyperplane(d.plane.coef, d.plane.intercept + log(p))
            for d, p in zip(densities, model.priors)
        ]
        threshold = densities[0].threshold
    else:
        planes = _planes(model)
    columns = zip(names, zip(*(plane.coef for plane in planes)))
    weights = {name: tuple(map(float, w)) for name, w in columns if any(w)}
    return ["by_name", tuple(float(plane.intercept) for plane in planes), weights, threshold]


def _planes(model: LinearScores | Voting) -> list[Hyperplane]:
    machines = model.planes if isinstance(model, LinearScores) else model.machines
    return [machine for machine in machines if isinstance(machine, Hyperplane)]


def _density(d: Density) -> tuple[str, float, Matrix]:
    """The function of the runtime for a density, the constant that it leaves out, and its table."""
    if isinstance(d, Gaussian):
        constant = -(d.log_determinant + len(d.whitener) * log(2 * pi)) / 2
        return "gaussian", constant, [d.mean, *d.whitener]
    if isinstance(d, GaussianBumps):
        return "bumps", d.log_height, [d.origin, d.precisions, d.log_weights, *d.centres]
    _, constant, rows = _density(d.normal) if d.normal else ("", 0.0, [])
    cut = [] if d.threshold is None else [d.threshold]
    return "counts", constant, [cut, [d.plane.intercept, *d.plane.coef], *rows]


def _machines(model: Voting) -> list[object]:
    vectors, places = model.pool
    terms: list[list[float]] = [[] for _ in vectors]
    machines = [m for m in model.machines if isinstance(m, KernelMachine)]
    for i, (machine, own) in enumerate(zip(machines, places)):
        _refuse_unfaithful(machine, model.is_exact)
        for n, weight in zip(own, machine.weights):
            terms[n] += [i, weight]
    rows: list[list[float]] = []
    for vector, own_terms in zip(vectors, terms):
        if not rows or len(rows[-1]) > _ROW:
            rows.append([])
        rows[-1] += [*vector, len(own_terms) / 2, *own_terms]
    settings = tuple(v if key == "degree" else float(v) for key, v in vars(model.kernel).items())
    intercepts = tuple(float(m.intercept) for m in machines)
    return ["machines", KINDS[type(model.kernel)].name, settings, intercepts, _table(rows)]


def _refuse_unfaithful(machine: KernelMachine, is_exact: bool) -> None:
    if KINDS[type(machine.kernel)].name not in KERNELS:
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
    is_packed = sum(map(len, numbers)) > _MOST_IN_DIGITS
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

"""`export_python`: a fitted model as one module that needs only `math` and `struct`."""

from __future__ import annotations

import ast
import inspect
import re
import struct
from collections.abc import Iterable
from math import inf, log, pi
from typing import Any

from ..errors import InputError
from ..estimators.base import record_of
from ..estimators.record import Record
from ..inputs.encoder import Encoder
from ..inputs.layout import Layout
from ..models import Gaussian, Generative, KernelMachine, LinearScores, Model, Voting, voting
from ..models.densities import Counted, Density, GaussianBumps
from ..models.vectors import EPSILON, kernel_row
from ..textbook import links
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import Custom
from ..textbook.linalg import Matrix, dot
from . import portable

_MOST_IN_DIGITS = 400  # a larger table is packed

_HEAD = '''"""A fitted {kind}, exported by refclf.

predict(rows), decision_function(rows) and predict_proba(rows) take rows in the order of
FEATURES, or mappings with those names. Scores and probabilities follow CLASSES.
"""

from math import exp, log
from struct import unpack

inf = float("inf")

SINGLE_PRECISION = float("1.000000000001") == 1
if SINGLE_PRECISION:
    print("warning: floats here have single precision, so some answers may differ from refclf's")

try:
    from math import dist, log1p
except ImportError:

    def dist(u, v):
        return sum((a - b) * (a - b) for a, b in zip(u, v)) ** 0.5

    def log1p(x):
        return log(1 + x)


try:
    from math import sumprod as dot
except ImportError:

    def dot(u, v):
        return sum(a * b for a, b in zip(u, v))
'''

_INTERFACE = '''def raw_scores(rows):
    for row in rows:
        x = {row}
        yield checked({scores})


def decision_function(rows):
    """With two classes, a score that is positive for CLASSES[1]; otherwise one a class."""
    return [{decision} for f in raw_scores(rows)]


def predict_proba(rows):
    """The probability of each class, for each row."""
    {probabilities}


def predict(rows):
    """The label of each row."""
    return [{choice} for f in raw_scores(rows)]
'''


def export_python(fitted: Any) -> str:
    """The source of a module with `predict`, `decision_function` and `predict_proba`."""
    record = record_of(fitted)
    layout, model = record.outer, record.model
    about = {"CLASSES": _literal(tuple(layout.classes)), "FEATURES": _literal(tuple(layout.names))}
    if _goes_by_name(record):
        row = "row"
        scores, tables = _named_scores(model, layout.names)
    else:
        row = _row(layout, record.encoder, about)
        scores, tables = _scores(model)
    decision, probabilities, choice = _rules(model, len(layout.classes), tables)
    choice = f"CLASSES[{choice}]"
    if loss := record.loss:
        about["GUESSES"] = _literal(tuple(loss))
        about["LOSS"] = _table([[loss[guess][c] for c in layout.classes] for guess in loss])
        choice = f"GUESSES[least_loss({probabilities}, LOSS)]"
    probabilities = f"return [{probabilities} for f in raw_scores(rows)]"
    if not model.has_probabilities:
        probabilities = 'raise ValueError("this model has no probabilities")'
    interface = _INTERFACE.format(
        row=row, scores=scores, decision=decision, probabilities=probabilities, choice=choice
    )
    head = _HEAD.format(kind=re.sub(r"\W", "", record.kind.__name__, flags=re.ASCII))
    sections = [head, _constants(about), interface, *_functions(interface), _constants(tables)]
    return "\n\n\n".join(section.strip() for section in sections) + "\n"


def _constants(values: dict[str, str]) -> str:
    return "\n".join(f"{name} = {text}" for name, text in values.items())


def _row(layout: Layout, encoder: Encoder, about: dict[str, str]) -> str:
    """The expression for an encoded row. It adds the tables that it reads to `about`."""
    about["LEVELS"] = f"(None,) * {layout.width}"
    if encoder.has_text:
        about["LEVELS"] = _literal(tuple(v and tuple(v) for v in encoder.levels))
    about["SCALING"] = (
        _table([encoder.centre, encoder.spread]) if encoder.centre and encoder.spread else "None"
    )
    row = f"in_order(row, FEATURES, {layout.is_mapped or layout.is_indexed})"
    if encoder.fill:
        about["FILL"] = _literal(tuple(encoder.fill))
        row = f"filled({row}, FILL)"
    return f"encode({row}, LEVELS, SCALING, {layout.open_ended})"


def _goes_by_name(record: Record[Any]) -> bool:
    layout, encoder = record.outer, record.encoder
    is_wide = layout.is_indexed and not layout.open_ended and layout.width > _MOST_IN_DIGITS
    is_plain = not (encoder.centre or encoder.fill)
    return (layout.is_mapped or is_wide) and is_plain and record.model.takes_sparse_rows


def _named_scores(model: Model, names: list[str]) -> tuple[str, dict[str, str]]:
    """`_scores`, for a linear model whose rows are sparse."""
    threshold, scores = None, "named_scores(x, FEATURES, INTERCEPTS, WEIGHTS, {})"
    if isinstance(model, Generative):
        densities = [d for d in model.densities if isinstance(d, Counted)]
        planes = [
            Hyperplane(d.plane.coef, d.plane.intercept + log(p))
            for d, p in zip(densities, model.priors)
        ]
        threshold, scores = densities[0].threshold, f"contrast({scores})"
    else:
        planes = _planes(model)
    columns = zip(names, zip(*(plane.coef for plane in planes)))
    entries = "".join(
        f"    {_literal(name)}: {tuple(map(float, w))!r},\n" for name, w in columns if any(w)
    )
    intercepts = [float(plane.intercept) for plane in planes]
    return scores.format(threshold), {"INTERCEPTS": repr(intercepts), "WEIGHTS": f"{{\n{entries}}}"}


def _planes(model: LinearScores | Voting) -> list[Hyperplane]:
    machines = model.planes if isinstance(model, LinearScores) else model.machines
    return [machine for machine in machines if isinstance(machine, Hyperplane)]


def _scores(model: Model) -> tuple[str, dict[str, str]]:
    """The expression for the raw scores of x, and the tables that it reads."""
    if isinstance(model, Generative):
        functions, constants, rows = zip(*map(_density, model.densities))
        tables = {
            "CONSTANTS": repr([log(prior) + c for prior, c in zip(model.priors, constants)]),
            "DENSITIES": f"[{', '.join(map(_table, rows))}]",
        }
        return f"density_scores(x, {functions[0]}, CONSTANTS, DENSITIES)", tables
    if isinstance(model, Voting) and not _planes(model):
        return _kernel_scores(model)
    planes = [(f.intercept, *f.coef) for f in _planes(model)]
    return "plane_scores(x, PLANES)", {"PLANES": _table(planes)}


def _density(d: Density) -> tuple[str, float, Matrix]:
    """The function in `portable` for a density, the constant that it leaves out, and its table."""
    if isinstance(d, Gaussian):
        constant = -(d.log_determinant + len(d.whitener) * log(2 * pi)) / 2
        return "gaussian", constant, [d.mean, *d.whitener]
    if isinstance(d, GaussianBumps):
        return "bumps", d.log_height, [d.origin, d.precisions, d.log_weights, *d.centres]
    _, constant, rows = _density(d.normal) if d.normal else ("", 0.0, [])
    cut = [] if d.threshold is None else [d.threshold]
    return "counts", constant, [cut, [d.plane.intercept, *d.plane.coef], *rows]


def _kernel_scores(model: Voting) -> tuple[str, dict[str, str]]:
    vectors, places = model.pool
    rows = [list(v) for v in vectors]
    machines = [m for m in model.machines if isinstance(m, KernelMachine)]
    for i, (machine, own) in enumerate(zip(machines, places)):
        _refuse_unfaithful(machine, model.is_exact)
        for n, weight in zip(own, machine.weights):
            rows[n] += [i, weight]
    name = type(model.kernel).__name__.lower()  # `portable` has a function of that name
    settings = [v if key == "degree" else float(v) for key, v in vars(model.kernel).items()]
    tables = {
        "KERNEL": repr(settings),
        "INTERCEPTS": repr([float(m.intercept) for m in machines]),
        "VECTORS": _table(rows),
    }
    width = len(vectors[0]) if vectors else 0
    return f"kernel_scores(x, {name}, KERNEL, INTERCEPTS, {width}, VECTORS)", tables


def _rules(model: Model, K: int, tables: dict[str, str]) -> tuple[str, str, str]:
    """Expressions in the raw scores f: the decision function, the probabilities and the class."""
    scores, probabilities = "f", "link(f)"
    if isinstance(model, Voting):
        scores = f"tally(f, {K})" if K > 2 else "f"
        if model.sigmoids:
            tables["SIGMOIDS"] = repr([(s.slope, s.offset) for s in model.sigmoids])
            logits = "[a * s + b for (a, b), s in zip(SIGMOIDS, f)]"
            probabilities = f"link({logits})"
            if model.coupling_tolerance:
                probabilities = f"couple({logits}, {model.order}, {model.coupling_tolerance!r})"
            elif model.rule == "libsvm":
                probabilities = f"[clipped(p) for p in {probabilities}]"
    choice = f"best({probabilities if model.has_probabilities else scores})"
    if isinstance(model, Voting) and model.rule != "refclf":
        choice = f"elect(f, {model.order})"
    return scores if K > 2 else "f[0]", probabilities, choice


def _refuse_unfaithful(machine: KernelMachine, is_exact: bool) -> None:
    if isinstance(machine.kernel, Custom):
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


def _functions(code: str) -> list[str]:
    """The source of each function that the code calls, directly or not, without annotations."""
    offered = {
        name: f
        for module in (links, voting, portable)
        for name, f in vars(module).items()
        if inspect.isfunction(f) and f.__module__ == module.__name__
    }
    sources, unread = dict[str, str](), [code]
    while unread:
        for node in ast.walk(ast.parse(unread.pop(0))):
            if isinstance(node, ast.Name) and node.id in offered and node.id not in sources:
                sources[node.id] = _plain(offered[node.id])
                unread.append(sources[node.id])
    return list(sources.values())


def _plain(function: Any) -> str:
    tree: Any = ast.parse(inspect.getsource(function)).body[0]
    tree.returns = None
    for argument in tree.args.args:
        argument.annotation = None
    if docstring := ast.get_docstring(tree):
        tree.body[0].value.value = docstring.splitlines()[0]
    return ast.unparse(tree).replace("InputError", "ValueError")


def _table(rows: Matrix) -> str:
    try:
        numbers = [[float(v) for v in row] for row in rows]
    except OverflowError:
        raise InputError(
            "a number in this model passes the range of floats; scale the columns and fit again"
        ) from None
    is_packed = sum(map(len, numbers)) > _MOST_IN_DIGITS
    lines: Iterable[object] = (
        struct.pack(f"<{len(row)}d", *row) if is_packed else tuple(row) for row in numbers
    )
    return "[\n" + "".join(f"    {line!r},\n" for line in lines) + "]"


def _literal(value: Any) -> str:
    """A label or a name as a literal in ASCII, which no content can break out of."""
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

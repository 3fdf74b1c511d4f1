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
from ..estimators.pipeline import parts
from ..models import Gaussian, Generative, KernelMachine, LinearScores, Model, Voting, voting
from ..models.vectors import EPSILON, kernel_row
from ..textbook import links
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import RBF, Custom
from ..textbook.linalg import Matrix, dot
from . import portable

_MOST_IN_DIGITS = 400  # a larger table is packed

_HEAD = '''"""A fitted {kind}, exported by refclf.

predict(rows), decision_function(rows) and predict_proba(rows) take rows in the order of
FEATURES. Scores and probabilities follow CLASSES.
"""

from math import exp, log
from struct import unpack

inf = float("inf")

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
        x = encode(row, LEVELS, SCALING, {open_ended})
        yield checked({scores})


def decision_function(rows):
    """With two classes, a score that is positive for CLASSES[1]; otherwise one a class."""
    return [{decision} for f in raw_scores(rows)]


def predict_proba(rows):
    """The probability of each class, for each row."""
    {probabilities}


def predict(rows):
    """The label of each row."""
    return [CLASSES[{choice}] for f in raw_scores(rows)]
'''


def export_python(fitted: Any) -> str:
    """The source of a module with `predict`, `decision_function` and `predict_proba`."""
    layout, encoder, inner = parts(fitted)
    model = inner._model()
    scores, tables = _scores(model)
    decision, probabilities, choice = _rules(model, len(layout.classes), tables)
    refusal = 'raise ValueError("this model has no probabilities")'
    interface = _INTERFACE.format(
        open_ended=layout.open_ended,
        scores=scores,
        decision=decision,
        probabilities=f"return [{probabilities} for f in raw_scores(rows)]"
        if model.has_probabilities
        else refusal,
        choice=choice,
    )
    about = {
        "CLASSES": _literal(tuple(layout.classes)),
        "FEATURES": _literal(tuple(layout.names)),
        "LEVELS": _literal(tuple(v and tuple(v) for v in encoder.levels))
        if any(encoder.levels)
        else f"(None,) * {layout.width}",
        "SCALING": _table([encoder.centre, encoder.spread])
        if encoder.centre and encoder.spread
        else "None",
    }
    constants = (
        "\n".join(f"{name} = {text}" for name, text in group.items()) for group in (about, tables)
    )
    head = _HEAD.format(kind=re.sub(r"\W", "", type(inner).__name__, flags=re.ASCII))
    sections = [head, next(constants), interface, *_functions(interface), next(constants)]
    return "\n\n\n".join(section.strip() for section in sections) + "\n"


def _scores(model: Model) -> tuple[str, dict[str, str]]:
    """The expression for the raw scores of x, and the tables that it reads."""
    if isinstance(model, Generative):
        constants, tables = [], []
        for prior, d in zip(model.priors, model.densities):
            if isinstance(d, Gaussian):
                constants.append(
                    log(prior) - (d.log_determinant + len(d.whitener) * log(2 * pi)) / 2
                )
                tables.append(_table([d.mean, *d.whitener]))
            else:
                constants.append(log(prior) + d.log_height)
                tables.append(_table([d.origin, d.precisions, d.log_weights, *d.centres]))
        density = "gaussian" if isinstance(d, Gaussian) else "bumps"
        return f"density_scores(x, {density}, CONSTANTS, DENSITIES)", {
            "CONSTANTS": repr(constants),
            "DENSITIES": f"[{', '.join(tables)}]",
        }
    machines = model.planes if isinstance(model, LinearScores) else model.machines
    planes = [(f.intercept, *f.coef) for f in machines if isinstance(f, Hyperplane)]
    if planes or isinstance(model, LinearScores):
        return "plane_scores(x, PLANES)", {"PLANES": _table(planes)}
    return _kernel_scores(model)


def _kernel_scores(model: Voting) -> tuple[str, dict[str, str]]:
    vectors, places = model.pool
    rows, machines = (
        [list(v) for v in vectors],
        [m for m in model.machines if isinstance(m, KernelMachine)],
    )
    for i, (machine, own) in enumerate(zip(machines, places)):
        _refuse_unfaithful(machine, model.is_exact)
        for n, weight in zip(own, machine.weights):
            rows[n] += [i, weight]
    kernel: Any = machines[0].kernel
    if isinstance(kernel, RBF):
        name, settings = "rbf", [kernel.gamma]
    else:
        name, settings = "polynomial", [float(kernel.gamma), float(kernel.coef0), kernel.degree]
    tables = {
        "KERNEL": repr(settings),
        "INTERCEPTS": repr([float(m.intercept) for m in machines]),
        "VECTORS": _table(rows),
    }
    return (
        f"kernel_scores(x, {name}, KERNEL, INTERCEPTS, {len(vectors and vectors[0])}, VECTORS)",
        tables,
    )


def _rules(model: Model, K: int, tables: dict[str, str]) -> tuple[str, str, str]:
    """Expressions in the raw scores f: the decision function, the probabilities and the class."""
    scores, probabilities = "f", "link(f)"
    if isinstance(model, Voting):
        scores = f"tally(f, {K})" if K > 2 else "f"
        if model.sigmoids:
            tables["SIGMOIDS"] = repr([(s.slope, s.offset) for s in model.sigmoids])
            logits, tolerance = (
                "[a * s + b for (a, b), s in zip(SIGMOIDS, f)]",
                model.coupling_tolerance,
            )
            probabilities = (
                f"couple({logits}, {model.order}, {tolerance!r})"
                if tolerance
                else f"link({logits})"
            )
    choice = f"best({probabilities if model.has_probabilities else scores})"
    if isinstance(model, Voting) and model.rule != "refclf":
        choice = f"elect(f, {model.order})"
    return scores if K > 2 else "f[0]", probabilities, choice


def _refuse_unfaithful(machine: KernelMachine, is_exact: bool) -> None:
    if isinstance(machine.kernel, Custom):
        raise InputError("a callable kernel cannot be exported; use 'linear', 'poly' or 'rbf'")
    if is_exact:
        terms = (
            dot(
                [abs(w) for w in machine.weights],
                [abs(k) for k in kernel_row(machine.kernel, v, machine.vectors)],
            )
            for v in machine.vectors
        )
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
    if (
        value is None
        or type(value) in (int, bool, bytes)
        or (type(value) is float and abs(value) < inf)
    ):
        return repr(value)
    raise InputError(
        f"the label {value!r}, of type {type(value).__name__}, cannot be exported; use text or "
        "numbers"
    )

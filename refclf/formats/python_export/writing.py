"""`export_python`: which functions of the runtime a model needs, and which numbers."""

from __future__ import annotations

import re
import struct
from math import frexp, fsum, ldexp, log, pi
from typing import Any

from ...errors import InputError
from ...estimators.base import Estimator, plain_model_of
from ...estimators.fitted import FittedModel
from ...inputs.schema import ByAnyIndex, ByIndex, ByKey, ByKeyOnly, ByName
from ...predictors.densities import (
    Counted,
    Density,
    Gaussian,
    Generative,
    KernelDensity,
    WideGaussian,
)
from ...predictors.kernels import KERNEL_TYPES, kernel_row
from ...predictors.one_vs_one import KernelMachine, OneVsOne
from ...predictors.scores import LinearScores, Predictor
from ...predictors.vectors import EPSILON
from ...textbook.hyperplane import Hyperplane
from ...textbook.kernels import RBF
from ...textbook.linalg import Matrix, Vector, dot
from . import precision
from .source import functions, module_text, way

_MAX_IN_DIGITS = 400  # numbers in the tables. More are packed.
_ROW = 100  # numbers. Vectors share a row, since each row costs a board some 80 bytes.
_MAX_UNROLLED = 6  # columns that are written out one by one, which is twice as quick
_COLUMNS = [
    *((term, ", ") for term in ("x#", "z#", "c#", "t#", "c# * float(+x#)")),
    *((term, " + ") for term in ("t# * t#", "abs(t#)", "(x# - z#) ** 2")),
]
_SINGLE_RANGE = 1e-36, 1e36


def export_python(fitted: Estimator) -> str:
    """Return the source of a module that predicts as the model does, without refclf.

    The module has `predict`, `decision_function` and `predict_proba`, which take a list of rows.

    Args:
        fitted: Any fitted estimator, unless its kernel is your own function.
    """
    try:
        return _Export(plain_model_of(fitted)).text()
    except OverflowError:
        raise InputError(
            "a number in this model passes the range of floats; scale the columns and fit again"
        ) from None


class _Export:
    def __init__(self, model: FittedModel[Any]) -> None:
        self.model, self.schema, self.predictor = model, model.input_schema, model.predictor
        self.code: dict[str, str] = {}  # the functions that this model has its own way for
        self.data: dict[str, object] = {
            "CLASSES": tuple(self.schema.classes),
            "FEATURES": tuple(self.schema.names),
        }
        self.needs_doubles = False  # for the range of its numbers

    def text(self) -> str:
        score, is_list = self._scoring()
        if is_list and isinstance(self.predictor, Generative) and len(self.schema.classes) == 2:
            score, is_list = f"log_odds({score})", False
        if self._decides_by_one_score():
            self._choose_for_one_score()
            score += "[0]" * is_list
        else:
            self._choose_for_lists()
            score = score if is_list else f"[{score}]"
        self.code["scores"] = way("scores", "in_steps").replace("steps(row)", score)
        if score == "plane(numbers(cells(row)))" and self._is_narrow_table():
            self.code["scores"] = _in_columns(way("scores", "of_a_few_columns"), self.schema.width)
        entries = ["CLASSES", "FEATURES", "predict", "predict_proba", "decision_function"]
        kind = re.sub(r"\W", "", self.model.estimator_class.__name__, flags=re.ASCII)
        takes_lists = not isinstance(self.schema.lookup, ByKeyOnly)
        forms = "a list in the order of FEATURES, or a dict" if takes_lists else "a dict"
        heading = f"A {kind} from refclf. A row is {forms}."
        bits, remedy = precision.need(self.predictor, self.model.encoder)
        if self.needs_doubles:
            bits, remedy = max(bits, 24), "fit it again with scaled columns"
        if bits <= precision.FEWEST_BITS:
            return module_text(heading, entries, self.code, self.data)
        # In doubles it does as the library does.
        self.data.update(BITS=min(bits, 52), REMEDY=remedy)
        text = module_text(heading, [*entries, "check_floats"], self.code, self.data)
        return f"{text}\n\ncheck_floats()\n"

    def _is_narrow_table(self) -> bool:
        return self.schema.lookup == ByName() and self.model.encoder.width <= _MAX_UNROLLED

    def _choose(self, **ways: str) -> None:
        self.code.update({job: way(job, name) for job, name in ways.items()})

    def _floats(self, values: Vector) -> tuple[float, ...]:
        numbers = tuple(map(float, values))
        low, high = _SINGLE_RANGE
        self.needs_doubles |= any(v and not low < abs(v) < high for v in numbers)
        return numbers

    def _tables(self, tables: list[Matrix]) -> list[list[object]]:
        is_packed = sum(len(row) for table in tables for row in table) > _MAX_IN_DIGITS
        self._choose(unpacked="from_bytes" if is_packed else "as_it_is")
        rows = [[self._floats(row) for row in table] for table in tables]
        return [[struct.pack(f"<{len(r)}d", *r) if is_packed else r for r in own] for own in rows]

    # Reading a row

    def _reading(self, origin: Vector | None = None) -> str:
        """An expression for the row as the predictor takes it, less the origin."""
        schema, encoder, lookup = self.schema, self.model.encoder, self.schema.lookup
        unused = set(schema.file_columns or ()).difference(schema.names)
        self.data.update(
            REQUIRED=tuple(lookup.required if isinstance(lookup, ByKey) else ()),
            IGNORED=tuple(sorted(unused) if isinstance(lookup, ByIndex) else ()),
            MAY_BE_WIDER=isinstance(lookup, ByAnyIndex) and schema.names[0] == "0",
            LEVELS={name: tuple(own) for name, own in zip(schema.names, encoder.levels) if own},
            LOOSE=tuple(j for j, loose in enumerate(encoder.loose_levels) if loose),
            MISSING=tuple(sorted(schema.missing)),
            FILL=tuple(f if isinstance(f, str) else float(f) for f in encoder.fill or ()),
        )
        self._choose(cells="of_a_table" if lookup == ByName() else "of_mappings")
        self._choose(by_position="refused" if isinstance(lookup, ByKeyOnly) else "as_features")
        row = f"{'encoded' if encoder.has_text or encoder.fill else 'numbers'}(cells(row))"
        if not (centre := encoder.centre or origin):
            return row
        spread = encoder.spread or [1] * len(centre)
        self.data.update(CENTRE=self._floats(centre), SPREAD=self._floats(spread))
        return f"scaled({row})"

    # Scoring it. Each of these gives an expression, and whether its value is a list.

    def _scoring(self) -> tuple[str, bool]:
        predictor, encoder, lookup = self.predictor, self.model.encoder, self.schema.lookup
        is_wide = isinstance(lookup, ByIndex) and self.schema.width > _MAX_IN_DIGITS
        is_plain = not (encoder.centre or encoder.fill or encoder.has_text)
        has_signs = isinstance(predictor, OneVsOne) or len(_planes(predictor)) == 1
        self._choose(nearest="to_zero" if has_signs else "to_the_top")
        if (isinstance(lookup, ByKey) or is_wide) and is_plain and predictor.takes_sparse_rows:
            return self._sparse()
        if isinstance(predictor, Generative):
            return self._densities(predictor)
        if isinstance(predictor, OneVsOne) and not _planes(predictor):
            return self._machines(predictor)
        first, *others = planes = _planes(predictor)
        offsets = precision.offsets_of(encoder)
        sizes = (sum(abs(c * o) for c, o in zip(plane.coef, offsets)) for plane in planes)
        self.data["CENTRING"] = float(f"{float(max(sizes)):.2g}")
        if others or len(first.coef) > _MAX_IN_DIGITS:
            (self.data["PLANES"],) = self._tables([[(f.intercept, *f.coef) for f in planes]])
            return f"planes({self._reading()})", True
        self.data.update(COEF=self._floats(first.coef), INTERCEPT=float(first.intercept))
        return f"plane({self._reading()})", False

    def _sparse(self) -> tuple[str, bool]:
        planes, threshold = _planes(self.predictor), None
        if isinstance(self.predictor, Generative):
            counted = [d for d in self.predictor.densities if isinstance(d, Counted)]
            pairs = zip(counted, self.predictor.priors)
            planes = [Hyperplane(d.plane.coef, d.plane.intercept + log(p)) for d, p in pairs]
            threshold = counted[0].threshold
        self._reading()
        columns = zip(self.schema.names, zip(*(plane.coef for plane in planes)))
        self.data.update(
            INTERCEPTS=self._floats([plane.intercept for plane in planes]),
            THRESHOLD=threshold,
            WEIGHTS={name: tuple(map(float, w)) for name, w in columns if any(w)},
        )
        return "sparse(row)", True

    def _densities(self, predictor: Generative) -> tuple[str, bool]:
        ways, constants, tables = zip(*map(_density, predictor.densities))
        self._choose(density=ways[0])
        self.data.update(
            CONSTANTS=tuple(log(prior) + c for prior, c in zip(predictor.priors, constants)),
            THRESHOLD=getattr(predictor.densities[0], "threshold", None),
            TABLES=self._tables(list(tables)),
        )
        return f"densities({self._reading()})", True

    def _machines(self, predictor: OneVsOne) -> tuple[str, bool]:
        machines = [m for m in predictor.machines if isinstance(m, KernelMachine)]
        for machine in machines:
            _refuse_unfaithful(machine, predictor.is_exact)
        kernel, (vectors, places), p = predictor.kernel, predictor.pool, self.model.encoder.width
        for name, value in vars(kernel).items():
            self.data[name.upper()] = value if name == "degree" else self._floats([value])[0]
        origin = (
            None if self.model.encoder.centre or not isinstance(kernel, RBF) else _origin(vectors)
        )
        if origin:
            vectors = [tuple(z_j - o for z_j, o in zip(z, origin)) for z in vectors]
        # exp(t) is 1 + expm1(t), and the ones go into the intercept.
        is_flat = precision.is_flat(predictor)
        function = "expm1(" if is_flat else "exp("
        intercepts = self._floats([fsum([m.intercept, *m.weights * is_flat]) for m in machines])
        row, is_table = self._reading(origin), self.schema.lookup == ByName()
        is_small = self._is_narrow_table() and len(vectors) * (p + 1) <= _MAX_IN_DIGITS
        if isinstance(kernel, RBF) and is_small and not machines[1:]:
            self.code["rbf"] = _in_columns(functions()["rbf"], p).replace("exp(", function)
            weighted = zip(machines[0].weights, places[0])
            self.data["INTERCEPT"] = intercepts[0]
            self.data["VECTORS"] = [self._floats([w, *vectors[n]]) for w, n in weighted]
            return f"rbf({row})", False
        formula = (KERNEL_TYPES[type(kernel)].source or "").replace("exp(", function)
        self.code["kernel"] = f"def kernel(x, z):\n    return {formula}"
        self.data.update(WIDTH=p, INTERCEPTS=intercepts)
        (self.data["VECTORS"],) = self._tables([_with_weights(vectors, machines, places)])
        return f"machines({row if is_table else row + ' + unseen(row)'})", True

    # Deciding

    def _decides_by_one_score(self) -> bool:
        is_ours = getattr(self.predictor, "rule", "refclf") == "refclf"
        return len(self.schema.classes) == 2 and is_ours and not self.model.loss

    def _choose_for_one_score(self) -> None:
        self._choose(decision_function="of_one_score")
        if sigmoids := getattr(self.predictor, "sigmoids", None):
            self._choose(predict="calibrated", predict_proba="calibrated")
            self.data.update(SLOPE=sigmoids[0].slope, OFFSET=sigmoids[0].offset)
        else:
            probabilities = "logistic" if self.predictor.has_probabilities else "none"
            self._choose(predict="by_sign", predict_proba=probabilities)

    def _choose_for_lists(self) -> None:
        predictor, loss, classes = self.predictor, self.model.loss, self.schema.classes
        self._choose(
            predict="from_lists",
            predict_proba="from_lists" if predictor.has_probabilities else "none",
            decision_function="from_lists",
            class_scores="as_they_are",
            logits="as_they_are",
            probabilities="of_two" if len(classes) == 2 else "softmax",
            label="of_the_top_score",
        )
        if isinstance(predictor, OneVsOne):
            label = "most_probable" if predictor.sigmoids else "of_most_votes"
            self._choose(class_scores="of_pairs", logits="calibrated")
            self._choose(label=label if predictor.rule == "refclf" else "as_libsvm_votes")
            if predictor.coupling_tolerance or predictor.rule == "libsvm":
                self._choose(probabilities="coupled" if predictor.coupling_tolerance else "clipped")
            self.data.update(
                ORDER=tuple(predictor.order),
                SIGMOIDS=[(s.slope, s.offset) for s in predictor.sigmoids or []],
                TOLERANCE=predictor.coupling_tolerance,
            )
        if loss:
            self._choose(label="of_least_loss")
            table = [self._floats([row[c] for c in classes]) for row in loss.values()]
            self.data.update(GUESSES=tuple(loss), LOSS=table)


def _planes(predictor: Predictor) -> list[Hyperplane]:
    machines = predictor.machines if isinstance(predictor, (LinearScores, OneVsOne)) else []
    return [machine for machine in machines if isinstance(machine, Hyperplane)]


def _density(d: Density) -> tuple[str, float, Matrix]:
    """The runtime's way for a density, the constant that it leaves out, and its table."""
    if isinstance(d, Gaussian):
        constant = -(d.log_determinant + len(d.whitener) * log(2 * pi)) / 2
        return "gaussian", constant, [d.mean, *d.whitener]
    if isinstance(d, WideGaussian):
        return "wide_gaussian", d.log_height, [d.mean, d.precisions, *d.directions]
    if isinstance(d, KernelDensity):
        return "of_bumps", d.log_height, [d.origin, d.precisions, d.log_weights, *d.centres]
    _, constant, rows = _density(d.normal) if d.normal else ("", 0.0, [])
    return "of_counts", constant, [[d.plane.intercept, *d.plane.coef], *rows]


def _origin(vectors: Matrix) -> list[float] | None:
    """A point among the vectors that any board can hold, if some column has a large offset."""
    origin = []
    for column in zip(*vectors):
        mantissa, exponent = frexp(column[0])
        has_offset = abs(column[0]) > 100 * (max(column) - min(column))
        origin.append(ldexp(round(ldexp(mantissa, 20)), exponent - 20) if has_offset else 0.0)
    return origin if any(origin) else None


def _in_columns(function: str, p: int) -> str:
    """The runtime has it for two columns, as in "x0, x1" and "t0 + t1"."""
    for term, between in _COLUMNS:
        two, whole = (between.join(term.replace("#", str(j)) for j in range(n)) for n in (2, p))
        function = function.replace(two, whole + "," * (p == 1 and between == ", "))
    return function.replace("(t0 + t1)", f"({' + '.join(f't{j}' for j in range(p))})")


def _with_weights(
    vectors: Matrix, machines: list[KernelMachine], places: list[list[int]]
) -> Matrix:
    terms: list[list[float]] = [[] for _ in vectors]
    for i, (machine, own) in enumerate(zip(machines, places)):
        for n, weight in zip(own, machine.weights):
            terms[n] += [i, weight]
    is_long = sum(map(len, (*vectors, *terms))) + len(vectors) > _MAX_IN_DIGITS
    rows: list[list[float]] = []
    for vector, own_terms in zip(vectors, terms):
        if not rows or len(rows[-1]) > _ROW * is_long:
            rows.append([])
        rows[-1] += [*vector, len(own_terms) / 2, *own_terms]
    return rows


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

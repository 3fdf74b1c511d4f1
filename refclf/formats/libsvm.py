"""Reading and writing LIBSVM's model files.

LIBSVM numbers the classes in its own order, scores a pair for its first class, and groups
the support vectors by class. For the pair i < j, the vectors of class i have their weights
in column j - 1, and those of class j in column i. Its rho is minus the intercept.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import isfinite
from typing import Any, NamedTuple

from ..errors import InputError, RefclfError, listing
from ..estimators.base import Estimator, plain_model_of
from ..estimators.fitted import FittedModel
from ..estimators.imported import ImportedModel
from ..inputs.labels import sorted_classes
from ..inputs.rows import refuse_too_many_cells
from ..inputs.schema import ByAnyIndex, ByKey, Schema
from ..predictors.kernels import KERNEL_TYPES, KERNELS_BY_NAME
from ..predictors.one_vs_one import KernelMachine, Machine, OneVsOne, Rule, Sigmoid, pairs
from ..predictors.vectors import cells_of, transpose
from ..tables.libsvm_data import by_index, read_features
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import Custom, Kernel, Linear
from ..textbook.linalg import Matrix, Vector


class LibsvmArrays(NamedTuple):
    """A model as LIBSVM holds it. `order` has our number for each of its classes."""

    kernel: Kernel
    width: int
    vectors: Matrix
    columns: Matrix
    sizes: list[int]
    rho: Vector
    platt: list[tuple[float, float]]
    order: list[int]

    def one_vs_one(self, rule: Rule) -> OneVsOne:
        ours = pairs(len(self.order))
        machines: dict[tuple[int, int], Machine] = {}
        sigmoids = {}
        for place, (i, j) in enumerate(ours):
            pair, sign = our_pair(self.order, i, j)
            machines[pair] = self._machine(i, j, sign, -sign * self.rho[place])
            if self.platt:  # P(first) = 1 / (1 + exp(A score + B))
                sigmoids[pair] = Sigmoid(-self.platt[place][0], -sign * self.platt[place][1])
        calibration = [sigmoids[pair] for pair in ours] if self.platt else None
        return OneVsOne([machines[pair] for pair in ours], self.order, calibration, rule)

    def _machine(self, i: int, j: int, sign: int, intercept: float) -> Machine:
        starts = [0, *accumulate(self.sizes)]
        terms = [
            (self.vectors[n], sign * self.columns[c][n])
            for k, c in ((i, j - 1), (j, i))
            for n in range(starts[k], starts[k + 1])
            if self.columns[c][n]
        ]
        if self.kernel != Linear():
            vectors, weights = [tuple(v) for v, _ in terms], [w for _, w in terms]
            return KernelMachine(self.kernel, vectors, weights, intercept)
        beta = [0.0] * self.width
        for vector, weight in terms:
            for column, value in zip(*cells_of(vector)):
                beta[column] += weight * value
        return Hyperplane(beta, intercept)


def our_pair(order: list[int], i: int, j: int) -> tuple[tuple[int, int], int]:
    """Our pair of classes for LIBSVM's pair i, j, and the sign that turns its score into ours."""
    return ((order[j], order[i]), 1) if order[i] > order[j] else ((order[i], order[j]), -1)


def read_libsvm(lines: Iterator[str]) -> ImportedModel:
    try:
        return _read(enumerate(lines, start=1))
    except RefclfError:
        raise
    except (ValueError, LookupError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"the LIBSVM model file is cut short or damaged: {reason}") from None


def _read(lines: Iterator[tuple[int, str]]) -> ImportedModel:
    header = _header(lines)
    labels = [int(v) for v in header["label"]]
    sizes = [int(v) for v in header["nr_sv"]]
    classes, K = sorted_classes(labels), len(labels)
    if K == 1:
        raise InputError(
            f"the LIBSVM model knows only the class {labels[0]}; train it on two or more"
        )
    weights, sparse = [], []
    for line_number, line in lines:
        if tokens := line.split():
            if not line.endswith("\n"):
                raise ValueError("its last line has no end")
            weights.append(_floats(tokens[: K - 1], K - 1))
            sparse.append(read_features(tokens[K - 1 :], line_number))
    if not 1 < K == len(classes) == len(sizes) == int(header["nr_class"][0]) or min(sizes) < 0:
        raise ValueError("nr_class, label and nr_sv disagree")
    if not len(sparse) == sum(sizes) == int(header["total_sv"][0]):
        raise ValueError(f"it has {len(sparse)} support vectors, and says {header['total_sv'][0]}")
    n_pairs, platt = len(pairs(K)), []
    if "probA" in header:
        platt = list(zip(_floats(header["probA"], n_pairs), _floats(header["probB"], n_pairs)))
    kernel, (indices, vectors) = _kernel(header), by_index(sparse)
    if kernel != Linear():
        refuse_too_many_cells(
            len(vectors) * len(indices), "a kernel needs dense support vectors, and "
        )
    order = [classes.index(label) for label in labels]
    rho = _floats(header["rho"], n_pairs)
    arrays = LibsvmArrays(
        kernel, len(indices), vectors, transpose(weights), sizes, rho, platt, order
    )
    schema = Schema(classes, None, len(indices), [*map(str, indices)], lookup=ByAnyIndex())
    return ImportedModel.of(arrays.one_vs_one("libsvm"), schema, "a LIBSVM model file")


def _header(lines: Iterator[tuple[int, str]]) -> dict[str, list[str]]:
    header = {}
    for _, line in lines:
        key, *values = line.split() or [""]
        header[key] = values
        if key == "SV":
            break
    if header["svm_type"] not in (["c_svc"], ["nu_svc"]):
        raise InputError(
            f"svm_type {listing(header['svm_type'])} is not a classifier; refclf reads c_svc and "
            "nu_svc"
        )
    return header


def _floats(tokens: list[str], count: int) -> list[float]:
    values = [float(token) for token in tokens]
    if len(values) != count or not all(map(isfinite, values)):
        raise ValueError(f"{' '.join(tokens)[:60]!r} is not {count} finite numbers")
    return values


def _kernel(header: dict[str, list[str]]) -> Kernel:
    (name,) = header["kernel_type"]
    kinds = {kind.libsvm_name: kind for kind in KERNELS_BY_NAME.values() if kind.libsvm_name}
    if name not in kinds:
        raise InputError(f"kernel_type {name} is not supported; refclf reads {listing(kinds)}")
    settings = {key: _floats(header[key], 1)[0] for key in kinds[name].settings if key != "degree"}
    degree = int(header.get("degree", ["3"])[0])
    if settings.get("gamma", 0) < 0 or not 0 <= degree <= 100:
        raise ValueError("gamma or degree is out of range")
    return kinds[name].with_settings(degree=degree, **settings)


def export_libsvm(fitted: Estimator) -> str:
    """Return the text of a LIBSVM model file.

    Args:
        fitted: A fitted SVM or perceptron, whose labels are integers.
    """
    model = plain_model_of(fitted)
    predictor = model.predictor
    if not isinstance(predictor, OneVsOne):
        raise InputError(
            f"a LIBSVM model file cannot hold a {model.estimator_class.__name__}; export to Python"
        )
    if lacks := _what_it_cannot_hold(model, predictor):
        raise InputError(
            f"a LIBSVM model file cannot hold {lacks}; export to Python, or fit without them"
        )
    return "".join(" ".join(map(str, line)) + "\n" for line in _lines(model, predictor))


def _lines(model: FittedModel[Any], predictor: OneVsOne) -> list[list[object]]:
    """The header, then the support vectors class by class, as the words of each line."""
    # LIBSVM gives a score of zero to the later label, and we to the earlier class. With more than
    # two classes its order also breaks tied votes, which matters more, so that stays as it is.
    order = [1, 0] if predictor.rule == "refclf" and len(predictor.order) == 2 else predictor.order
    K = len(order)
    groups: list[dict[tuple[float, ...], list[float]]] = [{} for _ in order]
    rho, A, B = [], [], []
    for i, j in pairs(K):
        pair, sign = our_pair(order, i, j)
        place = pairs(K).index(pair)
        machine = predictor.machines[place]
        if isinstance(machine, Hyperplane):  # one vector is enough
            plane = model.encoder.in_data_units(machine)
            machine = KernelMachine(Linear(), [tuple(plane.coef)], [1], plane.intercept)
        for vector, weight in zip(machine.vectors, machine.weights):
            k, column = (i, j - 1) if sign * weight > 0 else (j, i)
            groups[k].setdefault(vector, [0.0] * (K - 1))[column] += float(sign * weight)
        rho.append(float(-sign * machine.intercept))
        if predictor.sigmoids:
            A.append(-predictor.sigmoids[place].slope)
            B.append(-sign * predictor.sigmoids[place].offset)
    header: dict[str, Sequence[object]] = {
        "svm_type": ["c_svc"],
        **_kernel_header(predictor.kernel),
        "nr_class": [K],
        "total_sv": [sum(map(len, groups))],
        "rho": rho,
        "label": [int(model.input_schema.classes[k]) for k in order],
        **({"probA": A, "probB": B} if A else {}),
        "nr_sv": [len(group) for group in groups],
        "SV": [],
    }
    rows = [[key, *values] for key, values in header.items()]
    indices = model.input_schema.indices
    for vector, weights in (item for group in groups for item in group.items()):
        cells = (f"{j}:{float(x)!r}" for j, x in sorted(zip(indices, vector)) if x)
        rows.append([*weights, *cells])
    return rows


def _what_it_cannot_hold(model: FittedModel[Any], predictor: OneVsOne) -> str | None:
    classes, encoder = model.schema.classes, model.encoder
    if model.loss:
        return "losses"
    if not all(isinstance(c, (int, float)) and abs(c) < 2**31 and c == int(c) for c in classes):
        return f"labels other than integers, such as {classes[-1]!r}"
    if encoder.has_text:
        return "text columns"
    if encoder.fill:
        return "fillings for missing cells"
    if isinstance(model.input_schema.lookup, ByKey):
        return "features that go by name"
    if KERNEL_TYPES[type(predictor.kernel)].libsvm_name is None:
        return "a callable kernel" if isinstance(predictor.kernel, Custom) else "this kernel"
    if predictor.kernel != Linear() and encoder.centre is not None:
        return "the scaling that this kernel needs"
    return None


def _kernel_header(kernel: Kernel) -> dict[str, Sequence[object]]:
    settings = {name: [v if name == "degree" else float(v)] for name, v in vars(kernel).items()}
    return {"kernel_type": [KERNEL_TYPES[type(kernel)].libsvm_name], **settings}

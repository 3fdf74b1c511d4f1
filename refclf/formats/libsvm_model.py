"""LIBSVM's model files, both ways.

LIBSVM numbers the classes in its own order, scores a pair for its first class, and groups
the support vectors by class. For the pair i < j, the vectors of class i have their weights
in column j - 1, and those of class j in column i. Its rho is minus the intercept.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import isfinite
from typing import Any

from ..errors import InputError, RefclfError, listing
from ..estimators.base import Layout
from ..estimators.imported import ImportedModel
from ..estimators.pipeline import Encoder, parts
from ..inputs.rows import sorted_classes
from ..models import KernelMachine, Machine, Sigmoid, Voting
from ..models.vectors import times
from ..models.voting import pairs
from ..tables.libsvm_data import dense, read_features
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import RBF, AnyKernel, Custom, Linear, Polynomial
from ..textbook.linalg import Matrix, Vector


def voting_from_libsvm(
    kernel: AnyKernel,
    vectors: Matrix,
    columns: Matrix,
    sizes: list[int],
    rho: Vector,
    platt: list[tuple[float, float]],
    order: list[int],
    rule: Any,
) -> Voting:
    """LIBSVM's arrays as a model. `order` has our number for each of its classes."""
    starts = [sum(sizes[:k]) for k in range(len(sizes) + 1)]
    machines: dict[tuple[int, int], Machine] = {}
    sigmoids = {}
    for place, (i, j) in enumerate(pairs(len(order))):
        sign = 1 if order[i] > order[j] else -1  # our score is for the later class, in sorted order
        terms = [
            (vectors[n], sign * columns[c][n])
            for k, c in ((i, j - 1), (j, i))
            for n in range(starts[k], starts[k + 1])
            if columns[c][n]
        ]
        points, weights, pair = (
            [tuple(v) for v, _ in terms],
            [w for _, w in terms],
            (min(order[i], order[j]), max(order[i], order[j])),
        )
        machines[pair] = KernelMachine(kernel, points, weights, -sign * rho[place])
        if isinstance(kernel, Linear) and points:
            machines[pair] = Hyperplane(times(zip(*points), weights), -sign * rho[place])
        elif isinstance(kernel, Linear):
            machines[pair] = Hyperplane([0.0] * len(vectors[0]), -sign * rho[place])
        if platt:  # P(first) = 1 / (1 + exp(A score + B))
            sigmoids[pair] = Sigmoid(-platt[place][0], -sign * platt[place][1])
    ours = pairs(len(order))
    return Voting(
        [machines[pair] for pair in ours],
        order,
        [sigmoids[pair] for pair in ours] if platt else None,
        rule,
    )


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
    kernel, labels, sizes = (
        _kernel(header),
        [int(v) for v in header["label"]],
        [int(v) for v in header["nr_sv"]],
    )
    classes, K, weights, sparse = sorted_classes(labels), len(labels), [], []
    for number, line in lines:
        if tokens := line.split():
            if not line.endswith("\n"):
                raise ValueError("its last line has no end")
            weights.append(_floats(tokens[: K - 1], K - 1))
            sparse.append(read_features(tokens[K - 1 :], number))
    if not 1 < K == len(classes) == len(sizes) == int(header["nr_class"][0]) or min(sizes) < 0:
        raise ValueError("nr_class, label and nr_sv disagree")
    if not 0 < len(sparse) == sum(sizes) == int(header["total_sv"][0]):
        raise ValueError(f"it has {len(sparse)} support vectors, and says {header['total_sv'][0]}")
    count = len(pairs(K))
    platt = (
        list(zip(_floats(header["probA"], count), _floats(header["probB"], count)))
        if "probA" in header
        else []
    )
    indices, vectors = dense(sparse)
    order = [classes.index(label) for label in labels]
    model = voting_from_libsvm(
        kernel,
        vectors,
        list(zip(*weights)),
        sizes,
        _floats(header["rho"], count),
        platt,
        order,
        "libsvm",
    )
    layout = Layout(classes, None, len(indices), [str(index) for index in indices], open_ended=True)
    return ImportedModel.of(model, layout, "a LIBSVM model file")


def _header(lines: Iterator[tuple[int, str]]) -> dict[str, list[str]]:
    header = {}
    for _, line in lines:
        key, *values = line.split() or [""]
        header[key] = values
        if key == "SV":
            break
    if header["svm_type"] not in (["c_svc"], ["nu_svc"]):
        raise InputError(
            f"svm_type {listing(header['svm_type'])} is no classifier; refclf reads c_svc and "
            "nu_svc"
        )
    return header


def _floats(tokens: list[str], count: int) -> list[float]:
    values = [float(token) for token in tokens]
    if len(values) != count or not all(map(isfinite, values)):
        raise ValueError(f"{' '.join(tokens)[:60]!r} is not {count} finite numbers")
    return values


def _kernel(header: dict[str, list[str]]) -> AnyKernel:
    (name,) = header["kernel_type"]
    if name not in ("linear", "polynomial", "rbf"):
        raise InputError(
            f"kernel_type {name} is not supported; refclf reads linear, polynomial and rbf"
        )
    if name == "linear":
        return Linear()
    (gamma,), degree = _floats(header["gamma"], 1), int(header.get("degree", ["3"])[0])
    if gamma < 0 or not 0 <= degree <= 100:
        raise ValueError("gamma or degree is out of range")
    return RBF(gamma) if name == "rbf" else Polynomial(degree, gamma, *_floats(header["coef0"], 1))


def export_libsvm(fitted: Any) -> str:
    """The text of a LIBSVM model file, for an SVM or a perceptron with integer labels."""
    layout, encoder, inner = parts(fitted)
    model = inner._model()
    if not isinstance(model, Voting):
        raise InputError(
            f"a LIBSVM model file cannot hold a {type(inner).__name__}; export to Python"
        )
    _refuse_unfaithful(layout, encoder, model)
    order, K = model.order, len(model.order)
    groups: list[dict[tuple[float, ...], list[float]]] = [{} for _ in order]
    rho, A, B = [], [], []
    for i, j in pairs(K):
        place, sign = (
            pairs(K).index((min(order[i], order[j]), max(order[i], order[j]))),
            1 if order[i] > order[j] else -1,
        )
        machine = model.machines[place]
        if isinstance(machine, Hyperplane):  # one vector is enough
            plane = encoder.unscaled(machine)
            machine = KernelMachine(Linear(), [tuple(plane.coef)], [1], plane.intercept)
        for vector, weight in zip(machine.vectors, machine.weights):
            k, column = (i, j - 1) if sign * weight > 0 else (j, i)
            groups[k].setdefault(vector, [0.0] * (K - 1))[column] += float(sign * weight)
        rho.append(float(-sign * machine.intercept))
        if model.sigmoids:
            A.append(-model.sigmoids[place].slope)
            B.append(-sign * model.sigmoids[place].offset)
    header = {
        "svm_type": ["c_svc"],
        **_kernel_header(getattr(model.machines[0], "kernel", Linear())),
        "nr_class": [K],
        "total_sv": [sum(map(len, groups))],
        "rho": rho,
        "label": [int(layout.classes[k]) for k in order],
        **({"probA": A, "probB": B} if A else {}),
        "nr_sv": [len(group) for group in groups],
        "SV": [],
    }
    return _text(header, groups, layout)


def _text(
    header: dict[str, Any], groups: list[dict[tuple[float, ...], list[float]]], layout: Layout
) -> str:
    names = layout.columns or [""]
    indices = (
        [int(name) for name in names]
        if all(name.isdecimal() for name in names)
        else range(1, layout.width + 1)
    )
    rows = [[key, *values] for key, values in header.items()]
    for vector, weights in (item for group in groups for item in group.items()):
        rows.append(
            [*weights, *(f"{j}:{float(x)!r}" for j, x in sorted(zip(indices, vector)) if x)]
        )
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def _refuse_unfaithful(layout: Layout, encoder: Encoder, model: Voting) -> None:
    kernel = getattr(model.machines[0], "kernel", None)
    if not all(
        isinstance(c, (int, float)) and abs(c) < 2**31 and c == int(c) for c in layout.classes
    ):
        lacks = f"labels other than integers, such as {layout.classes[-1]!r}"
    elif any(encoder.levels):
        lacks = "text columns"
    elif isinstance(kernel, Custom):
        lacks = "a callable kernel"
    elif kernel and encoder.centre is not None:
        lacks = "the scaling that this kernel needs"
    else:
        return
    raise InputError(
        f"a LIBSVM model file cannot hold {lacks}; export to Python, or fit without them"
    )


def _kernel_header(kernel: AnyKernel) -> dict[str, list[Any]]:
    if isinstance(kernel, Polynomial):
        return {
            "kernel_type": ["polynomial"],
            "degree": [kernel.degree],
            "gamma": [float(kernel.gamma)],
            "coef0": [float(kernel.coef0)],
        }
    return (
        {"kernel_type": ["rbf"], "gamma": [kernel.gamma]}
        if isinstance(kernel, RBF)
        else {"kernel_type": ["linear"]}
    )

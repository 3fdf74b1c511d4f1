"""Writing LIBSVM's model files. `libsvm_model` explains their order and signs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..errors import InputError
from ..estimators.base import exported_record
from ..estimators.record import Record
from ..inputs.layout import ByKey
from ..models.kernels import KINDS
from ..models.machines import KernelMachine, Voting
from ..models.voting import pairs
from ..textbook.hyperplane import Hyperplane
from ..textbook.kernels import AnyKernel, Custom, Linear
from .libsvm_model import our_pair


def export_libsvm(fitted: Any) -> str:
    """The text of a LIBSVM model file, for an SVM or a perceptron with integer labels."""
    record = exported_record(fitted)
    model = record.model
    if not isinstance(model, Voting):
        raise InputError(
            f"a LIBSVM model file cannot hold a {record.kind.__name__}; export to Python"
        )
    if lacks := _what_it_cannot_hold(record, model):
        raise InputError(
            f"a LIBSVM model file cannot hold {lacks}; export to Python, or fit without them"
        )
    return "".join(" ".join(map(str, line)) + "\n" for line in _lines(record, model))


def _lines(record: Record[Any], model: Voting) -> list[list[object]]:
    """The header, then the support vectors class by class, as the words of each line."""
    # LIBSVM gives a score of zero to the later label, and we to the earlier class. With more than
    # two classes its order also breaks tied votes, which matters more, so that stays as it is.
    order = [1, 0] if model.rule == "refclf" and len(model.order) == 2 else model.order
    K = len(order)
    groups: list[dict[tuple[float, ...], list[float]]] = [{} for _ in order]
    rho, A, B = [], [], []
    for i, j in pairs(K):
        pair, sign = our_pair(order, i, j)
        place = pairs(K).index(pair)
        machine = model.machines[place]
        if isinstance(machine, Hyperplane):  # one vector is enough
            plane = record.encoder.in_own_units(machine)
            machine = KernelMachine(Linear(), [tuple(plane.coef)], [1], plane.intercept)
        for vector, weight in zip(machine.vectors, machine.weights):
            k, column = (i, j - 1) if sign * weight > 0 else (j, i)
            groups[k].setdefault(vector, [0.0] * (K - 1))[column] += float(sign * weight)
        rho.append(float(-sign * machine.intercept))
        if model.sigmoids:
            A.append(-model.sigmoids[place].slope)
            B.append(-sign * model.sigmoids[place].offset)
    header: dict[str, Sequence[object]] = {
        "svm_type": ["c_svc"],
        **_kernel_header(model.kernel),
        "nr_class": [K],
        "total_sv": [sum(map(len, groups))],
        "rho": rho,
        "label": [int(record.outer.classes[k]) for k in order],
        **({"probA": A, "probB": B} if A else {}),
        "nr_sv": [len(group) for group in groups],
        "SV": [],
    }
    rows = [[key, *values] for key, values in header.items()]
    indices = record.outer.indices
    for vector, weights in (item for group in groups for item in group.items()):
        rows.append(
            [*weights, *(f"{j}:{float(x)!r}" for j, x in sorted(zip(indices, vector)) if x)]
        )
    return rows


def _what_it_cannot_hold(record: Record[Any], model: Voting) -> str | None:
    classes, encoder = record.layout.classes, record.encoder
    if record.loss:
        return "losses"
    if not all(isinstance(c, (int, float)) and abs(c) < 2**31 and c == int(c) for c in classes):
        return f"labels other than integers, such as {classes[-1]!r}"
    if encoder.has_text:
        return "text columns"
    if encoder.fill:
        return "fillings for missing cells"
    if isinstance(record.outer.lookup, ByKey):
        return "features that go by name"
    if isinstance(model.kernel, Custom):
        return "a callable kernel"
    if model.kernel != Linear() and encoder.centre is not None:
        return "the scaling that this kernel needs"
    return None


def _kernel_header(kernel: AnyKernel) -> dict[str, Sequence[object]]:
    settings = {name: [v if name == "degree" else float(v)] for name, v in vars(kernel).items()}
    return {"kernel_type": [KINDS[type(kernel)].libsvm_name], **settings}

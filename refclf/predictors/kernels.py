"""Each type of kernel, as one row of a table that fitting, files and exports all read.

A new type needs its formula in `textbook.kernels` and a row here. The checker keeps its own rule
for each type, in `checker.margin`, and refuses to verify a kernel that it has no rule for.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import repeat
from math import exp
from typing import Any, NamedTuple

from ..text import number
from ..textbook.kernels import RBF, Custom, Kernel, Linear, Polynomial
from ..textbook.linalg import Matrix, Real, Vector
from .vectors import distance, times


class KernelType(NamedTuple):
    kernel_class: type[Kernel]
    name: str  # as an argument, here and in scikit-learn
    description: str  # for summaries, with the settings in braces
    row: Callable[[Any, Vector, Matrix], list[Real]]  # k(x, z) for each z, quickly and unchecked
    libsvm_name: str | None  # None if LIBSVM has no such kernel
    source: str | None  # k(x, z) for an exported module, with the settings in capitals

    @property
    def settings(self) -> list[str]:
        return list(getattr(self.kernel_class, "__dataclass_fields__", ()))

    def with_settings(self, **settings: object) -> Kernel:
        """This does not check them, since another library allows settings that we would refuse."""
        kernel = object.__new__(self.kernel_class)
        vars(kernel).update({name: settings[name] for name in self.settings})
        return kernel


def _polynomial_row(kernel: Polynomial, x: Vector, Z: Matrix) -> list[Real]:
    gamma, coef0, degree = kernel.gamma, kernel.coef0, kernel.degree
    return [(gamma * x_z + coef0) ** degree for x_z in times(Z, x)]


def _rbf_row(kernel: RBF, x: Vector, Z: Matrix) -> list[Real]:
    minus_gamma = -kernel.gamma
    return [exp(minus_gamma * d * d) for d in map(distance, repeat(tuple(x)), Z)]


_TYPES = [
    KernelType(Linear, "linear", "linear", lambda _, x, Z: times(Z, x), "linear", "dot(x, z)"),
    KernelType(
        Polynomial,
        name="poly",
        description="polynomial, ({gamma} x.z + {coef0})^{degree}",
        row=_polynomial_row,
        libsvm_name="polynomial",
        source="(GAMMA * dot(x, z) + COEF0) ** DEGREE",
    ),
    KernelType(
        RBF,
        name="rbf",
        description="RBF, exp(-gamma ||x - z||^2) with gamma = {gamma}",
        row=_rbf_row,
        libsvm_name="rbf",
        source="exp(-GAMMA * (d := dist(x, z)) * d)",
    ),
    KernelType(Custom, "", "the caller's own", Custom.row, libsvm_name=None, source=None),
]
KERNEL_TYPES: dict[object, KernelType] = {kind.kernel_class: kind for kind in _TYPES}
KERNELS_BY_NAME = {kind.name: kind for kind in _TYPES if kind.name}


def kernel_row(kernel: Kernel, x: Vector, Z: Matrix) -> list[Real]:
    return KERNEL_TYPES[type(kernel)].row(kernel, x, Z)


def describe_kernel(kernel: Kernel) -> str:
    settings = {name: number(value) for name, value in vars(kernel).items()}
    return KERNEL_TYPES[type(kernel)].description.format(**settings)


def describe_hyperplanes(kernel: Kernel, has_intercept: bool) -> str:
    space = "" if kernel == Linear() else " in the kernel's feature space"
    return f"hyperplane{space}{'' if has_intercept else ' through the origin'}"

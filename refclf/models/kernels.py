"""All that the library knows of each kind of kernel, beyond its formula in the textbook.

A new kind also needs its rounding bounded in `check.margin`, and its formula in `formats.runtime`.
Each of those refuses a kind that it lacks.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields
from itertools import repeat
from math import exp
from typing import Any, NamedTuple

from ..text import number
from ..textbook.kernels import RBF, AnyKernel, Custom, Kernel, Linear, Polynomial
from ..textbook.linalg import Matrix, Real, Vector
from .vectors import distance, times


def _polynomial_row(kernel: Polynomial, x: Vector, Z: Matrix) -> list[Real]:
    gamma, coef0, degree = kernel.gamma, kernel.coef0, kernel.degree
    return [(gamma * x_z + coef0) ** degree for x_z in times(Z, x)]


def _rbf_row(kernel: RBF, x: Vector, Z: Matrix) -> list[Real]:
    minus_gamma = -kernel.gamma
    return [exp(minus_gamma * d * d) for d in map(distance, repeat(tuple(x)), Z)]


class Kind(NamedTuple):
    make: Callable[..., AnyKernel]
    name: str  # as an argument, here and in scikit-learn
    libsvm_name: str
    words: str
    row: Callable[[Any, Vector, Matrix], list[Real]]  # k(x, z) for each z, with no checks
    is_rational: bool  # it takes fractions to fractions
    feels_unseen: bool = False  # it depends on x through ||x - z||, so on features that z lacks

    @property
    def settings(self) -> list[str]:
        return [field.name for field in fields(self.make)]  # type: ignore[arg-type]

    def with_settings(self, **settings: object) -> AnyKernel:
        """Unchecked, since another library's model may have settings that ours would refuse."""
        kernel: AnyKernel = object.__new__(self.make)  # type: ignore[arg-type]
        vars(kernel).update({name: settings[name] for name in self.settings})
        return kernel


_POLYNOMIAL = "polynomial, ({gamma} x.z + {coef0})^{degree}"
_RBF = "RBF, exp(-gamma ||x - z||^2) with gamma = {gamma}"
_KINDS = [
    Kind(Linear, "linear", "linear", "linear", lambda _, x, Z: times(Z, x), is_rational=True),
    Kind(Polynomial, "poly", "polynomial", _POLYNOMIAL, _polynomial_row, is_rational=True),
    Kind(RBF, "rbf", "rbf", _RBF, _rbf_row, is_rational=False, feels_unseen=True),
]
NAMED = {kind.name: kind for kind in _KINDS}
KINDS: dict[object, Kind] = {kind.make: kind for kind in _KINDS}
KINDS[Custom] = Kind(Custom, "", "", "the caller's own", Custom.row, is_rational=False)


def kernel_row(kernel: Kernel, x: Vector, Z: Matrix) -> list[Real]:
    return KINDS[type(kernel)].row(kernel, x, Z)


def describe_kernel(kernel: AnyKernel) -> str:
    return KINDS[type(kernel)].words.format(**{k: number(v) for k, v in vars(kernel).items()})


def planes_meant(kernel: AnyKernel, has_intercept: bool) -> str:
    space = "" if kernel == Linear() else " in the kernel's feature space"
    return f"hyperplane{space}{'' if has_intercept else ' through the origin'}"

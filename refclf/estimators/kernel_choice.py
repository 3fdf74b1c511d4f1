"""From the arguments `kernel`, `gamma`, `degree` and `coef0` to a kernel."""

from __future__ import annotations

from itertools import chain
from math import inf
from typing import Any

from ..errors import InputError
from ..inputs import arguments
from ..inputs.values import as_number
from ..models.kernels import KINDS, NAMED
from ..solvers.matrices import cholesky, dependent
from ..text import argument
from ..textbook.kernels import AnyKernel, Custom, gram
from ..textbook.linalg import Matrix, Real, as_fraction, dot

_SAMPLE = 150  # rows on which a caller's kernel is tested


def choose_kernel(
    kernel: Any, gamma: Any, degree: Any, coef0: Any, X: Matrix, exact: bool
) -> AnyKernel:
    if type(kernel) in KINDS and type(kernel) is not Custom:
        settings = {"gamma": gamma, "degree": degree, "coef0": coef0, **vars(kernel)}
        return choose_kernel(KINDS[type(kernel)].name, X=X, exact=exact, **settings)
    kind = (
        KINDS[Custom] if callable(kernel) else NAMED[arguments.choice("kernel", kernel, [*NAMED])]
    )
    if exact and not kind.is_rational:
        raise InputError(
            f"{argument('exact', True)} needs the linear or polynomial kernel, whose "
            "values are fractions"
        )
    if callable(kernel):
        check_semidefinite(Custom(kernel), X)
        return Custom(kernel)
    if not isinstance(gamma, str):
        gamma = arguments.positive("gamma", gamma, exact=exact)
    elif arguments.choice("gamma", gamma, ("scale", "auto")) and "gamma" in kind.settings:
        gamma = _default_gamma(gamma, X, as_fraction(1) if exact else 1.0)
    degree = arguments.whole("degree", degree, 1, 100)
    if "coef0" in kind.settings:
        if as_number(coef0) is not None and coef0 < 0:
            raise InputError(
                f"coef0 is {coef0!r}, so the kernel is not positive semidefinite; use 0 or more"
            )
        coef0 = arguments.positive("coef0", coef0, or_zero=True, exact=exact)
    return kind.with_settings(gamma=gamma, degree=degree, coef0=coef0)


def _default_gamma(rule: str, X: Matrix, one: Real) -> Real:
    """1 / p for "auto"; for "scale", that over the variance of all entries."""
    variance: Real = 0
    if rule == "scale":
        first = X[0][0]
        cells = [x - first for x in chain(*X)]  # so that an offset cannot swamp the variance
        variance = dot(cells, cells) / len(cells) - (sum(cells) / len(cells)) ** 2
    gamma = one / (len(X[0]) * (variance or 1))
    if not 0 < gamma < inf:
        raise OverflowError
    return gamma


def check_semidefinite(kernel: Custom, X: Matrix) -> None:
    """Refuse a function that is no kernel on these rows, or on an even sample of many."""
    K = gram(kernel, X[:: len(X) // _SAMPLE + 1])
    largest = max((abs(k) for row in K for k in row), default=0)
    noise = 1e-7 * largest or 1  # it allows single precision
    if any(abs(row[j] - K[j][i]) > noise for i, row in enumerate(K) for j in range(i)):
        raise InputError(
            "kernel is not symmetric, so not positive semidefinite; k(x, z) must equal k(z, x)"
        )
    for i, row in enumerate(K):
        row[i] += noise * len(K)
    if dependent(cholesky(K, 0)):
        raise InputError(
            "kernel is not positive semidefinite on these rows, so it has no feature map and "
            "the SVM has no optimum; use a true kernel"
        )

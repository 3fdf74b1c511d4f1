"""What work costs, so that a solver can have a budget and a long fit can give a warning.

Work is counted, never timed, so that no result depends on the machine. The unit is about a
second of CPython, and the figures are fitted to measured runs to within a factor of two or so.
"""

from __future__ import annotations

import warnings

from ..errors import SlowFitWarning, TooLargeError
from ..text import argument

MAX_UNKNOWNS = 4000
PATIENCE = 900  # seconds
_NANO = 1e-9
SWEEP_STEP = 5000 * _NANO  # on a row of some twenty stored cells


def matrix_round(rows: int, unknowns: int) -> float:
    """One step of Newton or interior point: passes over the rows, a Gram matrix, its factor."""
    return _NANO * (rows * (3000 + 300 * unknowns + 3 * unknowns**2) + 8 * unknowns**3)


def kernel_values(count: float, width: int) -> float:
    return _NANO * count * (150 + 5 * width)


def smo_step(active: int) -> float:
    return _NANO * (10_000 + 350 * active)


def factor_step(moving: int) -> float:
    """One active-set step in floats: an update of the factor, and two solves with it."""
    return _NANO * (30_000 + 2000 * moving + 100 * moving**2)


def residual_pass(rows: int, terms: int) -> float:
    return _NANO * rows * (1000 + 40 * terms)


def exact_step(rows: int, free: int, terms: int, bits: int) -> float:
    """In fractions: a fresh elimination, whose numbers grow to `free` times the kernel's bits."""
    digits = free * bits / 30  # Python multiplies 30 bits at a time
    products = digits**2 * (free**3 / 10 + 10 * rows)
    return _NANO * (50_000 + 8 * free**3 + 800 * free**2 + rows * (5500 + 60 * terms) + products)


def check_matrix_work(rows: int, unknowns: int, rounds: int) -> None:
    if unknowns > MAX_UNKNOWNS:
        raise TooLargeError(
            f"this fit needs a square matrix of side {unknowns:,}, and the limit is "
            f"{MAX_UNKNOWNS:,}; use fewer columns or classes, or an SVM with "
            f"{argument('solver', 'smo')}"
        )
    warn_if_slow(rounds * matrix_round(rows, unknowns))


def warn_if_slow(seconds: float) -> None:
    if seconds > PATIENCE:
        minutes = seconds / 60
        time = f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:,.0f} hours"
        message = f"this may take some {time}; a sample of the rows would be quicker"
        warnings.warn(SlowFitWarning(message), stacklevel=2)

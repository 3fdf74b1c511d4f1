"""Say so, before a fit starts, if it would take very long or exhaust memory."""

from __future__ import annotations

import warnings

from ..errors import SlowFitWarning, TooLargeError

MAX_UNKNOWNS = 4000  # a few square matrices of this side take about 2 GB as lists
_PATIENCE = 900e9  # nanoseconds; the estimates below are rough figures for CPython


def announce_matrix_work(rows: int, unknowns: int, rounds: int) -> None:
    """For rounds of forming and factoring a square matrix."""
    if unknowns > MAX_UNKNOWNS:
        raise TooLargeError(
            f"this fit needs a square matrix of side {unknowns:,}, and the limit is "
            f"{MAX_UNKNOWNS:,}; use fewer columns or classes, or an SVM with solver='smo'"
        )
    _announce(rounds * (rows * (3000 + 300 * unknowns + 3 * unknowns**2) + 8 * unknowns**3))


def announce_kernel_work(rows: int, width: int) -> None:
    """For a kernel value between each pair of rows."""
    _announce(rows**2 * (150 + 5 * width))


def _announce(nanoseconds: float) -> None:
    if nanoseconds > _PATIENCE:
        minutes = nanoseconds / 60e9
        time = f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:,.0f} hours"
        message = f"this may take some {time}; a sample of the rows would be quicker"
        warnings.warn(SlowFitWarning(message), stacklevel=2)

"""The one linear programme that the search needs, in whole numbers."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from math import gcd, lcm

from ..core.algebra import Exact, Monomial, Poly
from ..core.reals import current

Row = dict[int, int]  # column -> coefficient; the row says that their sum is zero
_TOTAL = -1  # the column of the objective


def cancelling(polys: Sequence[Poly], wanted: set[int]) -> dict[int, Fraction]:
    """Weights >= 0 that make the polynomials sum to zero, above 0 for one of those wanted.

    This is the simplex method on a cone, with Bland's rule. Empty if there are no such weights.
    """
    columns = _able_to_cancel(polys)
    if not wanted.intersection(columns):
        return {}
    equations: dict[Monomial, dict[int, Exact]] = defaultdict(dict)
    for j in columns:
        for monomial, c in polys[j]:
            equations[monomial][j] = c
    rows = {_TOTAL: {_TOTAL: 1, **{j: -1 for j in columns if j in wanted}}}  # by basic column
    for equation in sorted(equations.values(), key=len):
        scale = lcm(*(c.denominator for c in equation.values()))
        row = {j: int(c * scale) for j, c in equation.items()}
        for j in [j for j in row if j in rows]:
            row = _without(row, j, rows[j])
        if row:
            _pivot(rows, row, min(row))
    while gains := [j for j, c in rows[_TOTAL].items() if c < 0]:
        entering = min(gains)
        blocking = [j for j, row in rows.items() if row.get(entering, 0) > 0]
        if not blocking:
            del rows[_TOTAL]
            basic = {
                j: Fraction(-row[entering], row[j]) for j, row in rows.items() if entering in row
            }
            return {entering: Fraction(1), **basic}
        _pivot(rows, rows.pop(min(blocking)), entering)
    return {}


def _able_to_cancel(polys: Sequence[Poly]) -> list[int]:
    """Leave out any polynomial with a term that no other has with the opposite sign."""
    columns = list(range(len(polys)))
    while True:
        terms = Counter((m, c > 0) for j in columns for m, c in polys[j])
        current().path.spend(len(columns))
        kept = [j for j in columns if all((m, c < 0) in terms for m, c in polys[j])]
        if kept == columns:
            return kept
        columns = kept


def _pivot(rows: dict[int, Row], row: Row, j: int) -> None:
    row = row if row[j] > 0 else {i: -c for i, c in row.items()}
    rows.update({basic: _without(other, j, row) for basic, other in rows.items() if j in other})
    rows[j] = row


def _without(row: Row, j: int, pivot: Row) -> Row:
    """A positive multiple of the row, less a multiple of the pivot row, with no column j."""
    a, b = pivot[j], row[j]
    result = {i: a * c for i, c in row.items()}
    for i, c in pivot.items():
        result[i] = result.get(i, 0) - b * c
    current().path.spend(1 + len(result) * (64 + abs(a).bit_length()) // 300)
    shared = gcd(*result.values())
    return {i: c // shared for i, c in result.items() if c}

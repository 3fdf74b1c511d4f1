"""Columns, exactly: which add nothing, and a basis for the rest that floats can invert."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from math import hypot, isqrt
from operator import mul

from .arithmetic import Integers, Rows, inner, integer_rows, integers, products, require

_SINGULAR = "the likelihood is too flat to show that it has a maximum"
COLLINEAR = "a column that others give to within 2^-46 of their size is collinear, and adds nothing"


def free_columns(
    X: Rows, used: Iterable[int], omitted: Collection[int], has_intercept: bool
) -> Integers:
    """Integer columns that span the used ones and the intercept, and are far from dependent.

    An omitted column must be collinear: what the earlier ones leave of it is at most 2^-46 of
    the size of the terms that make it up, and 2^-20 of its own spread.
    """
    basis: Integers = [[1] * len(X)] if has_intercept else []
    sizes = [0] * len(basis)  # the length of each, before anything cancelled
    directions = [_unit(column) for column in basis]
    for j in used:
        raw, _ = integers(x[j] for x in X)
        median = sorted(raw)[len(raw) // 2] if has_intercept else 0
        column, size = [x - median for x in raw], _length(raw)
        spread = _length(column)
        direction = _beside(directions, column)
        if j in omitted or hypot(*direction) < 2**-7:
            column, size, unit = _residual(column, size, basis, sizes)
            spread, direction = spread * unit, _beside(directions, column)
        if j in omitted:
            left = _length(column)
            require(
                left * 2**46 <= size and left * 2**20 <= spread,
                "an omitted column is not quite collinear",
            )
        elif any(column):
            require(any(direction), _SINGULAR)
            basis.append(column)
            sizes.append(size)
            directions.append(_unit(direction))
    return basis


def _length(column: list[int]) -> int:
    """Rounded up."""
    square = inner(column, column)
    return isqrt(square - 1) + 1 if square else 0


def _unit(column: Sequence[float]) -> list[float]:
    top = max(map(abs, column)) or 1
    shrunk = [x / top for x in column]
    length = hypot(*shrunk) or 1
    return [x / length for x in shrunk]


def _beside(directions: list[list[float]], column: list[int]) -> list[float]:
    """In floats, what is left of the column's direction beside some orthonormal ones."""
    rest = _unit(column)
    for q in directions:
        c = sum(map(mul, q, rest))
        rest = [x - c * q_n for x, q_n in zip(rest, q)]
    return rest


def _residual(
    column: list[int], size: int, basis: Integers, sizes: list[int]
) -> tuple[list[int], int, int]:
    """The column less a combination of the basis, exactly; its size; and the unit of both."""
    G, unit = integer_gram(basis, basis), 1
    for _ in range(2 if basis else 0):  # least squares, and again on what its rounding left
        centres, _ = enclose(G, [inner(b, column) for b in basis])
        c, d = integers(map(_short, centres))
        column = [d * x - inner(c, others) for x, others in zip(column, zip(*basis))]
        size = d * size + inner([abs(c_i) for c_i in c], sizes)
        unit = unit * d
    return column, size, unit


def _short(value: Fraction) -> Fraction:
    """The value to about 53 bits, at any magnitude."""
    scale = Fraction(2) ** (53 + value.denominator.bit_length() - value.numerator.bit_length())
    return round(value * scale) / scale


def integer_gram(weighted: Integers, columns: Integers) -> Integers:
    lower = [[inner(wz, z) for z in columns[: i + 1]] for i, wz in enumerate(weighted)]
    return [[lower[max(i, j)][min(i, j)] for j in range(len(lower))] for i in range(len(lower))]


def enclose(G: Integers, v: list[int]) -> tuple[list[Fraction], list[Fraction]]:
    """Centres and radii that enclose the solution of G t = v, for a symmetric G.

    For any R with rho = ||I - R G|| < 1, it lies within ||R v|| rho / (1 - rho) of R v. So
    R, found in floats after scaling G to a unit diagonal, need not be trusted.
    """
    size = range(len(G))
    s = [1 << (G[i][i].bit_length() // 2) for i in size]
    scaled, unit = integer_rows([[Fraction(G[i][j], s[i] * s[j]) for j in size] for i in size])
    work = [[g / unit for g in scaled[i]] + [float(i == j) for j in size] for i in size]
    for i in size:  # Gauss-Jordan elimination
        require(work[i][i] > 0, _SINGULAR)
        top = [x / work[i][i] for x in work[i]]
        work = [
            top if k == i else [x - row[i] * t for x, t in zip(row, top)]
            for k, row in enumerate(work)
        ]
    R, r_unit = integer_rows([row[len(G) :] for row in work])
    one = unit * r_unit
    errors = [[(i == j) * one - inner(R[i], scaled[j]) for j in size] for i in size]
    rho = Fraction(max(sum(map(abs, row)) for row in errors), one)
    require(2 * rho < 1, _SINGULAR)
    t = products(R, r_unit, [Fraction(v_j, s_j) for v_j, s_j in zip(v, s)])
    radius = 2 * rho * max(map(abs, t))
    return [t_j / s_j for t_j, s_j in zip(t, s)], [radius / s_j for s_j in s]

"""What the formulas refuse. There is no mathematics here, so a reader can pass it by."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from math import inf, sqrt
from typing import Any, SupportsFloat

from ..errors import InputError, listing
from .linalg import Matrix, Real, Scalar, Vector, as_fraction, norm, plus_multiple

Given = Iterable[Any]  # a caller's own list, array or frame
GivenVector = Iterable[SupportsFloat]
_RECENTRE = "subtract the columns' offsets and scale them, or use Fractions"


def as_list(values: Any, name: str) -> list[Any]:
    """The items of a sequence. Text, a mapping or a set would give up the wrong ones."""
    if hasattr(values, "columns"):  # a frame, which would give up its names or its columns
        if not hasattr(values, "to_numpy"):
            raise InputError(f"{name} is a {type(values).__name__}, whose rows cannot be read")
        values = values.to_numpy()
    values = from_numpy(values) if hasattr(values, "tolist") else values
    if isinstance(values, (str, bytes, Mapping, set)) or not isinstance(values, Iterable):
        raise InputError(f"{name} is of type {type(values).__name__}; it must be a sequence")
    return list(values)


def from_numpy(values: Any) -> Any:
    """An array or a scalar as Python's own. Times in nanoseconds would otherwise be integers."""
    kind = getattr(getattr(values, "dtype", None), "kind", "")
    if kind in ("M", "m") and hasattr(values, "itemsize"):
        values = values.astype(values.dtype if "8[D]" in values.dtype.str else kind + "8[us]")
    return values.tolist()


def as_vector(values: Any, name: str) -> list[Real]:
    vector = list(values) if type(values) in (list, tuple) else as_list(values, name)
    for kind in set(map(type, vector)) - {float, int}:
        if not _is_numeric(kind):
            raise InputError(f"{name} holds a {kind.__name__}; it must hold numbers")
        if hasattr(kind, "item") or hasattr(kind, "as_tuple"):
            vector = [plain(v) for v in vector]
    return vector


def plain(number: Any) -> Real:
    """Python's own number for NumPy's, which wraps round, or a Decimal, which will not mix."""
    if hasattr(type(number), "as_tuple"):
        is_modest = number.is_finite() and abs(number.adjusted()) < 400
        return as_fraction(number) if is_modest else float(number)
    own: Real = number.item() if hasattr(type(number), "item") else number
    return own


def _is_numeric(kind: type) -> bool:
    return kind in (float, int, bool) or hasattr(kind, "__float__")


def as_points(X: Given, y: Given, labels: Vector = (-1, 1)) -> tuple[Matrix, list[int]]:
    """Rows of finite numbers, all of one length, and a label for each."""
    rows = [as_vector(x, f"row {n} of X") for n, x in enumerate(as_list(X, "X"))]
    given = as_list(y, "y")
    if len(rows) != len(given) or not rows:
        raise InputError(f"X has {len(rows)} rows and y {len(given)} labels; give a label a row")
    for n, (x_n, y_n) in enumerate(zip(rows, given)):
        if y_n not in labels:
            raise InputError(f"y is {y_n!r} in row {n}; use the labels {listing(labels)}")
        if len(x_n) != len(rows[0]) or not x_n:
            raise InputError(
                f"row {n} of X has {len(x_n)} entries; give every row the same columns"
            )
        if not all(x_j > -inf and x_j < inf for x_j in x_n):
            raise InputError(f"row {n} of X is {x_n}; every entry must be finite")
    return rows, [int(y_n) for y_n in given]


def as_sample(points: Given) -> Matrix:
    rows = as_list(points, "points")
    if not rows:
        raise InputError("points is empty; a density needs at least one")
    return as_points(rows, [1] * len(rows))[0]


def as_point(x: GivenVector, p: int) -> list[Real]:
    point = as_vector(x, "x")
    if len(point) != p:
        raise InputError(f"x has {len(point)} entries; give {p}, as the points have")
    return point


def as_dual_point(alpha: Given, X: Given, y: Given) -> tuple[Vector, Matrix, list[int]]:
    numbers, (rows, labels) = as_vector(alpha, "alpha"), as_points(X, y)
    if len(numbers) != len(rows):
        raise InputError(
            f"alpha has {len(numbers)} entries for {len(rows)} rows; give one for each row"
        )
    return numbers, rows, labels


def zero_like(X: Matrix, *settings: Real) -> Real:
    """Zero, as a float if any of these numbers is one, or else as a Fraction if any is one."""
    return sum(0 * v for row in (*X, settings) for v in row if v < inf)


def epsilon_like(zero: Real) -> Real:
    """The spacing of such numbers at 1. Some boards' floats have single precision."""
    if not isinstance(zero, float):
        return 0
    epsilon = zero + 1
    while 1 + epsilon / 2 > 1:
        epsilon /= 2
    return epsilon


def rounding_of_scores(alpha: Vector, K: Matrix) -> Real:
    """How far floats blur a score, sum_n alpha_n y_n K_mn. No step can gain on less than that."""
    if not (epsilon := epsilon_like(0 * alpha[0])):
        return 0
    blur = 2 * epsilon * sum(alpha) * max(K_n[n] for n, K_n in enumerate(K))
    if not blur < 0.01:
        raise InputError(f"floats blur the scores by {blur:.2g}, in a margin of 1; {_RECENTRE}")
    return blur


def check_told_apart(x: Vector, z: Vector, eta: Real) -> None:
    """Refuse two near points that only rounding has put at no distance, eta, from each other."""
    if isinstance(eta, float) and eta <= 0 and 0 < norm(plus_multiple(x, -1, z)) < norm(x) / 100:
        raise InputError(f"in floats the kernel cannot tell {x} from {z}; {_RECENTRE}")


def check_offsets(X: Matrix, lam: Real) -> None:
    """Refuse a column whose spread is lost beside its offset, once both are squared."""
    for j, column in enumerate(zip(*X)):
        spread, size = float(max(column) - min(column)), float(abs(column[0]))
        if spread and norm([spread, sqrt(lam)]) < 10 * sqrt(epsilon_like(0.0)) * size:
            raise InputError(
                f"floats lose the spread of column {j} in its size; subtract its offset"
            )


def check_positive(value: Scalar, name: str, or_zero: bool = False) -> None:
    if not _is_numeric(type(value)) or not (0 < value < inf or (or_zero and value == 0)):
        least = "of 0 or more" if or_zero else "above 0"
        raise InputError(f"{name} is {value!r}; use a finite number {least}")


def check_whole(value: int, name: str) -> None:
    if not _is_numeric(type(value)) or not 1 <= value < inf or value % 1:
        raise InputError(f"{name} is {value!r}; use a whole number of 1 or more")


def check_both_classes(y: Vector) -> None:
    if len(set(y)) < 2:
        raise InputError(f"y has only the label {y[0]}; with an intercept this needs both")


def check_kernel(kernel: object) -> None:
    if not callable(kernel) or isinstance(kernel, type):
        raise InputError(f"kernel is {kernel!r}; use a function k(x, z), such as RBF()")


def check_mapping(value: object, name: str) -> None:
    if not hasattr(value, "keys"):
        raise InputError(f"{name} is of type {type(value).__name__}; map each label to its value")


def check_probability(p: Scalar, name: str) -> None:
    if not _is_numeric(type(p)) or not 0 <= p <= 1:
        raise InputError(f"{name} is {p!r}; a probability lies from 0 to 1")


def check_distribution(p: Sequence[Scalar], name: str) -> None:
    """Refuse what are not probabilities with sum 1, to the accuracy of single precision."""
    for p_k in p:
        check_probability(p_k, f"an entry of {name}")
    if not -1e-6 <= sum(p) - 1 <= 1e-6:
        raise InputError(f"{name} sums to {float(sum(p)):g}; probabilities must sum to 1")


def check_zero_or_one(y: int) -> None:
    if y not in (0, 1):
        raise InputError(f"y is {y!r}; the cross-entropy takes the labels 0 and 1")

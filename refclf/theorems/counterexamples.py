"""Small numbers that may take a given path. They are guesses, for a run on numbers to confirm.

The reals get their values one at a time. Each takes the simplest value that the conditions on it
and on the earlier ones allow: a small number, a root of a condition, or one between two roots.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from math import exp, log, sqrt
from random import Random
from typing import Union

from .core.algebra import Atom, Formula, Poly
from .core.paths import ANY, NEGATIVE, NONZERO, POSITIVE, ZERO, Facts, Path, Signs
from .core.reals import current
from .points import SMALL

Number = Union[Fraction, float]  # a fraction, until a function rounds it
Condition = tuple[Formula, Signs]
_FUNCTIONS: dict[str, Callable[[Number], Number]] = {
    "exp": lambda x: exp(x) if x else Fraction(1),
    "log": lambda x: log(x) if x != 1 else Fraction(0),
    "sqrt": sqrt,
    "about": float,
}
_SIZES = [m * Fraction(10) ** k for k in range(-3, 3) for m in (1, 2, 3, 5, 7)]
_SIZES += [Fraction(10) ** k for k in (-300, -30, -18, -12, -9, -6, 3, 4, 6, 9, 12, 18, 30)]
_SIZES += [1 - Fraction(10) ** k for k in (-1, -2, -4, -8, -12, -16)]
_GRID = sorted([Fraction(0), *_SIZES, *(-size for size in _SIZES)])
_MOST_CONDITIONS = 200
_UNDEFINED = 2  # in place of a sign


def guesses(path: Path, facts: Facts, tries: int) -> Iterator[dict[Atom, Fraction]]:
    conditions = [(path.simplified(Formula(1, [(f, 1)])), s) for f, s in facts.items() if s != ANY]
    solved = {name: path.simplified(x) for name, x in path.solved.items()}
    names = sorted({n for x in [*solved.values(), *(x for x, _ in conditions)] for n in x.names})
    for attempt in range(tries):
        random = Random(attempt)
        order = random.sample(names, len(names)) if attempt else names
        # Floats may not show the last condition, which is the failure itself. A run will.
        implied = _with_consequences(conditions[: -1 if attempt % 3 == 1 else None], order)
        values: dict[Atom, Fraction] = {}
        for name in order:
            own = [(x, s) for x, s in implied if name in x.names and x.names <= {name, *values}]
            options = _values_for(name, own, values)
            if not options:
                break
            values[name] = random.choice(options[: attempt + 1])
        else:
            with suppress(ArithmeticError, ValueError):
                yield {**values, **{n: Fraction(_value(x, values)) for n, x in solved.items()}}


def _with_consequences(conditions: list[Condition], order: list[Atom]) -> list[Condition]:
    """Add what linear bounds on later reals demand of earlier ones (Fourier and Motzkin)."""
    found = list(conditions)
    for k in range(len(order) - 1, 0, -1):
        name, later = order[k], order[k + 1 :]
        lows, highs = [], []
        for x, signs in found:
            c = dict(x.expanded).get(((name, 1),)) if x.names.isdisjoint(later) else None
            if c and signs != NONZERO:
                bound = Formula.of(((((name, 1),), 1),)) - x * Formula(c) ** -1
                if name not in bound.names:
                    lows += [(bound, 0 in signs)] * (not any(s * c < 0 for s in signs))
                    highs += [(bound, 0 in signs)] * (not any(s * c > 0 for s in signs))
        if len(found) + len(lows) * len(highs) <= _MOST_CONDITIONS:
            for low, may_reach in lows:
                for high, may_meet in highs:
                    found.append(
                        (high - low, ANY - NEGATIVE if may_reach and may_meet else POSITIVE)
                    )
    return found


def _values_for(name: Atom, own: list[Condition], values: dict[Atom, Fraction]) -> list[Fraction]:
    def sign(x: Formula, t: Fraction) -> int | None:
        try:
            value = _value(x, {**values, name: t})
        except OverflowError:
            return None
        except (ArithmeticError, ValueError):
            return _UNDEFINED
        return (value > 0) - (value < 0) if value == value else None

    def fits(t: Fraction) -> bool:
        """A root counts as a tie though floats miss it, and what overflows them may fit."""
        found = [(sign(x, t), signs) for x, signs in own]
        return all(s is None or s in signs or (signs == ZERO and t in roots) for s, signs in found)

    roots: list[Fraction] = []
    current().path.spend(len(_GRID) * sum(len(x.expanded) for x, _ in own))
    if len(small := [t for t in SMALL if fits(t)]) > 2:
        return small
    for x, _ in own:
        if line := _root_of_line(x, name, values):
            roots += line
            continue
        points = _GRID + [t for t in values.values() if t not in _GRID] + _turns(x, name, values)
        signed = [(t, sign(x, t)) for t in sorted(points)]
        roots += [t for t, s in signed if s == 0][:20]
        for (low, s), (high, other) in zip(signed, signed[1:]):
            if s and other and other != s:
                for _ in range(70):
                    middle = (low + high) / 2
                    low, high = (middle, high) if sign(x, middle) == s else (low, middle)
                roots.append(simplest(low - abs(low) / 10**14, high + abs(high) / 10**14))
    far = _GRID[-1] + 2 * sum(abs(t) for t in roots)
    ends = sorted({-far, *roots, far})
    between = [simplest(low, high) for low, high in zip(ends, ends[1:])]
    between += [simplest((3 * a + b) / 4, (a + 3 * b) / 4) for a, b in zip(ends, ends[1:])]
    between += [t for t in _GRID if fits(t)]
    options = sorted({*between, *roots, *small}, key=lambda t: (_height(t), t < 0))
    return [t for t in options if fits(t)]


def _root_of_line(x: Formula, name: Atom, values: dict[Atom, Fraction]) -> list[Fraction]:
    """The exact root, if x is linear in the name."""
    powers = [(a, k) for m, _ in x.expanded for a, k in m]
    if any(k < 0 for _, k in x.powers) or any(
        a.function or (a == name and k > 1) for a, k in powers
    ):
        return []
    at_0, at_1 = (Fraction(_value(x, {**values, name: Fraction(t)})) for t in (0, 1))
    return [at_0 / (at_0 - at_1) if at_0 != at_1 else at_0]


def _turns(x: Formula, name: Atom, values: dict[Atom, Fraction]) -> list[Fraction]:
    """Where x turns, if it is a parabola. A narrow range about that would slip through the grid."""
    try:
        a, b, c = (Fraction(_value(x, {**values, name: Fraction(t)})) for t in (-1, 0, 1))
        return [(a - c) / (2 * (a - 2 * b + c))]
    except (ArithmeticError, ValueError):
        return []


def _height(t: Fraction) -> int:
    return abs(t.numerator) + t.denominator


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction of least denominator, and then size, strictly between these.

    >>> simplest(Fraction("0.3"), Fraction("0.34"))
    Fraction(1, 3)
    """
    if low < 0:
        return Fraction(0) if high > 0 else -simplest(-high, -low)
    whole = math.floor(low)
    if whole + 1 < high:
        return Fraction(whole + 1)
    if low == whole:
        return whole + Fraction(1, math.floor(1 / (high - whole)) + 1)
    return whole + 1 / simplest(1 / (high - whole), 1 / (low - whole))


def _value(x: Formula, values: Mapping[Atom, Fraction]) -> Number:
    def of_power(atom: Atom, k: Fraction | int) -> Number:
        if not atom.function:
            return values[atom] ** int(k)
        u = _value(atom.argument, values)
        if atom.function == "exp":
            return _FUNCTIONS["exp"](u * k)
        return _FUNCTIONS[atom.function](u) ** int(k)

    def of_factor(f: Poly, k: Fraction | int) -> Number:
        if len(f) == 1:
            return of_power(f[0][0][0][0], k)
        return sum(math.prod((of_power(*p) for p in m), start=Fraction(c)) for m, c in f) ** int(k)

    return math.prod((of_factor(f, k) for f, k in x.powers), start=Fraction(x.c))

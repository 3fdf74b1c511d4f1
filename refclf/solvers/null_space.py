"""Exact solutions of A v = 0 in integers, near an answer that floats have found.

Elimination in fractions costs the fifth power of the rank, because the numbers grow. Here it is
done once modulo a prime, and Dixon's method then finds the solution one digit in that base at a
time, for about the third power.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from operator import mul
from random import Random

from ..textbook.linalg import Vector
from .svm.bareiss import over_common_denominator

PRIME = 2**62 - 57
_MOST_IN_A_RAY = 400  # rows; so many take about half a minute
Integers = Sequence[int]


def inner(u: Integers, v: Integers) -> int:
    return sum(map(mul, u, v))


class NullSpace:
    """The vectors v with row . v = 0 for each of some rows.

    Very rarely, a row is independent of the others but not so modulo the prime, and is missed. So a
    caller checks the v that it gets.

    >>> NullSpace([[2, -1, 0], [4, -2, 0]], width=3).like([10, 21, 5])
    [21, 42, 10]
    """

    def __init__(self, rows: Iterable[Integers], width: int) -> None:
        self._rows: list[Integers] = []  # those that are independent
        self._pivots: list[int] = []
        # Modulo the prime, those rows are L U. Each row of L ends in the inverse of its diagonal.
        self._L: list[list[int]] = []
        self._U: list[list[int]] = []
        random = Random(0)
        # A random solution for the rows so far. A row that it also solves adds nothing to them.
        probe = [random.randrange(PRIME) for _ in range(width)]
        for row in rows:
            if inner(row, probe) % PRIME:
                self._add(row)
                for j, reduced in zip(self._pivots[::-1], self._U[::-1]):
                    probe[j] = (probe[j] - inner(reduced, probe)) % PRIME

    def like(self, guess: Integers) -> list[int]:
        """The solution that is a positive multiple of the guess in all places but the pivots."""
        free = list(guess)
        for j in self._pivots:
            free[j] = 0
        x, denominator = self._solve([-inner(row, free) for row in self._rows])
        v = [denominator * v_j for v_j in free]
        for j, x_j in zip(self._pivots, x):
            v[j] = x_j
        return v

    def _add(self, row: Integers) -> None:
        rest, factors = list(row), []
        for j, reduced in zip(self._pivots, self._U):
            factors.append(factor := rest[j] % PRIME)
            if factor:
                rest = [x - factor * u for x, u in zip(rest, reduced)]
        pivot = next(j for j, x in enumerate(rest) if x % PRIME)
        inverse = pow(rest[pivot], -1, PRIME)
        self._rows.append(row)
        self._pivots.append(pivot)
        self._L.append([*factors, inverse])
        self._U.append([x * inverse % PRIME for x in rest])

    def _solve(self, b: Integers) -> tuple[list[int], int]:
        """Integers x and d > 0 with A x = d b, where A is the rows in the pivots' columns."""
        A = [[row[j] for j in self._pivots] for row in self._rows]
        U = [[row[j] for j in self._pivots[::-1]] for row in self._U[::-1]]  # now a lower triangle
        residues, modulus, rest, next_try = [0] * len(b), 1, list(b), 1
        for step in count():
            y: list[int] = []
            for row, b_i in zip(self._L, rest):
                y.append((b_i - inner(row, y)) * row[-1] % PRIME)
            digits: list[int] = []
            for row, y_i in zip(U, reversed(y)):
                digits.append((y_i - inner(row, digits)) % PRIME)
            digits.reverse()
            residues = [r + modulus * digit for r, digit in zip(residues, digits)]
            rest = [(b_i - inner(row, digits)) // PRIME for row, b_i in zip(A, rest)]
            modulus *= PRIME
            if step >= next_try:
                x, d = _as_fractions(residues, modulus)
                if d and all(inner(row, x) == d * b_i for row, b_i in zip(A, b)):
                    break
                next_try = step + step // 4 + 1
        return x, d


def _as_fractions(residues: Integers, modulus: int) -> tuple[list[int], int]:
    """Small x and d with x = d * residues under the modulus, by Euclid's algorithm.

    d is 0 if none is small.
    """
    d, bound = 1, 1 << (modulus.bit_length() // 2 - 1)
    for residue in residues:
        a, b, s, t = modulus, d * residue % modulus, 0, 1
        while b > bound:
            q, remainder = divmod(a, b)
            a, b, s, t = b, remainder, t, s - q * t
        d *= abs(t)
        if d > bound:
            return [], 0
    half = modulus // 2
    return [(d * residue + half) % modulus - half for residue in residues], d


def exact_ray(ray: Vector, rows: Callable[[list[int]], Iterable[Integers]]) -> list[int] | None:
    """Weights u >= 0, not all zero, with sum_n u_n z_n = 0 exactly, from floats that nearly do it.

    `rows` gives the z_n for some n. None means that the rows which have weight hold no such u.
    """
    used = [n for n, weight in enumerate(ray) if weight]
    if len(used) > _MOST_IN_A_RAY:
        return None
    columns = sorted(set(zip(*rows(used))))
    guess, _ = over_common_denominator(abs(ray[n]) for n in used)
    u = NullSpace(columns, len(used)).like(guess)
    if min(u) < 0 or not any(u) or any(inner(column, u) for column in columns):
        return None
    exact = dict(zip(used, u))
    return [exact.get(n, 0) for n in range(len(ray))]

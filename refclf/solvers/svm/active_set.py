"""An active-set method for the SVM dual, which in fractions ends at the exact optimum.

Hold every a_n that is at a bound, and maximise D over the free ones. If a bound gets in the
way, stop there and hold that one too. Once at the maximum, release the held row that most
violates optimality, and go on.

It ends whatever the ties. Between two such maxima each step holds one more row. After a
release the step has positive length, because the free rows have room and the released row
moves inwards, so D rises strictly and no set of held rows comes back.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from heapq import nlargest
from math import inf
from typing import NamedTuple

from ...textbook.linalg import Real, Vector, dot
from .bareiss import eliminate, substitute
from .problem import Dual


class State(NamedTuple):
    a: list[Real]
    r: list[Real]
    optimal: bool = False
    ray: list[Real] | None = None  # a direction in which D rises for ever
    steps: int = 0  # since the last state
    size: int = 0  # how many rows they moved


def active_set(dual: Dual, start: Vector) -> Iterator[State]:
    """Yield the state before each step. The last is optimal, or has a ray."""
    a, r, settled = list(start), dual.residuals(start), False
    while True:
        rows = dual.free(a)
        if settled or not rows:
            released = most_violating(dual, a, r, rows, 1)
            if not released:
                yield State(a, r, optimal=True)
                return
            rows += released
        yield State(a, r)
        d, is_flat = exact_direction(dual, rows, r)
        t, _ = room(dual, a, d)
        if is_flat and t == inf:
            yield State(a, r, ray=[d.get(n, 0) for n in range(len(a))])
            return
        settled = not is_flat and t >= 1
        a = [a_n + (1 if settled else t) * d[n] if n in d else a_n for n, a_n in enumerate(a)]
        r = dual.residuals(a)


def exact_direction(dual: Dual, rows: Sequence[int], r: Vector) -> tuple[dict[int, Real], bool]:
    """The step in these rows to the maximum of D, or a line along which D is flat or linear.

    The maximum solves K d = r. With an intercept the first row takes up the others' sum,
    which is to measure each point, and each residual, from that row's.
    """
    size = 16  # many free rows are often dependent, and then the first few show it
    while True:
        H, g = dual.K.block(rows[:size]), [r[n] for n in rows[:size]]
        if dual.has_intercept:
            first = H[0]
            H = [
                [h - h_j - row[0] + first[0] for h, h_j in zip(row[1:], first[1:])] for row in H[1:]
            ]
            g = [g_n - g[0] for g_n in g[1:]]
        U = eliminate(H)
        rank = len(U)
        if rank < len(H) or size >= len(rows):
            break
        size = 2 * size if 3 * size < len(rows) else len(rows)
    is_flat = rank < len(H)
    d = [*substitute(U, [-h for h in H[rank][:rank]]), 1] if is_flat else substitute(U, g)
    if is_flat and dot(g, d) <= 0:
        d = [-d_n for d_n in d]
    if dual.has_intercept:
        d = [-sum(d), *d]
    return {n: d_n for n, d_n in zip(rows, d) if d_n}, is_flat


def most_violating(
    dual: Dual, a: Vector, r: Vector, moving: list[int], count: int, noise: float = 0
) -> list[int]:
    """The held rows that violate optimality most. With an intercept and none moving, at least a
    pair.
    """
    held = sorted(set(range(len(a))).difference(moving))
    rising = [n for n in held if a[n] < dual.high[n]]
    falling = [n for n in held if a[n] > dual.low[n]]
    b = r[moving[0]] if dual.has_intercept and moving else 0
    first = []
    if dual.has_intercept and not moving:
        if not rising or not falling:
            return []
        first = [max(rising, key=r.__getitem__), min(falling, key=r.__getitem__)]
        b = (r[first[0]] + r[first[1]]) / 2
        if not r[first[0]] - b > noise:
            return []
    violations = [(r[n] - b, -n) for n in rising] + [(b - r[n], -n) for n in falling]
    violators = [-n for violation, n in nlargest(count, violations) if violation > noise]
    return list(dict.fromkeys(first + violators))


def room(dual: Dual, a: Vector, d: dict[int, Real]) -> tuple[Real, int | None]:
    """How far a can go along d, and the row that stops it."""
    bounds = ((n, dual.high[n] if d_n > 0 else dual.low[n]) for n, d_n in d.items())
    limits = [((bound - a[n]) / d[n], n) for n, bound in bounds if abs(bound) != inf]
    return min(limits, default=(inf, None))

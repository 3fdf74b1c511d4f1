"""An active-set method for the SVM dual: finite in fractions, and a finisher in floats.

Hold every a_n that is at a bound, and maximise D over the free ones. If a bound gets in the
way, stop there and hold that one too. Once at the maximum, release the held row that most
wants to move, and go on.

It ends whatever the ties. Between two such maxima each step holds one more row. After a
release the step has positive length, because the free rows have room and the released row
moves inwards, so D rises strictly and no set of held rows comes back.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from math import inf
from typing import NamedTuple

from ...models.vectors import subtract
from ...textbook.linalg import Real, Vector, dot
from ..matrices import cholesky, dependent, solve_factored
from .bareiss import eliminate, substitute
from .problem import Dual

_NOISE = 1e-11  # in floats, an entry this much smaller than the largest is taken for rounding


class State(NamedTuple):
    a: list[Real]
    r: list[Real]
    optimal: bool = False
    ray: list[Real] | None = None  # a direction in which D rises for ever
    moved: int = 0  # how many rows the last step moved


def active_set(dual: Dual, start: Vector) -> Iterator[State]:
    """Yield the state before each step. In fractions the last is optimal, or has a ray."""
    a, r, settled, best = list(start), dual.residuals(start), False, -inf
    noise, d = 0 if dual.K.is_exact else _NOISE, dict[int, Real]()
    while True:
        rows = dual.free(a)
        if settled or not rows:
            released, value = _released(dual, a, r, rows, noise), dual.value(a, r)
            if not released or not value > best:  # only rounding can stop D from rising
                yield State(a, r, optimal=not released)
                return
            rows, best = rows + released, value
        yield State(a, r, moved=len(d))
        d, is_flat = direction(dual, rows, r)
        t, blocker = _room(dual, a, d)
        if is_flat and t == inf:
            yield State(a, r, ray=[d.get(n, 0) for n in range(len(a))])
            return
        settled = not is_flat and t >= 1
        t, blocker = (1, None) if settled else (t, blocker)
        before, a = a, _advanced(dual, a, d, t, blocker, noise)
        # Few entries moved. But in fractions a difference has longer numbers than a itself.
        r = subtract(r, dual.K.times(subtract(a, before))) if noise else dual.residuals(a)


def direction(dual: Dual, rows: Sequence[int], r: Vector) -> tuple[dict[int, Real], bool]:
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
        d, is_flat = _solve_or_null(H, g, dual.K.is_exact)
        if is_flat or size >= len(rows):
            break
        size = 2 * size if 3 * size < len(rows) else len(rows)
    if is_flat and dot(g[: len(d)], d) <= 0:
        d = [-d_n for d_n in d]
    d = [-sum(d), *d] if dual.has_intercept else d
    noise = 0 if dual.K.is_exact or not is_flat else _NOISE * max(map(abs, d))
    return {n: d_n for n, d_n in zip(rows, d) if abs(d_n) > noise}, is_flat


def _solve_or_null(H: list[list[Real]], g: Vector, is_exact: bool) -> tuple[list[Real], bool]:
    """(d, False) with H d = g; or, if H is singular, (d, True) with H d = 0."""
    if is_exact:
        U = eliminate(H)
        rank, solve = len(U), partial(substitute, U)
    else:
        L = cholesky(H)
        rank = min(dependent(L), default=len(H))
        solve = partial(solve_factored, L[:rank])
    return (
        (solve(g), False) if rank == len(H) else ([*solve([-h for h in H[rank][:rank]]), 1], True)
    )


def _released(dual: Dual, a: Vector, r: Vector, free: list[int], noise: float) -> list[int]:
    """The held row that most wants to move; a pair, if there is no free row to balance it."""
    held = set(range(len(a))).difference(free)
    rising = max((n for n in sorted(held) if a[n] < dual.high[n]), key=r.__getitem__, default=None)
    falling = min((n for n in sorted(held) if a[n] > dual.low[n]), key=r.__getitem__, default=None)
    noise *= max(map(abs, dual.y))
    if dual.has_intercept and not free:
        if rising is None or falling is None or r[rising] - r[falling] <= noise:
            return []
        return [rising, falling]
    b = r[free[0]] if dual.has_intercept else 0
    wishes = [(sign * (r[n] - b), n) for sign, n in ((1, rising), (-1, falling)) if n is not None]
    return [max(wishes)[1]] if wishes and max(wishes)[0] > noise else []


def _room(dual: Dual, a: Vector, d: dict[int, Real]) -> tuple[Real, int | None]:
    """How far a can go along d, and the row that stops it."""
    bounds = ((n, dual.high[n] if d_n > 0 else dual.low[n]) for n, d_n in d.items())
    limits = [((bound - a[n]) / d[n], n) for n, bound in bounds if abs(bound) != inf]
    return min(limits, default=(inf, None))


def _advanced(
    dual: Dual, a: Vector, d: dict[int, Real], t: Real, blocker: int | None, noise: float
) -> list[Real]:
    """a + t d. In floats, what lands within rounding of a bound is put on it."""
    a = list(a)
    for n, d_n in d.items():
        a[n] += t * d_n
    if noise:
        largest = max(map(abs, a))
        for n in d:
            near = noise * min(largest, dual.high[n] - dual.low[n])
            if a[n] <= dual.low[n] + near or (n == blocker and d[n] < 0):
                a[n] = dual.low[n]
            elif a[n] >= dual.high[n] - near or n == blocker:
                a[n] = dual.high[n]
    return a

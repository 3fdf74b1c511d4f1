"""The method of `active_set`, tuned for floats: the finisher, and the cure for a stalled SMO.

Three things make it quick. The factor of the moving rows is updated, not rebuilt. A row can be
held where it is, between its bounds, so a rough start does not make that factor large. And rows
are released in batches, between which only the moving rows' residuals are needed.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import inf

from ...models.vectors import subtract
from ...textbook.linalg import Real, Vector
from .active_set import State, most_eager, room
from .factor import NOISE, Factor
from .problem import Dual

_BATCH = 16  # a pass over all residuals costs about as much as the steps for this many rows
_FEW = 100  # so many free rows are settled together at the start, which polishes a good one


def working_set(dual: Dual, start: Vector) -> Iterator[State]:
    """Yield the state before each batch. The last has a ray, or is as good as floats allow."""
    a = list(start)
    r = dual.residuals(start)
    factor = Factor(dual)
    moving: list[int] = []
    noise = NOISE * max(map(abs, dual.y))
    batch = _BATCH
    steps = 0
    best = -inf
    unsettled = dual.free(a) if len(dual.free(a)) <= _FEW else []
    while True:
        value = dual.value(a, r)
        if not value > best and batch == 1:  # only rounding can stop one row from raising D
            yield State(a, r, steps=steps, size=len(moving))
            return
        batch, best = _BATCH if value > best else 1, max(value, best)
        released = unsettled or most_eager(dual, a, r, moving, batch, noise)
        unsettled = []
        yield State(a, r, optimal=not released, steps=steps, size=len(moving))
        if not released:
            return
        before, a = a, list(a)
        residuals = {n: r[n] for n in moving + released}
        steps, ray = _settle(dual, factor, a, residuals)
        if ray:
            yield State(before, r, ray=[ray.get(n, 0) for n in range(len(a))], steps=steps)
            return
        moving = [n for n in residuals if dual.low[n] < a[n] < dual.high[n]]
        r = subtract(r, dual.K.times(subtract(a, before)))


def _settle(
    dual: Dual, factor: Factor, a: list[Real], r: dict[int, Real]
) -> tuple[int, dict[int, Real] | None]:
    """Maximise D over the rows of r, in place, removing those that reach a bound.

    Return the number of steps, and a ray if D has no maximum.
    """
    steps = 0
    while r:
        steps += 1
        d, is_flat = factor.direction(r)
        t, blocker = room(dual, a, d)
        if is_flat and t == inf:
            return steps, d
        if not is_flat and not t < 1:
            _advance(dual, a, d, 1)
            break
        if blocker is None:  # floats have overflowed
            break
        if t > 0:
            _advance(dual, a, d, t)
        a[blocker] = dual.high[blocker] if d[blocker] > 0 else dual.low[blocker]
        del r[blocker]
        if t > 0 and not is_flat:  # the step took each residual that share of the way to b
            r.update({n: (1 - t) * r_n for n, r_n in r.items()})  # an offset in b changes no step
    return steps, None


def _advance(dual: Dual, a: list[Real], d: dict[int, Real], t: Real) -> None:
    """a + t d. What lands within rounding of a bound is put on it."""
    largest = max((abs(a[n]) + abs(t * d_n) for n, d_n in d.items()), default=0)
    for n, d_n in d.items():
        a[n] += t * d_n
        near = NOISE * min(largest, dual.high[n] - dual.low[n])
        if a[n] <= dual.low[n] + near:
            a[n] = dual.low[n]
        elif a[n] >= dual.high[n] - near:
            a[n] = dual.high[n]

"""When to stop a solver that reports a duality gap."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from .problem import Point


class Progress:
    """The best point that any solver has offered so far, and how it was reached."""

    def __init__(self, start: Point, solver: str = "") -> None:
        self.best, self.solver, self.steps = start, solver, 0
        self.last = start  # an ascent's latest dual point is its best, whatever the gap
        self.history: list[tuple[int, float]] = []  # steps, and the gap then

    def follow(self, points: Iterable[tuple[int, Point]], tol: float, budget: float) -> None:
        """Take (steps made, point) until the gap is within tol or the steps are spent."""
        limit = self.steps + budget
        # Where floats overflow, the best point so far stands, and its gap tells the truth.
        with suppress(OverflowError, ZeroDivisionError):
            for steps, point in points:
                self.steps += steps
                self.offer(point)
                if self.best.gap <= tol or self.steps >= limit:
                    break

    def offer(self, point: Point, allowance: float = 0) -> None:
        """Keep the point if its gap is no worse than the best, give or take the allowance."""
        if point.dual >= self.last.dual:
            self.last = point
        if abs(point.gap) <= abs(self.best.gap) + allowance:
            self.best = point
            if len(self.history) > 1 and self.steps < 1.02 * self.history[-2][0]:
                self.history.pop()  # a long run keeps a short history
            self.history.append((self.steps, float(point.gap)))

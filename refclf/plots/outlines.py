"""The outline of a region that is known only point by point, and a convex hull."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product
from typing import Generic, TypeVar

from .svg import Axis

Point = tuple[float, float]
Node = tuple[int, int]
Edge = tuple[Node, Node]  # from a node inside the region to one outside

CELLS, _HALVINGS = 56, 6
Answer = TypeVar("Answer")


class Grid(Generic[Answer]):
    """The values of a function on a grid that reaches a little past the axes."""

    def __init__(
        self, evaluate: Callable[[list[Point]], list[Answer]], x: Axis, y: Axis, cells: int = CELLS
    ) -> None:
        self._evaluate, self.x, self.y, self.cells = evaluate, x, y, cells
        self._known: dict[Point, Answer] = {}
        nodes = [(i, j) for i in range(-1, cells + 2) for j in range(-1, cells + 2)]
        self.answers = dict(zip(nodes, self.evaluate([self._point(node) for node in nodes])))

    def evaluate(self, points: list[Point]) -> list[Answer]:
        """The function's values. They are cached, since neighbouring regions share their border."""
        new = [point for point in dict.fromkeys(points) if point not in self._known]
        self._known.update(zip(new, self._evaluate(new)))
        return [self._known[point] for point in points]

    def outline(self, is_inside: Callable[[Answer], bool]) -> list[list[Point]]:
        """Closed loops, by marching squares. Bisection along each edge makes them smooth."""
        inside = {node for node, answer in self.answers.items() if is_inside(answer)}
        following: dict[Edge, Edge] = {}
        for i, j in product(range(-2, self.cells + 2), repeat=2):
            corners = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)]
            sides = [
                (a, b)
                for a, b in zip(corners, corners[1:] + corners[:1])
                if (a in inside) != (b in inside)
            ]
            for (a, b), (c, d) in zip(sides, sides[1:] + sides[:1]):
                if a in inside:
                    following[a, b] = d, c
        crossings = self._crossings(list(following), is_inside)
        loops = []
        while following:
            loop = [next(iter(following))]
            while loop[-1] in following:
                loop.append(following.pop(loop[-1]))
            loops.append([crossings[edge] for edge in loop])
        return loops

    def _crossings(
        self, edges: list[Edge], is_inside: Callable[[Answer], bool]
    ) -> dict[Edge, Point]:
        brackets = {edge: [self._point(edge[0]), self._point(edge[1])] for edge in edges}
        visible = [brackets[edge] for edge in edges if edge[1] in self.answers]
        for _ in range(_HALVINGS):
            middles = [_middle(*bracket) for bracket in visible]
            for bracket, middle, answer in zip(visible, middles, self.evaluate(middles)):
                bracket[not is_inside(answer)] = middle
        return {edge: _middle(*bracket) for edge, bracket in brackets.items()}

    def _point(self, node: Node) -> Point:
        u, v = (
            axis.low + (axis.high - axis.low) * i / self.cells
            for axis, i in zip((self.x, self.y), node)
        )
        return u, v


def _middle(a: Point, b: Point) -> Point:
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2


def convex_hull(points: Sequence[Point]) -> list[Point]:
    """The hull as a closed loop, by Andrew's monotone chain.

    >>> convex_hull([(0, 0), (2, 0), (1, 1), (1, 3)])
    [(0, 0), (2, 0), (1, 3), (0, 0)]
    """
    halves = []
    for ordered in (sorted(set(points)), sorted(set(points), reverse=True)):
        chain: list[Point] = []
        for x, y in ordered:
            while len(chain) > 1:
                (ax, ay), (bx, by) = chain[-2:]
                if (bx - ax) * (y - ay) > (by - ay) * (x - ax):
                    break
                chain.pop()
            chain.append((x, y))
        halves.append(chain)
    return halves[0] + halves[1][1:]

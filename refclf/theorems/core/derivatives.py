"""Derivatives. A theorem that takes one must trust this file too.

The chain rule gives the slope of the branch that ran. Where the variable is at the edge of a
branch, the statement runs twice more, with the variable a little to each side. The derivative
exists if both of those branches give the same value and the same slope.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable
from itertools import takewhile
from traceback import walk_stack
from typing import Any, cast

from .algebra import T
from .paths import ZERO, Signs, Stuck, Undefined
from .reals import Real, Run, current, exp, log, sqrt, within

_AT_AN_EDGE = "it takes a derivative at the edge of a branch, and beside it takes another course"
_HIGHEST_ORDER = 3
# For each operation, its derivative by each operand.
_RULES: dict[str, list[Callable[..., Any]]] = {
    "+": [lambda u, v: 1, lambda u, v: 1],
    "-": [lambda u, v: 1, lambda u, v: -1],
    "*": [lambda u, v: v, lambda u, v: u],
    "/": [lambda u, v: 1 / v, lambda u, v: -u / (v * v)],
    "**": [lambda u, v: v * u ** (v - 1) if v.value.c else 0, lambda u, v: u**v * log(u)],
    "exp": [exp],
    "log": [lambda u: 1 / u],
    "sqrt": [lambda u: 1 / (2 * sqrt(u))],
}


def _is_root_of_zero(y: Real) -> bool:
    operation, base, *power = y.made
    is_whole = any(not v.value.powers and isinstance(v.value.c, int) for v in power)
    return operation in ("sqrt", "**") and not is_whole and current().path.holds(base.value, ZERO)


def _slope(y: Real, x: Real, seen: dict[int, Real | None]) -> Real | None:
    """dy / dx, along the operations that made y. None if x took no part in them."""
    if y is x or not y.made:
        return Real(1) if y is x else None
    if id(y) not in seen:
        operation, *operands = y.made
        inner = [_slope(u, x, seen) for u in operands]
        if any(du is not None for du in inner) and _is_root_of_zero(y):
            current().path.end(
                Stuck("it takes a derivative through a root of zero; write it with no root")
            )
        if operation == "**" and inner[1] is not None and not operands[0] > 0:
            current().path.end(
                Stuck("it takes a derivative by the exponent of a base of 0 or less")
            )
        terms = [du * by(*operands) for du, by in zip(inner, _RULES[operation]) if du is not None]
        seen[id(y)] = sum(terms, Real(0)) if terms else None
    return seen[id(y)]


def place(run: Run) -> Hashable:
    """A name for the call that the statement is making, which is the same in each run."""
    frames = (frame for frame, _ in walk_stack(sys._getframe(1)))
    inside = takewhile(lambda frame: frame.f_code is not Run.go.__code__, frames)
    calls = tuple((frame.f_code, frame.f_lasti) for frame in inside)
    return calls, sum(cast(Any, question)[0] == calls for question in run.given)


class _Reached(BaseException):
    """A nudged run has come to the derivative that it was started for."""


class Nudged(Run):
    """The same run, with x a little to one side."""

    def __init__(self, first: Run, x: Real, side: int, goal: Hashable) -> None:
        super().__init__(first.statement, first.path)
        self.first, self.x, self.side, self.goal = first, x, side, goal

    def ask(self, question: Hashable, new: Callable[[], T]) -> T:
        if question not in self.first.given:
            self.path.end(Stuck(_AT_AN_EDGE))
        return super().ask(question, lambda: cast(T, self.first.given[question]))

    def compare(self, x: Real, symbol: str, y: Real, signs: Signs) -> bool:
        difference = x - y
        rate = None if x is y else _slope(difference, self.x, {})
        if rate is None or not self.path.holds(difference.value, ZERO):
            return super().compare(x, symbol, y, signs)
        for order in range(
            1, _HIGHEST_ORDER + 1
        ):  # the first slope that is not zero breaks the tie
            if not self.path.holds(rate.value, ZERO):
                return self.path.holds((rate * self.side**order).value, signs)
            if (rate := _slope(rate, self.x, {})) is None:  # it is a polynomial, and all zero
                return 0 in signs
        if not difference.value.names:  # numbers cannot tell an identity from a flat tie
            self.path.is_sure = False
        elif difference.value.c:
            self.path.end(Stuck("it takes a derivative after a tie that a slope does not break"))
        return 0 in signs


def derivative_in(run: Run, y: Real, x: Real) -> Real:
    here, path = place(run), run.path
    if path.has_raised:
        path.end(Stuck("it takes a derivative after it has caught an error; branch with `if`"))
    differences = [u - v for u, _, v in run.compared if u is not v]
    if any(_slope(d, x, {}) is not None and path.holds(d.value, ZERO) for d in differences):
        if isinstance(run, Nudged):
            path.end(Stuck("it takes derivatives by two reals, at a tie in each"))
        (left, rate), (right, other) = (_beside(Nudged(run, x, side, here)) for side in (-1, 1))
        if not all(path.holds(d.value, ZERO) for d in (left - y, right - y, rate - other)):
            raise Undefined("takes a derivative where there is a kink or a jump")
    else:
        found = _slope(y, x, {})
        rate = Real(0) if found is None else found
    if isinstance(run, Nudged) and here == run.goal:
        raise _Reached(y, rate)
    run.ask(here, lambda: None)
    return rate


def _beside(nudged: Nudged) -> tuple[Real, ...]:
    """y and dy / dx at this point, by the branch that x takes just beside it."""
    try:
        with within(nudged):
            nudged.go()
    except _Reached as reached:
        return reached.args
    nudged.path.end(Stuck(_AT_AN_EDGE))

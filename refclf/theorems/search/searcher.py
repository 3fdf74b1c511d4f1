"""What a path asks of the search."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction

from ..core.algebra import Exact, Formula, Monomial, Poly, as_formula, collected, product
from ..core.paths import Facts
from ..core.reals import Run
from .contradictions import combination
from .products import over
from .rows import refute_with_rows
from .scalars import refute


@contextmanager
def unwatched() -> Iterator[None]:
    """The statement is followed line by line, which would slow our own work down."""
    tracer = sys.gettrace()
    sys.settrace(None)
    try:
        yield
    finally:
        sys.settrace(tracer)


class Searcher:
    def __init__(self, tries_hard: bool = True) -> None:
        self.tries_hard = tries_hard

    def quotient(self, p: Poly, f: Poly) -> Poly | None:
        """p / f, by long division, if that leaves nothing."""
        atoms = sorted({a for m, _ in p + f for a, _ in m})

        def leading(q: Poly) -> Poly:
            return (max(q, key=lambda term: [dict(term[0]).get(a, 0) for a in atoms]),)

        ((n, d),) = leading(f)
        result: list[tuple[Monomial, Exact]] = []
        for _ in range(2 * len(p) + 2):
            if not p:
                return collected(result)
            ((m, c),) = leading(p)
            if (rest := over(m, n)) is None:
                break
            result.append((rest, Fraction(c) / d))
            p = collected(p + product(((rest, -Fraction(c) / d),), f))
        return None

    def contradiction(self, facts: Facts) -> Sequence[Formula]:
        with unwatched():
            return combination(map(as_formula, facts), facts)

    def rescue(self, run: Run) -> None:
        if self.tries_hard:
            with suppress(ZeroDivisionError):  # a step that is undefined here; giving up is sound
                (refute_with_rows if run.is_interpreted else refute)(run.path)

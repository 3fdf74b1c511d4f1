"""The search for contradictions. Nothing here is trusted: `Path` checks each step.

At each comparison it looks only for a linear combination of the facts. On a path that fails it
tries harder: the laws of exp, then products and squares, and then a few cases.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import combinations, islice

from .laws import apply_laws, learn_signs, open_questions
from .products import as_formula, completed_squares, conjugates, multiples, over, squares_of_roots
from .simplex import cancelling
from .trusted import (
    ANY,
    NEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Exact,
    Facts,
    Formula,
    Monomial,
    Path,
    Poly,
    Run,
    collected,
    possible,
    product,
    scaled,
)

_MOST_CASES = 4
_MOST_HINTS = 60
_MOST_PRODUCTS = 1500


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
            return _combination(map(as_formula, facts), facts)

    def rescue(self, run: Run) -> None:
        path = run.path
        if not self.tries_hard:
            return
        for f in [f for f, signs in path.facts.items() if signs == NONZERO][-1:]:
            path.holds(as_formula(f), POSITIVE)
        _close(path, [])
        _close_by_products(run)
        if apply_laws(path):
            _close_by_products(run)
        for x in islice(open_questions(run), _MOST_CASES):
            if not path.holds(x, POSITIVE):
                path.holds(x, ZERO)
            apply_laws(path)
            _close_by_products(run)


def _close(path: Path, products: Iterable[Formula]) -> None:
    if path.depth == len(path.trail):  # or else this failed already, on the way here
        path.close(_combination([*map(as_formula, path.facts), *products], path.facts))


def _close_by_products(run: Run) -> None:
    """By the products that the statement made, then by those that the facts suggest."""
    path = run.path
    made = {x.powers: x for x in reversed(run.values) if x.names and _is_product(x)}
    hints = [_numerator(path.simplified(x)) for x in islice(made.values(), _MOST_HINTS)]
    without_roots = [as_formula(f) * other for f, other in conjugates(path.facts)]
    learn_signs(path, hints := hints + without_roots)
    _close(path, hints)
    if path.depth == len(path.trail):
        facts = [as_formula(f) for f, signs in path.facts.items() if signs not in (ANY, NONZERO)]
        rootless = {x.expanded: possible(x, path.facts) for x in without_roots}
        squares = [*completed_squares({**path.facts, **rootless}), *squares_of_roots(path.facts)]
        _close(path, hints + squares)
        pairs = [f * g for f, g in islice(combinations(reversed(facts), 2), _MOST_PRODUCTS)]
        signed = [x for x in hints + squares if not possible(x, path.facts) >= NONZERO]
        more = islice(multiples(facts + signed, path.facts), _MOST_PRODUCTS)
        _close(path, [*hints, *squares, *pairs, *more])


def _is_product(x: Formula) -> bool:
    return sum(k for _, k in x.powers if k > 0) > 1 and any(len(f) > 1 for f, _ in x.powers)


def _numerator(x: Formula) -> Formula:
    return Formula(1, [(f, k) for f, k in x.powers if k > 0])


def _combination(candidates: Iterable[Formula], facts: Facts) -> list[Formula]:
    """Multiples of the candidates, of their monomials and of 1, that are a contradiction."""
    terms = list(_at_least_zero({x.powers: x for x in candidates}.values(), facts))
    monomials = {m: None for x, _ in terms for m, _ in x.expanded}
    terms += _at_least_zero((as_formula(((m, 1),)) for m in {(): None, **monomials}), facts)
    polys = [x.expanded if sign > 0 else scaled(x.expanded, -1) for x, sign in terms]
    strict = {j for j, (x, _) in enumerate(terms) if 0 not in possible(x, facts)}
    weights = cancelling(polys, strict)
    return [terms[j][0] * Formula(terms[j][1] * weight) for j, weight in weights.items()]


def _at_least_zero(candidates: Iterable[Formula], facts: Facts) -> Iterator[tuple[Formula, int]]:
    """Each that is known not to change sign, with the sign that makes it at least zero."""
    for x in candidates:
        signs = possible(x, facts)
        if not signs & NEGATIVE:
            yield x, 1
        if not signs & POSITIVE:
            yield x, -1

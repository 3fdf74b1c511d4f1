"""Finding multiples of the facts, and of their products, that add up to a contradiction."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations, islice

from ..core.algebra import Formula, as_formula, scaled
from ..core.paths import ANY, NEGATIVE, NONZERO, POSITIVE, Facts, Path, possible
from .laws import learn_signs
from .products import (
    completed_squares,
    conjugates,
    factorings,
    multiples,
    squares_of_pairs,
    squares_of_roots,
)
from .simplex import cancelling

_MOST_HINTS = 60
_MOST_PRODUCTS = 1500


def close(path: Path, products: Iterable[Formula] = ()) -> None:
    if path.depth == len(path.trail):  # or else this failed already, on the way here
        path.close(combination([*map(as_formula, path.facts), *products], path.facts))


def close_by_products(path: Path, tries_hard: bool = True) -> None:
    """By the products that the statement made, then by squares, and then by any of the facts."""
    seen = [*path.values, *(x for x, _ in path.decisions)]
    made = {x.powers: x for x in reversed(seen) if x.names and _is_product(x)}
    hints = [_numerator(path.simplified(x)) for x in islice(made.values(), _MOST_HINTS)]
    divisors = list({f: None for x in [*map(as_formula, path.facts), *hints] for f, _ in x.powers})
    latest = [f for f, signs in path.facts.items() if signs != ANY and len(f) > 2][-2:]
    hints += [x for f in latest for x in factorings(f, divisors[:_MOST_HINTS])]
    without_roots = [as_formula(f) * other for f, other in conjugates(path.facts)]
    learn_signs(path, hints := hints + without_roots)
    close(path, hints)
    if path.depth == len(path.trail):
        facts = [as_formula(f) for f, signs in path.facts.items() if signs not in (ANY, NONZERO)]
        rootless = {x.expanded: possible(x, path.facts) for x in without_roots}
        squares = [*completed_squares({**path.facts, **rootless}), *squares_of_roots(path.facts)]
        squares += [x for f in path.facts if path.facts[f] != ANY for x in squares_of_pairs(f)]
        close(path, hints + squares)
        if not tries_hard:
            return
        pairs = [f * g for f, g in islice(combinations(reversed(facts), 2), _MOST_PRODUCTS)]
        signed = [x for x in hints + squares if not possible(x, path.facts) >= NONZERO]
        more = islice(multiples(facts + signed, path.facts), _MOST_PRODUCTS)
        close(path, [*hints, *squares, *pairs, *more])


def _is_product(x: Formula) -> bool:
    return sum(k for _, k in x.powers if k > 0) > 1 and any(len(f) > 1 for f, _ in x.powers)


def _numerator(x: Formula) -> Formula:
    return Formula(1, [(f, k) for f, k in x.powers if k > 0])


def combination(candidates: Iterable[Formula], facts: Facts) -> list[Formula]:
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

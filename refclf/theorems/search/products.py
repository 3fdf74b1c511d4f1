"""Products and squares that may help to close a path. They are guesses, and need no trust."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, islice

from ..core.algebra import (
    ALGEBRA,
    Atom,
    Exact,
    Formula,
    Monomial,
    Poly,
    as_formula,
    collected,
    of_atom,
    product,
    scaled,
)
from ..core.paths import ANY, NEGATIVE, NONZERO, POSITIVE, ZERO, Facts, possible


def over(m: Monomial, n: Monomial) -> Monomial | None:
    """m / n, if that is a monomial."""
    powers = dict(m)
    if any(powers.get(atom, 0) < k for atom, k in n):
        return None
    return collected([*m, *((atom, -k) for atom, k in n)])


def atoms_of(facts: Facts, function: str) -> list[Atom]:
    return list({a: None for f in facts for m, _ in f for a, _ in m if a.function == function})


def multiples(terms: Sequence[Formula], facts: Facts) -> Iterator[Formula]:
    """Each term times a monomial that gives it a monomial of another, if the sign stays known."""
    targets = list({m: None for x in terms for m, _ in x.expanded})
    equations = [x for x in terms if possible(x, facts) == ZERO]
    seen = set()
    for _ in range(3):  # an equation may have to be used again on what it leaves
        found = []
        for x in terms:
            for factor in (over(m, n) for n, _ in x.expanded for m in targets):
                if factor and (x.powers, factor) not in seen:
                    seen.add((x.powers, factor))
                    multiple = x * as_formula(((factor, 1),))
                    if not possible(multiple, facts) >= NONZERO:
                        found.append(multiple)
                        yield multiple
        terms, targets = equations, list({m: None for x in found for m, _ in x.expanded})


def completed_squares(facts: Facts) -> Iterator[Formula]:
    """Where a fact says that p <= 0, the squares that completing the square finds in p."""
    for f, signs in facts.items():
        for sign, other in ((1, POSITIVE), (-1, NEGATIVE)):
            if not signs & other:
                yield from _squares_in(scaled(f, sign))


def _squares_in(p: Poly) -> Iterator[Formula]:
    for _ in p:
        squares = [(root, c) for m, c in p if c > 0 and (root := _root(m))]
        if not squares:
            return
        root, c = max(squares, key=lambda square: sum(k for _, k in square[0]))
        crossed = [(n, d) for m, d in p if (n := over(m, root)) is not None and n != root]
        inside = collected([(root, 1), *((n, Fraction(d) / (2 * c)) for n, d in crossed)])
        yield Formula.of(inside) ** 2
        p = collected(p + scaled(product(inside, inside), -c))


def _root(m: Monomial) -> Monomial | None:
    if any(k % 2 and atom.function != "exp" for atom, k in m):
        return None
    return collected((atom, Fraction(k, 2)) for atom, k in m)


def squares_of_roots(facts: Facts) -> Iterator[Formula]:
    """(sqrt u - sqrt v)^2 and the like, which hide their squares. So too for e^u = (e^(u/2))^2."""
    roots = [of_atom(atom) for atom in atoms_of(facts, "sqrt")]
    for f in facts:
        powers = [m for m, _ in f if m and all(atom.function == "exp" for atom, _ in m)]
        halves = [as_formula(((_root(m) or (), 1),)) for m in powers[:4]]
        yield from ((u - v) ** 2 for u, v in combinations([Formula(1), *halves], 2))
    yield from ((u - v) ** 2 for u, v in combinations([Formula(1), *roots], 2))


def conjugates(facts: Facts) -> Iterator[tuple[Poly, Formula]]:
    """Each fact about a + b sqrt(u), with a - b sqrt(u). Their product has no such root."""
    for f in [f for f, signs in facts.items() if signs != ANY][-4:]:
        for root in atoms_of({f: facts[f]}, "sqrt")[:1]:
            yield f, Formula.of(collected((m, -c if root in dict(m) else c) for m, c in f))


def square_root(p: Poly) -> Poly | None:
    """The q for which p is a multiple of q^2, if there is one."""
    atoms = sorted({a for m, _ in p for a, _ in m})

    def leading(q: Poly) -> tuple[Monomial, Exact]:
        return max(q, key=lambda term: [dict(term[0]).get(a, 0) for a in atoms])

    m, c = leading(p)
    if (first := _root(m)) is None:
        return None
    p, root = scaled(p, 1 / Fraction(c)), collected([(first, 1)])
    for _ in p:
        if not (rest := collected(p + scaled(product(root, root), -1))):
            return root
        m, c = leading(rest)
        if (n := over(m, first)) is None:
            break
        root = collected([*root, (n, Fraction(c) / 2)])
    return None


def factorings(f: Poly, divisors: Iterable[Poly]) -> Iterator[Formula]:
    """f as a product of some of the divisors, a square and what is left."""
    found = Formula(1)
    for d in divisors:
        while 1 < len(d) <= len(f) and d != f and (q := ALGEBRA.meter.quotient(f, d)):
            f, found = q, found * as_formula(d)
    if len(f) > 2 and (root := square_root(f)):
        yield found * Formula.of(root) ** 2
    elif found.powers:
        yield found * Formula.of(f)
        yield from (found * square for s in (1, -1) for square in _squares_in(scaled(f, s)))


def squares_of_pairs(f: Poly) -> Iterator[Formula]:
    """(a + b)^2 and (a - b)^2, where f has multiples of a^2, b^2 and a b."""
    squared = {a for m, _ in f for a, k in m if k == 2 and not a.function}
    crossed = ([a for a, k in m if k == 1 and a in squared] for m, _ in f)
    for a, b in islice(dict.fromkeys(pair for m in crossed for pair in combinations(m, 2)), 6):
        yield from ((of_atom(a) + of_atom(b)) ** 2, (of_atom(a) - of_atom(b)) ** 2)

"""How to refute a path by the rules for real numbers, from the cheapest way to the dearest."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations, islice

from ..core.algebra import Atom, Formula, Poly, as_formula, of_atom
from ..core.paths import (
    ANY,
    AT_LEAST_ZERO,
    NONZERO,
    POSITIVE,
    ZERO,
    Impossible,
    Path,
    Signs,
    Stuck,
    Undefined,
)
from ..core.reals import current
from ..core.rules import compare_squares, mean_value
from ..core.runs import rule_out
from .contradictions import close, close_by_products
from .laws import apply_laws, exponent, open_questions
from .products import atoms_of, factorings

_MOST_CASES = 4
_MOST_SQUARINGS = 3
_MOST_VARIABLES = 3  # in which to try the mean value theorem
_TRIAL = 150_000  # steps, for a way that may lead nowhere


def refute(path: Path, slopes: int = 2) -> None:
    """`slopes` is how many times over it may use the mean value theorem."""
    failing = path.decisions[:-3:-1]
    goals = [x for x, _ in failing]
    for f in [f for f, signs in path.facts.items() if signs == NONZERO][-1:]:
        path.holds(as_formula(f), POSITIVE)
    close(path)
    close_by_products(path)
    if goals and atoms_of({path.simplified(goals[0]).expanded: ANY}, "sqrt"):
        rule_out(partial(_square_away_roots, goals[0]), 2 * _TRIAL)
    rule_out(because_exp_rises, _TRIAL // 2)
    for goal, signs in [(path.simplified(x), signs) for x, signs in failing if slopes]:
        for name, a in islice(_zeros_of(goal, path), _MOST_VARIABLES):
            rule_out(partial(_by_slope, goal, name, a, ANY - signs, slopes), slopes * _TRIAL)
    if apply_laws(path):
        close_by_products(path)
    for x in islice(open_questions(path), _MOST_CASES):
        if not path.holds(x, POSITIVE):
            path.holds(x, ZERO)
        apply_laws(path)
        close_by_products(path)


def because_exp_rises() -> None:
    path = current().path
    goal = path.simplified(path.decisions[-1][0]) if path.decisions else Formula(0)
    for x in [x for f, _ in goal.powers for x in islice(factorings(f, path.facts), 1)]:
        path.holds(x, POSITIVE)  # so that each factor has a sign of its own
        close(path, [x])
    if apply_laws(path, with_tangents=False):
        close_by_products(path, tries_hard=False)


def _square_away_roots(x: Formula) -> None:
    """Write x as a - b, with a root in a alone, and compare the squares. And so on."""
    path = current().path
    for _ in range(_MOST_SQUARINGS):
        f = path.simplified(x).expanded
        if not (roots := atoms_of({f: ANY}, "sqrt")):
            break
        root = max(roots, key=len)
        a = Formula.of(tuple((m, c) for m, c in f if root in dict(m)))
        b = a - Formula.of(f)
        if not path.holds(a, AT_LEAST_ZERO):
            a, b = a * Formula(-1), b * Formula(-1)
        compare_squares(path, a, b)
        x = Formula.of((a**2).expanded) - Formula.of((b**2).expanded)
    close_by_products(path)


def _by_slope(x: Formula, name: Atom, a: Formula, hoped: Signs, slopes: int) -> None:
    path = current().path
    refute(path, slopes - 1 if mean_value(path, x, name, a, hoped) else 0)


def _zeros_of(x: Formula, path: Path) -> Iterator[tuple[Atom, Formula]]:
    """Names, each with a value at which x is zero whatever the others are."""
    arguments = list(dict.fromkeys(u for f, _ in x.powers for u in _arguments(f) if u.names))
    gaps = [gap for u, v in combinations(arguments[:5], 2) for gap in (u - v, u + v)]
    seen = set()
    for gap in [*gaps, *arguments, *(u - Formula(1) for u in arguments)]:
        for f in (f for f, k in gap.powers if k > 0):
            for name in sorted(Formula.of(f).names, reverse=True):
                c = dict(f).get(((name, 1),))
                a = of_atom(name) - Formula.of(f) * Formula(c) ** -1 if c else of_atom(name)
                if name not in a.names and name not in seen and _is_zero_at(x, name, a, path):
                    seen.add(name)
                    yield name, a


def _arguments(f: Poly) -> Iterator[Formula]:
    """What stands inside an exp or a log."""
    exponents = list(dict.fromkeys(exponent(m) for m, _ in f))
    yield from (u - v for u, v in combinations(exponents[:4], 2))
    for atom in atoms_of({f: ANY}, "log"):
        inside = [u for g, _ in atom.argument.powers for u in _arguments(g)]
        yield from inside or [atom.argument]


def _is_zero_at(x: Formula, name: Atom, a: Formula, path: Path) -> bool:
    """On a scratch path, since a log asks for the sign of what is in it."""
    scratch = path.branch(_TRIAL, [])
    try:
        return not scratch.substituted(x, {name: a}).c
    except (ZeroDivisionError, Undefined, Impossible, Stuck):
        return False

"""Where to use the laws of exp, and which cases to try. These are guesses, and need no trust."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import combinations, islice

from ..core.algebra import Exact, Formula, Monomial, as_formula, of_atom
from ..core.paths import ANY, NONZERO, Facts, Path, known, possible
from ..core.rules import enclose, exp_is_convex, exp_rises
from .products import atoms_of, conjugates, factorings

_MOST_PAIRS = 30
_LATEST = 3  # facts, to which a quick try keeps


def learn_signs(path: Path, formulas: Iterable[Formula]) -> None:
    """Find what the facts say of each factor. This opens no case."""
    for f in {f: None for x in formulas for f, _ in x.powers}:
        if known(f, path.facts) == ANY and as_formula(f).names.isdisjoint(path.solved):
            path.split(f, ANY)


def apply_laws(path: Path, with_tangents: bool = True) -> bool:
    """Whether the facts have any function for the laws to be about."""
    if not any(atoms_of(path.facts, function) for function in ("exp", "log", "sqrt")):
        return False
    latest = dict([item for item in path.facts.items() if item[1] != ANY][-_LATEST:])
    for _ in range(1 + with_tangents):  # e^f has new powers of e in it
        for x in list(_worth_raising(path.facts)):
            exp_rises(path, x)
    for x in _differences(path.facts if with_tangents else latest):
        x = _factored(x, path.facts)
        learn_signs(path, [x, path.exp(x) - Formula(1)])
        exp_rises(path, x)
        if with_tangents:
            exp_is_convex(path, x)
            exp_is_convex(path, x * Formula(-1))
    for function, c in list(_constants(path.facts)):
        enclose(path, function, c)
    return True


def open_questions(path: Path) -> Iterator[Formula]:
    """Formulas whose sign is worth taking case by case, the likeliest first."""
    asked = set()
    while True:
        facts = {f: signs for f, signs in path.facts.items() if signs != ANY}
        unequal = [as_formula(f) for f in reversed(facts) if facts[f] == NONZERO]
        in_use = {atom for f in facts for m, _ in f if len(m) > 1 for atom, _ in m}
        factors = [of_atom(atom) for atom in sorted(in_use)]
        questions = [*(x for _, x in conjugates(facts)), *_differences(facts), *unequal, *factors]
        x = next((x for x in questions if x.powers not in asked and _is_open(x, facts)), None)
        if x is None:
            return
        asked.add(x.powers)
        yield x


def _is_open(x: Formula, facts: Facts) -> bool:
    return len(possible(x, facts)) > 1


def exponent(m: Monomial) -> Formula:
    """The u for which e^u is the part of the monomial that is a power of e."""
    return sum((a.argument * Formula(k) for a, k in m if a.function == "exp"), Formula(0))


def _worth_raising(facts: Facts) -> Iterator[Formula]:
    """Facts that are sums of logs, and of what stands in some exp."""
    inside = {m for atom in atoms_of(facts, "exp") for m, _ in atom.argument.expanded}
    for f, signs in facts.items():
        logs = [c for m, c in f if len(m) == 1 and m[0][0].function == "log" and m[0][1] == 1]
        if signs == ANY or not all(-12 <= c <= 12 for c in logs):
            continue
        if logs:
            yield as_formula(f)
        elif all(not m or m in inside for m, _ in f):
            yield as_formula(f) * Formula(next(c for m, c in f if m)) ** -1


def _differences(facts: Facts) -> list[Formula]:
    """u - v, for e^u and e^v in one fact or for two logs; and each u, and each log, alone."""
    facts = {f: signs for f, signs in facts.items() if signs != ANY}
    logs = [of_atom(atom) for atom in atoms_of(facts, "log")]
    groups = [[exponent(m) for m, _ in f] for f in reversed(facts)]
    singles = [x for group in groups for x in group] + logs
    pairs = (u - v for group in [*groups, logs] for u, v in combinations(group, 2))
    # log(a + b) - log a, and log u + log 2, are logs that may be near 0.
    for atom, x in zip(atoms_of(facts, "log"), logs):
        singles += [x - exponent(m) for m, _ in atom.argument.expanded]
        singles += [x + other for other in logs if not other.names]
    found = {(x.powers, abs(x.c)): x for x in [*singles, *pairs] if x.names}
    return list(islice(found.values(), _MOST_PAIRS))


def _constants(facts: Facts) -> Iterator[tuple[str, Exact]]:
    for f in facts:
        for atom, k in (power for m, _ in f for power in m):
            if atom.function in ("exp", "log", "sqrt") and not atom.argument.powers:
                c = atom.argument.c * (k if atom.function == "exp" else 1)
                if -1000 < c < 1000 or atom.function != "exp":
                    yield atom.function, c


def _factored(x: Formula, facts: Facts) -> Formula:
    """x, with any factor that the facts speak of taken out."""
    for f, k in x.powers:
        if k == 1 and (found := next(factorings(f, facts), None)):
            x *= found * Formula(1, [(f, -1)]) * Formula(Fraction(f[0][1]) / found.expanded[0][1])
    return x

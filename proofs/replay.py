"""A second opinion. With z3 installed, it must confirm each contradiction that a test accepts.

z3 gets the facts that the contradiction names, with each atom as a free real, and not the sum
that shows it. It must find that no reals meet them.
"""

from math import lcm, prod

from refclf.theorems.core import paths
from refclf.theorems.search.searcher import unwatched


def used_facts(terms, facts):
    return frozenset((f, facts[f]) for term in terms for f, _ in term.powers if f in facts)


def atoms_in(polys):
    found = {atom for f in polys for m, _ in f for atom, _ in m}
    roots = [f for atom in found if atom.function == "sqrt" for f, _ in atom.argument.powers]
    return found | (atoms_in(roots) if roots else set())


def conditions(facts, are_powers_free):
    """The facts for z3. Taking each power of e as a real of its own can only weaken them."""
    import z3

    roots = [atom for atom in atoms_in([f for f, _ in facts]) if atom.function == "sqrt"]
    polys = [f for f, _ in facts] + [f for root in roots for f, _ in root.argument.powers]
    powers = {power for f in polys for m, _ in f for power in m} | {(root, 1) for root in roots}

    def power(atom, k):
        if atom.function == "exp" and are_powers_free:
            return z3.Real(f"{atom} ^ {k}")
        # Only exp has powers that are not whole. Its variable is then a root of it.
        whole = int(k * lcm(*(j.denominator for other, j in powers if other == atom)))
        return prod([z3.Real(str(atom))] * whole)

    def value(f):
        return z3.Sum([prod((power(*p) for p in m), start=z3.RealVal(c)) for m, c in f])

    yield from (power(atom, k) > 0 for atom, k in powers if atom.function in ("exp", "sqrt"))
    for root in roots:
        yield power(root, 2) == prod(value(f) for f, _ in root.argument.powers) * root.argument.c
    for f, signs in facts:
        yield z3.Or([{-1: value(f) < 0, 0: value(f) == 0, 1: value(f) > 0}[s] for s in signs])


def is_unsatisfiable(facts):
    import z3

    for are_powers_free in (True, False):
        for solver in (z3.SimpleSolver(), z3.SolverFor("QF_NRA")):
            solver.set(timeout=20_000)  # so that it cannot hang
            if (answer := solver.check(list(conditions(facts, are_powers_free)))) != z3.unknown:
                break
        if answer == z3.unsat:
            return True
    return False


class Replay:
    """Collects the contradictions that are accepted, each once."""

    def __init__(self):
        self.seen, self.waiting, self.accepts = set(), [], paths.is_contradiction

    @unwatched()  # or the prover would follow these lines as part of the statement
    def __call__(self, terms, facts):
        is_accepted = self.accepts(terms, facts)
        if is_accepted and (used := used_facts(terms, facts)) not in self.seen:
            self.seen.add(used)
            self.waiting.append(used)
        return is_accepted

    def unconfirmed(self):
        waiting, self.waiting = self.waiting, []
        return [facts for facts in waiting if not is_unsatisfiable(facts)]

"""A second opinion. With z3 installed, it must confirm each contradiction that a test accepts.

z3 gets the facts that the contradiction names, with each atom as a free real, and not the sum
that shows it. It must find that no reals meet them. Whether it finishes can hang on their order, so
where it runs out of time it checks the sum instead.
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


def translation(polys, are_powers_free):
    """A function from a polynomial to z3's form of it, and what is known of the atoms.

    Taking each power of e as a real of its own can only weaken the facts.
    """
    import z3

    roots = [atom for atom in atoms_in(polys) if atom.function == "sqrt"]
    polys = polys + [f for root in roots for f, _ in root.argument.powers]
    powers = {power for f in polys for m, _ in f for power in m} | {(root, 1) for root in roots}

    def power(atom, k):
        if atom.function == "exp" and are_powers_free:
            return z3.Real(f"{atom} ^ {k}")
        # Only exp has powers that are not whole. Its variable is then a root of it.
        whole = int(k * lcm(*(j.denominator for other, j in powers if other == atom)))
        return prod([z3.Real(str(atom))] * whole)

    def value(f):
        return z3.Sum([prod((power(*p) for p in m), start=z3.RealVal(c)) for m, c in f])

    known = [power(atom, k) > 0 for atom, k in powers if atom.function in ("exp", "sqrt")]
    for root in roots:
        square = prod(value(f) for f, _ in root.argument.powers) * root.argument.c
        known.append(power(root, 2) == square)
    return value, known


def signs_of(facts, value):
    import z3

    return [
        z3.Or([{-1: value(f) < 0, 0: value(f) == 0, 1: value(f) > 0}[s] for s in signs])
        for f, signs in facts
    ]


def have_no_solution(conditions):
    """None if z3 runs out of time."""
    import z3

    for solver in (z3.SimpleSolver(), z3.SolverFor("QF_NRA")):
        solver.set(timeout=5_000)
        if (answer := solver.check(conditions)) != z3.unknown:
            return answer == z3.unsat
    return None


def is_unsatisfiable(facts):
    """None if z3 runs out of time."""
    for are_powers_free in (True, False):
        value, known = translation([f for f, _ in facts], are_powers_free)
        if answer := have_no_solution(known + signs_of(facts, value)):
            break
    return answer


def is_an_impossible_sum(terms, facts):
    """Whether the terms add up to zero, though the signs of their factors make the sum positive."""
    import z3

    def total(value):
        factors = [[value(f) for f, k in term.powers for _ in range(int(k))] for term in terms]
        return z3.Sum([prod(fs, start=z3.RealVal(term.c)) for fs, term in zip(factors, terms)])

    def free(f):
        return z3.Real(str(f))

    polys = [f for term in terms for f, _ in term.powers]
    value, known = translation(polys, are_powers_free=False)
    signs = signs_of(facts, free)
    signs += [free(f) > 0 for f in polys if have_no_solution([*known, value(f) <= 0])]
    is_zero = have_no_solution([*known, total(value) != 0])
    return is_zero and have_no_solution([*signs, total(free) <= 0])


def is_confirmed(terms, facts):
    answer = is_unsatisfiable(facts)
    return is_an_impossible_sum(terms, facts) if answer is None else answer


class Replay:
    """Collects the contradictions that are accepted, each once."""

    def __init__(self):
        self.seen, self.waiting, self.accepts = set(), [], paths.is_contradiction

    @unwatched()  # or the prover would follow these lines as part of the statement
    def __call__(self, terms, facts):
        is_accepted = self.accepts(terms, facts)
        if is_accepted and (used := used_facts(terms, facts)) not in self.seen:
            self.seen.add(used)
            self.waiting.append((terms, used))
        return is_accepted

    def unconfirmed(self):
        waiting, self.waiting = self.waiting, []
        return [facts for terms, facts in waiting if not is_confirmed(terms, facts)]

"""The rules for "each row" and "some row". Columns and classes go the same way.

What holds for each row is kept as a `Law`, and may be used at any index. What holds for some row is
assumed of a new index, its witness. There is at least one row, and two indices may be the same row.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NoReturn, cast

from ..core.algebra import Formula, T, as_atom, of_atom
from ..core.paths import (
    ANY,
    AT_LEAST_ZERO,
    NEGATIVE,
    POSITIVE,
    ZERO,
    Case,
    Impossible,
    Law,
    Path,
    Reason,
    Stuck,
    Unproved,
    possible,
)
from ..core.reals import current
from ..core.rules import has_no_pole
from ..core.runs import branches, is_ruled_out, refutation
from .sums import (
    ONE,
    PLURALS,
    Index,
    Node,
    Renaming,
    added,
    binding,
    can_be_renamed,
    free,
    is_total,
    nodes,
    renamed,
    size,
    total,
)
from .terms import TRUE, Choice, Term, as_number, merged, new_index, term_at

SUPPOSED = "supposed"


def refuse(reason: str) -> NoReturn:
    current().path.end(Stuck(reason))


def open_indices() -> tuple[Index, ...]:
    """Those of the loops that the statement is inside."""
    return cast("tuple[Index, ...]", current().path.indices)


def witness(kind: str) -> Index:
    return new_index(kind, open_indices())


def count_from_one(kind: str) -> None:
    for x, signs in (size(kind), POSITIVE), (size(kind) - ONE, AT_LEAST_ZERO):
        current().path.assume(x, signs, Reason(f"there is at least one {kind}"))


def surviving(action: Callable[[], T]) -> list[tuple[Path, T | None]]:
    """The branches of an action that reals can take. It must fail on none of them."""
    run = current()

    def guarded() -> T:
        try:
            return action()
        except Exception as error:
            run.path.ended = None
            conditions = dict(run.path.facts)
            run.path.end(Impossible() if is_ruled_out(run, error) else Unproved(error, conditions))

    found = []
    for branch, result in branches(guarded, run.path.budget - run.path.spent):
        if isinstance(branch.ended, Stuck):
            run.path.end(branch.ended)
        found.append((branch, result))
    return found


def for_each(kind: str, body: Callable[[Index], Term]) -> tuple[Index, Term]:
    """Run a loop's body at a new index, on all of its branches, and return its value there."""
    path, i = current().path, new_index(kind)
    start, laws = len(path.decisions), len(path.laws)

    def turn() -> Term:
        branch = current().path
        branch.indices += (i,)
        for law in filter(_is_a_sign, branch.laws):
            if cast(Index, law.at).kind == kind:
                use(law, i)
        del branch.decisions[start:]
        branch.has_assumed = False
        return body(i)

    def explore() -> list[tuple[Term, Law | None, frozenset[str]]]:
        found = surviving(turn)
        if not (passed := [(b, cast(Term, value)) for b, value in found if not b.ended]):
            return []
        path.taken = path.taken.union(*(b.taken for b, _ in found))
        term = merged([(b.decisions[start:], value) for b, value in passed])
        cases = {
            Case(tuple(dict.fromkeys(b.decisions[start:])), b.laws[laws:]): 0 for b, _ in passed
        }
        is_news = len(passed) < len(found) or any(b.has_assumed for b, _ in passed)
        return [(term, Law(i, tuple(cases)) if is_news else None, path.taken)]

    term, law, path.taken = path.choose(("for each", i), explore)
    if law:
        _adopt(law)
    return i, term


def _is_a_sign(law: Law) -> bool:
    """Whether it only gives reals their signs, as `positive` does. That opens no case."""
    case, *others = law.cases
    return (
        not others
        and all(
            len(x.powers) == 1 and as_atom(x.powers[0][0]) and not any(n.parts for n in nodes(x))
            for x, _ in case.decisions
        )
        and not case.laws
    )


def _adopt(law: Law) -> None:
    path = current().path
    path.has_assumed = True
    i = cast(Index, law.at)
    peers = [old for old in path.laws if cast(Index, old.at).kind == i.kind]
    if all(law_at(old, {cast(Index, old.at): i}).cases != law.cases for old in peers):
        path.laws += (law,)


def law_at(law: Law, names: Renaming) -> Law:
    def case_at(case: Case) -> Case:
        kept = [(x, signs) for x, signs in case.decisions if can_be_renamed(x, names)]
        decisions = tuple((renamed(x, names), signs) for x, signs in kept)
        return Case(decisions, tuple(law_at(inner, names) for inner in case.laws))

    return Law(law.at, tuple(map(case_at, law.cases)), law.reason)


def use(law: Law, i: Index) -> None:
    """What holds for each row holds for this one."""
    path, at = current().path, cast(Index, law.at)
    if at.kind == i.kind:
        cases = law_at(law, {at: i}).cases
        reason = law.reason or Reason(f"known of each {i.kind}")
        reason = reason._replace(choice=path.depth if cases[1:] else None)
        case = cases[path.choose((at, i), lambda: range(len(cases)))]
        for x, signs in case.decisions:
            path.assume(x, signs, reason)
        path.laws += case.laws


def decided(verdict: Term) -> Term:
    while isinstance(verdict, Choice):
        holds = current().path.holds(verdict.test, verdict.signs)
        verdict = verdict.then if holds else verdict.otherwise
    return verdict


def exception_to(i: Index, verdict: Term) -> Index | None:
    """A witness at which the verdict is false. None if it is true at every i."""
    path = current().path

    def require(j: Index, answer: bool) -> Term:
        if (decided(term_at(verdict, {i: j})) == TRUE) != answer:
            current().path.end(Impossible())
        return TRUE

    if verdict == TRUE:
        return None
    if path.holds(binding("#count", [i], ONE - as_number(verdict)), POSITIVE):
        require(j := witness(i.kind), False)
        return j
    for_each(i.kind, lambda j: require(j, True))
    return None


def sum_of(i: Index, term: Formula) -> Formula:
    path, result = current().path, total(i, term)
    path.sums.append((i, term))
    if term.c > 0 and all(k % 2 == 0 for _, k in term.powers):
        path.assume(result, AT_LEAST_ZERO, Reason("a sum of squares"))
    return result


def is_zero_for_each(i: Index, term: Formula) -> bool:
    """It is, exactly if the sum of its squares is zero."""
    if current().path.holds(length := sum_of(i, term**2), POSITIVE):
        return False
    if term.c:
        _adopt(Law(i, (Case(((term, ZERO),)),), Reason("the sum of its squares is 0", (length,))))
    return True


# What a search may do, besides `use`.


def add_up(i: Index, parts: Sequence[Formula], tactic: Callable[[], object], budget: int) -> bool:
    """The parts make up a term. If the tactic shows that no term is negative, the sum of the terms
    is at least 0, and at least each."""
    path, term, result = current().path, added(parts), added(total(i, part) for part in parts)

    def some_term_is_negative() -> None:
        names, branch = {i: witness(i.kind)}, current().path
        if all(has_no_pole(branch, renamed(part, names)) for part in parts):
            branch.assume(renamed(term, names), NEGATIVE, Reason(SUPPOSED))
        tactic()

    if proof := refutation(some_term_is_negative, budget):
        reason = Reason(f"it holds term by term, over the {PLURALS[i.kind]}", (term,), proof=proof)
        path.assume(result, AT_LEAST_ZERO, reason)
        bounds = (term, AT_LEAST_ZERO), (result - term, AT_LEAST_ZERO)
        reason = Reason("no term of the sum is negative, so none is above it", proof=proof)
        _adopt(Law(i, (Case(bounds),), reason))
    return bool(proof)


def add_up_squares(indices: Sequence[Index], root: Formula) -> None:
    result = root**2
    for i in indices:
        result = total(i, result)
    if is_total(root):
        current().path.assume(result, AT_LEAST_ZERO, Reason("a sum of the squares of {}", (root,)))


def add_up_zeros(law: Law, factor: Formula) -> None:
    """If a law makes something zero at each index, the sum of its multiples is zero."""
    i, (case, *others) = cast(Index, law.at), law.cases
    if not others and is_total(factor):
        for x in [x for x, signs in case.decisions if signs == ZERO]:
            reason = Reason(
                f"{{}} is 0 in each {i.kind}", (x, *(law.reason.needs if law.reason else ()))
            )
            current().path.assume(total(i, x * factor), ZERO, reason)


def bound_below(atom: Node, i: Index) -> None:
    """A minimum is at most each term."""
    if atom.head == "#min" and atom.bound[0].kind == i.kind:
        gap = renamed(atom.parts[0], {atom.bound[0]: i}) - of_atom(atom)
        current().path.assume(gap, AT_LEAST_ZERO, Reason("a minimum is at most each term"))


def unfold(atom: Node) -> None:
    """Use the definition of a node."""
    path, value = current().path, of_atom(atom)
    if atom.head == "#if":
        test, then, otherwise = atom.parts
        if _has_open_factors(simple := path.simplified(test)):  # one question, and not several
            test = Formula(1, [(simple.expanded, 1)])
        arm = then if path.holds(test, atom.signs) else otherwise
        path.define(atom, arm, Reason("its value in this case", (test,)))
    elif atom.head == "#min":
        term = renamed(atom.parts[0], {atom.bound[0]: (i := witness(atom.bound[0].kind))})
        path.define(atom, term, Reason(f"the minimum is at some {i.kind}"))
    elif atom.head == "#same":
        is_same = path.holds(value, POSITIVE)
        path.define(atom, Formula(int(is_same)), Reason("it is 0 or 1", (value,)))


def _has_open_factors(x: Formula) -> bool:
    signs = [possible(Formula(1, [power]), current().path.facts) for power in x.powers]
    return all(k > 0 for _, k in x.powers) and signs.count(ANY) > 1


def identify(atom: Node, others: Sequence[Node]) -> None:
    """Where two indices are the same, one may stand for the other."""
    path = current().path
    if atom.head == "#same" and path.holds(of_atom(atom), POSITIVE):
        old, new = sorted(atom.indices, key=lambda i: (len(i), i), reverse=True)
        reason = Reason(f"they are one {old.kind}", (of_atom(atom),))
        for other in others:
            if old in free(of_atom(other)):
                path.define(other, renamed(of_atom(other), {old: new}), reason)

"""Which rules for rows, columns and classes to use on a path that fails, and at which indices.

The last few comparisons are the goal. What is known of each row is used at the goal's rows. Then
come the cases, and last of all the sums and minima, which lead to the same search at a new row.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import combinations, islice
from typing import cast

from ..any_size.quantifiers import (
    SUPPOSED,
    add_up,
    add_up_squares,
    add_up_zeros,
    bound_below,
    identify,
    is_zero_for_each,
    unfold,
    use,
    witness,
)
from ..any_size.sums import LETTERS, ONE, Index, Node, free, is_a_count, nodes, renamed, total
from ..any_size.terms import new_index
from ..core.algebra import Formula, of_atom
from ..core.paths import ANY, NONZERO, POSITIVE, ZERO, Law, Path, Reason, Signs, possible
from ..core.reals import current
from ..core.runs import refutation, rule_out
from .contradictions import close, close_by_products
from .laws import learn_signs
from .rewriting import as_one_sum, is_sum_over, recorded, roots_of_squares, vectors_in
from .scalars import because_exp_rises, refute

_DEPTH = 2  # of sums and minima that may be opened, one inside another
_TRIAL = 400_000  # steps for each level of that
_MOST_CASES = 14
_MOST_VECTORS = 8


def refute_with_rows(path: Path, depth: int = _DEPTH) -> None:
    _Search(path, depth).refute()


def _at_depth(depth: int) -> None:
    refute_with_rows(current().path, depth)


def show_termwise(x: Formula, signs: Signs) -> None:
    path = current().path
    for sign in (sign for sign in (1, -1) if -sign not in signs):
        for i, parts in _as_sums(x * Formula(sign), path):
            if add_up(i, parts, partial(_at_depth, _DEPTH - 1), 10 * _TRIAL):
                learn_signs(path, [path.simplified(x)])
                if -sign not in possible(path.simplified(x), path.facts):
                    break


def show_at_a_minimum(x: Formula, signs: Signs, value: Formula) -> None:
    def opposite() -> None:
        current().path.assume(x, ANY - signs, Reason(SUPPOSED))
        _attain([atom for atom in nodes(value) if atom.head == "#min"], [x], _DEPTH - 1)

    if proof := refutation(opposite, 10 * _TRIAL):
        current().path.assume(x, signs, Reason("whichever row gives the minimum", proof=proof))


def _attain(minima: list[Node], goals: list[Formula], depth: int) -> None:
    search = _Search(current().path, depth)
    for atom in minima:
        unfold(atom)
    search.goals = [*map(search.path.simplified, goals), *search.goals, *map(of_atom, minima)]
    search.refute()


def _as_sums(x: Formula, path: Path) -> Iterator[tuple[Index, list[Formula]]]:
    for kind in sorted(LETTERS, key=lambda kind: kind == "column"):
        if any(is_sum_over(kind, atom) for atom in nodes(x)):
            i = new_index(kind)
            yield from ((i, parts) for parts in as_one_sum(x, i, path))


def _indices_of(formulas: Iterable[Formula]) -> list[Index]:
    return list(dict.fromkeys(i for x in formulas for i in sorted(free(x))))


def _atoms_of(formulas: Iterable[Formula]) -> list[Node]:
    return list(dict.fromkeys(atom for x in formulas for atom in nodes(x)))


class _Search:
    def __init__(self, path: Path, depth: int) -> None:
        self.path, self.depth = path, depth
        latest = (d for d in reversed(path.decisions) if not is_a_count(d[0]))
        self.failing = list(islice(latest, 2))
        if self.failing and free(self.failing[0][0]):  # the one before may be from before the loop
            self.failing = [(x, signs) for x, signs in self.failing if free(x)]
        self.goals = [x for x, _ in self.failing]
        self.more_indices: list[Index] = []
        self.done: set[object] = set()

    def refute(self) -> None:
        path = self.path
        for x, signs in self.failing[:1]:
            if signs == NONZERO and not self._has_sums(x):
                path.holds(x, POSITIVE)
        self._use_what_opens_no_case()
        while self._unfold_one(self._near()):
            self._use_what_opens_no_case()
        rule_out(_by_products, _TRIAL // 4)
        if self.depth == _DEPTH:
            self._use_signs_of_sums()
        for _ in range(_MOST_CASES):
            if not self._use_a_law_with_cases() and not self._unfold_one(self._known()):
                break
            while self._unfold_one(self._near()):
                pass
            self._use_what_opens_no_case()
        rule_out(_by_products, _TRIAL // 2)
        rule_out(because_exp_rises, _TRIAL // 4)
        if self.depth:
            self._open_sums_and_minima()
        for x in self.goals[::-1]:
            path.holds(x, POSITIVE)  # so that they are the last comparisons again
        refute(path)

    def _has_sums(self, x: Formula) -> bool:
        return any(atom.head == "#sum" for atom in nodes(x))

    def _is_new(self, *step: object) -> bool:
        is_new = step not in self.done
        self.done.add(step)
        return is_new

    def _near(self) -> list[Formula]:
        """The goals, and what their parts have been found to equal."""
        near = list(self.goals)
        for x in near:
            near += [
                y for atom in sorted(x.names) if (y := self.path.solved.get(atom)) and y not in near
            ]
        return near

    def _known(self) -> list[Formula]:
        """What has been compared, the latest first, unless it is about other rows."""
        indices = set(self._indices())
        formulas = [*(x for x, _ in reversed(self.path.decisions)), *self.path.solved.values()]
        return [x for x in formulas if free(x) <= indices]

    def _indices(self) -> list[Index]:
        latest = [x for x, _ in reversed(self.path.decisions)]
        inside = cast("tuple[Index, ...]", self.path.indices)
        found = [*self.more_indices, *_indices_of(self._near()), *inside, *_indices_of(latest)]
        return list(dict.fromkeys(found))[:4]

    def _instances(self) -> Iterator[tuple[Law, Index]]:
        for i in self._indices():
            for law in reversed(self.path.laws):
                if cast(Index, law.at).kind == i.kind and (id(law), i) not in self.done:
                    yield law, i

    def _use_what_opens_no_case(self) -> None:
        while unit := [(law, i) for law, i in self._instances() if not law.cases[1:]]:
            for law, i in reversed(unit):
                self.done.add((id(law), i))
                use(law, i)
        atoms = _atoms_of(self._known())
        for i in self._indices():
            for atom in (atom for atom in atoms if atom.head == "#min"):
                if self._is_new(atom, i):
                    bound_below(atom, i)
        for i in map(new_index, LETTERS):
            for root in roots_of_squares(i, self.path)[:_MOST_VECTORS]:
                length = total(i, root**2)
                if possible(self.path.simplified(length), self.path.facts) == ZERO:
                    if self._is_new(length, "is zero"):
                        is_zero_for_each(i, root)
        for law in self.path.laws:
            is_zero = all(signs == ZERO for _, signs in law.cases[0].decisions)
            if is_zero and not law.cases[1:]:
                self._use_zero_vector(law)
        close(self.path)

    def _use_zero_vector(self, law: Law) -> None:
        """Take its inner product with each vector that gives a sum of which something is known."""
        i, zeros = cast(Index, law.at), [x for x, s in law.cases[0].decisions if s == ZERO]
        atoms = _atoms_of([*self._near(), *self._known()])
        own = [Formula.of(((m, 1),)) for x in zeros for m, _ in x.expanded]
        own = vectors_in(_atoms_of(total(i, x**2) for x in own), i)
        for vector in dict.fromkeys([*vectors_in(atoms, i)[:_MOST_VECTORS], *own, ONE]):
            is_known = any(not total(i, x * vector).names.isdisjoint(atoms) for x in zeros)
            if is_known and self._is_new(id(law), "times", vector):
                add_up_zeros(law, vector)

    def _unfold_one(self, formulas: list[Formula]) -> bool:
        for atom in _atoms_of(formulas):
            if atom.head in ("#if", "#same") and self._is_new(atom):
                if atom.head == "#if":  # its test may have cases of its own
                    while self._unfold_one([atom.parts[0]]):
                        pass
                identify(atom, [other for other in _atoms_of(self._known()) if other != atom])
                unfold(atom)
                return True
        return False

    def _use_a_law_with_cases(self) -> bool:
        for law, i in self._instances():
            self.done.add((id(law), i))
            use(law, i)
            return True
        return False

    def _open_sums_and_minima(self) -> None:
        path, budget = self.path, self.depth * _TRIAL
        below = partial(_at_depth, self.depth - 1)
        if any(self._has_sums(x) for x in self.goals):
            rule_out(partial(_by_cauchy_schwarz, self.goals), budget)
        for x, signs in self.failing:
            for sign in (1, -1):
                if -sign in signs or signs == ZERO:
                    for i, parts in _as_sums(x * Formula(sign), path):
                        if add_up(i, parts, below, budget):
                            close(path)
                            if 0 in signs:
                                rule_out(partial(_at_some, i.kind, self.goals), budget)
        in_a_law = [x for law in path.laws[-1:] for case in law.cases for x, _ in case.decisions]
        atoms = _atoms_of(self._near()) + [a for a in _atoms_of(in_a_law) if not a.free]
        minima = [atom for atom in dict.fromkeys(atoms) if atom.head == "#min"]
        if minima := [atom for atom in minima if atom not in path.solved or len(minima) == 1]:
            rule_out(partial(_attain, minima, self.goals[:1], self.depth - 1), budget)

    def _use_signs_of_sums(self) -> None:
        """A sum of terms such as the hinge is at least 0, and at least the goal's term."""
        path = self.path
        for kind in LETTERS:
            is_at_one = any(i.kind == kind for i in _indices_of(self.goals))
            atoms = _atoms_of(self._known() if is_at_one else self._near())
            for i, term in recorded(path, kind)[:4]:
                is_square = all(
                    k % 2 == 0 for _, k in term.powers
                )  # whose sum has its sign already
                is_worth_it = (is_at_one or not is_square) and _may_keep_its_sign(term)
                if is_worth_it and not total(i, term).names.isdisjoint(atoms):
                    if add_up(i, [term], partial(_at_depth, 0), _TRIAL // 8):
                        close(path)
                        rule_out(partial(_at_some, kind, self.goals), _TRIAL // 2)


def _may_keep_its_sign(term: Formula) -> bool:
    """A sum of products seldom does, unless it is a square or has a function in it."""
    has_function = any(atom.function for m, _ in term.expanded for atom, _ in m)
    is_product = all(len(f) == 1 or k % 2 == 0 for f, k in term.powers)
    return (is_product or has_function) and all(n.head != "#same" for n in nodes(term))


def _at_some(kind: str, goals: list[Formula]) -> None:
    """Use the latest law at the goal's row. If it has none, there is at least one."""
    search = _Search(current().path, 0)
    i = next((i for i in _indices_of(goals) if i.kind == kind), None) or witness(kind)
    law = next(law for law in reversed(search.path.laws) if cast(Index, law.at).kind == kind)
    terms = [renamed(x, {cast(Index, law.at): i}) for x, _ in law.cases[0].decisions]
    search.goals, search.more_indices = [*terms[:1], *goals], [i]
    search.refute()


def _by_products() -> None:
    close_by_products(current().path)


def _by_cauchy_schwarz(goals: list[Formula]) -> None:
    """|u|^2 |v|^2 - (u . v)^2 is half the sum of (u_i v_j - u_j v_i)^2."""
    path = current().path
    atoms = set(_atoms_of(x for x, _ in path.decisions))
    is_used = False
    for kind in LETTERS:
        i, j = new_index(kind), new_index(kind)
        vectors = [*roots_of_squares(i, path), *vectors_in(_atoms_of(goals), i), ONE]
        for u, v in islice(combinations(dict.fromkeys(vectors), 2), 30):
            needed = {atom for x in (u * u, u * v, v * v) for atom in nodes(total(i, x))}
            if needed <= atoms and not _is_linear_in_sums(goals, path):
                add_up_squares([i, j], u * renamed(v, {i: j}) - renamed(u, {i: j}) * v)
                is_used = True
    if is_used:
        for x in goals[::-1]:
            path.holds(x, POSITIVE)
        refute(path, slopes=0)


def _is_linear_in_sums(goals: list[Formula], path: Path) -> bool:
    def degree(x: Formula) -> int:
        monomials = (m for f, _ in path.simplified(x).powers for m, _ in f)
        weights = (
            [2 * bool(a.function) + k * isinstance(a, Node) for a, k in m] for m in monomials
        )
        return int(max(map(sum, weights), default=0))

    return all(degree(x) < 2 for x in goals)

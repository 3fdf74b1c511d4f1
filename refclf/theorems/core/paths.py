"""One way through a statement.

Where a comparison could go either way, the statement runs once for each answer. A `Path` keeps the
signs that its answers imply, and is ruled out only if they contradict each other.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn, Protocol, cast

from .algebra import Atom, Exact, Formula, Meter, Poly, T, alone, as_atom, collected, primes

Signs = frozenset[int]  # those of -1, 0 and 1 that a number may have
NEGATIVE, ZERO, POSITIVE = frozenset({-1}), frozenset({0}), frozenset({1})
NONZERO, AT_LEAST_ZERO, ANY = NEGATIVE | POSITIVE, ZERO | POSITIVE, NEGATIVE | ZERO | POSITIVE
NO_SIGN: Signs = frozenset()
MOST_DIGITS = 30_000  # in any one number


class Impossible(BaseException):
    """No reals take this path, or they break a premise."""


class Stuck(BaseException):
    """This path cannot be followed further, for the reason given. It shows nothing."""


class Unproved(Stuck):
    """It fails for some row under these conditions, which nothing has ruled out."""

    def __init__(self, error: Exception, conditions: Facts) -> None:
        self.error, self.conditions = error, conditions


class Undefined(ValueError):
    """The statement asks for a number that does not exist."""


Facts = Mapping[Poly, Signs]


def relation(signs: Signs) -> str:
    """How a number with these signs compares with 0."""
    code = "".join("-0+"[sign + 1] for sign in sorted(signs))
    return {"-": "<", "-0": "<=", "0": "=", "0+": ">=", "+": ">", "-+": "!="}.get(code, "?")


def known(f: Poly, facts: Facts) -> Signs:
    atom = as_atom(f)  # sqrt(0) is never an atom
    return POSITIVE if atom and atom.function in ("exp", "sqrt") else facts.get(f, ANY)


@lru_cache(maxsize=1000)
def _times_power(signs: Signs, base: Signs, k: Exact) -> Signs:
    powers = {s if k % 2 else s * s for s in (base - ZERO if k < 0 else base)}
    return frozenset(s * t for s in signs for t in powers)


def possible(x: Formula, facts: Facts) -> Signs:
    """The signs that x can have, from those of its factors."""
    signs = frozenset({(x.c > 0) - (x.c < 0)})
    for f, k in x.powers:
        signs = _times_power(signs, known(f, facts), k)
    return signs


def is_contradiction(terms: Sequence[Formula], facts: Facts) -> bool:
    """Whether these products sum to zero, though none is negative and one is positive."""
    signs = [possible(term, facts) for term in terms]
    return (
        all(k > 0 for term in terms for _, k in term.powers)
        and all(s <= AT_LEAST_ZERO for s in signs)
        and POSITIVE in signs
        and not collected(pair for term in terms for pair in term.expanded)
    )


class Search(Protocol):
    """The untrusted part. A wrong answer from it can only cost a proof."""

    def quotient(self, p: Poly, f: Poly) -> Poly | None: ...
    def contradiction(self, facts: Facts) -> Sequence[Formula]: ...


Trail = list[tuple[Hashable, Any]]  # questions, with their answers
Decision = tuple[Formula, Signs]  # a formula, and the signs that it was found to have


class Law(NamedTuple):
    """What holds for every row, column or class: at each index, one of these cases does."""

    at: str  # the index
    cases: tuple[Case, ...]
    reason: Reason | None = None


class Case(NamedTuple):
    decisions: tuple[Decision, ...]
    laws: tuple[Law, ...] = ()


class Reason(NamedTuple):
    """Why a fact was taken as given. Only an explanation reads this."""

    text: str  # with {} for each of the first of `needs`
    needs: tuple[Formula, ...] = ()  # what the rule was about
    choice: int | None = None  # where on the trail its case was chosen
    proof: tuple[Path, ...] = ()  # the paths that ruled out its opposite


PREMISE, RESTATED = Reason("a premise"), Reason("by substitution")


class Question(NamedTuple):
    x: Formula
    simplified: Formula
    signs: Signs
    reason: Reason | None  # None if it was asked, and not given


class Split(NamedTuple):
    """What a path learnt of one sign. A proof is explained from these."""

    f: Poly
    signs: Signs  # none at all, if the path ends here
    contradictions: tuple[Sequence[Formula], ...]  # which ruled out other signs
    choice: int | None  # where on the trail it was chosen, if another case was open
    question: Question | None
    solves: Atom | None = None  # the name that is replaced from here on


class Path(Meter):
    """One way through a statement. It first gives the answers of `trail` again."""

    def __init__(self, search: Search, budget: int, trail: Trail) -> None:
        self.search, self.budget, self.trail, self.spent, self.depth = search, budget, trail, 0, 0
        self.root = self  # the path that this one is a branch of
        self.others: list[Trail] = []  # the ways that it did not take
        self.facts: dict[Poly, Signs] = {}
        self.solved: dict[Atom, Formula] = {}
        self.decisions: list[Decision] = []  # the facts again, as they were asked
        self.taken: frozenset[str] = frozenset()  # the names of reals and indices
        self.values: list[Formula] = []  # all that was computed, as hints for the search
        # These are for data of any size.
        self.laws: tuple[Law, ...] = ()
        self.indices: tuple[str, ...] = ()  # of the loops over rows that it is inside
        self.sums: list[tuple[str, Formula]] = []  # the index and the term of each, as hints
        self.own: dict[int, object] = {}  # what the statement made on this path, by id
        self.own_outside: tuple[dict[int, object], ...] = ()  # and on those that it branches from
        self.has_assumed = False
        self.may_be_skipped = False  # as the later items of `all` may
        self.splits: list[Split] = []
        self.inherited = 0  # how many of those it had when it branched
        self.question: Question | None = None
        self.ended: BaseException | None = None
        self.has_raised = False
        self.is_sure = True  # on numbers: that no sign had to be guessed

    def branch(self, budget: int, trail: Trail) -> Path:
        """A path that starts from what this one knows, and leaves it as it is."""
        new = copy(self)
        new.budget, new.trail, new.spent, new.depth, new.others = budget, trail, 0, 0, []
        new.facts, new.solved = dict(self.facts), dict(self.solved)
        new.decisions, new.splits = list(self.decisions), list(self.splits)
        new.values, new.sums = list(self.values), list(self.sums)
        new.own, new.own_outside = {}, (*self.own_outside, self.own)
        new.question, new.ended, new.inherited = None, None, len(self.splits)
        return new

    def new_name(self, name: str) -> str:
        while name in self.taken:
            name += "'"
        self.taken |= {name}
        return name

    def quotient(self, p: Poly, f: Poly) -> Poly | None:
        return self.search.quotient(p, f)

    def end(self, why: BaseException) -> NoReturn:
        """A statement may catch this, so it is also kept."""
        self.ended = self.ended or why
        raise self.ended

    def fail(self, error: Exception) -> NoReturn:
        """Raise what Python would. A statement that catches it has taken a branch."""
        self.has_raised = True
        raise error

    def spend(self, steps: int, digits: int = 0) -> None:
        self.spent += steps
        if self.spent > self.budget:
            self.end(Stuck(f"a path passed its budget of {self.budget:,} steps"))
        if digits > MOST_DIGITS:
            self.end(Stuck(f"a number passed the budget of {MOST_DIGITS:,} digits"))

    def choose(self, question: Hashable, options: Callable[[], Sequence[T]]) -> T:
        """One of the options. Each of the others gets a path of its own."""
        if self.depth == len(self.trail):
            first, *others = options() or self.end(Impossible())
            self.others += [[*self.trail, (question, other)] for other in others]
            self.trail.append((question, first))
        asked, answer = self.trail[self.depth]
        if asked != question:
            self.end(Stuck("it does not do the same each time that it runs"))
        self.depth += 1
        return cast(T, answer)

    def split(self, f: Poly, *cases: Signs) -> None:
        """Take the sign of f to be in each of the cases in turn, less what is contradictory."""

        def options() -> list[Split]:
            signs, ruled_out = known(f, self.facts), {}
            for sign in sorted(signs & NO_SIGN.union(*cases)):
                facts = {**self.facts, f: frozenset({sign})}
                if is_contradiction(terms := self.search.contradiction(facts), facts):
                    ruled_out[sign] = terms
            left = [s for case in cases if (s := (case & signs).difference(ruled_out))]
            choice = self.depth if len(left) > 1 else None
            return [Split(f, s, (*ruled_out.values(),), choice, None) for s in left or [NO_SIGN]]

        found = self.choose((f, cases), options)
        self.splits.append(found._replace(question=self.question))
        self.facts[f] = found.signs or self.end(Impossible())
        if self.facts[f] == ZERO and Formula(1, [(f, 1)]).names.isdisjoint(self.solved):
            self._solve(f)

    def holds(self, x: Formula, signs: Signs, reason: Reason | None = None) -> bool:
        """Whether x has one of these signs. With a reason, the other case is not followed."""
        outer, self.question = self.question, Question(x, x, signs, reason)
        try:
            simple = self.simplified(x)
            while not (can_be := possible(simple, self.facts)) <= signs and can_be & signs:
                self.question = Question(x, simple, signs, reason)
                self._split_a_factor(simple, signs, is_given=reason is not None)
                simple = self.simplified(simple)
        finally:
            self.question = outer
        answer = can_be <= signs
        if outer is None and x.powers:
            self.decisions.append((x, signs if answer else ANY - signs))
        return answer

    def _split_a_factor(self, x: Formula, signs: Signs, is_given: bool) -> None:
        (f, k), *more = [p for p in x.powers if len(possible(Formula(1, [p]), self.facts)) > 1]
        if more:
            case = AT_LEAST_ZERO if known(f, self.facts) == ANY and k % 2 else ZERO
            case = POSITIVE if k < 0 or known(f, self.facts) == NONZERO else case
            self.split(f, case, ANY - case)
        else:
            case = frozenset(
                s for s in ANY if possible(x, {**self.facts, f: frozenset({s})}) & signs
            )
            self.split(f, case, *[ANY - case] * (not is_given))

    def assume(self, x: Formula, signs: Signs, reason: Reason = PREMISE) -> None:
        self.has_assumed |= reason is not RESTATED
        if not self.holds(x, signs, reason):
            question = Question(x, self.simplified(x), signs, reason)
            self.splits.append(Split((), NO_SIGN, (), None, question))
            self.end(Impossible())

    def close(self, terms: Sequence[Formula]) -> None:
        if is_contradiction(terms, self.facts):
            self.splits.append(Split((), NO_SIGN, (terms,), None, None))
            self.end(Impossible())

    def _solve(self, f: Poly) -> None:
        """If f = 0 gives one name in terms of the others, put that in its place from now on."""
        for m, c in reversed(f):
            rest, name = Formula.of(collected([*f, (m, -c)])), as_atom(((m, 1),))
            if name and not name.function and name not in rest.names:
                return self._replace(name, rest * Formula(Fraction(-1) / c))

    def define(self, name: Atom, value: Formula, reason: Reason) -> None:
        """Assume that the name has this value, and if possible put that in its place."""
        x = Formula.of(alone(name)) - value
        if name in self.solved or name in (simple := self.simplified(value)).names:
            return self.assume(x, ZERO, reason)
        question = Question(x, Formula.of(alone(name)) - simple, ZERO, reason)
        self.splits.append(Split(question.simplified.expanded, ZERO, (), None, question))
        self._replace(name, simple)

    def _replace(self, name: Atom, value: Formula) -> None:
        self.solved[name], self.splits[-1] = value, self.splits[-1]._replace(solves=name)
        stale = [g for g in self.facts if name in Formula(1, [(g, 1)]).names]
        for g, signs in [(g, self.facts.pop(g)) for g in stale]:
            self.assume(Formula(1, [(g, 1)]), signs, RESTATED)

    def simplified(self, x: Formula) -> Formula:
        if x.names.isdisjoint(self.solved):
            return x
        asked = len(self.decisions)
        try:
            simpler = self.substituted(x, self.solved)
        except (ZeroDivisionError, Undefined):  # x is defined wherever reals take this path
            self.end(Impossible())
        del self.decisions[asked:]  # a log has asked again what was known
        return self.simplified(simpler)

    def substituted(self, x: Formula, values: Mapping[Atom, Formula]) -> Formula:
        def power(atom: Atom, k: Exact) -> Formula:
            if not atom.function or atom.argument.names.isdisjoint(values):
                return values[atom] ** int(k) if atom in values else Formula(1, [(alone(atom), k)])
            u = self.substituted(atom.argument, values)
            if atom.function == "exp":
                return self.exp(u * Formula(k))
            return {"log": self.log, "sqrt": self.sqrt}[atom.function](u) ** int(k)

        def factor(f: Poly, k: Exact) -> Formula:
            if atom := as_atom(f):
                return power(atom, k)
            terms = (math.prod((power(*p) for p in m), start=Formula(c)) for m, c in f)
            return sum(terms, Formula(0)) ** int(k)

        return math.prod((factor(f, k) for f, k in x.powers), start=Formula(x.c))

    def exp(self, x: Formula) -> Formula:
        """exp(a + k b) = exp(a) exp(b)^k, and exp(log u) = u."""
        result, bottom = Formula(1), Formula(1, [(f, k) for f, k in x.powers if k < 0])
        for m, k in x.expanded:
            b = Formula.of(((m, 1),)) * bottom
            atom = as_atom(((m, 1),)) if not bottom.powers else None
            if atom and atom.function == "log" and k.denominator <= 2:
                root = atom.argument if k.denominator == 1 else self.sqrt(atom.argument)
                result *= root**k.numerator
            else:
                result *= Formula(1, [(alone(Atom.applied("exp", b)), k)])
        return result

    def log(self, x: Formula) -> Formula:
        """log(a b^k) = log a + k log b for positive a and b, and log(exp u) = u."""
        if not self.holds(x, POSITIVE):
            self.fail(Undefined("takes the log of a number that is not positive"))
        result = Formula(0)
        for b, k, u in self._positive_factors(x):
            result += Formula(k) * (u or Formula.of(alone(Atom.applied("log", b))))
        return result

    def sqrt(self, x: Formula) -> Formula:
        """sqrt(a b^2) = sqrt(a) b for positive a and b, and sqrt(exp u) = exp(u / 2)."""
        if not self.holds(x, AT_LEAST_ZERO):
            self.fail(Undefined("takes the square root of a negative number"))
        if self.holds(x, ZERO):
            return Formula(0)
        result = Formula(1)
        for b, k, u in self._positive_factors(x):
            if u:
                result *= self.exp(u * Formula(Fraction(k, 2)))
            else:
                result *= b ** (k // 2) * Formula(1, [(alone(Atom.applied("sqrt", b)), k % 2)])
        return result

    def _positive_factors(self, x: Formula) -> Iterator[tuple[Formula, Exact, Formula | None]]:
        """x > 0 as a product of b^k with b > 0. With each comes u, if b is exp(u)."""
        below = [(d, -k) for d, k in primes(x.c.denominator)]
        for d, k in collected([*primes(abs(x.c.numerator)), *below]):
            yield Formula(d), k, None
        for f, k in x.powers:
            atom, sign = as_atom(f), 1 if self.holds(Formula(1, [(f, 1)]), POSITIVE) else -1
            u = atom.argument if atom and atom.function == "exp" else None
            yield Formula(sign, [(f, 1)]), k, u

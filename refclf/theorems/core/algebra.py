"""Exact algebra. A `Formula` is a quotient of polynomials in named reals, exp, log and sqrt."""

from __future__ import annotations

import math
import operator
import threading
from collections.abc import Iterable, Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from functools import cached_property, reduce
from itertools import chain, repeat
from typing import Any, TypeVar, Union, cast

T = TypeVar("T")
Exact = Union[int, Fraction]


class Meter:
    """What the algebra needs of the path that it works for. Outside a path, all is free."""

    def spend(self, steps: int, digits: int = 0) -> None:
        pass

    def quotient(self, p: Poly, f: Poly) -> Poly | None:
        return None


class _Thread(threading.local):
    meter = Meter()


ALGEBRA = _Thread()


class Atom(str):
    """A named real, or a function of a Formula. Two atoms are one if they are written alike."""

    function = ""
    argument: Formula

    @staticmethod
    def named(name: str) -> Atom:
        return Atom(name if name.isidentifier() else repr(name))

    @staticmethod
    def applied(function: str, argument: Formula) -> Atom:
        atom = Atom(f"{function}({argument})")
        ALGEBRA.meter.spend(len(atom) // 50)
        atom.function, atom.argument = function, argument
        return atom


# Both are sorted, and hold no zeros. Only exp, which is positive, has powers that are not whole.
Monomial = tuple[tuple[Atom, Exact], ...]  # (atom, power)
Poly = tuple[tuple[Monomial, Exact], ...]  # (monomial, coefficient)


def _plain(c: Exact) -> Exact:
    return c.numerator if c.denominator == 1 else c  # an int is quicker


def collected(terms: Iterable[tuple[T, Exact]]) -> tuple[tuple[T, Exact], ...]:
    """Add up the numbers of like terms."""
    total: dict[Any, Exact] = {}
    for key, c in terms:
        total[key] = total[key] + c if key in total else c
    ALGEBRA.meter.spend(1 + len(total))
    return tuple(sorted((key, _plain(c)) for key, c in total.items() if c))


def alone(atom: Atom) -> Poly:
    return ((((atom, 1),), 1),)


def as_atom(p: Poly) -> Atom | None:
    if len(p) != 1 or p[0][1] != 1 or len(monomial := p[0][0]) != 1:
        return None
    atom, power = monomial[0]
    return atom if power == 1 else None


def scaled(p: Poly, c: Exact) -> Poly:
    return collected((m, c * d) for m, d in p)


def _is_root_of_a_polynomial(atom: Atom) -> bool:
    return atom.function == "sqrt" and all(k > 0 for _, k in atom.argument.powers)


def product(p: Poly, q: Poly) -> Poly:
    """p q, where sqrt(u) sqrt(u) is u."""
    terms: list[tuple[Monomial, Exact]] = []
    for m, c in p:
        for n, d in q:
            mn = collected(m + n) if m and n else m or n
            root = next((a for a, k in mn if k == 2 and _is_root_of_a_polynomial(a)), None)
            if root is None:
                terms.append((mn, c * d))
            else:
                rest = collected((*mn, (root, -2)))
                terms += product(((rest, c * d),), root.argument.expanded)
    return collected(terms)


class Formula:
    """c times a product of powers of polynomials. So a square or a product keeps its factors."""

    def __init__(self, c: Exact, powers: Iterable[tuple[Poly, Exact]] = ()) -> None:
        self.c, self.powers = _plain(c), collected(powers) if c and powers else ()
        size = abs(c.numerator) + c.denominator
        digits = sum([abs(k.numerator) for _, k in self.powers], size).bit_length() // 3
        ALGEBRA.meter.spend(1 + digits // 20, digits)

    @staticmethod
    def of(p: Poly) -> Formula:
        """p, with the number and the atoms that all its terms share taken out as factors."""
        if not p:
            return Formula(0)
        top, bottom = (c.numerator for _, c in p), (c.denominator for _, c in p)
        c = Fraction(math.gcd(*top), math.lcm(*bottom))
        shared = [(a, min(dict(m).get(a, 0) for m, _ in p)) for a, _ in p[0][0]]
        inverse = tuple((a, -k) for a, k in shared if k)
        rest = collected((collected(m + inverse) if inverse else m, d / c) for m, d in p)
        if rest[0][1] < 0:
            c, rest = -c, scaled(rest, -1)
        return Formula(c, [*((alone(a), k) for a, k in shared), *[(rest, 1)] * (len(p) > 1)])

    @cached_property
    def expanded(self) -> Poly:
        """The numerator, multiplied out."""
        simple, others = [], []
        for f, k in self.powers:
            if k > 0 and (atom := as_atom(f)) and atom.function != "sqrt":
                simple.append((atom, k))
            elif k > 0:
                others.append(repeat(f, operator.index(cast(int, k))))
        return reduce(product, chain(*others), collected([(tuple(simple), self.c)]))

    @cached_property
    def names(self) -> frozenset[Atom]:
        """The named reals in it, at any depth."""
        atoms = {a for f, _ in self.powers for m, _ in f for a, _ in m}
        return frozenset(n for a in atoms for n in (a.argument.names if a.function else [a]))

    def __mul__(self, other: Formula) -> Formula:
        return Formula(self.c * other.c, self.powers + other.powers)

    def __pow__(self, n: int) -> Formula:
        size = max(abs(self.c.numerator), self.c.denominator)
        ALGEBRA.meter.spend(1, abs(n) * (size.bit_length() - 1) // 3)
        return Formula(Fraction(self.c) ** n, [(f, k * n) for f, k in self.powers])

    def __add__(self, other: Formula) -> Formula:
        if not self.c or not other.c or self.powers == other.powers:
            return Formula(self.c + other.c, self.powers if self.c else other.powers)
        u, v = dict(self.powers), dict(other.powers)
        shared = Formula(1, [(f, min(u.get(f, 0), v.get(f, 0))) for f in {**u, **v}])
        rests = [x * shared**-1 if shared.powers else x for x in (self, other)]
        total = collected(rests[0].expanded + rests[1].expanded)
        for f in (f for f, k in shared.powers if k < 0 and len(f) > 1):  # cancel what we can
            while (q := ALGEBRA.meter.quotient(total, f)) and product(q, f) == total:
                total, shared = q, shared * Formula(1, [(f, 1)])
        return shared * Formula.of(total)

    def __sub__(self, other: Formula) -> Formula:
        return self + Formula(-other.c, other.powers)

    def __eq__(self, other: object) -> bool:
        """Whether the two are written alike."""
        return isinstance(other, Formula) and (self.c, self.powers) == (other.c, other.powers)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.c, self.powers))

    def __repr__(self) -> str:
        if self.c == 1 and [k for _, k in self.powers] == [1]:
            return written(self.powers[0][0])
        return _term(self.c, [(as_atom(f) or f"({written(f)})", k) for f, k in self.powers])


def _term(c: Exact, powers: Sequence[tuple[str, Exact]]) -> str:
    factors = [f if k == 1 else f"{f}^{k}" for f, k in powers]
    return " ".join(factors if c == 1 and factors else [str(c), *factors])


def written(p: Poly) -> str:
    terms = [f"- {_term(-c, m)}" if c < 0 else f"+ {_term(c, m)}" for m, c in p]
    return " ".join(terms).removeprefix("+ ")


def primes(n: int) -> Iterator[tuple[int, int]]:
    """n as a product of powers. The last base may be no prime."""
    for d in range(2, 100):
        while n % d == 0:
            n //= d
            yield d, 1
    if n > 1:
        yield (math.isqrt(n), 2) if math.isqrt(n) ** 2 == n else (n, 1)


def bounds(function: str, low: Exact, high: Exact, digits: int) -> tuple[Fraction, Fraction]:
    """Strict bounds on exp, log or sqrt from low to high. Each rises, and `decimal` rounds it
    correctly, so one more unit in the last place is enough."""
    ALGEBRA.meter.spend(digits, int(max(-low, high)) // 2 if function == "exp" else 0)
    down, up = Context(digits, ROUND_FLOOR), Context(digits, ROUND_CEILING)
    f = getattr(up, "ln" if function == "log" else function)
    least = f(down.divide(low.numerator, low.denominator))
    most = f(up.divide(high.numerator, high.denominator))
    unit = Fraction(max(least.copy_abs(), most.copy_abs()) or 1) / 10 ** (digits - 1)
    return Fraction(least) - unit, Fraction(most) + unit


def as_formula(p: Poly) -> Formula:
    """p as it stands among the facts, or a monomial as the product of its atoms."""
    return Formula(1, [(p, 1)] if len(p) > 1 else [(alone(atom), k) for atom, k in p[0][0]])


def of_atom(atom: Atom) -> Formula:
    return Formula(1, [(alone(atom), 1)])

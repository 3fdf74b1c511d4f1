"""What "proved" rests on. Read it from the top: each part uses only those above it.

1. Algebra. A `Formula` is a quotient of polynomials in atoms: named reals, exp, log and sqrt.
2. Paths. Where a comparison could go either way, the statement runs once for each answer. A
   `Path` keeps the signs that its answers imply, and ends only if they contradict each other.
3. Reals. A `Real` is what the statement sees in place of a number.
4. Runs. A statement holds for all reals if `every_path` yields no run that failed.

A search looks for the contradictions, and need not be trusted: `is_contradiction` checks them.
"""

from __future__ import annotations

import math
import operator
import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from functools import cached_property, reduce
from itertools import chain, repeat
from typing import Any, NoReturn, Protocol, TypeVar, Union, cast

from ..errors import InputError

T = TypeVar("T")
Exact = Union[int, Fraction]
Signs = frozenset[int]  # those of -1, 0 and 1 that a number may have
NEGATIVE, ZERO, POSITIVE = frozenset({-1}), frozenset({0}), frozenset({1})
NONZERO, AT_LEAST_ZERO, ANY = NEGATIVE | POSITIVE, ZERO | POSITIVE, NEGATIVE | ZERO | POSITIVE
MOST_DIGITS = 30_000  # in any one number


class Impossible(BaseException):
    """No reals take this path, or they break a premise."""


class Stuck(BaseException):
    """This path cannot be followed further, for the reason given. It shows nothing."""


class Undefined(ValueError):
    """The statement asks for a number that does not exist."""


class _Thread(threading.local):
    run: Run | None = None


NOW = _Thread()


def current() -> Run:
    if NOW.run is None:
        raise InputError("this works only inside a statement, in the thread that proves it")
    return NOW.run


@contextmanager
def within(run: Run) -> Iterator[None]:
    outer, NOW.run = NOW.run, run
    try:
        yield
    finally:
        NOW.run = outer


# 1. Algebra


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
        current().path.spend(len(atom) // 50)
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
    current().path.spend(1 + len(total))
    return tuple(sorted((key, _plain(c)) for key, c in total.items() if c))


def alone(atom: Atom) -> Poly:
    return ((((atom, 1),), 1),)


def as_atom(p: Poly) -> Atom | None:
    return p[0][0][0][0] if len(p) == 1 and p[0][0] and p == alone(p[0][0][0][0]) else None


def scaled(p: Poly, c: Exact) -> Poly:
    return collected((m, c * d) for m, d in p)


def product(p: Poly, q: Poly) -> Poly:
    """p q, where sqrt(u) sqrt(u) is u."""
    terms: list[tuple[Monomial, Exact]] = []
    for m, c in p:
        for n, d in q:
            mn = collected(m + n) if m and n else m or n
            root = next((a for a, k in mn if k == 2 and a.function == "sqrt"), None)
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
        current().path.spend(1 + digits // 20, digits)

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
        current().path.spend(1, abs(n) * (size.bit_length() - 1) // 3)
        return Formula(Fraction(self.c) ** n, [(f, k * n) for f, k in self.powers])

    def __add__(self, other: Formula) -> Formula:
        if not self.c or not other.c or self.powers == other.powers:
            return Formula(self.c + other.c, self.powers if self.c else other.powers)
        u, v = dict(self.powers), dict(other.powers)
        shared = Formula(1, [(f, min(u.get(f, 0), v.get(f, 0))) for f in {**u, **v}])
        rests = [x * shared**-1 if shared.powers else x for x in (self, other)]
        total = collected(rests[0].expanded + rests[1].expanded)
        for f in (f for f, k in shared.powers if k < 0 and len(f) > 1):  # cancel what we can
            while (q := current().path.search.quotient(total, f)) and product(q, f) == total:
                total, shared = q, shared * Formula(1, [(f, 1)])
        return shared * Formula.of(total)

    def __sub__(self, other: Formula) -> Formula:
        return self + Formula(-other.c, other.powers)

    def __str__(self) -> str:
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
    current().path.spend(digits, int(max(-low, high)) // 2 if function == "exp" else 0)
    down, up = Context(digits, ROUND_FLOOR), Context(digits, ROUND_CEILING)
    f = getattr(up, "ln" if function == "log" else function)
    least = f(down.divide(low.numerator, low.denominator))
    most = f(up.divide(high.numerator, high.denominator))
    unit = Fraction(max(least.copy_abs(), most.copy_abs()) or 1) / 10 ** (digits - 1)
    return Fraction(least) - unit, Fraction(most) + unit


# 2. Paths

Facts = Mapping[Poly, Signs]


def known(f: Poly, facts: Facts) -> Signs:
    atom = as_atom(f)  # sqrt(0) is never an atom
    return POSITIVE if atom and atom.function in ("exp", "sqrt") else facts.get(f, ANY)


def _of_power(signs: Signs, k: Exact) -> Signs:
    return frozenset(s if k % 2 else s * s for s in (signs - ZERO if k < 0 else signs))


def possible(x: Formula, facts: Facts) -> Signs:
    """The signs that x can have, from those of its factors."""
    signs = frozenset({(x.c > 0) - (x.c < 0)})
    for f, k in x.powers:
        signs = frozenset(s * t for s in signs for t in _of_power(known(f, facts), k))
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
    def rescue(self, run: Run) -> None: ...


Trail = list[tuple[Hashable, Any]]  # questions, with their answers


class Path:
    """One way through a statement. It first gives the answers of `trail` again."""

    def __init__(self, search: Search, budget: int, trail: Trail) -> None:
        self.search, self.budget, self.trail, self.spent, self.depth = search, budget, trail, 0, 0
        self.others: list[Trail] = []  # the ways that it did not take
        self.facts: dict[Poly, Signs] = {}
        self.solved: dict[Atom, Formula] = {}
        self.ended: BaseException | None = None
        self.has_raised = False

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

        def is_open(sign: int) -> bool:
            facts = {**self.facts, f: frozenset({sign})}
            return not is_contradiction(self.search.contradiction(facts), facts)

        def options() -> list[Signs]:
            signs = known(f, self.facts)
            return [s for case in cases if (s := frozenset(filter(is_open, case & signs)))]

        self.facts[f] = self.choose((f, cases), options)
        if self.facts[f] == ZERO and Formula(1, [(f, 1)]).names.isdisjoint(self.solved):
            self._solve(f)

    def holds(self, x: Formula, signs: Signs, is_given: bool = False) -> bool:
        """Whether the sign of x is among these. If that is given, the other case gets no path."""
        while True:
            x = self.simplified(x)
            if (can_be := possible(x, self.facts)) <= signs or not can_be & signs:
                return can_be <= signs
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

    def assume(self, x: Formula, signs: Signs) -> None:
        if not self.holds(x, signs, is_given=True):
            self.end(Impossible())

    def _solve(self, f: Poly) -> None:
        """If f = 0 gives one name in terms of the others, put that in its place from now on."""
        for m, c in reversed(f):
            rest, name = Formula.of(collected([*f, (m, -c)])), as_atom(((m, 1),))
            if name and not name.function and name not in rest.names:
                self.solved[name] = rest * Formula(Fraction(-1) / c)
                stale = [g for g in self.facts if name in Formula(1, [(g, 1)]).names]
                for g, signs in [(g, self.facts.pop(g)) for g in stale]:
                    self.assume(Formula(1, [(g, 1)]), signs)
                return

    def simplified(self, x: Formula) -> Formula:
        if x.names.isdisjoint(self.solved):
            return x
        try:
            return self.simplified(self.substituted(x, self.solved))
        except (ZeroDivisionError, Undefined):  # x is defined wherever reals take this path
            self.end(Impossible())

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

    # What a rescue may do, besides `split` and `holds`.

    def close(self, terms: Sequence[Formula]) -> None:
        if is_contradiction(terms, self.facts):
            self.end(Impossible())

    def exp_rises(self, x: Formula) -> None:
        """x and e^x - 1 have the same sign. So log and sqrt rise too."""
        if self._is_defined(x):
            y = self.exp(x) - Formula(1)
            self.assume(y, possible(self.simplified(x), self.facts))
            self.assume(x, possible(self.simplified(y), self.facts))

    def exp_is_convex(self, x: Formula) -> None:
        """e^x > 1 + x, unless x = 0. So log u <= u - 1."""
        if self._is_defined(x):
            self.assume(self.exp(x) - Formula(1) - x, possible(x**2, self.facts))

    def enclose(self, function: str, c: Exact) -> None:
        """exp, log or sqrt of a rational number lies between two decimals."""
        value = {"exp": self.exp, "log": self.log, "sqrt": self.sqrt}[function](Formula(c))
        low, high = bounds(function, c, c, 20)
        self.assume(value - Formula(low), POSITIVE)
        self.assume(value - Formula(high), NEGATIVE)

    def _is_defined(self, x: Formula) -> bool:
        return all(self.holds(Formula(1, [(f, 1)]), NONZERO) for f, k in x.powers if k < 0)


# 3. Reals

ROUNDING = Fraction(1, 10**9)


def _read(x: float) -> Formula:
    """The number that a float stands for: a short decimal, a small ratio, or e. Any other has
    been rounded, so it is some real within a share ROUNDING of its value."""
    for guess in (Fraction(f"{x:.12g}"), Fraction(x).limit_denominator(10_000)):
        if float(guess) == x:
            return Formula(guess)
    path = current().path
    if x == math.e:
        return path.exp(Formula(1))
    size = Fraction(abs(x))
    near = Formula.of(alone(Atom.applied("about", Formula(size))))
    path.assume(near - Formula(size * (1 - ROUNDING)), AT_LEAST_ZERO)
    path.assume(Formula(size * (1 + ROUNDING)) - near, AT_LEAST_ZERO)
    return near * Formula(1 if x > 0 else -1)


def _operator(symbol: str, rule: Callable[[Real, Real], Formula], of_floats: Any) -> Any:
    """An operator and its reflection. Beside an infinity, only the sign of a real matters."""

    def method(x: Any, y: Any) -> Any:
        if not all(isinstance(v, (Real, int, float, Fraction)) for v in (x, y)):
            return NotImplemented
        if _is_finite(x) and _is_finite(y):
            x, y = as_real(x), as_real(y)
            return Real(rule(x, y), symbol, x, y)
        if of_floats is pow:
            current().path.end(Stuck("it has an infinity in a power"))
        return of_floats(*(float((v > 0) - (v < 0)) if _is_finite(v) else v for v in (x, y)))

    return method, lambda y, x: method(x, y)


def _comparison(symbol: str, signs: Signs) -> Callable[[Real, object], bool]:
    def method(x: Real, y: object) -> bool:
        if not isinstance(y, (Real, int, float, Fraction)):
            if hasattr(y, "__float__") or isinstance(y, complex):
                current().path.end(Stuck(f"it compares a real with a {type(y).__name__}"))
            return NotImplemented  # type: ignore[no-any-return]
        if not _is_finite(y):
            return (-1 if y > 0 else 1) in signs if y == y else signs == NONZERO
        return current().compare(as_real(x), symbol, as_real(y), signs)

    return method


def _is_finite(x: object) -> bool:
    return type(x) is Real or not isinstance(x, float) or -math.inf < x < math.inf


def _power(x: Real, y: Real) -> Formula:
    """x^n for a whole n, and otherwise exp(y log x)."""
    path, n = x.path, x.path.simplified(y.value)
    if (
        not possible(n, {}) <= AT_LEAST_ZERO
        and path.holds(x.value, ZERO)
        and path.holds(n, NEGATIVE)
    ):
        path.fail(ZeroDivisionError("divides by zero"))
    if not n.powers and isinstance(n.c, int):
        return x.value**n.c
    if path.holds(x.value, NEGATIVE):  # Python would give a complex number
        path.end(Undefined("takes a negative number to a power that is not whole"))
    if path.holds(x.value, ZERO):
        return Formula(int(path.holds(n, ZERO)))
    return path.exp(n * path.log(x.value))


class Real:
    """A real number. `made` is the operation that gave it, and then the operands."""

    def __init__(self, value: Any = 0, *made: Any) -> None:
        if isinstance(value, Real):
            value, made = as_real(value).value, ("+", value, Real(0))
        if not isinstance(value, Formula):
            value = _read(float(value)) if isinstance(value, float) else Formula(Fraction(value))
        self.value: Formula = value
        self.made, self.path = made, current().path
        current().values.append(value)

    __add__, __radd__ = _operator("+", lambda x, y: x.value + y.value, operator.add)
    __sub__, __rsub__ = _operator("-", lambda x, y: x.value - y.value, operator.sub)
    __mul__, __rmul__ = _operator("*", lambda x, y: x.value * y.value, operator.mul)
    __truediv__, __rtruediv__ = _operator(
        "/", lambda x, y: x.value * _power(y, Real(-1)), operator.truediv
    )
    __pow__, __rpow__ = _operator("**", _power, pow)
    __lt__, __le__ = _comparison("<", NEGATIVE), _comparison("<=", ANY - POSITIVE)
    __gt__, __ge__ = _comparison(">", POSITIVE), _comparison(">=", AT_LEAST_ZERO)
    __eq__: Any = _comparison("==", ZERO)
    __ne__: Any = _comparison("!=", NONZERO)

    def __neg__(self) -> Real:
        return cast(Real, self * -1)

    def __pos__(self) -> Real:
        return self

    def __abs__(self) -> Real:
        return self if self >= 0 else -self

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __repr__(self) -> str:
        return str(self.value)

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # isinstance falls back on this, which `watching` can see
        return Real

    def __getattr__(self, name: str) -> NoReturn:  # and hasattr on this
        raise AttributeError(f"a real has no attribute {name!r}")

    def _is_rounded(self, *_: object) -> NoReturn:
        self.path.end(Stuck("it gives a real to something that rounds, such as float, int or sin"))

    def __hash__(self) -> NoReturn:
        self.path.end(Stuck("it uses a real as a key, as a set or a cache does"))

    __float__ = __int__ = __index__ = __round__ = __floor__ = __ceil__ = __trunc__ = _is_rounded
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __divmod__ = __rdivmod__ = _is_rounded


def as_real(x: Any) -> Real:
    if not isinstance(x, Real):
        if isinstance(x, float) and hasattr(x, "exactly"):  # such as sqrt(2); see `constants`
            return cast(Real, x.exactly())
        return Real(x if isinstance(x, (float, Fraction)) else operator.index(x))
    if x.path is not current().path:
        current().path.end(Stuck("it keeps a real from one run for another"))
    return x


def exp(x: Any) -> Real:
    return Real(current().path.exp((x := as_real(x)).value), "exp", x)


def log(x: Any) -> Real:
    return Real(current().path.log((x := as_real(x)).value), "log", x)


def sqrt(x: Any) -> Real:
    return Real(current().path.sqrt((x := as_real(x)).value), "sqrt", x)


def _dist(u: Iterable[Any], v: Iterable[Any]) -> Real:
    if len(u := list(u)) != len(v := list(v)):
        raise Undefined("takes the distance between points of different dimensions")
    return sqrt(sum((a - b) * (a - b) for a, b in zip(u, v)))


def _pow_at_or_below_zero(x: Any, y: Any) -> Any:
    if y.value.powers or not isinstance(y.value.c, int) or (x == 0 and y < 0):
        x.path.end(Stuck("it gives math.pow a base that is not positive; use **"))
    return x**y


def _isclose(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0) -> bool:
    return bool(a == b or abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol))


# What a statement gets in place of the functions of `math`.
MATH: dict[str, Callable[..., object]] = {
    "exp": exp,
    "expm1": lambda x: exp(x) - 1,
    "log": lambda x, base=None: log(x) if base is None else log(x) / log(base),
    "log1p": lambda x: log(1 + x),
    "log2": lambda x: log(x) / log(2),
    "log10": lambda x: log(x) / log(10),
    "sqrt": sqrt,
    "pow": lambda x, y: x**y if x > 0 else _pow_at_or_below_zero(as_real(x), as_real(y)),
    "sinh": lambda x: (exp(x) - exp(-x)) / 2,
    "cosh": lambda x: (exp(x) + exp(-x)) / 2,
    "tanh": lambda x: (exp(2 * x) - 1) / (exp(2 * x) + 1),
    "hypot": lambda *v: sqrt(sum(v_j * v_j for v_j in v)),
    "dist": _dist,
    "fsum": lambda terms: sum(terms, Real(0)),
    "fabs": abs,
    "isclose": _isclose,
    "isfinite": lambda x: True,
    "isinf": lambda x: False,
    "isnan": lambda x: False,
}


# 4. Runs


class Run:
    """A statement, once, on one path."""

    def __init__(self, statement: Callable[[], object], path: Path) -> None:
        self.statement, self.path = statement, path
        self.result: object = None
        self.failure: BaseException | None = None
        self.conditions: Facts = {}  # under which it failed
        self.given: dict[Hashable, Any] = {}  # the reals and the cases that it asked for
        self.compared: list[tuple[Real, str, Real]] = []
        self.values: list[Formula] = []  # all that it computed, as hints for the search

    def go(self) -> None:
        try:
            self.result = self.statement()
            if self.result is False:
                raise AssertionError
            if self.result is not None and self.result is not True:
                kind = type(self.result).__name__
                raise Stuck(f"it returns a {kind}; return True or False, or assert")
        except (Exception, Stuck) as error:
            self.failure = error
        if isinstance(self.path.ended, Impossible):
            raise self.path.ended
        self.failure = self.path.ended or self.failure

    def ask(self, question: Hashable, new: Callable[[], T]) -> T:
        self.given[question] = answer = new()
        return answer

    def compare(self, x: Real, symbol: str, y: Real, signs: Signs) -> bool:
        self.compared.append((x, symbol, y))
        return self.path.holds((x - y).value, signs)


def follow(run: Run) -> Run | None:
    """Carry out a run. None if no reals that meet the premises take its path."""
    path = run.path
    with within(run), suppress(Impossible, Stuck):  # each is kept in the path
        run.go()
        if run.failure:
            path.ended, run.conditions = None, dict(path.facts)
            path.search.rescue(run)
    if path.depth < len(path.trail):
        run.failure = Stuck("it does not do the same each time that it runs")
        return run
    return None if isinstance(path.ended, Impossible) else run


def every_path(statement: Callable[[], object], search: Search, budget: int) -> Iterator[Run]:
    """The runs that are not ruled out. One path may take a fifth of the budget."""
    waiting: deque[Trail] = deque([[]])
    left = budget
    while waiting:
        if left < 0:
            raise Stuck(f"its paths passed the budget of {budget:,} steps")
        path = Path(search, budget // 5, waiting.popleft())
        run = follow(Run(statement, path))
        waiting += path.others
        left -= path.spent + len(path.trail)
        if run:
            yield run

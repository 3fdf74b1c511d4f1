"""A real number that stands for all real numbers. A theorem must trust this file.

A `Symbol` is a quotient of polynomials in atoms: named reals, and exp, log and sqrt of Symbols.
A comparison asks which signs a polynomial can have. If the rules in `World.signs` do not settle
it, the statement runs once for each answer. So refclf's functions run unchanged, branches and
all, and a statement whose asserts hold on every path holds for all reals.

The rules can only rule signs out. A true statement may fail for want of a rule; a false one
cannot pass.
"""

from collections import Counter
from fractions import Fraction
from math import inf, lcm, prod

ANY, POSITIVE, ZERO = frozenset({-1, 0, 1}), frozenset({1}), frozenset({0})
AT_LEAST_ZERO = POSITIVE | ZERO
ATOMS = {}  # name -> (function, argument); a named real is not here


class Poly(dict):
    """Monomial -> coefficient, never zero. A monomial is a sorted tuple of atoms."""

    @classmethod
    def of(cls, terms):
        total = {}
        for monomial, c in terms:
            total[monomial] = total.get(monomial, 0) + c
        return cls((monomial, c) for monomial, c in total.items() if c)

    def __add__(self, other):
        return Poly.of([*self.items(), *other.items()])

    def __mul__(self, other):
        return Poly.of(
            (tuple(sorted(m + n)), c * d) for m, c in self.items() for n, d in other.items()
        )

    def __hash__(self):
        return hash(frozenset(self.items()))

    def times(self, c):
        return self * Poly({(): c})


class Symbol:
    """top / the product of `bottom`, each of whose factors is positive."""

    def __init__(self, top, bottom=()):
        self.top = top if isinstance(top, Poly) else Poly.of([((), Fraction(top))])
        self.bottom = Counter(bottom)

    def __add__(self, other):
        other = symbol(other)
        bottom = self.bottom | other.bottom
        left, right = (prod((bottom - s.bottom).elements(), start=s.top) for s in (self, other))
        return Symbol(left + right, bottom)

    def __mul__(self, other):
        other = symbol(other)
        return Symbol(self.top * other.top, self.bottom + other.bottom)

    def __pow__(self, k):
        if k >= 0:
            return prod([self] * k, start=Symbol(1))
        if self == 0:
            raise ZeroDivisionError
        sign = 1 if self > 0 else -1
        top = prod(self.bottom.elements(), start=Symbol(sign).top)
        if self.top.keys() == {()}:
            return Symbol(top.times(sign / self.top[()])) ** -k
        return Symbol(top, [self.top.times(sign)]) ** -k

    __radd__, __rmul__, __hash__ = __add__, __mul__, None

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + symbol(other) * -1

    def __rsub__(self, other):
        return -self + other

    def __truediv__(self, other):
        return self * symbol(other) ** -1

    def __rtruediv__(self, other):
        return self**-1 * other

    def __abs__(self):
        return self if self >= 0 else -self

    def _compare(self, other, wanted):
        if isinstance(other, float) and abs(other) == inf:
            return (-1 if other > 0 else 1) in wanted
        return World.now.has_sign((self - other).top, frozenset(wanted))

    def __eq__(self, other):
        return self._compare(other, {0})

    def __lt__(self, other):
        return self._compare(other, {-1})

    def __le__(self, other):
        return self._compare(other, {-1, 0})

    def __gt__(self, other):
        return self._compare(other, {1})

    def __ge__(self, other):
        return self._compare(other, {0, 1})

    def __bool__(self):
        return self != 0

    def __float__(self):
        raise TypeError("a Symbol is never rounded")

    def __repr__(self):
        return repr(
            (sorted(self.top.items()), sorted(sorted(f.items()) for f in self.bottom.elements()))
        )


def symbol(x):
    return x if isinstance(x, Symbol) else Symbol(x)


def atom(name):
    return Symbol(Poly({(name,): Fraction(1)}))


def _applied(function, x):
    name = f"{function.__name__}{x!r}"
    ATOMS[name] = function, x
    return atom(name)


def exp(x):
    """exp(k a + b) = exp(a)^k exp(b) for a whole k, and exp(log u) = u."""
    x = World.now.simplified(symbol(x))
    if x.bottom or any(c.denominator > 1 for c in x.top.values()):
        return _applied(exp, x)
    result = Symbol(1)
    for monomial, k in x.top.items():
        function, u = ATOMS.get(monomial[0], (None, None)) if len(monomial) == 1 else (None, None)
        result *= (
            u if function is log else _applied(exp, Symbol(Poly({monomial: Fraction(1)})))
        ) ** int(k)
    return result


def log(x):
    assert symbol(x) > 0, "log of a number that may not be positive"
    x = symbol(x)
    return _applied(log, x) if (x - 1).top else Symbol(0)


def sqrt(x):
    assert symbol(x) >= 0, "sqrt of a number that may be negative"
    x = symbol(x)
    return _applied(sqrt, x) if x > 0 else Symbol(0)


def evaluated(x, power):
    """x with power(a, k) in place of each atom a to the power k."""

    def value(poly):
        terms = (c * prod(power(a, k) for a, k in Counter(m).items()) for m, c in poly.items())
        return sum(terms, Fraction(0))

    return value(x.top) / prod(map(value, x.bottom.elements()))


def derivative(x, variable):
    """dx / d variable, for the branch that gave x. So where branches meet, it is one-sided."""
    assert ZERO not in World.now.facts.values(), "a path that is an equation has no slope"

    def of_atom(name):
        if name not in ATOMS:
            return 1 if variable.top == atom(name).top else 0
        function, u = ATOMS[name]
        slope = atom(name) if function is exp else 1 / (u if function is log else 2 * atom(name))
        return slope * derivative(u, variable)

    def of_poly(poly):
        terms = ((m[:i] + m[i + 1 :], c, a) for m, c in poly.items() for i, a in enumerate(m))
        return sum((Symbol(Poly({rest: c})) * of_atom(a) for rest, c, a in terms), Symbol(0))

    x, one = symbol(x), Symbol(1).top
    shrinking = sum(of_poly(factor) * Symbol(one, [factor]) for factor in x.bottom.elements())
    return of_poly(x.top) * Symbol(one, x.bottom) - x * shrinking


class Impossible(Exception):
    """No reals take this path, or they break a premise."""


class World:
    """One path through a statement: the choices that lead to it, and what they imply."""

    now = None

    def __init__(self, choices):
        self.choices, self.made, self.others = choices, [], []
        self.facts = {}  # polynomial -> the signs that it can have
        self.solved = {}  # name -> its value, from an equation

    def choose(self, count):
        """One of so many ways on. The others are left for later runs."""
        if len(self.made) < len(self.choices):
            self.made.append(self.choices[len(self.made)])
        else:
            self.others += [[*self.made, k] for k in range(1, count)]
            self.made.append(0)
        return self.made[-1]

    def has_sign(self, poly, wanted):
        poly = self.simplified(Symbol(poly)).top
        possible = self.signs(poly)
        if not possible:
            raise Impossible
        if possible <= wanted or not possible & wanted:
            return possible <= wanted
        answer = bool(self.choose(2))
        self.learn(poly, possible & wanted if answer else possible - wanted)
        return answer

    def learn(self, poly, signs):
        """Keep a fact. If it is an equation in which a name stands alone, solve for that name."""
        self.facts[poly] = signs = signs & self.facts.get(poly, ANY)
        names = Counter(a for monomial in poly for a in monomial)
        alone = [a for a in names if names[a] == 1 and (a,) in poly]
        if signs == ZERO and alone and not names.keys() & ATOMS.keys():
            self.solved[alone[0]] = atom(alone[0]) - Symbol(poly.times(1 / poly[alone[0],]))
            old, self.facts = self.facts, {}
            for fact, known in old.items():
                fact = self.simplified(Symbol(fact)).top
                self.facts[fact] = known & self.facts.get(fact, ANY) & self._of_terms(fact)
        if not all(self.facts.values()):
            raise Impossible

    def simplified(self, x):
        """x with each solved name replaced, and with sqrt(u)^2 = u."""

        def power(name, k):
            function, u = ATOMS.get(name, (None, None))
            if name in self.solved:
                return self.simplified(self.solved[name]) ** k
            if function is sqrt and k > 1:
                return self.simplified(u) ** (k // 2) * power(name, k % 2)
            return (function(self.simplified(u)) if function and self.solved else atom(name)) ** k

        names = {a for poly in (x.top, *x.bottom) for monomial in poly for a in monomial}
        is_plain = not names & self.solved.keys() and not any(
            a in ATOMS and (self.solved or ATOMS[a][0] is sqrt) for a in names
        )
        return x if is_plain else symbol(evaluated(x, power))

    def signs(self, poly, depth=2):
        """The signs that are not ruled out, by any of three rules."""
        possible = self._of_terms(poly)
        # It is c times a known fact, plus a rest.
        for fact, known in self.facts.items() if depth else ():
            for c in sorted({poly[m] / fact[m] for m in fact if m in poly}):
                if len(possible) > 1:
                    rest = self.signs(poly + fact.times(-c), depth - 1)
                    possible &= _sum_of({s if c > 0 else -s for s in known}, rest)
        # It holds a log, and x has the sign of e^x - 1.
        logs = [m for m in poly if len(m) == 1 and ATOMS.get(m[0], [None])[0] is log]
        if logs and depth == 2 and len(possible) > 1:
            whole = poly.times(lcm(*(c.denominator for c in poly.values())))
            if max(map(abs, whole.values())) < 10:
                possible &= self.signs(self.simplified(exp(Symbol(whole)) - 1).top, 1)
        return possible

    def _of_terms(self, poly):
        """From the sign of each term, which comes from those of its atoms."""
        total = ZERO
        for monomial, c in poly.items():
            term = {1 if c > 0 else -1}
            for name in set(monomial):
                is_positive = ATOMS.get(name, [None])[0] in (exp, sqrt)
                own = POSITIVE if is_positive else self.facts.get(Poly({(name,): 1}), ANY)
                term = {s * t ** monomial.count(name) for s in term for t in own}
            if (total := _sum_of(total, term)) == ANY:
                break
        return total


def _sum_of(first, second):
    """The signs that a sum can have."""
    if any(s * t < 0 for s in first for t in second):
        return ANY
    return frozenset(s or t for s in first for t in second)


def every_path(statement):
    """Run a statement on each path, and return how many reached its end."""
    waiting, finished = [[]], 0
    while waiting:
        world = World.now = World(waiting.pop())
        try:
            statement()
            finished += 1
        except Impossible:
            pass
        waiting += world.others
    return finished

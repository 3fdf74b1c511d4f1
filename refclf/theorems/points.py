"""A statement on particular numbers, with nothing rounded.

A rational stays a fraction, and the rest stay formulas, such as 1 + exp(1)^3. A sign is read from
an interval that holds the true value. If that interval holds zero too, and algebra does not show
a tie, the run goes on as at a tie, but is no longer sure, and so can refute nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction
from random import Random

from .core.algebra import Atom, Exact, Formula, Poly, T, bounds
from .core.paths import PREMISE, Impossible, Path, Reason, Signs
from .core.reals import Real, around
from .search.searcher import Searcher, unwatched

Interval = tuple[Exact, Exact]
SMALL = [Fraction(k, 2) for k in (0, 2, -2, 1, -1, 4, -4, 3, 6, -6)] + [Fraction(1, 4)]


class Point(Path):
    """The path that some numbers take. Those that are not in `values` are drawn.

    The first seeds give all reals one small value. Later ones mix small values, earlier values of
    the same run, and larger ones.
    """

    def __init__(
        self,
        seed: int,
        values: Mapping[str, Fraction] | None = None,
        cases: Mapping[Hashable, int] | None = None,
    ) -> None:
        super().__init__(Searcher(tries_hard=False), 0, [])
        self.seed, self.random = seed, Random(seed)
        self.numbers, self.cases = dict(values or {}), dict(cases or {})

    def number(self, name: str, signs: Signs, is_below_one: bool) -> object:
        def fits(x: Fraction) -> bool:
            return (x > 0) - (x < 0) in signs and (x < 1 or not is_below_one)

        if name not in self.numbers:
            self.numbers[name] = self.draw(fits)
        if not fits(self.numbers[name]):
            self.end(Impossible())
        return Real(self.numbers[name])

    def draw(self, fits: Callable[[Fraction], bool]) -> Fraction:
        if self.seed < 5:
            return next(filter(fits, SMALL[self.seed :] + SMALL))
        earlier, draw = list(self.numbers.values()), self.random
        while True:
            wide = Fraction(draw.randint(-30, 30), draw.choice([1, 1, 2, 3, 10]))
            options = [draw.choice(SMALL), draw.choice(SMALL), draw.choice(earlier or SMALL)]
            if fits(x := draw.choice(options + [wide] * (self.seed // 15))):
                return x

    def choose(self, question: Hashable, options: Callable[[], Sequence[T]]) -> T:
        drawn = self.random.randrange(len(options()))
        return options()[self.cases.setdefault(question, drawn) % len(options())]

    def split(self, f: Poly, *cases: Signs) -> None:
        with unwatched():
            sign = self._sign(f)
        if not any(sign in case for case in cases):
            self.end(Impossible())
        self.facts[f] = frozenset({sign})

    def assume(self, x: Formula, signs: Signs, reason: Reason = PREMISE) -> None:
        """The only premises that come here bound a rounded float, as `interval` does."""

    def _sign(self, f: Poly) -> int:
        x = Formula(1, [(f, 1)])
        for digits in (20, 400):
            low, high = interval(x, digits) or (-1, 1)
            if low > 0 or high < 0 or low == high:
                return (low > 0) - (high < 0)
            logs = [c for m, c in f if len(m) == 1 and m[0][0].function == "log"]
            if logs and all(-1000 < c < 1000 for c in logs):
                x = self.exp(Formula.of(f)) - Formula(1)  # which has its sign, and may have no log
        self.is_sure = False
        return 0


def interval(x: Formula, digits: int) -> Interval | None:
    """Bounds on a formula with no names. None if so many digits cannot show it to be defined."""
    try:
        return _of_formula(x, digits)
    except ArithmeticError:
        return None


def _of_formula(x: Formula, digits: int) -> Interval:
    result: Interval = x.c, x.c
    for f, k in x.powers:
        terms = [_of_term(c, m, digits) for m, c in f]
        if len(f) == 1:
            result = _times(result, _of_term(1, [(f[0][0][0][0], k)], digits))
        else:
            total = sum(low for low, _ in terms), sum(high for _, high in terms)
            result = _times(result, _power(total, int(k)))
    return result


def _of_term(c: Exact, monomial: Sequence[tuple[Atom, Exact]], digits: int) -> Interval:
    result: Interval = c, c
    for atom, k in monomial:
        low, high = _of_formula(atom.argument, digits)
        if atom.function == "exp":
            factor: Interval = bounds("exp", *_times((low, high), (k, k)), digits)
        elif atom.function == "about":
            factor = _power(around(low), int(k))
        elif low > 0:
            factor = _power(bounds(atom.function, low, high, digits), int(k))
        else:
            raise ArithmeticError
        result = _times(result, factor)
    return result


def _times(u: Interval, v: Interval) -> Interval:
    corners = [a * b for a in u for b in v]
    return min(corners), max(corners)


def _power(u: Interval, n: int) -> Interval:
    if u[0] <= 0 <= u[1] and n < 0:
        raise ArithmeticError
    ends = [(Formula(end) ** n).c for end in u] + [0] * (u[0] < 0 < u[1])
    return min(ends), max(ends)

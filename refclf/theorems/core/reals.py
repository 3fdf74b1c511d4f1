"""What a statement sees in place of a number, and the run that it belongs to."""

from __future__ import annotations

import math
import operator
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, NoReturn, cast

from ...errors import InputError
from .algebra import ALGEBRA, Atom, Exact, Formula, Meter, T, alone
from .paths import (
    ANY,
    AT_LEAST_ZERO,
    NEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Facts,
    Impossible,
    Path,
    Reason,
    Signs,
    Stuck,
    Undefined,
    possible,
)

ROUNDING = Fraction(1, 10**9)


def around(size: Exact) -> tuple[Exact, Exact]:
    """A tiny float may be all that is left of a cancellation, so its error is not tiny."""
    error = ROUNDING * max(size, 1)
    return size - error, size + error


def _read(x: float) -> Formula:
    """The number that a float stands for: a short decimal, a small ratio, or e. Any other has
    been rounded, so it is some real `around` its value."""
    for guess in (Fraction(f"{x:.12g}"), Fraction(x).limit_denominator(10_000)):
        if float(guess) == x:
            return Formula(guess)
    path = current().path
    if x == math.e:
        return path.exp(Formula(1))
    size = Fraction(abs(x))
    near, (low, high) = Formula.of(alone(Atom.applied("about", Formula(size)))), around(size)
    path.assume(near - Formula(low), AT_LEAST_ZERO, Reason("a rounded float"))
    path.assume(Formula(high) - near, AT_LEAST_ZERO, Reason("a rounded float"))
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
    path = current().path
    n = path.simplified(y.value)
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
        self.made, self.root = made, current().path.root
        current().path.values.append(value)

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
        run = current()
        was_in_line, run.is_in_line = run.is_in_line, False  # the line does not claim this sign
        result = self if self >= 0 else -self
        run.is_in_line = was_in_line
        return result

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __repr__(self) -> str:
        return str(self.value)

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # isinstance falls back on this, which `watching` can see
        return Real

    def __getattr__(self, name: str) -> Callable[[], object]:  # and hasattr on this
        if name in MATH:  # np.exp(x) calls x.exp()
            return partial(MATH[name], self)
        raise AttributeError(f"a real has no attribute {name!r}")

    def __copy__(self, *_: object) -> Real:  # a derivative knows its variable by identity
        return self

    __deepcopy__ = __copy__

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        current().path.end(Stuck("it pickles a real"))

    def _is_rounded(self, *_: object) -> NoReturn:
        current().path.end(
            Stuck("it gives a real or a size to something that rounds, like sin, or needs an int")
        )

    def __hash__(self) -> NoReturn:
        current().path.end(Stuck("it uses a real as a key, as a set or a cache does"))

    __float__ = __int__ = __index__ = __round__ = __floor__ = __ceil__ = __trunc__ = _is_rounded
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __divmod__ = __rdivmod__ = _is_rounded


def as_real(x: Any) -> Real:
    if not isinstance(x, Real):
        if isinstance(x, float) and hasattr(x, "exactly"):  # such as sqrt(2); see `constants`
            return cast(Real, x.exactly())
        return Real(x if isinstance(x, (float, Fraction)) else operator.index(x))
    if x.root is not current().path.root:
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
        current().path.end(Stuck("it gives math.pow a base that is not positive; use **"))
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
# Even of a plain number, these round in ways that no bound of ours covers.
ROUNDS = "sin cos tan asin acos atan atan2 asinh acosh atanh erf erfc gamma lgamma degrees radians"


def rounds(name: str, *_: object) -> NoReturn:
    current().path.end(Stuck(f"it calls math.{name}, which rounds, and for which there is no rule"))


class Line(NamedTuple):
    """A line of the caller's own code."""

    file: str
    function: str
    number: int


class Size(NamedTuple):
    rows: int
    columns: int
    classes: int


class Run:
    """A statement, once, on one path."""

    def __init__(self, statement: Callable[[], object], path: Path) -> None:
        self.statement, self.path = statement, path
        self.result: object = None
        self.failure: BaseException | None = None
        self.conditions: Facts = {}  # under which it failed
        self.given: dict[Hashable, Any] = {}  # the reals and the cases that it asked for
        self.compared: list[tuple[Real, str, Real]] = []
        self.size: Size | None = None  # of its vectors and data, unless it is for any size
        self.has_size = False  # whether it has asked for any
        self.is_interpreted = False
        self.has_checked_an_invariant = False
        self.data: dict[str, object] = {}  # the vectors and data that it asked for, by name
        self.line: Line | None = None  # the latest that it came to
        self.is_in_line = False  # and not in a function of refclf that the line calls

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


class _Thread(threading.local):
    run: Run | None = None


NOW = _Thread()


def current() -> Run:
    if NOW.run is None:
        raise InputError("this works only inside a statement, in the thread that proves it")
    return NOW.run


@contextmanager
def within(run: Run, path: Path | None = None) -> Iterator[None]:
    """Work for a run, on its own path or for a while on a branch of that."""
    outer, own = NOW.run, run.path
    NOW.run = run
    ALGEBRA.meter = run.path = path or own
    try:
        yield
    finally:
        NOW.run, run.path = outer, own
        ALGEBRA.meter = outer.path if outer else Meter()


@contextmanager
def paused() -> Iterator[None]:
    """Compute as Python does, for a while. No real may be used meanwhile."""
    run, NOW.run = NOW.run, None
    try:
        yield
    finally:
        NOW.run = run

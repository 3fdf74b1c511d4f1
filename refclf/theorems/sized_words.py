"""The words for vectors and data of any size. On numbers, they give plain lists."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from inspect import GEN_CREATED, getgeneratorlocals, getgeneratorstate
from itertools import islice
from types import GeneratorType, SimpleNamespace
from typing import Any, cast

from .any_size.families import Family, Items, Position, every, own
from .any_size.induction import BrokenInvariant, check_step, invariant_holds, prove_invariant
from .any_size.interpreter import Steps
from .any_size.quantifiers import count_from_one, refuse, witness
from .any_size.sums import CLASS, COLUMN, ROW, binding
from .any_size.terms import Each, as_number, new_index
from .core.algebra import Atom, Formula, T
from .core.paths import ANY, AT_LEAST_ZERO, NEGATIVE, POSITIVE, ZERO, Signs
from .core.reals import Real, Size, as_real, current
from .search.rows import show_at_a_minimum, show_termwise
from .words import Case, assume, either, real, vector

_MOST_STEPS = 6  # of a generator, in a run on numbers


def sampled_size() -> Size | None:
    """The size of this run's data. None in the proof, which is for any size."""
    run = current()
    run.has_size = True
    if not run.size and not run.is_interpreted:
        refuse("it asks for data of any size")
    return run.size


def _each(kind: str, name: str, each: Callable[[str], T]) -> list[T]:
    if not isinstance(name, str):
        refuse("a vector has no name; give it one in quotes")
    if size := sampled_size():
        run = current()
        while name in run.data or ("real", name) in run.given:
            name += "'"
        before, given = dict(run.data), len(run.given)
        values = vector(name, size[(ROW, COLUMN, CLASS).index(kind)], each)
        run.data = {**before, name: _exact(values)}  # and not the vectors inside it
        cases = [(key, c) for key, c in list(run.given.items())[given:] if type(c) is Case]
        run.given.update({key: case._replace(is_in_data=True) for key, case in cases})
        return own(values)
    count_from_one(kind)
    return cast("list[T]", Family.of(Items(kind, lambda _: each(name))))


def _exact(value: object) -> object:
    """As a counterexample gives it."""
    if isinstance(value, (list, tuple, dict)):
        return [_exact(v) for v in (value.values() if isinstance(value, dict) else value)]
    if isinstance(value, Real):
        return repr(value) if value.value.powers else Fraction(value.value.c)
    return value


def any_vector(name: str) -> list[float]:
    """Return a vector of any length. All vectors in one statement have the same length.

    Args:
        name: Its name in explanations and counterexamples.
    """
    return _each(COLUMN, name, real)


def each_row(name: str, each: Callable[[str], Any] = real) -> list[Any]:
    """Return a list with one value for each of any number of rows.

    Args:
        name: Its name in explanations and counterexamples.
        each: What each value is, such as `positive` or `any_vector`. It is called with a name.
    """
    return _each(ROW, name, each)


def any_rows() -> tuple[list[list[float]], list[int]]:
    """Return (X, y): any number of points, with labels that are -1 or +1."""
    X = each_row("X", any_vector)
    if sampled_size():
        return X, each_row("y", lambda _: either(-1, 1))
    y = each_row("y")
    assume(every(cast(Family, y).items(), lambda y_n: y_n in (-1, 1)))
    return X, y


def each_class(name: str, each: Callable[[str], Any] = real) -> dict[int, Any]:
    """A dict with a value for each of any number of classes, whose labels are 0, 1, ..."""
    values = _each(CLASS, name, each)
    if not isinstance(values, Family):
        return own(dict(enumerate(values)))
    return cast("dict[int, Any]", own(Family(Each(dict, values.each.index, values.each.item))))


def any_class() -> int:
    """The label of any one class."""
    if size := sampled_size():
        return int(either(*range(size.classes)))
    return cast(int, Position(witness(CLASS)))


def any_map(name: str, x: list[float]) -> list[float]:
    """The image of a vector under any function that gives vectors. One name means one function."""
    if sampled_size() or not isinstance(x, Family) or not x.has_numbers():
        refuse("`any_map` needs a vector of any length")
    j = new_index(COLUMN)
    image = binding(f"@{Atom.named(name)}", [x.each.index], as_number(x.each.item), [j])
    return cast("list[float]", own(Family(Each(list, j, image))))


class _Hint:
    """A number whose comparison comes with a hint for the search. The hint needs no trust."""

    def __init__(self, value: float) -> None:
        self.value = as_real(value)

    def _show(self, x: Formula, signs: Signs) -> None:
        raise NotImplementedError

    def _compare(self, symbol: str, other: object, signs: Signs) -> bool:
        run, y = current(), as_real(other)
        if not sampled_size():
            self._show((self.value - y).value, signs)
        return run.compare(self.value, symbol, y, signs)

    def __ge__(self, other: object) -> bool:
        return self._compare(">=", other, AT_LEAST_ZERO)

    def __gt__(self, other: object) -> bool:
        return self._compare(">", other, POSITIVE)

    def __le__(self, other: object) -> bool:
        return self._compare("<=", other, ANY - POSITIVE)

    def __lt__(self, other: object) -> bool:
        return self._compare("<", other, NEGATIVE)

    def __eq__(self, other: object) -> bool:
        return self._compare("==", other, ZERO)

    def __bool__(self) -> bool:
        refuse("it does not compare what `termwise` or `attained` gives")


class termwise(_Hint):
    """In `termwise(a) >= b`, the hint that a - b is a sum with no negative term.

    The comparison means what `a >= b` does. Once it is shown, the sum is also at least each term.

    Args:
        value: A number with sums in it.
    """

    def _show(self, x: Formula, signs: Signs) -> None:
        show_termwise(x, signs)


class attained(_Hint):
    """In `attained(a) >= b`, the hint that this holds whichever row gives the minimum in a.

    The comparison means what `a >= b` does.

    Args:
        value: A number with a minimum or a maximum in it.
    """

    def _show(self, x: Formula, signs: Signs) -> None:
        show_at_a_minimum(x, signs, self.value.value)


def by_induction(
    steps: Iterator[object],
    invariant: Callable[[Any, Any], bool],
    at_each_step: Callable[[Any, Any, Any], object] | None = None,
) -> None:
    """Assert that an invariant holds at every step of a generator, however many it takes.

    It must hold when the generator's loop starts, and one turn of that loop must keep it.

    Args:
        steps: A generator that has not started, such as `perceptron_steps(X, y)`.
        invariant: A function of k, the number of steps so far, and of the generator's variables,
            as in `lambda k, now: dot(now.beta, w) >= k`.
        at_each_step: A function of k and of the variables before and after the step. It may assert
            what follows from the invariant, or what helps to prove it.
    """
    if not sampled_size():
        if not isinstance(steps, Steps):
            refuse("`by_induction` needs a call of a generator function")
        return prove_invariant(steps, invariant, at_each_step)
    if not isinstance(steps, GeneratorType) or getgeneratorstate(steps) != GEN_CREATED:
        refuse("`by_induction` needs a new call of a generator function")
    before = None
    for k, _ in enumerate(islice(steps, _MOST_STEPS), 1):
        now = SimpleNamespace(**{name: _copy(v) for name, v in getgeneratorlocals(steps).items()})
        if at_each_step and before:
            check_step(at_each_step(as_real(k), before, now))
        if not invariant_holds(invariant(as_real(k), now)):
            raise BrokenInvariant(f"the invariant is false after step {k}")
        before, current().has_checked_an_invariant = now, True


def _copy(value: Any) -> Any:
    if type(value) is dict:
        return {key: _copy(item) for key, item in value.items()}
    return list(map(_copy, value)) if type(value) is list else value

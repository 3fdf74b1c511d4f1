"""The words in which a statement is written."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, cast

from .any_size.quantifiers import open_indices
from .any_size.sums import node
from .core.algebra import Atom, Formula, T, of_atom
from .core.derivatives import Nudged, derivative_in, place
from .core.paths import ANY, AT_LEAST_ZERO, POSITIVE, Impossible, Signs, Stuck
from .core.reals import Real, Run, as_real, current
from .points import Point


class Case(NamedTuple):
    """What an `either` gave."""

    number: int
    options: tuple[object, ...]
    is_in_data: bool = False  # so that a counterexample shows it already


def reals_of(run: Run) -> dict[str, Real]:
    return {cast(Any, q)[1]: x for q, x in run.given.items() if cast(Any, q)[0] == "real"}


def _named(name: str, signs: Signs, is_below_one: bool = False) -> Any:
    run = current()
    if not isinstance(name, str):
        run.path.end(Stuck(f"a real is named {name!r}; give it a name in quotes"))
    while ("real", name) in run.given or name in run.data:
        name += "'"

    def new() -> object:
        if isinstance(run.path, Point):
            return run.path.number(name, signs, is_below_one)
        atom = Atom.named(run.path.new_name(name))
        x = node(atom, open_indices()) if open_indices() else of_atom(atom)
        run.path.assume(x, signs)
        if is_below_one:
            run.path.assume(Formula(1) - x, POSITIVE)
        return Real(x)

    if run.is_interpreted and not isinstance(run.path, Point):  # its path keeps the names
        return new()
    return run.ask(("real", name), new)


def real(name: str) -> float:
    """Return a symbol for any real number. Each call gives a new one: a second "x" is called "x'".

    Args:
        name: Its name in explanations and counterexamples.
    """
    return cast(float, _named(name, ANY))


def positive(name: str) -> float:
    """Return a symbol for any real number above 0.

    Args:
        name: Its name in explanations and counterexamples.
    """
    return cast(float, _named(name, POSITIVE))


def at_least_zero(name: str) -> float:
    """Return a symbol for any real number from 0 up.

    Args:
        name: Its name in explanations and counterexamples.
    """
    return cast(float, _named(name, AT_LEAST_ZERO))


def probability(name: str) -> float:
    """Return a symbol for any real number strictly between 0 and 1.

    Args:
        name: Its name in explanations and counterexamples.
    """
    return cast(float, _named(name, POSITIVE, is_below_one=True))


def vector(name: str, size: int, each: Callable[[str], Any] = real) -> list[Any]:
    """Return a list of symbols, called name_0, name_1 and so on.

    Args:
        name: The start of their names.
        size: How many there are.
        each: What each one is, such as `positive`.
    """
    if not isinstance(size, int) or size < 1:
        current().path.end(Stuck(f"the vector {name} has the size {size!r}; use 1 or more"))
    return [each(f"{name}_{j}") for j in range(size)]


def place_in_order(k: int) -> Hashable:
    """The key under which an interpreted run keeps the case of its k-th `either`."""
    return "either", "either" + "'" * k


def either(*options: T) -> T:
    """Return each of some values in turn. The statement must hold for all of them.

    Args:
        options: The values.
    """
    run = current()
    if not options:
        run.path.end(Stuck("`either` has nothing to choose from"))
    if open_indices():  # each row makes its own choice
        choice = real("case")
        return next((option for k, option in enumerate(options[:-1]) if choice == k), options[-1])
    has_data = run.is_interpreted or run.size
    here = ("either", run.path.new_name("either")) if has_data else place(run)
    case = run.ask(here, lambda: Case(run.path.choose(here, lambda: range(len(options))), options))
    return options[case.number]


def assume(premise: bool) -> None:
    """Leave out the cases in which a premise is false.

    Args:
        premise: A comparison, such as `x > 0`.
    """
    run = current()
    if premise is not True and premise is not False:
        run.path.end(Stuck(f"`assume` is given a {type(premise).__name__}; give it a comparison"))
    if run.path.may_be_skipped:
        run.path.end(Stuck("it has a premise in a loop that may stop before the last row"))
    if not premise and not isinstance(run, Nudged):  # a derivative looks past the premises
        run.path.end(Impossible())


def derivative(x: float, variable: float) -> float:
    """Return dx / d variable. Where there is none, as at the kink of the hinge, the statement
    fails.

    Args:
        x: An expression.
        variable: A parameter of the statement, or the result of a word such as `real`.
    """
    run = current()
    if run.is_interpreted:
        run.path.end(Stuck("it takes a derivative, for which there is no rule at any size"))
    named = next((v for v in reals_of(run).values() if v is cast(Real, variable)), None)
    if named is None:
        run.path.end(Stuck("a derivative is by an expression; take it by a named real"))
    if callable(x):
        run.path.end(Stuck("`derivative` is given a function; write derivative(f(x), x)"))
    return cast(float, derivative_in(run, as_real(x), named))

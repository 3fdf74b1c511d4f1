"""The sentences in which the prover answers."""

from __future__ import annotations

from contextlib import suppress
from decimal import Context
from fractions import Fraction
from traceback import walk_tb

from ..errors import counted
from .points import Point, interval
from .products import atoms_of
from .trusted import ANY, ZERO, Formula, Poly, Run, Signs, Stuck, Undefined, within, written
from .watching import is_a_callers
from .words import Case, reals_of

_RELATIONS = {"-": "<", "-0": "<=", "0": "=", "0+": ">=", "+": ">", "-+": "!="}


def proved(paths: int) -> str:
    return f"Proved for all reals that meet its premises, on {counted(paths, 'path')}."


def case(chosen: Case) -> str:
    option = chosen.options[chosen.number]
    return f"where `either` gives {getattr(option, '__name__', None) or repr(option)}"


def refuted(run: Run) -> str:
    where = _where(run)
    if type(run.failure) is not AssertionError:
        return f"Refuted{where}: {_failure(run.failure)}."
    sides = _sides(run) if run.compared else None
    what = "it is false" if run.result is False else f"the assert{_at(run.failure)} fails"
    return f"Refuted{where}: {what}" + (f", and its last comparison is {sides}." if sides else ".")


def is_past_budget(run: Run) -> bool:
    return isinstance(run.failure, Stuck) and "budget" in str(run.failure)


def stopped(run: Run) -> str:
    """Why a run that refutes nothing is no proof either."""
    failure = run.failure
    if isinstance(failure, Stuck):
        advice = "; if a loop need not end, bound it" if is_past_budget(run) else ""
        return f"{str(failure)[:300]}{advice}" + (
            f"; it stopped{at}" if (at := _at(failure)) else ""
        )
    if isinstance(run.path, Point):
        return f"{_failure(failure)}{_where(run)}"
    if rounded := atoms_of(run.conditions, "about"):
        return (
            f"the answer may hang on the float {float(rounded[0].argument.c)}, which has been "
            "rounded; write it exactly, with Fraction or a function of `math`"
        )
    conditions = [_condition(written(f), s) for f, s in run.conditions.items() if _is_news(f, s)]
    what = (
        f"it is false{_at(run.failure)}" if type(failure) is AssertionError else _failure(failure)
    )
    return (
        f"{what} if {' and '.join(conditions[-3:]) or 'it gets there'}. No rule excludes that, and "
        "no numbers were found that do it. Assert a step on the way first, such as that a square "
        "or a product is at least 0"
    )


def _is_news(f: Poly, signs: Signs) -> bool:
    is_positive = all(c > 0 and all(atom.function == "exp" for atom, _ in m) for m, c in f)
    return signs != ANY and not is_positive


def _condition(text: str, signs: Signs) -> str:
    relation = _RELATIONS["".join("-0+"[sign + 1] for sign in sorted(signs))]
    return f"{text if len(text) < 120 else text[:117] + '...'} {relation} 0"


def _at(error: BaseException | None) -> str:
    """The last line of the caller's own code that the error passed through."""
    frames = walk_tb(error.__traceback__ if error else None)
    lines = [
        f" in line {n} of {frame.f_code.co_name}" for frame, n in frames if is_a_callers(frame)
    ]
    return "".join(lines[-1:])


def _where(run: Run) -> str:
    values = [f"{name} = {x!r}" for name, x in reals_of(run).items()]
    cases = [case(given) for given in run.given.values() if type(given) is Case]
    return (f" at {', '.join(values)}" if values else "") + "".join(f", {c}" for c in cases)


def _failure(error: BaseException | None) -> str:
    if isinstance(error, (Undefined, ZeroDivisionError)):
        return f"it {error if isinstance(error, Undefined) else 'divides by zero'}{_at(error)}"
    return f"it raises {type(error).__name__} ({error}){_at(error)}"


def _sides(run: Run) -> str | None:
    """The last comparison, in six digits."""
    x, symbol, y = run.compared[-1]
    with suppress(Stuck, ValueError), within(run):
        run.path.ended, run.path.spent = None, 0
        are_short = all(not v.value.powers and len(repr(v)) < 8 for v in (x, y))
        left, right = (repr(v) if are_short else _decimal(v.value) for v in (x, y))
        if run.path.holds(x.value - y.value, ZERO):
            return f"{left} {symbol} {right}"
        gap = _decimal(x.value - y.value).lstrip("-")
        is_close = Fraction(left) == Fraction(right)
        return f"{left} {symbol} {right}" + f", whose sides differ by {gap}" * is_close
    return None


def _decimal(x: Formula) -> str:
    low, high = interval(x, 400) or (0, 0)
    middle = Fraction(low + high, 2)
    return f"{Context(6).divide(middle.numerator, middle.denominator):g}"

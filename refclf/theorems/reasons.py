"""The sentences in which the prover answers."""

from __future__ import annotations

import re
from contextlib import suppress
from decimal import Context
from fractions import Fraction

from ..errors import counted
from .any_size.induction import BrokenInvariant
from .any_size.interpreter import Raised
from .any_size.sums import is_a_count
from .core.algebra import Formula, Poly, as_formula
from .core.paths import ANY, ZERO, Facts, Signs, Stuck, Undefined, Unproved
from .core.reals import Run, within
from .explanations import is_plainly_positive, source_of
from .notation import Notation
from .points import Point, interval
from .search.products import atoms_of
from .words import Case, reals_of

FOR_ANY_SIZE = "Proved for any size, and for all reals that meet its premises."
SOMETIMES_NONE = "it returns True on one path and None on another; is a `return` missing?"
ROUNDED = "the answer may hang on how Python rounds plain numbers; write k / 3 as Fraction(k, 3)"
_LONGEST = 300  # of a condition or a list


def unknown(doubt: str) -> str:
    return f"Unknown, so nothing was decided: {doubt}."


def proved(paths: int) -> str:
    return f"Proved for all reals that meet its premises, on {counted(paths, 'path')}."


def case(chosen: Case) -> str:
    option = chosen.options[chosen.number]
    return f"where `either` gives {getattr(option, '__name__', None) or repr(option)}"


def refuted(run: Run) -> str:
    where = _where(run)
    if type(run.failure) is not AssertionError:
        return f"Refuted{where}: {_failure(run.failure)}{_at(run)}."
    sides = _sides(run, -1) if run.compared else None
    what = "it is false" if run.result is False else f"the assert{_at(run)} fails"
    return f"Refuted{where}: {what}" + (f", and its last comparison is {sides}." if sides else ".")


def counterexample(run: Run) -> dict[str, object]:
    entries = re.compile("|".join(re.escape(name) + r"(_\d+)+'*" for name in run.data))
    reals = {name: x for name, x in reals_of(run).items() if not entries.fullmatch(name)}
    return {**run.data, **{name: Fraction(x.value.c) for name, x in reals.items()}}


def comparisons(run: Run) -> str:
    """The last few that a run on numbers made, for a reader to follow."""
    shown = [_sides(run, k) for k in range(-min(len(run.compared), 5), 0)]
    lines = [f"Line {run.line.number}: {source_of(run.line)}".rstrip()] if run.line else []
    lines += ["Its last comparisons were:"] * bool(shown)
    return "\n".join([*lines, *(f"  {sides}" for sides in shown if sides)])


def is_past_budget(run: Run) -> bool:
    return isinstance(run.failure, Stuck) and "budget" in str(run.failure)


def stopped(run: Run) -> str:
    """Why a run that refutes nothing is no proof either."""
    failure, conditions = run.failure, run.conditions
    if isinstance(failure, Unproved):
        conditions, failure = failure.conditions, failure.error
    if isinstance(failure, Stuck):
        advice = "; if a loop need not end, bound it" if is_past_budget(run) else ""
        return f"{str(failure)[:300]}{advice}" + f"; it stopped{_at(run)}" * bool(run.line)
    if isinstance(run.path, Point):
        return f"{_failure(failure)}{_at(run)}{_where(run)}"
    if isinstance(failure, (TypeError, AttributeError)) and run.is_interpreted:
        return f"it uses a value in a way that has no rule at any size ({failure}){_at(run)}"
    if rounded := atoms_of(conditions, "about"):
        return (
            f"the answer may hang on the float {float(rounded[0].argument.c)}, which has been "
            "rounded; write it exactly, with Fraction or a function of `math`"
        )
    return (
        f"the prover could not rule out that {_failure(failure)}{_at(run)}{_case_of(conditions)}, "
        "and it found no numbers that do so. Assert a step on the way first, such as that a square "
        "or a product is at least 0"
    )


def _case_of(conditions: Facts) -> str:
    notation = Notation(abbreviates=False)
    news = [(as_formula(f), s) for f, s in conditions.items() if _is_news(f, s)]
    texts = [_cut(notation.condition(*fact)) for fact in news[-3:]]
    return f", where {' and '.join(texts)}" if texts else ""


def _is_news(f: Poly, signs: Signs) -> bool:
    is_a_size = all(n in ("#N", "#p", "#K") for n in as_formula(f).names)
    return (
        signs != ANY
        and not is_plainly_positive(f)
        and not is_a_size
        and not is_a_count(as_formula(f))
    )


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else text[: _LONGEST - 3] + "..."


def _at(run: Run) -> str:
    return f" in line {run.line.number} of {run.line.function}" if run.line else ""


def _where(run: Run) -> str:
    values = [f"{name} = {_cut(_written(x))}" for name, x in counterexample(run).items()]
    given = [case(c) for c in run.given.values() if type(c) is Case and not c.is_in_data]
    return (f" at {', '.join(values)}" if values else "") + "".join(f", {c}" for c in given)


def _written(value: object) -> str:
    return f"[{', '.join(map(_written, value))}]" if isinstance(value, list) else str(value)


def _failure(error: BaseException | None) -> str:
    if isinstance(error, AssertionError):
        return str(error) if isinstance(error, BrokenInvariant) else "it fails"
    if isinstance(error, (Undefined, ZeroDivisionError)):
        return f"it {error if isinstance(error, Undefined) else 'divides by zero'}"
    if isinstance(error, Raised):
        return f"it comes to `{error}`"
    return f"it raises {type(error).__name__} ({error})"


def _sides(run: Run, k: int) -> str | None:
    """A comparison, in six digits."""
    x, symbol, y = run.compared[k]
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

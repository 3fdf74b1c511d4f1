"""From a statement to one of three answers: numbers first, and then every path."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import wraps
from itertools import takewhile
from math import ceil
from types import CodeType
from typing import Literal

from ..errors import InputError
from . import reasons
from .counterexamples import guesses
from .points import SMALL, Point
from .search import Searcher
from .stand_ins import true_functions
from .trusted import Atom, Impossible, Path, Run, Stuck, Undefined, every_path, follow, within
from .watching import Check, Watched, assert_lines
from .words import Case, real, reals_of

BUDGET = 3_000_000  # steps: lines of the statement, and terms of the algebra
SAMPLES = 40
_MOST_FAILED_PATHS = 20  # that are searched for a counterexample
_MOST_TO_SIMPLIFY = 8  # reals of a counterexample
# Other errors may come from a real's being no float, and so refute nothing.
_FAILURES = AssertionError, ZeroDivisionError, Undefined, InputError


@dataclass(frozen=True)
class Outcome:
    """What `prove` found. It is true only if the statement is proved.

    Attributes:
        status: "proved", "refuted" or "unknown".
        reason: What was shown, in a sentence.
        counterexample: For a refuted statement, the value of each symbol at which it fails.
    """

    status: Literal["proved", "refuted", "unknown"]
    reason: str
    counterexample: dict[str, Fraction] | None = None

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __str__(self) -> str:
        return self.reason


def prove(statement: Callable[..., object]) -> Outcome:
    """Return an `Outcome`: whether a statement holds for all real numbers.

    Args:
        statement: A function that returns a bool, or that asserts. Each of its parameters without a
            default is any real number.
    """
    if not callable(statement):
        raise InputError(f"statement is {statement!r}; give a function, as in lambda x: x * x >= 0")
    with true_functions(statement):
        return _Attempt(statement).outcome()


def theorem(statement: Callable[..., object]) -> Callable[[], None]:
    """Return a test, for pytest, that fails unless the statement is proved.

    Args:
        statement: A function, as for `prove`.
    """

    @wraps(statement)
    def test() -> None:
        if not (outcome := prove(statement)):
            raise AssertionError(outcome.reason)

    vars(test)["__signature__"] = inspect.Signature()  # or pytest would take reals for fixtures
    return test


def _with_reals(statement: Callable[..., object]) -> Callable[[], object]:
    found = inspect.signature(statement).parameters.values()
    free = [p for p in found if p.default is p.empty and not p.kind.name.startswith("VAR")]
    by_place = [p.name for p in free if p.kind is p.POSITIONAL_ONLY]
    by_name = [p.name for p in free[len(by_place) :]]
    return lambda: statement(*map(real, by_place), **{name: real(name) for name in by_name})


def _checks_in(statement: object) -> set[Check]:
    """The asserts and the generator expressions in the statement's own body."""
    function = inspect.unwrap(getattr(statement, "func", statement))  # type: ignore[arg-type]
    if (code := getattr(function, "__code__", None)) is None:
        return set()
    inner = [c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == "<genexpr>"]
    return {*((code, line) for line in assert_lines(code)), *((c, 0) for c in inner)}


def _cases_of(run: Run) -> dict[Hashable, Case]:
    return {place: case for place, case in run.given.items() if type(case) is Case}


def _numbers_of_cases(run: Run) -> dict[Hashable, int]:
    return {place: case.number for place, case in _cases_of(run).items()}


def _values_of(run: Run) -> dict[str, Fraction]:
    return {name: Fraction(x.value.c) for name, x in reals_of(run).items()}


class _Refuted(Exception):
    """A run on numbers has failed, beyond any doubt."""


class _Attempt:
    def __init__(self, statement: Callable[..., object]) -> None:
        self.watched = Watched(_with_reals(statement))
        self.calls_nothing = not getattr(getattr(statement, "__code__", None), "co_names", True)
        # What numbers have yet to reach, if the statement is not to be empty.
        self.unreached = _checks_in(statement)
        self.cases: dict[tuple[Hashable, int], Case] = {}
        self.met: set[tuple[Hashable, int]] = set()
        self.has_checked = self.has_passed = False
        self.runaways = 0  # runs on numbers that passed their budget
        self.doubt: str | None = None  # why it cannot be proved

    def outcome(self) -> Outcome:
        try:
            first = self._try(Point(0))
            for seed in range(1, SAMPLES):
                if not self.doubt and self.runaways < 3:
                    self._try(Point(seed))
            passed = self._on_every_path()
            for run in passed:
                if not self.doubt and self._emptiness():
                    self._try_to_follow(run, 4)
            if first != self._try(Point(0)) and not self.doubt:
                self.doubt = "it does not do the same each time that it runs; is an iterator spent?"
        except _Refuted as refuted:
            run = self._smaller(*refuted.args)
            return Outcome("refuted", reasons.refuted(run), _values_of(run))
        if doubt := self.doubt or self._emptiness():
            return Outcome("unknown", f"Unknown: {doubt}.")
        return Outcome("proved", reasons.proved(len(passed)))

    def _on_every_path(self) -> list[Run]:
        """The runs that passed. A counterexample is quicker to find than a proof, so look first."""
        try:
            passed, failed = self._paths(Searcher(tries_hard=False), _MOST_FAILED_PATHS, tries=2)
            if failed and not self.doubt:
                passed, failed = self._paths(Searcher(), 1, tries=12)
        except Stuck as stuck:
            passed, failed = [], []
            self.doubt = self.doubt or f"{stuck}; try fewer reals or branches, and bound each loop"
        if failed:
            self.doubt = self.doubt or reasons.stopped(failed[0])
        return passed

    def _paths(self, search: Searcher, most: int, tries: int) -> tuple[list[Run], list[Run]]:
        """The runs that pass and those that fail, until so many have failed."""
        passed: list[Run] = []
        failed: list[Run] = []
        for run in every_path(self.watched, search, BUDGET):
            for at, (_, options) in _cases_of(run).items():
                self.cases.update({(at, k): Case(k, options) for k in range(len(options))})
            (failed if run.failure else passed).append(run)
            if isinstance(run.failure, _FAILURES):
                self._try_to_follow(run, tries)
            elif reasons.is_past_budget(run):
                self.doubt = self.doubt or reasons.stopped(run)
                most = min(most, len(failed) + 1)
            if len(failed) >= most:
                break
        return passed, failed

    def _try_to_follow(self, run: Run, tries: int) -> None:
        """Try numbers that meet the conditions of a path."""
        atoms = {name: Atom.named(name) for name in reals_of(run)}
        path = Path(Searcher(), BUDGET // 5, [])  # a budget for the guessing
        path.facts, path.solved = dict(run.path.facts), dict(run.path.solved)
        with within(Run(self.watched, path)), suppress(Impossible, Stuck):
            for seed, guess in enumerate(guesses(path, run.conditions or run.path.facts, tries)):
                values = {name: guess[atom] for name, atom in atoms.items() if atom in guess}
                self._try(Point(seed, values, _numbers_of_cases(run)))
                if not run.failure and not self._emptiness():
                    return

    def _try(self, point: Point) -> int:
        """Run on numbers, note what that shows, and count the comparisons."""
        run = Run(self.watched, point)
        if follow(run) is None:
            return len(run.compared)
        if run.failure is None:
            self.has_passed = True
            self.unreached -= self.watched.reached
            self.met |= set(_numbers_of_cases(run).items())
            is_about_reals = bool(run.compared) or not (reals_of(run) or self.calls_nothing)
            self.has_checked |= is_about_reals and (run.result is True or self.watched.has_asserted)
        elif point.is_sure and isinstance(run.failure, _FAILURES):
            raise _Refuted(run)
        elif reasons.is_past_budget(run):
            self.runaways += 1
        elif point.is_sure:
            self.doubt = self.doubt or reasons.stopped(run)
        return len(run.compared)

    def _smaller(self, run: Run) -> Run:
        """A run that fails too, on simpler numbers if some are found."""
        for name in list(_values_of(run))[:_MOST_TO_SIMPLIFY]:
            value = _values_of(run)[name]
            passes, fails = 1, ceil(abs(value))  # whole sizes, to be halved between
            options = list(takewhile(value.__ne__, SMALL[:3]))
            while options or passes + 1 < fails < 10**9:
                size = (passes + fails) // 2
                t = options.pop(0) if options else Fraction(size if value > 0 else -size)
                try:
                    self._try(Point(0, {**_values_of(run), name: t}, _numbers_of_cases(run)))
                    passes = max(passes, int(abs(t)))
                except _Refuted as refuted:
                    (run,), fails, options = refuted.args, int(abs(t)), []
        return run

    def _emptiness(self) -> str | None:
        """How the statement may be empty, as far as the numbers have shown."""
        if not self.has_passed:
            return "no numbers were found that meet its premises; see whether they clash"
        if unmet := [case for key, case in self.cases.items() if key not in self.met]:
            return f"no numbers were found that meet its premises {reasons.case(unmet[0])}"
        if self.unreached:
            code, line = max(self.unreached, key=lambda check: (check[1], check[0].co_firstlineno))
            what = f"assert in line {line}" if line else f"loop in line {code.co_firstlineno}"
            return f"no numbers were found that run the {what}; see whether it can be reached"
        if not self.has_checked:
            return "it checks nothing; return a comparison of its reals, or assert one"
        return None

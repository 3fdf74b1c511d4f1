"""From a statement to one of three answers: numbers first, and then every path."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial, wraps
from html import escape
from typing import Any, Literal

from ..errors import InputError
from . import reasons
from .any_size.interpreter import Interpreter
from .any_size.objects import admitted
from .any_size.sums import clear_caches
from .core.paths import Path, Stuck
from .core.reals import Run, Size
from .core.runs import Check, SymbolicRun, every_path
from .core.stand_ins import true_functions
from .explanations import explanation
from .sampling import FAILURES, SIZES, HasSize, Refuted, Sampler
from .search.searcher import Searcher
from .watching import Watched
from .words import real

BUDGET = 3_000_000  # steps: lines of the statement, and terms of the algebra
BUDGET_FOR_ANY_SIZE = 30_000_000
_MOST_FAILED_PATHS = 20  # that are searched for a counterexample


@dataclass(frozen=True)
class Outcome:
    """What `prove` found. It is true only if the statement is proved.

    Attributes:
        status: "proved", "refuted" or "unknown".
        reason: What was shown, in a sentence.
        counterexample: For a refuted statement, the values at which it fails: a Fraction for each
            real, and a list for each vector or data set.
        details: What `explain` adds to the reason.
    """

    status: Literal["proved", "refuted", "unknown"]
    reason: str
    counterexample: dict[str, Any] | None = None
    details: str = field(default="", repr=False, compare=False)

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __str__(self) -> str:
        return self.reason

    def explain(self) -> str:
        """Return the proof or the refutation, as text that can be checked by hand.

        >>> print(prove(lambda a, b: a * a + b * b >= 2 * a * b).explain())
        Proved for all reals that meet its premises, on 1 path.
        ...
          It could fail only if a^2 + b^2 < 2 a b.
          But a^2 + b^2 - 2 a b = (a - b)^2, and the signs of the two sides cannot agree.
        """
        return f"{self.reason}\n{self.details}".rstrip()

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self.explain())}</pre>"


def prove(statement: Callable[..., object]) -> Outcome:
    """Return an `Outcome`: whether a statement holds for all real numbers, and data of any size.

    Args:
        statement: A function that returns a bool, or that asserts. Each of its parameters without a
            default is any real number.
    """
    statement = getattr(statement, "_statement", statement)
    if not callable(statement) or inspect.isbuiltin(statement):
        raise InputError(f"statement is {statement!r}; give a function, as in lambda x: x * x >= 0")
    return Attempt(statement).outcome()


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
    vars(test)["_statement"] = statement
    return test


def _with_reals(statement: Callable[..., object], is_interpreted: bool) -> Callable[[], object]:
    found = inspect.signature(statement).parameters.values()
    free = [p for p in found if p.default is p.empty and not p.kind.name.startswith("VAR")]
    by_place = [p.name for p in free if p.kind is p.POSITIONAL_ONLY]
    by_name = [p.name for p in free[len(by_place) :]]

    def call() -> object:
        arguments, keywords = list(map(real, by_place)), {name: real(name) for name in by_name}
        if is_interpreted:
            return Interpreter().call(admitted(statement, "the statement"), arguments, keywords)
        return statement(*arguments, **keywords)

    return call


class Attempt:
    """It takes the statement to have no size, and starts again if that asks for data."""

    def __init__(self, statement: Callable[..., object]) -> None:
        self.statement, self.interpreted = statement, _with_reals(statement, True)
        self.watched = Watched(_with_reals(statement, False), statement)
        self.numbers = Sampler(self.watched, self.interpreted, has_size=False)
        self.checks: list[Check] = []

    def outcome(self) -> Outcome:
        with true_functions(self.statement):
            with suppress(HasSize):
                return self._decide(self._for_all_reals)
            self.numbers = Sampler(self.watched, self.interpreted, has_size=True)
            return self._decide(self._for_any_size)

    def _decide(self, proof: Callable[[], list[Run]]) -> Outcome:
        numbers = self.numbers
        try:
            numbers.sample()
            passed = proof()
            numbers.check_that_it_repeats()
        except Refuted as refuted:
            run = numbers.smaller(*refuted.args)
            values = reasons.counterexample(run)
            return Outcome("refuted", reasons.refuted(run), values, reasons.comparisons(run))
        if numbers.results >= {True, None}:
            numbers.doubt = numbers.doubt or reasons.SOMETIMES_NONE
        if doubt := numbers.doubt or numbers.emptiness():
            return Outcome("unknown", reasons.unknown(doubt))
        reason = reasons.FOR_ANY_SIZE if numbers.has_size else reasons.proved(len(passed))
        return Outcome("proved", reason, None, explanation(self.checks, self.watched.name))

    def _for_all_reals(self) -> list[Run]:
        """The runs that passed. A counterexample is quicker to find than a proof, so look first."""
        numbers = self.numbers
        passed: list[Run] = []
        try:
            passed, failed = self._paths(Searcher(tries_hard=False), _MOST_FAILED_PATHS, tries=2)
            if failed and not numbers.doubt:
                passed, failed = self._paths(Searcher(), 1, tries=12)
            if failed:
                numbers.doubt = numbers.doubt or reasons.stopped(failed[0])
        except Stuck as stuck:
            advice = "try fewer reals or branches, and bound each loop"
            numbers.doubt = numbers.doubt or f"{stuck}; {advice}"
        self._look_for_numbers(passed)
        return passed

    def _for_any_size(self) -> list[Run]:
        numbers = self.numbers
        passed: list[Run] = []
        clear_caches()
        try:
            for run in every_path(self.interpreted_run, Searcher(), BUDGET_FOR_ANY_SIZE):
                numbers.note(run)
                if run.failure:
                    numbers.doubt = numbers.doubt or reasons.stopped(run)
                    break
                passed.append(run)
        except Stuck as stuck:
            numbers.doubt = numbers.doubt or f"{stuck}; assert some steps on the way"
        if numbers.doubt or numbers.emptiness():  # at a fixed size, a path can lead us to numbers
            checks = self.checks
            numbers.sample_more()
            for size in SIZES[:5]:
                with suppress(Stuck):
                    self._look_for_numbers(self._paths(Searcher(tries_hard=False), 8, 2, size)[0])
            self.checks = checks
        return passed

    def interpreted_run(self, path: Path) -> SymbolicRun:
        run = SymbolicRun(self.interpreted, path, self.checks)
        run.is_interpreted = True
        return run

    def _paths(
        self, search: Searcher, most: int, tries: int, size: Size | None = None
    ) -> tuple[list[Run], list[Run]]:
        """The runs that pass and those that fail, until so many have failed."""
        passed: list[Run] = []
        failed: list[Run] = []
        self.checks = []
        new_run = partial(SymbolicRun, self.watched, checks=self.checks, size=size)
        for run in every_path(new_run, search, BUDGET // 10 if size else BUDGET):
            if run.has_size and not size:
                raise HasSize
            self.numbers.note(run)
            (failed if run.failure else passed).append(run)
            if isinstance(run.failure, FAILURES):
                self.numbers.try_to_follow(run, tries)
            elif reasons.is_past_budget(run) and not size:
                self.numbers.doubt = self.numbers.doubt or reasons.stopped(run)
                most = min(most, len(failed) + 1)
            if len(failed) >= most:
                break
        return passed, failed

    def _look_for_numbers(self, passed: list[Run]) -> None:
        """Numbers that take each path, while the statement may be empty."""
        for run in passed:
            if not self.numbers.doubt and self.numbers.emptiness():
                self.numbers.try_to_follow(run, 4)

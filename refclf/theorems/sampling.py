"""Running a statement on numbers: to refute it, and to see that it is not empty."""

from __future__ import annotations

import random
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import takewhile
from math import ceil

from ..errors import InputError
from . import reasons
from .core.algebra import Atom
from .core.paths import Impossible, Path, Stuck, Undefined
from .core.reals import Run, Size, within
from .core.runs import follow
from .counterexamples import guesses
from .points import SMALL, Point
from .search.searcher import Searcher
from .watching import Watched
from .words import Case, place_in_order, reals_of

SAMPLES = 40
_SIZES = (1, 1, 1), (2, 1, 2), (1, 2, 2), (2, 2, 3), (3, 2, 2), (5, 3, 5), (11, 2, 4), (6, 8, 7)
SIZES = [Size(*size) for size in _SIZES]
_LARGE = [Size(30, 2, 12), Size(2, 30, 2), Size(200, 1, 40), Size(1, 200, 2)]
_TRIES = 30  # at one size, to meet the premises twice
_STEPS, _STEPS_WITH_DATA, _STEPS_TO_GUESS = 100_000, 2_000_000, 600_000
_MOST_TO_SIMPLIFY = 12  # reals of a counterexample
# Other errors may come from a real's being no float, and so refute nothing.
FAILURES = AssertionError, ZeroDivisionError, Undefined, InputError


class Refuted(Exception):
    """A run on numbers has failed, beyond any doubt."""


class HasSize(Exception):
    """The statement has asked for data of any size."""


def _cases_of(run: Run) -> dict[Hashable, Case]:
    return {place: case for place, case in run.given.items() if type(case) is Case}


def _numbers_of_cases(run: Run) -> dict[Hashable, int]:
    return {place: case.number for place, case in _cases_of(run).items()}


def _values_of(run: Run) -> dict[str, Fraction]:
    return {name: Fraction(x.value.c) for name, x in reals_of(run).items()}


class Sampler:
    """What the runs on numbers have shown. `exact` is the statement, as the interpreter runs it."""

    def __init__(self, watched: Watched, exact: Callable[[], object], has_size: bool) -> None:
        self.watched, self.exact, self.has_size = watched, exact, has_size
        # What numbers have yet to reach, if the statement is not to be empty.
        self.unreached = set(watched.checks)
        self.cases: dict[Hashable, Case] = {}
        self.met: set[Hashable] = set()
        self.sizes_met: set[Size] = set()
        self.has_checked = self.has_passed = False
        self.results: set[object] = set()
        self.can_be_interpreted = True
        self.runaways = 0  # runs that passed their budget
        self.doubt: str | None = None  # why it cannot be proved

    def sample(self) -> None:
        state = random.getstate()
        self.first = self._comparisons()
        if self.has_size:
            for size in SIZES:
                self._sample_at(size, _TRIES, enough=2)
        else:
            for seed in range(1, SAMPLES):
                if not self.doubt and self.runaways < 3:
                    self._try(Point(seed))
        if random.getstate() != state:
            self.doubt = "it draws random numbers; make each of them a parameter"

    def sample_more(self) -> None:
        """For a statement of any size that is not proved."""
        for size in SIZES[:6]:
            self._sample_at(size, 2 * _TRIES, enough=_TRIES)
        for size in _LARGE:
            self._sample_at(size, 6, enough=6)

    def check_that_it_repeats(self) -> None:
        if not self.doubt and any(self._comparisons() != self.first for _ in range(2)):
            self.doubt = "it does not do the same each time that it runs; is an iterator spent?"

    def _comparisons(self) -> list[object]:
        run = self._try(Point(0), SIZES[3] if self.has_size else None)
        return [(x.value, symbol, y.value) for x, symbol, y in run.compared]

    def _sample_at(self, size: Size, tries: int, enough: int) -> None:
        start = 5 + SIZES.index(size) if enough < 3 and size in SIZES else 0
        for seed in range(start, start + tries):
            if enough and self.runaways < 3:
                run = self._try(Point(seed if seed < 5 else 7 * seed), size)
                enough -= not isinstance(run.path.ended, Impossible)

    def note(self, run: Run) -> None:
        """Note what a symbolic run shows that numbers have to reach."""
        for place, (_, options, _) in _cases_of(run).items():
            cases = (Case(k, options) for k in range(len(options)))
            self.cases.update({self._key(place, case): case for case in cases})
        if not run.failure:
            self.results.add(run.result)

    def _key(self, place: Hashable, case: Case) -> Hashable:
        """With data, a case has another place at each size."""
        return reasons.case(case) if self.has_size else (place, case.number)

    def try_to_follow(self, run: Run, tries: int) -> None:
        """Try numbers that meet the conditions of a symbolic run's path."""
        atoms = {name: Atom.named(name) for name in reals_of(run)}
        path = Path(Searcher(), _STEPS_TO_GUESS, [])
        path.facts, path.solved = dict(run.path.facts), dict(run.path.solved)
        with within(Run(self.watched, path)), suppress(Impossible, Stuck):
            for seed, guess in enumerate(guesses(path, run.conditions or run.path.facts, tries)):
                values = {name: guess[atom] for name, atom in atoms.items() if atom in guess}
                self._try(Point(seed, values, _numbers_of_cases(run)), run.size)
                if not run.failure and not self.emptiness():
                    return

    def _try(self, point: Point, size: Size | None = None) -> Run:
        """Run on numbers, and note what that shows."""
        run = Run(self.watched, point)
        run.size, point.budget = size, _STEPS_WITH_DATA if size else _STEPS
        is_met = follow(run) is not None
        if run.has_size and not size:
            raise HasSize
        if is_met and run.failure is None:
            self._note_a_pass(run)
            if not size and self._passes_by_rounding(run):
                self.doubt = self.doubt or reasons.ROUNDED
        elif not is_met:
            pass
        elif point.is_sure and isinstance(run.failure, FAILURES):
            if not self._fails_by_rounding(run):
                raise Refuted(run)
            if not size:  # at any size the interpreter gives the verdict
                self.doubt = self.doubt or reasons.ROUNDED
        elif reasons.is_past_budget(run):
            self.runaways += 1
        elif point.is_sure:
            self.doubt = self.doubt or reasons.stopped(run)
        return run

    def _note_a_pass(self, run: Run) -> None:
        self.has_passed = True
        self.results.add(run.result)
        self.unreached -= self.watched.reached
        self.met |= {self._key(*item) for item in _cases_of(run).items()}
        self.sizes_met |= {run.size} if run.size else set()
        is_about_reals = bool(run.compared or run.size) or not (
            reals_of(run) or self.watched.is_bare
        )
        has_asserted = self.watched.has_asserted or run.has_checked_an_invariant
        self.has_checked |= is_about_reals and (run.result is True or has_asserted)

    def _failure_without_rounding(self, run: Run) -> BaseException | None:
        """What the interpreter makes of the same numbers. None if it does not fail."""
        cases = {place_in_order(k): case.number for k, case in enumerate(_cases_of(run).values())}
        point = Point(0, _values_of(run), cases)
        again = Run(self.exact, point)
        again.size, again.is_interpreted, point.budget = run.size, True, _STEPS_WITH_DATA
        return again.failure if follow(again) and point.is_sure else None

    def _fails_by_rounding(self, run: Run) -> bool:
        may_have_rounded = self.watched.may_have_rounded
        failure = self._failure_without_rounding(run)
        return failure is None or (may_have_rounded and isinstance(failure, Stuck))

    def _passes_by_rounding(self, run: Run) -> bool:
        failure = self._failure_without_rounding(run) if self.can_be_interpreted else None
        self.can_be_interpreted &= not isinstance(failure, Stuck)
        return isinstance(failure, FAILURES)

    def smaller(self, run: Run) -> Run:
        """A run that fails too, on fewer and simpler numbers if some are found."""
        if run.size:
            run = self._on_less_data(run, run.size)
        for name in list(_values_of(run))[:_MOST_TO_SIMPLIFY]:
            value = _values_of(run).get(name, Fraction(0))
            passes, fails = 1, ceil(abs(value))  # whole sizes, to be halved between
            options = list(takewhile(value.__ne__, SMALL[:3]))
            while options or passes + 1 < fails < 10**9:
                size = (passes + fails) // 2
                t = options.pop(0) if options else Fraction(size if value > 0 else -size)
                if simpler := self._failure({**_values_of(run), name: t}, run, run.size):
                    run, fails, options = simpler, int(abs(t)), []
                else:
                    passes = max(passes, int(abs(t)))
        return run

    def _on_less_data(self, run: Run, size: Size) -> Run:
        for k in range(len(size)):
            passes = 0
            while passes + 1 < size[k]:
                count = (passes + size[k]) // 2 if passes else 1
                less = size._replace(**{size._fields[k]: count})
                tries = [(_values_of(run), 0), *(({}, seed) for seed in range(12))]
                found = (self._failure(values, run, less, seed) for values, seed in tries)
                if failure := next(filter(None, found), None):
                    run, size = failure, less
                else:
                    passes = count
        return run

    def _failure(
        self, values: Mapping[str, Fraction], like: Run, size: Size | None, seed: int = 0
    ) -> Run | None:
        try:
            self._try(Point(seed, values, _numbers_of_cases(like) if values else {}), size)
        except Refuted as refuted:
            run: Run = refuted.args[0]
            return run
        return None

    def emptiness(self) -> str | None:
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

"""`grade_solver`: try a reader's solver, find small data that break it, and name the mistake."""

from __future__ import annotations

import signal
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from statistics import median
from traceback import extract_tb
from typing import Any, NamedTuple

from ..checker.verdict import Verdict, at_most
from ..errors import InputError, NotSeparableError, RefclfWarning, SeparationError, counted
from ..estimators.base import Estimator
from ..estimators.logistic import LogisticRegression
from ..estimators.perceptron import Perceptron
from ..estimators.svm import HardMarginSVM
from ..inputs import arguments
from ..text import rounded
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Vector
from .answers import Answer, as_answer
from .examples import THIN, Example, examples, overlapping, simpler, telling_examples
from .mistakes import Attempt, Mistake, is_shown, lam_of, mistakes_for
from .one_answer import check_problem, grade, to_the_optimum

Solve = Callable[[list[list[float]], list[int]], Any]
MOST_SECONDS = 15  # of processor time, for one call of the solver
_MOST_CALLS_TO_SHRINK = 30
_NEXT = "If neither more steps nor smaller ones help, work the data below by hand"
_PRECISE = 1e-6
_CLOSE = 0.2  # a typical gap below this may only need more steps


@dataclass(frozen=True)
class SolverVerdict(Verdict):
    """What `grade_solver` found. Its `gap` is the worst of any answer.

    Attributes:
        X: After a failure, the rows of the smallest data found on which the solver fails.
        y: Their labels.
    """

    X: list[list[float]] | None = None
    y: list[int] | None = None


def grade_solver(solve: Solve, problem: Any, tol: float = 0.05) -> SolverVerdict:
    """Return a verdict on a solver, from its answers on some small data sets.

    After a failure, the verdict has the smallest failing data found as `X` and `y`. It names a
    mistake only if every answer solves the problem that this mistake leads to.

    Args:
        solve: A function of `X`, a list of rows of floats, and `y`, a list of labels. The labels
            are -1 and +1, or 0 and 1 for logistic regression. It returns anything that `grade`
            takes, such as a pair of coefficients and an intercept.
        problem: An unfitted SVM, `LogisticRegression` or `Perceptron`, whose arguments state the
            problem.
        tol: The largest relative error in the objective to accept.

    >>> from refclf import SoftMarginSVM
    >>> def solve(X, y):
    ...     return SoftMarginSVM(lam=len(X)).fit(X, y)
    >>> print(grade_solver(solve, SoftMarginSVM(lam=1)).reason)
    its answers solve another problem, in which the loss is a mean in place of a sum, ...
    """
    check_problem(problem)
    if not callable(solve):
        raise InputError(f"solve is {solve!r}; give a function of X and y")
    settings = problem._arguments()
    if settings.get("kernel") in ("poly", "rbf") and isinstance(settings["gamma"], str):
        raise InputError("the problem's gamma depends on the data; give it the number that you use")
    return _Examination(solve, problem, arguments.tolerance(tol, or_zero=True)).verdict()


class _TooSlow(BaseException):
    """A solver's `except Exception` does not catch this."""


@contextmanager
def _time_limit() -> Iterator[None]:
    """Windows has no such timer, and only the main thread gets signals."""

    def stop(*_: object) -> None:
        raise _TooSlow

    if (
        not hasattr(signal, "SIGVTALRM")
        or threading.current_thread() is not threading.main_thread()
    ):
        yield
        return
    handler = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)


class _Trial(NamedTuple):
    """One call of the solver. It has an answer, or else the kind of its failure."""

    example: Example
    verdict: Verdict
    answer: Answer | None = None
    failure: type | None = None

    @property
    def gap(self) -> float:
        return _gap_of(self.verdict)


def _gap_of(verdict: Verdict) -> float:
    """An answer that breaks a constraint is as far off as any."""
    if verdict.gap is None or (not verdict.ok and verdict.gap <= (verdict.tol or 0)):
        return float(not verdict.ok)
    return min(verdict.gap, 1.0)


def _lack_an_intercept(trials: Sequence[_Trial]) -> bool:
    planes = [f for t in trials if t.answer for f in t.answer.machines if isinstance(f, Hyperplane)]
    return any(any(f.coef) for f in planes) and not any(f.intercept for f in planes)


def _listed(values: Vector) -> str:
    return f"[{', '.join(map(rounded, values))}]"


def _described(answer: Answer) -> str:
    if answer.alphas is not None:
        intercept = (
            "" if answer.intercept is None else f" and intercept {rounded(answer.intercept)}"
        )
        return f"alphas {_listed(answer.alphas)}{intercept}"
    f = answer.machines[0]
    name, values = ("coefficients", f.coef) if isinstance(f, Hyperplane) else ("weights", f.weights)
    return f"{name} {_listed(values)} and intercept {rounded(f.intercept)}"


def _solved(problem: Estimator, X: list[list[float]], y: list[int]) -> Any:
    """Our own fit, or None if the problem has no solution, or many."""
    if isinstance(problem, Perceptron):
        problem = HardMarginSVM(fit_intercept=problem.fit_intercept)
    with warnings.catch_warnings():
        warnings.simplefilter("error", RefclfWarning)
        try:
            return to_the_optimum(problem).fit(X, y)
        except (NotSeparableError, SeparationError, RefclfWarning):
            return None


class _Examination:
    def __init__(self, solve: Solve, problem: Estimator, tol: float) -> None:
        self.solve, self.problem, self.tol = solve, problem, tol
        self.is_logistic = isinstance(problem, LogisticRegression)

    def verdict(self) -> SolverVerdict:
        trials = []
        for example in self._examples():
            trial = self._try(example)
            if not trial.failure:
                trials.append(trial)
            elif not example.only_for:
                return self._failed(trial, None, None)
        if mistakes := self._mistakes(trials):
            names = "; or, which is the same here, ".join(m.description for m in mistakes)
            reason = f"its answers solve another problem, in which {names}"
            trials = [t for t in trials if t.example.only_for in ("", mistakes[0].kind)]
            worst = max(trial.gap for trial in trials)
            shown = [trial for trial in trials if trial.gap > min(self.tol, worst / 2)]
            verdict = self._failed(shown[0], reason, worst)
            early = "stopping early can act like a penalty, so see if more steps change the answer"
            return replace(verdict, findings=(*verdict.findings, *[early] * bool(mistakes[0].kind)))
        is_precise = median(trial.gap for trial in trials) < _PRECISE  # so no scale is too hard
        trials = [t for t in trials if t.example.only_for in ("", "weight" * is_precise)]
        worst, count = max(trial.gap for trial in trials), counted(len(trials), "data set")
        failed = [trial for trial in trials if not trial.verdict.ok]
        if not failed:
            return self._passed(trials, worst)
        typical = median(trial.gap for trial in trials)
        reason = f"it fails on {len(failed)} of {count}"
        if all(trial.verdict.reason.startswith("the alphas pass") for trial in failed):
            reason = f"its alphas always pass, and its intercept fails on {len(failed)} of {count}"
        elif self.problem._arguments()["fit_intercept"] and _lack_an_intercept(trials):
            reason += ", and there is no intercept: it is 0 in every answer"
        elif typical <= _CLOSE and worst < 1:
            reason = (
                f"it is close: on {count}, its median relative error is {at_most(typical)}, and "
                f"its worst is {at_most(worst)}. {_NEXT}"
            )
        elif worst < 1:
            reason += f", by a relative error of up to {at_most(worst)}. {_NEXT}"
        return self._failed(next(t for t in failed if t.gap >= worst / 2), reason, worst)

    def _passed(self, trials: Sequence[_Trial], worst: float) -> SolverVerdict:
        count, is_perceptron = (
            counted(len(trials), "data set"),
            isinstance(self.problem, Perceptron),
        )
        if is_perceptron:
            return SolverVerdict(
                True, None, f"it separates each of {count}", (), repr(self.problem)
            )
        reason = f"on {count}, its answers are within a relative error of {at_most(worst)}"
        answer = trials[0].answer
        if answer and answer.alphas is not None and answer.intercept is None:
            if self.problem._arguments()["fit_intercept"]:
                reason += "; it returns no intercept, so none was checked"
        return SolverVerdict(True, worst, reason, (), repr(self.problem), self.tol)

    def _examples(self) -> Iterator[Example]:
        lam = lam_of(self.problem)
        thin = [THIN] * isinstance(self.problem, HardMarginSVM)
        for example in [
            *thin,
            *examples(allows_overlap=lam > 0),
            *(telling_examples(lam) if lam else []),
        ]:
            if self.is_logistic and not lam:  # which has no solution if a plane separates
                example = overlapping(example, len(example.X[0]) + 1)
            if self._solved(example):
                yield example

    def _labels(self, example: Example) -> list[int]:
        return [max(y_n, 0) for y_n in example.y] if self.is_logistic else list(example.y)

    def _solved(self, example: Example) -> Any:
        return _solved(self.problem, example.X, self._labels(example))

    def _try(self, example: Example) -> _Trial:
        X, y = example.X, self._labels(example)
        try:
            with _time_limit():
                given = self.solve([list(x) for x in X], list(y))
        except _TooSlow:
            reason = f"it had not returned after {MOST_SECONDS} seconds, so its loop may never end"
            return _Trial(example, Verdict(False, None, reason), None, _TooSlow)
        except Exception as error:
            place = extract_tb(error.__traceback__)[-1]
            reason = (
                f"it raises {type(error).__name__} ({error}) in line {place.lineno} of {place.name}"
            )
            return _Trial(example, Verdict(False, None, reason), None, type(error))
        try:
            answer, _, _ = as_answer(given, None, self.problem, X)
            return _Trial(example, grade(given, self.problem, X, y, self.tol), answer)
        except InputError as error:
            reason = f"it returns {given!r:.80}, which cannot be graded: {error}"
            return _Trial(example, Verdict(False, None, reason), None, Answer)

    def _mistakes(self, trials: Sequence[_Trial]) -> list[Mistake]:
        """The one that fits best, and any other that leads to the very same problem."""
        answered = [(trial, trial.answer) for trial in trials if trial.answer]
        shown = {}
        for mistake in mistakes_for(self.problem, answered[0][1].alphas is not None):
            own = [
                (t, answer) for t, answer in answered if t.example.only_for in ("", mistake.kind)
            ]
            attempts = (
                Attempt(a, self.problem, t.example.X, self._labels(t.example)) for t, a in own
            )
            gaps = self._gaps([*map(mistake.reading, attempts)])
            if gaps and is_shown([trial.gap for trial, _ in own], gaps, self.is_logistic):
                shown[mistake] = sum(gap or 0 for gap in gaps) / len(gaps)
        return [mistake for mistake, total in shown.items() if total == min(shown.values())]

    def _gaps(self, attempts: Sequence[Attempt]) -> list[float | None]:
        """Empty, unless each answer passes wherever its problem has a solution."""
        gaps: list[float | None] = []
        for answer, problem, X, y in attempts:
            verdict = grade(answer, problem, X, y, self.tol) if _solved(problem, X, y) else None
            if verdict is not None and not verdict.ok:
                return []
            gaps.append(None if verdict is None else _gap_of(verdict))
        return gaps

    def _shrunk(self, trial: _Trial) -> _Trial:
        """It must fail in the same way, and nearly as clearly."""
        least = max(min(self.tol, trial.gap / 2), min(trial.gap / 2, _CLOSE))
        options, calls = simpler(trial.example), 0
        while calls < _MOST_CALLS_TO_SHRINK and trial.failure is not _TooSlow:
            if (example := next(options, None)) is None:
                break
            if self._solved(example):
                other, calls = self._try(example), calls + 1
                if other.failure is _TooSlow:
                    break
                if other.failure is trial.failure and other.gap > least:
                    trial, options = other, simpler(example)
        return trial

    def _failed(self, trial: _Trial, reason: str | None, gap: float | None) -> SolverVerdict:
        example, verdict, answer, _ = self._shrunk(trial)
        X, y, best = example.X, self._labels(example), self._solved(example)
        findings = [f"try X = [{', '.join(map(_listed, X))}] and y = {y}"]
        if answer:
            is_dual = answer.alphas is not None
            ours = (
                Answer((), best.alpha_, best.intercept_)
                if is_dual
                else as_answer(best, None, self.problem, X)[0]
            )
            findings += [
                f"your answer has {_described(answer)}",
                f"a right one has {_described(ours)}",
            ]
            findings += [verdict.reason] * (not verdict.ok) + list(verdict.findings[:1])
        is_perceptron = isinstance(self.problem, Perceptron)
        gap, tol = (None, None) if is_perceptron else (gap, self.tol)
        statement = repr(self.problem)
        return SolverVerdict(
            False, gap, reason or verdict.reason, (), statement, tol, tuple(findings), X, y
        )

"""Most mistakes in a solver make it solve a nearby problem. These are the common ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import inf
from typing import NamedTuple

from ..checker.problem import lam_and_C
from ..estimators.base import Estimator, clone
from ..estimators.svm import SoftMarginSVM
from ..textbook.hyperplane import Hyperplane
from .answers import Answer

_LEAST_GAP = 0.01  # on which a mistake may be named
# How many times nearer to the other problem the answers must be. On a smooth objective, stopping
# early acts much like a penalty. At a kink even a method that has converged stays a little off.
_NEARER, _NEARER_IF_SMOOTH = 8, 100


class Attempt(NamedTuple):
    """An answer, with the problem and the data to grade it on."""

    answer: Answer
    problem: Estimator
    X: list[list[float]]
    y: list[int]


class Mistake(NamedTuple):
    description: str
    reading: Callable[[Attempt], Attempt]  # as which the attempt would be right
    kind: str = ""  # of the examples that are made to show it


def lam_of(problem: Estimator) -> float:
    return lam_and_C(problem._arguments(), float, 1 if isinstance(problem, SoftMarginSVM) else inf)[
        0
    ]


def _with(attempt: Attempt, **arguments: object) -> Attempt:
    problem = clone(attempt.problem)
    vars(problem).update(arguments)
    return attempt._replace(problem=problem)


def _with_penalty(lam: float, is_per_row: bool, attempt: Attempt) -> Attempt:
    return _with(attempt, lam=lam * (len(attempt.y) if is_per_row else 1), C=None)


def _with_signs(of_coef: int, of_intercept: int, attempt: Attempt) -> Attempt:
    machines, alphas, intercept, _ = attempt.answer
    if alphas is not None:
        return attempt._replace(answer=Answer((), alphas, intercept and of_intercept * intercept))
    if isinstance(plane := machines[0], Hyperplane):
        plane = Hyperplane([of_coef * c for c in plane.coef], of_intercept * plane.intercept)
    return attempt._replace(answer=Answer([plane]))


def _with_a_column_of_ones(attempt: Attempt) -> Attempt:
    planes = [f for f in attempt.answer.machines if isinstance(f, Hyperplane)]
    answer = Answer([Hyperplane([*f.coef, f.intercept]) for f in planes], attempt.answer.alphas)
    X = [[*x, 1.0] for x in attempt.X]
    return _with(attempt, fit_intercept=False)._replace(answer=answer, X=X)


def _with_free_intercept(is_free: bool, attempt: Attempt) -> Attempt:
    answer = attempt.answer._replace(intercept=attempt.answer.intercept if is_free else None)
    return _with(attempt, fit_intercept=is_free)._replace(answer=answer)


def _with_unsigned_alphas(attempt: Attempt) -> Attempt:
    alphas = [a * y_n for a, y_n in zip(attempt.answer.alphas or (), attempt.y)]
    return attempt._replace(answer=attempt.answer._replace(alphas=alphas))


def mistakes_for(problem: Estimator, is_dual: bool) -> Iterator[Mistake]:
    arguments, lam = problem._arguments(), lam_of(problem)
    if is_dual:
        yield Mistake("it returns alpha times y in place of alpha", _with_unsigned_alphas)
    else:
        yield Mistake("the two labels are exchanged", partial(_with_signs, -1, -1))
    if arguments["fit_intercept"]:
        yield Mistake("the intercept has the wrong sign", partial(_with_signs, 1, -1))
        missing = "there is no intercept" + ", as the sum of alpha y is not kept at 0" * is_dual
        yield Mistake(missing, partial(_with_free_intercept, False))
        if arguments.get("kernel", "linear") == "linear" and "max_epochs" not in arguments:
            yield Mistake(
                "the intercept is penalised like a coefficient", _with_a_column_of_ones, "intercept"
            )
    else:
        yield Mistake("it fits an intercept, and should not", partial(_with_free_intercept, True))
    for description, weight, is_per_row in (
        (
            "the penalty is too small by a factor of two, as with lam / 2 or C = 1 / lam",
            lam / 2,
            False,
        ),
        ("the penalty is too large by a factor of two", 2 * lam, False),
        ("C is used in place of lam, or lam in place of C", lam and 1 / (2 * lam), False),
        ("the loss is a mean in place of a sum, or the penalty is added for each row", lam, True),
        ("the loss is a mean in place of a sum, and the penalty is halved", lam / 2, True),
    ):
        if lam:
            yield Mistake(description, partial(_with_penalty, weight, is_per_row), "weight")


def is_shown(stated: Sequence[float], other: Sequence[float | None], is_smooth: bool) -> bool:
    """Whether these gaps, on the same data sets, tell the other problem from the stated one.

    None is for data on which the other problem has no solution. A method that is only slow is not
    much nearer to any one wrong problem, on all the data sets at once.
    """
    pairs = [(gap, near) for gap, near in zip(stated, other) if near is not None]
    factor = _NEARER_IF_SMOOTH if is_smooth else _NEARER
    telling = sum(gap >= max(_LEAST_GAP, factor * near) for gap, near in pairs)
    is_nearer = sum(gap for gap, _ in pairs) >= factor / 2 * sum(near for _, near in pairs)
    is_ever_farther = any(near >= max(_LEAST_GAP, 2 * gap) for gap, near in pairs)
    return telling >= 2 and is_nearer and not is_ever_farther

"""The forms in which an answer may be handed in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..errors import InputError, counted
from ..estimators.base import Estimator, model_of, plain_model_of
from ..estimators.svm import SVM
from ..inputs.arguments import finite_numbers
from ..inputs.encoder import Encoder
from ..inputs.rows import Rows, as_items
from ..inputs.schema import ByAnyIndex
from ..inputs.training import training_rows
from ..predictors.one_vs_one import Machine, OneVsOne
from ..predictors.scores import LinearScores
from ..textbook.hyperplane import Hyperplane
from ..textbook.linalg import Real, Vector


class Answer(NamedTuple):
    """It has either machines or alphas."""

    machines: Sequence[Machine] = ()  # one, or one for each class or pair of classes
    alphas: Vector | None = None
    intercept: Real | None = None  # that goes with the alphas
    votes: bool = False  # whether the machines are for pairs


def as_answer(
    given: Any, intercept: Any, problem: Estimator, X: Any
) -> tuple[Answer, Rows, list[str]]:
    """Also the rows as the answer sees them, and a description of those."""
    is_model = hasattr(given, "predict")
    if isinstance(given, Answer):
        return given, training_rows(X), []
    items = [given] if is_model or isinstance(given, Hyperplane) else as_items(given, "the answer")
    if _is_a_pair(items):
        if intercept is not None:
            raise InputError("the intercept is given twice; leave out `intercept`")
        rows = training_rows(X)
        if _takes_alphas(problem) and len(rows) == len(rows[0]) == len(
            _flat(items[0], "the answer")
        ):
            raise InputError(
                "there are as many rows as columns, so the answer's list may be alphas or "
                "coefficients; give alphas with `intercept=b`, or coefficients as a Hyperplane"
            )
        return _of_numbers(items[0], items[1], problem, rows), rows, []
    if not is_model and not any(isinstance(item, Hyperplane) for item in items):
        rows = training_rows(X)
        return _of_numbers(items, intercept, problem, rows), rows, []
    if intercept is not None:
        raise InputError("the answer has an intercept of its own; leave out `intercept`")
    if is_model:
        rows, words, machines = _of_model(given, X)
        return Answer(machines, votes=isinstance(model_of(given).predictor, OneVsOne)), rows, words
    rows = training_rows(X)
    return Answer([_exact_plane(plane, len(rows[0])) for plane in items]), rows, []


def _is_a_list(value: object) -> bool:
    return isinstance(value, (list, tuple)) or bool(getattr(value, "shape", ()))


def _is_a_pair(items: list[Any]) -> bool:
    """A list and a number. [[a], [b]] is no pair, but a column of two alphas."""
    if len(items) != 2 or not _is_a_list(items[0]) or not _is_one_number(items[1]):
        return False
    return len(items[0]) != 1 or _is_a_list(items[0][0]) or not _is_a_list(items[1])


def _is_one_number(value: Any) -> bool:
    return not isinstance(value, Hyperplane) and (not _is_a_list(value) or len(value) == 1)


def _takes_alphas(problem: Estimator) -> bool:
    return isinstance(problem, SVM)


def _flat(values: Any, name: str) -> list[Real]:
    """Code in the style of matrices leaves a vector as one column or one row."""
    items = as_items(values, name) if _is_a_list(values) else [values]
    if items and all(map(_is_a_list, items)):
        rows = [as_items(row, name) for row in items]
        if len(rows) > 1 and any(len(row) != 1 for row in rows):
            raise InputError(f"{name} is a table; give a flat list, or a Hyperplane for each class")
        items = [v for row in rows for v in row]
    if any(map(_is_a_list, items)):
        raise InputError(
            f"{name} mixes lists and numbers; a pair is ([w1, w2, ...], b), in that order"
        )
    return finite_numbers(items, name, exact=True)


def _of_numbers(values: Any, intercept: Any, problem: Estimator, rows: Rows) -> Answer:
    numbers, (N, p) = _flat(values, "the answer"), (len(rows), len(rows[0]))
    given = [] if intercept is None else _flat(intercept, "the intercept")
    if len(given) > 1:
        raise InputError(f"the intercept is {len(given)} numbers; give one")
    b = given[0] if given else None
    if _takes_alphas(problem) and len(numbers) == N:
        return Answer(alphas=numbers, intercept=b)
    if len(numbers) == p and (b is not None or not problem._arguments()["fit_intercept"]):
        return Answer([Hyperplane(numbers, b or 0)])
    plane = "a Hyperplane, or a pair ([w1, w2, ...], b)"
    if len(numbers) == p:
        plane += ". If it has no intercept, state the problem with fit_intercept=False"
    if _takes_alphas(problem):
        raise InputError(
            f"the answer has {counted(len(numbers), 'alpha')}; give one for each of the {N} rows, "
            f"or else a plane as {plane}"
        )
    raise InputError(f"the answer is {counted(len(numbers), 'number')}; a plane is {plane}")


def _exact_plane(plane: object, p: int) -> Hyperplane:
    if not isinstance(plane, Hyperplane):
        raise InputError("the answer mixes planes with other things; give a Hyperplane a class")
    if len(plane.coef) != p:
        raise InputError(
            f"the answer has {counted(len(plane.coef), 'coefficient')}; give one for each of the "
            f"{p} columns"
        )
    (intercept,) = finite_numbers([plane.intercept], "intercept", exact=True)
    return Hyperplane(finite_numbers(plane.coef, "coef", exact=True), intercept)


def _of_model(answer: Any, X: Any) -> tuple[Rows, list[str], Sequence[Machine]]:
    model = plain_model_of(answer, "grade")
    predictor, schema = model.predictor, model.schema
    if not isinstance(predictor, (LinearScores, OneVsOne)):
        raise InputError(
            "the answer is a generative model; grade takes a plane, alphas, an SVM or a "
            "logistic regression"
        )
    machines: Sequence[Machine] = predictor.machines
    if schema.lookup == ByAnyIndex():  # its file shows only the features that it uses
        rows = training_rows(X)
        names = rows.metadata.columns or []
        indices: Sequence[int] = range(schema.indices[0], schema.indices[0] + len(rows[0]))
        if names and all(map(str.isdecimal, names)):
            indices = [*map(int, names)]
        if not set(schema.indices) <= set(indices):
            raise InputError("the answer has features that the data lack; give its training data")
        return rows, [], [_spread_out(machine, schema.indices, indices) for machine in machines]
    is_prepared = model.encoder != Encoder([None] * schema.width)
    words = ["the columns as the answer encodes and scales them"] if is_prepared else []
    if (cells := model.select_columns(X)).unseen:
        raise InputError(
            "the data have features that the answer was not fitted on; fit it on these"
        )
    return model.encode(cells), words, machines


def _spread_out(machine: Machine, own: Sequence[int], indices: Sequence[int]) -> Machine:
    def spread(v: Vector) -> tuple[Real, ...]:
        cells = dict(zip(own, v))
        return tuple(cells.get(index, 0.0) for index in indices)

    if isinstance(machine, Hyperplane):
        return Hyperplane(spread(machine.coef), machine.intercept)
    return replace(machine, vectors=[*map(spread, machine.vectors)])

"""What every estimator promises."""

import copy
import pickle
from decimal import Decimal
from fractions import Fraction
from inspect import getmembers
from math import inf, nan

import pytest

import refclf
from refclf import InputError, NotFittedError

from ..samples import KINDS, data_for, fitted, flat

pytestmark = pytest.mark.parametrize("kind", KINDS)
both = pytest.mark.parametrize("classes", [2, 3])


def assert_same_scores(model, other, X):
    # Scores of size 1 to 100, from solvers that go on to rounding error on so few rows.
    assert flat(model.decision_function(X)) == pytest.approx(
        flat(other.decision_function(X)), rel=1e-8, abs=1e-8
    )


@both
def test_predictions_follow_probabilities_or_scores(kind, classes):
    model, (X, y) = fitted(kind, classes), data_for(kind, classes)
    assert model.classes_ == sorted(set(y))
    assert model.n_features_in_ == 2
    if hasattr(model, "predict_proba"):
        rows = model.predict_proba(X)
        assert all(min(p) >= 0 and sum(p) == pytest.approx(1, abs=1e-14) for p in rows)
    else:
        rows = [f if classes > 2 else [0, f] for f in model.decision_function(X)]
    assert model.predict(X) == [model.classes_[row.index(max(row))] for row in rows]
    assert model.score(X, y) == refclf.metrics.accuracy(y, model.predict(X)) > 1 / classes
    assert {type(f) for f in model.decision_function(X)} == {
        list if classes > 2 else Fraction if "exact" in kind else float
    }


def test_any_container_gives_the_same_model_and_is_left_alone(kind):
    X, y = data_for(kind)
    kept = copy.deepcopy((X, y))
    again = KINDS[kind]().fit(X, y)
    other = KINDS[kind]().fit(((Decimal(a), Fraction(b)) for a, b in X), iter(y))
    assert (X, y) == kept
    assert (
        other.decision_function(iter(X))
        == again.decision_function(X)
        == fitted(kind).decision_function(X)
    )
    assert again.predict([]) == []


def test_row_order_changes_no_sign(kind):
    X, y = data_for(kind)
    model = KINDS[kind]().fit(X[::-1], y[::-1])
    if kind == "perceptron":
        assert model.predict(X) == y
    else:
        assert_same_scores(model, fitted(kind), X)


@pytest.mark.filterwarnings("ignore:.*in calibration")
def test_a_weight_is_so_many_copies(kind):
    if kind in ("perceptron", "pipeline"):  # steps come in another order; scaling ignores weights
        weights, copies = [1.0] * 24, [1] * 24
    else:
        weights = copies = [n % 5 % 3 for n in range(24)]
    X, y = data_for(kind)
    rows = [n for n, count in enumerate(copies) for _ in range(count)]
    assert_same_scores(
        KINDS[kind]().fit(X, y, weights),
        KINDS[kind]().fit([X[n] for n in rows], [y[n] for n in rows]),
        X,
    )


def test_arguments_are_stored_untouched_and_can_be_set(kind):
    model = KINDS[kind]()
    params = model.get_params(deep=False)
    assert all(
        type(model)(**params).get_params(deep=False)[name] is value
        for name, value in params.items()
    )
    assert repr(eval(repr(model), dict(getmembers(refclf)))) == repr(model)
    assert model.set_params(**params) is model
    assert not [name for name in dir(model) if name[0] != "_" == name[-1] and hasattr(model, name)]
    with pytest.raises(InputError, match="no argument 'colour'"):
        model.set_params(colour=1)


@both
def test_a_fit_pickles_and_has_a_summary(kind, classes):
    model, (X, _) = fitted(kind, classes), data_for(kind, classes)
    assert pickle.loads(pickle.dumps(model)).decision_function(X) == model.decision_function(X)
    assert f"{12 * classes} rows, 2 features" in model.summary()
    assert "a (12), b (12)" in model.summary()


GOOD = [[0, 1], [1, 0], [2, 2], [3, 1]]


@pytest.mark.parametrize(
    ("X", "y", "weights", "message"),
    [
        ([], [], None, "empty"),
        ([[], []], "ab", None, "empty"),
        (None, "ab", None, "X is of type NoneType"),
        ([1, 2], "ab", None, "row 0 of X"),
        ([[0, 1], [1]], "ab", None, "ragged: row 1"),
        ([[0, 1], [1, nan]], "ab", None, "nan in row 1, column 1"),
        ([[0, -inf], [1, 0]], "ab", None, "inf in row 0, column 1"),
        ([[0, 1], [10**400, 0]], "ab", None, "row 1, column 0"),
        ([[0, 1], [None, 0]], "ab", None, "None in row 1, column 0"),
        ([*GOOD[:3], [1, "2"]], "abab", None, "row 3.*column 1|column 1.*row 3"),
        (GOOD, "aba", None, "4 rows and y has 3"),
        (GOOD, "aaaa", None, "only one class, 'a'"),
        (GOOD, ["a", 1, "a", 1], None, "cannot be sorted"),
        (GOOD, [0, 1, nan, 1], None, "nan in row 2"),
        (GOOD, [[0], [1], [0], [1]], None, r"\[0\] in row 0"),
        (GOOD, "abab", [1, 1, -1, 1], "sample_weight is -1 in row 2"),
        (GOOD, "abab", [1, 1], "sample_weight has 2 entries"),
        (GOOD, "abab", [1, 0, 1, 0], "class 'b' sum to zero"),
    ],
)
def test_bad_input_is_named_and_spoils_no_fit(kind, X, y, weights, message):
    model = copy.copy(fitted(kind))
    with pytest.raises(InputError, match=message):
        model.fit(X, list(y), weights)
    assert model.decision_function(GOOD) == fitted(kind).decision_function(GOOD)


def test_bad_input_at_predict(kind):
    with pytest.raises(NotFittedError, match="call fit"):
        KINDS[kind]().predict(GOOD)
    with pytest.raises(InputError, match="3 columns; give the 2"):
        fitted(kind).predict([[1, 2, 3]])
    with pytest.raises(InputError, match="row 1, column 0"):
        fitted(kind).predict([[1, 2], [nan, 2]])

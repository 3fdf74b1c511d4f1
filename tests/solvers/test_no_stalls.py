"""Jobs that have a slow route take the quick one. Work is counted here; the benchmark times it."""

import gzip
import io
import random
import warnings
from fractions import Fraction
from itertools import count, cycle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import refclf
from refclf import (
    HardMarginSVM,
    LinearDiscriminant,
    LogisticRegression,
    NotSeparableError,
    QuadraticDiscriminant,
    SeparationError,
    SoftMarginSVM,
    TooLargeError,
    verify,
)
from refclf.estimators import discriminant
from refclf.estimators.base import model_of
from refclf.inputs import rows
from refclf.predictors.densities import WideGaussian
from refclf.solvers.logistic import maximum, separation
from refclf.solvers.null_space import NullSpace, exact_ray, inner
from refclf.solvers.svm import overlap, policy
from refclf.tables import files
from refclf.textbook import Polynomial


def forbid(monkeypatch, module, name):
    monkeypatch.setattr(module, name, lambda *_, **__: pytest.fail(f"it called {name}"))


def words(n_rows=300, **columns):
    """Word counts, with every fifth message repeated, and any further columns."""
    draw, X, y = random.Random(0), [], []
    for n in range(n_rows):
        if n % 5:
            X.append({draw.randrange(600) + 40 * (n % 2): 1 for _ in range(draw.randint(3, 14))})
        else:
            X.append(dict(X[-2]) if X else {0: 1})
        y.append(n % 2)
    for x in X:
        size = len(x)
        x.update({1000 + j: f(draw, size) for j, f in enumerate(columns.values())})
    return X, y


HEAVY = {
    "length": lambda draw, size: 5 * size + draw.randint(0, 20),
    "bytes": lambda draw, size: 5000 * size + draw.randint(0, 20_000),
    "year": lambda draw, size: draw.randint(1990, 2020),
    "price": lambda draw, size: round(draw.lognormvariate(4, 1), 2),
}


def steps_of(model):
    return model_of(model).result[0].steps


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("names", [*([name] for name in HEAVY), list(HEAVY)], ids="+".join)
def test_heavy_columns_cost_sweeps_at_most_three_times_the_steps(monkeypatch, names, intercept):
    forbid(monkeypatch, policy, "_by_active_set")
    model = SoftMarginSVM(fit_intercept=intercept, max_iter=10**6)
    plain = steps_of(model.fit(*words()))
    X, y = words(**{name: HEAVY[name] for name in names})
    assert steps_of(model.fit(X, y)) <= 3 * plain
    assert verify(model, X, y).ok


def test_heavy_columns_work_with_the_other_features():
    X, y = words(150, **HEAVY)
    for model in (
        SoftMarginSVM(probability=True, class_weight={0: 3}),
        LogisticRegression(C=1),
        HardMarginSVM(),
    ):
        assert verify(model.fit(X, y), X, y).ok
    search = refclf.grid_search(SoftMarginSVM(), {"C": [0.01, 1, 100]}, X, y, folds=3)
    assert all(trial.mean > 0 for trial in search.results)


@pytest.mark.parametrize("number", [float, Fraction])
def test_the_hard_margin_of_sparse_rows_is_that_of_dense_ones(monkeypatch, number):
    X, y = words(60)
    X = [{j: number(1) / 3 for j in x} for x in X]
    keys = sorted({j for x in X for j in x})
    dense = HardMarginSVM().fit([[x.get(j, 0) for j in keys] for x in X], y)
    monkeypatch.setattr(rows, "MAX_CELLS", 2000)  # far fewer than with the zeros
    sparse = HardMarginSVM().fit(X, y)
    assert verify(sparse, X, y).ok
    assert sparse.margin_ == approx(dense.margin_, rel=1e-6)  # each is within half of tol


@pytest.mark.parametrize("number", [float, Fraction])
def test_sparse_rows_that_overlap_are_found_among_the_others(monkeypatch, number):
    forbid(monkeypatch, overlap, "confirm")
    X, y = words()
    share = number(1) / (4 if number is float else 3)
    X.append({j: share * (j in X[1]) + (1 - share) * (j in X[3]) for j in {*X[1], *X[3]}})
    y.append(0)
    with pytest.raises(NotSeparableError) as refusal:
        HardMarginSVM().fit(X, y)
    assert verify(refusal.value, X, y).ok


def test_a_stored_zero_does_not_hide_a_row_with_both_labels():
    X, y = words()
    X, y = [*X, {**X[1], 5000: 0}], [*y, 0]
    with pytest.raises(NotSeparableError, match="row 300 is also") as refusal:
        HardMarginSVM().fit(X, y)
    assert verify(refusal.value, X, y).ok


def normal_rows(n, p, shift=lambda n, j: 0):
    draw = random.Random(0)
    return [[draw.gauss(shift(i, j), 1) for j in range(p)] for i in range(n)]


def with_a_conflict(X, y):
    return [*X, X[1]], [*y, y[0]]


def rare_levels():
    X = [[round(v) for v in x] + [int(n % 100 == 3)] for n, x in enumerate(normal_rows(300, 8))]
    return X, [n % 2 for n in range(300)]


def with_twins(count):
    """Copies of some messages, with the other label and another price."""
    X, y = words(100)
    X = [{**x, 1000: 10**5 + 999 * len(x)} for x in X]
    twins = [{**X[n], 1000: X[n][1000] + 7} for n in (1, 2)[:count]]
    return X + twins, y + [0, 1][:count]


IDENTITY = [[int(j == n) for j in range(5000)] for n in range(4)]
WIDE = normal_rows(20, 100), [0, 1] * 10
SEPARATED = {
    "wide": (WIDE, True),
    "wide, three classes": ((WIDE[0], [n % 3 for n in range(20)]), True),
    "wide, with a conflict": (with_a_conflict(*WIDE), False),
    "words": (words(100), True),
    "words, with a conflict": (with_a_conflict(*words(100)), False),
    "words, three classes": ((words(100)[0], [n % 3 for n in range(100)]), False),
    "words that a price parts": (with_twins(1), True),
    "words that no price parts": (with_twins(2), False),
    "words, nearly all unused": ((IDENTITY, [0, 1] * 2), True),
    "one class apart": (
        (normal_rows(150, 6, lambda n, j: 12 * (n % 3 == 2 and not j)), [0, 1, 2] * 50),
        False,
    ),
    "rare levels": (rare_levels(), False),
}


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("name", SEPARATED)
def test_separation_is_read_off_newtons_steps(monkeypatch, name, intercept):
    (X, y), is_complete = SEPARATED[name]
    if name == "one class apart" and not intercept:
        X = [[*x, 1] for x in X]
    forbid(monkeypatch, separation, "find_separation")
    if name.startswith("w"):
        forbid(monkeypatch, maximum, "Basis")
    with pytest.raises(SeparationError) as refusal:
        LogisticRegression(fit_intercept=intercept).fit(X, y)
    assert refusal.value.complete == is_complete
    assert verify(refusal.value, X, y).ok


def test_wide_data_of_low_rank_still_get_their_maximum():
    X = [[a * (j % 7) + b * (j % 3) for j in range(70)] for a in range(4) for b in range(4)] * 2
    y = [0] * 16 + [1] * 16
    with pytest.warns(refclf.DataWarning, match="rank 3 of 71"):
        assert LogisticRegression().fit(X, y).predict_proba(X[:1]) == [approx([0.5, 0.5])]


@given(st.data(), st.integers(1, 6), st.sampled_from([2, 2**70]))
def test_a_null_vector_is_exact_and_keeps_a_guess_that_is_one(data, width, size):
    vectors = st.lists(st.integers(-size, size), min_size=width, max_size=width)
    guess, others = data.draw(vectors), data.draw(st.lists(vectors, max_size=8))
    square = inner(guess, guess) or 1
    A = [[square * r - inner(row, guess) * g for r, g in zip(row, guess)] for row in others]
    space = NullSpace(A, width)
    assert space.like(guess) == guess
    v = space.like(data.draw(vectors))
    assert [inner(row, v) for row in A] == [0] * len(A)


def test_a_ray_has_no_negative_weight():
    def ray(rows, weights):
        return exact_ray(weights, lambda used: [rows[n] for n in used])

    assert ray([[2, 0], [9, 9], [-3, 1], [0, -1]], [31, 0, 19, 20]) == [30, 0, 20, 20]
    assert ray([[2, 0], [3, 1], [0, -1]], [30, 20, 20]) is None
    assert ray([[1, 0], [0, 1]], [1, 1]) is None


@pytest.mark.parametrize("shrinkage", [0, 0.1, 1])
@pytest.mark.parametrize("kind", [LinearDiscriminant, QuadraticDiscriminant])
def test_the_span_of_the_rows_gives_the_answers_of_the_full_covariance(
    monkeypatch, tmp_path, kind, shrinkage
):
    X = normal_rows(24, 70, lambda n, j: n % 3 + 10 * j)
    X = [[5.0, n % 3, *x] for n, x in enumerate(X)]  # one constant, and one constant in each class
    y, weights, new = [0, 1, 2] * 8, [1, 2] * 12, normal_rows(3, 72, lambda n, j: 10 * j - 20)

    def fit():
        with warnings.catch_warnings(record=True) as raised:
            warnings.simplefilter("always")
            return kind(shrinkage=shrinkage).fit(X, y, weights), [str(w.message) for w in raised]

    wide, said = fit()
    assert isinstance(model_of(wide).predictor.densities[0], WideGaussian)
    monkeypatch.setattr(discriminant, "is_wide", lambda *_: False)
    full, expected = fit()
    assert said == expected
    refclf.save(wide, tmp_path / "model.json")
    exec(refclf.export_python(wide), module := {})
    # A floor of 10^-6 in 70 columns leaves the full covariance a condition number near 10^8.
    loaded = refclf.load(tmp_path / "model.json")
    for scores in module["decision_function"], loaded.decision_function:
        assert scores(new) == [approx(f, rel=1e-7) for f in full.decision_function(new)]
    assert wide.covariances_[0] == [approx(row, abs=1e-13) for row in full.covariances_[0]]
    if kind is LinearDiscriminant:
        assert wide.coef_ == [approx(c, abs=1e-7 * max(map(abs, c))) for c in full.coef_]


def test_a_wide_model_holds_the_same_numbers_whatever_the_order_of_its_rows():
    X, y = normal_rows(10, 70), [0, 1] * 5
    first, second = (
        model_of(LinearDiscriminant(shrinkage=0.1).fit(X[::k], y[::k])).result.spreads[0]
        for k in (1, -1)
    )
    assert first == [approx(row, abs=1e-12) for row in second]


@pytest.mark.parametrize(
    "job",
    [
        lambda model: model.fit(([n, 1.0] for n in count()), [0, 1]),
        lambda model: model.fit(([0.0] * 10**4 for _ in count()), [0, 1]),
        lambda model: model.fit([[0], [1]], cycle([0, 1])),
        lambda model: model.fit([[0], [1]], range(10**30)),
        lambda model: model.fit([[0], [1]], [0, 1], count(1)),
        lambda model: model.fit([count(), count()], [0, 1]),
        lambda model: model.fit([[0], [1]], [0, 1]).predict([n] for n in count()),
        lambda model: refclf.cross_validate(model, ({"a": n} for n in count()), [0, 1]),
        lambda model: refclf.metrics.accuracy(count(), count()),
    ],
)
def test_an_endless_iterator_is_refused(monkeypatch, job):
    monkeypatch.setattr(rows, "MAX_STREAMED_ITEMS", 1000)
    monkeypatch.setattr(rows, "MAX_STREAMED_CELLS", 10**5)
    with pytest.raises(TooLargeError, match="limit"):
        job(SoftMarginSVM())


def test_a_gzip_file_past_the_ratio_is_refused_before_its_first_line():
    with pytest.raises(TooLargeError, match="300 times"):
        next(files.read_lines(io.BytesIO(gzip.compress(b"1,0\n" * 5_100_000))))


def test_too_many_polynomial_features_are_refused():
    with pytest.raises(TooLargeError, match="1,000,000 features"):
        Polynomial(20).features([1.0] * 30)

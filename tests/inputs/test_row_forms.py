"""Every form of row, by every route, gives the scores of plain lists in the library."""

import csv
import io
import pickle
import warnings
from collections import Counter, namedtuple
from contextlib import redirect_stdout, suppress
from importlib.util import find_spec
from unittest.mock import patch

import pytest
from hypothesis import event, given, settings
from hypothesis import strategies as st

from refclf import (
    HardMarginSVM,
    InputError,
    LinearDiscriminant,
    LogisticRegression,
    NaiveBayes,
    Perceptron,
    Pipeline,
    RefclfError,
    SoftMarginSVM,
    as_sklearn,
    bayes_decision,
    cross_validate,
    export_python,
    grade,
    load,
    predict_table,
    read_table,
    read_table_for,
    save,
    verify,
)
from refclf.cli import main
from refclf.estimators.base import model_of
from refclf.predictors.scores import LinearScores

from ..samples import flat

HAS_PEERS = all(map(find_spec, ["sklearn", "pandas", "polars"]))
peers = pytest.mark.skipif(not HAS_PEERS, reason="install the extra 'peers'")
NAMES = ["a", "b", "c"]
ESTIMATORS = {
    "linear": lambda: SoftMarginSVM(tol=1e-9),
    "exact": lambda: SoftMarginSVM(exact=True),
    "rbf": lambda: SoftMarginSVM(kernel="rbf", gamma=0.25, tol=1e-9),
    "calibrated": lambda: SoftMarginSVM(kernel="poly", degree=2, probability=True),
    "hard": lambda: HardMarginSVM(kernel="rbf"),
    "logistic": lambda: LogisticRegression(C=1, tol=1e-9),
    "unpenalised": lambda: LogisticRegression(),
    "perceptron": lambda: Perceptron(max_epochs=20),
    "gaussian": lambda: NaiveBayes(),
    "bernoulli": lambda: NaiveBayes(density="bernoulli"),
    "lda": lambda: LinearDiscriminant(shrinkage=0.25),
}


def in_form(form, X):
    if form == "dicts":
        return [dict(reversed([*zip(NAMES, x)])) for x in X]
    if form == "dicts without zeros":
        return [{name: v for name, v in zip(NAMES, x) if v != 0} for x in X]
    if form == "tuples":
        return [*map(tuple, X)]
    if form == "scipy":
        is_numeric = not any(v is None or isinstance(v, str) for x in X for v in x)
        return pytest.importorskip("scipy.sparse").csr_array(X) if is_numeric else X
    if form == "polars":
        return pytest.importorskip("polars").DataFrame(X, schema=NAMES, orient="row")
    frame = pytest.importorskip("pandas").DataFrame(X, columns=NAMES)
    return [row for _, row in frame.iterrows()] if form == "series" else frame


FORMS = ["dicts without zeros", "dicts", "tuples"]
FORMS += ["pandas", "series", "polars", "scipy"] * HAS_PEERS


@st.composite
def jobs(draw):
    """The first rows have weight, both classes and no zero, so each form has the same columns."""
    has_text, has_missing, K = (
        draw(st.booleans()),
        draw(st.booleans()),
        draw(st.sampled_from([2, 3])),
    )
    y = [*"pqr"[:K] * 2, *draw(st.lists(st.sampled_from("pqr"[:K]), min_size=4, max_size=8))]
    numbers = st.sampled_from([0.0, 1.0, 2.0, 3.5, 5.0, *[None] * has_missing])
    last = st.sampled_from(["u", "v", "w", *[None] * has_missing]) if has_text else numbers
    X = [[1.0 + n, 4.0 - n % 3, "uvw"[n % 3] if has_text else 2.0 + n % 2] for n in range(2 * K)]
    X += [[draw(numbers), draw(numbers), draw(last)] for _ in y[2 * K :]]
    weights = [1] * 2 * K + [draw(st.sampled_from([1, 0, 2, 3])) for _ in y[2 * K :]]
    name, scale = draw(st.sampled_from([*ESTIMATORS])), draw(st.sampled_from(["none", "standard"]))
    loss = {g: {c: (g != c) * (1.25 + 2 * (c == "p")) for c in "pqr"[:K]} for g in "pqr"[:K]}
    loss = loss if draw(st.booleans()) and hasattr(ESTIMATORS[name](), "predict_proba") else None
    is_bare = not (has_text or has_missing or loss) and scale == "none" and draw(st.booleans())

    def make():
        inner = ESTIMATORS[name]()
        return inner if is_bare else Pipeline(inner, scale, impute=has_missing, loss=loss)

    return make, name, scale, X, y, draw(st.sampled_from([weights, None]))


def by_the_command_line(model_file, X, has_names):
    data = model_file.with_name("rows.csv")
    with data.open("w", newline="") as file:
        rows = [["NA" if v is None else v for v in x] for x in X]
        csv.writer(file).writerows([NAMES] * has_names + rows)
    command = ["refclf", "predict", str(model_file), str(data), "--scores"]
    command.append("--header" if has_names else "--no-header")
    out = io.StringIO()
    with patch("sys.argv", command), redirect_stdout(out), pytest.raises(SystemExit):
        main()
    _, *lines = csv.reader(io.StringIO(out.getvalue()))
    return [line[0] for line in lines], [[eval(cell) for cell in line[1:]] for line in lines]


@settings(max_examples=10 * settings().max_examples)
@given(jobs(), st.sampled_from(FORMS))
def test_every_form_and_route_gives_one_answer(tmp_path_factory, job, form):
    (make, name, scale, X, y, weights), path = job, tmp_path_factory.mktemp("job") / "model.json"
    rows = in_form(form, X)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            plain = make().fit(X, y, weights)
        except RefclfError as error:
            event("refused")
            with pytest.raises(type(error)) as again:
                make().fit(rows, y, weights)
            if hasattr(error, "classes"):
                assert verify(again.value, rows, y, weights).ok
            return
        model = make().fit(rows, y, weights)
        if hasattr(model, "converged_"):
            assert verify(model, rows, y, weights).ok == model.converged_
        # Sparse rows take other solvers. A gap of 1e-9 leaves these scores within 1e-3.
        near = pytest.approx(flat(plain.decision_function(X)), abs=1e-3)
        assert flat(model.decision_function(rows)) == near

        save(model, path)
        exec(export_python(model), module := {})
        routes = {"file": load(path), "pickle": pickle.loads(pickle.dumps(model))}
        if HAS_PEERS:
            routes["adapter"] = as_sklearn(model)
        answers = {k: (m.predict(rows), m.decision_function(rows)) for k, m in routes.items()}
        if form == "dicts":  # their keys are reversed, so a list could be in either order
            with pytest.raises(InputError, match="as a mapping"):
                model.predict(X)
        else:
            answers["lists"] = model.predict(X), model.decision_function(X)
        with suppress(ValueError):  # it takes few forms, and must misread none
            answers["export"] = module["predict"](rows), module["decision_function"](rows)
        answers["command"] = by_the_command_line(
            path, X, model_of(model).input_schema.columns is not None
        )
        own = model.decision_function(rows)
        is_tied = any(abs(f - round(f)) < 1e-9 for f in flat(own))
        is_tied |= name == "exact" and 0 in flat(model_of(model).answer_rows(rows, list))
        for route, (labels, scores) in answers.items():
            scores = scores.tolist() if hasattr(scores, "tolist") else scores
            if route == "export" and is_tied:
                continue  # at a tie, its own rounding decides
            assert flat(scores) == pytest.approx(flat(own), rel=1e-9, abs=1e-9), route
            assert list(labels) == model.predict(rows), route

        # The docs except scaling, the default gamma, the perceptron and calibration.
        if weights and scale == "none" and name in ("exact", "logistic", "gaussian", "bernoulli"):
            copies = [n for n, w in enumerate(weights) for _ in range(w)]
            copied = make().fit([X[n] for n in copies], [y[n] for n in copies])
            assert flat(copied.decision_function(X)) == near
        if weights:
            kept = [n for n, w in enumerate(weights) if w]
            without = make().fit(*([v[n] for n in kept] for v in (X, y, weights)))
            assert without.decision_function(X) == plain.decision_function(X)


MAPPED = [
    {"a": 1, "b": 2},
    {"a": 2},
    {"b": 3, "c": 1},
    {"c": 4},
    {"a": 1, "c": 2},
    {"a": 3, "b": 1},
]
Y = [0, 0, 1, 1, 1, 0]


def exported(model):
    exec(export_python(model), module := {})
    return module


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_an_unseen_name_counts_in_an_rbf_distance(scale):
    new, model = [{"a": 2, "z": 1.5}], Pipeline(SoftMarginSVM(kernel="rbf", gamma=1), scale)
    wanted = pytest.approx(model.fit([{**x, "z": 0} for x in MAPPED], Y).decision_function(new))
    assert model.fit(MAPPED, Y).decision_function(new) == wanted
    assert exported(model)["decision_function"](new) == wanted


def test_an_unseen_name_is_another_problem():
    model, richer = SoftMarginSVM().fit(MAPPED, Y), [{**x, "z": c} for x, c in zip(MAPPED, Y)]
    assert "not fitted on" in verify(model, richer, Y).reason
    with pytest.raises(InputError, match="not fitted on"):
        grade(model, SoftMarginSVM(), richer, Y)


def test_a_row_keeps_its_unseen_features():
    train, test = (
        "".join(f"{k % 2} 1:{k} 2:{k * k % 5} {e}\n" for k in range(8)) for e in ("", "3:1")
    )
    data = read_table(io.BytesIO(train.encode()))
    model = SoftMarginSVM(kernel="rbf").fit(data.X, data.y)
    X = read_table_for(model, io.BytesIO(test.encode())).X
    whole = model.decision_function(X)
    assert whole != model.decision_function(data.X)
    assert model.decision_function(X[::-1]) == whole[::-1]
    assert model.decision_function([X[7], data.X[0]])[0] == whole[7]
    assert model.decision_function(read_table(io.BytesIO(test.encode())).X) == whole
    assert exported(model)["decision_function"](list(X)) == pytest.approx(whole)


def test_a_misspelt_key_is_refused():
    X = [{"age": n, "income": 10 * (n % 2)} for n in range(6)]
    model, slip = LogisticRegression(C=1).fit(X, [0, 1] * 3), [{"age": 3, "Income": 10}]
    for predict in (model.predict, exported(model)["predict"]):
        with pytest.raises(ValueError, match="lacks 'income'"):
            predict(slip)
    words = [Counter(text.split()) for text in ("the cash prize", "the lunch hour")]
    assert LogisticRegression(C=1).fit(words, [1, 0]).predict([Counter(["cash", "now"])]) == [1]


@peers
def test_each_library_s_gap_is_a_gap():
    import numpy
    import pandas

    X, y = [[1, 9], [2, 7], [4, 2], [5, 1], [3, None]], [0, 0, 1, 1, 1]
    model = Pipeline(LogisticRegression(C=1), impute=True).fit(X, y)
    masked = numpy.ma.array([[3.0, 0.0]], mask=[[False, True]])
    for gap in (pandas.NA, pandas.NaT, numpy.ma.masked):
        assert verify(model, [*X[:4], [3, gap]], y).ok
        ask = model.decision_function
        assert ask([[3, gap]]) == ask(masked) == pytest.approx(ask(X[4:]))


@pytest.mark.parametrize("row", [{4, 5}, b"ab", "45", {1: 4, "1": 5}], ids=repr)
def test_what_is_no_row_is_refused_by_every_route(row):
    model = LogisticRegression(C=1).fit([{1: 1}, {2: 1}], [0, 1])
    for predict in (model.predict, exported(model)["predict"]):
        with pytest.raises(ValueError, match=r"must be a|two different keys"):
            predict([row])


def test_integer_keys_are_a_libsvm_file_s_indices():
    model = SoftMarginSVM(kernel="rbf").fit([{2: 1}, {10: 1}, {7: 2}], [0, 1, 1])
    data = read_table_for(model, io.BytesIO(b"0 2:1 10:0.5\n1 0:1 7:1\n"))
    expected = model.decision_function([{2: 1, 10: 0.5}, {0: 1, 7: 1}])
    assert model.decision_function(data.X) == expected
    table = read_table_for(model, io.BytesIO(b"10,7,2,label\n0.5,0,1,0\n"))
    assert model.decision_function(table.X) == expected[:1]


@peers
def test_labelled_rows_are_matched_by_name_or_refused():
    import pandas

    X, y = [[0, 5, 1], [1, 0, 2], [2, 4, 0], [3, 1, 1]], [0, 1, 0, 1]
    plain, Row = pandas.DataFrame(X), namedtuple("Row", "c a b")
    named = pandas.DataFrame(X, columns=NAMES)
    moved = named[["c", "a", "b"]]
    for train, new in [
        (plain[[2, 0, 1]], plain),
        (plain[[2, 0, 1]], [row for _, row in plain.iterrows()]),
        (named, [Row(c, a, b) for a, b, c in X]),
        (named, moved.to_records(index=False)),
        (named, list(moved.itertuples())),
        (moved.to_records(index=False), named),
    ]:
        model = LogisticRegression(C=1).fit(train, y)
        wanted = pytest.approx(model.decision_function(train), abs=1e-12)
        assert model.decision_function(new) == wanted
        with suppress(ValueError):
            assert exported(model)["decision_function"](new) == wanted
    for train, new in [(plain, plain[[2, 0, 1]]), (named, named[["a", "b", "c", "a"]])]:
        model = LogisticRegression(C=1).fit(train, y)
        for predict in (model.predict, exported(model)["predict"]):
            with pytest.raises(
                ValueError, match=r"label|share a name|finite numbers|a list or a dict"
            ):
                predict(new)
    with pytest.raises(InputError, match="do not name the same columns"):
        model.predict([[0, 1, 2], pandas.Series({"b": 1, "a": 0, "c": 2})])


@peers
@pytest.mark.parametrize("unit", ["D", "s", "ns"])
def test_numpy_times_are_refused_in_every_unit(unit):
    import numpy

    for kind in ("datetime64", "timedelta64"):
        X = numpy.array([[1], [2]], dtype=f"{kind}[{unit}]")
        for rows in (X, list(X), [[x[0], 1.0] for x in X]):
            with pytest.raises(InputError, match="finite number"):
                LogisticRegression(C=1).fit(rows, [0, 1])


def test_a_length_among_word_counts_is_required_and_a_common_word_is_not():
    X = [{"the": 1 + n % 2, f"word{n}": 2, "a": 1, "length": 40 + n} for n in range(12)]
    model = LogisticRegression(C=1).fit([*X, {"the": 1, "length": 30}], [0, 1] * 6 + [0])
    assert model.predict([{"length": 45}])
    with pytest.raises(InputError, match="lacks 'length'"):
        model.predict([{"the": 1}])


def test_a_key_that_one_row_lacks_is_not_required_in_any_fold():
    X = [{"a": n, "b": 1} for n in range(9)] + [{"a": 9}]
    assert len(cross_validate(LogisticRegression(C=1), X, [0, 1] * 5).scores) == 5


def test_numbers_as_text_are_not_made_into_levels():
    model, y = Pipeline(LogisticRegression(C=1)), [0, 1] * 6
    for form in ("{}.5", "{}", " {}e3"):
        with pytest.raises(InputError, match="numbers as text"):
            model.fit([[form.format(n)] for n in range(12)], y)
    assert model.fit([[str(n % 3)] for n in range(12)], y).feature_names_ == ["x0=1", "x0=2"]


def test_equal_keys_are_one_feature():
    model = LogisticRegression(C=1).fit([{1: 1}, {2.0: 1}, {10: 1}], [0, 1, 1])
    assert model.feature_names_ == ["1", "2.0", "10"]
    for ask in (model.decision_function, exported(model)["decision_function"]):
        assert ask([{1.0: 1}, {True: 1}, {2: 1}]) == ask([{1: 1}, {1: 1}, {2.0: 1}])
    model.fit([{frozenset([0, 8]): 1}, {(1.0, "a"): 1}], [0, 1])
    assert model.predict([{frozenset([8, 0]): 1}, {(1, "a"): 1}]) == [0, 1]


def test_a_file_s_own_spellings_are_read_by_every_route():
    decks = [
        "upper",
        "lower",
        "upper",
        "lower",
        "Upper",
        "lower ",
        "up per",
        "NA",
        "upper",
        "lower",
    ]
    rows = [[n % 4 + 0.5, deck] for n, deck in enumerate(decks)]
    text = "wind,deck,late\n" + "".join(f"{w},{d},{'ab'[n % 2]}\n" for n, (w, d) in enumerate(rows))
    data = read_table(io.BytesIO(text.encode()), keep_missing=True)
    model = Pipeline(LogisticRegression(C=1), impute=True).fit(data.X, data.y)
    predict_table(model, io.BytesIO(text.encode()), out := io.StringIO())
    assert model.predict(rows) == exported(model)["predict"](rows) == out.getvalue().split()[1:]
    assert verify(model, rows, data.y).ok


def test_a_row_of_weight_zero_may_hold_anything():
    X, y = [[0.0], [1.0], [5.0], [6.0], ["junk"], [None]], [0, 0, 1, 1, 2, 0]
    model = SoftMarginSVM(kernel="rbf").fit(X, y, [1, 1, 1, 1, 0, 0])
    assert model.alpha_ == [*SoftMarginSVM(kernel="rbf").fit(X[:4], y[:4]).alpha_, 0, 0]
    assert verify(model, X, y, [1, 1, 1, 1, 0, 0]).ok


def test_a_class_of_weight_zero():
    X, y = [[n] for n in range(12)], list("aaaabbbbcccc")
    problem = LogisticRegression(C=1, class_weight={"c": 0})
    assert grade(problem.fit(X, y), problem, X, y).ok
    loss = {guess: {truth: int(guess != truth) for truth in "abc"} for guess in "abc"}
    assert cross_validate(Pipeline(problem, loss=loss), X, y, 2, scoring="loss").mean >= 1 / 3
    with pytest.raises(InputError, match="'c', which has no weight"):
        NaiveBayes(priors={"a": 0.25, "b": 0.25, "c": 0.5}).fit(X, y, [1] * 8 + [0] * 4)


def test_a_file_is_scored_once():
    model, raw = LogisticRegression(C=1).fit([[0], [1]], [0, 1]), LinearScores.raw_scores
    with patch.object(LinearScores, "raw_scores", autospec=True, side_effect=raw) as calls:
        predict_table(model, io.BytesIO(b"1\n2\n"), io.StringIO(), proba=True, scores=True)
    assert calls.call_count == 2


@peers
def test_a_series_goes_by_name():
    import pandas as pd

    X, y = pd.DataFrame({"a": [1, 2, 3, 4, 9], "b": [5, 1, 2, 0, 3]}), pd.Series(list("pqqpq"))
    assert LinearDiscriminant(priors=y.value_counts(normalize=True)).fit(X, y).priors_ == [0.4, 0.6]
    model, rows = LogisticRegression(C=1).fit(X, y), [x for _, x in X[["b", "a"]].iterrows()]
    assert model.decision_function(rows) == model.decision_function(X)
    assert bayes_decision(pd.Series({"ham": 0.25, "spam": 0.75})) == "spam"


@peers
def test_the_adapter_keeps_categories():
    import pandas as pd

    X = pd.DataFrame({"zone": pd.Categorical(list("123123")), "member": [True, False] * 3})
    adapter = as_sklearn(Pipeline(LogisticRegression(C=1))).fit(X, list("abaabb"))
    assert adapter.estimator_.feature_names_ == ["zone=2", "zone=3", "member"]

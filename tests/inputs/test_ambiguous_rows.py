"""Rows that could sensibly be read in two ways are refused, by every route."""

import io
import pickle
from random import Random

import pytest
from pytest import approx

from refclf import (
    InputError,
    LinearDiscriminant,
    LogisticRegression,
    Pipeline,
    SoftMarginSVM,
    cross_validate,
    export_python,
    load,
    plots,
    read_table_for,
    save,
    verify,
)

draw = Random(0).gauss
LABELS = [0, 1] * 20
RECORDS = [{"width": draw(3 * y, 1), "height": draw(0, 1), "age": draw(0, 1)} for y in LABELS]


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(C=1),
        LinearDiscriminant(),
        SoftMarginSVM(),
        SoftMarginSVM(kernel="rbf", probability=True),
        Pipeline(SoftMarginSVM(kernel="rbf"), scale="standard", impute=True),
    ],
)
def test_a_model_of_unsorted_records_refuses_lists(estimator, tmp_path):
    model = estimator.fit(RECORDS, LABELS, sample_weight=[0, 2] + [1] * 38)
    save(model, tmp_path / "model.json")
    exported = {}
    exec(export_python(model), exported)
    copies = model, load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))
    for scores in [*(m.decision_function for m in copies), exported["decision_function"]]:
        assert scores(RECORDS) == approx(model.decision_function(RECORDS))
        with pytest.raises(ValueError, match=r"as a mapping|must be a dict"):
            scores([[3.0, 0.0, 0.0]])
    assert "boundary" in plots.boundary(model, RECORDS, LABELS).svg


def test_such_a_model_is_verified_and_cross_validated():
    model = Pipeline(SoftMarginSVM(), scale="standard").fit(RECORDS, LABELS)
    assert verify(model, RECORDS, LABELS).ok
    assert len(cross_validate(model, RECORDS, LABELS, folds=4).scores) == 4


def test_such_a_model_needs_a_header():
    model = LogisticRegression(C=1).fit(RECORDS, LABELS)
    with pytest.raises(InputError, match="give the file a header"):
        read_table_for(model, io.BytesIO(b"3,0,0,1\n0,0,0,0\n"))
    named = read_table_for(model, io.BytesIO(b"width,height,age,y\n3,0,0,1\n0,0,0,0\n"))
    assert model.predict(named.X) == [1, 0]


def test_a_model_of_sorted_records_takes_lists():
    records = [dict(sorted(x.items())) for x in RECORDS]
    model = LogisticRegression(C=1).fit(records, LABELS)
    assert model.predict([list(x.values()) for x in records]) == model.predict(records)


def test_a_categorical_of_codes_is_not_fitted_as_a_quantity():
    pd = pytest.importorskip("pandas", reason="install the extra 'peers'")
    X, y = pd.DataFrame({"zone": pd.Categorical([1, 2, 3] * 9)}), [0, 1, 0] * 9
    model = Pipeline(LogisticRegression(C=1))
    with pytest.raises(InputError, match="'zone' is a Categorical"):
        model.fit(X, y)
    assert model.fit(X.astype(str), y).score(X.astype(str), y) == 1

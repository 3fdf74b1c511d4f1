import io
import json
import os
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import pytest

from refclf import InputError, SoftMarginSVM, load, save, verify
from refclf.formats import json_form

from ..samples import KINDS, ROOT, blobs, data_for, fitted, flat

KEPT = ROOT / "tests/models/1"  # written by format 1. These files never change.
ANSWERS = json.loads((KEPT.parent / "answers.json").read_text())
BY_VERSION = {1: ANSWERS} | {
    v: json.loads((KEPT.parent / f"answers-{v}.json").read_text()) for v in (2, 3, 4)
}


def saved(model, folder):
    save(model, folder / "model.json")
    return folder / "model.json"


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_model_loads_unchanged(kind, classes, tmp_path):
    model, (X, y) = fitted(kind, classes), data_for(kind, classes)
    again = load(saved(model, tmp_path))
    assert (type(again), repr(again), again.summary()) == (
        type(model),
        repr(model),
        model.summary(),
    )
    assert again.decision_function(X) == model.decision_function(X)
    assert verify(again, X, y) == verify(model, X, y)
    assert not hasattr(model, "predict_proba") or again.predict_proba(X) == model.predict_proba(X)


@pytest.mark.parametrize("again", [False, True], ids=["as stored", "saved again"])
@pytest.mark.parametrize(
    ("version", "name"),
    [(v, name) for v in BY_VERSION for name in sorted({*BY_VERSION[v], *KINDS})],
)
def test_each_format_opens_for_ever(version, name, again, tmp_path):
    model, answer = load(KEPT.parent / f"{version}/{name}.json"), BY_VERSION[version][name]
    if again:
        model = load(saved(model, tmp_path))
    assert model.predict(answer["X"]) == answer["predict"]
    assert flat(model.decision_function(answer["X"])) == pytest.approx(
        answer["scores"], rel=1e-12, abs=1e-12
    )
    if "proba" in answer:
        assert flat(model.predict_proba(answer["X"])) == pytest.approx(answer["proba"], abs=1e-12)
    assert verify(model, answer["X"], answer["y"]).ok == answer["verified"]


@pytest.mark.parametrize(
    "labels",
    [
        [False, True],
        [1, 2.5],
        [(1, "a"), (2, "b")],
        ["1", "2\ud800"],
        [b"a", b"b"],
        [Fraction(1, 3), Decimal("0.5")],
    ],
)
def test_labels_keep_their_types(labels, tmp_path):
    again = load(
        saved(SoftMarginSVM(class_weight={labels[0]: 2}).fit([[0], [9]], labels), tmp_path)
    )
    assert repr(again.predict([[0], [9]])) == repr(labels)
    assert again.class_weight == {labels[0]: 2}


def test_a_fraction_of_any_length():
    huge = Fraction(-(3**20000), 2**20001)
    assert json_form.read_value(json.loads(json.dumps(json_form.write_value(huge)))) == huge


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    path = saved(fitted("soft"), tmp_path)
    before = path.read_bytes()
    with pytest.raises(InputError, match="callable kernel"):
        save(SoftMarginSVM(kernel=lambda x, z: x[0] * z[0]).fit(*blobs()), path)

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space"):
        save(fitted("lda"), path)
    assert path.read_bytes() == before
    assert os.listdir(tmp_path) == ["model.json"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "a,b\n1,2\n", "not a model"),
        (lambda text: '{"a": 1}', "not a refclf model"),
        (lambda text: '{"a": ' + "[" * 10**6, "damaged"),
        (lambda text: text.replace('"version": 1', '"version": 5'), "newer"),
        (lambda text: text.replace("SoftMarginSVM", "os.system"), "no estimator"),
        (lambda text: text.replace('"coef": [', '"coef": [1.0, '), "coefficients"),
        (lambda text: text.replace('"coef": [', '"coef": [NaN, '), "'coef'"),
        (lambda text: text.replace('"alpha": [', '"alpha": [1.0, '), "alphas"),
    ],
)
def test_damaged_files_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        load(io.BytesIO(change((KEPT / "soft.json").read_text()).encode()))


def places(value):
    """Each container in a document with a key into it, taking only the first item of a list."""
    for key in value if isinstance(value, dict) else range(min(len(value), 1)):
        yield value, key
        if isinstance(value[key], (dict, list)):
            yield from places(value[key])


@pytest.mark.parametrize(
    "file",
    [
        "1/pipeline-text",
        "1/kde",
        "1/qda",
        "1/libsvm",
        "1/hard-exact",
        "2/logistic",
        "2/lda",
        "2/loss",
        "2/levels",
        "2/words",
    ],
)
def test_any_damage_gives_an_error_or_a_working_model(file):
    document, refused = json.loads((KEPT.parent / f"{file}.json").read_text()), 0
    answer = BY_VERSION[int(file[0])][file[2:]]
    for container, key in list(places(document)):
        original = container[key]
        for container[key] in (None, "x", -1, [], {}, "1/0"):
            refused += 1
            with suppress(InputError):
                model = load(io.BytesIO(json.dumps(document).encode()))
                assert len(model.predict(answer["X"][:2])) == 2
                assert model.summary()
                refused -= 1
                verify(model, answer["X"], answer["y"])
        container[key] = original
    assert refused > 100

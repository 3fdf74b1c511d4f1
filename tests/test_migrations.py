"""What a release pickled opens whole.

Each folder in released/ is named for the commit that wrote it, and never changes.
"""

import json
import pickle
from pathlib import Path

import pytest

from refclf import InputError, cross_validate, export_python, grade, load, migrations, save, verify

from .released import pin, subclasses

HERE = Path(__file__).parent / "released"
RELEASES = ["8440acc", "11b7f2e", "32f59de"]
each_release = pytest.mark.parametrize("release", RELEASES)


def pinned(release, name):
    return json.loads((HERE / release / f"{name}.json").read_text())


ANSWERS = {release: pinned(release, "answers") for release in RELEASES}


def assert_holds(now, then, where):
    """Whatever was there is still there. The last bits of a sum differ between Pythons."""
    if isinstance(then, dict):
        for key in then.keys() - {"unseen"}:  # a sparse row holds that in another form now
            assert_holds(now[key], then[key], f"{where}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for item, old in zip(now, then):
            assert_holds(item, old, where)
    elif isinstance(then, float):
        assert now == pytest.approx(then, rel=1e-12, abs=1e-12, nan_ok=True), where
    else:
        assert now == then, where


def without_ties(case, now, model):
    """In a new fit, rounding picks the side of a row that lies exactly on the boundary."""
    then, scores = case["answers"], model.fit(case["X"], case["y"]).decision_function(case["X"])
    tied = [isinstance(f, float) and abs(f) < 1e-12 for f in scores]
    labels = zip(tied, now["predict"], then["predict"])
    return {**then, "predict": [new if is_tied else old for is_tied, new, old in labels]}


@pytest.mark.parametrize(("release", "name"), [(r, name) for r in RELEASES for name in ANSWERS[r]])
def test_released_pickles_answer_as_they_did(release, name):
    if name == "adapter":
        pytest.importorskip("sklearn")
    thing = pickle.loads((HERE / release / f"{name}.pickle").read_bytes())
    case = ANSWERS[release][name]
    for copy in (pickle.loads(pickle.dumps(thing)), thing):
        now = pin.plain(pin.answers(copy, case["X"], case["y"]))
        then = without_ties(case, now, copy) if "unfitted" in name else case["answers"]
        assert_holds(now, then, name)
        assert not hasattr(copy, "summary") or copy.summary()


def answers_of(model, X, y):
    found = pin.plain(pin.answers(model, X, y))
    return {name: v for name, v in found.items() if name not in ("estimator", "pairs_")}


@each_release
def test_pickled_subclasses_answer_as_their_parents(release):
    for model in pickle.loads((HERE / release / "subclasses.pickle").read_bytes()):
        X, y = subclasses.data(type(model))
        parent = subclasses.PARENTS[type(model)].fit(X, y)
        assert model.predict(X) == parent.predict(X)
        assert model.summary().splitlines()[0] == parent.summary().splitlines()[0]
        assert verify(model, X, y).ok == verify(parent, X, y).ok
        assert getattr(model, "objective_", 0) == pytest.approx(getattr(parent, "objective_", 0))


@pytest.mark.parametrize("kind", subclasses.PARENTS)
def test_a_subclass_works_as_its_parent(kind, tmp_path):
    (X, y), parent = subclasses.data(kind), subclasses.PARENTS[kind]
    model = kind().fit(X, y)
    assert_holds(answers_of(model, X, y), answers_of(parent.fit(X, y), X, y), kind.__name__)
    assert model.summary() == parent.summary()
    assert cross_validate(model, X, y, folds=2).scores == cross_validate(parent, X, y, 2).scores
    save(model, tmp_path / "model.json")
    assert load(tmp_path / "model.json").decision_function(X) == parent.decision_function(X)
    exec(export_python(model), module := {})
    assert module["predict"](X) == parent.predict(X)
    if hasattr(model, "gap_") and kind is not subclasses.Scaled:
        assert grade(parent, kind(), X, y).ok


def test_a_subclass_with_its_own_predictions_is_not_saved_as_its_parent(tmp_path):
    class Contrary(subclasses.Renamed):
        def predict(self, X):
            return super().predict(X)[::-1]

    with pytest.raises(InputError, match="its own predict,"):
        save(Contrary().fit(*subclasses.data(Contrary)), tmp_path / "model.json")


def test_each_stored_name_leads_to_a_class():
    assert all(isinstance(migrations.find_stored(name), type) for name in migrations.STORED_NAMES)


@pytest.mark.parametrize(
    "stored", ["evaluation.metrics accuracy", "verdicts.grading grade", "losses hinge"]
)
def test_a_function_that_has_moved_is_found_by_its_old_pickle(stored):
    module, name = stored.split()
    assert pickle.loads(f"crefclf.{module}\n{name}\n.".encode()).__name__ == name
